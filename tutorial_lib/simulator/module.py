"""A program loaded in the simulator: chooses which builds to run, and whom to believe."""

import copy
import math
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from tutorial_lib.cards import ANY_CARD, Card
from tutorial_lib.compiler import build_for_simulator, code_warnings
from tutorial_lib.compiler.model import CodeWarning, Program, Purpose, Signature, SourceFile
from tutorial_lib.errors import KernelError
from tutorial_lib.simulator import limits, refusals
from tutorial_lib.simulator.checks.findings import ALLOWABLE_KINDS, Finding
from tutorial_lib.simulator.checks.notes import describe_note, restrict_notes
from tutorial_lib.simulator.debugger.session import watch_block
from tutorial_lib.simulator.debugger.watch import WatchedBlock
from tutorial_lib.simulator.execution.arguments import Argument, restricted_aliases
from tutorial_lib.simulator.execution.code import Code
from tutorial_lib.simulator.execution.executable import Executable, Needs
from tutorial_lib.simulator.execution.observers import Observer
from tutorial_lib.simulator.execution.scheduler import Stalled
from tutorial_lib.simulator.execution.simulation import LaunchRequest, Simulation
from tutorial_lib.simulator.geometry import Geometry
from tutorial_lib.simulator.instructions.lowering import lower
from tutorial_lib.simulator.memory import journal
from tutorial_lib.simulator.memory.allocation import Allocation
from tutorial_lib.simulator.memory.linking import Globals, Image
from tutorial_lib.simulator.profile.counters import Counters, Profiler
from tutorial_lib.simulator.profile.report import Report, make_listings
from tutorial_lib.simulator.profile.trace import TRACED_THREADS, Tracer
from tutorial_lib.simulator.ptx.scalars import Dim3

_CHECK_SLOWDOWN = 10  # the unoptimised build runs about this many times the instructions
_STEPS_FOR_SUBSCRIPTS = 20_000
_MOST_NOTES_IN_ERROR = 3
_RECHECKED_THREADS = 1 << 16
# An optimiser can invent the other kinds, by hoisting a load or merging two branches.
_TRUE_IN_ANY_BUILD = ("misaligned", "timeout")


