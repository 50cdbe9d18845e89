# frozen_string_literal: true

require_relative "opencl_arithmetic_gen"
