# frozen_string_literal: true

require "fileutils"
require "rubygems/package"
require_relative "support/helper"
require_relative "../rakelib/support/extension"

# Each way of installing gives a gem that works from another directory.
class InstallTest < ProcessTest
  EXAMPLE = File.join(ROOT, "examples/axpy.rb")
  BUILD_SECONDS = 1200

  def setup
    @folder = Dir.mktmpdir
    @home = File.join(@folder, "gems")
    # A debug build takes a fraction of the time. The platform gem's test covers the optimised one.
    @env = { "GEM_HOME" => @home, "GEM_PATH" => [@home, *Gem.path].join(":"), "RUBYLIB" => nil, "RUBYOPT" => nil,
             **Extension::DEBUG }
  end

  def teardown = FileUtils.rm_rf(@folder)

  def tool(name, *args, **options)
    succeed(RbConfig.ruby, File.join(RbConfig::CONFIG["bindir"], RbConfig::CONFIG["ruby_install_name"].sub("ruby", name)),
            *args, env: @env, chdir: @folder, seconds: BUILD_SECONDS, **options)
  end

  def assert_installed_gem_works
    assert_match(/: ok$/, succeed(RbConfig.ruby, EXAMPLE, env: @env, chdir: @folder))
    assert_match(/Platform 0/, succeed(RbConfig.ruby, "#{@home}/bin/opencl-info", env: @env, chdir: @folder))
  end

  def assert_labelled_for_glibc(path)
    assert_match(/-linux-gnu\.gem\z/, path)
    assert_match(/^platform: \w+-linux-gnu$/, succeed("tar -xOf #{path} metadata.gz | gunzip"))
    package = Gem::Package.new(path).tap { _1.extract_files("#{@folder}/unpacked") }
    needed = succeed("objdump", "-p", *Dir["#{@folder}/unpacked/**/*.so"]).scan(/GLIBC_([\d.]+)/).flatten
    assert_equal ["glibc #{needed.max_by { Gem::Version.new(_1) }} or later"], package.spec.requirements
  end

  def test_gem_build_and_install
    tool("gem", "build", "opencl_ruby_ffi.gemspec", "--output", "#{@folder}/built.gem", chdir: ROOT)
    tool("gem", "install", "--norc", "--local", "--no-document", "--bindir", "#{@home}/bin", "built.gem")
    assert_installed_gem_works
    assert_empty Dir["#{@home}/**/target"]
    assert_equal "2", succeed(RbConfig.ruby, "-e", "gem 'opencl_ruby_ffi'; require 'narray_ffi'; print NArray.int(2).size", env: @env)
  end

  def test_a_gemfile_with_a_git_url
    files = Dir.chdir(ROOT) { Gem::Specification.load("opencl_ruby_ffi.gemspec").files } << "opencl_ruby_ffi.gemspec"
    FileUtils.mkdir(source = "#{@folder}/source")
    succeed("cp", "--parents", *files, source, chdir: ROOT)
    succeed("git init -q && git add . && git -c user.name=Test -c user.email=test@example.com commit -qm gem", chdir: source)
    File.write("#{@folder}/Gemfile", %(gem "opencl_ruby_ffi", git: "file://#{source}"\n))
    tool("bundle", "install")
    assert_match(/: ok$/, tool("bundle", "exec", RbConfig.ruby, EXAMPLE))
  end

  def test_the_platform_gem_needs_no_compiler
    succeed(RbConfig.ruby, "-rrake", "-e", "Rake.application.run", "native_gem[#{@folder}/pkg]",
            env: { "RUBIES" => RbConfig.ruby }, chdir: ROOT, seconds: BUILD_SECONDS)
    assert_labelled_for_glibc(*Dir["#{@folder}/pkg/*.gem"])
    @env["PATH"] = @folder
    tool("gem", "install", "--norc", "--local", "--no-document", "--bindir", "#{@home}/bin", *Dir["#{@folder}/pkg/*.gem"])
    # PoCL itself runs the linker for a new kernel.
    File.symlink(`which ld`.chomp, "#{@folder}/ld")
    assert_installed_gem_works
  end
end
