# frozen_string_literal: true

require_relative "support/extension"

desc "Build the extension into lib/"
task :compile do
  Extension.build(RbConfig.ruby, "lib/opencl_ruby_ffi")
end
