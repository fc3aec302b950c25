# %% [markdown]
# (several_parameters)=
# # Two parameters at once
#
# The Elastic Net has two parameters: the strength $\alpha$ of the penalty, and the share $\ell$ of that strength that goes to the $\ell_1$ term.
# We call $\ell$ the *ratio*, after its name `l1_ratio` in the code.
# The usual practice is to try a few ratios, with a grid of $\alpha$ for each.
# Can one certificate cover every ratio as well as every $\alpha$?
# It can, and it needs no new bound, because {prf:ref}`thm-cv-lower-bound` holds on triangles as it does on intervals.

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
low = 0.1
rtol = 1e-2
tight = 1e-4
tight_losses = ["squared", "logistic", "poisson"]
n = 60
p = 20
draws = 2
probes = 60
cell_probes = 12
cover_probes = 5000
wide_tables = True
seed = 0

# %% tags=["hide-input"]
from stopwise import SafeElasticNetCV, SafeLogisticCV, SafePoissonCV
from stopwise.datasets import load_diabetes, load_gasoline, load_leukemia
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.cells import PROVEN, WRONG, audit_cells, excess_errors
from stopwise.studies.chapters.several_parameters import (
    SEVEN,
    compare,
    miscovered,
    parameters,
    plot_plane,
    plot_surfaces,
)
from stopwise.studies.checks import Claim
from stopwise.studies.cross_validation import audit, shuffled_folds, simulate, small_fits

gasoline, leukemia = load_gasoline(), load_leukemia(leukemia_file)
glue_values(low=low, rtol=rtol, tight=tight, n=n, p=p, draws=draws, probes=probes)
glue_values(cell_probes=cell_probes, cover_probes=cover_probes, grid=100 * len(SEVEN))
glue_values(seven=", ".join(f"{ratio:g}" for ratio in SEVEN))

# %% [markdown]
# ## The plane of penalties
#
# The proof of {prf:ref}`thm-cv-lower-bound` needs the objective to be affine in the parameters.
# The objective is not affine in $(\alpha, \ell)$, because it contains their product.
# But it is affine in the weights of the $\ell_1$ term and of the ridge term,
#
# $$
# \nu = \alpha \ell, \qquad \mu = \alpha (1 - \ell) / s ,
# $$
#
# so we work in the plane of $(\nu, \mu)$.
# Here $s$ is the standard deviation of the response for the squared loss under `standardize=True`, and 1 otherwise.
# We can recover the original parameters as $\alpha = \nu + s \mu$ and $\ell = \nu / \alpha$.
#
# The penalties with one fixed ratio form a ray from the origin, and those of the Lasso form the ray $\mu = 0$.
# Whether the empty model is optimal depends on $\nu$ alone.
# So on every ray the range starts at the same value $\nu_{\max}$, where the model becomes empty, and it ends at the same smaller value $\nu_{\min}$.
#
# The search starts with a sweep, which solves the problem at the same values of $\nu$ on each of a few rays.
# As before, a solved penalty is a *node*.
# Two neighbouring rays and two neighbouring values of $\nu$ enclose a trapezoid, which a diagonal cuts into two triangles.
# The lemma says that these triangles leave nothing out, however they are split later.
#
# ```{prf:lemma} The triangles cover the range
# :label: lem-cv-cover
#
# The penalties with $\ell_{\text{low}} \le \ell \le \ell_{\text{high}}$ and $\nu_{\min} \le \alpha \ell \le \nu_{\max}$ form a trapezoid in the plane of $(\nu, \mu)$.
# The sweep's triangles cover it, and still do after any number of splits.
# ```
#
# ```{prf:proof}
# The ray of $\ell$ is $\mu = r \nu$, and its slope $r = (1 - \ell) / (s \ell)$ falls as $\ell$ rises.
# So the set is given by four linear inequalities, $\nu_{\min} \le \nu \le \nu_{\max}$ and $r_{\text{high}}\, \nu \le \mu \le r_{\text{low}}\, \nu$.
# The sweep includes both extreme rays and both extreme values of $\nu$.
# Any point of the set thus lies between two neighbouring rays and two neighbouring values of $\nu$.
# These bound a convex quadrilateral, which is the union of the two triangles on either side of a diagonal.
#
# A split of the triangle $ABC$ puts a node $M$ on the straight edge $AB$.
# A point of the triangle lies on a segment from $C$ to some point of $AB$, and that point is in $AM$ or in $MB$.
# So the triangles $AMC$ and $MBC$ cover $ABC$.
# ```
#
# With this lemma, {prf:ref}`thm-cv-certificate` holds for the whole range of ratios.
# The bound on a triangle uses only its own corners, so splitting a triangle does not force us to split its neighbour across that edge.
# If the neighbour is split on that edge later, it reuses the same node.
#
# A triangle whose bound is too low is split on the edge along which the bound dips most, at the geometric mean of the two ends' $\alpha$.
# That need not be the longest edge, because the solution often changes far more slowly in one direction than in another.
#
# Here is a search on the diabetes data, over all the ratios from {glue:text}`low:g` to 1.

