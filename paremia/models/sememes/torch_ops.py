"""The array operations of a forward pass on torch, with gradients and dropout."""

from collections.abc import Sequence

import numpy as np

from paremia.errors import require
from paremia.models.sememes.ops import Array


class TorchOps:
    """Runs on a GPU when there is one, and in bfloat16 where the hardware computes in it."""

    def __init__(self, seed: int, device: str | None = None) -> None:
        self.torch = torch = require("torch", "mwe")
        self.device = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        if self.device.type == "cuda":
            half = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            half = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
        self.dtype = torch.bfloat16 if half else torch.float32
        self._random = np.random.default_rng(seed)

    def tensor(self, array: np.ndarray) -> Array:
        """Indexes stay integers. Flags and numbers take the working precision."""
        moved = self.torch.from_numpy(array).to(self.device)
        return moved if array.dtype == np.int64 else moved.to(self.dtype)

    def tanh(self, x: Array) -> Array:
        return x.tanh()

    def exp(self, x: Array) -> Array:
        return x.exp()

    def relu(self, x: Array) -> Array:
        return x.relu()

    def softmax(self, x: Array) -> Array:
        return x.softmax(-1)

    def join(self, parts: Sequence[Array]) -> Array:
        return self.torch.cat(list(parts), -1)

    def rows(self, table: Array, ids: Array) -> Array:
        # Thousands of gradients add up in one row, which bfloat16 is too coarse for.
        return self.torch.nn.functional.embedding(ids, table.float()).to(table.dtype)

    def add_at(self, x: Array, columns: Array, values: Array) -> Array:
        return x.scatter_add(1, columns, values)

    def dropout(self, x: Array, rate: float) -> Array:
        # Random bytes are several times cheaper than torch's draws on a CPU, and leave its global seed alone.
        dropped = round(256 * rate)
        kept = self._random.integers(0, 256, tuple(x.shape), dtype=np.uint8) >= dropped
        return x * (self.tensor(kept.view(np.uint8)) * (256 / (256 - dropped)))
