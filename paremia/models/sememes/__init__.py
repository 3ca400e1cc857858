"""Composition of multiword expressions from their constituents' word vectors and sememes.

Only `train` needs torch.
"""

from paremia.models.sememes.degrees import degree
from paremia.models.sememes.evaluation import Measure, evaluate, similarity_correlation
from paremia.models.sememes.expressions import Constituent, Example, Lexicon
from paremia.models.sememes.folder import load_model, save_model
from paremia.models.sememes.hownet import read_hownet
from paremia.models.sememes.methods import DEFAULT_METHOD, METHODS
from paremia.models.sememes.model import Composed, CompositionModel, Prediction, ScoredSememe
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
