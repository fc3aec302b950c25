# %% [markdown]
# (two_step)=
# # Stop late, then step back
#
# The discrepancy rule needs a noise estimate that is neither too high nor too low.
# The two errors are not alike.
# A rule that stops too early never computes the good models, but one that stops too late has passed through them all.
# Can we go back and pick one, and so make an underestimate harmless?

# %% tags=["parameters"]
sizes = [250, 500, 1000, 2000]  # values of n
variances = [0.0625, 0.25, 1, 4]  # values of sigma^2
gammas = [1.25, 3]
factors = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5]
c_aic = 5.0  # in units of sigma^2
dense = 60  # the number of nonzero coefficients of the dense signal
runs = 20
sparse_runs = 80  # the risk of a sparse signal varies more from run to run
seed = 0

# %% tags=["hide-input"]
from math import log

import pandas as pd

from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.adaptation import Decaying, Discrepancy, Sparse, Told, grid, stopped_risks
from stopwise.studies.checks import Claim
from stopwise.studies.exponents import Sweep, exponent_rows
from stopwise.studies.figures import plot_medians, plot_ratios
from stopwise.studies.noise import Lasso

glue_values(runs=runs, sparse_runs=sparse_runs, few_runs=runs // 3, c_aic=c_aic, dense=dense)
glue_values(smallest=min(sizes), largest=max(sizes))

# %% [markdown]
# ## The rule
#
# The *two-step rule* has two stages.
# The first stage is the discrepancy rule {eq}`eq-discrepancy`, which stops at $\tau$.
# The second stage, which we call the *step back*, looks over the residuals that are already computed.
# It keeps the step that minimises an Akaike information criterion (AIC), which is the residual plus a penalty for each column:
#
# $$
# \begin{aligned}
# \tau_{\text{two-step}} &= \operatorname*{argmin}_{m \le \tau} \mathrm{AIC}(m), \\
# \mathrm{AIC}(m) &= r_m^2 + C_{\mathrm{AIC}}\, m L,
# \end{aligned}
# $$ (eq-two-step)
#
# where $L = \log(p) / n$, and the constant $C_{\mathrm{AIC}}$ sets the size of the penalty.
# If the residuals never reach the threshold, $\tau = \infty$ and the minimum is over the whole path.
# The step back needs no further step of OMP.
# The criterion of {cite:t}`ing2020` is similar, but is minimised over a long path whose length is fixed in advance.
#
# ## The theorem
#
# We assume {prf:ref}`asm-subgaussian-errors`, {prf:ref}`asm-sparse`, {prf:ref}`asm-design` and {prf:ref}`asm-covariance`.
# Recall the balance $m^*$ of {eq}`eq-balance`, at which the bias and the stochastic error are comparable, and the rate $\mathcal{R}$ of {eq}`eq-rate`, which is their size there.
# The theorem also refers to $\tilde m_G$, the first step at which the bias is small, where $G$ is a constant.
# For an $s$-sparse signal this is the first step that has the whole support, and for a $\gamma$-sparse one it is the first step whose population bias satisfies $B_m^2 \le G \mathcal{R}$.
# The slides use $\tilde m_G$ without defining it; our definition is (3.2) of the preprint, which we know only {ref}`at second hand <preprint-numbers>`.
#
# The theorem says that stopping too late does no harm to the model that is kept.
# A late stop has passed a good model on its way.
# On average along the path, a column that fits only noise lowers the residual by at most $4 \bar\sigma^2 L$.
# If the penalty for each column is larger than that, such columns raise the criterion, and its minimum lies at a model that is about as good as the one that was passed.
#
# ```{prf:theorem} The two-step rule
# :label: thm-two-step
#
# Under these assumptions, fix $C_{\mathrm{Noise}}$, and suppose that with probability tending to one
#
# $$
# \hat\sigma^2 \le \lVert \varepsilon \rVert_n^2 + C_{\mathrm{Noise}}\, \mathcal{R}.
# $$
#
# Fix any $c \ge 0$ and any $C > 4$, and let $C_\tau = c\, \bar\sigma^2$ and $C_{\mathrm{AIC}} = C \bar\sigma^2$.
# Then there is a $G$, free of $n$, $p$, $s$ and $\bar\sigma$, such that with probability tending to one $\tau_{\text{two-step}} \lesssim m^*$ and
#
# $$
# \lVert \hat F^{(\tau_{\text{two-step}})} - f^* \rVert_{L^2}^2 \le G\, \mathcal{R}.
# $$
#
# Moreover $\tau_{\text{two-step}} \ge \tilde m_G$, provided that in the $s$-sparse case the nonzero coefficients are at least $\underline\beta$ in size, with $\mathcal{R} / \underline\beta^2 \to 0$.
# ```
#
# Unlike {prf:ref}`thm-adaptation`, this asks for no lower bound on $\hat\sigma^2$, and it allows $C_\tau = 0$.
# The theorem is due to {cite:t}`stankewitz2024`, and is Theorem 5.1 of the {ref}`preprint <preprint-numbers>`.
# The talk states it for $C_{\mathrm{AIC}}$ a large enough multiple of $\bar\sigma^2 + \rho^4$.
# The threshold $4 \bar\sigma^2$ is what the proof below needs, and we do not claim that it is the smallest.
# The proof also holds if $c$ and $C$ depend on the data, as long as both stay bounded and $C$ stays a fixed distance above 4.
# So with the estimate of {prf:ref}`prp-noise`, $C_{\mathrm{AIC}}$ may be $\hat\sigma^2$ times any fixed number above $4 C_\sigma^2$, where $C_\sigma = 1$ for Gaussian noise of constant variance.
#
# ```{prf:proof}
# We work on the event of {prf:ref}`lem-good-event`, with the excess residual $u_m = r_m^2 - \lVert \varepsilon \rVert_n^2$ and $a_m = 4 \bar\sigma^2 (m + 1)\, L$.
# Write $t = \tau_{\text{two-step}}$, and recall that $\mathcal{R} \le \bar\sigma^2 m^* L \lesssim \mathcal{R}$.
#
# *The first stage passes a good model.* Let $k = \min(\tau, m^*)$.
# If $k = m^*$, then $u_k \lesssim \mathcal{R}$ by {prf:ref}`lem-linear-steps`.
# Otherwise the rule stopped at $k < m^*$, so
#
# $$
# u_k \le C_{\mathrm{Noise}} \mathcal{R} + c\, \bar\sigma^2 m^* L \lesssim \mathcal{R}.
# $$
#
# Only the upper bound on $\hat\sigma^2$ was used.
#
# *The step back finds one as good.* Since $\mathrm{AIC}(t) \le \mathrm{AIC}(k)$ and $\bar\sigma^2 k L \lesssim \mathcal{R}$, there is a constant $C_1$ with
#
# $$
# u_t + C \bar\sigma^2 t L \le C_1 \mathcal{R}.
# $$
#
# *The penalty outgrows the noise.* This is the key to the proof.
# By {prf:ref}`lem-excess-residual`, $u_t \ge -a_t$, however long the path is.
# Hence
#
# $$
# (C - 4)\, \bar\sigma^2 t L \le C_1 \mathcal{R} + 4 \bar\sigma^2 L \lesssim \mathcal{R},
# $$
#
# so $t \lesssim m^*$.
# The same lemma now bounds the risk by $4 u_t + 8 a_t \le G \mathcal{R}$.
#
# *The lower bound on $t$.* The bias $B_t^2$ is at most the risk, which settles the $\gamma$-sparse case.
# A fit that misses a column of the support has risk at least $c_\lambda \underline\beta^2$, and this exceeds $G \mathcal{R}$ for large $n$.
# ```
#
# The theorem bounds the step that is kept, and not the number $\tau$ of steps computed.
# With $\hat\sigma^2 = 0$ and $C_\tau = 0$, the first stage runs to the end of the path, which for a design of rank $n$ is an exact fit.

# %% [markdown]
# ## An estimate that never improves
#
# We use the method of {ref}`population_risk`, with its independent and correlated laws and its decaying and sparse signals.
# Each sweep varies one quantity, and compares the slope on logarithmic axes, the fitted exponent, with the theory's.
# The rule's noise estimate is 80% of the true level at every $n$, and it has $C_\tau = 0$ and $C_{\mathrm{AIC}}$ = {glue:text}`c_aic:g` $\sigma^2$.
# Here $\bar\sigma^2$ is the variance $\sigma^2$, so **the theorem as proved above covers both constants**.
# The talk's version asks only for a "large enough" $C_{\mathrm{AIC}}$, so it does not say whether a given number is covered.
#
# For the decaying signals, $n$ runs from {glue:text}`smallest` to $p$ = {glue:text}`largest`, with {glue:text}`runs` runs.
# The sparse signal has $s = 6$, half as many rows and columns, and {glue:text}`sparse_runs` runs.
# Its coefficients are large enough to be found at every $n$.
# Otherwise the risk would drop sharply at the $n$ where they are first found, and the slope would not measure the rate.
#
# **The checks:** every fitted exponent is within 0.15 of the theory's for the step that is kept, and within 0.25 for the risk.
# Each control breaks one part of the theorem.
# The first has no step back.
# The second has Akaike's original penalty $2 \sigma^2 m / n$, which lacks the factor $\log p$.
# The third has an estimate that is 20% too high.
# No experiment here tests the condition $C_{\mathrm{AIC}} > 4 \bar\sigma^2$, which is sufficient but may not be necessary.
#
# In the code, `Told(factor=...)` tells the rule that multiple of the true noise level, and `c_aic` adds the step back.
# The same runs also try the scaled Lasso's estimate, `Lasso(2.25)`, for the next section.

# %%
low = Told(factor=0.8)
rules = {
    "two-step": Discrepancy(low, c_aic=c_aic),
    "no step back": Discrepancy(low),
    "Akaike's penalty": Discrepancy(low, c_aic=2 / log(max(sizes))),
    "20% too high": Discrepancy(Told(factor=1.2), c_aic=c_aic),
}
whole = {"c = 2.25": Discrepancy(Lasso(2.25), c_aic=c_aic)}

# %%
decaying = [Decaying(gamma) for gamma in gammas]
halves = [n // 2 for n in sizes]
large = grid(sizes, [max(sizes)], decaying)
small = grid(halves, [max(halves)], [Sparse(6)])
study = {"runs": runs, "seed": seed}
tables = [
    stopped_risks(rules | whole, large, **study),
    stopped_risks(rules, small, runs=sparse_runs, seed=seed),
]
by_n = Sweep(pd.concat(tables), "n")

# %% tags=["hide-input"]
risk = Claim(
    "two-step-rate",
    "The two-step rule attains the rate even if the noise level is underestimated.",
    "No fitted exponent of the population risk is more than 0.25 from that of the rate.",
    at_most=0.25,
)
stop = Claim(
    "two-step-stop",
    "The step that the two-step rule keeps follows $m^*$.",
    "No fitted exponent of the step kept is more than 0.15 from that of $m^*$.",
    at_most=0.15,
)
for claim, y in [(risk, "risk"), (stop, "stop")]:
    claim.check(by_n.miss(y, "two-step"), "80% of the noise level, against n")
    for broken in ("no step back", "Akaike's penalty"):
        claim.control(by_n.miss(y, broken), broken)
risk.control(by_n.miss("risk", "20% too high"), "20% too high")

curves = {"no step back": "discrepancy", "20% too high": "control", "two-step": "two-step"}
glue_figure("ratios", plot_ratios(by_n, "risk", curves, xlabel="rows $n$"))
glue_table("stops", exponent_rows({"n": by_n}, "stop", "two-step"))
glue_table("risks", exponent_rows({"n": by_n}, "risk", "two-step"))

# %% [markdown]
# ```{glue:figure} ratios
# :name: fig-two-step-ratios
# :alt: One panel for each signal. The risk divided by the rate is roughly flat in n for the two-step rule, and climbs without the step back. With the overestimate it climbs for the decaying signals.
#
# The population risk divided by the rate, for each signal; a flat curve agrees with the theorem.
# The step back restores the rate when the estimate is too low, but cannot repair an estimate that is 20% too high.
# For the sparse signal that overestimate is too small to make the rule miss a coefficient, so its curve is hidden behind the two-step rule's.
# Curves are medians under the independent law, and bands span the quartiles.
# ```
#
# The first table gives the exponents in $n$ of the step that is kept, with one row for each signal.
# The column "theory" is the exponent of $m^*$, and the last two columns are the fitted exponents under the two laws, each with its standard error.
#
# ```{glue:md} stops
# :format: myst
# ```
#
# The second table compares the exponents of the population risk with those of the rate.
#
# ```{glue:md} risks
# :format: myst
# ```
#
# ## The whole procedure
#
# Now the estimate comes from the scaled Lasso, with $\lambda_0 = \sqrt{c \log(p) / n}$, and the other constants are unchanged.
# Here $c$ is the constant of the scaled Lasso, as in {ref}`noise_estimation`, and not the $c$ of the theorem above.
# {prf:ref}`prp-noise` allows $c = 2.25$, which we included in the sweep over $n$.
# A smaller $c$ can only lower the estimate, and the theorem needs only an upper bound on the estimate, so **the theory covers the two-step procedure for every $c > 0$**.
# We therefore try both $c = 2.25$ and $c = 1/2$ in a sweep over $\sigma^2$, with $n = p = 1000$ and {glue:text}`few_runs` runs.
# The tolerances are the same as before, and the control is $c = 1/2$ without the step back.
# The procedure uses the true $\sigma^2$ only to set $C_{\mathrm{AIC}}$.
#
# A last check takes a faint sparse signal, with $s = 8$ coefficients equal to 0.6, again at $n = p = 1000$.
# **At least 90% of the runs must keep the whole support, and at most $2s$ columns.**
# This must hold for both values of $c$, and for 80% of the true noise level.
# One control has no step back, and the other has an estimate that is 50% too high.

# %%
whole |= {"c = 1/2": Discrepancy(Lasso(0.5), c_aic=c_aic)}
wrong = {"no step back": Discrepancy(Lasso(0.5))}
cases = grid([1000], [1000], decaying, variances)
table = stopped_risks(whole | wrong, cases, runs=runs // 3, seed=seed)
by_variance = Sweep(table, "variance")

wrong = {
    "no step back": Discrepancy(low),
    "50% too high": Discrepancy(Told(factor=1.5), c_aic=c_aic),
}
kept = whole | {"80% of the noise level": rules["two-step"]}
cases = grid([1000], [1000], [Sparse(8, height=0.6)])
faint = stopped_risks(kept | wrong, cases, **study)

# %% tags=["hide-input"]
for claim, y in [(risk, "risk"), (stop, "stop")]:
    claim.check(by_n.miss(y, "c = 2.25"), "scaled Lasso, against n")
    claim.check(by_variance.miss(y, *whole), "scaled Lasso, against the variance")
stop.control(by_variance.miss("stop", "no step back"), "c = 1/2 and no step back")

complete = faint.eval("missed == 0 and stop <= 2 * s").groupby(faint.rule).mean()
support = Claim(
    "two-step-support",
    "The two-step rule keeps the whole support of a sparse signal, and few other columns.",
    "At least 90% of the runs miss no column of the support, and keep at most $2s$ columns.",
    at_least=0.9,
)
support.check(complete[list(kept)].min(), "the worst of the three estimates")
for broken in wrong:
    support.control(complete[broken], broken)

for y in ("stop", "risk"):
    rows = exponent_rows({"n, c = 2.25": by_n}, y, "c = 2.25")
    for name in whole:
        rows += exponent_rows({f"variance, {name}": by_variance}, y, name)
    glue_table(f"whole_{y}", rows)

# %% [markdown]
# The next table gives the whole procedure's exponents for the step that is kept.
# Its first column names the quantity that varies and the scaled Lasso's constant $c$.
#
# ```{glue:md} whole_stop
# :format: myst
# ```
#
# The last table does the same for the population risk.
#
# ```{glue:md} whole_risk
# :format: myst
# ```
#
# ## How wrong may the estimate be?
#
# Now we fix $n = p = 1000$, $\sigma^2 = 1$ and the independent law, and give the rule different multiples of the true noise level.
# One signal decays like $j^{-2}$.
# The other is dense: it has {glue:text}`dense` nonzero coefficients that sum to 10, in three blocks whose values are in the ratio $1 : 1/2 : 1/4$.
# We compare two penalties.
# Our proof covers $C_{\mathrm{AIC}}$ = {glue:text}`c_aic:g`.
# It does not cover $C_{\mathrm{AIC}} = 2$, which is the setting of this book's {doc}`simulation study <simulation_study>`.

# %%
penalties = {"no step back": None, "two-step": c_aic, "two-step, 2": 2}
estimates = {
    (name, factor): Discrepancy(Told(factor=factor), c_aic=penalty)
    for name, penalty in penalties.items()
    for factor in factors
}
signals = [Decaying(2), Sparse(dense, height=None)]
cases = grid([1000], [1000], signals)
sweep = stopped_risks(estimates, cases, laws=["independent"], **study)

# %% tags=["hide-input"]
sweep = sweep.assign(rule=sweep.rule.str[0], factor=sweep.rule.str[1].astype(float))
names = {"two-step": f"two-step, penalty {c_aic:g}", "two-step, 2": "two-step, penalty 2"}
titles = sweep.signal.replace({signals[1].label: f"s = {dense}"}) + " (1000 x 1000)"
shown = sweep.assign(rule=sweep.rule.replace(names), title=titles)
curves = {"no step back": "discrepancy"} | dict.fromkeys(names.values(), "two-step")
labels = {"panels": "title", "xlabel": "estimate / true noise level", "ylabel": "population risk"}
glue_figure("sweep", plot_medians(shown, "factor", "risk", curves, log_x=False, **labels))

lowest = sweep[sweep.factor == min(factors)]
typical = lowest.groupby(["signal", "rule"])[["risk", "stop", "computed"]].median()
thin, thick = (typical.loc[signal.label] for signal in signals)
glue_values(lowest=min(factors), plain=thin.risk["no step back"], back=thin.risk["two-step"])
glue_values(computed=thin.computed["two-step"], kept=thin.stop["two-step"])
glue_values(cautious=thick.risk["two-step"], bold=thick.risk["two-step, 2"])

# %% [markdown]
# ```{glue:figure} sweep
# :name: fig-two-step-sweep
# :alt: Without the step back, the risk is V-shaped around the true noise level. With it, the risk is flat to the left of the true level and rises to the right. On the dense signal, the larger penalty has a much higher flat part than the smaller one.
#
# The population risk against the noise estimate, for the decaying signal (left) and the dense one (right).
# When the estimate is below the true level, the two-step rule's risk does not depend on it.
# When the estimate is well above the true level, every rule stops too early.
# Curves are medians, and bands span the quartiles.
# ```
#
# At {glue:text}`lowest:g` times the true level, the step back with the penalty {glue:text}`c_aic:g` lowers the decaying signal's median risk from {glue:text}`plain:.2f` to {glue:text}`back:.3f`.
# The underestimate costs computing time instead: the median number of steps computed is {glue:text}`computed:g`, and the median number kept is {glue:text}`kept:g`.
#
# The dense signal shows where the rule loses.
# A step is kept only if it lowers the residual by about $C_{\mathrm{AIC}}\, L$ or more, and many of the true columns lower it by less.
# The median risk there is {glue:text}`cautious:.2g` with the penalty {glue:text}`c_aic:g`, against {glue:text}`bold:.2g` with the penalty 2.
# When the noise level is known exactly, the rule with no step back beats the penalty {glue:text}`c_aic:g` on both signals.
#
# ## What to take away
#
# - With the step back, the noise estimate only has to be low enough, so it is safer to underestimate the noise.
# - An underestimate costs computation, but does not change the rate.
# - The penalty that the proof covers is cautious, and drops small coefficients.
# - The penalty is itself a multiple of the noise variance, so some knowledge of the noise is still needed. The theorem does not cover a penalty that is proportional to an estimate which has collapsed to 0.
#
# ## Exercises
#
# **1.** Is the penalty that the proof covers still worse than the penalty 2 when the signal has few, large coefficients?
#
# ```console
# stopwise run two_step --profile quick -p dense 6
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# No.
# Every true column now lowers the residual by far more than either penalty, so both rules keep the support, and the gap in the right panel of {numref}`fig-two-step-sweep` closes.
# An overestimate does less harm too, as long as its error is under the square of the smallest coefficient.
# ```
#
# **2.** Keep the path and the first stop $\tau$ fixed.
# Prove that a larger $C_{\mathrm{AIC}}$ in {eq}`eq-two-step` never keeps more columns.
#
# ```{admonition} Solution
# :class: dropdown
#
# Let $m$ be a minimiser for the constant $C$, and $m'$ one for $C' > C$.
# Each is at least as good as the other under its own constant:
#
# $$
# \begin{aligned}
# r_m^2 + C m L &\le r_{m'}^2 + C m' L, \\
# r_{m'}^2 + C' m' L &\le r_m^2 + C' m L .
# \end{aligned}
# $$
#
# When we add the two lines the residuals cancel, and $(C' - C)(m' - m) L \le 0$ is left.
# So $m' \le m$.
# ```
