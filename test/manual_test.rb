# frozen_string_literal: true

require_relative "support/helper"

# The examples, and the code in the manual. None may need narray, unless it says so.
#
# A page's Ruby blocks run in order, as one program, in which "value # => literal" is checked.
# - A block whose first line is a comment with only a file's name is saved under that name instead.
# - A block that starts with "# Needs <library>" is left out where that library is not installed.
# - In a console block, the commands are run, and must print each other line up to its "...".
class ManualTest < ProcessTest
  FILE_NAME = %r{\A(?:#|//) (\w+\.(?:rb|cl|h))$}
  SAME = 'def same(what, got, want) = got == want || abort([what, "gave", got.inspect].join(" "))'
  NO_NARRAY = 'at_exit { abort "narray was loaded" if Object.const_defined?(:NArray, false) }'

  Dir[File.join(ROOT, "examples/*.rb")].each do |path|
    define_method("test_example_#{File.basename(path, ".rb")}") do
      Dir.mktmpdir { assert_match(/\A.*: ok\n\z/, succeed(*RUBY, "-e", NO_NARRAY, "-e", "load #{path.dump}", chdir: _1)) }
    end
  end

  Dir[File.join(ROOT, "{README,docs/*}.md")].each do |path|
    fenced = File.read(path, encoding: "UTF-8").scan(/^```(\w+)\n(.*?)^```/m)
    files, blocks = fenced.partition { |_, text| text.match?(FILE_NAME) }
    code, console = %w[ruby console].map { |language| blocks.filter_map { |kind, text| text if kind == language } }
    name = File.basename(path, ".md")
    define_method("test_page_#{name}") { with(files) { run_page(code, _1) } } if code.any?
    next unless console.join.include?("$ oclgrind")

    define_method("test_console_of_#{name}") do
      skip "Oclgrind is not installed" unless system("oclgrind", "--version", out: File::NULL)
      with(files) { |folder| console.each { run_console(_1, folder) } }
    end
  end

  private

  def with(files)
    Dir.mktmpdir do |folder|
      files.each { |_, text| File.write(File.join(folder, text[FILE_NAME, 1]), text) }
      yield folder
    end
  end

  def run_page(blocks, folder)
    code = blocks.select { |block| block[/\A# Needs (\S+)$/, 1].then { _1.nil? || installed?(_1) } }.join
    checked = code.gsub(/^(\s*)(\S.*?) +# => (.*)$/) { "#{$1}same #{$2.dump}, (#{$2}), (#{$3})" } # rubocop:disable Style/PerlBackrefs
    guard = code.include?("# Needs narray") ? "" : NO_NARRAY
    File.write("#{folder}/page.rb", [SAME, guard, checked, "puts :done"].join("\n"))
    output = succeed(*RUBY, "page.rb", chdir: folder)
    assert_match(/^done$/, output)
    refute_match(/^page\.rb:\d+: warning/, output)
  end

  def installed?(library) = system(*RUBY, "-e", "require #{library.dump}", err: File::NULL)

  def run_console(block, folder)
    commands, expected = block.lines(chomp: true).partition { _1.start_with?("$ ") }
    env = { "PATH" => [File.dirname(RbConfig.ruby), ENV.fetch("PATH")].join(":"), "OPENCL_DEVICE" => nil,
            "RUBYLIB" => [File.join(ROOT, "lib"), *ENV.fetch("RUBYLIB", nil)].join(":") }
    output = succeed("sh", "-ec", commands.map { _1.delete_prefix("$ ") }.join("\n"), env:, chdir: folder)
    return assert_equal(expected, output.lines(chomp: true)) if expected.none? { _1.end_with?("...") }

    expected.each { assert_includes output, _1.delete_suffix("...") }
  end
end
