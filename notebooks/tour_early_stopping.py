# %% [markdown]
# # Stop when only noise is left
#
# Orthogonal matching pursuit (OMP) builds a linear model one column at a time.
# Each step adds the column most correlated with the residual, and refits by least squares.
# Too few steps miss part of the signal, and too many fit the noise.
# Can we tell when to stop, without first computing the steps that we will throw away?

# %% tags=["parameters"]
n = 1000
p = 1000
steps = 100  # how far to look for the best step
runs = 20
splits = 20
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise import EarlyStoppedOMP, SafeLassoCV, omp_path
from stopwise.datasets import load_gasoline
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.tour_early_stopping import (
    medians,
    plot_errors,
    plot_spectra,
    plot_stop,
)
from stopwise.studies.checks import Claim
from stopwise.studies.comparison import efficiencies, holdout_errors
from stopwise.studies.models import Model, gamma_sparse, s_sparse
from stopwise.studies.risks import empirical_risks

glue_values(n=n, p=p, steps=steps, runs=runs, splits=splits)

# %% [markdown]
# ## The rule
#
# The response $y$ is a true signal $f^*$ plus noise $\varepsilon$, observed on $n$ rows of $p$ columns.
# Write $\hat F^{(m)}$ for the fit after $m$ steps, and $\lVert a \rVert_n^2$ for the mean of the squared entries of a vector $a$.
# Even the true signal leaves a residual, namely the noise.
# A fit whose residual is smaller than that must have absorbed some of the noise.
# The *discrepancy rule* therefore stops at the first step $\tau$ whose mean squared residual $r_m^2$ has fallen to $\hat\sigma^2$, an estimate of the *noise level* $\lVert \varepsilon \rVert_n^2$:
#
# $$
# \begin{aligned}
# r_m^2 &= \lVert y - \hat F^{(m)} \rVert_n^2, \\
# \tau &= \min \bigl\{ m \ge 0 : r_m^2 \le \hat\sigma^2 \bigr\}.
# \end{aligned}
# $$
#
# The estimate comes from one fit of the scaled Lasso {cite:p}`sunzhang2012`, a version of the Lasso that estimates the coefficients and the noise level together.
# {cite:t}`stankewitz2024` proves conditions under which the error of such a rule shrinks at the best possible rate as $n$ grows.
# This tour shows the rule at work, and the proofs begin in {ref}`omp`.
#
# We simulate {glue:text}`n` rows of {glue:text}`p` standard normal columns, with standard normal noise.
# The coefficient of column $j$ is proportional to $j^{-2}$, so every column matters, but only a few matter much.

# %%
decaying = Model(n, gamma_sparse(p, 2))
sample = decaying.draw(np.random.default_rng(seed))

model = EarlyStoppedOMP(rule="discrepancy").fit(sample.X, sample.y)

# %% tags=["hide-input"]
title = f"simulated, $j^{{-2}}$ signal ({n} x {p})"
longer = omp_path(sample.X, sample.y, max_iter=4 * model.n_iter_)
glue_figure("stop", plot_stop(longer.residuals, model.noise_variance_, model.n_iter_, title=title))
glue_values(tau=model.n_iter_, estimate=model.noise_variance_)
glue_values(noise=sample.noise_level)

# %% [markdown]
# ```{glue:figure} stop
# :name: fig-tour-stop
# :alt: The mean squared residual falls steeply for a few steps, crosses a horizontal line at the estimated noise level, and is almost flat afterwards.
#
# The rule stops after {glue:text}`tau` steps, when the residual reaches the estimated noise level.
# The dotted steps were computed only for this figure.
# ```
#
# The estimate is {glue:text}`estimate:.2f`, and the true mean square of the noise is {glue:text}`noise:.2f`.
# The residual is so flat near that level that a small error in the estimate moves the stop by several steps.
#
# ## How good is the stop?
#
# The scaled Lasso shrinks its coefficients, so it tends to overestimate the noise, and the rule tends to stop early.
# The *two-step rule* stops late on purpose, and then steps back.
# It gives the scaled Lasso a smaller penalty, which lowers the noise estimate and so delays the stop $\tau$.
# It then goes back to the step $m \le \tau$ that minimises $r_m^2 + 2 \hat\sigma^2 m \log(p) / n$, which is the residual plus a charge for each column.

# %%
rules = {
    "discrepancy": EarlyStoppedOMP(rule="discrepancy"),
    "two-step": EarlyStoppedOMP(rule="two-step"),
}

# %% tags=["hide-input"]
kept = {name: len(rule.fit(sample.X, sample.y).selected_) for name, rule in rules.items()}
path = omp_path(sample.X, sample.y, max_iter=steps)
errors = np.sqrt(empirical_risks(path, sample, fit_intercept=True).risk)
glue_figure("errors", plot_errors(errors, kept, title=title))
glue_values(best=errors.argmin(), kept=kept["two-step"], computed=rules["two-step"].n_iter_)

