# frozen_string_literal: true

require_relative "program"

# Solvers and factorisations, written out by hand.
module ProgramBench
  # A dense matrix that is symmetric and positive definite.
  def self.decaying(n)
    index = SFloat.new(n).seq
    1.0 / (1.0 + (index[true, :new] - index).abs / 4)
  end

  # Solves a system, and tests the residual at each step.
  program :conjugate_gradient do |n:, steps:|
    a = decaying(n)
    b = uniform(1, [n], -1.0, 1.0)
    lambda do
      x = SFloat.zeros(n)
      r = p = b
      rr = Float(r.dot(r))
      steps.times do
        ap = a.dot(p)
        alpha = rr / Float(p.dot(ap))
        x += alpha * p
        r -= alpha * ap
        previous = rr
        rr = Float(r.dot(r))
        p = r + rr / previous * p
        break if rr < 1e-24
      end
      Float(x.dot(b))
    end
  end

  # Modified Gram-Schmidt: each column in turn is normalised and taken out of those after it.
  program :gram_schmidt do |rows:, columns:|
    a = uniform(1, [rows, columns])
    lambda do
      q = a.dup
      columns.times do |k|
        column = q[true, k]
        unit = column / Math.sqrt(Float(column.dot(column)))
        q[true, k] = unit
        next if k + 1 == columns

        rest = q[true, (k + 1)..]
        q[true, (k + 1)..] = rest - unit[true, :new] * unit.dot(rest)
      end
      Float((q * a).mean)
    end
  end

  # Cholesky's factor, each column from those before it.
  program :cholesky_columns do |n:|
    a = decaying(n)
    lambda do
      factor = SFloat.zeros(n, n)
      n.times do |k|
        column = a[k.., k]
        column -= factor[k.., 0...k].dot(factor[k, 0...k]) if k.positive?
        factor[k.., k] = column / Math.sqrt(column[0])
      end
      Float(factor.sum(axis: 0).mean)
    end
  end
end
