"""What the workers in Python share, as worker.rb is for those in Ruby. The script's argument names the library."""
import json
import sys
import time
import traceback

PEER = sys.argv[1]


def serve(measure):
    """Prints what `measure` gives for each job. One that fails gives nothing, and makes the process fail at its end."""
    has_failed = False
    for job in json.load(sys.stdin):
        try:
            result = measure(job)
        except Exception:
            traceback.print_exc()
            has_failed = True
            result = {}
        print(json.dumps(result), flush=True)
    sys.exit(has_failed)


def finish():
    """Waits for the device."""
    if PEER == "cupy":
        import cupy
        cupy.cuda.Device().synchronize()
    elif PEER in ("torch", "compile"):
        import torch
        if torch.cuda.is_available():
            torch.cuda.synchronize()


def seconds(work):
    """How long `work` takes, from an idle device to an idle device."""
    finish()
    start = time.perf_counter()
    work()
    finish()
    return time.perf_counter() - start
