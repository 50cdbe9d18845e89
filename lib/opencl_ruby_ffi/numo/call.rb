# frozen_string_literal: true

require_relative "conversion"

module OpenCL
  module StandIn
    # One call of code that knows only the real Numo. It gets copies of the arrays, and what it writes is copied back.
    class Call
      # An argument, the real array that stands for it, and the bytes that both had at first.
      Copy = ::Struct.new(:array, :real, :bytes)

      def initialize
        @copies = []
      end

      # @param untouched [Array<Integer>] the positions of arguments that are passed as they are
      def run(callable, arguments, keywords, untouched = [])
        converted = Array.new(arguments.size) { untouched.include?(_1) ? arguments[_1] : argument(arguments[_1]) }
        result = callable.call(*converted, **argument(keywords))
        @copies.each { copy_back(_1) }
        Conversion.replace(result, Real::Numo::NArray) { result_for(_1) }
      end

      private

      def argument(value)
        return callback(value) if value.respond_to?(:call)

        Conversion.replace(value, Arrays::NArray) { real_for(_1) }
      end

      # Its other arguments are the program's own objects, which keep their identity.
      def callback(callable)
        lambda do |*arguments, **keywords|
          converted = arguments.map { Conversion.real?(_1) ? Conversion.from_real(_1) : _1 }
          result = callable.call(*converted, **keywords)
          arguments.zip(converted) { |real, array| Conversion.store(real, array.to_binary) if Conversion.real?(real) }
          Conversion.replace(result, Arrays::NArray) { Conversion.to_real(_1) }
        end
      end

      def real_for(array)
        known = @copies.find { _1.array.equal?(array) }
        return known.real if known

        bytes = Conversion.bytes(array)
        @copies << Copy.new(array, Conversion.to_real(array, bytes), bytes)
        @copies.last.real
      end

      def result_for(real) = @copies.find { _1.real.equal?(real) }&.array || Conversion.from_real(real)

      # An argument that was only read may be frozen.
      def copy_back(copy)
        bytes = Conversion.bytes(copy.real)
        copy.array.store_binary(bytes) unless bytes == copy.bytes
      end
    end
  end
end
