# %% [markdown]
# (validation_control)=
# # From training precision to validation precision
#
# We tune a penalty for its error on held-out data, but a {ref}`safe grid <epsilon_path>` promises something else: a nearly minimal training objective.
# Can we name a precision $\epsilon_v$ for the validation error, and derive the training precision from it?
# {cite:t}`ndiaye2019` show that we can.
# Their tool is a ball around an approximate solution that is sure to contain the exact one, as in {cite:t}`shibagaki2015` and {cite:t}`ndiaye2017`.

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
shares = [10.0, 3.0, 1.0, 0.3, 0.03]  # eps_v / empty model's error
label_share = 0.1  # eps_v for the 0-1 loss
ratio = 1e-2  # the low end of the range, over alpha_max
probes = 200
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise.datasets import load_diabetes, load_leukemia
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.validation_control import (
    DEVIATION,
    RANGE,
    ValidationSplit,
    aligned_regression,
    barely_solved,
    caution,
    plot_attained,
    plot_selected,
    relabelled_in_ball,
    sparse_regression,
    turning_boundary,
)
from stopwise.studies.checks import Claim
from stopwise.studies.reference.objective import random_alphas

glue_values(probes=probes, ratio=ratio, label_share=label_share)

# %% [markdown]
# ## Assumptions
#
# The penalty is the Elastic Net's, with a share $\ell < 1$ on the $\ell_1$ norm, so that it has a ridge term.
# Then $P_\alpha$ is strongly convex with the modulus $\mu = \alpha (1 - \ell)$, which means that it stays convex when we subtract $\frac\mu2 \lVert w \rVert_2^2$.
# In particular it has a single minimiser $\hat w^{(\alpha)}$.
# The ridge term is essential: if two columns are equal, even a Lasso gap of zero says nothing about how the weight is split between them.
# `validation_path` refuses $\ell = 1$.
#
# The validation error is the unsquared norm
#
# $$
# E(w) = \lVert y_{\mathrm{val}} - X_{\mathrm{val}}\, w \rVert_2 .
# $$
#
# We write $\lVert X_{\mathrm{val}} \rVert$ for the operator norm of the validation rows, which is their largest singular value.
# If the model has an intercept, the best intercept for $w$ is $\bar y - \bar x^\top w$, where the bars are means over the training rows.
# So the validation rows are centred by the *training* means, both in $E$ and in the operator norm.
#
# ## The ball
#
# A strongly convex objective rises at least as fast as a parabola around its minimiser.
# So a point whose objective is nearly the least cannot be far from the minimiser, and a gap gives a ball that holds the exact solution.
#
# ```{prf:lemma} A gap bounds the distance
# :label: lem-gap-ball
#
# If $P_\alpha(w) - P_\alpha(\hat w^{(\alpha)}) \le G$, then $\lVert w - \hat w^{(\alpha)} \rVert_2 \le \sqrt{2G / \mu}$.
# ```
#
# ```{prf:proof}
# The function $P_\alpha - \frac\mu2 \lVert \cdot - \hat w^{(\alpha)} \rVert_2^2$ is convex.
# The subtracted term has no slope at $\hat w^{(\alpha)}$, so zero is still a subgradient there, and $\hat w^{(\alpha)}$ minimises it too.
# Hence $\frac\mu2 \lVert w - \hat w^{(\alpha)} \rVert_2^2 \le P_\alpha(w) - P_\alpha(\hat w^{(\alpha)})$.
# If there is an intercept, we first minimise the loss over it, and the result is still convex in $w$.
# ```
#
# ## The theorem
#
# The theorem says that a fine enough grid tells us the validation error at every penalty, to a precision that we choose.
# A small gap keeps the coefficients close to the exact ones, and close coefficients make close predictions.
# We read this chain backwards: the precision fixes a radius, and the radius fixes the gap that the grid may allow.
# We call this allowed gap the *allowance*.
#
# ```{prf:theorem} Validation control
# :label: thm-validation-control
#
# Let $R = \epsilon_v / \lVert X_{\mathrm{val}} \rVert$.
# Build an adaptive safe grid that allows, at the penalty $\alpha$, the gap
#
# $$
# \epsilon(\alpha) = \frac{\mu R^2}{2} = \frac{\alpha (1 - \ell)}{2} R^2 .
# $$
#
# Then at every $\alpha$ of the range, one of the two neighbouring solutions $w_k$ has $\lVert w_k - \hat w^{(\alpha)} \rVert_2 \le R$ and
#
# $$
# \lvert E(w_k) - E(\hat w^{(\alpha)}) \rvert \le \epsilon_v .
# $$
# ```
#
# ```{prf:proof}
# As in {prf:ref}`thm-epsilon-path`, each certificate has been checked at its own penalty and at the edge that it shares with its neighbour.
# The step that carries the proof is that *the allowed gap is linear in $\alpha$*.
# The certificate minus the allowance is therefore convex, and if it is at most zero at two penalties, it is at most zero between them.
# At every $\alpha$, then, a neighbour has a gap of at most $\epsilon(\alpha)$, and {prf:ref}`lem-gap-ball` puts it within $R$ of $\hat w^{(\alpha)}$.
# By the triangle inequality,
#
# $$
# \begin{aligned}
# &\lvert E(w_k) - E(\hat w^{(\alpha)}) \rvert \\
# &\quad \le \lVert X_{\mathrm{val}} (w_k - \hat w^{(\alpha)}) \rVert_2 \\
# &\quad \le \lVert X_{\mathrm{val}} \rVert\, R .
# \end{aligned}
# $$
# ```
#
# The talk states its rule for a single modulus $\mu$.
# Our $\mu$ shrinks with $\alpha$, and an allowance that is linear in $\alpha$ uses the right value at every penalty.
# A constant allowance would have to use the smallest $\mu$ of the whole range.
#
# Now select the grid solution with the least validation error.
# Apply the theorem at the best penalty of the whole range: the selected model's error is at most $\min_\alpha E(\hat w^{(\alpha)}) + \epsilon_v$.
# If we then solve exactly at the selected penalty, the error can rise by at most a further $\epsilon_v$.
# Nothing says that the selected *penalty* is near the best one.
#
# ## Are the constants right?
#
# On ordinary data the true error is so far below the theorem's bound that a wrong constant would go unnoticed.
# So we first build a problem on which the bound is nearly attained, and call it the *aligned design*.
# It has four orthogonal columns with equal coefficients, no noise, and $\ell = 1/2$.
# As the penalty changes, the solution moves along a single direction, and we make every validation row point in that direction.
# At the largest penalty, the ridge term has thirty times the curvature of the loss.
#
# The proof uses nothing about a solution but its gap.
# At {glue:text}`probes` random penalties, an independent Newton method finds the exact solution, and we move away from it until the gap is $\epsilon(\alpha)$.
# A solver would be entitled to stop there.
# The resulting point must be within $R$ of the exact solution, and its validation error must be within $\epsilon_v$ of the exact one.
# One control forgets the factor $1/2$, and allows the gap $\mu R^2$.
# The other uses the largest norm of a column of $X_{\mathrm{val}}$ in place of the operator norm.

