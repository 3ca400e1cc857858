"""Learns p and the weights from verdicts: accepted pairs should outscore rejected ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from paremia.engine.explaining import parts_of
from paremia.engine.options import Scoring
from paremia.engine.scoring import Formula, named_weights
from paremia.engine.snapshot import Snapshot
from paremia.engine.verdicts import Verdict
from paremia.errors import InputError
from paremia.indexes.segment import Layout
from paremia.indexes.store import Transaction
from paremia.statements import TYPES

_FEWEST = 5
_FOLDS = 5
_CONTESTS = 20_000
Vectors = Callable[[str], tuple[Layout, np.ndarray]]


@dataclass(frozen=True)
class Tuning:
    """`before` and `after` are how often an accepted pair outscores a rejected one, on verdicts kept from the fit."""

    p: float
    weights: dict[str, float]
    accepted: int
    rejected: int
    before: float
    after: float


def tune(transaction: Transaction, snapshot: Snapshot, verdicts: Sequence[Verdict]) -> Tuning:
    def vectors(id: str) -> tuple[Layout, np.ndarray]:
        shelf, row, _ = snapshot.locate(transaction, id)
        return shelf.segment.vector(row)

    return tuned(snapshot, vectors, verdicts)


def tuned(snapshot: Snapshot, vectors: Vectors, verdicts: Sequence[Verdict]) -> Tuning:
    models = list(snapshot.settings.fingerprints)
    pairs, labels, cosines = _examples(snapshot, vectors, verdicts, models)
    if min(labels.sum(), (~labels).sum()) < _FEWEST:
        raise InputError(
            f"Tuning needs at least {_FEWEST} accepted and {_FEWEST} rejected pairs whose statements have not changed. "
            f"There are {labels.sum()} and {(~labels).sum()}."
        )
    named = named_weights(snapshot.settings, Scoring())
    start = np.log(np.maximum([named[name] for name in (*models, *TYPES)], 1e-3))
    random = np.random.default_rng(0)
    # The verdicts on one statement stay in one fold, or the fit would have seen what it is tested on.
    fold = np.unique([a for a, _ in pairs], return_inverse=True)[1]
    fold = random.permutation(fold.max() + 1)[fold] % _FOLDS if fold.max() >= _FOLDS else np.arange(len(pairs)) % _FOLDS
    held_out = np.zeros(len(pairs))
    for number in range(_FOLDS):
        taught = np.flatnonzero(fold != number)
        learned = _fit(cosines, _contests(pairs, labels, taught, random), start)
        held_out[fold == number] = _scores(cosines, learned)[fold == number]
    contests = _contests(pairs, labels, np.arange(len(pairs)), random)
    learned = np.exp(_fit(cosines, contests, start))
    by_model, by_type = learned[: len(models)] / learned[: len(models)].sum(), learned[len(models) :]
    weights = dict(zip((*models, *TYPES), np.round([*by_model, *(by_type / by_type.mean())], 3).tolist(), strict=True))
    p = float(by_model[models.index("wikiri")] / sum(by_model[models.index(name)] for name in ("wikiri", "word2vec")))
    if len(models) == 2:
        weights = {type: weights[type] for type in TYPES}
    before, after = (float(np.mean(s[contests[0]] > s[contests[1]])) for s in (_scores(cosines, start), held_out))
    return Tuning(round(p, 3), weights, int(labels.sum()), int((~labels).sum()), before, after)


def _examples(
    snapshot: Snapshot, vectors: Vectors, verdicts: Iterable[Verdict], models: list[str]
) -> tuple[list[tuple[str, str]], np.ndarray, np.ndarray]:
    """The pairs on which most reviewers agree, whether they were accepted, and their cosines by model and type."""
    votes: dict[frozenset[str], int] = defaultdict(int)
    ordered: dict[frozenset[str], tuple[str, str]] = {}
    for verdict in verdicts:
        if verdict.status == "current" and verdict.relation != "opposite":
            votes[ends := frozenset((verdict.a, verdict.b))] += {"accept": 1, "reject": -1}.get(verdict.verdict, 0)
            ordered.setdefault(ends, (verdict.a, verdict.b))
    formula = Formula({(model, type): 1.0 for model in models for type in TYPES}, snapshot.manifest.languages, ())
    pairs, labels, cosines = [], [], []
    for ends, vote in votes.items():
        (a_layout, a_codes), (b_layout, b_codes) = map(vectors, ordered[ends])
        if vote and (parts := parts_of(formula.terms(a_layout, b_layout), a_codes, b_codes)):
            pairs.append(ordered[ends])
            labels.append(vote > 0)
            cosines.append(np.full((len(models), len(TYPES)), np.nan))
            for part in parts:
                cosines[-1][models.index(part.model), TYPES.index(part.type)] = part.cosine
    return pairs, np.array(labels, bool), np.array(cosines)


def _contests(
    pairs: list[tuple[str, str]], labels: np.ndarray, among: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Accepted against rejected pairs. Those that share a statement rank one list of hits, so they are preferred."""
    sides: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for place in among.tolist():
        for id in pairs[place]:
            sides[id][not labels[place]].append(place)
    contests = [(won, lost) for accepted, rejected in sides.values() for won in accepted[:30] for lost in rejected[:30]]
    accepted, rejected = among[labels[among]], among[~labels[among]]
    if len(contests) < len(among) / 2 and len(accepted) and len(rejected):
        contests += zip(random.choice(accepted, 4 * len(among)), random.choice(rejected, 4 * len(among)), strict=True)
    return random.permutation(np.array(contests, np.int64).reshape(-1, 2))[:_CONTESTS].T


def _scores(cosines: np.ndarray, log_weights: np.ndarray) -> np.ndarray:
    models = cosines.shape[1]
    weights = np.exp(log_weights[:models, None] + log_weights[None, models:])
    shared = ~np.isnan(cosines)
    scale = np.sqrt((shared * weights).sum(axis=(1, 2)) * (shared.any(axis=0) * weights).sum())
    return np.nansum(cosines * weights, axis=(1, 2)) / scale


def _fit(cosines: np.ndarray, contests: np.ndarray, start: np.ndarray) -> np.ndarray:
    """A logistic loss on score differences, with a pull towards the present weights that fades as verdicts add up."""
    from scipy.optimize import minimize

    if not contests.size:
        return start
    evidence = min(len(np.unique(side)) for side in contests)

    def loss(guess: np.ndarray) -> float:
        scores = _scores(cosines, guess[1:])
        margins = np.exp(guess[0]) * (scores[contests[0]] - scores[contests[1]])
        return np.logaddexp(0, -margins).mean() + 0.5 * np.sum((guess[1:] - start) ** 2) / evidence

    bounds = [(1.0, 5.0), *((value - 5, value + 5) for value in start)]
    return minimize(loss, np.array([3.0, *start]), method="L-BFGS-B", bounds=bounds).x[1:]
