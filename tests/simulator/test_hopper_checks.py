"""The typical bugs of Hopper's asynchronous instructions, each made by one edit of a right kernel."""

import numpy as np
import pytest

import tutorial_lib as tl

# Two consumer warpgroups multiply tiles from a ring of two stages, which a producer warp fills.
PIPELINE = """
struct Stage { __half a[2][128][8], b[2][8][8]; };
__global__ void k(const __half* halves, float* out, int count) {
    const Stage* tiles = (const Stage*)halves;
    __shared__ __align__(128) Stage stages[2];
    __shared__ u64 full[2], empty[2];
    if (threadIdx.x == 0)
        for (int s = 0; s < 2; s++) init(&full[s], 1), init(&empty[s], 2);
    __syncthreads();
    if (threadIdx.x == 256) {
        for (int i = 0; i < count; i++) {
            wait(&empty[i % 2], i / 2 % 2 ^ 1);
            expect(&full[i % 2], sizeof(Stage));
            copy_in(stages[i % 2].a, tiles[i].a, 4096, &full[i % 2]);
            copy_in(stages[i % 2].b, tiles[i].b, 256, &full[i % 2]);
        }
    } else if (threadIdx.x < 256) {
        float d[4] = {};
        for (int i = 0; i < count; i++) {
            wait(&full[i % 2], i / 2 % 2);
            wgmma_fence();
            wgmma(d, describe(stages[i % 2].a[0][threadIdx.x / 128 * 64], 2048, 128),
                  describe(stages[i % 2].b, 128, 128));
            wgmma_commit();
            wgmma_wait<1>();
            if (i > 0 && threadIdx.x % 128 == 0) arrive(&empty[(i - 1) % 2]);
        }
        wgmma_wait<0>();
        for (int j = 0; j < 4; j++) out[4 * threadIdx.x + j] = 2 * d[j];
    }
}"""

# All threads take part: a bulk copy brings each tile, and another takes the result away.
STAGED = """
__global__ void k(const float* tiles, float* out, int count) {
    __shared__ __align__(128) float tile[288], result[288];
    __shared__ u64 full;
    if (threadIdx.x == 0) init(&full, 1);
    __syncthreads();  // ready
    for (int i = 0; i < count; i++) {
        if (threadIdx.x == 0) {
            expect(&full, sizeof(tile));
            copy_in(tile, tiles + 288 * i, sizeof(tile), &full);
        }
        wait(&full, i % 2);
        result[threadIdx.x] = tile[287 - threadIdx.x];
        proxy_fence();
        __syncthreads();  // written
        if (threadIdx.x == 0) {
            copy_out(out + 288 * i, result, sizeof(result));
            commit_copies();
            wait_copies<0>();
        }
        __syncthreads();  // taken
    }
}"""

# The threads store the factors themselves.
STORED = """
__global__ void k(const __half* tiles, float* out, int count) {
    __shared__ __align__(128) __half a[1024], b[128];
    if (threadIdx.x >= 128) return;
    float d[4] = {};
    for (int i = 0; i < count; i++) {
        for (int j = threadIdx.x; j < 1024; j += 128) a[j] = tiles[j];
        b[threadIdx.x] = tiles[i];
        proxy_fence();
        __syncthreads();  // written
        wgmma_fence();
        wgmma(d, describe(a, 1024, 128), describe(b, 128, 128));
        wgmma_commit();
        wgmma_wait<0>();
        __syncthreads();  // used
    }
    for (int j = 0; j < 4; j++) out[4 * threadIdx.x + j] = d[j];
}"""

WITH_CP_ASYNC = (
    *("&full, 1)", "&full, 288)", "if (threadIdx.x == 0) {\n            expect", "if (0) {\n expect"),
    "wait(&full",
    """asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared(tile + threadIdx.x)), "l"(tiles));
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared(&full)) : "memory");
    wait(&full""",
)

TILES = {PIPELINE: np.ones((5, 2176), np.float16), STAGED: np.ones((5, 288), np.float32)}
TILES[STORED] = TILES[PIPELINE]


def run(header, source, edits=(), **options):
    tiles, out = TILES[source], np.zeros(1440, np.float32)
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new, 1)
    tl.compile_kernel(header + source)(1, 288, (tiles, out, 5), **options)
    return out


