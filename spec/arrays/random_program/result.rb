# frozen_string_literal: true

class RandomProgram
  # An array that a program gave, as plain Ruby data.
  class Result
    # Relative, for magnitudes above 1. Numo adds singles one by one, and so loses the most digits.
    TOLERANCES = { "SFloat" => 1e-3, "DFloat" => 1e-10 }.freeze
    # A device may flush denormals, and min and max may give either zero.
    NEGLIGIBLE = 1e-30
    SAMPLES = 6

    attr_reader :kind, :elements, :tolerance

    def self.of(array, exact:)
      type = array.class.name[/\w+\z/]
      elements = array.to_a.flatten.map { _1.abs < NEGLIGIBLE ? 0 : _1 }
      new("#{type}#{array.shape}", elements, exact ? 0 : TOLERANCES.fetch(type))
    end

    def initialize(kind, elements, tolerance)
      @kind = kind
      @elements = elements
      @tolerance = tolerance
    end

    # What is recorded: a digest of exact elements, or else some elements and the mean magnitude of all.
    def summary
      return [kind, Digest::SHA256.hexdigest(elements.pack(kind.include?("Float") ? "E*" : "q<*"))[0, 10]] if tolerance.zero?

      samples = Array.new(SAMPLES) { elements[(elements.size - 1) * _1 / (SAMPLES - 1)] }
      digits = 2 - Math.log10(tolerance).round
      [kind, *[*samples, elements.sum(&:abs) / elements.size].map { _1.round(digits) }]
    end

    # @return [String, nil] how this differs from a summary
    def difference_from_summary(expected)
      actual = summary
      "is #{actual}, not #{expected}" unless actual.size == expected.size && actual.zip(expected).all? { agree?(_1, _2) }
    end

    # @return [String, nil] how this differs from another Result
    def difference_from(expected)
      return "is #{kind}, not #{expected.kind}" if kind != expected.kind

      wrong = elements.each_index.reject { agree?(elements[_1], expected.elements[_1]) }
      examples = wrong.first(4).map { "[#{_1}] is #{elements[_1]}, not #{expected.elements[_1]}" }
      "(#{kind}) has #{wrong.size} wrong elements: #{examples.join("; ")}" if wrong.any?
    end

    private

    def agree?(actual, expected)
      actual == expected || (expected.is_a?(Numeric) && (actual - expected).abs <= tolerance * [expected.abs, 1].max)
    end
  end
end
