# frozen_string_literal: true

require_relative "matrices"

Pocketfft = Arrays::Pocketfft

RSpec.describe "Pocketfft" do
  include Matrices

  # One element of the transform, by its definition.
  def coefficient(values, frequency)
    values.each_with_index.sum { |value, n| value * Complex.polar(1, -2 * Math::PI * (n * frequency % values.size) / values.size) }
  end

  # The transform of nested Arrays along an axis.
  def dft(values, axis = 0)
    return values.map { dft(_1, axis - 1) } if axis.positive?
    return values.transpose.map { dft(_1) }.transpose if values.first.is_a?(Array)

    values.each_index.map { coefficient(values, _1) }
  end

  def noise(type, *shape)
    complex = [Arrays::SComplex, Arrays::DComplex].include?(type)
    type.cast(random_matrix(1, shape.inject(:*), complex:)).reshape(*shape)
  end

  shared_examples "a precision" do |real, type|
    let(:within) { 20 * real::EPSILON }

    [1, 2, 7, 64, 67, 90, 143].each do |length|
      it "transforms #{length} elements, and back", oclgrind: real == SFloat && [67, 90].include?(length) do
        signal = noise(type, length)
        spectrum = Pocketfft.fft(signal, type:)
        expect(spectrum).to be_a(type).and be_near(dft(signal.to_a), within)
        expect(Pocketfft.ifft(spectrum, type:)).to be_a(type).and be_near(signal, within)
      end
    end

    [8192, 6000, 2053].each do |length|
      it "transforms #{length} elements, which take a GPU several passes" do
        signal = noise(type, length)
        spectrum = Pocketfft.fft(signal, type:)
        frequencies = [0, 1, 77, 1234, length / 2, length - 1]
        expect(spectrum.to_a.values_at(*frequencies)).to be_near(frequencies.map { coefficient(signal.to_a, _1) }, within)
        expect(Pocketfft.ifft(spectrum, type:)).to be_near(signal, within)
      end
    end

    it "transforms along each axis, and along all" do
      signal = noise(type, 7, 17, 2)
      3.times do |axis|
        expect(Pocketfft.fft(signal, axis: axis - 3, type:).flatten).to be_near(dft(signal.to_a, axis).flatten, within)
      end
      spectrum = Pocketfft.fftn(signal, type:)
      expect(spectrum.flatten).to be_near((0..2).inject(signal.to_a) { dft(_1, _2) }.flatten, within)
      expect(Pocketfft.ifftn(spectrum, type:).flatten).to be_near(signal.flatten, within)
    end

    it "transforms long columns", oclgrind: real == SFloat do
      signal = noise(type, 4096, 3)
      expect(Pocketfft.fft(signal, axis: 0, type:)[5, true]).to be_near(signal.to_a.transpose.map { coefficient(_1, 5) }, within)
    end

    it "transforms a matrix that is a view" do
      signal = noise(type, 7, 4).transpose[(0..).step(2), true]
      spectrum = Pocketfft.fft2(signal, type:)
      expect(spectrum).to be_near(dft(dft(signal.to_a), 1), within)
      expect(Pocketfft.ifft2(spectrum, type:)).to be_near(signal, within)
    end

    it "keeps half the transform of real numbers" do
      expect(Pocketfft.rfft(noise(real, 7), type:)).to be_a(type).and be_near(dft(noise(real, 7).to_a).first(4), within)
      signal = noise(real, 64, 2)
      spectra = Pocketfft.rfft(signal, axis: 0, type:)
      expect(spectra).to be_near(dft(signal.to_a).first(33), within)
      expect(Pocketfft.irfft(spectra, axis: 0, type: real)).to be_a(real).and be_near(signal, within)
    end

    it "halves the last axis of a real matrix" do
      [noise(real, 7, 64), noise(real, 7, 2)].each do |signal|
        spectrum = Pocketfft.rfft2(signal, type:)
        expect(spectrum).to be_near(dft(dft(signal.to_a), 1).map { _1[0..(signal.shape[1] / 2)] }, within)
        expect(Pocketfft.rfftn(signal, type:)).to eq spectrum
        expect(Pocketfft.irfft2(spectrum, type:)).to be_a(real).and be_near(signal, within)
        expect(Pocketfft.irfftn(spectrum, type:)).to be_near(signal, within)
      end
    end

    it "convolves" do
      expect(Pocketfft.fftconvolve(Int32[1..6], real[1, -1], type:)).to be_a(real).and be_near(([1] * 6) + [-6], within)
      expect(Pocketfft.fftconvolve(real[[1, 2]], type[[1i], [3]], type:)).to be_a(type).and be_near([[1i, 2i], [3, 6]], within)
    end
  end

  describe("in singles") { it_behaves_like "a precision", SFloat, Arrays::SComplex }
  describe("in doubles") { it_behaves_like "a precision", DFloat, Arrays::DComplex }

  it "transforms enough rows for several threads" do
    impulses = after(SFloat.zeros(4097, 64)) { _1[true, 32] = SFloat.new(4097).seq }
    expect(Pocketfft.fft(impulses, axis: 1, type: SFloat)[true, 3]).to be_near(Array.new(4097, &:-@), 1e-6)
  end

  gives(Arrays::DComplex, [3, -1]) { Pocketfft.fft(SFloat[1, 2]) }
  gives(Arrays::DComplex, [1, 2]) { after(Arrays::DComplex[1, 2]) { Pocketfft.fft(_1.inplace) } }
  gives(Arrays::DComplex, [1]) { after(Arrays::DComplex[1]) { Pocketfft.fft(_1).fill(5) } }
  gives(DFloat, [2.0, 1.0]) { Pocketfft.irfft(Arrays::DComplex[3 + 5i, 1 - 7i]) }
  gives(true) { Pocketfft.fft(DFloat[1, Float::NAN, 3]).isnan.all? }
  raises(ArgumentError, /NArray/) { Pocketfft.fft([1, 2]) }
  raises(ArgumentError, /non-empty/) { Pocketfft.fftn(DFloat[]) }
  raises(ArgumentError, /one-dimensional/) { Pocketfft.fft(DFloat[[1]]) }
  raises(ArgumentError, /two-dimensional/) { Pocketfft.rfft2(DFloat[1]) }
  raises(ArgumentError, /not an axis/) { Pocketfft.fft(DFloat[1], axis: 1) }
  raises(ArgumentError, /type must be/) { Pocketfft.fft(DFloat[1], type: Int32) }
  raises(ArgumentError, /at least 2/) { Pocketfft.irfft(DFloat[1]) }
  raises(ArgumentError, /dimensionality/) { Pocketfft.fftconvolve(DFloat[1], DFloat[[1]]) }
end
