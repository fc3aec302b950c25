# %% [markdown]
# (epsilon_path)=
# # A grid with a guarantee
#
# A duality gap certifies one solution at one penalty ({prf:ref}`thm-gap-certificate`).
# A range of penalties holds infinitely many.
# How can finitely many solves certify them all, and how many does it take?
# This chapter derives the answer of {cite:t}`ndiaye2019`, which builds on {cite:t}`giesen2012`, in the form that `safe_path` computes.

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
tol = 1e-3
picture_tol = 1e-2
tols = [1e-3, 1e-4, 1e-5]
coarse_tols = [1e-2, 3e-3, 1e-3]
solver_gaps = [2e-4, 1e-6]
probes = 100
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise.datasets import load_diabetes, load_leukemia
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.epsilon_path import experiments as study
from stopwise.studies.chapters.epsilon_path import strongly_convex
from stopwise.studies.chapters.epsilon_path.figures import plot_bounds, plot_growth
from stopwise.studies.checks import Claim
from stopwise.studies.grids import GridProblem, first_order_size, four_grids, growth
from stopwise.studies.reference.objective import random_alphas

glue_values(tol=tol, probes=probes)

# %% [markdown]
# ## Assumptions
#
# We minimise $P_\alpha(w) = f(Xw) + \alpha\,\Omega(w)$, with a convex mean loss $f$ and the penalty
#
# $$
# \Omega(w) = \ell \lVert w \rVert_1 + \tfrac{1 - \ell}{2} \lVert w \rVert_2^2 .
# $$
#
# The share $\ell = 1$ gives the Lasso, and $0 < \ell < 1$ gives the Elastic Net.
# Unless we say otherwise, the loss is that of least squares, $f(z) = \lVert y - z \rVert_2^2 / 2n$, for which an intercept amounts to centring $y$ and the columns.
# Nothing is assumed of the data.
#
# Write $P_\alpha^\star$ for the minimum.
# An *$\epsilon$-path* is a finite set of solutions that contains, for every $\alpha \in [\alpha_{\min}, \alpha_{\max}]$, some $w$ whose excess objective $P_\alpha(w) - P_\alpha^\star$ is at most $\epsilon$.
# We set $\epsilon = \mathtt{tol} \cdot P_\alpha(0)$, so the tolerance `tol` is a share of the empty model's objective.
# The talk sums the loss over the rows, so its $\epsilon$ is $n$ times ours.
#
# ## One solution, every penalty
#
# Write $f^*$ and $\Omega^*$ for the convex conjugates.
# Any dual point $u \in \mathbb{R}^n$ gives a lower bound on $P_\alpha^\star$:
#
# $$
# D_\alpha(u) = -f^*(-u) - \alpha\,\Omega^*(X^\top u / \alpha).
# $$
#
# This is the dual objective of the {ref}`last chapter <duality>`, written in $u = \alpha\theta$.
# If we add and subtract $u^\top Xw$, the gap $G = P_\alpha(w) - D_\alpha(u)$ splits into two parts, the *loss's share* $L(u)$ and the *penalty's share* $H$:
#
# $$
# \begin{aligned}
# L(u) = {}& f(Xw) + f^*(-u) + u^\top Xw, \\
# H = {}& \alpha\,\Omega(w) + \alpha\,\Omega^*(X^\top u / \alpha) \\
# &- u^\top Xw .
# \end{aligned}
# $$
#
# Both are non-negative, by the Fenchel-Young inequality.
# The solver takes the dual point $u = s\,(y - Xw)/n$, which is the residual with a *dual scale* $s$ that makes it feasible.
# For the Lasso, $s$ is the largest number in $(0, 1]$ with $\lVert X^\top u \rVert_\infty \le \alpha$, and for the Elastic Net it is 1.
#
# The next lemma tells us how good the same $w$ is at another penalty $t\alpha$, without a new solve.
# We multiply the dual point by $t$ too, which keeps it feasible.
# The penalty's share of the gap is then simply multiplied by $t$, and only the loss's share has to be computed again.
#
# ```{prf:lemma} The warm-start identity
# :label: lem-warm-start
#
# For any convex loss and every $t > 0$,
#
# $$
# P_{t\alpha}(w) - P_{t\alpha}^\star \le G(t) := tH + L(tu),
# $$
#
# and $G(t)$ is convex in $t$.
# For least squares, with $F = f(Xw)$, it is the parabola
#
# $$
# G(t) = tH + (1 - ts)^2 F .
# $$
# ```
#
# ```{prf:proof}
# The step that carries it is to *scale the dual point with the penalty*.
# At the penalty $t\alpha$ and the point $tu$, the argument $X^\top u / \alpha$ of $\Omega^*$ is unchanged.
# So each term of $H$ is multiplied by $t$, the gap is $tH + L(tu)$, and the gap bounds the excess.
# It is convex because $f^*$ is.
#
# For least squares, $f^*(-u) = \frac n2 \lVert u \rVert_2^2 - u^\top y$.
# Completing the square gives $L(u) = \lVert y - Xw - nu \rVert_2^2 / 2n$, and $ntu = ts\,(y - Xw)$.
# ```
#
# We call $G(t)$ the solution's *certificate*.
# Write $\rho = 1 - t$ for the relative step, $G = G(1)$ for the gap at the solution's own penalty, and $\Delta = (1 - s^2) F$.
# The parabola then becomes the quadratic bound that the talk names but does not write out:
#
# $$
# G(t) = G + \rho\,(\Delta - G) + \rho^2 s^2 F .
# $$
#
# An exact solution has $G = 0$ and $s = 1$, which leaves $\rho^2 F$.
# So the certificate is of *second* order in the step, and proportional to the loss $F$.
#
# We first check the package's parabola against the gap $P - D$ computed from the definitions, for $t$ from 0.5 to 1.5.
# We shrink a Lasso solution by a fifth, so that $H > 0$ and $s < 1$, and every term matters.
# The two must agree to $10^{-10}$ of the empty model's objective.
# The controls are two slips that an exact solution would hide: writing $H$ for $tH$, and leaving out $s$.
#
# In the code, `study` is the module that holds this chapter's experiments.

