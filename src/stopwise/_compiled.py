"""How kernels are compiled, and when their machine code on disk may be used again."""

import gc
import re
import sys
from collections.abc import Callable
from functools import cache, partial, update_wrapper
from hashlib import sha256
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import numba
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import overload

_IMPORT = re.compile(r"^from (stopwise[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

# Sums may be reordered, so that they vectorise, but NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # No kernel allocates. Without reference counts, slices are free and compiling is faster.
    "_nrt": False,
}


class _Whole(JITCodeLibrary):
    """The code of a kernel, optimised in one pass. Numba's other passes serve reference counts."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        manager, builder = self._codegen._module_pass_manager()
        manager.run(self._final_module, builder)


class _Part(_Whole):
    """Code that is only ever linked into kernels, and is optimised there.

    Numba would optimise it and make machine code of it, and then again for each caller above it.
    """

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _WholeCompiler(Compiler):
    library = _Whole

    def __init__(self, typing: Any, target: Any, _: Any, *details: Any) -> None:
        library = self.library(target.codegen(), "stopwise")
        library.enable_object_caching()
        super().__init__(typing, target, library, *details)


class _PartCompiler(_WholeCompiler):
    library = _Part


_KERNEL: Any = _OPTIONS | {"pipeline_class": _WholeCompiler}
_INNER: Any = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": _PartCompiler}


class _Notice(event.Listener):
    """Tells a user at a terminal why the first fit waits, and rests the garbage collector.

    The compiler makes millions of objects, and each collection would also walk scikit-learn's.
    """

    said = False
    _resting: Any = None

    def on_start(self, started: Any) -> None:
        dispatcher = started.data["dispatcher"]
        if not (dispatcher.py_func.__module__ or "").startswith("stopwise."):
            return
        if not self.said and sys.stderr and sys.stderr.isatty():
            self.said = True
            print("stopwise: compiling for this kind of fit, which happens once.", file=sys.stderr)
        if gc.isenabled():
            self._resting = dispatcher
            gc.disable()

    def on_end(self, ended: Any) -> None:
        if ended.data["dispatcher"] is self._resting:
            self._resting = None
            gc.enable()


_NOTICE = _Notice()
event.register("numba:compile", _NOTICE)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile when Python first calls it, and keep the machine code on disk if there is a place."""
    # Numba names the cache file after the function, and notices changes in its own file alone.
    function.__qualname__ += f"_{_digest(function.__module__)}"
    try:
        compiled = numba.njit(cache=True, **_KERNEL)(function)
    except RuntimeError:  # no folder is writable
        compiled = numba.njit(**_KERNEL)(function)
    return cast(Function, update_wrapper(partial(compiled), inner(function)))


def inner[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile as part of the kernels that call it. Called from Python, it runs as Python."""
    part = numba.njit(**_INNER, **options)(function)
    vars(function).update(_part=part, _numba_type_=numba.typeof(part))
    return function


def elementwise[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `inner`, but always inlined: a loop that is left with a call cannot vectorise."""
    return inner(function, forceinline=True)


def method[Function: Callable[..., Any]](function: Function) -> Function:
    """Make ``function(record, ...)`` in a kernel run the NamedTuple's method of the same name.

    A kernel is then compiled for the kinds of record that it is given, and for no other. The
    function's own body serves a kind that has no such method.
    """

    @overload(function, jit_options=_INNER, strict=False)
    def choose(record: Any, *_: Any) -> Any:
        return getattr(record.instance_class, function.__name__, function)

    return function


@cache
def _digest(module: str) -> str:
    """Return a digest of a module's source, and of all that it imports from the package."""
    found, pending = set(), [module]
    while pending:
        if (name := pending.pop()) not in found and (source := _source(name)):
            found.add(name)
            for home, names in _IMPORT.findall(source):
                pending += [home, *(f"{home}.{word}" for word in re.findall(r"\w+", names))]
    return sha256("".join(map(_source, sorted(found))).encode()).hexdigest()[:12]


@cache
def _source(module: str) -> str:
    stem = Path(__file__).parent.joinpath(*module.split(".")[1:])
    files = [file for file in (stem / "__init__.py", stem.with_suffix(".py")) if file.is_file()]
    return files[0].read_text(encoding="utf-8") if files else ""
