"""The dot product, by any of its methods."""

from typing import Any

import numpy as np

from tutorial_lib.backends import DeviceArray, active_backend
from tutorial_lib.ops.method_names import check_method, with_methods
from tutorial_lib.ops.operands import as_float32, blas_pieces, empty, kernel, launch, like, zeros

BLOCK = 256
PER_THREAD = 16  # at the least, so that a block has more to do than its closing sum
MOST_BLOCKS = 8192  # the same on every card, so that the order of the additions is too
ADD_UP_BLOCK = 1024
WITH_ATOMICS = ("atomics", "shared_tree", "shuffles")


@with_methods(*WITH_ATOMICS, "two_passes", "vector_loads", "cublas")
def sdot(x: Any, y: Any, *, method: str = "auto") -> Any:
    """Computes the dot product of two arrays, as `np.vdot(x, y)` does, in float32.

    Args:
        x: An array of any shape, whose elements are taken in row-major order.
        y: An array with the same number of elements, taken in the same order.
        method: Which implementation to run, from `ops.methods(ops.sdot)`. "auto" chooses for you.

    Returns:
        The sum of the products. NumPy arrays give a float32 number. Device arrays give a device array with no
        axes, so that the host does not have to wait for it.

    >>> from tutorial_lib import ops
    >>> print(ops.sdot([1, 2, 3], [100, 10, 1]))
    123.0
    """
    check_method(sdot, method)
    xs, ys = as_float32(x, "x"), as_float32(y, "y")
    if xs.size != ys.size:
        raise ValueError(
            f"x has shape {xs.shape} and y has shape {ys.shape}, but a dot product needs as many elements "
            f"in one as in the other, not {xs.size} and {ys.size}."
        )
    if not xs.size:
        total = zeros(())
    elif method == "cublas":
        total = _by_cublas(xs, ys)
    elif method in WITH_ATOMICS:
        total = zeros(())
        launch(kernel(f"reduction/{method}"), -(-xs.size // BLOCK), BLOCK, (xs, ys, total, xs.size))
    else:
        total = _in_two_passes(xs, ys, "vector_loads" if method == "auto" else method)
    result = like(total, x, y)
    return result[()] if isinstance(result, np.ndarray) else result


def blocks_for(size: int) -> int:
    return min(-(-size // (BLOCK * PER_THREAD)), MOST_BLOCKS)


def _in_two_passes(x: DeviceArray, y: DeviceArray, rung: str) -> DeviceArray:
    blocks = blocks_for(x.size)
    partials = empty((blocks,))
    launch(kernel(f"reduction/{rung}", "dot"), blocks, BLOCK, (x, y, partials, x.size))
    return _added_up(partials)


def _by_cublas(x: DeviceArray, y: DeviceArray) -> DeviceArray:
    pieces = blas_pieces(x, y)
    partials = empty((len(pieces),))
    for at, (xs, ys) in enumerate(pieces):
        active_backend().sdot(xs, ys, partials[at : at + 1])
    return _added_up(partials)


def _added_up(partials: DeviceArray) -> DeviceArray:
    if partials.size == 1:
        return partials.reshape(())
    total = empty(())
    launch(kernel("reduction/two_passes", "add_up"), 1, ADD_UP_BLOCK, (partials, total, partials.size))
    return total
