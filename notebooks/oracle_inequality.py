# %% [markdown]
# (oracle_inequality)=
# # An oracle inequality
#
# The {doc}`last chapter <omp>` argued that the discrepancy rule stops near the balanced oracle, if we ignore the cross term and know the noise level.
# What can be guaranteed when we keep the cross term and have only an estimate of the noise level?
#
# The answer is an *oracle inequality*, a bound that compares the rule with the best choice that we could make if we knew the signal.
# The risk at the stop is at most a multiple of the risk at any other step, plus a price for each of that step's columns, plus the error of the noise estimate.
# This needs no assumption on the design and no sparsity.

# %% tags=["parameters"]
sizes = [100, 200, 400, 800]  # the values of n; p is twice each
runs = 100
designed_n = 400
designed_runs = 100
other_c_tau = 0.0  # a second C_tau, in units of the subgaussian parameter
seed = 0

# %% tags=["hide-input"]
from functools import partial

from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.oracle_inequality import (
    LARGE_C_TAU,
    SUPPORT,
    cancelling_noise,
    designed,
    growing_models,
    noise_bounds,
    plot_tightness,
    tightness,
)
from stopwise.studies.checks import Claim
from stopwise.studies.monte_carlo import monte_carlo

glue_values(runs=runs, largest=max(sizes), other_c_tau=other_c_tau)
glue_values(designed_n=designed_n, designed_runs=designed_runs, large=LARGE_C_TAU, support=SUPPORT)

