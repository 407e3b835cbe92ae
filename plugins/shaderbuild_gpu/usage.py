"""What a job does with each texture. Formats allow few uses, so a runner asks for those alone."""

from __future__ import annotations

from collections import defaultdict

from shaderbuild.plugin import ComputePass, ExternalTexture, RenderPass, RunJob
from shaderbuild_gpu.failures import Unsupported


def texture_uses(job: RunJob) -> defaultdict[str, set[str]]:
    """By resource: any of "sampled", "storage" and "target"."""
    uses = defaultdict[str, set[str]](set)
    for step in job.passes:
        if not isinstance(step, ComputePass | RenderPass):
            raise Unsupported(f"the runner has no {type(step).__name__}")
        for program in step.programs:
            for binding in program.reflection["bindings"]:
                if binding["kind"].endswith("texture"):
                    # HLSL reads a read-only storage texture as any other, through a `t` register.
                    plain = binding.get("target", {}).get("class") == "t"
                    storage = binding["kind"] == "storage_texture" and not plain
                    uses[step.bindings[binding["name"]]].add("storage" if storage else "sampled")
        if isinstance(step, RenderPass):
            for name in step.pixel_local.values():
                uses[name].add("storage")
            for color in step.colors:
                uses[color.texture].add("target")
                uses[color.resolve].add("target")
            if step.depth:
                uses[step.depth.texture].add("target")
    for resource in job.resources.values():
        for plane in resource.planes if isinstance(resource, ExternalTexture) else ():
            uses[plane].add("sampled")
    return uses


def written_locations(step: RenderPass) -> set[int]:
    outputs = step.fragment.reflection["outputs"] if step.fragment else ()
    return {
        each["location"] + index
        for each in outputs
        if "location" in each
        for index in range(each["type"]["count"] if each["type"]["kind"] == "array" else 1)
    }
