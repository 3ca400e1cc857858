"""The deep preset, on a real sentence-transformers model that is made here, so that no test needs a download."""

import string

import numpy as np
import pytest

import paremia
from paremia.models.encoder import Encoder
from tests.oracle import Oracle, assert_agrees

ARABIC = [
    {"id": "patience", "language": "ar", "text": "الصبر مفتاح الفرج"},
    {"id": "neighbour", "language": "ar", "text": "الجار قبل الدار"},
]


def small_encoder(folder, seed):
    import torch
    import transformers

    letters = sorted({*string.ascii_lowercase, *"".join(row["text"] for row in ARABIC)} - {" "})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    transformers.BertTokenizerFast.from_pretrained(folder).save_pretrained(folder)
    torch.manual_seed(seed)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **shape)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return small_encoder(tmp_path_factory.mktemp("deep") / "encoder", 0)


def test_deep_adds_its_models_to_the_same_sum(tmp_path, encoder, sayings):
    with paremia.open(tmp_path, create=True, encoders=[encoder], expressions=False) as collection:
        collection.add(sayings[:20] + ARABIC)
        oracle = Oracle(collection)
        hits = collection.similar("fr-01", 30)
        assert {part.model for part in hits[0].parts} == {"wikiri", "word2vec", "spelling", "encoder"}
        assert_agrees(hits, oracle.similar("fr-01"), 30)
        options = {"p": 0.2, "weights": {"encoder": 0.1}, "types": ["lesson"]}
        found = collection.search("keep what you have", language="en", **options)
        assert_agrees(found, oracle.search("keep what you have", "en", **options), 10)


def test_moving_to_deep_covers_other_languages_and_keeps_verdicts(empty, encoder, sayings):
    assert empty.add(sayings[:5] + ARABIC).without_vector == ["patience", "neighbour"]
    empty.verdicts.record("fr-01", "en-01", "accept")
    before = empty.similar("fr-01")
    empty.reembed(encoders=[encoder])
    assert empty.search("مفتاح الفرج", 1, types="literal", weights={"encoder": 0.01})[0].id == "patience"
    empty.reembed(preset="classic")
    assert empty.similar("fr-01") == before
    assert [verdict.status for verdict in empty.verdicts.list()] == ["current"]


def test_a_text_has_the_same_vector_in_any_batch(encoder):
    texts = ["haste makes waste", "...", "a", "look before you leap " * 200]
    together = Encoder.load("encoder", encoder).encode(texts)
    apart = np.concatenate([Encoder.load("encoder", encoder).encode([text]) for text in texts])
    np.testing.assert_allclose(together, apart, atol=0.02)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), [1, 0, 1, 1], atol=0.02)


def test_other_weights_have_another_fingerprint(encoder, tmp_path):
    same, other = (Encoder("encoder", small_encoder(tmp_path / str(seed), seed)) for seed in (0, 1))
    assert same.fingerprints == Encoder.load("encoder", encoder).fingerprints != other.fingerprints


def test_a_folder_without_an_encoder_is_refused(tmp_path):
    with pytest.raises(paremia.ModelError, match="Cannot load the encoder"):
        paremia.open(tmp_path / "new", create=True, encoders=[str(tmp_path)])
