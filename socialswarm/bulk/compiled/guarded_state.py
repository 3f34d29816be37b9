"""Makes compiled rules refuse a fraction in whole-number state, which Numba would silently drop.

Numba converts a value before any code of ours sees the assignment. So a compiler pass reads each
assigned field back, and compares.
"""

# mypy: allow-untyped-defs
# (Numba types these functions.)

from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import GenericRewrites
from numba.extending import overload

from ...swarm.rules.vector import CANNOT_HOLD
from .vectors import OPTIONS


@cache
def _guard(name: str) -> Any:
    """Give a function that raises unless this field of a record holds the value."""
    message = CANNOT_HOLD.format(name=name, value="the value that the rule assigns")

    def guard(record, value): ...

    def check(record, value):
        if np.any(record[name] != value):
            raise TypeError(message)

    @overload(guard, **OPTIONS)
    def by_type(record, value):
        whole = isinstance(record, types.Record) and record.dtype[name].base.kind != "f"
        return check if whole else lambda record, value: None

    return guard


@register_pass(mutates_CFG=False, analysis_only=False)
class _GuardFields(FunctionPass):
    _name = "socialswarm_guard_fields"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state):
        for block in state.func_ir.blocks.values():
            for store in list(block.find_insts((ir.SetAttr, ir.StaticSetItem))):
                name, at = store.attr if isinstance(store, ir.SetAttr) else store.index, store.loc
                if isinstance(name, str):
                    guard, result = block.scope.make_temp(at), block.scope.make_temp(at)
                    call = ir.Expr.call(guard, (store.target, store.value), (), at)
                    after = next(k for k, step in enumerate(block.body, 1) if step is store)
                    block.body[after:after] = (
                        ir.Assign(ir.Global("guard", _guard(name), at), guard, at),
                        ir.Assign(call, result, at),
                    )
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True


class GuardingCompiler(CompilerBase):
    """Numba's usual compiler, with that pass."""

    def define_pipelines(self):
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_GuardFields, GenericRewrites)
        passes.finalize()
        return [passes]
