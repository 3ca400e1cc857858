"""The inner loops of a search, written once.

Loading Numba costs more than one query does. So a process's first query runs these functions as they stand, and
later ones run them compiled. Sums of bytes are exact, so both give the same scores to the last bit.

A `terms` table has one line for each pair of vectors that a score compares: where the stored vector starts in its
row, where the query's starts, and their size. Rows of pattern p use the lines `bounds[p]` to `bounds[p + 1]`.
"""

import heapq
import math

import numpy as np

_AHEAD = 6


def products(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """a·b and a·a, for two vectors of bytes."""
    wide = a.astype(np.float64)
    return wide @ b, wide @ wide


def transform(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """A vector through a matrix of bytes."""
    return matrix @ vector


def prefetch(values: np.ndarray, start: int, end: int) -> None:
    """Ask for memory that will be read soon. It does nothing until compiled."""


def cosine(stored: np.ndarray, query: np.ndarray, term: np.ndarray, query_square: float) -> float:
    dot, square = products(stored[term[0] : term[0] + term[2]], query[term[1] : term[1] + term[2]])
    return dot / math.sqrt(max(square * query_square, 1.0))


def best_rows(
    codes: np.ndarray,
    starts: np.ndarray,
    patterns: np.ndarray,
    ranks: np.ndarray,
    eligible: np.ndarray,
    terms: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    query: np.ndarray,
    candidates: np.ndarray,
    k: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The k best eligible candidates by exact score, then by rank: their rows, scores, and each term's cosine."""
    squares = np.empty(len(terms))
    for line in range(len(terms)):
        vector = query[terms[line, 1] : terms[line, 1] + terms[line, 2]]
        squares[line] = products(vector, vector)[0]
    rows = np.empty(len(candidates), np.int64)
    count = 0
    for row in candidates:
        if row >= 0 and eligible[row]:
            prefetch(starts, row, row + 1)
            prefetch(patterns, row, row + 1)
            rows[count] = row
            count += 1
    heap = [(-math.inf, 0, -1)]
    for place in range(count):
        if place + _AHEAD < count:
            coming = rows[place + _AHEAD]
            first, end = bounds[patterns[coming]], bounds[patterns[coming] + 1]
            for line in range(first, end):
                if weights[line]:
                    prefetch(codes, starts[coming] + terms[line, 0], starts[coming] + terms[line, 0] + terms[line, 2])
        row = rows[place]
        first, end = bounds[patterns[row]], bounds[patterns[row] + 1]
        score = 0.0
        for line in range(first, end):
            if weights[line]:
                score += weights[line] * cosine(codes[starts[row] :], query, terms[line], squares[line])
        if first < end and len(heap) < k:
            heapq.heappush(heap, (score, -ranks[row], row))
        elif first < end and score >= heap[0][0]:
            heapq.heappushpop(heap, (score, -ranks[row], row))
    if heap[0][2] < 0:
        heapq.heappop(heap)
    found, scores = np.empty(len(heap), np.int64), np.empty(len(heap))
    cosines = np.zeros((len(heap), (bounds[1:] - bounds[:-1]).max()))
    for place in range(len(heap) - 1, -1, -1):
        scores[place], _, row = heapq.heappop(heap)
        found[place] = row
        first, end = bounds[patterns[row]], bounds[patterns[row] + 1]
        for line in range(first, end):
            cosines[place, line - first] = cosine(codes[starts[row] :], query, terms[line], squares[line])
    return found, scores, cosines
