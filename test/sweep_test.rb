# frozen_string_literal: true

require_relative "support/helper"

# Every public method, with wrong arguments.
class SweepTest < ProcessTest
  def test_wrong_arguments_give_only_clean_exceptions
    text = succeed(*RUBY, File.join(__dir__, "scripts/sweep.rb"), seconds: 600)
    assert_operator text[/^(\d+) calls, 0 unclean$/, 1].to_i, :>, 20_000, text
  end
end
