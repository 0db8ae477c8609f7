"""Right values are not enough: kernels do the work, threads share it, and large values are right too."""

import re

import numpy as np
import pytest

import tutorial_lib as tl
from tests.exercises.test_checking import said
from tests.exercises.test_every_exercise import EXERCISES, answer, label, takes_a_function
from tutorial_lib.exercises.rules.budgets import bans_atomics

pytestmark = pytest.mark.usefixtures("simulator")

INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"
FUNCTIONS = [exercise for exercise in EXERCISES if takes_a_function(exercise)]


def through(values, formula="x[i]"):
    """Passes float32 values through a kernel."""
    source = f"""__global__ void relay(const float* x, float* out, int n) {{
        {INDEX} if (i < n) out[i] = {formula};
    }}"""
    values = np.ascontiguousarray(values, np.float32)
    out = np.empty_like(values)
    tl.compile_kernel(source)(tl.grid_for(values.size, 256), 256, (values, out, values.size))
    return out


@pytest.mark.parametrize("exercise", FUNCTIONS, ids=label)
def test_numpy_followed_by_a_copy_fails(exercise):
    def function(*inputs):
        result = exercise.task.reference(*inputs)
        return tuple(map(through, result)) if isinstance(result, tuple) else through(result)

    assert "not by a kernel" in said(tl.check(exercise.name, function))


def spectra_multiplied_by_numpy(sound, echo):
    size = sound.size + echo.size - 1
    product = (np.fft.rfft(sound, size) * np.fft.rfft(echo, size)).astype(np.complex64)
    return np.fft.irfft(through(product.view(np.float32)).view(np.complex64), size)


def copy_after_a_launch_for_show(x):
    through(x, "2 * x[i]")
    return through(np.diff(x))


@pytest.mark.parametrize(
    ("name", "function", "words"),
    [
        ("differences", lambda x: through(1 - np.diff(x), "1 - x[i]"), "already holds the result"),
        ("differences", copy_after_a_launch_for_show, "already holds the result"),
        ("row_lengths", lambda a: through((a * a).sum(axis=1), "sqrtf(x[i])"), "the kernels read only 3"),
        ("reverberate", spectra_multiplied_by_numpy, "plain copy"),
    ],
)
def test_numpy_followed_by_a_token_step_fails(name, function, words):
    assert words in said(tl.check(name, function))


SUBTRACT = f"""__global__ void subtract(const float* a, const float* b, float* out, int n) {{
    {INDEX} for (; i < n; i += gridDim.x * blockDim.x) out[i] = a[i] - b[i];
}}"""


def differences(launch_for, finish=lambda out: out):
    def function(x):
        out = np.empty(x.size - 1, np.float32)
        tl.compile_kernel(SUBTRACT)(*launch_for(out.size), (x[1:].copy(), x[:-1].copy(), out, out.size))
        return finish(out)

    return function


@pytest.mark.parametrize(
    "function",
    [
        differences(lambda n: (1, 32)),
        differences(lambda n: (n, 1)),
        differences(lambda n: (4, 64), finish=through),
    ],
    ids=["one warp", "one thread in each block", "copies its own result"],
)
def test_numpy_may_prepare_the_arrays_and_any_parallel_launch_will_do(function):
    assert (verdict := tl.check("differences", function)).passed, verdict


def test_a_function_that_launches_one_thread_fails():
    assert "threads do not share the work" in said(tl.check("differences", differences(lambda n: (1, 1))))


NEGATIVE = "__global__ void negative(const float* x, float* out, int n) { %s }"
SUM = "__global__ void absolute_sum(const float* x, float* total, int n) { %s }"
ADD_UP = "float sum = 0; for (int j = 0; j < n; j++) sum += fabsf(x[j]);"
SERIAL = {
    "every thread": ("negative", NEGATIVE % "for (int i = 0; i < n; i++) out[i] = 1 - x[i];"),
    "one thread": ("negative", NEGATIVE % f"{INDEX} if (i == 0) for (; i < n; i++) out[i] = 1 - x[i];"),
    "every block": ("negative", NEGATIVE % "for (int i = threadIdx.x; i < n; i += 64) out[i] = 1 - x[i];"),
    "one thread in each block": (
        "negative",
        NEGATIVE % f"{INDEX} if (!threadIdx.x) for (int j = i; j < min(i + 64, n); j++) out[j] = 1 - x[j];",
    ),
    "every thread sums": ("absolute_sum", SUM % f"{ADD_UP} *total = sum;"),
    "every thread sums and one stores": ("absolute_sum", SUM % f"{INDEX} {ADD_UP} if (!i) *total = sum;"),
    "too slow to finish": (
        "saxpy",
        "__global__ void saxpy(float a, const float* x, float* y, int n) {"
        f"{INDEX} if (i == 0) for (; i < n; i++) y[i] += a * x[i]; }}",
    ),
}


