# %% [markdown]
# (small_steps)=
# # Small steps, for prediction
#
# OMP refits its columns by least squares at every step, so it never shrinks a coefficient.
# That suits a few strong columns, but on real tables it {doc}`often predicts worse <stopping_in_practice>` than the cross-validated Lasso.
# Can one early-stopped run predict as well as the Lasso does?
#
# This chapter keeps OMP's choice of column and takes a much smaller step.
# The method is componentwise $L^2$-boosting {cite:p}`buhlmann2006`.
# We prove two facts about its path.
# The stopping rule is this project's own and is not in Stankewitz's talk.
# We prove nothing about that rule, and only measure how it does.

# %% tags=["parameters"]
rate = 0.1  # the learning rate in the checks of the two propositions
genes = 40  # how many genes serve as further targets
runs = 200
seed = 0

# %% tags=["hide-input"]
import numpy as np

from stopwise.datasets import load_diabetes, load_gasoline
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters import small_steps as study
from stopwise.studies.checks import Claim

rng = np.random.default_rng(seed)
glue_values(genes=genes, runs=runs)
glue_figure("paths", study.plot_paths(load_diabetes()))

# %% [markdown]
# ## The algorithm
#
# Centre $y$ and the columns, and scale each column to $\lVert x_j \rVert_n = 1$.
# The estimator, `EarlyStoppedBoosting`, does this for you.
# In this chapter, $\nu$ is the share of a full step that we take, and $g_j$ is a correlation and not the gain of the previous chapter.
#
# ```{prf:algorithm} Boosting with small steps
# :label: alg-small-steps
#
# Fix a *learning rate* $\nu \in (0, 1]$, and start from the coefficients $w^{(0)} = 0$.
# For $m = 0, 1, 2, \dots$
#
# 1. Compute each column's correlation with the residual, $g_j^{(m)} = \langle y - X w^{(m)}, x_j \rangle_n$.
# 2. Find the column $j$ with the largest $\lvert g_j^{(m)} \rvert$, and call that value $\alpha_m$.
# 3. Add $\nu g_j^{(m)}$ to $w_j$, and leave the other coefficients as they are.
# ```
#
# The column is chosen as in OMP ({prf:ref}`alg-omp`), but the same column can now be chosen many times.
# The default is $\nu = 0.1$.
# Once we know the inner products of the chosen column with all the others, which form its row of the Gram matrix, a step costs only $O(n + p)$.
# The first time that a column is chosen, we also update the leverages that the stopping rule below needs, which costs $O(nk + k^2)$ with $k$ columns in use.
#
# ```{glue:figure} paths
# :alt: Coefficients against the step, in two panels. Under OMP they jump from step to step. Under boosting each grows gradually, over hundreds of steps.
#
# On the standardised diabetes data, OMP gives a column its full coefficient at once, while boosting lets the coefficients grow together.
# Each line is the coefficient of one column, and the dotted line marks the step kept.
# The right panel's axis is logarithmic beyond step 10.
# ```
#
# A small step is less wasteful than it looks.
# The squared residual is a parabola in the length of the step, and it falls fastest at the start.
# So a tenth of the least-squares step gains almost a fifth of what the whole step would.
#
# ```{prf:proposition} The gain of a step
# :label: prop-small-step-gain
#
# For every design, the mean squared residuals satisfy $r_{m+1}^2 = r_m^2 - \nu (2 - \nu) \alpha_m^2$.
# ```
#
# ```{prf:proof}
# The step subtracts $\nu g_j^{(m)} x_j$ from the residual.
# Expanding the square gives $r_{m+1}^2 = r_m^2 - 2 \nu \alpha_m^2 + \nu^2 \alpha_m^2$.
# ```
#
# To check this, we compute both sides from the estimator's coefficients on the gasoline spectra, and measure their largest relative difference.
# The control supposes that a share $\nu$ of the step brings a share $\nu$ of the gain.

