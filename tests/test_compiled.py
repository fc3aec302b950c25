"""The machine code on disk never outlives its source, and is never required."""

import gc
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import event

import stopwise
from stopwise import _compiled
from stopwise._numeric import dot4, inner_product
from stopwise.losses import LOSSES, loss_gap

OUTER = """
from stopwise._compiled import kernel
from stopwise.middle import step

@kernel
def run(x):
    return step(x)
"""
INNER = """
from stopwise._compiled import inner
from stopwise import constants

@inner
def step(x):
    return x + constants.STEP * {}
"""


@pytest.fixture
def package(tmp_path):
    """A package with the project's compiler settings, and a kernel that spans three files."""
    folder = tmp_path / "stopwise"
    folder.mkdir()
    shutil.copy(Path(stopwise.__file__).with_name("_compiled.py"), folder)
    files = {"__init__": "", "outer": OUTER, "middle": INNER.format(1), "constants": "STEP = 1"}
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def run(package, **variables):
    """Return the kernel's result, and whether its machine code came from the disk."""
    code = "from stopwise.outer import run; print(run(0), len(run.func.stats.cache_hits))"
    env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", code]
    return subprocess.check_output(command, cwd=package.parent, env=env, text=True).split()


def test_a_change_in_another_file_recompiles(package):
    assert run(package) == ["1", "0"]
    assert run(package) == ["1", "1"]
    (package / "middle.py").write_text(INNER.format(2))
    assert run(package) == ["2", "0"]
    (package / "constants.py").write_text("STEP = 5")
    assert run(package) == ["10", "0"]


def test_kernels_run_where_nothing_can_be_written(package):
    # A file in a folder's place stops even the root user.
    blocked = package / "__pycache__"
    blocked.touch()
    assert run(package, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == ["1", "0"]


def test_an_inner_function_can_be_called_from_python():
    A = np.arange(12.0).reshape(4, 3)
    assert dot4(A, 0, np.ones(3), 3) == (3, 12, 21, 30)


def test_kernels_count_no_references_and_inner_functions_get_no_machine_code():
    """Both rely on Numba's internals, and only cost time if those change."""

    def total(x):
        return inner_product(x[1:], x)

    compiled = numba.njit(**_compiled._OPTIONS)(total)
    assert compiled(np.arange(4.0)) == 8
    assert "NRT_incref" not in compiled.inspect_llvm(compiled.signatures[0])
    parts = [result.library for result in inner_product._part.overloads.values()]
    assert parts
    assert not any("x double>" in part.get_llvm_str() for part in parts)


@pytest.mark.parametrize("loss", ["logistic", "poisson"])
def test_a_loop_over_rows_is_left_with_no_call(loss):
    """A call left in the loop keeps it from vectorising, which makes it four times as slow."""

    def gap(rows, predictor):
        return loss_gap(rows, 0, predictor, predictor, 1.0)

    compiled = numba.njit(**_compiled._KERNEL)(gap)
    compiled(LOSSES[loss].rows(np.ones((1, 8)), np.ones((1, 8))), np.zeros(8))
    lines = compiled.inspect_llvm(compiled.signatures[0]).splitlines()
    calls = [line for line in lines if " call " in line]
    assert calls
    assert [line for line in calls if "elementary" in line] == []


@pytest.mark.parametrize("terminal", [True, False])
def test_a_terminal_is_told_once_that_kernels_compile(terminal, monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    notice = _compiled._Notice()
    with event.install_listener("numba:compile", notice):
        monkeypatch.setattr(_compiled._NOTICE, "said", True)
        for dtype in (np.float32, np.int64):
            numba.njit(inner_product)(*np.ones((2, 3), dtype))
    assert capsys.readouterr().err.count("happens once") == terminal
    assert gc.isenabled()
