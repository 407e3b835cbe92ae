"""Follow the tutorial and the README's example in an empty folder, and get the output they show.

A page's blocks are taken in order:

    wgsl, toml, python   a file, which the comment on its first line names
    diff                 an edit to the file that its first line names
    console              commands, each with its output, in which `...` stands for any text
    text                 more output of the running program that the paragraph above it names
    sh                   installation, which is not run
"""

import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

import pytest

from gpu import session

ROOT = Path(__file__).parents[1]
STEP = re.compile(r"(.*?)^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PROGRAMS = {"shaderbuild": [sys.executable, "-m", "shaderbuild"], "python": [sys.executable]}
ENDLESS = ("watch", "game.py")
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
TIMEOUT = 120


def assert_shown(printed, shown):
    pattern = ".*".join(map(re.escape, shown.split("...")))
    if not re.fullmatch(pattern, printed, re.DOTALL):
        assert printed == shown


class Terminal:
    """A program that runs until it is stopped."""

    def __init__(self, words, folder):
        self.process = subprocess.Popen(words, cwd=folder, **PIPES)
        self._lines = SimpleQueue()
        self._reader = Thread(target=lambda: [*map(self._lines.put, self.process.stdout)])
        self._reader.start()

    def expect(self, shown):
        for line in shown.splitlines(keepends=True):
            try:
                assert_shown(self._lines.get(timeout=TIMEOUT), line)
            except Empty:
                pytest.fail(f"the program never printed {line!r}")

    def stop(self):
        """End it, and return the lines that nothing expected."""
        self.process.terminate()
        try:
            self.process.wait(TIMEOUT)
        finally:
            self.process.kill()
        self._reader.join()
        self.process.stdout.close()
        return [self._lines.get() for _ in range(self._lines.qsize())]


def save(path, text):
    """In one step, so that the watcher never sees half of the file."""
    path.parent.mkdir(exist_ok=True)
    path.with_name("saving").write_text(text, "utf-8")
    path.with_name("saving").replace(path)


def edit(path, lines):
    old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    text = path.read_text("utf-8")
    assert text.count(old) == 1
    save(path, text.replace(old, new))


def follow(page, folder, stack):
    """Returns each command's first argument with its exit code, in the order in which they end."""
    running, ended = {}, []
    for prose, kind, block in STEP.findall(page.read_text("utf-8")):
        if "Stop both programs" in prose:
            assert [each.stop() for each in running.values()] == [[], []]
            ended.append(("watch", running["watch"].process.returncode))
        first, *rest = block.splitlines(keepends=True)
        if kind in ("wgsl", "toml", "python"):
            save(folder / first.split()[1], block)
        elif kind == "diff":
            edit(folder / first.split()[1], rest)
        elif kind == "text":
            (name,) = [name for name in running if f"`{name}`" in prose]
            running[name].expect(block)
        elif kind == "console":
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                program, *arguments = shlex.split(line)
                words, name = [*PROGRAMS[program], *arguments], arguments[0]
                if name in ENDLESS:
                    running[name] = Terminal(words, folder)
                    stack.callback(running[name].stop)
                    running[name].expect(shown)
                else:
                    done = subprocess.run(words, cwd=folder, timeout=TIMEOUT, **PIPES)
                    assert_shown(done.stdout, shown)
                    ended.append((name, done.returncode))
        else:
            assert kind == "sh"
    return ended


def test_the_readme_shows_what_its_example_prints(tmp_path):
    with ExitStack() as stack:
        assert follow(ROOT / "README.md", tmp_path, stack) == [("build", 0)]


def test_the_tutorial_shows_what_each_step_prints(tmp_path):
    session(references=("wgpu",))
    with ExitStack() as stack:
        ended = follow(ROOT / "docs/tutorial.md", tmp_path, stack)
    assert ended[-3:] == [("watch", 0), ("test", 1), ("test", 0)]
    assert {code for _, code in ended[:-3]} == {0}
