"""The WGSL pipeline, with the reason for each rule of its order."""

from typing import Any

from shaderbuild.plugin import Transform, lazy

PIPELINE = (
    "freeze_override_array_sizes",
    "substitute_overrides",
    "empty_entry_point",
    # Legalize what WGSL lacks or forbids.
    "drop_noop_qualifiers",
    "unwind_terminations",
    "subpass_textures",
    "legalize_interface",
    "legalize_pointers",
    "least_access",
    "split_combined_samplers",
    "legalize_images",
    "legalize_builtins",
    "check_capabilities",
    "widen_integers",
    "uniform_inputs",
    "uniform_registers",
    "buffer_types",
    "distinct_bindings",
    "half_bitcasts",
    "guard_override_expressions",
    "deferred_constants",
    "explicit_exits",
)


def transforms() -> list[Transform]:
    places = {"legalize_pointers": "each place must show its variable"}
    return [
        _transform(
            "freeze_override_array_sizes",
            aliases=["pinned_lengths"],
            before={"substitute_overrides": "that uses the values"},
        ),
        _transform(
            "uniform_inputs",
            after={"legalize_interface": "that stores the inputs"},
            requires=places,
        ),
        _transform(
            "buffer_types", after={"legalize_builtins": "that writes atomics"}, requires=places
        ),
        _transform(
            "drop_noop_qualifiers",
            aliases=["idle_requests"],
            before={"legalize_interface": "it looks at the outputs"},
        ),
        _transform(
            "uniform_registers", requires=places, before={"buffer_types": "that lays out the rest"}
        ),
        _transform(
            "least_access", requires=places, before={"legalize_images": "that picks overloads"}
        ),
        _transform("half_bitcasts", after={"widen_integers": "that writes some"}),
        _transform(
            "guard_override_expressions",
            aliases=["total_overrides"],
            after={"legalize_builtins": "that writes remainders"},
        ),
        _transform("distinct_bindings", after={"split_combined_samplers": "that adds samplers"}),
        _transform("deferred_constants", after={"legalize_builtins": "that may write constants"}),
        _transform("explicit_exits", after={"legalize_builtins": "that adds returns and loops"}),
    ]


def _transform(name: str, **rules: Any) -> Transform:
    return Transform(name, lazy(f"shaderbuild_wgsl.writer.transforms.{name}"), **rules)
