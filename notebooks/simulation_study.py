# %% [markdown]
# (simulation_study)=
# # Five methods on six signals
#
# The theorems of the earlier chapters give rates, with constants that are large or unknown.
# So they do not tell us how well early stopping works at a size that one meets in practice.
# In this chapter we measure how much accuracy it gives up, compared with the best step of OMP and with methods that compute far more.

# %% tags=["parameters"]
n = 1000
p = 1000
steps = 200  # the long path, for HDAIC and the oracles
c_discrepancy = 1.0  # lambda0 is sqrt(c log p / n)
c_two_step = 0.5
runs = 100
seed = 0

# %% tags=["hide-input"]
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.simulation_study import (
    CONTROLS,
    compare,
    medians,
    method_rows,
    plot_efficiencies,
)
from stopwise.studies.checks import Claim
from stopwise.studies.simulation import COMPARED, Study

glue_values(n=n, p=p, steps=steps, runs=runs, c_discrepancy=c_discrepancy, c_two_step=c_two_step)

# %% [markdown]
# ## The setting
#
# The comparison follows that of {cite:t}`stankewitz2024`.
# Its sizes, signals and score are modelled on the EarlyStopping package {cite:p}`ziebell2025`, and the constants below are this book's settings.
#
# There are {glue:text}`n` rows and {glue:text}`p` columns.
# The design and the noise are standard normal, and no method fits an intercept.
# Each of the {glue:text}`runs` runs draws one design, which the six signals share, and fresh noise for each signal.
#
# In three of the signals, the coefficient $\beta_j^*$ decays like $j^{-3}$, $j^{-2}$ or $j^{-1}$.
# The other three are sparse, with $s = 15$, $60$ or $90$ non-zero coefficients in three equal blocks of heights $1$, $1/2$ and $1/4$.
# All are scaled to $\lVert \beta^* \rVert_1 = 10$, so a larger $s$ means smaller coefficients.
#
# We compare five methods.
# Those that estimate the noise use the scaled Lasso with the penalty level $\lambda_0 = \sqrt{c \log(p) / n}$, and a smaller $c$ gives a lower estimate.
# The threshold's constant $C_\tau$ is 0 throughout.
#
# 1. **Discrepancy, true noise:** the rule {eq}`eq-discrepancy` with $\hat\sigma^2 = \lVert \varepsilon \rVert_n^2$, which only a simulation knows.
# 2. **Discrepancy:** the same rule with the scaled Lasso at $c$ = {glue:text}`c_discrepancy:g`.
# 3. **Two-step:** the rule of {prf:ref}`thm-two-step`, with $C_{\mathrm{AIC}} = 2$ and the scaled Lasso at $c$ = {glue:text}`c_two_step:g`. It stops as the discrepancy rule does, and then steps back to the best earlier step by Akaike's criterion.
# 4. **HDAIC**, the high-dimensional Akaike criterion {cite:p}`ing2020`: it computes all {glue:text}`steps` steps of a long path, and keeps the step $m$ that minimises $r_m^2 (1 + 2 m \log(p) / n)$.
# 5. **Cross-validated Lasso:** the penalty is chosen by five-fold cross-validation on exact Lasso paths.
#
# These constants lie outside the hypotheses of {prf:ref}`thm-oracle-inequality` and {prf:ref}`prp-noise`.
# This chapter is evidence about practice, and tests neither result.
#
# We score a fit $\hat F$ by its *relative efficiency*, which is the error of the best step of OMP divided by the fit's own error:
#
# $$
# \frac{\min_m \lVert \hat F^{(m)} - f^* \rVert_n}{\lVert \hat F - f^* \rVert_n} .
# $$
#
# Higher is better, and a rule that finds the best step scores 1.
# No step of OMP can score more, but the Lasso can, because its fit is not one of those steps.
#
# ## The experiment
#
# **The check:** on each of the six signals, the two-step rule's median efficiency is at least 0.75.
# **The controls** are versions of that rule with one mistake each, and they should fail the check.
# They leave out the step back, halve or double the penalty $C_{\mathrm{AIC}}$, or double the $c$ of the noise estimate.

# %%
study = Study(n, p, steps, c_discrepancy, c_two_step)
scores = compare(study, runs=runs, seed=seed)

# %% tags=["hide-input"]
efficiency, columns = medians(scores, "efficiency"), medians(scores, "columns")
signals = list(efficiency.columns)
glue_figure("decaying", plot_efficiencies(scores, signals[:3], COMPARED))
glue_figure("sparse", plot_efficiencies(scores, signals[3:], COMPARED))
glue_table("efficiency", method_rows(efficiency, COMPARED, ".2f"))
lasso, hdaic = (scores["method"] == name for name in ("lasso-cv", "hdaic"))
glue_values(
    samples=lasso.sum(),
    interior=(~scores["at_edge"][lasso]).sum(),
    cut_off=scores["at_edge"][~lasso & ~hdaic].sum(),
    runaway=scores["at_edge"][hdaic].sum(),
    runaway_dense=scores["at_edge"][hdaic & (scores["signal"] == "s=90")].sum(),
    worst_true=efficiency.loc["true-noise"].min(),
    worst_two_step=efficiency.loc["two-step"].min(),
    worst_hdaic=efficiency.loc["hdaic"].min(),
    worst_lasso=efficiency.loc["lasso-cv"].min(),
    best_lasso=efficiency.loc["lasso-cv"].max(),
    sparse_efficiency=efficiency.at["discrepancy", "s=15"],
    sparse_stop=columns.at["discrepancy", "s=15"],
    sparse_best=columns.at["oracle", "s=15"],
    dense_efficiency=efficiency.at["discrepancy", "s=90"],
    early=columns.at["discrepancy", "s=90"],
    later=columns.at["two-step", "s=90"],
    best=columns.at["oracle", "s=90"],
)
claim = Claim(
    "two-step-six-signals",
    "On each of the six signals, the two-step rule's error is typically within 4/3 of the best step's.",
    "The lowest of the six median relative efficiencies is at least 0.75.",
    at_least=0.75,
)
claim.check(efficiency.loc["two-step"].min())
for mistake in CONTROLS:
    claim.control(efficiency.loc[mistake].min(), mistake)

