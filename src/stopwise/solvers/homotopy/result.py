"""A Lasso path in the user's units."""

from dataclasses import dataclass, field

import numpy as np

from stopwise._numeric import Floats
from stopwise.design.inputs import check_number
from stopwise.design.view import LinearMap
from stopwise.solvers.homotopy.path import Stretch


@dataclass(frozen=True)
class LassoPath:
    """The Lasso solution at every alpha of a range.

    Attributes
    ----------
    alphas : ndarray
        The kinks in decreasing order, from the first one, followed by the low end of the range.

    Examples
    --------
    >>> from stopwise import lasso_path
    >>> from stopwise.datasets import load_diabetes
    >>> data = load_diabetes().standardized()
    >>> path = lasso_path(data.X, data.y)
    >>> path.alphas[:3].round(1).tolist()
    [45.2, 42.3, 21.5]
    >>> data.feature_names[path.coef(30.0) != 0].tolist()
    ['bmi', 's5']
    """

    alphas: Floats
    _stretches: list[Stretch] = field(repr=False)
    _fixed: Floats = field(repr=False)
    _map: LinearMap = field(repr=False)

    @classmethod
    def of(
        cls, alpha_max: float, stretches: list[Stretch], fixed: Floats, way_back: LinearMap
    ) -> LassoPath:
        """Join consecutive stretches.

        :meta private:
        """
        alphas = np.concatenate([[alpha_max], *(stretch.alphas[1:] for stretch in stretches)])
        return cls(alphas, stretches, fixed, way_back)

    def coef(self, alpha: float) -> Floats:
        """Return the coefficients at alpha, of shape (p,), in the units of X and y."""
        return self._model(alpha)[0]

    def intercept(self, alpha: float) -> float:
        """Return the intercept at alpha."""
        return self._model(alpha)[1]

    def _model(self, alpha: float) -> tuple[Floats, float]:
        low = self.alphas[-1]
        alpha = max(check_number(alpha, "alpha", low * (1 - 1e-9), closed="[)"), low)
        if alpha >= self.alphas[0]:
            return self._map.restore(np.empty(0, dtype=np.intp), np.empty(0), self._fixed)
        stretch = next(s for s in self._stretches if s.alphas[-1] <= alpha)
        return self._map.restore(stretch.columns, stretch.at(alpha), self._fixed)
