# frozen_string_literal: true

require_relative "array_texts"
require_relative "signature_surface"

# The methods and constants that the arrays define from tables, described for the signatures and the reference.
module ArrayTables
  Arrays = OpenCL::Arrays
  # `parameters` are as YARD lists them.
  Row = Struct.new(:owner, :scope, :name, :parameters, :signature, :text)

  AXES = [["*axes"], ["axis:", "nil"], ["keepdims:", "false"]].freeze
  AXES_TYPES = "*axis axes, ?axis: axes, ?keepdims: boolish"
  AXES_TAGS = <<~TAGS.chomp
    @param axes [Array<Integer, Range>] the axes to work along, negative from the last; by default, all
    @param axis [Integer, Range, Array, nil] the same, as a keyword
    @param keepdims [Boolean] whether the axes stay in the result, at length one
  TAGS
  REDUCTION = [*AXES, ["nan:", "false"]].freeze
  REDUCTION_TYPES = "#{AXES_TYPES}, ?nan: boolish".freeze
  REDUCTION_TAGS = <<~TAGS.chomp
    #{AXES_TAGS}
    @param nan [Boolean] whether sums and means leave NaN out, and whether extremes and the median are NaN if there is one
    @return [Numeric, NArray] a number, if no axis remains
  TAGS
  DDOF_TAG = "@param ddof [Numeric] what to take from the number of elements before dividing by it"
  # Table of ArrayTexts => the parameters, the signature, and the words around the table's text.
  FORMS = {
    UNARY: [[], "() -> NArray", "For each element, %s.\n@return [NArray]"],
    UNARY_TESTS: [[], "() -> Bit", "Whether each element is %s.\n@return [Bit]"],
    BINARY: [[["other"]], "(operand other) -> NArray", "For each pair of elements, %s.\n@return [NArray]"],
    BINARY_TESTS: [[["other"]], "(operand other) -> Bit", "Whether each element is %s the other's.\n@return [Bit]"],
    REDUCTIONS: [REDUCTION, "(#{REDUCTION_TYPES}) -> untyped", "%s.\n#{REDUCTION_TAGS}"],
    VARIANCES: [[*REDUCTION, ["ddof:", "1"]], "(#{REDUCTION_TYPES}, ?ddof: number) -> untyped",
                "%s.\n#{DDOF_TAG}\n#{REDUCTION_TAGS}"],
    PRODUCT_SUMS: [[["other"], *REDUCTION], "(operand other, #{REDUCTION_TYPES}) -> untyped", "%s.\n#{REDUCTION_TAGS}"],
    COUNTS: [AXES, "(#{AXES_TYPES}) -> untyped", "%s.\n#{AXES_TAGS}\n@return [Integer, Int64]"],
    BIT_TESTS: [AXES, "(#{AXES_TYPES}) -> (bool | Bit)",
                "%s.\n#{AXES_TAGS}\n@return [Boolean, Bit] an array if an argument is given"]
  }.freeze

  class << self
    def rows = tabled + math_modules.flat_map { functions(_1) }

    def element_types = Surface.below(Arrays::NArray)

    # Scope => the private modules that a type gets methods from.
    def mixins(type)
      { instance: type, class: type.singleton_class }.transform_values { _1.included_modules & Surface.owners }
    end

    # Pairs of the first line of a declaration in RBS, and its members.
    def declarations
      element_types.map { ["class #{short(_1)} < NArray", members(_1)] } +
        rows.group_by(&:owner).map do |owner, methods|
          ["#{owner.class.name.downcase} #{short(owner)}",
           methods.map { "def #{"self." if _1.scope == :class}#{_1.name}: #{_1.signature}" }]
        end
    end

    private

    def math_modules = [Arrays::NMath, *Arrays::NMath::DISPATCH.values.uniq]

    def short(type) = type.name.delete_prefix("#{Arrays}::")

    def members(type)
      mixins(type).flat_map { |scope, all| all.map { "#{scope == :class ? "extend" : "include"} #{short(_1)}" } } +
        Surface.constants(type).filter_map { |name, value| "#{name}: ::Float" if value.is_a?(Float) } +
        ["UPCAST: Hash[Class, Class]"]
    end

    def tabled
      FORMS.flat_map do |table, (parameters, signature, words)|
        ArrayTexts.const_get(table).flat_map do |owner, methods|
          methods.map do |name, text|
            Row.new(Arrays.const_get(owner), :instance, name, parameters, signature, format(words, text))
          end
        end
      end
    end

    # The modules of the complex types have only some of the functions.
    def functions(owner)
      rows = { UNARY_FUNCTIONS: %w[x], BINARY_FUNCTIONS: %w[x y] }.flat_map do |table, names|
        signature = "(#{names.map { "operand #{_1}" }.join(", ")}) -> NArray"
        ArrayTexts.const_get(table).map do |name, text|
          Row.new(owner, :class, name, names.map { [_1] }, signature, "#{text}.\n@return [NArray]")
        end
      end
      rows << Row.new(owner, :class, :frexp, [["x"]], "(operand x) -> [NArray, Int32]",
                      "The fractions and the exponents that `ldexp` takes.\n@return [Array(NArray, Int32)]")
      rows.select { owner.respond_to?(_1.name) }
    end
  end
end
