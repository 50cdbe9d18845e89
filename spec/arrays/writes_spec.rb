# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Writes" do
  let(:list) { [*0...60] }
  let(:values) { Int32.cast(list).evaluate }

  describe "that overlap their source", :oclgrind do
    { "a small slice" => 10..19, "most of the array" => 1..58 }.each do |name, range|
      it "take one launch for #{name} if each element reads only itself", needs: :device do
        values
        expect(kernels_of { values.tap { _1[range] *= 2 }.evaluate }.size).to eq 1
        expect(values).to hold(Int32, list.map { range.cover?(_1) ? _1 * 2 : _1 })
      end

      it "read all of #{name} first otherwise" do
        values[range] = values[(range.begin - 1)...range.end] + values[range].reverse
        expect(values).to hold(Int32, list.map { range.cover?(_1) ? range.begin + range.end - 1 : _1 })
      end
    end

    it "may read other columns" do
      grid = values.reshape(6, 10).evaluate
      grid[true, 2] = grid[true, 1] + grid[true, 2]
      expect(grid[true, 1..3]).to hold(Int32, Array.new(6) { [(10 * _1) + 1, (20 * _1) + 3, (10 * _1) + 3] })
    end
  end

  describe "to an array that pending results read" do
    it "copy nothing while those are unused", needs: :device do
      values
      launches = kernels_of do
        10.times do |step|
          _unused = values + step
          values[step] = -1
        end
      end
      expect(launches.size).to eq 10
    end

    it "leave each result the values of its own time" do
      results = Array.new(200) do |step|
        (values * 1).tap { values[step % 57, :new] = step }
      end
      expected = Array.new(200) { |step| list.dup.tap { list[step % 57] = step } }
      expect(results.values_at(199, 0, 64, 65, 130).map(&:to_a)).to eq expected.values_at(199, 0, 64, 65, 130)
    end

    it "leave the old values to readers of the written part, of the rest, and of both", :oclgrind do
      readers = [10..19, 30..39, 15..24].map { values[_1] + 0 }
      values[10..19] = 0
      values[Int32[35, 16, 35]] = Int32[1, 2, 3]
      expect(readers.map(&:to_a)).to eq [[*10..19], [*30..39], [*15..24]]
      expect(values[[15, 16, 35]]).to hold(Int32, [0, 2, 3])
    end
  end

  describe "through indexes that repeat" do
    gives(Int32, [1]) { after(Int32.zeros(1)) { _1[Int32[0, 0, 0]] = 1 } }
    gives(Int32, [[8], [8], [8]]) { after(Int32.zeros(3, 1)) { _1[true, [0, 0]] = Int32[7, 8] } }
    gives(Int32, [[3, 4], [0, 0]]) { after(Int32.zeros(2, 2)) { _1[[0, 0], true] = Int32[[1, 2], [3, 4]] } }
    gives(Int32, [9, 2, 3]) { after(Int32[1, 2, 3]) { _1[[0, 0, 1]][Bit[1, 0, 0]] = 9 } }

    it "need no memory in proportion to the array", needs: %i[pocl device] do
      expect(run_script(<<~RUBY, env: { "POCL_MEMORY_LIMIT" => "1" })).to eq "[3, 2, 0]\n"
        bytes = UInt8.zeros(OpenCL::Arrays.device.max_mem_alloc_size / 4 + 16)
        bytes[Int32[0, 1, 0]] = UInt8[1, 2, 3]
        p bytes[0..2].to_a
      RUBY
    end
  end

  describe "under a mask" do
    {
      "an array" => -> { Int32.zeros(64) }, "a wrapped buffer" => -> { Int32.wrap(Arrays.context.create_buffer(256)) }
    }.each do |name, make|
      it "lose no other thread's write to #{name}" do
        masks = Array.new(64) { counting(64).eq(_1).evaluate }
        array = make.call
        5.times do
          array.fill(0)
          Array.new(4) { |first| Thread.new { first.step(63, 4) { array[masks[_1]] = 1 } } }.each(&:join)
          expect(array.to_a).to all(eq(1))
        end
      end
    end
  end
end
