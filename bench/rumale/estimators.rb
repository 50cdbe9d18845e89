# frozen_string_literal: true

# The estimators and their data. This is a plain Numo program, which is run on Numo and on this gem.
require "numo/linalg"
require "rumale"

# Each job has `data`, which gives the samples and their labels, and `run`, which fits a model and gives its score.
module Estimators
  Job = Struct.new(:data, :run, keyword_init: true)
  # Scores are taken on so many samples, so that the time is that of the fit.
  SCORED = 500

  class << self
    # Overlapping clusters, from Ruby's generator: the two libraries' own give different numbers.
    def clusters(samples, features, count)
      random = Random.new(1)
      labels = Numo::Int32.cast(Array.new(samples) { random.rand(count) })
      centres = noise(random, count, features) * (1.5 / Math.sqrt(features))
      [centres[labels, true] + noise(random, samples, features), labels]
    end

    def accuracy(model, samples, labels) = model.fit(samples, labels).score(head(samples), labels[0...SCORED])

    def head(matrix) = matrix[0...SCORED, true].dup

    private

    def noise(random, *shape) = (Numo::UInt8.from_binary(random.bytes(shape.inject(:*)), shape) / 127.5) - 1
  end

  JOBS = {
    "LogisticRegression" => Job.new(
      data: -> { clusters(50_000, 400, 10) },
      run: ->(x, y) { accuracy(Rumale::LinearModel::LogisticRegression.new(max_iter: 30, tol: 1e-12), x, y) }
    ),
    # The score is the mean distance to the nearest centre.
    "KMeans" => Job.new(
      data: -> { clusters(40_000, 256, 12) },
      run: lambda do |x, _|
        model = Rumale::Clustering::KMeans.new(n_clusters: 12, max_iter: 15, tol: 0.0, random_seed: 1).fit(x)
        Rumale::PairwiseMetric.euclidean_distance(head(x), model.cluster_centers).min(axis: 1).mean
      end
    ),
    # The score is the variance that the components keep.
    "PCA" => Job.new(
      data: -> { clusters(40_000, 1000, 10) },
      run: ->(x, _) { Rumale::Decomposition::PCA.new(n_components: 9).fit(x).transform(head(x)).var(axis: 0).sum }
    ),
    "KernelRidge" => Job.new(
      data: -> { clusters(5000, 64, 2) },
      run: lambda do |x, y|
        kernel = Rumale::PairwiseMetric.rbf_kernel(x)
        Rumale::KernelMachine::KernelRidge.new.fit(kernel, y).score(head(kernel), y[0...SCORED])
      end
    ),
    "MLPClassifier" => Job.new(
      data: -> { clusters(8192, 1024, 10) },
      run: lambda do |x, y|
        settings = { hidden_units: [512, 512], batch_size: 256, max_iter: 2, random_seed: 1 }
        accuracy(Rumale::NeuralNetwork::MLPClassifier.new(**settings), x, y)
      end
    )
  }.freeze
end
