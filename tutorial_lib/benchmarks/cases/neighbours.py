"""Nearest neighbours and centroids, against what plain CuPy offers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from scipy.spatial.distance import cdist

from tutorial_lib import ops
from tutorial_lib.benchmarks.case import Case, Contender, gpu_arrays, random_array, relative_error

POINTS = 1 << 14
CHECKED_QUERIES = 64
PIXELS = 1 << 22
MANY_DIMENSIONS = (32, 64, 128, 256, 1024)


def _through_a_product(reference: Any, query: Any) -> Any:
    """The fastest plain form: |q − r|² is |r|² − 2 q·r, plus a term that is the same along a row."""
    scores = query @ (-2 * reference.T)
    scores += (reference**2).sum(axis=1)
    return scores.argmin(axis=1)


def _through_differences(reference: Any, query: Any) -> Any:
    """Slower, but it computes what we do, and so is right far from the origin."""
    distances = gpu_arrays().zeros((len(query), len(reference)), "float32")
    for known, asked in zip(reference.T, query.T, strict=True):
        gaps = asked[:, None] - known
        gaps *= gaps
        distances += gaps
    return distances.argmin(axis=1)


def search(
    name: str,
    references: int,
    queries: int,
    dim: int,
    methods: tuple[str, ...] = ("auto",),
    peer: Callable[[Any, Any], Any] = _through_a_product,
) -> Case:
    reference, query = random_array(references, dim), random_array(queries, dim, seed=1)
    return _search_case(name, reference, query, methods, peer)


def tight_clusters(dim: int) -> Case:
    """Halves cannot tell a cluster's points apart, so every shortlist overflows and is drawn up in vain."""
    centres = gpu_arrays().tile(1000 * random_array(16, dim, seed=2), (POINTS // 16, 1))
    reference, query = (centres + random_array(POINTS, dim, seed=seed) for seed in (0, 1))
    methods = ("register_tiles", "auto")
    return _search_case("nearest_in_tight_clusters", reference, query, methods, _through_differences)


def _search_case(
    name: str, reference: Any, query: Any, methods: tuple[str, ...], peer: Callable[[Any, Any], Any]
) -> Case:
    (references, dim), queries = reference.shape, len(query)
    checked = slice(None, None, queries // CHECKED_QUERIES)
    distances = cdist(query[checked].get(), reference.get())

    def error(nearest: Any) -> float:
        return relative_error(distances[range(len(distances)), nearest[checked].get()], distances.min(axis=1))

    return Case(
        name,
        {"references": references, "queries": queries, "dim": dim},
        Contender("cupy", partial(peer, reference, query)),
        [Contender(how, partial(ops.nearest_neighbours, reference, query, method=how)) for how in methods],
        error,
        flops=3 * references * queries * dim,
        operand_bytes=reference.nbytes + query.nbytes,
    )


def _scattered_means(points: Any, labels: Any, k: int) -> Any:
    cupy = gpu_arrays()
    sums = cupy.zeros((k, points.shape[1]), points.dtype)
    cupy.add.at(sums, labels, points)
    return sums / cupy.maximum(cupy.bincount(labels, minlength=k), 1)[:, None].astype(points.dtype)


def means(n: int, dim: int, k: int, order: str = "random") -> Case:
    """Sorted labels are the worst case for atomics, and a photograph's come close to it."""
    cupy, points = gpu_arrays(), random_array(n, dim)
    labels = cupy.arange(n) * k // n if order == "sorted" else cupy.random.default_rng(1).integers(0, k, n)
    expected = _scattered_means(points.astype("float64"), labels, k)
    methods = (*ops.methods(ops.centroids), "auto")
    return Case(
        "centroids",
        {"n": n, "dim": dim, "k": k, "labels": order},
        Contender("cupy", partial(_scattered_means, points, labels, k), tolerance=1e-3),  # it adds in float32
        [Contender(method, partial(ops.centroids, points, labels, k, method=method)) for method in methods],
        error=partial(relative_error, expected=expected),
        bytes=points.nbytes + labels.nbytes,
        operand_bytes=points.nbytes + labels.nbytes,
    )


def _compile_search(dim: int) -> None:
    for method in LADDER:
        ops.nearest_neighbours(random_array(256, dim), random_array(256, dim), method=method)


def _compile_reduction(name: str) -> None:
    getattr(random_array(256, POINTS if name == "argmin" else 16), name)(axis=1)


def _compile_means(function: Callable[[Any, Any, int], Any], dtype: str) -> None:
    function(gpu_arrays().zeros((4096, 3), dtype), gpu_arrays().zeros(4096, "int64"), 16)


def _compile_labels() -> None:
    gpu_arrays().random.default_rng(1).integers(0, 16, 4096)


LADDER = (*ops.methods(ops.nearest_neighbours), "auto")
UPPER_RUNGS = ("register_tiles", "shortlist", "auto")
CASES: list[Callable[[], Case]] = [
    *(partial(search, "nearest_neighbours", POINTS, POINTS, dim, LADDER) for dim in (3, 16)),
    *(partial(search, "nearest_neighbours", POINTS, POINTS, dim, UPPER_RUNGS) for dim in MANY_DIMENSIONS),
    partial(tight_clusters, 128),
    *(
        partial(search, "nearest_by_differences", POINTS // 4, POINTS, dim, peer=_through_differences)
        for dim in (3, 128)
    ),
    partial(search, "nearest_colour", 16, PIXELS, 3),
    partial(means, PIXELS, 3, 16),
    partial(means, PIXELS, 3, 16, "sorted"),
    partial(means, 1 << 20, 64, 100),
    partial(means, 1 << 18, 128, 4096),
]
WARM_UPS = [
    _compile_labels,
    *(partial(_compile_means, _scattered_means, dtype) for dtype in ("float32", "float64")),
    *(
        partial(_compile_means, partial(ops.centroids, method=m), "float32")
        for m in ops.methods(ops.centroids)
    ),
    *(partial(_compile_reduction, name) for name in ("argmin", "sum")),
    *(partial(_compile_search, dim) for dim in (3, 16)),
]
