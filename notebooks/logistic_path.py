# %% [markdown]
# (logistic_path)=
# # Safe grids for logistic regression
#
# For least squares, a solution's certificate is a parabola.
# The logistic loss is not strongly convex, and no parabola bounds its certificate everywhere.
# {cite:t}`ndiaye2019` extend safe grids to such losses through *generalised self-concordance*, a condition that limits how fast a function's curvature can change; the talk only mentions this extension.
# How much of the {ref}`argument for least squares <epsilon_path>` survives, and what has to change?

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
tol = 1e-3
l1_ratio = 1.0
tols = [1e-2, 1e-3, 1e-4]
coarse_tols = [1e-2, 3e-3, 1e-3]
probes = 100
seed = 0

# %% tags=["hide-input"]
from dataclasses import replace

import numpy as np

from stopwise.datasets import load_diabetes, load_leukemia
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters import logistic_path as study
from stopwise.studies.chapters.logistic_path import plot_bregman_bounds, plot_step_limits
from stopwise.studies.checks import Claim
from stopwise.studies.grids import GRID_TYPES, GridProblem, first_order_size, four_grids, growth
from stopwise.studies.reference.objective import random_alphas

glue_values(tol=tol, probes=probes)

# %% [markdown]
# ## Assumptions
#
# We turn the labels $y_i \in \{0, 1\}$ into signs $\sigma_i = 2 y_i - 1$, and assume that both classes occur and that the rows have equal weights.
# With an intercept $b$ and the scores $z = Xw + b$, the objective is $P_\alpha = f(z) + \alpha\,\Omega(w)$, where
#
# $$
# f(z) = \frac1n \sum_i \log(1 + e^{-\sigma_i z_i}).
# $$
#
# For row $i$, the model gives the wrong class the probability $q_i = 1 / (1 + e^{\sigma_i z_i})$.
# Write a dual point as $u_i = \sigma_i v_i / n$, and call the $v_i$ its *dual values*.
# Maximising over each $z_i$ gives the conjugate
#
# $$
# \begin{aligned}
# f^*(-u) = \frac1n \sum_i \bigl[ & v_i \log v_i \\
# &+ (1 - v_i) \log(1 - v_i) \bigr]
# \end{aligned}
# $$
#
# for $v \in [0, 1]^n$, and $+\infty$ elsewhere.
# The solver takes $v = s q$, with the same scale $s$ as for least squares, up to a small correction for the intercept.
#
# An unpenalised intercept adds the constraint $\sum_i u_i = 0$ on the dual point, under which $u^\top z = u^\top Xw$ for every $b$.
# The best intercept for $w$ has $\sum_i \sigma_i q_i = 0$, so the solver optimises $b$ before it forms $u$.
# That optimisation is not exact, so the solver corrects $q$ by the linear approximation of its last Newton step in $b$, and the corrected values meet the constraint exactly.
# The results below therefore allow any feasible $v$, and not only a multiple of $q$.
# Scaling $u$ keeps the constraint, and {prf:ref}`lem-warm-start` holds with $z$ in place of $Xw$.
#
# ## An identity in place of a bound
#
# Write $\mathrm{KL}(a, c)$ for the mean over $i$ of
#
# $$
# a_i \log \frac{a_i}{c_i} + (1 - a_i) \log \frac{1 - a_i}{1 - c_i}.
# $$
#
# This is the Kullback-Leibler divergence, which measures how far two sets of probabilities are apart.
# The loss's share of the gap is zero when the dual values equal the model's probabilities, and the theorem says that in general it is their divergence.
# So the certificate is again a line plus a curved term, with the divergence in the place of the square.
#
# ```{prf:theorem} The logistic certificate
# :label: thm-logistic-certificate
#
# Let $(w, b, u)$ have the gap $G$ at $\alpha$, of which $H$ is the penalty's share, and let $0 < v_i < 1$.
# With $\rho = 1 - t$, the gap of $(w, b, tu)$ at $t\alpha$ is
#
# $$
# \begin{aligned}
# G(t) &= tH + \mathrm{KL}(tv, q) \\
# &= G + \rho\,(\Delta - G) + \mathrm{KL}(tv, v),
# \end{aligned}
# $$
#
# where $\Delta = f(z) + \frac1n \sum_i \log(1 - v_i)$.
# It is convex in $t$, and finite exactly when $t \le 1 / \max_i v_i$.
# ```
#
# ```{prf:proof}
# The loss of row $i$ is $-\log(1 - q_i)$, and $\sigma_i z_i = \log((1 - q_i) / q_i)$.
# Put both into $L(u) = f(z) + f^*(-u) + u^\top z$, and the terms collect to $\mathrm{KL}(v, q)$.
# {prf:ref}`lem-warm-start` gives the first line and the convexity, and the domain of $f^*$ gives the limit on $t$.
#
# For the second line, let $\varphi(u) = f^*(-u)$.
# All of $G(t)$ but $f(z) + \varphi(tu)$ is proportional to $t$, so
#
# $$
# G(t) - tG = \rho f(z) + \varphi(tu) - t \varphi(u).
# $$
#
# The step that carries it is to *expand $\varphi$ about $u$ and keep the remainder*, the Bregman divergence $B$:
#
# $$
# \varphi(tu) = \varphi(u) - \rho\, u^\top \nabla\varphi(u) + B .
# $$
#
# So $G(t) = tG + \rho \Delta + B$, with $\Delta = f(z) + \varphi(u) - u^\top \nabla\varphi(u)$.
# This much holds for any loss whose conjugate is differentiable at the dual point, as it is here because $0 < v_i < 1$.
# Here the partial derivatives of $\varphi$ in $v$ are $\frac1n \log(v_i / (1 - v_i))$, which gives the stated $\Delta$ and $B = \mathrm{KL}(tv, v)$.
# ```
#
# Evaluating this certificate takes time proportional to $n$ and never touches $X$, so we can use it as it is, with no need for a simpler upper bound.
#
# To check the theorem, we take an $\ell_1$ solution on leukemia and shrink it by a fifth, so that every term matters.
# We compare the theorem's second formula with the gap $P - D$ computed from the definitions, and with the package's certificate.
# They must agree to $10^{-8}$ of the empty model's objective.
# One control swaps the arguments of the divergence, which changes nothing to second order.
# The other drops $\Delta$, which is zero at an exact solution.
#
# In the code, `study` is the module that holds this chapter's experiments.

