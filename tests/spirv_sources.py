"""GLSL shaders that between them use most of what SPIR-V has, by name. Each is (stage, text)."""


def extensions(names):
    return "".join(f"#extension GL_{name} : require\n" for name in names.split())


SOURCES = {
    "flow": (
        "comp",
        """layout(local_size_x_id = 3) in;
        layout(constant_id = 1) const int N = 3;
        struct Item { vec3 p; float w[N + 1]; };
        layout(binding = 0) buffer Data { uint n; layout(row_major) mat2x3 m; float f[]; } data;
        shared uint total;
        float weigh(inout Item item, int i) { item.w[i] += item.p.x; return item.w[i] * 2.0; }
        void main() {
            Item item; item.p = data.m[1]; item.w[0] = 1.0;
            for (int i = 0; i < N && data.f[i] > 0.0; i++) {
                switch (i) { case 0: data.n++; case 1: continue; default: break; }
                do { data.f[i] -= weigh(item, 0); } while (data.f[i] > 4.0);
            }
            atomicMax(total, data.n); barrier();
            data.n = total + uint(data.f.length());
        }""",
    ),
    "textures": (
        "frag",
        extensions("EXT_samplerless_texture_functions ARB_sparse_texture2 ARB_sparse_texture_clamp")
        + """layout(binding = 0) uniform sampler2D albedo;
        layout(binding = 1) uniform sampler2DArrayShadow shadows;
        layout(binding = 2) uniform texture2D plain[2];
        layout(binding = 4) uniform sampler linear;
        layout(binding = 5, r32ui) uniform coherent uimage2D counts;
        layout(binding = 6) uniform samplerBuffer table;
        layout(binding = 7, input_attachment_index = 1) uniform subpassInput last;
        layout(location = 0) in Surface { vec4 uv; flat int id; } surface;
        layout(location = 0) out vec4 color;
        vec4 blurred(sampler2D s, vec2 at) { return textureLodOffset(s, at, 1.0, ivec2(1, -1)); }
        void main() {
            color = textureProj(albedo, surface.uv.xyz) + blurred(albedo, surface.uv.zw);
            color *= texture(shadows, surface.uv) + texelFetch(table, surface.id);
            color += textureGather(sampler2D(plain[surface.id], linear), surface.uv.xy, 2);
            vec4 texel;
            if (!sparseTexelsResidentARB(sparseTextureClampARB(albedo, color.xy, 1.0, texel)))
                discard;
            imageAtomicAdd(counts, textureSize(plain[0], 0) - 1, 1u);
            color += texel + subpassLoad(last) + interpolateAtSample(surface.uv, gl_SampleID);
        }""",
    ),
    "vertex": (
        "vert",
        extensions("EXT_multiview")
        + """layout(location = 0) in mat2x4 rows;
        layout(location = 0) out vec2 uv[2];
        layout(push_constant) uniform Push { mat4 view[2]; } push;
        invariant gl_Position;
        void main() {
            precise vec4 at = rows[0] * 2.0 + rows[1];
            gl_Position = inverse(push.view[gl_ViewIndex]) * at;
            gl_ClipDistance[1] = float(gl_VertexIndex - gl_BaseVertex + gl_DrawID);
            uv = vec2[](at.xy, mod(at.zw, 2.0));
        }""",
    ),
    "subgroups": (
        "comp",
        extensions("KHR_shader_subgroup_arithmetic KHR_shader_subgroup_ballot")
        + extensions("KHR_shader_subgroup_clustered KHR_shader_subgroup_vote")
        + extensions("EXT_shader_explicit_arithmetic_types")
        + """layout(binding = 0) buffer Data { int i; uint64_t wide; f16vec2 h; int8_t b; } data;
        void main() {
            uvec4 ballot = subgroupBallot(subgroupAllEqual(data.i) || subgroupOr(data.i > 2));
            data.i = subgroupExclusiveMin(data.i) + subgroupClusteredAdd(int(data.b), 2u);
            subgroupBarrier(); memoryBarrierBuffer();
            data.wide += subgroupBallotBitCount(ballot & gl_SubgroupLtMask) + packFloat2x16(data.h);
        }""",
    ),
    "references": (
        "comp",
        extensions("EXT_buffer_reference2 EXT_nonuniform_qualifier EXT_scalar_block_layout")
        + """layout(buffer_reference) buffer Node;
        layout(buffer_reference, scalar) buffer Node { Node next; vec3 a, b; uint n; };
        layout(binding = 0) buffer Heads { Node first; uint pick; } heads[];
        void main() {
            Node node = heads[nonuniformEXT(gl_LocalInvocationIndex)].first;
            while (node.n != 0u) {
                node.b += (node + 1).a; atomicAdd(node.n, 1u); node = node.next;
            }
        }""",
    ),
    "geometry": (
        "geom",
        """layout(triangles, invocations = 2) in;
        layout(points, max_vertices = 2) out;
        layout(location = 0) in Corner { vec2 uv; } corners[];
        layout(location = 0, stream = 1, xfb_buffer = 1, xfb_offset = 8) out vec2 uv;
        void main() {
            gl_Position = gl_in[gl_InvocationID].gl_Position; gl_Layer = gl_PrimitiveIDIn;
            gl_ClipDistance[1] = gl_in[0].gl_ClipDistance[1];
            EmitStreamVertex(0); uv = corners[1].uv; EmitStreamVertex(1); EndStreamPrimitive(1);
        }""",
    ),
    "tess_control": (
        "tesc",
        """layout(vertices = 3) out;
        layout(location = 0) in vec2 uv[];
        layout(location = 0) out vec2 passed[];
        layout(location = 1) patch out Whole { int id; } whole;
        void main() {
            gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
            passed[gl_InvocationID] = uv[gl_InvocationID]; barrier();
            gl_TessLevelOuter[gl_InvocationID] = passed[0].x; whole.id = gl_PatchVerticesIn;
        }""",
    ),
    "mesh": (
        "mesh",
        extensions("EXT_mesh_shader")
        + """layout(local_size_x = 2) in;
        layout(triangles, max_vertices = 3, max_primitives = 1) out;
        layout(location = 0) perprimitiveEXT out vec4 tint[];
        taskPayloadSharedEXT vec4 corners[3];
        void main() {
            SetMeshOutputsEXT(3, 1);
            gl_MeshVerticesEXT[1].gl_Position = corners[1]; tint[0] = corners[0];
            gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);
            gl_MeshPrimitivesEXT[0].gl_Layer = 1;
        }""",
    ),
    "mesh_nv": (
        "mesh",
        extensions("NV_mesh_shader")
        + """layout(local_size_x = 2) in;
        layout(triangles, max_vertices = 3, max_primitives = 1) out;
        taskNV in Task { vec4 corner; } task;
        void main() {
            gl_PrimitiveCountNV = 1; writePackedPrimitiveIndices4x8NV(0, 0x020100);
            gl_MeshVerticesNV[0].gl_Position = task.corner;
        }""",
    ),
    "closest_hit": (
        "rchit",
        extensions("EXT_ray_tracing")
        + """layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(location = 0) rayPayloadInEXT vec3 light;
        layout(location = 1) rayPayloadEXT float shade;
        layout(location = 2) rayPayloadEXT vec3 bounce;
        layout(location = 0) callableDataEXT float tone;
        layout(shaderRecordEXT) buffer Record { vec3 to; } record;
        hitAttributeEXT vec2 at;
        void main() {
            traceRayEXT(scene, 0u, 255u, 0u, 1u, 0u, gl_WorldRayOriginEXT, at.x, record.to, 9.0, 2);
            traceRayEXT(scene, 4u, 255u, 0u, 1u, 1u, bounce, gl_HitTEXT, record.to, 9.0, 1);
            executeCallableEXT(0u, 0); light = bounce * shade * tone;
        }""",
    ),
    "ray_query": (
        "comp",
        extensions("EXT_ray_query")
        + """layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(binding = 1) buffer Data { vec3 from; float t; } data;
        void finish(rayQueryEXT q) {
            while (rayQueryProceedEXT(q)) rayQueryConfirmIntersectionEXT(q);
        }
        void main() {
            rayQueryEXT q;
            rayQueryInitializeEXT(q, scene, 0u, 255u, data.from, 0.0, vec3(1), 9.0); finish(q);
            data.t = rayQueryGetIntersectionTEXT(q, true);
            data.from = rayQueryGetIntersectionObjectToWorldEXT(q, false)[3];
        }""",
    ),
    "amd": (
        "frag",
        extensions("AMD_shader_trinary_minmax AMD_gcn_shader AMD_shader_ballot")
        + extensions("AMD_shader_explicit_vertex_parameter ARB_gpu_shader_int64")
        + """layout(location = 0) __explicitInterpAMD in vec3 v;
        layout(location = 0) out vec4 color;
        void main() {
            vec3 a = interpolateAtVertexAMD(v, 1u);
            color.xy = cubeFaceCoordAMD(a) + gl_BaryCoordSmoothAMD;
            color.z = mid3(a.x, a.y, cubeFaceIndexAMD(a)) + float(mbcntAMD(timeAMD()));
            color.w = addInvocationsNonUniformAMD(swizzleInvocationsAMD(a.x, uvec4(1, 0, 3, 2)));
        }""",
    ),
}
