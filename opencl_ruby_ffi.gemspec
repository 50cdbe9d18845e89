# frozen_string_literal: true

Gem::Specification.new do |spec|
  spec.name = "opencl_ruby_ffi"
  spec.version = "1.6.0"
  spec.authors = ["The opencl_ruby_ffi maintainers"]
  spec.license = "BSD-2-Clause"
  spec.summary = "Fast, safe OpenCL for Ruby"
  spec.description = "OpenCL 1.0 to 3.1 for Ruby, with a Rust core and the interface of Brice Videau's " \
                     "opencl_ruby_ffi 1.3, and arrays with Numo's interface that compute on any vendor's GPU."
  spec.required_ruby_version = ">= 3.1"
  spec.metadata["rubygems_mfa_required"] = "true"

  spec.files = Dir.glob(%w[lib/**/*.rb ext/**/*.{rs,toml,cl} Cargo.{toml,lock} sig/**/*.rbs docs/*.md
                           examples/**/*.{rb,cl,h} README.md CHANGELOG.md LICENSE], base: __dir__)
  spec.extensions = ["ext/opencl_rust/extconf.rb"]
  spec.bindir = "exe"
  spec.executables = ["opencl-info"]

  # The extension reads ffi's C structs, so each new minor version must be tried first.
  spec.add_dependency "ffi", ">= 1.15", "< 1.18"
  # Programs get narray through this gem, but Ruby 4.1 cannot build it. The Ruby that builds the package decides.
  if Gem::Version.new(RUBY_VERSION) < Gem::Version.new("4.1") # rubocop:disable Gemspec/RubyVersionGlobalsUsage
    spec.add_dependency "narray", "~> 0.6", ">= 0.6.0.8"
  end
end
