# frozen_string_literal: true

require_relative "matrices"

Linalg = Arrays::Linalg

RSpec.describe "Linalg" do
  include Matrices

  error = Linalg::LapackError

  shared_examples "a floating type" do |type, real|
    let(:within) { tolerance(type) }
    let(:square) { sample(6, 6) }
    let(:positive) { type.cast(product(adjoint(sample(12, 6)), sample(12, 6))) }
    let(:right) { sample(6, 2, seed: 2) }

    define_method(:sample) do |*shape, seed: 1|
      type.cast(random_matrix(*shape, complex: type != real, seed:))
    end

    it "multiplies" do
      expect(Linalg.matmul(square, right)).to be_a(type).and be_near(product(square, right), within)
      expect(Linalg.dot(square, right[true, 0])).to be_near(product(square, right[true, 0]), within)
      expect(Linalg.matrix_power(square, 5)).to be_near(product(*[square] * 5), within)
      expect(product(Linalg.matrix_power(square, -2), square, square)).to be_near(identity(6), 100 * within)
    end

    it "solves for a matrix or a vector, and inverts" do
      expect(product(square, Linalg.solve(square, right))).to be_near(right, within)
      expect(Linalg.solve(square, right[true, 1])).to have_attributes(class: type, shape: [6])
      expect(product(square, Linalg.inv(square))).to be_near(identity(6), within)
    end

    it "reads one triangle of a triangular system" do
      { true => positive.tril, false => positive.triu }.each do |lower, triangle|
        spoiled = positive.dup.tap { _1[*(lower ? [0, 5] : [5, 0])] = Float::NAN }
        expect(product(triangle, Linalg.solve_triangular(spoiled, right, lower:))).to be_near(right, within)
      end
    end

    it "factors a positive definite matrix from either triangle" do
      upper = Linalg.cholesky(positive.triu)
      expect(product(adjoint(upper), upper)).to be_near(positive, within)
      expect(upper).to eq upper.triu
      expect(Linalg.cholesky(positive.tril, uplo: "L")).to be_near(adjoint(upper), within)
      expect(Linalg.cho_fact(positive)).to eq upper + positive.tril(-1)
      %w[U L].each do |uplo|
        solution = Linalg.cho_solve(Linalg.cho_fact(positive, uplo:), right, uplo:)
        expect(product(positive, solution)).to be_near(right, within)
      end
    end

    it "solves with LU factors, and with their transposes" do
      factors = Linalg.lu_fact(square)
      { "N" => square, "T" => square.to_a.transpose, "C" => adjoint(square) }.each do |trans, matrix|
        expect(product(matrix, Linalg.lu_solve(*factors, right, trans:))).to be_near(right, within)
      end
    end

    [[1, 1], [6, 6], [15, 4], [4, 15]].each do |shape|
      it "factors a matrix of #{shape.join(" by ")}" do
        matrix = sample(*shape)
        expect(product(*Linalg.lu(matrix))).to be_near(matrix, within)
        expect(product(*Linalg.lu(matrix, permute_l: true))).to be_near(matrix, within)
        { "reduce" => shape[0], "economic" => shape.min }.each do |mode, inner|
          q, r = Linalg.qr(matrix, mode:)
          expect(q).to be_orthonormal.and have_attributes(shape: [shape[0], inner])
          expect(r).to eq r.triu
          expect(r.diagonal.to_a.map(&:imaginary)).to all(be_zero)
          expect(product(q, r)).to be_near(matrix, within)
        end
        expect(Linalg.qr(matrix, mode: "r")).to be_near(Linalg.qr(matrix).last, within)
      end

      it "decomposes a matrix of #{shape.join(" by ")} into singular values" do
        matrix = sample(*shape)
        values, u, vt = Linalg.svd(matrix, job: "S", driver: "sdd")
        expect(product(u, diagonal(values), vt)).to be_near(matrix, within)
        expect(Linalg.svdvals(matrix)).to be_a(real).and be_near(values.to_a.sort.reverse, within)
        _, *full = Linalg.svd(matrix)
        expect(full).to all(be_orthonormal)
        expect(full.map(&:shape)).to eq(shape.map { [_1, _1] })
        expect(product(full[0][true, 0...shape.min], diagonal(values), full[1][0...shape.min, true]))
          .to be_near(matrix, within)
        expect(product(matrix, Linalg.pinv(matrix), matrix)).to be_near(matrix, within)
      end
    end

    it "gives the reflections whose product is q" do
      matrix = sample(5, 3)
      raw, taus = Linalg.qr(matrix, mode: "raw")
      reflections = taus.to_a.each_with_index.map do |tau, step|
        vector = ([0] * step) + [1] + raw[(step + 1).., step].to_a
        identity(5).zip(product(vector, [[tau]], adjoint(vector))).map { |ones, row| ones.zip(row).map { _1 - _2 } }
      end
      expect(taus).to be_a(type)
      expect(product(*reflections, raw.triu)).to be_near(matrix, within)
    end

    it "finds the rank, the span and the null space" do
      matrix = type.cast(product(sample(6, 2), sample(2, 5)))
      span = Linalg.orth(matrix)
      null = Linalg.null_space(matrix)
      expect([Linalg.matrix_rank(matrix), span.shape, null.shape]).to eq [2, [6, 2], [5, 3]]
      expect([span, null]).to all(be_orthonormal)
      expect(product(span, adjoint(span), matrix)).to be_near(matrix, within)
      expect(largest(product(matrix, null))).to be < within
    end

    [[30, 3, 2], [5, 3, 4]].each do |rows, columns, sides|
      it "fits #{rows} equations, leaving residuals that are orthogonal to the columns" do
        matrix = sample(rows, columns)
        wanted = sample(rows, sides, seed: 3)
        solution, residuals, rank, values = Linalg.lstsq(matrix, wanted)
        misses = wanted.to_a.zip(product(matrix, solution)).map { |row, fitted| row.zip(fitted).map { _1 - _2 } }
        expect(largest(product(adjoint(matrix), misses))).to be < within * rows
        expect(residuals).to be_a(real).and be_near(misses.transpose.map { _1.sum(&:abs2) }, within)
        expect(rank).to eq columns
        expect(values).to be_near(Linalg.svdvals(matrix), within)
      end
    end

    it "solves Hermitian eigenproblems from either triangle" do
      values, vectors = Linalg.eigh(positive.triu)
      expect(vectors).to be_orthonormal
      expect(product(vectors, diagonal(values), adjoint(vectors))).to be_near(positive, within)
      expect(Linalg.eigvalsh(positive.tril, uplo: "L")).to be_a(real).and be_near(values.to_a.sort, within)
      expect(Linalg.eigh(positive.triu, vals_range: 2...4)).to eq [values[2..3], vectors[true, 2..3]]
    end

    it "solves a generalised Hermitian eigenproblem" do
      matrix = type.cast(product(square, adjoint(square)))
      values, vectors = Linalg.eigh(matrix.triu, positive.triu, vals_range: [1, 5])
      expect(product(matrix, vectors)).to be_near(product(positive, vectors, diagonal(values)), within)
      expect(product(adjoint(vectors), positive, vectors)).to be_near(identity(5), within)
    end

    it "finds left and right eigenvectors" do
      values, left, right = Linalg.eig(square, left: true)
      expect(values).to be_a(type.upcast(Arrays::SComplex)).and be_near(Linalg.eigvals(square), within)
      expect(product(square, right)).to be_near(product(right, diagonal(values)), within)
      expect(product(adjoint(left), square)).to be_near(product(diagonal(values), adjoint(left)), within)
      expect(right.to_a.transpose.map { _1.sum(&:abs2) }).to be_near([1] * 6, within)
    end

    it "multiplies determinants" do
      expect(Linalg.det(type.cast(product(square, positive))))
        .to be_within(100 * within * (Linalg.det(square) * Linalg.det(positive)).abs)
        .of(Linalg.det(square) * Linalg.det(positive))
      sign, logarithm = Linalg.slogdet(square)
      expect([sign * Math.exp(logarithm)]).to be_near([Linalg.det(square)], within)
    end

    it "takes the exponential of a rotation's generator" do
      expect(Linalg.expm(type[[0, -9], [9, 0]]))
        .to be_a(type).and be_near([[Math.cos(9), -Math.sin(9)], [Math.sin(9), Math.cos(9)]], within)
    end
  end

  { SFloat => SFloat, DFloat => DFloat, Arrays::SComplex => SFloat, Arrays::DComplex => DFloat }.each do |type, real|
    describe("of #{type}") { it_behaves_like "a floating type", type, real }
  end

  describe "on difficult matrices" do
    it "keeps the small singular values of a tall matrix" do
      values = graded(8, 1e-13)
      matrix = DFloat.cast(with_singular_values(3000, 8, values))
      expect(Linalg.svdvals(matrix)).to be_near(values, 2e-15)
      expect(product(*Linalg.qr(matrix, mode: "economic"))).to be_near(matrix, 1e-13)
    end

    it "finds a polynomial's roots, however unlike its coefficients are" do
      roots = Array.new(8) { 10.0**_1 }
      coefficients = roots.inject([1]) { |terms, root| (terms + [0]).zip([0] + terms).map { _1 - (root * _2) } }
      companion = [coefficients.drop(1).map(&:-@), *identity(8).first(7)]
      expect(Linalg.eigvals(companion).real.to_a.sort.zip(roots).map { _1 / _2 }).to be_near([1] * 8, 1e-10)
    end

    it "finds the eigenvectors of tiny conjugate pairs" do
      matrix = product(random_matrix(30, 30), diagonal(graded(30, 1e-16)), random_matrix(30, 30, seed: 2))
      values, _, vectors = Linalg.eig(matrix)
      expect(product(matrix, vectors)).to be_near(product(vectors, diagonal(values)), 1e-13)
    end

    it "factors singular matrices" do
      gaps = random_matrix(40, 40).map { |row| row.each_with_index.map { |value, column| value * (column % 2) } }
      [gaps, [[1] * 9] * 20, [[0] * 20] * 9, [[1e-310, 1], [2e-310, 1]]].each do |rows|
        factors = nil
        expect { factors = Linalg.lu(DFloat.cast(rows)) }.to output(rows.size == 2 ? "" : /exactly zero/).to_stderr
        expect(product(*factors)).to be_near(rows, 1e-14)
        q, r = Linalg.qr(DFloat.cast(rows))
        expect(q).to be_orthonormal
        expect(product(q, r)).to be_near(rows, 1e-14)
      end
    end

    [1e-200, 1e200].each do |scale|
      gives([4.0, 2.0], within: 1e-14) { (Linalg.svdvals(DFloat[[3, 1], [1, 3]] * scale) / scale).to_a }
      gives([2.0, 4.0], within: 1e-14) { (Linalg.eigvalsh(DFloat[[3, 1], [1, 3]] * scale) / scale).to_a }
      gives(5.0, within: 1e-14) { Linalg.norm(DFloat[3, 4] * scale) / scale }
    end

    gives(0.0) { Linalg.det([[0, 1, 2], [0, 3, 4], [0, 5, 6]]) }
    gives([0, -Float::INFINITY]) { Linalg.slogdet([[1, 2], [2, 4]]) }
    gives([-1.0, 600 * Math.log(10)], within: 1e-14) { Linalg.slogdet([[0, 1e300], [1e300, 0]]) }
    gives(DFloat, [[0.0], [0.0]]) { Linalg.pinv(DFloat.zeros(1, 2)) }
    gives([[2, 0], [2, 0]]) { [Linalg.orth(DFloat.zeros(2, 2)).shape, Linalg.null_space(DFloat.eye(2)).shape] }
    gives([[1.0, 1.0], [], 1], within: 1e-14) { Linalg.lstsq([[1, 1]], [2]).then { [_1.to_a, _2.to_a, _3] } }
    gives([[0.0, 0.0], 0]) { Linalg.lstsq(DFloat.zeros(3, 2), [1, 2, 3]).then { |x, _, rank| [x.to_a, rank] } }
    gives(1) { Linalg.lstsq([[1, 0], [0, 1e-3], [0, 0]], [1, 1, 1], rcond: 1e-2)[2] }
    gives(Math.exp(20) / 20, within: 1e-13) { Linalg.expm(DFloat.ones(20, 20))[0, 1] + 0.05 }
  end

  describe "results" do
    gives(DFloat, [1.0, 1.0], within: 1e-14) { Linalg.solve(Int32[[2, 1], [1, 3]], [3, 4]) }
    gives(SFloat, [1.0, 1.0], within: 1e-6) { Linalg.solve(SFloat[[2, 1], [1, 3]], Int32[3, 4]) }
    gives(DFloat, [1.0, 1.0], within: 1e-14) { Linalg.solve(SFloat[[2, 1], [1, 3]], DFloat[3, 4]) }
    gives(11.0) { Linalg.dot([1, 2], [3, 4]) }
    gives(DFloat, [[1.0, 0.0], [0.0, 1.0]]) { Linalg.matrix_power([[1, 2], [3, 4]], 0) }
    gives(DFloat, [[1.0, 1e12], [0.0, 1.0]]) { Linalg.matrix_power([[1, 1], [0, 1]], 10**12) }
    gives(-2.0, within: 1e-14) { Linalg.det([[1, 2], [3, 4]]) }
    gives(Int32, [3, 3, 3]) { Linalg.lu_fact([[1, 5, 0], [2, 0, 1], [4, 0, 0]]).last }
    gives(DFloat, [[-5.0], [0.0]], within: 1e-14) { Linalg.qr([[3], [4]], mode: "r") }
    gives([nil, nil]) { Linalg.svd([[1, 2]], job: "N").drop(1) }
    gives(Arrays::DComplex, [1i, -1i], within: 1e-14) { Linalg.eigvals([[0, -1], [1, 0]]) }
    gives([Arrays::SComplex, NilClass, SFloat]) { Linalg.eig(SFloat[[1, 2], [0, 3]]).map(&:class) }
    gives(Arrays::DComplex, [-2i], within: 1e-14) { Linalg.solve(Arrays::SComplex[[1i]], DFloat[2]) }
    gives(nil) { Linalg.eigh([[1]], vals_only: true).last }
    gives(2.0, within: 1e-14) { Linalg.lstsq([[1], [1]], [1, 3])[1] }
    gives([1, 0, 1]) { [Linalg.matrix_rank([0, 2]), Linalg.matrix_rank([0]), Linalg.matrix_rank([[3, 0], [0, 1]], tol: 2)] }
    gives([4.0, 0.25, 4.0, 4.25], within: 1e-14) { [nil, -2, 1, "fro"].map { Linalg.cond([[4, 0], [0, 1]], _1) } }
    gives(DFloat, [[1.0, 2.0], [3.0, 4.0]]) { after(DFloat[[1, 2], [3, 4]]) { Linalg.expm(_1.inplace) } }
    gives(2.0) { Object.new.extend(Linalg).instance_eval { cond([[2, 0], [0, 1]], 1) } }
  end

  describe "norms" do
    let(:matrix) { DFloat[[1, -2], [2, 4], [0, 0]] }

    gives([5.0, 5.0, 7.0, 2.0, 4.0, 0.0]) { [nil, 2, 1, 0, "inf", "-inf"].map { Linalg.norm([3, 0, -4], _1) } }
    gives(91.0**(1.0 / 3), within: 1e-14) { Linalg.norm([3, -4], 3) }
    gives([5.0, 5.0, 6.0, 3.0, 6.0, 0.0]) { [nil, "fro", 1, -1, Float::INFINITY, "-inf"].map { Linalg.norm(matrix, _1) } }
    gives([7.0, 4.0, 3.0], within: 1e-14) { ["nuc", 2, -2].map { Linalg.norm([[0, 3], [-4, 0]], _1) } }
    gives([5.0, 5.0, 1.0]) { [nil, 1, 0].map { Linalg.norm([3 + 4i, 0], _1) } }
    gives(DFloat, [3.0, 6.0]) { Linalg.norm(matrix, 1, axis: 0) }
    gives(DFloat, [[2.0], [4.0], [0.0]]) { Linalg.norm(matrix, "inf", axis: -1, keepdims: true) }
    gives(DFloat, [[4.0]], within: 1e-14) { Linalg.norm([[0, 3], [-4, 0]], 2, keepdims: true) }
    gives(DFloat, [[[4.0]], [[12.0]]]) { Linalg.norm(counting(2, 2, 2), 1, axis: [1, 2], keepdims: true) }
    gives([0.0, 0.0, Float::NAN, Float::NAN]) { [[], [0], [1, Float::NAN]].map { Linalg.norm(_1) } << Linalg.norm([1, Float::NAN], "inf") }
    raises(ArgumentError, /invalid ord/) { Linalg.norm(matrix, 3) }
    raises(ArgumentError, /invalid ord/) { Linalg.norm([1], "fro") }
    raises(ArgumentError, /invalid axis/) { Linalg.norm(matrix, axis: [0, -2]) }
    raises(ArgumentError, /out of range/) { Linalg.norm(matrix, axis: 2) }
    raises(ArgumentError, /1 or 2 axes/) { Linalg.norm(counting(2, 2, 2), 1) }
  end

  describe "refusals" do
    raises(error, /singular/) { Linalg.inv(DFloat.ones(2, 2)) }
    raises(error, /singular/) { Linalg.solve(DFloat.zeros(3, 3), [1, 2, 3]) }
    raises(error, /singular/) { Linalg.solve_triangular([[1, 2], [3, 0]], [1, 2]) }
    raises(error, /minor of order 2 /) { Linalg.cho_fact(DFloat.ones(2, 2)) }
    raises(error, /minor of order 90 /) { Linalg.cholesky(after(DFloat.eye(100)) { _1[89, 89] = -1 }) }
    raises(error, /minor of order 1 /) { Linalg.eigh([[1]], [[-1]]) }
    raises(error, /defective/) { Linalg.eig(DFloat.eye(40) + DFloat.ones(39).diag(1)) }
    raises(ShapeError, /2-dimensional/) { Linalg.inv([1, 2]) }
    raises(ShapeError, /square/) { Linalg.det([[1, 2]]) }
    raises(ShapeError, /empty/) { Linalg.qr(DFloat.new(0, 2)) }
    raises(ShapeError, /incompatible/) { Linalg.solve([[1]], [1, 2]) }
    raises(ShapeError, /incompatible/) { Linalg.matmul([[1]], [[1], [2]]) }
    raises(ShapeError, /incompatible/) { Linalg.eigh([[1]], DFloat.eye(2)) }
    raises(ArgumentError, /2-dimensional/) { Linalg.matmul([1], [1]) }
    raises(ArgumentError, /2-dimensional/) { Linalg.svd([1]) }
    raises(ArgumentError, /same size/) { Linalg.dot([1], [1, 2]) }
    raises(ArgumentError, /integer/) { Linalg.matrix_power([[1]], 0.5) }
    raises(ArgumentError, /invalid mode/) { Linalg.qr([[1]], mode: "full") }
    raises(ArgumentError, /invalid job/) { Linalg.svd([[1]], job: "O") }
    raises(ArgumentError, /invalid driver/) { Linalg.pinv([[1]], driver: "lsd") }
    raises(ArgumentError, /invalid uplo/) { Linalg.cholesky([[1]], uplo: "X") }
    raises(ArgumentError, /ipiv/) { Linalg.lu_solve([[1]], [2], [1]) }
    raises(ArgumentError, /vals_range/) { Linalg.eigh([[1]], vals_range: 0..1) }
    raises(ArgumentError, /vals_range/) { Linalg.eigh([[1]], vals_range: (0..) % 2) }
    raises(ArgumentError, /invalid axis/) { Linalg.norm([1], axis: (0..) % 2) }
    raises(ArgumentError, /invalid ord/) { Linalg.cond([[1]], Int16.cast(1)) }
    raises(ArgumentError, /1..100/) { Linalg.expm([[1]], 2**40) }
    raises(TypeError) { Linalg.pinv([[1]], rcond: true) }
    raises(NoMemoryError) { Linalg.svd(DComplex.ones(3_000_000, 1)) }
    # A GPU with doubles takes this one, and refuses the size of the result.
    too_large = ArraySpecs::REAL_GPU && ArraySpecs::DOUBLES ? RangeError : NoMemoryError
    raises(too_large) { Linalg.svd(DFloat.ones(3_000_000, 1)) }

    [Float::NAN, Float::INFINITY].each do |bad|
      it "refuses #{bad} in any operand" do
        matrix = DFloat[[2, bad], [1, 2]]
        %i[inv det slogdet cholesky lu qr svd pinv eig eigh expm cond matrix_rank].each do |name|
          expect { Linalg.public_send(name, matrix) }.to raise_error(error, /NaN or infinite/)
        end
        %i[solve solve_triangular lstsq].each do |name|
          expect { Linalg.public_send(name, matrix, [1, 1]) }.to raise_error(error, /NaN or infinite/)
          expect { Linalg.public_send(name, DFloat.eye(2), [1, bad]) }.to raise_error(error, /NaN or infinite/)
        end
      end
    end
  end
end