# %% tags=["hide-input"]
ball = Claim(
    "validation-ball",
    r"A solution whose gap is at most $\mu R^2 / 2$ is within $R$ of the exact one.",
    "At random penalties, the largest distance is at most the radius (a ratio of 1).",
    at_most=1,
)
claim = Claim(
    "validation-control",
    "A solution with the allowed gap has a validation error within `eps_v` of the exact one's.",
    "At random penalties, the largest deviation is at most `eps_v` (a ratio of 1).",
    at_most=1,
)
design = aligned_regression(seed)
eps_v = 0.01 * design.empty_error
radius, grid = design.radius(eps_v), design.path(eps_v, RANGE)
exact = design.problem.exact(random_alphas(grid.alphas, probes, seed=seed))
allowed = design.allowance(exact.alphas, radius)
by_columns = design.allowance(exact.alphas, eps_v / np.linalg.norm(design.X, axis=0).max())
results = [barely_solved(design, exact, gaps) for gaps in (allowed, 2 * allowed, by_columns)]
distances = [np.linalg.norm(r.coefs - exact.coefs, axis=1).max() / radius for r in results]
deviations = [np.abs(design.errors(r) - design.errors(exact)) / eps_v for r in results]

ball.check(distances[0], "aligned design")
ball.control(distances[1], "twice the gap")
claim.check(deviations[0].max(), "aligned design")
claim.control(deviations[1].max(), "twice the gap")
claim.control(deviations[2].max(), "the largest column norm")
glue_values(attained=100 * deviations[0].max())

