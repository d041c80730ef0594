"""Advice from a study's numbers. Each rule yields a finding when it applies.

Weights order them: 90 and up for what changes how to read all the rest, 70 to 89 for a change
that a what-if proved, 40 to 69 for a diagnosis, and less for what is merely good to know.
"""

from dataclasses import replace

from featdojo.explain.findings import columns, fit, scores
from featdojo.explain.findings.finding import Finding
from featdojo.explain.study import Study
from featdojo.text import listed

_RULES = (
    fit.no_signal,
    columns.staircase,
    columns.too_many,
    columns.unscaled,
    fit.overfitting,
    fit.underfitting,
    columns.in_step,
    columns.decoy,
    fit.weak_class,
    columns.dead_weight,
    columns.mainstay,
    fit.errors,
)


def findings(study: Study) -> list[Finding]:
    """The most useful first, and the strongest one of each kind only. Three at least."""
    found = [*scores.change(study), *scores.standing(study), *scores.noise(study)]
    for position, part in enumerate(study.features):
        levels = listed([level.name for level in part.dataset.levels])
        whose = f"Level {levels}: " if len(study.features) > 1 else ""
        found += [
            replace(one, title=whose + one.title, section=f"{one.section}-{position}")
            for rule in _RULES
            for one in rule(part)
        ]
    strongest: dict[str, Finding] = {}
    for finding in sorted(found, key=lambda one: -one.weight):
        strongest.setdefault(finding.kind, finding)
    return list(strongest.values())
