"""Resolve the names of types."""

from __future__ import annotations

from collections.abc import Collection

from shaderbuild import ir
from shaderbuild.plugin import suggest
from shaderbuild_wgsl.reader import syntax
from shaderbuild_wgsl.reader.lowering.scopes import Scopes
from shaderbuild_wgsl.reader.reporting import Invalid
from shaderbuild_wgsl.reader.rules import predeclared, properties
from shaderbuild_wgsl.reader.rules.conversions import concrete
from shaderbuild_wgsl.reader.syntax import Expression, Name, start_of


class TypeLowering(Scopes):
    def value(self, node: Expression) -> ir.Expr:
        """An array's length is an expression, which the subclass lowers."""
        raise NotImplementedError

    def type_named(self, node: Expression) -> ir.Type:
        if not isinstance(node, Name):
            raise Invalid("expected a type, found an expression", start_of(node))
        found = self.find_type(node, self.look_up(node))
        if found is None:
            raise self.misuse(node, "a type")
        return found

    def find_type(self, name: Name, declaration: syntax.Declaration | None) -> ir.Type | None:
        if declaration is not None:
            if isinstance(declaration, syntax.Struct):
                return declaration.meaning
            return declaration.meaning if isinstance(declaration, syntax.Alias) else None
        word, template = name.word, name.template
        if word.type is None and word.text in predeclared.GENERATORS:
            if template is None:
                raise Invalid(f"'{word.text}' needs its template arguments, in <>", name.pos)
            return self._generated(word.text, template, name.pos)
        if word.type is None:
            word.type = self._predeclared(word.text, name.pos)
        if word.type is not None and template is not None:
            raise Invalid(f"'{word.text}' takes no template arguments", name.pos)
        return word.type

    def _predeclared(self, text: str, pos: int) -> ir.Type | None:
        found = predeclared.TYPES.get(text)
        if found is None:
            return predeclared.EXTRA_SCALARS.get(text) if self.language.extra_scalars else None
        if found.scalar is ir.F16:
            self.language.require("f16", text, pos)
        return found

    def _generated(self, generator: str, template: list[Expression], pos: int) -> ir.Type:
        count = predeclared.VECTORS.get(generator)
        if count is not None:
            return ir.vector(self._scalar_argument(generator, template, pos), count)
        if generator == "array":
            _check_count(generator, template, 1, 2, pos)
            return self._array(template, pos)
        if generator == "ptr":
            _check_count(generator, template, 2, 3, pos)
            space, access = self.space_and_access(template[0], template[2:])
            store = self.type_named(template[1])
            properties.check_store_type(self.language, space, store, access, template[1].pos)
            return ir.pointer(space, store, access)
        if generator in predeclared.STORAGE_TEXTURES:
            _check_count(generator, template, 2, 2, pos)
            format = self._enumerant(template[0], "a texel format", predeclared.TEXEL_FORMATS)
            access = self._enumerant(template[1], "an access mode", predeclared.ACCESS_MODES)
            texel = predeclared.TEXEL_FORMATS[format]
            return predeclared.texture_named(generator, texel, format, access)
        scalar = self._scalar_argument(generator, template, pos)
        if generator in predeclared.MATRICES:
            if not scalar.is_float:
                raise Invalid(f"a matrix holds floats, not {scalar.name}", template[0].pos)
            columns, rows = predeclared.MATRICES[generator]
            return ir.matrix(scalar, columns, rows)
        if generator == "atomic":
            if scalar is not ir.I32 and scalar is not ir.U32:
                raise Invalid(f"an atomic holds i32 or u32, not {scalar.name}", template[0].pos)
            return ir.atomic(scalar)
        if scalar is not ir.F32 and scalar is not ir.I32 and scalar is not ir.U32:
            raise Invalid(f"a texture holds f32, i32 or u32, not {scalar.name}", template[0].pos)
        return predeclared.texture_named(generator, scalar)

    def _scalar_argument(self, generator: str, template: list[Expression], pos: int) -> ir.Scalar:
        _check_count(generator, template, 1, 1, pos)
        found = self.type_named(template[0])
        if not isinstance(found, ir.Scalar):
            raise Invalid(f"{generator} takes a scalar type, not {found.name}", template[0].pos)
        return found

    def _array(self, template: list[Expression], pos: int) -> ir.Type:
        language = self.language
        element = self.type_named(template[0])
        forbidden = properties.UNSIZED | properties.NOT_DATA
        properties.forbid(language, element, forbidden, "an array's element", template[0].pos)
        if len(template) == 1:
            return properties.admit(language, ir.array(element), pos)
        # A length settles a type, so it is evaluated even where a short circuit skips all else.
        evaluating, language.evaluating = language.evaluating, True
        length = self.value(template[1])
        language.evaluating = evaluating
        at, type = start_of(template[1]), length.type
        if not isinstance(type, ir.Scalar) or not type.is_integer:
            raise Invalid(f"an array's length must be an integer, not {type.name}", at)
        if length.traits & ir.traits.RUNTIME:
            raise Invalid("an array's length must be a constant or an override expression", at)
        if isinstance(length, ir.Constant):
            if length.value <= 0:
                raise Invalid(f"an array's length must be at least 1, not {length.value}", at)
            concrete(language, length)
            return properties.admit(language, ir.array(element, length.value), pos)
        if not isinstance(length, ir.Override) or not isinstance(template[1], Name):
            length = self.hidden_override("length", length)
        return properties.admit(language, ir.override_array(element, length), pos)

    def hidden_override(self, name: str, value: ir.Expr) -> ir.Override:
        override = ir.Override(name, ir.scalar_of(value.type), value, pos=value.pos)
        self.module.overrides.append(override)
        return override

    def space_and_access(self, first: Expression, rest: list[Expression]) -> tuple[str, str]:
        """From the template arguments of a `var` or a `ptr`."""
        space = self._enumerant(first, "an address space", properties.ADDRESS_SPACES)
        if space == "pixel_local":
            self.language.require("chromium_experimental_pixel_local", space, first.pos)
        if not rest:
            return space, "read" if space in ("uniform", "storage", "immediate") else "read_write"
        access = self._enumerant(rest[0], "an access mode", predeclared.ACCESS_MODES)
        if space != "storage":
            raise Invalid("only the 'storage' address space takes an access mode", rest[0].pos)
        if access == "write":
            raise Invalid("storage is 'read' or 'read_write', never only 'write'", rest[0].pos)
        return space, access

    def _enumerant(self, node: Expression, wanted: str, known: Collection[str]) -> str:
        if not isinstance(node, Name) or node.template is not None:
            raise Invalid(f"expected {wanted}", start_of(node))
        text = node.word.text
        node.declaration = node.word.declaration
        if node.declaration is not None:
            raise self.misuse(node, wanted)
        if text not in known:
            raise Invalid(f"'{text}' is not {wanted}{suggest(text, known)}", node.pos)
        return text


def _check_count(name: str, template: list[Expression], least: int, most: int, pos: int) -> None:
    if len(template) < least or len(template) > most:
        count = f"{least} or {most}" if least != most else str(most)
        noun = "argument" if most == 1 else "arguments"
        raise Invalid(f"{name} takes {count} template {noun}, not {len(template)}", pos)
