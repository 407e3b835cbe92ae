"""A job's buffers, textures and samplers on a WebGPU device."""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping, Set
from contextlib import ExitStack
from typing import Any

from shaderbuild.plugin import (
    TEXTURE_FORMATS,
    Buffer,
    ExternalTexture,
    Program,
    RunJob,
    Sampler,
    Texture,
)
from shaderbuild_gpu.failures import Unsupported
from shaderbuild_gpu.strips import strips
from shaderbuild_gpu.usage import texture_uses

_Size = tuple[int, int, int]

_BUFFER_USAGE = "STORAGE|UNIFORM|VERTEX|INDEX|COPY_SRC"
_TEXTURE_USAGES = {
    "sampled": "TEXTURE_BINDING",
    "storage": "STORAGE_BINDING",
    "target": "RENDER_ATTACHMENT",
}
_ROW_ALIGNMENT = 256
_DRAW_DEPTH = """
@group(0) @binding(0) var source: texture_2d<f32>;
@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1) * 4 - 1, f32(index & 2) * 2 - 1, 0, 1);
}
@fragment fn copy(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
    return textureLoad(source, vec2u(at.xy), 0).r;
}
"""


class Resources:
    """`extras` is the back end's own module. `owner` destroys what is made here."""

    def __init__(self, gpu: Any, extras: Any, job: RunJob, owner: ExitStack) -> None:
        self._gpu, self.job, self._owner = gpu, job, owner
        self.objects: dict[str, Any] = {}
        uses, create_external = texture_uses(job), getattr(extras, "create_external_texture", None)
        self.sizes = _bound_sizes(job)
        """How much of each buffer is bound."""
        # An external texture needs its planes.
        ordered = sorted(job.resources.items(), key=lambda e: isinstance(e[1], ExternalTexture))
        for name, resource in ordered:
            if isinstance(resource, Buffer):
                data = resource.data.ljust(self.sizes[name], b"\0")
                made = self._gpu.create_buffer_with_data(data=data, usage=_BUFFER_USAGE)
                self._owner.callback(made.destroy)
            elif isinstance(resource, Texture):
                made = self._texture(resource, uses[name])
            elif isinstance(resource, Sampler):
                made = self._sampler(resource)
            elif isinstance(resource, ExternalTexture) and create_external:
                made = self._external(resource, create_external)
            else:
                raise Unsupported(f"the runner has no {type(resource).__name__}")
            self.objects[name] = made

    def read(self, name: str) -> bytes:
        resource, gpu = self.job.resources[name], self._gpu
        if isinstance(resource, Buffer):
            return bytes(gpu.queue.read_buffer(self.objects[name], 0, len(resource.data)))
        assert isinstance(resource, Texture)
        row = resource.size[0] * TEXTURE_FORMATS[resource.format].size
        stride, texels = row + -row % _ROW_ALIGNMENT, io.BytesIO()
        for origin, size in _copied_parts(resource, resource.size):
            buffer = gpu.create_buffer(size=stride * size[1] * size[2], usage="COPY_DST|MAP_READ")
            encoder = gpu.create_command_encoder()
            place = {"buffer": buffer, "bytes_per_row": stride, "rows_per_image": size[1]}
            source = {"texture": self.objects[name], "origin": origin}
            encoder.copy_texture_to_buffer(source, place | {"offset": 0}, size)
            gpu.queue.submit([encoder.finish()])
            buffer.map_sync("READ")
            data = buffer.read_mapped(copy=False)
            texels.writelines(data[start : start + row] for start in range(0, len(data), stride))
            buffer.unmap()
            buffer.destroy()
        return texels.getvalue()

    def _texture(self, texture: Texture, uses: Set[str]) -> Any:
        # WebGPU copies no data into a float depth texture, so that is drawn.
        drawn = texture.format == "depth32float" and any(
            level.count(0) < len(level) for level in texture.levels
        )
        usage = {_TEXTURE_USAGES[use] for use in uses} | {"COPY_SRC", "COPY_DST"}
        if drawn or texture.samples > 1:
            usage.add("RENDER_ATTACHMENT")
        made = self._gpu.create_texture(
            size=texture.size,
            dimension=texture.dimension,
            format=texture.format,
            mip_level_count=len(texture.levels),
            sample_count=texture.samples,
            usage="|".join(sorted(usage)),
        )
        self._owner.callback(made.destroy)
        if texture.samples > 1:
            return made
        if drawn:
            self._draw_depth(texture, made)
        elif texture.format != "depth32float":
            for level in range(len(texture.levels)):
                self._write(texture, level, made)
        return made

    def _write(self, texture: Texture, level: int, made: Any) -> None:
        queue, whole = self._gpu.queue, texture.level_size(level)
        row = whole[0] * TEXTURE_FORMATS[texture.format].size
        rest = memoryview(texture.levels[level])
        for origin, size in _copied_parts(texture, whole):
            count = row * size[1] * size[2]
            layout = {"offset": 0, "bytes_per_row": row, "rows_per_image": size[1]}
            place = {"texture": made, "mip_level": level, "origin": origin}
            queue.write_texture(place, rest[:count], layout, size)
            if rest := rest[count:]:
                # The queue keeps a copy of each part until it has been submitted and has run.
                queue.submit([])
                queue.on_submitted_work_done_sync()

    def _draw_depth(self, texture: Texture, target: Any) -> None:
        gpu = self._gpu
        plain = Texture(format="r32float", size=texture.size, levels=texture.levels)
        source = self._texture(plain, {"sampled"})
        module = gpu.create_shader_module(code=_DRAW_DEPTH)
        pipeline = gpu.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "entry_point": "cover"},
            fragment={"module": module, "entry_point": "copy", "targets": []},
            depth_stencil={
                "format": texture.format,
                "depth_write_enabled": True,
                "depth_compare": "always",
            },
        )
        encoder = gpu.create_command_encoder()
        for level in range(len(texture.levels)):
            for layer in range(texture.size[2]):
                entries = [{"binding": 0, "resource": single_view(source, level, layer)}]
                group = gpu.create_bind_group(
                    layout=pipeline.get_bind_group_layout(0), entries=entries
                )
                attachment = depth_attachment(target, 0.0, level, layer)
                commands = encoder.begin_render_pass(
                    color_attachments=[], depth_stencil_attachment=attachment
                )
                commands.set_pipeline(pipeline)
                commands.set_bind_group(0, group)
                commands.draw(3)
                commands.end()
        gpu.queue.submit([encoder.finish()])

    def _external(self, frame: ExternalTexture, create: Any) -> Any:
        if tuple(frame.transform) != ExternalTexture.transform:
            raise Unsupported("the runner cannot transform an external texture")
        conversion = {
            "src_transfer_function": frame.decode,
            "gamut_conversion_matrix": frame.gamut,
            "dst_transfer_function": frame.encode,
        }
        return create(
            self._gpu,
            *(self.objects[plane].create_view() for plane in frame.planes),
            yuv_to_rgb_matrix=frame.yuv_to_rgb,
            apparent_size=frame.size,
            **(conversion if frame.converts else {}),
        )

    def _sampler(self, sampler: Sampler) -> Any:
        return self._gpu.create_sampler(
            **dict(zip((f"address_mode_{axis}" for axis in "uvw"), sampler.address, strict=True)),
            mag_filter=sampler.mag_filter,
            min_filter=sampler.min_filter,
            mipmap_filter=sampler.mipmap_filter,
            lod_min_clamp=sampler.lod[0],
            lod_max_clamp=sampler.lod[1],
            compare=sampler.compare or None,
        )