# %%
leukemia = load_leukemia(leukemia_file).standardized()
diabetes = load_diabetes().standardized()
problem = GridProblem(leukemia)
errors = study.parabola_errors(problem, share=0.2, shrink=0.2)
whole, fixed_share, no_scale = errors

# %% tags=["hide-input"]
claim = Claim(
    "warm-start-identity",
    "The gap of a Lasso solution at another penalty is a known parabola.",
    "It differs from primal less dual objective by at most 1e-10 of the empty model's objective.",
    at_most=1e-10,
)
claim.check(whole, leukemia.name)
claim.control(fixed_share, "the penalty's share is not scaled")
claim.control(no_scale, "the dual scale is left out")
glue_values(table=leukemia.name)

# %% [markdown]
# ## Step sizes
#
# We build the grid downwards from $\alpha_{\max}$, and solve each point to a gap of at most $\epsilon_c = \epsilon / 10$.
# The solution *covers* the penalties at which its certificate is at most $\epsilon$.
# These are the steps $\rho$ between the two roots of a quadratic:
#
# $$
# \begin{gathered}
# \rho_\pm = \frac{G - \Delta \pm \sqrt{Q}}{2 s^2 F}, \\
# Q = (G - \Delta)^2 + 4 s^2 F (\epsilon - G).
# \end{gathered}
# $$
#
# For an exact solution, $\rho_\pm = \pm\sqrt{\epsilon / F}$.
# The package finds the roots by bisection, so that one routine serves every loss.
# The bisection errs only towards a shorter step, and by at most 0.1% of the step or of the new penalty, whichever is smaller.
#
# Call the smallest penalty that a solution covers its *edge*.
# A grid is *adaptive* if it chooses each penalty from the last solution, and *uniform* if all neighbouring penalties have the same ratio.
# Its steps are *unilateral* if they count only on the penalties that a solution covers below its own, and *bilateral* if they also count on those above.
# This gives four kinds of grid.
#
# - An **adaptive, unilateral** grid puts the next penalty at the edge.
# - An **adaptive, bilateral** grid goes further, since the next solution will also cover penalties above its own.
#   It *guesses* how far by supposing that the next certificate has the shape of the last.
#   After the solve, it checks that the new solution covers the old edge.
#   If that fails it tries a shorter step, and then the edge itself.
#   A wrong guess costs an extra solve, but never breaks the guarantee.
# - A **uniform** grid, unilateral or bilateral, takes its ratio from the next lemma before any solve, so its points are known in advance.
#
# The parabola depends on the solution only through a few numbers, and we can bound them before we solve.
# The gap is at most what we ask of the solver, and the loss is at most about that of the empty model.
# The worst case gives a step that is safe at every penalty.
#
# ```{prf:lemma} A step that is safe before the solve
# :label: lem-uniform-step
#
# For least squares, let $G \le \epsilon_c < \epsilon$ and $\bar F = P_\alpha(0) + \epsilon_c$.
# Then $G(t) \le \epsilon$ for all positive $t$ in $[1 - \bar\rho, \bar t\,]$, where
#
# $$
# \begin{aligned}
# \bar\rho &= \frac{\sqrt\epsilon - \sqrt{\epsilon_c}}{\sqrt{\bar F} - \sqrt{\epsilon_c} / 2}, \\
# \bar t &= \frac{\bar F + \sqrt{\bar F (\epsilon - \epsilon_c) + \epsilon \epsilon_c}}{\bar F + \epsilon_c}.
# \end{aligned}
# $$
# ```
#
# ```{prf:proof}
# The step that carries it is that *a small gap bounds all three unknowns*, $F$, $H$ and $s$.
# First, $F \le P_\alpha(w) \le P_\alpha^\star + \epsilon_c \le \bar F$.
# Second, with $d = 1 - s \ge 0$, we have $H + d^2 F = G \le \epsilon_c$.
# Now expand $(1 - ts)^2 = (\rho + td)^2$.
#
# For $t \le 1$, use $t^2 \le t \le \sqrt t$ and $d \sqrt F \le \sqrt{\epsilon_c}$:
#
# $$
# \begin{aligned}
# G(t) &\le \rho^2 F + 2 \rho\, t\, d F + t \epsilon_c \\
# &\le \bigl(\rho \sqrt{\bar F} + \sqrt{t \epsilon_c}\bigr)^2 .
# \end{aligned}
# $$
#
# As $\sqrt t \le 1 - \rho / 2$, this is at most $\epsilon$ when $\rho \le \bar\rho$.
#
# For $t \ge 1$ the cross term is not positive and $t \le t^2$, so $G(t) \le (t - 1)^2 \bar F + t^2 \epsilon_c$.
# The right side increases with $t$, and equals $\epsilon$ at $\bar t$.
# ```
#
# In a uniform grid, the ratio of each penalty to the one before it is $1 - \bar\rho$ for unilateral steps, and $(1 - \bar\rho) / \bar t$ for bilateral ones.
# The ratio is rounded up so that the grid ends exactly at $\alpha_{\min}$.
#
# The next theorem says that these grids leave no penalty uncovered, and that they are small.
# The certificate grows as the square of the step, so each solution covers a relative step of about $\sqrt{\mathtt{tol}}$ or more.
# Dividing the length of the range on a log scale by that step gives the number of points.
#
# ```{prf:theorem} The safe grid is a small $\epsilon$-path
# :label: thm-epsilon-path
#
# For least squares, each of the four grids is an $\epsilon$-path: at every $\alpha$ of the range, one of the two neighbouring solutions has $P_\alpha(w) - P_\alpha^\star \le \epsilon$.
# For $\mathtt{tol} \le 1$, its number of points is at most
#
# $$
# 2 + \frac{3}{2} \cdot \frac{\log(\alpha_{\max} / \alpha_{\min})}{\sqrt{\mathtt{tol}}} .
# $$
# ```
#
# ```{prf:proof}
# Take two neighbours.
# There is a penalty between them at which both certificates are at most $\epsilon$.
# For an adaptive grid, this penalty is the edge of the upper neighbour, whose certificate is at most $\epsilon$ there by definition.
# The lower neighbour either passed the check at the edge, or was solved at the edge itself, to a gap of at most $\epsilon_c$.
# For a uniform grid, {prf:ref}`lem-uniform-step` provides it.
# Each certificate is also under $\epsilon$ at its own penalty.
# The step that carries the proof is *convexity*: a certificate that is under $\epsilon$ at both ends of an interval is under it throughout.
#
# For the size, put $x = \sqrt{\mathtt{tol} / 10}$.
# Then
#
# $$
# \bar\rho = \frac{(1 - 10^{-1/2}) \sqrt{\mathtt{tol}}}{\sqrt{1 + x^2} - x / 2},
# $$
#
# and the denominator is at most 1 because $x \le 4/3$.
# So $\bar\rho \ge 0.68 \sqrt{\mathtt{tol}}$.
# By {prf:ref}`lem-uniform-step`, every adaptive step but the last has $\rho \ge \frac23 \sqrt{\mathtt{tol}}$, even after the bisection has shortened it by 0.1%.
# The steps of a uniform grid, before rounding, are at least as long as this too.
# Such a step lowers $\log \alpha$ by at least $\rho$.
# Count those steps, and add the first point and the last.
# ```
#
# A point of an adaptive bilateral grid can cost up to three solves, so the number of solves is at most three times this bound.
# The bound depends on neither $n$, $p$ nor the data, while the exact path can have exponentially many kinks.
# The proofs are in exact arithmetic.
# If rounding keeps a solve from reaching $\epsilon_c$, `safe_path` raises an error.

