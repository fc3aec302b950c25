# %% [markdown]
# (certificate_worth)=
# # What the certificate is worth
#
# A fit with `certified_ = True` makes one statement: on **these folds**, no penalty in **this range** has a cross-validation error that beats the best one found by more than the tolerance.
# This chapter is about what that statement leaves out.
# It has no theorem, only measurements.
# We use the Lasso where we can, because its curve is exact, but the lessons hold for the bound of {ref}`certified_cv` too.

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
n = 60
p = 200
runs = 60
shuffles = 4
noise = 1e-4
hidden_runs = 3
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise import SafeElasticNetCV, SafeLassoCV
from stopwise.datasets import load_diabetes, load_gasoline, load_leukemia
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.certificate_worth import (
    error_at_first_rise,
    future_errors,
    grid_losses,
    hidden_pair,
    plot_future,
    sparse_problem,
)
from stopwise.studies.checks import Claim
from stopwise.studies.cross_validation import refit, shuffled_folds, summary
from stopwise.studies.figures import plot_curves
from stopwise.tuning.cv.curve import ROUNDING

glue_values(n=n, p=p, runs=runs, shuffles=shuffles, noise=noise, rounding=ROUNDING)

# %% [markdown]
# ## It is not about future data
#
# The cross-validation error only estimates the error on new data, and the certificate is about that estimate.
# In a simulation we can also compute the true error, which is the expected squared error on a new row.
# We draw {glue:text}`runs` data sets with {glue:text}`n` rows and {glue:text}`p` standard normal columns, five coefficients of 1, and unit noise.

# %%
future = future_errors(n, p, runs, seed)

# %% tags=["hide-input"]
glue_figure("future", plot_future(future["bound"], future["chosen"], f"Lasso, {n} x {p}"))
regret = 100 * (future["chosen"] / future["best"] - 1)
glue_values(under=np.sum(future["chosen"] < future["bound"]))
glue_values(median=np.median(regret), worst=regret.max())

# %% [markdown]
# ```{glue:figure} future
# :name: fig-worth-future
# :alt: A scatter plot of the error on new data against the certified lower bound. The points scatter widely, and most lie below the diagonal.
#
# The certified lower bound does not bound the error on new data.
# In {glue:text}`under` of {glue:text}`runs` runs the true error is below the bound, and the run's point lies under the dotted line.
# ```
#
# Besides chance, two biases separate the least cross-validation error from the true error.
# Each fold trains on fewer rows than the final model does, which raises the estimate.
# Taking the minimum over many penalties lowers it.
# To estimate the final model's error, use rows that played no part in choosing it.
#
# Nor is the certified penalty the best one for new data.
# We compare its true error with the least true error among the kinks of the Lasso path.
# It is higher by {glue:text}`median:.1f`% in the median run, and by {glue:text}`worst:.0f`% in the worst.
#
# ## A fine grid loses very little
#
# How much is lost by trying only a grid of penalties?
# We solve the Lasso exactly on logarithmic grids of 100 and of 10 points over three decades, and repeat this for {glue:text}`shuffles` shuffles of the folds.

# %%
diabetes, gasoline = load_diabetes(), load_gasoline()
tables = (load_leukemia(leukemia_file), gasoline, diabetes)
losses = [grid_losses(data, shuffles, seed) for data in tables]

# %% tags=["hide-input"]
glue_table("losses", losses)

# %% [markdown]
# The two columns for the grids give the percentage by which the grid's best error exceeds the exact minimum, in the worst shuffle.
# The last column gives the percentage by which the exact minimum itself changes from the best shuffle to the worst.
#
# ```{glue:md} losses
# :format: myst
# ```
#
# The choice of folds matters far more than the gaps of a 100-point grid.
# So do not expect a certified fit to predict better than a well-solved grid.
# What the certificate adds is the assurance that neither the grid nor the solver's tolerance decided the result.
#
# ## It covers one range
#
# A grid can lose much more by ending too soon.
# It is customary to end the range at a thousandth of $\alpha_{\max}$, but with little noise the best penalty lies below that.
# Here the noise has standard deviation {glue:text}`noise:g`, with 100 rows and 20 columns.
# We fit once on those three decades, and once on the default range, which can widen.

# %%
rng = np.random.default_rng(seed)
X, y, _ = sparse_problem(100, 20, noise, rng)
fixed = SafeLassoCV(alpha_min_ratio=1e-3).fit(X, y)
widened = SafeLassoCV().fit(X, y)

# %% tags=["hide-input"]
ranges = {"three decades": fixed, "the default range": widened}
glue_figure("edge", plot_curves(ranges))
glue_values(gain=fixed.cv_min_error_ / widened.cv_min_error_)
glue_values(fixed_edge=str(fixed.at_edge_), widened_edge=str(widened.at_edge_))

