import pytest

from wide_hlsl import agrees, back_in_glsl, hlsl_of, refusal_of

NEEDS = "ARB_fragment_shader_interlock"
SOURCE = """layout(%s_interlock_ordered) in;
    layout(binding = 0, r32ui) uniform coherent uimage2D digits;
    layout(binding = 1) coherent buffer Inside { uint last[4]; } inside;
    layout(binding = 2) buffer Outside { uint n; } outside;
    layout(location = 0) out vec4 color;
    void append(ivec2 at, uint digit) {
        imageStore(digits, at, imageLoad(digits, at) * 10u + digit);
        inside.last[at.x] = inside.last[at.x] * 2u + digit;
    }
    void main() {
        atomicAdd(outside.n, 1u);
        beginInvocationInterlockARB();
        append(ivec2(gl_FragCoord.xy), uint(%s) + 1u);
        endInvocationInterlockARB();
        color = vec4(1);
    }"""


def test_what_the_section_reaches_is_ordered():
    keys = """size = [4, 1]
        draw.instances = 3
        inputs.digits.size = [4, 1]
        expect.digits = 111
        expect.inside.last = [7, 7, 7, 7]
        expect.outside.n = 12"""
    code = agrees(SOURCE % ("pixel", "0"), keys, "frag", NEEDS).code
    assert "RasterizerOrderedTexture2D<uint4> digits" in code
    assert "RasterizerOrderedByteAddressBuffer inside" in code
    assert "RWByteAddressBuffer outside" in code


@pytest.mark.parametrize("access", ["b.n = b.n * 2u", "atomicAdd(b.n, 2u)"])
def test_vulkan_gets_the_same_section(access):
    source = f"""layout(pixel_interlock_ordered) in;
        layout(binding = 0) buffer B {{ uint n; }} b;
        void main() {{ beginInvocationInterlockARB(); {access}; endInvocationInterlockARB(); }}"""
    code = back_in_glsl(hlsl_of(source, "frag", NEEDS, vulkan=True))
    before, _, after = code.partition("beginInvocationInterlock")
    inside, _, _ = after.partition("endInvocationInterlock")
    assert "2u" in inside and "2u" not in before and "pixel_interlock_ordered" in before, code


def test_a_shader_that_runs_for_each_sample_orders_only_samples():
    assert "RasterizerOrdered" in hlsl_of(SOURCE % ("sample", "gl_SampleID"), "frag", NEEDS).code
    message = "HLSL has no pixel interlock in a shader that runs for each sample"
    assert refusal_of(SOURCE % ("pixel", "gl_SampleID"), "frag", NEEDS) == message
    made = hlsl_of(SOURCE % ("sample", "0"), "frag", NEEDS, vulkan=True)
    assert "sample_interlock_ordered" in back_in_glsl(made)
