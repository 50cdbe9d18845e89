# frozen_string_literal: true

require_relative "helper"

# Matrices as Ruby Arrays of rows, with which results are checked in doubles and without the arrays.
module Matrices
  module_function

  def rows(matrix) = matrix.to_a.map { _1.is_a?(Array) ? _1 : [_1] }

  def adjoint(matrix) = rows(matrix).transpose.map { _1.map(&:conj) }

  def product(*matrices)
    matrices.map { rows(_1) }.inject do |left, right|
      columns = right.transpose
      left.map { |row| columns.map { |column| row.each_index.sum { row[_1] * column[_1] } } }
    end
  end

  def diagonal(values) = values.to_a.then { |list| list.each_index.map { |i| list.each_index.map { _1 == i ? list[i] : 0 } } }

  def identity(order) = diagonal([1] * order)

  def largest(matrix) = rows(matrix).flatten.map(&:abs).then { |sizes| sizes.all?(&:finite?) ? sizes.max : Float::NAN }

  def difference(left, right) = largest(rows(left).flatten.zip(rows(right).flatten).map { _1 - _2 })

  # Normally distributed, and the same in each run.
  def random_matrix(rows, columns, complex: false, seed: 1)
    random = Random.new((seed * 1_000_003) + (rows * 1009) + columns)
    normal = -> { Math.sqrt(-2 * Math.log(1 - random.rand)) * Math.cos(2 * Math::PI * random.rand) }
    Array.new(rows) { Array.new(columns) { complex ? Complex(normal.call, normal.call) : normal.call } }
  end

  # Orthonormal columns: those of the discrete cosine transform.
  def cosines(rows, columns)
    Array.new(rows) do |i|
      Array.new(columns) { |j| Math.sqrt((j.zero? ? 1.0 : 2.0) / rows) * Math.cos(Math::PI * (i + 0.5) * j / rows) }
    end
  end

  def with_singular_values(rows, columns, values)
    product(cosines(rows, values.size), diagonal(values), adjoint(cosines(columns, values.size)))
  end

  # Singular values that fall evenly in logarithm from 1 to `least`.
  def graded(count, least) = Array.new(count) { least**_1.fdiv(count - 1) }

  # The error that rounding explains, relative to the largest number involved.
  def tolerance(type) = 100 * type::EPSILON
end

RSpec::Matchers.define :be_near do |expected, tolerance|
  match do |actual|
    shapes = [actual, expected].map { |matrix| Matrices.rows(matrix).then { [_1.size, _1.first.size] } }
    shapes.uniq.one? && Matrices.difference(actual, expected) <= tolerance * Matrices.largest(expected)
  end
  failure_message do |actual|
    "#{Matrices.rows(actual).inspect[0, 300]} is #{Matrices.difference(actual, expected)} away from " \
      "#{Matrices.rows(expected).inspect[0, 300]}"
  end
end

RSpec::Matchers.define :be_orthonormal do
  match do |actual|
    error = Matrices.difference(Matrices.product(Matrices.adjoint(actual), actual), Matrices.identity(actual.shape[1]))
    error <= Matrices.tolerance(actual.class)
  end
end
