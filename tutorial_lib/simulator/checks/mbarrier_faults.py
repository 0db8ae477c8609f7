"""The findings of mbarriers: wrong uses, and waits that would never end."""

from tutorial_lib.simulator.checks.async_faults import PARITY_ADVICE
from tutorial_lib.simulator.checks.completions import NEVER, Event, MBarrier
from tutorial_lib.simulator.checks.faults import FaultLog

LARGEST_COUNT = (1 << 20) - 1  # of arrivals, and of bytes
_INIT_ADVICE = "Let one thread run mbarrier.init, and put __syncthreads() between that and the first use."
_COUNT_ADVICE = (
    "The count in mbarrier.init is the number of arrivals in each phase. Every thread that runs "
    "mbarrier.arrive or mbarrier.arrive.expect_tx is one arrival, and a bulk copy is none."
)
_BYTES_ADVICE = (
    "expect_tx counts bytes, not elements. In each phase it must announce exactly the bytes of all the "
    "copies that signal the barrier. A tensor copy counts its whole box, even at the edge of the matrix."
)
_NO_ARRIVAL_ADVICE = (
    f"{PARITY_ADVICE} A producer that waits for a free stage starts with 1, which a new barrier lets pass. "
    "Check also that the threads which should arrive do so, in as many iterations as this thread waits."
)


def not_initialised(faults: FaultLog, use: Event, count: int, name: str) -> None:
    place = faults.place(*use, "barrier")
    message = f"{place.who} uses {name}, which no mbarrier.init has set up."
    faults.add("uninitialized", place, count, message, _INIT_ADVICE)


def not_shared(faults: FaultLog, use: Event, what: str) -> None:
    place = faults.place(*use)
    advice = (
        "Declare it __shared__. An instruction with .shared in its name takes the 32-bit address that "
        "__cvta_generic_to_shared(pointer) gives."
    )
    message = f"{place.who} passes an address for {what} that is not in shared memory."
    faults.add("out_of_bounds", place, 1, message, advice)


def races_with_init(faults: FaultLog, use: Event, count: int, barrier: MBarrier) -> None:
    place, other = faults.place(*use, "barrier"), faults.place(*barrier.initialised, "store")
    message = (
        f"{place.who} uses {barrier.name}, and {other.who} sets it up at {other.where}. Nothing decides "
        "which comes first."
    )
    faults.add("race", place, count, message, _INIT_ADVICE, other=other)


def bad_count(faults: FaultLog, use: Event, name: str, given: int, what: str) -> None:
    place = faults.place(*use, "barrier")
    message = f"{place.who} gives {name} a count of {given:,} {what}, but the most is {LARGEST_COUNT:,}."
    if not given:
        message = f"{place.who} gives {name} a count of 0 {what}, but the least is 1."
    faults.add("divergent_barrier", place, 1, message, _BYTES_ADVICE if what == "bytes" else _COUNT_ADVICE)


def too_many_arrivals(faults: FaultLog, use: Event, arrivals: int, barrier: MBarrier) -> None:
    place, phase = faults.place(*use, "barrier"), barrier.current
    if phase.arrived >= phase.needed:
        why, advice = _wrong_bytes(faults, barrier), _BYTES_ADVICE
        message = (
            f"{place.who} arrives at {barrier.name} again, but phase {phase.number} cannot complete. {why}"
        )
    else:
        message = (
            f"{place.who} and the threads with it make {arrivals:,} arrivals at {barrier.name}, but phase "
            f"{phase.number} needs only {phase.needed - phase.arrived:,}. The rest would count towards later "
            "phases."
        )
        advice = _COUNT_ADVICE
    faults.add("divergent_barrier", place, 1, message, advice)


def blame(barrier: MBarrier, thread: int) -> int:
    """How clearly a barrier is the cause of a deadlock, and not just held up by another."""
    phase = barrier.current
    if phase.expected_bytes != phase.copied_bytes:
        return 4
    if phase.arrived:
        return 3
    return 2 if _missed_a_phase(barrier, thread) else int(phase.number > 0)


def never_completes(
    faults: FaultLog, wait: Event, count: int, barrier: MBarrier, has_parity: bool, elsewhere: Event | None
) -> None:
    place, phase = faults.place(*wait, "barrier"), barrier.current
    message = f"{place.who} waits for phase {phase.number} of {barrier.name}, which never completes."
    if has_parity:
        message = (
            f"{place.who} waits at {barrier.name} with parity {phase.number % 2}. The barrier is in phase "
            f"{phase.number}, which has that parity, so the wait is for that phase. It never completes."
        )
    related = phase.last_arrival
    if phase.arrived >= phase.needed or (phase.expected_bytes and phase.expected_bytes != phase.copied_bytes):
        why, advice, related = _wrong_bytes(faults, barrier), _BYTES_ADVICE, phase.last_expectation or related
    elif phase.arrived:
        why = f"It needs {phase.needed:,} arrivals, but gets only {phase.arrived:,}."
        advice, related = _COUNT_ADVICE, barrier.initialised
    elif phase.copied_bytes:
        why = f"Copies bring it {phase.copied_bytes:,} bytes, but no thread arrives."
        advice = "Let the thread that starts the copies first run mbarrier.arrive.expect_tx with their bytes."
    elif phase.number > 1 and not barrier.has_waited[wait[1] % barrier.width]:
        why = (
            f"No thread arrives in that phase. This is the thread's first wait at the barrier, and "
            f"{phase.number} phases have completed already. A parity tells only the last two phases apart."
        )
        advice, related = f"If those arrivals belong to one phase, look at their count. {_COUNT_ADVICE}", None
    elif _missed_a_phase(barrier, wait[1]):
        why = (
            f"No thread arrives in that phase. Phase {phase.number - 1} has completed, but this thread never "
            f"waited for it. That wait needs parity {(phase.number - 1) % 2}."
        )
        if barrier.previous.copied_bytes:
            why += " On a GPU, the wait may instead end at once, while that phase's copy is still running."
        advice = PARITY_ADVICE
    else:
        why, advice = "No thread arrives in that phase.", _NO_ARRIVAL_ADVICE
        if related := elsewhere:
            held = faults.place(*elsewhere)
            why += f" Meanwhile {held.who} waits at {held.where}."
        else:
            why += " The block's other threads wait here too, or have returned."
    other = faults.place(*related, "barrier") if related else None
    faults.add("divergent_barrier", place, count, f"{message} {why}", advice, other=other)


def _missed_a_phase(barrier: MBarrier, thread: int) -> bool:
    return barrier.previous.number >= 0 and barrier.previous.seen[thread % barrier.width] == NEVER


def _wrong_bytes(faults: FaultLog, barrier: MBarrier) -> str:
    phase = barrier.current
    copied = f"{phase.copied_bytes:,} bytes"
    if phase.last_expectation is None:
        return f"Copies bring it {copied}, but no expect_tx announces them."
    where = faults.place(*phase.last_expectation).where
    brought = f"its copies bring {copied}" if phase.copied_bytes else "no copy signals it"
    return f"The expect_tx at {where} makes it expect {phase.expected_bytes:,} bytes, but {brought}."