# %% [markdown]
# ## The rule and the theorem
#
# We keep the model {eq}`eq-linear-model` and {prf:ref}`asm-subgaussian-errors`, and abbreviate $L = \log(p) / n$.
# Let $\hat\sigma^2$ be any estimate of the noise level, which may use the same data, and let $\Delta = \hat\sigma^2 - \lVert \varepsilon \rVert_n^2$ be its error.
# The threshold now rises with the step, at a speed set by a constant $C_\tau \ge 0$:
#
# $$
# \begin{aligned}
# \tau &= \min \{ m \ge 0 : r_m^2 \le \kappa_m \}, \\
# \kappa_m &= \hat\sigma^2 + C_\tau m L.
# \end{aligned}
# $$ (eq-discrepancy)
#
# As before, $R_m = \lVert \hat F^{(m)} - f^* \rVert_n^2$ is the empirical risk.
#
# The theorem says that the rule does nearly as well as any step that we could have picked with the truth in hand.
# If it stops before that step, its residual is already near the noise level, so little bias can be left.
# If it stops later, the residual stayed above a threshold that rises as fast as noise can be fitted.
# That can happen only if the earlier step had a large bias, and the noise fitted by the extra steps is then at most a multiple of that bias, up to the other terms of the bound.
# An error in the noise estimate moves the threshold, and is added to the bound.
#
# ```{prf:theorem} Oracle inequality for the empirical risk
# :label: thm-oracle-inequality
#
# Let {prf:ref}`asm-subgaussian-errors` hold, with $p \ge 7$ and $C_\tau \ge 8 \bar\sigma^2$.
# With probability at least $1 - 3/p$, for all $m \ge 1$ at once,
#
# $$
# \begin{aligned}
# R_\tau \le 3 R_m &+ 2 (8 \bar\sigma^2 + C_\tau)\, m L \\
# &+ 2 \lvert \Delta \rvert.
# \end{aligned}
# $$ (eq-oracle-inequality)
#
# In particular this holds at the classical oracle $m^{\mathfrak o}$ and at the balanced oracle $m^{\mathfrak b}$; if an oracle is step 0, take $m = 1$ instead.
# ```
#
# The result is due to {cite:t}`stankewitz2024`, and the constants here are those that the proof below gives.
# In the preprint, arXiv:2210.07850v1, the rule is (1.8) and the inequality is Theorem 1.2.
# These numbers come from a third party's transcription that we have not checked against the PDF (see {doc}`../slide_map`).
# The talk states, under the same condition on $C_\tau$, with probability tending to one and for all $m \ge 0$,
#
# $$
# R_\tau \le 7 R_m + (8 \bar\sigma^2 + C_\tau)\, m L + \lvert \Delta \rvert.
# $$ (eq-oracle-inequality-talk)
#
# Our bound has 3 in place of 7 and holds at every sample size, but it doubles the other two terms and leaves out $m = 0$.
# Neither bound implies the other.
# [Two corner cases](#oracle-corners) explain why we leave out $m = 0$, and why our factor on $\lvert \Delta \rvert$ exceeds 1.
# We know of no example in which the middle term has to be doubled.
#
# ## What the noise can do
#
# For a fixed set of $m$ columns, the projected noise has mean square at most $\bar\sigma^2 m / n$ on average.
# But OMP chooses its columns after seeing the noise, and prefers those that resemble it.
# The direction $(I - \hat\Pi_m) f^*$ in the cross term depends on that choice too.
# So we bound the stochastic error $s_m$ and the cross term $c_m$ for *all* sets of columns at once.
# There are up to $p^m$ sets of size $m$, and covering them all costs a factor $\log p$.
# The lemma says that, even so, each step can fit noise of only about $\bar\sigma^2 L$ on average, and that the cross term is small when the bias is.
#
# ```{prf:lemma} Projections of the noise
# :label: lem-noise-projection
#
# Let {prf:ref}`asm-subgaussian-errors` hold, with $p \ge 7$.
# With probability at least $1 - 3/p$, for all $m \ge 0$ at once,
#
# $$
# \begin{aligned}
# s_m &\le 8 \bar\sigma^2 m L, \\
# c_m^2 &\le 4 \bar\sigma^2 b_m^2 \max(m, 1)\, L.
# \end{aligned}
# $$ (eq-noise-projection)
# ```
#
# ```{prf:proof}
# Condition on the design, and write $\lVert \cdot \rVert$ for the Euclidean norm.
# By independence, every fixed vector $v$ has
#
# $$
# \mathbb E\, e^{v^\top \varepsilon} \le e^{\bar\sigma^2 \lVert v \rVert^2 / 2}.
# $$
#
# **The projection, for one set.**
# Fix a set $J$ of $k \ge 1$ columns, and put $Q = \lVert \hat\Pi_J \varepsilon \rVert^2 / \bar\sigma^2$.
# Let $g$ be an independent standard normal vector, and $v = \sqrt{3/4}\, \hat\Pi_J g / \bar\sigma$.
# Averaging $e^{v^\top \varepsilon}$ over $g$ gives $e^{3Q/8}$.
# Averaging over $\varepsilon$ first gives
#
# $$
# \mathbb E\, e^{3Q/8} \le \mathbb E\, e^{3 \lVert \hat\Pi_J g \rVert^2 / 8} \le 2^k,
# $$
#
# since $\lVert \hat\Pi_J g \rVert^2$ is chi-square with at most $k$ degrees of freedom.
# By Markov's inequality, $Q > 8 k \log p$ has probability at most $2^k p^{-3k}$.
#
# **The cross term, for one set.**
# For a fixed $J$, the vector $w = (I - \hat\Pi_J) f^*$ depends on the design alone.
# Chernoff's bound shows that $(w^\top \varepsilon)^2 > 4 \bar\sigma^2 \lVert w \rVert^2 k \log p$ has probability at most $2 p^{-2k}$.
# For the empty set we use the same bound with $k = 1$.
#
# **All sets.**
# This union bound is the key step.
# There are at most $p^k / k!$ sets of size $k$, so the probability that any of these events occurs is at most
#
# $$
# \bigl( e^{2/p^2} - 1 \bigr) + 2 \bigl( e^{1/p} - 1 \bigr) + \frac{2}{p^2}.
# $$
#
# As $e^x - 1 \le x + x^2$ on $[0, 1]$, this is at most $2/p + 6/p^2 + 4/p^4$, which is below $3/p$ for $p \ge 7$.
# If none of the events occurs, the bounds hold for every set, and so for $\hat J_m$, however it was chosen.
# The set $\hat J_m$ has at most $m$ elements, and rescaling to $\lVert \cdot \rVert_n$ gives {eq}`eq-noise-projection`.
# ```
#
# ## Proof of the theorem
#
# The rest of the argument uses no probability.
# We compare the stop $\tau$ with a step $m$, and there are two cases.
# If the rule stops by step $m$, its residual is under the threshold, and this bounds the bias at the stop.
# If it stops later, the residual was still above the threshold at step $\tau - 1$, and this bounds the number of steps.
#
# ```{prf:proof}
# Work on the event of {prf:ref}`lem-noise-projection`, put $a = \bar\sigma^2 L$, and fix $m \ge 1$.
# The stop $\tau$ is finite, because $\kappa_m$ grows without bound.
# For $k \le m$, the lemma and $2uv \le u^2 + v^2$ give two bounds on the cross term:
#
# $$
# \begin{aligned}
# 2 \lvert c_k \rvert &\le \tfrac12 b_k^2 + 8 m a, \\
# 2 \lvert c_k \rvert &\le b_k^2 + 4 m a.
# \end{aligned}
# $$
#
# **Early, $\tau \le m$.**
# By {eq}`eq-residual-decomposition`, the condition $r_\tau^2 \le \kappa_\tau$ reads
#
# $$
# b_\tau^2 \le s_\tau - 2 c_\tau + C_\tau \tau L + \Delta.
# $$
#
# Apply the first bound on the cross term, move $b_\tau^2 / 2$ to the left side, and multiply by 2.
# This is the key step of the case, and the source of the factors 2 in the theorem:
#
# $$
# b_\tau^2 \le 2 s_\tau + 16 m a + 2 C_\tau m L + 2 \lvert \Delta \rvert.
# $$
#
# Add $s_\tau$ to both sides.
# Since $s_\tau \le s_m \le R_m$, we have {eq}`eq-oracle-inequality`.
#
# **Late, $\tau > m$.**
# The rule did not stop at $\tau - 1 \ge m$, and residuals never rise, so $\kappa_{\tau - 1} < r_{\tau - 1}^2 \le r_m^2$.
# By {eq}`eq-residual-decomposition` and the second bound,
#
# $$
# \begin{aligned}
# C_\tau (\tau - 1) L &< b_m^2 + 2 c_m - s_m - \Delta \\
# &\le 2 b_m^2 + 4 m a + \lvert \Delta \rvert.
# \end{aligned}
# $$
#
# The lemma and $C_\tau \ge 8 \bar\sigma^2$ give $s_\tau \le 8 \tau a \le C_\tau (\tau - 1) L + 8 a$.
# This is the only use of the condition on $C_\tau$: the threshold rises as fast as the noise can be fitted.
# With $b_\tau^2 \le b_m^2$ we arrive at
#
# $$
# R_\tau \le 3 b_m^2 + 12 m a + \lvert \Delta \rvert,
# $$
#
# which is smaller than the right side of {eq}`eq-oracle-inequality`.
# ```
#
# The proof never used how the columns were chosen.
# It holds for any nested sequence of least-squares fits that adds one column at a time.
# Greediness matters only for making $R_m$ small at a small $m$, which is the subject of the {doc}`next chapter <population_risk>`.
#
# ## In ordinary settings
#
# We take $C_\tau = 8 \bar\sigma^2$ and $p = 2n$, with {glue:text}`runs` runs for each $n$ and each of two tasks.
#
# - **Regression:** normal columns and unit normal noise, with coefficients that decay like $j^{-2}$ and sum to 10.
# - **Classification:** columns of random signs and $y_i \sim \mathrm{Ber}(1/2 + X_i^\top \beta^*)$, with coefficients that decay like $j^{-3}$ and sum to $1/2$. We subtract the known mean $1/2$ from $y$, which does not change the noise.
#
# The rule gets either the true noise level or the estimate of the {doc}`scaled Lasso <noise_estimation>`.
# In each run we divide $R_\tau$ by the right side of {eq}`eq-oracle-inequality`, at the $m$ that makes that side smallest.
# A ratio above 1 means that the bound has failed.
#
# The theorem allows a failure rate of $3/p$, which is 1.5% at $p = 200$.
# To leave room for Monte Carlo error, we check that the bound fails in at most 5% of the runs of every setting.

