# frozen_string_literal: true

require_relative "support/helper"

# Programs in the style of real users, and careless ones that crashed or hung 1.3.13.
class CasesTest < ProcessTest
  Dir[File.join(__dir__, "cases/*/*.rb")].each do |path|
    settings = { "" => {} }
    settings["_with_dynamic_extensions"] = { "DYNAMIC_EXTENSIONS" => "1" } if path.include?("/programs/")
    settings.each do |suffix, env|
      define_method("test_#{File.basename(path, ".rb")}#{suffix}") { assert_match(/^ok$/, succeed(*RUBY, path, env:)) }
    end
  end
end
