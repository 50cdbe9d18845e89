# frozen_string_literal: true

module OpenCL
  module Arrays
    # Reads one number, as people and programs write it.
    module NumberParser
      DECIMAL = /\A([-+]?)(?=\.?\d)(\d+(?:_\d+)*)?(?:\.(\d+(?:_\d+)*)?)?(?:[ed]([-+]?\d+))?\z/
      PREFIXED = /\A[-+]?0[xbo]/
      # As Ruby and NumPy write one. The sign of an exponent does not start the imaginary part.
      COMPLEX = /\A\(?(?:([^()]*?[^e()])(?=[-+]))?([^()]+?)\*?[ij]\)?\z/
      MISSING = ["", "na", "n/a", "#n/a", "null", "none", "nan", "+nan", "-nan"].freeze
      WORDS = { "true" => true, "false" => false, "nil" => nil, **MISSING.to_h { [_1, ::Float::NAN] },
                **%w[inf +inf infinity +infinity].to_h { [_1, ::Float::INFINITY] },
                **%w[-inf -infinity].to_h { [_1, -::Float::INFINITY] } }.freeze

      class << self
        # @return [Numeric, Boolean, nil] the value, or else that of the block
        def parse(cell)
          word = bare(cell).downcase.tr("\u2212", "-")
          WORDS.fetch(word) { real(word) || complex(word) || yield }
        end

        # Without the space and the quotes around it.
        def bare(cell) = cell[/[^[:space:]](?:.*[^[:space:]])?/m].to_s.sub(/\A"(.*)"\z/m, '\1').strip

        private

        def real(word)
          PREFIXED.match?(word) ? Integer(word, exception: false) || Float(word, exception: false) : decimal(word)
        end

        def decimal(word)
          sign, whole, fraction, exponent = DECIMAL.match(word)&.captures
          return unless sign

          word.match?(/[.ed]/) ? "#{sign}#{whole || 0}.#{fraction || 0}e#{exponent || 0}".to_f : word.to_i
        end

        def complex(word)
          return unless word.end_with?("i", "j", ")") && (match = COMPLEX.match(word))

          parts = match.captures.map { |part| part ? real(part) || WORDS[part] : 0 }
          Complex(*parts) if parts.all?(Numeric)
        end
      end
    end
    private_constant :NumberParser
  end
end