# %% tags=["hide-input"]
curves = {}
for step in ("unilateral", "bilateral"):
    coarse = problem.path(picture_tol, "adaptive", step)
    dense = np.linspace(coarse.alphas[-1], coarse.alphas[0], 1500)
    bounds = problem.lasso_gaps(coarse, dense)
    curves[f"{step}: {len(coarse.alphas)} solves"] = (coarse.alphas, coarse.gaps, bounds)
glue_figure("bounds", plot_bounds(dense, curves, picture_tol))
glue_values(picture_tol=picture_tol)

# %% [markdown]
# ```{glue:figure} bounds
# :name: fig-epsilon-bounds
# :alt: Two panels of overlapping parabolas, one for each solve. With unilateral steps the lowest parabola stays far under the tolerance line. With bilateral steps there are fewer parabolas, and they cross closer to the line.
#
# Each solve gives a parabola, and the lowest of them never exceeds `tol` = {glue:text}`picture_tol:g`.
# Unilateral steps do not count on the right half of each parabola, so they take more solves than the tolerance needs.
# The figure uses the data set {glue:text}`table`.
# ```
#
# ## Between the grid points
#
# The theorem promises that, at every penalty, the better of the two neighbouring solutions has an excess objective of at most `tol` = {glue:text}`tol:g` times $P_\alpha(0)$.
# We can test this at the very worst penalty.
# A fixed solution's objective is linear in $\alpha$ and the minimum $P_\alpha^\star$ is concave, so that solution's excess is convex in $\alpha$.
# The better neighbour's excess is therefore largest at a grid point, or where the objectives of the two neighbours cross.
# We solve the problem at all those penalties, and at {glue:text}`probes` random ones, by an independent Newton method to near machine precision.
# We do so for all four grids of the Lasso, and for the adaptive bilateral grid of the Elastic Net.
#
# The first control halves the certificate, as a stray factor of $1/2$ would, which gives the grid for twice the tolerance.
# The second control asks whether it matters where the points are: it takes the same number of exact solutions, but spaces them evenly in $\log \alpha$.

