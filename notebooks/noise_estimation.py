# %% [markdown]
# (noise_estimation)=
# # Estimating the noise
#
# The discrepancy rule {eq}`eq-discrepancy` needs an estimate $\hat\sigma^2$ of the noise level $\lVert \varepsilon \rVert_n^2$.
# By {prf:ref}`thm-adaptation` it attains the rate $\mathcal R(s, \gamma)$ of {eq}`eq-rate`, provided that $\hat\sigma^2$ is within a multiple of that rate of $\lVert \varepsilon \rVert_n^2$.
# Can we estimate the noise so well before we have fitted the signal, and without trying many models?

# %% tags=["parameters"]
sizes = [500, 1000, 2000, 4000]  # values of n
variances = [0.0625, 0.25, 1, 4]  # values of sigma^2
supports = [6, 12, 24]  # values of s
gammas = [1.25, 2, 3]
c = 2.25  # lambda0 is sqrt(c log p / n)
c_tau = 1.0  # in units of sigma^2
runs = 16
sweep_runs = 20
long_sizes = [500, 2000, 8000, 32000]
long_runs = 50
wide = 2000  # the columns of the wide design in the last experiment
seed = 0

# %% tags=["hide-input"]
import pandas as pd

from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.adaptation import BLIND, Decaying, Discrepancy, Sparse, grid, stopped_risks
from stopwise.studies.chapters.noise_estimation import (
    penalty_sweep,
    plot_sweep,
    plot_targets,
    two_targets,
)
from stopwise.studies.checks import Claim
from stopwise.studies.exponents import Sweep, exponent_rows
from stopwise.studies.figures import plot_ratios
from stopwise.studies.models import Model, gamma_sparse, s_sparse
from stopwise.studies.monte_carlo import loglog_slope
from stopwise.studies.noise import Lasso

glue_values(c=c, c_tau=c_tau, runs=runs, long_runs=long_runs, sweep_runs=sweep_runs)
glue_values(smallest=min(sizes), largest=max(sizes), wide=wide, slow=min(gammas))

