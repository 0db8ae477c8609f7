"""The matrix product, by any of its methods."""

from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from typing import Any

from tutorial_lib.backends import DeviceArray, active_backend
from tutorial_lib.cards import MAX_GRID
from tutorial_lib.launch import Kernel
from tutorial_lib.ops.matmul.hopper_products import multiply_on_hopper
from tutorial_lib.ops.matmul.product_choice import choose_product
from tutorial_lib.ops.matmul.product_plans import Multiply, ProductShape, launches
from tutorial_lib.ops.matmul.sgemm_steps import (
    HOPPER_STEPS,
    LADDER,
    OTHER_NAMES,
    PACKED,
    PACKING,
    TMA,
    SgemmStep,
    choose_rung,
    kernel_of,
    packed_floats,
    tiles_over,
)
from tutorial_lib.ops.method_names import check_method, with_methods
from tutorial_lib.ops.operands import as_array, as_matrices, as_scalar, empty, launch, like

MAX_SIZE = 2**31 - 1024  # the kernels count rows and columns in ints, and look a few tiles past the end
MAX_TILE_ROWS = MAX_GRID[1]


def shape_of(stored: tuple[int, ...], transposed: bool) -> tuple[int, ...]:
    """The shape of the operand that `as_matrices` was given, from that of its storage."""
    return (*stored[:-2], stored[-1], stored[-2]) if transposed else stored


def product_sizes(a_shape: tuple[int, ...], b_shape: tuple[int, ...]) -> tuple[int, int, int]:
    """m, n and k, from the last two axes of each operand."""
    (m, k), (b_rows, n) = a_shape[-2:], b_shape[-2:]
    if k != b_rows:
        raise ValueError(
            f"a has shape {a_shape} and b has shape {b_shape}, but a's {k} columns must match "
            f"b's {b_rows} rows."
        )
    if max(m, n, k) > MAX_SIZE:
        raise ValueError(
            f"a has shape {a_shape} and b has shape {b_shape}, but a matrix may have at most "
            f"{MAX_SIZE:,} rows or columns. Multiply it in parts."
        )
    return m, n, k


@with_methods(*LADDER, *OTHER_NAMES, *HOPPER_STEPS, "cublas")
def sgemm(a: Any, b: Any, c: Any = None, *, alpha: Any = 1, beta: Any = 0, method: str = "auto") -> Any:
    """Computes the matrix product `alpha * a @ b + beta * c` in float32.

    Args:
        a: The left matrix, of shape (m, k).
        b: The right matrix, of shape (k, n).
        c: An array to add, which must broadcast to (m, n). It is not changed.
        alpha: The number that multiplies the product. As in BLAS, `a` and `b` are not read when it is 0.
        beta: The number that multiplies `c`. As in BLAS, `c` is not read when it is 0, which is the default.
        method: Which implementation to run, from `ops.methods(ops.sgemm)`. "auto" chooses for you. The
            rounding error is like that of float32 for every method except "tf32", which is less accurate.

    Returns:
        A new float32 array of shape (m, n).

    >>> from tutorial_lib import ops
    >>> ops.sgemm([[1, 2], [3, 4]], [[10, 0], [0, 100]])
    array([[ 10., 200.],
           [ 30., 400.]], dtype=float32)
    """
    check_method(sgemm, method)
    alpha, beta = as_scalar(alpha, "alpha"), as_scalar(beta, "beta")
    (left, a_transposed), (right, b_transposed) = as_matrices(a, "a"), as_matrices(b, "b")
    shape = _checked_shape(left.shape, right.shape, a_transposed, b_transposed)
    out = _starting_result(c, beta, shape[:2])
    if out.size:
        _prepared(method, active_backend().load_key, shape, alpha, beta)(left, right, out)
    return like(out, a, b, c)