# %%
leukemia = load_leukemia(leukemia_file).standardized()
lasso = GridProblem(leukemia, "logistic")
errors = study.identity_errors(lasso, share=0.2, shrink=0.2)
error, swapped, no_delta = errors

# %% tags=["hide-input"]
claim = Claim(
    "logistic-identity",
    "A logistic solution's gap at another penalty is a line plus a Kullback-Leibler divergence.",
    "It differs from the gap's definition by at most 1e-8 of the empty model's objective.",
    at_most=1e-8,
)
claim.check(error, leukemia.name)
claim.control(swapped, "the arguments swapped")
claim.control(no_delta, "no first-order term")

# %% [markdown]
# ## The grids
#
# For an exact solution and a short step,
#
# $$
# G(t) \approx \frac{\rho^2}{2n} \sum_i \frac{q_i}{1 - q_i}.
# $$
#
# The ratio $q_i / (1 - q_i)$ is the *odds* of the wrong class in row $i$.
# So the mean odds play the part that the loss $F$ played for least squares.
# At the empty model the mean odds are 1, with or without an intercept, so $G(t) \approx \rho^2 / 2$.
# But one badly misclassified row can make the mean odds large while it adds little to the loss.
# We therefore cannot bound them usefully before the solve, and {prf:ref}`lem-uniform-step` does not carry over.
#
# The adaptive grids work as before, because they only evaluate certificates.
# A uniform grid uses the ratio of {prf:ref}`lem-uniform-step`, with $1/2$ in place of $P_\alpha(0)$, only as a *first try*.
# It then checks that each pair of neighbours covers the penalties between them, and starts again with twice as many steps if a pair does not.
#
# The guarantee does not depend on how a step was guessed.
# A grid is returned only if its certificates cover the whole range, and each certificate is a true bound.
#
# ```{prf:corollary} Logistic $\epsilon$-paths
# :label: cor-logistic-path
#
# Any grid that `safe_path` returns for the logistic loss is an $\epsilon$-path.
# ```
#
# ```{prf:proof}
# Between any two neighbours, the algorithm has checked a penalty at which both certificates are at most $\epsilon$.
# They are convex, so the first half of the proof of {prf:ref}`thm-epsilon-path` applies.
# ```
#
# We check on all four grids that the better neighbour's excess objective, as a share of $P_\alpha(0)$, is at most `tol` = {glue:text}`tol:g`.
# As for least squares, an independent Newton method finds the minimum at the penalties where the excess can be largest, and at {glue:text}`probes` random ones.
# We use leukemia, whose classes can be separated, and diabetes with the label "response above its mean", whose classes overlap.
# The control halves the certificate.
# We run it only on leukemia, because on diabetes the true excess is so far under the certificate that a factor of two would not show.

