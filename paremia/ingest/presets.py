"""Which models a collection uses, and how much each weighs."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from paremia.errors import InputError

PRESETS = ("classic", "deep")

# One encoder is best at translations and the other at meanings, which is what lessons are.
_ENCODERS = {
    "labse": "sentence-transformers/LaBSE",
    "mpnet": "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
}
_DEEP = {"classic": 0.25, "spelling": 0.1, "encoders": 0.65}
_ENCODER_SHARES = {"labse": 1.6}  # any other has one share


class ModelChoice(msgspec.Struct, frozen=True):
    """`folder` holds the user's own word models, if any. `encoders` gives each encoder's name on the hub, or folder."""

    preset: str = "classic"
    folder: str | None = None
    encoders: dict[str, str] = {}

    def weights(self, p: float) -> dict[str, float]:
        if self.preset == "classic":
            return {"wikiri": p, "word2vec": 1 - p}
        classic = {"wikiri": _DEEP["classic"] * p, "word2vec": _DEEP["classic"] * (1 - p)}
        shares = {name: _ENCODER_SHARES.get(name, 1.0) for name in self.encoders}
        encoders = {name: _DEEP["encoders"] * share / sum(shares.values()) for name, share in shares.items()}
        return classic | {"spelling": _DEEP["spelling"]} | encoders

    def changed(self, preset: str | None, folder: str | Path | None, encoders: Sequence[str] | None) -> "ModelChoice":
        """This choice with whatever is given replaced. The folder `starter` means the models that ship with paremia."""
        preset = preset or ("deep" if encoders else self.preset)
        if preset not in PRESETS:
            raise InputError(f"There is no preset {preset!r}. The presets are {' and '.join(PRESETS)}.")
        if preset == "classic" and encoders:
            raise InputError("Only the deep preset has encoders.")
        location = self.folder if folder is None else None if folder == "starter" else str(Path(folder).resolve())
        if preset == "classic":
            return ModelChoice(preset, location)
        return ModelChoice(preset, location, _named(encoders) if encoders else self.encoders or _ENCODERS)


def _named(encoders: Sequence[str]) -> dict[str, str]:
    """A short name for each encoder, for parts and weights."""
    known = {location: name for name, location in _ENCODERS.items()}
    named: dict[str, str] = {}
    for location in map(str, encoders):
        others = sum(bool(re.fullmatch(r"encoder\d*", name)) for name in named)
        name = known.get(location, f"encoder{others + 1 if others else ''}")
        named[name] = str(Path(location).resolve()) if Path(location).is_dir() else location
    return named
