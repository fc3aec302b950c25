# %% [markdown]
# (population_risk)=
# # Stopping adapts to the sparsity
#
# The oracle inequality compares the stop with the best step, on the rows that we have seen.
# How well does the stopped fit predict a new row?
# The best possible answer depends on how sparse the signal is, which nobody knows.
# We prove that the error of the discrepancy rule nevertheless shrinks at the right rate, provided that its estimate of the noise level is good enough.
# A rule that does so without knowing the sparsity is said to *adapt* to it.

# %% tags=["parameters"]
gammas = [1.25, 2, 3]
variances = [0.0625, 0.25, 1, 4]  # values of sigma^2
supports = [8, 16, 32]  # values of s
sizes = [250, 500, 1000, 2000]  # values of n
widths = [400, 3200, 25600]  # values of p
c_tau = 1.5  # in units of sigma^2
runs = 36
sparse_runs = 80  # the risk of a sparse signal varies more from run to run
seed = 0

# %% tags=["hide-input"]
import pandas as pd

from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.adaptation import (
    BLIND,
    Decaying,
    Discrepancy,
    Planned,
    Sparse,
    Told,
    grid,
    stopped_risks,
)
from stopwise.studies.chapters.population_risk import median_decomposition, plot_balance
from stopwise.studies.checks import Claim
from stopwise.studies.exponents import Sweep, exponent_rows
from stopwise.studies.figures import plot_ratios
from stopwise.studies.models import Model

glue_values(runs=runs, sparse_runs=sparse_runs, c_tau=c_tau)
glue_values(smallest=min(sizes), largest=max(sizes), narrowest=min(widths), widest=max(widths))
glue_values(slow=min(gammas), fast=max(gammas), gap=1 / (2 * min(gammas)) - 1 / (2 * max(gammas)))

