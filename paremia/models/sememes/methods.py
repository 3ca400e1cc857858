"""The composition methods by name, each with the settings that it trains with."""

from dataclasses import dataclass

from paremia.errors import InputError
from paremia.models.sememes.analogy import Analogy
from paremia.models.sememes.network import Network
from paremia.models.sememes.paper import Baseline, SememeModel

DEFAULT_METHOD = "analogy"


@dataclass(frozen=True)
class Method:
    network: Network
    learning_rate: float = 0.01
    epochs: int = 14
    weight_decay: float = 0.0
    positive_weight: float = 100.0
    """Eq. 12's k: how much more a missed sememe costs than a false one."""
    uses_precedents: bool = False


METHODS = {
    DEFAULT_METHOD: Method(Analogy(), 0.004, 8, weight_decay=0.4, positive_weight=1.0, uses_precedents=True),
    "add": Method(Baseline("add"), 0.03, 10),
    "mul": Method(Baseline("mul"), 0.05, 10),
    "tim": Method(Baseline("tim")),
    "rntn": Method(Baseline("rntn")),
    "rae": Method(Baseline("rae")),
    "scas-s": Method(Baseline("scas-s")),
    "scas": Method(SememeModel(attention=False)),
    "scmsa": Method(SememeModel(attention=True)),
    "scas+r": Method(SememeModel(attention=False, rules="low-rank")),
    "scmsa+r": Method(SememeModel(attention=True, rules="low-rank")),
    "scas+r-full": Method(SememeModel(attention=False, rules="full")),
    "scmsa+r-full": Method(SememeModel(attention=True, rules="full")),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. Choose one of: {', '.join(METHODS)}.")
    return METHODS[name]
