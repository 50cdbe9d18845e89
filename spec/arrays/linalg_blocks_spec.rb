# frozen_string_literal: true

require_relative "matrices"

# Matrices of several blocks, which a GPU factors with its own kernels when the host limit is 0.
RSpec.describe "Linalg in blocks" do
  include Matrices

  def linalg = Arrays::Linalg

  def size_of(array) = Math.sqrt((DFloat.cast(array)**2).sum)

  # What `wanted` lacks of the product, relative to the factors: the backward error, whatever their condition.
  def residual(left, right, wanted)
    size_of(DFloat.cast(left).dot(DFloat.cast(right)) - wanted) / (size_of(left) * size_of(right))
  end

  def orthogonality(columns) = (DFloat.cast(columns).then { _1.transpose.dot(_1) } - DFloat.eye(columns.shape[1])).abs.max

  shared_examples "a stable solver" do |type|
    let(:epsilon) { type::EPSILON }

    define_method(:noise) { |*shape| type.cast(random_matrix(*shape)) }

    # With random singular vectors on the left, so that the rows must be pivoted.
    define_method(:conditioned) do |rows, columns, condition|
      left = DFloat.cast(cosines(rows, columns).shuffle(random: Random.new(1)))
      type.cast((left * graded(columns, 1.0 / condition)).dot(DFloat.cast(cosines(columns, columns)).transpose))
    end

    it "solves and inverts ill-conditioned systems" do
      matrix = conditioned(150, 150, 0.1 / epsilon)
      [noise(150, 1), noise(150, 37)].each do |right|
        expect(residual(matrix, linalg.solve(matrix, right), right)).to be < epsilon
      end
      expect(residual(matrix, linalg.inv(matrix), type.eye(150))).to be < epsilon
    end

    it "pivots on the largest element of each column" do
      permutation, lower, upper = linalg.lu(noise(150, 150))
      expect(lower.abs.max).to eq 1
      expect(residual(permutation.dot(lower), upper, noise(150, 150))).to be < epsilon
    end

    it "solves ill-conditioned triangular systems" do
      matrix = (noise(100, 100) / 2) + (type.eye(100) * 3)
      right = noise(100, 70)
      { true => matrix.tril, false => matrix.triu }.each do |lower, triangle|
        expect(residual(triangle, linalg.solve_triangular(matrix, right, lower:), right)).to be < epsilon
      end
    end

    it "factors an ill-conditioned positive definite matrix" do
      root = DFloat.cast(conditioned(290, 290, Math.sqrt(0.01 / epsilon)))
      matrix = type.cast(root.transpose.dot(root))
      upper = linalg.cholesky(matrix)
      expect(upper.tril(-1).abs.max).to eq 0
      expect(residual(upper.transpose, upper, matrix)).to be < epsilon
    end

    it "keeps q orthonormal for ill-conditioned, rank-deficient and badly scaled matrices" do
      scales = type.cast(graded(40, 1e-60).map { _1 * 1e30 })
      [conditioned(600, 40, 100 / epsilon), type.ones(600, 40), noise(600, 40) * (Int32.new(40).seq % 2),
       noise(600, 40) * scales].each do |matrix|
        q, r = linalg.qr(matrix, mode: "economic")
        # The rounding errors in a sum of 600 equal terms do not cancel.
        expect([orthogonality(q), residual(q, r, matrix)]).to all(be < 600 * epsilon)
        expect(r.tril(-1).abs.max).to eq 0
      end
    end

    it "gives all of a tall matrix's q and u" do
      matrix = noise(90, 20)
      q, r = linalg.qr(matrix)
      values, u, vt = linalg.svd(matrix)
      expect([q, u].map { orthogonality(_1) }).to all(be < 20 * epsilon)
      expect([residual(q, r, matrix), residual(u[true, 0...20] * values, vt, matrix)]).to all(be < 2 * epsilon)
    end

    it "finds a tall matrix's singular values, and fits with it" do
      matrix = conditioned(600, 40, 1e4)
      expect(linalg.svdvals(matrix)).to be_near(graded(40, 1e-4), 20 * epsilon)
      solution, _, rank = linalg.lstsq(matrix, matrix.sum(1))
      expect(rank).to eq 40
      expect(solution).to be_near([1] * 40, 1e5 * epsilon)
    end

    it "reports what it cannot factor" do
      error = linalg::LapackError
      expect { linalg.solve(after(noise(150, 150)) { _1[true, 140] = 0 }, noise(150, 1)) }.to raise_error(error, /singular/)
      expect { linalg.cholesky(after(type.eye(290)) { _1[280, 280] = 0 }) }.to raise_error(error, /order 281 /)
      expect { linalg.inv(after(noise(150, 150)) { _1[9, 9] = Float::NAN }) }.to raise_error(error, /NaN/)
      expect { linalg.svdvals(after(noise(600, 40)) { _1[9, 9] = Float::INFINITY }) }.to raise_error(error, /NaN/)
    end
  end

  it "factors matrices of two panels", :oclgrind do
    square = SFloat.cast(random_matrix(40, 40))
    positive = SFloat.cast(product(square, adjoint(square)))
    tall = SFloat.cast(random_matrix(300, 18))
    within = tolerance(SFloat)
    expect(product(square, linalg.solve(square, SFloat.ones(40)))).to be_near([1] * 40, within)
    expect(linalg.cholesky(positive).then { product(adjoint(_1), _1) }).to be_near(positive, within)
    expect(product(*linalg.qr(tall, mode: "economic"))).to be_near(tall, within)
  end

  [SFloat, DFloat].each { |type| describe("of #{type}") { it_behaves_like "a stable solver", type } }
end
