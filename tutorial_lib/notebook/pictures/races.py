"""The two accesses of a race, between the barriers that fail to part them."""

import textwrap
from typing import Any

from tutorial_lib.notebook.drawing import selection
from tutorial_lib.notebook.drawing.canvas import (
    BLUE,
    FAULT,
    GREY,
    INK,
    WIDTH,
    Panel,
    Picture,
    arrange,
    box,
    label,
)
from tutorial_lib.notebook.drawing.selection import VERBS
from tutorial_lib.simulator import Finding, Report
from tutorial_lib.simulator.checks.findings import Place
from tutorial_lib.simulator.profile.trace import TracedAccess, TracedBarrier

_COLUMNS, _WIDE = (1.75, 5.35), 3.0  # inches: where each thread's column begins, and its width
_BEFORE, _AFTER = 0.35, 1.5


def race(report: Report) -> Picture:
    """Draws the first data race in a report: both threads, both lines, and the barriers before and after.

    Args:
        report: A report from `kernel.inspect`.

    Returns:
        A picture that shows itself in a notebook. Its `str` describes it in words.

    Raises:
        ValueError: The report has no race.

    >>> clash = tl.compile_kernel("__global__ void clash(int* out) { *out = threadIdx.x; }")
    >>> print(tl.draw.race(clash.inspect(1, 2, (tl.empty(1, np.int32),))))
    A race on out[0]. No barrier lies between the two accesses, so either may come first.
    """
    findings = selection.as_report(report).findings
    found = next((finding for finding in findings if finding.kind == "race"), None)
    if found is None:
        kinds = ", ".join(dict.fromkeys(finding.kind for finding in findings)) or "none"
        raise ValueError(f"{report.name} has no race to draw. Its findings: {kinds}.")
    return arrange([race_panel(report, found)])


def _intervals(report: Report, finding: Finding, place: Place) -> dict[int, tuple[str, str]]:
    """What bounds each stretch in which a thread makes its access, by the count of barriers before it."""
    if place.block not in report.trace.blocks or finding.index is None:
        return {}
    thread = selection.block_row(report, place.block), selection.thread_column(report, place.thread)
    bounds, stretches = ["kernel starts"], []
    for event in report.trace.events:
        if not event.active[thread]:
            continue
        if isinstance(event, TracedBarrier):
            bounds.append(f"barrier, {selection.where(event)}")
        elif _is_access_of(event, finding, place):
            first = int(event.offsets[thread]) // event.element_size
            if first <= finding.index < first + max(1, event.size // event.element_size):
                stretches.append(len(bounds) - 1)
    bounds.append("kernel ends" if report.trace.is_complete else "trace ends")
    return {count: (bounds[count], bounds[count + 1]) for count in stretches}


def _is_access_of(event: TracedAccess, finding: Finding, place: Place) -> bool:
    wanted = (finding.array, place.action, place.line, place.file)
    return (event.array.name, event.action, event.line, event.file) == wanted


def race_panel(report: Report, finding: Finding) -> Panel:
    sides = (finding.other or finding, finding)
    element = f"{finding.array}[{finding.index}]"
    is_one_block = sides[0].block == sides[1].block
    first, second = (_intervals(report, finding, place) for place in sides)
    common = [first[count] for count in first if count in second]
    bounds = ("kernel starts", "kernel ends") if not is_one_block else common[0] if common else ("", "")

    def paint(axes: Any) -> None:
        for y, name in zip((_BEFORE, _AFTER), bounds, strict=True):
            if name:
                colour = BLUE if name.startswith("barrier") else GREY
                axes.plot([_COLUMNS[0], _COLUMNS[1] + _WIDE], [y, y], color=colour, lw=2.5)
                label(axes, _COLUMNS[0] - 0.1, y, textwrap.fill(name, 22), ha="right", color=colour, size=8.5)
        middle = (_BEFORE + _AFTER) / 2
        for x, place in zip(_COLUMNS, sides, strict=True):
            centre = x + _WIDE / 2
            label(axes, centre, 0.12, place.who, size=9)
            axes.annotate("", (centre, _AFTER), (centre, _BEFORE), arrowprops=_arrow("->", GREY), zorder=1)
            box(axes, x, middle - 0.34, _WIDE, 0.68, "#FDF0E6", ec=FAULT, lw=1.2, zorder=2)
            deed = f"{VERBS.get(place.action, 'touches')} {element} at {place.where}"
            label(axes, centre, middle - 0.19, deed, weight="bold", size=8.5)
            code = textwrap.fill(place.source.partition("//")[0], 45, max_lines=2, placeholder=" ...")
            label(axes, centre, middle + 0.11, code, family="monospace", color=INK, va="center")
        ends = (_COLUMNS[0] + _WIDE, middle), (_COLUMNS[1], middle)
        axes.annotate("", *ends, arrowprops=_arrow("<->", FAULT))
        label(axes, (ends[0][0] + ends[1][0]) / 2, middle - 0.2, "which\nfirst?", color=FAULT, va="center")

    remark = (
        "No barrier lies between the two accesses, so either may come first."
        if is_one_block
        else "The threads are in different blocks, which no barrier can order, so either may come first."
    )
    return Panel(f"A race on {element}", remark, WIDTH, _AFTER + 0.12, paint)


def _arrow(style: str, colour: str) -> dict[str, Any]:
    return {"arrowstyle": style, "color": colour, "lw": 1.2}