@pytest.mark.exhaustive(one_for_each="source")
@pytest.mark.parametrize(
    ("source", "edits", "value"),
    [
        (PIPELINE, (), 160),
        (PIPELINE, ("init(&empty[s], 2)", "init(&empty[s], 256)", " && threadIdx.x % 128 == 0", ""), 160),
        (STAGED, (), 1),
        (STAGED, ("proxy_fence();", "", "copy_out(", "proxy_fence(); copy_out("), 1),
        (STAGED, ("wait(&full, i % 2);", "if (threadIdx.x == 99) wait(&full, i % 2); __syncthreads();"), 1),
        (STAGED, ("wait(&full, i % 2);", "if (threadIdx.x % 32 == 5) wait(&full, i % 2); __syncwarp();"), 1),
        (STAGED, WITH_CP_ASYNC, 1),
        (STORED, (), 80),
        (STORED, ("__syncthreads();  // used", ""), 80),
        (STORED, ("__syncthreads();  // written", 'asm volatile("bar.sync 1, 128;" ::: "memory");'), 80),
    ],
    ids=lambda value: {PIPELINE: "pipeline", STAGED: "staged", STORED: "stored"}.get(value, ""),
)
def test_a_right_kernel_has_no_finding(hopper, source, edits, value):
    assert (run(hopper, source, edits)[:512] == value).all()


FULL_WAIT, EMPTY_WAIT = "wait(&full[i % 2], i / 2 % 2);", "wait(&empty[i % 2], i / 2 % 2 ^ 1);"
# The kernel and its edits; the kind of finding, what its line and the other line contain, and its words.
BUGS = {
    "wgmma does not wait for the tile": (
        PIPELINE, (FULL_WAIT, ""),
        "race", "wgmma(d", "copy_in(", "has not waited for that phase"),
    "threads do not wait for the tile": (
        STAGED, ("wait(&full, i % 2)", "__syncthreads()"),
        "race", "= tile[", "copy_in(", "phase 0 of the mbarrier full, and this thread has not waited"),
    "threads do not wait for cp.async": (
        STAGED, (*WITH_CP_ASYNC, "wait(&full, i % 2)", "__syncthreads()"),
        "race", "= tile[", "cp.async.ca", "has not waited"),
    "try_wait is not in a loop": (
        STAGED, ("wait(&full, i % 2)", "try_wait(&full, i % 2)"),
        "race", "= tile[", "copy_in(", "has not waited"),
    "the parity starts at 1": (
        STAGED, ("&full, i % 2)", "&full, i % 2 ^ 1)"),
        "divergent_barrier", "wait(&full", "", "needs parity 0"),
    "the parity never flips": (
        STAGED, ("&full, i % 2)", "&full, 0)"),
        "divergent_barrier", "wait(&full", "", "needs parity 1"),
    "the consumers' parity starts at 1": (
        PIPELINE, (FULL_WAIT, FULL_WAIT.replace(");", " ^ 1);")),
        "race", "wgmma(d", "copy_in(", "parity 1"),
    "the producer's parity starts at 0": (
        PIPELINE, (" ^ 1", ""),
        "divergent_barrier", "wait(&", "wait(&", "No thread arrives"),
    "the producer does not wait": (
        PIPELINE, (EMPTY_WAIT, ""),
        "race", "copy_in(", "copy_in(", "has arrived and has been used"),
    "a stage is released while wgmma runs": (
        PIPELINE, ("i > 0 && ", "", "(i - 1) % 2", "i % 2"),
        "race", "copy_in(", "wgmma(d", "may still be reading"),
    "one warpgroup releases for both": (
        PIPELINE, ("&empty[s], 2", "&empty[s], 1", "% 128 == 0", "== 0"),
        "race", "copy_in(", "wgmma(d", "may still be reading"),
    "a tile is refilled while threads read": (
        STAGED, ("__syncthreads();  // written", "", "copy_out(", "if (0) copy_out(",
                 "__syncthreads();  // taken", "out[threadIdx.x] = result[threadIdx.x];"),
        "race", "copy_in(", "= tile[", "Nothing decides"),
    "a factor is overwritten while wgmma runs": (
        STORED, ("wgmma_wait<0>", "wgmma_wait<1>"),
        "race", "a[j] =", "wgmma(d", "No wgmma.wait_group has waited"),
    "a result is overwritten while it is copied": (
        STAGED, ("wait_copies<0>", "wait_copies<1>"),
        "race", "result[threadIdx.x] =", "copy_out(", "may still be reading"),
    "accumulators are read early": (
        PIPELINE, ("wgmma_wait<0>();", ""),
        "race", "2 * d[j]", "wgmma(d", "uses an accumulator"),
    "the group is not committed": (
        STORED, ("wgmma_commit();", "", "i < count", "i < 1"),
        "race", "= d[j]", "wgmma(d", "not been committed"),
    "no wgmma.fence": (STORED, ("wgmma_fence();", ""), "race", "wgmma(d", "", "no wgmma.fence"),
    "no proxy fence before wgmma": (
        STORED, ("proxy_fence();", ""),
        "race", "wgmma(d", "a[j] =", "No fence.proxy.async"),
    "no proxy fence before a copy": (
        STAGED, ("proxy_fence();", ""),
        "race", "copy_out(", "result[threadIdx.x] =", "No fence.proxy.async"),
    "one thread fences before the barrier": (
        STAGED, ("proxy_fence();", "if (threadIdx.x == 0) proxy_fence();"),
        "race", "copy_out(", "result[threadIdx.x] =", "No fence.proxy.async"),
    "no barrier before wgmma": (
        STORED, ("__syncthreads();  // written", ""),
        "race", "wgmma(d", "a[j] =", "Thread 32 of block 0 starts"),
    "expect_tx counts elements": (
        STAGED, ("&full, sizeof(tile)", "&full, 288"),
        "divergent_barrier", "wait(&full", "expect(", "expect 288 bytes, but its copies bring 1,152"),
    "expect_tx counts one copy of two": (
        PIPELINE, ("sizeof(Stage)", "4096"),
        "race", "wgmma(d", "copy_in(", "expected only 4,096 bytes"),
    "the count is too large": (
        STAGED, ("&full, 1)", "&full, 288)"),
        "divergent_barrier", "wait(&full", "init(", "needs 288 arrivals, but gets only 1"),
    "the count is too small": (
        PIPELINE, (" && threadIdx.x % 128 == 0", ""),
        "divergent_barrier", "arrive(", "", "256 arrivals"),
    "nobody arrives": (
        STAGED, ("expect(&full, sizeof(tile));", ""),
        "divergent_barrier", "wait(&full", "", "1,152 bytes, but no thread arrives"),
    "no init": (STAGED, ("init(&full, 1)", ""), "uninitialized", "expect(", "", "no mbarrier.init"),
    "no barrier after init": (
        STAGED, ("__syncthreads();  // ready", ""),
        "race", "wait(&full", "init(", "sets it up"),
    "part of a warpgroup": (
        STORED, (">= 128", ">= 96"),
        "divergent_barrier", "wgmma(d", "", "only 96 of the 128"),
    "a descriptor leaves its array": (
        STORED, ("a, 1024, 128", "a, 2048, 128"),
        "out_of_bounds", "wgmma(d", "", "byte 3,071 of a, which has 2,048"),
    "an index leaves its array": (
        STORED, ("b[threadIdx.x] =", "(b + 1)[threadIdx.x] ="),
        "out_of_bounds", "(b + 1)", "", "b[128]"),
    "a factor is partly unwritten": (
        STORED, ("j < 1024", "j < 896"),
        "uninitialized", "wgmma(d", "", "which nothing has written"),
    "a copy leaves its source": (
        STAGED, ("288 * i, sizeof", "288 * i + 4, sizeof"),
        "out_of_bounds", "copy_in(", "", "byte 5,775 of tiles"),
    "a copy is misaligned": (
        STAGED, ("288 * i, sizeof", "287 * i, sizeof"),
        "misaligned", "copy_in(", "", "12 bytes past a multiple of 16"),
}  # fmt: skip
EVERY_RUN = (
    "threads do not wait for the tile",
    "a stage is released while wgmma runs",
    "accumulators are read early",
)
EVERY_RUN += ("no proxy fence before wgmma", "expect_tx counts elements")


