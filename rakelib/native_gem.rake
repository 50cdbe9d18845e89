# frozen_string_literal: true

desc "Build a precompiled gem into pkg/, for the Rubies in RUBIES (paths separated by ':') or on PATH"
task :native_gem, [:folder] do |_task, args|
  require_relative "support/native_gem"
  on_path = ENV.fetch("PATH").split(":").flat_map { Dir["#{_1}/ruby{,[0-9].[0-9]}"] }
  NativeGem.new(ENV["RUBIES"]&.split(":") || [RbConfig.ruby, *on_path]).write(args.fetch(:folder, "pkg"))
end
