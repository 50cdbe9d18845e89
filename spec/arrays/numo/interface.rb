# frozen_string_literal: true

# Describes the interface of a module such as Numo, as lists of words.
module NumoInterface
  TYPES = %w[NArray Bit Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 SFloat DFloat SComplex DComplex].freeze
  LIMITS = %w[ELEMENT_BIT_SIZE ELEMENT_BYTE_SIZE CONTIGUOUS_STRIDE MIN MAX EPSILON].freeze

  class << self
    # @return [Hash{String => Array<String>}] by subject
    def describe(type)
      subjects = { "methods" => type.instance_methods - Object.instance_methods,
                   "class methods" => type.methods - Object.methods, "constants" => type.constants }
      subjects.update("limits" => limits(type), "promotions" => promotions(type)) if type.superclass != Object
      subjects["functions"] = type::Math.singleton_methods if type.const_defined?(:Math, false)
      subjects.transform_values { _1.map(&:to_s).sort }
    end

    private

    def limits(type) = LIMITS.select { type.const_defined?(_1) }.map { "#{_1}=#{type.const_get(_1)}" }

    def promotions(type)
      type::UPCAST.select { |other, _| other }.map { |pair| pair.map { _1.name[/\w+\z/] }.join("=") }.grep_v(/RObject/)
    end
  end
end