# %% [markdown]
# The validation error of these points is off by up to {glue:text}`attained:.0f`% of $\epsilon_v$, so the constant cannot be much improved for a solver that stops as early as it may.
# A grid of *exact* solutions never comes that close.
#
# The reason is that the gap adds up two errors, that of the coefficients and that of the dual point.
# When an exact solution is reused at another penalty, both errors are present, so the coefficients account for only part of the gap.
#
# ```{prf:proposition} Exact solutions use half the radius
# :label: prop-half-radius
#
# For the squared loss, let $w_k$ be the exact solution at $\alpha_k$, with the residual $r$ and the dual point $\theta = r / (n \alpha_k)$.
# If this pair has the gap $G$ at the penalty $\alpha$, then $\lVert w_k - \hat w^{(\alpha)} \rVert_2 \le \frac12 \sqrt{2G / \mu}$.
# ```
#
# ```{prf:proof}
# Optimality says that $X^\top \theta$ is a subgradient of $\Omega$ at $w_k$.
# So the penalty adds nothing to the gap, and $G = \lVert v \rVert_2^2 / (2n)$ with $v = r - n\alpha\theta$.
# Put $d = \hat w^{(\alpha)} - w_k$.
# The function $\alpha\Omega$ has the subgradient $X^\top (r - v) / n$ at $w_k$, and $X^\top (r - Xd) / n$ at $\hat w^{(\alpha)}$.
# The step that carries the proof is that $\alpha\Omega$ is $\mu$-strongly convex, so the difference of these two subgradients has an inner product with $d$ of at least $\mu \lVert d \rVert_2^2$:
#
# $$
# \begin{aligned}
# \mu \lVert d \rVert_2^2 &\le \frac{(v - Xd)^\top Xd}{n} \\
# &\le \frac{\lVert v \rVert_2^2}{4n} = \frac G2 .
# \end{aligned}
# $$
# ```
#
# There is equality when $Xd = v / 2$, that is, when the loss and the ridge term have the same curvature along the move, and no coefficient enters, leaves or changes sign.
# The range of the aligned design contains such a penalty.
# Its columns are orthogonal, so the package's solver returns exact solutions on it.
# The grid of `validation_path` must therefore keep the validation error within $\epsilon_v / 2$.
# The control is the grid that allows twice the gap.

# %% tags=["hide-input"]
half = Claim(
    "validation-exact-grid",
    "A grid of exact solutions keeps the validation error within half of `eps_v`.",
    "At random penalties, the largest deviation from the closer neighbour is at most 0.5 `eps_v`.",
    at_most=0.5,
)
dense = design.problem.exact(random_alphas(grid.alphas, 500, seed=seed))
too_coarse = design.path(np.sqrt(2) * eps_v, RANGE)
right, wrong = (design.deviations(path, dense) / eps_v for path in (grid, too_coarse))
half.check(right.max(), "aligned design")
half.control(wrong.max(), "twice the gap")
shown = {
    "stopped as early as allowed": (exact.alphas / grid.alphas[0], *deviations[:2], 1.0),
    "the package's grid, solved exactly": (dense.alphas / grid.alphas[0], right, wrong, 0.5),
}
glue_figure("attained_bounds", plot_attained(shown))

