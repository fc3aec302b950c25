"""Gather the sources of a build, and say where they came from."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from stopwise import __version__
from stopwise._paths import PACKAGE
from stopwise.compendium.fingerprint import named_files
from stopwise.compendium.parameters import Job

FOLDER = f"stopwise-{__version__}"
ARCHIVE = f"{FOLDER}-source.zip"

# Listed one by one, because a reader's own tables and notes may lie in the same folders.
_PROJECT = (
    "CITATION.cff",
    "LICENSE",
    "LICENSE-text",
    "README.md",
    "_config.yml",
    "pyproject.toml",
    "requirements.txt",
    "book/*.md",
    "book/_static/certificate.png",
    "book/_static/stopwise.*",
    "book/_toc.yml",
    "book/references.bib",
    "data/README.md",
    "data/benchmark.json",
    "data/extract.py",
    "data/gasoline.npz",
    "data/golub.npz",
    "data/licenses/*GPL-[23]",
    "notebooks/parameters.yml",
)
_CODE = ("**/*.py", "py.typed", "report/templates/report.html")

# A public host and a plain path, which leaves no room for a password, a token or markup.
_PUBLIC_ADDRESS = re.compile(r"https://([a-z0-9-]+\.)+[a-z]{2,}(/[\w.~-]+)+/?", re.ASCII)


def write_archive(sources: Path, jobs: Mapping[str, Job], target: Path) -> None:
    """Write a zip file from which pip installs the package and `jobs` can run again."""
    private = [p for job in jobs.values() for p in named_files(job.values) if p.is_absolute()]
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for name, path in sorted(_members(sources, jobs)):
            content = path.read_bytes()
            if name.startswith("notebooks/"):
                for file in private:
                    content = content.replace(bytes(file), file.name.encode())
            archive.writestr(f"{FOLDER}/{name}", content)


def _members(sources: Path, jobs: Mapping[str, Job]) -> Iterator[tuple[str, Path]]:
    for pattern in (*_PROJECT, *(f"notebooks/{name}.py" for name in jobs)):
        yield from ((p.relative_to(sources).as_posix(), p) for p in sources.glob(pattern))
    for path in (path for pattern in _CODE for path in PACKAGE.glob(pattern)):
        name = path.relative_to(PACKAGE)
        if not any(part == "_sources" or part.startswith(".") for part in name.parts):
            yield f"src/stopwise/{name.as_posix()}", path


def git(sources: Path, *words: str) -> str | None:
    """Return what a git command prints, or None if it fails or `sources` is no checkout."""
    # An installed copy can lie inside someone else's repository, so git must not search upwards.
    if not (sources / ".git").exists() or not shutil.which("git"):
        return None
    run = subprocess.run(["git", *words], cwd=sources, capture_output=True, text=True, check=False)
    return None if run.returncode else run.stdout.strip()


def repository(sources: Path) -> str:
    """Return the address of the checkout's origin if it is fit to publish, and otherwise ""."""
    address = git(sources, "config", "--get", "remote.origin.url") or ""
    return address if _PUBLIC_ADDRESS.fullmatch(address) else ""
