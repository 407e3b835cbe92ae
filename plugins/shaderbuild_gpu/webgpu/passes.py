"""Record compute and render passes."""

from __future__ import annotations

from dataclasses import asdict
from functools import partial
from typing import Any

from shaderbuild.plugin import ColorTarget, ComputePass, Program, RenderPass, RunJob
from shaderbuild_gpu.failures import Unsupported, check_limit
from shaderbuild_gpu.pipelines import Pipelines
from shaderbuild_gpu.usage import written_locations
from shaderbuild_gpu.webgpu.binding import Bindings
from shaderbuild_gpu.webgpu.directives import without_refused_directives
from shaderbuild_gpu.webgpu.resources import Resources, depth_attachment, single_view

_FEATURES = {
    "f16": ("shader-f16",),
    "f64": ("shader-f64",),
    "int16": ("shader-i16",),
    "int64": ("shader-int64",),
    "subgroups": ("subgroup", "subgroups"),
    "subgroup_size_control": ("subgroup-size-control",),
    "clip_distances": ("clip-distances",),
    "dual_source_blending": ("dual-source-blending",),
    "primitive_index": ("primitive-index",),
    "immediates": ("immediates",),
    "pixel_local": (),
    "framebuffer_fetch": (),
}
"""For a feature of the reflection, the device features that give it: wgpu's and Dawn's names."""

WANTED_FEATURES = {
    *(name for names in _FEATURES.values() for name in names),
    *("bgra8unorm-storage", "float32-blendable", "float32-filterable", "rg11b10ufloat-renderable"),
    *("texture-adapter-specific-format-features", "texture-format16bit-norm"),
    *("texture-formats-tier1", "texture-formats-tier2", "unorm16-texture-formats"),
}


def check_features(name: str, gpu: Any, job: RunJob) -> None:
    for program in (program for step in job.passes for program in step.programs):
        for feature in program.reflection["features"]:
            if feature in _FEATURES and gpu.features.isdisjoint(_FEATURES[feature]):
                raise Unsupported(f"{name} lacks the feature '{feature}' on this device")