# %% [markdown]
# ```{glue:figure} edge
# :name: fig-worth-edge
# :alt: Two log-log panels of cross-validation error against the penalty. On the left the curve is still falling where the range ends. On the right it goes on to smaller penalties and levels out.
#
# Both fits are certified, each for its own range, yet the left one's error is {glue:text}`gain:.0f` times the right one's.
# The attribute `at_edge_`, which warns that the best penalty is at the low end of the range, is {glue:text}`fixed_edge` on the left and {glue:text}`widened_edge` on the right.
# Straight lines join the kinks, and the shading reaches down to the minimum of each quadratic piece.
# ```
#
# The default range grows downwards by one decade at a time, as long as the best penalty found is at its low end and the last decade lowered the error by more than 1%.
# It never goes below $10^{-6} \alpha_{\max}$.
# That rule is a heuristic: a curve with a minimum inside the range could fall again below the range.
# The top of the range is the $\alpha_{\max}$ of the whole data set, although a fold's own $\alpha_{\max}$ can be larger.
#
# If you give a list of `l1_ratio` values, the certificate covers each value on its own range, and claims nothing about the ratios between them.
# To cover those too, use `l1_ratio_range`; see {ref}`several_parameters`.
# In every case, read `alpha_range_` and `at_edge_` together with `certified_`.
#
# (probing)=
# ## On a large table, the low end is only probed
#
# On a large table, most of the time of a full proof goes into showing that the smallest penalties are far worse than the best one.
# So by default the proof goes down only until the error has risen 2% above the best, and `alpha_range_` reports the part that was proved.
#
# Stopping there would not be safe, because the curve can fall again.
# It does so when much of the signal is a small difference between two nearly equal columns, which only a small penalty can afford to fit.
# The search therefore *probes* the rest of the range, down to `alpha_probed_`.
# A probe is a rough solve, to a duality gap of 2% of the empty model's objective, and neighbouring probes are a factor of 2.5 apart.
# A probe that comes near the best error is solved more tightly, and if it stays near, the proof is extended to it.
# Probes prove nothing, so give `alpha_min_ratio` a number if you need a whole range proved.
#
# We draw {glue:text}`hidden_runs` tables with such a pair of columns, and divide the default fit's error by that of a fit proved over three whole decades.
# The result can be below 1, because the default range can widen further.
# The control stops where the curve first rises, and does not probe.

# %%
rng = np.random.default_rng(seed)
tables = [hidden_pair(rng) for _ in range(hidden_runs)]
defaults = [SafeLassoCV().fit(X, y) for X, y in tables]
proofs = [SafeLassoCV(alpha_min_ratio=1e-3).fit(X, y) for X, y in tables]

# %% tags=["hide-input"]
claim = Claim(
    "probes-find-second-minimum",
    "On a large table, the default search finds a second, deeper minimum that a full proof finds.",
    "On tables with a hidden pair of columns, its error is at most 1.01 times the full proof's.",
    at_most=1.01,
)
least = np.array([proof.cv_error_ for proof in proofs])
claim.check(max([fit.cv_error_ for fit in defaults] / least))
claim.control(
    max(list(map(error_at_first_rise, proofs)) / least), "stop where the curve first rises"
)
ordinary = SafeLassoCV().fit(*sparse_problem(*tables[0][0].shape, 1.0, rng)[:2])
glue_figure("probes", plot_curves({"five plain columns": ordinary, "a hidden pair": defaults[0]}))
glue_values(hidden_runs=hidden_runs)

# %% [markdown]
# ```{glue:figure} probes
# :name: fig-worth-probes
# :alt: Two panels of cross-validation error against the penalty. On the left the curve ends soon after its minimum, and crosses at smaller penalties lie well above it. On the right the curve dips, rises, and then falls to a much lower second minimum.
#
# On the left is an ordinary signal with five non-zero coefficients: the probes (crosses) stay high, and the proof ends early.
# On the right is a table with a nearly equal pair of columns: a probe found the second minimum, and the proof was extended to it.
# ```
#
# This is evidence, and not a guarantee.
# Where the model can fit the training rows almost exactly, the whole objective at the smallest penalties is less than the duality gap that a probe allows.
# The probes are then too rough to tell good solutions from bad ones, and a minimum that lies only there can be missed.
# `python tests/tuning/hidden_minima.py` counts the misses on 210 varied tables.
#
# ## The one-standard-error rule
#
# Since the minimum is noisy, one may prefer the simplest model that is about as good.
# `selection="1se"` takes the largest penalty whose error is within one standard error of the minimum.
# The table compares it with the default, `selection="min"`, on the diabetes data.

