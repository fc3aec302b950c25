# %% [markdown]
# (omp)=
# # Greedy steps and two oracles
#
# An iterative method gives a whole sequence of estimates $\hat F^{(0)}, \hat F^{(1)}, \dots$, and someone has to pick one.
# Cross-validation and information criteria pick after the whole sequence has been computed, so most of the work is thrown away.
# *Early stopping* decides at each step, from the steps so far, whether to go on.
# Can one decision settle both the statistical error and the amount of computation?
#
# Early stopping is used throughout machine learning, but it has a theory in only a few cases.
# There are positive results for conjugate gradients {cite:p}`blanchard2012`, for the truncated singular value decomposition {cite:p}`blanchard2018a`, for statistical inverse problems more widely {cite:p}`blanchard2018b` and for kernel learning {cite:p}`celisse2021`.
# There are negative results too: the paper on the truncated decomposition shows that a rule which cannot look at later steps may be less accurate than one which can.
#
# {cite:t}`stankewitz2024` answers the question for data with more columns than rows, and for $L^2$-boosting, which builds a model by repeatedly fitting its residual by least squares.
# The form of boosting studied there is orthogonal matching pursuit (OMP).
# This part of the book follows the slides of the author's talk on that work at AIP 2023, which we call *the talk*, and gives proofs of its own.
# {doc}`../slide_map` says where each slide's result is.
# This chapter sets up the method, and explains why its residuals tell us when to stop.

# %% tags=["parameters"]
n = 1000
p = 1000
steps = 120  # the length of each path
runs = 50
factor = 1.1  # the misjudged noise level, over the true one
seed = 0

# %% tags=["hide-input"]
from functools import partial

import numpy as np

from stopwise import omp_path
from stopwise.boosting.rules import discrepancy
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.omp import (
    best_fixed_step,
    distance_to_textbook,
    oracles_and_stops,
    plot_decomposition,
    sharp_balance,
)
from stopwise.studies.checks import Claim
from stopwise.studies.models import Model, gamma_sparse, s_sparse
from stopwise.studies.monte_carlo import monte_carlo
from stopwise.studies.risks import empirical_risks

glue_values(n=n, p=p, steps=steps, runs=runs, factor=factor)

