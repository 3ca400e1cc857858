"""Builds the starter composition model from the Chinese part of HowNet. The English sememe files are never read.

1. LaBSE carries sememes across: a starter term takes those of the Chinese words nearest to it.
2. The tagger learns the same from the term's aligned vector, for the words of users' own models.
3. The combiner learns from the Chinese expressions, each translated word by word into starter terms. So it is
   trained on the very vectors and predicted sememes that it will be given.

python -m recipes.composition DATA [OUTPUT [CACHE.npz]]
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.tasks import read_tsv
from paremia.engine.composition import read_examples, read_lexicon
from paremia.models.arrays import best, unit, whitening
from paremia.models.encoder import Encoder
from paremia.models.sememes import Example, light
from paremia.models.sememes.axes import principal_axes
from paremia.models.sememes.metrics import average_precisions
from paremia.models.sememes.ops import NumpyOps
from paremia.models.sememes.pairs import sememe_matrix
from paremia.models.sememes.space import Space
from paremia.models.sememes.starter import FOLDER, HEAD_FIRST, About, Composer, Words, term_keys
from paremia.models.sememes.torch_ops import TorchOps
from paremia.models.word_model import WordModel

LANGUAGES = ("en", "fr", "es")
WORD_DIMENSIONS = 256
DIMENSIONS = (192, 192)
NEIGHBOURS = 48
TEMPERATURE = 0.08
TAGGER_SHARE = 0.3
COMMON_TERMS = 15_000
TRANSLATIONS = 4
BATCH = 512


def build(data: Path, output: Path = FOLDER, cache: Path | None = None) -> None:
    """`output` lies beside the word models `en`, `fr` and `es`. `cache` keeps the vectors of LaBSE between runs."""
    models = [WordModel(output.parent / language) for language in LANGUAGES]
    inventory = read_tsv(data / "sememe" / "sememes.tsv")
    numbers = {row["sememe"]: number for number, row in enumerate(inventory)}
    hownet = read_lexicon(data / "sememe" / "hownet.tsv")
    examples = [read_examples(data / "sememe" / f"mwe.{split}.tsv") for split in ("train", "dev")]
    others = [word for split in examples for example in split for word in (example.text, *example.words)]
    chinese = {word: row for row, word in enumerate(dict.fromkeys([*hownet, *others]))}
    source, *targets = shared_space(encoded([list(chinese), *(model.terms for model in models)], cache))

    composer = Composer(About(models[0].about.space, "", tuple(f"{x['english']}|{x['sememe']}" for x in inventory)))
    labels = sememe_matrix(hownet.values(), numbers)
    composer.arrays = word_arrays(models, [carried(source[: len(hownet)], labels, target) for target in targets])
    words = Words(*map(np.concatenate, zip(*(composer.look_up(model.terms, model) for model in models), strict=True)))

    def lessons(split: Sequence[Example]) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
        rows = np.array([[chinese[word] for word in (example.text, *example.words)] for example in split])
        verbal = np.array([example.rule == "V-N" for example in split])
        pairs, offset = [], 0
        for model, target in zip(models, targets, strict=True):
            usable = np.flatnonzero(~words.function[offset : offset + len(target)])
            usable = usable[np.argsort(-model.frequencies[usable], kind="stable")[:COMMON_TERMS]]
            found = offset + usable[translated(rows, source, target[usable])]
            # Lookup takes a French phrase's first word for its head, even where that is a verb before its object.
            pairs.append(np.where((verbal & (model.about.language in HEAD_FIRST))[:, None], found[:, ::-1], found))
            offset += len(target)
        return *np.concatenate(pairs).T, sememe_matrix([x.sememes for x in split] * len(models), numbers)

    (modifiers, heads, gold), (dev_modifiers, dev_heads, dev_gold) = map(lessons, examples)
    weights = light.combiner_weights(WORD_DIMENSIONS, len(numbers), np.random.default_rng(0))
    composer.arrays |= fit(light.combine, weights, lambda rows: words.pairs(modifiers[rows], heads[rows]), gold, 4)
    logits = light.combine(NumpyOps(), composer.arrays, words.pairs(dev_modifiers, dev_heads))
    print(f"MAP on the translated dev set: {100 * average_precisions(logits, dev_gold).mean():.1f}", file=sys.stderr)
    composer.arrays |= asdict(Space.fit(words.vectors[dev_modifiers] + words.vectors[dev_heads], logits, DIMENSIONS))
    composer.save(output)


def encoded(lists: Sequence[Sequence[str]], cache: Path | None) -> list[np.ndarray]:
    known = {}
    if cache and cache.exists():
        known = dict(zip(np.load(cache)["words"].tolist(), np.load(cache)["vectors"], strict=True))
    if missing := sorted({word for words in lists for word in words} - known.keys()):
        vectors = Encoder.load("labse", "sentence-transformers/LaBSE").encode(missing)
        known |= zip(missing, vectors.astype(np.float16), strict=True)
        if cache:
            np.savez(cache, words=list(known), vectors=list(known.values()))
    return [np.array([known[word] for word in words], np.float32) for words in lists]


def shared_space(languages: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each language about its own mean, with the variances of the first evened out."""
    evened = whitening(languages[0] - languages[0].mean(0), 0.7)
    return [unit((vectors - vectors.mean(0)) @ evened) for vectors in languages]