# %% tags=["hide-input"]
claim = Claim(
    "small-step-gain",
    r"A step of boosting lowers the mean squared residual by $\nu (2 - \nu) \alpha_m^2$.",
    "The two sides agree to a relative $10^{-8}$ at each of 50 steps.",
    at_most=1e-8,
)
claim.check(study.step_identity_error(load_gasoline(), rate, rate * (2 - rate)))
claim.control(study.step_identity_error(load_gasoline(), rate, rate), "a gain linear in the rate")

# %% [markdown]
# ## Why it resembles the Lasso
#
# In the Lasso's solution at the penalty $\alpha$, every column in the model has the same absolute correlation with the residual, namely $\alpha$.
# Boosting always lowers the largest correlation a little, so the columns that it has used also have nearly equal correlations.
# If the columns are uncorrelated, that is enough to make the two fits nearly equal.
# Stopping earlier is then the same as choosing a larger penalty.
#
# ```{prf:proposition} Boosting follows the Lasso
# :label: prop-small-steps-lasso
#
# Let the columns be orthonormal, and let $\hat w(\alpha)$ minimise $\frac12 \lVert y - X w \rVert_n^2 + \alpha \lVert w \rVert_1$.
# Then $\lvert w_j^{(m)} - \hat w_j(\alpha_m) \rvert \le \nu \alpha_m$ for all $m$ and $j$.
# ```
#
# ```{prf:proof}
# Write $z_j = \langle y, x_j \rangle_n$, and suppose that $z_j \ge 0$, since we may change the sign of a column.
# For orthonormal columns, $\hat w_j(\alpha) = \max(z_j - \alpha, 0)$ and $g_j^{(m)} = z_j - w_j^{(m)}$.
# A step multiplies one correlation by $1 - \nu$ and leaves the others alone, so $\alpha_m$ never rises.
#
# If column $j$ has not been moved, then $z_j = g_j^{(m)} \le \alpha_m$, and both coefficients are zero.
# Otherwise it was last moved at some step $l < m$, when its correlation was $\alpha_l \ge \alpha_m$.
# So $z_j \ge \alpha_m$ and $(1 - \nu) \alpha_m \le g_j^{(m)} \le \alpha_m$.
# The difference of the coefficients is then $\alpha_m - g_j^{(m)}$, which lies between $0$ and $\nu \alpha_m$.
# ```
#
# To check this, we compute the exact Lasso path with `lasso_path`.
# We measure the largest difference between the two methods' coefficients, divided by the bound $\nu \alpha_m$, which must be at most 1.
# One control halves the bound, and the other applies it to correlated columns.

# %% tags=["hide-input"]
claim = Claim(
    "small-steps-follow-lasso",
    r"For orthonormal columns, boosting is within $\nu \alpha_m$ of the Lasso at $\alpha_m$.",
    "The largest distance, divided by the bound, is at most 1, up to rounding.",
    at_most=1 + 1e-8,
)
share = study.distance_to_lasso(rate, 0.0, rng)
claim.check(share)
claim.control(2 * share, "half the bound")
claim.control(study.distance_to_lasso(rate, 0.5, rng), "columns with correlation 1/2")

