"""Spell a random shader in its language."""

import re

from random_trees import BOOL, F32, I32, OPERATIONS, U32, Node

WIDTH = 4
"""Of the target that a fragment shader draws."""
_SCALARS = {F32: "float", I32: "int", U32: "uint", BOOL: "bool"}
_HANDLES = {
    "albedo": ("texture_2d<f32>", "sampler2D", "Texture2D<float4>"),
    "layers": ("texture_2d_array<f32>", "sampler2DArray", "Texture2DArray<float4>"),
    "volume": ("texture_3d<u32>", "usampler3D", "Texture3D<uint4>"),
    "shadow": ("texture_depth_2d", "sampler2DShadow", "Texture2D<float>"),
    "nearest": ("sampler", None, "SamplerState"),
    "lower": ("sampler_comparison", None, "SamplerComparisonState"),
}
_BUFFERS = ("uniform", "immediate", "read", "read_write")


def source_of(shader):
    return {"wgsl": _Wgsl, "glsl": _Glsl, "hlsl": _Hlsl}[shader.language](shader).source()


def uses(source, name):
    return bool(re.search(rf"\b{name}\b", source))


def member_of(space):
    """A buffer is a block with one member, of this name."""
    return "items" if space.startswith("read") else "value"


def _root(node):
    while node.kind in ("part", "swizzle"):
        node = node.parts[0]
    return node


def _braced(lines):
    return "{\n" + "".join(f"    {line}\n" for line in "\n".join(lines).splitlines()) + "}"


class _Printer:
    """What the three languages share, which is mostly C."""

    def __init__(self, shader):
        self.shader, self.helpers = shader, {}
        self.spelt = {n: f"{n}.{member_of(s)}" for n, s, _, _ in shader.globals if s in _BUFFERS}

    def source(self):
        shader = self.shader
        variables = [self.variable(number, *each) for number, each in enumerate(shader.globals)]
        code = [*map(self.function, shader.functions)]
        phases = ["\n".join(map(self.statement, each.parts)) for each in shader.phases]
        code.append(self.main(f"\n{self.barrier}\n".join(phases)))
        handles = [
            self.handle(number, name, *types)
            for number, (name, types) in enumerate(_HANDLES.items(), 2)
            if uses("\n".join(code), name)
        ]
        structs = map(self.struct, shader.structs)
        parts = [self.head, *structs, *variables, *handles, *self.helpers.values(), *code]
        return "\n".join(filter(None, parts)) + "\n"

    def declaration(self, type, name):
        while type.kind == "array":
            type, name = type.parts[0], f"{name}[{len(type.parts)}]"
        return f"{self.type(type)} {name}"

    def struct(self, type):
        return f"struct {type.name} {{ {' '.join(self.members(type))} }};"

    def members(self, type):
        return [self.declaration(part, f"m{index}") + ";" for index, part in enumerate(type.parts)]

    def function(self, function):
        parameters = ", ".join(
            f"{mode} ".removeprefix("in ") + self.declaration(type, name)
            for name, type, mode, _ in function.parameters
        )
        result = self.result(function.result) if function.result else "void"
        return f"{result} {function.name}({parameters}) {self.block(function.body)}"

    def result(self, type):
        return self.type(type)

    def block(self, node, before=(), after=()):
        return _braced([*before, *map(self.statement, node.parts), *after])

    def statement(self, node):
        kind, parts = node.kind, node.parts
        if kind == "block":
            return self.block(node)
        if kind in ("let", "var", "pointer"):
            return self.local(kind, node.detail, parts[0])
        if kind == "assign":
            return f"{self.text(parts[0])} {node.detail or ''}= {self.text(parts[1])};"
        if kind == "if":
            text = f"if ({self.text(parts[0])}) {self.block(parts[1])}"
            return f"{text} else {self.block(parts[2])}" if parts[2].parts else text
        if kind == "switch":
            cases = [self.case(*e, body) for e, body in zip(node.detail, parts[1:], strict=True)]
            return f"switch ({self.text(parts[0])}) {_braced(cases)}"
        if kind == "loop":
            return self.loop(*node.detail, self.text(parts[0]), parts[1])
        return " ".join([kind, *map(self.text, parts)]).removeprefix("evaluate ") + ";"

    def local(self, kind, name, value):
        return f"{'const ' * (kind == 'let')}{self.initialised(name, value)};"

    def initialised(self, name, value):
        return f"{self.declaration(value.type, name)} = {self.text(value)}"

    def case(self, labels, falls_through, body):
        words = " ".join("default:" if each is None else f"case {each}u:" for each in labels)
        return f"{words} {self.block(body, after=[] if falls_through else ['break;'])}"

    def loop(self, form, name, limit, body):
        first, test = self.local("var", name, Node("literal", U32, detail=0)), f"{name} < {limit}"
        if form == "for":
            return f"for ({first} {test}; {name}++) {self.block(body)}"
        if form == "while":
            return f"{first}\nwhile ({test}) {self.block(body, [name + '++;'])}"
        return f"{first}\n{self.do_loop(name, test, body)}"

    def do_loop(self, name, test, body):
        return f"do {self.block(body, [name + '++;'])} while ({test});"

    def text(self, node):
        kind, type, detail = node.kind, node.type, node.detail
        if kind == "name":
            return self.spelt.get(detail, detail)
        if kind == "literal":
            text = str(bool(detail)).lower() if type is BOOL else f"{detail}{self.suffixes[type]}"
            return f"({text})" if detail < 0 else text
        if kind == "zero":
            return self.zero(type)
        if kind == "call":
            arguments = map(self.argument, detail.parameters, node.parts)
            return f"{detail.name}({', '.join(arguments)})"
        texts = [self.text(part) for part in node.parts]
        if kind == "operation":
            spelling = getattr(OPERATIONS[detail], self.shader.language)
            return spelling.format(*texts, T=self.type(type))
        if kind == "construct":
            return self.construct(node, texts)
        if kind == "swizzle":
            return f"{texts[0]}.{''.join('xyzw'[index] for index in detail)}"
        if detail is None:
            return f"{texts[0]}[{texts[1]}]"
        forms = {"struct": f".m{detail}", "vector": f".{'xyzw'[detail % 4]}"}
        return texts[0] + forms.get(node.parts[0].type.kind, f"[{detail}]")

    def construct(self, node, texts):
        return f"{self.type(node.type)}({', '.join(texts)})"

    def argument(self, parameter, node):
        return self.text(node)


