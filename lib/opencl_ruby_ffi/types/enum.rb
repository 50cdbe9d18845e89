# frozen_string_literal: true

require_relative "error"

module OpenCL
  # One of a set of named values. It equals its Integer, so it works in `case` and wherever one is taken.
  class Enum
    class << self
      # @return [Hash{Integer => String}] the name of each value
      def codes = @codes ||= {}

      private

      # Drivers answer with values of their own, which must not make a query fail.
      def reported(value) = allocate.tap { _1.instance_variable_set(:@val, value) }

      def members(values)
        values.each do |name, value|
          codes[value] = name.encode("UTF-8")
          name.match?(/\A[a-z]/) ? define_singleton_method(name) { value } : const_set(name, value)
        end
      end
    end

    # @raise [Error::INVALID_VALUE] unless the value has a name
    def initialize(val)
      self.val = val
    end

    def val=(val)
      val = val.to_i if val.is_a?(Enum)
      unless self.class.codes.key?(val)
        OpenCL.send(:refuse, INVALID_VALUE, nil, "#{val.inspect} is not a value of #{self.class}")
      end
      @val = val
    end

    # @return [String] the value's name; for one that only the driver knows, its number
    def name = self.class.codes[@val] || @val.to_s

    def ==(other) = @val == other
    alias is? ==

    def to_i = @val
    alias to_int to_i

    def to_s = name.dup
    def inspect = "#<#{self.class.name}: #{name}>"
    def coerce(other) = [other, other.is_a?(FFI::Pointer) ? FFI::Pointer.new(@val) : @val]
  end

  # An {Enum} whose values may be negative.
  class EnumInt < Enum; end

  # A set of named flags. It equals its Integer.
  class Bitfield
    class << self
      private

      def members(values)
        values.each { |name, value| const_set(name, value) }
        define_method(:names) do
          values.filter_map { |name, bits| name.encode("UTF-8") if bits.zero? ? flags.zero? : include?(bits) }
        end
      end
    end

    # @!method names
    #   @return [Array<String>] the flags that are set

    def initialize(val = 0)
      self.flags = val
    end

    # @return [Integer]
    def flags = @val
    alias to_i flags
    alias to_int flags

    def flags=(val)
      @val = Integer.try_convert(val) || raise(TypeError, "expected an Integer for flags, not #{val.class}")
    end

    # @return [Boolean] whether every bit of `flag` is set
    def include?(flag) = @val.allbits?(flag)

    # @!method &(other)
    #   Likewise `|` and `^`.
    #   @return [Bitfield]
    %i[& | ^].each do |operator|
      define_method(operator) { |other| self.class.new(@val.send(operator, Bitfield.new(other).flags)) }
    end

    def ==(other) = @val == other
    def to_s = respond_to?(:names) ? names.join("|").encode("UTF-8") : @val.to_s
    def inspect = "#<#{self.class.name}: #{self}>"
    def coerce(other) = [other, @val]
  end
end