@pytest.mark.exhaustive(sample=3)
@pytest.mark.parametrize(("name", "source"), SERIAL.values(), ids=SERIAL)
def test_a_kernel_that_does_not_share_the_work_fails(name, source):
    assert "do not share the work" in said(tl.check(name, source))


BLOCK_MAXIMA = """__global__ void block_maxima(const float* x, float* maxima, int n) {
    __shared__ float best[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    best[t] = i < n ? x[i] : %s;
    __syncthreads();
    float largest = best[0];
    for (int k = 1; k < 256; k++) largest = fmaxf(largest, best[k]);
    maxima[blockIdx.x] = largest;
}"""


def test_all_threads_may_store_the_one_result_of_their_block():
    assert (verdict := tl.check("block_maxima", BLOCK_MAXIMA % "-INFINITY")).passed, verdict


ROW_MAXIMA = """__global__ void row_maxima(const float* matrix, float* maxima, int rows, int cols) {
    for (int row = 0; row < rows; row++) {
        float largest = %s;
        for (int col = 0; col < cols; col++) largest = fmaxf(largest, matrix[row * cols + col]);
        maxima[row] = largest;
    }
}"""
ROLL = """__global__ void roll(const int* x, int* out, int n, int shift) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) { float value = x[((i - shift) % n + n) % n]; out[i] = value; }
}"""


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("row_maxima", ROW_MAXIMA % "-1000"),
        ("row_maxima", ROW_MAXIMA % "-1e9f"),
        ("negative", NEGATIVE % f"{INDEX} if (i < n) out[i] = logf(expf(1 - x[i]));"),
        ("roll", ROLL),
        ("block_maxima", BLOCK_MAXIMA % "-1e9f"),
    ],
    ids=["-1000", "-1e9", "overflow", "an int through a float", "padding"],
)
def test_a_kernel_that_is_right_only_for_small_values_fails(name, source):
    assert "right only for small values" in said(tl.check(name, source))


@pytest.mark.parametrize("start", ["-INFINITY", "-3.4e38f", "-1e30f"])
def test_a_start_below_any_likely_value_passes(start):
    assert tl.check("row_maxima", ROW_MAXIMA % start).passed


COPY_TASK = """
import numpy as np
from tutorial_lib.exercises import Task
task = Task(step=1, goal="Copy.", hints=["One.", "Two."], sizes=[1, 100], reference=lambda x: x,
            inputs=lambda rng, n: rng.random(n, np.float32))
"""
COPY_KERNEL = """__global__ void copy(const float* x, float* out, int n) {
    for (int i = threadIdx.x; i < n; i++) out[i] = fminf(x[i], 1);
}"""
COPY_FUNCTION = (
    "def own_copy(x):\n    out = np.empty_like(x)\n    copy(1, 1, (x, out, x.size))\n    return out"
)


def test_what_an_instructors_solution_does_is_allowed(tmp_path, monkeypatch):
    """This one only copies, uses one thread, and is wrong for large values."""
    (folder := tmp_path / "lesson_42" / "own_copy").mkdir(parents=True)
    for name, text in {
        "task.py": COPY_TASK,
        "solution.cu": COPY_KERNEL,
        "solution.py": COPY_FUNCTION,
    }.items():
        (folder / name).write_text(text)
    monkeypatch.setenv("TUTORIAL_EXERCISES", str(tmp_path))
    exec(COPY_FUNCTION, names := {"np": np, "copy": tl.compile_kernel(COPY_KERNEL)})
    assert (verdict := tl.check("own_copy", names["own_copy"])).passed, verdict


def test_column_means_may_use_atomics():
    kernel = tl.compile_kernel("""__global__ void add(const float* a, float* means, int rows, int cols) {
        int col = blockIdx.x * 32 + threadIdx.x;
        for (int row = threadIdx.y; row < rows && col < cols; row += 4)
            atomicAdd(&means[col], a[row * cols + col] / rows);
    }""")

    def column_means(a):
        means = tl.zeros(a.shape[1])
        kernel(tl.grid_for(a.shape[1], 32), (32, 4), (a, means, *a.shape))
        return means

    assert (verdict := tl.check("column_means", column_means)).passed, verdict


@pytest.mark.parametrize("exercise", EXERCISES, ids=label)
def test_an_exercise_states_its_rules_before_it_is_started(exercise):
    task, text = exercise.task, said(tl.check(exercise.name, answer(exercise, "skeleton")))
    assert ("Do not use atomic operations" in text) == bans_atomics(task)
    if exercise.lesson in ("00", "01"):
        assert ("threads must share the work" in text) == (exercise.lesson == "01")
    assert ("lesson 04 introduces" in text) == (bans_atomics(task) and int(exercise.lesson) < 4)
    assert ("kernels must do the main work" in text) == takes_a_function(exercise)
    assert all(instruction in text for instruction in task.instructions)
    for budget in task.budgets:
        assert re.search(rf"({budget.counter}|estimated time) must be (at most|at least|0)", text)


def test_the_hints_repeat_the_rules():
    assert "Do not use atomic operations" in " ".join(tl.hint("transpose").split())
