# frozen_string_literal: true

require_relative "internal/native"
require_relative "internal/exit"
require_relative "compat/raw"

module OpenCL
  # Finds and opens the OpenCL library. Nothing in it is called yet, so the process may still fork.
  module Loader
    NAMES = ["OpenCL", "libOpenCL.so.1", "/System/Library/Frameworks/OpenCL.framework/OpenCL"].freeze
    ADVICE = "Install an OpenCL loader and a driver: on Debian or Ubuntu, `apt install ocl-icd-libopencl1 " \
             "pocl-opencl-icd` for the CPU, or your GPU vendor's driver."

    class << self
      def open
        chosen = ENV.fetch("LIBOPENCL_SO", "")
        names = chosen.empty? ? NAMES : [chosen, *NAMES]
        found = names.find { loads?(_1) }
        raise "OpenCL implementation not found! Looked for #{names.join(", ")}. #{ADVICE}" unless found

        warn "opencl_ruby_ffi: cannot load LIBOPENCL_SO (#{chosen}); using #{path}" unless ["", found].include?(chosen)
        Native.open(path)
      end

      def path = OpenCL.ffi_libraries.first.name

      def no_platform
        drivers = ENV["OCL_ICD_FILENAMES"] || ENV.fetch("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")
        "#{path} found no driver through #{drivers}. #{ADVICE}"
      end

      private

      def loads?(name)
        OpenCL.ffi_lib(name)
      rescue LoadError
        false
      end
    end
  end
  private_constant :Loader

  Loader.open
  Exit.install
end
