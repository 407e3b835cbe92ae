"""Ask wgpu to create shader modules, in a worker process, since it can abort."""

from functools import cache

from gpu import runner
from shaderbuild.workers import Pool, WorkerError
from shaderbuild_gpu import drivers
from shaderbuild_gpu.webgpu.directives import without_refused_directives


@cache
def _device():
    drivers.load(drivers.choose())
    import wgpu

    adapter = wgpu.gpu.request_adapter_sync()
    from shaderbuild_gpu.webgpu.passes import WANTED_FEATURES

    return adapter.request_device_sync(required_features=WANTED_FEATURES & adapter.features)


def _complaint(code):
    device = _device()
    from wgpu import GPUError

    try:
        device.create_shader_module(code=without_refused_directives(code))
    except GPUError as error:
        return " ".join(str(error).split())
    return ""


def complaints(sources):
    """For each source, why wgpu refuses it, or ""."""
    runner("wgpu")
    found = []
    with Pool(1) as pool:
        for job in [pool.submit(_complaint, source, timeout=60) for source in sources]:
            try:
                found.append(job.result())
            except WorkerError as error:
                found.append(f"aborted: {error}")
    return found
