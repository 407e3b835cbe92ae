"""Open wgpu or Dawn on Vulkan, and run a job's passes there."""

from __future__ import annotations

import logging
import re
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from typing import Any, Final

from shaderbuild import ToolError
from shaderbuild.plugin import ComputePass, Device, OpenRunner, RunJob, RunnerRequest, RunResult
from shaderbuild_gpu.drivers import load_for, no_device, same_device
from shaderbuild_gpu.failures import Refused, Unsupported
from shaderbuild_gpu.pipelines import Pipelines
from shaderbuild_gpu.webgpu.faults import caveats
from shaderbuild_gpu.webgpu.passes import WANTED_FEATURES, Recorder, check_features
from shaderbuild_gpu.webgpu.resources import Resources

_KINDS = {
    "DiscreteGPU": "discrete",
    "IntegratedGPU": "integrated",
    "Unknown": "other",
    "CPU": "software",
}
"""In order of preference."""

_IMPLEMENTATIONS = {"wgpu": ("wgpu", "wgpu_native"), "wgpudawn": ("Dawn", "dawn")}
"""By package: its name in messages, and its back end's module."""

_BOILERPLATE = re.compile(r"Validation Error|Caused by:|In wgpu\w+|- While .*")

_SHORTCOMING = re.compile(
    "requires feature|are required but not enabled|exceeds the max|the limit"
    "|not allowed in the current environment"
)
"""Their words for what the device lacks."""

_BEYOND_WGSL = ("f64", "int16", "int64")
"""wgpu takes some uses of these scalars, but refusing one is no fault."""


def open_runner(package: str, request: RunnerRequest) -> OpenRunner:
    name, backend = _IMPLEMENTATIONS[package]
    load_for(package, request.device)
    api = import_module(package)
    logging.getLogger(package).setLevel(logging.CRITICAL)
    extras = import_module(f"{package}.backends.{backend}.extras")
    extras.set_instance_extras(backends=["Vulkan"])
    ranks = list(_KINDS.values())
    adapters = [(_describe(adapter), adapter) for adapter in api.gpu.enumerate_adapters_sync()]
    for device, adapter in sorted(adapters, key=lambda each: ranks.index(each[0].kind)):
        if request.device is None or same_device(device, request.device):
            gpu = adapter.request_device_sync(required_features=WANTED_FEATURES & adapter.features)
            return OpenRunner(device, partial(_run, name, gpu, extras, api.GPUError, Pipelines()))
    if request.device:
        raise ToolError(f"{name} cannot use the device {request.device}")
    raise no_device(f"{name} finds none")


def _describe(adapter: Any) -> Device:
    info = adapter.info
    return Device(
        name=info["device"],
        driver=info["description"],
        kind=_KINDS.get(info["adapter_type"], "other"),
        vendor_id=info["vendor_id"],
        device_id=info["device_id"],
    )


def _run(
    name: str, gpu: Any, extras: Any, gpu_error: type[Exception], pipelines: Pipelines, job: RunJob
) -> RunResult:
    pipelines.trim()
    try:
        with ExitStack() as owner:
            resources = Resources(gpu, extras, job, owner)
            check_features(name, gpu, job)
            recorder = Recorder(name, gpu, resources, pipelines)
            for step in job.passes:
                if isinstance(step, ComputePass):
                    recorder.compute(step)
                else:
                    recorder.render(step)
            gpu.queue.submit([recorder.encoder.finish()])
            outputs = {output: resources.read(output) for output in job.outputs}
    except Unsupported as error:
        return RunResult("unsupported", str(error))
    except (Refused, gpu_error) as error:
        lines = [line.rstrip() for line in str(error).replace("Shader '' ", "").splitlines()]
        kept = [line for line in lines if line and not _BOILERPLATE.fullmatch(line.strip())]
        used = {
            each for step in job.passes for p in step.programs for each in p.reflection["features"]
        }
        lacking = _SHORTCOMING.search(str(error)) or not used.isdisjoint(_BEYOND_WGSL)
        status: Final = "unsupported" if lacking else "refused"
        return RunResult(status, "\n".join(kept).strip())
    sources = {str(program.code) for step in job.passes for program in step.programs}
    found = sorted({caveat for source in sources for caveat in caveats(name, source)})
    return RunResult("done", outputs=outputs, caveats=found)
