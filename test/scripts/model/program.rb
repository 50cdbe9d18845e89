# frozen_string_literal: true

%w[memory schedule commands waits lifetimes checks].each { require_relative _1 }

module Model
  # One random program. Its steps depend on the seed alone.
  class Program
    include Commands
    include Waits
    include Lifetimes
    include Checks

    LENGTH = 150
    # Each step, as many times as it is likely.
    STEPS = { write: 8, read: 10, copy: 3, fill: 2, launch: 8, map: 3, callback: 2,
              new_gate: 3, open_gate: 2, finish: 2, wait: 5, interrupt_wait: 1, interrupt_read: 1, fail_gate: 1,
              drop_queue: 1, drop_buffer: 2, drop_host: 3, drop_backing: 1, collect: 1,
              check_host: 8, change_string: 3, refusal: 1 }.flat_map { |step, times| [step] * times }.freeze

    attr_reader :log

    def initialize(seed, context, kernels)
      @random = Random.new(seed)
      @context = context
      @kernels = kernels
      @log, @queues, @released, @buffers, @hosts, @gates, @copies = Array.new(7) { [] }
      @names = @checks = @callbacks_due = 0
      @called = Thread::Queue.new
    end

    # Gives the number of checks that it made.
    def run
      { new_queue: 3, new_buffer: 5, new_host: 6 }.each { |step, times| times.times { public_send(step) } }
      LENGTH.times { public_send(pick(STEPS)) }
      drain
      @hosts.each { check_host(_1) }
      @copies.each { |name, copy, bytes| same "a copy of #{name}", copy.bytes, bytes }
      @callbacks_due.times { same "a callback's status", @called.pop, OpenCL::COMPLETE }
      same "callbacks that came twice", @called.size, 0
      @checks
    end

    private

    def drain
      @buffers.each { map(_1) }
      open_gate until @gates.empty?
      @released.flat_map(&:commands).each { wait(_1) unless _1.done? }
      @queues.each { finish(_1) }
    end

    def pick(list) = list.sample(random: @random)
    def chance(one_in) = @random.rand(one_in).zero?
    def word = @random.rand(1 << 32)
    def name(kind) = "#{kind} #{@names += 1}"

    def note(text)
      puts text if ENV["VERBOSE"]
      @log << text
    end
  end
end