# %% [markdown]
# With correlated columns the two paths can differ by more, because the Lasso can drop a column as soon as others replace it, while boosting seldom undoes a step.
#
# ## When to stop
#
# The rules for OMP charge a penalty for each step, because each step adds a column.
# In boosting most steps reuse a column, so the number of steps no longer measures the size of the model.
# Our rule instead estimates the error on new rows, by imitating leave-one-out cross-validation without refitting.
#
# Suppose that $k$ columns have been used after $m$ steps, and that the residuals are $e_1, \dots, e_n$.
# The *leverage* of a row in a linear fit is the weight that the row's own response has in its fitted value.
# Let $h_i$ be the leverage of row $i$ in a ridge regression on the $k$ columns with penalty $0.1$, and let $\bar h$ be the mean leverage.
# That regression includes the unpenalised terms, such as the intercept, and we keep $1 - h_i$ above $0.001$.
# Let $d$ be $n$ minus the number of unpenalised terms.
# The rule keeps the step with the least value of the criterion
#
# $$
# \begin{gathered}
# \sqrt{\frac1n \sum_i \frac{e_i^2}{(1 - h_i)^2} \cdot \frac{r_m^2}{(1 - \bar h)^2}} \\
# {} \times \frac{\exp(D_k)}{(1 - k / d)^{0.3}} .
# \end{gathered}
# $$
#
# Its parts, including the term $D_k$, have the following purposes.
#
# - The first factor under the root is the formula for the leave-one-out error of a linear fit. It grows when a column serves only to fit one row, as the count of a rare word does in text data.
# - The second factor under the root is generalised cross-validation, which gives every row the mean leverage and so varies less.
# - Because the leverages come from a ridge regression, a column adds little to them if it nearly repeats earlier columns, as a neighbouring wavelength does in a spectrum.
# - The denominator $(1 - k / d)^{0.3}$ is a charge for having picked the best of many columns. It also keeps the run from going on until it fits $y$ exactly.
# - The *doubt* $D_k$ is an extra charge for the case in which $y$ may be pure noise. It is zero if, before the first step, some column's correlation with $y$ is significant at 5% after Bonferroni's correction. Otherwise it is $2 k / d$, capped at $0.2 + 50 \min(p / d, 1)^2 / d$ so that a clear gain can overcome it.
#
# The rule must also decide when to give up looking for a better step.
# It ends the run in either of two cases.
#
# 1. Enough new columns have entered since the best step so far: half as many as that step uses, and at least ten.
# 2. Progress has stalled: since some step $m$, the run has gone on to step $2 m + 10 / \nu$ without lowering the criterion's logarithm by $4 / n$.
#
# A signal that is spread over many columns looks like noise at first, and these two tests would end the run before it shows.
# So the run begins with a *trial*, during which it goes on as long as new columns keep entering.
# If $p < d$, the trial lasts until all the columns have entered, but for no more than $0.7 d$ or 1,000 columns.
# Otherwise it lasts for $d / 2$ columns, up to 100, and it ends sooner if some row's leverage passes $0.8$.
#
# The constants were chosen on simulations and on real tables, among them the gasoline and diabetes data and two of the leukemia genes.
#
# ### Pure noise, and a signal that looks like it
#
# We test the rule in two simulations of {glue:text}`runs` runs each, with independent Gaussian columns and noise of variance 1.
#
# In the first, $y$ is pure noise, with 40 rows and 1000 columns.
# We measure boosting's error on new rows, divided by the error of predicting the mean of $y$.
# The control chooses among the same steps by generalised cross-validation with $k$ degrees of freedom, which ignores that the $k$ columns were the best of many.
#
# In the second, there are 60 rows and 30 columns, and every column has the coefficient 1.
# We measure boosting's error on new rows, divided by that of least squares.
# The control leaves out the trial.

# %% tags=["hide-input"]
claim = Claim(
    "small-steps-on-noise",
    "On pure noise, boosting predicts almost as well as the mean of $y$.",
    "At $n = 40$ and $p = 1000$, its error on new rows is at most 1.03 times the mean's.",
    at_most=1.03,
)
ours, gcv, mean = study.simulated_errors(
    40, np.zeros(1000), runs, rng, study.kept, study.plain_gcv, lambda *_: 0
)
claim.check(ours / mean)
claim.control(gcv / mean, "plain generalised cross-validation")

claim = Claim(
    "small-steps-on-dense-signal",
    "Boosting finds a strong signal that is spread evenly over all columns.",
    "At $n = 60$ and $p = 30$, its error on new rows is at most 1.25 times that of least squares.",
    at_most=1.25,
)
n, p = 60, 30
least_squares = (1 + 1 / n) * (n - 2) / (n - p - 2)
ours, hasty = study.simulated_errors(n, np.ones(p), runs, rng, study.kept, study.impatient)
claim.check(ours / least_squares)
claim.control(hasty / least_squares, "no trial")

