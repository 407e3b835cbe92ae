"""In a wide module, make every global place start from its variable.

It is `inline_pointer_lets` and `specialize_pointer_parameters`, for a back end that has pointers of
its own and wants them kept where the source is WGSL.
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.plugin import Context
from shaderbuild_transforms import inline_pointer_lets, specialize_pointer_parameters


def run(module: ir.Module, context: Context) -> None:
    if module.wide:
        inline_pointer_lets.run(module, context)
        specialize_pointer_parameters.run(module, context)
