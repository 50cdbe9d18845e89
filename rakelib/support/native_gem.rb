# frozen_string_literal: true

require "rubygems/package"
require "tmpdir"
require_relative "extension"

# A gem that holds the extension, built for each of several Rubies.
class NativeGem
  WITHOUT_NARRAY = Gem::Version.new("4.1")

  def initialize(rubies)
    @spec = Gem::Specification.load("opencl_ruby_ffi.gemspec").dup
    @rubies = rubies.reverse.to_h { [Gem::Version.new(Extension.version_of(_1)), _1] }
    @rubies.select! { |version, _| @spec.required_ruby_version.satisfied_by?(version) }
    narray = @spec.dependencies.any? { _1.name == "narray" }
    return if @rubies.any? && @rubies.keys.all? { (_1 < WITHOUT_NARRAY) == narray }

    abort "A gem built with Ruby #{RUBY_VERSION} #{narray ? "depends on" : "omits"} narray, so set RUBIES to Rubies " \
          "from #{narray ? "3.1 to 4.0" : "4.1 on"}."
  end

  def write(folder)
    folder = File.expand_path(folder).tap { FileUtils.mkdir_p(_1) }
    Dir.mktmpdir do |stage|
      fill(stage)
      Dir.chdir(stage) do
        describe
        Gem::Package.build(@spec, true, false, File.join(folder, @spec.file_name))
      end
    end
  end

  private

  def fill(stage)
    @spec.files.grep_v(/\A(ext|Cargo)/).each do |path|
      FileUtils.mkdir_p(File.dirname("#{stage}/#{path}"))
      FileUtils.cp(path, "#{stage}/#{path}", preserve: true)
    end
    @rubies.each { |version, ruby| Extension.build(ruby, "#{stage}/lib/opencl_ruby_ffi/#{version}") }
  end

  def describe
    oldest, newest = @rubies.keys.minmax
    @spec.extensions = []
    @spec.files = Dir.glob("**/*").select { File.file?(_1) }
    @spec.platform = platform
    @spec.required_ruby_version = [">= #{oldest}", "< #{newest.segments[0]}.#{newest.segments[1] + 1}.dev"]
    oldest_glibc&.then { @spec.requirements += ["glibc #{_1} or later"] }
  end

  # RubyGems would install a plain "linux" gem under any C library.
  def platform
    cpu, os, version = Gem::Platform.local.to_a
    Gem::Platform.new([cpu, os, os == "linux" ? version || "gnu" : version])
  end

  # A library names each version of glibc whose symbols it needs.
  def oldest_glibc
    names = Dir["lib/**/#{Extension::LIBRARY}"].flat_map { File.binread(_1).scan(/GLIBC_\K\d+\.\d+/) }
    names.map { Gem::Version.new(_1) }.max
  end
end
