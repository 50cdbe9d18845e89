# frozen_string_literal: true

module OpenCL
  module Arrays
    # Evenly spaced numbers. Numo computes them in doubles, whatever the type, and these have the same values.
    module Sequences
      # An SFloat holds every position up to this exactly.
      MAX_SINGLE_POSITION = 2**24

      class << self
        def spacing(first, last, count)
          distance = Elements.numeric(last) - Elements.numeric(first)
          count > 1 ? distance / (count - 1.0) : 0
        end

        # `first`, `first + step` and so on, ready to be stored in an array of the type.
        def arithmetic(type, shape, first, step)
          return complex(Types[type].real, shape, first, step) if type < Complexes
          return Native.positions(type, shape) if first.eql?(0) && step.eql?(1)
          return integers(type, shape, first, step) if type < Integers

          first, step = [first, step].map { Elements.real(_1) }
          type == SFloat ? singles(shape, first, step) : linear(DFloat, shape, first, step)
        end

        private

        def linear(type, shape, first, step) = (Native.positions(type, shape) * step) + first

        def complex(part, shape, first, step)
          real = arithmetic(part, shape, first.real, step.real)
          imag = arithmetic(part, shape, first.imag, step.imag)
          Native.apply(:complex, part.cast(real), part.cast(imag))
        end

        def integers(type, shape, first, step)
          wide = type == UInt64 ? UInt64 : Int64
          return linear(wide, shape, first, step) if first.is_a?(Integer) && step.is_a?(Integer)

          wide.cast(linear(DFloat, shape, Elements.real(first), Elements.real(step)))
        end

        # Numo rounds both numbers to singles first. A fused multiply-add then rounds once, as its doubles do.
        def singles(shape, first, step)
          first, step = [first, step].pack("f*").unpack("f*")
          return linear(DFloat, shape, first, step) if shape.inject(1, :*) - 1 > MAX_SINGLE_POSITION

          Native.apply(:fma, Native.positions(SFloat, shape), step, first)
        end
      end
    end
    private_constant :Sequences
  end
end
