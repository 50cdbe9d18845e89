# frozen_string_literal: true

require "minitest/autorun"
require "open3"
require "rbconfig"
require "tmpdir"

# The base of the tests that run whole processes.
class ProcessTest < Minitest::Test
  ROOT = File.expand_path("../..", __dir__)
  RUBY = [RbConfig.ruby, "-I", File.join(ROOT, "lib")].freeze
  CASE = ["-r", File.join(__dir__, "case")].freeze
  # Every process that a test starts inherits this, and so leaves the user's cache alone.
  ENV["OPENCL_ARRAYS_CACHE"] = File.join(ROOT, "tmp/kernels/real")

  # Gives what the command printed, and its status. A command that hangs is killed, and fails the test.
  def capture(*command, env: {}, seconds: 120, **options)
    Open3.popen2e(env, *command, **options) do |input, output, waiter|
      input.close
      yield output, waiter.pid if block_given?
      reader = Thread.new { output.read }
      hung = !waiter.join(seconds) && Process.kill(:KILL, waiter.pid)
      text = reader.value.scrub
      refute hung, "#{command.last} hung:\n#{text}"
      refute_match(/\[BUG\]|panicked at/, text)
      [text, waiter.value]
    end
  end

  def succeed(*command, **options)
    text, status = capture(*command, **options)
    assert_predicate status, :success?, text
    text
  end

  def script(code, **options) = succeed(*RUBY, *CASE, "-e", code, **options)

  # The script must reach its end, and print nothing.
  def assert_script(code, **options) = assert_equal("ok", script("#{code}print :ok", **options))
end