# %% [markdown]
# ```{glue:figure} errors
# :name: fig-tour-errors
# :alt: The error against the step falls sharply to a minimum and then climbs slowly. Markers for the two rules lie at or shortly before the minimum.
#
# The error is the distance from the fit to the true signal, which only a simulation can show.
# It is smallest at step {glue:text}`best`.
# The discrepancy rule keeps step {glue:text}`tau`.
# The two-step rule computes {glue:text}`computed` steps and keeps step {glue:text}`kept`.
# ```
#
# One sample can be lucky, so we draw {glue:text}`runs` more.
# A rule's *relative efficiency* is the smallest error in the first {glue:text}`steps` steps divided by the error at the step that the rule keeps, so 1 is perfect.
# We check that the two-step rule's median efficiency is at least 0.8.
# A check in this book comes with a *control*, a deliberately wrong variant that has to fail it.
# Here the control is the same rule without the step back.

# %%
control = EarlyStoppedOMP(rule="two-step", c_aic=0.0)
study = {"steps": steps, "runs": runs, "seed": seed}
scores = efficiencies(rules | {"no step back": control}, decaying, **study)

# %% tags=["hide-input"]
glue_table("decaying", medians(scores, "relative efficiency"))
claim = Claim(
    "two-step-near-best",
    "On the $j^{-2}$ signal, the two-step rule's error is typically within 1.25 times the best step's.",
    "The median relative efficiency over the runs is at least 0.8.",
    at_least=0.8,
)
claim.check(np.median(scores["two-step"].score))
claim.control(np.median(scores["no step back"].score), "no step back")

# %% [markdown]
# The table gives each rule's median efficiency over the runs, and the median number of columns that it keeps.
# Without the step back, the late stop keeps too many columns.
#
# ```{glue:md} decaying
# :format: myst
# ```
#
# ## Where it loses
#
# The rules are only as good as the noise estimate.
# When a signal is spread over many small coefficients, the scaled Lasso mistakes much of it for noise.
# The coefficients of the next signal have the same sum as before, but it is shared more evenly.
# The nonzero ones form three blocks of equal length, whose values are in the ratio $1 : 1/2 : 1/4$.

# %%
spread = Model(n, s_sparse(p, 60))
scores = efficiencies(rules, spread, **study)

# %% tags=["hide-input"]
glue_table("spread", medians(scores, "relative efficiency"))
few = np.median(scores["discrepancy"].columns)
glue_values(support=np.count_nonzero(spread.beta), few=few)

# %% [markdown]
# ```{glue:md} spread
# :format: myst
# ```
#
# These are again medians over the runs.
# The discrepancy rule stops after {glue:text}`few:g` steps, although the signal has {glue:text}`support` columns.
# The two-step rule keeps more columns, and its efficiency is much higher.
#
# ## Octane from a spectrum
#
# The gasoline data {cite:p}`kalivas1997` ask us to predict a fuel's octane number from its near-infrared spectrum.
# There are far more wavelengths than samples, and neighbouring wavelengths are nearly copies of each other.

# %%
gasoline = load_gasoline()
model = EarlyStoppedOMP(rule="discrepancy").fit(gasoline.X, gasoline.y)

# %% tags=["hide-input"]
glue_figure("spectra", plot_spectra(gasoline, model.selected_, method="discrepancy"))
glue_values(bands=len(model.selected_), wavelengths=gasoline.X.shape[1], octane_sd=gasoline.y.std())

# %% [markdown]
# ```{glue:figure} spectra
# :name: fig-tour-spectra
# :alt: Sixty almost identical spectra with peaks near 1200, 1400 and 1700 nanometres. A few vertical lines mark the selected wavelengths.
#
# The rule keeps {glue:text}`bands` of {glue:text}`wavelengths` wavelengths.
# It has to choose among wavelengths that are nearly copies of each other, so the exact choice is not a finding about the chemistry.
# ```
#
# The true signal is unknown here, so we fit on a random four fifths of the samples and measure the prediction error on the remaining fifth.
# We repeat this for {glue:text}`splits` random splits.
# For comparison we fit the Lasso, with its penalty chosen by five-fold cross-validation within the training samples.

# %%
lasso = SafeLassoCV()
methods = {"discrepancy": model, "cross-validated Lasso": lasso}
scores = holdout_errors(methods, gasoline, splits=splits, seed=seed)

# %% tags=["hide-input"]
glue_table("gasoline", medians(scores, "root mean squared error"))
glue_values(lasso_wins=np.sum(scores["cross-validated Lasso"].score < scores["discrepancy"].score))

# %% [markdown]
# ```{glue:md} gasoline
# :format: myst
# ```
#
# The table gives medians over the splits.
# Both errors are small beside the standard deviation of the octane numbers, which is {glue:text}`octane_sd:.2f`.
# The Lasso predicts better in {glue:text}`lasso_wins` of the {glue:text}`splits` splits, and uses more columns.
#
# ## What to take away
#
# - With a good estimate of the noise, the residuals alone say when to stop.
# - An estimate that is too high stops the fit too early, so the two-step rule starts from a low estimate and then steps back.
# - Early stopping gives a small model from one short run. If prediction is all that counts, try the cross-validated Lasso too.
#
# ## Exercise
#
# Both rules lost efficiency on the signal with many small coefficients.
# Do four times as many rows cure that loss?
#
# ```console
# stopwise run tour_early_stopping -p n 4000
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# No.
# Compare the new table under "Where it loses" with the one on this page.
# Both rules keep more columns, but still fewer than the signal has.
# Their relative efficiency even falls, because the extra rows help the best step more than they help the rules.
# ```
