"""Which EGL and OpenGL libraries a runner's process uses: the system's, or the private Mesa."""

from __future__ import annotations

import os

from shaderbuild import ToolError
from shaderbuild_gpu.drivers import EGL_VARIABLE, open_library, require_package
from shaderbuild_gpu.private import MESA, egl_manifest, use_own_shader_cache

_DISPATCHERS = ("libEGL.so.1", "libOpenGL.so.0")


def no_device(cause: str) -> ToolError:
    return ToolError(f"no usable OpenGL device: {cause}; to fix it: shaderbuild setup opengl")


def load(drivers: str) -> None:
    """`drivers` is what `choose_opengl` gave."""
    require_package("OpenGL")
    os.environ["PYOPENGL_PLATFORM"] = "egl"
    if drivers == "private":
        os.environ[EGL_VARIABLE] = str(egl_manifest())
        use_own_shader_cache()
        # The manifest and PyOpenGL give bare names, which find what is already loaded.
        for name in ("libstdc++.so.6", *_DISPATCHERS, "libEGL_mesa.so.0"):
            open_library(str(MESA.libraries / name))
    for name in _DISPATCHERS:
        if not open_library(name):
            raise no_device(f"there is no {name}")
