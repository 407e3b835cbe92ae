"""Draw with any of OpenGL's stages. The project's own runners have only vertex and fragment ones.

Call `draw_stages` in a worker process: it loads a driver.
"""

SIZE = 32


def draw_stages(sources, vertices):
    """The RGBA bytes of a draw of triangles, or of patches of three. `sources` go by suffix."""
    from shaderbuild_gpu.drivers import choose_opengl, load_opengl

    load_opengl(choose_opengl(hardware=False))
    from OpenGL import GL

    from shaderbuild_gpu.opengl.context import open_display

    open_display(None).context_for({"version": 450, "es": False})
    kinds = {
        "vert": GL.GL_VERTEX_SHADER,
        "tesc": GL.GL_TESS_CONTROL_SHADER,
        "tese": GL.GL_TESS_EVALUATION_SHADER,
        "geom": GL.GL_GEOMETRY_SHADER,
        "frag": GL.GL_FRAGMENT_SHADER,
    }
    program = GL.glCreateProgram()
    for suffix, source in sources.items():
        shader = GL.glCreateShader(kinds[suffix])
        GL.glShaderSource(shader, source)
        GL.glCompileShader(shader)
        assert GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS), GL.glGetShaderInfoLog(shader)
        GL.glAttachShader(program, shader)
    GL.glLinkProgram(program)
    assert GL.glGetProgramiv(program, GL.GL_LINK_STATUS), GL.glGetProgramInfoLog(program)

    picture, target = GL.glGenRenderbuffers(1), GL.GL_RENDERBUFFER
    GL.glBindRenderbuffer(target, picture)
    GL.glRenderbufferStorage(target, GL.GL_RGBA8, SIZE, SIZE)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
    GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, target, picture)
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    GL.glViewport(0, 0, SIZE, SIZE)
    GL.glClear(GL.GL_COLOR_BUFFER_BIT)
    GL.glEnable(GL.GL_CULL_FACE)
    if "geom" in sources:
        GL.glEnable(GL.GL_CLIP_DISTANCE0)
    GL.glUseProgram(program)
    GL.glDrawArrays(GL.GL_PATCHES if "tese" in sources else GL.GL_TRIANGLES, 0, vertices)
    return bytes(GL.glReadPixels(0, 0, SIZE, SIZE, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE))
