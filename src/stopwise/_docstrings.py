"""Complete a class's docstring with the descriptions that it shares with another class."""

import inspect
import re
from collections.abc import Callable

_HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\w+(?:, \w+)*).*(?:\n .*)*", re.MULTILINE)
_LISTS = ("Parameters", "Attributes")


def _split(cls: type) -> tuple[str, dict[str, str]]:
    """Return a docstring's opening text, and the text under each of its headings."""
    opening, *rest = _HEADING.split(inspect.cleandoc(cls.__doc__ or ""))
    return opening, dict(zip(rest[::2], rest[1::2], strict=True))


def entries(cls: type, heading: str) -> dict[str, str]:
    """Return the entries under one heading of a class's docstring, by the names that open them."""
    return {entry[1]: entry[0] for entry in _ENTRY.finditer(_split(cls)[1].get(heading, ""))}


def documented_like[Class: type](source: type) -> Callable[[Class], Class]:
    """Add the parameters and attributes of ``source`` that a class does not describe itself."""

    def complete(cls: Class) -> Class:
        opening, sections = _split(cls)
        lists = {}
        for heading in _LISTS:
            own, shared = entries(cls, heading), entries(source, heading)
            # A class's own options come first, and its own attributes after the shared ones,
            # unless it has more of them than it borrows.
            first = own if heading == "Parameters" or len(own) > len(shared) else shared
            lists[heading] = "\n".join((first | shared | own).values())
        others = {heading: text for heading, text in sections.items() if heading not in _LISTS}
        parts = [
            f"{heading}\n{'-' * len(heading)}\n{text.strip()}"
            for heading, text in (lists | others).items()
            if text
        ]
        cls.__doc__ = "\n\n".join([opening.strip(), *parts]) + "\n"
        return cls

    return complete