# %%
path = problem.path(tol)
alphas = random_alphas(path.alphas, probes, seed=seed)
rows = four_grids(problem, tol, alphas)
net = GridProblem(leukemia, l1_ratio=0.5)

# %% tags=["hide-input"]
claim = Claim(
    "epsilon-path",
    "On a safe grid, a neighbouring solution is within `tol` of optimal at any penalty.",
    "At the worst penalty, the excess objective is at most the tolerance (a ratio of 1).",
    at_most=1,
)
claim.check(max(row["measured / tol"] for row in rows), "Lasso")
claim.check(net.worst_excess(net.path(tol)) / tol, "Elastic Net")
for name, case in (("Lasso", problem), ("Elastic Net", net)):
    claim.control(case.worst_excess(case.path(2 * tol)) / tol, f"half the certificate, {name}")
even = study.evenly_spaced(problem, path.alphas)
claim.control(problem.worst_excess(even) / tol, "as many points, evenly spaced")
glue_table("four", rows)

# %% [markdown]
# The table shows the four Lasso grids on {glue:text}`table`.
# Its last two columns give the largest excess that the certificates allow ("proven") and the largest that we found ("measured"), both as multiples of `tol`.
#
# ```{glue:md} four
# :format: myst
# ```
#
# Only the adaptive bilateral grid has a proven error near the tolerance; the others use more points than they need.
# The proven error uses each certificate on both sides of its penalty, so a unilateral grid, which was planned with one side only, proves more than was asked.
# A uniform grid must suppose that the loss stays as large as the empty model's, though here it falls almost to zero.
#
# ## The size, measured
#
# The theorem gives an upper bound on the size, and we check that every grid stays under it.
# The control for this check has the constant 1 in place of $3/2$, which is what one gets by forgetting that the solves are inexact.
#
# We also check that the size really grows like $\mathtt{tol}^{-1/2}$: on a log-log plot of size against $1 / \mathtt{tol}$, the slope must lie within 0.1 of $1/2$.
# The control for the slope builds a grid on diabetes from the straight-line bound $G(t) \le tG + \rho F$, the chord of the certificate between $t = 0$ and $t = 1$.
# This bound is valid for $t \le 1$, but it is of first order in the step, and its grids are so large that we build them only at coarser tolerances.

