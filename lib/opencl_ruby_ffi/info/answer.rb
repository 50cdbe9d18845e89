# frozen_string_literal: true

module OpenCL
  # Turns the bytes of a query's answer into Ruby values.
  module Answer
    # A run of text with no space outside its parentheses.
    ATTRIBUTE = /(?<attribute>(?:[^\s()]|(?<group>\((?:[^()]|\g<group>)*\)))+)/

    # A type in the query tables => how it is read. A type may also be a class, or a list of one of those.
    READERS = {
      integer: ->(bytes) { integer(bytes) },
      boolean: ->(bytes) { integer(bytes) },
      # For a bitfield that 1.3.13 took for a boolean.
      any_bit: ->(bytes) { [integer(bytes), 1].min },
      float: ->(bytes) { bytes.unpack1("f") },
      string: ->(bytes) { bytes.unpack1("Z*") },
      bytes: ->(bytes) { bytes unless bytes.empty? },
      words: ->(bytes) { bytes.unpack1("Z*").split },
      names: ->(bytes) { bytes.unpack1("Z*").split(";") },
      pointer: ->(bytes) { FFI::Pointer.new(integer(bytes)) },
      memory: ->(bytes) { Native.memory(bytes) },
      pointers: ->(bytes) { bytes.unpack("J*").map { FFI::Pointer.new(_1) } },
      strings: ->(bytes) { bytes.unpack("J*").map { FFI::Pointer.new(_1).read_string.b } },
      sizes: ->(bytes) { bytes.unpack("J*") },
      uints: ->(bytes) { bytes.unpack("L*") },
      ulongs: ->(bytes) { bytes.unpack("Q*") },
      attributes: ->(bytes) { bytes.unpack1("Z*").scan(ATTRIBUTE).map(&:first) },
      build_options: ->(bytes) { Compiler.given(bytes.unpack1("Z*")) },
      context_properties: ->(bytes) { context_properties(bytes.unpack("J*")) },
      partitions: ->(bytes) { (bytes.unpack("j*") - [0]).map { Device::Partition.send(:reported, _1) } },
      partitions_ext: ->(bytes) { (bytes.unpack("q*") - [0]).map { Device::PartitionEXT.send(:reported, _1) } },
      partition: ->(bytes) { partition(Device::Partition, *bytes.unpack("j*")) },
      partition_ext: ->(bytes) { partition(Device::PartitionEXT, *bytes.unpack("q*")) }
    }.freeze

    class << self
      def read(type, bytes)
        case type
        when Symbol then READERS.fetch(type).call(bytes)
        when Array then pieces(type.first, bytes).map { read(type.first, _1) }
        else instance(type, bytes)
        end
      end

      private

      def integer(bytes) = bytes.unpack1(bytes.bytesize < 8 ? "L" : "Q") || 0

      # The scheme, its numbers, the end mark if they are a list, and 0.
      def partition(enum, scheme = 0, *numbers)
        return [] if scheme.zero?

        scheme = enum.send(:reported, scheme)
        mark = { "BY_COUNTS" => 0, "BY_NAMES" => -1 }[scheme.name[/BY_(COUNTS|NAMES)/]]
        [scheme, *(mark ? [*numbers.take_while { _1 != mark }, enum.new(mark)] : numbers.first(1)), 0]
      end

      def context_properties(words)
        return [FFI::Pointer.new(0)] if words == [0]

        words.each_slice(2).flat_map do |name, value|
          next [0] if name.zero?

          [Context::Properties.send(:reported, name), name == CONTEXT_PLATFORM ? handle(Platform, value) : value]
        end
      end

      def pieces(type, bytes)
        size = type.respond_to?(:size) ? type.size : 8
        Array.new(bytes.bytesize / size) { bytes.byteslice(_1 * size, size) }
      end

      def instance(type, bytes)
        return type.new(Native.memory(bytes.ljust(type.size, "\0"))) if type < FFI::Struct
        return type.send(:reported, bytes.unpack1("l")) if type < EnumInt
        return type.send(:reported, integer(bytes)) if type < Enum
        return type.from_int(integer(bytes)) if type == Version

        type < Handle ? handle(type, integer(bytes)) : type.new(integer(bytes))
      end

      def handle(type, address)
        return if address.zero?

        found = type.new(FFI::Pointer.new(address))
        type == Mem ? found.send(:specific!) : found
      end
    end
  end
  private_constant :Answer
end