# %% [markdown]
# ## The model
#
# We observe $n$ independent, identically distributed pairs $(X_i, y_i)$ with
#
# $$
# y_i = f^*(X_i) + \varepsilon_i,
# \quad f^*(X_i) = \sum_{j=1}^p \beta_j^* X_i^{(j)}.
# $$ (eq-linear-model)
#
# Here $X_i^{(j)}$ is entry $j$ of row $i$, $f^*$ is the true signal, and $\varepsilon_i$ is noise.
# The number of columns $p$ may be far larger than $n$, as long as $\log(p) / n \to 0$.
# We write $y$, $f^*$ and $\varepsilon$ for the vectors of $n$ values, $X$ for the matrix of all rows, which is called the *design*, and $x_j$ for its column $j$.
# For such vectors we use the inner product $\langle a, b \rangle_n = \frac1n \sum_i a_i b_i$ and its norm $\lVert a \rVert_n$.
# We call $\lVert \varepsilon \rVert_n^2$ the *noise level*.
#
# Our one assumption says that the tails of the noise are no heavier than those of a normal distribution.
#
# ```{prf:assumption} A1, subgaussian errors (SubGE)
# :label: asm-subgaussian-errors
#
# Given the design $X$, the noise terms are independent, and there is a $\bar\sigma^2 > 0$ such that for all real $u$
#
# $$
# \mathbb E \bigl[ e^{u \varepsilon_i} \mid X \bigr] \le e^{u^2 \bar\sigma^2 / 2}.
# $$
# ```
#
# This forces the noise to have mean zero given the design.
# The variance of the noise may change from row to row, so the assumption covers classification as well as regression.
#
# - **Gaussian regression.** For $\varepsilon_i \sim N(0, \sigma^2)$, independent of the design, $\bar\sigma^2 = \sigma^2$.
# - **Classification.** If $f^*$ takes values in $[0, 1]$ and $y_i \sim \mathrm{Ber}(f^*(X_i))$, then $\varepsilon_i = y_i - f^*(X_i)$ is centred and lies in an interval of length one. Hoeffding's lemma gives $\bar\sigma^2 = 1/4$.
#
# ## The algorithm
#
# Let $\hat\Pi_J$ be the orthogonal projection onto the span of the columns $x_j$ with $j \in J$, so that $\hat\Pi_J y$ is the least-squares fit on those columns.
# OMP grows a set $\hat J_m$ of columns, and each step adds the column that is most correlated with the residual.
#
# ```{prf:algorithm} Orthogonal matching pursuit (OMP)
# :label: alg-omp
#
# Start from $\hat F^{(0)} = 0$ and $\hat J_0 = \emptyset$.
# For $m = 0, 1, 2, \dots$
#
# 1. Find the column $j$ with the largest $\lvert \langle y - \hat F^{(m)}, x_j \rangle_n \rvert \,/\, \lVert x_j \rVert_n$.
# 2. Add it: $\hat J_{m+1} = \hat J_m \cup \{ j \}$.
# 3. Refit all chosen columns: $\hat F^{(m+1)} = \hat\Pi_{\hat J_{m+1}} y$.
# ```
#
# We call the sequence of fits the *path*.
# Once no column improves the fit, the path stays constant.
# {cite:t}`temlyakov2000` analyses greedy algorithms of this kind as a tool of approximation, and {cite:t}`buhlmann2006` studies $L^2$-boosting in high-dimensional statistics.
#
# The *discrepancy rule* watches the mean squared residual $r_m^2 = \lVert y - \hat F^{(m)} \rVert_n^2$, which we call the residual for short.
# Given a threshold $\kappa$ that should be close to the noise level, it stops at
#
# $$
# \tau = \min \{ m \ge 0 : r_m^2 \le \kappa \}.
# $$ (eq-discrepancy-constant)
#
# ## Two decompositions
#
# Write $\hat\Pi_m$ for $\hat\Pi_{\hat J_m}$, and define the *squared bias* $b_m^2$, the *stochastic error* $s_m$ and the *cross term* $c_m$:
#
# $$
# \begin{aligned}
# b_m^2 &= \lVert (I - \hat\Pi_m) f^* \rVert_n^2, \\
# s_m &= \lVert \hat\Pi_m \varepsilon \rVert_n^2, \\
# c_m &= \langle (I - \hat\Pi_m) f^*, \varepsilon \rangle_n.
# \end{aligned}
# $$
#
# The fit's error has two parts: the signal that the chosen columns miss, measured by $b_m^2$, and the noise that they pick up, measured by $s_m$.
# The two parts are orthogonal, so their squared norms add.
# The residual, which we can observe, depends on the same two parts.
# But fitted noise lowers the residual, whereas it raises the error.
#
# ```{prf:proposition} Risk and residual
# :label: prop-decompositions
#
# For every sample and every $m$, the *empirical risk* is
#
# $$
# R_m = \lVert \hat F^{(m)} - f^* \rVert_n^2 = b_m^2 + s_m,
# $$ (eq-empirical-decomposition)
#
# and the residual is
#
# $$
# r_m^2 = b_m^2 + 2 c_m + \lVert \varepsilon \rVert_n^2 - s_m.
# $$ (eq-residual-decomposition)
#
# As $m$ grows, $b_m^2$ and $r_m^2$ never rise, and $s_m$ never falls.
# ```
#
# ```{prf:proof}
# Both identities follow from Pythagoras' theorem.
# The error $\hat F^{(m)} - f^*$ is $\hat\Pi_m \varepsilon - (I - \hat\Pi_m) f^*$, and these two parts are orthogonal.
#
# The residual is $(I - \hat\Pi_m) f^* + (I - \hat\Pi_m) \varepsilon$.
# The first part has squared norm $b_m^2$, and the second $\lVert \varepsilon \rVert_n^2 - s_m$.
# Their inner product is $c_m$, because $I - \hat\Pi_m$ is symmetric and idempotent.
#
# Each step enlarges the span of the chosen columns, which gives the monotonicity.
# ```
#
# The stochastic error enters the risk with a plus sign and the residual with a minus sign.
# So if we watch only the residual, fitting noise looks like progress.
#
# ## Two oracles
#
# An *oracle* is a choice of step that uses the unknown signal $f^*$.
# We cannot compute it from data, but it is a benchmark for the rules that we can compute.
# The *classical oracle* $m^{\mathfrak o}$ is the step that minimises $R_m$.
# Even with $f^*$ in hand, we would have to see the whole path to find it.
# The *balanced oracle* needs no later steps, because it stops as soon as the squared bias has fallen to the stochastic error:
#
# $$
# m^{\mathfrak b} = \min \{ m \ge 0 : b_m^2 \le s_m \}.
# $$ (eq-balanced-oracle)
#
# Its risk is at most twice the least risk, plus the noise that its last step fitted.
# The reason is that, at this step, each of the two terms is about half of the risk.
# An earlier step has at least as much bias, and a later step has at least as much stochastic error, so every other step keeps one of the halves.
#
# ```{prf:proposition} Balancing is nearly optimal
# :label: prop-balanced-oracle
#
# If $1 \le m^{\mathfrak b} < \infty$, and $\delta = s_{m^{\mathfrak b}} - s_{m^{\mathfrak b} - 1}$, then
#
# $$
# R_{m^{\mathfrak b}} \le 2 \min_{m \ge 0} R_m + \delta.
# $$
# ```
#
# ```{prf:proof}
# We use only that $b_m^2$ never rises and $s_m$ never falls.
# Put $k = m^{\mathfrak b}$.
# For $m \ge k$ we have $R_k \le 2 s_k \le 2 s_m \le 2 R_m$.
# For $m < k$, use $s_{k-1} < b_{k-1}^2 \le b_m^2$ to get $R_k \le b_{k-1}^2 + s_{k-1} + \delta \le 2 R_m + \delta$.
# ```
#
# Now insert {eq}`eq-residual-decomposition` into the stopping condition $r_m^2 \le \kappa$.
# It becomes
#
# $$
# b_m^2 + 2 c_m \le s_m + \kappa - \lVert \varepsilon \rVert_n^2.
# $$ (eq-stopping-condition)
#
# If $\kappa = \lVert \varepsilon \rVert_n^2$ and the cross term vanished, this would be the condition in {eq}`eq-balanced-oracle`.
# **The discrepancy rule mimics the balanced oracle**, without knowing either of the two terms that it balances.
#
# ## One path
#
# We draw {glue:text}`n` rows of {glue:text}`p` standard normal columns, with standard normal noise.
# The coefficient of column $j$ is proportional to $1/j$, and the coefficients sum to 10.
# The rule's threshold $\kappa$ is the true noise level $\lVert \varepsilon \rVert_n^2$.

