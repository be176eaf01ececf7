"""numba types for values that live in vector registers: `LANES` of float32, or `SHORT_LANES` of int16 or int8.

Circuits are small and so are most data sets, so loops over rows are too short for the compiler's own
vectoriser. A `Lanes` value reads like a short numpy array: arithmetic, comparisons (which give
0 or 1) and the few numpy functions below work on it, and numbers broadcast. LLVM maps it onto any CPU.
The arithmetic on integers is in `short_lanes`.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, overload, register_model, type_callable

LANES, SHORT_LANES = 32, 128
Lanes = Any
"""In signatures: a vector of lanes, or a number or numpy array that stands in for one."""

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)
_FUSE = ("contract",)


class _LanesType(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"Lanes({element})")

    @property
    def vector(self) -> Any:
        return _FLOATS if self.element == types.float32 else integers(self.element.bitwidth)


def integers(bits: int) -> Any:
    """Return LLVM's type for short lanes of this width."""
    return ir.VectorType(ir.IntType(bits), SHORT_LANES)


_BY_ELEMENT = {element: _LanesType(element) for element in (types.float32, types.int16, types.int8)}
_lanes, SHORTS, BYTES = _BY_ELEMENT.values()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


def broadcast(context: Any, builder: Any, value: Any, numba_type: Any, lanes: _LanesType) -> Any:
    """Turn a number, or short lanes of the other width, into these lanes."""
    if numba_type == lanes:
        return value
    if numba_type in (SHORTS, BYTES):
        return (builder.sext if lanes == SHORTS else builder.trunc)(value, lanes.vector)
    number = context.cast(builder, value, numba_type, lanes.element)
    first = builder.insert_element(lanes.vector(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes.vector.count)(None))


def define(functions: list[Any], operands: int, emit: Callable[..., Any], lanes: _LanesType = _lanes) -> None:
    """Teach numba the functions, for calls in which at least one operand is of these lanes."""

    def result_type(*given: Any) -> Any:
        fits = all(kind == lanes or isinstance(kind, types.Number | types.Boolean) for kind in given)
        return lanes if fits and lanes in given else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(broadcast(context, builder, *pair, lanes) for pair in pairs))

    typer = (lambda a: result_type(a)) if operands == 1 else (lambda a, b: result_type(a, b))
    number = (types.Number, types.Boolean)
    mixed = [(lanes, lanes), *((lanes, kind) for kind in number), *((kind, lanes) for kind in number)]
    for function in functions:
        type_callable(function)(lambda _: typer)
        for signature in [(lanes,)] if operands == 1 else mixed:
            lower_builtin(function, *signature)(lower)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        signature = ir.FunctionType(_FLOATS, [_FLOATS])
        function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32")
        return builder.call(function, [value])

    return emit


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(sign, a, b), _FLOATS)


def _ints(value: int) -> Any:
    return _INTS([value] * LANES)


def _two_to_the(whole: Lanes) -> Lanes:
    """Return 2**whole for whole numbers within the range of a float32 exponent."""


def _exponent(positive: Lanes) -> Lanes:
    """Return floor(log2(positive))."""


def _emit_minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _emit_two_to_the(builder: Any, whole: Any) -> Any:
    return builder.bitcast(builder.shl(builder.add(builder.fptosi(whole, _INTS), _ints(127)), _ints(23)), _FLOATS)


def _emit_exponent(builder: Any, value: Any) -> Any:
    return builder.sitofp(builder.sub(builder.lshr(builder.bitcast(value, _INTS), _ints(23)), _ints(127)), _FLOATS)


define([operator.add, operator.iadd], 2, lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
define([operator.sub, operator.isub], 2, lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
define([operator.mul, operator.imul], 2, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
define([operator.truediv], 2, lambda builder, a, b: builder.fdiv(a, b))
define([operator.neg], 1, lambda builder, a: builder.fneg(a))
define([operator.gt], 2, _comparison(">"))
define([operator.ge], 2, _comparison(">="))
define([operator.lt], 2, _comparison("<"))
define([operator.eq], 2, _comparison("=="))
define([np.maximum], 2, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
define([np.minimum], 2, _emit_minimum)
define([np.abs], 1, _llvm("fabs"))
define([np.sqrt], 1, _llvm("sqrt"))
define([np.rint], 1, _llvm("rint"))
define([_two_to_the], 1, _emit_two_to_the)
define([_exponent], 1, _emit_exponent)


def _elementary(function: Any) -> Callable[[Any], Any]:
    def register(series: Any) -> Any:
        options = {"forceinline": True, "_nrt": False}
        overload(function, jit_options=options, strict=False)(lambda x: series if x == _lanes else None)
        return series

    return register


@_elementary(np.exp)
def _exp(x: Lanes) -> Lanes:
    """exp(x) = 2**n * exp(r), with |r| < 0.35 in a Taylor series. It saturates early to avoid slow denormals."""
    x = np.minimum(np.maximum(x, -30.0), 30.0)
    n = np.rint(x * (1 / math.log(2)))
    r = x - n * math.log(2)
    return _two_to_the(n) * (1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720)))))))