# %% [markdown]
# ## Two risks
#
# The *population risk* is the mean squared distance between the fit and the true signal at a fresh row $X_1$, with the fit held fixed.
# Write $\lVert g \rVert_{L^2}^2 = \mathbb{E}\, g(X_1)^2$, and $\Pi_m$ for the projection in this norm onto the columns chosen in $m$ steps.
# By Pythagoras' theorem the risk splits into a bias and a stochastic error:
#
# $$
# \begin{aligned}
# \lVert \hat F^{(m)} - f^* \rVert_{L^2}^2 &= B_m^2 + S_m, \\
# B_m^2 &= \lVert (I - \Pi_m) f^* \rVert_{L^2}^2, \\
# S_m &= \lVert \hat F^{(m)} - \Pi_m f^* \rVert_{L^2}^2.
# \end{aligned}
# $$ (eq-population-decomposition)
#
# This is the counterpart of the split {eq}`eq-empirical-decomposition` of the empirical risk into $b_m^2$ and $s_m$.
# As a shorthand, we call the squared bias $B_m^2$ the bias.
# In a simulation we know the covariance matrix $\Gamma$ of a row, so we need no test set: the risk of coefficients $\beta$ is $(\beta - \beta^*)^\top \Gamma (\beta - \beta^*)$.
#
# ## Assumptions
#
# The pairs of a row and its noise term are independent and identically distributed.
# Given the design, the noise terms are centred and subgaussian with parameter $\bar\sigma^2 > 0$, as in {prf:ref}`asm-subgaussian-errors`.
# We let $n, p \to \infty$ with
#
# $$
# L = \frac{\log p}{n} \to 0.
# $$
#
# The other three assumptions follow the talk on {cite:t}`stankewitz2024`.
# Their constants $\rho$, $c_\lambda$, $\gamma$ and $C_\gamma$ do not change with $n$.
# Assumption A2 says that few columns matter: either few coefficients are nonzero, or the coefficients decay quickly once they are sorted by size.
# We write $\beta^*_J$ for the coefficients of the columns in a set $J$.
#
# ```{prf:assumption} A2, a sparse signal (Sparse)
# :label: asm-sparse
#
# One of the following holds.
#
# 1. $\beta^*$ is *$s$-sparse* for some $s \ge 1$: it has at most $s$ nonzero entries, and $s L \to 0$.
# 2. $\beta^*$ is *$\gamma$-sparse* for some $\gamma \ge 1$: every set $J$ of columns has
#
#    $$
#    \lVert \beta^*_J \rVert_1 \le C_\gamma \bigl( \lVert \beta^*_J \rVert_2^2 \bigr)^{\frac{\gamma - 1}{2\gamma - 1}}.
#    $$
#
#    Also $\bar\sigma^2 L \le 1$ and $(\bar\sigma^2 L)^{-\frac{1}{2\gamma}} L \to 0$; if $\bar\sigma$ is fixed, the first holds for large $n$ and the second is automatic.
# ```
#
# The standard example of a $\gamma$-sparse signal is $\beta_j^* = j^{-\gamma}$ with $\gamma > 1$, so a larger $\gamma$ means a sparser signal.
# For $\gamma = 1$ the condition says that $\lVert \beta^* \rVert_1$ is bounded, which just fails for $j^{-1}$, whose sum grows like $\log p$.
# The talk also bounds the size of the signal and, in the $s$-sparse case, asks for $s \lVert \beta^* \rVert_1^2\, L \to 0$ and a lower bound $\underline\beta$ on the size of the nonzero coefficients.
# Our rates need none of these conditions.
# We use $\underline\beta$ only to show that OMP finds the *support*, the set of columns with nonzero coefficients.
#
# The last two assumptions say that the rows have light tails, and that no column is close to a combination of the others.
#
# ```{prf:assumption} A3, a subgaussian design (SubGD)
# :label: asm-design
#
# The columns are centred with unit variance, and for some $\rho$ and all $v \in \mathbb{R}^p$,
#
# $$
# \mathbb{E}\, e^{\langle v, X_1 \rangle} \le e^{\rho^2 \lVert v \rVert_2^2 / 2}.
# $$
# ```
#
# ```{prf:assumption} A4, no near copies among the columns (CovB)
# :label: asm-covariance
#
# The covariance satisfies
#
# $$
# \lambda_{\min}(\Gamma) \ge c_\lambda > 0.
# $$ (eq-smallest-eigenvalue)
#
# Also, the coefficients $\Gamma_{JJ}^{-1} \Gamma_{Jk}$ of a column $k \notin J$ on the columns $J$ are bounded in $\ell_1$ norm, uniformly over $k$ and $|J| \le ((\bar\sigma^2 + \rho^4)\, L)^{-1/2}$.
# ```
#
# The slides give the second half of A4 in words only.
# Our formula for it agrees with (1.13) of the preprint, which we know only {ref}`at second hand <preprint-numbers>`.
# Our proofs never use this second half, so of A4 our results need only {eq}`eq-smallest-eigenvalue`.
# By A3 no eigenvalue of $\Gamma$ exceeds $\rho^2$.
# Centred columns force $f^*$ to have mean zero, so classification is covered only once a known mean has been subtracted from $y$.
#
# Below, $x \lesssim y$ means $x \le C y$ for a constant $C$.
# This constant may depend on $\rho$, $c_\lambda$, $\gamma$, $C_\gamma$ and the numbers that a statement calls fixed.
# It does **not** depend on $n$, $p$, $s$ or $\bar\sigma$, so the noise and the support may both change with $n$.
#
# ## The rates
#
# Each step removes some bias and adds a stochastic error of about $\bar\sigma^2 L$.
# We call this the *price* of a step, and it has the factor $\log p$ because the column was picked as the best of $p$.
# An $s$-sparse signal needs a number of steps that is proportional to $s$.
# A $\gamma$-sparse one has a bias of about $m^{1 - 2\gamma}$ after $m$ steps, and further steps are worth taking until this has fallen to the stochastic error $\bar\sigma^2 m L$.
# So the two errors are comparable at the following step, which we call the *balance*:
#
# $$
# m^* = \begin{cases} C_{\mathrm{supp}}\, s & s\text{-sparse}, \\ \bigl\lceil ( \bar\sigma^2 L )^{-\frac{1}{2\gamma}} \bigr\rceil & \gamma\text{-sparse}, \end{cases}
# $$ (eq-balance)
#
# Here the whole number $C_{\mathrm{supp}}$ depends only on $\rho$ and $c_\lambda$.
# The size of the error at that step is the *rate*
#
# $$
# \mathcal{R} = \begin{cases} \bar\sigma^2 s\, L & s\text{-sparse}, \\ ( \bar\sigma^2 L )^{1 - \frac{1}{2\gamma}} & \gamma\text{-sparse}. \end{cases}
# $$ (eq-rate)
#
# The talk writes $m^*_{s, \gamma}$ and $\mathcal{R}(s, \gamma)$.
# In both cases $\mathcal{R} \le \bar\sigma^2 m^* L \lesssim \mathcal{R}$, and $m^* L \to 0$.
# The talk calls this rate optimal {cite:p}`stankewitz2024`.
# That claim is **cited, not proved** here, because we prove only upper bounds.
# The rate can be optimal only if $m^*$ is far below $p$, since least squares on all columns has a risk of order $\bar\sigma^2 p / n$.
#
# The next proposition makes this argument precise.
# The bias falls quickly, because each greedy step removes a substantial share of what is left.
# Each step adds about its price to the stochastic error, so near $m^*$ both errors are at most of the order of the rate.
#
# ```{prf:proposition} Bias and stochastic error
# :label: prop-population-bounds
#
# Under these assumptions there are constants $c_0, C > 0$ such that, with probability tending to one, all $m$ with $1 \le m \le c_0 / L$ have
#
# $$
# \begin{aligned}
# B_m^2 &\le C \mathcal{R} + D_m, \\
# S_m &\lesssim (\bar\sigma^2 + B_m^2)\, m L,
# \end{aligned}
# $$ (eq-population-bounds)
#
# where the part of the bound that decays is
#
# $$
# D_m = \begin{cases} 12 \lVert f^* \rVert_{L^2}^2\, e^{-\frac{c_\lambda m}{3s}} & s\text{-sparse}, \\ C m^{1 - 2\gamma} & \gamma\text{-sparse}. \end{cases}
# $$
#
# At $m^*$, and at any fixed whole multiple of it, the risk is $\lesssim \mathcal{R}$.
# If the signal is $s$-sparse, its nonzero coefficients are at least $\underline\beta$ in size, and $\mathcal{R} / \underline\beta^2 \to 0$, then $B_m = 0$ from step $m^*$ on.
# ```
#
# The talk credits such bounds to the theory of {cite:t}`ing2020`, and we give a complete proof below.
# The statement on the slide differs in three ways: it names no range for $m$, it has $\rho^4$ where our bound on $S_m$ has $B_m^2$, and it has no term $\mathcal{R}$ in the bound on the bias.
# That last term matters only after step $m^*$, and {numref}`fig-population-balance` shows why it is there: OMP then picks columns for their correlation with the noise, and the bias almost stops falling.
#
# Nobody can stop at $m^*$, because it depends on $s$ or $\gamma$.
# The discrepancy rule {eq}`eq-discrepancy` knows neither, and the theorem says that it attains the same rate.
# It cannot stop much too early, because a residual near the noise level leaves little room for bias.
# It cannot stop much too late, because the residual is near that level by step $m^*$, and the threshold keeps rising.
#
# ```{prf:theorem} Adaptation
# :label: thm-adaptation
#
# Under these assumptions, fix $c > 0$ and $C_{\mathrm{Noise}}$, and let $C_\tau = c\, \bar\sigma^2$.
# Suppose that with probability tending to one
#
# $$
# \bigl| \hat\sigma^2 - \lVert \varepsilon \rVert_n^2 \bigr| \le C_{\mathrm{Noise}}\, \mathcal{R}.
# $$
#
# Then, with probability tending to one, $\tau \lesssim m^*$ and
#
# $$
# \lVert \hat F^{(\tau)} - f^* \rVert_{L^2}^2 \lesssim \mathcal{R}.
# $$
# ```
#
# This is the talk's adaptation theorem, Theorem 1.8 of the {ref}`preprint <preprint-numbers>`.
# The talk has $\bar\sigma^2 + \rho^4$ in the place of $\bar\sigma^2$, both in $C_\tau$ and in the $\gamma$-sparse rate.
# That form follows from ours for a fixed $\bar\sigma$, because noise that is subgaussian with one parameter is also subgaussian with every larger one.
# The constant hidden in our bound grows like $c + 1/c$, so the theorem does not cover $C_\tau = 0$.
# The proof also holds for a $c$ that depends on the data, if it stays between two fixed positive numbers, so $\bar\sigma$ need be known only up to a constant.
#
# ## Derivation
#
# The plan is to follow one number along the path, the *excess residual*
#
# $$
# u_m = r_m^2 - \lVert \varepsilon \rVert_n^2 .
# $$
#
# This number never rises, and we will see that the risk is small when it is small.
# The rule can also observe it, up to the error of the noise estimate.
# If the path ends because no column can improve the fit, we continue it with its last fit.
#
# Only one lemma uses probability, and it describes a *good event* whose probability tends to one.
# Let $V_J$ be the span of the columns $J$ *and of $f^*$*, so that the error $\hat F^{(m)} - f^*$ lies in $V_{\hat J_m}$.
# The lemma says that, for every small set $J$, the noise is nearly orthogonal to $V_J$, and the empirical norm is close to the population norm on $V_J$.
# The second property is known as a restricted eigenvalue condition.
# In the statement, $a_m$ bounds the noise that $m$ columns can fit, and $\eta_m$ bounds the relative difference between the squared norms.
#
# ```{prf:lemma} The good event
# :label: lem-good-event
#
# Put $a_m = 4 \bar\sigma^2 (m + 1)\, L$ and $\eta_m^2 = C \rho^4 (m + 1)\, L / c_\lambda^2$, for a numerical constant $C$.
# With probability $1 - O(1/p)$, for all $m \ge 0$, $|J| \le m$ and $g \in V_J$,
#
# $$
# |\langle g, \varepsilon \rangle_n| \le \sqrt{a_m}\, \lVert g \rVert_n,
# $$ (eq-good-noise)
#
# and, as long as $\eta_m \le 1/2$,
#
# $$
# \bigl| \lVert g \rVert_n^2 - \lVert g \rVert_{L^2}^2 \bigr| \le \eta_m \lVert g \rVert_{L^2}^2.
# $$ (eq-good-design)
# ```
#
# ```{prf:proof}
# Both parts are union bounds over the at most $p^m / m!$ sets of size $m$, as in {prf:ref}`lem-noise-projection`.
#
# *Noise.* Fix the design, let $P$ project $\mathbb{R}^n$ onto $V_J$, and let $Z$ be an independent standard normal vector.
# Since $\mathbb{E}\, e^{\langle Z, w \rangle} = e^{\lVert w \rVert_2^2 / 2}$, integrating over $Z$ first, or over $\varepsilon$ first, gives
#
# $$
# \begin{aligned}
# \mathbb{E}\, e^{\lVert P\varepsilon \rVert_2^2 / (4\bar\sigma^2)}
# &= \mathbb{E}\, e^{\langle PZ, \varepsilon \rangle / (\sqrt2 \bar\sigma)} \\
# &\le \mathbb{E}\, e^{\lVert PZ \rVert_2^2 / 4} \le 2^{(m + 1)/2}.
# \end{aligned}
# $$
#
# By Markov's inequality, $\lVert P\varepsilon \rVert_n^2 > a_m$ has probability at most $(\sqrt2 / p)^{m + 1}$.
# The sum over all sets is at most $\sqrt2\, e^{\sqrt2} / p < 6/p$.
#
# *Design.* If $\lVert g \rVert_{L^2} = 1$, then $g(X_1)$ is subgaussian with parameter $\rho^2 / c_\lambda$, by A3 and {eq}`eq-smallest-eigenvalue`.
# Bernstein's inequality for its square bounds the probability of $|\lVert g \rVert_n^2 - 1| > t$ by $2 \exp(-c' n t^2 c_\lambda^2 / \rho^4)$, for $t \le 1$ and a numerical $c'$.
# The unit sphere of $V_J$ has a $1/4$-net of $9^{m + 1}$ points, and a quadratic form is at most twice its maximum on such a net.
# Take $t = \eta_m / 2$ and $C = 4 / c'$: the sum over all nets and sets is at most $18 e^9 / p$.
# ```
#
# From here on we work on this event, and argue without probability.
# We choose $c_0$ so that, for large $n$, $m \le c_0 / L$ implies $\eta_{m} \le 1/2$.
# Any fixed multiple of $m^*$ lies in this range once $n$ is large enough.
# In this range, a function $g \in V_J$ whose coefficients on all $p$ columns are $v$ has
#
# $$
# \tfrac12 c_\lambda \lVert v \rVert_2^2 \le \lVert g \rVert_n^2 \le \tfrac32 \rho^2 \lVert v \rVert_2^2 ,
# $$ (eq-restricted-eigenvalues)
#
# and every column has $\lVert x_j \rVert_n^2 \le 3/2$.
#
# The next lemma says that a fit whose residual is near the noise level is also near the truth.
# The residual could be small for another reason only if the fit had absorbed much of the noise, and on the good event $m$ columns cannot do that.
#
# ```{prf:lemma} The excess residual controls the risk
# :label: lem-excess-residual
#
# For all $m$ we have $u_m \ge -a_m$, and for $m \le c_0 / L$,
#
# $$
# \lVert \hat F^{(m)} - f^* \rVert_{L^2}^2 \le 4 u_m + 8 a_m.
# $$
# ```
#
# ```{prf:proof}
# With $g = \hat F^{(m)} - f^*$ and $x = \lVert g \rVert_n$, {eq}`eq-good-noise` gives
#
# $$
# u_m = x^2 - 2 \langle g, \varepsilon \rangle_n \ge x^2 - 2 x \sqrt{a_m}.
# $$
#
# The right side is at least $-a_m$, and at least $x^2/2 - 2 a_m$.
# By {eq}`eq-good-design`, $\lVert g \rVert_{L^2}^2 \le 2 x^2$.
# ```
#
# ### The greedy step
#
# The next lemma is the key to the argument.
# If some model fits much better than the present one, then one of its columns must be well correlated with the residual, and OMP takes a column that is at least as good.
# Write $Q(v) = \lVert y - Xv \rVert_n^2 - \lVert \varepsilon \rVert_n^2$ for the excess residual of any coefficients $v$, so that $Q(\beta^*) = 0$.
#
# ```{prf:lemma} One step gains a fair share
# :label: lem-greedy-step
#
# Let $v = \beta^*$ and $k \le c_0 / L$, or let $v$ have at most $c_0 / L - k$ nonzero entries.
# Let $v'$ be the part of $v$ outside $\hat J_k$, and suppose that $u_k > Q(v)$.
# Then $v' \ne 0$, and
#
# $$
# \begin{aligned}
# &u_k - u_{k+1} \\
# &\quad \ge \frac{\bigl( u_k - Q(v) + \frac12 c_\lambda \lVert v' \rVert_2^2 \bigr)^2}{6 \lVert v' \rVert_1^2} .
# \end{aligned}
# $$ (eq-greedy-step)
#
# If $v'$ has at most $t$ nonzero entries, the right side is at least $c_\lambda (u_k - Q(v)) / (3t)$.
# ```
#
# ```{prf:proof}
# Let $e = y - \hat F^{(k)}$, $g = Xv - \hat F^{(k)}$ and $z = \max_j |\langle e, x_j \rangle_n|$.
# The residual $e$ is orthogonal to the chosen columns, and outside them $g$ has the coefficients $v'$.
# With {eq}`eq-restricted-eigenvalues`,
#
# $$
# \begin{aligned}
# u_k - Q(v) &= 2 \langle e, g \rangle_n - \lVert g \rVert_n^2 \\
# &\le 2 z \lVert v' \rVert_1 - \tfrac12 c_\lambda \lVert v' \rVert_2^2 .
# \end{aligned}
# $$
#
# Rearranged, this is a lower bound on $z$.
# The next step gains at least $\max_j \langle e, x_j \rangle_n^2 / \lVert x_j \rVert_n^2 \ge \frac23 z^2$, which gives {eq}`eq-greedy-step`.
# For the lemma's last claim, use $(a + b)^2 \ge 4ab$ and $\lVert v' \rVert_1^2 \le t \lVert v' \rVert_2^2$.
# ```
#
# Now we apply that gain step after step.
# For an $s$-sparse signal, each step removes a fixed share of the excess residual, which therefore falls geometrically.
# For a $\gamma$-sparse signal the share shrinks as the fit improves, and the decay is a power of $m$.
#
# ```{prf:lemma} The excess residual falls fast
# :label: lem-greedy-decay
#
# Let $1 \le m \le c_0 / L$.
# An $s$-sparse signal has
#
# $$
# u_m \le \bigl( 3 \lVert f^* \rVert_{L^2}^2 + a_0 \bigr)\, e^{-c_\lambda m / (3 s)}.
# $$
#
# A $\gamma$-sparse signal has $u_m \le C m^{1 - 2\gamma}$, where $C$ depends on $\gamma$, $C_\gamma$ and $c_\lambda$.
# ```
#
# ```{prf:proof}
# We may suppose that $u_m > 0$, so that all earlier $u_k$ are positive too.
# Apply {prf:ref}`lem-greedy-step` with $v = \beta^*$.
#
# *$s$-sparse.* With $t = s$, each step multiplies $u_k$ by at most $1 - c_\lambda / (3s)$.
# By {eq}`eq-good-noise`, $u_0 \le 2 \lVert f^* \rVert_n^2 + a_0 \le 3 \lVert f^* \rVert_{L^2}^2 + a_0$.
#
# *$\gamma$-sparse.* Put $\theta = 1 / (2\gamma - 1)$ and $q = (1 - \theta) / 2$, so that A2 reads $\lVert v' \rVert_1 \le C_\gamma \lVert v' \rVert_2^{2q}$.
# Apply $a + b \ge a^{1 - q} b^q$, which follows from the weighted inequality of the arithmetic and geometric means, to $a = u_k$ and $b = \frac12 c_\lambda \lVert v' \rVert_2^2$.
# The norms of $v'$ then cancel in {eq}`eq-greedy-step`, and since $2 - 2q = 1 + \theta$,
#
# $$
# \begin{aligned}
# u_{k+1} &\le u_k (1 - \omega u_k^\theta), \\
# \omega &= \frac{(c_\lambda / 2)^{2q}}{6 C_\gamma^2} .
# \end{aligned}
# $$
#
# Since $(1 - x)^{-\theta} \ge 1 + \theta x$, each step raises $u_k^{-\theta}$ by at least $\theta\omega$.
# Hence $u_m \le (\theta \omega m)^{1 - 2\gamma}$.
# ```
#
# ### A number of steps proportional to $s$
#
# For an $s$-sparse signal, that geometric decay brings $u_m$ down to the rate after about $s \log (\lVert f^* \rVert_{L^2}^2 / \mathcal{R})$ steps.
# We want to remove the logarithm.
# It appears only because the last proof always compares the fit with the model that has the whole support.
# If a few missing coefficients carry most of the bias, a comparison with a model that adds just those few shows that the bias falls much faster.
# And the bias can fall that far only if OMP has picked their columns.
# So OMP finds true columns at a steady pace, whatever their sizes.
# A bound of this kind under restricted eigenvalues is due to {cite:t}`zhang2011`; the proof here is self-contained.
#
# ```{prf:lemma} The excess residual at the balance
# :label: lem-linear-steps
#
# Put $K = 49 \rho^2 / c_\lambda$, $A = \lceil 3 \log(2K) / c_\lambda \rceil$ and $C_{\mathrm{supp}} = 4A$.
# For large $n$, an $s$-sparse signal has $u_{m^*} \le 4 a_{m^*}$.
# So in both classes $u_{m^*} \lesssim \mathcal{R}$.
# ```
#
# ```{prf:proof}
# For a $\gamma$-sparse signal, the last claim follows from {prf:ref}`lem-greedy-decay`.
# For an $s$-sparse one, write $a = a_{m^*}$, and suppose that $u_{m^*} > 4a$.
# Then $u_m > 4a$ for all $m \le m^*$.
# The proof of {prf:ref}`lem-excess-residual` and {eq}`eq-restricted-eigenvalues` bound the sum of the squared true coefficients that step $m$ still misses by
#
# $$
# \frac{4 (u_m + 2a)}{c_\lambda} \le \frac{8 (u_m - a)}{c_\lambda} .
# $$ (eq-missing-mass)
#
# We split the path into rounds, and show that each round spends at most $4A$ steps for each true column that it finds.
#
# *The models to compare with.*
# Let a round start at a step $k$ by which OMP has found $N$ true columns, but not all of them.
# Suppose that $k \le 4AN$, which is true for the first round, where $k = 0$.
# Let $v_i$ keep the true coefficients in $\hat J_k$ and the $2^i - 1$ largest missing ones, and let $T_i$ be the sum of the squares of the rest.
# With $h = X(\beta^* - v_i)$, {eq}`eq-good-noise` and {eq}`eq-restricted-eigenvalues` give
#
# $$
# Q(v_i) \le 2 \lVert h \rVert_n^2 + a \le 3 \rho^2 T_i + a .
# $$
#
# Let $\ell \ge 1$ be the first index with $T_\ell \le T_{\ell-1} / K$.
# It exists because $T_i$ is zero in the end.
# By its choice $T_{\ell-1} > 0$, so at least $2^{\ell-1}$ true columns are missing, and $T_i \le K^{\ell - 1 - i}\, T_{\ell-1}$ for $i < \ell$.
# It follows that $k + 4A \cdot 2^{\ell-1} \le 4As = m^*$, so the round below stays where $u > 4a$.
# Each $v_i$ has at most $s$ nonzero entries, and $m^* + s \le c_0 / L$ for large $n$.
#
# *The round.*
# At its start $u_k - a \le 3 \rho^2 T_0$, because $v_0$ uses only chosen columns.
# For $i = 1, \dots, \ell$ in turn, take $2^i A$ steps and compare with $v_i$.
# By {prf:ref}`lem-greedy-step` with $t = 2^i$, they multiply any excess of $u$ over $Q(v_i)$ by at most $e^{-c_\lambda A / 3} \le \delta = 1 / (2K)$.
# So the new $u$ is at most $Q(v_i)$, or at most $(1 - \delta)\, Q(v_i)$ plus $\delta$ times the old one.
# Either way, the new $u - a$ is at most $3 \rho^2 T_i$ plus $\delta$ times the old one.
# The round ends at a step $m \le k + 4A \cdot 2^{\ell-1}$ with
#
# $$
# u_m - a \le 3 \rho^2 \sum_{i=0}^{\ell} \delta^{\ell - i}\, T_i \le \frac{6 \rho^2}{K}\, T_{\ell-1} ,
# $$
#
# because term $i$ of the sum is at most $2^{i - \ell}\, T_{\ell-1} / K$.
#
# *What the round has found.*
# By {eq}`eq-missing-mass`, the squares still missing sum to at most $\frac{48}{49} T_{\ell-1}$.
# Had the round found fewer than $2^{\ell-1}$ true columns, they would sum to at least $T_{\ell-1}$.
# So it has found at least $2^{\ell-1}$, in at most $4A \cdot 2^{\ell-1}$ steps.
#
# Thus the next round starts with $k \le 4AN$ again, and some step up to $m^*$ has the whole support.
# There $u \le Q(\beta^*) = 0$, which contradicts $u > 4a$.
# ```
#
# ### Proofs of the proposition and the theorem
#
# ```{prf:proof}
# *Of {prf:ref}`prop-population-bounds`.*
# From $m^*$ on $u_m \le u_{m^*}$, so {prf:ref}`lem-excess-residual` and {prf:ref}`lem-linear-steps` bound the risk at a fixed multiple of $m^*$ by a multiple of $\mathcal{R}$.
#
# The bias is at most the risk.
# For $m \le m^*$ we have $a_m \lesssim \mathcal{R}$, so its bound follows from {prf:ref}`lem-excess-residual` and {prf:ref}`lem-greedy-decay`.
# Beyond $m^*$ it is at most $B_{m^*}^2 \lesssim \mathcal{R}$, because more columns never raise the bias.
# A model that misses a true column has $B_m^2 \ge c_\lambda \underline\beta^2$, which gives the proposition's last claim.
#
# For $S_m$, put $h = (I - \Pi_m) f^*$, and let $\hat\Pi_m$ be the empirical projection onto the chosen columns.
# Then $\hat F^{(m)} - \Pi_m f^* = \hat\Pi_m \varepsilon + \hat\Pi_m h$.
# Any $g$ in the span of those columns is orthogonal to $h$ in $L^2$, so {eq}`eq-good-design`, applied to the sum and the difference of the two normalised functions, gives $|\langle g, h \rangle_n| \le \eta_m \lVert g \rVert_{L^2} B_m$.
# With $g = \hat\Pi_m h$ this reads $\lVert \hat\Pi_m h \rVert_n^2 \le 2 \eta_m^2 B_m^2$.
# Thus $S_m \le 4 a_m + 8 \eta_m^2 B_m^2$.
# ```
#
# ```{prf:proof}
# *Of {prf:ref}`thm-adaptation`.*
# With $\Delta = \hat\sigma^2 - \lVert \varepsilon \rVert_n^2$, the rule stops at the first $m$ with
#
# $$
# u_m \le \Delta + c\, \bar\sigma^2 m L.
# $$
#
# *Not too late.* By {prf:ref}`lem-linear-steps`, $u_m \le C_1 \mathcal{R}$ from $m^*$ on for a constant $C_1$, while $\Delta \ge -C_{\mathrm{Noise}} \mathcal{R}$.
# So the rule has stopped once also $c\, \bar\sigma^2 m L \ge (C_1 + C_{\mathrm{Noise}})\, \mathcal{R}$.
# Since $\mathcal{R} \le \bar\sigma^2 m^* L$, this gives $\tau \lesssim m^*$, and so $\bar\sigma^2 \tau L \lesssim \mathcal{R}$.
# This is the one place that needs $c > 0$.
#
# *Not too early.* At the stop, $u_\tau \le C_{\mathrm{Noise}} \mathcal{R} + c\, \bar\sigma^2 \tau L \lesssim \mathcal{R}$.
# {prf:ref}`lem-excess-residual` bounds the risk by $4 u_\tau + 8 a_\tau \lesssim \mathcal{R}$.
# ```
#
# The proof follows the empirical residual, and never compares the sample's correlations with the population's.
# That is why it needs neither the second half of A4 nor a term $\rho^4$ in the rate.
# Its constants are far from sharp: for independent normal columns $C_{\mathrm{supp}} = 56$.

