"""Assemble the book's sources and render them with Jupyter Book."""

import io
import os
import re
import shutil
import sys
from collections.abc import Mapping
from contextlib import redirect_stderr
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_book.sphinx import build_sphinx
from sphinx.util.console import strip_colors

from stopwise import __version__
from stopwise.compendium.chapter import page, portable
from stopwise.compendium.claims import claims_page
from stopwise.compendium.errors import CompendiumError
from stopwise.compendium.jupyter import for_jupyter
from stopwise.compendium.markup import PlainMarkdown
from stopwise.compendium.parameters import Job, plan
from stopwise.compendium.provenance import provenance_page
from stopwise.compendium.publish import publish
from stopwise.compendium.source import ARCHIVE, repository, write_archive

_BIBTEX = """\
```bibtex
@misc{{stopwise,
  author = {{{{The stopwise contributors}}}},
  title  = {{stopwise: compute only as much
            as the statistics needs}},
  year   = {{{year}}},
  note   = {{Version {version}}}
}}
```"""


def build_book(sources: Path, executed: Mapping[str, Path], out: Path, *, profile: str) -> None:
    """Render the book, with warnings as errors, and only then replace the one in `out`.

    Parameters
    ----------
    sources : Path
        Holds ``_config.yml``, ``book/``, ``data/`` and ``notebooks/``.
    executed : mapping
        The executed notebooks by name. Each becomes the page ``chapters/NAME``.
    out : Path
        Where the HTML goes.
    profile : str
        The profile that the notebooks ran with, which the pages state.
    """
    print("Rendering the book", file=sys.stderr)
    # Always from scratch: Sphinx does not repeat the warnings of a page that it has read before.
    with TemporaryDirectory() as folder:
        stage, html = Path(folder).resolve() / "book", Path(folder).resolve() / "html"
        jobs = {job.notebook.name: job for job in plan(sources / "notebooks", profile, {})}
        _assemble(sources, executed, jobs, stage, profile)
        _render(stage, html, sources / "_config.yml")
        write_archive(sources, jobs, html / ARCHIVE)
        (html / "licenses").mkdir()
        # As .txt, which a browser shows instead of saving.
        for licence in [*sources.glob("LICENSE*"), *sources.glob("data/licenses/*")]:
            shutil.copyfile(licence, html / "licenses" / f"{licence.name}.txt")
        publish(html, out)


def _assemble(
    sources: Path, executed: Mapping[str, Path], jobs: Mapping[str, Job], stage: Path, profile: str
) -> None:
    shutil.copytree(sources / "book", stage)
    (stage / "chapters").mkdir(exist_ok=True)
    toc = (stage / "_toc.yml").read_text(encoding="utf-8")
    listed = re.findall(r"\bchapters/([\w-]+)", toc)
    if unlisted := sorted(executed.keys() - listed):
        raise CompendiumError(f"book/_toc.yml does not list chapters/{unlisted[0]}.")
    # The pages include these by the paths that they have in the sources.
    (stage.parent / "data").mkdir()
    for file in [*sources.glob("CITATION.cff"), *sources.glob("data/README.md")]:
        shutil.copyfile(file, stage.parent / file.relative_to(sources))
    # Beside the stage, or Sphinx would take the downloads for pages.
    (stage.parent / "downloads").mkdir()
    order = sorted(executed, key=listed.index)
    chapters = {name: nbformat.read(executed[name], as_version=4) for name in order}
    plain, address = PlainMarkdown(sources), repository(sources)
    for name, notebook in chapters.items():
        download = f"../../downloads/{name}.ipynb"
        copy = for_jupyter(portable(notebook), plain, name)
        nbformat.write(copy, stage / "chapters" / download)
        shown = page(notebook, jobs[name], profile=profile, download=download, repository=address)
        nbformat.write(shown, stage / "chapters" / f"{name}.ipynb")
    record = provenance_page(chapters, jobs, sources, profile)
    (stage / "provenance.md").write_text(record, encoding="utf-8")
    (stage / "claims.md").write_text(claims_page(chapters, profile), encoding="utf-8")


def _render(stage: Path, html: Path, config: Path) -> None:
    facts = {"version": __version__, "year": datetime.now(UTC).year}
    # In one process, because sphinx-proof cannot merge the theorems that several have read.
    with redirect_stderr(io.StringIO()) as log:
        status = build_sphinx(
            stage,
            html,
            noconfig=True,
            path_config=config,
            confoverrides={
                "external_toc_path": str(stage / "_toc.yml"),
                "html_title": f"stopwise {__version__}",
                "latex_individualpages": False,
                "myst_substitutions": facts | {"bibtex": _BIBTEX.format(**facts)},
                "nitpicky": True,
                "release": __version__,
                "version": __version__,
            },
            warningiserror=True,
            keep_going=True,
            quiet=True,
        )
    if status != 0:
        # The stage is gone by the time that this is read, so name the files to edit.
        text = strip_colors(log.getvalue()).replace(f"{stage}{os.sep}", "book/")
        text = re.sub(r"book/chapters.([\w-]+)\.ipynb", r"notebooks/\1.py", text)
        raise CompendiumError(f"The book did not render cleanly.\n{text.strip()}")
