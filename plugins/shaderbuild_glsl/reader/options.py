"""The source options of GLSL."""

from shaderbuild.plugin import Option
from shaderbuild_compilers.sources.options import SOURCE_OPTIONS, check_paths

GLSL_OPTIONS = (
    *SOURCE_OPTIONS,
    Option("dialect", "auto", "Whose GLSL it is.", choices=("auto", "opengl", "vulkan")),
    Option(
        "previous_stage",
        None,
        "The files that may precede this stage of OpenGL's, and that number its inputs.",
        kinds=(list,),
        parse=check_paths,
    ),
)
