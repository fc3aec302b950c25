# %% [markdown]
# (stopping_in_practice)=
# # Stopping in practice
#
# The theorems leave their constants open, and {ref}`the simulation study <simulation_study>` fixes them for one size and one noise level.
# A user has a table of some other size, in some other units.
# What should `EarlyStoppedOMP()` do when it is given no options?
#
# It uses a rule of this project's own, which we call the *default rule*, and which was chosen by simulation.
# This chapter says why a new rule is needed, proves the little that can be proved about it, and then tests it on simulations and real data that had no part in the choice.

# %% tags=["parameters"]
runs = 40  # for each tuning regime
held_out_runs = 30
noise_runs = 300
entries = 2_000_000  # most regimes with a larger n * p are skipped
few_runs = 10  # for the tables that no check reads
tail_power = 3  # odd; 1 is Gaussian
lost_n = 100  # rows in the regime where the default loses
splits = 20
leukemia_file = ""  # "openml" or an .npz file gives the full table
seed = 0

# %% tags=["hide-input"]
from functools import partial

import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from stopwise import EarlyStoppedOMP, EarlyStoppedOMPClassifier, SafeLassoCV
from stopwise.boosting.estimators import RULES
from stopwise.datasets import load_diabetes, load_gasoline, load_leukemia
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.stopping_in_practice import experiments, regimes
from stopwise.studies.chapters.stopping_in_practice.experiments import (
    DEFAULT,
    by_mistake,
    by_rule,
    score_rules,
)
from stopwise.studies.chapters.stopping_in_practice.figures import (
    plot_classes,
    plot_prices,
    plot_regimes,
    plot_units,
    real_data_rows,
    table_rows,
)
from stopwise.studies.checks import Claim
from stopwise.studies.models import Model, s_sparse
from stopwise.studies.monte_carlo import monte_carlo

glue_values(runs=runs, held_out_runs=held_out_runs, noise_runs=noise_runs, few_runs=few_runs)
glue_values(splits=splits, power=tail_power, oracle_steps=experiments.ORACLE_STEPS)

# %% [markdown]
# ## Why the study's constants cannot be the default
#
# ### They have units
#
# The two-step rule of {prf:ref}`thm-two-step` minimises $r_m^2 + C_{\mathrm{AIC}}\, m \log(p) / n$.
# The residual $r_m^2$ has the units of $y^2$, so $C_{\mathrm{AIC}} = 2$ silently assumes noise of variance about 1.
# To see the effect, we change the units of the gasoline data.
# We multiply the response, the octane number, by powers of ten, and give every column a random origin, scale and sign.

# %%
gasoline = load_gasoline()
factors = 10.0 ** np.arange(-3, 4)
units = experiments.change_units(gasoline, factors, seed=seed)

# %% tags=["hide-input"]
glue_figure("units", plot_units(units, title=gasoline.name))

# %% [markdown]
# ```{glue:figure} units
# :name: fig-practice-units
# :alt: As the response is multiplied by larger factors, the two-step rule with an absolute constant goes from no columns to several. The default rule keeps the same number throughout.
#
# With a fixed constant $C_{\mathrm{AIC}} = 2$, the number of columns that the two-step rule keeps depends on the units of $y$.
# The default rule, defined below, keeps the same columns in all units.
# ```
#
# ### They depend on the noise estimate
#
# The obvious repair multiplies the constants by $\hat\sigma^2$, and `EarlyStoppedOMP` does so.
# Everything then rests on that estimate.
# {prf:ref}`prp-noise` asks for a larger $\lambda_0$ than the study uses, and with the smaller one the scaled Lasso can fit much of the noise when $p \gg n$.
# To see this, we run the five rules of `EarlyStoppedOMP` on a response that is pure noise of variance 1, so that the right model is empty.

# %%
# repeat(experiment, settings, runs=...) draws fresh samples.
repeat = partial(monte_carlo, seed=seed)
noise = regimes.up_to(regimes.noise_regimes(), entries)
sizes = repeat(experiments.size_on_noise, noise, runs=few_runs)

# %% tags=["hide-input"]
table = by_rule(sizes, "kept")
table["noise estimate"] = by_rule(sizes, "variance")["two-step"].round(2)
glue_table("sizes", table_rows(table, "n x p", "g"))