# %% [markdown]
# ## The scaled Lasso
#
# The Lasso fits coefficients $w$ by minimising $\lVert y - Xw \rVert_n^2 / 2 + \alpha \lVert w \rVert_1$, and the size of its residual estimates the noise.
# But a good penalty $\alpha$ is proportional to the noise's standard deviation, so we need the noise in order to estimate it.
# The *scaled Lasso* of {cite:t}`sunzhang2012` breaks this circle by finding the coefficients and a standard deviation $\sigma$ in one convex problem.
# With each column scaled to $\lVert x_j \rVert_n = 1$, it minimises
#
# $$
# \frac{\lVert y - Xw \rVert_n^2}{2\sigma} + \frac{\sigma}{2} + \lambda_0 \lVert w \rVert_1
# $$
#
# over $w$ and $\sigma > 0$, for a given *penalty level* $\lambda_0 > 0$.
# We write $(\hat w, \hat\sigma)$ for the minimiser.
# For fixed $w$ the best $\sigma$ is $\lVert y - Xw \rVert_n$, and for fixed $\sigma$ the best $w$ is the Lasso at $\alpha = \lambda_0 \sigma$.
# So $\hat\sigma$ is a fixed point: the Lasso with the penalty $\lambda_0 \hat\sigma$ leaves a residual of norm $\hat\sigma$.
# The level $\lambda_0$ does not depend on the units of $y$.
#
# ### A closed form
#
# The *Lasso path* is the Lasso's solution as a function of $\alpha$, and it is piecewise linear (see {doc}`exact_path`).
# On one linear segment, the set $A$ of columns with nonzero coefficients does not change, and neither do the signs $z$ of those coefficients.
# With $G = X_A^\top X_A / n$ and the projection $\hat\Pi_A$ on those columns, the Lasso's residual is
#
# $$
# (I - \hat\Pi_A)\, y + \alpha\, X_A G^{-1} z .
# $$
#
# The two parts are orthogonal, so the mean squared residual is $a + b \alpha^2$, with
#
# $$
# a = \lVert (I - \hat\Pi_A)\, y \rVert_n^2, \qquad b = z^\top G^{-1} z .
# $$
#
# Putting $\alpha = \lambda_0 \hat\sigma$ leaves a linear equation for $\hat\sigma^2$, whose solution is
#
# $$
# \hat\sigma^2 = \frac{a}{1 - \lambda_0^2\, b} .
# $$ (eq-noise-closed-form)
#
# The ratio of the mean squared residual to $\alpha^2$ is $a / \alpha^2 + b$, which can only grow as $\alpha$ falls.
# `ScaledLasso` therefore follows the path down until that ratio reaches $1 / \lambda_0^2$, and solves the equation on that segment.
# It does not have to alternate between $w$ and $\sigma$ until they converge, so it needs no tolerance.
#
# ## Assumptions
#
# As in {ref}`population_risk`, the pairs of a row and its noise term are independent and identically distributed, with $L = \log(p) / n \to 0$ and $p \to \infty$.
# The noise meets {prf:ref}`asm-subgaussian-errors` with parameter $\bar\sigma^2$, and its variance is $\underline\sigma^2 = \operatorname{Var}(\varepsilon_1) > 0$.
# This variance is not conditional on the design, so the noise may be far smaller at some rows than at others.
# Both numbers may change with $n$, as long as $\bar\sigma / \underline\sigma$ stays under a fixed $C_\sigma$.
# For Gaussian noise of constant variance, $C_\sigma = 1$.
#
# The signal is sparse as in {prf:ref}`asm-sparse`.
# The rows are independent $N(0, \Gamma)$ with unit variances, and $\lambda_{\min}(\Gamma) \ge c_\lambda > 0$ as in {prf:ref}`asm-covariance`.
#
# ## The rate
#
# The penalty must be just large enough that no column enters for its correlation with the noise alone.
# Each coefficient that matters is then shrunk by about $\bar\sigma \sqrt L$, which adds about $\bar\sigma^2 L$ to the mean squared residual.
# The number of coefficients that matter is about the balance $m^*$ of {eq}`eq-balance`.
# So the estimate is off by about $\bar\sigma^2 m^* L$, which is of the order of the rate.
#
# ```{prf:proposition} Fast noise estimation
# :label: prp-noise
#
# Fix $\xi > 1$ and $C_{\lambda_0} > \sqrt 2\, C_\sigma$, and set
#
# $$
# \lambda_0 = C_{\lambda_0} \frac{\xi + 1}{\xi - 1} \sqrt{\frac{\log p}{n}} .
# $$
#
# There is a constant $C$, free of $n$, $p$, $s$ and $\bar\sigma$, such that with probability tending to one
#
# $$
# \bigl| \hat\sigma^2 - \lVert \varepsilon \rVert_n^2 \bigr| \le C\, \mathcal R(s, \gamma) .
# $$
# ```
#
# Note that $\lambda_0$ depends on neither $s$ nor $\gamma$.
# If the largest eigenvalue of $\Gamma$ is bounded too, the design meets {prf:ref}`asm-design`.
# Then {prf:ref}`thm-adaptation` applies, so one convex problem and one short run of OMP attain the rate for both $s$-sparse and $\gamma$-sparse signals.
# The rule need not be told $\bar\sigma$: the proof shows that $\hat\sigma^2 / \underline\sigma^2 \to 1$, so $C_\tau$ may be any fixed multiple of $\hat\sigma^2$, as it is in `EarlyStoppedOMP`.
#
# The proposition is due to {cite:t}`stankewitz2024`.
# The talk asks for $C_{\lambda_0} \ge 2 C_\varepsilon \bar\sigma / \underline\sigma$, with a constant $C_\varepsilon$ that the slides do not define.
# Oracle inequalities for the scaled Lasso's noise level are due to {cite:t}`sunzhang2012`, and the lemma below is a coarse version of their result.
# Its constants, and the threshold for $C_{\lambda_0}$ above, come from the short proof given here.
#
# The lemma needs some notation.
# If the fit is exact, we put $\hat\sigma = 0$, so that always $\hat\sigma = \lVert y - X \hat w \rVert_n$.
# Write $\sigma_* = \lVert \varepsilon \rVert_n$, and $w^*$ for the true coefficients of the scaled columns.
# For a set $T$ of columns, let $t = \lVert w^*_{T^c} \rVert_1$ be the total size of the true coefficients outside $T$.
# The *compatibility constant* $\phi$ is the largest number such that
#
# $$
# \phi^2 \lVert h_T \rVert_1^2 \le |T|\, \lVert Xh \rVert_n^2
# $$
#
# for all $h$ with $\lVert h_{T^c} \rVert_1 \le (2\xi + 1) \lVert h_T \rVert_1$.
# The constant $\phi$ is small if different coefficients can give nearly the same fit, so $\phi^2$ plays the part of a smallest eigenvalue.
# For an empty $T$, read $|T| / \phi^2$ as 0.
#
# The lemma says that $\hat\sigma$ is close to $\sigma_*$ if a few columns $T$ carry most of the signal.
# Its condition asks that the penalty exceed every column's correlation with the noise, so that the fit gains little by following the noise.
# Two sources of error are left: the signal outside $T$, and the shrinkage of the coefficients in $T$.
#
# ```{prf:lemma} Oracle inequality for the noise level, after Sun and Zhang
# :label: lem-scaled-lasso
#
# Let $k = 4 (\xi + 1)^2 \lambda_0^2 |T| / \phi^2$ be at most $1/2$, and suppose that $\sigma_* > 0$ and
#
# $$
# \max_j |\langle x_j, \varepsilon \rangle_n| \le \frac{\xi - 1}{\xi + 1} \lambda_0 \sigma_* .
# $$ (eq-noise-event)
#
# Then
#
# $$
# |\hat\sigma - \sigma_*| \le \max \{ 2 (\xi + 1) \lambda_0 t,\ 4 k \sigma_* \} .
# $$
# ```
#
# ```{prf:proof}
# Let $h = \hat w - w^*$, and let $r = \varepsilon - Xh$ be the residual.
# The Lasso's optimality conditions give $|\langle x_j, r \rangle_n| \le \lambda_0 \hat\sigma$ for every $j$.
#
# **The key step** is that both the noise and the residual are almost uncorrelated with every column.
# We have
#
# $$
# \begin{aligned}
# \sigma_*^2 - \hat\sigma^2 &= \langle \varepsilon + r, Xh \rangle_n, \\
# \lVert Xh \rVert_n^2 &= \langle \varepsilon - r, Xh \rangle_n,
# \end{aligned}
# $$
#
# so each is at most $\lambda_0 (\sigma_* + \hat\sigma) \lVert h \rVert_1$ in absolute value.
# The first gives $|\hat\sigma - \sigma_*| \le \lambda_0 \lVert h \rVert_1$, and it remains to bound $\lVert h \rVert_1$.
#
# With $\sigma$ minimised out, $\hat w$ minimises $\lVert y - Xw \rVert_n + \lambda_0 \lVert w \rVert_1$.
# Comparing it with $w^*$ gives
#
# $$
# \hat\sigma - \sigma_* \le \lambda_0 \bigl( \lVert h_T \rVert_1 - \lVert h_{T^c} \rVert_1 + 2t \bigr).
# $$
#
# By Cauchy-Schwarz $\hat\sigma \sigma_* \ge \langle r, \varepsilon \rangle_n$, so {eq}`eq-noise-event` bounds the left side below by $-\frac{\xi - 1}{\xi + 1} \lambda_0 \lVert h \rVert_1$.
# Together,
#
# $$
# \lVert h \rVert_1 \le (\xi + 1) \bigl( \lVert h_T \rVert_1 + t \bigr).
# $$
#
# If $\lVert h_T \rVert_1 \le t$, this gives the first term of the lemma's maximum.
# Otherwise $\lVert h \rVert_1 \le 2 (\xi + 1) \lVert h_T \rVert_1$, so the definition of $\phi$ applies to $h$.
# It gives $\lVert h \rVert_1^2 \le 4 (\xi + 1)^2 |T|\, \lVert Xh \rVert_n^2 / \phi^2$.
# Insert the bound on $\lVert Xh \rVert_n^2$ and divide by $\lVert h \rVert_1$ to find
#
# $$
# \begin{aligned}
# \lambda_0 \lVert h \rVert_1 &\le k (\sigma_* + \hat\sigma) \\
# &\le k (2 \sigma_* + \lambda_0 \lVert h \rVert_1),
# \end{aligned}
# $$
#
# and $k \le 1/2$ leaves $\lambda_0 \lVert h \rVert_1 \le 4 k \sigma_*$.
# ```
#
# One fact about Gaussian designs is **cited, not proved** {cite:p}`raskutti2010`: if $|T| \log(p) / n \to 0$, then with probability tending to one $\phi^2$ is at least a fixed multiple of $c_\lambda$.
#
# ```{prf:proof}
# We prove {prf:ref}`prp-noise`.
# Every statement holds with probability tending to one, and $\lesssim$ hides only constants that are free of $n$, $p$, $s$ and $\bar\sigma$.
# Put $u = \bar\sigma \sqrt L$.
#
# *The lemma's condition holds.*
# Given the design, each $\langle x_j, \varepsilon \rangle_n$ is subgaussian with parameter $\bar\sigma^2 / n$.
# Their largest absolute value exceeds $Ku$ with probability at most $2 p^{1 - K^2 / 2}$, which vanishes for $K > \sqrt 2$.
# Choose such a $K$ below $C_{\lambda_0} / C_\sigma$; this is the only use of the threshold.
# The squares $\varepsilon_i^2$ are independent, with mean $\underline\sigma^2$ and second moment at most $16 \bar\sigma^4 \le 16 C_\sigma^4 \underline\sigma^4$.
# By Chebyshev's inequality $\sigma_* / \underline\sigma \to 1$, so {eq}`eq-noise-event` holds, and $\sigma_* \lesssim \bar\sigma$.
# The norms of the columns tend to 1 uniformly, so scaling them changes only constants.
#
# *The bound.*
# For any $T$ with $|T| L \to 0$, the cited fact gives $k \lesssim |T| L \to 0$.
# The lemma then bounds $d = |\hat\sigma - \sigma_*|$ by a multiple of $t \sqrt L + \bar\sigma |T| L$, and so
#
# $$
# \begin{aligned}
# |\hat\sigma^2 - \sigma_*^2| &\le d\, (2 \sigma_* + d) \\
# &\lesssim u\, t + u^2 |T| + L\, t^2 .
# \end{aligned}
# $$
#
# *An $s$-sparse signal.*
# Take the support for $T$, so that $t = 0$ and the bound is $s u^2$.
#
# *A $\gamma$-sparse signal.*
# Let $t(v)$ be the sum of the $|\beta^*_j|$ that are at most $v$.
# Their squares sum to at most $v\, t(v)$, so {prf:ref}`asm-sparse` gives
#
# $$
# t(v) \le C_\gamma \bigl( v\, t(v) \bigr)^{\frac{\gamma - 1}{2\gamma - 1}},
# $$
#
# that is, $t(v) \lesssim v^{1 - 1/\gamma}$.
# At most $t(2v) / v \lesssim v^{-1/\gamma}$ coefficients lie in $(v, 2v]$.
# Take $T = \{ j : |\beta^*_j| > u \}$, and sum over $v = u, 2u, 4u, \dots$ to find $|T| \lesssim u^{-1/\gamma}$.
# By {prf:ref}`asm-sparse`, $u^{-1/\gamma} L \to 0$.
# The first two terms of the bound are of order $u^{2 - 1/\gamma} = \mathcal R$, and the third is smaller by the factor $u^{-1/\gamma} L$.
# ```
#
# ## The experiment
#
# We use the method of {ref}`population_risk`, with its independent and correlated laws and its decaying and sparse signals.
# Each sweep varies one quantity, and compares the slope on logarithmic axes, the fitted exponent, with the theory's.
# For both normal and uniform noise, $\bar\sigma^2$ is the variance $\sigma^2$.
# So the proposition allows $\lambda_0 = \sqrt{c \log(p) / n}$ for every $c > 2$, and we take $c$ = {glue:text}`c:g`.
#
# There are three sweeps of {glue:text}`runs` runs.
# We vary $\sigma^2$ at $n = p = 1000$, then $s$ at $n = p = 2000$, and then $n$ from {glue:text}`smallest` to $p$ = {glue:text}`largest`, where the sparse signal has $s = 4$.
# We do not test the power of $\log p$.
# The estimate behaves as in the limit only for a large $n$, and at such an $n$ we cannot afford enough columns to change $\log p$ by much.
#
# **The check:** every fitted exponent of the error $| \hat\sigma^2 - \lVert \varepsilon \rVert_n^2 |$ is within 0.2 of the rate's.
# This asks for a little more than the proposition, which is an upper bound.
# **The controls** are a wrong rate and a wrong algorithm.
# The wrong rate says that the error is of order $\sigma^2 \log(p) / n$ for every signal.
# We test it at $\gamma$ = {glue:text}`slow:g`, because for a large $\gamma$ the true rate is too close to it for this check.
# The wrong algorithm, "penalty held fixed", keeps the $\lambda_0$ of the smallest $n$ and does not shrink it as $n$ grows.
#
# In the code, `Lasso(c)` is the scaled Lasso's estimate.
# The same runs also apply the discrepancy rule and the blind stop `BLIND`, for the next section.

