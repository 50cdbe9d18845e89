# frozen_string_literal: true

venv = "tmp/pyopencl"

file "#{venv}/ready" do |task|
  sh "python3", "-m", "venv", venv
  sh "#{venv}/bin/pip", "install", "--quiet", "pyopencl"
  touch task.name
end

desc "Compare with C, PyOpenCL and, given the path of a copy, opencl_ruby_ffi 1.3.13"
task :bench, [:original] => [:compile, *("#{venv}/ready" unless ENV["PYTHON"])] do |_task, args|
  settings = { "PYTHON" => ENV.fetch("PYTHON", "#{venv}/bin/python"),
               "ORIGINAL" => args[:original] || ENV.fetch("ORIGINAL", nil) }
  sh settings, RbConfig.ruby, "bench/run.rb"
end

desc "Measure memory over long runs, and the delay of interrupts"
task("bench:memory" => :compile) { ruby "-Ilib", "bench/memory.rb" }

{ arrays: "single array expressions", programs: "whole array programs", small: "calls on small arrays",
  solvers: "linear algebra and FFTs" }.each do |name, subject|
  desc "Compare #{subject} with other libraries; bench/#{name}/run.rb lists the settings"
  task("bench:#{name}" => :compile) { ruby "bench/#{name}/run.rb" }
end

desc "Fit Rumale's estimators on Numo and with opencl_ruby_ffi/numo; needs the gems rumale and numo-linalg-alt"
task("bench:rumale" => :compile) { ruby "bench/rumale/run.rb" }