# %% [markdown]
# ```{glue:figure} attained_bounds
# :name: fig-validation-attained
# :alt: Two panels of the change in validation error against the penalty. On the left it rises towards the bound of 1 at large penalties. On the right it peaks just under the bound of one half at a small penalty. In both, the control crosses the bound.
#
# On the aligned design both bounds are nearly attained, and allowing twice the gap breaks both.
# The bound $\epsilon_v$ (left) is tight at large penalties, where nearly all the curvature comes from the ridge term.
# The bound $\epsilon_v / 2$ for exact solutions (right) is tight where the loss and the ridge term have the same curvature.
# ```
#
# ## On ordinary data
#
# We now use the leukemia and diabetes data, and a simulated noisy regression with five active columns, on which small penalties overfit.
# We hold out a fifth of the rows, standardise $X$ and $y$ by the remaining rows, and take $\ell = 1/2$ and $\alpha_{\min} / \alpha_{\max}$ = {glue:text}`ratio:g`.
# In the figure and table below, the *precision* is $\epsilon_v$ divided by the empty model's validation error, so a smaller number asks for more.
#
# At random penalties, and at every precision, the closer neighbour must again be within $R$ of the exact solution, and within $\epsilon_v$ of its validation error.
# On these data both checks pass by too wide a margin to test a constant.
# What we can test sharply is that the package builds the grid that the theorem asks for.
# We compute both neighbours' gaps $P - D$ from the definitions, and the smaller must be at most $\epsilon(\alpha)$.
# The control again allows twice the gap.

# %%
leukemia, diabetes = load_leukemia(leukemia_file), load_diabetes()
runs = []
for data in (sparse_regression(seed), leukemia, diabetes):
    split = ValidationSplit.split(data, seed=seed)
    levels = split.empty_error * np.array(shares)
    paths = [split.path(eps_v, ratio) for eps_v in levels]
    alphas = random_alphas(paths[0].alphas, probes, seed=seed)
    runs.append((split, levels, paths, split.problem.exact(alphas)))

# %% tags=["hide-input"]
allowance = Claim(
    "validation-allowance",
    "`validation_path` keeps a neighbour's gap within the allowance that the theorems ask for.",
    "At random penalties, the better neighbour's gap is at most its allowance (a ratio of 1).",
    at_most=1,
)
for split, levels, paths, exact in runs:
    pairs, name = list(zip(paths, levels, strict=True)), split.problem.data.name
    allowance.check(max(split.gap_share(path, exact.alphas, eps_v) for path, eps_v in pairs), name)
    ball.check(max(split.distance(path, exact, eps_v) for path, eps_v in pairs), name)
    claim.check(max(split.deviation(path, exact) / eps_v for path, eps_v in pairs), name)
too_coarse = split.path(np.sqrt(2) * levels[1], ratio)
allowance.control(split.gap_share(too_coarse, exact.alphas, levels[1]), f"twice the gap, {name}")

curves, chosen, rows = {}, {}, []
for split, _, paths, exact in runs:
    name, top, empty = split.problem.data.name, paths[0].alphas[0], split.empty_error
    curves[name] = (exact.alphas / top, split.errors(exact) / empty)
    best = [(path, path.validation_errors.argmin()) for path in paths]
    chosen[name] = [(path.alphas[k] / top, path.validation_errors[k] / empty) for path, k in best]
    rows += caution(split, paths[-2:], shares[-2:], exact)
del curves[diabetes.name]
glue_figure("selected", plot_selected(curves, chosen, shares))
glue_table("caution", rows)
glue_values(used=100 * max(row[DEVIATION] for row in rows))

