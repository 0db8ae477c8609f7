"""The SGEMM steps that change several things at once, with their changes made one at a time."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from tutorial_lib.backends import active_backend
from tutorial_lib.benchmarks.case import Case, Contender, gpu_arrays, random_array, relative_error
from tutorial_lib.launch import Kernel, load_kernel
from tutorial_lib.ops.matmul import sgemm_steps
from tutorial_lib.ops.matmul.matrix_products import launch_step
from tutorial_lib.ops.matmul.sgemm_steps import LADDER, PACKED, PIPELINED, SgemmStep, kernel_of
from tutorial_lib.ops.operands import empty

SIDE = 4096
HALF_RATE = str(Path(__file__).parents[1] / "half_rate.cu")
COARSENED = SgemmStep("coarsened", 64, 64, (64, 8))
SMALL_PACKED = sgemm_steps.with_stages(sgemm_steps.on_tensor_cores(PACKED, 64, 128, (64, 32)))

Product = Callable[[Any, Any], Any]


@cache
def _at_half_rate(step: SgemmStep, name: str | None = None) -> Kernel:
    return load_kernel(HALF_RATE, name or f"sgemm_{step.name}", defines=step.defines)


def product(step: SgemmStep, a: Any, b: Any, load: Callable[..., Kernel] = kernel_of) -> Any:
    (m, k), n = a.shape, b.shape[1]
    out = empty((m, n))
    launch_step(step, (a, b, out, m, n, k, 1, 0), load=load)
    return out


BUFFERING: dict[str, Product] = {
    "one buffer": partial(product, LADDER["warp_tiles"]),
    "two buffers": partial(product, sgemm_steps.on_fp32_units("double_buffering", 128, 128, 16, (8, 8))),
    "two buffers, larger tiles": partial(product, LADDER["double_buffering"]),
}
PACKING: dict[str, Product] = {
    "split in the loop": partial(product, LADDER[PIPELINED]),
    "split once, at TF32's rate": partial(product, SMALL_PACKED, load=_at_half_rate),
    "at FP16's rate": partial(product, SMALL_PACKED),
    "with larger tiles": partial(product, LADDER[PACKED]),
}


def _runnable(versions: Mapping[str, Product]) -> Mapping[str, Product]:
    has_tf32 = active_backend().device.compute_capability >= sgemm_steps.TENSOR_CORE_CAPABILITY
    return versions if has_tf32 or versions is not PACKING else {}


def changes(name: str, versions: Mapping[str, Product]) -> Case:
    a, b = random_array(SIDE, SIDE), random_array(SIDE, SIDE, seed=1)
    return Case(
        name,
        dict.fromkeys("mnk", SIDE),
        Contender("cublas", partial(gpu_arrays().matmul, a, b)),
        [Contender(label, partial(version, a, b)) for label, version in _runnable(versions).items()],
        partial(relative_error, expected=a.astype("float64") @ b.astype("float64")),
        flops=2 * SIDE**3,
    )


def _compile(version: Product) -> None:
    version(empty((1, 1)), empty((1, 1)))


CASES = [partial(changes, "sgemm_buffering", BUFFERING), partial(changes, "sgemm_packing", PACKING)]
WARM_UPS = [partial(_compile, version) for version in (*BUFFERING.values(), *PACKING.values())]
