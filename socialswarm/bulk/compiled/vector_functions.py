"""Teaches Numba the operators and the functions of NumPy that work on a `Vector`."""

# mypy: allow-untyped-defs
# (Numba types these functions.)

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import (
    intrinsic,
    lower_builtin,
    overload,
    overload_attribute,
    overload_method,
    type_callable,
)

from ... import arithmetic
from .vectors import DOUBLE, INDEX, OPTIONS, ROW, Vector, among, as_bits, as_floats, loader, spilled


def _define(function, emit, mask=False, logical=False):
    """Teach Numba an operator, which `emit` applies to whole vectors."""

    @type_callable(function)
    def result(context):
        def of_two(a, b):
            masks = [isinstance(k, Vector) and k.mask for k in (a, b)]
            # With a mask and no floats, NumPy would give truth values or whole numbers.
            floats = any(getattr(k, "dtype", k) in (ROW.dtype, among(a, b)) for k in (a, b))
            vector = among(a, b) if (all(masks) if logical else floats) else None
            return vector and vector.of(mask)

        return of_two

    def lower(context, builder, signature, args):
        vector = among(*signature.args)
        pairs = zip(args, signature.args, strict=True)
        floats = (as_floats(context, builder, vector, *pair) for pair in pairs)
        return emit(builder, *(args if logical else floats))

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


@intrinsic
def _count(context, mask):
    def count(context, builder, signature, args):
        wide = builder.zext(as_bits(builder, mask, args[0]), ir.IntType(max(64, mask.d)))
        return builder.trunc(builder.ctpop(wide), ir.IntType(64))

    return types.intp(mask), count


def _is_mask(kind):
    return isinstance(kind, Vector) and kind.mask


@overload(np.count_nonzero, strict=False, **OPTIONS)
def _count_nonzero(x):
    return (lambda x: _count(x)) if _is_mask(x) else None


@overload(np.any, strict=False, **OPTIONS)
@overload_method(Vector, "any", **OPTIONS)
def _any(x):
    return (lambda x: _count(x) > 0) if _is_mask(x) else None


@overload(np.all, strict=False, **OPTIONS)
@overload_method(Vector, "all", **OPTIONS)
def _all(x):
    return (lambda x: _count(x) == len(x)) if _is_mask(x) else None


@intrinsic
def _chosen(context, condition, a, b):
    vector = among(condition, a, b)

    def choose(context, builder, signature, args):
        test, x, y = (
            as_floats(context, builder, vector, *p) for p in zip(args, signature.args, strict=True)
        )
        return builder.select(builder.fcmp_unordered("!=", test, test.type(None)), x, y)

    return vector(condition, a, b), choose


def _is_floats(kind):
    return isinstance(kind, Vector) and not kind.mask


def _where(condition, a, b):
    floats = any(_is_floats(k) or getattr(k, "dtype", k) == ROW.dtype for k in (a, b))
    if among(condition, a, b) and floats:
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
        if (_is_floats(x) or _is_floats(y)) and (vector := among(x, y)):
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
        eight, zeros = ir.VectorType(INDEX, arithmetic.LANES), args[0].type(None)
        sums = ir.VectorType(DOUBLE, arithmetic.LANES)(None)
        for first in range(0, x.d, arithmetic.LANES):
            lanes = [j if j < x.d else x.width for j in range(first, first + arithmetic.LANES)]
            sums = builder.fadd(sums, builder.shuffle_vector(args[0], zeros, eight(lanes)))
        parts = [builder.extract_element(sums, INDEX(j)) for j in range(arithmetic.LANES)]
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