def _copied_parts(texture: Texture, size: _Size) -> Iterable[tuple[_Size, _Size]]:
    """WebGPU copies a depth texture's layer only as a whole."""
    return [((0, 0, 0), size)] if texture.format.startswith("depth") else strips(size)


def _bound_sizes(job: RunJob) -> dict[str, int]:
    """A translation's reflection says where a buffer must be longer than the source has it."""
    own = {name: len(each.data) for name, each in job.resources.items() if isinstance(each, Buffer)}
    sizes = dict(own)
    uses = [
        (step.bindings[binding["name"]], binding, program)
        for step in job.passes
        for program in step.programs
        for binding in program.reflection["bindings"]
        if binding["kind"].endswith("buffer")
    ]
    for name, binding, _ in uses:
        least = binding.get("min_binding_size", 0)
        sizes[name] = max(sizes[name], least + -least % 4)
    for name, binding, program in uses:
        if sizes[name] > own[name] and _is_measured(binding, program):
            raise Unsupported(
                f"WebGPU binds at least {sizes[name]} bytes of '{name}', which has {own[name]}, "
                "and that would change the length of its array"
            )
    return sizes


def _is_measured(binding: Mapping[str, Any], program: Program) -> bool:
    """Whether it has a runtime-sized array, of which the code may ask the length."""
    type = binding["type"]
    if type["kind"] == "struct":
        type = program.reflection["structs"][type["name"]]["members"][-1]["type"]
    return type.get("count", 1) is None and "arrayLength(" in str(program.code)


def single_view(texture: Any, level: int = 0, layer: int = 0) -> Any:
    return texture.create_view(
        dimension="2d",
        base_mip_level=level,
        mip_level_count=1,
        base_array_layer=layer,
        array_layer_count=1,
    )


def depth_attachment(
    texture: Any, clear: float | None, level: int = 0, layer: int = 0
) -> dict[str, Any]:
    return {
        "view": single_view(texture, level, layer),
        "depth_clear_value": clear or 0.0,
        "depth_load_op": "load" if clear is None else "clear",
        "depth_store_op": "store",
    }
