# %% [markdown]
# (your_data)=
# # Use it on your data
#
# The estimators follow scikit-learn's conventions: `fit(X, y)`, then `predict`, `coef_` and `intercept_`.
# `X` is an array, a sparse matrix, or a table from pandas, polars or pyarrow.
# It must hold numbers, with none missing.
# You need not centre or scale it, and the coefficients come back in your own units.
#
# To install the package, run `pip install ".[report]"` at the top of a clone, or `pip install .` for the estimators alone.

# %% tags=["parameters"]
seed = 0

# %% [markdown]
# ## From a file, with one command
#
# ```console
# stopwise analyze table.csv --target outcome --out results
# ```
#
# This fits the models below, compares them on held-out rows, and writes `results/report.html`.
# It also deals with missing values and text columns.
# {ref}`analyze` has the options, and the rest of this page does the work from Python.
#
# ## Which estimator
#
# | You want | For a number | For two classes |
# |:--|:--|:--|
# | A few columns, from one short run | {class}`~stopwise.EarlyStoppedOMP` | {class}`~stopwise.EarlyStoppedOMPClassifier` |
# | Good predictions, from one short run | {class}`~stopwise.EarlyStoppedBoosting` | |
# | A penalty chosen by cross-validation | {class}`~stopwise.SafeLassoCV` | {class}`~stopwise.SafeLogisticCV` |
# | Correlated columns to share their weight | {class}`~stopwise.SafeElasticNetCV` | {class}`~stopwise.SafeLogisticCV` |
# | Only the noise level | {class}`~stopwise.ScaledLasso` | |
#
# For more than two classes use {class}`~stopwise.SafeLogisticCV`, and for counts {class}`~stopwise.SafePoissonCV`.
#
# If prediction is the aim, start with {doc}`boosting <small_steps>` or the cross-validated estimators: on real data, OMP {doc}`often predicts worse <stopping_in_practice>`.
# None of them gives p-values, and a selected column may only stand in for one that it is correlated with.
#
# ## A first fit
#
# We use the diabetes data {cite:p}`efron2004` as a data frame, so that the columns have names.

# %%
import numpy as np
import pandas as pd

from stopwise import EarlyStoppedOMP
from stopwise.datasets import load_diabetes

data = load_diabetes()
X, y = pd.DataFrame(data.X, columns=data.feature_names), data.y

omp = EarlyStoppedOMP().fit(X, y)
print(list(X.columns[omp.selected_]), omp.stop_reason_)

# %% [markdown]
# `selected_` holds the columns in the order in which they were chosen.
# `stop_reason_` says why the run ended, and is usually the name of the stopping rule.
# The default rule looks a few steps past the best one before it stops.
# These data have only ten columns, so it runs out of columns first and the reason is `"full rank"`.
# The rule still chooses which step to keep.
#
# ## Reading the certificate
#
# The estimators whose names start with `Safe` choose their penalty by cross-validation.
# They also give a *certificate*, which is a proof that no other penalty in a stated range has a much smaller cross-validation error.
#
# By default the rows are shuffled into five folds, with `random_state=0` as the seed, so a second fit gives the same result.
# You can also pass any scikit-learn splitter as `cv`.
# A time series needs one, such as `TimeSeriesSplit()`, because shuffling would let the model see the future.
# An integer `cv` does not shuffle, as in scikit-learn.

# %%
from stopwise import SafeElasticNetCV, SafeLassoCV

net = SafeElasticNetCV(random_state=seed).fit(X, y)
print(net.alpha_, net.certified_, net.at_edge_)

# %% tags=["hide-input"]
from stopwise.plotting import glue_figure, glue_values

glue_values(low=net.alpha_range_[0], high=net.alpha_range_[1], alpha=net.alpha_)
# Rounded down, so that the printed figure is still a lower bound.
glue_values(error=net.cv_error_, bound=np.floor(net.cv_lower_bound_))