# %%
model = Model(n, gamma_sparse(p, 1))
sample = model.draw(np.random.default_rng(seed))
path = omp_path(sample.X, sample.y, max_iter=steps, fit_intercept=False)

terms = empirical_risks(path, sample)
kappa = sample.noise_level
tau = discrepancy(path.residuals, n=n, p=p, noise_variance=kappa).m

# %% tags=["hide-input"]
best, balanced = terms.classical_oracle, terms.balanced_oracle
stops = {"oracle": best, "balanced-oracle": balanced, "true-noise": tau}
title = f"simulated, $j^{{-1}}$ signal ({n} x {p})"
figure = plot_decomposition(terms.bias, terms.stochastic, terms.cross, stops, title=title)
glue_figure("terms", figure)
glue_values(best=best, balanced=balanced, tau=tau, cross=2 * terms.cross[tau])

# %% [markdown]
# ```{glue:figure} terms
# :name: fig-omp-terms
# :alt: The squared bias falls and the stochastic error rises with the step. Their sum dips and then climbs slowly. The rule stops near the step where the two cross. The cross term drifts slightly below zero.
#
# The risk is least at step {glue:text}`best`, and its two terms cross at step {glue:text}`balanced`.
# The rule stops at step {glue:text}`tau`, where $2 c_m$ is {glue:text}`cross:.3f`.
# ```
#
# For a fixed set of columns the cross term would have mean zero.
# But OMP favours the columns whose correlation with the noise happens to have the same sign as their coefficient, and leaves behind those where the signs differ.
# The signal that is still missing is therefore negatively correlated with the noise.
# So $c_m$ tends to be negative, and by {eq}`eq-stopping-condition` the rule tends to stop before the balanced oracle.
#
# ## Many paths
#
# We repeat this experiment {glue:text}`runs` times for each of three signals.
# Two have coefficients that decay like $j^{-2}$ and $j^{-1}$.
# The third has $s = 60$ non-zero coefficients, in three blocks whose values are in the ratio $1 : 1/2 : 1/4$.
# We make three checks, and each has a *control*: a deliberately wrong variant that has to fail.
#
# - Both identities of {prf:ref}`prop-decompositions` hold at every step, with an error of at most $10^{-10} \lVert y \rVert_n^2$. The control has $c_m$ in place of $2 c_m$.
# - The bound of {prf:ref}`prop-balanced-oracle` holds in every run. Its controls are described below.
# - For each signal, the median of $R_\tau / R_{m^{\mathfrak b}}$ is at most 1.25. This measures how well the rule mimics the balanced oracle, and is not a theorem. One control sets $\kappa$ to {glue:text}`factor` times the noise level. The other ignores the data and keeps the one fixed step that does best on all three signals.
#
# These three signals do not attain the bound of {prf:ref}`prop-balanced-oracle`, so they cannot show that both the factor 2 and the term $\delta$ are needed.
# We therefore add two signals that nearly attain it, on designs whose columns are all, or almost all, orthogonal.
#
# - The *hidden signal* is a multiple of the difference of two nearly equal columns. Neither column alone is much correlated with it, so OMP overlooks both. The bias stays constant while $s_m$ climbs to meet it, so the risk doubles. The control has the factor 1.5 in place of 2.
# - The *faint signal* is so weak that the first step fits only noise. The control drops $\delta$ from the bound.