@pytest.mark.parametrize(
    "bug", [pytest.param(bug, marks=[pytest.mark.exhaustive] * (bug not in EVERY_RUN)) for bug in BUGS]
)
def test_a_bug_is_found_at_the_lines_that_cause_it(simulated_hopper, bug):
    source, edits, kind, line, other_line, words = BUGS[bug]
    with pytest.raises(tl.KernelError) as raised:
        run(simulated_hopper, source, edits)
    finding = raised.value.findings[0]
    assert (finding.kind, words in finding.message) == (kind, True), str(raised.value)
    assert line in finding.source
    assert not other_line or other_line in finding.other.source


HANDED_ON = """
__global__ void k(int* data, int* flag, int* out) {
    __shared__ u64 barrier;
    int t = threadIdx.x;
    if (t == 0) init(&barrier, 64);
    __syncthreads();
    if (blockIdx.x == 0) {
        data[t] = t;
        if (t < 64) {
            MEET;
            if (t == 0) atomicExch(flag, 1);
        }
    } else if (t < 64) {
        if (t == 0) while (atomicAdd(flag, 0) == 0) {}
        __threadfence();
        HEAR;
        out[t] = data[READ];
    }
}"""
NAMED, MBARRIER = 'asm volatile("bar.sync 1, 64;" ::: "memory")', "arrive(&barrier), wait(&barrier, 0)"


