# %% [markdown]
# (duality)=
# # Duality: a certificate for any solution
#
# A solver hands us some coefficients $w$.
# How far is their objective $P_\alpha(w)$ above the minimum, which we do not know?
# We call this difference the *excess objective*.
# Duality bounds it by giving a lower bound on the minimum, for the price of one product with $X^\top$.
# The rest of Part II is built on this bound.

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
ratio = 0.1  # the penalty, over alpha_max
passes = [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]
runs = 100
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise.datasets import load_diabetes, load_leukemia
from stopwise.plotting import glue_figure, glue_values
from stopwise.studies.chapters.duality import (
    OneColumn,
    dual_solution,
    feasible_polygon,
    plot_certificate,
    plot_projection,
    plot_screening,
    projection_errors,
    watch_descent,
)
from stopwise.studies.checks import Claim
from stopwise.studies.lasso import alpha_max

glue_values(ratio=ratio, runs=runs)

# %% [markdown]
# ## The dual is a projection
#
# We assume nothing about $X$ or $y$, and the solution need not be unique.
# The Lasso's *dual feasible set* is the polyhedron
#
# $$
# \Delta_X = \{ \theta \in \mathbb R^n : \lVert X^\top \theta \rVert_\infty \le 1 \} ,
# $$
#
# and its *dual objective* is
#
# $$
# D_\alpha(\theta) = \frac{\lVert y \rVert_2^2 - \lVert y - n\alpha\theta \rVert_2^2}{2n} .
# $$
#
# A vector $\theta$ is called a *dual point*, and it is *feasible* if it lies in $\Delta_X$.
# The *duality gap* of a pair $(w, \theta)$ is $G_\alpha(w, \theta) = P_\alpha(w) - D_\alpha(\theta)$.
# With the residual $r = y - Xw$, substituting $y = r + Xw$ gives the identity behind this whole chapter:
#
# $$
# \begin{aligned}
# G_\alpha(w, \theta) = {}& \frac{1}{2n} \lVert r - n\alpha\theta \rVert_2^2 \\
# &+ \alpha \sum_j \bigl( \lvert w_j \rvert - w_j\, x_j^\top \theta \bigr) .
# \end{aligned}
# $$ (eq-lasso-gap)
#
# For a feasible $\theta$, no term on the right is negative, so every dual value lies under every value of the objective.
# All the terms vanish when $w$ is a solution and $\theta$ is its residual divided by $n\alpha$.
# The theorem records this, and adds a picture: the best $\theta$ is the feasible point nearest to $y / (n\alpha)$.
#
# ```{prf:theorem} The dual solution
# :label: thm-dual-projection
#
# For any $w$ and any $\theta \in \Delta_X$, $D_\alpha(\theta) \le P_\alpha(w)$.
# If $\hat w$ solves the Lasso, there is equality at $\hat w$ and
#
# $$
# \hat\theta = \frac{y - X \hat w}{n\alpha} .
# $$
#
# This $\hat\theta$ is the only maximiser of $D_\alpha$ on $\Delta_X$, and the Euclidean projection of $y / (n\alpha)$ on $\Delta_X$.
# ```
#
# ```{prf:proof}
# For a feasible $\theta$, no term of {eq}`eq-lasso-gap` is negative.
# By {prf:ref}`thm-lasso-optimality`, $\hat\theta$ is feasible and $\hat w_j\, x_j^\top \hat\theta = \lvert \hat w_j \rvert$, so at $(\hat w, \hat\theta)$ every term is zero.
# Hence $\hat\theta$ maximises $D_\alpha$.
# To maximise $D_\alpha$ is to minimise the distance to $y / (n\alpha)$, and a closed convex set has one nearest point.
# ```
#
# With $n = 2$ and $p = 3$ we can draw the feasible set.
# Each column confines $\theta$ to the strip $\lvert x_j^\top \theta \rvert \le 1$, and the three strips cut out a hexagon.

# %%
X = np.array([[1.0, 0.5, -0.5], [0.0, 0.9, 0.8]])
y = np.array([1.0, 0.2])
alphas = alpha_max(X, y) * np.array([1.4, 0.65, 0.27])
duals = np.array([dual_solution(X, y, a) for a in alphas])

# %% tags=["hide-input"]
targets = y / (len(y) * alphas[:, None])
glue_figure("projection", plot_projection(X, feasible_polygon(X), targets, duals))

