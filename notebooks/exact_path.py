# %% [markdown]
# (exact_path)=
# # The exact path and its limits
#
# Why use a grid at all?
# The Lasso's solution moves along straight lines as the penalty falls, so finitely many solves give it at every penalty.
# This chapter proves that, and then shows why grids are still needed.

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
share = 0.9
largest_p = 9
runs = 6
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise.datasets import load_diabetes, load_leukemia
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.exact_path import (
    SOLVERS,
    follow_worst_case,
    homotopy_kinks,
    interpolation_errors,
    near_copy_gaps,
    plot_coefficients,
    plot_near_copies,
    plot_sign_patterns,
    with_large_last_column,
    worst_case,
)
from stopwise.studies.checks import Claim

glue_values(share=share, runs=runs)

# %% [markdown]
# ## The path is piecewise linear
#
# We assume that the Lasso has one solution $\hat w^{(\alpha)}$ at each $\alpha > 0$.
# This holds if the columns are linearly independent.
# It also holds with probability one if they are drawn from a joint density, even when $p > n$; for the proof see {cite:t}`tibshirani2013`.
#
# The *sign pattern* of a solution is the vector $s \in \{-1, 0, 1\}^p$ of its signs.
# A *segment* is a longest possible interval of penalties on which the pattern stays the same; a single point does not count.
# Segments meet at *kinks*.
# The columns with non-zero coefficients are called *active*, and we write $A$ for their set, the support.
# A subscript $A$ keeps only those columns or entries.
#
# The theorem says that the coefficients move along straight lines between the kinks.
# Once the signs are known, the conditions for a solution are linear equations whose right side is linear in $\alpha$.
# A pattern cannot return after the path has left it, so counting the patterns bounds the number of segments.
#
# ```{prf:theorem} Piecewise linearity
# :label: thm-piecewise-linear
#
# The path $\alpha \mapsto \hat w^{(\alpha)}$ is continuous and has at most $(3^p + 1)/2$ segments, counting the one on which it is zero.
# On a segment with pattern $s$ and support $A$,
#
# $$
# \hat w_A^{(\alpha)} = (X_A^\top X_A)^{-1} (X_A^\top y - n\alpha\, s_A) .
# $$
# ```
#
# ```{prf:proof}
# The step that carries the proof is that, for a fixed pattern, the conditions of {prf:ref}`thm-lasso-optimality` are linear in $(w, \alpha)$ jointly:
#
# $$
# X_A^\top (y - X_A w_A) = n\alpha\, s_A ,
# $$
#
# and $\lvert x_j^\top (y - X_A w_A) \rvert \le n\alpha$ for every $j$ outside $A$.
# If two pairs $(w, \alpha)$ with the same pattern meet these conditions, so does every pair on the line between them.
# Each pattern therefore holds on one interval.
#
# *The formula.*
# If $X_A v = 0$, the equation gives $s_A^\top v = 0$.
# A small move along $v$ then changes neither the fit nor the $\ell_1$ norm, so $v = 0$ by uniqueness.
# Hence $X_A^\top X_A$ is invertible, and we solve the equation.
#
# *Continuity.*
# Solutions are bounded near any $\alpha > 0$, as $\alpha \lVert \hat w \rVert_1 \le P_\alpha(0)$.
# Any limit of them meets the optimality conditions at the limiting penalty, so it is the solution there.
#
# *The count.*
# Suppose that $w$ has the pattern $s \ne 0$ at $\alpha$, and $w'$ the pattern $-s$ at $\alpha'$.
# Subtract their equations and multiply by $(w' - w)_A$:
#
# $$
# \begin{aligned}
# &\lVert X (w' - w) \rVert_2^2 \\
# &\quad = -n (\alpha + \alpha') (\lVert w \rVert_1 + \lVert w' \rVert_1) < 0 ,
# \end{aligned}
# $$
#
# which is impossible.
# So at most half of the $3^p - 1$ non-zero patterns occur, besides zero.
# ```
#
# The proof suggests an algorithm, which is called the *homotopy*, or least angle regression (LARS) with its Lasso modification {cite:p}`efron2004`.
# Start at $\alpha_{\max}$ and follow the line until a coefficient reaches zero or an unused column's correlation reaches $\pm\alpha$.
# Then remove that column from $A$ or add it, and follow the new line.
#
# The same argument applies to any piecewise quadratic loss with a piecewise linear penalty: its optimality conditions are linear on each piece, so its path is piecewise linear.
#
# To check the theorem, we join the kinks of `lasso_path` by straight lines, and compare with an independent Newton solver at the middle of every segment.
# The relative error of the coefficients must be at most $10^{-8}$.
# The control leaves out a single kink, and we choose the kink, on either data set, whose omission causes the smallest error.

