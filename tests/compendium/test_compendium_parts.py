"""Parameters, fingerprints and publishing, none of which needs a kernel."""

import re

import pytest
from nbformat import v4
from pybtex.database import parse_file

from stopwise import cli
from stopwise._paths import SOURCES
from stopwise.compendium import PROFILES
from stopwise.compendium.chapter import page
from stopwise.compendium.errors import CompendiumError
from stopwise.compendium.fingerprint import fingerprint, shared_fingerprint
from stopwise.compendium.jupyter import for_jupyter
from stopwise.compendium.markup import PlainMarkdown, prose
from stopwise.compendium.parameters import plan
from stopwise.compendium.publish import publish

CELL = '# %% tags=["parameters"]\n'


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def read(root):
    return {p.relative_to(root).as_posix(): p.read_text() for p in root.rglob("*") if p.is_file()}


@pytest.fixture
def folder(tmp_path):
    files = {
        "first.py": CELL + 'runs = 1\ntol: float = 0.1\nsizes = (1, 2)\ntable = ""\n',
        "second.py": CELL + "runs = 2\nseed = 0\n",
        "parameters.yml": "first: {paper: {runs: 100, tol: 1e-3}, quick: {runs: 10}}",
    }
    return write(tmp_path / "notebooks", files)


def test_quick_changes_paper_which_changes_the_defaults(folder):
    paper, quick = (plan(folder, profile, {})[0].values for profile in PROFILES)
    assert paper == {"runs": 100, "tol": 0.001, "sizes": (1, 2), "table": ""}
    assert quick == paper | {"runs": 10}


def test_override_goes_to_the_notebooks_that_declare_it(folder):
    first, second = plan(folder, "quick", {"runs": "7", "seed": "3"})
    assert first.parameters == {"runs": 7, "tol": 0.001}
    assert second.parameters == {"runs": 7, "seed": 3}


def test_overrides_are_read_as_their_defaults_suggest(folder):
    (job,) = plan(folder, "paper", {"tol": "1e-4", "sizes": "[3]", "table": "007"}, only="first")
    assert job.values == {"runs": 100, "tol": 1e-4, "sizes": [3], "table": "007"}


@pytest.mark.parametrize(
    ("overrides", "only", "message"),
    [
        ({"rusn": "1"}, None, "'rusn' for any notebook. Did you mean 'runs'?"),
        ({"seed": "1"}, "first", "'seed' for first. Known: runs, sizes, table, tol."),
        ({}, "frist", "'frist' on the command line. Did you mean 'first'?"),
        ({"runs": "many"}, None, "'runs' for first must be a number, not 'many'"),
        ({"sizes": "1,2"}, None, "'sizes' for first must be a list"),
        ({"sizes": "[1, 2"}, None, "Cannot read -p sizes"),
    ],
)
def test_slips_on_the_command_line_are_named(folder, overrides, only, message):
    with pytest.raises(CompendiumError, match=re.escape(message)):
        plan(folder, "paper", overrides, only=only)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("parameters.yml", "first: {quick: {rusn: 1}}", "'rusn' in parameters.yml, under first"),
        ("parameters.yml", "first: {quik: {runs: 1}}", "Did you mean 'quick'?"),
        ("parameters.yml", "frist: {}", "Unknown notebook 'frist'"),
        ("parameters.yml", "first: {quick: 3}", "Expected `name: value` lines"),
        ("parameters.yml", "first: {exclusive: alone}", "must be true or false"),
        ("second.py", "# %%\nruns = 1\n", "second.py needs one cell"),
        ("second.py", CELL + "n = 1\np = 2 * n\n", "`p = 2 * n` is not of the form"),
    ],
)
def test_slips_in_the_sources_are_named(folder, file, text, message):
    write(folder, {file: text})
    with pytest.raises(CompendiumError, match=re.escape(message)):
        plan(folder, "paper", {})


def test_the_books_profiles_repeat_no_value():
    paper, quick = (plan(SOURCES / "notebooks", profile, {}) for profile in PROFILES)
    for slow, fast in zip(paper, quick, strict=True):
        for key, value in slow.parameters.items():
            assert value != slow.notebook.defaults[key], f"{slow.notebook.name}: {key}"
        for key in fast.parameters.keys() - slow.parameters.keys():
            assert fast.values[key] != slow.values[key], f"{fast.notebook.name}: {key}"


@pytest.mark.parametrize(
    ("file", "text", "reruns"),
    [
        ("notebooks/first.py", CELL + 'runs = 1\ntol = 0.1\ntable = ""\n', True),
        ("notebooks/parameters.yml", "first: {paper: {runs: 99, tol: 1e-3}}", True),
        ("table.csv", "2", True),
        ("data/set.csv", "2", True),
        ("package/solvers/lasso.py", "2", True),
        ("notebooks/parameters.yml", "first: {paper: {tol: 1e-3, runs: 100}}", False),
        ("notebooks/second.py", CELL, False),
        ("package/_sources/notebooks/second.py", "2", False),
        ("package/__pycache__/lasso.nbc", "2", False),
    ],
)
def test_fingerprint_follows_exactly_the_inputs(tmp_path, folder, file, text, reruns):
    def current():
        (job,) = plan(folder, "paper", {"table": str(tmp_path / "table.csv")}, only="first")
        return fingerprint(job, shared_fingerprint(tmp_path / "data", tmp_path / "package"))

    write(tmp_path, dict.fromkeys(["table.csv", "data/set.csv", "package/solvers/lasso.py"], "1"))
    before = current()
    write(tmp_path, {file: text})
    assert (current() != before) == reruns