# %%
diabetes = load_diabetes()
folds = shuffled_folds(diabetes, seed)
model = SafeElasticNetCV(l1_ratio_range=(low, 1), rtol=rtol, cv=folds)
model = model.fit(diabetes.X, diabetes.y)

# %% tags=["hide-input"]
counts, classes = simulate("poisson", 100, 50, seed), simulate("multinomial", 100, 50, seed)
problems = {"Poisson": (SafePoissonCV, counts), "multinomial": (SafeLogisticCV, classes)}
if wide_tables:
    problems |= {"squared": (SafeElasticNetCV, gasoline), "logistic": (SafeLogisticCV, leukemia)}
fits = {f"squared, {diabetes.name}": (model, diabetes)}
for loss, (kind, data) in problems.items():
    fit = kind(l1_ratio_range=(low, 1), rtol=rtol, cv=shuffled_folds(data, seed))
    fits[f"{loss}, {data.name}"] = fit.fit(data.X, data.y), data
glue_figure("plane", plot_plane(model, diabetes.name))
glue_figure("surfaces", plot_surfaces({name: fits[name][0] for name in list(fits)[:2]}))

# %% [markdown]
# ```{glue:figure} plane
# :name: fig-several-plane
# :alt: A fan of triangles in the plane of the two penalty weights. It opens from the origin between two rays, and the triangles shrink towards the origin.
#
# A finished search in the plane of the two weights, where every edge is straight.
# Most of the triangles are crowded near the origin, because the range spans three decades.
# ```
#
# `CVDisplay` spreads the triangles out by putting $\alpha$ and $\ell$ on logarithmic axes.
# The next figure shows the same search in that way, above a search for a Poisson model.
#
# ```{glue:figure} surfaces
# :name: fig-several-surfaces
# :alt: Two maps of the cross-validation error over the penalty and the ratio, each a slanted band cut into curved triangles. The triangles are smallest along a pale valley, where a star marks the chosen point.
#
# The error over both parameters, with the cells and the solved points.
# The edges are straight in the plane of $(\nu, \mu)$, but these axes bend them, except where $\ell$ or $\nu$ is constant.
# The solved points that are not corners of a triangle come from the search for the one-standard-error penalty, `alpha_1se_`.
# The colour only interpolates between solved points; what is proved is each cell's lower bound.
# ```
#
# ## Is the certificate true?
#
# We repeat the checks of {ref}`certified_cv` on triangles, with the same independent solver, and {glue:text}`draws` simulated tables of {glue:text}`n` x {glue:text}`p` for each loss.
# The first check is that the bound never exceeds the exact error, either on triangles that we make wide on purpose or in finished searches.
# The wide triangles reach from the Lasso to a ratio of one half, so they have corners both with and without a ridge term.
# We test each of them at {glue:text}`cell_probes` random penalties, and each finished search at {glue:text}`probes`.
# The controls are the three wrong bounds of that chapter, which keep too little of the *slack*, the amount that the proven bound takes off the candidates' errors.

# %% tags=["hide-input"]
bound = Claim(
    "surface-lower-bound",
    "The proven bound lies under the exact cross-validation error on the whole of each triangle.",
    "At random penalties, the bound over an independent solver's error is at most 1.",
    at_most=1,
)
small = small_fits(n, p, draws, seed, l1_ratio_range=(low, 1), rtol=rtol)
wide = {loss: audit_cells(pairs, [(1.0, 0.5)], cell_probes, seed) for loss, pairs in small.items()}
for loss, ratios in wide.items():
    bound.check(ratios[PROVEN], f"wide triangles, {loss}")
finished = [pair for pairs in small.values() for pair in pairs] + [(model, diabetes)]
bound.check(max(audit(*pair, probes, seed).bound for pair in finished), "finished searches")
for version in WRONG:
    bound.control(max(ratios[version] for ratios in wide.values()), version)

# %% [markdown]
# Next, each of {glue:text}`cover_probes` random penalties of the range must lie in exactly one triangle, in every fit.
# The control takes the edges to be straight in $(\alpha, \ell)$, as one would without the change of variables.
# Thin slivers of the range are then left out, and the check counts the penalties that are not in exactly one triangle.

# %% tags=["hide-input"]
cover = Claim(
    "surface-cover",
    "The triangles of a certificate cover every penalty and every ratio of the range.",
    "No random penalty of the range lies in no triangle, or in two.",
    at_most=0,
)
models = [fit for fit, _ in [*finished, *fits.values()]]
cover.check(sum(miscovered(fit, cover_probes, seed) for fit in models))
slivers = sum(miscovered(fit, cover_probes, seed, parameters) for fit in models)
cover.control(slivers, "edges straight in alpha and the ratio")