@lru_cache(maxsize=4096)
def _checked_shape(
    a_stored: tuple[int, ...], b_stored: tuple[int, ...], a_transposed: bool, b_transposed: bool
) -> ProductShape:
    a_shape, b_shape = shape_of(a_stored, a_transposed), shape_of(b_stored, b_transposed)
    if len(a_shape) != 2 or len(b_shape) != 2:
        raise ValueError(
            f"sgemm multiplies two matrices, but a has shape {a_shape} and b has shape {b_shape}.\n"
            "  Give a vector a second axis with x[:, None], or multiply batches with ops.bmm."
        )
    return ProductShape(*product_sizes(a_shape, b_shape), a_transposed, b_transposed)


@lru_cache(maxsize=4096)
def _prepared(method: str, load_key: Hashable, shape: ProductShape, alpha: float, beta: float) -> Multiply:
    """The launches, which hold only for the back end with this `load_key`."""
    backend = active_backend()
    if alpha == 0:
        shape = shape._replace(k=0)
    if method == "cublas" and shape.k:
        flip_a, flip_b = shape.a_transposed, shape.b_transposed
        return partial(backend.sgemm, transpose_a=flip_a, transpose_b=flip_b, alpha=alpha, beta=beta)
    if method in ("auto", "cublas"):
        way = choose_product(backend.device, backend.is_gpu, shape).way
    else:
        way = choose_rung(method, backend.device, backend.is_gpu, shape.m, shape.n, shape.k)
    if isinstance(way, SgemmStep):
        return partial(multiply_by_step, way, shape, alpha, beta)
    return launches(way, shape, alpha, beta)


def multiply_by_step(
    step: SgemmStep,
    shape: ProductShape,
    alpha: float,
    beta: float,
    a: DeviceArray,
    b: DeviceArray,
    c: DeviceArray,
) -> None:
    """One product, on a kernel of kernels/sgemm."""
    m, n, k, a_transposed, b_transposed = shape[:5]
    slab = MAX_TILE_ROWS * step.rows  # a taller result takes several launches
    if a_transposed and (step.name not in PACKING or m > slab):
        a, a_transposed = a.T.copy(), False
    if b_transposed and step.name not in PACKING:
        b, b_transposed = b.T.copy(), False
    for top in range(0, m, slab):
        a_rows, c_rows = (a, c) if m <= slab else (a[top : top + slab], c[top : top + slab])
        launch_step(
            step, (a_rows, b, c_rows, min(slab, m - top), n, k, alpha, beta), (a_transposed, b_transposed)
        )


def _starting_result(c: Any, beta: float, shape: tuple[int, int]) -> DeviceArray:
    """The array that a kernel updates in place: a copy of `c`, if that is to be read."""
    if c is None:
        if beta != 0:
            raise ValueError(
                f"beta is {beta}, but there is no c for it to scale. Pass c, or leave beta at 0."
            )
        return empty(shape)
    given = as_array(c, "c").shape
    if len(given) > 2 or any(
        size not in (1, full) for size, full in zip(given[::-1], shape[::-1], strict=False)
    ):
        raise ValueError(f"c has shape {given}, but a @ b has shape {shape}.")
    out = empty(shape)
    if beta != 0:
        storage, transposed = as_matrices(c, "c")
        out[...] = storage.T if transposed else storage
    return out


def launch_step(
    step: SgemmStep,
    args: tuple[Any, ...],
    transposed: tuple[bool, bool] = (False, False),
    load: Callable[..., Kernel] = kernel_of,
) -> None:
    """Launches a step's kernel, after packing its operands if it needs that. `load` finds the kernels."""
    if step.name in HOPPER_STEPS and step.name != TMA:
        multiply_on_hopper(step, args, transposed)
        return
    a, b, _, m, n, k = args[:6]
    down, across = tiles_over(m, step.rows), tiles_over(n, step.cols)
    if step.name in PACKING:
        packer = LADDER[PACKED] if step.name == TMA else step
        deep = tiles_over(k, packer.defines["TILE_K"])
        room = empty((packed_floats(packer, down * deep, across * deep),))
        if deep:
            tiles, threads = (down + across) * deep, max(step.rows, step.cols)
            launch(load(packer, "pack"), tiles, threads, (a, b, m, n, k, *transposed, room))
        args = (*args, *transposed, room)
    launch(load(step), (across, down), step.block, args, step.shared_bytes)