# %%
models = growing_models(sizes)
study = {"runs": runs, "seed": seed, "names": ["task", "n"]}
experiment = partial(tightness, other_c_tau=other_c_tau)
table = monte_carlo(experiment, models, **study)

# %% tags=["hide-input"]
inequality = Claim(
    "oracle-inequality",
    r"With $C_\tau = 8\bar\sigma^2$, the risk at $\tau$ is at most $3 R_m + 32 \bar\sigma^2 m \log(p) / n + 2 |\Delta|$ for all $m \ge 1$.",
    "In every setting, it fails in at most 5% of runs.",
    at_most=0.05,
)
failed = table.set_index(["task", "n", "estimate"])[["ratio", "talk", "other_ratio"]] > 1
rates = failed.groupby(["task", "n", "estimate"], sort=False).mean()
for task, of_task in rates.groupby("task", sort=False):
    inequality.check(of_task.ratio.max(), task)

headings = {"ratio": "our bound held", "talk": "the talk's bound held"}
held = 1 - rates[list(headings)].groupby(["task", "n"], sort=False).max()
held = held.map("{:.0%}".format).rename(columns=headings)
glue_table("held", held.reset_index().to_dict("records"))
glue_figure("tightness", plot_tightness(table))
glue_values(worst=table.ratio.max(), typical=table.ratio.median())