# %% [markdown]
# In words: the penalty {glue:text}`alpha:.3g` has a cross-validation error of {glue:text}`error:.0f`, and no penalty from {glue:text}`low:.3g` to {glue:text}`high:.3g` has an error under {glue:text}`bound:.0f`.
#
# | Attribute | Meaning |
# |:--|:--|
# | `alpha_`, `cv_error_` | The chosen penalty, and its mean squared error or log-loss. |
# | `alpha_range_` | The range that the certificate covers. |
# | `cv_lower_bound_` | No penalty in that range has a smaller error. |
# | `certified_` | The best error found is at most `1 + rtol` times that bound, by default within 1%. The Lasso finds the exact minimum, except on {ref}`very large tables <limits>`. If `certified_` is false, a warning says why. |
# | `at_edge_` | The best penalty found is the smallest of the range, so a smaller one may do better. Lower `alpha_min_ratio` to find out. |
#
# The certificate is about these folds, and says nothing about new data.
# `cv_error_` is optimistic, because the penalty was chosen to make it small: to estimate the error on new data, use an outer split, as in the pipeline below.
# `selection="1se"` takes the largest penalty whose error is within one standard error of the best.
# With repeated folds, such as `RepeatedKFold()`, that choice depends less on the shuffle.
# The standard error is still that of one repeat, because repeating adds no new rows.
#
# ## Plots
#
# Three displays draw a fitted model.
# `CVDisplay.from_estimator(net)` is enough to make a pyplot figure, which a notebook shows at once, and a script after `pyplot.show()`.
# To choose the size and layout yourself, pass your own axes as `ax`, as we do here.
# Such a figure is saved with `figures[0].savefig("cv.png")`.

# %%
from matplotlib.figure import Figure

from stopwise import CVDisplay, PathDisplay, StoppingDisplay, lasso_path

figures = [Figure(figsize=(7, 3.4), layout="constrained") for _ in range(3)]
axes = [figure.subplots() for figure in figures]
path = lasso_path(data.standardized().X, y)

CVDisplay.from_estimator(net, ax=axes[0])
StoppingDisplay.from_estimator(omp, ax=axes[1])
shown = PathDisplay.from_path(path, feature_names=X.columns, ax=axes[2])

# %% tags=["hide-input"]
for key, figure in zip(["cv", "stop", "path"], figures, strict=True):
    glue_figure(key, figure)

# %% [markdown]
# ```{glue:figure} cv
# :alt: Cross-validation error against the penalty on a log scale. The curve is flat at small penalties and rises at large ones, with a shaded band under it and a star at the chosen penalty.
#
# {class}`~stopwise.CVDisplay` shows the error at the penalties that were solved.
# The lower edge of the band is the proven bound, so the true curve never goes under it.
# ```
#
# ```{glue:figure} stop
# :alt: The mean squared residual against the step of OMP. It falls fast and then levels off. A dashed line shows the rule's threshold, and a vertical line the step kept.
#
# {class}`~stopwise.StoppingDisplay` shows the residual after each step.
# The default rule keeps the last step whose residual is under the dashed threshold.
# ```
#
# ```{glue:figure} path
# :alt: Ten coefficients against the penalty on a log scale. All are zero at the largest penalty, and they fan out as it falls.
#
# {class}`~stopwise.PathDisplay` shows how columns enter the Lasso as the penalty falls.
# We standardised the columns first, so that their coefficients can be compared.
# ```
#
# ## Weights
#
# Weights are frequencies: a row of weight 2 counts as two rows.

# %%
counts = np.random.default_rng(seed).integers(1, 4, len(y))
rows = np.repeat(np.arange(len(y)), counts)

weighted = EarlyStoppedOMP().fit(X, y, sample_weight=counts)
repeated = EarlyStoppedOMP().fit(X.iloc[rows], y[rows])
np.testing.assert_allclose(weighted.coef_, repeated.coef_)

# %% [markdown]
# The two fits agree.
# It follows that a stopping rule takes the sum of the weights for the sample size, so larger weights make it keep more columns.
# If yours are survey weights or precisions, divide them by their mean first.
#
# ## Groups
#
# Rows from one patient or one site belong in the same fold.
# Give the groups to `fit`, and the default folds keep each of them together.
# These data have no such groups, so for the example we group the patients by their decade of age.