# %% [markdown]
# ```{glue:figure} projection
# :name: fig-duality-projection
# :alt: A hexagon bounded by three pairs of parallel lines, each pair perpendicular to one column. Of three points on a ray, the first lies inside, the second projects on a side, and the third on a corner.
#
# As the penalty falls, $y / (n\alpha)$ moves outwards along a ray from the origin.
# While it is inside the hexagon, the Lasso solution is empty.
# When it projects on a side the solution uses one column, and when it projects on a corner the solution uses two.
# The grey lines are $x_j^\top \theta = \pm 1$.
# ```
#
# The ray leaves the hexagon at $\alpha_{\max}$.
# After that, the exact path has a kink whenever the projection moves from a side to a corner, or from a corner to a side.
#
# For {glue:text}`runs` random responses and penalties, we find the nearest point of the hexagon by plane geometry.
# The residual of `lasso_path`, divided by $n\alpha$, must be within $10^{-9}$ of that point.
# The control uses a plausible shortcut: it projects on the strip whose constraint is most violated, and repeats this until the point is feasible.
# The shortcut finds the nearest point when that lies on a side, but can miss it when it is a corner.

# %% tags=["hide-input"]
claim = Claim(
    "dual-projection",
    r"The Lasso's residual over $n\alpha$ is the projection of $y / (n\alpha)$ on $\Delta_X$.",
    "On random problems in the plane, the two points are at most 1e-9 apart.",
    at_most=1e-9,
)
exact, in_turn = projection_errors(X, runs, seed=seed)
claim.check(exact)
claim.control(in_turn, "one strip at a time")

# %% [markdown]
# ## The gap is a certificate
#
# Later chapters need other losses and penalties, so we now take any $P_\alpha(w) = f(Xw) + \alpha\, \Omega(w)$ with $f$ and $\Omega$ convex.
# The *convex conjugate* of $f$ is $f^*(u) = \sup_z\, u^\top z - f(z)$, and $\Omega^*$ is defined in the same way.
# In terms of these, the dual objective is
#
# $$
# D_\alpha(\theta) = -f^*(-\alpha\theta) - \alpha\, \Omega^*(X^\top \theta) .
# $$
#
# For the Lasso, $f^*(u) = u^\top y + n \lVert u \rVert_2^2 / 2$, and $\Omega^*(X^\top \theta)$ is zero on $\Delta_X$ and infinite outside.
# Substituting these gives the dual objective and the feasible set of the last section.
#
# We do not know the least objective, but it lies between any dual value and the objective of our own $w$.
# So the distance between those two numbers, which we can compute, bounds how much better any solution could be.
# We call such a computable bound a *certificate*.
# Recall that an $\epsilon$-solution is a $w$ whose excess objective is at most $\epsilon$.
#
# ```{prf:theorem} The gap bounds the excess objective
# :label: thm-gap-certificate
#
# For any $w$ and $\theta$,
#
# $$
# P_\alpha(w) - \min_v P_\alpha(v) \le G_\alpha(w, \theta) .
# $$
#
# So $w$ is an $\epsilon$-solution as soon as some $\theta$ has a gap of at most $\epsilon$.
# For the Lasso, the rescaled residual
#
# $$
# \theta(w) = \frac{r}{\max(n\alpha, \lVert X^\top r \rVert_\infty)}
# $$
#
# is feasible, and its gap tends to zero as $w$ tends to a solution.
# ```
#
# ```{prf:proof}
# The step that carries the proof is the Fenchel-Young inequality, which restates the definition of a conjugate. For any $v$,
#
# $$
# \begin{aligned}
# f(Xv) + f^*(-\alpha\theta) &\ge -\alpha\, \theta^\top X v , \\
# \Omega(v) + \Omega^*(X^\top \theta) &\ge \theta^\top X v .
# \end{aligned}
# $$
#
# Adding $\alpha$ times the second line to the first gives $P_\alpha(v) \ge D_\alpha(\theta)$.
# So $D_\alpha(\theta) \le \min_v P_\alpha(v)$, which is the claim.
#
# The rescaled residual is feasible by construction.
# It is continuous in $w$ and equals $\hat\theta$ at a solution, where the gap is zero.
# ```
#
# We follow the iterates of scikit-learn's coordinate descent at $\alpha$ = {glue:text}`ratio` $\alpha_{\max}$, on the leukemia and diabetes data, with standardised columns in a random order.
# An independent Newton solver gives the true minimum, and the package's formula gives the gap.
# At no iterate may the excess objective exceed the gap by more than $10^{-12} P_\alpha(0)$, an allowance for rounding.
# The first control puts $r / (n\alpha)$ into the Lasso's $D_\alpha$ without making it feasible.
#
# A solver's gap is usually far above its excess, so these runs would not notice a gap that is wrong by a constant factor.
# We therefore add a problem with a single column, equal to $y$, at $\alpha = 0.99\,\alpha_{\max}$.
# For any $w$ between zero and the solution, the rescaled residual is $\hat\theta$ itself, so the gap *equals* the excess.
# The first control runs on this problem too, and a second control halves the gap there.

