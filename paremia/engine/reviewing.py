"""Which matches a reviewer has yet to judge."""

from collections.abc import Iterable

import numpy as np

from paremia.engine.matching import Matches
from paremia.engine.verdicts import Verdict


def waiting(matches: Matches, verdicts: Iterable[Verdict]) -> np.ndarray:
    """The places of the pairs with no verdict, best first. A pair comes back if a statement has changed since."""
    places = {member.id: place for place, member in enumerate(matches.members)}
    judged = [
        places[a] * len(places) + places[b]
        for verdict in verdicts
        if verdict.status == "current" and verdict.a in places and verdict.b in places
        for a, b in ((verdict.a, verdict.b), (verdict.b, verdict.a))
    ]
    return np.flatnonzero(~np.isin(matches.ends[:, 0] * len(places) + matches.ends[:, 1], judged))
