"""Read a source as one variant, and know for which others that reading also stands."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from shaderbuild.builder.config.variants import Variant, canonical_json
from shaderbuild.builder.tracking.file_states import NO_CONTENT, digest_of, is_unreadable
from shaderbuild.diagnostics import Diagnostic
from shaderbuild.errors import PluginError, ShaderError, UsageError
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.parts import parts_digest
from shaderbuild.pipeline.reader_setup import ReaderSetup
from shaderbuild.pipeline.shader import Shader, front_end_options
from shaderbuild.plugin import Files


class Reading:
    """`shader` is None if the source was refused. `name` must have a front end.

    It is `repeatable` if the same source, variant and `digests` are sure to give the same again.
    """

    def __init__(
        self,
        host: Host,
        name: str,
        content: bytes,
        options: Mapping[str, Any],
        files: Files,
        variant: Variant,
        setup: ReaderSetup,
    ) -> None:
        self._host = host
        self._front_end = host.front_end_for(name)
        self._options = options
        self._variant = variant
        self.files = files
        self.shader: Shader | None = None
        self.repeatable = True
        try:
            self.shader = Shader.from_bytes(
                host, name, content, options, files, variant.features, variant.defines, setup
            )
            self.diagnostics = self.shader.warnings
        except ShaderError as error:
            self.diagnostics = error.diagnostics
            # A file that is there but may not be read has no digest to tell when that changes.
            missed = (path for path, held in files.opened.items() if held is None)
            self.repeatable = not any(is_unreadable(os.path.join(files.folder, p)) for p in missed)
        except (PluginError, UsageError) as error:
            self.diagnostics = [Diagnostic("error", str(error), name)]
            self.repeatable = False

    @cached_property
    def digests(self) -> dict[str, str]:
        """Of each other file that the front end looked for."""
        return {
            path: NO_CONTENT if content is None else digest_of(content)
            for path, content in sorted(self.files.opened.items())
        }

    def parts(self, said: Iterable[Diagnostic]) -> dict[str, tuple[str, list[str]]]:
        """The digest and the names of the parts in use, for each file of which no more matters.

        A message shows a file's lines, so all of a file that one of `said` points into matters.
        """
        shown = {each.path for diagnostic in said for each in (diagnostic, *diagnostic.notes)}
        found = {}
        for path, names in self.shader.parts_used.items() if self.shader else ():
            content = None if path in shown else self.files.opened.get(path)
            if content is not None and (
                digest := parts_digest(self._host, self._front_end.name, content, names)
            ):
                found[path] = digest, sorted(names)
        return found

    def serves(self, options: Mapping[str, Any], variant: Variant) -> bool:
        ours, theirs = self._variant.features, variant.features
        asked = self.shader.features_used if self.shader else ours
        return (
            ours.keys() == theirs.keys()
            and all(ours.get(name) == theirs.get(name) for name in asked)
            and canonical_json(variant.defines) == canonical_json(self._variant.defines)
            and canonical_json(front_end_options(self._front_end, options))
            == canonical_json(front_end_options(self._front_end, self._options))
        )
