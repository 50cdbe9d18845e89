# frozen_string_literal: true

require_relative "support/extension"

desc "Build a precompiled gem into pkg/, for the Rubies in RUBIES (paths separated by ':') or on PATH"
task :native_gem, [:folder] do |_task, args|
  require "rubygems/package"
  require "tmpdir"
  on_path = ENV.fetch("PATH").split(":").flat_map { Dir["#{_1}/ruby{,[0-9].[0-9]}"] }
  candidates = ENV["RUBIES"]&.split(":") || [RbConfig.ruby, *on_path]
  rubies = candidates.group_by { Gem::Version.new(Extension.version_of(_1)) }
  spec = Gem::Specification.load("opencl_ruby_ffi.gemspec").dup
  rubies.select! { |version, _| spec.required_ruby_version.satisfied_by?(version) }
  folder = File.expand_path(args.fetch(:folder, "pkg")).tap { mkdir_p _1 }

  Dir.mktmpdir do |stage|
    spec.files.grep_v(/\A(ext|Cargo)/).each do |path|
      FileUtils.mkdir_p(File.dirname("#{stage}/#{path}"))
      FileUtils.cp(path, "#{stage}/#{path}", preserve: true)
    end
    rubies.each { |version, (ruby)| Extension.build(ruby, "#{stage}/lib/opencl_ruby_ffi/#{version}") }
    oldest, newest = rubies.keys.minmax
    spec.extensions = []
    spec.files = Dir.glob("**/*", base: stage).select { File.file?("#{stage}/#{_1}") }
    spec.platform = Gem::Platform.local
    spec.required_ruby_version = [">= #{oldest}", "< #{newest.segments[0]}.#{newest.segments[1] + 1}.dev"]
    Dir.chdir(stage) { Gem::Package.build(spec, true, false, File.join(folder, spec.file_name)) }
  end
end