# %%
models = {
    "$j^{-2}$": Model(n, gamma_sparse(p, 2)),
    "$j^{-1}$": model,
    "$s = 60$": Model(n, s_sparse(p, 60)),
}
experiment = partial(oracles_and_stops, steps=steps, factor=factor)
table = monte_carlo(experiment, models, runs=runs, seed=seed)
sharp = monte_carlo(sharp_balance, {"designed": 200}, runs=runs, seed=seed)

# %% tags=["hide-input"]
typical = table.drop(columns="ratios").groupby("setting", sort=False).median()
right = {"classical": r"$m^{\mathfrak o}$", "balanced": r"$m^{\mathfrak b}$", "stop": r"$\tau$"}
right["stop_ratio"] = r"$R_\tau / R_{m^{\mathfrak b}}$"
wrong = {"misjudged": r"$\tau$", "misjudged_ratio": right["stop_ratio"]}
for key, headings in {"right": right, "wrong": wrong}.items():
    cells = typical[list(headings)].map("{:.3g}".format).rename(columns=headings)
    glue_table(key, cells.reset_index(names="signal").to_dict("records"))

claim = Claim(
    "decompositions",
    r"The risk is $b_m^2 + s_m$, and the residual is $b_m^2 + 2c_m + \|\varepsilon\|_n^2 - s_m$.",
    r"The largest error over all steps and runs is at most $10^{-10} \|y\|_n^2$.",
    at_most=1e-10,
)
claim.check(table.identity.max())
claim.control(table.half_cross.max(), "cross term halved")
claim = Claim(
    "balanced-oracle",
    "The balanced oracle's risk is at most twice the least risk, plus the noise of one step.",
    "The largest ratio of risk to bound over all runs is at most 1.",
    at_most=1,
)
claim.check(table.balance.max(), "three signals")
claim.check(sharp.hidden.max(), "hidden signal")
claim.control(sharp.smaller_factor.max(), "hidden signal, 1.5 in place of 2")
claim.check(sharp.faint.max(), "faint signal")
claim.control(sharp.no_last_step.max(), "faint signal, no noise of one step")
claim = Claim(
    "discrepancy-mimics-balance",
    "Given the true noise level, the discrepancy rule does about as well as the balanced oracle.",
    "For each signal, the median ratio of their risks is at most 1.25.",
    at_most=1.25,
)
claim.check(typical.stop_ratio.max())
claim.control(typical.misjudged_ratio.max(), f"noise level times {factor:g}")
claim.control(best_fixed_step(table), "the best fixed step")

