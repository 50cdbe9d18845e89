# frozen_string_literal: true

module OpenCL
  module StandIn
    # Numo's types that have no counterpart here. Gems name them in tables and `case` statements, so they must exist.
    module LeftOut
      CONTENTS = { RObject: "Ruby objects", Struct: "records" }.freeze
      CLASS_METHODS = [:new, :allocate, *(Numo::DFloat.methods - Object.methods)].freeze

      def self.refuse(name)
        raise TypeError, "Numo::#{name} is not available with opencl_ruby_ffi/numo, whose arrays hold numbers and " \
                         "not #{CONTENTS[name]}. Use a Ruby Array, or run the program without that require."
      end

      CONTENTS.each_key do |name|
        type = Numo.const_set(name, Class.new(Numo::NArray))
        CLASS_METHODS.each { |method| type.define_singleton_method(method) { |*| LeftOut.refuse(name) } }
        type.define_method(:marshal_load) { |_data| LeftOut.refuse(name) }
      end
    end
  end
end
