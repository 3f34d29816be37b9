"""`heard.positions` for a rule that is compiled with `Vector`s: rows that are read in place."""

# mypy: allow-untyped-defs
# (Numba types these functions.)

import operator

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, overload_attribute, register_model

from .vectors import OPTIONS, ROW, Vector, loader

TABLE = ROW.copy(ndim=2, readonly=True)


class Rows(types.Type):
    """Some rows of a padded table, read in place as if they were an array of their own."""

    def __init__(self, vector: Vector, places: types.Array) -> None:
        self.vector, self.places = vector, places
        super().__init__(f"Rows({vector}, {places})")


@register_model(Rows)
class _RowsModel(models.StructModel):
    def __init__(self, manager, rows):
        super().__init__(manager, rows, [("table", TABLE), ("places", rows.places)])


@intrinsic
def rows_of(context, like, table, places):
    """Give `table[places]`, with rows as long as the Vector `like`."""

    def make(context, builder, signature, args):
        return cgutils.make_anonymous_struct(builder, args[1:])

    return Rows(like, places)(like, table, places), make


@intrinsic
def _parts(context, rows):
    return types.Tuple([TABLE, rows.places])(rows), lambda c, b, s, args: args[0]


@overload_attribute(Rows, "shape")
def _rows_shape(rows):
    d = rows.vector.d
    return lambda rows: (len(_parts(rows)[1]), d)


@overload(len, **OPTIONS)
def _rows_length(rows):
    return (lambda rows: len(_parts(rows)[1])) if isinstance(rows, Rows) else None


@overload(operator.getitem, **OPTIONS)
def _row(rows, index):
    if not isinstance(rows, Rows):
        return None
    load, d = loader(rows.vector.d, rows.vector.width), rows.vector.d

    def row(rows, index):
        table, places = _parts(rows)
        if not -len(places) <= index < len(places):
            raise IndexError("a rule asked for a best that it did not hear")
        return load(table[places[index]])

    def number(rows, index):
        (table, places), (k, j) = _parts(rows), index
        if not (-len(places) <= k < len(places) and -d <= j < d):
            raise IndexError("a rule asked for a best or a coordinate that it did not hear")
        return table[places[k], np.uint64(j + d * (j < 0))]

    pair = isinstance(index, types.BaseTuple) and len(index) == 2
    if all(isinstance(part, types.Integer) for part in (index if pair else [index])):
        return number if pair else row
