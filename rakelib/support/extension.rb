# frozen_string_literal: true

require "fileutils"
require "rbconfig"

# Builds the extension the way `gem install` does, but keeps cargo's work for next time.
module Extension
  EXTCONF = File.expand_path("../../ext/opencl_rust/extconf.rb", __dir__)
  LIBRARY = "opencl_rust.#{RbConfig::CONFIG["DLEXT"]}".freeze

  def self.version_of(ruby) = IO.popen([ruby, "-e", "print RUBY_VERSION"], &:read)[/\d+\.\d+/]

  def self.build(ruby, destination)
    work = File.expand_path("../../tmp/build/#{version_of(ruby)}", __dir__)
    FileUtils.mkdir_p([work, destination])
    system(ruby, EXTCONF, chdir: work, exception: true)
    system("make", "--silent", chdir: work, exception: true)
    FileUtils.mv(File.join(work, LIBRARY), destination)
  end
end
