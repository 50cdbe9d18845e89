# frozen_string_literal: true

require "opencl_ruby_ffi"
