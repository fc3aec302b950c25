"""Compute only as much as the statistics needs: early-stopped OMP and safe Lasso grids."""

# Names are imported on first use, so the command line starts without Numba or scikit-learn.
lazy from stopwise.boosting.estimators import EarlyStoppedOMP, EarlyStoppedOMPClassifier
lazy from stopwise.boosting.noise import ScaledLasso
lazy from stopwise.boosting.path import OMPPath, omp_path
lazy from stopwise.boosting.small_steps import BoostingPath, EarlyStoppedBoosting
lazy from stopwise.plotting.displays import CVDisplay, PathDisplay, StoppingDisplay
lazy from stopwise.report.api import analyze, load_model
lazy from stopwise.solvers.homotopy.result import LassoPath
lazy from stopwise.tuning.audit import grid_error
lazy from stopwise.tuning.cv.curve import CVPath, CVSurface
lazy from stopwise.tuning.cv.estimators import (
    SafeElasticNetCV,
    SafeLassoCV,
    SafeLogisticCV,
    SafePoissonCV,
)
lazy from stopwise.tuning.cv.refit import InterpolatedPath
lazy from stopwise.tuning.exact_path import lasso_path
lazy from stopwise.tuning.safe_path import SafePath, safe_path
lazy from stopwise.tuning.validation import ValidationPath, validation_path

__version__ = "0.1.0"

__all__ = [
    "BoostingPath",
    "CVDisplay",
    "CVPath",
    "CVSurface",
    "EarlyStoppedBoosting",
    "EarlyStoppedOMP",
    "EarlyStoppedOMPClassifier",
    "InterpolatedPath",
    "LassoPath",
    "OMPPath",
    "PathDisplay",
    "SafeElasticNetCV",
    "SafeLassoCV",
    "SafeLogisticCV",
    "SafePath",
    "SafePoissonCV",
    "ScaledLasso",
    "StoppingDisplay",
    "ValidationPath",
    "analyze",
    "grid_error",
    "lasso_path",
    "load_model",
    "omp_path",
    "safe_path",
    "validation_path",
]
