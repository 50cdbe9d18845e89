# frozen_string_literal: true

require_relative "support/numo_test_case"

# Files that opencl_ruby_ffi/numo exchanges with the real Numo and with Python.
class NumoFilesTest < NumoTestCase
  def test_marshal_works_in_both_directions
    needs("numo/narray")
    arrays = "require 'numo/narray'; #{SHOW}
              arrays = %i[Bit UInt8 Int64 SFloat DComplex].map { Numo.const_get(_1)[[1, 0, 1], [0, 0, 1]] }
              arrays += [arrays[2].transpose, Numo::DFloat.cast(2.5)]\n"
    [[STAND_IN, RUBY], [RUBY, STAND_IN]].each do |writer, reader|
      Dir.mktmpdir do |folder|
        written = lines(writer, "#{arrays}show(*arrays); File.binwrite('dump', Marshal.dump(arrays))", chdir: folder)
        assert_equal written, lines(reader, "#{arrays}show(*Marshal.load(File.binread('dump')))", chdir: folder)
      end
    end
  end

  def test_npy_reads_and_writes_numpys_files
    needs("npy")
    assert_exchange "import numpy; load = numpy.load; save = lambda arrays, name: numpy.savez(name, **arrays)", "npz",
                    "require 'npy'; Npy.save_npz('out.npz', change(Npy.load_npz('in.npz').to_h))"
  end

  def test_safetensors_reads_and_writes_pythons_files
    needs("numo/narray", "safetensors")
    assert_exchange "import numpy; from safetensors.numpy import load_file as load, save_file as save", "safetensors",
                    "require 'safetensors'; file = Safetensors::Numo
                     file.save_file(change(file.load_file('in.safetensors')), 'out.safetensors')"
  end

  private

  # Python writes two matrices, Ruby transposes and doubles them, and Python reads them.
  def assert_exchange(imports, suffix, ruby)
    python = [ENV.fetch("PYTHON", "python3"), "-c"]
    absent("Python cannot run `#{imports}`") unless system(*python, imports, err: File::NULL)
    Dir.mktmpdir do |chdir|
      succeed(*python, "#{imports}\nsave({t: numpy.array([[1, 2, 3], [4, 5, 6]], t) for t in ['f4', 'f8']}, 'in.#{suffix}')", chdir:)
      with_stand_in("def change(arrays) = arrays.transform_values { _1.transpose * 2 }\n#{ruby}", chdir:)
      read = succeed(*python, "#{imports}\nfor _, a in sorted(load('out.#{suffix}').items()): print(a.dtype, a.tolist())", chdir:)
      assert_equal %w[float32 float64].map { "#{_1} [[2.0, 8.0], [4.0, 10.0], [6.0, 12.0]]\n" }.join, read
    end
  end
end
