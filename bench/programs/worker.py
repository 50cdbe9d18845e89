"""Runs programs in numpy, cupy, torch or compile, as worker.rb does."""
import gc

import analysis, learning, matrices, simulations  # They define the programs.
from harness import seconds, serve
from program import PROGRAMS

MAX_RUNS = 5
MAX_SECONDS = 2


def measure(job):
    if job["row"] not in PROGRAMS:
        return {}
    work = PROGRAMS[job["row"]](**job["sizes"])
    checksums = []

    def run():
        gc.collect()
        return seconds(lambda: checksums.append(work()))

    result = dict(first=run(), checksums=checksums)
    if job["task"] == "best":
        times = []
        while len(times) < MAX_RUNS and sum(times) <= MAX_SECONDS:
            times.append(run())
        result["seconds"] = min(times)
    return result


serve(measure)