# %% [markdown]
# Each row of the table is one size of the data, and gives medians of {glue:text}`few_runs` runs.
# Under each rule is the number of columns that it keeps, which should be 0.
# The last column is the noise estimate of the two-step rule, which should be near 1.
#
# ```{glue:md} sizes
# :format: myst
# ```
#
# An estimate that is too low makes the two-step rule stop late, and it also weakens the penalty that should make the rule step back.
# Where the estimate collapses to 0, the estimator raises $\lambda_0$ and tries again, so the number of useless columns does not grow steadily with $p$.
# HDAIC {cite:p}`ing2020` uses $r_m^2$ in place of a noise estimate, and that too becomes small as the path fits the noise.
# The residual ratio rule {cite:p}`kueck2023` stops when a step lowers the residual by too small a share, and in the form implemented here it always keeps its first step.
#
# ## The default rule
#
# The default rule, `rule="false-discovery"`, needs no noise estimate.
# It compares what each step gains with a price, which is what a useless column could have gained by chance.
# This is in the spirit of forward selection with a false-discovery penalty {cite:p}`benjaminigavrilov2009`.
#
# With an intercept, step $k$ leaves $d_k = n - 1 - k$ degrees of freedom.
# Suppose that only Gaussian noise is left to fit, and that we add a useless column without looking at $y$.
# Then the ratio $r_k^2 / r_{k-1}^2$ has the law $\mathrm{Beta}(d_k / 2, 1 / 2)$.
# Let $Q_k$ be the quantile function of that law.
# The *gain* and the *price* of step $k$ are
#
# $$
# g_k = \log \frac{r_{k-1}^2}{r_k^2},
# \qquad
# \pi_k = -\log Q_k(u_k),
# $$
#
# and we say that the step *pays* if $g_k > \pi_k$.
# So the *level* $u_k$ is the probability that one such useless column would pay.
# We set it so that, on average, $a_k$ of the $p - k + 1$ remaining columns would pay by chance:
#
# $$
# \begin{aligned}
# u_k &= \min \Bigl\{ \frac{a_k}{p - k + 1},\ 0.157 \Bigr\}, \\
# a_k &= \min \bigl\{ 0.1\, c_k^{5/4},\ \bar a \bigr\}, \\
# \bar a &= \max \Bigl\{ 0.1,\ \frac{n}{4 \log^2 p} \Bigr\}.
# \end{aligned}
# $$
#
# Here $c_k$ counts the steps $i \le k$ with $d_i g_i \le 2 d_k g_k$, which are the steps so far that gained at most about twice as much as step $k$.
# Many steps with similar gains suggest a dense signal, one with many small coefficients, so they raise $a_k$ and lower the price.
# A few huge early steps are not counted, and do not lower it.
# The cap $\bar a$ keeps the price from falling too far when $p \gg n$.
# The level never exceeds 0.157, at which Akaike's criterion accepts a column.
#
# The rule adds up the prices, and keeps the step with the least value so far of the criterion
#
# $$
# C(m) = \log r_m^2 + \sum_{k \le m} \pi_k,
# $$ (eq-default-criterion)
#
# It stops when six further steps have not improved on that value, and we call this number its *patience*.
#
# We call the data *tall* if $p < n - 1$, and *wide* otherwise.
# On tall data the path ends at the least-squares fit and cannot run on to fit $y$ exactly, so going too far does less harm.
# We therefore make two changes for tall data.
# First, there is no cap $\bar a$.
# Second, a step is *promising* if it gains more than the price that $a_k = c_k / 2$ would give, and a promising step restarts the count of six.
# Waiting longer helps when most columns matter, because those still to be chosen act as noise, and the large gains come only near the end of the path.
#
# Here is the rule at work on a simulated signal with 90 non-zero coefficients.

# %%
dense = Model(500, s_sparse(1000, 90))
sample = dense.draw(np.random.default_rng(seed))
model = EarlyStoppedOMP().fit(sample.X, sample.y)

# %% tags=["hide-input"]
ledger = experiments.Formula().gains_and_prices(model.path_.residuals, dense.n, dense.p)
title = f"simulated, $s = 90$ ({dense.n} x {dense.p})"
glue_figure("prices", plot_prices(*ledger, len(model.selected_), title=title))
glue_values(kept=len(model.selected_), computed=model.n_iter_)

