# frozen_string_literal: true

# Runs scripts that compare launches in a long run with first ones.
module LongRun
  # `run` begins a long run. `alike` runs its block on a new queue and in such a run, and gives the common outcome.
  WORLD = <<~RUBY
    context, queue, spinner = workbench
    source = "kernel void add(global long *v, int i, float f, long l) { v[get_global_id(0)] += i + (long)f + l; }"
    program = context.create_program_with_source(source).build
    zeros = -> { context.create_buffer(32, flags: OpenCL::Mem::COPY_HOST_PTR, host_ptr: NArray.int(8)) }
    read = ->(on, buffer) { (".".b * 32).tap { on.enqueue_read_buffer(buffer, _1, blocking: true) }.unpack("q*") }
    scratch = zeros.call
    run = ->(on) { 1100.times { program.add(on, 1, scratch, 0, 0.0, 0) } && on.finish }
    alike = lambda do |&block|
      first, later = [:itself.to_proc, run].map do |prepare|
        on, buffer = prepare[context.create_command_queue(queue.device)], zeros.call
        block.call(on, buffer)
        read[on, buffer]
      rescue StandardError => e
        [e.class, e.message]
      end
      same "in a long run", later, first
      first
    end
  RUBY

  def run_on(code) = assert_script(WORLD + code)
end
