# %% [markdown]
# (lasso_practice)=
# # The Lasso and how it is tuned
#
# The Lasso has one tuning parameter, its penalty, and nobody knows the right value in advance.
# So we solve the problem many times, and let held-out data choose.
# Which values do we try, and what do we really know after trying them?
#
# Part II follows the talk on safe grid search that presents {cite:t}`ndiaye2019`.
# This chapter sets out the usual practice, and the question that it leaves open.

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
grid_size = 100
decades = 3
folds = 10
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise.datasets import load_diabetes, load_leukemia
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters.lasso_practice import (
    concavity_defect,
    hold_out,
    k_fold,
    local_minima,
    plot_k_fold,
    plot_training,
    plot_validation,
    three_goals,
    threshold_failures,
)
from stopwise.studies.checks import Claim

glue_values(folds=folds, grid_size=grid_size)

# %% [markdown]
# ## Sparse regression
#
# We observe a response $y \in \mathbb R^n$ and a matrix $X = [x_1, \dots, x_p]$ whose columns are the features.
# (Signal processing calls $y$ the signal, $X$ the dictionary, and its columns atoms.)
# There may be far more columns than rows.
# We assume that a few columns explain the response well: $y \approx X \beta^*$, with most entries of $\beta^*$ zero.
#
# An estimate $\hat w$ can have three goals:
#
# - *estimation*, $\hat w \approx \beta^*$;
# - *prediction*, $X \hat w \approx X \beta^*$;
# - *support recovery*, that $\hat w$ has the same *support*, or set of non-zero entries, as $\beta^*$.
#
# All of Part II is about problems of the form
#
# $$
# \begin{gathered}
# \hat w^{(\alpha)} \in \arg\min_w P_\alpha(w), \\
# P_\alpha(w) = f(Xw) + \alpha\, \Omega(w),
# \end{gathered}
# $$
#
# where $f$ is a loss averaged over the rows, $\Omega$ is a penalty function, and $\alpha > 0$ is its weight, which we call the penalty for short.
# The solutions $\hat w^{(\alpha)}$ for all values of $\alpha$ form the *path*.
# The Lasso {cite:p}`tibshirani1996`, known in signal processing as basis pursuit {cite:p}`chen1998`, is
#
# $$
# P_\alpha(w) = \frac{1}{2n} \lVert y - Xw \rVert_2^2 + \alpha \lVert w \rVert_1 .
# $$
#
# The talk sums the loss where we average it, so its penalty is $\lambda = n\alpha$, and it writes $\beta$ for $w$.
# We keep $\beta^*$ for the true coefficients, as in Part I.
# We centre $y$ and the columns, which takes care of the intercept.
#
# The talk quotes {cite:t}`candes2008`, who call this approach the "modern least squares".
# It is convex, its solutions are sparse, and it has guarantees for estimation and prediction {cite:p}`bickel2009`.
# Each variant in the table mends one of its weaknesses, and each still has a penalty to tune:
#
# | variant | what changes | why |
# |---|---|---|
# | Elastic Net {cite:p}`zouhastie2005` | adds a ridge term to $\Omega$ | one solution, even with equal columns |
# | adaptive Lasso {cite:p}`zou2006` | weights each $\lvert w_j \rvert$ by a first fit, to mimic a non-convex penalty | less shrinkage of large coefficients |
# | scaled Lasso {cite:p}`sunzhang2012` | estimates the noise level along with $w$ | a penalty free of the units of $y$ |
#
# ## Where the path starts
#
# Call $c_j = x_j^\top (y - Xw) / n$ the *correlation* of column $j$ with the residual.
# Moving the coefficient $w_j$ away from zero can lower the loss at the rate $\lvert c_j \rvert$, and it raises the penalty term at the rate $\alpha$.
# At a solution, no move can lower the sum of the two.
# So no correlation exceeds $\alpha$ in size, and a column in use has a correlation of exactly that size.
# If $\alpha$ exceeds every correlation with $y$ itself, no column enters at all, and we call the solution *empty*.
#
# ```{prf:theorem} Optimality and the critical penalty
# :label: thm-lasso-optimality
#
# Let $c = X^\top (y - Xw) / n$.
# Then $w$ solves the Lasso if and only if, for every $j$,
#
# $$
# \lvert c_j \rvert \le \alpha
# \quad\text{and}\quad
# c_j w_j = \alpha \lvert w_j \rvert .
# $$
#
# All solutions have the same fit $Xw$.
# Zero is a solution, and then the only one, if and only if
#
# $$
# \alpha \ge \alpha_{\max} = \max_j \lvert x_j^\top y \rvert / n .
# $$
# ```
#
# ```{prf:proof}
# The step that carries the proof is to expand the square. For any $v$,
#
# $$
# \begin{aligned}
# &P_\alpha(v) - P_\alpha(w) \\
# &\quad = \tfrac{1}{2n} \lVert X(v - w) \rVert_2^2 \\
# &\qquad + \textstyle\sum_j (\alpha \lvert v_j \rvert - c_j v_j) \\
# &\qquad - \textstyle\sum_j (\alpha \lvert w_j \rvert - c_j w_j) .
# \end{aligned}
# $$
#
# Under the conditions the last sum is zero and the other terms are not negative, so $w$ is a solution.
# If $v$ is also a solution, the first term vanishes, so $Xv = Xw$.
#
# For the converse, note that the conditions say that $w_j$ minimises the convex function $t \mapsto \alpha \lvert t \rvert - c_j t$.
# If they fail at $j$, a small move of $w_j$ lowers that function in proportion to the move, while the first term grows only with its square.
# So $w$ is not a solution.
#
# At $w = 0$ the conditions read $\alpha \ge \alpha_{\max}$.
# Any other solution has the same fit and objective, hence the same $\ell_1$ norm, which is zero.
# ```
#
# A column is thus used only if its correlation with the residual is exactly $\pm\alpha$, which is why solutions are sparse.
#
# The talk's slide writes the critical value as $\lVert X^\top y \rVert_\infty$, and then as a maximum without the absolute value.
# The difference matters whenever the strongest correlation is negative.
#
# We check the formula for $\alpha_{\max}$ with an independent Newton solver, for both $y$ and $-y$.
# The solution must be empty at $\alpha_{\max}$, and not empty at a penalty that is smaller by one part in a million; the check counts the exceptions.
# The controls are two wrong formulas that the check has to reject: one drops the absolute value, and the other divides by $n - 1$.
# The data are the talk's two examples:
#
# - {glue:text}`table`, from {cite:t}`golub1999`: gene expression, and the type of leukemia coded 0 or 1. The talk uses the full table of 72 patients and 7129 genes.
# - diabetes, from {cite:t}`efron2004`: age, sex, body mass index, blood pressure and six serum measurements of 442 patients, and the progression of the disease a year later.