# %%
rules = {"scaled Lasso": Discrepancy(Lasso(c), c_tau), "blind": BLIND}
fixed_penalty = Lasso(c, frozen_n=min(sizes))
frozen = {"penalty held fixed": Discrepancy(fixed_penalty, c_tau)}
decaying = [Decaying(gamma) for gamma in gammas]
study = {"runs": runs, "seed": seed}

cases = grid([1000], [1000], decaying, variances)
by_variance = Sweep(stopped_risks(rules, cases, **study), "variance")

# %% tags=["hide-input"]
claim = Claim(
    "noise-rate",
    r"The scaled Lasso estimates $\lVert \varepsilon \rVert_n^2$ at the rate $\mathcal R(s, \gamma)$.",
    r"No fitted exponent of the error, in $\sigma^2$, $s$ or $n$, is more than 0.2 from the rate's.",
    at_most=0.2,
)
claim.check(by_variance.miss("error", "scaled Lasso"), "against the variance")

# %%
cases = grid([2000], [2000], [Sparse(s) for s in supports])
by_s = Sweep(stopped_risks(rules, cases, **study), "s")

cases = grid(sizes, [max(sizes)], [*decaying, Sparse(4)])
by_n = Sweep(stopped_risks(rules | frozen, cases, **study), "n")

