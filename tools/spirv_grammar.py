"""Write plugins/shaderbuild_spirv/reader/grammar.py from Khronos's machine-readable grammar.

    python tools/spirv_grammar.py FOLDER

FOLDER is include/spirv/unified1 of KhronosGroup/SPIRV-Headers, or of its conda-forge package.
"""

from __future__ import annotations

import argparse
import json
import textwrap
from pathlib import Path
from typing import Any

OUTPUT = Path(__file__).resolve().parent.parent / "plugins/shaderbuild_spirv/reader/grammar.py"
ENUMERATIONS = {
    "EXECUTION_MODELS": "ExecutionModel",
    "EXECUTION_MODES": "ExecutionMode",
    "STORAGE_CLASSES": "StorageClass",
    "DIMENSIONS": "Dim",
    "IMAGE_FORMATS": "ImageFormat",
    "IMAGE_OPERANDS": "ImageOperands",
    "DECORATIONS": "Decoration",
    "BUILT_INS": "BuiltIn",
    "GROUP_OPERATIONS": "GroupOperation",
}
SETS = {
    "GLSL_STD_450": "glsl.std.450",
    "AMD_TRINARY_MINMAX": "spv-amd-shader-trinary-minmax",
    "AMD_GCN_SHADER": "spv-amd-gcn-shader",
    "AMD_BALLOT": "spv-amd-shader-ballot",
    "AMD_VERTEX_PARAMETER": "spv-amd-shader-explicit-vertex-parameter",
    "DEBUG_INFO": "nonsemantic.shader.debuginfo.100",
}
HEADER = '''"""SPIR-V's numbers and their names. Written by tools/spirv_grammar.py: do not edit.

From the grammar of SPIR-V {version} in KhronosGroup/SPIRV-Headers.
{copyright}

A row is `number:name`. An instruction's goes on with `:results:required:operands`. `results` has T
for a result type and R for a result. `required` counts the operands that must follow. `operands`
has i for an id and l for a literal word, and its last letter repeats.
"""

from typing import Final
'''


def instruction_row(instruction: dict[str, Any]) -> str:
    results, letters, required = "", "", 0
    for operand in instruction.get("operands", []):
        kind = operand["kind"]
        if kind in ("IdResultType", "IdResult"):
            results += "T" if kind == "IdResultType" else "R"
            continue
        required += "quantifier" not in operand
        is_id = kind.startswith("Id") or kind == "PairIdRefIdRef"
        letters += "li" if kind == "ImageOperands" else "i" if is_id else "l"
    letters = letters.rstrip(letters[-1:]) + letters[-1:]
    return f"{instruction['opcode']}:{instruction['opname'][2:]}:{results}:{required}:{letters}"


def table(name: str, rows: list[str]) -> str:
    return f'\n{name}: Final = """\n{textwrap.fill(" ".join(rows), 100)}\n"""\n'


def generate(folder: Path) -> str:
    core = json.loads((folder / "spirv.core.grammar.json").read_text(encoding="utf-8"))
    version = "{major_version}.{minor_version}, revision {revision},".format(**core)
    text = HEADER.format(version=version, copyright=". ".join(core["copyright"][:2]) + ".")
    text = text.replace("Inc..", "Inc.")
    text += table("INSTRUCTIONS", [instruction_row(each) for each in core["instructions"]])
    kinds = {kind["kind"]: kind for kind in core["operand_kinds"]}
    for name, kind in ENUMERATIONS.items():
        values = kinds[kind]["enumerants"]
        text += table(name, [f"{int(str(e['value']), 0)}:{e['enumerant']}" for e in values])
    for name, file in SETS.items():
        grammar = json.loads((folder / f"extinst.{file}.grammar.json").read_text(encoding="utf-8"))
        text += table(name, [f"{e['opcode']}:{e['opname']}" for e in grammar["instructions"]])
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("folder", type=Path, help="the folder of spirv.core.grammar.json")
    folder = parser.parse_args().folder
    try:
        text = generate(folder)
    except OSError as error:
        parser.error(f"cannot read {error.filename}: {error.strerror}")
    OUTPUT.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
