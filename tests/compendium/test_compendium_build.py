"""The commands, end to end, on a tiny book with real kernels."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from html import unescape
from pathlib import Path
from zipfile import ZipFile

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from stopwise import __version__
from stopwise._paths import SOURCES
from stopwise.cli import main
from stopwise.compendium.execute import OwnKernel
from stopwise.compendium.parameters import plan
from stopwise.compendium.source import ARCHIVE, FOLDER, repository, write_archive

CHAPTER = r"""# %% [markdown]
# # A chapter
#
# ```{prf:theorem} Small
# :label: small
# $x^2 \le 1$, by {cite:t}`source`.
# ```
#
# In {prf:ref}`small` the error is {glue:text}`error:.3f`.

# %% tags=["parameters"]
error = 0.25  # the size of e
table = ""
seed = 7

# %%
from myst_nb import glue
from stopwise.studies.checks import Claim

glue("error", error, display=False)
claim = Claim("small-error", "The error $|e|$ is small.", "At most a half.", at_most=0.5)
claim.check(error)
claim.control(2, "sign flipped")
"""

PROBE = """# %% tags=["parameters"]
code = "pass"
# %%
exec(code)
"""

TOC = "format: jb-book\nroot: index\nchapters: [file: chapters/one, file: claims, file: provenance]"

FILES = {
    "book/_toc.yml": TOC,
    "book/index.md": "# Front {{ version }}\n\n```{bibliography}\n```\n",
    "book/references.bib": "@misc{source, author={Anonymous}, title={A title}, year={2000}}",
    "notebooks/one.py": CHAPTER,
    "notebooks/parameters.yml": "one: {quick: {error: 0.125}}",
}


def make_sources(root):
    for name, text in FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    shutil.copy(SOURCES / "_config.yml", root)
    return root


def stopwise(root, *args):
    return main([*args, "--profile", "quick", "--work", str(root / "_build")], sources=root)


def page(root, name):
    return (root / "_build/html" / name).read_text(encoding="utf-8")


def words(root, name):
    return " ".join(unescape(re.sub(r"<[^>]+>", "", page(root, name))).split())


def snapshot(root):
    return {path: path.stat().st_mtime_ns for path in (root / "_build/html").rglob("*")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = make_sources(tmp_path_factory.mktemp("built"))
    assert stopwise(root, "build") == 0
    return root


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


@pytest.fixture
def probe(tmp_path):
    (make_sources(tmp_path) / "notebooks/probe.py").write_text(PROBE)
    return tmp_path


def test_chapter_has_its_theorem_citation_and_glued_value(built):
    text = re.sub(r"<[^>]+>", "", page(built, "chapters/one.html"))
    assert "In Theorem 1 the error is 0.125." in text
    assert "Anonymous" in text
    assert "Check small-error passed" in text


def test_pages_load_only_their_own_files(built):
    html = page(built, "chapters/one.html")
    loaded = re.findall(r'<(?:script|link|img)\b[^>]*\b(?:src|href)="([^"?#]+)', html)
    assert any("mathjax" in address for address in loaded)
    assert [a for a in loaded if not (built / "_build/html/chapters" / a).is_file()] == []


def test_claims_page_lists_the_check_and_its_control(built):
    html = page(built, "claims.html")
    for anchor in ("check-small-error", "small"):
        assert f'href="chapters/one.html#{anchor}"' in html
        assert f'id="{anchor}"' in page(built, "chapters/one.html")
    text = " ".join(re.sub(r"<[^>]+>", " ", html).split())
    assert "Criterion At most a half." in text
    assert "Check 0.125 at most 0.5 passed" in text
    assert "Control: sign flipped 2 at most 0.5 failed, as it should" in text


def test_version_is_shown_and_substituted(built):
    assert f"stopwise {__version__}" in words(built, "claims.html")
    assert f"Front {__version__}" in words(built, "index.html")


def test_chapter_shows_its_parameters_and_offers_a_readable_notebook(built):
    text = words(built, "chapters/one.html")
    assert 'error = 0.125 # the size of e table = "" seed = 7' in text
    assert "stopwise run one --profile quick Next" in text
    (link,) = re.findall(r'href="([^"]+\.ipynb)"', page(built, "chapters/one.html"))
    notebook = nbformat.read(built / "_build/html/chapters" / link, as_version=4)
    nbformat.validate(notebook)
    text = notebook.cells[1].outputs[0].data["text/markdown"]
    assert "In Theorem “Small” the error is 0.125." in text
    assert "by Anonymous (2000)." in text
    assert "```" not in text
    assert notebook.cells[2].source.startswith("error = 0.125")

    notebook.cells[2].source = "error = 0.375"
    NotebookClient(notebook, kernel_manager_class=OwnKernel).execute()
    assert "the error is 0.375." in notebook.cells[1].outputs[0].data["text/markdown"]


def test_run_writes_plain_text_and_keeps_the_path_of_a_file(copy):
    table = copy / "table.csv"
    table.write_text("1")
    assert stopwise(copy, "run", "one", "-p", "table", str(table), "-p", "error", "0.375") == 0
    notebook = nbformat.read(copy / "_build/notebooks/one.ipynb", as_version=4)
    nbformat.validate(notebook)
    text = notebook.cells[1].outputs[0].data["text/markdown"]
    assert "In Theorem “Small” the error is 0.375." in text
    assert any(str(table) in cell.source for cell in notebook.cells)
    assert notebook.cells[-1].source.endswith("- Anonymous (2000). *A title*.")


def test_archive_holds_the_sources_and_nothing_of_the_user(built, tmp_path):
    assert f'href="../{ARCHIVE}"' in page(built, "chapters/one.html")
    assert (built / "_build/html" / ARCHIVE).is_file()
    table = make_sources(tmp_path) / "data/patients.npz"
    table.parent.mkdir()
    table.write_text("private")
    (tmp_path / "notebooks/parameters.yml").write_text(f"one: {{quick: {{table: {table}}}}}")
    (job,) = plan(tmp_path / "notebooks", "quick", {})
    write_archive(tmp_path, {"one": job}, tmp_path / ARCHIVE)
    with ZipFile(tmp_path / ARCHIVE) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert {f"{FOLDER}/notebooks/one.py", f"{FOLDER}/src/stopwise/cli.py"} <= files.keys()
    assert not any("patients" in name or bytes(tmp_path) in files[name] for name in files)


@pytest.mark.parametrize(
    ("origin", "shown"),
    [
        ("https://example.org/group/stopwise.git", True),
        ("https://name:secret@example.org/stopwise.git", False),
        ("https://example.org/stopwise.git?token=secret", False),
        ("/home/name/stopwise", False),
    ],
)
def test_only_a_plain_web_address_is_shown(tmp_path, origin, shown):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    subprocess.run(["git", "-C", tmp_path, "remote", "add", "origin", origin], check=True)
    assert repository(tmp_path) == (origin if shown else "")


def test_book_records_its_commit_and_a_named_file_but_no_folder(copy):
    table = copy / "my table.csv"
    table.write_text("1")
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "."], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert stopwise(copy, "build", "-p", "table", str(table), "-p", "seed", "41") == 0

    # The command must work without the file, which the archive leaves out.
    chapter = words(copy, "chapters/one.html")
    assert "stopwise run one --profile quick -p seed 41 This page was made with data" in chapter
    assert "add -p table 'my table.csv'" in chapter
    record = words(copy, "provenance.html")
    assert f"{commit}, with uncommitted changes" in record
    assert f"my table.csv {hashlib.sha256(b'1').hexdigest()}" in record
    assert re.search(r"A chapter 41 \d+\.\d", record)
    assert f"numpy {np.__version__}" in record
    files = [path for path in (copy / "_build/html").rglob("*") if path.is_file()]
    assert [path for path in files if bytes(copy.parent) in path.read_bytes()] == []


def test_two_runs_of_a_chapter_give_the_same_numbers_and_figures(tmp_path):
    def outputs(work, seed):
        options = ["--profile", "quick", "--work", str(tmp_path / work), "-p", "seed", seed]
        assert main(["run", "tour_safe_path", *options, "-p", "tols", "[0.01, 0.001]"]) == 0
        notebook = nbformat.read(tmp_path / work / "notebooks/tour_safe_path.ipynb", as_version=4)
        return [(cell.get("outputs"), cell.source) for cell in notebook.cells[3:]]

    first = outputs("first", "0")
    assert any("image/png" in output.data for shown, _ in first for output in shown or [])
    assert first == outputs("second", "0")
    assert first != outputs("third", "1")


def test_editing_a_page_reruns_no_notebook(copy, capsys):
    (copy / "book/index.md").write_text(FILES["book/index.md"] + "\nA new sentence.\n")
    assert stopwise(copy, "build") == 0
    assert "one: up to date" in capsys.readouterr().err
    assert "A new sentence." in page(copy, "index.html")


def test_force_reruns_a_cached_notebook(copy, capsys):
    assert stopwise(copy, "run", "one", "--force") == 0
    assert "one: ran in" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("key", "message"),
    [("error", "Check small-error failed: measured 0.75"), ("eror", "Unknown parameter 'eror'")],
)
def test_failed_check_or_misspelling_keeps_the_last_book(copy, capsys, key, message):
    before = snapshot(copy)
    assert stopwise(copy, "build", "-p", key, "0.75") == 1
    assert message in capsys.readouterr().err
    assert snapshot(copy) == before
    assert len(list((copy / "_build/cache").iterdir())) == 1


def test_broken_reference_keeps_the_last_book(copy, capsys):
    before = snapshot(copy)
    (copy / "book/index.md").write_text(FILES["book/index.md"] + "\n{py:func}`nowhere`\n")
    assert stopwise(copy, "build") == 1
    assert re.search(r"^book/index\.md:6: .*nowhere", capsys.readouterr().err, re.MULTILINE)
    assert snapshot(copy) == before


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ('claim.control(2, "broken")', "small-error has a control and no check"),
        ("try:\n    claim.check(2)\nexcept AssertionError:\n    pass", "small-error failed"),
    ],
)
def test_a_claim_cannot_be_published_unsupported(copy, capsys, ending, message):
    (copy / "notebooks/one.py").write_text(CHAPTER.split("claim.check")[0] + ending)
    assert stopwise(copy, "build") == 1
    assert message in capsys.readouterr().err


def test_run_uses_this_interpreter_on_one_thread(probe, capsys):
    code = "import sys, numba; print(sys.executable, numba.get_num_threads())"
    assert stopwise(probe, "run", "probe", "-p", "code", code) == 0
    notebook = nbformat.read(capsys.readouterr().out.strip(), as_version=4)
    assert notebook.cells[-1].outputs[0].text == f"{sys.executable} 1\n"


def test_error_in_a_cell_is_reported_and_its_notebook_kept(probe, capsys):
    assert stopwise(probe, "run", "probe", "-p", "code", "1 / 0") == 1
    message = capsys.readouterr().err
    assert "probe stopped in code cell 3. ZeroDivisionError" in message
    assert "ZeroDivisionError" in Path(message.split("as far as it ran: ")[1].strip()).read_text()


def test_dead_kernel_is_reported(probe, capsys):
    assert stopwise(probe, "run", "probe", "-p", "code", "import os; os._exit(1)") == 1
    assert "probe stopped: its kernel died" in capsys.readouterr().err


def test_notebooks_overlap_unless_exclusive(tmp_path):
    root, log = make_sources(tmp_path), tmp_path / "log"
    log.mkdir()
    # Each of the pair waits for the other, so they finish only if they run together.
    pair = (
        '# %% [markdown]\n# # {me}\n# %% tags=["parameters"]\n# %%\nimport os, time\n'
        "os.mkdir({log!r} + '{me}')\nfor _ in range(600):\n"
        "    if os.path.exists({log!r} + '{other}'): break\n    time.sleep(0.1)\n"
        "else: raise TimeoutError\n"
    )
    for me, other in [("one", "two"), ("two", "one")]:
        text = pair.format(me=me, other=other, log=f"{log}{os.sep}")
        (root / f"notebooks/{me}.py").write_text(text)
    (root / "notebooks/alone.py").write_text(
        '# %% [markdown]\n# # Alone\n# %% tags=["parameters"]\n# %%\nimport os\n'
        f"assert len(os.listdir({str(root / '_build/cache')!r})) == 2\n"
    )
    (root / "notebooks/parameters.yml").write_text("alone: {exclusive: true}")
    listed = "file: chapters/alone, file: chapters/two, file: claims"
    toc = FILES["book/_toc.yml"].replace("file: claims", listed)
    (root / "book/_toc.yml").write_text(toc)
    assert stopwise(root, "build", "--jobs", "3") == 0
