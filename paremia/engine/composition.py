"""Training, measuring and querying composition models from users' tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from paremia.errors import InputError
from paremia.ingest.tables import Record, TableReader
from paremia.models import sememes
from paremia.models.sememes import CompositionModel, Example, Lexicon
from paremia.models.sememes.folder import make_folder
from paremia.models.sememes.methods import method_named
from paremia.progress import Progress, silent

OPENHOWNET = "openhownet"
"""As a lexicon's name, the data that OpenHowNet has downloaded."""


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


def degrees(model: CompositionModel, expressions: Sequence[str], progress: Progress = silent) -> list[Degree]:
    """Each expression's estimated degree, beside the lexicon's where it has one."""
    results = []
    for prediction in model.predict(expressions, 1, progress):
        words = prediction.query.split()
        own = model.vocabulary.entry(words)
        offered = [model.vocabulary.constituent(word).sememes for word in words]
        listed = sememes.degree(own, offered) if own and all(offered) else None
        results.append(Degree(prediction.query, prediction.degree, listed, prediction.unknown))
    return results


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


def read_expressions(path: str | Path) -> list[str]:
    """The `text` column of a table, or the lines of a plain list."""
    return [cells.get("text", "") for _, cells in _records(path, ("text",), "a `text` column")]


def _records(path: str | Path, columns: Sequence[str], wanted: str) -> Iterator[Record]:
    reader = TableReader(lambda row: sum(cell.casefold() in columns for cell in row), wanted)
    for place, cells in reader.read(Path(path)):
        yield Record(place, {name.casefold(): value for name, value in cells.items()})