# %% [markdown]
# ```{glue:figure} selected
# :name: fig-validation-selected
# :alt: Validation curves against the penalty for the simulation and for leukemia, with the selected solution at each precision as a disc. The discs of the higher precisions gather at the lowest point of each curve.
#
# Each disc is the grid solution with the least validation error, from the loosest precision (large, light) to the tightest (small, dark).
# The discs settle at the curve's minimum at a much looser precision than the theorem would need to guarantee it.
# A minimum at the low end of the range is found at any precision, since every grid includes that end.
# ```
#
# ## How cautious is it?
#
# The table shows the grids at the two tightest precisions.
# The *deviation* is the largest difference that we found between the exact validation error and that of the closer neighbour, and the theorem promises that it is at most $\epsilon_v$.
# For the last column we keep only every second point of the grid, or every fourth, and so on, and report the smallest such grid that still keeps the promise at the random penalties.
# That number uses the exact solutions, so it is known only in hindsight, and it proves nothing.
#
# ```{glue:md} caution
# :format: myst
# ```
#
# No deviation is more than {glue:text}`used:.1f`% of $\epsilon_v$, although the gaps come close to the allowance.
# The bound is so cautious because it assumes the worst case four times in a row:
#
# - The gap counts the whole residual, although only its part along the active columns moves the solution.
# - The ball counts only the ridge term's curvature, and none of the loss's.
# - The operator norm supposes that the error in $w$ points where the validation rows are most sensitive.
# - The triangle inequality supposes that the predictions then move straight along the validation residual.
#
# The allowance is proportional to $\epsilon_v^2$, and the step is proportional to the square root of the allowance, so the size of the grid grows like $1 / \epsilon_v$.
# `validation_path` estimates the size from a few rough solves, and refuses to build a grid that is too large.
#
# ## Classification
#
# The slides do not treat classification, and we claim no novelty for the argument below.
# The validation error is now the *0-1 loss*, which is the share of misclassified rows.
# It jumps when a row crosses the decision boundary, so a small change in $w$ need not give a small change in the error.
# But a row that is far from the boundary gets the same label from every $w$ in a small ball.
#
# For the logistic loss we first need to know how far the intercept can move, since it is not penalised and the ball says nothing about it.
# The best intercept only has to offset the change in the rows' scores $x_i^\top w$, so it moves no further than the score that moves most.
# Let $M$ be the largest norm of a centred training row, or 0 without an intercept.
#
# ```{prf:lemma} The intercept follows the coefficients
# :label: lem-intercept
#
# The best intercept $b(w)$ for centred rows satisfies $\lvert b(w') - b(w) \rvert \le M \lVert w' - w \rVert_2$.
# ```
#
# ```{prf:proof}
# The best intercept is the one $b$ at which the fitted probabilities sum to the target $\sum_i y_i$, and their sum increases strictly in each $x_i^\top w + b$.
# Going from $w$ to $w'$ moves each $x_i^\top w$ by at most $\delta = M \lVert w' - w \rVert_2$.
# So at $w'$ the sum is at least the target when $b = b(w) + \delta$, and at most the target when $b = b(w) - \delta$.
# ```
#
# We can now say how far the coefficients must move before a validation row can change its label, and we call that distance the row's margin.
# If the ball's radius is smaller than all but a few of the margins, then only those few labels can differ from the exact solution's.
# Below, $n_{\mathrm{val}}$ is the number of validation rows.
#
# ```{prf:theorem} Control of the 0-1 loss
# :label: thm-label-control
#
# For a grid solution $w_k$, give each centred validation row $x$ the margin
#
# $$
# \frac{\lvert x^\top w_k + b(w_k) \rvert}{\lVert x \rVert_2 + M}.
# $$
#
# Let $R_k > 0$ be less than the $(\lfloor n_{\mathrm{val}}\, \epsilon_v \rfloor + 1)$-th smallest margin, and allow $w_k$ the gap $\alpha (1 - \ell) R_k^2 / 2$.
# Then at every $\alpha$ that the grid covers, one of the neighbouring solutions has a gap within its allowance.
# This neighbour and the exact solution give different labels to at most a share $\epsilon_v$ of the validation rows.
# Their error rates differ by at most $\epsilon_v$.
# ```
#
# ```{prf:proof}
# Each solution has its own allowance, still linear in $\alpha$, so as before a neighbour has $\lVert w_k - \hat w^{(\alpha)} \rVert_2 \le R_k$.
# By Cauchy-Schwarz and {prf:ref}`lem-intercept`, the prediction at $x$ moves by at most $R_k (\lVert x \rVert_2 + M)$.
# It keeps its sign if the margin exceeds $R_k$, which all but $\lfloor n_{\mathrm{val}}\, \epsilon_v \rfloor$ margins do.
# ```
#
# The radius $R_k$ depends on the solution, so the package first solves, then computes the radius, and solves more accurately if the gap is still above the allowance.
#
# Without an intercept, or with balanced classes, the empty model predicts 0 everywhere and every margin vanishes.
# No ball helps, because the labels do jump as soon as a column enters.
# The grid then resumes at $0.999\,\alpha_{\max}$, and reports the open interval above that as `uncovered`: nothing is claimed there.
# The same obstacle arises wherever more rows than allowed lie on the boundary at once.
# One example is a single label that changes when $\epsilon_v < 1 / n_{\mathrm{val}}$, so that none may change.
# Another is a model without an intercept on sparse data, where rows that are zero in all the active columns have a score of exactly zero.
# If the grid cannot get past such a penalty, `validation_path` raises an error.
#
# We classify diabetes by whether the response is above its mean, with $\epsilon_v$ = {glue:text}`label_share:g`.
# At each random penalty that the grid covers, we take the neighbour whose gap is the smaller share of its allowance.
# That gap must be within the allowance, and the neighbour's labels may differ from the exact solution's on at most a share $\epsilon_v$ of the rows.
#
# Few labels change between two points of so fine a grid, so we also build a problem in which they must, the *turning boundary*.
# It has two columns and no intercept, and its boundary sweeps over {glue:text}`held` validation rows as the penalty falls.
# These rows come in groups of three: two equal rows change label at one penalty, and the third changes at a penalty 1% lower.
# We allow two rows to change, and probe just above and below every change.
#
# Because these checks take the better of two neighbours, they could miss a radius that is slightly too large, so we also test the package's ball directly.
# We move each solution to the edge of its ball, along each validation row in turn, and count the labels that change.
# One control makes the radius a tenth larger.
# The other control takes the radius from the fourth smallest margin, where the theorem asks for the third.

