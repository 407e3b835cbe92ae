"""GLSL's built-in variables, by the IR's name for each built-in value."""

from __future__ import annotations

from typing import Final

# A row is the IR's name, GLSL's without `gl_`, its scalar type, and the feature that it needs.
_ROWS: Final = """
position Position f32
point_size PointSize f32
clip_distances ClipDistance f32 clip_distances
cull_distances CullDistance f32 cull_distances
vertex_index VertexID i32 vertex_index
instance_index InstanceID i32 instance_index
vertex_id VertexID i32 vertex_index
instance_id InstanceID i32
base_vertex BaseVertex i32 draw_parameters
base_instance BaseInstance i32 draw_parameters
draw_index DrawID i32 draw_parameters
view_index ViewIndex i32 multiview
device_index DeviceIndex i32 device_group
front_facing FrontFacing bool
point_coord PointCoord f32 point_coord
frag_depth FragDepth f32 frag_depth
frag_stencil_ref FragStencilRefARB i32 stencil_export
primitive_index PrimitiveID i32 primitive_index
sample_index SampleID i32 sample_variables
sample_position SamplePosition f32 sample_variables
sample_mask SampleMask i32 sample_variables
helper_invocation HelperInvocation bool helper_invocation
layer Layer i32
viewport_index ViewportIndex i32 viewport
bary_coord BaryCoordEXT f32 barycentrics
bary_coord_no_persp BaryCoordNoPerspEXT f32 barycentrics
shading_rate ShadingRateEXT i32 shading_rate
primitive_shading_rate PrimitiveShadingRateEXT i32 shading_rate
local_invocation_id LocalInvocationID u32
local_invocation_index LocalInvocationIndex u32
global_invocation_id GlobalInvocationID u32
workgroup_id WorkGroupID u32
num_workgroups NumWorkGroups u32
workgroup_size WorkGroupSize u32
subgroup_size SubgroupSize u32 subgroup_basic
subgroup_invocation_id SubgroupInvocationID u32 subgroup_basic
subgroup_id SubgroupID u32 subgroup_basic
num_subgroups NumSubgroups u32 subgroup_basic
subgroup_eq_mask SubgroupEqMask u32 subgroup_ballot
subgroup_ge_mask SubgroupGeMask u32 subgroup_ballot
subgroup_gt_mask SubgroupGtMask u32 subgroup_ballot
subgroup_le_mask SubgroupLeMask u32 subgroup_ballot
subgroup_lt_mask SubgroupLtMask u32 subgroup_ballot
invocation_id InvocationID i32
patch_vertices PatchVerticesIn i32
tess_coord TessCoord f32
tess_level_outer TessLevelOuter f32
tess_level_inner TessLevelInner f32
primitive_point_indices PrimitivePointIndicesEXT u32
primitive_line_indices PrimitiveLineIndicesEXT u32
primitive_triangle_indices PrimitiveTriangleIndicesEXT u32
cull_primitive CullPrimitiveEXT bool
launch_id LaunchIDEXT u32
launch_size LaunchSizeEXT u32
instance_custom_index InstanceCustomIndexEXT i32
ray_geometry_index GeometryIndexEXT i32
world_ray_origin WorldRayOriginEXT f32
world_ray_direction WorldRayDirectionEXT f32
object_ray_origin ObjectRayOriginEXT f32
object_ray_direction ObjectRayDirectionEXT f32
ray_tmin RayTminEXT f32
ray_tmax RayTmaxEXT f32
hit_tnv HitTNV f32
cull_mask CullMaskEXT i32 cull_mask
hit_triangle_vertex_positions HitTriangleVertexPositionsEXT f32 position_fetch
fully_covered FragFullyCoveredNV bool fully_covered
frag_size FragSizeEXT i32 fragment_density
frag_invocation_count FragInvocationCountEXT i32 fragment_density
task_count_nv TaskCountNV u32
primitive_count_nv PrimitiveCountNV u32
primitive_indices_nv PrimitiveIndicesNV u32
bary_coord_no_persp_amd BaryCoordNoPerspAMD f32 amd_vertex
bary_coord_no_persp_centroid_amd BaryCoordNoPerspCentroidAMD f32 amd_vertex
bary_coord_no_persp_sample_amd BaryCoordNoPerspSampleAMD f32 amd_vertex
bary_coord_smooth_amd BaryCoordSmoothAMD f32 amd_vertex
bary_coord_smooth_centroid_amd BaryCoordSmoothCentroidAMD f32 amd_vertex
bary_coord_smooth_sample_amd BaryCoordSmoothSampleAMD f32 amd_vertex
bary_coord_pull_model_amd BaryCoordPullModelAMD f32 amd_vertex
hit_kind HitKindEXT u32
incoming_ray_flags IncomingRayFlagsEXT u32
object_to_world ObjectToWorldEXT f32
world_to_object WorldToObjectEXT f32
"""


def _read() -> dict[str, tuple[str, str, str]]:
    table: dict[str, tuple[str, str, str]] = {}
    for row in _ROWS.strip().split("\n"):
        words = [*row.split(), ""]
        table[words[0]] = ("gl_" + words[1], words[2], words[3])
    return table


BUILTIN_VALUES: Final = _read()

PER_VERTEX: Final = ("position", "point_size", "clip_distances", "cull_distances")
"""The members of `gl_PerVertex`, in its order."""