class Recorder:
    """`name` is "wgpu" or "Dawn"."""

    def __init__(self, name: str, gpu: Any, resources: Resources, pipelines: Pipelines) -> None:
        self._name, self._gpu, self._resources = name, gpu, resources
        self._kept = partial(pipelines.get, resources.job)
        self._objects = resources.objects
        self._modules: dict[str, Any] = {}
        self.encoder = gpu.create_command_encoder()

    def compute(self, step: ComputePass) -> None:
        limit = self._gpu.limits["max-compute-workgroups-per-dimension"]
        check_limit("the dispatch", max(step.workgroups), limit)
        bindings = Bindings(self._gpu, self._resources, step)
        create = partial(self._gpu.create_compute_pipeline, layout=bindings.layout)
        pipeline = self._kept(step, lambda: create(compute=self._stage(step.program)))
        commands = self.encoder.begin_compute_pass()
        commands.set_pipeline(pipeline)
        bindings.set(commands)
        commands.dispatch_workgroups(*step.workgroups)
        commands.end()

    def render(self, step: RenderPass) -> None:
        by_location = {color.location: color for color in step.colors}
        colors = [by_location.get(n) for n in range(max(by_location, default=-1) + 1)]
        if None in colors or (colors and not step.fragment):
            raise Unsupported("the runner needs a fragment shader, and targets with no gaps")
        bindings = Bindings(self._gpu, self._resources, step)
        pipeline = self._kept(step, lambda: self._pipeline(step, bindings.layout))
        depth = step.depth and depth_attachment(self._objects[step.depth.texture], step.depth.clear)
        commands = self.encoder.begin_render_pass(
            color_attachments=[self._attachment(color) for color in colors if color],
            depth_stencil_attachment=depth,
        )
        commands.set_pipeline(pipeline)
        commands.set_blend_constant(step.blend_constant)
        bindings.set(commands)
        for slot, name in enumerate(_vertex_buffers(step)):
            commands.set_vertex_buffer(slot, self._objects[name[0]])
        if step.indices:
            commands.set_index_buffer(self._objects[step.indices], "uint32")
            commands.draw_indexed(step.count, step.instances, 0, step.first, step.first_instance)
        else:
            commands.draw(step.count, step.instances, step.first, step.first_instance)
        commands.end()

    def _pipeline(self, step: RenderPass, layout: Any) -> Any:
        vertex = self._stage(step.vertex)
        fragment: Any = step.fragment and self._stage(step.fragment)
        buffers = [
            {
                "array_stride": stride,
                "step_mode": "instance" if per_instance else "vertex",
                "attributes": attributes,
            }
            for (_, stride, per_instance), attributes in _vertex_buffers(step).items()
        ]
        check_limit(
            "the number of vertex buffers", len(buffers), self._gpu.limits["max-vertex-buffers"]
        )
        primitive = {
            "topology": step.topology,
            "front_face": step.front_face,
            "cull_mode": step.cull,
        }
        if step.indices and step.topology.endswith("strip"):
            primitive["strip_index_format"] = "uint32"
        depth = step.depth and {
            "format": self._objects[step.depth.texture].format,
            "depth_write_enabled": step.depth.write,
            "depth_compare": step.depth.compare,
        }
        colors = sorted(step.colors, key=lambda color: color.location)
        first = self._objects[step.depth.texture if step.depth else colors[0].texture]
        return self._gpu.create_render_pipeline(
            layout=layout,
            vertex=vertex | {"buffers": buffers},
            primitive=primitive,
            depth_stencil=depth,
            multisample={"count": first.sample_count},
            fragment=fragment and fragment | {"targets": [self._target(step, c) for c in colors]},
        )

    def _target(self, step: RenderPass, color: ColorTarget) -> dict[str, Any]:
        target = {"format": self._objects[color.texture].format, "write_mask": 0}
        if color.location in written_locations(step):
            target["write_mask"] = 0xF
            if color.blend:
                target["blend"] = {"color": asdict(color.blend[0]), "alpha": asdict(color.blend[1])}
        return target

    def _attachment(self, color: ColorTarget) -> dict[str, Any]:
        return {
            "view": single_view(self._objects[color.texture]),
            "resolve_target": single_view(self._objects[color.resolve]) if color.resolve else None,
            "clear_value": color.clear or (0, 0, 0, 0),
            "load_op": "load" if color.clear is None else "clear",
            "store_op": "store",
        }

    def _stage(self, program: Program) -> dict[str, Any]:
        if not isinstance(program.code, str):
            raise Unsupported(f"{self._name} takes WGSL text")
        if program.code not in self._modules:
            code = program.code
            code = without_refused_directives(code) if self._name == "wgpu" else code
            self._modules[program.code] = self._gpu.create_shader_module(code=code)
        return {
            "module": self._modules[program.code],
            "entry_point": program.function,
            "constants": _constants(program),
        }


def _vertex_buffers(step: RenderPass) -> dict[tuple[str, int, bool], list[dict[str, Any]]]:
    """The attributes, by their buffer's name, stride and step."""
    buffers: dict[tuple[str, int, bool], list[dict[str, Any]]] = {}
    for each in step.attributes:
        attribute = {"format": each.format, "offset": each.offset, "shader_location": each.location}
        buffers.setdefault((each.buffer, each.stride, each.per_instance), []).append(attribute)
    return buffers


def _constants(program: Program) -> dict[str, float]:
    """WebGPU knows an override by its `@id` if it has one, and else by its name."""
    given = set(map(str, program.overrides))
    return {
        str(each["id"] if each["has_id"] else each["name"]): float(each["value"])
        for each in program.reflection["overrides"]
        if each["name"] in given or (each["has_id"] and str(each["id"]) in given)
    }
