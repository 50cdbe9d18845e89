# frozen_string_literal: true

require_relative "signature_surface"

# The methods and constants that the arrays define from tables, described for the signatures and the reference.
module ArrayTables
  Arrays = OpenCL::Arrays
  # `parameters` are as YARD lists them.
  Row = Struct.new(:owner, :scope, :name, :parameters, :signature, :text)

  REDUCTION = <<~TAGS
    @param axes [Array<Integer, Range>] the axes to work along, negative from the last; by default, all
    @param axis [Integer, Range, Array, nil] the same, as a keyword
    @param keepdims [Boolean] whether the axes stay in the result, at length one
    @param nan [Boolean] whether sums and means leave NaN out, and whether extremes and the median are NaN if there is one
    @return [Numeric, NArray] a number, if no axis remains
  TAGS
  # Table of Operators => the parameters, the signature, and the words around the table's text.
  OPERATORS = {
    UNARY: [[], "() -> NArray", "For each element, %s.\n@return [NArray]"],
    UNARY_TESTS: [[], "() -> Bit", "Whether each element is %s.\n@return [Bit]"],
    BINARY: [[["other"]], "(operand other) -> NArray", "For each pair of elements, %s.\n@return [NArray]"],
    BINARY_TESTS: [[["other"]], "(operand other) -> Bit", "Whether each element is %s the other's.\n@return [Bit]"]
  }.freeze

  class << self
    def rows = operators + views + reductions + [Arrays::NMath, *float_modules].flat_map { functions(_1) }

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

    def float_modules = [Arrays::SFloat::Math, Arrays::DFloat::Math]

    def short(type) = type.name.delete_prefix("#{Arrays}::")

    def members(type)
      mixins(type).flat_map { |scope, all| all.map { "#{scope == :class ? "extend" : "include"} #{short(_1)}" } } +
        Surface.constants(type).filter_map { |name, value| "#{name}: ::Float" if value.is_a?(Float) } +
        ["UPCAST: Hash[Class, Class]"]
    end

    def table(owner, name) = Arrays.const_get(owner).const_get(name)

    def entries(table) = table.flat_map { |owner, methods| methods.map { [owner, *_1] } }

    def operators
      OPERATORS.flat_map do |kind, (parameters, signature, words)|
        entries(table(:Operators, kind)).map do |owner, name, text|
          Row.new(owner, :instance, name, parameters, signature, format(words, text))
        end
      end
    end

    def views
      entries(table(:Operators, :VIEWS)).map do |owner, name|
        Row.new(owner, :instance, name, [], "() -> NArray", "Changes nothing for this type.\n@return [NArray] a view")
      end
    end

    def reductions
      parameters = [["*axes"], ["axis:", "nil"], ["keepdims:", "false"], ["nan:", "false"]]
      signature = "(*axis axes, ?axis: axes, ?keepdims: boolish, ?nan: boolish) -> untyped"
      entries(table(:Reductions, :TABLE)).map do |owner, name, text|
        Row.new(owner, :instance, name, parameters, signature, "#{text}.\n#{REDUCTION}")
      end
    end

    def functions(owner)
      { UNARY: %w[x], BINARY: %w[x y] }.flat_map do |kind, names|
        signature = "(#{names.map { "operand #{_1}" }.join(", ")}) -> NArray"
        table(:Functions, kind).map do |name, text|
          Row.new(owner, :class, name, names.map { [_1] }, signature, "#{text}.\n@return [NArray]")
        end
      end << Row.new(owner, :class, :frexp, [["x"]], "(operand x) -> [NArray, Int32]",
                     "The fractions and the exponents that `ldexp` takes.\n@return [Array(NArray, Int32)]")
    end
  end
end
