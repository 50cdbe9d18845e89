"""The programs of analysis.rb, which says what each does."""
from program import floats, integers, mean_square, program, select, step, uniform, xp


@program
def correlation(rows, columns):
    table = uniform(1, (rows, columns)) + uniform(2, (rows, 1)) * uniform(3, (columns,), -2.0, 2.0)

    @step
    def correlate(table):
        centred = table - table.mean(axis=0)
        covariance = centred.T @ centred / (rows - 1)
        deviation = xp.sqrt(covariance.diagonal())
        return covariance / (deviation[:, None] * deviation)

    return lambda: mean_square(correlate(table))


@program
def group_means(n, groups):
    keys = integers(1, (n,), groups)
    values = uniform(2, (n,)) * uniform(3, (n,)) + floats(keys) / groups

    @step
    def summarise(keys, values):
        counts = floats(xp.bincount(keys, minlength=groups))
        means = floats(xp.bincount(keys, values, minlength=groups)) / counts
        residuals = values - means[keys]
        deviations = xp.sqrt(floats(xp.bincount(keys, residuals**2, minlength=groups)) / counts)
        bins = xp.cast(xp.clip((residuals / deviations[keys] + 4) * 8, 0, 63), xp.int32)
        density = floats(xp.bincount(bins, minlength=64)) * (64 / n)
        return means, density

    return lambda: sum(map(mean_square, summarise(keys, values)))


@program
def floyd_warshall(n):
    lengths = uniform(1, (n, n), 1.0, 100.0) * (1 - xp.eye(n, dtype=xp.float32))

    @step
    def through(distance, k):
        return xp.minimum(distance, select(distance, 1, k)[:, None] + select(distance, 0, k))

    def work():
        distance = lengths
        for k in range(n):
            distance = through(distance, k)
        return mean_square(distance)
    return work


@program
def page_rank(nodes, links, steps):
    sources = integers(1, (links,), nodes)
    targets = integers(2, (links,), nodes)
    shares = 1 / floats(xp.bincount(sources, minlength=nodes))[sources]

    @step
    def spread(rank):
        return 0.15 + 0.85 * floats(xp.bincount(targets, shares * rank[sources], minlength=nodes))

    def work():
        rank = xp.ones(nodes, dtype=xp.float32)
        for _ in range(steps):
            rank = spread(rank)
        return mean_square(rank)
    return work