# %% [markdown]
# ```{glue:figure} prices
# :name: fig-practice-prices
# :alt: The price of a step falls and levels off. The gains start above it and end below it, and a vertical line marks the step kept, six before the last.
#
# The gain and the price of each step.
# The rule computes {glue:text}`computed` steps and keeps {glue:text}`kept`.
# A step that does not pay is still kept if the steps after it make up for its loss.
# ```
#
# ## What is proved
#
# We assume an intercept, no weights, $n \ge 3$, and $p \ge 2$ columns, none of them constant.
#
# The proposition says that the rule ignores units, that it keeps the best step that it has seen, and that on pure noise its first step seldom pays.
# Units drop out because a gain depends only on the ratio of two residuals.
# The first step seldom pays because its price allows for OMP's having picked the best of $p$ useless columns.
#
# ```{prf:proposition} Three properties of the default rule
# :label: prp-default
#
# 1. *Units.* Replace $y$ by $a y + b$ and each $x_j$ by $v_j x_j + w_j$, with $a \ne 0$ and $v_j \ne 0$.
#    The rule computes and keeps the same columns, and its fit becomes $a \hat F + b$.
# 2. *Minimum.* The step kept is the first minimiser of {eq}`eq-default-criterion` over the steps read that have $d_k \ge 1$.
#    At most six steps are computed after the last that improved it or was promising.
# 3. *First step.* If $y$ has independent $N(\mu, \sigma^2)$ entries and is independent of $X$, then $\mathbb P(g_1 > \pi_1) \le 0.1$, whatever the design.
# ```
#
# ```{prf:proof}
# *Units.*
# Centring removes $b$ and the $w_j$.
# Suppose that both runs have chosen the same $m$ columns.
# These span the same space, so the new residual is $a$ times the old one.
# Every score $\lvert \langle r, x_j \rangle_n \rvert / \lVert x_j \rVert_n$ is then multiplied by $\lvert a \rvert$, and ties go to the first column, so step $m + 1$ agrees too.
# By induction each $r_m^2$ is multiplied by $a^2$, and the rule reads only their ratios.
#
# *Minimum.*
# The price $\pi_k$ depends on $g_1, \dots, g_k$ alone, so later steps never change $C(k)$.
# At step $k$ the rule remembers its best step $m$, which is 0 at first, and the sum $\sum_{m < i \le k} (g_i - \pi_i)$, which telescopes to $C(m) - C(k)$.
# It moves $m$ to $k$ exactly when that sum is positive, so $m$ is always the first minimiser so far.
# Its count of six restarts only then, or at a promising step.
#
# *First step.*
# Condition on $X$.
# The centred $y$ is $\sigma$ times a standard normal vector in a space of dimension $n - 1$.
# Split it into its projection on the centred $x_j$ and the rest.
# Their squared lengths are $\sigma^2$ times independent $\chi^2_1$ and $\chi^2_{n-2}$ variables.
# This is the key step: the share $B_j$ of $r_0^2$ that is left after a fit on $x_j$ has the exact law
#
# $$
# \begin{aligned}
# B_j &= \frac{\chi^2_{n-2}}{\chi^2_{n-2} + \chi^2_1} \\
# &\sim \mathrm{Beta} \Bigl( \frac{n - 2}{2}, \frac12 \Bigr).
# \end{aligned}
# $$
#
# OMP's first step takes the least $B_j$, so $g_1 = -\log \min_j B_j$.
# Since $c_1 = 1$, the level is $u_1 = 0.1 / p$, and a union bound gives
#
# $$
# \begin{aligned}
# \mathbb P(g_1 > \pi_1) &\le \sum_{j \le p} \mathbb P \bigl( B_j < Q_1(u_1) \bigr) \\
# &= 0.1 .
# \end{aligned}
# $$
# ```
#
# ### What is not proved
#
# - Part 3 does **not** say that the model is empty with probability 0.9.
#   A first step that does not pay can be rescued by later ones, and the Beta law is not exact for those, because the earlier columns were chosen by looking at $y$.
# - Part 2 says nothing about the steps after the rule has stopped, where $C$ may be lower.
# - The rule has no oracle inequality and no rate.
#   {prf:ref}`thm-oracle-inequality` and {prf:ref}`thm-adaptation` are about the rule {eq}`eq-discrepancy`, and do not cover it.
# - Although its option is called `"false-discovery"`, the rule is not proved to control the false discovery rate.
#
# ### Checks
#
# For part 1, no change of units in {numref}`fig-practice-units` may alter the default rule's columns.
# The control is the two-step rule with the absolute constant $C_{\mathrm{AIC}} = 2$.
#
# For part 2, a separate evaluation of {eq}`eq-default-criterion` must have its minimum at the step kept in each of 100 runs.
# The control has no patience: it gives up at the first step that does not pay.

