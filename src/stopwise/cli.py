"""The ``stopwise`` command."""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from stopwise import __version__
from stopwise._paths import SOURCES
from stopwise.compendium import PROFILES
from stopwise.compendium.errors import CompendiumError
from stopwise.report.options import CHOICES, Options

_BOOK_MODULES = (
    "ipykernel",
    "jupyter_book",
    "jupytext",
    "matplotlib",
    "pandas",
    "papermill",
    "seaborn",
    "sphinx-mathjax-offline",
    "sphinx_proof",
    "yaml",
)
_REPORT_MODULES = (
    "ipykernel",
    "jinja2",
    "jupytext",
    "matplotlib",
    "pandas",
    "papermill",
    "pyarrow",
    "python_calamine",
)


def main(argv: Sequence[str] | None = None, *, sources: Path = SOURCES) -> int:
    """Run a command and return the exit status. `sources` holds the book and its notebooks."""
    args = _parser().parse_args(argv)
    try:
        print(args.command(args, sources))
    except (CompendiumError, OSError) as error:
        print(f"stopwise: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("stopwise: interrupted", file=sys.stderr)
        return 130
    return 0


# Each command imports what it needs, so that --help is fast and works without the extras.
def _build(args: argparse.Namespace, sources: Path) -> Path:
    _require_book(args)
    from stopwise.compendium.book import build_book
    from stopwise.compendium.parameters import plan
    from stopwise.compendium.publish import require_folder
    from stopwise.compendium.runner import run_jobs

    out = args.out or args.work / "html"
    require_folder(out)
    jobs = plan(sources / "notebooks", args.profile, dict(args.parameter))
    executed = run_jobs(jobs, data=sources / "data", n_jobs=args.jobs, **_run_options(args))
    build_book(sources, executed, out, profile=args.profile)
    return out / "index.html"


def _run(args: argparse.Namespace, sources: Path) -> Path:
    _require_book(args)
    from stopwise.compendium.parameters import plan
    from stopwise.compendium.runner import export, run_jobs

    name = Path(args.name).stem
    jobs = plan(sources / "notebooks", args.profile, dict(args.parameter), only=name)
    executed = run_jobs(jobs, data=sources / "data", **_run_options(args))
    return export(name, executed[name], sources, args.work)


def _analyze(args: argparse.Namespace, sources: Path) -> Path:
    _require_extra("report", _REPORT_MODULES)
    from stopwise.report.command import run_analysis

    given = {field.name: getattr(args, field.name) for field in fields(Options)}
    options = Options(**{name: value for name, value in given.items() if value is not None})
    return run_analysis(options, args.out)


def _predict(args: argparse.Namespace, sources: Path) -> Path:
    _require_extra("report", ("pandas", "pyarrow", "python_calamine"))
    from stopwise.report.scoring import run_prediction

    return run_prediction(
        **{name: value for name, value in vars(args).items() if name != "command"}
    )


def _run_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("work", "force", "workers", "scheduler")}


def _require_book(args: argparse.Namespace) -> None:
    _require_extra("book", _BOOK_MODULES)
    if args.scheduler:
        _require_extra("dask", ["distributed"])


def _require_extra(extra: str, modules: Sequence[str]) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise CompendiumError(
            f"This command needs the {extra} extra (missing: {', '.join(missing)}). "
            "Install it with\n"
            f'    {sys.executable} -m pip install "stopwise[{extra}]"'
        )


def _count(text: str, low: int = 1) -> int:
    if not text.isdecimal() or int(text) < low:
        raise argparse.ArgumentTypeError(f"must be a whole number from {low} up, not {text!r}")
    return int(text)


def _seed(text: str) -> int:
    if (seed := _count(text, low=0)) >= 2**32:
        raise argparse.ArgumentTypeError(f"must be under {2**32}")
    return seed


def _delimiter(text: str) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
    if len(character) != 1 or character in '"\r\n':
        raise argparse.ArgumentTypeError(f"must be one character, tab or space, not {text!r}")
    return character


