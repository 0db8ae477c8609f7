"""Plots of a benchmark run, each labelled with the card that it was recorded on."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tutorial_lib.benchmarks.results import Measurement, Run, recorded
from tutorial_lib.notebook.drawing import selection
from tutorial_lib.notebook.drawing.canvas import BLUE, GREY, Picture, figure, finish
from tutorial_lib.notebook.drawing.plots import logarithmic, rounded, series_style
from tutorial_lib.notebook.pictures.estimates import by_name, holds_estimates
from tutorial_lib.notebook.pictures.peaks import under_peaks
from tutorial_lib.performance import Estimate
from tutorial_lib.simulator import Report

UNITS = {
    "ms": ("milliseconds", 1.0, "milliseconds (less is faster)"),
    "GB/s": ("bytes_per_second", 1e-9, "GB/s (more is faster)"),
    "TFLOP/s": ("flops_per_second", 1e-12, "TFLOP/s (more is faster)"),
}
Series = Sequence[Sequence[Measurement]]  # each contender's measurements, in the order of the x axis


def bars(
    case: str,
    contenders: Sequence[str] | None = None,
    *,
    unit: str = "ms",
    run: Run | None = None,
    **parameters: int | str,
) -> Picture:
    """Draws the recorded speeds of several implementations as bars, at one problem size.

    Args:
        case: The name of what was measured, such as "sgemm". `benchmarks.recorded().cases` lists the names.
        contenders: The names of the implementations to draw. By default all are drawn. Their peer, which is
            the implementation that they are compared with, is always drawn.
        unit: What to plot, which is "ms", "GB/s" or "TFLOP/s".
        run: The benchmark run to draw from. By default it is the GPU run that comes with the course.
        **parameters: Values that choose one size, such as `n=4096`, if the case was recorded at several.

    Returns:
        A picture that shows itself in a notebook. Its `str` describes it in words.

    >>> print(tl.draw.bars("sgemm", ["naive", "shared_tiles"], unit="TFLOP/s"))
    sgemm, m = 4096, n = 4096, k = 4096, recorded on NVIDIA ...
    naive: ... TFLOP/s  (...×)
    shared_tiles: ... TFLOP/s  (...×)
    cublas: ... TFLOP/s
    """
    run = _gpu_run(run)
    found = _one_size(run, case, parameters)
    chosen = (
        found if contenders is None else [run.one(case, n, **found[0].parameters) for n in _names(contenders)]
    )
    peer = run.peer_of(found[0])
    shown = [m for m in chosen if not m.is_peer] + ([peer] if peer else [])
    values = [_value(m, unit) for m in shown]
    notes = [
        f"{rounded(value)} {unit}" + (f"  ({rounded(run.speedup(m))}×)" if peer and not m.is_peer else "")
        for m, value in zip(shown, values, strict=True)
    ]
    with figure(7.5, 1.05 + 0.28 * len(shown)) as drawn:
        axes = drawn.subplots()
        drawn_bars = axes.barh(
            range(len(shown)), values, 0.7, color=[GREY if m.is_peer else BLUE for m in shown]
        )
        axes.bar_label(drawn_bars, notes, padding=4)
        axes.set_yticks(range(len(shown)), [m.contender for m in shown])
        against = f"; × is the speed against “{peer.contender}”" if peer else ""
        axes.set(xlabel=UNITS[unit][2] + against, xlim=(0, 1.36 * max(values)), ylim=(len(shown) - 0.4, -0.6))
        title = _title(axes, run, case, found[0].parameters)
        told = (f"{m.contender}: {note}" for m, note in zip(shown, notes, strict=True))
        return finish(drawn, "\n".join([title, *told]))


def lines(
    case: str,
    over: str,
    contenders: Sequence[str] | None = None,
    *,
    unit: str = "ms",
    run: Run | None = None,
    **parameters: int | str,
) -> Picture:
    """Draws the recorded speeds of several implementations as lines, against one parameter.

    Args:
        case: The name of what was measured, such as "strided_copy". `benchmarks.recorded().cases` lists the
            names.
        over: The parameter that goes along the x axis. If its values are names, each gets a group of bars.
        contenders: The names of the implementations to draw. By default all are drawn. Their peer, which is
            the implementation that they are compared with, is always drawn.
        unit: What to plot, which is "ms", "GB/s" or "TFLOP/s".
        run: The benchmark run to draw from. By default it is the GPU run that comes with the course.
        **parameters: Values for the other parameters, where they were recorded at several.

    Returns:
        A picture that shows itself in a notebook. Its `str` describes it in words.

    >>> print(tl.draw.lines("strided_copy", over="stride", unit="GB/s"))
    strided_copy, recorded on NVIDIA ...: copy, strided_copy against stride
    copy: from ... GB/s at stride = 1 to ... GB/s at stride = 32
    strided_copy: from ... GB/s at stride = 1 to ... GB/s at stride = 32
    """
    run = _gpu_run(run)
    found = run.select(case, None, **parameters)
    if not all(over in m.parameters for m in found):
        raise LookupError(f"{case!r} has no parameter {over!r}. It has: {', '.join(found[0].parameters)}.")
    names = [m.contender for m in found] if contenders is None else _names(contenders)
    names = list(dict.fromkeys([*names, *(m.contender for m in found if m.is_peer)]))
    series = [run.select(case, name, **parameters) for name in names]
    for points in series:
        if len({m.parameters[over] for m in points}) < len(points):
            raise LookupError(f"Several fit each {over}. Choose by parameter: {_sizes(points)}")
    ticks = list(dict.fromkeys(m.parameters[over] for points in series for m in points))
    is_numeric = all(isinstance(tick, int) and tick > 0 for tick in ticks)
    ticks = sorted(ticks) if is_numeric else ticks
    for points in series:
        points.sort(key=lambda m: ticks.index(m.parameters[over]))

    with figure(7.5, 3.4) as drawn:
        axes = drawn.subplots()
        handles = (_curves if is_numeric else _grouped_bars)(axes, series, over, ticks, unit)
        axes.set(xlabel=over, ylabel=UNITS[unit][2])
        axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1))
        same = {k: v for k, v in found[0].parameters.items() if all(m.parameters.get(k) == v for m in found)}
        heading = f"{_title(axes, run, case, same)}: {', '.join(names)} against {over}"
        return finish(drawn, "\n".join([heading, *(_ends(points, over, unit) for points in series)]))


def _curves(axes: Any, series: Series, over: str, ticks: Sequence[int | str], unit: str) -> list[Any]:
    places, handles = {tick: float(np.log(tick)) for tick in ticks}, []
    for at, points in enumerate(series):
        style = {"color": GREY, "ls": "--", "marker": "."} if points[0].is_peer else series_style(at)
        xs, ys = [places[m.parameters[over]] for m in points], [_value(m, unit) for m in points]
        handles += axes.plot(xs, ys, ms=5, **style)
    labelled = _spaced(places)
    axes.set_xticks([places[tick] for tick in labelled], map(_size, labelled))
    if unit == "ms":
        logarithmic(axes, "y")
    else:
        axes.set_ylim(bottom=0)
    axes.grid()
    return handles


def _grouped_bars(axes: Any, series: Series, over: str, ticks: Sequence[int | str], unit: str) -> list[Any]:
    """Nothing lies between two names, so no line joins them."""
    width, handles = 0.7 / len(series), []
    for at, points in enumerate(series):
        xs = [ticks.index(m.parameters[over]) + (at - (len(series) - 1) / 2) * width for m in points]
        values = [_value(m, unit) for m in points]
        handles.append(
            axes.bar(xs, values, width, color=GREY if points[0].is_peer else series_style(at)["color"])
        )
        axes.bar_label(handles[-1], list(map(rounded, values)), padding=2, size=8)
    axes.set_xticks(range(len(ticks)), map(_size, ticks))
    axes.margins(y=0.1)
    return handles


def _ends(points: Sequence[Measurement], over: str, unit: str) -> str:
    """One line of a plot in words."""
    first, last = (
        f"{_value(m, unit):.4g} {unit} at {over} = {_size(m.parameters[over])}"
        for m in (points[0], points[-1])
    )
    return f"{points[0].contender}: from {first} to {last}"


def roofline(
    case: str | Estimate | Mapping[str, Estimate],
    reports: Mapping[str, Report] | None = None,
    *,
    run: Run | None = None,
    **parameters: int | str,
) -> Picture:
    """Draws a roofline plot, which places kernels by their arithmetic intensity and their speed.

    `roofline(estimate)` and `roofline({"naive": estimate, ...})` draw your own kernels under the peak
    bandwidth and the peak speed of the estimates' card.

    `roofline("sgemm", {"naive": report})` draws recorded speeds instead. Its roofs were measured in the same
    run: they are the bandwidth of a copy, and the speed of the library that the case is compared with.

    Args:
        case: An estimate from `kernel.estimate`, a dictionary of estimates by name, or the name of a recorded
            case. Estimates take no other argument.
        reports: For a recorded case, a report from `kernel.inspect` under each implementation's name. The
            report gives the arithmetic intensity, and the recording gives the speed.
        run: The benchmark run to draw from. By default it is the GPU run that comes with the course.
        **parameters: Values that choose one size, such as `n=4096`, if the case was recorded at several.

    Returns:
        A picture that shows itself in a notebook. Its `str` describes it in words.

    >>> saxpy = tl.load_kernel("elementwise/saxpy")  # out = alpha * x + y
    >>> n = 2**20
    >>> estimate = saxpy.estimate(n // 256, 256, (2.0, tl.zeros(n), tl.zeros(n), tl.empty(n), n), card="T4")
    >>> print(tl.draw.roofline(estimate))
    Estimated speeds under the peaks of the T4
    ...
    saxpy: ... TFLOP/s at 0.167 flops a byte
    """
    if holds_estimates(case) or holds_estimates(reports):
        if reports is not None or run is not None or parameters:
            raise TypeError(
                'Estimates go alone, as in roofline({"naive": first, "tiled": second}). '
                "Each already has its size and its card."
            )
        return under_peaks(by_name(case))
    if not isinstance(case, str):
        raise TypeError(
            "roofline takes what kernel.estimate(grid, block, args) returns, a dictionary of such estimates, "
            f"or the name of a recorded case. It got a {type(case).__name__} with no estimate in it."
        )
    if not isinstance(reports, Mapping) or not reports:
        raise TypeError('Give a report for each contender, as in roofline("sgemm", {"naive": report}).')
    return _recorded_roofline(case, reports, _gpu_run(run), parameters)


def _recorded_roofline(
    case: str, reports: Mapping[str, Report], run: Run, parameters: Mapping[str, int | str]
) -> Picture:
    found = _one_size(run, case, parameters)
    points = {
        name: (
            selection.as_report(report).counters["arithmetic_intensity"],
            _value(run.one(case, name, **found[0].parameters), "TFLOP/s"),
        )
        for name, report in reports.items()
    }
    if idle := [name for name, (intensity, _) in points.items() if not intensity]:
        raise ValueError(f"The report for {idle[0]!r} counts no flops or no bytes, so it has no intensity.")
    bandwidth = max(_value(m, "GB/s") for m in run.select("copy") if m.is_peer) / 1e3
    peer = run.peer_of(found[0]) or max(found, key=lambda m: m.flops_per_second)
    ceiling = _value(peer, "TFLOP/s")
    ridge = ceiling / bandwidth
    intensities, speeds = zip(*points.values(), strict=True)
    left, right = min(*intensities, ridge) / 2.5, max(*intensities, ridge) * 3

    with figure(7.5, 3.8) as drawn:
        axes = drawn.subplots()
        handles = axes.plot([left, ridge], [left * bandwidth, ceiling], color=GREY)
        handles += axes.plot([ridge, right], [ceiling, ceiling], color=GREY, ls="--")
        names = [f"a copy: {bandwidth * 1e3:,.0f} GB/s", f"{peer.contender}: {rounded(ceiling)} TFLOP/s"]
        for at, (name, (intensity, speed)) in enumerate(points.items()):
            handles += axes.plot(intensity, speed, ms=8, ls="", **series_style(at))
            names.append(f"{name}: {rounded(speed)} TFLOP/s")
        logarithmic(axes, "xy")
        axes.set(xlabel="flops per byte asked of global memory (counted in the simulator)", ylabel="TFLOP/s")
        axes.set(xlim=(left, right), ylim=(min(*speeds, left * bandwidth) / 1.5, max(*speeds, ceiling) * 2))
        if any(speed > intensity * bandwidth for intensity, speed in points.values()):
            note = "Above the slope, caches serve part of what is asked."
            axes.text(0.98, 0.04, note, transform=axes.transAxes, ha="right", color=GREY)
        axes.grid()
        axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1, 1))
        return finish(
            drawn, "\n".join([_title(axes, run, f"roofline of {case}", found[0].parameters), *names])
        )


def _gpu_run(run: Run | None) -> Run:
    run = run or recorded()
    if run.backend == "simulator":
        raise ValueError("This run timed the simulator, which says nothing of a GPU's speed. Leave run= out.")
    return run


def _names(contenders: Sequence[str]) -> list[str]:
    return [contenders] if isinstance(contenders, str) else list(contenders)


def _sizes(found: Sequence[Measurement]) -> str:
    calls = (", ".join(f"{name}={value!r}" for name, value in m.parameters.items()) for m in found)
    return "".join(f"\n  {call}" for call in dict.fromkeys(calls))


def _one_size(run: Run, case: str, parameters: Mapping[str, int | str]) -> list[Measurement]:
    every = run.select(case)
    found = [m for m in every if parameters.items() <= m.parameters.items()]
    if not found or any(m.parameters != found[0].parameters for m in found):
        raise LookupError(f"Choose one of the sizes at which {case!r} was recorded:{_sizes(found or every)}")
    return found


def _value(measurement: Measurement, unit: str) -> float:
    if unit not in UNITS:
        raise ValueError(f"unit is {unit!r}, but must be one of {list(UNITS)}.")
    attribute, scale, _ = UNITS[unit]
    return float(getattr(measurement, attribute) * scale)


def _size(value: int | str) -> str:
    if isinstance(value, int) and value > 8192 and value.bit_count() == 1:
        return "2" + str(value.bit_length() - 1).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{value:,}" if isinstance(value, int) and value >= 10_000 else str(value)


def _spaced(places: Mapping[int | str, float]) -> list[int | str]:
    """Those of the ticks whose labels have room."""
    room = (max(places.values()) - min(places.values())) / 18
    kept: list[int | str] = []
    for tick, place in places.items():
        if not kept or place - places[kept[-1]] >= room:
            kept.append(tick)
    return kept


def _title(axes: Any, run: Run, case: str, parameters: Mapping[str, int | str]) -> str:
    what = ", ".join([case, *(f"{name} = {_size(value)}" for name, value in parameters.items())])
    axes.set_title(f"{what}\nrecorded on {run.device}", loc="left")
    return f"{what}, recorded on {run.device}"