# %%
leukemia, diabetes = load_leukemia(leukemia_file), load_diabetes()
wide, wide_error, wide_missed = interpolation_errors(leukemia)
tall, tall_error, tall_missed = interpolation_errors(diabetes)

# %% tags=["hide-input"]
claim = Claim(
    "piecewise-linear",
    "Between two kinks, the Lasso solution is linear in the penalty.",
    "At the middle of every segment, the coefficients have a relative error of at most 1e-8.",
    at_most=1e-8,
)
claim.check(wide_error, leukemia.name)
claim.check(tall_error, diabetes.name)
claim.control(min(wide_missed, tall_missed), "one kink missed")
glue_figure(
    "path",
    plot_coefficients(tall.alphas, tall.coefs, names=diabetes.feature_names, title=diabetes.name),
)
glue_values(table=leukemia.name, wide=len(wide.alphas), tall=len(tall.alphas))

# %% [markdown]
# ```{glue:figure} path
# :name: fig-exact-path
# :alt: Ten coefficients against the penalty on a linear scale. Each is a chain of straight pieces, and they leave zero one after another as the penalty falls.
#
# The coefficients of the standardised diabetes data are straight between the kinks (dots).
# ```
#
# Down to $\alpha_{\max} / 1000$, diabetes has {glue:text}`tall` segments and {glue:text}`table` has {glue:text}`wide`, counting the one on which the solution is zero.
# Both counts are far below the theorem's bound of $(3^p + 1)/2$.
#
# ## The bound is attained
#
# {cite:t}`mairal2012` build a problem one column at a time, so that each new column nearly triples the number of segments.
# Each new column also brings a new row, so in this section we use the penalty $\lambda = n\alpha$, which keeps $n$ out of the formulas.
#
# The idea is to add a tiny column that is nearly a copy of $y$.
# It is so small that it enters only after the old path has run its course.
# As its coefficient grows, it takes over the fit, and the old coefficients retrace their path back to zero.
# The new coefficient then grows too large for the old rows, and to compensate, the old coefficients run through their path a third time, with opposite signs.
#
# ```{prf:theorem} The worst case
# :label: thm-worst-case-path
#
# Let $X$ be square and invertible and $y \ne 0$, with a path of $k$ segments whose smallest kink is at $\lambda = \kappa$.
# Choose $0 < a < \kappa / (2 \lVert y \rVert_2^2 + 1)$, and put
#
# $$
# \tilde X = \begin{pmatrix} X & 2a y \\ 0 & a \end{pmatrix},
# \quad
# \tilde y = \begin{pmatrix} y \\ 1 \end{pmatrix} .
# $$
#
# The new path has at least $3k - 1$ segments.
# Repeating this step from $X = y = 1$ gives exactly $(3^p + 1)/2$ segments with $p$ columns.
# ```
#
# ```{prf:proof}
# Write $w(\xi)$ and $r(\xi)$ for the old solution and residual at the penalty $\xi$.
# Call the new coefficient $t$, and let $c = 1 - 2at$.
#
# The step that carries the proof is that, for a fixed $t$, the old columns solve the old Lasso with the response $c\,y$.
# By scaling, for $c \ne 0$ they take the coefficients $c\, w(\xi)$ with $\xi = \lambda / \lvert c \rvert$.
# With $h(\xi) = y^\top r(\xi)$, the new column's product with the residual is then
#
# $$
# q = 2 a c\, h(\xi) + a (1 + c) / 2 .
# $$
#
# It remains to meet that column's own condition: $\lvert q \rvert \le \lambda$ if $t = 0$, and $q = \lambda$ if $t > 0$.
#
# Optimality gives $h = \lVert r \rVert_2^2 + \xi \lVert w \rVert_1 \ge 0$, and $\lVert r \rVert_2 \le \lVert y \rVert_2$ gives $h \le \lVert y \rVert_2^2$.
# So $g(\xi) = \xi - 2 a h(\xi)$ exceeds $a$ for all $\xi \ge \kappa$, by the choice of $a$.
# Below $\kappa$ the function $g$ is linear, and it tends to zero with $\xi$ because $X$ is invertible.
# Hence $g > a$ on an interval $(\xi_0, \infty)$ with $\xi_0 < \kappa$, which meets all $k$ old segments.
# There are three families of solutions.
#
# 1. For $\xi > \xi_0$, take $c = 1$, so $t = 0$. Then $0 < q < \xi = \lambda$. The patterns are $(s, 0)$, for each old pattern $s$.
# 2. For $\xi > \xi_0$, take $c = a / (2 g(\xi) - a)$, which lies in $(0, 1)$. Then $q = c \xi = \lambda$. The patterns are $(s, 1)$.
# 3. For $\xi > 0$, take $c = -a / (2\xi + 4 a h(\xi) + a)$. Then $q = -c \xi = \lambda$. The patterns are $(-s, 1)$.
#
# In each family $\lambda$ is continuous in $\xi$.
# It is also one-to-one: $\tilde X$ is invertible, so $\lambda$ determines the solution, hence $c$ and $\xi$.
# Each pattern thus holds on more than a point.
#
# No non-zero $s$ occurs together with $-s$ on the old path, so the only pattern counted twice is $(0, 1)$, and there are $3k - 1$ different patterns.
# Starting from $k = 2$, the recursion gives $(3^p + 1)/2$, and {prf:ref}`thm-piecewise-linear` allows no more.
# ```
#
# We build the problems in exact rational arithmetic, with $a$ at {glue:text}`share` times the theorem's upper limit, and round them to floating point only at the end.
# For $p = 2, \dots, 6$, `lasso_path` must find exactly the predicted number of segments.
# The control drops the denominator of the limit, and takes $a = \kappa$ for the sixth column.
# The theorem's limit on $a$ is sufficient, and we do not claim that it is the largest that works.