# %%
leukemia, diabetes = load_leukemia(leukemia_file), load_diabetes()
both = (leukemia, diabetes)
descents = {d.name: watch_descent(d, ratio, passes, seed=seed) for d in both}

# %% tags=["hide-input"]
claim = Claim(
    "gap-certificate",
    "The duality gap at a feasible point is at least the excess objective.",
    "At every iterate, excess minus gap is at most 1e-12 of the empty model's objective.",
    at_most=1e-12,
)
for name, run in descents.items():
    claim.check(np.max(run.excess - run.gap), name)
single = OneColumn(np.array([1.0, -1.0, 1.0, -1.0]), alpha=0.99)
shares = np.linspace(0, 0.9, 10)
excess, gap, infeasible = np.transpose([single.excess_and_gaps(share) for share in shares])
claim.check(np.max(excess - gap), "one column")
worst = max(np.max(run.excess - run.infeasible_gap) for run in descents.values())
claim.control(max(worst, np.max(excess - infeasible)), "an infeasible dual point")
claim.control(np.max(excess - gap / 2), "half the gap, one column")

wide = descents[leukemia.name]
shown = {name: (run.gap, run.excess, run.infeasible_gap) for name, run in descents.items()}
glue_figure("gap", plot_certificate(wide.passes, shown))
visible = wide.excess > 1e-12
glue_values(table=leukemia.name, caution=np.max(wide.gap[visible] / wide.excess[visible]))

# %% [markdown]
# ```{glue:figure} gap
# :name: fig-duality-gap
# :alt: Two log-log panels against the number of passes. The duality gap stays above the excess objective, and both fall, the excess faster. Some crosses of the control lie under the excess.
#
# The gap stays above the excess objective, on {glue:text}`table` and on diabetes.
# With an infeasible dual point, the difference $P_\alpha - D_\alpha$ can fall under the excess, and even under zero.
# Values under $10^{-15}$ are drawn at that level.
# ```
#
# The certificate is cautious.
# On leukemia the gap is up to {glue:text}`caution:.0f` times the excess, counting only the iterates whose excess is above the allowance for rounding.
# The reason is that, once $w$ has the right signs, the excess is quadratic in the error of $w$, while the sum in {eq}`eq-lasso-gap` is in general linear in that error.
# A solver that stops when the gap is small thus does more work than it needed, and in return it has a proof of its accuracy.
#
# ## Safe screening
#
# *Screening* means discarding columns before the solver has finished, and it is *safe* if it never discards a column that a solution uses.
# We say that the constraint of column $j$ is *slack* at $\theta$ if $\lvert x_j^\top \theta \rvert < 1$.
# No solution uses a column whose constraint is slack at $\hat\theta$.
# We do not know $\hat\theta$, but the gap confines it to a ball {cite:p}`ndiaye2017`.
#
# The dual objective is a downward parabola in every direction, so a point whose value is nearly the best must be near $\hat\theta$.
# If a column's constraint is slack on that whole ball, it is slack at $\hat\theta$, and we can drop the column without changing the solution.
#
# ```{prf:theorem} Gap-safe screening
# :label: thm-safe-screening
#
# For the Lasso, take any $w$ and any $\theta \in \Delta_X$. Then
#
# $$
# \lVert \theta - \hat\theta \rVert_2 \le R = \frac1\alpha \sqrt{\frac{2\, G_\alpha(w, \theta)}{n}} .
# $$
#
# Every solution has $\hat w_j = 0$ at each $j$ with
#
# $$
# \lvert x_j^\top \theta \rvert + R\, \lVert x_j \rVert_2 < 1 .
# $$
# ```
#
# ```{prf:proof}
# The step that carries the proof is to pair $\theta$ with a solution $\hat w$, whose residual is $n\alpha\hat\theta$.
# Dropping the sum from {eq}`eq-lasso-gap`,
#
# $$
# \begin{aligned}
# \frac{n\alpha^2}{2} \lVert \hat\theta - \theta \rVert_2^2 &\le G_\alpha(\hat w, \theta) \\
# &\le G_\alpha(w, \theta) ,
# \end{aligned}
# $$
#
# as $P_\alpha(\hat w) \le P_\alpha(w)$.
# This is the bound on $\lVert \theta - \hat\theta \rVert_2$.
# By the Cauchy-Schwarz inequality, the theorem's condition on column $j$ then implies $\lvert x_j^\top \hat\theta \rvert < 1$.
# Since $\hat w_j\, x_j^\top \hat\theta = \lvert \hat w_j \rvert$, this forces $\hat w_j = 0$.
# ```
#
# We call the theorem's last inequality the *screening test*.
# As the gap goes to zero, the test eventually removes every column whose constraint is slack at $\hat\theta$.
#
# We apply the test at each iterate of the runs above, with the allowance for rounding added to the gap.
# It must never remove a column that the reference solution uses.
#
# On those iterates, even a radius that is somewhat too small would pass.
# So we return to the problem with one column, whose coefficient in the solution is only just above zero.
# We pair that solution with ten feasible multiples of $\hat\theta$, from 0 to 0.9.
# The error in $\theta$ then points along the column and makes up nearly all of the gap, so both inequalities of the proof are almost equalities.
# The control leaves out the 2 under the square root in $R$.

