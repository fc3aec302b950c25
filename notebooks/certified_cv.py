# %% [markdown]
# (certified_cv)=
# # One certificate for every convex model
#
# With a ridge term, or with any loss but the squared one, the path of solutions is curved.
# We can then solve the problem only at finitely many penalties, and only approximately.
# Can a few dozen such solves prove that **no** penalty of a range has a cross-validation error much below the best one found?
# They can, by one inequality that needs nothing but convexity.
# It applies to the Elastic Net and to logistic, multinomial and Poisson regression, with or without a ridge term.
#
# Certificates of this form are due to {cite:t}`shibagaki2015`, who bound the cross-validation error of ridge-penalised classifiers from below, over a range and from approximate solutions.
# {cite:t}`corywright2023` relax the cross-validation error of sparse ridge regression, so as to solve fewer mixed-integer problems.
# Tuning a penalty is a *bilevel* problem, one optimisation inside another, and {cite:t}`ye2023` treat it through the least value of the inner problem, as we do here.
# The proofs below were written for this book, and we claim no priority for them.

# %% tags=["parameters"]
leukemia_file = ""  # "openml" or an .npz file gives the full table
rtol = 1e-2
rtols = [1e-2, 1e-3]
l1_ratios = [0.1, 0.5, 0.9]
tau = 0.25
tight = 1e-4
n = 60
p = 20
draws = 4
probes = 40
cell_probes = 24
wide_tables = True
seed = 0

# %% tags=["hide-input"]
from stopwise import SafeElasticNetCV, SafeLogisticCV, SafePoissonCV
from stopwise.datasets import load_diabetes, load_gasoline, load_leukemia
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.cells import PROVEN, WRONG, audit_cells, excess_errors
from stopwise.studies.chapters.certified_cv import plot_idea, plot_order, solve_counts
from stopwise.studies.checks import Claim
from stopwise.studies.cross_validation import (
    audit,
    refit,
    shuffled_folds,
    simulate,
    small_fits,
    summary,
)
from stopwise.studies.figures import plot_curves

glue_values(probes=probes, cell_probes=cell_probes, rtol=rtol, tight=tight)
glue_values(tau=tau, n=n, p=p, draws=draws)
glue_figure("idea", plot_idea(load_diabetes(), (0.04, 0.4), tau, seed))

