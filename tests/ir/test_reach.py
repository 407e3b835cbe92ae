from shaderbuild import ir


def function_of(name, *used):
    function = ir.Function(name, [])
    function.body = [ir.Evaluate(each) for each in used]
    return function


def names(things):
    return [thing.name for thing in things]


def two_entry_points():
    base, width, spare = [ir.Override(name, ir.U32, None) for name in ("base", "width", "spare")]
    length = ir.Override("length", ir.U32, ir.binary("*", base, 2))
    tile = ir.Variable("tile", "workgroup", ir.override_array(ir.F32, length))
    seed = ir.Variable("seed", "private", ir.U32)
    seed.initializer = spare
    helper = function_of("helper", tile)
    first, second = function_of("first", ir.Call(helper, [])), function_of("second", seed)
    module = ir.Module([])
    module.overrides, module.variables = [base, width, spare, length], [tile, seed]
    module.functions = [helper, function_of("unused"), first, second]
    module.entry_points = [
        ir.EntryPoint("first", "compute", first),
        ir.EntryPoint("second", "fragment", second),
    ]
    module.entry_points[0].workgroup_size = [width, ir.u32(1), ir.u32(1)]
    return module


def test_an_entry_point_keeps_only_what_it_reaches():
    module = two_entry_points()
    first, second = ir.extract(module, "first"), ir.extract(module, "second")
    ir.validate(first)
    assert names(first.functions + first.variables) == ["helper", "first", "tile"]
    assert names(first.overrides) == ["base", "width", "length"]
    assert names(second.functions + second.variables + second.overrides) == [
        "second",
        "seed",
        "spare",
    ]
    assert len(module.functions) == 4


def test_a_library_keeps_all_and_any_depth_of_calls_is_sorted():
    chain = [function_of("f")]
    for _ in range(5000):
        chain.append(function_of("f", ir.Call(chain[-1], [])))
    module = ir.Module([])
    module.library, module.functions = True, chain[::-1]
    ir.prune(module)
    assert module.functions == chain


def test_extract_follows_a_module_that_has_changed():
    module = two_entry_points()
    ir.extract(module, "first"), ir.extract(module, "second")
    base, width, spare, length = module.overrides
    module.overrides = [spare, width, base, length]
    module.entry_points.reverse()
    del module.variables[0]
    assert names(ir.extract(module, "first").overrides) == ["width", "base", "length"]
    assert names(ir.extract(module, "second").variables) == ["seed"]


def test_a_call_is_reached_through_a_chain_of_initializers():
    maker = ir.Function("maker", [], ir.U32)
    inner, outer = [ir.Variable(name, "private", ir.U32) for name in ("inner", "outer")]
    inner.initializer, outer.initializer = ir.Call(maker, []), ir.Load(inner)
    module = ir.Module([])
    module.variables, module.functions = [inner, outer], [maker, function_of("main", outer)]
    module.entry_points = [ir.EntryPoint("main", "fragment", module.functions[1])]
    ir.prune(module)
    assert names(module.functions + module.variables) == ["maker", "main", "inner", "outer"]
