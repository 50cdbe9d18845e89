# frozen_string_literal: true

# Calls every public method with wrong arguments, and lists the calls that end in anything but a result or a clean
# exception. SEED picks the random calls; VERBOSE names each call first, to find one that crashes.
require_relative "../support/case"
require_relative "sweep_world"

# The sweep.
class Sweep
  OPTIONS = %i[size offset flags properties host_ptr event_wait_list origin region row_pitch slice_pitch input_row_pitch
               src_origin dst_origin src_offset dst_offset src_row_pitch dst_slice_pitch host_origin pattern_size
               local_work_size global_work_offset options device_list input_headers user_data alignment sizes args
               mem_list addressing_mode normalized_coords lod_min miplevel].freeze
  # These end the objects that the sweep goes on using, take a C address on trust, or are FFI's and Ruby's own.
  SKIPPED = /\A(release|free|cl[A-Z].*|autorelease=|method_missing|trace|.*extension_function.*)\z/

  def initialize
    @random = Random.new(Integer(ENV.fetch("SEED", 1)))
    @world = SweepWorld.new
    @wrong = @world.wrong_values
    @calls = 0
    @unclean = {}
  end

  def run
    @world.receivers.each do |receiver|
      methods_of(receiver).each { |name| attempts(receiver, name).each { attempt(receiver, name, _1) } }
    end
    must_still_work(@world.queue)
    puts @unclean.values, "#{@calls} calls, #{@unclean.size} unclean"
    @unclean.empty?
  end

  private

  def methods_of(receiver)
    own = (receiver.public_methods - Object.methods).select { ours?(receiver.method(_1)) }
    (own.grep_v(SKIPPED) + @world.extra_methods(receiver)).sort
  end

  def ours?(method) = (method.source_location&.first || method.owner.to_s).match?(/opencl_ruby_ffi|narray_ffi|OpenCL/)

  # Right arguments with one made wrong, then with one wrong option, then any at random.
  def attempts(receiver, name)
    right = @world.right_arguments(receiver, name)
    spoiled = right.each_index.flat_map { |at| @wrong.map { |value| right.dup.tap { _1[at] = value } } }
    options = right.last.is_a?(Hash) ? OPTIONS.product(@wrong).map { [*right[0..-2], right.last.merge([_1].to_h)] } : []
    options = options.sample(12, random: @random) if name.match?(/build|compile|link/)
    [right, *spoiled, *options, *Array.new(40) { Array.new(@random.rand(5)) { @wrong.sample(random: @random) } }]
  end

  def attempt(receiver, name, args)
    @calls += 1
    warn describe(receiver, name, args) if ENV["VERBOSE"]
    @world.tidy(receiver.public_send(name, *args) { nil })
  rescue StandardError, NoMemoryError, SystemStackError => e
    clean = e.is_a?(StandardError) && !e.is_a?(NameError) && !e.message.b.include?("a bug in")
    @unclean[[name, e.class]] ||= "#{describe(receiver, name, args)}: #{e.class}: #{e.message[0, 100]}" unless clean
  end

  def describe(receiver, name, args) = "#{receiver.is_a?(Module) ? receiver : receiver.class}.#{name}(#{args.inspect[1..-2][0, 200]})"
end

exit Sweep.new.run
