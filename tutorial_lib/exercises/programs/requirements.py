"""The requirements that several program exercises share."""

import math
from collections.abc import Iterable

from tutorial_lib.exercises.model import Size
from tutorial_lib.exercises.programs.model import Requirement
from tutorial_lib.exercises.programs.trial import ProgramTrial
from tutorial_lib.exercises.wording import listed
from tutorial_lib.performance.estimate import describe_seconds

LAUNCH = "cudaLaunchKernel"
_MOST_USES_FAILED = 4  # of one call, since each takes a run


def frees_memory() -> Requirement:
    def breach(trial: ProgramTrial) -> str | None:
        if not (leaks := trial.outcome.leaks):
            return None
        lines = sorted({leak.line for leak in leaks})
        return (
            f"The memory that is allocated at line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))} is "
            "never freed. Free device and unified memory with cudaFree, and pinned memory with cudaFreeHost."
        )

    return Requirement("The program must free all the memory that it allocates through CUDA.", breach)


def calls(name: str, advice: str, *, at_least: int = 1, at_most: float = math.inf) -> Requirement:
    """A bound on how often the program makes a call. `at_most=0` forbids it."""
    least = min(at_least, at_most)

    def breach(trial: ProgramTrial) -> str | None:
        count = trial.outcome.calls[name]
        if least <= count <= at_most:
            return None
        made = f"calls {_spoken(name)} {_times(count)}" if count else f"never calls {_spoken(name)}"
        return f"The program {made}. {advice}"

    if not at_most:
        return Requirement(f"The program must not call {_spoken(name)}.", breach)
    bounds = [f" at least {_times(least)}"] * (least > 1 or 0 < least < at_most < math.inf)
    bounds += [f" at most {_times(at_most)}"] if at_most < math.inf else []
    how_often = f" {_times(least)}" if least == at_most else " and".join(bounds)
    return Requirement(f"The program {'must' if least else 'may'} call {_spoken(name)}{how_often}.", breach)


def checks_errors(*names: str, size: Size | None = None) -> Requirement:
    """Makes each use of these calls fail in turn. The program must then say so, and give up."""
    names = names or ("cudaMalloc", "cudaMemcpy", LAUNCH)

    def breach(trial: ProgramTrial) -> str | None:
        for name in names:
            count = trial.outcome.calls[name]
            for use in sorted({*range(1, min(count, _MOST_USES_FAILED)), count} - {0}):
                if problem := _reaction(trial.again({name: use}), name):
                    which = f"call {use} of {count} to" if count > 1 else "the call to"
                    return f"The check made {which} {_spoken(name)} fail. {problem}"
        return None

    any_one = listed(("a launch" if name == LAUNCH else name for name in names), "or")
    return Requirement(
        f"If {any_one} fails, the program must print a message and end with an exit code other than 0.",
        breach,
        size,
    )


def _reaction(trial: ProgramTrial, name: str) -> str | None:
    run = trial.run
    advice = (
        "A launch returns nothing, so check cudaGetLastError() after it."
        if name == LAUNCH
        else "Compare what the call returns with cudaSuccess, and stop if it differs."
    )
    if run.findings:
        return f"The program went on, and then had this bug. {advice}\n\n{run.findings[0]}"
    if not run.returncode:
        return f"The program still ended with exit code 0. {advice}"
    if not (run.stdout + run.stderr).strip():
        return "The program ended without a message. Print what cudaGetErrorString gives for the error."
    return None


def overlaps(advice: str, *, at_least: float = 0.5, size: Size | None = None) -> Requirement:
    """Copies and kernels run at the same time, for this share of whichever of the two takes less time."""

    def breach(trial: ProgramTrial) -> str | None:
        entries = trial.run.timeline().entries
        kernels = [(each.start, each.end) for each in entries if each.kind == "kernel"]
        copies = [(each.start, each.end) for each in entries if each.kind in ("copy in", "copy out")]
        in_kernels, in_copies = _covered(kernels), _covered(copies)
        both, possible = in_kernels + in_copies - _covered(kernels + copies), min(in_kernels, in_copies)
        if possible and both >= at_least * possible:
            return None
        shared = f"only {describe_seconds(both)}" if both > 1e-12 else "no time"
        pageable = sorted({each.line for each in entries if each.is_pageable})
        remark = f" The copy at line {pageable[0]} uses host memory that is not pinned." if pageable else ""
        return (
            f"In the estimated timeline, kernels run for {describe_seconds(in_kernels)} and copies for "
            f"{describe_seconds(in_copies)}, but they overlap for {shared}.{remark} {advice}"
        )

    return Requirement(
        f"In the estimated timeline, copies and kernels must overlap for at least {at_least:.0%} of the time "
        "that the shorter of the two takes.",
        breach,
        size,
    )


def _covered(intervals: Iterable[tuple[float, float]]) -> float:
    total, reached = 0.0, -math.inf
    for start, end in sorted(intervals):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return total


def _spoken(name: str) -> str:
    return "a kernel" if name == LAUNCH else name


def _times(count: float) -> str:
    return {1: "once", 2: "twice"}.get(int(count), f"{int(count):,} times")