# %% tags=["hide-input"]
claim = Claim(
    "label-control",
    "Within a logistic solution's ball, at most a share `eps_v` of the labels change.",
    "At the penalties probed, the largest share is at most `eps_v` (a ratio of 1).",
    at_most=1,
)
design, near_changes = turning_boundary(seed)
held = len(design.y)
alphas, eps_v = near_changes.alphas, 2 / held
claim.check(relabelled_in_ball(design, alphas, eps_v) / eps_v, "the edge of the ball")
claim.control(relabelled_in_ball(design, alphas, eps_v, 1.1) / eps_v, "a tenth more radius")
claim.control(relabelled_in_ball(design, alphas, 3 / held) / eps_v, "one margin too far")

cases = {"turning boundary": (design, design.path(eps_v, RANGE), near_changes, eps_v)}
for intercept, case in ((True, "diabetes, with an intercept"), (False, "diabetes, without")):
    split = ValidationSplit.split(diabetes, seed=seed, loss="logistic", fit_intercept=intercept)
    path = split.path(label_share, ratio)
    covered = path.alphas[1:] if path.uncovered else path.alphas
    exact = split.problem.exact(random_alphas(covered, probes, seed=seed))
    cases[case] = (split, path, exact, label_share)

rows = []
for case, (split, path, exact, eps_v) in cases.items():
    share = split.relabelled(path, exact, eps_v)
    claim.check(share / eps_v, case)
    allowance.check(split.gap_share(path, exact.alphas, eps_v), f"labels, {case}")
    rows.append(
        {
            "problem": case,
            "points": len(path.alphas),
            "rows that may change": int(eps_v * len(split.y)),
            "most that did": round(share * len(split.y)),
            "uncovered interval": "yes" if path.uncovered else "none",
        }
    )
