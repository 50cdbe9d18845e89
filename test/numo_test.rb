# frozen_string_literal: true

require_relative "support/numo_test_case"

# opencl_ruby_ffi/numo, as far as it needs none of the gems that it stands in for.
class NumoTest < NumoTestCase
  FEATURES = %w[numo/narray numo/narray/alt numo/linalg numo/linalg/autoloader numo/pocketfft].freeze

  def test_the_classes_are_those_of_the_arrays_under_numos_names
    code = "types = [OpenCL::Arrays::NArray, *OpenCL::Arrays::NArray.subclasses]
            p types.reject { _1.name.start_with?('Numo::') && Object.const_get(_1.name).equal?(_1) }
            p Numo::DFloat.equal?(OpenCL::Arrays::DFloat), Numo::Float32, Numo::Complex64, Numo::NMath
            p Numo::NArray::ShapeError, Numo::UInt8[1, 2], Numo::NMath.sqrt(Numo::SFloat[4]).to_numo"
    assert_equal ["[]", "true", "Numo::SFloat", "Numo::DComplex", "Numo::NMath", "Numo::NArray::ShapeError",
                  "Numo::UInt8#shape=[2]", "[1, 2]", "Numo::SFloat#shape=[1]", "[2]"], with_stand_in(code)
  end

  def test_numos_require_paths_give_the_arrays_where_no_gem_is_installed
    code = "#{NO_GEMS}#{FEATURES}.each { require _1 }
            p Numo::Linalg.equal?(OpenCL::Arrays::Linalg), Numo::Pocketfft.equal?(OpenCL::Arrays::Pocketfft)
            p Numo::Linalg.solve(Numo::DFloat[[2, 0], [0, 4]], Numo::DFloat[2, 2]).to_a
            p Numo::Pocketfft.rfft(Numo::DFloat[1, 1]).real.to_a"
    assert_equal ["true", "true", "[1.0, 0.5]", "[2.0, 0.0]"], with_stand_in(code)
  end

  # Rumale chooses its solvers by this.
  def test_linalg_is_defined_only_once_it_is_required
    assert_equal ["nil", '"constant"'], with_stand_in("p defined?(Numo::Linalg); require 'numo/linalg'; p defined?(Numo::Linalg)")
  end

  def test_the_versions_are_those_that_dependents_ask_for
    code = "def meets?(version, *wanted) = Gem::Requirement.new(wanted).satisfied_by?(Gem::Version.new(version))
            p Numo::NArray::VERSION >= '0.9.1'
            #{FEATURES}.each { require _1 }
            p meets?(Numo::NArray::VERSION, '>= 0.10', '< 0.11'), Numo::NArray.alternative?, Numo::NArray::ALTERNATIVE
            p Numo::Linalg::VERSION >= '0.1.4', meets?(Numo::Pocketfft::VERSION, '>= 0.4')"
    assert_equal ["true"] * 6, with_stand_in(code)
  end

  def test_marshal_names_numos_types_and_loads_what_version_1_5_wrote
    body = "[\ti\x06[\x06i\ai\x00\"\a\x01\x02"
    code = "print Marshal.dump(Numo::UInt8[1, 2]).dump, %(\\n)
            p Marshal.load(#{"\x04\bU:\x1AOpenCL::Arrays::UInt8#{body}".dump}).to_a"
    assert_equal ["\x04\bU:\x10Numo::UInt8#{body}".dump, "[1, 2]"], with_stand_in(code)
  end

  def test_robject_and_struct_can_be_named_but_not_used
    code = "p Numo::RObject < Numo::NArray, Numo::Struct === Numo::Int32[1]
            puts failure { Numo::RObject.new(2) }, failure { Numo::RObject['a'] }, failure { Numo::Int32[1].cast_to(Numo::RObject) }
            puts failure { Marshal.load(#{"\x04\bU:\x12Numo::RObject[\x00".dump}) }, failure { Numo::Struct.new { int8 :x } }"
    named, other, *refusals = with_stand_in(code)
    assert_equal %w[true false], [named, other]
    assert_equal (["Numo::RObject"] * 4) + ["Numo::Struct"], refusals.map { _1[/\ATypeError: (\S+) .*hold numbers/, 1] }
  end

  def test_a_function_that_is_left_to_a_missing_gem_names_that_gem
    code = "#{NO_GEMS}require 'numo/linalg'
            puts failure { Numo::Linalg.schur(Numo::DFloat[[1]]) }, failure { Numo::Linalg::Lapack }, failure { Numo::Linalg::Other }"
    function, constant, unknown = with_stand_in(code)
    assert_match(/\ALoadError: Numo::Linalg.schur needs the gem numo-linalg-alt/, function)
    assert_match(/\ALoadError: Numo::Linalg::Lapack needs the gem numo-linalg-alt/, constant)
    assert_match(/\ANameError/, unknown)
  end

  def test_a_forked_child_can_read_what_the_device_computed
    code = "doubled = Numo::Int32.new(300, 300).seq * 2
            rows = (doubled + 1)[doubled[true, 0].gt(0).where, true]
            unfilled = Numo::Int32.new(100_000)
            p doubled.on_device?
            Process.wait(fork { p doubled[299, 299], rows[0, 0], doubled.max })
            p $?.success?, doubled.on_device?, unfilled.size"
    assert_equal %w[true 179998 601 179998 true true 100000], with_stand_in(code)
  end

  def test_a_fork_does_not_start_the_driver
    code = "zeros = Numo::SFloat.zeros(100_000); Process.wait(fork { p((zeros + Numo::SFloat.new(100_000).seq).on_device?) })"
    assert_equal ["true"], with_stand_in(code)
  end

  def test_a_transfer_does_not_take_the_arrays_for_numos_host_memory
    code = "queue = OpenCL::Arrays.queue
            puts failure { queue.enqueue_write_buffer(queue.context.create_buffer(4), Numo::Int32[1]) }"
    assert_match(/\ATypeError: /, with_stand_in(code).first)
  end
end
