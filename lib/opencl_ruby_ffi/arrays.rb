# frozen_string_literal: true

require_relative "../opencl_ruby_ffi"

module OpenCL
  # Arrays on an OpenCL device, with the interface of Numo::NArray. Use this module where a program has `Numo`.
  #
  # @example
  #   require "opencl_ruby_ffi/arrays"
  #   x = OpenCL::Arrays::SFloat.new(1000).seq
  #   (x * x + 1).mean
  module Arrays
    # The functions of the Rust extension. They take arguments that the Ruby side has checked and converted.
    module Native; end
    private_constant :Native
  end
end

%w[types queues elements host nested operands ranges axes indexes narray creation filling indexing shapes operators
   math arithmetic reductions statistics sorting bits custom iteration binary marshal joining editing matrices
   text parse percentile].each do |name|
  require_relative "arrays/#{name}"
end

OpenCL.const_get(:Native).load_arrays
