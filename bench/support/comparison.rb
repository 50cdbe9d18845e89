# frozen_string_literal: true

require_relative "markdown"
require_relative "peer"

module Bench
  # This gem's time divided by the peer's should be `at_most` that: in the `:worst` of the rows, or in their geometric
  # `:mean`. With no `rows`, it is about all of them.
  Limit = Struct.new(:summary, :peer, :at_most, :rows)

  # The times of some rows in this gem and in its peers.
  class Comparison
    include Markdown

    # `seconds` is peer => the time of each row, or nil where it has none.
    def initialize(rows, seconds)
      @rows = rows
      @seconds = seconds.transform_values { rows.zip(_1).to_h }
      @ours = @seconds.delete(OURS)
    end

    # Each peer's time is also given as a multiple of this gem's.
    def print_times(heading)
      lines = @rows.map do |row|
        [row, compared(@ours[row], nil), *@seconds.each_value.map { compared(_1[row], @ours[row]) }]
      end
      lines << ["Geometric mean", "", *@seconds.each_key.map { mean_cell(_1) }] if @seconds.any? && @rows.size > 1
      table([heading, OURS.title, *@seconds.keys.map(&:title)], lines)
    end

    # The same for one peer, where each row is a pair of names: that of a line, and that of a column.
    def print_grid(heading)
      peer, theirs = @seconds.first
      columns = @rows.map(&:last).uniq
      lines = @rows.group_by(&:first).map do |name, rows|
        cells = rows.to_h { [_1.last, beside(@ours[_1], theirs&.fetch(_1))] }
        [name, *cells.values_at(*columns)]
      end
      table(["#{heading}#{" (#{peer.title}'s time as a multiple)" if peer}", *columns], lines)
    end

    def print_limits(limits)
      lines = limits.filter_map { judge(_1) }
      table(["This gem's time against", "Ratio", "At most", ""], lines) if lines.any?
    end

    private

    # Row => this gem's time divided by the peer's, where both have one.
    def ratios(peer, rows)
      theirs = @seconds.fetch(peer, {})
      rows.select { @ours[_1] && theirs[_1] }.to_h { [_1, @ours[_1] / theirs[_1]] }
    end

    def label(row) = Array(row).join(" ")
    def geometric_mean(numbers) = Math.exp(numbers.sum { Math.log(_1) } / numbers.size)

    def mean_cell(peer)
      ratios = ratios(peer, @rows)
      return "" if ratios.empty?

      "#{digits(1 / geometric_mean(ratios.values))}×#{", of #{ratios.size} rows" if ratios.size < @rows.size}"
    end

    def judge(limit)
      peer = PEERS.fetch(limit.peer)
      rows = limit.rows || @rows
      ratios = ratios(peer, rows)
      return if ratios.empty?

      subject, ratio = summarize(limit.summary, ratios)
      left_out = rows - ratios.keys
      subject += ", without #{left_out.map { label(_1) }.join(", ")}" if left_out.any?
      ["#{peer.title}'s: #{subject}", digits(ratio), limit.at_most, verdict(ratio, limit.at_most)]
    end

    def summarize(summary, ratios)
      return [label(ratios.keys.first), ratios.values.first] if ratios.one?
      return ["geometric mean of #{ratios.size} rows", geometric_mean(ratios.values)] if summary == :mean

      row, ratio = ratios.max_by(&:last)
      ["#{label(row)}, the worst of #{ratios.size} rows", ratio]
    end
  end
end
