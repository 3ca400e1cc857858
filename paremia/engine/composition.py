"""Training, measuring and querying composition models from users' tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from paremia.errors import InputError
from paremia.ingest.tables import Record, TableReader
from paremia.models import sememes
from paremia.models.sememes import CompositionModel, Example, Lexicon, Prediction
from paremia.models.sememes.folder import make_folder
from paremia.models.sememes.methods import method_named
from paremia.progress import Progress, silent

OPENHOWNET = "openhownet"
"""As a lexicon's name, the data that OpenHowNet has downloaded."""

Model = CompositionModel | str | Path | None
"""A trained model, its folder, or None for the starter model."""
Languages = str | Sequence[str | None] | None
"""One language for all, or one for each. None is guessed."""


@dataclass(frozen=True)
class Degree:
    """How literal an expression is, from 0 (an idiom) to 3 (just the sum of its words)."""

    query: str
    degree: float | None
    """Estimated from the constituents alone. None where no word has sememes."""
    lexicon_degree: int | None
    """By the paper's rule, where the lexicon lists the expression itself and each of its words."""
    unknown: list[str]


def train_model(
    examples: str | Path,
    dev: str | Path,
    lexicon: str | Path,
    vectors: str | Path,
    output: str | Path,
    *,
    method: str = sememes.DEFAULT_METHOD,
    objective: str | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    progress: Progress = silent,
    report: Callable[[str], None] = lambda message: None,
) -> CompositionModel:
    """Train on files, and save the model in the folder `output`. `report` hears how well the files cover the words."""
    method_named(method)
    training, held_out = (read_examples(path, needs_sememes=objective != "similarity") for path in (examples, dev))
    entries, table = read_lexicon(lexicon), sememes.read_vectors(vectors)
    vocabulary = sememes.Vocabulary(entries, table)
    words = [vocabulary.constituent(word) for word in {word for example in training for word in example.words}]
    report(
        f"{len(training):,} examples have {len(words):,} distinct words: "
        f"{sum(len(word.sememes) > 0 for word in words):,} with sememes, "
        f"{sum(word.vector is not None for word in words):,} with a vector."
    )
    make_folder(output)  # A folder that cannot be made should fail before the training, not after it.
    model = sememes.train(
        training,
        held_out,
        entries,
        table,
        method=method,
        objective=objective,
        epochs=epochs,
        learning_rate=learning_rate,
        seed=seed,
        progress=progress,
    )
    sememes.save_model(model, output)
    return model


def predict(
    expressions: Sequence[str],
    k: int = 10,
    *,
    model: Model = None,
    language: Languages = None,
    progress: Progress = silent,
) -> list[Prediction]:
    """Each expression's k likeliest sememes. Only the starter model, the default, reads `language`."""
    if model is None:
        return sememes.StarterModel().predict(expressions, k, progress, language=language)
    return _loaded(model).predict(expressions, k, progress)


def degrees(
    expressions: Sequence[str], *, model: Model = None, language: Languages = None, progress: Progress = silent
) -> list[Degree]:
    """Each expression's estimated degree, beside the lexicon's where it has one."""
    trained = None if model is None else _loaded(model)
    return [
        Degree(x.query, x.degree, _lexicon_degree(trained, x.query.split()) if trained else None, x.unknown)
        for x in predict(expressions, 1, model=trained, language=language, progress=progress)
    ]


def _loaded(model: CompositionModel | str | Path) -> CompositionModel:
    return model if isinstance(model, CompositionModel) else sememes.load_model(model)


def _lexicon_degree(model: CompositionModel, words: list[str]) -> int | None:
    own, offered = model.vocabulary.entry(words), [model.vocabulary.constituent(word).sememes for word in words]
    return sememes.degree(own, offered) if own and all(offered) else None


def read_examples(path: str | Path, needs_sememes: bool = True) -> list[Example]:
    """A table with `sememes`, optionally `rule`, and the words: in `w1`, `w2`…, or spaced in `text` or `mwe`."""
    examples = []
    for place, cells in _records(
        path, ("text", "mwe", "w1", "w2", "rule", "sememes"), "`sememes`, and `text` or `w1`, `w2`"
    ):
        text = cells.get("mwe") or cells.get("text") or ""
        columns = takewhile(cells.__contains__, (f"w{number}" for number in count(1)))
        words = tuple(cells[column] for column in columns if cells[column]) or tuple(text.split())
        example = Example(
            text or " ".join(words), words, tuple(cells.get("sememes", "").split()), cells.get("rule") or None
        )
        try:
            example.check(needs_sememes)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        examples.append(example)
    if not examples:
        raise InputError(f"{path} holds no examples.")
    return examples


def read_lexicon(source: str | Path) -> Lexicon:
    """A table with `word` and `sememes`, a folder of OpenHowNet's data, or `openhownet`. Rows of one word add up."""
    if Path(source).is_dir():
        return sememes.read_hownet(source)
    if str(source) == OPENHOWNET:
        return sememes.read_hownet()
    lexicon: dict[str, tuple[str, ...]] = {}
    for place, cells in _records(source, ("word", "sememes"), "the columns `word` and `sememes`"):
        if not cells.get("word") or "sememes" not in cells:
            raise InputError(f"{place}: a lexicon's row needs a `word` and its `sememes`.")
        lexicon[cells["word"]] = tuple(dict.fromkeys((*lexicon.get(cells["word"], ()), *cells["sememes"].split())))
    if not any(lexicon.values()):
        raise InputError(f"{source} gives no word any sememes.")
    return lexicon


def _records(path: str | Path, columns: Sequence[str], wanted: str) -> Iterator[Record]:
    reader = TableReader(lambda row: sum(cell.casefold() in columns for cell in row), wanted)
    for place, cells in reader.read(Path(path)):
        yield Record(place, {name.casefold(): value for name, value in cells.items()})
