# frozen_string_literal: true

module OpenCL
  module Arrays
    # Pads and rotates an array along one axis, by joining slices of it.
    module Borders
      MODES = %i[constant edge reflect symmetric wrap].freeze

      class << self
        def rotate(array, places, axis)
          return array if array.empty? || (places % array.shape[axis]).zero?

          cut = -places % array.shape[axis]
          Axes.take(array, axis, cut..).concatenate(Axes.take(array, axis, 0...cut), axis:)
        end

        # `[before, after]` for each of so many axes.
        def pairs(given, count)
          rows = given.is_a?(Array) && given.any?(Array) ? given : [given]
          rows = rows.map { _1.is_a?(Array) ? _1 : [_1] }
          unless [1, count].include?(rows.size) && rows.all? { _1.size.between?(1, 2) && _1.all?(Numeric) }
            raise ArgumentError, "#{given.inspect[0, 40]} is not a number, a pair, or a pair for each of #{count} axes"
          end

          Array.new(count) { rows[_1 % rows.size].values_at(0, -1) }
        end

        def pad(array, axis, mode, widths, values)
          odd = widths.find { !_1.is_a?(Integer) || _1.negative? }
          raise ArgumentError, "a width must be an Integer that is not negative, not #{odd}" if odd
          return array if widths.all?(&:zero?)

          before, after = mode == :constant ? constants(array, axis, widths, values) : copies(array, axis, mode, widths)
          array.class.concatenate([before, array, after].compact, axis:)
        end

        private

        def constants(array, axis, widths, values)
          widths.zip(values).map do |width, value|
            Selection.check_range(array.class, value)
            Selection.zeros(array, Axes.resized(array, axis, width)).fill(value) if width.positive?
          end
        end

        # The border before an array is the one after its mirror image, mirrored.
        def copies(array, axis, mode, widths)
          raise NArray::ShapeError, "an axis of length 0 has nothing to pad it with" if array.shape[axis].zero?
          return constants(array, axis, widths, [0, 0]) if array.empty?

          before, after = widths
          [(following(array.reverse(axis), axis, mode, before).reverse(axis) if before.positive?),
           (following(array, axis, mode, after) if after.positive?)]
        end

        def following(array, axis, mode, width)
          first, *rest = period(array, axis, mode)
          border = width <= first.shape[axis] || rest.empty? ? first : first.concatenate(*rest, axis:)
          repeats = (width + border.shape[axis] - 1) / border.shape[axis]
          border = border.tile(*Array.new(array.ndim) { _1 == axis ? repeats : 1 }) if repeats > 1
          Axes.take(border, axis, 0...width)
        end

        # The parts that follow the array, and then repeat.
        def period(array, axis, mode)
          return [Axes.take(array, axis, -1..)] if mode == :edge || array.shape[axis] == 1
          return [array] if mode == :wrap

          there_and_back = [array.reverse(axis), array]
          mode == :symmetric ? there_and_back : there_and_back.map { Axes.take(_1, axis, 1..) }
        end
      end
    end
    private_constant :Borders
  end
end
