# frozen_string_literal: true

# The child of differential.rb, under either gem. A query is a Ruby expression over a DifferentialWorld.
require "json"
require "opencl_ruby_ffi"
require_relative "differential_world"

# Finds the queries of the loaded gem by reflection.
module Catalogue
  ACTIONS = /\A(?:create_|enqueue_|set_|partition_(?:by|equally)|(?:build|compile|finish|flush|free|unload_compiler)\z|
               terminate_)|=\z/x
  # Parameter name => what is passed for it.
  ARGUMENTS = { device: "device", devs: "[device]", local_work_size: "[2, 1, 1]", sub_group_number: "1",
                image_type: "OpenCL::Mem::IMAGE2D", type: "OpenCL::Device::Type::CPU", flag: "1", f: "3" }.freeze
  VECTOR = /::(?<element>U?(?:Char|Short|Int|Long)|Half|Float|Double)(?<length>\d+)\z/

  class << self
    def queries
      world = DifferentialWorld.new
      subjects = DifferentialWorld::SUBJECTS + classes(OpenCL).flat_map { values(_1) }
      subjects.flat_map { |subject| [subject, *calls(world, subject).map { "#{subject}.#{_1}" }] }
    end

    private

    def classes(scope)
      inner = scope.constants(false).sort.map { scope.const_get(_1) }.grep(Class).reject { _1 <= Exception }
      inner.select { _1.name.start_with?("#{scope}::") }.uniq.flat_map { [_1, *classes(_1)] }
    end

    def values(type)
      arguments(type).map { "#{type}.new(#{_1})" }
    end

    def arguments(type)
      return type.codes.keys.sort if type < OpenCL::Enum && type != OpenCL::EnumInt
      return flags(type) if type < OpenCL::Bitfield

      vector = VECTOR.match(type.name) or return []
      step = { "U" => 3, "F" => -0.1, "D" => -0.1 }.fetch(vector[:element][0], vector[:element] == "Half" ? 5 : -3)
      ["", Array.new(vector[:length].to_i) { (_1 + 1) * step }.join(", ")]
    end

    def flags(type)
      bits = type.constants.map { type.const_get(_1) }.grep(Integer)
      [0, *bits, bits.reduce(0, :|)].uniq.sort
    end

    # An object that cannot be made has no queries but itself.
    def calls(world, subject)
      object = world.instance_eval(subject)
    rescue StandardError
      []
    else
      names = (object.public_methods - foreign(object)).grep_v(ACTIONS).sort
      names.flat_map { |name| forms(object.method(name)).map { _1.empty? ? name : "#{name}(#{_1.join(", ")})" } }
    end

    # What Ruby and FFI define is not the gem's.
    def foreign(object)
      object.public_methods.reject { object.method(_1).owner.name&.start_with?("OpenCL") }
    end

    # The argument lists to try: the required ones, and those with the next optional one.
    def forms(method)
      required, optional = %i[req opt].map { |kind| method.parameters.select { _1.first == kind }.map(&:last) }
      [required, required + optional.first(1)].uniq.map { ARGUMENTS.values_at(*_1) }.select(&:all?)
    end
  end
end

# Turns a result into facts that are the same from run to run.
module Facts
  CLOCKS = /profiling_command_|_timer\z/
  # In hexadecimal and decimal, and the names of a compiler's temporary files.
  ADDRESSES = /\b(?:0x)?0*[57]\h{11}\b|\b(?:9\d{13}|1[34]\d{13})\b|tempfile[-_]\w+/

  class << self
    def of(query, world)
      varying = query.match?(CLOCKS) ? /\d+/ : ADDRESSES
      facts(world.instance_eval(query)).transform_values { _1.to_s.b.gsub(varying, "*").gsub(/[^ -~]/n) { |byte| byte.dump[1..-2] } }
    rescue StandardError => e
      { "raises" => e.class.to_s }
    end

    private

    def facts(value)
      return elements(value) if value.is_a?(Array)

      found = { "class" => value.class, "inspect" => text(value, :inspect) }
      return found.merge("encoding" => value.encoding, "frozen" => value.frozen?) if value.is_a?(String)

      found["to_i"] = value.to_int if value.respond_to?(:to_int)
      found.merge("to_s" => text(value, :to_s))
    end

    def elements(list)
      parts = list.each_with_index.flat_map { |item, index| facts(item).map { |name, fact| ["[#{index}]#{name}", fact] } }
      { "class" => Array, "size" => list.size, **parts.to_h }
    end

    def text(value, method)
      value.public_send(method)
    rescue StandardError => e
      "raises #{e.class}"
    end
  end
end

# Drivers print, so the replies get the standard output to themselves.
replies = $stdout.dup.tap { _1.sync = true }
$stdout.reopen($stderr)
# A finalizer would change reference counts at no fixed time.
GC.disable
queries = JSON.parse($stdin.gets)
if ARGV.first == "list"
  replies.puts JSON.generate(Catalogue.queries)
else
  world = DifferentialWorld.new
  # Earlier queries hold references, so those are counted on new objects.
  queries.each { replies.puts JSON.generate(Facts.of(_1, _1.include?("reference_count") ? DifferentialWorld.new : world)) }
end
exit!(true)
