"""Whole-vector arithmetic for second-level rules, without allocations.

Numba gives every array expression a new array, which costs more than the arithmetic. So a rule is
first compiled with `Vector`s in place of its arrays: values of a fixed length, kept in registers.
They cannot change in place and know few of NumPy's functions. A rule that needs more is compiled
with real arrays instead, and gives the same bits.
"""

# mypy: allow-untyped-defs
# (Numba types these functions.)

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_cast,
    models,
    overload,
    overload_attribute,
    overload_method,
    register_model,
    type_callable,
)

from ... import arithmetic

LONGEST = 128  # beyond this, allocating costs little beside the arithmetic
ROW = types.Array(types.float64, 1, "C")
OPTIONS: dict[str, Any] = {"jit_options": {"forceinline": True, "error_model": "numpy"}}
_DOUBLE, _INDEX = ir.DoubleType(), ir.IntType(32)


class Vector(types.Type):
    """`d` floats or, for a `mask`, truth values. They are padded to `width` with anything."""

    def __init__(self, d: int, width: int, mask: bool = False) -> None:
        self.d, self.width, self.mask = d, width, mask
        super().__init__(f"Vector({d}, {width}, {mask})")

    def of(self, mask: bool) -> "Vector":
        return Vector(self.d, self.width, mask)

    def unify(self, context, other):
        return self if self.can_convert_from(context, other) else None

    def can_convert_from(self, context, other):
        fits = isinstance(other, types.Array) and other.ndim == 1 and other.dtype == types.float64
        return Conversion.safe if fits and not self.mask else None


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager, vector):
        lane = ir.IntType(1) if vector.mask else _DOUBLE
        super().__init__(manager, vector, ir.VectorType(lane, vector.width))


def _among(*operands):
    """The float Vector that these make together, if one is a Vector and the others can be."""
    vectors = [operand for operand in operands if isinstance(operand, Vector)]
    kinds = [o.dtype if isinstance(o, types.Array) and o.ndim == 1 else o for o in operands]
    plain = all(
        isinstance(k, Vector | types.Integer | types.Boolean) or k == ROW.dtype for k in kinds
    )
    return vectors[0].of(mask=False) if vectors and plain else None


def _floats(context, builder, vector, value, kind):
    """Emit a Vector, a number or an array as the floats of `vector`."""
    wide = ir.VectorType(_DOUBLE, vector.width)
    if isinstance(kind, Vector):
        return builder.uitofp(value, wide) if kind.mask else value
    if not isinstance(kind, types.Array):
        one = builder.insert_element(
            wide(None), context.cast(builder, value, kind, ROW.dtype), _INDEX(0)
        )
        return builder.shuffle_vector(one, one, ir.VectorType(_INDEX, vector.width)(None))
    array = context.make_array(kind)(context, builder, value)
    slot = cgutils.alloca_once(builder, wide)
    length = context.get_constant(types.intp, vector.d)
    with builder.if_then(builder.icmp_signed("!=", array.nitems, length), likely=False):
        context.call_conv.return_user_exc(builder, ValueError, ("a vector has the wrong length",))
    builder.store(wide(None), slot)
    with cgutils.for_range(builder, length) as loop:
        item = cgutils.get_item_pointer(context, builder, kind, array, [loop.index])
        number = context.cast(
            builder, context.unpack_value(builder, kind.dtype, item), kind.dtype, ROW.dtype
        )
        builder.store(
            number, builder.gep(builder.bitcast(slot, _DOUBLE.as_pointer()), [loop.index])
        )
    return builder.load(slot)


@lower_cast(types.Array, Vector)
def _from_array(context, builder, kind, vector, value):
    return _floats(context, builder, vector, value, kind)


def _define(function, emit, mask=False, logical=False):
    """Teach Numba an operator, which `emit` applies to whole vectors."""

    @type_callable(function)
    def result(context):
        def of_two(a, b):
            masks = [isinstance(k, Vector) and k.mask for k in (a, b)]
            # With a mask and no floats, NumPy would give truth values or whole numbers.
            floats = any(getattr(k, "dtype", k) in (ROW.dtype, _among(a, b)) for k in (a, b))
            vector = _among(a, b) if (all(masks) if logical else floats) else None
            return vector and vector.of(mask)

        return of_two

    def lower(context, builder, signature, args):
        vector = _among(*signature.args)
        pairs = zip(args, signature.args, strict=True)
        return emit(
            builder, *(args if logical else (_floats(context, builder, vector, *p) for p in pairs))
        )

    for other in (Vector, types.Number, types.Boolean, types.Array):
        for pair in {(Vector, other), (other, Vector)}:
            lower_builtin(function, *pair)(lower)


_function: Any
for _function, _name in zip(
    (operator.add, operator.sub, operator.mul, operator.truediv),
    ("fadd", "fsub", "fmul", "fdiv"),
    strict=True,
):
    _define(_function, getattr(ir.IRBuilder, _name))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _define(getattr(operator, _name), lambda b, x, y, sign=_sign: b.fcmp_ordered(sign, x, y), True)
_define(operator.ne, lambda builder, x, y: builder.fcmp_unordered("!=", x, y), mask=True)
_define(operator.and_, ir.IRBuilder.and_, mask=True, logical=True)
_define(operator.or_, ir.IRBuilder.or_, mask=True, logical=True)


