"""Constant evaluation, by WGSL's rules. `folding` is the way in."""

from shaderbuild.ir.evaluation.conversions import convert_value
from shaderbuild.ir.evaluation.folding import evaluate, evaluate_overrides, fold
from shaderbuild.ir.evaluation.scalars import EvaluationError

__all__ = ["EvaluationError", "convert_value", "evaluate", "evaluate_overrides", "fold"]
