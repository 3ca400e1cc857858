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
_INLINED = {"forceinline": True, "_nrt": False}


def _stands_for(kernel: Callable[..., Any], **options: Any) -> Callable[[Callable[..., Any]], None]:
    def register(loop: Callable[..., Any]) -> None:
        overload(kernel, jit_options=options, strict=False)(lambda *_: loop)

    return register


# Unsigned indices spare the test for negative ones, and 32-bit sums let the compiler use its widest instructions.
@_stands_for(kernels.products, **_INLINED)
def _products(a: np.ndarray, start: int, b: np.ndarray, other_start: int, size: int) -> tuple[float, float]:
    dot = square = np.int32(0)
    for place in range(size):
        value = np.int32(a[np.uint64(start + place)])
        dot = np.int32(dot + value * np.int32(b[np.uint64(other_start + place)]))
        square = np.int32(square + value * value)
    return float(dot), float(square)


@_stands_for(kernels.transform)
def _transform(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    sums = np.empty(len(matrix), np.float32)
    for row in range(len(matrix)):
        dot = np.int32(0)
        for place in range(len(vector)):
            dot = np.int32(dot + np.int32(matrix[row, place]) * np.int32(vector[place]))
        sums[row] = dot
    return sums


@_stands_for(kernels.add_scaled, **_INLINED)
def _add_scaled(sums: np.ndarray, vector: np.ndarray, scale: np.float32) -> None:
    for place in range(len(sums)):
        sums[place] += np.float32(vector[place]) * scale


@intrinsic
def _fetch(typing_context: Any, values: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # a read, to keep near, of data

    return numba.void(values, numba.intp), generate


@_stands_for(kernels.prefetch, **_INLINED)
def _prefetch(values: np.ndarray, start: int, end: int) -> None:
    for place in range(start, end, _CACHE_LINE):
        _fetch(values, place)


def _compiled(kernel: Callable[..., Any]) -> Any:
    try:
        return numba.njit(kernel, nogil=True, cache=True)
    except RuntimeError:  # there is no folder that Numba may write its cache to
        return numba.njit(kernel, nogil=True)


register_jitable(**_INLINED)(kernels.cosine)
register_jitable(**_INLINED)(kernels.add_unit)
register_jitable(kernels.projected)
register_jitable(kernels.nearness)
register_jitable(kernels.roughly_ranked)
distinct = _compiled(kernels.distinct)
aimed = _compiled(kernels.aimed)
best_rows = _compiled(kernels.best_rows)
folded = _compiled(kernels.folded)
probed = _compiled(kernels.probed)