# %%
diabetes = load_diabetes().standardized()
labels = (diabetes.y > diabetes.y.mean()).astype(float)
name = "diabetes, above or below the mean"
diabetes = replace(diabetes, y=labels, name=name)

# %% tags=["hide-input"]
claim = Claim(
    "logistic-path",
    "On a logistic safe grid, a neighbouring solution is within `tol` of optimal at any penalty.",
    "At the worst penalty, the excess objective is at most the tolerance (a ratio of 1).",
    at_most=1,
)
rows = []
for data in (leukemia, diabetes):
    problem = GridProblem(data, "logistic", l1_ratio)
    four = four_grids(problem, tol, random_alphas(problem.path(tol).alphas, probes, seed=seed))
    claim.check(max(row["measured / tol"] for row in four), data.name)
    rows += [{"data": data.name, **row} for row in four]
problem = GridProblem(leukemia, "logistic", l1_ratio)
claim.control(problem.worst_excess(problem.path(2 * tol)) / tol, "half the certificate")
glue_table("four", rows)

# %% [markdown]
# For each data set and grid, the table gives the number of points, the largest excess that the certificates allow ("proven"), and the largest that we found ("measured").
# As for least squares, the adaptive bilateral grid is the smallest, and its proven error comes closest to the tolerance.
#
# ```{glue:md} four
# :format: myst
# ```
#
# ## The size of the grid
#
# The approximation $G(t) \approx \rho^2 O / 2$, where
#
# $$
# O = \frac1n \sum_i \frac{q_i}{1 - q_i} = \frac1n \sum_i e^{-\sigma_i z_i}
# $$
#
# is the mean odds of the wrong class, suggests steps of length $\sqrt{2 \epsilon / O}$.
# The next lemma makes that rigorous for a step of any length and a solve of any accuracy.
# It concerns a *step down*, which is a step to a smaller penalty ($t < 1$); a step to a larger penalty is a *step back*.
#
# The difficulty is that the curvature of the conjugate, $1 / (v_i (1 - v_i))$, is unbounded near both 0 and 1.
# But a step down moves each $v_i$ away from 1, and a row's divergence starts to rise only once $v_i$ is below $q_i$.
# In that region the factor $1 / (1 - v_i)$ is at most $1 / (1 - q_i)$, which is how the odds enter the bound.
# The factor $1 / v_i$ is harmless, because the step moves $v_i$ by $\rho v_i$, so a small $v_i$ moves by very little.
#
# ```{prf:lemma} A logistic step down
# :label: lem-logistic-step
#
# Let $(w, b, u)$ have the gap $G$ at $\alpha$, with any feasible $v \in [0, 1]^n$.
# For $0 < t \le 1$,
#
# $$
# \sqrt{G(t)} \le \sqrt G + \sqrt{2 O}\, \bigl(1 - \sqrt t\bigr).
# $$
# ```
#
# ```{prf:proof}
# The first line of {prf:ref}`thm-logistic-certificate`, $G(t) = tH + \mathrm{KL}(tv, q)$, holds on all of $[0, 1]^n$, with $0 \log 0 = 0$.
# Take one row, drop its index, and let $k(a)$ be its divergence between $a$ and $q$.
# Then $k(q) = k'(q) = 0$ and $k''(x) = 1 / (x (1 - x))$.
# For $0 < a \le x \le q$ we have $k''(x) \le 1 / (a (1 - q))$ and $k'(x) \le 0$, so
#
# $$
# \begin{aligned}
# k'(a)^2 &= \int_a^q -2 k'(x)\, k''(x)\, \mathrm{d}x \\
# &\le \frac{2 k(a)}{a (1 - q)} .
# \end{aligned}
# $$
#
# The step that carries the proof is to read this as *a bound on the slope of $\sqrt k$*: under $q$, that slope $k' / (2 \sqrt k)$ is at most $1 / \sqrt{2 a (1 - q)}$ in size.
# Above $q$, lowering $a$ only lowers $k$.
# So on the way from $v$ down to $tv$, $\sqrt k$ can rise only between $tc$ and $c = \min(v, q)$, and
#
# $$
# \begin{aligned}
# &\sqrt{k(tv)} - \sqrt{k(v)} \\
# &\quad \le \int_{tc}^{c} \frac{\mathrm{d}a}{\sqrt{2 a (1 - q)}} \\
# &\quad \le \sqrt{\frac{2q}{1 - q}}\, \bigl(1 - \sqrt t\bigr).
# \end{aligned}
# $$
#
# Now $\sqrt{G(t)}$ is the Euclidean norm of the vector with the entries $\sqrt{tH}$ and $\sqrt{k_i(t v_i) / n}$.
# The triangle inequality and $tH \le H$ finish the proof.
# ```
#
# We check the lemma on both data sets, for exact and shrunken $\ell_1$ solutions at three penalties, and $t$ from 0.1 to 0.9.
# One control uses the loss in place of the mean odds, as the formula for least squares would suggest.
# The other squares the two terms of the bound separately, and so drops their cross term.

