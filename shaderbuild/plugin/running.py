"""What runners declare, and what they are handed.

A job is named resources and a list of passes that use them. Jobs and results are plain data,
because each runner lives in a process of its own. More kinds of resource and of pass may be
added: a runner answers "unsupported" for a kind that it does not know.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class Device:
    """A GPU or a software driver.

    `kind` is "discrete", "integrated", "virtual", "software" or "other". `vendor_id` and
    `device_id` are the PCI numbers, by which one runner finds the device that another chose.
    """

    name: str
    driver: str
    kind: str
    vendor_id: int = 0
    device_id: int = 0

    def __str__(self) -> str:
        kind = "software" if self.kind == "software" else f"hardware, {self.kind}"
        return f"{self.name}, {self.driver} [{kind}]"


@dataclass(frozen=True, kw_only=True)
class Program:
    """One entry point in the runner's format: text, or a compiler's binary.

    `function` is its name in `code`. A reference runner is given the source's reflection, and the
    `overrides` still to be applied, by name or id. Any other is given its target's reflection.
    """

    code: str | bytes = field(repr=False)
    function: str
    reflection: Mapping[str, Any] = field(repr=False)
    overrides: Mapping[str, bool | int | float] = field(default_factory=dict)


@dataclass(frozen=True)
class Buffer:
    """A buffer's first content. Its length is a positive multiple of 4."""

    data: bytes = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class ComputePass:
    """One dispatch. `bindings` maps each binding's name in the reflection to a job's resource."""

    program: Program
    workgroups: tuple[int, int, int]
    bindings: Mapping[str, str]
    immediates: bytes = b""


@dataclass(frozen=True, kw_only=True)
class RunJob:
    """Passes run in order, each seeing what the earlier ones wrote. `outputs` are read back."""

    resources: Mapping[str, Buffer]
    passes: Sequence[ComputePass]
    outputs: Sequence[str]


@dataclass(frozen=True)
class RunResult:
    """How a job ended. Only "done" has `outputs`; for the others, `message` gives the cause.

    "refused": the runner or the driver did not accept the program. "unsupported": the device or
    the runner lacks a feature, or a limit is too low. "crashed": the run did not finish, and the
    runner's process is replaced.
    """

    status: Literal["done", "refused", "unsupported", "crashed"]
    message: str = ""
    outputs: Mapping[str, bytes] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, kw_only=True)
class RunnerRequest:
    """What a runner is opened for. With no `device`, it picks the best, hardware first."""

    device: Device | None = None


@dataclass(frozen=True)
class OpenRunner:
    """A runner that holds a device. `run` may crash or hang: only its job fails."""

    device: Device
    run: Callable[[RunJob], RunResult]


@dataclass(frozen=True)
class Runner:
    """Executes shaders on a device.

    It runs the target format `format`, and so tests each target whose back end leads to that
    format. A `reference` runner instead runs sources as they were written, and its `format` is a
    front end's name. `label` names its results, with `{language}` for what was run. `caveat`
    tells a user what the runner is known to get wrong.

    `open` is called once in the runner's own process, and raises ToolError with no usable device.
    """

    name: str
    open: Callable[[RunnerRequest], OpenRunner]
    _: KW_ONLY
    format: str
    label: str
    reference: bool = False
    caveat: str = ""