def loader(d: int, width: int) -> Any:
    """Give a function that reads a padded row as a Vector."""

    def load(context, builder, signature, args):
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        wide = ir.VectorType(_DOUBLE, width)
        return builder.load(builder.bitcast(data, wide.as_pointer()), align=8)

    return intrinsic(lambda context, row: (Vector(d, width)(row), load))


@intrinsic
def spilled(context, like, value):
    """Put a Vector, number or array on the stack, as a row with zeros for padding."""
    vector = _among(like, value)

    def spill(context, builder, signature, args):
        floats = _floats(context, builder, vector, args[1], value)
        lanes = [j if j < vector.d else vector.width for j in range(vector.width)]
        floats = builder.shuffle_vector(
            floats, floats.type(None), ir.VectorType(_INDEX, len(lanes))(lanes)
        )
        data = builder.bitcast(cgutils.alloca_once_value(builder, floats), _DOUBLE.as_pointer())
        row, size = context.make_array(ROW)(context, builder), context.get_constant(types.intp, 8)
        shape = [context.get_constant(types.intp, vector.width)]
        context.populate_array(
            row, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None
        )
        return row._getvalue()

    return vector and (ROW(like, value), spill)


@intrinsic
def _chosen(context, condition, a, b):
    vector = _among(condition, a, b)

    def choose(context, builder, signature, args):
        test, x, y = (
            _floats(context, builder, vector, *p) for p in zip(args, signature.args, strict=True)
        )
        return builder.select(builder.fcmp_unordered("!=", test, test.type(None)), x, y)

    return vector(condition, a, b), choose


def _is_floats(kind):
    return isinstance(kind, Vector) and not kind.mask


def _where(condition, a, b):
    floats = any(_is_floats(k) or getattr(k, "dtype", k) == ROW.dtype for k in (a, b))
    if _among(condition, a, b) and floats:
        return lambda condition, a, b: _chosen(condition, a, b)


def _lane_by_lane(function):
    """Teach Numba to apply a function of one or two floats to Vectors."""

    def of_one(x):
        if _is_floats(x):
            load, width = loader(x.d, x.width), x.width

            def each(x):
                row = spilled(x, x)
                for j in range(width):
                    row[j] = function(row[j])
                return load(row)

            return each

    def of_two(x, y):
        if (_is_floats(x) or _is_floats(y)) and (vector := _among(x, y)):
            load, width, first = loader(vector.d, vector.width), vector.width, int(_is_floats(y))

            def each(x, y):
                row, other = spilled((x, y)[first], x), spilled((x, y)[first], y)
                for j in range(width):
                    row[j] = function(row[j], other[j])
                return load(row)

            return each

    binary = function in (np.minimum, np.maximum, arithmetic.normal)
    overload(function, strict=False, **OPTIONS)(of_two if binary else of_one)


for _function in (np.where, arithmetic.select):
    overload(_function, strict=False, **OPTIONS)(_where)
for _function in (
    *(abs, operator.neg, np.abs, np.sqrt, np.floor, np.ceil, np.rint, np.minimum, np.maximum),
    *(arithmetic.exp, arithmetic.log, arithmetic.cos2pi, arithmetic.normal),
):
    _lane_by_lane(_function)


@intrinsic
def _lane_sums(context, x):
    """The first half of `arithmetic.total`: its eight sums."""

    def add(context, builder, signature, args):
        eight, zeros = ir.VectorType(_INDEX, arithmetic.LANES), args[0].type(None)
        sums = ir.VectorType(_DOUBLE, arithmetic.LANES)(None)
        for first in range(0, x.d, arithmetic.LANES):
            lanes = [j if j < x.d else x.width for j in range(first, first + arithmetic.LANES)]
            sums = builder.fadd(sums, builder.shuffle_vector(args[0], zeros, eight(lanes)))
        parts = [builder.extract_element(sums, _INDEX(j)) for j in range(arithmetic.LANES)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(ROW.dtype, arithmetic.LANES)(x), add


@overload(arithmetic.total, **OPTIONS)
def _total(x):
    def total(x):
        s = _lane_sums(x)
        return s[0] + s[1] + s[2] + s[3] + s[4] + s[5] + s[6] + s[7]

    return total if _is_floats(x) else None


# A Vector can be read like an array, copied to one, and assigned to part of one.


@overload(len, **OPTIONS)
def _length(x):
    d = getattr(x, "d", None)
    return (lambda x: d) if isinstance(x, Vector) else None


@overload_attribute(Vector, "shape")
def _shape(x):
    return lambda x: (len(x),)


@overload(operator.getitem, **OPTIONS)
def _item(x, j):
    def item(x, j):
        if not -len(x) <= j < len(x):
            raise IndexError("a rule asked for a coordinate that the problem does not have")
        return spilled(x, x)[np.uint64(j + len(x) * (j < 0))]

    return item if _is_floats(x) and isinstance(j, types.Integer) else None


@overload_method(Vector, "copy", **OPTIONS)
def _copy(x):
    def copy(x):
        array, row = np.empty(len(x)), spilled(x, x)
        for j in range(len(x)):
            array[j] = row[j]
        return array

    return copy if _is_floats(x) else None


@overload(operator.setitem, **OPTIONS)
def _assign(array, part, x):
    def assign(array, part, x):
        array[part] = spilled(x, x)[: len(x)]

    return assign if isinstance(array, types.Array) and _is_floats(x) else None
