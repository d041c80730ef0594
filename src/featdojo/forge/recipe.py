"""What one task is made of, and how it is drawn from the catalogue."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from featdojo.forge.entries import Entry, Idea, Rng, draw_idea
from featdojo.forge.kinds import Kind, Story, kinds

Item = TypeVar("Item")
Leaning = Literal["high", "low", "middling"]


class Grade(NamedTuple):
    """What a difficulty means."""

    mixes: tuple[tuple[int, int], ...]  # how many quantities and disguises
    features: int
    blind_points: int  # the most that a task-blind recipe may earn
    middling: float  # the chance that a quantity is best in the middle, which defeats linear fits
    # The share of samples that escape every disguise. Without any, no step but the last would pay.
    clean: tuple[float, float]
    needs_study: bool = False  # of the data: a quantity must fail with a guess at its parameters


GRADES = {
    "easy": Grade(((1, 0),), 6, 100, 0.15, (1, 1)),
    "medium": Grade(((1, 1), (1, 1), (1, 1), (2, 0)), 4, 70, 0.3, (0.35, 0.55)),
    "olympiad": Grade(((2, 2),), 2, 25, 0.5, (0.16, 0.28), needs_study=True),
}


class Rule(NamedTuple):
    """How the label follows from the quantities `a` and `b`, once they are on one scale."""

    quantities: int
    formula: str
    clue: str
    answer: str


ALONE = Rule(1, "a", "one thing decides it.", "Nothing else matters.")
SUM = Rule(
    2,
    "a + {weight} * b",
    "two things decide it, and one can make up for the other.",
    "In the plane of the two numbers the boundary slants, and the trees need a staircase. "
    "A feature that combines the two can still add a little.",
)
BOTH = Rule(
    2,
    "np.minimum(a, b)",
    'two things decide it, and "{yes}" takes both.',
    "It takes both: each number has to pass a test of its own.",
)
RULES = (ALONE, SUM, BOTH)


@dataclass(frozen=True)
class Recipe:
    difficulty: str
    kind: Kind
    story: Story
    quantities: tuple[Idea, ...]
    disguises: tuple[Idea, ...]  # in the order in which they are undone
    shares: tuple[float, ...]  # of the samples, for each disguise
    rule: Rule
    leanings: tuple[Leaning, ...]  # for each quantity: the values that speak for class 1
    weight: float
    number: int  # in the title, by which a history tells tasks apart
    data_seed: int

    @property
    def ideas(self) -> tuple[Idea, ...]:
        return self.quantities + self.disguises

    @property
    def ladders(self) -> list[tuple[Idea, ...]]:
        """The orders in which the ideas may be found. A repair pays only after a measurement."""
        first, second, repairs = self.quantities[:1], self.quantities[1:], self.disguises
        turns = range(len(repairs), -1, -1) if second else [0]
        return [first + repairs[:at] + second + repairs[at:] for at in turns]

    @property
    def title(self) -> str:
        return f"{self.story.title} (no. {self.number})"

    @property
    def name(self) -> str:
        return f"{self.story.name}_{self.number}"

    def say(self, text: str) -> str:
        no, yes = self.story.classes
        return text.format(no=no, yes=yes, **self.story.vocabulary)


def draw_recipe(
    difficulty: str, lead: Entry, kind_name: str, entries: Sequence[Entry], rng: Rng
) -> Recipe:
    """A recipe with the entry `lead` in it. It may well be unfit."""
    kind, grade = kinds()[kind_name], GRADES[difficulty]
    story = pick(kind.stories, rng)
    measured, hidden = pick([mix for mix in grade.mixes if mix[lead.is_disguise]], rng)
    rule = pick([rule for rule in RULES if rule.quantities == measured], rng)
    others = [entry for entry in entries if kind_name in entry.kinds and entry is not lead]
    order = [lead, *(others[at] for at in rng.permutation(len(others)))]

    def ideas(is_disguise: bool, count: int) -> tuple[Idea, ...]:
        chosen = [entry for entry in order if entry.is_disguise == is_disguise][:count]
        return tuple(draw_idea(chosen[at], story.vocabulary, rng) for at in rng.permutation(count))

    def leaning(idea: Idea) -> Leaning:
        # Two in a sum would make a diamond, which the shallow tree cannot draw.
        may_be = idea.entry.middling and (rule != SUM or idea is quantities[0])
        if may_be and rng.random() < grade.middling:
            return "middling"
        return "high" if rng.random() < 0.5 else "low"

    quantities = ideas(False, measured)
    return Recipe(
        difficulty,
        kind,
        story,
        quantities,
        disguises=ideas(True, hidden),
        shares=tuple(
            round(1 - rng.uniform(*grade.clean) ** (1 / hidden), 2) for _ in range(hidden)
        ),
        rule=rule,
        leanings=tuple(map(leaning, quantities)),
        weight=round(rng.uniform(0.7, 1.3), 2),
        number=int(rng.integers(100_000, 1_000_000)),
        data_seed=int(rng.integers(2**63)),
    )


def pick(items: Sequence[Item], rng: Rng) -> Item:
    return items[int(rng.integers(len(items)))]