def test_fingerprint_follows_the_libraries(tmp_path, monkeypatch):
    before = shared_fingerprint(tmp_path, tmp_path)
    monkeypatch.setattr("stopwise.compendium.fingerprint.version", lambda name: "0")
    assert shared_fingerprint(tmp_path, tmp_path) != before


def test_notebooks_start_in_the_order_of_the_profiles_file(folder):
    write(folder, {"parameters.yml": "second:"})
    assert [job.notebook.name for job in plan(folder, "paper", {})] == ["second", "first"]


def test_page_has_the_values_used_and_folds_long_code(folder):
    source = 'table = "é"; runs = 1  # kept\nsizes: list = [\n    1,\n]\ntol = 0.1'
    cells = [v4.new_code_cell(source, metadata={"tags": ["parameters"]})]
    cells += [v4.new_code_cell("x = 1"), v4.new_code_cell("x = 1\n" * 30)]
    record = {"papermill": {"parameters": {"runs": 10, "sizes": [3, 4]}}}
    (job,) = plan(folder, "quick", {}, only="first")
    notebook = v4.new_notebook(cells=cells, metadata=record)
    short, long, box = page(notebook, job, profile="quick", download="first.ipynb").cells
    assert 'table = "é"; runs = 10  # kept\nsizes: list = [3, 4]\ntol = 0.1' in box.source
    assert "stopwise run first --profile quick -p sizes '[3, 4]'\n" in box.source
    assert (short.metadata.tags, long.metadata.tags) == ([], ["hide-input"])


@pytest.mark.parametrize("prefix", ["", "application/papermill.record/"])
def test_a_glued_figure_shows_in_jupyter_and_only_where_the_page_places_it(folder, prefix):
    glued = {"scrapbook": {"name": "figure", "mime_prefix": prefix}}
    output = v4.new_output("display_data", {f"{prefix}image/png": "AAAA"}, metadata=glued)
    cells = [v4.new_code_cell("draw()", outputs=[output])]
    notebook = v4.new_notebook(cells=cells, metadata={"papermill": {"parameters": {}}})
    (job,) = plan(folder, "quick", {}, only="first")
    in_book = page(notebook, job, profile="quick", download="first.ipynb")
    assert list(in_book.cells[0].outputs[0].data) == ["application/papermill.record/image/png"]
    in_jupyter = for_jupyter(notebook, PlainMarkdown(folder.parent), "claims")
    assert list(in_jupyter.cells[1].outputs[0].data) == ["image/png"]


def test_cited_works_are_named_and_listed(tmp_path):
    entries = [("a", "Ada", "First"), ("b", "Ada", "Second"), ("c", "Bo", "Third")]
    bib = "".join(f"@misc{{{k}, author={{{a}}}, title={{{t}}}, year=2000}}" for k, a, t in entries)
    text = "{cite:t}`b` and {cite:p}`b,c`"
    plain = PlainMarkdown(write(tmp_path, {"book/references.bib": bib, "book/one.md": text}))
    assert plain(text, "one") == "Ada (2000) and (Ada, 2000; Bo, 2000)"
    listed = "## References\n\n- Ada (2000). *Second*.\n- Bo (2000). *Third*."
    assert plain.references("one") == listed


def test_no_two_works_share_a_label():
    """Works with the same authors and year need a letter after the year, as in 2018a."""
    plain = PlainMarkdown(SOURCES)
    keys = parse_file(SOURCES / "book/references.bib").entries
    labels = [plain(f"{{cite:t}}`{key}`", "references") for key in keys]
    assert labels
    assert [label for label in labels if labels.count(label) > 1] == []


def test_no_chapter_keeps_book_markup_in_jupyter():
    plain = PlainMarkdown(SOURCES)
    for job in plan(SOURCES / "notebooks", "quick", {}):
        text = plain(prose(job.notebook.to_ipynb()), job.notebook.name)
        left = re.findall(r"\{(?!glue:text)[a-z:]+\}`|```\{|^:\w+:|^\(\S+\)=$", text, re.MULTILINE)
        assert left == [], job.notebook.name


def test_publishing_drops_old_pages_and_keeps_other_files(tmp_path):
    out = write(tmp_path / "out", {"CNAME": "mine"})
    publish(write(tmp_path / "old", {"index.html": "old", "chapters/gone.html": "old"}), out)
    write(out, {"chapters/notes.txt": "mine"})
    publish(write(tmp_path / "new", {"index.html": "new"}), out)
    assert read(out) == {
        "index.html": "new",
        "CNAME": "mine",
        "chapters/notes.txt": "mine",
        ".stopwise-files": "index.html",
    }


def test_a_book_does_not_replace_a_report(tmp_path):
    publish(write(tmp_path / "report", {"report.html": "findings"}), tmp_path / "out")
    with pytest.raises(CompendiumError, match="another stopwise command"):
        publish(write(tmp_path / "book", {"index.html": "book"}), tmp_path / "out")
    assert read(tmp_path / "out")["report.html"] == "findings"


def test_publishing_refuses_to_overwrite_another_file(tmp_path):
    out = write(tmp_path / "out", {"index.html": "mine"})
    with pytest.raises(CompendiumError, match=r"index\.html, which stopwise did not write"):
        publish(write(tmp_path / "new", {"a.html": "new", "index.html": "new"}), out)
    assert read(out) == {"index.html": "mine"}


def test_missing_extra_gives_the_install_command(monkeypatch, capsys):
    monkeypatch.setattr(cli, "find_spec", lambda name: None)
    assert cli.main(["build"]) == 1
    assert '-m pip install "stopwise[book]"' in capsys.readouterr().err