# %% tags=["hide-input"]
claim.check(by_s.miss("error", "scaled Lasso"), "against s")
claim.check(by_n.miss("error", "scaled Lasso"), "against n")
for name, sweep in {"the variance": by_variance, "n": by_n}.items():
    slow = sweep.only(Decaying(min(gammas)))
    false = slow.with_theory(slow.table.eval("variance * log_p / n"))
    claim.control(false.miss("error", "scaled Lasso"), f"the rate log p / n, against {name}")
claim.control(by_n.miss("error", "penalty held fixed"), "penalty held fixed")

curves = {"scaled Lasso": "discrepancy", "penalty held fixed": "control"}
glue_figure("rates", plot_ratios(by_n, "error", curves, xlabel="rows $n$"))
sweeps = {"variance": by_variance, "s": by_s, "n": by_n}
glue_table("errors", exponent_rows(sweeps, "error", "scaled Lasso"))

# %% [markdown]
# ```{glue:figure} rates
# :name: fig-noise-rates
# :alt: One panel for each signal. The error divided by the rate is nearly flat in n when the penalty shrinks, and rises when the penalty is held fixed.
#
# The error $| \hat\sigma^2 - \lVert \varepsilon \rVert_n^2 |$ divided by the rate, for each signal.
# The ratio stays nearly flat only if $\lambda_0$ shrinks as $n$ grows.
# Lines are medians under the independent law, and bands lie between the quartiles.
# ```
#
# Each row of the table is one sweep for one signal, and "against" names the quantity that varies.
# The column "theory" is the rate's exponent, and the last two columns are the error's fitted exponents under the two laws, each with its standard error.
#
# ```{glue:md} errors
# :format: myst
# ```
#
# The error falls a little faster in $n$ than the rate, as {eq}`eq-noise-closed-form` predicts.
# For nearly orthogonal columns $b \approx |A|$, so the estimate is the least-squares residual $a$ divided by about $1 - \lambda_0^2 |A|$.
# The rate accounts only for the first-order part of that inflation, the factor $1 + \lambda_0^2 |A|$.
# The rest matters most when $n$ is small, so the error starts higher and falls faster.
#
# ## The whole procedure
#
# The talk's main result is that the scaled Lasso, followed by the discrepancy rule, adapts to the sparsity.
# In the same runs we gave each estimate to the rule, with $C_\tau$ = {glue:text}`c_tau:g` $\sigma^2$.
# **The theory covers both constants:** {prf:ref}`prp-noise` allows every $c > 2$, and {prf:ref}`thm-adaptation` allows $C_\tau$ to be any positive multiple of $\bar\sigma^2$.
# The value of $C_\tau$ is all that the procedure is told about the noise, and it is told nothing about the signal.
# (`EarlyStoppedOMP` needs no such input, because its `c_tau` is a multiple of $\hat\sigma^2$.)
#
# **The checks:** every fitted exponent is within 0.15 of the theory's for the stop, and within 0.25 for the risk.
# A stop that depends only on $n$ and $p$, such as the blind stop, has the exponent 0 in $\sigma^2$ and in $s$, and so cannot pass.
# The risk of a sparse signal is too noisy for so few runs, so we check something sharper: **in at least 90% of its fits, the procedure keeps exactly the support.**
# Such a fit is least squares on the true columns, whose risk is about $\sigma^2 s / n$.

