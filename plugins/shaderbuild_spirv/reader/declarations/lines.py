"""Turn OpLine and DebugLine into positions.

Each file that they name becomes one of the module's sources. Its text is the one that the module
carries, or else only line breaks, so that messages and `#line` still have the file and the line.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild.plugin import Source
from shaderbuild_spirv.reader import grammar
from shaderbuild_spirv.reader.binary import Instruction, Names
from shaderbuild_spirv.reader.unit import Unit

_DEBUG_INFO: Final = Names("debug instruction", grammar.DEBUG_INFO)
_MAX_LINES: Final = 1 << 21
"""Of all files together. Lines beyond are left out."""


@final
class _File:
    def __init__(self) -> None:
        self.text = ""
        self.last_line = 0
        self.start = -1
        self.line_starts: list[int] = []

    def position(self, line: int) -> int:
        if self.start < 0 or line < 1:
            return -1
        return self.start + (self.line_starts[line - 1] if self.line_starts else line - 1)


def locate_lines(unit: Unit, instructions: list[Instruction]) -> None:
    strings = {each.result: each for each in instructions if each.name == "String"}
    if not strings:
        return
    files = {id: _File() for id in strings}
    marks = _find_marks(unit, instructions, strings, files)
    start, room = 1, _MAX_LINES
    for id, file in files.items():
        if 0 < file.last_line <= room:
            room -= file.last_line
            unit.current = strings[id]
            text = _usable_text(file)
            unit.module.sources.append(Source(strings[id].text(0), text))
            file.start, start = start, start + len(text) + 1
    pos = -1
    for instruction in instructions:
        mark = marks.get(instruction.at)
        if mark is not None:
            pos = mark[0].position(mark[1])
        instruction.pos = pos
        if instruction.name == "FunctionEnd":
            pos = -1


def _find_marks(
    unit: Unit,
    instructions: list[Instruction],
    strings: dict[int, Instruction],
    files: dict[int, _File],
) -> dict[int, tuple[_File, int]]:
    """The file and the line that each instruction sets, by its offset."""
    marks: dict[int, tuple[_File, int]] = {}
    numbers: dict[int, int] = {}
    named = dict(files)
    nowhere = latest = _File()
    for instruction in instructions:
        unit.current, name, operands = instruction, instruction.name, instruction.operands
        if name == "ExtInst" and unit.sets.get(operands[0], "").startswith("NonSemantic.Shader.D"):
            name, operands = _DEBUG_INFO.get(operands[1]), operands[2:]
        if name == "Line" or name == "DebugLine":
            file = named.get(operands[0], nowhere)
            line = operands[1] if name == "Line" else numbers.get(operands[1], 0)
            file.last_line = max(file.last_line, line)
            marks[instruction.at] = (file, line)
        elif name == "NoLine" or name == "DebugNoLine":
            marks[instruction.at] = (nowhere, 0)
        elif name == "Constant":
            numbers[instruction.result] = operands[0]
        elif name == "Source" and len(operands) > 3:
            latest = named.get(operands[2], nowhere)
            latest.text = instruction.text(3)
        elif name == "SourceContinued":
            latest.text += instruction.text(0)
        elif name == "DebugSource":
            file = named[instruction.result] = named.get(operands[0], nowhere)
            if len(operands) > 1 and operands[1] in strings and not file.text:
                file.text = strings.pop(operands[1]).text(0)
                files.pop(operands[1])
    return marks


def _usable_text(file: _File) -> str:
    lines = file.text.splitlines()
    if len(lines) < file.last_line or "#line" in file.text:
        return "\n" * file.last_line
    offset = 0
    for line in lines:
        file.line_starts.append(offset + len(line) - len(line.lstrip()))
        offset += len(line) + 1
    return "\n".join(lines)