@pytest.mark.exhaustive(one_for_each="is_right")
@pytest.mark.parametrize("barrier", [NAMED, MBARRIER], ids=["named", "mbarrier"])
@pytest.mark.parametrize(
    ("meet", "read", "is_right"),
    [
        ("BARRIER; if (t == 0) __threadfence()", "63 - t", True),
        ("__threadfence(); BARRIER", "63 - t", True),
        ("BARRIER; if (t == 0) __threadfence()", "64", False),
        ("if (t == 0) __threadfence(); BARRIER", "63", False),
    ],
)
def test_a_flag_speaks_for_the_part_of_a_block_that_met_and_fenced(
    simulated_hopper, barrier, meet, read, is_right
):
    source = HANDED_ON.replace("MEET", meet.replace("BARRIER", barrier)).replace("HEAR", barrier)
    kernel = tl.compile_kernel(simulated_hopper + source.replace("READ", read))
    arrays = [np.zeros(size, np.int32) for size in (96, 1, 64)]
    assert [finding.kind for finding in kernel.inspect(2, 96, arrays).findings] == ["race"] * (not is_right)


def test_inspect_counts_the_copies_and_the_products(simulated_hopper):
    arguments = TILES[PIPELINE], np.zeros(1024, np.float32), 5
    report = tl.compile_kernel(simulated_hopper + PIPELINE).inspect(1, 288, arguments)
    assert report.findings == []
    assert report.counters["global_load_bytes"] == TILES[PIPELINE].nbytes
    assert report.counters["flops"] == 5 * 2 * 128 * 8 * 16 + 1024


@pytest.mark.exhaustive
@pytest.mark.parametrize("bug", EVERY_RUN)
def test_the_report_of_a_bug_can_be_shown(simulated_hopper, bug):
    source, edits, *_ = BUGS[bug]
    kernel = tl.compile_kernel(simulated_hopper + source.replace(*edits[:2]).replace(*edits[-2:]))
    report = kernel.inspect(1, 288, (TILES[source], np.zeros(1440, np.float32), 5))
    assert BUGS[bug][2] in report._repr_mimebundle_()["text/html"]


def test_watch_shows_a_tile_and_the_accumulators(simulated_hopper):
    source = simulated_hopper + PIPELINE.replace(
        "out[4 * threadIdx.x + j] = 2 * d[j];", "{\nfloat x = d[j];\n}"
    )
    source = source.replace("  wgmma_fence();", "float first = stages[i % 2].b[0][0][0];\nwgmma_fence();")
    watch = tl.compile_kernel(source).watch(1, 288, (TILES[PIPELINE], np.zeros(1024, np.float32), 5))
    lines = {
        text.split()[1]: n
        for n, text in enumerate(source.split("\n"), 1)
        if text.strip().startswith("float ")
    }
    assert watch.values("x", line=lines["x"]).compressed().tolist() == [80] * 1024
    assert watch.values("first", line=lines["first"]).compressed().tolist() == [1] * 5 * 256


@pytest.mark.parametrize("card", ["T4", pytest.param("A100", marks=pytest.mark.exhaustive)])
def test_an_older_card_refuses(simulated_hopper, card):
    with tl.use_backend("simulator", card=card), pytest.raises(tl.CompileError, match=r"capability 9\.0"):
        tl.compile_kernel(simulated_hopper + STAGED)


@pytest.mark.exhaustive
def test_the_default_card_runs_inline_ptx_for_hopper(simulated_hopper):
    with tl.use_backend("simulator"):
        assert (run(simulated_hopper, PIPELINE)[:1024] == 160).all()


@pytest.mark.exhaustive
def test_clusters_are_refused_by_name(simulated_hopper):
    kernel = tl.compile_kernel('__global__ void k() { asm volatile("barrier.cluster.arrive;"); }')
    with pytest.raises(tl.KernelError, match="does not support thread block clusters"):
        kernel(1, 32, ())
    with pytest.raises(tl.CompileError, match="clusters run only on a GPU"):
        tl.compile_kernel("__global__ void __cluster_dims__(2, 1, 1) k() {}", compiler="clang")


def test_a_finding_names_the_line_that_calls_the_wrappers_and_no_line_further_out(simulated_hopper):
    source = """
    __device__ void spin(u64* barrier) { while (!try_wait(barrier, 0)) {} }
    __device__ void consume(u64* barrier, int* out) {
        spin(barrier);
        out[0] = 1;
    }
    __global__ void k(int* out) {
        __shared__ u64 barrier;
        init(&barrier, 1);
        consume(&barrier, out);
    }"""
    report = tl.compile_kernel(simulated_hopper + source).inspect(1, 1, (np.zeros(1, np.int32),))
    assert [finding.source for finding in report.findings] == ["spin(barrier);"]
