"""Measures of sememe prediction. `gold` has one row of ones an expression, `scores` one column a sememe."""

import numpy as np
from scipy import sparse


def average_precisions(scores: np.ndarray, gold: sparse.csr_array) -> np.ndarray:
    """For each expression, the mean precision at the ranks of its gold sememes. Ties count against it."""
    precisions = np.zeros(len(scores))
    for row, values in enumerate(scores):
        wanted = np.sort(values[gold.indices[gold.indptr[row] : gold.indptr[row + 1]]])[::-1]
        if len(wanted):
            false_above = (values >= wanted[:, None]).sum(1) - (wanted >= wanted[:, None]).sum(1)
            found = np.arange(1, len(wanted) + 1)
            precisions[row] = (found / (found + false_above)).mean()
    return precisions


def counts_above(scores: np.ndarray, gold: sparse.csr_array, threshold: float) -> tuple[np.ndarray, np.ndarray]:
    """For each expression, how many sememes score above the threshold, and how many of those are gold."""
    rows, columns = gold.nonzero()
    right = np.bincount(rows, scores[rows, columns] > threshold, len(scores))
    return np.count_nonzero(scores > threshold, axis=1), right


def best_threshold(scores: np.ndarray, gold: sparse.csr_array) -> float:
    """The threshold with the best mean F1, among 40 quantiles of the gold sememes' scores."""

    def mean_f1(threshold: float) -> float:
        predicted, right = counts_above(scores, gold, threshold)
        return float((2 * right / np.maximum(predicted + np.diff(gold.indptr), 1)).mean())

    return float(max(np.quantile(scores[gold.nonzero()], np.arange(40) / 40), key=mean_f1))
