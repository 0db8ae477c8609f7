"""Each version of the dot product against cuBLAS. saxpy is in the elementwise group."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

from tutorial_lib import ops
from tutorial_lib.benchmarks.case import Case, Contender, gpu_arrays, random_array
from tutorial_lib.ops.matmul import dot_products
from tutorial_lib.ops.operands import kernel, launch, zeros

LARGEST = 1 << 28
WHOLE_LADDER = 1 << 24  # beyond this, an atomic for each element takes most of a second
CHECKED_AT_ONCE = 1 << 24  # so that the float64 reference fits on a small card
# Atomics add to one running total, whose rounding grows with the number of terms.
TOLERANCES = {
    "atomics": 1e-3,
    "shared_tree": 1e-4,
    "shuffles": 1e-4,
    "grid_stride": 1e-4,
    "two_passes": 1e-5,
    "vector_loads": 1e-5,
}


def grid_stride(x: Any, y: Any) -> Any:
    """With the grid of `two_passes`, so that the two differ only in how the blocks' sums are added."""
    blocks, total = dot_products.blocks_for(x.size), zeros(())
    launch(kernel("reduction/grid_stride"), blocks, dot_products.BLOCK, (x, y, total, x.size))
    return total


def _version(rung: str) -> Callable[[Any, Any], Any]:
    return grid_stride if rung == "grid_stride" else partial(ops.sdot, method=rung)


def sdot(n: int, rungs: list[str]) -> Case:
    x, y = random_array(n), random_array(n, seed=1)
    y += x * 0.001  # a sum that is clear of zero, so that its relative error means something
    parts = [slice(first, first + CHECKED_AT_ONCE) for first in range(0, n, CHECKED_AT_ONCE)]
    exact = sum(float((x[part].astype("float64") * y[part]).sum()) for part in parts)

    def error(total: Any) -> float:
        return abs(float(total) / exact - 1)

    # With its result left on the card, as ours is, cuBLAS does not make the host wait.
    dot = partial(importlib.import_module("cupy.cublas").dot, x, y, gpu_arrays().empty((), "float32"))
    contenders = [Contender(rung, partial(_version(rung), x, y), TOLERANCES[rung]) for rung in rungs]
    contenders.append(Contender("ops.sdot", partial(ops.sdot, x, y)))
    return Case(
        "sdot", {"n": n}, Contender("cublas", dot), contenders, error, 2 * n, 2 * x.nbytes, 2 * x.nbytes
    )


def _compile(rung: str) -> None:
    x = random_array(1 << 16)
    _version(rung)(x, x)


WARM_UPS = [partial(_compile, rung) for rung in TOLERANCES]
CASES = [partial(sdot, WHOLE_LADDER, list(TOLERANCES)), partial(sdot, LARGEST, ["two_passes"])]