# %%
leukemia, diabetes = load_leukemia(leukemia_file), load_diabetes()
both = (leukemia, diabetes)

# %% tags=["hide-input"]
claim = Claim(
    "critical-penalty",
    r"The Lasso solution is empty exactly when $\alpha \ge \lVert X^\top y \rVert_\infty / n$.",
    "For neither sign of the response is it non-empty at that penalty, or empty just below.",
    at_most=0,
)
for data in both:
    claim.check(threshold_failures(data), data.name)
claim.control(threshold_failures(leukemia, absolute=False), "no absolute value")
claim.control(threshold_failures(diabetes, ddof=1), "n - 1 for n")
glue_values(table=leukemia.name)

# %% [markdown]
# ## Many Lassos are needed
#
# In practice we solve the Lasso on a grid of $T$ penalties $\alpha_0 > \dots > \alpha_{T-1}$, and then pick the best.
# The standard grid is geometric, and spans $\delta$ powers of ten, or *decades*:
#
# $$
# \alpha_k = \alpha_{\max}\, 10^{-\delta k / (T - 1)} .
# $$
#
# scikit-learn {cite:p}`pedregosa2011` takes $T = 100$ and $\delta = 3$, so that $\alpha_{\min} = \alpha_{\max} / 1000$.
# glmnet {cite:p}`friedman2010` uses a grid of the same shape.
#
# Which penalty is best depends on the goal.
# To see this, we simulate one problem with 100 rows, 300 Gaussian columns, five coefficients equal to 1, and noise of variance 1.

# %%
grid = np.logspace(0, -decades, grid_size)
goals = three_goals(100, 300, 5, grid, seed=seed)

# %% tags=["hide-input"]
glue_table("goals", goals)

# %% [markdown]
# For each goal, the table gives the grid's best penalty and the number of columns that its solution uses.
# The last column counts the mistakes in the support: columns that are used although their true coefficient is zero, and true columns that are left out.
#
# ```{glue:md} goals
# :format: myst
# ```
#
# Estimation and prediction are best at a small penalty, which shrinks the true coefficients little but lets in many false columns.
# Support recovery needs a much larger penalty.
# From here on the goal is prediction.
#
# With real data $\beta^*$ is unknown, so the error has to be estimated.
# Stein's unbiased risk estimate (SURE) does that from the training error and the model's degrees of freedom, but needs Gaussian noise of known variance.
# Cross-validation needs neither, and is the standard.
#
# ## Hold-out validation
#
# Split the rows once, usually 80% for training and 20% for validation, which the talk calls testing.
# Fit on the first part, and measure the *validation error* on the second:
#
# $$
# E(w) = \lVert y_{\mathrm{val}} - X_{\mathrm{val}}\, w \rVert_2 .
# $$
#
# The squared error would rank the penalties in the same way.
# We centre and scale the data by the training rows alone.
# To see what happens between the grid's points, we compute exact solutions on a grid that is ten times as fine.

