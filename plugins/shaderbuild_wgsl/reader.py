"""WGSL text to IR, with every check that a browser makes when it creates a shader module."""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.plugin import ReadRequest
from shaderbuild_wgsl import syntax
from shaderbuild_wgsl.aliasing import check_aliasing
from shaderbuild_wgsl.lowering.module import lower_module
from shaderbuild_wgsl.parsing.declarations import parse
from shaderbuild_wgsl.reporting import Reporter
from shaderbuild_wgsl.stages import check_stages
from shaderbuild_wgsl.uniformity import check_uniformity


def read(request: ReadRequest) -> ir.Module:
    reporter = Reporter(request.source)
    unit = parse(reporter)
    reporter.stop_if_failed()
    module = lower_module(unit, reporter, request.options["extra_scalars"])
    check_stages(unit, reporter)
    reporter.stop_if_failed()
    check_aliasing(unit, reporter)
    check_uniformity(unit, reporter)
    reporter.stop_if_failed()
    request.warnings.extend(reporter.in_order())
    # With these cycles cut, the tree is freed at once. The cycle collector takes far longer.
    for declaration in unit.declarations:
        declaration.word.declaration = None
        if isinstance(declaration, syntax.Value):
            declaration.last_user = None
    return module