# %% [markdown]
# For each task and $n$, the table gives the share of runs in which our bound {eq}`eq-oracle-inequality` held, and the share in which the talk's bound {eq}`eq-oracle-inequality-talk` held.
# Each entry is for the less favourable of the two noise estimates.
#
# ```{glue:md} held
# :format: myst
# ```
#
# ```{glue:figure} tightness
# :name: fig-oracle-tightness
# :alt: Two panels, for regression and classification, show risk divided by bound against n. With either noise estimate, the rule stays well below one at every n.
#
# The rule stays well under the bound with either noise estimate.
# Lines are medians, and bands span all runs.
# ```
#
# The bound is loose here.
# The median ratio is {glue:text}`typical:.2f`, and the largest is {glue:text}`worst:.2f`.
# A bound with much smaller constants would pass too, so these runs say nothing about the constants.
# The [designed settings](#oracle-designed) below test them.
#
# ## What a large $C_\tau$ costs
#
# With noise of variance $\sigma^2$, a step that fits pure noise lowers the residual by about $2 \sigma^2 L$.
# A threshold that rises by $8 \bar\sigma^2 L$ at each step is therefore cautious, and the rule can stop well before the best step.
# We measure the loss by the *relative efficiency* $\sqrt{\min_m R_m / R_\tau}$, which is 1 if the rule keeps the best step.
# The table gives its median at $n$ = {glue:text}`largest`, for each task and noise estimate.
# One column is for the theorem's smallest constant, and the other is for a second constant, {glue:text}`other_c_tau:g` times $\bar\sigma^2$.

# %% tags=["hide-input"]
headings = {
    "efficiency": r"$C_\tau = 8 \bar\sigma^2$",
    "other_efficiency": rf"$C_\tau = {other_c_tau:g} \cdot \bar\sigma^2$",
}
largest = table[table.n == max(sizes)].groupby(["task", "estimate"], sort=False)
efficiency = largest[list(headings)].median().rename(columns=headings)
glue_table("efficiency", efficiency.reset_index().to_dict("records"))
glue_values(other_failures=failed.other_ratio.sum(), cases=len(failed))