# %% [markdown]
# ## The two errors in a simulation
#
# The experiments have no intercept, $p \ge n$ throughout, and a noise variance $\sigma^2 = \bar\sigma^2$.
# They draw the data from two distributions, which we call *laws*.
#
# - The *independent* law has independent standard normal columns and normal noise.
# - The *correlated* law has normal columns with $\Gamma_{jk} = 2^{-|j - k|}$, so that $\rho^2 = 3$ and $c_\lambda = 1/3$. Its noise is uniform.
#
# A *decaying* signal has $\beta_j^* = (8 / j)^\gamma / 8$, and is $\gamma$-sparse.
# We chose this scale so that the rule takes several steps even on the smallest data, because a stop after two or three steps is too coarse to show how it grows with $n$.
# A *sparse* signal has $s$ coefficients equal to 3, and the others are zero.
# We first look at the two parts of the risk for $\gamma = 2$, with normal noise for both kinds of columns.

# %%
study = {"runs": runs, "seed": seed}
beta = Decaying(2).beta(500)
models = {
    "independent": Model(500, beta),
    "correlated": Model(500, beta, design="correlated"),
}
parts = {}
for law, model in models.items():
    parts[law] = median_decomposition(model, steps=40, **study)

# %% tags=["hide-input"]
titled = {f"{law}, $j^{{-2}}$ (500 x 500)": table for law, table in parts.items()}
glue_figure("balance", plot_balance(titled))

