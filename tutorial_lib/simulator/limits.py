"""Where the simulator draws its own lines. The limits of real cards are in `cards`."""

from tutorial_lib.cards import Card

COMPUTE_CAPABILITY = (8, 0)  # what kernels are compiled for, unless a card is named
MAX_ARRAY_BYTES = 1 << 30
MAX_THREADS = 1 << 28
MAX_PRINTED_CHARACTERS = 1 << 20
MAX_CALL_DEPTH = 64
DEFAULT_TIMEOUT = 20.0
MAX_WATCHED_STEPS = 5000
MAX_WATCHED_BYTES = 1 << 27
MAX_WATCHED_VARIABLE_BYTES = 1024  # in each thread
MAX_THREADS_CHECKED_BY_WATCH = 1 << 14  # in a larger grid, it does not look for bugs in other blocks


def capability_of(card: Card | None) -> tuple[int, int]:
    return card.compute_capability if card else COMPUTE_CAPABILITY
