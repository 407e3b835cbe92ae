"""Which EGL and OpenGL libraries a runner's process uses: the system's, or the private Mesa."""

from __future__ import annotations

import os

from shaderbuild import ToolError
from shaderbuild.plugin import Device
from shaderbuild_gpu.drivers import open_library, require_package
from shaderbuild_gpu.private import MESA, egl_manifest, use_own_shader_cache

_VENDOR_VARIABLE = "__EGL_VENDOR_LIBRARY_FILENAMES"
_DISPATCHERS = ("libEGL.so.1", "libOpenGL.so.0")


def no_device(cause: str) -> ToolError:
    return ToolError(f"no usable OpenGL device: {cause}; to mend it: shaderbuild setup opengl")


def load(wanted: Device | None) -> None:
    """The private driver serves in place of software, unless the user has chosen a vendor."""
    require_package("OpenGL")
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    manifest = egl_manifest()
    software = wanted is None or wanted.kind == "software"
    if manifest and software and not os.environ.get(_VENDOR_VARIABLE):
        os.environ[_VENDOR_VARIABLE] = str(manifest)
        use_own_shader_cache()
        # The manifest and PyOpenGL give bare names, which find what is already loaded.
        for name in ("libstdc++.so.6", *_DISPATCHERS, "libEGL_mesa.so.0"):
            open_library(str(MESA.libraries / name))
    for name in _DISPATCHERS:
        if not open_library(name):
            raise no_device(f"there is no {name}")