# %% [markdown]
# ```{glue:md} efficiency
# :format: myst
# ```
#
# With the second constant, the bound {eq}`eq-oracle-inequality` failed in {glue:text}`other_failures` of the {glue:text}`cases` combinations of a run and a noise estimate.
# The theorem says nothing about a $C_\tau$ below $8 \bar\sigma^2$, but these runs do not suggest that so large a constant is needed in practice.
#
# (oracle-corners)=
# ## Two corner cases
#
# If we read the talk's bound {eq}`eq-oracle-inequality-talk` literally, as a statement about every signal and every estimate, it fails in two corner cases.
# These cases concern only the statement on the slides: we have not read the paper's full text, and make no claim about what it states.
# They affect constants and a term of order $L$, and change neither the message of the theorem nor any rate.
#
# Both examples have $p = 2n$ independent standard normal columns, standard normal noise and a single active column, $f^* = \beta x_1$.
#
# **A faint signal, and $m = 0$.**
# Take the true noise level, so that $\Delta = 0$, and let $\beta > 0$ shrink with $n$ so that $\beta^2 / L \to 0$.
# The rule takes at least one step whenever $b_0^2 + 2 c_0 > 0$, which happens at least half the time because $c_0$ is symmetric about zero.
# Its first column then fits noise, and $R_\tau \ge s_1 \approx 2L$.
# But the right side of the talk's bound at $m = 0$ is $7 \lVert f^* \rVert_n^2 \approx 7 \beta^2$, which is of smaller order.
# So in the limit the bound fails at least half the time.
#
# The bound can also fail for a signal that does not change with $n$.
# With $f^* = 0$ and $\Delta = -1/n^2$ the rule always takes a step, and the right side at $m = 0$ is only $1/n^2$.
# In both cases the bound lacks a term of order $L$ to pay for that one step.
#
# **A crude estimate, and the factor 1 on $\lvert \Delta \rvert$.**
# Fix $\beta > 0$, and take $\hat\sigma^2 = \lVert y \rVert_n^2$.
# Then $\tau = 0$ and $\Delta = b_0^2 + 2 c_0$, so $R_\tau = \Delta - 2 c_0$.
# With probability tending to one, $\Delta > 0$ and the first step picks $x_1$, so the right side at $m = 1$ is $\Delta$ plus terms of order $L$.
# The cross term $c_0$ is symmetric about zero and of the larger order $n^{-1/2}$, so the probability that $R_\tau$ exceeds the bound tends to one half.
# Any fixed factor above 1 would cover this example; our 2 is a convenience of the proof.
#
# (oracle-designed)=
# ## In settings designed to test the constants
#
# Our bound has three terms: the risk $R_m$, the *price* $(8 \bar\sigma^2 + C_\tau)\, m L$ of the columns, and the error $\lvert \Delta \rvert$.
# An experiment can detect a wrong factor on a term only if that term makes up most of the bound.
# So we give each term a setting of its own, with a control that makes a mistake in that term and has to fail.
# Each setting has {glue:text}`designed_n` rows, standard normal noise and {glue:text}`designed_runs` runs.
# Unless we say otherwise, $C_\tau = 8$ and the rule knows the noise level.
#
# - **Crude estimate.** This is the second corner case, with $\beta = 10$. The risk is about $\lvert \Delta \rvert$.
# - **Under the threshold.** The design is orthogonal with $p = n$, and $C_\tau$ = {glue:text}`large:g`. There are $s$ = {glue:text}`support` equal coefficients, whose squares lie just under $C_\tau (s - 1) L$. The rule leaves the last one out, so the risk is nearly $C_\tau s L$.
# - **Hidden signal.** The design is orthogonal, except that two columns are nearly equal, and the signal is a multiple of their difference. OMP overlooks the signal and fits noise until the threshold has risen far enough, so the risk is somewhat above $R_1$.
# - **Faint signal.** This is the first corner case, with $\beta = 0.01$.
# - **Strong signal.** One column has $\beta = 10$, so a rule that stops one step early misses the whole signal.
#
# The designs of the second and third settings are not random, and the theorem covers them because its proof conditions on the design.
# We again check that our bound fails in at most 5% of runs.

# %%
settings = {"designed": designed_n}
sharp = monte_carlo(designed, settings, runs=designed_runs, seed=seed)

# %% tags=["hide-input"]
cases, rows = sharp.groupby("case", sort=False), []
for case, of_case in cases:
    inequality.check((of_case.ratio > 1).mean(), case)
for case, of_case in cases:
    for mistake, wrong in of_case.groupby("mistake", sort=False).wrong:
        inequality.control((wrong > 1).mean(), f"{case}, {mistake}")
        used = {"setting": case, "risk / bound": f"{of_case.ratio.median():.2f}"}
        rows.append(
            used | {"control": mistake, "the control fails in": f"{(wrong > 1).mean():.0%}"}
        )
glue_table("designed", rows)
glue_values(most_used=sharp.ratio.max())

# %% [markdown]
# ```{glue:md} designed
# :format: myst
# ```
#
# Each row of the table is one control.
# The second column is the median of $R_\tau$ divided by our bound in that setting, and the largest such ratio in any run is {glue:text}`most_used:.2f`.
# The last two columns name the control's mistake, and give the share of runs in which the bound fails once that mistake is made.
#
# These runs show that the factors on $\lvert \Delta \rvert$ and on $R_m$ cannot be 1, that the factor on the price cannot be $2/3$, and that $m = 0$ cannot be included.
# They do not show that our constants are the best ones.
# The checks would also pass with the factor 1.5 on $R_m$, with 1.5 on $\lvert \Delta \rvert$, or with the talk's factor 1 on the price.
# No setting here needs the term $8 \bar\sigma^2$ in the price, or the condition $C_\tau \ge 8 \bar\sigma^2$, and none catches a rule that stops a few steps late.
# On these points our only evidence is the proof.
#
# ### The lemma
#
# We check that both bounds of {prf:ref}`lem-noise-projection` hold at all of the first $n/4$ steps, in at least 95% of runs.
# With the faint signal every step fits noise, which is the hard case for $s_m$.
# The control has 2 in place of 8 in the bound on $s_m$.
# That is a natural guess, because the largest of $p$ squared standard normal variables is about $2 \log p$.
#
# The hard case for $c_m$ is a flat signal, in which all $n$ columns of an orthogonal design have the coefficient $\sqrt{2 / n}$.
# OMP takes the columns whose noise adds to their signal, so the cross term grows in size with every step.
# The control drops the factor $m$ from the bound on $c_m^2$.
# These runs would also pass if either of the lemma's constants, 8 and 4, were halved.

