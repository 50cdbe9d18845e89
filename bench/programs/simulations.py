"""The programs of simulations.rb, which says what each does."""
from program import floats, integers, mean_square, program, step, uniform, xp


@program
def heat_2d(n, steps):
    start = uniform(1, (n, n), -1.0, 1.0)

    @step
    def relax(u):
        u[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
        return u

    def work():
        u = xp.copy(start)
        for _ in range(steps):
            u = relax(u)
        return mean_square(u)
    return work


@program
def n_body(n, steps):
    start = uniform(1, (n, 3), -1.0, 1.0)
    mass = uniform(2, (n,), 0.5, 1.5) / n
    dt = 0.05

    @step
    def advance(position, velocity, mass):
        offset = position[None, :, :] - position[:, None, :]
        distance = xp.sqrt((offset**2).sum(axis=2) + 0.01)
        pull = mass / distance**3
        velocity = velocity + dt * (offset * pull[:, :, None]).sum(axis=1)
        position = position + dt * velocity
        return position, velocity

    def work():
        position = start
        velocity = xp.zeros((n, 3), dtype=xp.float32)
        for _ in range(steps):
            position, velocity = advance(position, velocity, mass)
        return mean_square(velocity) + mean_square(position)
    return work


@program
def mandelbrot(n, steps):
    cr = xp.linspace(-2, 1, n, dtype=xp.float32)[None, :]
    ci = xp.linspace(-1.5, 1.5, n, dtype=xp.float32)[:, None]

    @step
    def iterate(zr, zi, inside, counts, cr, ci):
        zr, zi = zr * zr - zi * zi + cr, 2 * zr * zi + ci
        escaped = zr * zr + zi * zi > 4
        inside[escaped] = 0
        zr[escaped] = 0
        zi[escaped] = 0
        return zr, zi, inside, counts + inside

    def work():
        zr, zi = xp.zeros((n, n), dtype=xp.float32), xp.zeros((n, n), dtype=xp.float32)
        inside, counts = xp.ones((n, n), dtype=xp.int32), xp.zeros((n, n), dtype=xp.int32)
        for _ in range(steps):
            zr, zi, inside, counts = iterate(zr, zi, inside, counts, cr, ci)
        return float(counts.sum()) / n**2
    return work


@program
def ising(n, sweeps):
    start = floats(integers(1, (n, n), 2)) * 2 - 1
    chances = uniform(2, (16, n, n))
    index = xp.arange(n)
    after, before = (index + 1) % n, (index + n - 1) % n
    colours = [(index[:, None] + index) % 2 == parity for parity in (0, 1)]
    beta = 0.35

    def neighbours(s):
        return s[after, :] + s[before, :] + s[:, after] + s[:, before]

    @step
    def sweep(spins, chance, colours):
        for colour in colours:
            cost = 2 * spins * neighbours(spins)
            flip = colour & (chance < xp.exp(-beta * cost))
            spins = spins * (1 - 2 * floats(flip))
        return spins

    def work():
        spins = start
        for t in range(sweeps):
            spins = sweep(spins, chances[t % 16], colours)
        return -float((spins * neighbours(spins)).mean()) / 2
    return work


@program
def life(n, steps):
    start = xp.cast(integers(1, (n, n), 2), xp.uint8)

    @step
    def advance(cells):
        columns = cells + xp.roll(cells, 1, 0) + xp.roll(cells, -1, 0)
        block = columns + xp.roll(columns, 1, 1) + xp.roll(columns, -1, 1)
        return xp.cast((block == 3) | ((block == 4) & (cells == 1)), xp.uint8)

    def work():
        cells = start
        for _ in range(steps):
            cells = advance(cells)
        return float(xp.cast(cells, xp.int32).sum()) / n**2
    return work