class _Wgsl(_Printer):
    head, barrier = "", "workgroupBarrier();"
    suffixes = {F32: ".0f", I32: "i", U32: "u"}  # noqa: RUF012

    def type(self, type):
        if type.kind in ("array", "vector"):
            element, count = self.type(type.parts[0]), len(type.parts)
            return (
                f"array<{element}, {count}>" if type.kind == "array" else f"vec{count}<{element}>"
            )
        if type.kind == "matrix":
            return f"mat{len(type.parts)}x{len(type.parts[0].parts)}f"
        return type.name or type.kind

    def struct(self, type):
        members = (f"m{index}: {self.type(part)}" for index, part in enumerate(type.parts))
        return f"struct {type.name} {{ {', '.join(members)} }}"

    def variable(self, number, name, space, type, value):
        if space not in _BUFFERS:
            word = "const" if space == "const" else f"var<{space}>"
            return f"{word} {name}: {self.type(type)}{' = ' + self.text(value) if value else ''};"
        is_storage = space.startswith("read")
        spelt = f"array<{self.type(type.parts[0])}>" if is_storage else self.type(type)
        place = f"@group(0) @binding({number}) " * (space != "immediate")
        block = f"struct {name.title()} {{ {member_of(space)}: {spelt} }}"
        return f"{block}\n{place}var<{'storage, ' * is_storage}{space}> {name}: {name.title()};"

    def handle(self, number, name, type, *_):
        return f"@group(0) @binding({number}) var {name}: {type};"

    def function(self, function):
        parameters = []
        for name, type, mode, space in function.parameters:
            spelt = self.type(type)
            if mode != "in":
                self.spelt[name] = f"(*{name})"
                is_storage = space == "read_write"
                spelt = (
                    f"ptr<storage, {spelt}, {space}>" if is_storage else f"ptr<{space}, {spelt}>"
                )
            parameters.append(f"{name}: {spelt}")
        result = f" -> {self.type(function.result)}" if function.result else ""
        return f"fn {function.name}({', '.join(parameters)}){result} {self.block(function.body)}"

    def main(self, body):
        if self.shader.stage == "compute":
            return (
                f"@compute @workgroup_size({self.shader.lanes})\n"
                "fn main(@builtin(local_invocation_index) index: u32) "
            ) + _braced(["lane = index;", body])
        by_uv = self.shader.lane_from == "uv"
        given = "@location(0) uv: vec2f" if by_uv else "@builtin(position) position: vec4f"
        pixel = f"uv * vec2f({WIDTH}, {self.shader.lanes // WIDTH})" if by_uv else "position.xy"
        start = f"let pixel = vec2u({pixel});\nlane = pixel.x + {WIDTH}u * pixel.y;"
        body = _braced([start, body, "return color;"])
        return f"@fragment fn main({given}) -> @location(0) vec4u {body}"

    def local(self, kind, name, value):
        if kind == "pointer":
            self.spelt[name] = f"(*{name})"
            return f"let {name} = &{self.text(value)};"
        if kind == "var" and value.kind == "zero":
            return f"var {name}: {self.type(value.type)};"
        return f"{kind} {name} = {self.text(value)};"

    def case(self, labels, _, body):
        words = ", ".join("default" if each is None else f"{each}u" for each in labels)
        return f"case {words} {self.block(body)}"

    def do_loop(self, name, test, body):
        tail = f"continuing {{ break if !({test}); }}"
        return f"loop {self.block(body, [name + '++;'], [tail])}"

    def zero(self, type):
        return self.type(type) + "()"

    def argument(self, parameter, node):
        return "&" * (parameter.mode != "in") + self.text(node)


