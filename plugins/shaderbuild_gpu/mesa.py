"""A private copy of Mesa's software Vulkan driver, from conda-forge, for machines with no GPU."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from shaderbuild import ToolError

FOLDER_VARIABLE = "SHADERBUILD_TOOLS"
INSTALL_EXTRA = "pip install 'shaderbuild[gpu]'"

_PACKAGES = ("mesa-lavapipe >=25", "libvulkan-loader")
_MARKER = "shaderbuild-install.txt"
"""Empty while an install is under way, and the list of packages once it is whole."""


def folder() -> Path:
    if tools := os.environ.get(FOLDER_VARIABLE):
        return Path(tools).absolute() / "mesa"
    from platformdirs import user_data_path

    return user_data_path("shaderbuild", appauthor=False) / "mesa"


def libraries() -> Path:
    return folder() / ("Library/bin" if sys.platform == "win32" else "lib")


def manifest() -> Path | None:
    """The driver's manifest for the Vulkan loader, or None without a whole install."""
    marker = folder() / _MARKER
    if not marker.is_file() or not marker.stat().st_size:
        return None
    places = (folder() / "share/vulkan/icd.d", folder() / "Library/share/vulkan/icd.d", libraries())
    return next((path for place in places for path in sorted(place.glob("lvp_icd*.json"))), None)


def install(show: Callable[[str], None]) -> None:
    """Install afresh. Packages hold absolute paths, so the folder cannot be filled and moved."""
    try:
        import rattler
        from filelock import FileLock
    except ImportError as error:
        raise ToolError(f"the package '{error.name}' is missing; run: {INSTALL_EXTRA}") from None
    import asyncio

    prefix = folder()
    marker = prefix / _MARKER

    async def fetch(cache: Path) -> list[str]:
        records = await rattler.solve(
            ["conda-forge"],
            _PACKAGES,
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        megabytes = sum(record.size or 0 for record in records) // 1_000_000
        show(f"installing Mesa from conda-forge ({megabytes} MB) into {prefix}")
        if prefix.exists():
            shutil.rmtree(prefix)
        prefix.mkdir()
        marker.touch()
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)
        return sorted(f"{record.name.normalized} {record.version}\n" for record in records)

    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.with_suffix(".lock")):
            if prefix.exists() and any(prefix.iterdir()) and not marker.exists():
                raise ToolError(
                    f"{prefix} holds files that shaderbuild did not install; "
                    f"set {FOLDER_VARIABLE} to another folder"
                )
            with tempfile.TemporaryDirectory(
                prefix="download-", dir=prefix.parent, ignore_cleanup_errors=True
            ) as cache:
                installed = asyncio.run(fetch(Path(cache)))
            marker.write_text("".join(installed), encoding="utf-8")
    except ToolError:
        raise
    except Exception as error:  # rattler's errors share no base class
        raise ToolError(f"could not install Mesa into {prefix}: {error}") from error
