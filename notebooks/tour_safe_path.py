# %% [markdown]
# # Solve only the penalties you need
#
# To tune the Lasso {cite:p}`tibshirani1996`, we solve it on a grid of penalties.
# Whatever the data, scikit-learn's default grid has 100 of them, evenly spaced on a log scale from the largest useful penalty down to a thousandth of it.
# Is that too many, or too few?
# And what do we miss between two of them?

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
tol = 1e-3
tols = [1e-2, 1e-3, 1e-4, 1e-5]
probes = 200
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise import grid_error, lasso_path, safe_path
from stopwise.datasets import load_diabetes, load_leukemia
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.tour_safe_path import plot_grid_excess, plot_grid_sizes
from stopwise.studies.checks import Claim
from stopwise.studies.reference.coordinate_descent import reference_path
from stopwise.studies.reference.objective import random_alphas

glue_values(tol=tol, probes=probes)

# %% [markdown]
# ## The promise
#
# Given a response $y$ and a matrix $X$ with $n$ rows, the Lasso at the penalty $\alpha$ chooses the coefficients $w$ that minimise the *objective*
#
# $$
# P_\alpha(w) = \frac{1}{2n} \lVert y - Xw \rVert_2^2 + \alpha \lVert w \rVert_1 .
# $$
#
# A *safe grid* {cite:p}`ndiaye2019` comes with solutions $w_0, w_1, \dots$ such that, for **every** $\alpha$ in its range,
#
# $$
# \min_k P_\alpha(w_k) - \min_w P_\alpha(w) \le \mathtt{tol} \cdot P_\alpha(0).
# $$
#
# We call the left side the *excess objective*: it says how far the grid's best solution is from the true minimum.
# On the right, `tol` is a tolerance that you choose, and $P_\alpha(0)$ is the objective of the *empty model*, whose coefficients are all zero.
#
# We do not know the true minimum, but we can compute an upper bound on the excess, called a *duality gap*.
# As $\alpha$ moves away from a penalty that we have solved, that solution's gap grows like a known quadratic.
# So each solve tells us how far we may move the penalty before we must solve again.
#
# We try it on the leukemia study of {cite:t}`golub1999`, regressing the type of leukemia, coded 0 or 1, on gene expression.
# The folded cell above imports the functions, and the box at the end of the page lists the parameters, such as `tol`.

# %%
leukemia = load_leukemia(leukemia_file).standardized()
path = safe_path(leukemia.X, leukemia.y, tol=tol)

# %% [markdown]
# ## Does it hold between the grid points?
#
# We draw {glue:text}`probes` random penalties, and solve each almost exactly with scikit-learn, which shares no code with `safe_path`.
# The check measures the largest excess objective at these penalties, as a multiple of the tolerance, so the result must be at most 1.
# We also run a *control*, a deliberate mistake that the check has to catch: we keep only every second solution, as if the steps were twice too long.

# %%
alphas = random_alphas(path.alphas, probes, seed=seed)
exact = reference_path(leukemia.X, leukemia.y, alphas, tol=tol / 1000)
safe, thinned = exact.excess(path), exact.excess(path, every=2)

# %% tags=["hide-input"]
claim = Claim(
    "safe-grid-promise",
    "At any penalty in its range, a safe grid holds a solution that is within `tol` of optimal.",
    "At random penalties, the largest excess objective is at most the tolerance (a ratio of 1).",
    at_most=1,
)
claim.check(safe.max() / tol, leukemia.name)
claim.control(thinned.max() / tol, "every second solution")

excess = {"safe-grid": safe, "control": thinned}
glue_figure("excess", plot_grid_excess(alphas, excess, path.alphas, tol, title=leukemia.name))
glue_values(size=len(path.alphas), table=leukemia.name)
glue_values(proven=path.error / tol, measured=safe.max() / tol)

# %% [markdown]
# ```{glue:figure} excess
# :name: fig-tour-excess
# :alt: Excess objective against the penalty, on log scales. The safe grid's values stay under the tolerance line, and the control's rise above it. The grid points are dense at large penalties and sparse at small ones.
#
# On {glue:text}`table`, {glue:text}`size` solutions keep the excess objective under `tol` = {glue:text}`tol:g` at every penalty tried.
# The control, with half of them, does not.
# The penalty is divided by $\alpha_{\max}$, the smallest penalty at which all coefficients are zero.
# ```
#
# The duality gaps prove that the excess is at most {glue:text}`proven:.2f` times the tolerance, and the largest excess that we found is {glue:text}`measured:.2f` times the tolerance.
# Because of this slack, the check detects steps that are much too long, but would miss steps that are only slightly too long.
#
# The ticks at the bottom of the figure show that the grid's points crowd at the large penalties.
# The gap grows faster when the residual $y - Xw$ is large, and the residual is largest there.
#
# The diabetes data {cite:p}`efron2004` have the opposite shape, with many more rows than columns.
# The same promise has to hold there.

