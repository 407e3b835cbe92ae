"""Take many shader files to binaries, in worker processes, since DXC can crash or hang."""

from pathlib import Path

from dxc import try_hlsl
from shaderbuild import ShaderError, ir
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.route import plan_route
from shaderbuild.pipeline.shader import Shader
from shaderbuild.workers import Pool, WorkerError

TIMEOUT = 120


def failure_of(path, format, options, overrides):
    """Why some entry point of a file gives no binary, or None if all do."""
    host = default_host()
    route = plan_route(host, "hlsl", options)

    def validate_last(name, module):
        if name == route.transforms[-1].name:
            ir.validate(module)

    try:
        shader = Shader.from_bytes(host, Path(path).name, Path(path).read_bytes(), route.options)
        for name in shader.select(None):
            made = shader.translate(route, name, overrides, observer=validate_last)
            requirements = made.reflection["requirements"]
            compiled = try_hlsl(made.code, made.function, made.stage, format, requirements)
            if compiled.binary is None:
                errors = [each for each in compiled.messages if each.severity == "error"]
                return "DXC: " + "; ".join(each.message for each in errors[:2])
    except ShaderError as error:
        return error.diagnostics[0].message
    return None


def sweep(corpus, paths, format="dxil", options=None, overrides=None, workers=None):
    """The cause of each failure, by path. `overrides` gives values for some of the paths."""
    failures = {}
    with Pool(workers) as pool:
        jobs = {
            path: pool.submit(
                failure_of,
                str(corpus / path),
                format,
                options,
                (overrides or {}).get(path),
                timeout=TIMEOUT,
            )
            for path in paths
        }
        for path, job in jobs.items():
            try:
                failures[path] = job.result()
            except (WorkerError, ir.ValidationError) as error:
                failures[path] = f"{type(error).__name__}: {error}"
    return {path: cause for path, cause in failures.items() if cause}
