"""Write the page that lists every claim, from the verdicts in the executed notebooks."""

from collections.abc import Iterator, Mapping

from docutils.nodes import make_id  # type: ignore[import-untyped]
from nbformat import NotebookNode

from stopwise.compendium.errors import CompendiumError
from stopwise.compendium.markup import prose, statements, title
from stopwise.studies.checks import METADATA_KEY, Verdict

_OPENING = """\
(claims)=
# Claims and checks

Each claim has a criterion, which its notebook states before it runs the experiment.
The criteria were not registered in advance, and some were chosen after seeing earlier runs.
A control breaks an assumption or a rule on purpose, and must miss the same criterion.
The book is not built if a check fails or a control passes.
The values below come from the run that made these pages, with the `{profile}` profile.
Each link opens the check in its chapter, at an address that you can cite.
The [theorems](#theorems) are listed at the end."""


def claims_page(chapters: Mapping[str, NotebookNode], profile: str) -> str:
    """Return the page in MyST Markdown, given the executed notebooks by name in reading order."""
    blocks = [_OPENING.format(profile=profile)]
    for chapter, notebook in chapters.items():
        for name, verdicts in _verdicts_by_claim(notebook).items():
            # A notebook can catch CheckFailed, or run the control and forget the check.
            for verdict in verdicts:
                if not verdict.as_expected:
                    raise CompendiumError(f"In {chapter}: {verdict!r}")
            if all(verdict.is_control for verdict in verdicts):
                raise CompendiumError(f"In {chapter}: {name} has a control and no check.")
            blocks += _section(chapter, title(prose(notebook)) or chapter, verdicts)
    blocks += ["## Theorems", *_theorems(chapters)]
    return "\n\n".join(blocks) + "\n"


def anchor(claim: str) -> str:
    """Return the anchor of a claim's first check, which depends on the claim's name alone."""
    return make_id(f"check-{claim}")


def verdicts_of(cell: NotebookNode) -> Iterator[Verdict]:
    """Yield the verdicts that a cell displayed."""
    for output in cell.get("outputs", []):
        if record := output.get("metadata", {}).get(METADATA_KEY):
            yield Verdict(**record)


def _theorems(chapters: Mapping[str, NotebookNode]) -> Iterator[str]:
    for chapter, notebook in chapters.items():
        items = []
        for kind, name, label in statements(prose(notebook)):
            if not label:
                raise CompendiumError(f"In {chapter}: the {kind} {name!r} needs a :label:.")
            items.append(f"- {{prf:ref}}`{label}`" + (f": {name}" if name else ""))
        if items:
            yield f"**{title(prose(notebook))}**"
            yield "\n".join(items)


def _verdicts_by_claim(notebook: NotebookNode) -> dict[str, list[Verdict]]:
    claims: dict[str, list[Verdict]] = {}
    for cell in notebook.cells:
        for verdict in verdicts_of(cell):
            claims.setdefault(verdict.name, []).append(verdict)
    return claims


def _section(chapter: str, heading: str, verdicts: list[Verdict]) -> list[str]:
    claim = verdicts[0]
    rows = [("Run", "Measured", "Required", "Verdict"), *map(_row, verdicts)]
    # A list table, because a bar in the maths would end a cell of a Markdown table.
    table = "\n".join("* - " + "\n  - ".join(row) for row in rows)
    has_control = any(verdict.is_control for verdict in verdicts)
    return [
        f"## {claim.name}",
        claim.statement,
        f'Checked in\n: <a href="chapters/{chapter}.html#{anchor(claim.name)}">{heading}</a>',
        f"Criterion\n: {claim.criterion}",
        f"```{{list-table}}\n:header-rows: 1\n:class: verdicts\n\n{table}\n```",
        *([] if has_control else ["This claim has no control."]),
    ]


def _row(verdict: Verdict) -> tuple[str, ...]:
    kind = "Control" if verdict.is_control else "Check"
    run = f"{kind}: {' '.join(verdict.case.split())}" if verdict.case else kind
    return run, verdict.measured, verdict.bounds, verdict.outcome
