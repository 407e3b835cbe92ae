"""A program that prints, as JSON, the usable Vulkan devices of the "system" or "private" set."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict
from typing import Any

from shaderbuild import ToolError
from shaderbuild_gpu import drivers


def _answer(chosen: str) -> dict[str, Any]:
    try:
        drivers.load(chosen)
        from shaderbuild_gpu.vulkan.device import find_adapters

        return {"devices": [asdict(adapter.device) for adapter in find_adapters()]}
    except ToolError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    print("\n" + json.dumps(_answer(sys.argv[1])))