class SimulatedModule:
    def __init__(self, program: Program, card: Card | None = None) -> None:
        """Without a card, it accepts whatever some card would."""
        self.card = card or ANY_CARD
        self.pulse: Callable[[], None] | None = None  # for every run that it starts
        self._capability = limits.capability_of(card)
        self.build = build_for_simulator(program, Purpose.RUN, self._capability)
        # Later builds must come from the same compiler, whatever the default is by then.
        self.program = replace(program, compiler=self.build.compiler)
        self._prints = "vprintf" in self.build.ptx
        self._globals = Globals()
        self._optimised = Executable(Image(self.build, self._globals), lower)
        self._executables = {Purpose.RUN: self._optimised}
        refusals.check_build(self._optimised, self.card)

    @cached_property
    def warnings(self) -> tuple[CodeWarning, ...]:
        is_clangs = self.build.compiler == "clang"
        return self.build.warnings if is_clangs else code_warnings(self.program, self._capability)

    @journal.exclusively
    def write_variable(self, symbol: str, data: bytes) -> None:
        self.variable(symbol).bytes[: len(data)] = np.frombuffer(data, np.uint8)

    @journal.exclusively
    def read_variable(self, symbol: str) -> bytes:
        return self.variable(symbol).bytes.tobytes()

    def on_card(self, card: Card) -> "SimulatedModule":
        """The same builds and the same variables, with another card's limits and speeds."""
        twin = copy.copy(self)
        twin.card = card
        return twin

    def static_shared_bytes(self, signature: Signature) -> int:
        return self._needs(signature).shared_bytes

    def resident_blocks(self, signature: Signature, threads: int, shared_mem: int) -> int:
        """The largest grid of a cooperative launch."""
        return self._needs(signature).resident_blocks(self.card, threads, shared_mem)

    def max_block_threads(self, signature: Signature) -> int:
        return refusals.max_block_threads(self._optimised, signature)

    @journal.exclusively
    def launch(
        self,
        signature: Signature,
        grid: Dim3,
        block: Dim3,
        args: Sequence[Argument],
        shared_mem: int = 0,
        timeout: float | None = None,
        allowed: Set[str] = frozenset(),
        cooperative: bool | None = None,
    ) -> list[Finding]:
        """Runs a kernel with every check on, and returns the allowed findings. An error changes no array.

        Unless `cooperative` says otherwise, the launch is cooperative if the kernel calls grid.sync().
        """
        geometry = Geometry(grid, block, shared_mem, range(math.prod(grid)))
        request = replace(self._request(signature, geometry, args, timeout, cooperative), allowed=allowed)
        run = Simulation(self._optimised, request).run(stop_at_fault=True)
        findings = run.faults.findings()
        if run.faults.events and self._wants_second_opinion(findings):
            run = self._recheck(run)
            findings = _combine(findings, run.faults.findings())
        sys.stdout.write("".join(run.output.pieces))
        if errors := [finding for finding in findings if finding.kind not in allowed]:
            habits = [describe_note(str(each)) for each in self.warnings if each.topic == "meaning"]
            described = "\n\n".join([*map(str, errors), *habits[:_MOST_NOTES_IN_ERROR]])
            raise KernelError(
                f"{signature.name} went wrong, so its arrays are left as they were.\n\n{described}", errors
            )
        journal.commit()
        return findings

    @journal.exclusively
    def launch_as_a_card(
        self,
        signature: Signature,
        geometry: Geometry,
        args: Sequence[Argument],
        observer: Observer,
        known: Set[str],
    ) -> tuple[list[Finding], str, bool]:
        """Goes on after a bug, and keeps what was stored.

        Returns the findings, what was printed, and whether any memory changed. Findings of the `known` kinds
        are left out, which saves the runs that would confirm them.
        """
        request = replace(
            self._request(signature, geometry, args, None, geometry.is_cooperative), allowed=known
        )
        run = Simulation(self._optimised, request, [observer]).run(stop_at_fault=True)
        findings = run.faults.findings()
        if run.faults.events and self._wants_second_opinion(findings):
            findings = _combine(findings, self._recheck(run).faults.findings())
            if _kinds(findings) <= set(ALLOWABLE_KINDS):
                request = replace(request, allowed=frozenset(ALLOWABLE_KINDS))
                run = Simulation(self._optimised, request, [observer]).run(stop_at_fault=True)
                findings += [each for each in run.faults.findings() if each.kind not in ALLOWABLE_KINDS]
        has_changes = journal.has_changes()
        journal.commit()
        return [each for each in findings if each.kind not in known], "".join(run.output.pieces), has_changes

    @journal.exclusively
    def inspect(
        self,
        signature: Signature,
        grid: Dim3,
        block: Dim3,
        args: Sequence[Argument],
        shared_mem: int = 0,
        blocks: Sequence[Dim3] | None = None,
        timeout: float | None = None,
        observers: Sequence[Observer] = (),
    ) -> Report:
        """Runs a kernel for its findings, notes, counters and trace, and discards what it stored."""
        geometry = Geometry(grid, block, shared_mem, range(math.prod(grid)))
        if blocks is not None:
            geometry = replace(geometry, chosen=list(dict.fromkeys(map(geometry.position, blocks))))
        request = self._request(signature, geometry, args, timeout)
        with ThreadPoolExecutor(1) as pool:
            if Purpose.CHECK not in self._executables:  # it is needed next, and can be in the cache by then
                pool.submit(build_for_simulator, self.program, Purpose.CHECK, self._capability)
            counting = self._executable(Purpose.COUNT)
        files = counting.image.build.files
        profiler, tracer = Profiler(), Tracer(geometry, files, max(1, TRACED_THREADS // geometry.width))
        counted = Simulation(counting, request, [profiler, tracer, *observers]).run(stop_at_fault=False)

        findings, notes = counted.faults.findings(), restrict_notes(restricted_aliases(signature, args))
        if self._wants_second_opinion(findings):
            patient = replace(request, timeout=request.timeout * _CHECK_SLOWDOWN)
            checked = Simulation(self._executable(Purpose.CHECK), patient).run(stop_at_fault=False).faults
            findings, notes = _combine(findings, checked.findings()), [*notes, *checked.notes.values()]
        if findings and findings[0].kind != "timeout":
            faulty, checking = _narrowed(request.geometry, findings[:1]), self._executable(Purpose.CHECK)
            tracer = Tracer(faulty, checking.image.build.files, len(faulty.chosen))
            # Alone, a block may wait for ever for one that is left out. The start of its trace will do.
            brief = replace(request, geometry=faulty, timeout=min(request.timeout, 2))
            Simulation(checking, brief, [tracer]).run(stop_at_fault=False)

        lines = profiler.by_line()
        return Report(
            signature.name,
            grid,
            block,
            counted.blocks_run,
            findings,
            Counters(sum(lines.values(), Counter[str]())),
            make_listings(files, lines, self.program.text),
            tracer.trace(),
            "".join(counted.output.pieces),
            [*self._code_notes(findings), *notes],
        )

    @journal.exclusively
    def watch(
        self,
        signature: Signature,
        grid: Dim3,
        block: Dim3,
        args: Sequence[Argument],
        shared_mem: int,
        block_index: Dim3,
    ) -> WatchedBlock:
        """Runs one block, records its variables after each line, and discards what it stored."""
        geometry = Geometry(grid, block, shared_mem, [])
        geometry = replace(geometry, chosen=[geometry.position(block_index)])
        request = replace(self._request(signature, geometry, args, None), is_sample=math.prod(grid) > 1)
        return watch_block(self._executable(Purpose.WATCH), self._optimised, request)

    @property
    def timed_files(self) -> Mapping[int, SourceFile]:
        return self._executable(Purpose.TIME).image.build.files

    def timed_code(self, signature: Signature) -> list[Code]:
        """The code that `observe` runs: the kernel's, and then that of the functions it calls."""
        timed = self._executable(Purpose.TIME)
        return [
            timed.code_of(function) for function in timed.image.called_from(timed.image.kernel(signature))
        ]

    @journal.exclusively
    def observe(
        self,
        signature: Signature,
        grid: Dim3,
        block: Dim3,
        args: Sequence[Argument],
        shared_mem: int,
        positions: Sequence[int],
        observer: Observer,
    ) -> None:
        """Shows a sample of the blocks to an observer, and discards what they stored.

        Raises `KernelError` for a finding, and `Stalled` if they wait for blocks that were left out.
        """
        request = self._request(signature, Geometry(grid, block, shared_mem, positions), args, None)
        request = replace(request, is_sample=len(positions) < math.prod(grid), needs_values=False)
        run = Simulation(self._executable(Purpose.TIME), request, [observer]).run(stop_at_fault=True)
        if not run.faults.found and run.executable is not self._optimised:  # which checks subscripts too
            ends = replace(request.geometry, chosen=sorted({positions[0], positions[-1]}))
            with suppress(Stalled):
                steps = _STEPS_FOR_SUBSCRIPTS // (4 if self._optimised.image.has_low_addresses else 1)
                brief = replace(request, geometry=ends, is_sample=True, most_steps=steps)
                if Simulation(self._optimised, brief).run(stop_at_fault=True).faults.found:
                    run = Simulation(self._optimised, request).run(stop_at_fault=True)
        findings = run.faults.findings()
        if findings and self._wants_second_opinion(findings):
            findings = _combine(findings, self._recheck(run).faults.findings())
        if findings:
            described = "\n\n".join(map(str, findings))
            if findings[0].kind == "timeout":
                described += (
                    "\n  An estimate has no timeout=. If the loop is only slow, estimate a smaller size."
                )
            raise KernelError(
                f"{signature.name} went wrong, so it gets no estimate.\n\n{described}", findings
            )

    def _request(
        self,
        signature: Signature,
        geometry: Geometry,
        args: Sequence[Argument],
        timeout: float | None,
        cooperative: bool | None = None,
    ) -> LaunchRequest:
        if self._needs(signature).synchronises_grid if cooperative is None else cooperative:
            geometry = replace(geometry, is_cooperative=True)
        refusals.check_launch(self._optimised, signature, geometry, self.card)
        formats = [each for each in self.warnings if "format" in each.topic] if self._prints else []
        seconds = timeout or limits.DEFAULT_TIMEOUT
        return LaunchRequest(
            signature, geometry, args, self.card, seconds, wrong_formats=formats, pulse=self.pulse
        )

    def _needs(self, signature: Signature) -> Needs:
        return self._optimised.needs_of(self._optimised.image.kernel(signature))

    def _code_notes(self, findings: list[Finding]) -> list[str]:
        """The compiler's warnings that no finding repeats. Those about speed can wait, so they come last."""
        told = {finding.advice for finding in findings}
        by_urgency = sorted(self.warnings, key=lambda warning: warning.topic == "speed")
        return [str(warning) for warning in by_urgency if warning.text not in told]

    def _executable(self, purpose: Purpose) -> Executable:
        if purpose not in self._executables:
            # Only clang's description of the variables can be read.
            program = replace(self.program, compiler="clang") if purpose is Purpose.WATCH else self.program
            build = build_for_simulator(program, purpose, self._capability)
            same = build.ptx == self.build.ptx
            self._executables[purpose] = (
                self._optimised if same else Executable(Image(build, self._globals), lower, self._optimised)
            )
        return self._executables[purpose]

    def variable(self, symbol: str) -> Allocation:
        if symbol not in self._globals:  # the optimiser may have dropped it
            self._executable(Purpose.CHECK)
        return self._globals[symbol]

    def _wants_second_opinion(self, findings: list[Finding]) -> bool:
        timed_out = any(finding.kind == "timeout" for finding in findings)
        return not timed_out and self._executable(Purpose.CHECK) is not self._optimised

    def _recheck(self, run: Simulation) -> Simulation:
        """Runs the unoptimised build. In a large grid the suspect blocks alone are tried first."""
        checking, request = self._executable(Purpose.CHECK), run.request
        if run.blocks_run * request.geometry.width > _RECHECKED_THREADS:
            suspects = replace(request, geometry=_narrowed(request.geometry, run.faults.findings()))
            checked = Simulation(checking, suspects).run(stop_at_fault=True)
            if _kinds(checked.faults.findings()) == _kinds(run.faults.findings()):
                return checked
        patient = replace(request, timeout=request.timeout * _CHECK_SLOWDOWN)
        return Simulation(checking, patient).run(stop_at_fault=True)


def _kinds(findings: list[Finding]) -> set[str]:
    return {finding.kind for finding in findings}


def _combine(optimised: list[Finding], checked: list[Finding]) -> list[Finding]:
    return checked + [f for f in optimised if f.kind in _TRUE_IN_ANY_BUILD and f.kind not in _kinds(checked)]


def _narrowed(geometry: Geometry, findings: list[Finding]) -> Geometry:
    """The same launch, of only the blocks that the findings name."""
    blocks = {place.block for finding in findings for place in (finding, finding.other) if place}
    return replace(geometry, chosen=sorted(map(geometry.position, blocks)))
