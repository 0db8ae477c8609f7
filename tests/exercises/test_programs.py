"""Exercises whose answer is a whole program."""

import numpy as np
import pytest

import tutorial_lib as tl
from tutorial_lib.exercises.programs import ProgramTask, calls
from tutorial_lib.exercises.programs.numbers import as_lines
from tutorial_lib.exercises.verdict import summary_of_a_pass

TASK = """
from tutorial_lib.exercises import distinct
from tutorial_lib.exercises.programs import *

task = ProgramTask(
    step=1, goal="Double an array.", sizes=[2, 34], hints=["One.", "Two."],
    inputs=lambda rng, n: (n, distinct(rng, n)), reference=lambda n, x: 2 * x, args=lambda n, x: [{flaw!r}],
    mistakes={{"The result is never copied back.": lambda n, x: x}}, requirements=[{requirements}],
)"""
# Its argument chooses a flaw, so that all the answers share one build.
ANSWER = r"""#include <cstdio>
#include <cstdlib>
#include <cstring>
#define PITCH 100000  // of the two halves, so that a copy takes longer than the call that starts it
#define AT(i) host[(i) / (n / 2) * PITCH + (i) % (n / 2)]
#define HAS(flaw) !strcmp(argv[1], flaw)
#define CHECK(call) if (cudaError_t e = (call)) { if (!HAS("silent")) puts(cudaGetErrorString(e)); exit(1); }
__global__ void twice(float* x, int n) { if (threadIdx.x < n) x[threadIdx.x] *= 2; }
int main(int, char** argv) {
    int n;
    float *host, *x;
    scanf("%d", &n);
    if (HAS("pageable")) host = (float*)calloc(2, 4 * PITCH); else cudaMallocHost(&host, 8 * PITCH);
    for (int i = 0; i < n; i++) scanf("%f", &AT(i));
    CHECK(cudaMalloc(&x, HAS("too small") && n > 2 ? n : 8 * PITCH));
    cudaStream_t streams[2] = {};
    if (!HAS("one stream")) for (auto& stream : streams) cudaStreamCreate(&stream);
    for (int s = 0, half = n / 2; s < 2; s++) {
        cudaMemcpyAsync(x + s * PITCH, host + s * PITCH, 4 * PITCH, cudaMemcpyHostToDevice, streams[s]);
        twice<<<1, 32, 0, streams[s]>>>(x + s * PITCH, half);
        if (!HAS("unchecked launch")) CHECK(cudaGetLastError());
        if (!HAS("on the host") && !HAS("no copy back"))
            cudaMemcpyAsync(host + s * PITCH, x + s * PITCH, 4 * PITCH, cudaMemcpyDeviceToHost, streams[s]);
    }
    CHECK(cudaDeviceSynchronize());
    printf("doubling %d numbers\n%s", n, HAS("no label") ? "" : "result:");
    for (int i = HAS("too few"); i < n; i++) printf(" %g", HAS("on the host") ? 2 * AT(i) : AT(i));
    if (HAS("words")) printf(" done");
    if (!HAS("leak")) cudaFree(x);
    if (HAS("pageable")) free(host); else cudaFreeHost(host);
    return HAS("exit code");
}"""
SKELETON = "int main() {\n    // Your code.\n}"
STRICT = 'frees_memory(), checks_errors("cudaMalloc", "cudaLaunchKernel")'


@pytest.fixture
def exercise(tmp_path, monkeypatch):
    def make(flaw="", requirements=STRICT):
        folder = tmp_path / "lesson_99" / "doubling"
        folder.mkdir(parents=True)
        (folder / "task.py").write_text(TASK.format(flaw=flaw, requirements=requirements))
        (folder / "skeleton.cu").write_text(SKELETON)
        (folder / "solution.cu").write_text(ANSWER)
        return "doubling"

    monkeypatch.setenv("TUTORIAL_EXERCISES", str(tmp_path))
    return make


