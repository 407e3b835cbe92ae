"""Compile C against SDL3, and run it offscreen on Mesa."""

import os
import sys

from native import STRICT, run
from needs import missing
from shaderbuild import ToolError
from shaderbuild.plugin import PrivateCopy
from shaderbuild_gpu.private import MESA, driver_manifest

SDL = PrivateCopy("sdl3", "SDL3", ("sdl3 >=3.2",))


def compile_with_sdl(*arguments, cwd):
    """Returns the environment in which the program draws with no display."""
    if sys.platform != "linux" or driver_manifest() is None:
        missing("this needs Linux, and the Mesa of `shaderbuild setup --all`")
    try:
        if not SDL.complete:
            SDL.install(print)
    except ToolError as error:
        missing(str(error))
    flags = [f"-I{SDL.folder}/include", f"-L{SDL.libraries}", f"-Wl,-rpath,{SDL.libraries}"]
    run("gcc", "-std=c11", *STRICT, *arguments, *flags, "-lSDL3", cwd=cwd)
    return os.environ | {
        "SDL_VIDEO_DRIVER": "offscreen",
        "SDL_VULKAN_LIBRARY": str(MESA.libraries / "libvulkan.so.1"),
        "VK_DRIVER_FILES": str(driver_manifest()),
    }
