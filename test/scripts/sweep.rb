# frozen_string_literal: true

# Calls every public method with wrong arguments, and lists the calls that end in anything but a result or a clean
# exception. The argument is "binding" or "arrays". SEED picks the random calls, ONLY is a pattern for the methods'
# names, and VERBOSE names each call first, to find one that crashes.
require "set"
require_relative "../support/case"

$stdout.sync = true

# The sweep.
class Sweep
  # A call has not ended. Code that rescues its own errors must not rescue this.
  Hang = Class.new(Exception) # rubocop:disable Lint/InheritException
  MAX_SECONDS = Integer(ENV.fetch("CALL_SECONDS", 30))

  def initialize(world)
    @random = Random.new(Integer(ENV.fetch("SEED", 1)))
    @world = world
    @wrong = world.wrong_values
    @calls = 0
    @unclean = Set.new
  end

  def run
    Thread.new { watch }
    @world.receivers.each do |receiver|
      methods_of(receiver).each { |name| attempts(receiver, name).each { attempt(receiver, name, _1) } }
    end
    @world.check
    puts "#{@calls} calls, #{@unclean.size} unclean"
    @unclean.empty?
  end

  private

  def watch
    loop do
      before = @calls
      sleep MAX_SECONDS
      Thread.main.raise(Hang, "no end after #{MAX_SECONDS} seconds") if @calls == before
    end
  end

  def methods_of(receiver)
    own = (receiver.public_methods - Object.methods).select { ours?(receiver.method(_1)) }
    (own.grep_v(@world.class::SKIPPED) + @world.extra_methods(receiver)).grep(/#{ENV.fetch("ONLY", "")}/).sort
  end

  def ours?(method) = (method.source_location&.first || method.owner.to_s).match?(/opencl_ruby_ffi|narray_ffi|OpenCL/)

  # Right arguments with one made wrong, then with one wrong option, then any at random.
  def attempts(receiver, name)
    right = @world.right_arguments(receiver, name)
    spoiled = right.each_index.flat_map { |at| @wrong.map { |value| right.dup.tap { _1[at] = value } } }
    options = @world.with_wrong_options(receiver, name, right, @wrong)
    options = options.sample(12, random: @random) if name.match?(/build|compile|link/)
    [right, *spoiled, *options, *Array.new(40) { Array.new(@random.rand(5)) { @wrong.sample(random: @random) } }]
  end

  def attempt(receiver, name, args)
    @calls += 1
    warn describe(receiver, name, args) if ENV["VERBOSE"]
    @world.call(receiver, name, args)
  rescue StandardError, NoMemoryError, SystemStackError, Hang => e
    clean = e.is_a?(StandardError) && !e.is_a?(NameError) && !e.message.b.include?("a bug in")
    return if clean || !@unclean.add?([name, e.class])

    puts "#{describe(receiver, name, args)}: #{e.class}: #{e.message[0, 100].lines.first}"
  end

  def describe(receiver, name, args) = "#{@world.title(receiver)}.#{name}(#{args.map { @world.title(_1) }.join(", ")[0, 200]})"
end

if ARGV.first == "arrays"
  require_relative "sweep_arrays"
  exit Sweep.new(SweepArrays.new).run
else
  require_relative "sweep_world"
  exit Sweep.new(SweepWorld.new).run
end
