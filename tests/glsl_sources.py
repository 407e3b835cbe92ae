"""Small WGSL sources around one piece of code, and edits that widen their IR."""

from shaderbuild import ir


def fragment(body, declarations="", parameters="@location(0) v: vec4f"):
    return f"{declarations}\n@fragment fn fs({parameters}) -> @location(0) vec4f {{\n{body}\n}}"


def vertex(body, declarations="", parameters="@location(0) v: vec4f"):
    return f"{declarations}\n@vertex fn vs({parameters}) -> @builtin(position) vec4f {{\n{body}\n}}"


def compute(body, declarations="", parameters="", size=1):
    return f"{declarations}\n@compute @workgroup_size({size}) fn cs({parameters}) {{\n{body}\n}}"


def bound(*declarations):
    """Resources at the bindings 0, 1, 2 and so on of group 0."""
    return "".join(f"@group(0) @binding({n}) var{each};\n" for n, each in enumerate(declarations))


def remake(name, space=None, store=None, io=None, **marks):
    """An edit that gives a global variable another space, type of the same shape, or marks."""

    def edit(module):
        (old,) = [each for each in module.variables if each.name == name]
        new = old.remade(space or old.space, store or old.store, old.access)
        new.io, new.marks, new.initializer = io, marks, None
        module.variables[module.variables.index(old)] = new
        ir.substitute(module, {old: new})

    return edit


def edits(*steps):
    def edit(module):
        for step in steps:
            step(module)

    return edit


def sampling(call, texture, sampler="sampler", stage=fragment):
    return stage(f"return vec4f({call});", bound(f" t: {texture}", f" s: {sampler}"))