# %% [markdown]
# ## The idea
#
# Take one fold, with the training objective $P$ and the validation error $E$.
# Now fit the model a second time, with the validation rows added at a small weight $\tau$.
# This *augmented* problem minimises $P + \tau E$.
# Its least value exceeds that of $P$ by at most $\tau$ times the validation error of the first fit, because that fit is one of the points over which we minimise.
# So the rise in the least value, divided by $\tau$, is a lower bound on the validation error.
#
# This helps because least values are much easier to bound than solutions are.
# The objective at any coefficients bounds a least value from above, and by duality any dual point bounds it from below.
# Moreover, a least value is a concave function of the penalty, so what we know at two penalties carries over to all those between them.
#
# ```{glue:figure} idea
# :name: fig-cv-idea
# :alt: On the left, two concave curves against the penalty, with a dashed chord under the upper one, two dashed tangents over the lower one, and the space between the dashed lines shaded. On the right, the validation error, a dotted curve just under it, and a shaded bound that touches the dotted curve at both ends and dips between them.
#
# Why two solved penalties bound the error at all those between them, for the Lasso on one split.
# On the left, the upper curve is concave, so it lies above its chord.
# The lower curve lies under its tangents, which are the objectives of the two solutions as the penalty varies.
# So the curves are at least the shaded distance apart.
# On the right, that distance is divided by $\tau$, and becomes a lower bound on the error.
# To make the picture visible, the interval is wide and $\tau$ = {glue:text}`tau:g` is large; the search shrinks both where it must.
# ```
#
# ## Assumptions
#
# Let $Z$ hold the penalised columns on **all** the fold's rows, training and validation alike, centred and scaled by the training rows.
# Let $U$ hold the intercept and any unpenalised columns.
# A *candidate* is any pair $x = (w, b)$ of coefficients for $Z$ and $U$, optimal or not, and its *predictor* is $u = Zw + Ub$.
#
# Two preparations remove redundant columns, and you can skip them on a first reading.
# If a combination of the unpenalised columns is zero on the training rows, it gets the coefficient 0 and is left out of $U$.
# From each column of $Z$ we subtract its least-squares fit on $U$ over the training rows, which only shifts the unpenalised coefficients.
# If that makes the column zero on the training rows, we leave it out.
#
# Row $i$ has a convex loss $f_i(u_i) \ge 0$, a training weight $d_i \ge 0$ and a validation weight $v_i \ge 0$.
# Usually one of the two weights is zero, but nothing below needs that, so a row may be in both sets.
# For a penalty $\lambda = (\nu, \mu)$ with $\nu > 0$ and $\mu \ge 0$, define
#
# $$
# \begin{aligned}
# P_\lambda(x) &= \sum_i d_i f_i(u_i) + g_\lambda(w), \\
# E(x) &= \sum_i v_i f_i(u_i), \\
# g_\lambda(w) &= \nu \lVert w \rVert_1 + \tfrac{\mu}{2} \lVert w \rVert^2 .
# \end{aligned}
# $$
#
# These are the training objective, the validation error and the penalty term.
# The estimators have $\nu = \alpha \ell$ and $\mu = \alpha (1 - \ell)$, where $\ell$ is `l1_ratio`.
# For the squared loss, `standardize=True` divides $\mu$ by the standard deviation of the whole response.
# The training weights sum to 1.
# The validation weights sum to 1 for a log-loss, and to 2 for the squared and Poisson losses, so that $E$ is the mean squared error or the mean deviance.
# In the multinomial model, $u_i$ has one entry and $w$ has one column for each class, and the norms and products below run over all entries.
#
# We assume that $P_\lambda$ has a minimiser, and write $\hat x$ for **any** one.
# The cross-validation error $\mathrm{CV}(\lambda)$ is the mean of $E(\hat x)$ over the folds.
# We need no smoothness, no strong convexity, and no bound on the intercept.
#
# ## At one penalty
#
# The first theorem is the idea above, with each of the two least values replaced by something that we can compute.
# The theorem holds for every candidate, however far from optimal, so it stays true when the solver is inexact.
#
# ```{prf:theorem} The augmented problem bounds the error
# :label: thm-augmented
#
# Let $\tau > 0$, and let $D$ be any lower bound on the function $P_\lambda + \tau E$.
# Then for every candidate $x$,
#
# $$
# \tau E(\hat x) \ge D - P_\lambda(x) .
# $$
# ```
#
# ```{prf:proof}
# We have $P_\lambda(\hat x) + \tau E(\hat x) \ge D$, and $P_\lambda(\hat x) \le P_\lambda(x)$. Subtract.
# ```
#
# We call $N = D - P_\lambda(x)$ the *numerator*, since the bound on the error is $N / \tau$.
#
# ### The dual value
#
# The number $D$ comes from duality, as in {ref}`duality`.
# The augmented problem is an ordinary fit with the row weights $a_i = d_i + \tau v_i$.
# We let its predictor $u$ vary freely, and charge a price $\theta_i$ for each unit by which $u_i$ departs from the model:
#
# $$
# \begin{aligned}
# & D(\theta, \tau, \lambda) = \inf_{u, w, b} \Bigl[ \sum_i a_i f_i(u_i) \\
# & \quad {} + g_\lambda(w) + \theta^\top (u - Zw - Ub) \Bigr] .
# \end{aligned}
# $$ (eq-cv-dual)
#
# The next lemma says that every price vector, or *dual point*, gives a lower bound, and that the bound has a closed form.
# It also says that an average of dual points gives at least the average of their bounds, even if they belong to different penalties and different $\tau$.
# The closed form uses the convex conjugate $f^*(s) = \sup_u [s u - f(u)]$, and the positive part $z_+ = \max(z, 0)$.
#
# ```{prf:lemma} The dual value
# :label: lem-cv-dual
#
# 1. For every $\theta$, the value $D(\theta, \tau, \lambda)$ is a lower bound on $P_\lambda + \tau E$.
# 2. $D$ is jointly concave in $(\theta, \tau, \nu, \mu)$, on the set where $\tau, \nu, \mu \ge 0$.
# 3. $D = -\infty$ unless $U^\top \theta = 0$, and $\theta_i = 0$ wherever $a_i = 0$. In that case, with $c = Z^\top \theta$,
#
# $$
# \begin{aligned}
# D = {} & - \sum_{i : a_i > 0} a_i f_i^*\Bigl( -\frac{\theta_i}{a_i} \Bigr) \\
# & - \sum_j \frac{(\lvert c_j \rvert - \nu)_+^2}{2 \mu} .
# \end{aligned}
# $$
#
# At $\mu = 0$, read the last sum as 0 if every $\lvert c_j \rvert \le \nu$, and as $+\infty$ otherwise.
# ```
#
# ```{prf:proof}
# *Part 1.*
# At $u = Zw + Ub$ the bracket in {eq}`eq-cv-dual` is $P_\lambda(x) + \tau E(x)$, and the infimum is no larger.
#
# *Part 2.*
# This is the key step of the chapter.
# For fixed $(u, w, b)$ the bracket is an *affine* function of $(\theta, \tau, \nu, \mu)$, and an infimum of affine functions is concave.
# The case $\mu = 0$ needs no separate argument.
#
# *Part 3.*
# The bracket is a sum of terms in $b$, in each $u_i$ and in each $w_j$, so we minimise them one by one.
# The term $-\theta^\top U b$ is unbounded below unless $U^\top \theta = 0$.
# The infimum of $a_i f_i(u_i) + \theta_i u_i$ is $-a_i f_i^*(-\theta_i / a_i)$ if $a_i > 0$, and otherwise it is finite only for $\theta_i = 0$.
# Finally, $\nu \lvert w_j \rvert + \frac\mu2 w_j^2 - c_j w_j$ is least at $w_j = 0$ if $\lvert c_j \rvert \le \nu$.
# If not, it is least at $\lvert w_j \rvert = (\lvert c_j \rvert - \nu) / \mu$, or unbounded below when $\mu = 0$.
# ```
#
# A dual point is *feasible* if its value is finite.
# Note that $U^\top \theta$ sums over the training and validation rows together.
# The intercept and the unpenalised columns add only this one linear condition, $U^\top \theta = 0$.
#
# ### Computing the numerator accurately
#
# At penalties near the best one, the search below uses a tiny $\tau$.
# Then $D$ and $P_\lambda(x)$ agree in most of their digits, and subtracting them would leave mostly rounding error.
# We rewrite their difference with terms that are each small and never negative.
# The *Fenchel-Young gap* of a convex function $\varphi$ is $\Gamma_\varphi(u, s) = \varphi(u) + \varphi^*(s) - s u \ge 0$.
# It is zero exactly when $s$ is a slope of $\varphi$ at $u$.
# The lemma says that the numerator falls short of $\tau E(x)$ by a sum of such gaps, one for each row and one for the penalty.
#
# ```{prf:lemma} The numerator as a sum of gaps
# :label: lem-cv-gaps
#
# For a feasible $\theta$ and any candidate $x$, the numerator is $N = \tau E(x) - G$, where
#
# $$
# \begin{aligned}
# G = {} & \sum_{i : a_i > 0} a_i \Gamma_{f_i}\Bigl( u_i, -\frac{\theta_i}{a_i} \Bigr) \\
# & + \Gamma_{g_\lambda}(w, c) .
# \end{aligned}
# $$
# ```
#
# ```{prf:proof}
# Each gap in $G$ has three terms: a function, its conjugate, and a product that is subtracted.
# The functions add up to $P_\lambda(x) + \tau E(x)$, and the conjugates add up to $-D$, by {prf:ref}`lem-cv-dual`.
# The remaining terms add up to $\theta^\top u - c^\top w = \theta^\top U b = 0$.
# So $G = P_\lambda(x) + \tau E(x) - D$, which is $\tau E(x) - N$.
# ```
#
# So the bound $N / \tau$ is the candidate's own validation error minus $G / \tau$, and $G$ is the candidate's duality gap in the augmented problem.
# The penalty's part of $G$ is the sum over the columns of
#
# $$
# \nu \lvert w_j \rvert + \tfrac\mu2 w_j^2 + \frac{(\lvert c_j \rvert - \nu)_+^2}{2 \mu} - c_j w_j ,
# $$
#
# to which a column with $w_j = 0$ and $\lvert c_j \rvert \le \nu$ adds nothing.
#
# The loss's part compares two fitted means for each row: the candidate's, $m$, and the dual point's, $q = y_i - \theta_i / a_i$.
# The first table gives each loss, its fitted mean, and the values that $q$ may take.
# A label $y$ is 0 or 1 for two classes, and the indicator vector of the class for more.
# The Poisson loss includes the constant that makes it half the deviance.
#
# | loss | $f(u)$ | mean $m$ | $q$ must be |
# |---|---|---|---|
# | squared | $\frac12 (y - u)^2$ | $u$ | any number |
# | logistic | $\log(1 + e^u) - yu$ | $1 / (1 + e^{-u})$ | in $[0, 1]$ |
# | multinomial | $\log \sum_c e^{u_c} - y^\top u$ | $\operatorname{softmax} u$ | probabilities with sum 1 |
# | Poisson | $e^u - yu + y \log y - y$ | $e^u$ | at least 0 |
#
# The second table gives each loss's conjugate and gap, with $0 \log 0 = 0$.
# Every gap is zero when $q = m$.
#
# | loss | conjugate $f^*(q - y)$ | gap $\Gamma_f(u, q - y)$ |
# |---|---|---|
# | squared | $\frac12 (q^2 - y^2)$ | $\frac12 (q - m)^2$ |
# | logistic | $q \log q + (1 - q) \log (1 - q)$ | $q \log \frac qm + (1 - q) \log \frac{1 - q}{1 - m}$ |
# | multinomial | $\sum_c q_c \log q_c$ | $\sum_c q_c \log \frac{q_c}{m_c}$ |
# | Poisson | $q \log q - q - y \log y + y$ | $q \log \frac qm - q + m$ |
#
# The Poisson loss needs one more precaution against rounding.
# A candidate can predict an enormous count for a validation row, and then $\tau E$ and $G$ are both enormous.
# But a row with $d_i = 0$ adds just $-a_i f_i^*(-\theta_i / a_i) - \theta_i u_i$ to their difference, which is linear in $u_i$.
# So the code caps that row's $u_i$ when it evaluates $E$ and $G$, and then adds the exact linear term for the part above the cap.
#
# ## On a whole cell
#
# Bounds at a few penalties prove nothing about the others, so we need one for a whole set.
# A *cell* is an interval of penalties, or a triangle in the plane of $(\nu, \mu)$.
# Its *corners* are the two ends of the interval, or the three vertices of the triangle.
# Suppose that each corner $k$ has a penalty $\lambda_k$ and a weight $\tau_k > 0$, and, in each fold, a candidate $x_k$ and a feasible dual point $\theta_k$.
# The weights may differ between the corners, but all the folds share them.
#
# Any penalty of the cell is an average of the corners' penalties, and we give it the same average of their candidates, dual points and weights.
# Since the dual value is concave, averaging does not lower it below the average of the corners' values.
# Since the training objective is convex in the candidate, averaging the candidates does not raise it above the average of their objectives.
# Both effects work in favour of the numerator.
# We lose only because each corner's candidate is now evaluated at a penalty other than its own.
# For two corners $k$ and $l$, that loss is the *cross term*
#
# $$
# \begin{aligned}
# C_{kl} = {} & (\nu_l - \nu_k) \bigl( \lVert w_k \rVert_1 - \lVert w_l \rVert_1 \bigr) \\
# & + \tfrac12 (\mu_l - \mu_k) \bigl( \lVert w_k \rVert^2 - \lVert w_l \rVert^2 \bigr) .
# \end{aligned}
# $$
#
# The theorem says that finitely many numbers, one for each corner and one for each pair of corners, bound the error on the whole cell.
# The reason is that, at any penalty of the cell, the bound is at least a ratio of two weighted sums over the pairs of corners.
# A ratio of two such sums is never less than the smallest ratio of their corresponding terms.
#
# ```{prf:theorem} A lower bound for every penalty of a cell
# :label: thm-cv-lower-bound
#
# Let a bar denote the mean over the folds, and let $N_k$ be the numerator of corner $k$.
# At every penalty $\lambda$ of the cell, and for every choice of the folds' minimisers,
#
# $$
# \mathrm{CV}(\lambda) \ge L = \min_{k \le l} \frac{\bar N_k + \bar N_l - \bar C_{kl}}{\tau_k + \tau_l} .
# $$
# ```
#
# ```{prf:proof}
# Write $\lambda = \sum_k t_k \lambda_k$, with shares $t_k \ge 0$ that sum to 1, and form $x$, $\theta$ and $\tau$ with the same shares.
# Take one fold, and let $D_k$ be the dual value at corner $k$.
# By {prf:ref}`lem-cv-dual`, $D(\theta, \tau, \lambda) \ge \sum_k t_k D_k$.
# The objective is convex in the candidate and affine in the penalty, so
#
# $$
# \begin{aligned}
# P_\lambda(x) &\le \sum_k t_k P_\lambda(x_k) \\
# &= \sum_{k, l} t_k t_l P_{\lambda_l}(x_k) .
# \end{aligned}
# $$
#
# Put both into {prf:ref}`thm-augmented`, and average the double sum with its copy in which $k$ and $l$ are swapped:
#
# $$
# \begin{aligned}
# \tau E(\hat x) \ge \tfrac12 & \sum_{k, l} t_k t_l \bigl[ D_k + D_l \\
# & - P_{\lambda_l}(x_k) - P_{\lambda_k}(x_l) \bigr] .
# \end{aligned}
# $$
#
# Only the penalty term depends on $\lambda$, so $P_{\lambda_l}(x_k) - P_{\lambda_k}(x_k)$ equals $g_{\lambda_l}(w_k) - g_{\lambda_k}(w_k)$.
# The bracket is therefore $N_k + N_l - C_{kl}$.
#
# Now take the mean over the folds.
# They share $\tau$, so the left side becomes $\tau\, \mathrm{CV}(\lambda)$.
# By the definition of $L$, each mean bracket is at least $(\tau_k + \tau_l) L$.
# Finally $\frac12 \sum_{k, l} t_k t_l (\tau_k + \tau_l) = \tau$, so $\tau\, \mathrm{CV}(\lambda) \ge \tau L$.
# ```
#
# The *diagonal* terms, with $k = l$, are the corners' own bounds $\bar N_k / \tau_k$.
# The terms with $k < l$ are what makes the bound hold between the corners.
# We average over the folds before we take the minimum, so a fall in one fold's error can be offset by a rise in another's, as it is in $\mathrm{CV}$ itself.
#
# ### Stations
#
# The cross term is a change in the penalty times a change in the solution, so it shrinks about as the square of the cell's width.
# We can therefore gain a great deal by cutting a cell into small *pieces*, and we need not solve anything to do so.
# The corners of the pieces are points of the cell that we call *stations*.
# A station's $(\lambda, \tau, x, \theta)$ is a weighted average of those of the cell's corners, with the same shares for all four.
# The corollary says that stations can serve as corners in the theorem, and that columns which are unused throughout the cell can be skipped.
#
# ```{prf:corollary} Pieces cost no solve
# :label: cor-cv-stations
#
# Cut a cell into intervals or triangles whose corners are stations.
# Every station's dual point is feasible, and {prf:ref}`thm-cv-lower-bound` holds on each piece.
# A column that has $w_j = 0$ and $\lvert c_j \rvert \le \nu$ at all the cell's corners adds nothing to any station's gap.
# ```
#
# ```{prf:proof}
# By concavity, a station's dual value is at least an average of finite values.
# The theorem asks nothing else of a corner.
# At a station, $w_j$ is an average of zeros, and $\lvert c_j \rvert - \nu \le 0$ because that function is convex.
# ```
#
# A station's predictor $u$ and its correlations $c$ are averages of the corners' too, so its numerator needs no product with $Z$.
# The code computes that numerator afresh from {prf:ref}`lem-cv-gaps`, because an average of the corners' numerators could be too high.
# Since no loss is negative, the code also replaces a negative or undefined bound by 0.
#
# ### Any feasible dual point will do
#
# The best dual point comes from the augmented problem's solution, as $\theta_i = a_i (y_i - m_i)$.
# The theorems do not ask for the best one.
# A poor candidate or a poor dual point lowers the bound, and never makes it false.
# So the code stops both solvers early, and makes sure only that $\theta$ is feasible.
# It fits the unpenalised coefficients, which gives $U^\top \theta = 0$.
# It then shrinks $\theta$ towards zero where needed, in one of the two ways of the next lemma.
# Shrinking is safe because zero is itself a feasible dual point, and the feasible points form a convex set.
#
# ```{prf:lemma} Shrinking a dual point
# :label: lem-cv-shrink
#
# Let $0 < s \le 1$.
#
# 1. Suppose that $\theta$ meets every condition of feasibility except $\lvert c_j \rvert \le \nu$ at $\mu = 0$. Then $s \theta$ is feasible if $s \lVert c \rVert_\infty \le \nu$.
# 2. If $\theta$ is feasible for $(\tau, \lambda)$, then $s \theta$ is feasible for $(s \tau, s \lambda)$.
# ```
#
# ```{prf:proof}
# No loss is negative, so $f_i^*(0) \le 0$ and $D(0, 0, 0) \ge 0$.
# For the first claim, $f_i^*$ is convex and is finite at 0 and at $-\theta_i / a_i$, so it is finite between them.
# For the second, concavity shows that $D(s \theta, s \tau, s \lambda)$ is at least $s D(\theta, \tau, \lambda) + (1 - s) D(0, 0, 0)$, which is finite.
# ```
#
# By the second claim, a penalty can *borrow* the dual point of a larger one with the same `l1_ratio`.
# At penalties whose error is far above the best one, the borrowed point often gives a good enough bound, and we then need not solve the augmented problem.
#
# ### When the minimiser is not unique
#
# Without a ridge term there can be several minimisers, with different validation errors.
# The theorems hold for all of them, so the bound lies under the smallest of their errors.
# The bound is then still true, but if the estimator's own solution has a larger error, the bound can never come close to it, and there is no certificate.
#
# The common cause is a group of columns that are equal on the training rows and differ on the validation rows.
# The estimators share the weight equally in such a group, as in {ref}`exact_cv`.
# To bound the error of that choice, we *tie* the columns: in this fold, each is replaced by the group's mean.
# (A column that is minus another has its sign changed first.)
# The lemma says that tying leaves the training problem as it is, and gives every minimiser the validation error of an equal share.
#
# ```{prf:lemma} Tied columns
# :label: lem-cv-ties
#
# Tying changes neither $P_\lambda$ nor its minimisers.
# The tied error of a minimiser is the original error of a minimiser that shares each group's weight equally.
# If $\mu > 0$, tying changes no minimiser's error.
# ```
#
# ```{prf:proof}
# Let $A$ replace each coefficient by the mean of its group, so that the tied columns are $ZA$.
# On the training rows $ZA = Z$, which is the first claim.
# The tied predictor of $w$ is the original predictor of $Aw$.
# Averaging raises neither norm and keeps the training predictor, so $Aw$ is a minimiser if $w$ is.
# It strictly lowers $\lVert w \rVert^2$ unless $Aw = w$, so for $\mu > 0$ every minimiser has $Aw = w$.
# ```
#
# There may also be no minimiser at all, if an unpenalised column predicts some training rows perfectly.
# The objective then keeps falling as that column's coefficient goes to infinity.
# The code fixes the coefficients in that direction at so large a value that those rows' loss is zero in floating point.
# This only shifts the argument of each $f_i$, and the theorems apply to the remaining coefficients.
# The cross-validation error then means its limit as the fixed value goes to infinity.
# So the code gives no certificate if a still larger value would change any validation row's loss.
#
# ## The search
#
# A *node* is a penalty at which all the folds are solved, and the figures and tables count each node as one solve.
# The search starts with a *sweep* from the largest penalty to the smallest, which puts a few nodes in each decade, that is, in each factor of ten.
# The intervals between these nodes are the first cells.
# The search then tries to prove that no error is below a *level*, which is the least error found so far divided by $1 + \mathtt{rtol}$, for a relative tolerance `rtol`.
# A cell is done when the bounds of all its pieces reach the level.
# In any other cell, the search either improves the candidates and dual points at the corners, or splits the cell in two at a new node.
# This method is called branch and bound.
# The last theorem says that, once every cell is done, the best error found is within `rtol` of the least error in the whole range.
#
# ```{prf:theorem} The certificate
# :label: thm-cv-certificate
#
# Let $E_{\text{best}}$ be the mean error of the folds' computed solutions at one node.
# If every piece of every cell has $(1 + \mathtt{rtol})\, L \ge E_{\text{best}}$, then
#
# $$
# E_{\text{best}} \le (1 + \mathtt{rtol}) \inf_\lambda \mathrm{CV}(\lambda) ,
# $$
#
# where $\lambda$ runs over every `l1_ratio` searched, each with its own range of $\alpha$.
# ```
#
# ```{prf:proof}
# The sweep starts and ends at the two ends of the range, so the first cells cover it.
# For a range of ratios, that is {prf:ref}`lem-cv-cover`.
# A split puts a node on an edge of a cell, and makes two cells, in each of which the node replaces one end of that edge.
# Their union is the old cell, so the cells always cover the range, and each is covered by its pieces.
# Every $\lambda$ thus lies in a piece, where $\mathrm{CV}(\lambda) \ge L$ by {prf:ref}`cor-cv-stations`.
# For the Lasso with the squared loss, {prf:ref}`thm-exact-cv` supplies the pieces and their bounds instead.
# ```
#
# A small budget `max_solves` makes the sweep coarser, and if the budget is too small for even one cell, the reported bound is 0.
# The theorem proves the lower bound, but it takes $E_{\text{best}}$ as given.
# That number is the error of computed solutions, so it equals the exact $\mathrm{CV}$ at its node only as far as those solutions are exact.
# For this reason the best node is solved again, as accurately as rounding allows, before its error is reported.
# The theorem does not say how soon a search ends, and we measure that below.
#
# ### How $\tau$ is chosen
#
# Every $\tau > 0$ gives a true bound, so this choice affects only the speed.
# With a large $\tau$, the augmented fit adapts to the validation rows, and this lowers the bound.
# At a node the bound lies about $\kappa \tau$ under the error, for a constant $\kappa$ that we call the node's *stiffness*.
# With a small $\tau$, the cross terms and the solver's error weigh heavily, because they are divided by $\tau$.
#
# Let $S$ be the distance from a node's error down to the level.
# The node's numerator then exceeds what the level requires by about $\tau (S - \kappa \tau)$, and this surplus must cover the cross terms of the cells around the node.
# The surplus is largest at $\tau = S / (2 \kappa)$, where the node's own bound lies halfway between its error and the level.
# The code aims for a bound that is a little less than halfway down.
# It guesses $\kappa$ from the neighbouring nodes, and tries another $\tau$ if the bound turns out to be very close to the level or to the error.
# The plain and the augmented solver both stop at a duality gap in proportion to the surplus, so nodes far above the level are solved only roughly.
#
# ### Where this is in the code
#
# The table gives the name in the package of each object of the proofs.
#
# | in the proofs | in the code |
# |---|---|
# | the gaps of the loss and of the penalty | `loss_gap` in each file of `losses/`, and `penalty.penalty_gap` |
# | $x$ and $\theta$; a borrowed $\theta$ | `FoldGroup.solve` and `.augment`; `.borrow` |
# | $\bar E(x)$, $\bar G$ and $\bar N$ at the stations | `Stations.error`, `.gap` and `.numerators` |
# | the pieces, $\bar C_{kl}$ and $L$ | `bound.lattice`, `.cross_terms` and `.piece_bounds` |
# | tied columns | `ties.find_ties` |
# | $\tau$, $\kappa$ and $S$ | `Nodes.prepare`, `Node.stiffness` and `Nodes.slack` |
#
# A least-squares problem with many more rows than columns is first replaced by one with fewer rows and the same total weight, means and covariances.
# This changes no fold's objective or error beyond rounding.
#
# ### A search, step by step
#
# We fit the Elastic Net to the gasoline spectra, over three decades of penalties.