# %%
both = (leukemia, diabetes)
sizes = {d.name: study.grid_sizes(GridProblem(d), tols) for d in both}

# %% tags=["hide-input"]
counts = [count for by_type in sizes.values() for count in by_type.values()]
bound = study.size_bound(tols)
claim = Claim(
    "epsilon-path-size",
    "A least-squares safe grid has at most `2 + 1.5 log(range) / sqrt(tol)` points.",
    "Over four grids, two data sets and all tolerances, size over bound is at most 1.",
    at_most=1,
)
claim.check((np.array(counts) / bound).max())
claim.control((np.array(counts) / study.size_bound(tols, constant=1)).max(), "the constant 1")
slopes = np.array([growth(tols, count) for count in counts])
claim = Claim(
    "epsilon-path-slope",
    "The size of a safe grid grows like `tol ** -0.5`.",
    "Of the eight log-log slopes, the farthest from 0.5 is between 0.4 and 0.6.",
    at_least=0.4,
    at_most=0.6,
)
claim.check(slopes[np.abs(slopes - 0.5).argmax()])
linear = [first_order_size(GridProblem(diabetes), coarse) for coarse in coarse_tols]
claim.control(growth(coarse_tols, linear), "first-order steps")
glue_figure("growth", plot_growth(tols, sizes, bound))
glue_values(low=slopes.min(), high=slopes.max())

