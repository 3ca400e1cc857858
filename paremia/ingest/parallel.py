"""Tables of translations: one column for each language, headed by its code or name."""

from collections.abc import Iterator
from pathlib import Path

from paremia.ingest.tables import TableReader
from paremia.models.languages import known_language


def read_pairs(path: Path, language: str) -> Iterator[tuple[str, str]]:
    """Each row's text in the language, and in English."""

    def recognise(row: list[str]) -> int:
        return 2 * ({language, "en"} <= {known_language(cell[:40]) for cell in row})

    for _, cells in TableReader(recognise, f"the columns {language} and en").read(path):
        texts = {known_language(header[:40]): str(cell) for header, cell in cells.items()}
        if texts.get(language) and texts.get("en"):
            yield texts[language], texts["en"]
