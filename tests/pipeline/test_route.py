import pytest

from plugin_files import TOY_LANGUAGE, host_with
from shaderbuild import PluginError, UsageError
from shaderbuild.pipeline.host import Host
from shaderbuild.pipeline.route import known_formats, plan_route
from shaderbuild.plugin import Option


@pytest.fixture(scope="module")
def host():
    return Host([TOY_LANGUAGE])


def rival(**arguments):
    arguments = {"format": "packed", "language": "listing", "suffix": ".r"} | arguments
    return f"[Compiler('rival', print, **{arguments})]"


def test_a_back_end_is_a_format(host):
    route = plan_route(host, "listing")
    assert (route.compiler, route.suffix, route.compiler_options) == (None, ".lst", {})
    assert route.options["prefix"] == "toy_"


def test_a_compiler_adds_a_format_and_its_own_defaults(host):
    assert {"listing", "packed"} <= set(known_formats(host))
    route = plan_route(host, "packed")
    assert (route.back_end.name, route.suffix) == ("listing", ".pak")
    assert route.options["prefix"] == "packed_"
    assert plan_route(host, "packed", {"prefix": "mine"}).options["prefix"] == "mine"


def test_a_compiler_option_does_not_touch_the_generated_code(host):
    route = plan_route(host, "packed", {"level": 2})
    assert route.compiler_options == {"level": 2}
    assert route.options == plan_route(host, "packed").options


def test_a_transform_can_be_left_out(host):
    route = plan_route(host, "listing", {"disable_transforms": ["add_prefix"]})
    assert [transform.name for transform in route.transforms] == ["do_nothing"]
    assert route.options != plan_route(host, "listing").options


@pytest.mark.parametrize(
    ("format", "options", "said"),
    [
        ("paked", {}, "unknown format 'paked'; did you mean 'packed'?"),
        ("packed", {"levl": 1}, "unknown option 'levl'; did you mean 'level'?"),
        ("listing", {"level": 1}, "unknown option 'level'"),
        ("packed", {"level": True}, "option 'level' must be an integer, not true"),
        ("packed", {"level": 3}, "option 'level' must be one of 0, 1, 2, not 3"),
        ("packed", {"prefix": None}, "option 'prefix' must be a string, not None"),
        ("packed", {"compiler": "dxc"}, "no compiler 'dxc' makes packed; known: packer"),
        ("listing", {"disable_transforms": ["add_prefx"]}, "did you mean 'add_prefix'?"),
        ("listing", {"disable_transforms": [3]}, "unknown transform '3'"),
    ],
)
def test_a_wrong_choice_is_explained(host, format, options, said):
    with pytest.raises(UsageError) as caught:
        plan_route(host, format, options)
    assert said in str(caught.value)


def test_priority_picks_a_compiler_and_the_option_outranks_it(tmp_path):
    host = host_with(tmp_path, compilers=rival(priority=1))
    assert plan_route(host, "packed").compiler.name == "rival"
    assert plan_route(host, "packed", {"compiler": "packer"}).compiler.name == "packer"


def test_a_compiler_of_an_unknown_language_is_named(tmp_path):
    host = host_with(tmp_path, compilers=rival(format="odd", language="klingon"))
    with pytest.raises(PluginError, match=r"'rival' of plugin 'extra' needs .* 'klingon'"):
        plan_route(host, "odd")


def test_an_option_may_normalise_or_refuse_a_value():
    option = Option("count", None, "", kinds=(str, int), parse=int)
    assert (option.accept("3"), option.accept(4), option.accept(None)) == (3, 4, None)
    with pytest.raises(UsageError, match="option 'count': invalid literal"):
        option.accept("many")
    with pytest.raises(UsageError, match=r"must be a string or an integer, not 1\.5"):
        option.accept(1.5)


def test_an_option_whose_parser_raises_is_blamed_on_its_plugin(tmp_path):
    option = "Option('n', 1, '', parse=lambda value: 1 // value)"
    host = host_with(tmp_path, back_ends=f"BackEnd('x', print, suffix='.x', options=[{option}])")
    with pytest.raises(PluginError, match=r"'extra' .* parsing the option 'n': ZeroDivisionError"):
        plan_route(host, "x", {"n": 0})


def test_parts_may_share_an_option_but_not_just_its_name(tmp_path):
    def declaring(option):
        transform = f"Transform('x', print, targets=['listing'], options=[{option}])"
        return plan_route(host_with(tmp_path, transforms=transform), "listing")

    assert declaring("Option('prefix', 'toy_', 'Starts names.')").options["prefix"] == "toy_"
    with pytest.raises(PluginError, match=r"'extra' and .* 'toy_language' declare different"):
        declaring("Option('prefix', 0, 'A length.')")
