"""The rows of workloads.rb in Python's array libraries, timed as worker.rb times them.

Its argument is numpy, cupy, torch, compile or pyopencl. A row that the library cannot express gives nothing.
"""
import importlib.util
import inspect
import itertools
import time

import numpy as np

from harness import PEER, serve

FUSED = ("axpy", "option_price", "distance", "standardize", "softmax", "stencil", "nearest")


def call_price(xp, erf, spot, years):
    spread = 0.3 * xp.sqrt(years)
    d1 = (xp.log(spot) + 0.065 * years) / spread
    d2 = d1 - spread
    return spot * 0.5 * (1 + erf(d1 * 0.70710678)) - xp.exp(-0.02 * years) * 0.5 * (1 + erf(d2 * 0.70710678))


def closest(points, centres):
    return ((points[:, None, :] - centres) ** 2).sum(2).argmin(1)


def common_rows(xp, erf):
    """Row => function. A function's parameters name its inputs."""
    def softmax(rows):
        e = xp.exp(rows - xp.amax(rows, 1)[:, None])
        return e / e.sum(1)[:, None]

    return dict(
        axpy=lambda x, y: 2.5 * x + y,
        option_price=lambda x, y: call_price(xp, erf, x + 0.5, y + 0.5),
        distance=lambda x, y: ((x - y) ** 2).sum(),
        softmax=softmax,
        stencil=lambda grid: (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]) * 0.25,
        nearest=lambda points, centres: closest(points, centres),
        cumsum=lambda x: x.ravel().cumsum(0),
        select=lambda x: x[x > 0.5],
        dot=lambda square: square @ square,
        small_axpy=lambda few: 2.5 * few + few)


def numpy_like():
    """Gives the rows, what makes an input, and what waits for the device."""
    if PEER == "cupy":
        import cupy as xp
        from cupyx.scipy.special import erf
    else:
        import numpy as xp
        erf = importlib.import_module("scipy.special").erf if importlib.util.find_spec("scipy") else None
    generator = xp.random.default_rng(1)

    def k_means(samples):
        points = xp.array(samples)
        centres, clusters = points[:16], xp.arange(16)
        for _ in range(10):
            members = (closest(points, centres)[:, None] == clusters).astype(points.dtype)
            centres = members.T @ points / members.sum(0)[:, None]
        return centres.tolist()

    def logistic(features, labels):
        features, labels = xp.array(features), xp.array(labels)
        weights = xp.zeros(features.shape[1], features.dtype)
        for _ in range(20):
            errors = 1 / (1 + xp.exp(-(features @ weights))) - labels
            weights = weights - features.T @ errors / labels.size
        return weights.tolist()

    rows = dict(
        common_rows(xp, erf), k_means=k_means, logistic=logistic,
        standardize=lambda table: (table - table.mean(0)) / table.std(0, ddof=1),
        sort=lambda x: xp.sort(x.ravel()),
        rand_norm=lambda x: generator.standard_normal(x.shape, dtype=x.dtype))
    if erf is None:
        del rows["option_price"]
    finish = xp.cuda.Device().synchronize if PEER == "cupy" else lambda: None
    return rows, lambda shape, dtype: generator.random(shape, dtype=dtype), finish


def pytorch():
    import torch
    rows = dict(
        common_rows(torch, torch.erf),
        standardize=lambda table: (table - table.mean(0)) / table.std(0),
        sort=lambda x: x.ravel().sort()[0],
        rand_norm=lambda x: torch.randn_like(x))
    if PEER == "compile":
        rows = {name: torch.compile(rows[name]) for name in FUSED}
    return rows, lambda shape, dtype: torch.rand(shape, dtype=getattr(torch, dtype), device="cuda"), torch.cuda.synchronize


def pyopencl():
    import pyopencl as cl
    from pyopencl import algorithm, array, clmath, clrandom, tools
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))
    sorter = algorithm.RadixSort(queue.context, "float *v", key_expr="as_uint(v[i])", sort_arg_names=["v"])
    generator, factor = clrandom.PhiloxGenerator(queue.context, seed=1), np.float32(2.5)
    rows = dict(
        axpy=lambda x, y: factor * x + y,
        option_price=common_rows(clmath, clmath.erf)["option_price"],
        distance=lambda x, y: array.sum((x - y) ** 2),
        cumsum=lambda x: array.cumsum(x),
        sort=lambda x: sorter(x, key_bits=32, queue=queue, allocator=pool),
        select=lambda x: algorithm.copy_if(x, "ary[i] > 0.5f")[1].get(),
        rand_norm=lambda x: generator.normal(queue, x.size, x.dtype, allocator=pool),
        small_axpy=lambda few: factor * few + few)
    return rows, lambda shape, dtype: generator.uniform(queue, shape, dtype, allocator=pool), queue.finish


def measure(job, row, random, finish):
    def make(name):
        shape, dtype = tuple(job["shapes"][name]), "float64" if job.get("type") == "DFloat" else "float32"
        if name in ("samples", "features", "labels"):
            return np.random.default_rng(1).random(shape, dtype=dtype)
        return random(shape[::-1], dtype).T if job.get("transposed") else random(shape, dtype)

    def mean_time():
        finish()
        start = time.perf_counter()
        for runs in itertools.count(1):
            for _ in range(repeats):
                row(*inputs)
            finish()
            if time.perf_counter() - start > job["seconds"]:
                return (time.perf_counter() - start) / runs / repeats

    inputs = [make(name) for name in inspect.signature(row).parameters]
    repeats = 500 if job["row"] == "small_axpy" else 1
    row(*inputs)
    warm_up = mean_time()
    return dict(seconds=warm_up if warm_up > job["seconds"] else mean_time())


rows, random, finish = dict(torch=pytorch, compile=pytorch, pyopencl=pyopencl).get(PEER, numpy_like)()
serve(lambda job: measure(job, rows[job["row"]], random, finish) if job["row"] in rows else {})