# %%
problems = [GridProblem(data, "logistic") for data in (leukemia, diabetes)]
worst = [study.step_ratios(problem) for problem in problems]
lemma, with_loss, no_cross = np.max(worst, axis=0)

# %% tags=["hide-input"]
claim = Claim(
    "logistic-step",
    "On a step down, the mean odds of the wrong class bound the growth of a logistic certificate.",
    "The largest ratio of certificate to bound is at most 1.",
    at_most=1,
)
claim.check(lemma)
claim.control(with_loss, "the loss for the mean odds")
claim.control(no_cross, "no cross term")

# %% [markdown]
# By the lemma, a solution covers a step down of at least a fixed multiple of $\sqrt{\epsilon / O}$.
# Counting such steps gives a grid size of the order $\epsilon^{-1/2}$, which the abstract of {cite:t}`ndiaye2019` states for their grids.
# The count needs no bound on steps back, even for bilateral grids.
# An adaptive bilateral step is at least as long as a unilateral one, and a pair of points that passes the unilateral check also passes the bilateral one.
#
# ```{prf:theorem} The size of a logistic grid
# :label: thm-logistic-size
#
# Let $\mathtt{tol} \le 1$, and let $\bar O \ge 1$ bound the mean odds of the solutions that `safe_path` computes.
# An adaptive grid, unilateral or bilateral, has at most $2 + N$ points, where
#
# $$
# N = 1.04 \sqrt{\frac{\bar O}{\epsilon}}\, \log \frac{\alpha_{\max}}{\alpha_{\min}} .
# $$
#
# A uniform grid has at most $2 + 2N$ points, if $\bar O$ also bounds the mean odds in the tries that it abandoned.
# For all data, with or without an intercept, $\bar O = 2^{1.1 n} / n$ will do.
# This value depends on neither $\epsilon$ nor the range, so the size is of the order $\epsilon^{-1/2} \log(\alpha_{\max} / \alpha_{\min})$.
# ```
#
# ```{prf:proof}
# Put $\delta = (\sqrt\epsilon - \sqrt{\epsilon_c}) \sqrt{2 / \bar O}$, which is at least $0.966 \sqrt{\epsilon / \bar O}$.
# Every solve has $G \le \epsilon_c$, and $1 - \sqrt t \le \frac12 \log(1 / t)$.
# By {prf:ref}`lem-logistic-step`, *every certificate stays under $\epsilon$ while $\log \alpha$ falls by $\delta$*.
#
# In an adaptive grid, every step but the last reaches the edge or passes it.
# The bisection loses under 0.2% of the fall in $\log \alpha$, so there are at most $N$ such steps.
# Add the first point and the last.
#
# A uniform try with $N$ steps or more has steps of at most $\delta$.
# Each upper certificate then covers its whole interval, which passes both the unilateral and the bilateral check.
# So a try that fails has fewer than $N$ steps, and the next has fewer than $2N$.
# The first try has steps of at least $\bar\rho$ before rounding, from {prf:ref}`lem-uniform-step` with $\bar F = 1/2 + \epsilon_c$.
# Since $\epsilon_c \le 8/9$, the denominator of $\bar\rho$ is at most $\sqrt{1/2}$; with $\bar O \ge 1$ this gives $\bar\rho \ge \delta$, and that try has at most $N + 1$ steps.
#
# Last, a solve has $f(z) \le P_\alpha(0) + \epsilon_c \le 1.1 \log 2$, whatever its intercept.
# The loss of a row is $\log(1 + e^{-\sigma_i z_i})$, so
#
# $$
# nO \le \prod_i (1 + e^{-\sigma_i z_i}) = e^{n f(z)} \le 2^{1.1 n} .
# $$
# ```
#
# The worst-case value $\bar O = 2^{1.1 n} / n$ proves that the exponent is $1/2$, but it is far too large to give a useful number.
# In practice, take for $\bar O$ the largest mean odds of the computed solutions.
#
# We check all four grids against the bound on both data sets, with $\bar O$ taken from each grid's own points.
# One control halves the constant.
# The other leaves out the odds, to see whether the bound could be independent of the data, as it is for least squares.
# To test that, we add a third data set, on which we build an adaptive unilateral grid at coarser tolerances.
# Its single column is 1 in one class and $-1$ in the other, except for two outliers: one row of each class lies ten times as far out, on the wrong side.
#
# On the two real data sets, we also check that the slope of size against $1 / \mathtt{tol}$ on a log-log plot lies within 0.1 of $1/2$.
# We measure the slope for the adaptive grids only, because a uniform grid's size doubles whenever a try fails.
# The control takes first-order steps on diabetes, which come from the straight-line bound $G(t) \le tG + \rho f(z)$.