# %% tags=["hide-input"]
claim = Claim(
    "default-units",
    "The default rule's columns do not depend on the units of $y$ or of any column.",
    "None of seven changes of units alters the columns kept on the gasoline data.",
    at_most=0,
)
changed = units.groupby("rule")["changed"].sum()
claim.check(changed[DEFAULT])
claim.control(changed["absolute"], "an absolute constant")

claim = Claim(
    "default-minimum",
    "The default rule keeps the step that minimises its criterion over the steps read.",
    "The minimum is missed in none of 100 runs at 100 x 300 with $s = 15$.",
    at_most=0,
)
misses = repeat(experiments.misses_minimum, {"": Model(100, s_sparse(300, 15))}, runs=100)
claim.check(misses["default"].sum())
claim.control(misses["no patience"].sum(), "no patience")

# %% [markdown]
# For part 3, the first step may pay in at most 13% of 1000 runs, which is the bound of 10% plus three standard errors.
# The bound has little room to spare here, since with independent Gaussian columns the probability is exactly $1 - (1 - 0.1 / p)^p$, which is above 0.095.
# One control doubles the level, as a one-sided test in place of the two-sided one would.
# The other breaks the Gaussian assumption by raising every entry of $X$ and $y$ to the power {glue:text}`power`, which gives them heavy tails.

# %%
small = {"30 x 50": Model(30, np.zeros(50))}
light = repeat(experiments.default_on_noise, small, runs=1000)
spiky = partial(experiments.default_on_noise, power=tail_power)
heavy = repeat(spiky, small, runs=noise_runs)

# %% tags=["hide-input"]
claim = Claim(
    "default-first-step",
    "On Gaussian pure noise, the default rule's first step pays with probability at most 0.1.",
    "It pays in at most 13% of 1000 runs at 30 x 50.",
    at_most=0.13,
)
claim.check(light["first step pays"].mean())
claim.control(light["pays if doubled"].mean(), "level doubled")
claim.control(heavy["first step pays"].mean(), "heavy tails in X and y")
glue_values(rescued=np.mean(~light["empty"] & ~light["first step pays"]))

# %% [markdown]
# In a further {glue:text}`rescued:.1%` of the Gaussian runs, the first step did not pay but later steps made up for it, so the model was not empty.
# The second control is a warning for practice: with heavy tails, some column shares an outlier with $y$, and looks like a discovery.
#
# ## The regimes it was tuned on
#
# A *regime* is one setting of a simulation: a size $n \times p$, a signal, and the laws of the design and the noise.
# The form of the price and its constants (0.1, 5/4, the 2 in $c_k$, the 4 in $\bar a$, and the six steps) were chosen by simulation on exactly the regimes in the table below.
# The signals are those of {ref}`the simulation study <simulation_study>`, and the design and the noise are standard normal.
# We call a regime *hard* if its signal has many coefficients for its $n$ or its $p$.
#
# | n x p | main regimes | hard regimes | pure noise |
# |:--|:--|:--|:--|
# | 1000 x 1000 | all six signals | | yes |
# | 100 x 300 | $s = 15$ | | yes |
# | 100 x 5000 | $j^{-3}$ | | yes |
# | 200 x 2000 | $j^{-2}$; $s = 15$; $s = 15$ with AR 0.7 | $s = 60$ | yes |
# | 400 x 2000 | $j^{-1}$; $s = 15$ | | |
# | 500 x 20 | $s = 15$ | | yes |
# | 500 x 1000 | | $s = 90$ | |
# | 2000 x 200 | | $s = 90$ | |
# | 100 x 20 | | $s = 15$ | |
# | 30 x 1000 | | | yes |
# | 100 x 5 | | | yes |
#
# "AR 0.7" means that columns $i$ and $j$ have the correlation $0.7^{\lvert i - j \rvert}$, and in that regime the non-zero coefficients are in random places.
# The two changes for tall data were chosen separately, at sizes from 30 x 20 to 500 x 20 and 300 x 280.
# Those simulations used pure noise and *flat* signals, whose non-zero coefficients all have the same size, with up to all the columns in the signal.
#
# The samples below are fresh, but the regimes are not, so these checks show only that the tuning met its target.
# Every rule runs as `EarlyStoppedOMP(rule=...)`, with an intercept, and is scored against the best of the first {glue:text}`oracle_steps` steps.
#
# The default rule's median relative efficiency over {glue:text}`runs` runs must be at least 0.8 in each main regime, and 0.7 in each hard one.
# We call these thresholds *bars*, and the check reports the smallest margin by which a median clears its bar.
# The bars are easy to clear: to get a control that fails, we have to raise the constant 0.1 in $a_k$ all the way to 1.
# So we add a second check, that the median is at least 0.85 in the regimes with $s = 90$.
# That bar was chosen after the results were known.
# Its control is a price that never falls, with $a_k = 0.1$ at every step as in Bonferroni's correction.

