"""Everything that a network reads about some pairs, served a batch at a time."""

from collections.abc import Iterator

import numpy as np

from paremia.models.sememes.network import Arrays, Network
from paremia.models.sememes.ops import NumpyOps
from paremia.models.sememes.pairs import Pairs
from paremia.models.sememes.precedents import Precedents
from paremia.progress import Progress, silent

_BATCH = 256


class Inputs:
    def __init__(self, pairs: Pairs, precedents: Precedents | None, progress: Progress = silent) -> None:
        self.pairs = pairs
        self._precedents = precedents
        self._evidence = precedents.evidence(pairs, progress) if precedents else {}

    def batch(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        batch = self.pairs.batch(rows) | {name: values[rows] for name, values in self._evidence.items()}
        if self._precedents:
            numbers = batch.pop("precedents")
            batch |= {"own_vectors": self._precedents.own_vectors[numbers], "has_vector": (numbers >= 0).view(np.uint8)}
            roles = batch.pop("roles")
            has, offered = roles & 1, (roles > 1).view(np.uint8)
            batch |= {"has": has, "offered": offered, "inherits": has & offered}
        return batch

    def run(self, network: Network, weights: Arrays, with_logits: bool) -> tuple[np.ndarray, np.ndarray | None]:
        """The network's vectors and logits on NumPy, one row an expression."""
        outputs = [network.forward(NumpyOps(), weights, batch, with_logits) for batch in self._batches()]
        vectors = self.pairs.mean_over_cuts(np.concatenate([output.vectors for output in outputs]))
        logits = [output.logits for output in outputs if output.logits is not None]
        return vectors, self.pairs.mean_over_cuts(np.concatenate(logits)) if logits else None

    def _batches(self) -> Iterator[dict[str, np.ndarray]]:
        for start in range(0, len(self.pairs), _BATCH):
            batch = self.batch(np.arange(start, min(start + _BATCH, len(self.pairs))))
            yield {name: x.astype(np.float32) if x.itemsize == 1 else x for name, x in batch.items()}
