# frozen_string_literal: true

# With METHOD_LOG set to a folder, notes there which of the gem's methods the specs call. `rake coverage` reads it.
if (folder = ENV.fetch("METHOD_LOG", nil))
  seen = Hash.new { |all, owner| all[owner] = {} }.compare_by_identity
  TracePoint.new(:call, :c_call) { seen[_1.defined_class][_1.method_id] = true }.enable(target_thread: nil)
  RSpec.configure do |config|
    config.after(:suite) do
      names = seen.to_a.select(&:first).flat_map do |owner, methods|
        methods.keys.map { "#{Module.instance_method(:to_s).bind_call(owner)} #{_1}" }
      end
      File.write(File.join(folder, Process.pid.to_s), names.grep(/OpenCL|NArray/).join("\n"))
    end
  end
end