# %%
all_main = regimes.main_regimes()
main = regimes.up_to(all_main, entries)
# The controls need a sparse and a dense signal in every profile.
for name in ("1000 x 1000, s=15", "1000 x 1000, s=90"):
    main[name] = all_main[name]
hard = regimes.up_to(regimes.hard_regimes(), entries)
tuned = repeat(score_rules, main | hard, runs=runs)

# %% tags=["hide-input"]
medians = by_rule(tuned)
bars = np.where(medians.index.isin(list(main)), 0.8, 0.7)
claim = Claim(
    "default-tuning-regimes",
    "The default rule is close to the best step in the regimes on which it was tuned.",
    "In every regime, the median relative efficiency less the bar (0.8, or 0.7 if hard) is at least 0.",
    at_least=0,
)
claim.check((medians[DEFAULT] - bars).min(), f"{len(medians)} of the regimes")
claim.control((by_mistake(tuned)["1 in place of 0.1"] - bars).min(), "1 in place of 0.1")
claim = Claim(
    "default-dense-signals",
    "The falling price lets the default rule follow a dense signal.",
    "In the tuning regimes with $s = 90$, the lowest median relative efficiency is at least 0.85.",
    at_least=0.85,
)
densest, flat_price = medians.index.str.endswith("s=90"), "the price never falls"
claim.check(medians[DEFAULT][densest].min())
claim.control(by_mistake(tuned)[flat_price][densest].min(), flat_price)
glue_figure("tuned", plot_regimes(medians, bars, title="simulated, tuning regimes"))
glue_values(shown=len(medians), regimes=len(regimes.main_regimes() | regimes.hard_regimes()))

# %% [markdown]
# ```{glue:figure} tuned
# :name: fig-practice-tuned
# :alt: One row for each tuning regime, with a marker for each of five rules. The default rule lies to the right of the bar in every row, and other rules fall far to the left in some.
#
# Each row is a tuning regime, and further right is better.
# The default rule is not the best rule in every regime, but it clears the bar in each.
# This run covers {glue:text}`shown` of the {glue:text}`regimes` regimes; the quick profile skips most of the large ones.
# ```
#
# At 200 x 2000 with $s = 60$, clearing the bar means little: the default rule keeps very few columns there, and rules that take more steps do better on the training rows.
#
# On pure noise, the model must be empty in at least 80% of {glue:text}`noise_runs` runs at each size.
# The control again doubles the level, with 0.2 in place of 0.1.
# The table gives the share of runs with an empty model, and the standard error of that share.

# %%
nulls = repeat(experiments.default_on_noise, noise, runs=noise_runs)

# %% tags=["hide-input"]
shares = nulls.drop(columns="run").groupby("setting", sort=False).mean()
claim = Claim(
    "default-pure-noise",
    "On Gaussian pure noise, the default rule usually gives the empty model.",
    "At every size, the model is empty in at least 80% of the runs.",
    at_least=0.8,
)
claim.check(shares["empty"].min(), f"{len(noise)} of the sizes")
claim.control(shares["empty if doubled"].min(), "level doubled")
shares["standard error"] = np.sqrt(shares["empty"] * (1 - shares["empty"]) / noise_runs)
glue_table("nulls", table_rows(shares[["empty", "standard error"]], "n x p", ".1%"))

# %% [markdown]
# ```{glue:md} nulls
# :format: myst
# ```
#
# ## Regimes it was not tuned on
#
# Ten more regimes were *held out*: they, and the check on them, were fixed before the rule ran on any of them.
# They have other sizes, other noise levels, uniform and Bernoulli noise, correlated columns, and a strong dense signal.
# All ten are wide, so five more held-out regimes test the two changes for tall data.
# In the regimes' names, "8 of ±1" means eight coefficients of size 1, with random signs and places.
#
# The median relative efficiency over {glue:text}`held_out_runs` runs must reach 0.7 in at least eight of the ten.
# The control is the obvious other choice of default, the two-step rule.
# This check is too coarse to tell the default rule's constants from others nearby.
# It would also pass a rule that fails badly in one regime, so we add two stricter checks, which were chosen after the results were known.
#
# - None of the ten medians may be under 0.5. The control is the price that never falls.
# - The medians of all five tall regimes must reach 0.8. The control leaves out the two changes for tall data.