def said(verdict):
    return " ".join(str(verdict).split())


def test_a_right_program_passes_quietly(exercise, backend, capsys):
    verdict = tl.check(exercise(), ANSWER)
    assert verdict.passed and "Right at both sizes" in verdict.summary, verdict
    assert capsys.readouterr() == ("", "")
    assert [entry.state for entry in tl.show_progress(99).entries] == ["passed"]


def test_the_skeleton_is_told_every_rule(exercise):
    verdict = tl.check(exercise(), SKELETON)
    assert not verdict.started
    for rule in (
        '"result:"',
        "GPU must do the computing",
        "must free all",
        "If cudaMalloc or a launch fails",
    ):
        assert rule in said(verdict)


@pytest.mark.parametrize(
    ("flaw", "words"),
    [
        ("too small", "At n=34 the program has a bug"),
        ("exit code", "ends with exit code 1"),
        ("no label", 'no line that begins with "result:"'),
        ("too few", 'prints 1 number after "result:", but the result has 2'),
        ("words", "'done' after"),
        ("no copy back", "Likely cause: The result is never copied back."),
        ("on the host", "stay right when no kernel runs"),
        ("leak", "allocated at line 15 is never freed"),
        ("unchecked launch", "check cudaGetLastError() after it"),
        ("silent", "ended without a message"),
    ],
)
def test_a_flaw_is_named(exercise, simulator, flaw, words):
    verdict = tl.check(exercise(flaw), ANSWER)
    assert not verdict.passed and words in said(verdict), verdict
    assert bool(verdict.findings) == (flaw == "too small")
    assert "not passed" in verdict._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize(
    ("flaw", "words"),
    [("", "passed. Right"), ("one stream", "overlap for no time"), ("pageable", "not pinned")],
)
def test_overlap_needs_streams_and_pinned_memory(exercise, simulator, flaw, words):
    assert words in said(tl.check(exercise(flaw, 'overlaps("Use streams.", at_least=0.2)'), ANSWER))


@pytest.mark.parametrize(
    ("requirement", "words"),
    [
        ('calls("cudaMallocManaged", "Use it.")', "never calls cudaMallocManaged. Use it."),
        ('calls("cudaMemcpyAsync", "Do not.", at_most=0)', "calls cudaMemcpyAsync 4 times. Do not."),
        ('calls("cudaMemcpyAsync", "", at_least=4, at_most=4)', "passed. Right"),
    ],
)
def test_calls_can_be_required_and_forbidden(exercise, simulator, requirement, words):
    assert words in said(tl.check(exercise("", requirement), ANSWER))


@pytest.mark.parametrize(
    ("bounds", "words"),
    [
        ({}, "must call f."),
        ({"at_most": 0}, "must not call f."),
        ({"at_most": 1}, "must call f once."),
        ({"at_least": 2}, "must call f at least twice."),
        ({"at_most": 3}, "must call f at least once and at most 3 times."),
        ({"at_least": 0, "at_most": 2}, "may call f at most twice."),
    ],
)
def test_a_bound_on_calls_is_stated(bounds, words):
    assert calls("f", "", **bounds).statement == f"The program {words}"


def test_inputs_lose_no_digit():
    x = np.random.default_rng(0).standard_normal((2, 50)).astype(np.float32) ** 9
    count, values = as_lines(100, x).splitlines()
    assert count == "100" and np.array_equal(np.array(values.split(), np.float32), x.ravel())


def test_a_program_task_refuses_what_only_a_kernel_task_can_check():
    with pytest.raises(ValueError, match="takes no launch="):
        ProgramTask(step=1, goal="", sizes=[1], inputs=int, reference=int, hints=["a"], launch=print)


def test_a_pass_at_a_single_size_is_worded_in_the_singular():
    assert summary_of_a_pass(1, "in the simulator").startswith("Right at its one size in the simulator, and")
