# frozen_string_literal: true

require_relative "support/helper"

# Every public method, with wrong arguments.
class SweepTest < ProcessTest
  %w[binding arrays].each do |part|
    define_method("test_wrong_arguments_to_the_#{part}_give_only_clean_exceptions") do
      text = succeed(*RUBY, File.join(__dir__, "scripts/sweep.rb"), part, seconds: 600)
      assert_operator text[/^(\d+) calls, 0 unclean$/, 1].to_i, :>, 20_000, text
    end
  end
end
