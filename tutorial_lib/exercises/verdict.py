"""What `check` and `verify` return."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field

from tutorial_lib.display import Displayable
from tutorial_lib.exercises.comparison import Comparison
from tutorial_lib.exercises.replaying import Replay
from tutorial_lib.launch.blame import blames_caller
from tutorial_lib.launch.checks.geometry import Extent
from tutorial_lib.performance import Estimate
from tutorial_lib.programs import ProgramRun
from tutorial_lib.simulator import Finding, Report, WatchedBlock
from tutorial_lib.simulator.debugger.decoding import WatchError

WIDTH = 100


def summary_of_a_pass(sizes: int, where: str) -> str:
    which = {1: "its one size", 2: "both sizes"}.get(sizes, f"all {sizes} sizes")
    return f"Right at {which} {where}, and no bug was found."


@dataclass(frozen=True, repr=False, eq=False)
class Verdict(Displayable):
    """Says whether an answer is right, and if not, why. `check` and `verify` return one.

    A verdict counts as true when the answer passed, so you can write `assert tl.check(...)`.

    Args:
        name: The name of the exercise, or of the function that was verified.
        passed: Whether the answer is right.
        summary: The main reason for the verdict.
        details: Further paragraphs of explanation.
        started: Whether any work has been done on the answer.
        comparisons: Wrong results beside the right ones. The smallest comes first, then a more telling one.
        report: The report of the launch that had a bug or was over its budget, if there was one.
        estimates: The estimated time of the answer, under "yours", and the estimates that it is compared
            with.

    >>> from tutorial_lib.exercises import Verdict
    >>> verdict = Verdict("saxpy", passed=False, summary="The last element is wrong.")
    >>> print(verdict)
    saxpy: not passed. The last element is wrong.
    >>> bool(verdict)
    False
    """

    name: str
    passed: bool
    summary: str
    details: tuple[str, ...] = ()  # paragraphs; one of several lines keeps its layout
    started: bool = True
    comparisons: tuple[Comparison, ...] = ()  # the smallest wrong result, then a more telling one
    report: Report | None = None  # of the launch that had a fault or was over its budget
    estimates: Mapping[str, Estimate] = field(default_factory=dict)  # "yours", and those it is set beside
    _replay: Replay | None = None  # of the case that failed in the simulator
    _run: ProgramRun | None = None  # of a whole program, on the case that failed

    @property
    def findings(self) -> list[Finding]:
        found = self.report or self._run
        return found.findings if found else []

    @property
    def outcome(self) -> str:
        state = "passed" if self.passed else "not passed" if self.started else "not started"
        return f"{self.name}: {state}."

    @blames_caller
    def watch(self, block_index: Extent | None = None, launch: int | None = None) -> WatchedBlock:
        """Runs the case that failed again under `kernel.watch`, on the check's own inputs.

        By default it shows the launch and the block that had the bug, or that stored the first wrong element.
        There is something to watch only if a case went wrong after a launch in the simulator.

        Args:
            block_index: Another block to watch, as in `kernel.watch`.
            launch: Another launch to watch, counted from 0, if the answer makes several.

        Returns:
            The recording of that block, which shows as a debugger in a notebook.

        >>> copy = tl.compile_kernel('''__global__ void copy(const float* x, float* out) {
        ...     int i = threadIdx.x + 1;  // the bug
        ...     out[i] = x[i];
        ... }''')
        >>> def run(x):
        ...     out = tl.empty(x.shape)
        ...     copy(1, x.size, (x, out))
        ...     return out
        >>> verdict = tl.verify(run, np.copy, lambda n: np.ones(n, np.float32), sizes=[3])
        >>> print(verdict.watch().values("i", line=2))
        [[1 2 3]]
        """
        if self._run is not None:
            raise WatchError(
                "A whole program cannot be watched. To watch one of its kernels, launch that kernel "
                "from Python with kernel.watch(grid, block, args)."
            )
        if self._replay is None:
            raise WatchError(
                "There is nothing to watch, because no case went wrong after a launch in the simulator. "
                "To watch a launch of your own, use kernel.watch(grid, block, args)."
            )
        return self._replay(block_index, launch)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        head = _wrap(self.summary, first=f"{self.outcome} ")
        return "\n\n".join([head, *(text.rstrip() if "\n" in text else _wrap(text) for text in self.details)])


def _wrap(text: str, first: str = "") -> str:
    return textwrap.fill(text, WIDTH, initial_indent=first, break_on_hyphens=False, break_long_words=False)
