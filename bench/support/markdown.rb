# frozen_string_literal: true

module Bench
  # Figures as docs/performance.md has them. A third digit would be noise.
  module Markdown
    UNITS = { "s" => 1, "ms" => 1e-3, "µs" => 1e-6, "ns" => 1e-9 }.freeze

    module_function

    def table(head, rows) = puts("", *[head, ["---"] * head.size, *rows].map { "| #{_1.join(" | ")} |" })

    def digits(number)
      rounded = Float(format("%.2g", number))
      rounded >= 10 ? rounded.round.to_s.gsub(/\B(?=(\d{3})+\z)/, ",") : format("%#.2g", rounded)
    end

    def duration(seconds)
      rounded = Float(format("%.2g", seconds))
      unit, size = UNITS.find { |_, least| rounded >= least } || UNITS.to_a.last
      "#{digits(rounded / size)} #{unit}"
    end

    # A time, and how many times as long it is as `base`.
    def compared(seconds, base)
      return "" unless seconds

      base ? "#{duration(seconds)} (#{digits(seconds / base)}×)" : duration(seconds)
    end

    # This gem's time, and another's as a multiple of it.
    def beside(ours, other) = ours && "#{duration(ours)}#{" (#{digits(other / ours)}×)" if other}"

    def verdict(ratio, limit) = ratio <= limit ? "met" : "**missed**"
  end
end