# %%
sizes = {
    (problem.data.name, *kind): study.Sizes.of(problem, tols, *kind)
    for problem in problems
    for kind in GRID_TYPES
}
outliers = GridProblem(study.outliers(), "logistic")
hard = study.Sizes.of(outliers, coarse_tols, "adaptive", "unilateral")

# %% tags=["hide-input"]
claim = Claim(
    "logistic-size",
    "An adaptive logistic grid has at most `2 + 1.04 log(range) sqrt(odds / epsilon)` points, "
    "and a uniform one at most twice as many.",
    "Over all grids, data sets and tolerances, size over bound is at most 1.",
    at_most=1,
)
claim.check(max((size.points / size.bound()).max() for size in (*sizes.values(), hard)))
halved = max((size.points / size.bound(share=0.5)).max() for size in sizes.values())
claim.control(halved, "half the constant")
claim.control((hard.points / hard.bound(with_odds=False)).max(), "no odds, with outliers")

slopes = np.array([growth(tols, size.points) for size in sizes.values() if size.grid == "adaptive"])
claim = Claim(
    "logistic-slope",
    "Where the mean odds stay small, an adaptive logistic grid grows like `tol ** -0.5`.",
    "Of the four log-log slopes, the farthest from 0.5 is between 0.4 and 0.6.",
    at_least=0.4,
    at_most=0.6,
)
claim.check(slopes[np.abs(slopes - 0.5).argmax()])
linear = [first_order_size(GridProblem(diabetes, "logistic"), coarse) for coarse in coarse_tols]
claim.control(growth(coarse_tols, linear), "first-order steps")

