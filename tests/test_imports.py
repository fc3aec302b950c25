"""The import contracts in pyproject.toml hold, and catch each kind of import that they forbid."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

PLANTED = {
    "design.upwards": "from stopwise.penalty import penalty_gap",
    "solvers.upwards": "import stopwise.boosting.rules",
    "boosting.public_name": "from stopwise import safe_path",
    "boosting.whole_layer": "from stopwise import tuning",
    "boosting.whole_package": "import stopwise",
    "tuning.cv.relative": "from ...studies import checks",
    "tuning.relative": "from .. import datasets",
    "plotting.late": "def late():\n    from stopwise.studies import checks",
    "studies.upwards": "from stopwise.compendium import runner",
    "compendium.upwards": "from stopwise.report import command",
    "report.upwards": "from stopwise import cli",
    "tuning.late": "def late():\n    import matplotlib.pyplot",
    "losses.deferred": "lazy from stopwise.tuning import steps",
    "design.frames": "import pandas as pd",
    "without_a_layer": "",
}


def lint_imports(folder):
    """Check the package in `folder`, which the linter puts first on its path."""
    program = shutil.which("lint-imports", path=Path(sys.executable).parent)
    command = [program, "--no-cache", "--config", ROOT / "pyproject.toml"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    package = folder / "stopwise"
    shutil.copytree(ROOT / "src/stopwise", package, ignore=shutil.ignore_patterns("__pycache__"))
    for module, source in PLANTED.items():
        package.joinpath(*module.split(".")).with_suffix(".py").write_text(source)
    return lint_imports(folder)


def test_a_layer_imports_only_what_it_may():
    result = lint_imports(ROOT / "src")
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("module", PLANTED)
def test_a_planted_import_is_caught(planted, module):
    assert planted.returncode == 1
    assert f"stopwise.{module}" in planted.stdout.split()
