"""A piece of advice, and the phrases that several rules use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from featdojo.explain.study import FeatureStudy, LevelStudy
from featdojo.text import listed


@dataclass(frozen=True)
class Finding:
    kind: str
    weight: float
    title: str
    evidence: str
    advice: str
    section: str  # the part of the page that shows it


Found = Iterator[Finding]


def who(part: FeatureStudy, one: LevelStudy, article: str = "the") -> str:
    return f"{article} {one.level.name} model" if len(part.levels) > 1 else f"{article} model"


def quoted(part: FeatureStudy, columns: Sequence[int]) -> str:
    return listed([f'"{part.dataset.names[column]}"' for column in columns])


def guesses(part: FeatureStudy, level: LevelStudy) -> bool:
    return min(map(part.dataset.skill, level.interval)) <= 1e-9
