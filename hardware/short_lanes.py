"""Arithmetic on `SHORT_LANES` integers of 16 or 8 bits at once, which wraps around. See `lanes`."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hardware.lanes import BYTES, SHORT_LANES, SHORTS, Lanes, aligned, broadcast, define, integers


def _filled(vector: Any, number: int) -> Any:
    return vector.type([number] * SHORT_LANES)


def _below(builder: Any, a: Any, b: Any) -> Any:
    """Order is found by arithmetic. LLVM would keep a real comparison as single bits, and move them one by one."""
    name, signature = f"llvm.ssub.sat.v{SHORT_LANES}{a.type.element}", ir.FunctionType(a.type, [a.type, a.type])
    difference = builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [a, b])
    return builder.lshr(difference, _filled(a, a.type.element.width - 1))


def _unlike(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.icmp_signed("!=", a, b), a.type)


def _not(builder: Any, marks: Any) -> Any:
    return builder.xor(marks, _filled(marks, 1))


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.icmp_signed(sign, a, b), a, b)


for _kind in (SHORTS, BYTES):
    define([operator.add, operator.iadd], 2, lambda builder, a, b: builder.add(a, b), _kind)
    define([operator.sub, operator.isub], 2, lambda builder, a, b: builder.sub(a, b), _kind)
    define([operator.mul, operator.imul], 2, lambda builder, a, b: builder.mul(a, b), _kind)
    define([operator.and_], 2, lambda builder, a, b: builder.and_(a, b), _kind)
    define([operator.ge], 2, lambda builder, a, b: _not(builder, _below(builder, a, b)), _kind)
    define([operator.gt], 2, lambda builder, a, b: _below(builder, b, a), _kind)
    define([operator.lt], 2, _below, _kind)
    define([operator.eq], 2, lambda builder, a, b: _not(builder, _unlike(builder, a, b)), _kind)
    define([operator.ne], 2, _unlike, _kind)
    define([np.maximum], 2, _choice(">"), _kind)
    define([np.minimum], 2, _choice("<"), _kind)


@intrinsic
def _marked(_: Any, marks: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.trunc(values[0], integers(1)), ir.IntType(SHORT_LANES))
        return builder.trunc(builder.ctpop(bits), ir.IntType(64))

    return types.int64(marks), lower


def _conversion(lanes: Any) -> Any:
    def typed(_: Any, given: Any) -> Any:
        return lanes(given), lambda context, builder, _, values: broadcast(context, builder, values[0], given, lanes)

    return intrinsic(typed)


@intrinsic
def _dot(_: Any, a: Any, b: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide, name = integers(32), f"llvm.vector.reduce.add.v{SHORT_LANES}i32"
        add_up = cgutils.get_or_insert_function(builder.module, ir.FunctionType(wide.element, [wide]), name)
        products = builder.mul(*(builder.sext(own, wide) for own in values))
        return builder.sext(builder.call(add_up, [products]), ir.IntType(64))

    return types.int64(SHORTS, SHORTS), lower


dot: Callable[[Lanes, Lanes], int] = _dot
"""The sum over the products of short lanes, in 32 bits."""
marked: Callable[[Lanes], int] = _marked
"""The sum over short lanes of 0 and 1."""
as_shorts: Callable[[Lanes], Lanes] = _conversion(SHORTS)
"""Short lanes in 16 bits."""
as_bytes: Callable[[Lanes], Lanes] = _conversion(BYTES)
"""Short lanes in 8 bits, which they must fit into. `store` converts by itself."""


def short_array(*shape: int) -> np.ndarray[Any, np.dtype[np.int16]]:
    """Return zeros of (*shape, SHORT_LANES)."""
    return aligned((*shape, SHORT_LANES), np.int16)


def unset_array(dtype: Any, *shape: int) -> np.ndarray[Any, Any]:
    """Return room for (*shape) short lanes of int8 or int16. Clearing it could take longer than the work on it."""
    return aligned((*shape, SHORT_LANES), dtype, np.empty)
