"""Puts a list into a sentence."""

from collections.abc import Iterable


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {conjunction} {last}" if others else last
