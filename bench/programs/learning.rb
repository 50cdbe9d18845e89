# frozen_string_literal: true

require_relative "program"

# Neural networks, and a search among their embeddings.
module ProgramBench
  class << self
    def softmax(x)
      e = NMath.exp(x - x.max(axis: -1, keepdims: true))
      e / e.sum(axis: -1, keepdims: true)
    end

    def layer_norm(x, gain, bias)
      centred = x - x.mean(axis: -1, keepdims: true)
      centred / NMath.sqrt((centred**2).mean(axis: -1, keepdims: true) + 1e-5) * gain + bias
    end

    def gelu(x) = 0.5 * x * (1 + NMath.tanh(0.7978846 * (x + 0.044715 * x**3)))
    def sigmoid(x) = 1 / (1 + NMath.exp(-x))
    def unit_rows(x) = x / NMath.sqrt((x**2).sum(axis: 1, keepdims: true))

    def predict(x, (w1, b1, w2, b2))
      hidden = SFloat.maximum(x.dot(w1) + b1, 0)
      [hidden, softmax(hidden.dot(w2) + b2)]
    end

    def gradients(x, y, params)
      hidden, probability = predict(x, params)
      d_out = (probability - y) / x.shape[0]
      d_hidden = d_out.dot(params[2].transpose) * SFloat.cast(hidden > 0) # rubocop:disable Style/NumericPredicate
      [x.transpose.dot(d_hidden), d_hidden.sum(axis: 0), hidden.transpose.dot(d_out), d_out.sum(axis: 0)]
    end

    def adam(params, m, v, gradients, rate)
      gradients.each_with_index do |g, i|
        m[i] = 0.9 * m[i] + 0.1 * g
        v[i] = 0.999 * v[i] + 0.001 * g * g
        params[i] -= rate * m[i] / (NMath.sqrt(v[i]) + 1e-8)
      end
    end
  end

  # An encoder block, applied several times to a batch of sequences.
  program :transformer_block do |batch:, length:, width:, heads:, layers:|
    tokens = uniform(1, [batch, length, width], -1.0, 1.0)
    wq, wk, wv, wo = (2..5).map { weights(_1, width, width) }
    up = weights(6, width, 4 * width)
    down = weights(7, 4 * width, width)
    gain = uniform(8, [width], 0.5, 1.5)
    bias = uniform(9, [width], -0.1, 0.1)
    depth = width / heads
    lambda do
      x = tokens
      layers.times do
        h = layer_norm(x, gain, bias)
        q, k, v = [wq, wk, wv].map { h.dot(_1).reshape(batch, length, heads, depth).transpose(0, 2, 1, 3) }
        attention = softmax(q.dot(k.transpose(0, 1, 3, 2)) / Math.sqrt(depth))
        x += attention.dot(v).transpose(0, 2, 1, 3).reshape(batch, length, width).dot(wo)
        x += gelu(layer_norm(x, gain, bias).dot(up)).dot(down)
      end
      mean_square(x)
    end
  end

  # A classifier with one hidden layer, trained by Adam on minibatches of 128.
  program :mlp_training do |features:, units:, steps:|
    samples = 12_800
    batch = 128
    classes = 10
    targets = SFloat.cast(integers(1, [samples], classes)[true, :new].eq(Int32.new(classes).seq))
    centres = uniform(3, [classes, features], -1.0, 1.0)
    data = uniform(2, [samples, features], -1.0, 1.0) + targets.dot(centres) / Math.sqrt(features)
    start = [weights(4, features, units), SFloat.zeros(units), weights(5, units, classes), SFloat.zeros(classes)]
    lambda do
      params = start.dup
      m = start.map(&:new_zeros)
      v = start.map(&:new_zeros)
      steps.times do |t|
        first = t * batch % samples
        rows = first...(first + batch)
        rate = 0.001 * Math.sqrt(1 - 0.999**(t + 1)) / (1 - 0.9**(t + 1))
        adam(params, m, v, gradients(data[rows, true], targets[rows, true], params), rate)
      end
      _, probability = predict(data, params)
      -Float((targets * NMath.log(probability)).sum) / samples
    end
  end

  # An LSTM that reads a batch of sequences.
  program :recurrent_network do |batch:, width:, steps:|
    inputs = uniform(1, [steps, batch, width], -1.0, 1.0)
    from_input = weights(2, width, 4 * width)
    from_state = weights(3, width, 4 * width)
    bias = uniform(4, [4 * width], -0.1, 0.1)
    lambda do
      state = SFloat.zeros(batch, width)
      cell = SFloat.zeros(batch, width)
      steps.times do |t|
        gates = inputs[t, true, true].dot(from_input) + state.dot(from_state) + bias
        input, forget, output, update = Array.new(4) { gates[true, (_1 * width)...((_1 + 1) * width)] }
        cell = sigmoid(forget) * cell + sigmoid(input) * NMath.tanh(update)
        state = sigmoid(output) * NMath.tanh(cell)
      end
      mean_square(state)
    end
  end

  # The ten items nearest to each query, by cosine.
  program :top_k_search do |items:, queries:, width:|
    library = uniform(1, [items, width], -1.0, 1.0)
    wanted = uniform(2, [queries, width], -1.0, 1.0)
    lambda do
      scores = unit_rows(wanted).dot(unit_rows(library).transpose)
      best = (-scores).sort_index(axis: 1)[true, 0...10]
      Float(scores[best.flatten].mean)
    end
  end
end
