# frozen_string_literal: true

require_relative "signature_surface"

# The types of the query methods, in RBS.
module QueryTypes
  # A type in the query tables => that of its answer.
  ANSWERS = {
    "Integer" => %i[integer boolean any_bit],
    "::Float" => %i[float],
    "String" => %i[string build_options],
    "String?" => %i[bytes],
    "Array[String]" => %i[words names attributes strings],
    "Array[Integer]" => %i[sizes uints ulongs],
    "FFI::Pointer" => %i[pointer memory],
    "Array[FFI::Pointer]" => %i[pointers],
    "Array[Context::Properties | Platform | Integer | FFI::Pointer | nil]" => %i[context_properties],
    "Array[Device::Partition]" => %i[partitions],
    "Array[Device::PartitionEXT]" => %i[partitions_ext],
    "Array[Device::Partition | Integer]" => %i[partition],
    "Array[Device::PartitionEXT | Integer]" => %i[partition_ext]
  }.flat_map { |answer, types| types.product([answer]) }.to_h.freeze

  # The queries that the driver may answer with a null handle.
  OPTIONAL = /\A(parent_device|associated_memobject|buffer|device_default|command_queue|mem_alloc_device)/

  # The function that is asked => the method's parameter: its type, its name, and its default if it has one.
  PARAMETERS = {
    allocation: %w[_ToPtr pointer],
    build: %w[devices? devices nil],
    **Surface[:Queries]::PER_DEVICE.to_h { [_1, %w[Device? device program.devices.first]] }
  }.freeze

  class << self
    def rows = Surface[:Queries]::ROWS

    def result(row)
      answer = "#{answer(row.type)}#{"?" if row.name.match?(OPTIONAL)}"
      row.function == :build ? "Array[[Device, #{answer}]]" : answer
    end

    def answer(type)
      case type
      when Symbol then ANSWERS.fetch(type)
      when Array then "Array[#{answer(type.first)}]"
      else Surface.path(type).sub(/\A(?:OpenCL::)?/, "")
      end
    end
  end
end
