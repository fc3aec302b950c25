# %% [markdown]
# (explore)=
# # Two sliders
#
# Each method in the tours has one knob: a threshold for early stopping, and a tolerance for the safe grid.
# Here you can turn both, by dragging a slider or with the arrow keys.
# The package computed every position when the book was built, so the page needs neither Python nor a network.

# %% tags=["parameters"]
n = 1000
p = 1000
gamma = 1.0  # the coefficients decay like j ** -gamma
steps = 100
probes = 800  # penalties at which each grid is measured
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise.datasets import load_diabetes
from stopwise.plotting import glue_values
from stopwise.studies.chapters.explore import (
    sweep_thresholds,
    sweep_tolerances,
    threshold_slider,
    tolerance_slider,
)
from stopwise.studies.checks import Claim
from stopwise.studies.models import Model, gamma_sparse

glue_values(n=n, p=p, probes=probes)

# %% [markdown]
# ## The threshold
#
# We run orthogonal matching pursuit (OMP), which adds one column to the model at each step, on one simulated sample with {glue:text}`n` rows and {glue:text}`p` columns.
# The upper panel shows the mean squared residual, divided by the *noise level*, which is the mean square of the noise in this sample.
# The rule stops at the first step at which the residual is at or below the threshold.
#
# The lower panel needs the true signal, so only a simulation can show it.
# The *risk* is the mean squared distance between the fit and the signal, and it is the sum of two errors.
# Each step lowers the *squared bias*, which is the part of the signal not yet fitted, and raises the *stochastic error*, which is the noise that has been fitted.

# %% tags=["hide-input"]
sample = Model(n, gamma_sparse(p, gamma)).draw(np.random.default_rng(seed))
sweep = sweep_thresholds(sample, np.linspace(0.7, 2, 53), steps=steps)
risk = sweep.terms.risk
glue_values(low=sweep.factors[0], low_cost=risk[sweep.stops[0]] / risk.min())
glue_values(high=sweep.factors[-1], high_cost=risk[sweep.stops[-1]] / risk.min())
at_truth = sweep.stops[np.abs(sweep.factors - 1).argmin()]
glue_values(stop=at_truth, crossing=np.argmax(sweep.terms.bias <= sweep.terms.stochastic))
threshold_slider(
    sweep.residuals,
    sweep.terms.bias,
    sweep.terms.stochastic,
    noise_level=sweep.noise_level,
    factors=sweep.factors,
    stops=sweep.stops,
)

# %% [markdown]
# With the threshold at the true noise level, the rule stops at step {glue:text}`stop`, and the two errors cross at step {glue:text}`crossing`.
# With the threshold at {glue:text}`low:g` times that level, the rule goes on to fit noise, and its risk is {glue:text}`low_cost:.1f` times that of the best step.
# With the threshold at {glue:text}`high:g` times that level, the rule stops before it has fitted the signal, and its risk is {glue:text}`high_cost:.1f` times that of the best step.
# {doc}`omp` explains why the noise level is the place to stop, and {doc}`noise_estimation` shows how to estimate it.
#
# ## The tolerance
#
# We ask for a safe Lasso grid on the diabetes data {cite:p}`efron2004`.
# The grid promises that, at every penalty, the objective of one of its solutions exceeds the minimum by at most `tol` times the objective of the empty model.
# ({doc}`epsilon_path` calls this product $\epsilon$.)
# The grey curve is the true excess over the minimum, which we know only because we also solved each penalty exactly.
# The blue curve is the smallest duality gap among the grid's solutions, an upper bound on the excess that the method can compute by itself.
# Values below the bottom of the plot are drawn on its lower edge.

# %% tags=["hide-input"]
tols = np.geomspace(1e-1, 1e-3, 13)
frames = sweep_tolerances(load_diabetes().standardized(), tols, probes=probes)
glue_values(fewest=len(frames[0].grid), most=len(frames[-1].grid))
tolerance_slider(
    tols,
    [frame.grid for frame in frames],
    frames[0].alphas,
    [frame.gap for frame in frames],
    [frame.excess for frame in frames],
)

# %% [markdown]
# The grid grows from {glue:text}`fewest` to {glue:text}`most` solves while the tolerance shrinks a hundredfold.
# The gap is a cautious bound, so the true excess is often far smaller.
#
# For every position of the slider, we check the promise at the {glue:text}`probes` penalties in the plot.
# The true excess is so far below the tolerance that it would not reveal a wrong constant in the method, so we require the gap to stay below the tolerance too.
# As a control, we build each grid for twice its tolerance, and report the position of the slider at which the gap exceeds the original tolerance least.

# %% tags=["hide-input"]
claim = Claim(
    "slider-grids",
    "Every grid that the slider shows keeps its promise.",
    "At all positions, the excess objective and the gap are at most the tolerance (a ratio of 1).",
    at_most=1,
)
claim.check(max(frame.excess.max() / frame.tol for frame in frames), "excess objective")
claim.check(max(frame.gap.max() / frame.tol for frame in frames), "duality gap")
claim.control(min(f.coarse_gap.max() / f.tol for f in frames), "gap, twice the tolerance")

# %% [markdown]
# ## Exercise
#
# The true coefficients decay like $j^{-\gamma}$, and the command below makes them decay faster.
# Does a threshold that is too low then cost more or less, relative to the best step?
#
# ```console
# stopwise run explore -p gamma 3
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# More: compare the risk at the lowest threshold, which the paragraph under the first slider reports.
# To reach a low threshold the rule must fit about as much noise as before, while the best step now needs only a few columns and has a far smaller risk.
# ```
