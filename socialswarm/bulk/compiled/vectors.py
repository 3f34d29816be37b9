"""Whole-vector arithmetic for second-level rules, without allocations.

Numba gives every array expression a new array, which costs more than the arithmetic. So a rule is
first compiled with `Vector`s in place of its arrays: values of a fixed length, kept in registers.
They cannot change in place, and know only what `vector_functions` teaches. A rule that needs more
is compiled with real arrays instead, and gives the same bits. So is a rule in which one name holds
now a Vector and now an array: as a Vector, that array would miss later changes to it.
"""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_jitable, register_model

LONGEST = 128  # beyond this, allocating costs little beside the arithmetic
ROW = types.Array(types.float64, 1, "C")
INLINE: Any = {"forceinline": True, "error_model": "numpy"}
OPTIONS: dict[str, Any] = {"jit_options": INLINE}  # the same, for an overload
DOUBLE, INDEX = ir.DoubleType(), ir.IntType(32)


class Vector(types.Type):
    """`d` floats or, for a `mask`, truth values. They are padded to `width` with anything."""

    def __init__(self, d: int, width: int, mask: bool = False) -> None:
        self.d, self.width, self.mask = d, width, mask
        super().__init__(f"Vector({d}, {width}, {mask})")

    def of(self, mask: bool) -> "Vector":
        return Vector(self.d, self.width, mask)


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager, vector):
        lane = ir.IntType(1) if vector.mask else DOUBLE
        super().__init__(manager, vector, ir.VectorType(lane, vector.width))


def among(*operands):
    """The float Vector that these make together, if one is a Vector and the others can be."""
    vectors = [operand for operand in operands if isinstance(operand, Vector)]
    kinds = [o.dtype if isinstance(o, types.Array) and o.ndim == 1 else o for o in operands]
    plain = all(
        isinstance(k, Vector | types.Integer | types.Boolean) or k == ROW.dtype for k in kinds
    )
    return vectors[0].of(mask=False) if vectors and plain else None


def as_floats(context, builder, vector, value, kind):
    """Emit a Vector, a number or an array as the floats of `vector`."""
    wide = ir.VectorType(DOUBLE, vector.width)
    if isinstance(kind, Vector):
        return builder.uitofp(value, wide) if kind.mask else value
    if not isinstance(kind, types.Array):
        one = builder.insert_element(
            wide(None), context.cast(builder, value, kind, ROW.dtype), INDEX(0)
        )
        return builder.shuffle_vector(one, one, ir.VectorType(INDEX, vector.width)(None))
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
        builder.store(number, builder.gep(builder.bitcast(slot, DOUBLE.as_pointer()), [loop.index]))
    return builder.load(slot)


def _address(context, builder, vector, kind, row, first):
    """Emit a pointer to the Vector that starts at place `first` of a row."""
    start = builder.gep(context.make_array(kind)(context, builder, row).data, [first])
    return builder.bitcast(start, ir.VectorType(DOUBLE, vector.width).as_pointer())


def _cleared(context, builder, vector, value, kind):
    """Emit the same as `as_floats`, with zeros for padding."""
    floats = as_floats(context, builder, vector, value, kind)
    lanes = [j if j < vector.d else vector.width for j in range(vector.width)]
    return builder.shuffle_vector(
        floats, floats.type(None), ir.VectorType(INDEX, len(lanes))(lanes)
    )


@cache
def loader(d: int, width: int) -> Any:
    """Give `load(row, first=0)`, which reads a Vector from place `first` of a padded row."""
    vector = Vector(d, width)

    def load(context, builder, signature, args):
        return builder.load(_address(context, builder, vector, signature.args[0], *args), align=8)

    at: Any = intrinsic(lambda context, row, first: (vector(row, types.intp), load))
    return register_jitable(**INLINE)(lambda row, first=0: at(row, first))


@intrinsic
def store(context, like, value, row, first):
    """Write a Vector, number or array from place `first` of a row, with zeros for padding."""
    vector = among(like, value)

    def write(context, builder, signature, args):
        floats = _cleared(context, builder, vector, args[1], value)
        builder.store(floats, _address(context, builder, vector, row, *args[2:]), align=8)
        return context.get_dummy_value()

    return vector and (types.void(like, value, row, types.intp), write)


@intrinsic
def spilled(context, like, value):
    """Put a Vector, number or array on the stack, as a row with zeros for padding."""
    vector = among(like, value)

    def spill(context, builder, signature, args):
        floats = _cleared(context, builder, vector, args[1], value)
        data = builder.bitcast(cgutils.alloca_once_value(builder, floats), DOUBLE.as_pointer())
        row, size = context.make_array(ROW)(context, builder), context.get_constant(types.intp, 8)
        shape = [context.get_constant(types.intp, vector.width)]
        context.populate_array(
            row, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None
        )
        return row._getvalue()

    return vector and (ROW(like, value), spill)


@intrinsic
def as_word(context, mask):
    """Give up to 64 truth values as the bits of a word, first bit lowest."""

    def pack(context, builder, signature, args):
        return builder.zext(as_bits(builder, mask, args[0]), ir.IntType(64))

    return types.uint64(mask), pack


def as_bits(builder, mask, value):
    """Emit a mask as a whole number of `d` bits."""
    return builder.trunc(builder.bitcast(value, ir.IntType(mask.width)), ir.IntType(mask.d))
