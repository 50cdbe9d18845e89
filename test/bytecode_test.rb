# frozen_string_literal: true

require "fileutils"
require_relative "support/helper"

# The compiled form of lib/ is used where it is current, and nowhere else.
class BytecodeTest < ProcessTest
  # Prints how many files came compiled, whether the hook is left, and whether the gem works.
  REPORT = <<~RUBY
    compiler, loaded = RubyVM::InstructionSequence, 0
    TracePoint.new(:c_call) { loaded += 1 if _1.method_id == :load_from_binary }.enable { require "opencl_ruby_ffi" }
    print [loaded, compiler.respond_to?(:load_iseq), OpenCL.platforms.any?, OpenCL.const_defined?(:EDITED)].join(" ")
  RUBY

  def setup
    @folder = Dir.mktmpdir
    FileUtils.cp_r("#{ROOT}/lib", @lib = "#{@folder}/bibliothèque")
    succeed(RbConfig.ruby, "-r#{@lib}/opencl_ruby_ffi/support/bytecode", "-e", "OpenCL.const_get(:Bytecode).save")
  end

  def teardown = FileUtils.rm_rf(@folder)

  def report(before = "") = succeed(RbConfig.ruby, "-I", @lib, "-e", before + REPORT).split

  def test_it_is_used_and_an_edited_file_is_not_hidden_by_it
    count, *facts = report
    assert_operator count.to_i, :>, 40
    assert_equal %w[false true false], facts
    File.write("#{@lib}/opencl_ruby_ffi/Pipe.rb", "OpenCL::EDITED = 1\n", mode: "a")
    assert_equal [(count.to_i - 1).to_s, "false", "true", "true"], report
  end

  def test_a_gem_that_has_moved_or_lost_it_loads_from_source
    FileUtils.mv(@lib, @lib = "#{@folder}/moved")
    path = "#{@lib}/opencl_ruby_ffi/bytecode.bin"
    [-> {}, -> { File.truncate(path, 1000) }, -> { File.truncate(path, 0) }, -> { File.delete(path) }].each do |damage|
      damage.call
      assert_equal %w[0 false true false], report
    end
  end

  def test_another_cache_and_coverage_are_left_undisturbed
    assert_equal %w[0 false true false], report("require 'coverage'; Coverage.start\n")
    assert_equal %w[0 true true false], report("def (RubyVM::InstructionSequence).load_iseq(_) = nil\n")
  end
end
