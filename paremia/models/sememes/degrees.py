"""The degree of compositionality, from 0 (an idiom) to 3 (just the sum of its words)."""

from collections.abc import Iterable

import numpy as np


def degree(own: Iterable[str], constituents: Iterable[Iterable[str]]) -> int:
    """The paper's rule, on an expression's own sememes and the union of its constituents'.

    3: they are equal. 2: its own are a proper subset. 1: they overlap otherwise. 0: they are disjoint.
    """
    sememes, union = set(own), {name for names in constituents for name in names}
    if not sememes & union:
        return 0
    return 1 + (sememes <= union) + (sememes == union)


def expected_degrees(probabilities: np.ndarray, union: np.ndarray) -> np.ndarray:
    """The rule's mean over each expression's possible sets of sememes, taking sememes as independent.

    `union` flags the constituents' sememes. An expression has at least one sememe, so the empty set is left out.
    """
    present = np.clip(probabilities, 1e-6, 1 - 1e-6)
    log_absent = np.log1p(-present)
    none_inside = np.exp((log_absent * union).sum(1, dtype=np.float64))
    none_outside = np.exp((log_absent * ~union).sum(1, dtype=np.float64))
    all_inside = np.exp((np.log(present) * union).sum(1, dtype=np.float64))
    total = (1 - none_inside) * (1 + none_outside) + all_inside * none_outside
    return np.where(union.any(1), total / (1 - none_inside * none_outside), np.nan)
