"""Read the book's markup, and rewrite it as the plain Markdown that JupyterLab shows."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import jupytext
from nbformat import NotebookNode
from pybtex.database import parse_file  # type: ignore[import-untyped]
from pybtex.richtext import Text  # type: ignore[import-untyped]

_DIRECTIVE = re.compile(
    r"^(?P<fence>`{3,})\{(?P<kind>[\w:-]+)\} *(?P<title>[^\n]*)\n"
    r"(?P<options>(?::[\w-]+:[^\n]*\n)*)(?P<body>.*?)^(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)
_STATEMENT = re.compile(r"`{3}\{prf:(?!proof)(\w+)\} *(.*)\n(?::(?!label).*\n)*(?::label: *(\S+))?")
_ROLE = re.compile(r"\{(?!glue:text)([a-z:]+)\}`([^`]+)`")
_TARGET = re.compile(r"^\(([\w-]+)\)=\n+(?:(?=#+ (.*)))?", re.MULTILINE)
_EQUATION_END = re.compile(r"\$\$ *\(([\w-]+)\)$", re.MULTILINE)
_GENERATED_PAGES = {"claims": "(claims)=\n# Claims and checks", "provenance": "# Provenance"}


class _Work(NamedTuple):
    authors: str
    year: str
    title: str


def prose(notebook: NotebookNode) -> str:
    """Return the text of a notebook's Markdown cells."""
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def title(text: str) -> str:
    """Return a page's first heading."""
    return next(iter(re.findall(r"^# (.+)", text, re.MULTILINE)), "")


def statements(text: str) -> Iterator[tuple[str, str, str]]:
    """Yield the kind, name and label of each theorem, lemma and the like. A missing one is ""."""
    yield from _STATEMENT.findall(text)


class PlainMarkdown:
    """Rewrites the pages of the book whose ``book/`` and ``notebooks/`` are in `sources`."""

    def __init__(self, sources: Path) -> None:
        pages = _GENERATED_PAGES.copy()
        for file in sources.glob("book/*.md"):
            pages[file.stem] = file.read_text(encoding="utf-8")
        for file in sources.glob("notebooks/*.py"):
            pages[file.stem] = prose(jupytext.read(file, fmt="py:percent"))
        self._works = {
            key: work for file in sources.glob("book/*.bib") for key, work in _works(file).items()
        }
        self._pages = pages
        self._titles = {name: title(text) for name, text in pages.items()}
        self._names: dict[str, str] = {}
        self._equations: dict[str, tuple[str, int]] = {}
        for page, text in pages.items():
            self._names |= {key: f"“{name or key}”" for key, name in _TARGET.findall(text)}
            for kind, name, key in statements(text):
                self._names[key] = f"{kind.capitalize()} “{name or key}”"
            for number, key in enumerate(_EQUATION_END.findall(text), start=1):
                self._equations[key] = page, number

    def __call__(self, text: str, page: str) -> str:
        """Rewrite a part of `page`. Only the roles for glued numbers are left."""
        text = _TARGET.sub("", text)
        text = _EQUATION_END.sub(lambda end: rf"\tag{{{self._equations[end[1]][1]}}}$$", text)
        text = _ROLE.sub(lambda role: self._role(role[1], role[2], page), text)
        return _DIRECTIVE.sub(_directive, text)

    def references(self, page: str) -> str:
        """Return a section that lists the works that `page` cites, or "" if it cites none."""
        cited = [keys for kind, keys in _ROLE.findall(self._pages[page]) if kind.startswith("cite")]
        works = sorted({work for keys in cited for work in self._cited(keys)})
        lines = "".join(f"\n- {work.authors} ({work.year}). *{work.title}*." for work in works)
        return lines and f"## References\n{lines}"

    def _cited(self, keys: str) -> list[_Work]:
        # Sphinx reports an unknown key, with its place.
        return [self._works.get(key.strip(), _Work(key, "", "")) for key in keys.split(",")]

    def _role(self, kind: str, target: str, page: str) -> str:
        if own_words := re.fullmatch(r"(.+?)\s*<[^<>]+>", target, re.DOTALL):
            return own_words[1]
        match kind:
            case "cite:t" | "cite:p":
                works = self._cited(target)
                if kind == "cite:t":
                    return ", ".join(f"{authors} ({year})" for authors, year, _ in works)
                return f"({'; '.join(f'{authors}, {year}' for authors, year, _ in works)})"
            case "eq" if target in self._equations:
                home, number = self._equations[target]
                return f"({number})" + ("" if home == page else f" of “{self._titles[home]}”")
            case "doc":
                return f"“{self._titles.get(Path(target).name, target)}”"
            case "ref" | "prf:ref":
                return self._names.get(target, target)
            case "numref":
                return f"Figure “{target.removeprefix('fig-')}”"
        return f"`{target.rpartition('.')[2] if target.startswith('~') else target}`"


def _works(bibliography: Path) -> dict[str, _Work]:
    """Read the works of a bibliography, by their keys."""
    works = {}
    for key, entry in parse_file(bibliography).entries.items():
        names = [
            str(Text.from_latex(" ".join(person.prelast_names + person.last_names)))
            for person in entry.persons.get("author", [])
        ]
        authors = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
        name = str(Text.from_latex(entry.fields.get("title", "")))
        works[key] = _Work(authors, entry.fields.get("year", "no date"), name)
    return works


def _directive(block: re.Match[str]) -> str:
    kind, name = block["kind"], block["title"]
    body = _DIRECTIVE.sub(_directive, block["body"]).strip()
    # A figure or a table shows under the cell that makes it.
    if kind == "glue:md" or (kind == "dropdown" and not body):
        return ""
    if kind == "glue:figure":
        label = re.search(r":name: (?:fig-)?(\S+)", block["options"])
        return f"**Figure “{label[1] if label else name}”.** {body}"
    if kind == "prf:proof":
        return f"*Proof.*\n\n{body}\n\n∎"
    if kind == "dropdown" or "dropdown" in block["options"]:
        return f"<details><summary>{name}</summary>\n\n{body}\n\n</details>"
    if kind.startswith("prf:"):
        name = kind.removeprefix("prf:").capitalize() + (f" ({name})" if name else "")
    return f"---\n\n**{name or kind.capitalize()}.**\n\n{body}\n\n---"