# %%
unseen = regimes.held_out_regimes()
held_out = repeat(score_rules, unseen, runs=held_out_runs)
unseen_tall = regimes.tall_held_out_regimes()
tall = repeat(score_rules, unseen_tall, runs=held_out_runs)

# %% tags=["hide-input"]
claim = Claim(
    "default-held-out",
    "The default rule holds up in regimes on which it was not tuned.",
    "The median relative efficiency is at least 0.7 in at least 8 of the 10 held-out regimes.",
    at_least=8,
)
fresh = by_rule(held_out)
claim.check(np.sum(fresh[DEFAULT] >= 0.7))
claim.control(np.sum(fresh["two-step"] >= 0.7), "the two-step rule")
claim = Claim(
    "default-held-out-worst",
    "The default rule collapses in none of the held-out regimes.",
    "The lowest of the 10 median relative efficiencies is at least 0.5.",
    at_least=0.5,
)
claim.check(fresh[DEFAULT].min())
claim.control(by_mistake(held_out)[flat_price].min(), flat_price)
claim = Claim(
    "default-held-out-tall",
    "The default rule also holds up in untuned regimes with fewer columns than rows.",
    "The lowest of the 5 median relative efficiencies is at least 0.8.",
    at_least=0.8,
)
claim.check(by_rule(tall)[DEFAULT].min())
claim.control(by_mistake(tall)["no changes for tall data"].min(), "no changes for tall data")
groups = {"tuning": tuned, "held out, wide": held_out, "held out, tall": tall}
lowest = {
    name: {"default rule": by_rule(group)[DEFAULT].min(), **by_mistake(group).min()}
    for name, group in groups.items()
}
glue_table("mistakes", table_rows(pd.DataFrame(lowest), "rule", ".2f"))
glue_values(weakest_tall=by_rule(tall)[DEFAULT].min())
glue_figure("held-out", plot_regimes(fresh, 0.7, title="simulated, held-out regimes"))
glue_values(weakest=fresh[DEFAULT].idxmin(), weakest_median=fresh[DEFAULT].min())
for key, group in {"poor_wide": held_out, "poor_tall": tall}.items():
    glue_values(**{key: np.mean(group[group["rule"] == DEFAULT]["efficiency"] < 0.5)})
summary = {
    "worst tuning regime": medians.min(),
    "worst held-out regime": fresh.min(),
    "mean of the held-out medians": fresh.mean(),
}
glue_table("summary", table_rows(pd.DataFrame(summary), "rule", ".2f"))

# %% [markdown]
# ```{glue:figure} held-out
# :name: fig-practice-held-out
# :alt: One row for each of ten held-out regimes, with a marker for each of five rules. The default rule lies to the right of the bar in most or all rows.
#
# The five rules in the ten wide held-out regimes.
# The default rule's weakest regime is "{glue:text}`weakest`", with a median of {glue:text}`weakest_median:.2f`.
# ```
#
# Among the five tall regimes, the default rule's lowest median is {glue:text}`weakest_tall:.2f`.
# Medians hide bad samples: the default rule's efficiency is under one half in {glue:text}`poor_tall:.1%` of the runs in those five, and in {glue:text}`poor_wide:.1%` of the runs in the ten wide regimes.
# With a flat sparse signal the best step is usually the true model, and a single column too many or too few costs a great deal.
#
# A default should be judged by its worst case.
# The table gives each rule's lowest median efficiency among the tuning regimes and among the ten wide held-out regimes, and then its mean over those ten.
#
# ```{glue:md} summary
# :format: myst
# ```
#
# ### What these checks cannot tell
#
# To see which parts of the rule matter, we alter one part at a time and run it on the same samples.
# Each row of the table is one version of the rule, and each cell is its lowest median efficiency in one group of regimes.
#
# ```{glue:md} mistakes
# :format: myst
# ```
#
# The worst case is far worse if the price never falls, or if tall data do not get their two changes.
# But the constant 0.2 does about as well as 0.1 wherever there is a signal, and only pure noise tells them apart.
# The cap $\bar a$ and the patience each matter in only a few regimes.
# So the checks support the form of the rule, and do not show that its constants are the best ones.
#
# ## Where it loses
#
# ### A signal that looks like noise
#
# Take 60 non-zero coefficients among 20,000 columns, and only {glue:text}`lost_n` rows.
# Some useless columns are then as strongly correlated with $y$, by chance, as the true ones are.