# %% tags=["hide-input"]
stop = Claim(
    "whole-procedure-stop",
    "With the scaled Lasso's estimate and constants that the theory allows, the stop follows $m^*$.",
    r"No fitted exponent of the stop, in $\sigma^2$, $s$ or $n$, is more than 0.15 from that of $m^*$.",
    at_most=0.15,
)
for name, sweep in sweeps.items():
    stop.check(sweep.miss("stop", "scaled Lasso"), f"against {name}")
stop.control(by_variance.miss("stop", "blind"), "blind stop, against the variance")
stop.control(by_n.miss("stop", "penalty held fixed"), "penalty held fixed")

risk = Claim(
    "whole-procedure",
    "With the scaled Lasso's estimate and constants that the theory allows, the risk follows the rate.",
    r"No fitted exponent of the risk, in $\sigma^2$ or $n$, is more than 0.25 from the rate's.",
    at_most=0.25,
)
smooth = {"variance": by_variance, "n": by_n.only(*decaying)}
for name, sweep in smooth.items():
    risk.check(sweep.miss("risk", "scaled Lasso"), f"against {name}")
risk.control(smooth["n"].miss("risk", "penalty held fixed"), "penalty held fixed")

fits = pd.concat([by_s.table, by_n.only(Sparse(4)).table])
exact = fits.eval("missed == 0 and stop == s").groupby(fits.rule).mean()
support = Claim(
    "whole-procedure-support",
    "With the scaled Lasso's estimate, the rule finds a support of large coefficients.",
    "At least 90% of the fits keep the support and no other column.",
    at_least=0.9,
)
support.check(exact["scaled Lasso"])
support.control(exact["blind"], "blind stop")

