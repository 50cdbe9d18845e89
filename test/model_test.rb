# frozen_string_literal: true

require_relative "support/helper"

# Random programs, checked against a plain Ruby model. SEED chooses the first.
class ModelTest < ProcessTest
  def test_random_programs_agree_with_the_model
    text = succeed(*RUBY, File.join(__dir__, "scripts/model.rb"), ENV.fetch("SEED", "1"), "40")
    assert_operator text[/^40 programs, (\d+) checks$/, 1].to_i, :>, 2000, text
  end
end
