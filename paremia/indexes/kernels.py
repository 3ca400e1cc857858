"""The inner loops of a search, written once.

Loading Numba costs more than one query does. So a process's first query runs these functions as they stand, and
later ones run them compiled. Sums of bytes are exact, so both give the same scores to the last bit.

A `terms` table has one line for each pair of vectors that a score compares: where the stored vector starts in its
row, where the query's starts, and their size. Rows of pattern p use the lines `bounds[p]` to `bounds[p + 1]`.
"""

import heapq
import math

import numpy as np

_GROUP = 16
_SPREAD = 2.0
_STEPS = np.float32(8_192)


def products(a: np.ndarray, start: int, b: np.ndarray, other_start: int, size: int) -> tuple[float, float]:
    """a·b and a·a, for two stretches of bytes."""
    wide = a[start : start + size].astype(np.float64)
    return float(wide @ b[other_start : other_start + size]), float(wide @ wide)


def transform(matrix: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Vectors of 16-bit integers through a matrix of bytes."""
    return (vectors.astype(np.float64) @ matrix.T).astype(np.float32)


def add_scaled(sums: np.ndarray, vector: np.ndarray, scale: np.float32) -> None:
    sums += vector * scale


def warm(codes: np.ndarray, firsts: np.ndarray, size: int) -> None:
    """Bring several stretches into the cache at once, so that their waits overlap. It does nothing until compiled."""


def cosine(stored: np.ndarray, start: int, query: np.ndarray, query_start: int, size: int, square: float) -> float:
    """`square` is the query's squared length."""
    dot, stored_square = products(stored, start, query, query_start, size)
    return dot / math.sqrt(max(stored_square * square, 1.0))


def folded(
    codes: np.ndarray,
    starts: np.ndarray,
    patterns: np.ndarray,
    terms: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    dimensions: int,
) -> np.ndarray:
    """For each row, its unit vectors weighted and added up at the places that the table's second column gives."""
    sums = np.zeros((len(rows), dimensions), np.float32)
    for place, row in enumerate(rows):
        for line in range(bounds[patterns[row]], bounds[patterns[row] + 1]):
            add_unit(sums[place], terms[line, 1], codes, starts[row] + terms[line, 0], terms[line, 2], weights[line])
    return sums


def add_unit(sums: np.ndarray, at: int, codes: np.ndarray, start: int, size: int, weight: float) -> None:
    scale = np.float32(weight / math.sqrt(max(products(codes, start, codes, start, size)[1], 1.0)))
    add_scaled(sums[at : at + size], codes[start : start + size], scale)


def projected(matrix: np.ndarray, scales: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Each piece of a vector, whose length is about 1, through a matrix that is held as bytes with one scale a row."""
    sums = transform(matrix, (vector * _STEPS).astype(np.int16).reshape(-1, matrix.shape[1]))
    for piece in range(len(sums)):
        sums[piece] = sums[piece] * (scales / _STEPS)
    return sums.ravel()


def nearness(query: np.ndarray, scores: np.ndarray) -> float:
    """A query's mean cosine with its five nearest partitions."""
    best = np.zeros(5, np.float32)
    for score in scores:
        if score > best[0]:
            place = 0
            while place < 4 and score > best[place + 1]:
                best[place] = best[place + 1]
                place += 1
            best[place] = score
    return max(best.mean() / math.sqrt((query * query).sum() + 1e-12), 1e-3)


def roughly_ranked(scores: np.ndarray) -> np.ndarray:
    """Places by falling score, to within a 255th of the range. Counting is many times faster than sorting."""
    high = scores.max()
    steps = ((high - scores) * (255 / (high - scores.min() + 1e-12))).astype(np.int64)
    ends, order = np.cumsum(np.bincount(steps)), np.empty(len(scores), np.int64)
    for place in range(len(scores)):
        ends[steps[place]] -= 1
        order[ends[steps[place]]] = place
    return order


def probed(
    queries: np.ndarray,
    axes: np.ndarray,
    axis_scales: np.ndarray,
    leading: np.ndarray,
    leading_scales: np.ndarray,
    centroids: np.ndarray,
    scales: np.ndarray,
    usual: float,
    breadth: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Queries on an index's axes, and the partitions to scan for each, padded with -1.

    A query of the `usual` nearness gets a share `breadth` of them. One that is near to none has its neighbours spread
    over many, and gets more.
    """
    reduced = np.empty((len(queries), queries.shape[1] // axes.shape[1] * len(axes)), np.float32)
    lists, most = np.full((len(queries), len(centroids)), -1), 0
    for place in range(len(queries)):
        reduced[place] = projected(axes, axis_scales, queries[place])
        led = projected(leading, leading_scales, reduced[place]) if len(leading) else reduced[place]
        scores = projected(centroids, scales, led)
        share = breadth * max((usual / nearness(led, scores)) ** _SPREAD, 0.5) if breadth < 1 else 1.0
        count = min(int(share * len(scores)) + 2, len(scores))
        lists[place, :count], most = roughly_ranked(scores)[:count], max(most, count)
    return reduced, np.ascontiguousarray(lists[:, :most])


def distinct(rows: np.ndarray) -> np.ndarray:
    """Rows in their order, once each, by a table with open addressing."""
    size = 1 << int(math.log2(4 * len(rows)))
    table, kept, count = np.full(size, -1), np.empty(len(rows), np.int64), 0
    for row in rows:
        slot = row & (size - 1)
        while table[slot] >= 0 and table[slot] != row:
            slot = (slot + 1) & (size - 1)
        if table[slot] != row and row >= 0:
            table[slot] = kept[count] = row
            count += 1
    return kept[:count]


def aimed(queries: np.ndarray, slots: np.ndarray, weights: np.ndarray, dimensions: int) -> np.ndarray:
    """Queries in a view's space. A slot says where a vector starts in the query and in the view, and its size."""
    sums = np.zeros((len(queries), dimensions), np.float32)
    for place in range(len(queries)):
        for line in range(len(slots)):
            add_unit(sums[place], slots[line, 1], queries[place], slots[line, 0], slots[line, 2], weights[line])
    return sums


def score_rows(
    codes: np.ndarray,
    starts: np.ndarray,
    patterns: np.ndarray,
    terms: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    query: np.ndarray,
    squares: np.ndarray,
    rows: np.ndarray,
    scores: np.ndarray,
    firsts: np.ndarray,
) -> None:
    """Adds to `scores`, one term at a time for as many rows at a time as `firsts` has room for."""
    for begin in range(0, len(scores), len(firsts)):
        group = rows[begin : min(begin + len(firsts), len(scores))]
        term, more = 0, True
        while more:
            count, size, more = 0, 0, False
            for row in group:
                line, end = bounds[patterns[row]] + term, bounds[patterns[row] + 1]
                more |= line + 1 < end
                if line < end and weights[line]:
                    firsts[count], size = starts[row] + terms[line, 0], terms[line, 2]
                    count += 1
            warm(codes, firsts[:count], size)
            for place, row in enumerate(group):
                line = bounds[patterns[row]] + term
                if line < bounds[patterns[row] + 1] and weights[line]:
                    start, at, size = starts[row] + terms[line, 0], terms[line, 1], terms[line, 2]
                    scores[begin + place] += weights[line] * cosine(codes, start, query, at, size, squares[line])
            term += 1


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
    """The k best eligible candidates by exact score, then by rank: their rows, scores, and each term's cosine.

    An eligible row has at least one term.
    """
    squares = np.empty(len(terms))
    for line in range(len(terms)):
        squares[line] = products(query, terms[line, 1], query, terms[line, 1], terms[line, 2])[0]
    rows = np.empty(len(candidates), np.int64)
    count = 0
    for row in candidates:
        if eligible[row]:
            rows[count] = row
            count += 1
    totals = np.zeros(count)
    score_rows(
        codes, starts, patterns, terms, bounds, weights, query, squares, rows, totals, np.empty(_GROUP, np.int64)
    )
    heap, least = [(-math.inf, 0, -1)], -math.inf
    for place in range(count):
        if totals[place] >= least:
            heapq.heappush(heap, (totals[place], -ranks[rows[place]], rows[place]))
            if len(heap) > k:
                heapq.heappop(heap)
                least = heap[0][0]
    if heap[0][2] < 0:
        heapq.heappop(heap)
    found, scores = np.empty(len(heap), np.int64), np.empty(len(heap))
    cosines = np.zeros((len(heap), (bounds[1:] - bounds[:-1]).max()))
    for place in range(len(heap) - 1, -1, -1):
        scores[place], _, row = heapq.heappop(heap)
        found[place] = row
        first, end = bounds[patterns[row]], bounds[patterns[row] + 1]
        for line in range(first, end):
            start = starts[row] + terms[line, 0]
            cosines[place, line - first] = cosine(codes, start, query, terms[line, 1], terms[line, 2], squares[line])
    return found, scores, cosines
