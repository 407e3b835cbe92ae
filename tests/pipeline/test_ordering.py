import pytest

from plugin_files import host_with
from shaderbuild import PluginError
from shaderbuild.pipeline.ordering import order_transforms


@pytest.fixture
def order(tmp_path):
    def order(listed, **rules):
        """The order for a back end that lists some of the transforms a, b, c and d."""
        transforms = [f"Transform({name!r}, print, **{rules.get(name, {})})" for name in "abcd"]
        host = host_with(
            tmp_path,
            transforms=f"[{', '.join(transforms)}]",
            back_ends=f"[BackEnd('mine', print, suffix='.x', transforms={list(listed)})]",
        )
        return "".join(each.name for each in order_transforms(host, host.back_ends["mine"]))

    return order


def test_with_no_rule_the_listed_order_stands(order):
    assert order("cab") == "cab"


def test_a_list_that_keeps_its_rules_stands(order):
    assert order("cba", a={"requires": {"b": "why"}}, c={"before": {"b": "why"}}) == "cba"


@pytest.mark.parametrize(
    "rules",
    [
        {"a": {"after": {"b": "a reads b"}}},
        {"a": {"requires": {"b": "a reads b"}}},
        {"b": {"before": {"a": "a reads b"}}},
    ],
)
def test_a_list_that_breaks_a_rule_is_an_error(order, rules):
    with pytest.raises(PluginError, match="'extra' lists 'a' ahead of 'b', but a reads b"):
        order("abc", **rules)


def test_a_list_that_lacks_what_is_required_is_an_error(order):
    with pytest.raises(PluginError, match="lacks 'd', which 'a' requires: a reads d"):
        order("ab", a={"requires": {"d": "a reads d"}})


def test_the_rules_of_guests_chain(order):
    guest = {"targets": ["mine"]}
    rules = {"a": {"after": {"b": "why"}, **guest}, "c": {"before": {"b": "why"}, **guest}}
    assert order("d", b=guest, **rules) == "cbad"


def test_an_alias_names_a_transform_in_a_list_and_in_a_rule(order):
    rules = {"a": {"aliases": ["old"]}, "d": {"targets": ["mine"], "after": {"old": "why"}}}
    assert order(["old", "b"], **rules) == "adb"


def test_a_rule_about_a_transform_that_does_not_run_is_ignored(order):
    assert order("ab", a={"after": {"d": "why"}}, d={"after": {"b": "why"}}) == "ab"


def test_a_guest_runs_first_unless_it_says_otherwise(order):
    assert order("ab", d={"targets": ["mine"]}) == "dab"
    assert order("ab", d={"targets": ["mine"], "after": {"a": "why"}}) == "adb"
    assert order("ab", d={"targets": ["listing"]}) == "ab"
    assert order("ad", d={"targets": ["mine"]}) == "ad"


def test_a_cycle_is_named_with_its_reasons_and_no_bystander(order):
    with pytest.raises(PluginError) as caught:
        order(
            "d",
            a={"after": {"b": "only waits"}, "targets": ["mine"]},
            b={"after": {"c": "b reads c"}, "before": {"d": "d reads b"}, "targets": ["mine"]},
            c={"after": {"d": "c reads d"}, "targets": ["mine"]},
        )
    assert str(caught.value).splitlines() == [
        "transforms form a cycle: b -> d -> c -> b",
        "  'b' (plugin 'extra') follows 'c': b reads c",
        "  'c' (plugin 'extra') follows 'd': c reads d",
        "  'd' (plugin 'extra') follows 'b': d reads b",
    ]


def test_a_transform_that_follows_itself_is_a_cycle(order):
    with pytest.raises(PluginError, match="cycle: a -> a"):
        order("a", a={"after": {"a": "why"}})


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (
            {"after": {"add_prefx": "why"}},
            "after the unknown transform 'add_prefx'; .*'add_prefix'",
        ),
        ({"before": {"nope": "why"}}, "before the unknown transform 'nope'"),
        ({"targets": ["listng"]}, "unknown back end 'listng'; did you mean 'listing'"),
        ({"after": ["b"]}, "'after' must map each transform's name to the reason"),
    ],
)
def test_a_wrong_declaration_names_its_plugin(order, rules, said):
    with pytest.raises(PluginError, match=f"transform 'a' of plugin 'extra'.*{said}"):
        order("ab", a=rules)


def test_a_back_end_that_lists_an_unknown_transform_is_named(order):
    with pytest.raises(
        PluginError, match="'mine' of plugin 'extra' lists the unknown transform 'z'"
    ):
        order("az")
