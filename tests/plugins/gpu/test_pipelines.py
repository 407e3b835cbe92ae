from dataclasses import replace

from shaderbuild.plugin import (
    Buffer,
    ColorTarget,
    ComputePass,
    Program,
    RenderPass,
    RunJob,
    Texture,
)
from shaderbuild_gpu.pipelines import Pipelines

PROGRAM = Program(code=b"one", function="main", reflection={})
DISPATCH = ComputePass(program=PROGRAM, workgroups=(1, 1, 1), bindings={"a": "a"})
DRAW = RenderPass(
    vertex=PROGRAM,
    fragment=None,
    bindings={},
    count=3,
    colors=[ColorTarget(location=0, texture="t")],
)


def made(pipelines, step, data=b"1234", format="r8unorm", width=1):
    texture = Texture(format=format, size=(width, 1, 1), levels=[data])
    job = RunJob(resources={"a": Buffer(data), "t": texture}, passes=[step], outputs=[])
    return pipelines.get(job, step, object)


def test_other_data_and_another_amount_of_work_share_a_pipeline():
    pipelines = Pipelines()
    dispatch, draw = made(pipelines, DISPATCH), made(pipelines, DRAW)
    assert made(pipelines, replace(DISPATCH, workgroups=(2, 3, 1)), b"12345678") is dispatch
    assert made(pipelines, replace(DRAW, count=6, instances=2), b"5678") is draw


def test_other_code_or_state_gets_its_own():
    pipelines = Pipelines()
    every = [
        made(pipelines, DRAW),
        made(pipelines, DRAW, width=2),
        made(pipelines, DRAW, format="r8uint"),
        made(pipelines, replace(DRAW, cull="back")),
        made(pipelines, replace(DRAW, vertex=replace(PROGRAM, code=b"two"))),
        made(pipelines, replace(DRAW, vertex=replace(PROGRAM, overrides={"n": 1}))),
        made(pipelines, replace(DRAW, vertex=replace(PROGRAM, options={"flip_y": True}))),
    ]
    assert len(set(every)) == len(every)


def test_trimming_gives_those_that_were_used_longest_ago():
    pipelines = Pipelines()
    every = [made(pipelines, DRAW, width=width) for width in range(1, 35)]
    made(pipelines, DRAW, width=1)
    assert pipelines.trim() == every[1:3]
    assert pipelines.trim() == []
