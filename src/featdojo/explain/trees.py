"""Reading any fitted scikit-learn tree: its nodes, its rules and the path of a sample."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from featdojo.errors import FeatdojoError
from featdojo.explain.impurity import CRITERIA
from featdojo.explain.wording import number, short_names, told_apart


@dataclass(frozen=True)
class Node:
    index: int
    samples: int
    impurity: float
    counts: tuple[float, ...]  # per class, weighted as in training; none in a regression tree
    value: float  # the position of the predicted class, or the predicted number
    answer: str
    children: tuple[int, ...]  # none in a leaf; else the "yes" child and the "no" child
    column: int
    threshold: float  # infinite where the question is only whether the value is missing
    missing_goes_left: bool


@dataclass(frozen=True)
class Rule:
    conditions: tuple[str, ...]
    leaf: Node

    def __str__(self) -> str:
        condition = f"if {' and '.join(self.conditions)}" if self.conditions else "always"
        return f"{condition}: {self.leaf.answer}"


@dataclass(frozen=True)
class Step:
    node: Node
    reason: str  # such as "petal width is 1.9, which is > 1.75"; empty at the leaf


class Tree:
    """A fitted tree in the user's names. `gappy` columns had missing values in training."""

    def __init__(
        self,
        model: Any,
        names: Sequence[str] | None = None,
        classes: Sequence[str] | None = None,
        gappy: Collection[int] = (),
    ) -> None:
        if not hasattr(model, "tree_"):
            raise FeatdojoError(
                "This needs a fitted decision tree. Call `.fit(X, y)` first, and from a forest "
                "take one tree: `forest.estimators_[0]`."
            )
        self.model, self.gappy, self._tree = model, gappy, model.tree_
        unnamed = [f"column {index}" for index in range(model.n_features_in_)]
        own = getattr(model, "feature_names_in_", unnamed)
        self.names = short_names(own if names is None else names)
        self.classes = short_names(getattr(model, "classes_", ()) if classes is None else classes)
        if len(self.names) != len(unnamed):
            raise FeatdojoError(
                f"The tree has {len(unnamed)} columns, but {len(self.names)} names."
            )
        self.depth, self.leaves = int(model.get_depth()), int(model.get_n_leaves())
        self.criterion = CRITERIA.get(model.criterion, "impurity")

    def node(self, index: int = 0) -> Node:
        tree, counts = self._tree, np.zeros(0)
        value = tree.value[index, 0]
        if self.classes:
            counts = (value * tree.weighted_n_node_samples[index]).round(1)
        children = int(tree.children_left[index]), int(tree.children_right[index])
        return Node(
            index=index,
            samples=int(tree.n_node_samples[index]),
            impurity=max(0.0, float(tree.impurity[index])),
            counts=tuple(counts.tolist()),
            value=int(value.argmax()) if self.classes else float(value[0]),
            answer=self.classes[value.argmax()] if self.classes else number(value[0], 5),
            children=children if children[0] > 0 else (),
            column=int(tree.feature[index]),
            threshold=float(tree.threshold[index]),
            missing_goes_left=bool(tree.missing_go_to_left[index]),
        )

    def question(self, node: Node) -> str:
        """What must be true of a sample for it to go to the "yes" child."""
        return self._condition([(node, True)])

    def rules(self, limit: int | None = None) -> list[Rule]:
        """One rule per leaf, from left to right; with a `limit`, those of the largest leaves."""
        leaves = np.flatnonzero(self._tree.children_left < 0)
        if limit is not None and len(leaves) > limit:
            leaves = leaves[np.argsort(-self._tree.n_node_samples[leaves], kind="stable")[:limit]]
        parents = np.zeros(self._tree.node_count + 1, dtype=int)  # the spare one takes leaves' -1
        for children in (self._tree.children_left, self._tree.children_right):
            parents[children] = np.arange(self._tree.node_count)
        return [Rule(tuple(self._conditions(i, parents)), self.node(i)) for i in leaves.tolist()]

    def path(self, sample: ArrayLike) -> list[Step]:
        """The nodes that one row passes, from the root to its leaf."""
        row = np.asarray(sample, dtype=np.float32).ravel()
        steps, node = [], self.node()
        while node.children:
            value = float(row[node.column])
            left = node.missing_goes_left if np.isnan(value) else value <= node.threshold
            steps.append(Step(node, self._reason(node, value, left)))
            node = self.node(node.children[not left])
        return [*steps, Step(node, "")]

    def _reason(self, node: Node, value: float, left: bool) -> str:
        name = self.names[node.column]
        if np.isinf(node.threshold):
            return f"{name} is {'missing' if np.isnan(value) else 'not missing'}"
        if np.isnan(value):
            question = f"{name} ≤ {number(node.threshold)}"
            return f'{name} is missing, which counts as {"yes" if left else "no"} to "{question}?"'
        shown, threshold = told_apart(value, node.threshold)
        return f"{name} is {shown}, which is {'≤' if left else '>'} {threshold}"

    def _conditions(self, index: int, parents: Any) -> Iterator[str]:
        turns = []
        while index:
            parent = self.node(int(parents[index]))
            turns.append((parent, parent.children[0] == index))
            index = parent.index
        for column in dict.fromkeys(node.column for node, _ in reversed(turns)):
            yield self._condition([turn for turn in turns if turn[0].column == column])

    def _condition(self, turns: Sequence[tuple[Node, bool]]) -> str:
        """All that these turns, each left or not, say about their one column."""
        column = turns[0][0].column
        name = self.names[column]
        low = max((node.threshold for node, left in turns if not left), default=-np.inf)
        high = min((node.threshold for node, left in turns if left), default=np.inf)
        if low >= high:
            return f"{name} is missing"
        if np.isinf(low) and np.isinf(high):
            return f"{name} is not missing"
        above, below = told_apart(low, high)
        text = f"{above} < {name} ≤ {below}"
        if np.isinf(low) or np.isinf(high):
            text = f"{name} ≤ {below}" if np.isinf(low) else f"{name} > {above}"
        with_missing = all(node.missing_goes_left == left for node, left in turns)
        return f"{text} (or missing)" if with_missing and column in self.gappy else text