# %%
lost = {"s=60": Model(lost_n, s_sparse(20_000, 60))}
hidden = repeat(score_rules, lost, runs=few_runs)

# %% tags=["hide-input"]
headings = {"efficiency": "efficiency", "kept": "columns kept", "new rows": "risk on new rows"}
table = hidden.groupby("rule", sort=False)[list(headings)].median().rename(columns=headings)
glue_table("hidden", table_rows(table.round(2), "rule", "g"))
glue_values(lost_n=lost_n)

# %% [markdown]
# ```{glue:md} hidden
# :format: myst
# ```
#
# The table gives medians of {glue:text}`few_runs` runs.
# Its last column is the population risk divided by that of predicting 0, so a value above 1 is worse than having no model.
# The default rule keeps almost no columns, and has a lower efficiency than the rules that take more steps.
# But those rules have not found the signal either: on new rows they do worse than predicting 0.
# They score well only because efficiency is measured on the training rows, where even an exact fit of $y$ is within $\lVert \varepsilon \rVert_n$ of the signal.
# An empty model means that no column stood out, and not that there is no signal.
#
# ### Most columns matter, and they outnumber the rows
#
# This regime was found by searching for failures, after the checks above.
# Of 110 columns, 60 have a coefficient of ±1, and there are 100 rows.

# %%
full = {"60 of ±1": Model(100, regimes.flat(110, 60, 1.0))}
crowded = repeat(score_rules, full, runs=runs)

# %% tags=["hide-input"]
table = crowded.groupby("rule", sort=False)[list(headings)].median().rename(columns=headings)
glue_table("crowded", table_rows(table.round(2), "rule", "g"))
glue_values(best_step=crowded["best"].median())

# %% [markdown]
# ```{glue:md} crowded
# :format: myst
# ```
#
# The table gives medians of {glue:text}`runs` runs, and the median of the best step is {glue:text}`best_step:g`.
# Here the loss is real: the signal is strong, yet the default rule's efficiency is low, and on new rows it does no better than predicting 0.
# The columns still to be chosen act as noise, so no early step stands out.
# The large gains come only near the end of the path, and the default rule stops long before that.
# Waiting would not help, because on wide data the path also ends in large gains when $y$ is pure noise.
# When most columns may matter, use the Elastic Net.
#
# ### Real data
#
# We hold out a random fifth of the rows {glue:text}`splits` times, and standardise the columns on the rest.
# We compare the five rules with the Lasso, tuned by five-fold cross-validation on the training rows.

# %%
leukemia = load_leukemia(leukemia_file)
methods = {rule: EarlyStoppedOMP(rule=rule) for rule in RULES}
methods["cross-validated Lasso"] = SafeLassoCV()
holdout = {"splits": splits, "seed": seed}
results = {
    data.name: experiments.relative_errors(methods, data, **holdout)
    for data in (load_diabetes(), gasoline, leukemia)
}

# %% tags=["hide-input"]
glue_table("real", real_data_rows(results))
ratios = [
    t.loc["error", DEFAULT] / t.loc["error", "cross-validated Lasso"] for t in results.values()
]
glue_values(low=min(ratios), high=max(ratios), lasso_wins=sum(ratio > 1 for ratio in ratios))

# %% [markdown]
# The table has a row for each method and a column for each data set.
# Each cell gives the held-out squared error divided by that of predicting the training mean, so lower is better.
# The median number of columns kept is in brackets.
#
# ```{glue:md} real
# :format: myst
# ```
#
# The Lasso has a lower error than the default rule on {glue:text}`lasso_wins` of the three data sets.
# The default rule's error is between {glue:text}`low:.2f` and {glue:text}`high:.2f` times the Lasso's.
# The splits overlap and the data sets are small, so small differences mean little.
#
# A stopping rule can only choose among the steps of OMP.
# Where many correlated columns each carry a noisy copy of the signal, the Lasso averages over them and shrinks their coefficients, while OMP takes a few of them and does not shrink.
#
# ### Two kinds of leukemia
#
# `EarlyStoppedOMPClassifier` selects columns by regressing the indicator of one class on $X$.
# By default it then refits those columns by logistic regression, so that no probability is cut off at 0 or 1.
# Here we pass `link="identity"`, which keeps the linear model of the theory and clips its fit to $[0, 1]$ to give a probability.
# Each patient of the leukemia study {cite:p}`golub1999` has either acute lymphoblastic leukemia (ALL) or acute myeloid leukemia (AML).
# We predict each patient's kind from a model fitted to all the other patients.