# %%
fine = np.logspace(0, -decades, 10 * (grid_size - 1) + 1)
splits = {d.name: hold_out(d, fine, seed=seed) for d in both}

# %% [markdown]
# This gives two curves against the penalty: the *training curve*, which is the least training objective $\min_w P_\alpha(w)$, and the *validation curve* $E(\hat w^{(\alpha)})$.
# Only the first is well behaved.
#
# The least training objective rises with the penalty, and rises ever more slowly.
# The reason is that each fixed $w$ gives a straight line in $\alpha$ that never falls, and the least objective is the lower envelope of those lines.
#
# ```{prf:proposition} The training curve
# :label: prop-training-curve
#
# For any loss and any $\Omega \ge 0$ for which the minimum exists, the function $\alpha \mapsto \min_w P_\alpha(w)$ is concave and non-decreasing.
# ```
#
# ```{prf:proof}
# For a fixed $w$, $P_\alpha(w)$ is a line in $\alpha$ with slope $\Omega(w) \ge 0$.
# A minimum of non-decreasing lines is non-decreasing and concave.
# ```
#
# A concave curve lies above its chords.
# So we check that no point of the training curve lies under the straight line between its two neighbours, allowing $10^{-10}$ of the empty model's objective for rounding.
# The controls apply the same test to the training loss without its penalty term, and to the validation curve.

# %% tags=["hide-input"]
claim = Claim(
    "training-curve-concave",
    "The least training objective is concave in the penalty.",
    "No point lies under its neighbours' chord by more than 1e-10 of the empty model's value.",
    at_most=1e-10,
)
for name, split in splits.items():
    claim.check(concavity_defect(fine, split.training), name)
wide = splits[leukemia.name]
claim.control(concavity_defect(fine, wide.loss), "the training loss alone")
claim.control(concavity_defect(fine, wide.validation), "the validation curve")

shown = {name: (split.training, split.loss) for name, split in splits.items()}
glue_figure("training", plot_training(fine, shown, 0.05))
glue_figure("validation", plot_validation(fine, {k: s.validation for k, s in splits.items()}, 10))
rows = [
    {
        "data": name,
        "local minima": local_minima(split.validation),
        r"best $\alpha / \alpha_{\max}$": fine[split.validation.argmin()],
        "grid's extra error, %": f"{100 * (split.validation[::10].min() / split.least - 1):z.4f}",
    }
    for name, split in splits.items()
]
glue_table("minima", rows)

# %% [markdown]
# ```{glue:figure} training
# :name: fig-practice-training
# :alt: Two panels, for leukemia and diabetes. The least objective rises along a smooth concave curve to 1 at the critical penalty, with a thin band above it. The loss alone lies under it, and bends upwards over most of the range.
#
# The training curve is concave, on {glue:text}`table` and on diabetes, while its loss term alone is not.
# The band reaches a height $\epsilon$ above the curve, and any $w$ whose objective lies in the band is called an *$\epsilon$-solution*.
# ```
#
# For a fixed solution $w$, the line $\alpha \mapsto P_\alpha(w)$ touches the curve at that solution's own penalty, and stays in the band for a while on both sides.
# So a few solutions can serve a whole range, which is the idea of {doc}`epsilon_path`.
#
# ```{glue:figure} validation
# :name: fig-practice-validation
# :alt: Two panels of validation error against the penalty on a log scale. The curves fall from 1 as the penalty decreases, then flatten or turn with corners. Diamonds mark the grid, and a star the lowest point.
#
# The validation curve has corners, and no shape that we can rely on.
# A grid of {glue:text}`grid_size` penalties sees only the diamonds.
# ```
#
# ```{glue:md} minima
# :format: myst
# ```
#
# The table counts the local minima of each validation curve on the fine grid, and gives the penalty of the lowest.
# Its last column says by what percentage the least error among the diamonds exceeds the exact minimum over the whole range, which the next chapter makes computable.
# On these data the default grid loses very little.
# But the grid's own values cannot tell us that, nor whether far fewer solves would have been enough.
#
# ## K-fold cross-validation
#
# One split is noisy, above all with few rows.
# $K$-fold cross-validation holds out each of $K$ parts in turn, and averages their mean squared errors.
# Two rules then choose the penalty:
#
# - The *minimum* rule ("min" below) takes the penalty with the lowest average. scikit-learn uses it, with 5 folds.
# - The *one-standard-error* rule ("1se") takes the largest penalty whose average is within one standard error of the lowest. glmnet uses it, with 10 folds.
#
# The standard error is the standard deviation of the $K$ errors, divided by $\sqrt K$; the talk's slide calls it simply the standard deviation.
# The folds share training rows, so their errors are dependent, and the rule is a convention that gives no confidence interval.

