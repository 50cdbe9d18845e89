"""The programs of learning.rb, which says what each does."""
import math

from program import floats, integers, mean_square, program, step, uniform, weights, xp


def softmax(x):
    e = xp.exp(x - xp.amax(x, axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


def layer_norm(x, gain, bias):
    centred = x - x.mean(axis=-1, keepdims=True)
    return centred / xp.sqrt((centred**2).mean(axis=-1, keepdims=True) + 1e-5) * gain + bias


def gelu(x):
    return 0.5 * x * (1 + xp.tanh(0.7978846 * (x + 0.044715 * x**3)))


def sigmoid(x):
    return 1 / (1 + xp.exp(-x))


def unit_rows(x):
    return x / xp.sqrt((x**2).sum(axis=1, keepdims=True))


def predict(x, params):
    w1, b1, w2, b2 = params
    hidden = xp.maximum(x @ w1 + b1, 0)
    return hidden, softmax(hidden @ w2 + b2)


@program
def transformer_block(batch, length, width, heads, layers):
    tokens = uniform(1, (batch, length, width), -1.0, 1.0)
    wq, wk, wv, wo = [weights(seed, width, width) for seed in range(2, 6)]
    up, down = weights(6, width, 4 * width), weights(7, 4 * width, width)
    gain, bias = uniform(8, (width,), 0.5, 1.5), uniform(9, (width,), -0.1, 0.1)
    depth = width // heads

    @step
    def block(x, wq, wk, wv, wo, up, down, gain, bias):
        h = layer_norm(x, gain, bias)
        q, k, v = [xp.transpose((h @ w).reshape(batch, length, heads, depth), (0, 2, 1, 3)) for w in (wq, wk, wv)]
        attention = softmax(q @ xp.transpose(k, (0, 1, 3, 2)) / math.sqrt(depth))
        x = x + xp.transpose(attention @ v, (0, 2, 1, 3)).reshape(batch, length, width) @ wo
        return x + gelu(layer_norm(x, gain, bias) @ up) @ down

    def work():
        x = tokens
        for _ in range(layers):
            x = block(x, wq, wk, wv, wo, up, down, gain, bias)
        return mean_square(x)
    return work


@program
def mlp_training(features, units, steps):
    samples, batch, classes = 12_800, 128, 10
    labels = integers(1, (samples,), classes)
    targets = floats(labels[:, None] == xp.arange(classes))
    centres = uniform(3, (classes, features), -1.0, 1.0)
    data = uniform(2, (samples, features), -1.0, 1.0) + targets @ centres / math.sqrt(features)
    start = [weights(4, features, units), xp.zeros(units, dtype=xp.float32),
             weights(5, units, classes), xp.zeros(classes, dtype=xp.float32)]

    @step
    def learn(params, m, v, x, y, rate):
        hidden, probability = predict(x, params)
        d_out = (probability - y) / batch
        d_hidden = d_out @ params[2].T * (hidden > 0)
        gradients = [x.T @ d_hidden, d_hidden.sum(axis=0), hidden.T @ d_out, d_out.sum(axis=0)]
        for i, g in enumerate(gradients):
            m[i] = 0.9 * m[i] + 0.1 * g
            v[i] = 0.999 * v[i] + 0.001 * g * g
            params[i] = params[i] - rate * m[i] / (xp.sqrt(v[i]) + 1e-8)
        return params, m, v

    def work():
        params = list(start)
        m, v = [xp.zeros_like(p) for p in start], [xp.zeros_like(p) for p in start]
        for t in range(steps):
            first = t * batch % samples
            x, y = data[first:first + batch], targets[first:first + batch]
            rate = 0.001 * math.sqrt(1 - 0.999**(t + 1)) / (1 - 0.9**(t + 1))
            params, m, v = learn(params, m, v, x, y, rate)
        _, probability = predict(data, params)
        return -float((targets * xp.log(probability)).sum()) / samples
    return work


@program
def recurrent_network(batch, width, steps):
    inputs = uniform(1, (steps, batch, width), -1.0, 1.0)
    from_input = weights(2, width, 4 * width)
    from_state = weights(3, width, 4 * width)
    bias = uniform(4, (4 * width,), -0.1, 0.1)

    @step
    def advance(x, state, cell):
        gates = x @ from_input + state @ from_state + bias
        input_, forget, output, update = [gates[:, i * width:(i + 1) * width] for i in range(4)]
        cell = sigmoid(forget) * cell + sigmoid(input_) * xp.tanh(update)
        return sigmoid(output) * xp.tanh(cell), cell

    def work():
        state = xp.zeros((batch, width), dtype=xp.float32)
        cell = xp.zeros((batch, width), dtype=xp.float32)
        for t in range(steps):
            state, cell = advance(inputs[t], state, cell)
        return mean_square(state)
    return work


@program
def top_k_search(items, queries, width):
    library = uniform(1, (items, width), -1.0, 1.0)
    wanted = uniform(2, (queries, width), -1.0, 1.0)

    @step
    def search(wanted, library):
        scores = unit_rows(wanted) @ unit_rows(library).T
        best = xp.argsort(-scores, axis=1)[:, :10]
        return xp.take_along_axis(scores, best, axis=1)

    return lambda: float(search(wanted, library).mean())
