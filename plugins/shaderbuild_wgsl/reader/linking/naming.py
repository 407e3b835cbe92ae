"""Give a link's declarations names that mean the same when it is written as one WGSL file."""

from __future__ import annotations

from typing import Final, final

from shaderbuild_wgsl.reader.parsing.tokens import NAME
from shaderbuild_wgsl.reader.syntax import Word


@final
class Names:
    """Each module-scope declaration has a Word of its own, so that in the tree none can clash."""

    def __init__(self) -> None:
        self._plain: Final[dict[str, Word]] = {}
        self._locals: Final[set[str]] = set()
        self._taken: Final[set[str]] = set()

    def local(self, text: str) -> Word:
        self._locals.add(text)
        return self._word(text)

    def predeclared(self, text: str) -> Word:
        self._taken.add(text)
        return self._word(text)

    def _word(self, text: str) -> Word:
        word = self._plain.get(text)
        if word is None:
            word = self._plain[text] = Word(text, NAME)
        return word

    def claim(self, name: str, spellings: set[str]) -> bool:
        """Take a name if it is free. `spellings` are those of all references to the declaration.

        A local of the same name could capture a reference that was spelled in another way.
        """
        if name in self._taken or (name in self._locals and not spellings <= {name}):
            return False
        self._taken.add(name)
        return True

    def invent(self, hint: str) -> str:
        number = 0
        while not self.claim(f"{hint}{number}", {""}):
            number += 1
        return f"{hint}{number}"