# %% [markdown]
# ### Real tables
#
# We use the three tables that come with the package.
# For more problems, we also predict each of {glue:text}`genes` random genes of the leukemia table from the other genes.
# Every method is fitted anew on each of five shuffled folds, and is scored on the rows held out.
# The check divides boosting's error by that of the cross-validated Lasso, and takes the geometric mean over all the targets.
# One control is boosting with full steps, $\nu = 1$, and the other is OMP with the default rule.

# %%
ratios, rows = study.shipped_tables(genes, seed)

# %% tags=["hide-input"]
glue_table("tables", rows)
glue_values(boosting=ratios["boosting"], omp=ratios["OMP"], full=ratios["full steps"])
claim = Claim(
    "small-steps-predict",
    "Early-stopped boosting predicts about as well as the cross-validated Lasso.",
    "Its held-out error is at most 1.1 times the Lasso's, in geometric mean over the targets.",
    at_most=1.1,
)
claim.check(ratios["boosting"])
claim.control(ratios["full steps"], "a learning rate of 1")
claim.control(ratios["OMP"], "OMP's full refit")

# %% [markdown]
# The table has a row for each data set, and its last row averages over the genes.
# Each cell gives a method's held-out error divided by that of `SafeLassoCV`, so a number above 1 means that the Lasso predicts better.
# The mean number of columns used is in brackets.
#
# ```{glue:md} tables
# :format: myst
# ```
#
# In geometric mean over all targets, the ratio is {glue:text}`boosting:.2f` for boosting.
# It is {glue:text}`full:.2f` with a learning rate of 1, and {glue:text}`omp:.2f` for OMP.
# Boosting does worst against the Lasso on the gasoline spectra, whose columns are nearly collinear.
# Most of these targets come from one small table, so this is evidence and not a guarantee.
#
# ## What to take away
#
# - To predict a numeric response from one short run, use {class}`~stopwise.EarlyStoppedBoosting`.
# - To select a few columns, use {class}`~stopwise.EarlyStoppedOMP`. Boosting keeps useless columns with small coefficients, as the Lasso does.
# - Use {class}`~stopwise.SafeLassoCV` if the columns are nearly collinear and the noise is low, as in spectra, because boosting converges slowly there. It is also safer for sparse counts, and for a weak signal that is spread over very many columns.
# - Cross-validate if the rows come in groups or in time, since the rule treats them as independent.
# - The theorems of the earlier chapters are about OMP, and give no rate for this rule.
#
# ## Exercise
#
# Prove that, if it is never stopped, boosting converges to the least-squares fit: $X w^{(m)} \to \hat\Pi y$, where $\hat\Pi$ projects onto the span of all columns.
#
# ```{admonition} Solution
# :class: dropdown
#
# Summing {prf:ref}`prop-small-step-gain` over the steps gives $\nu (2 - \nu) \sum_m \alpha_m^2 \le r_0^2$, so $\alpha_m \to 0$.
# The vector $u_m = \hat\Pi y - X w^{(m)}$ lies in the span of the columns, and has the same correlations with them as the residual has.
# On that span, $u \mapsto \max_j \lvert \langle u, x_j \rangle_n \rvert$ is a norm, since only $u = 0$ is orthogonal to every column.
# This norm of $u_m$ is $\alpha_m$, and all norms on a space of finite dimension are equivalent, so $u_m \to 0$.
# If the columns span every centred vector, the limit interpolates the noise, which is why the run must be stopped.
# ```
#
# ## Further reading
#
# The main source of Part I is {cite:t}`stankewitz2024`.
# For the discrepancy rule in simpler settings, read {cite:t}`blanchard2018a` on the truncated singular value decomposition, the same authors on inverse problems more widely {cite:p}`blanchard2018b`, and {cite:t}`celisse2021` on kernel learning.
# {cite:t}`temlyakov2000` treats greedy algorithms as a tool of approximation, and {cite:t}`buhlmann2006` studies boosting with many columns.
# {cite:t}`ing2020` chooses the step by an information criterion, and {cite:t}`sunzhang2012` analyse the scaled Lasso, which gave us the noise level.