# %%
curves = {d.name: k_fold(d, grid, folds, seed=seed) for d in both}

# %% tags=["hide-input"]
shown = {name: (c.mean, c.standard_error, c.choices) for name, c in curves.items()}
glue_figure("k_fold", plot_k_fold(grid, shown))
rows = [
    {
        "data": name,
        "rule": rule,
        r"$\alpha / \alpha_{\max}$": grid[t],
        "columns used": curve.sizes[t],
        "CV error": curve.mean[t],
    }
    for name, curve in curves.items()
    for rule, t in curve.choices.items()
]
glue_table("rules", rows)

# %% [markdown]
# ```{glue:figure} k_fold
# :name: fig-practice-k-fold
# :alt: Two panels of cross-validation error against the penalty, with a band of one standard error. A triangle marks the minimum, and a square further right marks the last penalty under a dotted line.
#
# With {glue:text}`folds` folds the curves are flat near their minimum, so one standard error (the dotted line) allows a clearly larger penalty.
# ```
#
# The table gives each rule's penalty, the number of columns that the solution on all rows uses there, and the cross-validation (CV) error divided by the variance of $y$.
# The one-standard-error rule accepts a somewhat larger error in return for fewer columns.
#
# ```{glue:md} rules
# :format: myst
# ```
#
# ## Tuning is a bilevel problem
#
# Like the talk, the next chapters keep to a single split.
# Tuning is then a *bilevel* problem, which means one minimisation nested inside another:
#
# $$
# \begin{aligned}
# &\hat\alpha \in \arg\min_{\alpha \in [\alpha_{\min}, \alpha_{\max}]} E(\hat w^{(\alpha)}) \\
# &\text{subject to } \hat w^{(\alpha)} \in \arg\min_w P_\alpha(w) .
# \end{aligned}
# $$
#
# The inner problem is convex.
# The outer one is neither smooth nor convex, so a descent method can stop in a local minimum, and each evaluation of it costs a whole solve of the inner problem.
# Grid search makes two approximations, and bounds the error of neither: it replaces the interval by $T$ points, and it solves each inner problem only to some tolerance.
#
# ## What to take away
#
# - The data fix the top of the range, $\alpha_{\max}$. The bottom of the range, the number of points and the solver's tolerance are set by habit.
# - The training curve is concave, and the validation curve is not. So we will first prove guarantees for the training objective, and then carry them over to the validation error.
# - We can follow the whole path exactly ({doc}`exact_path`), or bound what a grid misses ({doc}`duality`).
#
# ## Exercises
#
# **1.** What does a grid of five points lose?
#
# ```console
# stopwise run lasso_practice -p grid_size 5
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# It loses little in validation error: the column "grid's extra error" stays under 1%, because the curves are flat near their minimum.
# But neighbouring penalties now differ by a factor of $10^{3/4}$, so the chosen penalty, and the number of columns with it, is only roughly located.
# For support recovery, the first table shows that the grid misses the good penalties altogether, and its best model is the empty one.
# Nothing in the five values themselves shows how much is lost.
# ```
#
# **2.** Let $w$ minimise $P_\alpha$ and let $w'$ minimise $P_{\alpha'}$, where $0 < \alpha < \alpha'$.
# Prove that $\Omega(w') \le \Omega(w)$, and that the training loss of $w'$ is at least that of $w$.
# So the training loss cannot be used to choose the penalty.
#
# ```{admonition} Solution
# :class: dropdown
#
# Write $F$ and $F'$ for the two training losses.
# Each solution is at least as good as the other at its own penalty:
#
# $$
# \begin{aligned}
# F + \alpha\, \Omega(w) &\le F' + \alpha\, \Omega(w'), \\
# F' + \alpha' \Omega(w') &\le F + \alpha' \Omega(w) .
# \end{aligned}
# $$
#
# Adding the lines gives $(\alpha' - \alpha)(\Omega(w') - \Omega(w)) \le 0$, which is the first claim.
# The first line then gives $F' - F \ge \alpha (\Omega(w) - \Omega(w')) \ge 0$.
# ```
