"""The kernels compiled by Numba, and the loops that stand in there for their calls to NumPy."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload, register_jitable

from paremia.indexes import kernels

_CACHE_LINE = 64
_LANES = 32
_INLINED = {"forceinline": True, "_nrt": False}


def _stands_for(kernel: Callable[..., Any], **options: Any) -> Callable[[Callable[..., Any]], None]:
    def register(loop: Callable[..., Any]) -> None:
        overload(kernel, jit_options=options, strict=False)(lambda *_: loop)

    return register


@intrinsic
def _wide_products(typing_context: Any, a: Any, start: Any, b: Any, other_start: Any, steps: Any) -> Any:
    """a·b and a·a over `steps` times 32 values. Neighbouring products are added first, as one instruction can."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide, half = (ir.VectorType(cgutils.int32_t, lanes) for lanes in (_LANES, _LANES // 2))
        sums, stretches = [cgutils.alloca_once_value(builder, half(None)) for _ in range(2)], []
        for at in (0, 2):
            data = context.make_array(signature.args[at])(context, builder, arguments[at]).data
            kind = ir.VectorType(data.type.pointee, _LANES).as_pointer()
            stretches.append(builder.bitcast(builder.gep(data, [arguments[at + 1]]), kind))
        with cgutils.for_range(builder, arguments[4]) as loop:
            x, y = (builder.sext(builder.load(builder.gep(at, [loop.index]), align=1), wide) for at in stretches)
            for total, product in zip(sums, (builder.mul(x, y), builder.mul(x, x)), strict=True):
                halves = (builder.shuffle_vector(product, product, half([*range(odd, _LANES, 2)])) for odd in (0, 1))
                builder.store(builder.add(builder.load(total), builder.add(*halves)), total)
        name = f"llvm.vector.reduce.add.v{_LANES // 2}i32"
        add_up = cgutils.get_or_insert_function(builder.module, ir.FunctionType(cgutils.int32_t, [half]), name)
        totals = [builder.call(add_up, [builder.load(total)]) for total in sums]
        return context.make_tuple(builder, signature.return_type, totals)

    return numba.types.UniTuple(numba.int32, 2)(a, numba.intp, b, numba.intp, numba.intp), generate


@_stands_for(kernels.products, **_INLINED)
def _products(a: np.ndarray, start: int, b: np.ndarray, other_start: int, size: int) -> tuple[float, float]:
    dot, square = _wide_products(a, start, b, other_start, size // _LANES)
    for place in range(size - size % _LANES, size):
        dot += a[start + place] * b[other_start + place]
        square += a[start + place] * a[start + place]
    return float(dot), float(square)


@_stands_for(kernels.transform)
def _transform(matrix: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    sums, size = np.empty((len(vectors), len(matrix)), np.float32), matrix.shape[1]
    values, joined = matrix.ravel(), vectors.ravel()
    for row in range(len(matrix)):
        for place in range(len(vectors)):
            sums[place, row] = kernels.products(values, row * size, joined, place * size, size)[0]
    return sums


@_stands_for(kernels.add_scaled, **_INLINED)
def _add_scaled(sums: np.ndarray, vector: np.ndarray, scale: np.float32) -> None:
    for place in range(len(sums)):
        sums[place] += np.float32(vector[place]) * scale


@intrinsic
def _touch(typing_context: Any, values: Any, place: Any) -> Any:
    """A read that the compiler must keep. The processor may drop a prefetch, and mostly does for scattered rows."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        builder.load_atomic(builder.gep(data, [arguments[1]]), "monotonic", 1)

    return numba.void(values, numba.intp), generate


@_stands_for(kernels.warm, **_INLINED)
def _warm(codes: np.ndarray, firsts: np.ndarray, size: int) -> None:
    for offset in range(0, size, _CACHE_LINE):
        for first in firsts:
            _touch(codes, min(first + offset, len(codes) - 1))


def _compiled(kernel: Callable[..., Any]) -> Any:
    try:
        return numba.njit(kernel, nogil=True, cache=True)
    except RuntimeError:  # there is no folder that Numba may write its cache to
        return numba.njit(kernel, nogil=True)


register_jitable(**_INLINED)(kernels.cosine)
register_jitable(**_INLINED)(kernels.add_unit)
register_jitable(_nrt=False)(kernels.score_rows)
register_jitable(kernels.projected)
register_jitable(kernels.nearness)
register_jitable(kernels.roughly_ranked)
distinct = _compiled(kernels.distinct)
aimed = _compiled(kernels.aimed)
best_rows = _compiled(kernels.best_rows)
folded = _compiled(kernels.folded)
probed = _compiled(kernels.probed)
