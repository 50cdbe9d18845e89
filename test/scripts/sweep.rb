# frozen_string_literal: true

# Calls every public method with wrong arguments, and lists the calls that end in anything but a result or a clean
# exception. The argument is "binding" or "arrays". SEED picks the random calls, ONLY is a pattern for the methods'
# names, and VERBOSE names each call first, to find one that crashes.
require_relative "../support/case"

# The sweep.
class Sweep
  def initialize(world)
    @random = Random.new(Integer(ENV.fetch("SEED", 1)))
    @world = world
    @wrong = world.wrong_values
    @calls = 0
    @unclean = {}
  end

  def run
    @world.receivers.each do |receiver|
      methods_of(receiver).each { |name| attempts(receiver, name).each { attempt(receiver, name, _1) } }
    end
    @world.check
    puts @unclean.values, "#{@calls} calls, #{@unclean.size} unclean"
    @unclean.empty?
  end

  private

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
  rescue StandardError, NoMemoryError, SystemStackError => e
    clean = e.is_a?(StandardError) && !e.is_a?(NameError) && !e.message.b.include?("a bug in")
    @unclean[[name, e.class]] ||= "#{describe(receiver, name, args)}: #{e.class}: #{e.message[0, 100]}" unless clean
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
