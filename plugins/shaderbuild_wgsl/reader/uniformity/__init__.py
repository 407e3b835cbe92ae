"""Prove that barriers, derivatives and subgroup operations run in uniform control flow.

`prepass` picks the functions that could fail. `flow` builds each one's `graph`, following its
`variables` and the `rules` for built-ins. `verdicts` reads the graph, and explains a failure.
"""
