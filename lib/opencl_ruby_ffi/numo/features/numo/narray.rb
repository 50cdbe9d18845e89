# frozen_string_literal: true

# Stands in for the gem numo-narray. opencl_ruby_ffi/numo has defined all of it.
