"""A model as a folder: `composition.json` describes it, and `composition.npz` holds its arrays. Nothing is pickled."""

import hashlib
import json
import zipfile
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from paremia.errors import ModelError, StorageError
from paremia.files import replacing
from paremia.models.sememes.methods import METHODS
from paremia.models.sememes.model import CompositionModel
from paremia.models.sememes.pairs import sememe_matrix
from paremia.models.sememes.precedents import Precedents
from paremia.models.sememes.space import Space
from paremia.models.sememes.vectors import WordVectors
from paremia.models.sememes.vocabulary import Vocabulary

FORMAT = 1
DESCRIPTION = "composition.json"
ARRAYS = "composition.npz"


def make_folder(folder: str | Path) -> Path:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot make the folder {folder}: {error.strerror or error}.") from error
    return Path(folder)


def save_model(model: CompositionModel, folder: str | Path) -> None:
    """Write the model with its lexicon and word vectors, so that the folder alone can answer queries."""
    folder = make_folder(folder)
    lexicon, vectors = model.vocabulary.lexicon, model.vocabulary.vectors
    entries = sememe_matrix(lexicon.values(), model.sememe_numbers)
    arrays: dict[str, Any] = {
        "lexicon_starts": entries.indptr,
        "lexicon_sememes": entries.indices,
        "vectors": vectors.matrix,
        "vector_rows": np.array(list(vectors.rows.values()), np.int32),
    }
    words = {"lexicon": list(lexicon), "vectors": list(vectors), "trained_on": sorted(model.trained_on)}
    arrays["words"] = np.frombuffer(json.dumps(words, ensure_ascii=False).encode(), np.uint8)
    arrays |= {f"weights.{name}": values for name, values in model.weights.items()}
    for prefix, part in (("precedents", model.precedents), ("space", model.space)):
        if part:
            arrays |= {f"{prefix}.{field.name}": getattr(part, field.name) for field in fields(part)}
    with replacing(folder / DESCRIPTION) as description_file, replacing(folder / ARRAYS) as arrays_file:
        np.savez_compressed(arrays_file, **arrays)
        description = {
            "format": FORMAT,
            "method": model.method,
            "objective": model.objective,
            "sha256": _digest(arrays_file),
            "threshold": model.threshold,
            "dev_scores": model.dev_scores,
            "rules": model.rules,
            "sememes": model.sememes,
        }
        description_file.write_text(json.dumps(description, ensure_ascii=False, indent=1) + "\n", "utf-8")


def load_model(folder: str | Path) -> CompositionModel:
    folder = Path(folder)
    if not (folder / DESCRIPTION).is_file():
        raise ModelError(f"{folder} holds no composition model. Make one with: paremia mwe train")
    try:
        description = json.loads((folder / DESCRIPTION).read_text("utf-8"))
        if description["format"] > FORMAT:
            raise ModelError(
                f"The model in {folder} has format {description['format']}, and this paremia reads up to {FORMAT}. "
                "Upgrade paremia."
            )
        if description["method"] not in METHODS:
            raise ModelError(
                f"The model in {folder} uses the unknown method '{description['method']}'. Upgrade paremia."
            )
        if _digest(folder / ARRAYS) != description["sha256"]:
            raise ValueError(f"{ARRAYS} does not match its checksum")
        with np.load(folder / ARRAYS, allow_pickle=False) as archive:
            return _assemble(description, dict(archive))
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise ModelError(f"The model in {folder} is damaged ({error}). Copy or train it again.") from error


def _assemble(description: dict[str, Any], arrays: dict[str, np.ndarray]) -> CompositionModel:
    def group(prefix: str) -> dict[str, np.ndarray]:
        return {name.removeprefix(prefix): values for name, values in arrays.items() if name.startswith(prefix)}

    sememes = tuple(description["sememes"])
    if len(sememes) != len(arrays["weights.sememes"]):
        raise ValueError(f"{DESCRIPTION} lists the wrong number of sememes")
    words = json.loads(arrays["words"].tobytes())
    names, starts = [sememes[i] for i in arrays["lexicon_sememes"].tolist()], arrays["lexicon_starts"].tolist()
    lexicon = {word: tuple(names[starts[i] : starts[i + 1]]) for i, word in enumerate(words["lexicon"])}
    uses_precedents = METHODS[description["method"]].uses_precedents
    return CompositionModel(
        method=description["method"],
        objective=description["objective"],
        sememes=sememes,
        rules=tuple(description["rules"]),
        weights=group("weights."),
        precedents=Precedents(**group("precedents.")) if uses_precedents else None,
        vocabulary=Vocabulary(lexicon, WordVectors(words["vectors"], arrays["vectors"], arrays["vector_rows"])),
        space=Space(**group("space.")) if description["objective"] == "both" else None,
        threshold=float(description["threshold"]),
        trained_on=frozenset(words["trained_on"]),
        dev_scores=tuple(description["dev_scores"]),
    )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