# %% [markdown]
# For each signal, the table gives the medians of the classical oracle, the balanced oracle and the rule's stop.
# The last column is the median of the rule's risk divided by the balanced oracle's.
# The rule stops somewhat before the balanced oracle, and its risk is typically a little smaller.
#
# ```{glue:md} right
# :format: myst
# ```
#
# ## Where it fails
#
# Any difference between $\kappa$ and the noise level enters the stopping condition {eq}`eq-stopping-condition` in full.
# It is harmless only while it is smaller than the risk that we hope for, and that risk is far smaller than the noise level itself.
# The next table gives the median stop and the median ratio of risks for the same runs, with $\kappa$ set to {glue:text}`factor` times the true noise level.
#
# ```{glue:md} wrong
# :format: myst
# ```
#
# The $j^{-2}$ signal has the smallest risk, and so suffers most.
# For the $j^{-1}$ signal the balanced oracle lies well past the best step, so a slightly earlier stop can even help.
#
# The {doc}`next chapter <oracle_inequality>` bounds the effects of both this error and the cross term.
#
# ## How the package computes the path
#
# As written, {prf:ref}`alg-omp` reads all of $X$ at every step to correlate it with the residual.
# For a large design, that reading is nearly all of the cost.
# `omp_path` takes the same steps with far fewer passes over $X$.
# It uses the *Gram matrix*, whose entries are the inner products $\langle x_j, x_k \rangle_n$ of the columns.
#
# **Update the correlations.**
# Let $q_m$ be the part of the $m$-th chosen column that is orthogonal to the earlier ones, scaled to $\lVert q_m \rVert_n = 1$, and let $g_m = \langle y, q_m \rangle_n$.
# Step $m$ subtracts $g_m q_m$ from the residual.
# So $r_m^2 = r_{m-1}^2 - g_m^2$, and the residual's inner product with column $j$ falls by
#
# $$
# g_m \sum_{k \le m} M_{mk} \langle x_{j_k}, x_j \rangle_n.
# $$
#
# Here $j_1, \dots, j_m$ are the chosen columns, and $M$ is the inverse Cholesky factor of their Gram matrix.
# Each step adds one row to $M$.
# Given the chosen columns' rows of the Gram matrix, a step costs $O(mp)$ instead of $O(np)$.
#
# **Fetch rows in batches.**
# Computing one row of the Gram matrix takes a pass over $X$, but one matrix product gives many rows for little more than the cost of one.
# When it needs a new row, the package guesses the next choices by running OMP on a small pool of the best candidates, and computes up to 32 rows at once.
# A wrong guess costs time and never changes the path, because each choice is still made among all $p$ columns.
# If $X$ is large and the stored rows would take more memory than $X$ does, the package returns to one pass for each step.
#
# **Refresh before rounding matters.**
# The updates subtract nearly equal numbers, so rounding errors can build up.
# The residual and the correlations are recomputed from $X$ whenever $r_m^2$ has fallen by a factor of $10^6$, or a new column is nearly in the span of the others.
#
# **Compute a step only on demand.**
# The steps are an iterator, and a rule reads one residual at a time, so `EarlyStoppedOMP` takes no step beyond the last one that its rule asks for.
#
# We check that the residuals agree with those of scikit-learn's OMP {cite:p}`pedregosa2011`, with a relative error of at most $10^{-9}$.
# The control chooses its columns without the division by $\lVert x_j \rVert_n$ in {prf:ref}`alg-omp`.

# %%
distance = distance_to_textbook(sample, steps)

# %% tags=["hide-input"]
claim = Claim(
    "omp-is-textbook",
    "Updating correlations from Gram rows gives the path of textbook OMP.",
    "All residuals agree with scikit-learn's to a relative $10^{-9}$.",
    at_most=1e-9,
)
claim.check(distance)
claim.control(distance_to_textbook(sample, steps, normalise=False), "columns not normalised")
glue_values(passes=path.n_passes)

# %% [markdown]
# The {glue:text}`steps` steps of this path took {glue:text}`passes` passes over $X$.
#
# ## What to take away
#
# - The risk is a falling bias plus a rising stochastic error, and the step where they cross is nearly the best.
# - The residual is the noise level plus the squared bias minus the stochastic error, up to a cross term. So it reaches the noise level near the step where they cross.
# - Everything depends on knowing the noise level well.
#
# ## Exercises
#
# **1.** What happens if the threshold $\kappa$ is a fifth below the true noise level?
#
# ```console
# stopwise run omp -p factor 0.8
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# By {eq}`eq-stopping-condition`, the rule now waits until $s_m$ exceeds $b_m^2 + 2 c_m$ by a fifth of the noise level.
# Compare $\tau$ in the table under "Where it fails" with $m^{\mathfrak b}$ in the table before it: the rule runs past the balanced oracle on all three signals.
# The $j^{-2}$ signal has the largest ratio of risks, because its best risk is the smallest.
# ```
#
# **2.** Let $e = y - \hat F^{(m)}$, and suppose that the next step takes a column $x_j$ with $\langle e, x_j \rangle_n \ne 0$.
# Prove that $x_j$ is not in the span of the earlier columns, and that the step gains at least as much as a fit of $e$ on $x_j$ alone:
#
# $$
# r_m^2 - r_{m+1}^2 \ge \frac{\langle e, x_j \rangle_n^2}{\lVert x_j \rVert_n^2} .
# $$
#
# ```{admonition} Solution
# :class: dropdown
#
# The residual $e$ is orthogonal to the span of the earlier columns, and $x_j$ is not orthogonal to $e$, so $x_j$ is not in that span.
# For every number $t$, the vector $\hat F^{(m)} + t x_j$ lies in the new span, in which $\hat F^{(m+1)}$ is the nearest point to $y$.
# So
#
# $$
# \begin{aligned}
# r_{m+1}^2 &\le \lVert e - t x_j \rVert_n^2 \\
# &= r_m^2 - 2 t \langle e, x_j \rangle_n + t^2 \lVert x_j \rVert_n^2 .
# \end{aligned}
# $$
#
# Now take $t = \langle e, x_j \rangle_n / \lVert x_j \rVert_n^2$.
# ```