cases = [(key, tols, size) for key, size in sizes.items() if size.grid == "adaptive"]
cases.append(((outliers.data.name, "adaptive", "unilateral"), coarse_tols, hard))
table = [
    {
        "data": name,
        "step": step,
        "tol": f"{levels[-1]:g}",
        "points": size.points[-1],
        "bound": size.bound()[-1],
        "largest mean odds": size.odds[-1],
        "slope": growth(levels, size.points),
    }
    for (name, _, step), levels, size in cases
]
glue_table("sizes", table)
glue_values(hard_slope=growth(coarse_tols, hard.points))

# %% [markdown]
# Each row of the table is an adaptive grid at its smallest tolerance.
# It gives the number of points, the theorem's bound on that number, the largest mean odds $\bar O$ that the bound uses, and the log-log slope over all the tolerances.
#
# ```{glue:md} sizes
# :format: myst
# ```
#
# On the real data the mean odds are largest at the empty model, and the grid is about as small as one for least squares.
# With the outliers the method does badly: the slope is {glue:text}`hard_slope:.2f`, close to the slope 1 of first-order steps.
# The reason is that a row's divergence is quadratic in the step only while $\rho$ times that row's odds is under 1, and is nearly linear after that.
# So the exponent $1/2$ sets in only at very small tolerances if some row is confidently misclassified.
# The guarantee itself is not affected.
#
# ## The limit on the step back
#
# On a step down, the scaled dual values $tv$ stay in $[0, 1]^n$, the domain of the conjugate.
# On a step back they leave the domain at $t = 1 / \max_i v_i$, and the certificate is infinite beyond that, whatever the tolerance.
# A single row that the model gets confidently wrong can therefore cut a bilateral step short.
# The bisection needs no special case for this, because an infinite certificate is simply one that exceeds $\epsilon$.

# %% tags=["hide-input"]
limits = {}
for problem in problems:
    path = problem.path(tol)
    limits[problem.data.name] = (path.alphas, study.step_limits(problem, path))
glue_figure("limits", plot_step_limits(limits))
glue_values(tightest=100 * (limits[diabetes.name][1].min() - 1))