def _add_analyze_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", metavar="TABLE", help="a CSV, TSV, Excel or Parquet file")
    add("--target", required=True, metavar="COLUMN", help="what to predict: numbers or labels")
    add("--out", required=True, type=Path, metavar="DIR", help="the folder for the report")

    add = parser.add_argument_group("columns").add_argument
    add("--id", metavar="COLUMN", help="the column that names the samples")
    add("--groups", metavar="COLUMN", help="keep samples that share this value together in splits")
    for option, text in {
        "--drop": "leave these out",
        "--keep": "use these, even if they look like ids",
        "--unpenalized": "put these in every model, with no penalty",
        "--categorical": "read these as labels, exactly as they are spelt",
    }.items():
        add(option, nargs="+", action="extend", metavar="COLUMN", help=text)
    add(
        "--drop-class",
        nargs="+",
        action="extend",
        metavar="LABEL",
        help="leave out the samples whose target is one of these",
    )

    add = parser.add_argument_group("layout").add_argument
    add("--samples-in-columns", action="store_true", help="each column is a sample")
    add("--target-file", metavar="FILE", help="a second table with the target, joined by --id")
    _add_format_options(add)
    add("--missing", nargs="+", action="extend", metavar="TEXT", help="more spellings of no value")

    add = parser.add_argument_group("models").add_argument
    for name, text in {
        "task": "what the target holds (default: its values decide)",
        "penalty": f"lasso keeps fewer columns (default: {Options.penalty})",
        "selection": "the least error, or the simplest model within one standard error of it "
        f"(default: {Options.selection})",
    }.items():
        add(f"--{name}", choices=CHOICES[name], help=text)

    add = parser.add_argument_group("testing").add_argument
    add("--time", metavar="COLUMN", help="test on later samples only, by these numbers or dates")
    add(
        "--splits",
        type=lambda text: _count(text, low=2),
        metavar="N",
        help=f"how many parts are held out in turn (default: {Options.splits})",
    )
    add("--seed", type=_seed, metavar="N", help=f"for shuffling (default: {Options.seed})")


def _add_predict_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="a folder that stopwise analyze wrote")
    add("table", metavar="TABLE", help="the new samples: a CSV, TSV, Excel or Parquet file")
    add("--out", required=True, type=Path, metavar="FILE.csv", help="where the predictions go")
    add("--model", metavar="NAME", help="such as lasso (default: the report's best)")
    add("--id", metavar="COLUMN", help="the column that names the samples")
    add("--target-file", metavar="FILE", help="a second table with more predictors, joined by id")

    add = parser.add_argument_group("layout, by default that of the first table").add_argument
    add("--samples-in-columns", action=argparse.BooleanOptionalAction, help="a sample a column")
    _add_format_options(add)


def _add_format_options(add: Callable[..., object]) -> None:
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--header-row", type=_count, metavar="N", help="the row with the column names, from 1")
    add("--delimiter", type=_delimiter, metavar="CHAR", help="what separates the fields")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help=f"{Options.encoding}, or another such as cp1252")


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument(
        "--profile",
        choices=PROFILES,
        default=PROFILES[0],
        help="the size of the experiments (default: %(default)s)",
    )
    shared.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("KEY", "VALUE"),
        help="set a parameter in every notebook that declares it; may be repeated",
    )
    shared.add_argument("--force", action="store_true", help="rerun even what is up to date")
    shared.add_argument(
        "--work",
        type=Path,
        default=Path("_build"),
        metavar="DIR",
        help="the folder for the cache and executed notebooks (default: %(default)s)",
    )
    where = shared.add_mutually_exclusive_group()
    where.add_argument(
        "--workers",
        type=_count,
        default=1,
        metavar="N",
        help="processes for each notebook's Monte Carlo studies (default: %(default)s)",
    )
    where.add_argument(
        "--scheduler",
        default="",
        metavar="ADDRESS",
        help="run the Monte Carlo studies on the Dask cluster with this scheduler",
    )

    parser = argparse.ArgumentParser(
        prog="stopwise",
        description="Analyze a table, score new samples, run the notebooks, or build the book.",
    )
    parser.add_argument("--version", action="version", version=f"stopwise {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    analyze = commands.add_parser(
        "analyze",
        help="fit and compare the models on your table",
        description="Write a report on a table, with early-stopped OMP and the certified models.",
    )
    _add_analyze_options(analyze)
    analyze.set_defaults(command=_analyze)

    predict = commands.add_parser(
        "predict",
        help="score new samples with the models of a report",
        description="Read a table as stopwise analyze read the first one, and write predictions.",
    )
    _add_predict_options(predict)
    predict.set_defaults(command=_predict)

    build = commands.add_parser("build", parents=[shared], help="run the notebooks, build the book")
    build.add_argument(
        "--out", type=Path, metavar="DIR", help="where the book goes (default: html in --work)"
    )
    build.add_argument(
        "--jobs",
        type=_count,
        default=-1,
        metavar="N",
        help="how many notebooks run at once (default: one for each core)",
    )
    build.set_defaults(command=_build)

    run = commands.add_parser("run", parents=[shared], help="run one notebook")
    run.add_argument("name", metavar="NAME", help="the notebook, as in notebooks/NAME.py")
    run.set_defaults(command=_run)
    return parser
