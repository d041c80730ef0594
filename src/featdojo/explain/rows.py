"""Features with their labels and weights, and seeded subsamples of them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featdojo.tasks.storage import Array


@dataclass(frozen=True)
class Rows:
    X: Array
    y: Array
    weights: Array | None = None

    def __len__(self) -> int:
        return len(self.y)

    def columns(self, chosen: Any) -> "Rows":
        return replace(self, X=self.X[:, chosen])

    def take(self, chosen: Array) -> "Rows":
        weights = None if self.weights is None else self.weights[chosen]
        return Rows(self.X[chosen], self.y[chosen], weights)

    def column(self, index: int) -> Array:
        return self.X[:, index].astype(np.float64)

    def sample(self, size: int, *, by_class: bool) -> "Rows":
        """At most `size` rows. By class, every class stays and keeps its share."""
        if size >= len(self):
            return self
        turn = np.random.default_rng(0).permutation(len(self)) / len(self)
        for label in np.unique(self.y) if by_class else ():
            members = self.y == label
            turn[members] = turn[members].argsort().argsort() / members.sum()
        chosen = np.sort(np.argsort(turn, kind="stable")[: max(size, (turn == 0).sum())])
        return self.take(chosen)
