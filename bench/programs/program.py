"""What the programs use, as in program.rb. `xp` is the part of NumPy's interface that they need, in any library.

Under torch.compile, each function marked @step is compiled. All libraries multiply matrices in full float32.
"""
import functools
import importlib
import math
from types import SimpleNamespace

from harness import PEER

SAME_NAMES = "float32 int32 uint8 zeros_like exp log sqrt tanh clip minimum amax argsort roll bincount".split()
CONSTRUCTORS = "arange linspace zeros ones eye".split()


def like_numpy():
    module = importlib.import_module(PEER)
    names = SAME_NAMES + CONSTRUCTORS + "copy maximum transpose take_along_axis".split()
    functions = {name: getattr(module, name) for name in names}
    return SimpleNamespace(**functions, cast=lambda x, dtype: x.astype(dtype), word=module.uint32)


def like_torch():
    device = "cuda" if torch.cuda.is_available() else "cpu"
    functions = {name: getattr(torch, name) for name in SAME_NAMES}
    constructors = {name: functools.partial(getattr(torch, name), device=device) for name in CONSTRUCTORS}
    return SimpleNamespace(
        **functions, **constructors, copy=torch.clone, maximum=torch.clamp_min, transpose=torch.permute,
        take_along_axis=lambda x, index, axis: torch.take_along_dim(x, index, axis),
        cast=lambda x, dtype: x.to(dtype), word=torch.int64)


if PEER in ("torch", "compile"):
    import torch
    xp = like_torch()
else:
    xp = like_numpy()

PROGRAMS = {}


def program(setup):
    """The function makes the inputs, and returns one that does the work and returns a checksum. Only that is timed."""
    PROGRAMS[setup.__name__] = setup


def eager_program(setup):
    """For one whose every step has new shapes, which torch.compile would compile again."""
    if PEER != "compile":
        program(setup)


def step(function):
    """Marks the body of a program's loop."""
    return torch.compile(function) if PEER == "compile" else function


def select(matrix, axis, k):
    """Row or column k. With brackets, torch.compile would compile again for each k."""
    if PEER == "compile":
        return torch.select(matrix, axis, k)
    return matrix[:, k] if axis else matrix[k]


def floats(x):
    return xp.cast(x, xp.float32)


def mix(h):
    return ((h ^ (h >> 15)) * 0x2C1B3C6D) & 0x7FFFFFFF


def random_bits(seed, count):
    return mix(mix(mix(xp.arange(count, dtype=xp.word)) + seed * 7919)) >> 7


def uniform(seed, shape, low=0.0, high=1.0):
    return (floats(random_bits(seed, math.prod(shape))) * ((high - low) / 2**24) + low).reshape(shape)


def integers(seed, shape, limit):
    return xp.cast(random_bits(seed, math.prod(shape)) % limit, xp.int32).reshape(shape)


def weights(seed, inputs, outputs):
    return uniform(seed, (inputs, outputs), -1.0, 1.0) * math.sqrt(3 / inputs)


def mean_square(x):
    return float((x * x).mean())
