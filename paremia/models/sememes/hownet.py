"""A lexicon from OpenHowNet's data."""

import contextlib
import io
import pickle
from pathlib import Path

from paremia.errors import InputError, ModelError, require

_FILES = ("HowNet_dict_complete", "sememe_all", "sememe_triples_taxonomy.txt")


def read_hownet(folder: str | Path | None = None, language: str | None = None) -> dict[str, tuple[str, ...]]:
    """The sememes of each Chinese (`zh`) or English (`en`) word, or of both, named like `human|人`.

    `folder` holds OpenHowNet's `resources`, and defaults to where it downloads them. OpenHowNet unpickles those
    files, so name only a folder that you trust.
    """
    if language not in (None, "zh", "en"):
        raise InputError(f"HowNet has Chinese (zh) and English (en) words, and none in '{language}'.")
    download = require("OpenHowNet.Download", "mwe")
    usual = download.OPENHOWNET_RESOURCE_PATH
    root = Path(folder or usual)
    if root.name == "resources" and not (root / "resources").is_dir():
        root = root.parent
    # Without its data, OpenHowNet prints a line and goes on with an empty dictionary.
    if missing := [name for name in _FILES if not (root / "resources" / name).is_file()]:
        raise ModelError(
            f"OpenHowNet's data is absent: {root / 'resources'} lacks {missing[0]}. Download it with "
            '`python -c "import OpenHowNet; OpenHowNet.download()"`, or give a table of words and sememes instead.'
        )
    # The package reads its folder from this variable, and takes no argument for it.
    vars(download)["OPENHOWNET_RESOURCE_PATH"] = str(root)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            senses = require("OpenHowNet", "mwe").HowNetDict().get_all_senses()
    except (pickle.UnpicklingError, EOFError, OSError, LookupError, AttributeError, TypeError, ValueError) as error:
        raise ModelError(f"OpenHowNet's data in {root} is damaged ({error!r}). Download it again.") from error
    finally:
        vars(download)["OPENHOWNET_RESOURCE_PATH"] = usual

    lexicon: dict[str, set[str]] = {}
    for sense in senses:
        for code, word in (("zh", sense.zh_word.strip()), ("en", sense.en_word.strip())):
            if word and sense.sememes and language in (None, code):
                lexicon.setdefault(word, set()).update(sememe.en_zh for sememe in sense.sememes)
    if not lexicon:
        raise ModelError(f"OpenHowNet's data in {root} holds no words. Download it again.")
    return {word: tuple(sorted(names)) for word, names in lexicon.items()}