# %%
sizes = range(2, largest_p + 1)
cases = {p: worst_case(p, share) for p in sizes}

# %% tags=["hide-input"]
found = {name: {p: follow_worst_case(cases[p], name) for p in sizes} for name in SOLVERS}
ours, lars = found.values()
bound = {p: (3**p + 1) // 2 for p in sizes}

claim = Claim(
    "worst-case-path",
    "A Lasso path with $p$ columns can have $(3^p + 1)/2$ segments.",
    "For p from 2 to 6, the number of segments found differs from that by 0.",
    at_most=0,
)
claim.check(max(abs(ours[p][0] - bound[p]) for p in range(2, 7)))
denominator = 2 * cases[5].y @ cases[5].y + 1
broken, _ = follow_worst_case(with_large_last_column(cases[6], denominator / share))
claim.control(abs(broken - bound[6]), "no denominator in the last step")

small = cases[4]
glue_figure("signs", plot_sign_patterns(homotopy_kinks(small.X, small.y, small.ratio).coefs))
rows = [
    {
        "$p$": p,
        "condition number": f"{np.linalg.cond(cases[p].X):.0e}",
        "true segments": bound[p],
        "`lasso_path` segments": ours[p][0],
        "`lasso_path` error": f"{ours[p][1]:.0e}",
        "LARS segments": lars[p][0],
        "LARS error": f"{lars[p][1]:.0e}",
    }
    for p in sizes
]
glue_table("counts", rows)

# %% [markdown]
# ```{glue:figure} signs
# :name: fig-exact-signs
# :alt: The signs of four coefficients on each segment. The fourth is zero for the first third and positive afterwards. The other three run through their patterns, then back, then through the opposite ones.
#
# The sign of each coefficient on each segment, without the empty model at the start; a blank is a zero.
# From left to right, the plot runs through the three families of the proof.
# Once the last column enters, the others retrace their path to zero, and then repeat it with opposite signs.
# ```
#
# ## Rounding
#
# Each kink is found by comparing numbers that come from $(X_A^\top X_A)^{-1}$.
# If rounding makes one comparison go wrong, the homotopy follows a wrong line, and the plain algorithm has no step that would notice.
# The talk cites {cite:t}`lisinger2018` for this instability.
#
# The worst-case problems show this instability, because their kinks crowd towards zero.
# Each row of the table is one such problem, with the condition number of its $X$ and its true number of segments.
# For `lasso_path` and for LARS, the table gives the number of segments found, and the relative error of the solution at half the smallest kink, measured against rational arithmetic.
# For scikit-learn's LARS we enlarge $y$ first, so that its absolute tolerance on $\alpha$ does not end the path.
#
# ```{glue:md} counts
# :format: myst
# ```
#
# LARS loses the path after a few columns, and its last solution is then far off.
# `lasso_path` goes further, but it is not immune: where its count exceeds the theorem's, the surplus kinks are made by rounding.
# It refuses ranges below $10^{-12} \alpha_{\max}$, which the problem with ten columns would need.
#
# Rounding also hurts on less contrived data.
# Take 40 rows and 30 Gaussian columns, and add a noisy copy of each column.
# The size of that noise is the *distance* within a pair, and we let it fall from $10^{-1}$ to $10^{-15}$.
# We measure each path by its worst duality gap at 20 penalties.
# The gap, which {doc}`duality` derives, is an upper bound on how far a solution's objective is above the minimum, and in exact arithmetic it would be zero here.

# %%
distances = np.logspace(-1, -15, 15)
gaps = near_copy_gaps(distances, runs, seed=seed)

# %% tags=["hide-input"]
glue_figure("copies", plot_near_copies(distances, gaps))
our_gaps, lars_gaps = gaps.values()
glue_values(our_gap=np.nanmax(our_gaps), lars_gap=np.nanmax(lars_gaps))
glue_values(refused=np.isnan(our_gaps).sum(), problems=our_gaps.size)

# %% [markdown]
# ```{glue:figure} copies
# :name: fig-exact-copies
# :alt: Two log-log panels of the worst duality gap against the distance between paired columns. Both solvers start at rounding level. The gap of lasso_path rises for intermediate distances and falls again; that of LARS rises much higher.
#
# Columns that are almost equal cost both solvers accuracy.
# Each dot is one of {glue:text}`runs` designs.
# ```
#
# Relative to the empty model's objective, the worst gap is {glue:text}`lars_gap:.1e` for LARS, and {glue:text}`our_gap:.1e` for `lasso_path`.
# A relative gap far above 1 means that the result is useless, and LARS does warn about such columns.
# But as the distance shrinks, the gap of LARS stays at rounding level for longer than ours, so there is a range of distances in which LARS is the more accurate.
# `lasso_path` is hurt most by pairs that are too close to be told apart through $X^\top X$, and too far apart to be treated as equal.
# When it cannot advance at all it raises an error, which happened on {glue:text}`refused` of these {glue:text}`problems` problems.
#
# ## How `lasso_path` works
#
# **Working sets.**
# A column enters when its correlation $c_j$ with the residual reaches the boundary $\lvert c_j \rvert = \alpha$, and most columns never come near it.
# So the homotopy looks only at a *working set*, made of the active columns and those most likely to enter.
# It follows the path on this set for a *stretch* of some dozens of kinks, with a cheap rank-one update at each kink.
#
# It then checks all other columns over the *whole* stretch, since one could cross the boundary and come back.
# Correlations are linear between kinks, so checking the kinks is enough.
# For most columns, the correlations at a few kinks are enough to rule out a crossing, by a Cauchy-Schwarz bound ({prf:ref}`thm-stretch-check`).
# For the remaining columns, the correlations are computed at every kink.
# If a column reached the boundary, the stretch is cut back to that point and the column joins the working set.
#
# **Ties.**
# If several columns enter or leave at the same penalty, they are handled one at a time, lowest index first, in steps of length zero.
# A column in the span of the active ones keeps its ratio $c_j / \alpha$, so it never has to enter, and $X_A$ keeps full rank.
#
# **Several solutions.**
# With linearly dependent columns, the solution need not be unique.
# All solutions still share their training fit, but not their predictions on new rows, so validation needs a rule for choosing among them.
# `lasso_path` returns the solution of least Euclidean norm ({prf:ref}`lem-minimum-norm`).
# Columns that are equal up to sign share their coefficient equally.
# Other dependencies leave a small quadratic programme on each segment, whose solution can add kinks of its own.
#
# ## What to take away
#
# On ordinary data the exact path is short, and it leaves nothing between grid points to worry about.
# The talk lists four drawbacks:
#
# - Its length can be exponential in $p$, and we cannot trade accuracy for fewer kinks.
# - Rounding errors can send it along a wrong line.
# - It does not extend to other models. With the logistic loss, or a ridge term that grows with $\alpha$, the optimality conditions are no longer linear in $(w, \alpha)$.
# - It cannot stop early. Accuracy far beyond the statistical error is wasted work {cite:p}`bottou2008`, and the homotopy has no tolerance to loosen.
#
# A grid of approximate solutions avoids all four, provided that we can bound its error.
#
# ## Exercises
#
# **1.** {prf:ref}`thm-worst-case-path` holds for any smaller $a$ too.
# With $a$ at 0.3 times its limit, do both solvers still find all the segments?
#
# ```console
# stopwise run exact_path -p share 0.3 -p largest_p 7
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# The true counts are the same, but every new column is smaller, so the condition number grows faster.
# In the table, LARS now loses the path at a smaller $p$, while `lasso_path` still finds every segment up to $p = 7$.
# ```
#
# **2.** Suppose that $X^\top X = n I$, and put $z = X^\top y / n$.
# Use {prf:ref}`thm-lasso-optimality` to prove that $\hat w_j^{(\alpha)} = \operatorname{sign}(z_j) \max(\lvert z_j \rvert - \alpha, 0)$.
# Deduce that the path has at most $p + 1$ segments.
#
# ```{admonition} Solution
# :class: dropdown
#
# The correlations with the residual are $c = z - w$.
# If $\lvert z_j \rvert \le \alpha$, the formula gives $w_j = 0$ and $c_j = z_j$, so both conditions of the theorem hold.
# Otherwise it gives $c_j = \alpha \operatorname{sign}(z_j)$, and $w_j$ has the same sign, so they hold again.
# The solution is unique, because the columns are independent.
# Its sign pattern changes only where $\alpha$ passes one of the $p$ numbers $\lvert z_j \rvert$, and these cut the positive axis into at most $p + 1$ intervals.
# ```
