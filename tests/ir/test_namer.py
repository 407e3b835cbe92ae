import pytest

from shaderbuild import ir


@pytest.mark.parametrize(
    ("wish", "name"),
    [
        ("colour", "colour"),
        ("float", "float_1"),
        ("gl_Position", "v_gl_Position"),
        ("__a__b", "a_b"),
        ("__1", "v1"),
        ("größe", "gru00f6u00dfe"),
        ("a.b", "a_b"),
        ("", "v"),
    ],
)
def test_spelling(wish, name):
    assert ir.Namer({"float"}, ("gl_",)).fresh(wish) == name


def test_a_thing_keeps_its_name_and_no_other_gets_it():
    namer = ir.Namer(set())
    wishes = [(1, "x_1"), (2, "x"), (3, "x"), (2, "y"), (4, "x_"), (5, "x_")]
    names = [namer.name(thing, wish) for thing, wish in wishes]
    assert names == ["x_1", "x", "x_2", "x", "x_", "x_3"]


def test_a_scope_hides_nothing_and_frees_its_names():
    namer = ir.Namer(set())
    namer.fresh("light")
    for _ in range(2):
        namer.open_scope()
        assert [namer.fresh("light"), namer.fresh("i")] == ["light_1", "i"]
        namer.close_scope()


def test_each_function_counts_on_from_the_global_names():
    namer = ir.Namer(set())
    assert [namer.fresh(wish) for wish in ("t", "t", "t_2", "t_4")] == ["t", "t_1", "t_2", "t_4"]
    for _ in range(2):
        namer.open_scope()
        assert [namer.fresh("t"), namer.fresh("t")] == ["t_3", "t_5"]
        namer.close_scope()
