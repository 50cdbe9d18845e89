# frozen_string_literal: true

require "fileutils"
require "rbconfig"

headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir")
library = File.expand_path("../../tmp/exporter/#{RUBY_VERSION}/exporter.so", __dir__)
source = File.expand_path("exporter.c", __dir__)
unless FileUtils.uptodate?(library, [source])
  FileUtils.mkdir_p(File.dirname(library))
  system("cc", "-shared", "-fPIC", *headers.map { "-I#{_1}" }, "-o", library, source, exception: true)
end
require library