glue_table("stops", exponent_rows(sweeps, "stop", "scaled Lasso"))
glue_table("risks", exponent_rows(smooth, "risk", "scaled Lasso"))

# %% [markdown]
# The next table has the same layout as the last, and compares the exponents of the procedure's stop with those of $m^*$.
#
# ```{glue:md} stops
# :format: myst
# ```
#
# The last table compares the exponents of its population risk with those of the rate, for the decaying signals.
#
# ```{glue:md} risks
# :format: myst
# ```
#
# ## Why the realised noise is easier than the variance
#
# We have been estimating the *realised* noise level $\lVert \varepsilon \rVert_n^2$ of the sample, and not its expectation, the variance $\sigma^2$.
# The distinction matters when $s \log p = o(\sqrt n)$, because the rate is then faster than $n^{-1/2}$.
# No estimate of the *variance* $\sigma^2$ can be so fast, even one that sees $\varepsilon$ itself.
# The laws of $n$ normal draws with variances $\sigma^2 (1 + \delta)$ and $\sigma^2$ have Kullback-Leibler divergence
#
# $$
# \frac n2 \bigl( \delta - \log(1 + \delta) \bigr) \le \frac{n \delta^2}{4} .
# $$
#
# At $\delta = n^{-1/2}$ the divergence stays bounded, so by Pinsker's inequality no test tells the two variances apart reliably.
#
# This does not contradict {prf:ref}`prp-noise`.
# The realised level $\lVert \varepsilon \rVert_n^2$ differs from $\sigma^2$ by a random amount of about $\sigma^2 \sqrt{2 / n}$, and $\hat\sigma^2$ follows the realised level.
# The residuals $r_m^2$ contain the same $\lVert \varepsilon \rVert_n^2$, so this random amount cancels when the stopping rule compares them with $\hat\sigma^2$.
#
# The difference shows once $\sqrt n$ is well above $s \log p$, so we take one active column among 30 and let $n$ grow.
# **The check:** over {glue:text}`long_runs` runs at each size, the distance from $\hat\sigma^2$ to $\lVert \varepsilon \rVert_n^2$ falls with a slope of $-0.85$ or steeper in $n$, on logarithmic axes.
# **The control** measures the distance to $\sigma^2$ instead.

