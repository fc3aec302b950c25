# %% [markdown]
# (exact_cv)=
# # The Lasso's cross-validation curve, exactly
#
# Cross-validation is usually run on a grid, and says nothing of the penalties in between.
# For the Lasso no grid is needed: the whole curve can be computed, and its global minimum read off.
#
# {cite:t}`burn2025` does this for leave-one-out cross-validation, and the piecewise linear path is due to {cite:t}`efron2004`.
#
# Part III asks for a *certificate*: a lower bound on the cross-validation error that holds over a whole range, and that the best error found nearly meets.
# This chapter treats the one model for which we can compute the curve itself, so that the bound is exact.
# Every other model needs the inequality of {ref}`certified_cv`, which can be read on its own.
# The proofs of Part III were written for this book, and are not in the two papers that it accompanies.

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
cells = 25
probes = 100
stretch = 12
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise import SafeLassoCV, lasso_path
from stopwise.datasets import load_diabetes, load_gasoline, load_leukemia
from stopwise.plotting import glue_figure, glue_values
from stopwise.studies.chapters.exact_cv import (
    check_stretches,
    planted_minimum,
    plot_coefficients,
    plot_twins,
    third_difference,
    twin_errors,
)
from stopwise.studies.checks import Claim
from stopwise.studies.cross_validation import audit, shuffled_folds
from stopwise.studies.figures import plot_curves

# %% [markdown]
# The experiments below use the three data sets that come with the package.

# %%
diabetes = load_diabetes().standardized()
gasoline = load_gasoline()
leukemia = load_leukemia(leukemia_file)

# %% tags=["hide-input"]
glue_values(cells=cells, probes=probes, stretch=stretch, table=leukemia.name)

# %% [markdown]
# ## Assumptions
#
# The folds are fixed, and nothing is assumed of the data.
# Take one fold, which splits the rows into training rows and validation rows.
# Centre and scale the columns, and centre the response, with the means and scales of the training rows.
# Divide the training rows by the square root of their number, and call the resulting design and response $Z$ and $y$.
# Divide the validation rows by the square root of their own number, to get $\tilde Z$ and $\tilde y$.
# These divisions turn sums of squares into means.
# The Lasso then minimises
#
# $$
# P_\alpha(w) = \tfrac12 \lVert y - Zw \rVert^2 + \alpha \lVert w \rVert_1 ,
# $$
#
# and the fold's error is $\lVert \tilde y - \tilde Z w \rVert^2$.
# The cross-validation error $\mathrm{CV}(\alpha)$ is its mean over the folds, for $\alpha$ in a range $[\alpha_{\min}, \alpha_{\max}]$ with $\alpha_{\min} > 0$.
#
# Two options of the estimator change only this preparation.
# With sample weights, each row is instead multiplied by the square root of its share of the weight.
# Unpenalised columns are treated like the intercept: we regress the response and every other column on them, using the training rows, and subtract those fits from the training and the validation rows.
#
# ## Which solution?
#
# The Lasso can have many solutions {cite:p}`tibshirani2013`.
# They all give the same predictions on the training rows, but not on new rows, so $\mathrm{CV}(\alpha)$ is undefined until we choose one.
# We take $w(\alpha)$, the solution of least Euclidean norm.
# The next lemma extends {prf:ref}`thm-piecewise-linear` to this solution: as the penalty changes, it moves along straight segments and never jumps.
# The reason is that the optimality conditions are linear as long as no sign changes.
# A penalty at which two segments meet is a *kink*.
#
# ```{prf:lemma} The path of least norm
# :label: lem-minimum-norm
#
# For any $Z$ and $y$, the path $w(\alpha)$ is continuous and piecewise linear on the range, with finitely many kinks.
# Equal columns have equal coefficients.
# ```
#
# ```{prf:proof}
# The loss is strictly convex in $Zw$.
# So all solutions at one $\alpha$ have the same fit $Zw$, and hence the same norm $\lVert w \rVert_1$.
# Call this pair $\phi(\alpha)$.
#
# The step that carries the proof is that *a function whose graph is a polyhedron is affine on a closed interval*, because a convex graph contains its own chords.
# Fix the signs of $w$, and write $z_j$ for column $j$ of $Z$.
# The optimality conditions, $z_j^\top (y - Zw) = \alpha \operatorname{sign} w_j$ on the support and $\lvert z_j^\top (y - Zw) \rvert \le \alpha$ off it, are then linear in $(\alpha, w)$.
# If we also let the signed coefficients be zero, these conditions define a polyhedron.
# With the signs fixed, $\phi$ is a linear function of $w$, so the image of that polyhedron is a polyhedron that is part of the graph of $\phi$.
# Each pattern of signs thus gives a closed interval on which $\phi$ is affine.
# Finitely many such intervals cover the range, so $\phi$ is continuous and piecewise linear.
#
# Now split $w$ into its positive and negative parts, $x = (w_+, w_-) \ge 0$.
# Let $A$ be the linear map that takes $x$ to the pair of $Z(w_+ - w_-)$ and the sum of the entries of $x$.
# The solutions are the $x \ge 0$ with $Ax = \phi(\alpha)$.
# None has both parts of a coefficient positive, since cancelling them would lower the objective, so $\lVert x \rVert = \lVert w \rVert$.
# The one of least norm is unique, and is characterised by $x = (A^\top \eta)_+$ for some multiplier $\eta$.
# Fix the signs of $A^\top \eta$, and a piece of $\phi$.
# These conditions are then linear in $(\alpha, x, \eta)$, so the argument with polyhedra shows that $x$ too is continuous and piecewise linear.
#
# Swapping the coefficients of two equal columns gives a solution of the same norm, which by uniqueness is the same one.
# ```

