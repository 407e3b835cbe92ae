"""Judge each demand: it fails, and is explained, or it passes to the function's callers."""

from __future__ import annotations

from typing import Final

from shaderbuild_wgsl import syntax
from shaderbuild_wgsl.reporting import Reporter
from shaderbuild_wgsl.uniformity.flow import analyse
from shaderbuild_wgsl.uniformity.graph import ANY_SCOPE, SUBGROUP, Demand, Node, Summary
from shaderbuild_wgsl.uniformity.screening import functions_to_analyse

_RANKS: Final = {"info": 0, "warning": 1, "error": 2}
_NOTES_AT_EACH_END: Final = 4


def check_uniformity(unit: syntax.Unit, reporter: Reporter) -> None:
    """Report the first call that fails in each stretch of control flow, and each built-in once."""
    summaries: dict[syntax.Function, Summary] = {}
    stretches: set[tuple[Node, int, str]] = set()
    builtins: set[syntax.Call] = set()
    for function in functions_to_analyse(unit, reporter.text()):
        for demand in analyse(function, summaries):
            if not demand.node.sources & demand.scope:
                _pass_on(demand, summaries[function])
                continue
            stretch = (demand.node, demand.scope, demand.severity)
            if stretch not in stretches:
                stretches.add(stretch)
                chain = _chain(demand)
                if chain[0].call not in builtins:
                    builtins.add(chain[0].call)
                    _report(chain, reporter)


def _pass_on(demand: Demand, summary: Summary) -> None:
    inputs = demand.node.sources & ~ANY_SCOPE
    while inputs:
        bit = inputs & -inputs
        inputs -= bit
        known = summary.demands.get((bit, demand.scope))
        if known is None or _RANKS[known.severity] < _RANKS[demand.severity]:
            summary.demands[bit, demand.scope] = demand


def _chain(demand: Demand) -> list[Demand]:
    """From the built-in's own demand out to this one."""
    chain = [demand]
    while demand.inner is not None:
        demand = demand.inner
        chain.append(demand)
    return chain[::-1]


def _report(chain: list[Demand], reporter: Reporter) -> None:
    first = chain[0]
    name = first.call.callee.word.text
    within = " within a subgroup" if first.scope == SUBGROUP else ""
    if first.argument is None:
        message = f"'{name}' must be called in control flow that is uniform{within}"
    else:
        message = f"this argument of '{name}' must be uniform{within}"
    overload = first.call.overload
    if overload is not None and not overload.is_barrier:
        rule = "subgroup_uniformity" if first.scope == SUBGROUP else "derivative_uniformity"
        message += f"; `diagnostic(off, {rule})` turns this check off"
    calls = [(_need(demand), _position(demand)) for demand in chain[1:]]
    notes = _shortened(calls) + _shortened(_causes(chain[-1]))
    reporter.report(first.severity, message, _position(first), notes)


def _need(demand: Demand) -> str:
    name = demand.call.callee.word.text
    if demand.argument is None:
        return f"so '{name}' must be called in uniform control flow"
    return f"so this argument of '{name}' must be uniform"


def _position(demand: Demand) -> int:
    return demand.call.pos if demand.argument is None else syntax.start_of(demand.argument)


def _causes(demand: Demand) -> list[tuple[str, int]]:
    """The steps from the demand back to where the non-uniform value came from."""
    notes: list[tuple[str, int]] = []
    node: Node | None = demand.node
    while node is not None:
        if node.note:
            note = (node.note.format(node.name), node.pos)
            if not notes or notes[-1] != note:
                notes.append(note)
        node = node.subgroup_cause if demand.scope == SUBGROUP else node.workgroup_cause
    return notes


def _shortened(notes: list[tuple[str, int]]) -> list[tuple[str, int]]:
    left_out = len(notes) - 2 * _NOTES_AT_EACH_END
    if left_out < 2:
        return notes
    gap = (f"{left_out} more steps are left out", -1)
    return [*notes[:_NOTES_AT_EACH_END], gap, *notes[-_NOTES_AT_EACH_END:]]