def nearest(queries: np.ndarray, among: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    import torch

    ops = TorchOps(0)
    table = ops.tensor(among).T
    blocks = [(block @ table).float().topk(count) for block in ops.tensor(queries).split(BATCH)]
    cosines, rows = (torch.cat(parts).cpu().numpy() for parts in zip(*blocks, strict=True))
    return rows, cosines


def carried(source: np.ndarray, labels: sparse.csr_array, target: np.ndarray) -> sparse.csr_array:
    """For each target, a distribution over sememes: the vote of the nearest sources."""
    rows, cosines = nearest(target, source, NEIGHBOURS)
    starts = np.arange(len(target) + 1) * NEIGHBOURS
    ballots = (NumpyOps().softmax(cosines / TEMPERATURE).ravel(), rows.ravel(), starts)
    votes = sparse.csr_array(ballots, shape=(len(target), len(source))) @ labels
    return sparse.csr_array(votes * (1 / np.maximum(votes.sum(1), 1e-9))[:, None])


def word_arrays(models: Sequence[WordModel], votes: Sequence[sparse.csr_array]) -> dict[str, np.ndarray]:
    """The tagger, and a lexicon in which it tempers the votes: LaBSE misreads rare words by their spelling."""
    vectors = np.concatenate([model.finished().vectors.reshape(len(model.terms), -1) for model in models])
    voted = sparse.vstack(votes, "csr")
    weights = light.tagger_weights(vectors.shape[1], voted.shape[1], np.random.default_rng(0))
    weights = fit(light.tag, weights, lambda rows: {"vectors": vectors[rows]}, voted, 5, softmax_only=True)
    keys = np.concatenate([term_keys(model.terms, model.about.language) for model in models])
    blocks = []
    for rows in np.array_split(np.argsort(keys), 100):
        tagged = NumpyOps().softmax(light.tag(NumpyOps(), weights, {"vectors": vectors[rows]}))
        blocks.append(best(TAGGER_SHARE * tagged + (1 - TAGGER_SHARE) * voted[rows].toarray(), light.WORD_SEMEMES))
    sememes, shares = map(np.concatenate, zip(*blocks, strict=True))
    directions = unit(vectors[::4])
    return weights | {
        "lexicon": np.sort(keys),
        "lexicon_sememes": sememes.astype(np.uint16),
        "lexicon_shares": np.rint(255 * shares).astype(np.uint8),
        "word_axes": principal_axes(directions.T @ directions, WORD_DIMENSIONS),
    }


def translated(examples: np.ndarray, source: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Two terms for each (expression, word, word). Of a word's translations, the expression chooses the sense."""
    distinct, places = np.unique(examples[:, 1:], return_inverse=True)
    candidates, cosines = (found[places] for found in nearest(source[distinct], terms, TRANSLATIONS))
    for span in np.array_split(np.arange(len(examples)), 100):
        cosines[span] += 0.3 * np.einsum("ewtd,ed->ewt", terms[candidates[span]], source[examples[span, 0]])
    return np.take_along_axis(candidates, cosines.argmax(2)[..., None], 2)[..., 0]


def fit(
    forward: Callable,
    weights: dict[str, np.ndarray],
    batch: Callable[[np.ndarray], dict[str, np.ndarray]],
    gold: sparse.csr_array,
    epochs: int,
    softmax_only: bool = False,
) -> dict[str, np.ndarray]:
    """A softmax loss ranks the sememes, and a binary one makes probabilities of the logits."""
    ops, random = TorchOps(0), np.random.default_rng(0)
    torch, losses = ops.torch, ops.torch.nn.functional
    parameters = {name: torch.tensor(x, device=ops.device, requires_grad=True) for name, x in weights.items()}
    matrices, biases = ([x for x in parameters.values() if (x.ndim > 1) == wanted] for wanted in (True, False))
    optimiser = torch.optim.AdamW([{"params": matrices}, {"params": biases, "weight_decay": 0}], weight_decay=0.2)
    size = gold.shape[0]
    batches = [rows for _ in range(epochs) for rows in np.array_split(random.permutation(size), size // BATCH + 1)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.004, len(batches), pct_start=0.1)
    for rows in batches:
        working = {name: x.to(ops.dtype) for name, x in parameters.items()}
        logits = forward(ops, working, {name: ops.tensor(x) for name, x in batch(rows).items()}).float()
        wanted = torch.from_numpy(gold[rows].toarray()).to(logits)
        loss = losses.cross_entropy(logits, wanted / wanted.sum(1, keepdim=True).clamp(min=1e-9))
        if not softmax_only:
            loss = loss + 0.1 * losses.binary_cross_entropy_with_logits(logits, wanted, reduction="sum") / len(rows)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return {name: x.detach().cpu().numpy() for name, x in parameters.items()}


if __name__ == "__main__":
    build(*map(Path, sys.argv[1:]))
