# frozen_string_literal: true

require_relative "program"

# Statistics of tables, and of graphs.
module ProgramBench
  # The covariance and correlation matrices of a table's columns.
  program :correlation do |rows:, columns:|
    table = uniform(1, [rows, columns]) + uniform(2, [rows, 1]) * uniform(3, [columns], -2.0, 2.0)
    lambda do
      centred = table - table.mean(axis: 0)
      covariance = centred.transpose.dot(centred) / (rows - 1)
      deviation = NMath.sqrt(covariance.diagonal)
      mean_square(covariance / (deviation[true, :new] * deviation))
    end
  end

  # The mean and deviation of each group, and a histogram of the values standardised within their groups.
  program :group_means do |n:, groups:|
    keys = integers(1, [n], groups)
    values = uniform(2, [n]) * uniform(3, [n]) + SFloat.cast(keys) / groups
    lambda do
      counts = SFloat.cast(keys.bincount(minlength: groups))
      means = SFloat.cast(keys.bincount(values, minlength: groups)) / counts
      residuals = values - means[keys]
      deviations = NMath.sqrt(SFloat.cast(keys.bincount(residuals**2, minlength: groups)) / counts)
      bins = Int32.cast(((residuals / deviations[keys] + 4) * 8).clip(0, 63))
      density = SFloat.cast(bins.bincount(minlength: 64)) * (64.0 / n)
      mean_square(means) + mean_square(density)
    end
  end

  # The shortest paths between all pairs of nodes.
  program :floyd_warshall do |n:|
    lengths = uniform(1, [n, n], 1.0, 100.0) * (1 - SFloat.eye(n))
    lambda do
      distance = lengths
      n.times { |k| distance = SFloat.minimum(distance, distance[true, k][true, :new] + distance[k, true]) }
      mean_square(distance)
    end
  end

  # Repeated products of a vector and a sparse matrix, which is a list of links.
  program :page_rank do |nodes:, links:, steps:|
    sources = integers(1, [links], nodes)
    targets = integers(2, [links], nodes)
    shares = 1 / SFloat.cast(sources.bincount(minlength: nodes))[sources]
    lambda do
      rank = SFloat.ones(nodes)
      steps.times { rank = 0.15 + 0.85 * SFloat.cast(targets.bincount(shares * rank[sources], minlength: nodes)) }
      mean_square(rank)
    end
  end
end