# %% [markdown]
# Last, we check the chosen pair of parameters.
# The independent solver looks for the least error on a grid of both parameters, and zooms in on its best point.
# We search the small tables again with `rtol` = {glue:text}`tight:g`, and the chosen pair's exact error must be within `rtol` of that least error.
# The control is a search that trusts the bound with no slack.
# We leave out the multinomial loss, for which so tight a search is slow, but you can add it to the parameter `tight_losses`.

# %% tags=["hide-input"]
certificate = Claim(
    "surface-certificate",
    "A certified fit is within `rtol` of the least cross-validation error over both parameters.",
    "The chosen pair's exact error exceeds an independent search's by a share of at most `rtol`.",
    at_most=tight,
)
excess = {loss: excess_errors(small[loss], rtol=tight) for loss in tight_losses}
for loss, (proven, _) in excess.items():
    certificate.check(proven, loss)
certificate.control(max(trusting for _, trusting in excess.values()), "no slack")

# %% [markdown]
# ## What it costs
#
# For each loss and data set, the table gives the number of nodes that three searches need at `rtol` = {glue:text}`rtol:g`.
# The first search uses the single ratio 0.5.
# The second uses the seven ratios {glue:text}`seven`, with one joint certificate, and for the squared loss its count includes the kinks of the exact Lasso path.
# The third covers the whole range of ratios from {glue:text}`low:g` to 1, and the last two columns say how many triangles it ends with and whether it is certified.
# For comparison, a grid of 100 penalties for each of the seven ratios has {glue:text}`grid` points, and proves nothing.

# %% tags=["hide-input"]
compared = {name: compare(*pair) for name, pair in fits.items()}
glue_table("cost", [{"fit": name, **cost} for name, (cost, _) in compared.items()])
glue_table("gain", [{"fit": name, **gain} for name, (_, gain) in compared.items()])

# %% [markdown]
# ```{glue:md} cost
# :format: myst
# ```
#
# A node does not take the same work as a point of a grid.
# It usually needs a second solve, for the augmented problem, but most of its solves are only rough ones.
# The whole range costs most where the error has a long and flat valley, because every cell along the valley must be proved to be no better than the best point.
# There it can need more nodes than the grid has points.
#
# ## What it gains
#
# Does searching the whole range find a lower error?
# The next table gives the ratio that this search chooses, and the percentage by which its least error is below that of three smaller searches: the ratio 1 alone, the ratio 0.5 alone, and the seven ratios.
# Every search stops within `rtol` of its own minimum, so a difference smaller than `rtol`, of either sign, means nothing.
#
# ```{glue:md} gain
# :format: myst
# ```
#
# The gain is often small.
# Trying more than one ratio can pay, but the whole range gains almost nothing over seven ratios.
# Where the valley is flat the chosen ratio is poorly determined, so do not read much into its value.
# What the range adds is a proof that no ratio was missed, and it saves you from choosing a list of ratios.
#
# ## What to take away
#
# - The bound carries over to any parameters in which the objective is affine. For the Elastic Net these are $(\nu, \mu)$, and not $(\alpha, \ell)$.
# - `l1_ratio_range=(low, high)` certifies both parameters together, for every loss.
# - The proof would hold for three or more weights too, but the number of cells grows quickly with the dimension, and the package stops at two.
#
# ## Exercise
#
# Two nodes have the parameters $(\alpha_0, \ell_0)$ and $(\alpha_1, \ell_1)$.
# Prove that the point a share $t$ of the way along the straight edge between them has
#
# $$
# \begin{aligned}
# \alpha &= (1 - t) \alpha_0 + t \alpha_1, \\
# \ell &= \ell_0 + (\ell_1 - \ell_0) \frac{t \alpha_1}{\alpha} .
# \end{aligned}
# $$
#
# Deduce that the point with the mean $\alpha$ and the mean $\ell$ is on that edge only if the nodes share $\alpha$ or $\ell$.
#
# ```{admonition} Solution
# :class: dropdown
#
# Along the edge $\nu$ and $\mu$ are affine in $t$, and so is $\alpha = \nu + s \mu$.
# Then $\alpha \ell = \nu$ equals $(1 - t) \alpha_0 \ell_0 + t \alpha_1 \ell_1$.
# We rewrite this as $\alpha \ell_0 + t \alpha_1 (\ell_1 - \ell_0)$, and divide by $\alpha$.
#
# If $\alpha_0 \ne \alpha_1$, the mean $\alpha$ is reached only at $t = 1/2$.
# There $\ell$ is a share $\alpha_1 / (\alpha_0 + \alpha_1) \ne 1/2$ of the way from $\ell_0$ to $\ell_1$, which is their mean only if they are equal.
# ```
