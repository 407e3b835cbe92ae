"""End each loop once an invocation has spent `ROUNDS` rounds in it, so that no input hangs a run.

Each loop has a count of its own. Invocations that go round a loop together, as they must where it
holds a barrier, then leave it together.

    loop { ... }   ->   loop { rounds++; if rounds > limit { flag; break; } ... }
"""

from __future__ import annotations

from shaderbuild import ir
from shaderbuild.testing.instrumenting.debug_buffer import DebugBuffer

ROUNDS = "round_limit"
"""The setting."""
MOST_ROUNDS = 40_000
"""Of all loops together. llvmpipe ends each after 65,535, which compilers count differently."""


def limit_loops(buffer: DebugBuffer) -> list[int]:
    """Gives the flags that say that a loop was cut short, or that a driver may cut one."""
    flags, total = [], buffer.private("all_rounds")
    for function in buffer.module.functions:
        for loop in ir.statements_in(function.body):
            if isinstance(loop, ir.Loop):
                rounds, head = buffer.private("rounds"), ir.Writer([], loop.pos)
                head.store(rounds, ir.binary("+", ir.Load(rounds), 1))
                head.store(total, ir.binary("+", ir.Load(total), 1))
                flags.append(buffer.flag(head, ir.binary(">", ir.Load(total), MOST_ROUNDS)))
                spent = head.let("spent", ir.binary(">", ir.Load(rounds), buffer.setting(ROUNDS)))
                flags.append(buffer.flag(head, spent))
                head.if_(spent).add(ir.Break(loop.pos))
                loop.body[:0] = head.body
    return flags
