# frozen_string_literal: true

require_relative "../../opencl_ruby_ffi"

# The namespace of the gem numo-narray, with the classes of {OpenCL::Arrays}.
module Numo; end

module OpenCL
  module Arrays; end

  # What `require "opencl_ruby_ffi/numo"` is made of.
  module StandIn
    TYPE_NAMES = %i[Bit Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 SFloat DFloat SComplex DComplex].freeze
    ALIAS_NAMES = %i[Float32 Float64 Complex32 Complex64].freeze

    # A class is named after the first constant that holds it. So these start empty in Numo, and arrays.rb reopens them.
    Numo.const_set(:NArray, Class.new)
    Numo.const_set(:NMath, Module.new)
    TYPE_NAMES.each { Numo.const_set(_1, Class.new(Numo::NArray)) }
    [:NArray, :NMath, *TYPE_NAMES].each { Arrays.const_set(_1, Numo.const_get(_1)) }

    require_relative "../arrays"
    ALIAS_NAMES.each { Numo.const_set(_1, Arrays.const_get(_1)) }

    # These are Numo's arrays now, so there is nothing to convert.
    Numo::NArray.remove_method(:to_numo)
    Numo::NArray.define_method(:to_numo) { dup }

    # Makes a module of OpenCL::Arrays stand in for the gem that defines `Numo::<name>`.
    def self.adopt(name, version:)
      # Bundler loads the version file of a gem that comes from Git or a path, and with it an empty module.
      Numo.send(:remove_const, name) if Numo.const_defined?(name, false)
      adopted = Numo.const_set(name, Arrays.const_get(name))
      claim_version(adopted, version)
    end

    def self.claim_version(owner, version)
      owner.send(:remove_const, :VERSION) if owner.const_defined?(:VERSION, false)
      owner.const_set(:VERSION, version)
    end
  end
  private_constant :StandIn
end