# %% [markdown]
# ```{glue:figure} limits
# :name: fig-logistic-limits
# :alt: Two log-log panels. On leukemia the longest step back with a finite certificate grows as the penalty falls. On diabetes it shrinks, and passes under the step to the previous grid point.
#
# For each solution of an $\ell_1$ path, the line is the longest step back at which its certificate is finite, and the dot is the step back to the previous grid point.
# As the penalty falls, the limit recedes when the classes are separable (left), and comes close when they overlap (right).
# On diabetes, some certificates become infinite only {glue:text}`tightest:.1f`% above their own penalty.
# ```
#
# ## Bounds from self-concordance
#
# The package evaluates the term $B = \mathrm{KL}(tv, v)$ exactly.
# Arguments from self-concordance replace it by an upper bound: its quadratic approximation, times a factor that grows with a measure $d$ of the step's length, called the *distance*.
# With the odds $o_i = v_i / (1 - v_i)$, the bound has the form
#
# $$
# \begin{aligned}
# \tilde B(d) &= \omega(d)\, \frac{\rho^2}{n} \sum_i o_i, \\
# \omega(d) &= \frac{(1 - d) \log(1 - d) + d}{d^2} \\
# &= \int_0^1 \frac{1 - x}{1 - d\,x}\,\mathrm{d}x .
# \end{aligned}
# $$
#
# The factor $\omega$ is defined for $d \le 1$ and increases with $d$; it goes from $1/2$ at $d = 0$ to 1 at $d = 1$.
# The file `safe_logreg_path.py` of the authors' code {cite:p}`ndiaye2019code` uses this bound with the *signed distance*
#
# $$
# d_{\mathrm{s}} = \rho \sum_i o_i \big/ \lVert v \rVert_2 .
# $$
#
# Which distances give a true bound?
# The distance has to say how much the curvature can grow during the step, in the row where it grows most.
# On a step down, every $v_i$ moves the same fraction $\rho$ of the way to 0.
# On a step back, $v_i$ moves the fraction $\lvert\rho\rvert\, o_i$ of the way to 1.
# So on a step back the row with the largest odds decides, and a distance that averages over the rows can be too small.
#
# ```{prf:proposition} The largest odds give a bound
# :label: prop-largest-odds
#
# Let $0 < v_i < 1$.
# Put $d = \rho$ on a step down, and $d = \lvert\rho\rvert \max_i o_i$ on a step back.
# Then $d \le 1$ wherever the certificate is finite, and there $\mathrm{KL}(tv, v) \le \tilde B(d)$.
# ```
#
# ```{prf:proof}
# As a function of its first argument $a$, the divergence of row $i$ has value and slope zero at $v_i$, and has the second derivative $1 / (a (1 - a))$, which we evaluate at $a = (1 - x\rho)\, v_i$.
# Taylor's formula with the integral remainder gives
#
# $$
# \begin{gathered}
# \mathrm{KL}(tv, v) = \frac{\rho^2}{n} \sum_i o_i I_i, \\
# I_i = \int_0^1 \frac{(1 - x)\, \mathrm{d}x}{(1 - x\rho)(1 + x \rho\, o_i)} .
# \end{gathered}
# $$
#
# The step that carries it is that *only one factor of the denominator is under 1*.
# It is the first on a step down and the second on a step back, and in both cases it is at least $1 - d\,x$, so $I_i \le \omega(d)$.
# On a step back, $(t - 1)\, o_i \le 1$ says the same as $t v_i \le 1$.
# ```
#
# On a step down $d_{\mathrm{s}} \ge \rho$, because $\sum_i o_i \ge \lVert v \rVert_2$, so the signed distance gives a true bound there too, as long as $d_{\mathrm{s}} \le 1$.
# The authors' code builds its logistic grids from steps down alone, and what follows does not affect them.
# Its function `error_grid`, which audits a given grid, also evaluates the bound on steps back.
# On those steps $d_{\mathrm{s}}$ is negative, so the formula behaves as if the conjugate became flatter along the step, when it can become more curved.
# The next proposition shows that the formula can then fall below the exact term, and that taking the absolute value of $d_{\mathrm{s}}$ does not repair it.
#
# ```{prf:proposition} The signed distance undershoots, and so does its absolute value
# :label: prop-signed-distance
#
# 1. Let every $v_i = 1/2$, as for the empty model without an intercept.
#    Then $\tilde B(d_{\mathrm{s}}) < \mathrm{KL}(tv, v)$ for every $t \in (1, 2]$.
# 2. Let $n = 100$, $v_1 = 0.99$, every other $v_i = 1/2$, and $t = 1.01$.
#    Then $\tilde B(\lvert d_{\mathrm{s}} \rvert) < \mathrm{KL}(tv, v)$.
# ```
#
# ```{prf:proof}
# Use the integral in the last proof.
# A row with $v_i = 1/2$ has the denominator $1 - x^2 \rho^2 \le 1$, and adds at least $1/2$ to the sum.
# In the first case, then, $\mathrm{KL}(tv, v) \ge \rho^2 / 2$, while $d_{\mathrm{s}} < 0$ gives $\tilde B < \rho^2 / 2$.
#
# In the second, $\sum_i o_i = 198$ and $\lVert v \rVert_2 > 5$, so $\lvert d_{\mathrm{s}} \rvert < 0.4$ and $\tilde B < 1.98\, \omega(0.4)\, \rho^2 < 1.16 \rho^2$.
# The first row adds at least $99\, \omega(0.99) / 1.01 > 94$ to the sum, so $\mathrm{KL}(tv, v) > 1.43 \rho^2$.
# ```
#
# If a formula is a true upper bound, its ratio to the exact term $\mathrm{KL}(tv, v)$ is at least 1.
# We check this for the distance that uses the largest odds, at the dual point of the proposition's second case, on steps back as far as $t = 1.01$.
# The signed distance and its absolute value are the controls.