class _Glsl(_Printer):
    head, barrier = "#version 450", "barrier();"
    suffixes = {F32: ".0", I32: "", U32: "u"}  # noqa: RUF012

    def type(self, type):
        if type.kind == "array":
            return self.declaration(type, "").replace(" ", "")
        if type.kind == "matrix":
            return f"mat{len(type.parts)}x{len(type.parts[0].parts)}"
        if type.kind == "vector":
            return f"{type.scalar.kind[0].strip('f')}vec{len(type.parts)}"
        return type.name or _SCALARS[type]

    def variable(self, number, name, space, type, value):
        if space not in _BUFFERS:
            word = {"const": "const ", "workgroup": "shared "}.get(space, "")
            return (
                f"{word}{self.initialised(name, value) if value else self.declaration(type, name)};"
            )
        place = "push_constant" if space == "immediate" else f"set = 0, binding = {number}"
        place += ", row_major" * (name in self.shader.row_major)
        word, member = "uniform", self.declaration(type, "value")
        if space.startswith("read"):
            word = "readonly buffer" if space == "read" else "buffer"
            member = self.declaration(type.parts[0], "items[]")
        return f"layout({place}) {word} {name.title()} {{ {member}; }} {name};"

    def handle(self, number, name, _, type, __):
        return f"layout(set = 0, binding = {number}) uniform {type} {name};"

    def main(self, body):
        if self.shader.stage == "compute":
            body = _braced(["lane = gl_LocalInvocationIndex;", body])
            return f"layout(local_size_x = {self.shader.lanes}) in;\nvoid main() {body}"
        by_uv = self.shader.lane_from == "uv"
        pixel = f"uv * vec2({WIDTH}, {self.shader.lanes // WIDTH})" if by_uv else "gl_FragCoord.xy"
        start = f"uvec2 pixel = uvec2({pixel});\nlane = pixel.x + {WIDTH}u * pixel.y;"
        return (
            "layout(location = 0) in vec2 uv;\n" * by_uv
            + "layout(location = 0) out uvec4 target;\nvoid main() "
            + _braced([start, body, "target = color;"])
        )

    def zero(self, type):
        parts = map(self.zero, type.parts) if type.is_aggregate else "0"
        return f"{self.type(type)}({', '.join(parts)})"