# %% [markdown]
# ```{glue:figure} growth
# :name: fig-epsilon-growth
# :alt: Log-log plots of grid size against tolerance for leukemia and diabetes. Four nearly parallel lines lie under the proven bound. Each adaptive line is far under its uniform counterpart on leukemia, and closer to it on diabetes.
#
# The slopes run from {glue:text}`low:.2f` to {glue:text}`high:.2f`, and the uniform unilateral grid lies almost on the proven bound.
# Adaptive grids save most on leukemia, where the loss falls almost to zero along the path.
# ```
#
# ## Any strongly convex loss
#
# The talk claims its quadratic bound for every strongly convex loss, and not only for least squares.
# A strongly convex loss is one that curves at least as much as some parabola.
#
# Let $f \ge 0$ be finite on $\mathbb{R}^n$ and $m$-strongly convex, which means that $f(z) - \frac m2 \lVert z \rVert_2^2$ is convex.
# Least squares has $m = 1/n$.
# There is no intercept here, so $P_\alpha(0) = f(0)$, which we take to be positive.
# By a *solve* we mean any pair $(w, u)$ with a gap of at most $\epsilon_c = \epsilon / 10$.
# The adaptive grids need only a certificate that can be evaluated, so they are defined for any such loss, although least squares is the only one that the package implements.
#
# The next theorem says that the size of the grid has the same order for every such loss, with another constant.
# A loss that curves at least as much as a parabola has a conjugate that curves at most as much as one, and the loss's share of the gap, $L$, inherits this limit.
# Since $L$ is never negative, its slope must be small wherever its value is small, or it would soon cross zero.
# So the certificate again grows at most as the square of the step, and we can count the points as before.
#
# ```{prf:theorem} The step and the size for a strongly convex loss
# :label: thm-strongly-convex-path
#
# Let $(w, u)$ have the gap $G$ at $\alpha$, and put $V = \lVert u \rVert_2^2 / 2m$.
# For every $t > 0$, with $\rho = 1 - t$,
#
# $$
# \sqrt{G(t)} \le \sqrt{\max(1, t)\, G} + \lvert\rho\rvert \sqrt V .
# $$
#
# So if $G \le \epsilon_c$, every step down with $\rho \le (\sqrt\epsilon - \sqrt{\epsilon_c}) / \sqrt V$ is safe.
# For $\mathtt{tol} \le 1$, all solves have $V \le \bar V$, for a number $\bar V$ that depends on $f$ alone.
# An adaptive grid is an $\epsilon$-path, and its number of points is at most
#
# $$
# 2 + \frac32 \sqrt{\frac{\bar V}{\epsilon}}\, \log \frac{\alpha_{\max}}{\alpha_{\min}} .
# $$
#
# If the gradient of $f$ is also $M$-Lipschitz, then $\bar V = 2 (M / m)\, P_\alpha(0)$ will do.
# ```
#
# ```{prf:proof}
# Fix $z = Xw$.
# We use one standard fact without proof: the conjugate of an $m$-strongly convex function has a $1/m$-Lipschitz gradient.
# The gradient of $L$ is therefore $1/m$-Lipschitz too, and for every $h$,
#
# $$
# \begin{aligned}
# 0 \le L(u + h) \le {}& L(u) + h^\top \nabla L(u) \\
# &+ \lVert h \rVert_2^2 / 2m .
# \end{aligned}
# $$
#
# The step that carries the proof is to *use this inequality twice*.
# With $h = -m \nabla L(u)$, it gives $\lVert \nabla L(u) \rVert_2^2 \le 2 L(u) / m$.
# With $h = -\rho u$ and the Cauchy-Schwarz inequality, it then gives
#
# $$
# L(tu) \le L(u) + 2 \lvert\rho\rvert \sqrt{L(u)\, V} + \rho^2 V .
# $$
#
# Add $tH$.
# Both $tH + L(u)$ and $L(u)$ are at most $\max(1, t)\, G$, which proves the first claim and the safe step.
#
# Next we bound $u$.
# By the definition of $f^*$, any $h$ has $f^*(-u) \ge -u^\top (z + h) - f(z + h)$.
# As $L(u) \le \epsilon_c$, it follows that
#
# $$
# -u^\top h \le f(z + h) - f(z) + \epsilon_c .
# $$
#
# Every solve has $f(z) \le P_\alpha(0) + \epsilon_c \le 1.1 f(0)$, and strong convexity makes the set of such $z$ bounded.
# Unless $u = 0$, take $h = -u / \lVert u \rVert_2$.
# Then $\lVert u \rVert_2$ is at most $0.1 f(0)$ plus the largest value of $f$ within distance 1 of that set, which is finite because a finite convex function is continuous.
#
# If $\nabla f$ is $M$-Lipschitz and $g = \nabla f(z)$, then $f(z + h) - f(z) \le g^\top h + M \lVert h \rVert_2^2 / 2$.
# In the last display, the choice $h = -(u + g) / M$ then gives $\lVert u + g \rVert_2^2 \le 2M \epsilon_c$.
# Since $f(z + h) \ge 0$, the choice $h = -g / M$ gives $\lVert g \rVert_2^2 \le 2M f(z)$.
# By the triangle inequality,
#
# $$
# \begin{aligned}
# V &\le (M / m) (\sqrt{1.1} + \sqrt{0.1})^2 f(0) \\
# &\le 2 (M / m) f(0) .
# \end{aligned}
# $$
#
# The first half of the proof of {prf:ref}`thm-epsilon-path` uses only convexity, so the grid is an $\epsilon$-path.
# Every step but the last reaches the edge or passes it, and so lowers $\log \alpha$ by at least $\frac23 \sqrt{\epsilon / \bar V}$, even after the bisection.
# Count those steps, and add the first point and the last.
# ```
#
# For least squares $V = s^2 F$, so the bound is an equality at an exact solution.
# Since $\max(1, t) \le (1 + \lvert\rho\rvert)^2$, the certificate is under the parabola $(\sqrt G + \lvert\rho\rvert (\sqrt G + \sqrt V))^2$, which is a quadratic bound as in the talk.
# For a smooth loss, the bound on the size grows like the square root of the loss's condition number $M / m$.
# The {ref}`logistic loss <logistic_path>` is not strongly convex, and needs another argument.
#
# We check the step bound on the expectile loss, which is least squares with twice the weight on positive residuals, so that $M = 2m$.
# We solve the $\ell_1$-penalised problem on diabetes at three penalties.
# For each solution, and for shrunken versions of it, we compute the gap $P - D$ from the definitions for $t$ from 0.3 to 2, and divide it by the theorem's bound.
# One control confuses the two constants, and uses $M$ in place of $m$ in $V$.
# The other squares the two terms of the bound separately, and so drops their cross term.
# The size follows from the step by counting, and we do not measure it for this loss.

