# frozen_string_literal: true

# Makes OpenCL::Arrays stand in for Numo, in the whole process. docs/numo.md is the manual.

# A class keeps its first name, and Numo's classes cannot be taken back from the code that holds them.
earlier = ("opencl_ruby_ffi/arrays" if defined?(OpenCL::Arrays)) || ("Numo" if defined?(Numo::NArray))
if earlier
  raise LoadError, "opencl_ruby_ffi/numo comes too late: #{earlier} has been loaded already. Put its require on the " \
                   "program's first line, or run `ruby -ropencl_ruby_ffi/numo`. In a Gemfile, put " \
                   '`gem "opencl_ruby_ffi", require: "opencl_ruby_ffi/numo"` before the gems that use Numo.'
end

require_relative "numo/names"
require_relative "numo/fork_hook"
require_relative "numo/left_out"
require_relative "numo/require_hook"

$LOAD_PATH.unshift(File.join(__dir__, "numo/features"))
require "numo/narray"
