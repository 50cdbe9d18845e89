# frozen_string_literal: true

require "narray"
require_relative "opencl_ruby_ffi/internal/native"

# Since 3.2, Ruby warns about narray's allocator on the line that makes the first array, which a program cannot mend.
verbose = $VERBOSE
$VERBOSE = nil
NArray.byte(1)
$VERBOSE = verbose

# Sharing of memory between NArray and FFI.
class NArray
  native = OpenCL.const_get(:Native)

  # @!method to_ptr
  #   @return [FFI::Pointer] a sized pointer to the elements, which keeps the array alive
  define_method(:to_ptr) { native.pointer_into(self) }

  class << self
    native = OpenCL.const_get(:Native)
    copying = instance_method(:to_na)

    # @!method to_na(source, type = nil, *shape)
    #   Given a sized FFI pointer, makes an array over that memory with no copy, and keeps the memory alive.
    #   Anything else is converted as NArray always does.
    #   @return [NArray]
    %i[to_na to_narray].each do |name|
      remove_method(name) if method_defined?(name, false)
      define_method(name) do |*args|
        args.first.is_a?(FFI::Pointer) ? native.narray_view(*args) : copying.bind_call(self, *args)
      end
    end
  end
end

# Makes NArrays whose first element is aligned, as `USE_HOST_PTR` wants. The arrays are plain NArrays.
class ANArray < NArray
  FFITYPECODES = { BYTE => :char, SINT => :short, INT => :int, SFLOAT => :float, FLOAT => :double,
                   SCOMPLEX => :float, COMPLEX => :double }.freeze

  class << self
    # @param alignment [Integer] in bytes; a power of two
    # @return [NArray] filled with zeros
    def new(typecode, alignment, *shape)
      raise "Wrong type code: #{typecode.inspect} is not a numeric NArray type" unless FFITYPECODES.key?(typecode)
      raise "Invalid alignment: #{alignment.inspect} is not a power of two" unless power_of_two?(alignment)

      bytes = NArray.new(typecode, 1).element_size * element_count(shape)
      memory = FFI::MemoryPointer.new(bytes + alignment)
      NArray.to_na(memory.slice(-memory.address % alignment, bytes), typecode, *shape)
    end

    # @!method sfloat(alignment, *shape)
    #   Likewise `byte`, `sint`, `int`, `float`, `scomplex` and `complex`. `object` always raises.
    #   @return [NArray]
    %i[byte sint int sfloat float scomplex complex object].each do |type|
      define_method(type) { |alignment, *shape| new(NArray.const_get(type.upcase), alignment, *shape) }
    end

    private

    def power_of_two?(number) = number.is_a?(Integer) && number.between?(1, 1 << 30) && number.nobits?(number - 1)

    def element_count(shape)
      counts = shape.map { Integer(_1) }
      return counts.inject(:*) if counts.any? && counts.none?(&:negative?) && counts.inject(:*) < 1 << 31

      raise ArgumentError, "#{shape} is not a shape that an NArray can have"
    end
  end
end
