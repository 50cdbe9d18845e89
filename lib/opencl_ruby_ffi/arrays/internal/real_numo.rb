# frozen_string_literal: true

require_relative "../types"

module OpenCL
  module Arrays
    # Lets the arrays share a process with the gem numo-narray, whichever is loaded first.
    module RealNumo
      # Stops Numo's C code from taking over our classes, which it finds after `Numo = OpenCL::Arrays`.
      module Guard
        VERSION = NArray::VERSION

        private

        # `debug=` is the first method that Numo defines, and we have none. By then it has replaced only VERSION.
        def singleton_method_added(name)
          return super unless name == :debug= && equal?(NArray) && !method(name).source_location

          singleton_class.remove_method(name)
          remove_const(:VERSION)
          const_set(:VERSION, Guard::VERSION)
          raise LoadError, "Numo cannot be loaded after `Numo = OpenCL::Arrays`. To run gems that require Numo, " \
                           'replace that line by `require "opencl_ruby_ffi/numo"`.'
        end
      end

      # For an operand of another type, Numo looks in UPCAST, casts its own array to what it finds, and tries again.
      module Upcast
        def self.cast(numo_array)
          return NArray.cast(numo_array) unless numo_array.inplace?

          raise TypeError, "an inplace #{numo_array.class} cannot take an operand of OpenCL::Arrays; give its to_numo"
        end
      end

      class << self
        def install
          NArray.extend(Guard)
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
    RealNumo.install
    private_constant :RealNumo
  end
end