# %%
noise = monte_carlo(noise_bounds, settings, runs=designed_runs, seed=seed)

# %% tags=["hide-input"]
lemma = Claim(
    "noise-projection",
    r"At every step, $s_m \le 8 \bar\sigma^2 m \log(p) / n$ and $c_m^2 \le 4 \bar\sigma^2 b_m^2 \max(m, 1) \log(p) / n$.",
    "Either bound fails, at any of the first $n/4$ steps, in at most 5% of runs.",
    at_most=0.05,
)
faint, flat = (noise[noise.signal == name] for name in ("faint", "flat"))
lemma.check(((noise.projection > 1) | (noise.cross > 1)).groupby(noise.signal).mean().max())
lemma.control((faint.projection > 2 / 8).mean(), "2 in place of 8")
lemma.control((flat.cross_without_m > 1).mean(), "no factor m in the cross term")

# %% [markdown]
# ## Where it fails
#
# We now keep the rule and the bound as they are, and break {prf:ref}`asm-subgaussian-errors`.
# In the largest regression task, we give the noise a mean of $-f^*/2$ given the design.
# Averaged over the design, the noise is still normal with mean zero.
# But it now hides half of the signal, and $2 c_m$ cancels the squared bias in the residual, so the rule stops too early.
# The control below measures the share of runs in which the bound then fails.

# %%
key = "regression", max(sizes)
hidden = monte_carlo(cancelling_noise, {key: models[key]}, **study)

# %% tags=["hide-input"]
inequality.control((hidden.ratio > 1).mean(), "noise not centred given the design")

# %% [markdown]
# ## What to take away
#
# - For any design, the rule's empirical risk is within a constant factor of the best trade-off between risk and $m \log(p) / n$, plus the error of the noise estimate.
# - The factor $\log p$ pays for choosing the columns after seeing the noise.
# - The error $\lvert \Delta \rvert$ enters in full, so the rule is only as good as the noise estimate.
# - The constants are chosen to make the proof work, and are not a recommendation for practice.
#
# ## Exercises
#
# **1.** The theorem allows any $C_\tau \ge 8 \bar\sigma^2$.
# Is a larger constant safer?
#
# ```console
# stopwise run oracle_inequality -p other_c_tau 64
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# No.
# The inequality still holds in every run, because its right side grows with $C_\tau$.
# But the rule stops earlier, and the last column of the table of efficiencies shows a clear loss in the regression task.
# In the classification task the median efficiency does not change.
# So a rule can satisfy its bound and still be a poor rule.
# ```
#
# **2.** Let $\Pi$ project onto $m$ columns that were chosen without looking at the noise.
# Under {prf:ref}`asm-subgaussian-errors`, prove that $\mathbb E \lVert \Pi \varepsilon \rVert_n^2 \le \bar\sigma^2 m / n$.
# Which step fails for the columns that OMP chooses?
#
# ```{admonition} Solution
# :class: dropdown
#
# Condition on $X$, and expand both sides of the assumption around $u = 0$.
# This gives $u\, \mathbb E \varepsilon_i + u^2\, \mathbb E \varepsilon_i^2 / 2 \le u^2 \bar\sigma^2 / 2 + o(u^2)$.
# Since $u$ can have either sign, $\mathbb E \varepsilon_i = 0$, and then $\mathbb E \varepsilon_i^2 \le \bar\sigma^2$.
# By independence the mixed terms vanish, so $\mathbb E\, \varepsilon^\top \Pi \varepsilon = \sum_i \Pi_{ii}\, \mathbb E \varepsilon_i^2$.
# The diagonal of a projection is not negative, and sums to its rank, which is at most $m$.
# So the sum is at most $\bar\sigma^2 m$, and we divide by $n$.
#
# OMP's projection depends on $\varepsilon$, so its entries cannot be taken out of the expectation.
# ```
