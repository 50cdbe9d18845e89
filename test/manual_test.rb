# frozen_string_literal: true

require_relative "support/helper"

# The examples, and the code in the manual.
class ManualTest < ProcessTest
  Dir[File.join(ROOT, "examples/*.rb")].each do |path|
    define_method("test_example_#{File.basename(path, ".rb")}") do
      Dir.mktmpdir { assert_match(/: ok$/, succeed(*RUBY, path, chdir: _1)) }
    end
  end

  # A page's Ruby blocks run in order, as one program. "value # => literal" is checked.
  Dir[File.join(ROOT, "{README,docs/*}.md")].each do |path|
    code = File.read(path, encoding: "UTF-8").scan(/^```ruby\n(.*?)^```/m).join
    next if code.empty?

    define_method("test_page_#{File.basename(path, ".md")}") do
      checked = code.gsub(/^(\s*)(\S.*?) +# => (.*)$/) { "#{$1}same #{$2.dump}, (#{$2}), (#{$3})" } # rubocop:disable Style/PerlBackrefs
      Dir.mktmpdir do |folder|
        File.write("#{folder}/page.rb", "#{checked}\nputs :done")
        assert_match(/^done$/, succeed(*RUBY, *CASE, "page.rb", chdir: folder))
      end
    end
  end
end
