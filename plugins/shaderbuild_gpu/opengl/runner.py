"""Run a job's passes in the context that its version of GLSL needs."""

from __future__ import annotations

from functools import partial
from math import prod

from OpenGL import GL
from OpenGL.error import GLError

from shaderbuild.plugin import ComputePass, OpenRunner, RenderPass, RunJob, RunnerRequest, RunResult
from shaderbuild_gpu.failures import Refused, Unsupported, check_limit
from shaderbuild_gpu.opengl.binding import Binder
from shaderbuild_gpu.opengl.context import Display, open_display
from shaderbuild_gpu.opengl.linking import link
from shaderbuild_gpu.opengl.render import draw
from shaderbuild_gpu.opengl.resources import Resources


def open_runner(request: RunnerRequest) -> OpenRunner:
    display = open_display(request.device)
    return OpenRunner(display.device, partial(_run, display))


def _run(display: Display, job: RunJob) -> RunResult:
    try:
        for step in job.passes:
            if not isinstance(step, ComputePass | RenderPass):
                raise Unsupported(f"the OpenGL runner has no {type(step).__name__}")
        context = display.context_for(job.passes[0].programs[0].reflection["requirements"])
        if not context.es:
            GL.glEnable(GL.GL_TEXTURE_CUBE_MAP_SEAMLESS)
        with Resources(context, job) as resources:
            for step in job.passes:
                if isinstance(step, ComputePass):
                    _check_dispatch(step)
                binder = Binder(resources, link(resources, step), step)
                for program in step.programs:
                    binder.bind(program)
                if isinstance(step, ComputePass):
                    GL.glDispatchCompute(*step.workgroups)
                else:
                    draw(resources, step)
                resources.after_pass.close()
                GL.glMemoryBarrier(GL.GL_ALL_BARRIER_BITS)
            return RunResult("done", outputs={name: resources.read(name) for name in job.outputs})
    except Refused as error:
        return RunResult("refused", str(error))
    except Unsupported as error:
        return RunResult("unsupported", str(error))
    except GLError as error:
        call = getattr(error.baseOperation, "__name__", "a call")
        lost = error.err in (GL.GL_CONTEXT_LOST, GL.GL_OUT_OF_MEMORY)
        return RunResult("crashed" if lost else "refused", f"{call} gave the error {error.err:#x}")


def _check_dispatch(step: ComputePass) -> None:
    """A workgroup that is too large would not compile, as if the code were at fault."""
    size = [each or 1 for each in step.program.reflection["workgroup_size"]]
    limit = GL.glGetIntegerv(GL.GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS)
    check_limit("the workgroup's size", prod(size), int(limit))
    for axis, name in enumerate("xyz"):
        limit = GL.glGetIntegeri_v(GL.GL_MAX_COMPUTE_WORK_GROUP_SIZE, axis)[0]
        check_limit(f"the workgroup's {name}", size[axis], int(limit))
        limit = GL.glGetIntegeri_v(GL.GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis)[0]
        check_limit(f"the dispatch's {name}", step.workgroups[axis], int(limit))