# %% tags=["hide-input"]
glue_figure(
    "path",
    plot_coefficients(lasso_path(diabetes.X, diabetes.y), diabetes.feature_names, diabetes.name),
)

# %% [markdown]
# ```{glue:figure} path
# :name: fig-exact-cv-path
# :alt: Ten coefficient curves against the penalty on a log axis. All are zero at the largest penalty, and leave zero one after another.
#
# The exact path on diabetes, drawn by `PathDisplay`.
# Its segments are straight in $\alpha$, and so look curved on a log axis.
# ```
#
# The choice of solution matters for discrete data, where two rare features can agree on all the training rows of a fold.
# To imitate that, we copy the body mass index in the diabetes data, and shuffle the copy's validation rows.
# The two columns are equal on the training rows, so every way of sharing the coefficient between them is an exact solution.
# The check is that the reported error is that of the equal split, to a relative $10^{-8}$.
# The control gives all the weight to the first column, as a solver may.

# %%
twins = twin_errors(diabetes, column=2, seed=seed)

# %% tags=["hide-input"]
claim = Claim(
    "minimum-norm",
    "Columns that are equal on the training rows share their coefficient equally.",
    "The reported error differs from that of the equal split by a relative $10^{-8}$ at most.",
    at_most=1e-8,
)
distance = np.abs(twins.errors / twins.reported - 1)
claim.check(distance[twins.shares == 0.5][0])
claim.control(distance[0], "all weight on the first column")
glue_figure("twins", plot_twins(twins.shares, twins.errors, twins.reported, "diabetes, one copy"))

# %% [markdown]
# ```{glue:figure} twins
# :name: fig-exact-cv-twins
# :alt: A parabola of hold-out error against the copy's share of the coefficient, from 0 to 1, with a marker on it at one half and the control's cross at zero.
#
# The validation error of each way of sharing the coefficient between a column and its copy.
# All these solutions have the same training objective.
# The one of least norm is not the best on the validation rows, but it does not depend on the solver or on the order of the columns.
# ```
#
# ## The curve
#
# On an interval of penalties in which no fold's path has a kink, every validation residual is a linear function of $\alpha$, so its square is a parabola.
# We call such an interval a *piece*.
# The whole curve is therefore a chain of parabolas, and each has a minimum that we can write down.
#
# ```{prf:theorem} Exact cross-validation
# :label: thm-exact-cv
#
# $\mathrm{CV}$ is continuous, and is a convex quadratic between any two neighbouring kinks of the folds' paths, taken together.
# On such a piece, with $t$ running from 0 to 1 and end values $E_0$ and $E_1$,
#
# $$
# \mathrm{CV} = (1 - t) E_0 + t E_1 - t (1 - t) k ,
# $$
#
# where $k$ is the mean over folds of $\lVert \tilde Z (w_1 - w_0) \rVert^2$, and $w_0$ and $w_1$ are a fold's solutions at the two ends.
# If $k > 0$, the piece's minimum is at $t = \frac12 + \frac{E_0 - E_1}{2k}$, clipped to $[0, 1]$; otherwise the piece is constant.
# The least of these finitely many values is the global minimum.
# ```
#
# ```{prf:proof}
# By {prf:ref}`lem-minimum-norm`, each fold's validation residual on the piece is $(1 - t) e_0 + t e_1$, where $e_0$ and $e_1$ are its residuals at the two ends.
# Its squared norm is
#
# $$
# \begin{aligned}
# & (1 - t) \lVert e_0 \rVert^2 + t \lVert e_1 \rVert^2 \\
# & \quad {} - t (1 - t) \lVert e_1 - e_0 \rVert^2 .
# \end{aligned}
# $$
#
# Average over the folds, and set the derivative $E_1 - E_0 - (1 - 2t) k$ to zero.
# ```
#
# `SafeLassoCV` follows each fold's path, and then takes the least of the pieces' minima.

