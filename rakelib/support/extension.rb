# frozen_string_literal: true

require "fileutils"
require "rbconfig"

# Builds the extension the way `gem install` does, but keeps cargo's work for next time.
module Extension
  EXTCONF = File.expand_path("../../ext/opencl_rust/extconf.rb", __dir__)
  LIBRARY = "opencl_rust.#{RbConfig::CONFIG["DLEXT"]}".freeze
  # Cargo's settings for a build with debug assertions and no optimisation. All such builds share their dependencies.
  DEBUG = { "CARGO_PROFILE_RELEASE_OPT_LEVEL" => "0", "CARGO_PROFILE_RELEASE_DEBUG_ASSERTIONS" => "true",
            "CARGO_PROFILE_RELEASE_LTO" => "off", "CARGO_PROFILE_RELEASE_CODEGEN_UNITS" => "16",
            "CARGO_BUILD_BUILD_DIR" => File.expand_path("../../tmp/build/debug", __dir__) }.freeze

  def self.version_of(ruby) = IO.popen([ruby, "-e", "print RUBY_VERSION"], &:read)[/\d+\.\d+/]

  def self.build(ruby, destination, settings = {})
    work = File.expand_path("../../tmp/build/#{version_of(ruby)}", __dir__)
    FileUtils.mkdir_p([work, destination])
    system(ruby, EXTCONF, chdir: work, exception: true)
    system(settings, "make", "--silent", chdir: work, exception: true)
    FileUtils.mv(File.join(work, LIBRARY), destination)
  end
end