# %% tags=["hide-input"]
claim = Claim(
    "safe-screening",
    "The gap-safe test removes only columns that are zero at the optimum.",
    "Over all iterates, the number of the solution's columns that are ever removed is 0.",
    at_most=0,
)
for name, run in descents.items():
    claim.check(run.removed[:, run.support].any(axis=0).sum(), name)
score = min(single.screening_score(share) for share in shares)
too_small = min(single.screening_score(share, 1 / np.sqrt(2)) for share in shares)
claim.check(score < 1, "one column")
claim.control(too_small < 1, "no 2 under the root, one column")
glue_values(score=score, too_small=too_small)

shown = {name: ((~run.removed).sum(axis=1), run.support.sum()) for name, run in descents.items()}
glue_figure("screening", plot_screening(wide.passes, shown))
kept, used = shown[leukemia.name]
glue_values(first=kept[0], last=kept[-1], used=used)

# %% [markdown]
# With one column, the smallest value of the test's left side is {glue:text}`score:.3f`, just above 1, so the column is rightly kept.
# With the control's radius it falls to {glue:text}`too_small:.2f`, and the column is wrongly removed.
#
# ```{glue:figure} screening
# :name: fig-duality-screening
# :alt: Two log-log panels of the number of columns kept against the number of passes. The count starts at all the columns and falls towards the size of the solution's support, never below it.
#
# As the solver converges, the number of columns kept falls towards the number that the solution uses.
# On {glue:text}`table` it keeps {glue:text}`first` columns at the first iterate and {glue:text}`last` at the last; the solution uses {glue:text}`used`.
# ```
#
# The test is of no use early on, when the ball is large.
# So the package's solver does not rely on screening alone.
# It works on a small set of columns: those already in use, and those whose constraints are closest to being tight at $\theta$, leaving out any that the test removes.
# It accepts a result only when the gap of the *whole* problem is small enough.
#
# ## What to take away
#
# - The Lasso's dual solution is a projection, and a rescaled residual approximates it.
# - The gap bounds the excess objective of any $w$, from any solver. The dual point must be feasible.
# - The gap can also prove that a column's coefficient is zero in every solution.
# - $\Delta_X$ does not depend on $\alpha$. So one pair $(w, \theta)$ gives a certificate at *every* penalty, and {doc}`epsilon_path` asks how far it stays good.
#
# ## Exercises
#
# **1.** What happens to screening at a smaller penalty?
#
# ```console
# stopwise run duality -p ratio 0.01
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# It stays safe, but the last figure shows that it starts much later: on leukemia it removes almost nothing until the last iterate.
# The radius has $\alpha$ in its denominator, and coordinate descent also closes the gap more slowly.
# Screening helps least where the problem is hardest.
# ```
#
# **2.** Let $0 < \alpha \le \alpha_{\max}$.
# Prove that the empty model $w = 0$, with the rescaled residual of {prf:ref}`thm-gap-certificate` as its dual point, has the gap
#
# $$
# \Bigl( 1 - \frac{\alpha}{\alpha_{\max}} \Bigr)^2 P_\alpha(0) .
# $$
#
# ```{admonition} Solution
# :class: dropdown
#
# The residual is $r = y$, and $\lVert X^\top y \rVert_\infty = n \alpha_{\max} \ge n \alpha$, so $\theta = y / (n \alpha_{\max})$.
# In {eq}`eq-lasso-gap` the sum vanishes, because $w = 0$.
# In the other term, $r - n \alpha \theta = (1 - \alpha / \alpha_{\max})\, y$.
# It remains to note that $P_\alpha(0) = \lVert y \rVert_2^2 / (2n)$.
# ```