glue_table("labels", rows)
glue_values(held=held)

# %% [markdown]
# For each problem, the table gives the size of the grid, the number of labels that the theorem allows to differ from the exact solution's, and the largest number that did differ.
# The last column says whether the grid left the interval just below $\alpha_{\max}$ uncovered.
#
# ```{glue:md} labels
# :format: myst
# ```
#
# The turning boundary attains the bound, while on diabetes far fewer labels change than are allowed.
# No experiment here shows that all of $M$ is needed, so that constant rests on its proof.
#
# ## What to take away
#
# - With strong convexity, a gap confines the exact solution to a ball, and the ball's radius bounds the change in the validation error.
# - The statistical precision that we want can therefore set both the grid and the solver's tolerance. Optimisation and statistics are one problem here, as they are in early stopping.
# - The promise concerns this validation set only. The validation error has a sampling error of its own, and there is no gain in choosing $\epsilon_v$ far below that.
# - The bound is a proof of principle, and too cautious for daily use.
#
# The talk that presents the paper leaves two questions open.
# One is $K$-fold cross-validation, which `SafeLassoCV`, `SafeElasticNetCV` and `SafeLogisticCV` certify in Part III ({ref}`exact_cv`), by bounding only the minimum of the curve.
# The other is several hyperparameters at once.
# {ref}`several_parameters` answers it for the two parameters of the Elastic Net.
#
# ## Exercises
#
# **1.** Run `stopwise run validation_control -p ratio 1e-3`.
# The range of penalties now reaches ten times lower.
# Compare the column "points" in the section "How cautious is it?" with this page: which data set's grid grows by the largest factor, and why?
#
# ```{admonition} Solution
# :class: dropdown
#
# The grid for diabetes grows most.
# The relative step is about $\sqrt{\epsilon(\alpha) / F}$, where $F$ is the training loss, and $\epsilon(\alpha)$ is proportional to $\alpha$.
# On diabetes $F$ levels off, so the steps shrink and the grid about triples.
# On leukemia the model fits the training rows almost exactly, so $F$ falls faster than $\alpha$, the steps lengthen, and the grid hardly grows.
# The simulated data lie in between.
# ```
#
# **2.** On the grid of {prf:ref}`thm-validation-control`, choose the solution $w_k$ of least validation error.
# Let $E^\star$ be the least validation error of the exact solutions over the whole range.
# Prove that $E(w_k) \le E^\star + \epsilon_v$.
# Given that $w_k$ is within the allowed gap at its own penalty $\alpha_k$, prove also that $E(\hat w^{(\alpha_k)}) \le E^\star + 2 \epsilon_v$.
#
# ```{admonition} Solution
# :class: dropdown
#
# For any $\alpha$ of the range, the theorem gives a grid solution $w_l$ with $E(w_l) \le E(\hat w^{(\alpha)}) + \epsilon_v$.
# Since $E(w_k) \le E(w_l)$, the first claim follows when we minimise over $\alpha$.
# At $\alpha_k$, {prf:ref}`lem-gap-ball` gives $\lVert w_k - \hat w^{(\alpha_k)} \rVert_2 \le R$.
# By the triangle inequality, the two validation errors differ by at most $\lVert X_{\mathrm{val}} \rVert R = \epsilon_v$, which adds the second $\epsilon_v$.
# ```
#
# ## Further reading
#
# The main source of Part II is {cite:t}`ndiaye2019`, which builds on the approximate paths of {cite:t}`giesen2012`.
# For the exact path, read {cite:t}`efron2004`, and then {cite:t}`mairal2012` on how long it can be.
# {cite:t}`tibshirani2013` explains when the Lasso has only one solution.
# {cite:t}`ndiaye2017` develop screening by the duality gap, and {cite:t}`friedman2010` describe coordinate descent along a grid, as glmnet does it.