# %%
beta = s_sparse(30, 1)
distances = two_targets(long_sizes, beta, c=c, runs=long_runs, seed=seed)

# %% tags=["hide-input"]
glue_figure("targets", plot_targets(distances, title="simulated, $s = 1$, $p = 30$"))
realised, variance = (
    loglog_slope(distances["n"], distances[key]).slope for key in ("realised", "variance")
)
glue_values(realised=realised, variance=variance)
claim = Claim(
    "noise-faster-than-variance",
    r"For a very sparse signal, $\hat\sigma^2$ approaches $\lVert \varepsilon \rVert_n^2$ faster than $n^{-1/2}$.",
    "The log-log slope in $n$ of the distance is at most $-0.85$.",
    at_most=-0.85,
)
claim.check(realised)
claim.control(variance, "distance to the variance")

# %% [markdown]
# ```{glue:figure} targets
# :name: fig-noise-targets
# :alt: Two falling lines on logarithmic axes. The distance to the realised noise level falls about twice as steeply as the distance to the variance.
#
# The same estimate approaches $\lVert \varepsilon \rVert_n^2$ with slope {glue:text}`realised:.2f`, and $\sigma^2$ with slope {glue:text}`variance:.2f`.
# Lines are medians, and bands lie between the quartiles.
# ```
#
# ## Where it fails: the choice of $\lambda_0$
#
# With a $\lambda_0$ as large as the proposition requires, shrinkage leaves signal in the residual, so the estimate is too high and the rule stops early.
# It is tempting to lower $\lambda_0$.
# But then the condition {eq}`eq-noise-event` fails, and useless columns enter the fit and absorb noise.
#
# With $p \ge n$ they can absorb all of it.
# If $X$ has rank $n$, the path ends in an exact fit, so $a = 0$ on its last segment.
# The ratio $a / \alpha^2 + b$ then never exceeds that segment's $b$.
# If $\lambda_0^2 < 1 / b$, the ratio never reaches $1 / \lambda_0^2$, so there is **no positive fixed point**, and the estimate *collapses* to exactly 0.
#
# We vary $\lambda_0$ on the $j^{-2}$ signal with 100 rows, for a tall design with 30 columns and a wide one with {glue:text}`wide`.

# %%
shapes = {}
for p in (30, wide):
    shapes[f"simulated, 100 x {p}"] = Model(100, gamma_sparse(p, 2))
constants = [2 ** (k / 2) for k in range(-6, 5)]
sweep = penalty_sweep(shapes, constants, runs=sweep_runs, seed=seed)

# %% tags=["hide-input"]
glue_figure("sweep", plot_sweep(sweep))
on_wide = sweep[sweep["model"] == list(shapes)[-1]].groupby("c")["ratio"]
glue_values(
    collapsed=(on_wide.get_group(0.25) == 0).sum(),
    at_half=on_wide.median()[0.5],
    at_one=on_wide.median()[1.0],
    at_four=on_wide.median()[4.0],
)

