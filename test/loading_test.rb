# frozen_string_literal: true

require "json"
require_relative "support/helper"
require_relative "../spec/support/recorder_library"

# What happens before there is a device.
class LoadingTest < ProcessTest
  INFO = [*RUBY, File.join(ROOT, "exe/opencl-info")].freeze

  # Hides the system's OpenCL library from FFI's search.
  NO_LIBRARY = "require 'ffi'; FFI::DynamicLibrary.singleton_class.prepend(Module.new {
                  def open(name, *) = name.to_s.include?('OpenCL') ? raise(LoadError, name) : super })"

  def with_no_driver(&) = Dir.mktmpdir { yield({ "OCL_ICD_VENDORS" => _1, "OCL_ICD_FILENAMES" => nil }) }

  def test_no_library_is_a_runtime_error_that_says_what_to_install
    text = succeed(*RUBY, "-e", "#{NO_LIBRARY}; begin; require 'opencl_ruby_ffi'; rescue RuntimeError => e; puts e.message; end")
    assert_match(/OpenCL implementation not found.*libOpenCL.so.1.*apt install/, text)
  end

  def test_narray_ffi_and_the_type_files_need_no_library
    text = succeed(*RUBY, "-e", "#{NO_LIBRARY}; require 'narray_ffi'; require 'opencl_ruby_ffi/opencl_arithmetic_gen'
                                 p ANArray.int(64, 2).to_ptr.size, OpenCL::Int1.new(3)")
    assert_equal "8\n#<OpenCL::Int1: 3>\n", text
  end

  def test_every_require_path_loads_alone_and_without_a_warning
    paths = Dir.glob("{*,opencl_ruby_ffi/{*,amd/*,ext/*,intel/*,khr/*,nv/*}}.rb", base: "#{ROOT}/lib")
    code = "ARGV.each { |path| Process.wait(fork { require path }); $?.success? or abort path }"
    assert_equal "", succeed(*RUBY, "-w", "-rffi", "-e", code, *paths).lines.grep(%r{#{ROOT}/lib}o).join
  end

  def test_a_scalar_class_that_is_given_an_initialize_or_a_new_uses_it
    code = "class OpenCL::Int1; alias plain initialize; def initialize(value) = plain(value + 1); end
            Module.new.tap { OpenCL::Long1.prepend(_1) }.define_method(:initialize) { |value| super(value + 2) }
            OpenCL::Char1.extend(Module.new { def new(value) = super(value + 3) })
            p [OpenCL::Int1, OpenCL::Long1, OpenCL::Char1, OpenCL::Short1].map { _1.new(1).s0 }"
    assert_equal "[2, 3, 4, 1]\n", script(code)
  end

  def test_require_starts_no_driver
    assert_equal "false\n", script("p File.read('/proc/self/maps').include?('libpocl')")
  end

  def test_no_platform_says_what_to_install
    with_no_driver do |env|
      text = script("begin; OpenCL.platforms; rescue OpenCL::Error::PLATFORM_NOT_FOUND_KHR => e; puts e.message; end", env:)
      assert_match(/no driver through #{env["OCL_ICD_VENDORS"]}.*pocl-opencl-icd/, text)
    end
  end

  def test_a_missing_symbol_is_an_invalid_operation
    code = "begin; OpenCL.unload_compiler; rescue OpenCL::Error::INVALID_OPERATION => e; puts e.message; end"
    text = script(code, env: { "LIBOPENCL_SO" => RecorderLibrary.build("clUnloadCompiler") })
    assert_match(/clUnloadCompiler: the OpenCL library does not export it/, text)
  end

  def test_a_bad_libopencl_so_is_reported_and_passed_over
    assert_match(/cannot load LIBOPENCL_SO.*true/m, script("p OpenCL.platforms.any?", env: { "LIBOPENCL_SO" => "/absent.so" }))
  end

  def test_dynamic_extensions_hide_what_the_platform_lacks
    code = "require '#{ROOT}/spec/support/recorder'; Recorder.reset
            OpenCL.platforms.first(3).map { _1.devices.first }.each do |device|
              p [device.respond_to?(:numeric_version), device.respond_to?(:partition_equally_ext),
                 OpenCL.create_context(device).respond_to?(:svm_alloc), device.respond_to?(:name)]
            end"
    assert_equal ["[true, true, true, true]", "[false, false, true, true]", "[false, true, false, true]"],
                 succeed(*RUBY, "-e", code, env: { "DYNAMIC_EXTENSIONS" => "1" }).lines(chomp: true)
  end

  def test_opencl_info_lists_devices
    device = JSON.parse(succeed(*INFO, "--json")).dig("platforms", 0, "devices", 0)
    assert_equal script("print OpenCL.platforms.first.devices.first.name"), device["name"]
    assert_includes succeed(*INFO), "0:0  #{device["name"]}"
  end

  def test_opencl_info_says_what_it_looked_for
    with_no_driver do |env|
      text, status = capture(*INFO, env:)
      assert_match(/libOpenCL.* found no driver through .*apt install/, text)
      refute_predicate status, :success?
    end
  end
end