# %% [markdown]
# ```{glue:figure} balance
# :name: fig-population-balance
# :alt: On logarithmic axes, the bias falls along a steep line and then levels off, while the stochastic error rises and crosses it. Both designs look alike.
#
# The bias falls like a power of $m$ until it meets the stochastic error, and then stalls.
# The later steps add far more error than they remove bias.
# ```
#
# ## What an experiment can test
#
# The theorem's constant is far too large to test, so we test its *exponents*: the powers of $\sigma^2$, $s$, $n$ and $\log p$ in $m^*$ and in $\mathcal{R}$.
# The theorem states only upper bounds, but for $\beta_j^* \propto j^{-\gamma}$ matching lower bounds hold too.
# Any fit with $m$ columns has a risk of at least $c_\lambda$ times the sum of the squared coefficients after the $m$th, which is of order $m^{1 - 2\gamma}$.
# So $\tau \lesssim m^*$ forces a risk $\gtrsim \mathcal{R}$, and a risk $\lesssim \mathcal{R}$ forces $\tau \gtrsim m^*$.
# We can therefore ask that the stop be proportional to $m^*$, and the risk to $\mathcal{R}$.
# The figures divide the stop by $m^*$ and the risk by $\mathcal{R}$, so a flat curve agrees with the theory.
# There, $m^*$ and $\mathcal{R}$ include a constant factor that accounts for the scale of the signal.
#
# In a *sweep* we vary one of $\sigma^2$, $s$, $n$ and $\log p$, and hold the others fixed.
# In each run we fit a line to the logarithm of the stop, or of the risk, against the logarithm of the quantity that varies.
# The points of one run share a draw of the data, but the runs are independent.
# The *fitted exponent* is the mean of the runs' slopes, and its standard error comes from their spread.
#
# **A check passes if every fitted exponent is within 0.1 of the theory's for the stop, and within 0.25 for the risk.**
# The stop is the sharper test, because the risk is noisier and changes little near its minimum.
# The theory describes the limit of large $n$, so the tolerances must also allow for a finite $n$, whose effect the standard errors do not measure.
#
# The rule has $C_\tau$ = {glue:text}`c_tau:g` $\sigma^2$; any positive multiple of $\sigma^2$ would satisfy the theorem.
# We give the rule three noise estimates that the theorem allows.
# The *exact* one is $\lVert \varepsilon \rVert_n^2$ itself, the *high* one adds half the rate, and the *low* one subtracts half the rate.
#
# As a control we use a *schedule*, which is a number of steps that depends on $n$ and $p$ but never on the data.
# Ours is the *blind stop* at $2 (n / \log p)^{1/3}$, which takes about the right number of steps here and so is hard to tell from the rule.
#
# ## Against the noise and the support
#
# At $n = p = 1000$ we vary $\sigma^2$, and then $s$.
# **No schedule can pass this check.**
# With $n$ and $p$ fixed, a schedule's stop does not move, so its exponents are exactly 0, whereas $m^*$ has the exponent $-1/(2\gamma)$ in $\sigma^2$ and 1 in $s$.
#
# We also check {prf:ref}`prop-population-bounds` by stopping at $m^*$ itself, where the risk's exponent in $\sigma^2$ must be within 0.2 of the rate's.
# The control for this check stops at $(\sigma^2 L)^{-1/2}$ whatever the signal is, which would be the balance in the worst case $\gamma = 1$.
# A smaller mistake in the exponent of $m^*$, such as $1 / (2\gamma - 1)$ for $1 / (2\gamma)$, changes the risk too little for this check to detect.
#
# In the code, `Told(shift=...)` tells the rule the true noise level plus that multiple of the rate, and `Planned` stops at a step that is given in advance.

