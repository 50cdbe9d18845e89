# frozen_string_literal: true

require_relative "helper"

RSpec.describe "Arrays as bytes" do
  describe "binary forms" do
    gives([1, 3, 2, 4].pack("s*")) { Int16[[1, 2], [3, 4]].transpose.to_binary }
    gives(Encoding::BINARY) { Int16[1].to_string.encoding }
    gives(SFloat, [1.5, 2]) { SFloat.from_binary("#{[1.5, 2].pack("f*")}x") }
    gives(Int8, [[97], [98]]) { Int8.from_string("abc", [2, 1]) }
    gives(Int8, [97]) { Int8.from_binary("abc", 1) }
    gives(2) { Int8.new(2).store_binary("abc") }
    gives(Int8, [99, 0, 98]) { after(Int8.zeros(3)) { _1[[2, 0]].store_binary("abc", 1) } }
    raises(ArgumentError) { Int16.from_binary("a") }
    raises(ArgumentError) { Int16.from_binary("abcd", [3]) }
    raises(ArgumentError) { Int16.from_binary("abcd", "shape") }
    raises(ArgumentError) { Int16.new(1).store_binary("abcd", 3) }
    raises(ArgumentError) { Int16.new(1).store_binary("abcd", -2) }
    raises(TypeError) { Int16.from_binary(nil) }

    gives(true) { Int32.new(200, 100).seq.transpose.to_binary == [*0...20_000].each_slice(100).to_a.transpose.flatten.pack("l*") }

    it "shares no memory with the String" do
      text = +"abc"
      array = UInt8.from_binary(text)
      text.replace("xyz")
      expect(array).to hold(UInt8, [97, 98, 99])
    end
  end

  describe "bits" do
    gives(["101100001"].pack("b*")) { Bit[0, 1, 0, 1, 1, 0, 0, 0, 0, 1][1..].to_binary }
    gives(Bit, [1, 0, 1, 0, 0, 0, 0, 0]) { Bit.from_binary("\x05") }
    gives(Bit, [[0, 1, 1], [0, 0, 0], [0, 1, 1]]) { Bit.from_binary("\x86\x01", [3, 3]) }
    gives([2, 0.125]) { [Bit.new(9).byte_size, Bit.byte_size] }
    raises(ArgumentError) { Bit.from_binary("\x05", [9]) }
  end

  describe "byte order" do
    gives([1, 258].pack("s>*")) { Int16[1, 258].hton.to_binary }
    gives([1.5].pack("g")) { SFloat[1.5].to_network.to_binary }
    gives([7].pack("Q<")) { UInt64[7].to_vacs.to_binary }
    gives(Int32, [1, 2]) { Int32[1, 2].swap_byte.to_host }
    gives([true, false, true]) { Int32[1].to_swapped.then { [_1.byte_swapped?, _1.host_order?, _1.to_swapped.equal?(_1)] } }
    gives([true, true, false]) { Int32[1].swap_byte.then { [_1[0..].byte_swapped?, _1.dup.byte_swapped?, (_1 + 1).byte_swapped?] } }
    gives([true, false, false]) { Int32[1].to_network.then { [_1.network_order?, _1.vacs_order?, _1.little_endian?] } }
    gives(Int16, [256]) { after(Int16[1]) { _1.inplace.swap_byte } }
    gives(Bit, [1, 0]) { Bit[1, 0].swap_byte }
  end

  describe "Marshal" do
    def reload(object) = Marshal.load(Marshal.dump(object))

    gives(SFloat, [[1, 3], [2, 4]]) { reload(SFloat[[1, 2], [3, 4]].transpose) }
    gives(Bit, [1, 0, 1]) { reload(Bit[1, 0, 1]) }
    gives([[0, 3], []]) { [Int8.zeros(0, 3), Int8.cast(1)].map { reload(_1).shape } }
    gives([[1], false]) { reload(Int16[1].swap_byte).then { [_1.to_a, _1.byte_swapped?] } }

    it "loads what version 1 of the format wrote" do
      stored = "\x04\b[\aU:\x1AOpenCL::Arrays::Int16[\ti\x06[\ai\ai\x06i\x00\"\t\x01\x00\xFE\xFF" \
               "U:\x18OpenCL::Arrays::Bit[\ti\x06[\x06i\bi\x00\"\x06\x05"
      numbers, bits = Marshal.load(stored.b) # rubocop:disable Security/MarshalLoad
      expect(numbers).to hold(Int16, [[1], [-2]])
      expect(bits).to hold(Bit, [1, 0, 1])
    end

    it "loads what 1.5.0 wrote of floats, of swapped bytes, and of arrays with no dimensions or no elements" do
      stored = "\x04\b[\tU:\eOpenCL::Arrays::DFloat[\ti\x06[\ai\ai\x06i\x00" \
               "\"\x15\x00\x00\x00\x00\x00\x00\xF8?\x00\x00\x00\x00\x00\x00\x00\xC0" \
               "U:\x1AOpenCL::Arrays::Int16[\ti\x06[\x06i\x06i\x06\"\a\x01\x02" \
               "U:\eOpenCL::Arrays::UInt64[\ti\x06[\x00i\x00\"\r\x00\x00\x00\x00\x00\x00\x00\x80" \
               "U:\eOpenCL::Arrays::SFloat[\ti\x06[\ai\x00i\ai\x00\"\x00"
      loaded = Marshal.load(stored.b) # rubocop:disable Security/MarshalLoad
      expect(loaded.map { [_1.class, _1.shape, _1.to_a.flatten] })
        .to eq [[DFloat, [2, 1], [1.5, -2]], [Int16, [1], [258]], [UInt64, [], [2**63]], [SFloat, [0, 2], []]]
    end

    [nil, [], [1, [2], 0], [1, [2], 0, "abc"], [1, [2], 0, "abcde"], [1, 2, 0, "abcd"], [1, [-2, -1], 0, "abcd"],
     [1, [2.0], 0, "abcd"], [1, [2**62, 4], 0, ""], [1, [2], 7, "abcd"], [1, [2], 0, [1, 2]]].each do |data|
      it "refuses #{data.inspect}, and leaves the array as it was" do
        array = Int16[5, 6, 7]
        expect { array.marshal_load(data) }.to raise_error(ArgumentError, /damaged/)
        expect(array).to hold(Int16, [5, 6, 7])
      end
    end

    raises(ArgumentError, /version 2/) { Int16[5].marshal_load([2, [1], 0, "ab"]) }
  end
end