# %%
v, t = np.r_[0.99, np.full(99, 0.5)], np.linspace(1.001, 1.01, 50)
bounds = study.self_concordant_bounds(v, t)
exact = study.bregman(v, t)
ratios = {name: bound / exact for name, bound in bounds.items()}

# %% tags=["hide-input"]
claim = Claim(
    "logistic-step-back",
    "With the largest odds in its distance, the self-concordant bound holds on steps back.",
    "With one confidently wrong row, the least ratio of bound to exact term is at least 1.",
    at_least=1,
)
claim.check(ratios["largest odds"].min())
claim.control(ratios["signed distance"].min(), "the signed distance")
claim.control(ratios["absolute distance"].min(), "its absolute value")
title = f"one confidently wrong row among {len(v)}"
glue_figure("shortcut", plot_bregman_bounds(t, ratios, title=title))
glue_values(
    signed_short=100 * (1 - ratios["signed distance"][-1]),
    absolute_short=100 * (1 - ratios["absolute distance"][-1]),
)

# %% [markdown]
# ```{glue:figure} shortcut
# :name: fig-logistic-shortcut
# :alt: Three curves of bound over exact term against the factor on the penalty, all starting near 1. The curve for the largest odds rises above 1. Those for the signed distance and its absolute value fall below 1.
#
# Only the distance with the largest odds keeps the bound above the exact term.
# At the right end, the formula falls short by {glue:text}`signed_short:.0f`% with the signed distance, and by {glue:text}`absolute_short:.0f`% with its absolute value.
# A bilateral step that trusted either could certify too long an interval.
# ```
#
# ## What to take away
#
# - The guarantee needs only a convex certificate that we can evaluate. The certificate does not have to be a parabola.
# - The exact certificate takes time proportional to $n$, and is infinite once a scaled dual value $t v_i$ passes 1.
# - The grid's size is of the order $\epsilon^{-1/2}$, with a constant that grows with the mean odds of the wrong class. Outliers can make it very large.
# - For this loss, even the uniform grid is verified after solving.
#
# ## Exercises
#
# **1.** Run `stopwise run logistic_path -p l1_ratio 0.5`.
# Does the guarantee depend on the penalty being the Lasso's?
#
# ```{admonition} Solution
# :class: dropdown
#
# No.
# With the Elastic Net's penalty, the column "measured / tol" stays under 1 for all four grids, and the control "half the certificate" still fails.
# The penalty enters the certificate only through the number $H$.
# The parameter changes only the section "The grids"; the other experiments always use the $\ell_1$ penalty.
# ```
#
# **2.** Let $0 < v_i < 1$, with the odds $o_i = v_i / (1 - v_i)$.
# For a step down, $0 < t \le 1$, prove that the curved term of {prf:ref}`thm-logistic-certificate` satisfies
#
# $$
# \mathrm{KL}(tv, v) \le (1 - t)^2\, \frac1n \sum_i o_i .
# $$
#
# Start from $\log x \le x - 1$.
#
# ```{admonition} Solution
# :class: dropdown
#
# For $a$ and $b$ in $(0, 1)$, apply that inequality to both logarithms of one row's divergence:
#
# $$
# \begin{aligned}
# & a \log \frac ab + (1 - a) \log \frac{1 - a}{1 - b} \\
# &\quad \le \frac{a (a - b)}{b} + \frac{(1 - a)(b - a)}{1 - b} \\
# &\quad = \frac{(a - b)^2}{b (1 - b)} .
# \end{aligned}
# $$
#
# With $a = t v_i$ and $b = v_i$, the right side is $(1 - t)^2 o_i$.
# Now average over the rows.
# ```
