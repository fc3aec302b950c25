# %% [markdown]
# (speed)=
# # How fast it is
#
# Both papers are about saving computation.
# This page asks whether the package saves any, beside the best libraries for the same models, which we call its peers.
# It shows the saved results of `make bench`, so building the book times nothing here.
#
# A *ratio* is the time of the fastest peer on an input, divided by our time.
# A ratio of 3 means that we are three times as fast, and a ratio under 1 means that we lose.
# The word "over" marks a lower bound: the peer was stopped before it had finished.
# Each summary table gives the number of inputs, the geometric mean of the ratios on them, and the worst ratio with its input.

# %% tags=["parameters"]
results_file = ""  # another run's results; by default data/benchmark.json

# %% tags=["hide-input"]
from stopwise.plotting import glue_figure, glue_table, glue_values
from stopwise.studies.chapters import speed

bench = speed.Benchmark(results_file)
glmnet = bench.races.query("job == 'default-lasso' and peer == 'glmnet'").error_ratio
glue_values(glmnet_least=glmnet.min(), glmnet_most=glmnet.max())
omp = bench.of("omp")
glue_values(omp_difference=(omp.ours_residual / omp.theirs_residual - 1).abs().max())
glue_values(**bench.saved["machine"], dates=bench.dates())
glue_values(versions=", ".join(f"{name} {v}" for name, v in bench.saved["versions"].items()))

# %% [markdown]
# ## Defaults against defaults
#
# In the first race, each library is called as a user would call it.
# The peers are glmnet's `cv.glmnet`, adelie's `cv_grpnet`, and the cross-validated estimators of scikit-learn and celer.
# We fix only the five folds and `l1_ratio`, and each library chooses its own range of penalties.
# They therefore do different amounts of work: adelie, for example, goes down only to a tenth of the largest penalty.

# %% tags=["remove-input"]
glue_table("defaults", bench.summary(*speed.DEFAULTS))
glue_figure("defaults_figure", speed.plot_ratios(bench.by_model(*speed.DEFAULTS)))

# %% [markdown]
# ```{glue:md} defaults
# :format: myst
# ```
#
# ```{glue:figure} defaults_figure
# :name: fig-speed-defaults
# :alt: Three panels of speed ratios under default settings, for the Lasso, the Elastic Net and logistic regression, with one row for each input.
#
# The ratio on each input, when every library uses its defaults.
# In the shaded region the peer wins.
# ```
#
# ## Equal ranges
#
# In the second race, everyone solves the same problem, from $\alpha_{\max}$ down to a thousandth of it.
# The peers solve 100 penalties, and we must prove our result over the whole range.

# %% tags=["remove-input"]
glue_table("equal", bench.summary(*speed.EQUAL_RANGES))
glue_figure("equal_figure", speed.plot_ratios(bench.by_model(*speed.EQUAL_RANGES)))

# %% [markdown]
# ```{glue:md} equal
# :format: myst
# ```
#
# ```{glue:figure} equal_figure
# :name: fig-speed
# :alt: Three panels of speed ratios on equal ranges, for the Lasso, the Elastic Net and logistic regression, with one row for each input.
#
# The ratio on each input, when all search the same range of penalties.
# In the shaded region the peer wins.
# ```
#
# The next models run on equal ranges too, but against glmnet alone.
# The first three have `l1_ratio=1`.
# In the last, we certify the Elastic Net with `l1_ratio_range=(0.1, 1)`, and glmnet tries seven evenly spaced ratios.

# %% tags=["remove-input"]
glue_table("further", bench.summary(*speed.AGAINST_GLMNET))

# %% [markdown]
# ```{glue:md} further
# :format: myst
# ```
#
# ## Paths
#
# To race `safe_path`, we first let the fastest peer compute its Lasso path.
# `grid_error` proves how accurate that path is, and `safe_path` must then reach the same accuracy.
#
# `omp_path` runs against scikit-learn alone, and both should end with the same residual.
# With six digits saved, the largest relative difference between the two is {glue:text}`omp_difference:g`.

# %% tags=["remove-input"]
glue_table("paths", bench.summary(*speed.PATHS))

# %% [markdown]
# ```{glue:md} paths
# :format: myst
# ```
#
# ## Where we lose
#
# This table lists every race that a peer won.

# %% tags=["remove-input"]
glue_table("losses", bench.losses())

