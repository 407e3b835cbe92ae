"""Make every global place start from its variable, unless WGSL's rules on pointers already hold.

It is `inline_pointer_lets` and `specialize_pointer_parameters`, for a back end that has pointers.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_transforms import inline_pointer_lets, specialize_pointer_parameters


def run(module: ir.Module, context: Context) -> None:
    if not module.rules.checked:
        inline_pointer_lets.run(module, context)
        specialize_pointer_parameters.run(module, context)
