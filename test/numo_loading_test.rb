# frozen_string_literal: true

require "fileutils"
require_relative "support/numo_test_case"

# What opencl_ruby_ffi/numo does to `require`.
class NumoLoadingTest < NumoTestCase
  # An extension that uses a variable of Numo's, as they all do.
  LINKED = "extern unsigned long numo_cDFloat; unsigned long type; void Init_linked(void) { type = numo_cDFloat; }"

  def test_bundler_gives_the_arrays_though_the_gemfile_has_numo
    Dir.mktmpdir do |folder|
      write(folder, "Gemfile" => "gem 'ffi'\ngem 'ours', path: 'ours', require: 'opencl_ruby_ffi/numo'\n" \
                                 "gem 'numo-narray-alt', path: 'real'\ngem 'numo-linalg', path: 'real'",
                    "ours/ours.gemspec" => gemspec("ours"),
                    "real/numo-narray-alt.gemspec" => gemspec("numo-narray-alt"),
                    "real/numo-linalg.gemspec" => "module Numo; module Linalg; VERSION = '1'; end; end\n#{gemspec("numo-linalg")}",
                    "real/lib/numo/narray/alt.rb" => "abort 'the real one was loaded'",
                    "real/lib/numo/linalg.rb" => "abort 'the real one was loaded'")
      code = "require 'bundler'; Bundler.require; p Numo::NArray.alternative?, Numo::Linalg.equal?(OpenCL::Arrays::Linalg)"
      assert_equal %w[true true], without_stand_in(code, chdir: folder, env: { "BUNDLE_GEMFILE" => "Gemfile" }).last(2)
    end
  end

  def test_coming_too_late_raises_and_says_where_the_require_belongs
    ["require 'opencl_ruby_ffi/arrays'", "module Numo; class NArray; end; end"].each do |earlier|
      printed = without_stand_in("#{earlier}; puts failure { require 'opencl_ruby_ffi/numo' }")
      assert_match(/\ALoadError: .*too late.*first line.*Gemfile/, printed.first)
    end
  end

  def test_an_unlisted_extension_that_links_to_numo_is_refused_however_it_is_required
    Dir.mktmpdir do |folder|
      compile_linked(folder, "gems/linked-1/lib/linked")
      write(folder, "specifications/linked-1.gemspec" => gemspec("linked"),
                    "gems/linked-1/lib/relative.rb" => "require_relative 'linked'")
      code = "%w[linked relative linked.so].each { |feature| puts failure { require feature } }"
      printed = with_stand_in(code, env: { "GEM_PATH" => [folder, *Gem.path].join(":") })
      assert_equal 3, printed.grep(%r{\ALoadError: .*/linked.so links to Numo.*rumale-tree.*Leave that gem out}).size, printed
    end
  end

  def test_a_listed_extension_asks_for_the_real_numo
    Dir.mktmpdir do |folder|
      compile_linked(folder, "magro/magro")
      printed = with_stand_in("#{NO_GEMS}$LOAD_PATH << '#{folder}'; puts failure { require 'magro/magro' }")
      assert_match(/\ALoadError: magro needs the gem numo-narray-alt/, printed.first)
    end
  end

  def test_a_real_numo_that_cannot_be_loaded_leaves_the_stand_in_in_place
    Dir.mktmpdir do |folder|
      compile_linked(folder, "magro/magro")
      write(folder, "numo/narray/narray.so" => "damaged")
      code = "$LOAD_PATH.insert(1, '#{folder}')
              2.times { puts failure { require 'magro/magro' } }
              p Numo::DFloat.equal?(OpenCL::Arrays::DFloat)"
      assert_match(%r{\A(LoadError: .*numo/narray/narray.so\n){2}true\z}, with_stand_in(code).join("\n"))
    end
  end

  def test_other_requires_work_as_before
    Dir.mktmpdir do |folder|
      write(folder, "a.rb" => "require_relative 'in/b'", "in/b.rb" => "eval('require_relative %(c)', binding, __FILE__)",
                    "in/c.rb" => "puts :c")
      code = "require 'pathname'; p require(Pathname('#{folder}/a')), require('#{folder}/a'), require('zlib')
              puts failure { require 'absent' }, failure { require 1 }, respond_to?(:require)"
      assert_equal ["c", "true", "false", "true", "LoadError: cannot load such file -- absent",
                    "TypeError: no implicit conversion of Integer into String", "false"], with_stand_in(code)
    end
  end

  private

  def write(folder, files)
    files.each do |name, text|
      FileUtils.mkdir_p(File.dirname("#{folder}/#{name}"))
      File.write("#{folder}/#{name}", text)
    end
  end

  def compile_linked(folder, name)
    write(folder, "#{name}.c" => LINKED)
    succeed("cc", "-shared", "-fPIC", "#{name}.c", "-o", "#{name}.so", chdir: folder)
  end

  def gemspec(name) = "Gem::Specification.new('#{name}', '1') { _1.summary = '#{name}'; _1.authors = ['#{name}'] }"
end