# %%
theorem, lipschitz, no_cross = strongly_convex.step_ratios(
    diabetes.X, diabetes.y - diabetes.y.mean()
)

# %% tags=["hide-input"]
claim = Claim(
    "strongly-convex-step",
    "For a strongly convex loss, the gap at another penalty has a quadratic bound.",
    "For the expectile loss, the largest ratio of gap to bound is at most 1.",
    at_most=1,
)
claim.check(theorem, diabetes.name)
claim.control(lipschitz, "the Lipschitz constant for the modulus")
claim.control(no_cross, "no cross term")

# %% [markdown]
# ## Against the default grid
#
# `grid_error` builds the same certificates for the solutions of any solver, and finds where neighbouring certificates cross.
# The highest crossing is the *proven error* of the grid.
# We solve the default 100-point grid with scikit-learn, compute its proven error, and ask `safe_path` for a grid with the same error.
# We do this for two accuracies of scikit-learn's solver, given as relative gaps; its default tolerance is a gap of $2 \cdot 10^{-4}$ in these units.

# %%
race = [study.against_default(d, gap) for d in both for gap in solver_gaps]

# %% tags=["hide-input"]
glue_table("race", race)

# %% [markdown]
# ```{glue:md} race
# :format: myst
# ```
#
# The column "safe points" is the size of the safe grid, to be compared with 100.
# The last three columns are the times of the default grid with scikit-learn, of the default grid with this package's solver, and of the safe grid.
# Timing both solvers on the default grid lets us separate what the grid gains from what the solver gains.
# All are processor times of one run, so trust them only to within a factor of two.
#
# On leukemia the default grid wastes points at small penalties, where the loss is small and the parabolas are wide.
# On diabetes the loss stays large, so an even spacing is nearly right.
# The solves there are also so cheap that computing the steps can take more time than the smaller grid saves.
#
# ## What to take away
#
# - Scaling the dual point turns one gap into a convex bound at every penalty.
# - The bound is of second order, so about $\mathtt{tol}^{-1/2}$ solves cover the range, for any strongly convex loss.
# - Steps may be guessed, provided that they are checked.
# - The guarantee is about the training objective. {ref}`Validation control <validation_control>` carries it to held-out data.
#
# ## Exercises
#
# **1.** Run `stopwise run epsilon_path -p tol 1e-5`.
# How do the four grids' sizes change, and does halving the certificate become safe?
#
# ```{admonition} Solution
# :class: dropdown
#
# In the table of the four grids, each has about ten times as many points as before.
# The controls named "half the certificate" still fail.
# Halving the certificate makes the steps $\sqrt 2$ times as long, which doubles a second-order error whatever the tolerance.
# ```
#
# **2.** Let $w$ solve the Lasso exactly at $\alpha$.
# Use {prf:ref}`lem-warm-start` to prove that its excess objective at $t\alpha$ is at most $\mathtt{tol} \cdot P_\alpha(0)$, for every $t > 0$ with $\lvert 1 - t \rvert \le \sqrt{\mathtt{tol}}$.
#
# ```{admonition} Solution
# :class: dropdown
#
# By {prf:ref}`thm-lasso-optimality`, the point $u = (y - Xw) / n$ has $\lVert X^\top u \rVert_\infty \le \alpha$ and $u^\top X w = \alpha \lVert w \rVert_1$.
# The first fact gives $s = 1$, and the two together give $H = 0$.
# The lemma's parabola is then $G(t) = (1 - t)^2 F$.
# The penalty is not negative and $w$ is optimal, so $F \le P_\alpha(w) \le P_\alpha(0)$.
# Hence $G(t) \le \mathtt{tol} \cdot P_\alpha(0)$.
# ```
