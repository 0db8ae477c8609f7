"""Runs a program's host half in a child process, while the simulator answers its CUDA calls."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from tutorial_lib.backends.selection import active_simulator
from tutorial_lib.cards import Card
from tutorial_lib.compiler import Program, Purpose, build_for_simulator
from tutorial_lib.compiler.whole.systems import NATIVE, host_system
from tutorial_lib.programs import libraries  # noqa: F401 (it adds its calls to the table)
from tutorial_lib.programs.building.executable import HostExecutable, build_executable
from tutorial_lib.programs.calls import CALLS
from tutorial_lib.programs.child import started
from tutorial_lib.programs.endings import crash_finding, stop_finding
from tutorial_lib.programs.invocation import Invocation
from tutorial_lib.programs.result import ProgramRun
from tutorial_lib.programs.serving import Outcome, Server
from tutorial_lib.simulator.limits import capability_of


def simulate(
    invocation: Invocation, failing: Mapping[str, int] | None = None, *, is_idle: bool = False
) -> tuple[ProgramRun, Outcome]:
    """`failing` and `is_idle` are the `Server`'s, and serve to check exercises."""
    card = invocation.card or active_simulator().card
    executable = _build_both_halves(invocation.sources, card)
    with (
        Server(executable, card=card, failing=failing, is_idle=is_idle) as server,
        started(executable.path, invocation, server.environment, server.popen_options) as child,
    ):
        outcome = server.serve(lambda: child.stopped_for is not None)
        ending = child.wait()

    findings = list(outcome.findings)
    last = stop_finding(ending, invocation.timeout, outcome.kernel_running)
    if last is None and not findings:  # otherwise the runtime has said why the program crashed
        last = crash_finding(ending, is_on_gpu=False)
    if last is not None:
        place = outcome.last_place
        findings.append(
            replace(last, line=place.line, file=place.file, source=place.source) if place else last
        )
    printed = (ending.stdout, ending.stderr, ending.returncode)
    private = (bool(ending.stopped_for), outcome.timeline, outcome.has_checked_errors)
    return ProgramRun(*printed, findings, outcome.notes, "simulator", *private), outcome


def _build_both_halves(sources: Sequence[Program], card: Card | None) -> HostExecutable:
    """The kernels are compiled meanwhile. The server finds them in the cache, or meets their error itself."""
    host_system(NATIVE)  # both halves need it, and only one should search for it
    capability = capability_of(card)
    with ThreadPoolExecutor(1) as pool:
        for source in sources:
            if "<<<" in source.text or "__global__" in source.text:
                pool.submit(build_for_simulator, replace(source, host=NATIVE), Purpose.RUN, capability)
        return build_executable(sources, CALLS)
