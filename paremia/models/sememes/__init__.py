"""Composition of multiword expressions from their constituents' word vectors and sememes.

Only `train` needs torch.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paremia.models.sememes.degrees import degree
    from paremia.models.sememes.evaluation import Measure, evaluate, similarity_correlation
    from paremia.models.sememes.expressions import Constituent, Example, Lexicon
    from paremia.models.sememes.folder import load_model, save_model
    from paremia.models.sememes.hownet import read_hownet
    from paremia.models.sememes.methods import DEFAULT_METHOD, METHODS
    from paremia.models.sememes.model import Composed, CompositionModel
    from paremia.models.sememes.multilingual import StarterModel
    from paremia.models.sememes.predictions import Prediction, ScoredSememe
    from paremia.models.sememes.training import train
    from paremia.models.sememes.vectors import WordVectors, read_vectors
    from paremia.models.sememes.vocabulary import Vocabulary

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "Composed",
    "CompositionModel",
    "Constituent",
    "Example",
    "Lexicon",
    "Measure",
    "Prediction",
    "ScoredSememe",
    "StarterModel",
    "Vocabulary",
    "WordVectors",
    "degree",
    "evaluate",
    "load_model",
    "read_hownet",
    "read_vectors",
    "save_model",
    "similarity_correlation",
    "train",
]

# Loaded on first use, so that an import of statements, which needs only the starter model, does not wait for SciPy.
_MODULES = {
    "degrees": ["degree"],
    "evaluation": ["Measure", "evaluate", "similarity_correlation"],
    "expressions": ["Constituent", "Example", "Lexicon"],
    "folder": ["load_model", "save_model"],
    "hownet": ["read_hownet"],
    "methods": ["DEFAULT_METHOD", "METHODS"],
    "model": ["Composed", "CompositionModel"],
    "multilingual": ["StarterModel"],
    "predictions": ["Prediction", "ScoredSememe"],
    "training": ["train"],
    "vectors": ["WordVectors", "read_vectors"],
    "vocabulary": ["Vocabulary"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
