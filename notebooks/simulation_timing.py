# %% [markdown]
# (simulation_timing)=
# # What the five methods cost
#
# {ref}`The previous chapter <simulation_study>` compared the accuracy of five methods.
# The reason to stop early is to save time, so how much does it save, once the noise estimate is paid for?

# %% tags=["parameters"]
n = 1000
p = 1000
steps = 200  # the long path, for HDAIC
runs = 6  # samples, which take the six signals in turn
seed = 0

# %% tags=["hide-input"]
import platform

import sklearn

from stopwise.plotting import METHODS, glue_table, glue_values
from stopwise.studies.chapters.simulation_timing import time_methods
from stopwise.studies.simulation import COMPARED, Study

glue_values(n=n, p=p, steps=steps, runs=runs, sklearn=sklearn.__version__)
glue_values(machine=f"{platform.system()} on {platform.machine()}")

# %% [markdown]
# We draw {glue:text}`runs` samples of {glue:text}`n` rows and {glue:text}`p` columns, taking the six signals in turn.
# Each method runs alone, on one thread, and from scratch, so its time includes its noise estimate.
# Compilation is not counted.
# The stopping rules are those of `EarlyStoppedOMP`, and HDAIC computes a path of {glue:text}`steps` steps.
# The Lasso is scikit-learn's `LassoCV` (version {glue:text}`sklearn`), with five folds and its default grid.
# Its warnings that some solves did not converge are not shown.

# %%
times = time_methods(Study(n, p, steps), runs=runs, seed=seed)

# %% tags=["hide-input"]
# Table 1 of the talk, in seconds.
published = dict(zip(COMPARED, [19.8, 32.0, 49.6, 411.6, 164.3], strict=True))
mean = times.groupby("method").mean()
relative = mean["seconds"] / mean.at["true-noise", "seconds"]
rows = [
    {
        "method": METHODS[name].label,
        "our time (ms)": 1000 * mean.at[name, "seconds"],
        "ours, relative": relative[name],
        "published time (s)": f"{seconds:.1f}",
        "published, relative": seconds / published["true-noise"],
    }
    for name, seconds in published.items()
]
glue_table("times", rows)
glue_values(
    two_step_steps=mean.at["two-step", "steps"],
    hdaic=relative["hdaic"] / relative["two-step"],
    lasso=relative["lasso-cv"] / relative["two-step"],
)

# %% [markdown]
# The table has one row for each method.
# "Our time" is the mean time of one fit, measured in this build ({glue:text}`machine`).
# Each relative column divides the times on its left by the time in the first row.
#
# ```{glue:md} times
# :format: myst
# ```
#
# The published times are Table 1 of Stankewitz's talk on this work {cite:p}`stankewitz2024` at AIP 2023 in Göttingen.
# They come from other code on another machine, and the slide gives neither the number of fits nor the length of HDAIC's path.
# Only the relative columns can be compared, and only roughly.
#
# The two-step rule computes {glue:text}`two_step_steps:.0f` steps on average.
# HDAIC takes {glue:text}`hdaic:.1f` times as long as the two-step rule, and `LassoCV` takes {glue:text}`lasso:.0f` times as long.
#
# ## What to take away
#
# - The noise estimate is a real part of the cost. The discrepancy rule takes longer when it estimates the noise than when it is given the true level, even though it stops sooner.
# - How much time early stopping saves over HDAIC depends on the length of HDAIC's path, which must be chosen before one knows where the best step lies.
# - `LassoCV` solves five paths down to a thousandth of the largest penalty, far below the penalty that it chooses here. With a shorter range or a faster solver, the Lasso would be less far behind.
#
# ## Exercise
#
# Suppose that we knew in advance that 60 steps are enough for most of these signals.
# How much of HDAIC's cost would be left?
#
# ```console
# stopwise run simulation_timing -p steps 60
# ```
#
# ```{admonition} Solution
# :class: dropdown
#
# Compare the rows "HDAIC" and "two-step" of the table.
# HDAIC now takes less time than the two-step rule, since its path is short and it needs no noise estimate.
# The merit of early stopping is that we do not have to know in advance how many steps are enough.
# ```
