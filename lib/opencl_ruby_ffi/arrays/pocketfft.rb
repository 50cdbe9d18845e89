# frozen_string_literal: true

module OpenCL
  module Arrays
    # Discrete Fourier transforms of any length, with the interface of numo-pocketfft's `Numo::Pocketfft`.
    #
    # Results are in doubles, unless `type:` is {SComplex} or {SFloat}. Either of those asks for singles, whether the
    # result is real or complex. The inverse transforms divide by the number of elements.
    #
    # @example
    #   spectra = Pocketfft.rfft(signals, axis: 1, type: SComplex)
    module Pocketfft
      module_function

      # The transform of a vector, or of each one along an axis.
      # @param axis [Integer, nil] needed unless the array is a vector
      # @param type [Class, nil] a floating type that has the result's precision
      # @return [DComplex, SComplex]
      def fft(array, axis: nil, type: nil) = Transform.new(array, type).along(axis).forward

      # The inverse of {fft}.
      # @param (see #fft)
      # @return [DComplex, SComplex]
      def ifft(array, axis: nil, type: nil) = Transform.new(array, type).along(axis).inverse

      # The first `length / 2 + 1` elements of the {fft} of real numbers. The others are their conjugates.
      # @param (see #fft)
      # @return [DComplex, SComplex]
      def rfft(array, axis: nil, type: nil) = Transform.new(array, type).along(axis).real_forward

      # The inverse of {rfft}, which has the even length `2 * (length - 1)`.
      # @param (see #fft)
      # @return [DFloat, SFloat]
      def irfft(array, axis: nil, type: nil) = Transform.new(array, type).along(axis).real_inverse

      # {fftn} of a matrix.
      # @param type (see #fft)
      # @return [DComplex, SComplex]
      def fft2(array, type: nil) = Transform.new(array, type).of_matrix.forward

      # {ifftn} of a matrix.
      # @param type (see #fft)
      # @return [DComplex, SComplex]
      def ifft2(array, type: nil) = Transform.new(array, type).of_matrix.inverse

      # {rfftn} of a matrix.
      # @param type (see #fft)
      # @return [DComplex, SComplex]
      def rfft2(array, type: nil) = Transform.new(array, type).of_matrix.real_forward

      # {irfftn} of a matrix.
      # @param type (see #fft)
      # @return [DFloat, SFloat]
      def irfft2(array, type: nil) = Transform.new(array, type).of_matrix.real_inverse

      # {fft} along every axis.
      # @param type (see #fft)
      # @return [DComplex, SComplex]
      def fftn(array, type: nil) = Transform.new(array, type).forward

      # The inverse of {fftn}.
      # @param type (see #fft)
      # @return [DComplex, SComplex]
      def ifftn(array, type: nil) = Transform.new(array, type).inverse

      # {rfft} along the last axis, and {fft} along the others.
      # @param type (see #fft)
      # @return [DComplex, SComplex]
      def rfftn(array, type: nil) = Transform.new(array, type).real_forward

      # The inverse of {rfftn}, whose last axis has an even length.
      # @param type (see #fft)
      # @return [DFloat, SFloat]
      def irfftn(array, type: nil) = Transform.new(array, type).real_inverse

      # The full convolution of two arrays with as many dimensions. Each axis has their two lengths, less one.
      # @param type (see #fft)
      # @return [NArray] real, unless an operand is complex
      def fftconvolve(left, right, type: nil) = Transform.new(left, type).convolve(Transform.new(right, type))

      # An array, the axes to transform, and the precision. The errors are those of numo-pocketfft.
      class Transform
        # A floating type => the real and the complex type of its precision.
        PRECISIONS = { SFloat => [SFloat, SComplex], SComplex => [SFloat, SComplex],
                       DFloat => [DFloat, DComplex], DComplex => [DFloat, DComplex] }.freeze

        def initialize(array, type)
          raise ArgumentError, "Expect class of input array to be Numo::NArray." unless array.respond_to?(:ndim)

          @array = NArray.asarray(array).view
          raise ArgumentError, "Expect input array to be non-empty." if @array.empty?

          @axes = [*0...@array.ndim]
          @real, @complex = PRECISIONS.fetch(type || DFloat) do
            raise ArgumentError, "type must be SComplex, DComplex, SFloat or DFloat, not #{type.inspect}"
          end
        end

        def along(axis)
          raise ArgumentError, "Expect input array to be one-dimensional, or an axis." unless axis || @array.ndim == 1

          @axes = [Axes.check(axis, @array.ndim)] if axis
          self
        end

        def of_matrix = @array.ndim == 2 ? self : raise(ArgumentError, "Expect input array to be two-dimensional.")

        def forward = transform(@array, @axes)

        def inverse = transform(@array, @axes, inverse: true)

        def real_forward
          *others, axis = @axes
          whole = transform(@real.cast(@array), [axis])
          transform(Axes.take(whole, axis, 0..(@array.shape[axis] / 2)).dup, others)
        end

        def real_inverse
          *others, axis = @axes
          length = @array.shape[axis]
          raise ArgumentError, "the inverse of a real transform needs at least 2 elements on its axis" if length < 2

          half = transform(@array, others, inverse: true)
          half = half.concatenate(Axes.take(half, axis, 1...(length - 1)).reverse(axis).conj, axis:) if length > 2
          transform(half, [axis], inverse: true).real.dup
        end

        def convolve(other)
          raise ArgumentError, "Input arrays should have the same dimensionality" unless shape.size == other.shape.size

          lengths = shape.zip(other.shape).map { _1.sum - 1 }
          padded = lengths.map { quick_length(_1) }
          result = transform(spectrum(padded) * other.spectrum(padded), @axes, inverse: true)[*corner(lengths)]
          (complex? || other.complex? ? result : result.real).dup
        end

        protected

        def shape = @array.shape

        def complex? = @array.is_a?(DComplex) || @array.is_a?(SComplex)

        def spectrum(lengths)
          padded = Queues.beside(@array) { @complex.zeros(*lengths) }
          padded[*corner(shape)] = @array
          transform(padded, @axes)
        end

        private

        def transform(array, axes, inverse: false)
          array = @complex.cast(array)
          axes.empty? ? array : Native.fft(array, axes, inverse)
        end

        def corner(lengths) = lengths.map { 0..._1 }

        # The least that is not shorter, and is a power of two or three or five times one.
        def quick_length(length) = [1, 3, 5].map { _1 << ((length - 1) / _1).bit_length }.min
      end
      private_constant :Transform
    end
  end
end
