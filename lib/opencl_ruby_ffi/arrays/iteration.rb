# frozen_string_literal: true

module OpenCL
  module Arrays
    class NArray
      # @!method to_a
      #   @return [Array] the elements, in one Array for each row

      # @return [Integer] the only element
      # @raise [TypeError] if there are more, or none
      def to_i = only(Integer).to_i

      # @return [Float] the only element
      # @raise (see #to_i)
      def to_f = only(::Float).to_f

      # @return [Complex] the only element
      # @raise (see #to_i)
      def to_c = only(Complex).to_c

      # Copies the elements to the host, and yields each.
      # @return [self, Enumerator]
      def each(&block)
        return to_enum(:each) { size } unless block

        Native.elements(self).each(&block)
        self
      end

      # Like {#each}, and yields the position on each axis after the element.
      # @return [self, Enumerator]
      def each_with_index
        return to_enum(:each_with_index) { size } unless block_given?

        lengths = Axes.pad(shape, 1)
        coordinates = Array.new(lengths.size, 0)
        Native.elements(self).each do |element|
          yield element, *coordinates
          Axes.advance(coordinates, lengths)
        end
        self
      end

      # Yields a view for each position on an axis, or a number if that is the only axis.
      # @return [self, Enumerator]
      def each_over_axis(axis = 0)
        return to_enum(:each_over_axis, axis) unless block_given?

        array = Axes.at_least(self, 1)
        axis = Axes.check(axis, array.ndim)
        array.shape[axis].times { yield Axes.take(array, axis, _1) }
        self
      end

      private

      def only(type) = size == 1 ? Native.element(self) : raise(TypeError, "#{size} elements are not one #{type}")
    end

    module Numbers
      # Runs the block on the host, for each element. {NArray.elementwise} does the like on the device.
      # @return [NArray, Enumerator] of the same type and shape
      def map(&block) = block ? mapped(Native.elements(self).map(&block)) : to_enum(:map) { size }

      # Like {#map}, and yields the position on each axis after the element.
      # @return [NArray, Enumerator] of the same type and shape
      def map_with_index
        return to_enum(:map_with_index) { size } unless block_given?

        values = []
        each_with_index { |*element| values << yield(*element) }
        mapped(values)
      end

      private

      def mapped(values)
        Operands.result_for(self, Queues.beside(self) { Native.pack(Native.type_of(self), shape, values) })
      end
    end
  end
end
