"""The shape of the statements, and what they compute."""

from textwrap import dedent

import pytest

from spirv import compiled, error_of, kernel, optimised, results, text_of, to_glsl

DATA = "layout(binding = 0) buffer Data { uint w[]; } data;\n"


def main_of(binary):
    return dedent(to_glsl(binary).code.partition("void main() {\n")[2].removesuffix("}\n"))


def shader(body):
    return compiled(f"{DATA}void main() {{ {body} }}")


def test_a_for_loop_reads_as_it_was_written():
    body = """\
        uint sum = 0u;
        for (int i = 0, j = 8; i < j && data.w[i] != 0u; i++, j--) {
            uint word = data.w[i] * 3u;
            sum += word;
        }
        data.w[0] = sum;
        """
    written = dedent(body).replace("for (int i = 0, j = 8;", "int i = 0;\nfor (int j = 8;")
    assert main_of(shader(body)) == written


def test_an_optimised_loop_is_a_for_loop_too():
    body = "uint sum = 0u; for (uint i = 0u; i < data.w[0]; i++) sum += data.w[i]; data.w[1] = sum;"
    binary = optimised(shader(body))
    assert "for (uint " in main_of(binary) and "while" not in main_of(binary)
    assert results(binary, [3, 10, 20, 40])[1] == 33


def test_else_if_chains_are_flat_however_long():
    tests = " else ".join(f"if (data.w[0] == {n}u) data.w[1] = {n}u;" for n in range(300))
    assert main_of(shader(tests)).count("\n} else if (") == 299


@pytest.mark.parametrize(
    ("start", "total"), [(0, 1111), (1, 1110), (2, 1000), (3, 10000), (9, 1100)]
)
def test_cases_fall_through(start, total):
    body = """uint sum = 0u;
        switch (data.w[0]) {
            case 0u: sum += 1u; case 1u: sum += 10u; default: sum += 100u;
            case 2u: sum += 1000u; break; case 3u: sum += 10000u;
        }
        data.w[0] = sum;"""
    assert results(optimised(shader(body), "--ssa-rewrite"), [start]) == [total]


def test_phis_that_swap_do_so_at_once():
    code = """OpBranch %head
        %head = OpLabel
        %a = OpPhi %uint %1u %entry %b %head
        %b = OpPhi %uint %2u %entry %a %head
        %i = OpPhi %uint %0u %entry %next %head
        %next = OpIAdd %uint %i %1u
        %more = OpULessThan %bool %next %4u
        OpLoopMerge %end %head None
        OpBranchConditional %more %head %end
        %end = OpLabel
        OpStore %p0 %a
        OpStore %p1 %b
        OpStore %p2 %i
        OpStore %p3 %next
        OpReturn"""
    assert results(kernel(code), [0] * 4) == [2, 1, 3, 4]


def test_a_loop_is_left_from_inside_a_switch():
    code = """OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %0u %entry %next %step
        OpLoopMerge %end %step None
        OpBranch %body
        %body = OpLabel
        %twice = OpIMul %uint %i %2u
        OpSelectionMerge %after None
        OpSwitch %i %after 1 %skip 3 %stop
        %skip = OpLabel
        OpBranch %step
        %stop = OpLabel
        OpBranch %end
        %after = OpLabel
        %old = OpLoad %uint %p0
        %new = OpIAdd %uint %old %7u
        OpStore %p0 %new
        OpBranch %step
        %step = OpLabel
        %next = OpIAdd %uint %i %1u
        OpStore %p2 %twice
        OpBranch %head
        %end = OpLabel
        OpStore %p1 %twice
        OpReturn"""
    assert results(kernel(code), [0] * 3) == [14, 6, 4]


@pytest.mark.parametrize(("high", "result"), [(1, 1), (0, 2)])
def test_a_selector_of_64_bits(high, result):
    code = """%low = OpLoad %uint %p0
        %high = OpLoad %uint %p1
        %pair = OpCompositeConstruct %uvec2 %low %high
        %wide = OpBitcast %ulong %pair
        OpSelectionMerge %end None
        OpSwitch %wide %end 0x100000005 %one 5 %two
        %one = OpLabel
        OpBranch %end
        %two = OpLabel
        OpBranch %end
        %end = OpLabel
        %found = OpPhi %uint %0u %entry %1u %one %2u %two
        OpStore %p0 %found
        OpReturn"""
    types = "%ulong = OpTypeInt 64 0\n%uvec2 = OpTypeVector %uint 2"
    assert results(kernel(code, types, "", "OpCapability Int64"), [5, high])[0] == result


def test_a_variable_that_carries_a_value_stays_outside_its_loop():
    body = (
        "for (uint i = 0u; i < 3u; i++) { uint last; if (i > 0u) data.w[i] = last; last = i + 5u; }"
    )
    assert main_of(shader(body)).startswith("uint last;\nfor (")


def test_a_load_does_not_move_past_a_store_or_a_call():
    source = """uint g = 1u; uint step() { g *= 10u; return g; }
        void main() { uint x = 2u;
        data.w[0] = x + x++ * x + g + step() + data.w[1] + data.w[1]++; }"""
    assert results(compiled(DATA + source), [0, 100]) == [2 + 2 * 3 + 1 + 10 + 200, 101]


def test_a_load_moves_past_a_store_to_another_variable():
    code = """%x = OpLoad %uint %a
        OpStore %b %2u
        %y = OpLoad %uint %b
        OpStore %b %x
        OpStore %p0 %y
        OpReturn"""
    types = (
        "%P = OpTypePointer Private %uint\n%a = OpVariable %P Private\n%b = OpVariable %P Private"
    )
    names = 'OpName %a "a"\nOpName %b "b"\nOpName %y "y"'
    assert text_of(kernel(code, types, names)) == "b = 2u\nlet y = b\nb = a\ndata.m0[0u] = y\n"


def test_flow_with_no_structure_is_refused():
    code = "OpBranch %again\n%again = OpLabel\nOpBranch %again"
    assert "OpBranch: the control flow is not structured" in error_of(kernel(code))
