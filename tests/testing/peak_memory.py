"""Print how far each process's peak memory rises, in bytes, from a small test to a large one.

    python peak_memory.py FOLDER [--update]

FOLDER is a project with `small.test.toml` and `large.test.toml`. It needs Linux.
"""

import json
import os
import re
import sys
from pathlib import Path

from shaderbuild.builder.config import load_config
from shaderbuild.testing.html_report import report_to_html
from shaderbuild.testing.reading.files import read_tests
from shaderbuild.testing.session import Session, Settings


def peaks():
    lists = (path.read_text() for path in Path("/proc/self/task").glob("*/children"))
    ids = [os.getpid(), *sorted(map(int, " ".join(lists).split()))]
    texts = {each: Path(f"/proc/{each}/status").read_text() for each in ids}
    return {each: int(re.search(r"VmHWM:\s*(\d+)", text)[1]) * 1024 for each, text in texts.items()}


def main(folder, *flags):
    settings = Settings(update="--update" in flags, timeout=600)
    with Session(load_config(Path(folder, "shaderbuild.toml")), settings) as session:

        def run(name):
            (spec,) = read_tests(Path(folder, f"{name}.test.toml"), Path(folder))
            outcome = session.run(spec)
            report_to_html(session.report([outcome]))
            return outcome, peaks()

        (_, before), (outcome, after) = run("small"), run("large")
    results = [run.result for run in outcome.runs]
    rises = [after[each] - before.get(each, 0) for each in after]
    print(json.dumps({"message": outcome.message, "results": results, "rises": rises}))


if __name__ == "__main__":
    main(*sys.argv[1:])