# %% [markdown]
# ```{glue:figure} sweep
# :name: fig-noise-sweep
# :alt: The estimate over the true noise level rises with the penalty in both panels. On the tall design it falls only a little under one for small penalties. On the wide design it drops to exactly zero.
#
# The estimate divided by the true noise level, against the constant $c$ in the penalty level.
# On the tall design (left) a small $\lambda_0$ does little harm, and on the wide one (right) the estimate collapses.
# Lines are medians, and bands lie between the quartiles.
# ```
#
# With {glue:text}`wide` columns, the median of $\hat\sigma^2 / \lVert \varepsilon \rVert_n^2$ is {glue:text}`at_four:.2f` at $c = 4$, {glue:text}`at_one:.2f` at $c = 1$ and {glue:text}`at_half:.2f` at $c = 1/2$.
# At $c = 1/4$ the estimate is 0 in {glue:text}`collapsed` of {glue:text}`sweep_runs` runs.
# Given an estimate of 0, the discrepancy rule with $C_\tau = 0$ runs until the fit is exact.
# So, unless you set `lambda0` yourself, `EarlyStoppedOMP` doubles $c$ while the estimate is 0, up to $c = 2$.
#
# ## What to take away
#
# - One Lasso path, followed part of the way, estimates $\lVert \varepsilon \rVert_n^2$ as well as the stopping rule needs, for both $s$-sparse and $\gamma$-sparse signals.
# - The target is the realised noise, which can be estimated faster than the variance.
# - The guarantee is only a rate. At moderate $n$, a $\lambda_0$ that the proposition allows can give an estimate that is far too high, and a small $\lambda_0$ can give 0.
# - {prf:ref}`thm-two-step` tolerates an estimate that is too low, which makes the choice less delicate.
#
# ## Exercises
#
# **1.** The proposition allows every $c > 2$.
# What does a large $c$ do to the checks?
# Use {eq}`eq-noise-closed-form` to explain the outcome.
#
# ```console
# stopwise run noise_estimation --profile quick -p c 8
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# The run stops with an error, because the check `noise-rate` fails in the sweep against $s$.
# With $\lambda_0^2 |A|$ no longer small, the factor $1 / (1 - \lambda_0^2 |A|)$ bends the error away from a power law.
# The proposition is about the limit, and a larger $c$ needs a larger $n$ to come near it.
# ```
#
# **2.** Does the estimate still collapse when $p$ is only a little above $n$?
#
# ```console
# stopwise run noise_estimation --profile quick -p wide 120
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# Not for the values of $c$ that we try.
# The estimate is 0 in none of the runs at $c = 1/4$, and the curve in the right panel of {numref}`fig-noise-sweep` stays above 0, although it falls well below 1.
# With few columns to choose from, the $n$ columns of the exact fit are nearly dependent.
# So $b = z^\top G^{-1} z$ is large, and the collapse needs a much smaller $\lambda_0^2 < 1 / b$.
# ```
#
# **3.** Suppose that $(\hat w, \hat\sigma)$ minimises
#
# $$
# J_y(w, \sigma) = \frac{\lVert y - Xw \rVert_n^2}{2\sigma} + \frac\sigma2 + \lambda_0 \lVert w \rVert_1
# $$
#
# over all $w$ and all $\sigma > 0$.
# Prove that $\hat\sigma = \lVert y - X \hat w \rVert_n$, and that for $a > 0$ the pair $(a \hat w, a \hat\sigma)$ minimises $J_{ay}$ with the same $\lambda_0$.
# This is why $\lambda_0$ can be chosen without knowing the noise level.
#
# ```{admonition} Solution
# :class: dropdown
#
# The derivative in $\sigma$ is $1/2 - \lVert y - Xw \rVert_n^2 / (2 \sigma^2)$.
# It must vanish at the minimiser, which gives the first claim.
# Each of the three terms is multiplied by $a$ when $y$, $w$ and $\sigma$ all are, so $J_{ay}(a w, a \sigma) = a J_y(w, \sigma)$.
# The map $(w, \sigma) \mapsto (a w, a \sigma)$ takes the set of allowed pairs onto itself, so it takes minimisers to minimisers.
# ```
