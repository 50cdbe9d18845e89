# frozen_string_literal: true

require_relative "answer"
require_relative "features"

module OpenCL
  # Defines the query methods from tables.
  #
  # A table maps what the queries need (nil, a version, or an extension) to their types, and each type to the names
  # of its methods. A method asks for the constant with the table's prefix and its own name, or the one after "=".
  module Queries
    Row = ::Struct.new(:owner, :name, :function, :param, :type, :need) do
      def boolean? = type == :boolean || type == :any_bit
    end

    # Every query, for the tools that list them and for the signatures.
    ROWS = [] # rubocop:disable Style/MutableConstant -- each class adds its own

    # The functions whose answers depend on a device.
    PER_DEVICE = %i[work_group sub_group].freeze
    REMEMBERED = %i[platform context devices program command_queue].freeze

    class << self
      def define(owner, function, prefix, table)
        table.each do |need, types|
          types.each do |type, names|
            names.split.each do |entry|
              name, constant = entry.split("=")
              param = OpenCL.const_get(constant || (prefix + name.upcase))
              add(Row.new(owner, name.to_sym, function, param, type, need))
            end
          end
        end
      end

      # The driver is asked even for what it is not said to offer, since drivers answer more than they list.
      def ask(handle, row, subject = nil, size = nil, input = nil)
        Answer.read(row.type, Native.info(handle, row.function, row.param, subject, size, input))
      rescue Error::INVALID_VALUE => e
        raise(row.need && !Features.met?(handle, row.need) ? unoffered(e, row.need) : e)
      end

      # For a query that has no row.
      def once(handle, function, param, type, *rest) = ask(handle, Row.new(nil, nil, function, param, type), *rest)

      private

      def unoffered(error, need)
        wanted = need.is_a?(Regexp) ? need.source : "OpenCL #{need}"
        error.exception("#{error.message}: the query needs #{wanted}").extend(Error.const_get(:Unoffered))
      end

      def add(row)
        ROWS << row
        row.owner.define_method(row.name, body(row))
        row.owner.define_method(:"#{row.name}?") { public_send(row.name) != 0 } if row.boolean?
      end

      def body(row)
        case row.function
        when :arg then -> { Queries.ask(kernel, row, index) }
        when :allocation then ->(pointer) { Queries.ask(self, row, Native.shared_address(pointer)) }
        when :build
          ->(devices = nil) { [devices || self.devices].flatten.map { [_1, Queries.ask(self, row, _1)] } }
        when *PER_DEVICE then ->(device = program.devices.first) { Queries.ask(self, row, device) }
        else object_body(row)
        end
      end

      def object_body(row)
        return -> { Queries.ask(self, row) } unless REMEMBERED.include?(row.name)

        -> { memo!(row.name) { Queries.ask(self, row) } }
      end
    end
  end
  private_constant :Queries
end
