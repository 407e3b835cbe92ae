import re

from spirv_sources import SOURCES
from wide_hlsl import back_in_glsl, hlsl_of, model_of

ASKED = """Type T InstanceCustomIndex InstanceId InstanceShaderBindingTableRecordOffset
GeometryIndex PrimitiveIndex Barycentrics FrontFace ObjectRayOrigin ObjectRayDirection
ObjectToWorld WorldToObject"""
CALLS = [
    *[f"GetIntersection{name}EXT(q, {c})" for name in ASKED.split() for c in ("true", "false")],
    *[f"Get{name}EXT(q)" for name in "RayTMin RayFlags WorldRayOrigin WorldRayDirection".split()],
    "GetIntersectionCandidateAABBOpaqueEXT(q)",
    "ProceedEXT(q)",
]


def test_a_query_is_passed_to_a_function():
    made = hlsl_of(SOURCES["ray_query"][1])
    assert "q.Proceed()" in made.code and model_of(made) == "6.5"
    assert made.reflection["bindings"][0]["target"] == {"class": "t", "register": 0, "space": 0}


def test_dxc_turns_each_method_back_into_its_instruction():
    stores = "".join(f"data.f[{i}] = float(rayQuery{call});" for i, call in enumerate(CALLS))
    source = f"""layout(binding = 0) uniform accelerationStructureEXT scene;
        layout(binding = 1) buffer Data {{ float f[]; }} data;
        void main() {{
            rayQueryEXT q;
            rayQueryInitializeEXT(q, scene, 4u, 255u, vec3(1), 2.0, vec3(3), 9.0); {stores}
            rayQueryGenerateIntersectionEXT(q, 5.0); rayQueryConfirmIntersectionEXT(q);
            rayQueryTerminateEXT(q);
        }}"""
    hlsl_of(source, needs="EXT_ray_query")
    code = back_in_glsl(hlsl_of(source, needs="EXT_ray_query", vulkan=True))

    def calls(text):
        return re.findall(r"(rayQuery\w+)\(\w+(, true|, false)?", text)

    assert calls(code) == calls(source)
    assert re.search(r"scene, 4u, 255u, vec3\(1\.0.*?\), 2\.0, vec3\(3\.0.*?\), 9\.0\)", code), code