# %%
folds = shuffled_folds(gasoline, seed)
model = SafeLassoCV(cv=folds).fit(gasoline.X, gasoline.y)

# %% tags=["hide-input"]
glue_figure("curve", plot_curves({gasoline.name: model}))
glue_values(pieces=len(model.cv_paths_[0].lower_bounds), kinks=model.n_solves_)

# %% [markdown]
# ```{glue:figure} curve
# :name: fig-exact-cv-curve
# :alt: Cross-validation error against the penalty, on log scales. It falls steeply from the largest penalty to a wide valley, where a star marks the minimum.
#
# The whole curve on the gasoline spectra has {glue:text}`pieces` quadratic pieces, from at most {glue:text}`kinks` kinks in a fold.
# The dots are the kinks, joined by straight lines, and the shading reaches down to the minimum of each piece.
# The curve is convex on each piece, but need not be so as a whole.
# ```
#
# We make two checks, with a Newton solver that shares no code with the path.
# The first is that the curve is quadratic on each piece.
# A quadratic's values at four equally spaced points have a third difference of zero, so on {glue:text}`cells` random pieces that difference must be under $10^{-9}$ of the error.
# The control joins the pieces in pairs, so that each joined piece has a kink inside it.
# The second check is that the reported minimum is right.
# The Newton solver computes the error at the chosen penalty and at {glue:text}`probes` random ones, and the least of these errors must equal the reported minimum, to a relative $10^{-7}$.
#
# Random penalties would seldom reveal a minimum that is slightly off, so we also build a problem whose minimum we know.
# In one split of diabetes, we replace the validation responses by the predictions at the middle of the longest segment, plus a residual that is orthogonal to every prediction.
# The least error is then the mean square of that residual.
# The control takes the best kink, and never looks inside a piece.

# %% tags=["hide-input"]
quadratic = Claim(
    "cv-piecewise-quadratic",
    "The Lasso's cross-validation error is quadratic between the kinks of the folds' paths.",
    "On random pieces, the third difference is at most $10^{-9}$ of the error.",
    at_most=1e-9,
)
minimum = Claim(
    "cv-exact-minimum",
    "`SafeLassoCV` finds the global minimum of the cross-validation error over its range.",
    "The least error of an independent solver is the reported one, to a relative $10^{-7}$.",
    at_most=1e-7,
)
path = model.cv_paths_[0]
quadratic.check(third_difference(gasoline, folds, path.alphas, cells, seed), gasoline.name)
pairs = path.alphas[::2]
quadratic.control(third_difference(gasoline, folds, pairs, cells, seed), "one kink missed")

least = audit(model, gasoline, probes, seed).least
minimum.check(abs(model.cv_min_error_ / least - 1), gasoline.name)
genes = SafeLassoCV(cv=shuffled_folds(leukemia, seed)).fit(leukemia.X, leukemia.y)
found = audit(genes, leukemia, probes, seed)
minimum.check(abs(genes.cv_min_error_ / found.least - 1), leukemia.name)
planted, known = planted_minimum(diabetes, seed)
minimum.check(abs(planted.cv_min_error_ / known - 1), "a planted minimum")
minimum.control(abs(planted.cv_paths_[0].errors.min() / known - 1), "the best kink")