@_elementary(np.log)
def _log(x: Lanes) -> Lanes:
    """log(x) = n * log(2) + 2 * atanh(s), with |s| < 0.18 in a Taylor series."""
    n = _exponent(x * math.sqrt(2))
    mantissa = x * _two_to_the(-n)
    s = (mantissa - 1) / (mantissa + 1)
    square = s * s
    return n * math.log(2) + s * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))


@_elementary(np.tanh)
def _tanh(x: Lanes) -> Lanes:
    """A fraction that is right to 5e-7. `hardware.tanh_fit` finds its coefficients."""
    x = np.minimum(np.maximum(x, -8.0), 8.0)
    s = x * x
    above = 87501.2326 + s * (11310.1149 + s * (258.218134 + s))
    below = 87501.2454 + s * (40477.0936 + s * (2083.89014 + s * (20.8838326 + s * 0.0215183601)))
    return x * above / below


def _address(context: Any, builder: Any, array_type: Any, array: Any, index_type: Any, index: Any) -> Any:
    """Return a pointer to the lanes at array[index], whose last axis is one vector long."""
    vector = _BY_ELEMENT[array_type.dtype].vector
    given = zip(cgutils.unpack_tuple(builder, index), index_type, strict=True)
    indices = [context.cast(builder, value, kind, types.intp) for value, kind in given]
    indices.append(context.get_constant(types.intp, 0))
    struct = context.make_array(array_type)(context, builder, array)
    shape = [*cgutils.unpack_tuple(builder, struct.shape)[:-1], context.get_constant(types.intp, vector.count)]
    checked = context.enable_boundscheck
    pointer = cgutils.get_item_pointer2(context, builder, struct.data, shape, shape, "C", indices, boundscheck=checked)
    return builder.bitcast(pointer, vector.as_pointer())


def _holds_lanes(array: Any, index: Any) -> bool:
    return array.dtype in _BY_ELEMENT and array.layout == "C" and array.ndim == len(index) + 1


@intrinsic
def _load(_: Any, array: Any, *index: Any) -> Any:
    index_type, lanes = types.StarArgTuple.from_types(index), _BY_ELEMENT.get(array.dtype, _lanes)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if array.ndim == len(index):
            getitem = context.get_function(operator.getitem, array.dtype(array, types.Tuple(index)))
            return broadcast(context, builder, getitem(builder, values), array.dtype, lanes)
        return builder.load(_address(context, builder, array, values[0], index, values[1]), align=2)

    return (lanes(array, index_type), lower) if array.ndim == len(index) or _holds_lanes(array, index) else None


@intrinsic
def _store(_: Any, value: Any, array: Any, *index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = _address(context, builder, array, values[1], index, values[2])
        builder.store(broadcast(context, builder, values[0], value, _BY_ELEMENT[array.dtype]), pointer, align=2)

    signature = types.none(value, array, types.StarArgTuple.from_types(index))
    return (signature, lower) if _holds_lanes(array, index) else None


@intrinsic
def _spread(_: Any, number: Any) -> Any:
    lanes = SHORTS if isinstance(number, types.Integer) else _lanes
    return lanes(number), lambda context, builder, _, values: broadcast(context, builder, values[0], number, lanes)


def _reduction(combine: Callable[..., Any]) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, width = values[0], LANES // 2
        while width:
            mask = ir.VectorType(ir.IntType(32), width)
            halves = [builder.shuffle_vector(vector, vector, mask(list(range(at, at + width)))) for at in (0, width)]
            vector, width = combine(builder, *halves), width // 2
        return builder.extract_element(vector, ir.IntType(32)(0))

    return intrinsic(lambda _, value: (types.float32(value), lower))


load: Callable[..., Lanes] = _load
"""load(array, *index): the lanes at array[index]. An index that names a single number fills all lanes with it."""
store: Callable[..., None] = _store
"""store(lanes, array, *index): array[index] = lanes."""
spread: Callable[[Any], Lanes] = _spread
"""The same number in every lane. An integer gives short lanes."""
total: Callable[[Lanes], float] = _reduction(lambda builder, a, b: builder.fadd(a, b))
"""The sum over the lanes."""
least: Callable[[Lanes], float] = _reduction(_emit_minimum)
"""The smallest of the lanes."""


def lane_array(*shape: int) -> np.ndarray[Any, np.dtype[np.float32]]:
    """Return zeros of (*shape, LANES)."""
    return aligned((*shape, LANES), np.float32)


def aligned(shape: tuple[int, ...], dtype: Any, allocate: Callable[..., Any] = np.zeros) -> np.ndarray[Any, Any]:
    """Return an array from which no load straddles two cache lines."""
    size = math.prod(shape)
    spare: np.ndarray[Any, Any] = allocate(size + 64, dtype)
    skip = -ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) % 64 // spare.itemsize
    return spare[skip : skip + size].reshape(shape)