# %% [markdown]
# ```{glue:md} losses
# :format: myst
# ```
#
# Under the defaults, our Lasso loses mostly to adelie, which stops at a tenth of the largest penalty.
# That is less work, but it can miss the best penalty.
#
# When the classes are nearly separable, as in golub, the logistic error keeps falling, and we follow it down to a millionth of the largest penalty.
# The peers stop much sooner, with a higher error.
#
# Equal ranges are hardest for us when the model at the smallest penalty has many hundreds of columns.
# The peers stop there with a rough solution, but a certificate has to prove that this end of the range is not the best.
# The exact Lasso also visits every kink, which is a penalty where a column enters or leaves.
# A model of $k$ columns takes about $k$ kinks to reach, and each costs $k^2$ operations, even if `X` is sparse.
# The Poisson model suffers most, because it solves large models almost exactly at that end.
#
# A range of `l1_ratio` needs hundreds of solves to cover both parameters, so it often takes longer than glmnet's seven paths.
#
# The multinomial race has three classes.
# Part of each step grows with the cube of the number of classes, so with ten or more glmnet can be faster.
#
# `safe_path` gains least where a whole path takes a few milliseconds, since Python's overhead is then most of the time.
# On a tall table, it and scikit-learn both spend their time on one Gram matrix.
#
# A second thread helps scikit-learn's OMP more than ours, which has serial work between its passes.
# It also slows some peers down, so a ratio can rise with two threads although we are no faster.
#
# ## Is the answer as good?
#
# A library can save time by giving a worse answer.
# The table therefore divides our cross-validation error by that of the fastest peer, on the same folds, and a value under 1 is in our favour.
# The last two columns say how exactly the final model was solved.
# They give its duality gap as a share of the empty model's objective, and are empty where that was not measured.

# %% tags=["remove-input"]
glue_table("accuracy", bench.accuracy(*speed.DEFAULTS, *speed.EQUAL_RANGES, *speed.AGAINST_GLMNET))

# %% [markdown]
# ```{glue:md} accuracy
# :format: myst
# ```
#
# A peer can report a lower error than our proven minimum, because an unfinished solve is a different model.
# Under the defaults there is a second reason: the libraries scale the columns and the ridge term in different ways.
# We and glmnet scale the columns again in each fold, while scikit-learn and celer use them as they are given.
# That changes the model, and either way can give the lower error.
# Against glmnet alone, the default Lasso's error is between {glue:text}`glmnet_least:.3f` and {glue:text}`glmnet_most:.3f` times the peer's.
#
# ## All the times

# %% tags=["remove-input"]
glue_table("defaults_times", bench.times(*speed.DEFAULTS))
glue_table("equal_times", bench.times(*speed.EQUAL_RANGES))
glue_table("further_times", bench.times(*speed.AGAINST_GLMNET))
glue_table("paths_times", bench.times(*speed.PATHS))
glue_table("other_times", bench.times(*speed.OTHERS, every_peer=True))

# %% [markdown]
# ````{dropdown} Defaults against defaults
# ```{glue:md} defaults_times
# :format: myst
# ```
# ````
#
# ````{dropdown} Equal ranges
# ```{glue:md} equal_times
# :format: myst
# ```
# ````
#
# ````{dropdown} Further models, against glmnet
# ```{glue:md} further_times
# :format: myst
# ```
# ````
#
# ````{dropdown} Paths
# ```{glue:md} paths_times
# :format: myst
# ```
# ````
#
# ````{dropdown} The other estimators and functions
# ```{glue:md} other_times
# :format: myst
# ```
#
# `EarlyStoppedOMP` and its peers follow different rules, so they return different models.
# ````
#
# ## What was skipped
#
# Not every job runs on every input, and each mean above covers only the inputs that its job ran on.
# In particular, the race on equal ranges leaves out the largest inputs, where a full proof is most costly for us too.

# %% tags=["remove-input"]
glue_table("skipped", bench.skipped())

# %% [markdown]
# ````{dropdown} Every input that a job skipped, and why
# ```{glue:md} skipped
# :format: myst
# ```
# ````
#
# ## OMP in passes over X
#
# Textbook OMP multiplies the residual by all of `X` at every step, and the speed of memory limits that product.
# We serve several likely steps with one pass.
# The last column divides the time of the whole path by that of one plain product `y @ X`.
# For the textbook method, that figure would be at least the number of steps.

# %% tags=["remove-input"]
glue_table("passes", bench.passes())

# %% [markdown]
# ```{glue:md} passes
# :format: myst
# ```
#
# Our figure is above the number of passes that we make, because a pass that serves many steps does more arithmetic than a plain one.
# The smallest `X` fits in the processor's cache, so a plain pass is very cheap there, and little is gained by saving one.
#
# ## Growth and memory
#
# These are default fits to independent Gaussian columns, on one thread.
# The first table gives milliseconds for one shape, then for ten times the rows, and then for ten times the columns.