# %%
lasso = SafeLassoCV()
print(lasso.fit(X, y, groups=X["age"] // 10).certified_)

# %% [markdown]
# With fewer than five groups, each group is a fold.
# Under scikit-learn's metadata routing, the estimators ask for `groups` whenever their folds use them.
#
# Without groups, the default folds keep a row together with its exact copies, since a copy would give the answer away.
# Rows with the same `X` are treated as different samples, and not as copies, in two cases: if their `y` is not all the same, or if they make up more than a fifth of the table.
# Repeated measurements that differ even slightly need `groups`.
#
# Early stopping has no folds, and its rules take the rows to be independent.
#
# ## Columns that must stay in
#
# `unpenalized` takes names or indices.
# Those columns are always fitted and never shrunk, and OMP does not list them in `selected_`.

# %%
lasso = SafeLassoCV(unpenalized=["age", "sex"], selection="1se")
coefs = pd.Series(lasso.fit(X, y).coef_, X.columns)
print(coefs[coefs != 0].round(2))

# %% [markdown]
# ## Sparse matrices
#
# A SciPy sparse matrix is centred and scaled without being made dense, and gives the same fit.
# {ref}`limits` says how large it may be.

# %%
from scipy import sparse

from_sparse = EarlyStoppedOMP().fit(sparse.csc_array(data.X), y)
np.testing.assert_allclose(from_sparse.coef_, omp.coef_)

# %% [markdown]
# ## Pipelines
#
# Put imputation and encoding in a pipeline, so that an outer split does not leak into them.
# Here we hide a twentieth of the entries, and measure $R^2$ on held-out rows.

# %%
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

gaps = X.mask(np.random.default_rng(seed).random(X.shape) < 0.05)
pipeline = make_pipeline(SimpleImputer(), SafeLassoCV())
folds = KFold(5, shuffle=True, random_state=seed)
print(cross_val_score(pipeline, gaps, y, cv=folds).round(2))

# %% [markdown]
# To name `unpenalized` columns inside a pipeline, keep the names with `pipeline.set_output(transform="pandas")`.
# The estimators also work in `GridSearchCV`, and can be pickled.
#
# ## Selecting columns
#
# `get_support()` marks the columns whose coefficient is not zero, and `get_support(indices=True)` gives their positions.
# To pass exactly those columns to the next step of a pipeline, give `SelectFromModel` the least positive number as its threshold.

# %%
from sklearn.feature_selection import SelectFromModel

least = np.finfo(float).tiny
selector = SelectFromModel(EarlyStoppedOMP(), threshold=least).fit(X, y)
np.testing.assert_array_equal(selector.get_support(), omp.get_support())
print(selector.get_feature_names_out())

# %% [markdown]
# Without that threshold, scikit-learn drops every coefficient under $10^{-5}$, and a column in very large units can have one that small.
#
# ## Two classes
#
# Any two labels will do, and `coef_` refers to the second of `classes_`.
# This is the training cohort of the leukemia study {cite:p}`golub1999`.

# %%
from stopwise import EarlyStoppedOMPClassifier
from stopwise.datasets import load_golub

golub = load_golub()
labels = np.where(golub.y == 1, "AML", "ALL")
classifier = EarlyStoppedOMPClassifier().fit(golub.X, labels)
print(classifier.classes_, golub.feature_names[classifier.selected_])

# %% [markdown]
# The classifier selects columns by least squares, and then refits them by logistic regression with a light ridge penalty.
# So `coef_` and `decision_function` are in log-odds, and `predict_proba` gives the probabilities.
# `link="identity"` skips the refit, and clips the least-squares fit to $[0, 1]$.
# {class}`~stopwise.SafeLogisticCV` is used in the same way.
#
# ## More classes, and counts
#
# With more than two classes, `SafeLogisticCV` fits the multinomial model, and `coef_` has one row for each class.
# Here we cut the diabetes score into thirds.

# %%
from stopwise import SafeLogisticCV, SafePoissonCV

thirds = pd.qcut(y, 3, labels=["low", "middle", "high"])
multinomial = SafeLogisticCV(l1_ratio=1).fit(X, thirds)
print(multinomial.classes_, multinomial.coef_.shape, multinomial.certified_)

# %% [markdown]
# {class}`~stopwise.SafePoissonCV` takes counts, or other numbers that are not negative.
# Its coefficients act on the logarithm of the mean, and its error is the mean Poisson deviance.
# To model rates, pass the counts divided by the exposure as `y`, and the exposure as `sample_weight`.
#
# Both of these, and `SafeElasticNetCV`, can also choose `l1_ratio` for you.
# With `l1_ratio_range`, one certificate covers every ratio between the two ends; {ref}`several_parameters` says what that costs.

# %%
poisson = SafePoissonCV(l1_ratio_range=(0.1, 1)).fit(X, y)
print(round(poisson.l1_ratio_, 2), poisson.certified_)

# %% [markdown]
# ## Coming from scikit-learn or glmnet
#
# The table compares defaults with those of scikit-learn 1.9 {cite:p}`pedregosa2011` and glmnet 5.0 {cite:p}`friedman2010`.
#
# | | stopwise | scikit-learn | glmnet |
# |:--|:--|:--|:--|
# | Lasso | `SafeLassoCV` | `LassoCV` | `cv.glmnet` |
# | Elastic Net | `SafeElasticNetCV` | `ElasticNetCV` | `alpha = 0.5` |
# | Logistic | `SafeLogisticCV` | `LogisticRegressionCV` | `family = "binomial"` |
# | More classes | `SafeLogisticCV` | `LogisticRegressionCV` | `family = "multinomial"` |
# | Counts | `SafePoissonCV` | `PoissonRegressor`, with a fixed ridge penalty | `family = "poisson"` |
# | Penalty | `alpha` | `alpha`; for logistic, `C` $= 1 / (n \alpha)$, which 1.10 replaces by its inverse | `lambda` |
# | Share of $\ell_1$ | `l1_ratio` | `l1_ratio` | `alpha` |
# | Scales the columns | yes, in each fold | no | yes, in each fold |
# | Folds | 5, shuffled | 5, unshuffled | 10, random |
# | Penalties | the whole range | 100; for logistic, 10 | up to 100 |
# | Smallest penalty, over the largest | $10^{-3}$, or less if the error is still falling there; on a large table, the low end is only probed | $10^{-3}$; for logistic, $10^{-8}$ | $10^{-2}$ if $n < p$, else $10^{-4}$ |
# | Choice | the minimum | the minimum | `lambda.1se`, in `coef` and `predict` |
# | Both choices | `alpha_min_`, `alpha_1se_` | `alpha_` alone | `lambda.min`, `lambda.1se` |
# | The model at a penalty | `path_.coef(alpha)`, `path_.intercept(alpha)` | refit | `coef(fit, s = lambda)` |
# | The curve and its error bars | `errors`, `standard_errors` and `fold_errors` of `cv_paths_[0]` | `mse_path_` | `cvm`, `cvsd` |
# | Plots | `CVDisplay`, `PathDisplay` | none | `plot(fit)`, `plot(fit$glmnet.fit)` |
# | Logistic score | log-loss | accuracy | deviance, twice the log-loss |
# | Unpenalised columns | `unpenalized` | none | `penalty.factor` of 0 |
# | `coef_` for two classes | shape `(p,)` | shape `(1, p)` | intercept first |
#
# These differences change results:
#
# - **Scaling the columns.**
#   `standardize=False` gives exactly scikit-learn's problem.
#   The default gives glmnet's, with `alpha_` as its `lambda`.
#   `lasso_path` and `safe_path` scale the columns in the same way only if you pass `standardize=True`.
# - **The ridge term.**
#   For the squared loss, `standardize=True` divides it by the standard deviation of `y`, as glmnet does in effect.
#   So a `StandardScaler` before `ElasticNet` gives the same fit only if `y` has unit variance.
#   glmnet goes on scaling `y` under `standardize = FALSE`, and stopwise does not.
# - **Folds and choice.**
#   To come close to `cv.glmnet`, pass `cv=KFold(10, shuffle=True)` and `selection="1se"`.
#   glmnet weights each fold's error by the fold's size, where stopwise takes their plain mean.
# - **Unpenalised columns.**
#   glmnet rescales its penalty factors to sum to $p$.
#   With $k$ of them zero, its `lambda` is `alpha_` times $(p - k) / p$.
# - **The logistic penalty.**
#   The default is `l1_ratio=0.5`, against ridge in scikit-learn and the Lasso in glmnet.
#   `l1_ratio=1` gives glmnet's default, and `l1_ratio=0` is refused.
# - **`tol`.**
#   In {func}`~stopwise.safe_path` it bounds the excess objective at every penalty of the range, not only at those solved.
#
# {ref}`api` lists every option.
#
# ## Exercise
#
# Run `stopwise run your_data -p seed 1`, which shuffles the folds differently.
# Which changes: the Elastic Net's penalty `net.alpha_`, printed under "Reading the certificate", or the columns printed under "A first fit"?
#
# ```{admonition} Solution
# :class: dropdown
#
# The penalty changes, because the cross-validation error depends on the folds.
# The error is nearly flat over a wide range of penalties here, so the chosen one can move a long way, even to the end of the range, which `at_edge_` reports.
# The columns stay the same, because early stopping uses no folds and draws no random numbers.
# ```
