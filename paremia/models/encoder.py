"""A multilingual sentence encoder, from Hugging Face or a folder, through sentence-transformers."""

import threading
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import xxhash

from paremia.errors import ModelError, require
from paremia.models.terms import tidy

_BACKGROUND = Path(__file__).with_name("background.txt")
_BATCH_TOKENS = {"cpu": 1024, "other": 16_384}


class Encoder:
    @classmethod
    @cache
    def load(cls, name: str, location: str) -> "Encoder":
        return cls(name, location)

    def __init__(self, name: str, location: str) -> None:
        torch = require("torch", "deep")
        library = require("sentence_transformers", "deep")
        require("transformers", "deep").utils.logging.disable_progress_bar()
        try:
            self._model = library.SentenceTransformer(location)  # on a GPU when there is one
        except (OSError, ValueError) as error:
            raise ModelError(f"Cannot load the encoder {location}: {str(error).splitlines()[0]}") from error
        self.name = name
        digest = xxhash.xxh3_64(_BACKGROUND.read_text(encoding="utf-8").encode())
        for parameter in self._model.parameters():
            digest.update(parameter.detach().flatten()[::101].float().cpu().contiguous().numpy())
        self.fingerprints = {name: digest.hexdigest()}
        self._on_cpu = self._model.device.type == "cpu"
        # Half precision keeps the vectors where they are. Dynamic int8 is no faster, and moves them far.
        if self._model.device.type == "cuda":
            self._model.to(torch.float16)
        elif self._on_cpu and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)():
            self._model.to(torch.bfloat16)
        self._lock = threading.Lock()  # fast tokenizers are not thread-safe

    def covers(self, language: str) -> bool:
        return True

    def embed(self, texts: Sequence[str], language: str) -> dict[str, np.ndarray]:
        """Less the mean of fixed sentences. Else unrelated texts score well above 0, and more annotations win."""
        vectors = self.encode([tidy(text) for text in texts])
        return {self.name: vectors - self._centre * vectors.any(axis=1, keepdims=True)}

    @cached_property
    def _centre(self) -> np.ndarray:
        return self.encode(_BACKGROUND.read_text(encoding="utf-8").splitlines()).mean(axis=0)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """Unit vectors. A batch holds texts of one length in tokens, so that no time goes to padding."""
        budget = _BATCH_TOKENS["cpu" if self._on_cpu else "other"]
        vectors = np.zeros((len(texts), self._model.get_embedding_dimension()), np.float32)
        with self._lock:
            tokens = self._model.tokenizer(list(texts), truncation=True, max_length=self._model.max_seq_length)
            lengths = np.array([len(ids) for ids in tokens["input_ids"]]) * [any(map(str.isalnum, t)) for t in texts]
            for length in np.unique(lengths[lengths > 0]).tolist():
                rows = np.flatnonzero(lengths == length)
                vectors[rows] = self._model.encode(
                    [texts[row] for row in rows.tolist()],
                    batch_size=max(1, budget // length),
                    normalize_embeddings=True,
                    show_progress_bar=False,
                )
        return vectors
