"""The workloads in PyOpenCL; see worker.c for the protocol."""
import sys
from time import perf_counter_ns

import numpy as np
import pyopencl as cl

SMALL, LARGE, BATCH = 4096, 64 << 20, 200
context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, sys.argv[1]).build()
axpy = cl.Kernel(program, "axpy")
axpy.set_scalar_arg_dtypes([np.float32, None, None])
x, y, large = (cl.Buffer(context, cl.mem_flags.READ_WRITE, size) for size in (SMALL, SMALL, LARGE))
small_host, large_host = np.zeros(SMALL, np.uint8), np.ones(LARGE, np.uint8)
for buffer in x, y:
    cl.enqueue_copy(queue, buffer, small_host)
axpy.set_args(2.0, x, y)

LAUNCH = "cl.enqueue_nd_range_kernel(queue, axpy, (64,), None)"
FINISH = "\n  if i % BATCH == 0: queue.finish()"
WORKLOADS = {
    "query": "x.reference_count",
    "set_buffer": "axpy.set_arg(1, x)",
    "launch": LAUNCH + FINISH,
    "call_wrapped": "axpy(queue, (64,), None, np.float32(2.0), x, y)" + FINISH,
    "call_plain": "axpy(queue, (64,), None, 2.0, x, y)" + FINISH,
    # The write's event is kept, since dropping it would wait for the write.
    "round_trip": f"e = cl.enqueue_copy(queue, x, small_host, is_blocking=False); {LAUNCH}; "
    "cl.enqueue_copy(queue, small_host, y)",
    "write_large": "cl.enqueue_copy(queue, large, large_host)",
}

for line in sys.stdin:
    name, count = line.split()
    if name not in WORKLOADS:
        print("-", flush=True)
        continue
    # Compiled in place, so that no call of ours is timed.
    exec(f"def loop(count):\n for i in range(1, count + 1):\n  {WORKLOADS[name]}")
    start = perf_counter_ns()
    loop(int(count))
    print((perf_counter_ns() - start) / int(count), flush=True)