# %%
gasoline = load_gasoline()
folds = shuffled_folds(gasoline, seed)
model = SafeElasticNetCV(cv=folds, rtol=rtol, alpha_min_ratio=1e-3)
model = model.fit(gasoline.X, gasoline.y)

# %% tags=["hide-input"]
sweep = 10  # three solves in each of three decades, and the top
early = [refit(model, gasoline, max_solves=k) for k in (sweep, (sweep + model.n_solves_) // 2)]
stages = {f"gasoline, {fit.n_solves_} solves": fit for fit in [*early, model]}
glue_figure("stages", plot_curves(stages, ceiling=4 * model.cv_min_error_))
glue_figure("order", plot_order(model.cv_paths_[0], model.alpha_, gasoline.name))
glue_values(solves=model.n_solves_, sweep=sweep)

# %% [markdown]
# ```{glue:figure} stages
# :name: fig-cv-stages
# :alt: Three panels of cross-validation error against the penalty. A shaded band hangs under the solved points. It is deep in the first panel, and in the last it is thin along the valley and nowhere falls much under the best point.
#
# The same search after three numbers of solves, drawn by `CVDisplay` with the top of the curve cut off.
# The shaded band reaches from the solved errors down to the proven bound, so the exact curve never goes under it.
# After {glue:text}`solves` solves in each fold, the band's lowest point is within `rtol` = {glue:text}`rtol:g` of the best error.
# ```
#
# ```{glue:figure} order
# :name: fig-cv-order
# :alt: The number of each solve against its penalty. The first solves run evenly from the largest penalty to the smallest, and the later ones start at the chosen penalty and spread to both sides.
#
# The order in which the penalties were solved.
# After a sweep of {glue:text}`sweep` points, the search proves the cells nearest to the best error first, and then works outwards.
# The last few solves are no part of the proof: they look for `alpha_1se_`, a larger penalty whose error is still within one standard error of the best.
# ```
#
# ## Is the bound true?
#
# A finished search is a weak test of the bound, because it makes its cells narrow near the minimum, and on narrow cells even a wrong bound is nearly right.
# So we first build cells that a search would not keep, whose ends differ by a factor of up to ten.
# Their corners are solved as they would be for a tight tolerance, for the default one, and for a tolerance of 100%, where the solvers stop very early.
# Each cell is bounded whole, and also in 4 and in 16 pieces.
# An independent Newton solver then computes the exact error at {glue:text}`cell_probes` random penalties of each cell, and no piece's bound may exceed it.
# We do this for every loss, with `l1_ratio` 1 and 0.5, on {glue:text}`draws` simulated tables of {glue:text}`n` x {glue:text}`p`.
#
# The bound's *slack* is all that it takes off the candidates' own errors: the gaps $G$ and the cross terms $C$.
# The controls are three bounds that a slip in the proof or the code could give.
# One keeps a tenth of the slack, and one keeps none, which amounts to trusting the interpolated solutions.
# The third keeps only the diagonal terms of {prf:ref}`thm-cv-lower-bound`, and so is right at every station but not between them.

# %%
small = small_fits(n, p, draws, seed, l1_ratio=[0.5, 1], rtol=rtol)
wide = {}
for loss, fits in small.items():
    wide[loss] = audit_cells(fits, [(1.0,), (0.5,)], cell_probes, seed)

# %% tags=["hide-input"]
bound = Claim(
    "cv-lower-bound",
    "The proven bound lies under the exact cross-validation error at every penalty of the range.",
    "At random penalties, the bound over an independent solver's error is at most 1.",
    at_most=1,
)
for loss, ratios in wide.items():
    bound.check(ratios[PROVEN], f"wide cells, {loss}")
for version in WRONG:
    bound.control(max(ratios[version] for ratios in wide.values()), version)
rows = [
    {"loss": loss.replace("poisson", "Poisson")} | {k: f"{x:.3f}" for k, x in ratios.items()}
    for loss, ratios in wide.items()
]
glue_table("wide", rows)

# %% [markdown]
# The table has a row for each loss, and a column for the proven bound and for each control.
# Each entry is the largest ratio of that bound to the exact error, so a value above 1 shows that the bound is false.
#
# ```{glue:md} wide
# :format: myst
# ```
#
# We also probe finished searches on larger tables, at {glue:text}`probes` random penalties of each curve.

# %%
diabetes, leukemia = load_diabetes(), load_leukemia(leukemia_file)

# %% tags=["hide-input"]
problems = [
    ("squared", SafeElasticNetCV, diabetes, l1_ratios),
    ("Poisson", SafePoissonCV, simulate("poisson", 100, 50, seed), 1),
    ("multinomial", SafeLogisticCV, simulate("multinomial", 100, 50, seed), 1),
]
if wide_tables:
    problems += [("logistic", SafeLogisticCV, leukemia, mix) for mix in (1, 0.5)]
rows, fits = [], [(f"squared, {gasoline.name}", model, gasoline)]
for loss, kind, data, mix in problems:
    fit = kind(cv=shuffled_folds(data, seed), l1_ratio=mix, rtol=rtol)
    fits.append((f"{loss}, {data.name}", fit.fit(data.X, data.y), data))
for name, fit, data in fits:
    bound.check(audit(fit, data, probes, seed).bound, f"{name}, ratio {fit.l1_ratio}")
    rows.append({"fit": name, "`l1_ratio`": fit.l1_ratio, **summary(fit)})
glue_table("fits", rows)

# %% [markdown]
# Each row of the table is one of these searches, named by its loss and its data.
# In a certified search, the proven lower bound is within `rtol` of the least error found.
#
# ```{glue:md} fits
# :format: myst
# ```
#
# ## Is the choice as good as it claims?
#
# At the default tolerance, almost any sensible search finds a good enough penalty even without a proof, so a check at that tolerance would test nothing.
# We therefore search the small simulated tables again with `rtol` = {glue:text}`tight:g`.
# The independent solver looks for the least error on a grid of its own, and zooms in on its best point.
# The chosen penalty's exact error must be within `rtol` of the least that it sees.
# The control runs the same search with no slack in the bound, so that it stops too soon.
# A search with a tenth of the slack usually still finds the minimum, so only the check on wide cells above exposes that mistake.

# %% tags=["hide-input"]
certificate = Claim(
    "cv-certificate",
    "A certified fit is within `rtol` of the least cross-validation error, over all its curves.",
    "The chosen penalty's exact error exceeds an independent search's by a share of at most `rtol`.",
    at_most=tight,
)
excess = {loss: excess_errors(fits, rtol=tight) for loss, fits in small.items()}
for loss, (proven, _) in excess.items():
    certificate.check(proven, loss)
certificate.control(max(trusting for _, trusting in excess.values()), "no slack")

# %% [markdown]
# ## The cost, beside a safe grid
#
# The safe validation grid of Part II, {prf:ref}`thm-validation-control`, also yields a certificate, for one hold-out split.
# We run it with bilateral steps and with each penalty's own $\mu$, which both make the grid smaller.
# We give both methods the same split, the same Elastic Net and the same three decades of penalties.
# The grid's tolerance `eps_v` is on the norm of the validation residual, so we set it to the change in that norm that would change the best squared error by the share `rtol`.
# We do not solve these grids: their sizes are the estimates that `validation_path` reports when it refuses a grid as too large.

# %%
tables = (leukemia, gasoline, diabetes) if wide_tables else (diabetes,)
counts = [solve_counts(d, r, seed) for d in tables for r in rtols]

# %% tags=["hide-input"]
glue_table("counts", counts)

# %% [markdown]
# The table gives the number of penalties that each method needs, for each data set and tolerance.
#
# ```{glue:md} counts
# :format: myst
# ```
#
# Branch and bound is counted in nodes, and a node usually takes two solves, one plain and one augmented.
# Even so, it needs far fewer solves than the grid, for two reasons.
# First, the grid promises more: it bounds the error from above and below at every penalty, while branch and bound only rules out errors below the level.
# Second, branch and bound interpolates between two solutions, while the grid uses one solution for a whole interval.
# On a smooth part of the path, the error of interpolating is of the order of the squared width of the interval, and the error of using one solution is of the order of the width itself.
#
# ## What to take away
#
# - Adding the validation rows at a small weight raises the least objective by at most that weight times the validation error. Weak duality turns this into a bound that includes the solver's error.
# - The dual value is concave in everything at once, which carries the bound from solved penalties to all those between them.
# - Only convexity is used, so one proof serves every loss. {ref}`several_parameters` applies it to two parameters, and {ref}`certificate_worth` says what a certificate does not mean.
#
# ## Exercises
#
# **1.**
# Let $x_\tau$ minimise $P + \tau E$, and let $B(\tau) = [\min (P + \tau E) - \min P] / \tau$ be the bound with exact solves.
# Prove that $B$ does not rise with $\tau$, and that $E(x_\tau) \le B(\tau) \le E(\hat x)$.
# Why does the search not simply take the smallest $\tau$ that it can?
#
# ```{admonition} Solution
# :class: dropdown
#
# The function $V(\tau) = \min (P + \tau E)$ is a minimum of affine functions of $\tau$, so it is concave.
# $B(\tau)$ is the slope of its chord from 0 to $\tau$, and such slopes of a concave function do not rise.
# Next, $V(\tau) = P(x_\tau) + \tau E(x_\tau)$ and $P(x_\tau) \ge V(0)$, which gives the first inequality.
# The second is {prf:ref}`thm-augmented` with $D = V(\tau)$ and $x = \hat x$.
#
# So a smaller $\tau$ is better at the node itself.
# But the cross terms and the solvers' gaps are divided by $\tau$, so it needs narrower cells and more accurate solves.
# ```
#
# **2.**
# Run `stopwise run certified_cv -p rtol 1e-3`.
# Does a certificate ten times as tight take ten times as many solves?
#
# ```{admonition} Solution
# :class: dropdown
#
# No.
# Compare the column "solves" in the table of finished searches with the one on this page: most searches take less than twice as many solves, and none takes three times as many.
# The gap between a cell's bound and the true error shrinks quickly with the cell's width, and only the cells near the minimum have to be split.
# ```
