"""A page of families, with the links inside them and between them."""

from collections.abc import Iterator

import numpy as np

from paremia.engine.collection import Collection
from paremia.engine.matching import Matches
from paremia.errors import NotFoundError
from paremia.web import answers
from paremia.web.requests import FamilyPage

_MEMBERS = 40
_NEIGHBOURS = 5


def family_numbers(collection: Collection, matches: Matches, contains: str | None) -> np.ndarray:
    """Largest family first."""
    numbers = matches.family_of
    if contains:
        ids = {statement.id for statement in collection.statements(contains=contains)}
        numbers = numbers[np.array([member.id in ids for member in matches.members], bool)]
    return np.unique(numbers[numbers > 0])


def families(collection: Collection, matches: Matches, page: FamilyPage) -> answers.Families:
    numbers = family_numbers(collection, matches, page.contains)
    shown = numbers[page.offset : page.offset + page.limit]
    sides = matches.family_of[matches.ends]
    on_page = np.isin(sides, shown)
    bridges: dict[tuple[int, int], float] = {}
    for place in np.flatnonzero(on_page.all(axis=1) & (sides[:, 0] != sides[:, 1])):
        bridges.setdefault((int(sides[place].min()), int(sides[place].max())), float(matches.scores[place]))
    touching = np.flatnonzero(on_page.any(axis=1))
    return answers.Families(
        total=len(numbers),
        families=[
            _family(collection, matches, n, touching[(sides[touching] == n).any(axis=1)]) for n in shown.tolist()
        ],
        bridges=[answers.Bridge(a=a, b=b, score=score) for (a, b), score in bridges.items()],
    )


def _family(collection: Collection, matches: Matches, number: int, pairs: np.ndarray) -> answers.Family:
    """`pairs` are the places of those with at least one end in the family."""
    is_inside = (matches.family_of[matches.ends[pairs]] == number).all(axis=1)
    inside = pairs[is_inside]
    places, ends = np.unique(matches.ends[inside].ravel(), return_inverse=True)
    strength = np.bincount(ends, np.repeat(matches.scores[inside], 2))
    kept = places[np.argsort(-strength, kind="stable")[:_MEMBERS]]
    links = inside[np.isin(matches.ends[inside], kept).all(axis=1)]
    neighbours: dict[int, answers.Neighbour] = {}
    for place in pairs[~is_inside]:
        own, other = sorted(matches.ends[place].tolist(), key=lambda end: bool(matches.family_of[end] != number))
        if len(neighbours) == _NEIGHBOURS:
            break
        if other not in neighbours:
            neighbours[other] = answers.Neighbour(
                member=matches.members[own].id,
                id=matches.members[other].id,
                text=matches.members[other].text,
                score=matches.scores[place],
                family=int(matches.family_of[other]) or None,
            )
    return answers.Family(
        number=number,
        size=len(places),
        members=list(_remaining(collection, [matches.members[place].id for place in kept])),
        links=[answers.Link.model_validate(matches[place]) for place in links.tolist()],
        neighbours=list(neighbours.values()),
    )


def _remaining(collection: Collection, ids: list[str]) -> Iterator[answers.Statement]:
    for id in ids:
        try:
            yield answers.Statement.model_validate(collection.show(id))
        except NotFoundError:  # deleted since the match
            continue