# %%
folds = shuffled_folds(diabetes, seed)
best = SafeLassoCV(cv=folds).fit(diabetes.X, diabetes.y)
simple = SafeLassoCV(cv=folds, selection="1se")
simple = simple.fit(diabetes.X, diabetes.y)

# %% tags=["hide-input"]
rows = [
    {
        "`selection`": fit.selection,
        "`alpha_`": fit.alpha_,
        "columns": np.count_nonzero(fit.coef_),
        "`cv_error_`": fit.cv_error_,
        "`cv_min_error_`": fit.cv_min_error_,
    }
    for fit in (best, simple)
]
glue_table("one_se", rows)

# %% [markdown]
# ```{glue:md} one_se
# :format: myst
# ```
#
# The rule chooses a larger penalty and keeps fewer columns.
# The certificate is still about the least error, `cv_min_error_`, while `cv_error_`, the error at the chosen penalty, is higher on purpose.
# The standard error treats the folds as independent, though they share training rows, so it gives no confidence interval.
# For the Lasso, the chosen penalty is exactly the largest one within one standard error.
# For the other models it is the largest such penalty that the search *found*, and nothing is proved about larger ones.
#
# ## When there is no certificate
#
# A fit that cannot bring its lower bound within the tolerance of its best error still returns its best model.
# It sets `certified_ = False`, reports a lower bound that is weaker but still true, and warns once with the cause, which is one of these:
#
# - The budget `max_solves` is spent.
# - Without a ridge term, a fold has several solutions that differ on its validation rows. {prf:ref}`thm-augmented` bounds the smallest of their errors, which may be below the error of the solution computed. The code handles equal columns by tying them ({prf:ref}`lem-cv-ties`), but not other dependent columns, such as one that is the mean of two others.
# - Unpenalised columns predict some training rows perfectly, so their coefficients would be infinite, and a validation row's loss depends on how large we make them. This happens if that row contradicts the perfect prediction, or has only a tiny value in those columns.
# - Rounding error keeps the bound too low.
#
# The table shows the first cause.
# It gives one search on the gasoline data, and the same search with its budget cut to two thirds and to half of the solves that it needed.

# %% tags=["hide-input"]
net = refit(SafeElasticNetCV(cv=shuffled_folds(gasoline, seed)), gasoline)
cases = {
    "Elastic Net, gasoline": net,
    "two thirds of the solves": refit(net, gasoline, max_solves=2 * net.n_solves_ // 3),
    "half of the solves": refit(net, gasoline, max_solves=net.n_solves_ // 2),
}
glue_table("cases", [{"fit": name, **summary(fit)} for name, fit in cases.items()])

# %% [markdown]
# ```{glue:md} cases
# :format: myst
# ```
#
# The search looks at the most promising cells first, so a search that is cut short has often found a good penalty already.
# It lacks only the proof: the overall bound is the least of the cells' bounds, so a single cell that is still wide keeps it low.
#
# ## The proofs do not cover floating point
#
# The theorems are about real numbers, and the code uses doubles, with no interval arithmetic.
# It lowers every bound by a relative {glue:text}`rounding:g`, which is a margin and not a proof.
# In {prf:ref}`thm-cv-lower-bound` the numerator is divided by a small $\tau$, which magnifies its rounding error.
# So the code first lowers the numerator by a small multiple of the rounding error of the training objective.
# Tolerances also decide when two kinks coincide, when columns are equal or dependent, and when a dual point counts as feasible.
# Columns that are almost, but not exactly, dependent strain the tolerances most, as does an error near zero.
# The comparisons with an independent solver in {ref}`exact_cv`, {ref}`certified_cv` and {ref}`several_parameters` are evidence that the margin suffices there.
#
# ## What to take away
#
# - The certificate rules out the error of searching badly, but not the statistical error of cross-validation itself.
# - A 100-point grid is nearly as good if its range is right and its solves are accurate. A certified fit checks the accuracy of its solves, and tells you when the best penalty is at the edge of its range.
# - An uncertified fit need not be wrong. We only know less about it.
#
# ## Exercise
#
# Run `stopwise run certificate_worth -p noise 1.0`.
# How much does the default range, which can widen, now gain over three fixed decades?
#
# ```{admonition} Solution
# :class: dropdown
#
# Nothing.
# With that much noise the minimum lies inside the first three decades, so the range is not widened.
# The two panels under "It covers one range" now show the same fit, and the ratio of their errors in the caption is 1.
# ```
#
# ## Further reading
#
# The nearest work to Part III is that of {cite:t}`shibagaki2015`, who bound the cross-validation error of ridge-penalised classifiers from below over a range of penalties.
# {cite:t}`burn2025` computes the leave-one-out curve of the Lasso exactly.
# {cite:t}`corywright2023` use bounds on the cross-validation error to tune sparse ridge regression.
# {cite:t}`ye2023` treat tuning as one optimisation problem inside another.