# %% tags=["remove-input"]
glue_table("growth", bench.by_shape("growth", "seconds", unit=1e-3))

# %% [markdown]
# ```{glue:md} growth
# :format: myst
# ```
#
# The second table shows how far a fit raises the peak resident memory, as a multiple of the size of `X`.

# %% tags=["remove-input"]
glue_table("memory", bench.by_shape("memory", "share"))

# %% [markdown]
# ```{glue:md} memory
# :format: myst
# ```
#
# ## The first fit, and the command
#
# Numba compiles each kernel the first time that it is needed, and keeps the result on disk.
# The table gives the seconds that a new Python process needs to fit a table of 100 x 300, the first time ever and at any later time.
# Its last column subtracts the time of importing scikit-learn from the later figure.

# %% tags=["remove-input"]
glue_table("start", bench.start_up())

# %% [markdown]
# ```{glue:md} start
# :format: myst
# ```
#
# `stopwise analyze` reads a CSV file, fits each of its models on several splits, and writes a report.
# Its time includes starting Python and a notebook, with the kernels already compiled.

# %% tags=["remove-input"]
glue_table("reports", bench.reports())

# %% [markdown]
# ```{glue:md} reports
# :format: myst
# ```
#
# ## Method
#
# The results are dated {glue:text}`dates`.
# They come from a virtual machine that shares its host, where the time of one job can vary by a third from minute to minute.
# Its processor is {glue:text}`processor`, with {glue:text}`cores` cores, under {glue:text}`system`, Python {glue:text}`python` and {glue:text}`blas`.
# The ratios depend on the processor, so yours may differ.
# The peers that are written for Python run on an older one, because adelie and celer have no build for ours.
# The versions are {glue:text}`versions`.
#
# - **The data.** The response and all dense columns are standardised beforehand. For two classes, we split the response at its median, unless it is binary already. For three classes, we cut it into thirds, with ties broken at random. Counts are drawn with a mean that grows with the response. `l1_ratio` is 0.5 for the Elastic Net and logistic regression.
# - **The folds.** Everyone gets the five folds of our `cv=None`. adelie's `cv_grpnet` takes no folds, so its rows are arranged such that its own folds are these, or nearly so if ours differ in size.
# - **The peers** use their default tolerances, and on equal ranges their early exits from the path are turned off. They get `X` in column order, which suits them, and we get NumPy's default row order. The times of both sides include the final refit, and our fit must be certified.
# - **Taking turns.** Each library has its own process, which is warmed up first and frozen outside its turn. We run first, and then the peers, with the likeliest winner in front. A short job is repeated in turns with the fastest peer, and we report the medians. A long job runs once.
# - **Stopping a peer.** A peer is stopped once it is clearly behind another peer, or far behind us. Its time is then a lower bound, and a ratio uses the least of all times and bounds, so stopping a peer never raises a ratio. The limits are in `benchmarks/race.py`.
# - **Threads.** Each side may use one thread, and then two, through BLAS or its own option.
# - **Held-out inputs.** The code was profiled on other simulated seeds than those shown, although some of the shapes were used in profiling too. The real tables are too few to hold out.
#
# The package ships diabetes, golub and gasoline.
# Any other real table above is the full leukemia table {cite:p}`golub1999`, or comes from an R package: colon (datamicroarray), congress109 (textir), eyedata (flare), riboflavin (hdi) and wheat (BGLR).
#
# ## Measuring it yourself
#
# This needs a clone of the repository, since the site's source archive has no benchmarks.
# `make bench` installs the Python peers in `.peers/` and takes about a quarter of an hour.
# It uses glmnet if R has it, and otherwise says that glmnet is left out.
# It replaces `data/benchmark.json` and saves after each race, so `ARGS=--resume` continues an interrupted run.
# `ARGS="--data FOLDER"` adds your own `.npz` tables, and `--jobs`, `--inputs` and `--threads` choose a part of the run.
# Such a run is merged into the saved results if they come from the same machine.
# Otherwise, add `--fresh` to replace them, or `--out FILE` to write another file.
#
# ## Exercise
#
# Time `omp_path` on your machine:
#
# ```console
# make bench ARGS="--jobs omp --threads 1 --out mine.json"
# stopwise run speed -p results_file mine.json
# ```
#
# Compare the table under "Paths" with the one here.
# Why should the ratio of `omp_path` depend on the machine?
#
# ```{admonition} Solution
# :class: dropdown
#
# `omp_path` does extra arithmetic in order to read `X` fewer times.
# It therefore gains most on a machine whose processor is fast compared with its memory, and on an `X` that is too large for the cache.
# ```
