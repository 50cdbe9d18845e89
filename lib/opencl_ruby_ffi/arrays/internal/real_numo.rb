# frozen_string_literal: true

require_relative "../types"

module OpenCL
  module Arrays
    # Lets the arrays share a process with the gem numo-narray, whichever is loaded first.
    module RealNumo
      VERSION = NArray::VERSION

      # For an operand of another type, Numo looks in UPCAST, casts its own array to what it finds, and tries again.
      module Upcast
        def self.cast(numo_array)
          return NArray.cast(numo_array) unless numo_array.inplace?

          raise TypeError, "an inplace #{numo_array.class} cannot take an operand of OpenCL::Arrays; give its to_numo"
        end
      end

      class << self
        # Stops Numo's C code from taking over our classes, which it finds after `Numo = OpenCL::Arrays`.
        # `debug=` is the first method that it defines, and we have none. By then it has replaced only VERSION.
        def refuse_takeover(name)
          return unless name == :debug= && !NArray.method(name).source_location

          NArray.singleton_class.remove_method(name)
          NArray.send(:remove_const, :VERSION)
          NArray.const_set(:VERSION, VERSION)
          raise LoadError, "Numo cannot be loaded after `Numo = OpenCL::Arrays`. To run gems that require Numo, " \
                           'replace that line by `require "opencl_ruby_ffi/numo"`.'
        end

        # Lets a Numo array be the left operand, now or once Numo is loaded.
        def extend_numo
          return add_upcasts(::Numo::NArray) if defined?(::Numo::NArray) && real?(::Numo::NArray)

          # Numo's Ruby code reopens the class once its C code has defined the types.
          TracePoint.new(:class) do |trace|
            next unless real?(trace.self)

            add_upcasts(trace.self)
            trace.disable
          end.enable
        end

        private

        def real?(type) = !NArray.equal?(type) && Module.instance_method(:name).bind_call(type) == "Numo::NArray"

        def add_upcasts(base)
          ours = NArray.subclasses.to_h { [_1, Upcast] }
          base.subclasses.select { _1.const_defined?(:UPCAST, false) }.each do |type|
            type.const_set(:UPCAST, type.send(:remove_const, :UPCAST).merge(ours).freeze)
          end
        end
      end
    end
    private_constant :RealNumo

    class NArray
      def self.singleton_method_added(name)
        RealNumo.refuse_takeover(name) if equal?(NArray)
        super
      end
      private_class_method :singleton_method_added
    end

    RealNumo.extend_numo
  end
end
