"""What this plugin registers. Drivers load only when a runner opens, in its own process."""

from __future__ import annotations

from collections.abc import Callable

import shaderbuild
from shaderbuild.plugin import OpenRunner, Runner, RunnerRequest, Tool, ToolStatus


@shaderbuild.hookimpl
def shaderbuild_runners() -> list[Runner]:
    return [
        Runner("vulkan", _open_vulkan, format="spirv", label="{language} via Vulkan"),
        Runner(
            "wgpu",
            _open_wgpu,
            format="wgsl",
            label="{language} on wgpu",
            reference=True,
            caveat="wgpu zeroes neither workgroup memory, nor a `var` without a value on each "
            "turn of a loop",
        ),
    ]


@shaderbuild.hookimpl
def shaderbuild_tools() -> list[Tool]:
    return [
        Tool("vulkan", _inspect_vulkan, purpose="runs the GPU tests", install=_install_mesa),
        Tool("wgpu", _inspect_wgpu, purpose="runs WGSL as the tests' reference"),
    ]


def _open_vulkan(request: RunnerRequest) -> OpenRunner:
    from shaderbuild_gpu import drivers

    drivers.require_package("vulkan")
    drivers.load(drivers.choose())
    from shaderbuild_gpu.vulkan.runner import open_runner

    return open_runner(request)


def _open_wgpu(request: RunnerRequest) -> OpenRunner:
    from shaderbuild_gpu import drivers

    drivers.require_package("wgpu")
    drivers.load(drivers.choose())
    from shaderbuild_gpu.webgpu.runner import open_runner

    return open_runner(request)


def _inspect_vulkan(path: str | None) -> ToolStatus:
    from shaderbuild_gpu.drivers import inspect_vulkan

    return inspect_vulkan()


def _inspect_wgpu(path: str | None) -> ToolStatus:
    from shaderbuild_gpu.drivers import inspect_package

    return inspect_package("wgpu")


def _install_mesa(show: Callable[[str], None]) -> None:
    from shaderbuild_gpu.mesa import install

    install(show)