# %%
rules = {
    "exact": Discrepancy(Told(), c_tau),
    "high": Discrepancy(Told(shift=0.5), c_tau),
    "low": Discrepancy(Told(shift=-0.5), c_tau),
}
blind = {"blind": BLIND}
planned = {
    "balance": Planned(lambda case: case.balance),
    "worst case": Planned(lambda case: case.price**-0.5),
}

# %%
decaying = [Decaying(gamma) for gamma in gammas]
cases = grid([1000], [1000], decaying, variances)
every = rules | blind | planned
table = stopped_risks(every, cases, runs=runs // 3, seed=seed)
by_variance = Sweep(table, "variance")

# %% tags=["hide-input"]
stop = Claim(
    "adaptation-stop",
    r"The discrepancy rule's stop follows $m^*$ in $\sigma^2$, $s$ and $n$, for each $\gamma$.",
    "No fitted exponent of the stop is more than 0.1 from that of $m^*$.",
    at_most=0.1,
)
risk = Claim(
    "adaptation",
    r"The discrepancy rule's risk follows the rate in $\sigma^2$, $s$ and $n$, for each $\gamma$.",
    "No fitted exponent of the population risk is more than 0.25 from that of the rate.",
    at_most=0.25,
)
stop.check(by_variance.miss("stop", *rules), "against the variance")
stop.control(by_variance.miss("stop", "blind"), "blind stop, against the variance")
risk.check(by_variance.miss("risk", *rules), "against the variance")

balance = Claim(
    "population-balance",
    "At the step $m^*$, the population risk follows the rate.",
    r"No fitted exponent of the risk in $\sigma^2$ is more than 0.2 from that of the rate.",
    at_most=0.2,
)
balance.check(by_variance.miss("risk", "balance"))
balance.control(by_variance.miss("risk", "worst case"), "the balance of gamma = 1")

# %%
sparse_study = {"runs": sparse_runs, "seed": seed}
cases = grid([1000], [1000], [Sparse(s) for s in supports])
by_s = Sweep(stopped_risks(rules | blind, cases, **sparse_study), "s")

# %% tags=["hide-input"]
stop.check(by_s.miss("stop", *rules), "against s")
stop.control(by_s.miss("stop", "blind"), "blind stop, against s")
risk.check(by_s.miss("risk", *rules), "against s")
risk.control(by_s.miss("risk", "blind"), "blind stop, against s")

curves = {"exact": "true-noise", "high": "discrepancy", "low": "discrepancy"}
figure = plot_ratios(
    by_variance, "stop", curves | {"blind": "control"}, xlabel=r"variance $\sigma^2$"
)
glue_figure("stops", figure)

# %% [markdown]
# ```{glue:figure} stops
# :name: fig-population-stops
# :alt: One panel for each rate of decay. The stop divided by the balance is flat in the noise variance for the exact, high and low estimates, and rises for the blind stop, most steeply for the slowest decay.
#
# The stop divided by the balance $m^*$, for each decaying signal.
# The ratio stays flat as the noise changes for the rule with the exact, high or low estimate, but not for the blind stop.
# Curves are medians under the independent law, and bands span the quartiles.
# ```
#
# ## Against the number of rows
#
# Now $\sigma^2 = 1$ and $p$ = {glue:text}`largest`, and $n$ runs from {glue:text}`smallest` to $p$.
# The sparse signal has $s = 6$.
# Its risk varies more from run to run, so we give it more runs on data with half as many rows and columns.
#
# No schedule can pass this check either.
# A schedule has one exponent in $n$ for all signals, while the exponents of $m^*$ for $\gamma$ = {glue:text}`slow:g` and {glue:text}`fast:g` are {glue:text}`gap:.2f` apart, which is more than twice the tolerance.
# A second control uses the discrepancy rule with a noise estimate that is 20% too high at every $n$.

# %%
wrong = blind | {"20% too high": Discrepancy(Told(factor=1.2), c_tau)}
halves = [n // 2 for n in sizes]
large = grid(sizes, [max(sizes)], decaying)
small = grid(halves, [max(halves)], [Sparse(6)])
tables = [
    stopped_risks(rules | wrong, large, **study),
    stopped_risks(rules | wrong, small, **sparse_study),
]
by_n = Sweep(pd.concat(tables), "n")

# %% tags=["hide-input"]
stop.check(by_n.miss("stop", *rules), "against n")
stop.control(by_n.only(*decaying).miss("stop", "blind"), "blind stop, decaying signals, against n")
risk.check(by_n.miss("risk", *rules), "against n")
risk.control(by_n.miss("risk", "20% too high"), "noise estimate 20% too high, against n")

figure = plot_ratios(
    by_n.only(*decaying), "risk", curves | {"20% too high": "control"}, xlabel="rows $n$"
)
glue_figure("ratios", figure)

# %% [markdown]
# ```{glue:figure} ratios
# :name: fig-population-ratios
# :alt: One panel for each rate of decay. The risk divided by the rate is roughly flat in n for the exact, high and low noise estimates, and the curve of the control climbs.
#
# The population risk divided by the rate $\mathcal{R}$, for each decaying signal.
# The ratio stays roughly flat for the three estimates that the theorem allows, and grows with $n$ if the estimate is always 20% too high.
# Curves are medians under the independent law, and bands span the quartiles.
# ```
#
# ## Against the number of columns
#
# At $n = 400$ and $C_\tau = 2\sigma^2$ we let $p$ run from {glue:text}`narrowest` to {glue:text}`widest`, which does not even double $\log p$.
# So short a range supports only a weaker claim, and **the tolerances are doubled**.
# The checks can still tell $L = \log(p) / n$ from the two controls, which are theories with $1/n$ or $\log^2(p) / n$ in its place.
# They cannot tell $\log p$ from a nearby power such as $\log^{1.2} p$.
# The decaying signals are stronger here, $\beta_j^* = 0.15\, (12 / j)^\gamma$, so that the rule takes enough steps for a fall in their number to show.
#
# For a sparse signal the bound is not always attained.
# With the exact estimate, OMP finds the large coefficients and stops, and the risk of least squares on the true support does not depend on $p$.
# The factor $\log p$ appears when the rule takes columns that were chosen for their noise.
# So for the sparse signal, with $s = 8$, we use an estimate that is below the noise level by four times the rate, which the theorem also allows.

# %%
strong = [Decaying(gamma, pivot=12, height=0.15) for gamma in (1.25, 2)]
told = {
    "exact": Discrepancy(Told(), 2),
    "low": Discrepancy(Told(shift=-4), 2),
}
cases = grid([400], widths, [*strong, Sparse(8)])
table = stopped_risks(told, cases, **study)
# Keep the low estimate for the sparse signal, and otherwise the exact one.
attained = (table.rule == "low") == (table.signal == Sparse(8).label)
by_p = Sweep(table[attained].assign(rule="exact"), "log_p")

# %% tags=["hide-input"]
for name, y, tolerance in [
    ("adaptation-stop-log-p", "stop", 0.2),
    ("adaptation-log-p", "risk", 0.5),
]:
    claim = Claim(
        name,
        rf"The discrepancy rule's {y} has the theorem's power of $\log p$.",
        rf"No fitted exponent of the {y} in $\log p$ is more than {tolerance} from the theory's.",
        at_most=tolerance,
    )
    claim.check(by_p.miss(y, "exact"))
    theory = by_p.table["balance" if y == "stop" else "rate"]
    claim.control(by_p.with_theory(1).miss(y, "exact"), "a theory without log p")
    claim.control(by_p.with_theory(theory**2).miss(y, "exact"), "a theory with log p squared")

sweeps = {"variance": by_variance, "s": by_s, "n": by_n, "log p": by_p}
glue_table("stop_exponents", exponent_rows(sweeps, "stop", "exact"))
glue_table("risk_exponents", exponent_rows(sweeps, "risk", "exact"))
glue_values(variance_runs=runs // 3)

# %% [markdown]
# ## The fitted exponents
#
# The first table gives the exponents of the stop.
# Each row is one sweep for one signal, and "against" names the quantity that varies.
# The column "theory" is the exponent of $m^*$, and the last two columns are the fitted exponents under the two laws, each with its standard error.
# All rows use the exact noise estimate, except the last, whose estimate is too low by four times the rate.
# The sweep in the variance has {glue:text}`variance_runs` runs, the sparse signal's sweeps in $s$ and $n$ have {glue:text}`sparse_runs`, and the others have {glue:text}`runs`.
#
# ```{glue:md} stop_exponents
# :format: myst
# ```
#
# The second table does the same for the population risk, and "theory" is now the exponent of the rate $\mathcal{R}$.
#
# ```{glue:md} risk_exponents
# :format: myst
# ```
#
# Against $\log p$, the decaying signals' fitted exponents are clearly smaller in size than the theory's, above all for the risk.
# One reason is that the stochastic error of a true column is about $\sigma^2 / n$, with no $\log p$.
# So not every row rejects the theory without $\log p$: the evidence against it comes from the stop of the decaying signals and from the risk of the sparse one.
#
# Some other exponents also lie several standard errors from the theory's.
# The theory describes the limit of large $n$, whereas these runs stop after only about ten steps.
# No experiment of this size could find a stray logarithm, such as $s \log s$ in the place of $s$, and none here tests a constant.
#
# ## What to take away
#
# - One rule, which knows neither $s$ nor $\gamma$, attains the rate for both kinds of sparsity. No number of steps that depends only on $n$ and $p$ does.
# - The error of the noise estimate must shrink as fast as the rate. If it stays fixed, the risk cannot fall below some level, however large $n$ is.
# - The theorem is an upper bound, and a sparse signal with large coefficients does better by a factor $\log p$.
#
# {ref}`noise_estimation` supplies an estimate that is good enough, and checks the whole procedure.
# {ref}`two_step` changes the rule so that only an estimate that is too high does harm.
#
# ## Exercises
#
# **1.** The theorem allows every $C_\tau > 0$.
# Does a larger one cost anything?
# Double it, and compare the figures with those on this page.
#
# ```console
# stopwise run population_risk --profile quick -p c_tau 3
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# Yes, it costs a constant factor in the risk, but the exponents stay the same and every check still passes.
# The rule stops while a bias of about $C_\tau \tau L$ is left, so a larger $C_\tau$ means an earlier stop and more bias.
# The curves of the exact, high and low estimates therefore move down in {numref}`fig-population-stops`, and up in {numref}`fig-population-ratios`.
# ```
#
# **2.** Let $\gamma > 1/2$ and $0 < \bar\sigma^2 L \le 1$, and let $h(m) = m^{1 - 2\gamma} + \bar\sigma^2 m L$ stand for the sum of the two errors of a $\gamma$-sparse signal.
# With $m^*$ from {eq}`eq-balance` and $\mathcal R$ from {eq}`eq-rate`, prove that $h(m) \ge \mathcal R$ for every $m \ge 1$, and that $h(m^*) \le 3 \mathcal R$.
# So balancing the two terms loses at most a factor of three.
#
# ```{admonition} Solution
# :class: dropdown
#
# Put $x = (\bar\sigma^2 L)^{-1 / (2\gamma)}$, which is at least 1.
# At $m = x$ both terms of $h$ equal $\mathcal R$.
# The first term falls with $m$, so it is at least $\mathcal R$ for $m \le x$.
# The second rises, so it is at least $\mathcal R$ for $m \ge x$.
# This proves the lower bound.
# Since $x \le m^* \le x + 1 \le 2x$, the first term at $m^*$ is at most $\mathcal R$, and the second is at most $2 \mathcal R$.
# ```
