"""The programs of matrices.rb, which says what each does."""
from program import eager_program, program, step, uniform, xp


def decaying(n):
    index = xp.arange(n, dtype=xp.float32)
    return 1.0 / (1.0 + abs(index[:, None] - index) / 4)


@program
def conjugate_gradient(n, steps):
    a = decaying(n)
    b = uniform(1, (n,), -1.0, 1.0)

    @step
    def improve(a, x, r, p, rr):
        ap = a @ p
        alpha = rr / (p @ ap)
        x = x + alpha * p
        r = r - alpha * ap
        previous, rr = rr, r @ r
        p = r + rr / previous * p
        return x, r, p, rr

    def work():
        x = xp.zeros(n, dtype=xp.float32)
        r = p = b
        rr = r @ r
        for _ in range(steps):
            x, r, p, rr = improve(a, x, r, p, rr)
            if float(rr) < 1e-24:
                break
        return float(x @ b)
    return work


@eager_program
def gram_schmidt(rows, columns):
    a = uniform(1, (rows, columns))

    def work():
        q = xp.copy(a)
        for k in range(columns):
            column = q[:, k]
            unit = column / xp.sqrt(column @ column)
            q[:, k] = unit
            if k + 1 < columns:
                rest = q[:, k + 1:]
                q[:, k + 1:] = rest - unit[:, None] * (unit @ rest)
        return float((q * a).mean())
    return work


@eager_program
def cholesky_columns(n):
    a = decaying(n)

    def work():
        factor = xp.zeros((n, n), dtype=xp.float32)
        for k in range(n):
            column = a[k:, k]
            if k > 0:
                column = column - factor[k:, :k] @ factor[k, :k]
            factor[k:, k] = column / xp.sqrt(column[0])
        return float(factor.sum(axis=0).mean())
    return work
