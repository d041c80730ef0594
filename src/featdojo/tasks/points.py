"""The rule for points, for one score or for an array of them."""

from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from featdojo.tasks.storage import Array

Merit = TypeVar("Merit", float, "Array")


def points_between(merit: Merit, zero: Merit | float, full: Merit | float) -> Merit:
    """From 0 at `zero` to 100 at `full`, and no further. All three are `Metric.merit`s.

    If `full` is no better than `zero`, whoever reaches `zero` gets 100.
    """
    gain: Any = merit - zero
    span: Any = full - zero
    reached, between = (gain >= span) & (gain >= 0), (gain > 0) & (gain < span)
    points: Merit = 100.0 * reached + between * gain / (span + (span == 0)) * 100
    return points