# %%
diabetes = load_diabetes().standardized()
path = safe_path(diabetes.X, diabetes.y, tol=tol)
alphas = random_alphas(path.alphas, probes, seed=seed)
exact = reference_path(diabetes.X, diabetes.y, alphas, tol=tol / 1000)

# %% tags=["hide-input"]
claim.check(exact.excess(path).max() / tol, diabetes.name)

# %% [markdown]
# ## What is the default grid worth?
#
# The same bound applies to solutions from any solver.
# We solve the default grid almost exactly, and `grid_error` computes the smallest `tol` that the duality gaps prove for it.
# We then ask `safe_path` for that same tolerance, and count the penalties that it needs.

# %% tags=["hide-input"]
rows = []
for data in (leukemia, diabetes):
    alpha_max = np.abs(data.X.T @ data.y).max() / len(data.y)
    default = reference_path(data.X, data.y, alpha_max * np.logspace(0, -3, 100), tol=1e-6)
    error = grid_error(data.X, data.y, default.alphas, default.coefs, intercepts=default.intercepts)
    size = len(safe_path(data.X, data.y, tol=error).alphas)
    rows.append({"data": data.name, "default grid's proven error": error, "safe grid's size": size})
glue_table("default", rows)

# %% [markdown]
# ```{glue:md} default
# :format: myst
# ```
#
# On both data sets the safe grid proves the same accuracy with fewer than the default's 100 solves, because it puts them where the gap grows fastest.
# It saves less on diabetes, where the residual stays large at every penalty.
#
# ## Where it loses
#
# Accuracy has a price: the size of the grid grows like $\mathtt{tol}^{-1/2}$, so a tolerance that is 100 times smaller takes about ten times as many solves.
# For the Lasso there is an alternative with no tolerance at all.
# As the penalty changes, the exact solution moves along straight lines {cite:p}`efron2004`, so it is enough to compute the *kinks* at which it changes direction.

# %% tags=["hide-input"]
both = (leukemia, diabetes)
sizes = {d.name: [len(safe_path(d.X, d.y, tol=t).alphas) for t in tols] for d in both}
kinks = {d.name: len(lasso_path(d.X, d.y).alphas) for d in both}
glue_figure("sizes", plot_grid_sizes(tols, sizes, kinks, default_size=100))
glue_values(kinks=kinks[diabetes.name], largest=max(sizes[diabetes.name]))

# %% [markdown]
# ```{glue:figure} sizes
# :name: fig-tour-sizes
# :alt: Two log-log panels, for leukemia and diabetes. In both, the size of the safe grid rises along a straight line as the tolerance tightens, and ends above the horizontal lines of the default grid and the exact path.
#
# At a tight tolerance, the safe grid has more points than the default grid, and more than the exact path.
# ```
#
# On diabetes the exact path has {glue:text}`kinks` kinks, counting its ends, while the tightest tolerance takes {glue:text}`largest` solves.
# For a Lasso this small, use `lasso_path`, which computes the exact path.
# A safe grid is for the cases in which the exact path is out of reach.
# The path of the Elastic Net, which adds a ridge penalty to the Lasso, is not piecewise linear, and the Lasso's own path can have exponentially many kinks {cite:p}`mairal2012`.
#
# ## What to take away
#
# - You choose an accuracy, and the data choose the grid.
# - The promise covers every penalty in the range, and includes the solver's own error.
# - It is a promise about the training objective. By itself it says nothing about the coefficients, or about the error on new data.
#
# ## Exercise
#
# Run `stopwise run tour_safe_path -p tol 1e-5`.
# The grid is now about ten times as fine, so is every second solution enough?
#
# ```{admonition} Solution
# :class: dropdown
#
# No.
# The line that reports the control shows that it exceeds the tolerance by about the same factor as before.
# The gap grows with the square of the step, so steps twice as long multiply it by about four, whatever the tolerance.
# {ref}`epsilon_path` proves the quadratic growth.
# ```