class _Hlsl(_Printer):
    head, barrier = "", "GroupMemoryBarrierWithGroupSync();"
    suffixes = {F32: ".0f", I32: "", U32: "u"}  # noqa: RUF012

    def __init__(self, shader):
        super().__init__(shader)
        self.spelt = {name: "value" for name, space, _, _ in shader.globals if space == "uniform"}

    def type(self, type):
        if type.kind == "array":
            return self.declaration(type, "").replace(" ", "")
        if type.kind == "matrix":
            return f"float{len(type.parts)}x{len(type.parts[0].parts)}"
        if type.kind == "vector":
            return f"{_SCALARS[type.scalar]}{len(type.parts)}"
        return type.name or _SCALARS[type]

    def members(self, type):
        ordered = self.shader.row_major
        return [
            "row_major " * ((type, i) in ordered) + m for i, m in enumerate(super().members(type))
        ]

    def result(self, type):
        """A function can return an array only by a typedef."""
        name = re.sub(r"\]?\[", "_", self.type(type)).rstrip("]")
        if type.kind == "array":
            self.helpers.setdefault(name, f"typedef {self.declaration(type, name)};")
        return name

    def variable(self, number, name, space, type, value):
        if space == "uniform":
            return f"cbuffer {name} : register(b{number}) {{ {self.declaration(type, 'value')}; }};"
        if space in _BUFFERS:
            word, letter = ("", "t") if space == "read" else ("RW", "u")
            element = self.type(type.parts[0])
            return f"{word}StructuredBuffer<{element}> {name} : register({letter}{number});"
        word = {"const": "static const", "workgroup": "groupshared"}.get(space, "static")
        return f"{word} {self.initialised(name, value) if value else self.declaration(type, name)};"

    def handle(self, number, name, _, __, type):
        return f"{type} {name} : register({'s' if 'Sampler' in type else 't'}{number});"

    def main(self, body):
        if self.shader.stage == "compute":
            head = f"[numthreads({self.shader.lanes}, 1, 1)] void main(uint index : SV_GroupIndex)"
            return f"{head} {_braced(['lane = index;', body])}"
        by_uv = self.shader.lane_from == "uv"
        given = "float2 uv : TEXCOORD0" if by_uv else "float4 position : SV_Position"
        pixel = f"uv * float2({WIDTH}, {self.shader.lanes // WIDTH})" if by_uv else "position.xy"
        start = f"uint2 pixel = uint2({pixel});\nlane = pixel.x + {WIDTH}u * pixel.y;"
        body = _braced([start, body, "return color;"])
        return f'[shader("pixel")] uint4 main({given}) : SV_Target {body}'

    def local(self, kind, name, value):
        # DXC's DXIL misreads the variables in a `const` initializer list.
        return super().local("var" if value.type.is_aggregate else kind, name, value)

    def initialised(self, name, value):
        text = self.listed(value) if value.kind == "construct" else self.text(value)
        return f"{self.declaration(value.type, name)} = {text}"

    def listed(self, node):
        if node.kind == "construct" and node.type.is_aggregate:
            return "{" + ", ".join(map(self.listed, node.parts)) + "}"
        return self.copied(node)

    def copied(self, node):
        """DXC makes invalid SPIR-V of what a list or a `return` takes from a buffer."""
        text = self.text(node)
        return self.copy(node) if re.search(r"\b(value|table|data)\b", text) else text

    def copy(self, node):
        result = self.result(node.type)
        head = f"{result} copy_{result}({self.declaration(node.type, 'given')})"
        self.helpers.setdefault(head, head + " { return given; }")
        return f"copy_{result}({self.text(node)})"

    def statement(self, node):
        if node.kind == "return" and node.parts:
            return f"return {self.copied(node.parts[0])};"
        return super().statement(node)

    def text(self, node):
        if node.kind == "part" and node.detail is None and _root(node).detail == "given":
            base, index = node.parts
            # DXC refuses a varying row of a cbuffer's matrix that has more rows than columns.
            if base.type.kind == "matrix" and len(base.type.parts) > len(node.type.parts):
                return f"{self.copy(base)}[{self.text(index)}]"
        # A bare integer takes the type of whatever it meets.
        text = super().text(node)
        return f"int({text})" if node.kind == "literal" and node.type is I32 else text

    def construct(self, node, texts):
        type = node.type
        if not type.is_aggregate:
            return (
                f"(({self.type(type)}){texts[0]})"
                if len(texts) == 1
                else super().construct(node, texts)
            )
        result, names = self.result(type), [f"p{index}" for index in range(len(texts))]
        parameters = ", ".join(map(self.declaration, type.parts, names))
        body = f"{self.declaration(type, 'made')} = {{{', '.join(names)}}}; return made;"
        self.helpers.setdefault(type, f"{result} make_{result}({parameters}) {{ {body} }}")
        return f"make_{result}({', '.join(texts)})"

    def zero(self, type):
        return f"(({self.type(type)})0)"
