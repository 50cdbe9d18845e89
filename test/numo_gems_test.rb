# frozen_string_literal: true

require_relative "support/numo_test_case"

# opencl_ruby_ffi/numo with the real gems. Most scripts run twice, and must print what they print on the real Numo.
class NumoGemsTest < NumoTestCase
  def test_numo_optimize_calls_back_with_the_programs_arrays
    assert_as_on_numo(%w[numo/optimize], <<~RUBY)
      centre = Numo::DFloat[3, -1]
      value = ->(x, to) { to.equal?(centre) && x.is_a?(Numo::DFloat) ? ((x - to)**2).sum : abort("other arguments") }
      slope = ->(x, to) { 2 * (x - to) }
      start = Numo::DFloat.zeros(2)
      show Numo::Optimize.minimize(fnc: value, jcb: slope, x_init: start, args: centre, bounds: Numo::DFloat[[0, 2], [-5, 5]])
      show Numo::Optimize.minimize(fnc: value, jcb: slope, x_init: start, args: [centre], method: "SCG")[:x]
      both = ->(x, to:) { [value.(x, to), slope.(x, to)] }
      show Numo::Optimize.minimize(fnc: both, jcb: true, x_init: start, args: { to: centre }), start
      puts failure { Numo::Optimize.minimize(fnc: ->(x) { raise IOError, "mine" }, jcb: true, x_init: start) }
    RUBY
  end

  def test_numo_random_fills_the_programs_arrays
    assert_as_on_numo(%w[numo/random], <<~RUBY)
      generator = Numo::Random::Generator.new(seed: 42)
      show generator.normal(shape: [2, 3]), generator.poisson(shape: 4, dtype: :uint8), generator.random
      show generator.discrete(shape: 5, weight: Numo::SFloat[0.2, 0.8].freeze)
      grid = Numo::SFloat.zeros(2, 2)
      Numo::Random::PCG64.new(seed: 1).uniform(grid[true, 1])
      show grid, Numo::Random::PCG64.name
    RUBY
  end

  def test_magro_reads_filters_and_writes_images
    assert_as_on_numo(%w[magro], <<~RUBY)
      image = Numo::UInt8.cast(Numo::Int32.new(4, 4, 3).seq * 5)
      Magro::IO.imsave("image.png", image.reverse(0))
      read = Magro::IO.imread("image.png")
      show read, Magro::Filter.filter2d(read, Numo::DFloat[[0, -1, 0], [-1, 5, -1], [0, -1, 0]])
      show Magro::Transform.resize(read, height: 2, width: 2), Magro::IO.respond_to?(:read_png)
    RUBY
  end

  def test_rumale_grows_trees_and_fits_linear_models
    assert_as_on_numo(%w[rumale], <<~RUBY)
      x, y = Rumale::Dataset.make_blobs(60, 3, centers: 3, cluster_std: 4.0, random_seed: 1)
      tree = Rumale::Tree::DecisionTreeClassifier.new(max_depth: 2, random_seed: 1).fit(x, y)
      show tree.predict(x), tree.feature_importances
      show Rumale::Ensemble::GradientBoostingRegressor.new(n_estimators: 2, max_depth: 1, random_seed: 1).fit(x, y).predict(x)
      show Rumale::LinearModel::LogisticRegression.new.fit(x, y).predict(x)
    RUBY
  end

  def test_linalg_leaves_other_functions_to_the_real_gem
    assert_as_on_numo(%w[numo/linalg], <<~RUBY)
      matrix = Numo::DFloat[[4, 1], [2, 3]].freeze
      show Numo::Linalg.schur(matrix), Numo::Linalg.sqrtm(matrix), Numo::Linalg.hessenberg(matrix, calc_q: true)
      show Object.new.extend(Numo::Linalg).send(:polar, matrix), Numo::Linalg::Blas.call(:gemm, matrix, matrix, transb: "T")
      overwritten = matrix.dup
      show Numo::Linalg::Lapack.dgetrf(overwritten), overwritten
      puts failure { Numo::Linalg.schur(Numo::DFloat[1]) }
      puts failure { Numo::Linalg.cholesky_banded(Numo::DFloat[[-1, -1]]) }[/LapackError.*/]
      show Numo::Linalg.det(matrix.dup)
    RUBY
  end

  def test_linalg_has_every_function_of_the_real_gem
    needs("numo/linalg")
    code = "require 'numo/linalg'; puts Numo::Linalg.singleton_methods"
    assert_empty without_stand_in(code) - with_stand_in(code)
  end

  def test_other_threads_never_see_the_real_numo
    needs("numo/random")
    code = "watcher = Thread.new { Thread.pass while Numo::DFloat.equal?(OpenCL::Arrays::DFloat) }
            require 'numo/random'
            p watcher.alive?, Numo::DFloat.equal?(OpenCL::Arrays::DFloat)"
    assert_equal %w[true true], with_stand_in(code)
  end

  private

  def assert_as_on_numo(features, code)
    needs(*features)
    script = "#{features}.each { require _1 }\n#{SHOW}#{code}"
    real, ours = [RUBY, STAND_IN].map { |command| Dir.mktmpdir { lines(command, script, chdir: _1) } }
    refute_empty real
    assert_equal real, ours
  end
end
