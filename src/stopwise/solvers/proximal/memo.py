"""The weighted products of columns, kept for as long as the curvature stays the same."""

from typing import NamedTuple

import numpy as np

from stopwise._compiled import inner
from stopwise._numeric import ZERO, Floats, Indices
from stopwise.solvers.proximal.classes import lower
from stopwise.solvers.proximal.columns import add, dot_four
from stopwise.solvers.proximal.quadratic import Quadratic


class Memo(NamedTuple):
    """The products of the columns ``members[:size[0]]``, in the lower triangle of ``gram``.

    ``slots`` inverts ``members``; any other entry of it is stale. Outside kernels, each array has
    one more leading axis, for several memos.
    """

    gram: Floats
    members: Indices
    slots: Indices
    size: Indices

    @classmethod
    def empty(cls, count: int, p: int) -> Memo:
        """Return so many memos for p columns, with no space yet."""
        members, slots, size = (np.zeros((count, width), dtype=np.intp) for width in (0, p, 1))
        return cls(np.empty((count, 0, 0)), members, slots, size)

    def grown(self, capacity: int) -> Memo:
        """Return the same memos, with space for so many columns each."""
        gram = np.empty((len(self.size), capacity + 3, capacity))  # rows are written in fours
        members = np.zeros((len(self.size), capacity), dtype=np.intp)
        for m, (size,) in enumerate(self.size):
            gram[m, :size, :size] = self.gram[m, :size, :size]
            members[m, :size] = self.members[m, :size]
        return Memo(gram, members, self.slots, self.size)


@inner
def unknown(memo: Memo, j: int) -> bool:
    """Say whether column j is missing from the memo."""
    return memo.slots[j] >= memo.size[0] or memo.members[memo.slots[j]] != j


@inner
def remembered(memo: Memo, i: int, j: int) -> float:
    """Return the product of two columns of the memo."""
    a, b = memo.slots[i], memo.slots[j]
    return memo.gram[a, b] if b < a else memo.gram[b, a]


@inner
def remember(memo: Memo, model: Quadratic, wanted: Indices, weighted: Floats) -> None:
    """Make the memo hold some coordinates, and start it afresh if they do not fit."""
    gram, members, slots, size = memo
    missing = 0
    for t in wanted:
        missing += unknown(memo, model.ids[t])
    if size[0] + missing > len(members):
        size[0] = 0
    old = size[0]
    for t in wanted:
        j = model.ids[t]
        if unknown(memo, j):
            members[size[0]], slots[j] = j, size[0]
            size[0] += 1
    for first in range(old, size[0], 4):
        last = first + 4 if first + 4 < size[0] else size[0]
        for s in range(first, last):
            vector = weighted[s - first]
            for i in range(len(vector)):
                vector[i] = 0.0
            add(model.columns, members[s], 1.0, vector)
            for i in range(len(vector)):
                vector[i] *= model.curvature[i]
            lower(model.columns, vector)
        for s in range(last):
            products = dot_four(model.columns, members[s], weighted, ZERO)
            for r in range(4):
                gram[first + r, s] = products[r]
