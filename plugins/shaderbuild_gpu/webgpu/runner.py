"""Open wgpu on Vulkan, and run a job's passes there."""

from __future__ import annotations

import logging
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import wgpu
from wgpu.backends.wgpu_native.extras import set_instance_extras

from shaderbuild.plugin import (
    Buffer,
    ComputePass,
    Device,
    OpenRunner,
    Program,
    RunJob,
    RunnerRequest,
    RunResult,
)
from shaderbuild_gpu.drivers import no_device, same_device
from shaderbuild_gpu.failures import Unsupported
from shaderbuild_gpu.webgpu.directives import without_refused_directives

_KINDS = {
    "DiscreteGPU": "discrete",
    "IntegratedGPU": "integrated",
    "Unknown": "other",
    "CPU": "software",
}
"""In order of preference."""

_FEATURES = {"immediates", "shader-f16", "shader-f64", "shader-i16", "shader-int64", "subgroup"}
_BOILERPLATE = re.compile(r"Validation Error|Caused by:|In wgpu\w+")


def open_runner(request: RunnerRequest) -> OpenRunner:
    logging.getLogger("wgpu").setLevel(logging.CRITICAL)
    set_instance_extras(backends=["Vulkan"])
    ranks = list(_KINDS.values())
    adapters = [(_describe(adapter), adapter) for adapter in wgpu.gpu.enumerate_adapters_sync()]
    for device, adapter in sorted(adapters, key=lambda each: ranks.index(each[0].kind)):
        if request.device is None or same_device(device, request.device):
            gpu = adapter.request_device_sync(required_features=_FEATURES & adapter.features)
            return OpenRunner(device, partial(_run, gpu))
    raise no_device(f"wgpu does not offer {request.device or 'any'}")


def _describe(adapter: Any) -> Device:
    info = adapter.info
    return Device(
        name=info["device"],
        driver=info["description"],
        kind=_KINDS.get(info["adapter_type"], "other"),
        vendor_id=info["vendor_id"],
        device_id=info["device_id"],
    )


def _run(gpu: Any, job: RunJob) -> RunResult:
    buffers: dict[str, Any] = {}
    usage = wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.UNIFORM | wgpu.BufferUsage.COPY_SRC
    try:
        for name, resource in job.resources.items():
            if not isinstance(resource, Buffer):
                raise Unsupported(f"the wgpu runner has no {type(resource).__name__}")
            buffers[name] = gpu.create_buffer_with_data(data=resource.data, usage=usage)
        encoder = gpu.create_command_encoder()
        for step in job.passes:
            if not isinstance(step, ComputePass):
                raise Unsupported(f"the wgpu runner has no {type(step).__name__}")
            _record_compute(gpu, encoder, step, buffers)
        gpu.queue.submit([encoder.finish()])
        outputs = {name: bytes(gpu.queue.read_buffer(buffers[name])) for name in job.outputs}
        return RunResult("done", outputs=outputs)
    except Unsupported as error:
        return RunResult("unsupported", str(error))
    except wgpu.GPUError as error:
        lines = [line.rstrip() for line in str(error).replace("Shader '' ", "").splitlines()]
        kept = [line for line in lines if line and not _BOILERPLATE.fullmatch(line.strip())]
        return RunResult("refused", "\n".join(kept).strip())
    finally:
        for buffer in buffers.values():
            buffer.destroy()


def _record_compute(gpu: Any, encoder: Any, step: ComputePass, buffers: Mapping[str, Any]) -> None:
    program = step.program
    if not isinstance(program.code, str):
        raise Unsupported("the wgpu runner takes WGSL text")
    module = gpu.create_shader_module(code=without_refused_directives(program.code))
    bindings = program.reflection["bindings"]
    layouts, groups = [], []
    for group in range(max((binding["group"] + 1 for binding in bindings), default=0)):
        members = [binding for binding in bindings if binding["group"] == group]
        layouts.append(gpu.create_bind_group_layout(entries=list(map(_layout_entry, members))))
        entries = [
            {
                "binding": each["binding"],
                "resource": {"buffer": buffers[step.bindings[each["name"]]]},
            }
            for each in members
        ]
        groups.append(gpu.create_bind_group(layout=layouts[-1], entries=entries))
    immediates = step.immediates + bytes(-len(step.immediates) % 4)
    pipeline = gpu.create_compute_pipeline(
        layout=gpu.create_pipeline_layout(
            bind_group_layouts=layouts, immediate_size=len(immediates)
        ),
        compute={
            "module": module,
            "entry_point": program.function,
            "constants": _constants(program),
        },
    )
    commands = encoder.begin_compute_pass()
    commands.set_pipeline(pipeline)
    for index, bind_group in enumerate(groups):
        commands.set_bind_group(index, bind_group)
    if immediates:
        commands.set_immediates(0, immediates, 0, len(immediates))
    commands.dispatch_workgroups(*step.workgroups)
    commands.end()


def _layout_entry(binding: Mapping[str, Any]) -> dict[str, Any]:
    if binding["kind"] == "uniform_buffer":
        kind = "uniform"
    elif binding["kind"] == "storage_buffer":
        kind = "read-only-storage" if binding["access"] == "read" else "storage"
    else:
        raise Unsupported(f"the wgpu runner cannot bind a {binding['kind'].replace('_', ' ')}")
    visibility = wgpu.ShaderStage.COMPUTE
    return {"binding": binding["binding"], "visibility": visibility, "buffer": {"type": kind}}


def _constants(program: Program) -> dict[str, bool | int | float]:
    """WebGPU knows an override by its `@id` if it has one, and else by its name.

    The reflection numbers them all, so both keys are given. wgpu ignores the one it has no use for.
    """
    given = set(map(str, program.overrides))
    constants: dict[str, bool | int | float] = {}
    for override in program.reflection["overrides"]:
        keys = (override["name"], str(override["id"]))
        if not given.isdisjoint(keys):
            constants |= dict.fromkeys(keys, override["value"])
    return constants
