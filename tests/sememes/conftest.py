"""A small made-up language in which an expression's sememes follow known rules."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from paremia.models.sememes import CompositionModel, Example, WordVectors, save_model, train


@dataclass(frozen=True)
class Language:
    """A modifier passes on its quality and a head its kind, but "mock" makes an idiom of any head."""

    training: list[Example]
    dev: list[Example]
    test: list[Example]
    lexicon: dict[str, tuple[str, ...]]
    vectors: WordVectors

    def train(self, **options) -> CompositionModel:
        return train(self.training, self.dev, self.lexicon, self.vectors, **options)


@pytest.fixture(scope="session")
def language() -> Language:
    random = np.random.default_rng(0)
    lexicon = {f"mod{i}": (f"quality{i % 6}", f"aside{i % 5}") for i in range(14)}
    lexicon |= {f"head{i}": (f"kind{i % 8}", f"aside{i % 3}") for i in range(16)} | {"mock": ("aside0",)}
    vectors = {word: random.standard_normal(24) for word in lexicon}
    twist = random.standard_normal((24, 24)) / 24**0.5
    examples = []
    for left, right in product([word for word in lexicon if word[0] == "m"], [f"head{i}" for i in range(16)]):
        sememes = ("deceit",) if left == "mock" else (lexicon[left][0], lexicon[right][0])
        examples.append(Example(f"{left} {right}", (left, right), sememes, "V-N" if left == "mock" else "Adj-N"))
        vectors[f"{left}_{right}"] = (vectors[left] + vectors[right]) @ twist
    lexicon |= {example.text: example.sememes for example in examples}
    examples = [examples[i] for i in random.permutation(len(examples))]
    table = WordVectors(list(vectors), np.array(list(vectors.values()), np.float32))
    return Language(examples[80:], examples[40:80], examples[:40], lexicon, table)


@pytest.fixture(scope="session")
def composer(language: Language) -> CompositionModel:
    return language.train(epochs=4)


@pytest.fixture(scope="session")
def composer_folder(composer: CompositionModel, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("composition") / "modèle d'Hélène"
    save_model(composer, folder)
    return folder


@pytest.fixture(scope="session")
def language_files(language: Language, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("language")
    for name in ("training", "dev", "test"):
        rows = [(x.text, *x.words, x.rule, " ".join(x.sememes)) for x in getattr(language, name)]
        lines = map("\t".join, [("mwe", "w1", "w2", "rule", "sememes"), *rows])
        (folder / f"{name}.tsv").write_text("\n".join(lines), "utf-8")
    entries = (f"{word}\t{' '.join(names)}\n" for word, names in language.lexicon.items())
    (folder / "lexicon.tsv").write_text("word\tsememes\n" + "".join(entries), "utf-8")
    np.savez(folder / "vectors.npz", words=list(language.vectors), vectors=language.vectors.matrix)
    return folder


@pytest.fixture(scope="package", autouse=True)
def one_torch_thread():
    """On matrices this small, threads only wait for each other."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
