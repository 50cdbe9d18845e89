# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Loops", needs: :device do
  # How many kernels the code needs, in a process of its own.
  def kernel_count(code)
    Dir.mktmpdir do |folder|
      run_script(code, env: { "OPENCL_ARRAYS_DUMP" => folder })
      Dir["#{folder}/*"].flat_map { File.read(_1).scan(/^kernel void \w+\(.*?^}/m) }.uniq.size
    end
  end

  it "gives the values of computing step by step" do
    step = ->(x, y, z) { [x + ((y - x) * 3), y + (x * (28 - z)), (z * 5) + (x * y)] }
    arrays = 300.times.inject([Int32[1, 2], Int32[3, 4], Int32[5, 6]]) { |state, _| step.call(*state) }
    expected = [[1, 3, 5], [2, 4, 6]].map do |start|
      300.times.inject(start) { |state, _| step.call(*state).map { stored(Int32, _1) } }
    end
    expect(arrays.map(&:to_a)).to eq expected.transpose
  end

  it "gives the value of any step that the program has kept" do
    history = [Int32[0, 1]]
    400.times { history << ((history.last * 3) + 1) }
    expected = [0, 1].map { |start| Enumerator.produce(start) { stored(Int32, (_1 * 3) + 1) }.take(401) }.transpose
    expect(history.values_at(400, 7, 130, 131, 299).map(&:to_a)).to eq expected.values_at(400, 7, 130, 131, 299)
  end

  it "has a few kernels for coupled arrays, whatever the number of steps" do
    expect(kernel_count(<<~RUBY)).to be_between(1, 4)
      [100, 37, 251].each do |steps|
        x, y, z = Array.new(3) { SFloat[1, 2, 3] }
        steps.times { x, y, z = x + 0.05 * (y - x), y + 0.005 * (x * (28 - z) - y), z + 0.005 * (x * y - 2.667 * z) }
        x.to_a
      end
    RUBY
  end

  it "has a kernel for each branch, whichever are taken" do
    expect(kernel_count(<<~RUBY)).to eq 2
      coin = Random.new(1)
      walk = SFloat[0, 0, 0]
      stride = SFloat[1, 2, 3]
      [960, 480, 100].each do |steps|
        steps.times { walk = coin.rand < 0.5 ? walk + stride : walk - stride }
        walk.to_a
      end
    RUBY
  end

  it "has a few kernels for branches also when every tenth step is looked at" do
    expect(kernel_count(<<~RUBY)).to be_between(2, 5)
      coin = Random.new(1)
      walk = SFloat[0, 0, 0]
      stride = SFloat[1, 2, 3]
      30.times do
        10.times { walk = coin.rand < 0.5 ? walk + stride : walk - stride }
        walk.to_a
      end
    RUBY
  end

  it "settles on one launch a step when each step is looked at" do
    values = SFloat[1, 2, 3]
    step = lambda do
      values = (values * 0.5) + 1
      values.sum
    end
    4.times { step.call }
    expect(kernels_of { 10.times { step.call } }.size).to eq 10
    expect(values).to hold(SFloat, [1, 2, 3].map { 2 + ((_1 - 2) * (0.5**14)) })
  end

  it "computes a shared operand once" do
    doubled = 100.times.inject(SFloat[1, 3]) { |w, _| w + w }
    expect(doubled).to hold(SFloat, [2.0**100, 3 * (2.0**100)])
  end

  it "takes more arrays than a kernel has arguments" do
    expect(Array.new(600) { Int32[_1, 1].evaluate }.inject(:+)).to hold(Int32, [(0...600).sum, 600])
  end

  it "runs a long chain, and drops it, on the small stack of a Fiber" do
    total = Fiber.new { 5000.times.inject(Int32[0]) { |sum, _| sum + 1 }.to_a.tap { GC.start } }.resume
    expect(total).to eq [5000]
  end
end
