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
    autoload :Linalg, File.join(__dir__, "arrays/linalg")
    autoload :Pocketfft, File.join(__dir__, "arrays/pocketfft")
  end
end

# The order does not matter: a file that needs another while it loads requires that one itself.
require_relative "arrays/arithmetic"
require_relative "arrays/arranging"
require_relative "arrays/binary"
require_relative "arrays/bincount"
require_relative "arrays/bits"
require_relative "arrays/choosing"
require_relative "arrays/complex"
require_relative "arrays/creation"
require_relative "arrays/editing"
require_relative "arrays/filling"
require_relative "arrays/halves"
require_relative "arrays/indexing"
require_relative "arrays/iteration"
require_relative "arrays/joining"
require_relative "arrays/marshal"
require_relative "arrays/math"
require_relative "arrays/matrices"
require_relative "arrays/narray"
require_relative "arrays/numpy_names"
require_relative "arrays/opencl_c"
require_relative "arrays/operators"
require_relative "arrays/parse"
require_relative "arrays/percentile"
require_relative "arrays/queues"
require_relative "arrays/random"
require_relative "arrays/scans"
require_relative "arrays/searching"
require_relative "arrays/shapes"
require_relative "arrays/sorting"
require_relative "arrays/statistics"
require_relative "arrays/text"
require_relative "arrays/types"

require_relative "arrays/internal/axes"
require_relative "arrays/internal/borders"
require_relative "arrays/internal/elements"
require_relative "arrays/internal/foreign_arrays"
require_relative "arrays/internal/formatter"
require_relative "arrays/internal/generator"
require_relative "arrays/internal/histogram"
require_relative "arrays/internal/index_parser"
require_relative "arrays/internal/nested_list"
require_relative "arrays/internal/number_parser"
require_relative "arrays/internal/operands"
require_relative "arrays/internal/percentiles"
require_relative "arrays/internal/real_numo"
require_relative "arrays/internal/scatter_sum"
require_relative "arrays/internal/selection"
require_relative "arrays/internal/sequences"
require_relative "arrays/internal/sorted_runs"
require_relative "arrays/internal/sorted_search"
require_relative "arrays/internal/table_parser"
require_relative "arrays/internal/text_table"
require_relative "arrays/internal/top_k"