# %% [markdown]
# ```{glue:figure} decaying
# :name: fig-study-decaying
# :alt: Box plots of five methods on three decaying signals. The four stopping rules lie near one. The Lasso lies well below them on the fastest decay and catches up on the slowest.
#
# On decaying signals, every stopping rule comes close to the best step.
# Boxes span the quartiles, and whiskers reach at most 1.5 box lengths further.
# The symbols along the bottom only name the methods.
# ```
#
# ```{glue:figure} sparse
# :name: fig-study-sparse
# :alt: Box plots of five methods on three sparse signals. The discrepancy rule with estimated noise lies well below the same rule with the true noise, and the two-step rule recovers much of the gap.
#
# On sparse signals, the discrepancy rule loses much of its efficiency when it has to estimate the noise.
# The two-step rule recovers most of that loss.
# ```
#
# The table gives the median relative efficiency of each method (rows) on each signal (columns).
#
# ```{glue:md} efficiency
# :format: myst
# ```
#
# With the true noise level, the discrepancy rule's lowest median is {glue:text}`worst_true:.2f`.
# It does least well on fast decay, where the best fit has so few columns that one step too many is costly.
# The two-step rule's lowest median is {glue:text}`worst_two_step:.2f`, and that of HDAIC, which reads the whole path, is {glue:text}`worst_hdaic:.2f`.
#
# ## Where early stopping loses
#
# With the estimated noise level, the discrepancy rule's median falls to {glue:text}`sparse_efficiency:.2f` at $s = 15$, and to {glue:text}`dense_efficiency:.2f` at $s = 90$.
# The next table shows why.
# It gives the median number of columns that each method keeps, which for OMP is the number of steps and for the Lasso is the number of non-zero coefficients.
# Its first two rows need the true signal: the best step has the least error, and the balanced oracle is the first step whose squared bias is at most its stochastic error.

# %% tags=["hide-input"]
glue_table("columns", method_rows(columns, ["oracle", "balanced-oracle", *COMPARED], "g"))

# %% [markdown]
# ```{glue:md} columns
# :format: myst
# ```
#
# The scaled Lasso shrinks the large coefficients and mistakes the small ones for noise ({ref}`noise_estimation`).
# So it overestimates the noise, and the discrepancy rule stops too early.
# At $s = 15$ the rule stops at step {glue:text}`sparse_stop:g`, only just short of the best step, {glue:text}`sparse_best:g`.
# That small miss is costly, because the best step is the true model and has a very small error, while each column left out is far above the noise.
#
# At $s = 90$ the miss is much larger, but the columns left out are small: the rule stops at step {glue:text}`early:g`, where the best step is {glue:text}`best:g`.
# The two-step rule keeps step {glue:text}`later:g`, which is still too early.
# It can step back from a stop that came too late, but it cannot go forward from one that came too early.
#
# The Lasso's medians range from {glue:text}`worst_lasso:.2f` to {glue:text}`best_lasso:.2f`.
# Its shrinkage hurts when a few coefficients are large, and helps when many are near the noise.
# In the second case the Lasso is as accurate as the best step of OMP, which no stopping rule can beat, but it uses many more columns.
#
# ### Were the searches long enough?
#
# The comparison would be unfair if a method's search ended before its best choice.
# Small penalties take the Lasso the longest to solve, so `SafeLassoCV` first searches only down to $\alpha = 0.4 \sqrt{\log(p) / n}$.
# If the minimum lies at that low end, we halve the low end and search again, at most four times.
# The final choice lies above the low end in {glue:text}`interior` of {glue:text}`samples` samples.
# For OMP, we count how often an oracle or an early-stopping rule reached the end of the {glue:text}`steps` steps, and the count is {glue:text}`cut_off`.
#
# HDAIC chooses the very last step in {glue:text}`runaway` samples, {glue:text}`runaway_dense` of them at $s = 90$.
# A longer path would not help: its criterion is a multiple of $r_m^2$, and so falls to 0 as the fit becomes exact.
# So the length of the path is itself a tuning constant of HDAIC.
#
# ## What to take away
#
# - With the true noise level, stopping early loses only a modest amount of accuracy. The large losses, on the sparse signals, come from the noise estimate.
# - The two-step rule repairs much of that loss, but HDAIC and the Lasso have higher medians on the densest signal.
# - The columns here are independent, the noise has variance 1, and $p = n$. The constants that work here should not be used as defaults for other data.
#
# The next chapter measures {ref}`what each method costs <simulation_timing>`.
#
# ## Exercise
#
# The two-step rule differs from the discrepancy rule in two ways: a smaller $\lambda_0$, and the step back.
# Give the discrepancy rule the smaller $\lambda_0$ too.
# What is left for the step back to do?
#
# ```console
# stopwise run simulation_study --profile quick -p c_discrepancy 0.5
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# Compare the rows "discrepancy" and "two-step" of the two tables.
# On $s = 60$ and $s = 90$ their efficiencies now nearly agree, so on those signals the two-step rule's advantage came from $\lambda_0$.
# On $j^{-3}$, $j^{-2}$ and $s = 15$ the noise estimate is now too low, so the discrepancy rule runs well past the best step and its efficiency is poor.
# The two-step rule stops at the same place, but then steps back, and this is what makes the smaller $\lambda_0$ safe.
# ```
