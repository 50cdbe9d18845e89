# frozen_string_literal: true

# Times linear algebra and FFTs in this gem. A job has a `row`, a `type` and an `order`. worker.py has the same rows.
require_relative "../support/worker"

# Each public method makes the inputs of a row, and gives a lambda that does its work.
class Solvers
  %i[SFloat DFloat SComplex DComplex Linalg Pocketfft].each { const_set(_1, OpenCL::Arrays.const_get(_1)) }

  TYPES = { "SFloat" => [SFloat, SComplex], "DFloat" => [DFloat, DComplex] }.freeze
  PRIME = 1_000_003

  def initialize(type, order)
    @real, @complex = TYPES.fetch(type)
    @order = order
  end

  def dot = on(square) { _1.dot(_1) }
  def solve = on(square) { Linalg.solve(_1, _1[0, true]) }
  def cholesky = on(square.then { _1.dot(_1.transpose) + (@order * @real.eye(@order)) }) { Linalg.cholesky(_1) }
  def qr_tall = on(tall) { Linalg.qr(_1, mode: "economic") }
  def svd_tall = on(tall) { Linalg.svd(_1, driver: "sdd", job: "S") }
  def eigh_quarter = on(quarter.then { _1 + _1.transpose }) { Linalg.eigh(_1) }
  def svd_quarter = on(quarter) { Linalg.svd(_1, driver: "sdd") }
  def fft = on(signal(@order**2)) { Pocketfft.fft(_1, type: @complex) }
  def fft2 = on(signal(@order, @order)) { Pocketfft.fft2(_1, type: @complex) }
  def fft_rows_of_1000 = on(signal(@order, 1000)) { Pocketfft.fft(_1, axis: 1, type: @complex) }
  def fft_prime = on(signal(PRIME)) { Pocketfft.fft(_1, type: @complex) }

  private

  def on(input)
    Bench::Worker.evaluate(input)
    -> { Bench::Worker.evaluate(yield(input)) }
  end

  def random(*shape) = @real.new(*shape).rand
  def square = random(@order, @order)
  def quarter = random(@order / 4, @order / 4)
  def tall = random(64 * @order, 128)
  def signal(*shape) = @complex.cast(random(*shape))
end

Bench::Worker.serve do |job|
  work = Solvers.new(job[:type], job[:order]).public_send(job[:row])
  GC.start
  { seconds: Array.new(3) { Bench::Worker.seconds(&work) }.min }
end