# %% [markdown]
# ## Following a path without reading every column
#
# Finding the next kink takes a pass over all the columns, which is slow when there are many.
# So the solver uses only a small *working set* of columns, and follows their path for several kinks in a row, which we call a *stretch*.
# Let $r(\alpha)$ be the training residual on that path.
# It is the true path as long as every column outside the working set keeps its ratio
#
# $$
# \rho_j(\alpha) = \lvert z_j^\top r(\alpha) \rvert / \alpha
# $$
#
# under 1, because the optimality conditions then hold for all columns.
# Checking this at the end of the stretch is not enough, because a ratio can reach 1 and come back.
# Checking it at every kink would cost a product with all of $Z$ each time.
#
# Instead, we compute the ratios only at a few of the kinks, called *knots*, which include both ends of the stretch.
# Let $\bar r(\alpha)$ interpolate the residual linearly between the knots.
# A column's ratio can then exceed its values at the knots only as far as the true residual strays from this interpolation.
#
# ```{prf:theorem} One check for a whole stretch
# :label: thm-stretch-check
#
# Let $\delta$ be the largest value of $\lVert r(\alpha) - \bar r(\alpha) \rVert / \alpha$ at the kinks of the stretch.
# Then for every column, and every $\alpha$ of the stretch,
#
# $$
# \rho_j(\alpha) \le \max_{\text{knots}} \rho_j + \delta \lVert z_j \rVert .
# $$
# ```
#
# ```{prf:proof}
# Write $M$ for the maximum over the knots.
# Between two knots, $\lvert z_j^\top \bar r(\alpha) \rvert - M \alpha$ is convex, and it is at most 0 at both, so it is at most 0 throughout.
# At a kink, Cauchy-Schwarz then gives
#
# $$
# \lvert z_j^\top r(\alpha) \rvert - (M + \delta \lVert z_j \rVert)\, \alpha \le 0 .
# $$
#
# Between two kinks $r$ is linear, so this left side is convex too.
# That step carries the bound from the kinks to every $\alpha$.
# ```
#
# Computing $\delta$ needs only the residuals, and no column of $Z$.
# A column whose bound is under 1 is *cleared*: it cannot enter the model anywhere in the stretch.
# The others are checked at every kink, and the stretch is cut back to the last kink before one of them reaches 1.
#
# To check the theorem, we cut the leukemia path into stretches of {glue:text}`stretch` segments, with knots at the ends only.
# No ratio, at a kink or halfway between two, may exceed its bound by more than $10^{-9}$.
# The bound can be tight only for a column that points along the residual's deviation from its interpolation, and real columns seldom do.
# So for each stretch we also build a column that points along the deviation and is orthogonal to the residuals at the two knots.
# The control halves $\delta$ for that column.

# %%
checked = check_stretches(leukemia, stretch)

# %% tags=["hide-input"]
claim = Claim(
    "stretch-check",
    "The ratios at the knots and the residual's deviation bound the ratios on a whole stretch.",
    "No ratio exceeds its bound by more than $10^{-9}$.",
    at_most=1e-9,
)
claim.check(checked.excess, leukemia.name)
claim.check(checked.aligned, "a column along the deviation")
claim.control(checked.halved, "half the deviation")
glue_values(hidden=checked.hidden, cleared=100 * checked.cleared)

# %% [markdown]
# On {glue:text}`table`, the bound clears {glue:text}`cleared:.1f`% of the columns in an average stretch.
# We also count the cases in which a column's ratio reaches 1 inside a stretch but at neither end, and the count is {glue:text}`hidden`.
# Looking only at the ends of a stretch would miss every such case.
#
# ## What to take away
#
# - For the Lasso, cross-validation needs neither a grid nor a tolerance.
# - With dependent columns, the error is defined only once a solution is chosen.
# - The cost grows with the number of kinks, which can be exponential ({prf:ref}`thm-worst-case-path`). `max_solves` caps that number, and a fit that hits the cap is not certified.
# - On a large table whose path has many kinks, `SafeLassoCV` switches to the bound of {ref}`certified_cv`, and `rtol_` gives the tolerance of that certificate.
#
# ## Exercises
#
# **1.**
# In {prf:ref}`thm-exact-cv`, prove that a piece dips under both of its end values if and only if $\lvert E_0 - E_1 \rvert < k$, and that it never dips by more than $k / 4$.
#
# ```{admonition} Solution
# :class: dropdown
#
# The slope in $t$ is $E_1 - E_0 - k$ at $t = 0$, and $E_1 - E_0 + k$ at $t = 1$.
# A convex function dips under both ends exactly when it starts by falling and ends by rising, which is $-k < E_1 - E_0 < k$.
# The chord is at least the smaller end value, and the curve lies $t (1 - t) k \le k / 4$ under the chord.
# ```
#
# **2.**
# Run `stopwise run exact_cv -p stretch 48`.
# Does the bound still hold, and does it clear as many columns?
#
# ```{admonition} Solution
# :class: dropdown
#
# The check `stretch-check` still passes, because the theorem holds for any choice of knots.
# But the residual strays further from a longer chord, so $\delta$ grows, and the share of columns cleared, which is printed under that check, falls from nearly all to about half.
# The solver therefore sets its knots closer together when too many columns are left.
# ```