# %%
classifier = EarlyStoppedOMPClassifier(link="identity")
X, y = leukemia.X, leukemia.y
options = {"cv": LeaveOneOut(), "method": "predict_proba"}
probability = cross_val_predict(classifier, X, y, **options)[:, 1]

# %% tags=["hide-input"]
glue_figure("classes", plot_classes(probability, y, title=leukemia.name))
glue_values(table=leukemia.name, patients=len(y), wrong=np.sum((probability > 0.5) != y))
glue_values(genes=len(classifier.fit(X, y).selected_))
classifiers = {
    "omp_rate": classifier,
    "lasso_rate": experiments.RoundedLasso(),
    "majority_rate": EarlyStoppedOMPClassifier(max_iter=0),
}
glue_values(**experiments.misclassified(classifiers, leukemia, **holdout))

# %% [markdown]
# ```{glue:figure} classes
# :name: fig-practice-classes
# :alt: Held-out probabilities for each patient. Most patients with ALL lie near zero, and most with AML well above one half.
#
# Each patient's probability of AML, from a fit to the other patients of the data set {glue:text}`table`.
# The classifier gets {glue:text}`wrong` of the {glue:text}`patients` patients wrong.
# Fitted to all the patients, it keeps {glue:text}`genes` of the genes.
# ```
#
# One count on so few patients is fragile, since a few rows can change which genes are chosen.
# On the random splits above, which train on fewer patients, the classifier gets {glue:text}`omp_rate:.1%` of the held-out patients wrong.
# The Lasso, with its fit rounded to 0 or 1, gets {glue:text}`lasso_rate:.1%` wrong, and always predicting the more common kind gets {glue:text}`majority_rate:.1%` wrong.
#
# ## What to take away
#
# - The default rule is free of units, needs no noise estimate, and on wide data computes at most six steps that it does not keep.
# - The evidence for it comes from simulation. The proved rates are for the discrepancy and two-step rules, under their assumptions and at constants that the theorems admit.
# - It can mistake heavy-tailed noise for a signal, and a dense signal for noise.
# - Early stopping gives a small model from one short run. If prediction is all that counts, try the cross-validated Lasso first.
#
# ## Exercises
#
# **1.** Make the tails heavier still. How often does the first step pay on pure noise?
#
# ```console
# stopwise run stopping_in_practice --profile quick -p tail_power 7
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# More often still: the heavy-tailed control of `default-first-step` now shows that it pays in close to nine runs of ten.
# Both $y$ and each column are close to a single spike, and with 50 columns on 30 rows, some column usually has its spike in the same row as $y$.
# ```
#
# **2.** Give the signal that looked like noise more rows. Does the default rule find it?
#
# ```console
# stopwise run stopping_in_practice --profile quick -p lost_n 800
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# It finds much of it.
# In the table under "A signal that looks like noise", the default rule now keeps many columns, and its risk on new rows is well below 1, the risk of predicting 0.
# A true column's correlation with $y$ stays the same, while the largest chance correlation shrinks like $\sqrt{2 \log(p) / n}$.
# ```
#
# **3.** Let $e$ be the residual before step $k$, and let $z \ne 0$ be the part of the new column that is orthogonal to the intercept and the earlier columns.
# Prove that, unless the step makes the fit exact, its gain is $g_k = -\log(1 - \cos^2 \varphi)$, where $\varphi$ is the angle between $e$ and $z$.
# Deduce that the gain depends on the units of neither $y$ nor that column.
#
# ```{admonition} Solution
# :class: dropdown
#
# The new span is the orthogonal sum of the old span and the line through $z$.
# So the step subtracts from $e$ its projection on $z$, whose squared norm is $r_{k-1}^2 \cos^2 \varphi$.
# By Pythagoras, $r_k^2 = r_{k-1}^2 (1 - \cos^2 \varphi)$, and we take logarithms.
# A shift of $y$ or of the column is absorbed by the intercept.
# A factor other than zero multiplies $e$ or $z$, and leaves $\cos^2 \varphi$ as it is.
# ```
