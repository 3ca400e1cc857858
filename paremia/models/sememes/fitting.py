"""The training loop: batched, seeded, and stopped on the dev set."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from paremia.errors import ModelError
from paremia.models.sememes.axes import centred
from paremia.models.sememes.inputs import Inputs
from paremia.models.sememes.methods import Method
from paremia.models.sememes.metrics import average_precisions
from paremia.models.sememes.network import Output
from paremia.models.sememes.ops import Array, unit
from paremia.models.sememes.torch_ops import TorchOps
from paremia.progress import Progress

OBJECTIVES = ("sememes", "similarity", "both")

_BATCH = 256
_PATIENCE = 3
_L2 = 1e-4
_TEMPERATURE = 0.1


@dataclass(frozen=True)
class Lessons:
    """Inputs with their targets, which have one row an expression."""

    inputs: Inputs
    sememes: sparse.csr_array
    references: np.ndarray
    """The unit vector of each expression as a whole, or zeros where it has none."""


def fit(
    method: Method,
    objective: str,
    weights: dict[str, np.ndarray],
    train: Lessons,
    dev: Lessons,
    ops: TorchOps,
    random: np.random.Generator,
    progress: Progress,
) -> tuple[dict[str, np.ndarray], list[float]]:
    """The weights of the epoch that did best on the dev set, and every epoch's dev score."""
    torch = ops.torch
    parameters = {name: torch.tensor(x, device=ops.device, requires_grad=True) for name, x in weights.items()}
    groups = [
        {"params": [x for x in parameters.values() if x.ndim > 1], "weight_decay": method.weight_decay},
        {"params": [x for x in parameters.values() if x.ndim == 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    owners = train.inputs.pairs.expression
    usable = np.flatnonzero(train.references[owners].any(1)) if objective == "similarity" else np.arange(len(owners))
    references = _targets(method, train)
    # A small set gets small batches, so that an epoch still takes enough steps.
    batches = max(math.ceil(len(usable) / _BATCH), min(16, len(usable)))
    steps = batches * method.epochs
    history: list[float] = []
    for epoch in range(method.epochs):
        for step, rows in enumerate(np.array_split(random.permutation(usable), batches), epoch * batches):
            for group in optimiser.param_groups:
                group["lr"] = method.learning_rate * min((step + 1) / (0.05 * steps), 1 - step / steps)
            batch = {name: ops.tensor(x) for name, x in train.inputs.batch(rows).items()}
            working = {name: x.to(ops.dtype) for name, x in parameters.items()}
            output = method.network.forward(ops, working, batch, objective != "similarity")
            loss = output.penalty
            if objective != "similarity":
                loss = loss + _sememe_loss(ops, method, output, train.sememes[owners[rows]])
            if objective != "sememes":
                loss = loss + _similarity_loss(ops, method, output, references[owners[rows]])
            if objective == "similarity" and not method.uses_precedents:
                loss = loss + _regulariser(parameters)
            if getattr(loss, "requires_grad", False):  # ADD and MUL have nothing to learn for similarity.
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            progress("Training", step + 1, steps)
        current = {name: x.detach().cpu().numpy().copy() for name, x in parameters.items()}
        if not all(np.isfinite(x).all() for x in current.values()):
            raise ModelError("Training diverged. Lower the learning rate.")
        history.append(_dev_score(method, objective, current, dev))
        since_best = epoch - int(np.argmax(history))
        if since_best == 0:
            weights = current
        # While the learning rate is still high, a stall is mostly noise.
        elif since_best >= _PATIENCE and epoch >= method.epochs // 2:
            break
    return weights, history


def _targets(method: Method, lessons: Lessons) -> np.ndarray:
    return unit(centred(lessons.references)) if method.uses_precedents else lessons.references


def _sememe_loss(ops: TorchOps, method: Method, output: Output, gold: sparse.csr_array) -> Array:
    """Eq. 12. The default method adds a softmax loss, which ranks better but gives no probabilities."""
    assert output.logits is not None
    logits, softplus = output.logits.float(), ops.torch.nn.functional.softplus
    rows, columns = (ops.tensor(x.astype(np.int64)) for x in gold.nonzero())
    wanted = logits[rows, columns]
    loss = softplus(logits).sum() + (method.positive_weight * softplus(-wanted) - softplus(wanted)).sum()
    if not method.uses_precedents:
        return loss / (len(logits) * method.positive_weight)
    sizes = ops.tensor(np.diff(gold.indptr).astype(np.int64))
    return (0.1 * loss + ((logits.logsumexp(1)[rows] - wanted) / sizes[rows]).sum()) / len(logits)


def _similarity_loss(ops: TorchOps, method: Method, output: Output, references: np.ndarray) -> Array:
    """Eq. 9, over the expressions that have a vector of their own.

    The default method must instead pick each one's vector out of the batch's, which keeps neighbours apart.
    """
    present = np.flatnonzero(references.any(1)).astype(np.int64)
    if not len(present):
        return 0.0
    vectors = output.vectors.float()[ops.tensor(present)]
    targets = ops.torch.from_numpy(references[present]).to(ops.device)
    if not method.uses_precedents:
        return ((vectors - targets) ** 2).sum(1).mean()
    return -0.5 * (unit(vectors) @ targets.T / _TEMPERATURE).log_softmax(1).diagonal().mean()


def _regulariser(parameters: dict[str, Array]) -> Array:
    """Eq. 10's penalty, on the matrices."""
    return _L2 / 2 * sum((x * x).sum() for name, x in parameters.items() if x.ndim > 1 and name != "sememes")


def _dev_score(method: Method, objective: str, weights: dict[str, np.ndarray], dev: Lessons) -> float:
    """MAP where sememes are learnt; otherwise the mean cosine with the expressions' own vectors."""
    vectors, logits = dev.inputs.run(method.network, weights, objective != "similarity")
    if objective == "similarity" or logits is None:
        return float((unit(vectors) * _targets(method, dev)).sum(1)[dev.references.any(1)].mean())
    return float(average_precisions(logits, dev.sememes).mean())
