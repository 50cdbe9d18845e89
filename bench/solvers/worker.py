"""The rows of worker.rb in numpy or cupy."""
import importlib

from harness import PEER, seconds, serve

xp = importlib.import_module(PEER)
TYPES = dict(SFloat=(xp.float32, xp.complex64), DFloat=(xp.float64, xp.complex128))
PRIME = 1_000_003


def rows(real, complex_type, order):
    """Row => what makes its input, and its work."""
    def random(*shape):
        return xp.random.rand(*shape).astype(real)

    def signal(*shape):
        return random(*shape).astype(complex_type)

    def positive():
        a = random(order, order)
        return a @ a.T + order * xp.eye(order, dtype=real)

    def symmetric():
        a = random(order // 4, order // 4)
        return a + a.T

    return dict(
        dot=(lambda: random(order, order), lambda a: a @ a),
        solve=(lambda: random(order, order), lambda a: xp.linalg.solve(a, a[0])),
        cholesky=(positive, xp.linalg.cholesky),
        qr_tall=(lambda: random(64 * order, 128), xp.linalg.qr),
        svd_tall=(lambda: random(64 * order, 128), lambda a: xp.linalg.svd(a, full_matrices=False)),
        eigh_quarter=(symmetric, xp.linalg.eigh),
        svd_quarter=(lambda: random(order // 4, order // 4), xp.linalg.svd),
        fft=(lambda: signal(order**2), xp.fft.fft),
        fft2=(lambda: signal(order, order), xp.fft.fft2),
        fft_rows_of_1000=(lambda: signal(order, 1000), xp.fft.fft),
        fft_prime=(lambda: signal(PRIME), xp.fft.fft))


def measure(job):
    make, work = rows(*TYPES[job["type"]], job["order"])[job["row"]]
    array = make()
    return dict(seconds=min(seconds(lambda: work(array)) for _ in range(3)))


serve(measure)
