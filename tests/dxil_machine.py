"""Run a compute shader's DXIL by interpreting DXC's listing of it.

The GPU tests run DXC's SPIR-V, which comes from another code generator than the DXIL that ships.
This covers scalar arithmetic, control flow, buffers, `groupshared` memory, atomics and barriers.

An integer is held without a sign. What DXIL leaves undefined is None, and storing that in a buffer
or branching on it fails the test. So does an access out of bounds.
"""

import itertools
import math
import operator
import re
import struct
from functools import cache

import numpy as np

from dxc import compile_translation, disassemble

_FLOATS = {"half": "e", "float": "f", "double": "d"}
_CODES = {"i16": "H", "i32": "I", "i64": "Q", "f16": "e", "f32": "f", "f64": "d"}
_MANGLED = "@" + rb'"\01'.hex()
"""How the name of a `groupshared` variable starts, once quoted names are in hexadecimal."""
_NOISE = re.compile(r"\b(fast|inbounds|exact|seq_cst) ?| ?addrspace\(3\)|, (align \d+|!\S+ !\d+)")
_ARITHMETIC = {
    **dict.fromkeys(["add", "fadd"], operator.add),
    **dict.fromkeys(["sub", "fsub"], operator.sub),
    **dict.fromkeys(["mul", "fmul"], operator.mul),
    **dict.fromkeys(["lshr", "ashr"], operator.rshift),
    **dict.fromkeys(["udiv", "sdiv"], lambda a, b: abs(a) // abs(b) * (-1) ** (a * b < 0)),
    **dict.fromkeys(["urem", "srem"], lambda a, b: abs(a) % abs(b) * (-1) ** (a < 0)),
    **{"and": operator.and_, "or": operator.or_, "xor": operator.xor, "shl": operator.lshift},
    **{"fdiv": np.divide, "umin": min, "umax": max, "min": min, "max": max},
}
_SIGNED = {"ashr", "sdiv", "srem", "min", "max"}
_ATOMICS = ["add", "and", "or", "xor", "min", "max", "umin", "umax", "xchg"]
_INTEGER_CALLS = {"IMin": "min", "IMax": "max", "UMin": "umin", "UMax": "umax"}
_CALLS = {
    **{"FAbs": abs, "FMin": np.fmin, "FMax": np.fmax, "Sqrt": np.sqrt, "Exp": np.exp2},
    **{"Round_ne": np.rint, "Round_ni": np.floor, "Round_pi": np.ceil, "Round_z": np.trunc},
    **dict.fromkeys(["FMad", "IMad", "UMad"], lambda a, b, c: a * b + c),
    **dict.fromkeys(
        ["Dot2", "Dot3", "Dot4"], lambda *v: float(np.dot(v[: len(v) // 2], v[len(v) // 2 :]))
    ),
    **{"Log": np.log2, "Sin": np.sin, "Cos": np.cos},
    "Rsqrt": lambda x: 1 / np.sqrt(x),
    "Frc": lambda x: x - np.floor(x),
    "Saturate": lambda x: min(max(x, 0), 1),
    "Countbits": int.bit_count,
    "Bfrev": lambda n: int(f"{n:032b}"[::-1], 2),
    "FirstbitLo": lambda n: (n & -n).bit_length() - 1,
    "FirstbitHi": lambda n: 32 - n.bit_length() if n else -1,
    "LegacyF32ToF16": lambda x: int(np.float16(x).view(np.uint16)),
    "LegacyF16ToF32": lambda n: np.uint16(n & 0xFFFF).view(np.float16),
    "MakeDouble": lambda low, high: struct.unpack("<d", struct.pack("<II", low, high))[0],
    "SplitDouble": lambda x: struct.unpack("<II", struct.pack("<d", x)),
}


def run_dxil(translation, buffers, dispatch=(1, 1, 1)):
    return run_container(
        compile_translation(translation), translation.reflection, buffers, dispatch
    )


def run_container(container, reflection, buffers, dispatch=(1, 1, 1)):
    """The bytes of each buffer afterwards. They go by name, the hidden `immediates` too.

    An array of buffers is a list.
    """
    given = {"num_workgroups": struct.pack("<3I", *dispatch), **buffers}
    memory = {
        name: [_Buffer(each) for each in (data if isinstance(data, list) else [data])]
        for name, data in given.items()
    }
    program = _Program(disassemble(container))
    for name, stride in program.strides.items():
        for buffer in memory.get(name, []):
            buffer.stride = stride
    handles = {
        (each["target"]["class"], each["target"]["space"], register): data
        for each in reflection["bindings"] + reflection["hidden"]
        for register, data in enumerate(memory.get(each["name"], []), each["target"]["register"])
    }
    size = reflection["workgroup_size"]
    with np.errstate(all="ignore"):
        for group in _grid(dispatch):
            shared = program.variables(shared=True)
            running = [
                _Thread(program, shared, handles, _ids(group, local, size, index)).run()
                for index, local in enumerate(_grid(size))
            ]
            while running:
                running = [thread for thread in running if next(thread, False)]
    return {
        name: list(map(bytes, memory[name])) if isinstance(data, list) else bytes(memory[name][0])
        for name, data in buffers.items()
    }


class _Buffer(bytearray):
    stride = 0
    """Of a structured buffer's elements."""


def _grid(size):
    return [point[::-1] for point in itertools.product(*map(range, size[::-1]))]


def _ids(group, local, size, index):
    whole = [g * n + i for g, n, i in zip(group, size, local, strict=True)]
    return {"GroupId": group, "ThreadIdInGroup": local, "ThreadId": whole, "index": index}


@cache
def _split(text):
    """At the commas that are outside all brackets."""
    parts, depth = [""], 0
    for char in text:
        depth += (char in "([{") - (char in ")]}")
        if char == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += char
    return [part.strip() for part in parts]


def _signed(number, type):
    half = 1 << int(type[1:]) - 1
    return (number + half) % (2 * half) - half


def _fitted(number, type):
    if number is None or type[0] == "%":
        return number
    if type in _FLOATS:
        return float(np.dtype(_FLOATS[type]).type(number))
    return int(number) % (1 << int(type[1:]))


def _constant(type, text):
    if text in ("undef", "true", "false"):
        return {"undef": None, "true": 1, "false": 0}[text]
    if text.startswith("0xH"):
        return struct.unpack(">e", bytes.fromhex(text[3:]))[0]
    if text.startswith("0x"):
        return struct.unpack(">d", int(text, 16).to_bytes(8))[0]
    return float(text) if type in _FLOATS else _fitted(int(text), type)


def _operate(op, type, a, b, flags=()):
    if op == "xchg":
        return b
    if a is None or b is None:
        return 0 if op in ("and", "mul") and 0 in (a, b) else None
    if op in ("shl", "lshr", "ashr") and b >= int(type[1:]):
        return None
    if op[1:] in ("div", "rem") and op[0] != "f" and b == 0:
        return None
    if "nuw" in flags and not 0 <= _ARITHMETIC[op](a, b) < 1 << int(type[1:]):
        return None
    if op in _SIGNED or "nsw" in flags:
        result = _ARITHMETIC[op](_signed(a, type), _signed(b, type))
        return _fitted(result, type) if result == _signed(result, type) else None
    return _fitted(_ARITHMETIC[op](a, b), type)


def _converted(op, source, value, type):
    if op == "bitcast":
        codes = {**_CODES, **_FLOATS}
        return struct.unpack(codes[type], struct.pack(codes[source], value))[0]
    if op in ("fptosi", "fptoui"):
        if not math.isfinite(value):
            return None
        fits = _signed(int(value), type) if op == "fptosi" else _fitted(value, type)
        return _fitted(value, type) if fits == int(value) else None
    return _fitted(_signed(value, source) if op in ("sext", "sitofp") else value, type)


class _Program:
    def __init__(self, listing):
        sizes = r"Resource bind info for (\w+).*?\$Element;.*?Size: +(\d+)"
        self.strides = {name: int(size) for name, size in re.findall(sizes, listing, re.DOTALL)}
        self.resources = {}
        for kind, id, letter, space in re.findall(
            r"\b(CB|T|U)(\d+) +(cb|t|u)\d+(?:,space(\d+))? *(?:\d+|unbounded)$",
            listing,
            re.MULTILINE,
        ):
            key = ["T", "U", "CB"].index(kind), int(id)
            self.resources[key] = letter[-1], int(space or 0)
        listing = _NOISE.sub("", re.sub(r'"[^"\n]*"', lambda m: m[0].encode().hex(), listing))
        self.globals = re.findall(r"^(@\S+) = .*?(?:global|constant) (.*)", listing, re.MULTILINE)
        body = re.search(r"^define .*?\{\n(.*?)^\}", listing, re.MULTILINE | re.DOTALL)[1]
        self.blocks = {"%0": (block := [])}
        for line in re.sub(r"\n    |\n  (?=\])", " ", body).split("\n"):
            if label := re.match(r"; <label>:(\d+)|([\w.\-]+):", line):
                block = self.blocks["%" + (label[1] or label[2])] = []
            elif line:
                parts = re.match(r"  (?:(%\S+) = )?(\w+) ?([^;]*?) *(?:; (\w+).*)?$", line)
                block.append(parts.groups())

    def variables(self, shared):
        made = {}
        for name, text in self.globals:
            if name.startswith(_MANGLED) != shared:
                continue
            count, type, rest = re.match(r"(?:\[(\d+) x )?(\w+)\]? ?(.*)", text).groups()
            rest = "" if shared else rest  # Direct3D gives `groupshared` memory no first value.
            items = [each.split()[1] for each in _split(rest[1:-1])] if "[" in rest else None
            one = {"": "undef", "zeroinitializer": "0"}.get(rest, rest)
            values = [_constant(type, each) for each in items or [one] * int(count or 1)]
            made[name] = [(type, value) for value in values], 0
        return made


class _Thread:
    """A pointer is a list of (type, value) and an index. DXIL has no deeper aggregates."""

    def __init__(self, program, shared, handles, ids):
        self.values = shared | program.variables(shared=False)
        self.blocks, self.handles, self.ids = program.blocks, handles, ids
        self.resources = program.resources

    def value(self, type, text):
        return self.values[text] if text[0] in "%@" else _constant(type, text)

    def typed(self, text):
        if inner := re.search(r"(getelementptr|bitcast) ?\((.*)\)$", text):
            if inner[1] == "bitcast":
                return self.typed(inner[2].rpartition(" to ")[0])
            return self.element(inner[2])
        return self.value(*text.rsplit(" ", 1))

    def element(self, text):
        _, base, *indices = _split(text)
        cells, start = self.typed(base)
        index = self.typed(indices[-1])
        assert index is not None, "an undefined value is an index"
        return cells, _signed(start + index, "i32")

    def run(self):
        """Yields at each barrier."""
        before, label = None, "%0"
        while True:
            block = self.blocks[label]
            self.values |= {
                name: self.value(rest.split()[0], text)
                for name, op, rest, _ in block
                if op == "phi"
                for text, source in re.findall(r"\[ (\S+), (\S+) \]", rest)
                if source == before
            }
            for name, op, rest, callee in block[:-1]:
                if callee == "Barrier":
                    yield True
                elif op != "phi":
                    self.values[name] = self.call(callee, rest) if callee else self.step(op, rest)
            _, op, rest, _ = block[-1]
            if op == "ret":
                return
            before, label = label, self.target(op, rest)

    def target(self, op, rest):
        labels = re.findall(r"label (%[\w.\-]+)", rest)
        if len(labels) == 1:
            return labels[0]
        selector = self.typed(_split(rest)[0])
        assert selector is not None, f"an undefined value decides: {op} {rest}"
        if op == "br":
            return labels[1 - selector]
        cases = re.findall(r"(i\d+) (-?\w+), label (\S+)", rest)
        return next((to for type, n, to in cases if _constant(type, n) == selector), labels[0])

    def step(self, op, rest):
        parts = _split(rest)
        if op in _ARITHMETIC or op in ("icmp", "fcmp"):
            *words, type, first = parts[0].split()
            a, b = self.value(type, first), self.value(type, parts[1])
            if op in _ARITHMETIC:
                return _operate(op, type, a, b, words)
            if a is None or b is None:
                return None
            if words[0][0] == "s":
                a, b = _signed(a, type), _signed(b, type)
            return int(getattr(operator, words[0][-2:])(a, b))
        if op == "select":
            condition = self.typed(parts[0])
            return None if condition is None else self.typed(parts[2 - condition])
        if op == "extractvalue":
            return self.values[parts[-2].split()[-1]][int(parts[-1])]
        if op == "getelementptr":
            return self.element(rest)
        if op == "alloca":
            return [("i32", None)] * int(re.match(r"(?:\[(\d+))?", rest)[1] or 1), 0
        if op in ("load", "store", "atomicrmw", "cmpxchg"):
            return self.access(op, parts)
        if op == "call":
            assert "@llvm.lifetime." in rest, f"{rest} is not interpreted"
            if local := re.search(r"(%\S+)\)", rest):  # DXC leaves some on hoisted constants.
                cells, _ = self.values[local[1]]
                cells[:] = [("i32", None)] * len(cells)
            return None
        if op == "bitcast" and rest.endswith("*"):
            return self.typed(rest.rpartition(" to ")[0])
        source, text, _, type = rest.split()
        value = self.value(source, text)
        return None if value is None else _converted(op, source, value, type)

    def access(self, op, parts):
        cells, index = self.typed(parts[1 if op in ("load", "store") else 0])
        assert 0 <= index < len(cells), f"index {index} of {len(cells)}: {op} {parts}"
        held, old = cells[index]
        if op == "load" and old is not None and held != parts[0]:
            return _converted("bitcast", held, old, parts[0])
        if op in ("atomicrmw", "cmpxchg") and held in _FLOATS:
            held, old = "i32", None if old is None else _converted("bitcast", held, old, "i32")
        if op == "store":
            cells[index] = parts[0].split()[0], self.typed(parts[0])
        elif op == "atomicrmw":
            cells[index] = held, _operate(parts[0].split()[0], held, old, self.typed(parts[1]))
        elif op == "cmpxchg":
            is_equal = old == self.typed(parts[1])
            cells[index] = held, self.typed(parts[2]) if is_equal else old
            return old, int(is_equal)
        return old

    def call(self, name, rest):
        type, suffix, inner = re.match(r"(\S+) @\S*?(\w+)\((.*)\)", rest).groups()
        if name == "AnnotateHandle":
            return self.typed(_split(inner)[1])
        if name == "CreateHandleFromBinding":
            _, bind, register, _ = _split(inner)
            _, _, space, kind = map(int, re.findall(r"i\d+ (-?\d+)", bind) or "0000")
            return self.handles["tub"[kind], space, self.typed(register)]
        given = [self.typed(each) for each in _split(inner)[1:]]
        if name in _CALLS:
            return None if None in given else _fitted(_CALLS[name](*given), type)
        if name in _INTEGER_CALLS:
            return _operate(_INTEGER_CALLS[name], type, *given)
        if name == "FlattenedThreadIdInGroup":
            return self.ids["index"]
        if name in self.ids:
            return self.ids[name][given[0]]
        if name == "CreateHandle":
            return self.handles[*self.resources[given[0], given[1]], given[2]]
        return _buffer_call(name, "<" + _CODES.get(suffix, "I"), *given)


def _buffer_call(name, code, buffer, first, *rest):
    size = struct.calcsize(code)
    if name == "GetDimensions":
        return (len(buffer) // (buffer.stride or 1),)
    if buffer.stride:
        assert not name.startswith("Atomic"), "a structured buffer's atomics are not interpreted"
        first = first * buffer.stride + rest[0]
    if name.endswith(("Load", "LoadLegacy")):
        start, count = (first * 16, 16 // size) if name.endswith("Legacy") else (first, 4)
        assert start < len(buffer), f"{name} at {start} of {len(buffer)}"
        places = range(start, start + count * size, size)
        return [
            struct.unpack_from(code, buffer, at)[0] if at + size <= len(buffer) else None
            for at in places
        ]
    if name.endswith("Store"):
        for index, value in enumerate(rest[1 : 1 + rest[5].bit_count()]):
            assert value is not None, f"an undefined value is stored at {first}"
            struct.pack_into(code, buffer, first + index * size, value)
        return None
    offset = rest[0] if name == "AtomicBinOp" else first
    (old,) = struct.unpack_from(code, buffer, offset)
    if name == "AtomicBinOp":
        new = _operate(_ATOMICS[first], f"i{8 * size}", old, rest[-1])
        struct.pack_into(code, buffer, offset, new)
    else:
        assert name == "AtomicCompareExchange", f"{name} is not interpreted"
        struct.pack_into(code, buffer, offset, rest[-1] if old == rest[-2] else old)
    return old
