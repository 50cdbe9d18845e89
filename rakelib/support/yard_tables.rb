# frozen_string_literal: true

require "yard"
require_relative "array_tables"
require_relative "yard_query"

# Adds to YARD's registry all that the gem defines from tables.
module YardTables
  Code = YARD::CodeObjects

  class << self
    def add
      Surface.types.each { namespace(_1) }
      %i[constants enums errors vectors fields queries arrays aliases module_functions raw_functions].each { send(_1) }
    end

    private

    def namespace(type)
      YARD::Registry.at(Surface.path(type)) || begin
        outer, _, name = Surface.path(type).rpartition("::")
        Code::ClassObject.new(YARD::Registry.at(outer), name) { _1.superclass = "::#{Surface.path(type.superclass)}" }
      end
    end

    def define(type, name, text, parameters: [], scope: :instance)
      Code::MethodObject.new(namespace(type), name, scope) do |method|
        method.parameters = parameters
        method.docstring = text
      end
    end

    def constants
      Surface.types.each do |type|
        Surface.constants(type).each { |name, value| constant(type, name, value) unless Surface.types.include?(value) }
        Surface.lower_case(type).each { define(type, _1, "@return [Integer] #{type.send(_1)}", scope: :class) }
      end
    end

    def constant(type, name, value)
      shown = value.to_s if value in Numeric | Hash
      Code::ConstantObject.new(namespace(type), name) do |object|
        object.value = shown || object.value || "OpenCL.find_type(:cl_#{name.downcase})"
      end
    end

    def enums
      Surface.enums.each { namespace(_1).docstring = "#{_1 < OpenCL::Enum ? "One" : "A set"} of the values below." }
    end

    def errors
      Surface.below(OpenCL::Error).each do |type|
        others = Surface.constants(OpenCL::Error).select { |name, value| value == type && name.name != type.name }
        namespace(type).docstring = "Status #{type.code}. Also named #{others.keys.map { "`#{_1}`" }.join(" and ")}."
      end
    end

    def vectors
      Surface.below(Surface[:Vector]).each do |type|
        namespace(type).docstring = "The C type `cl_#{type.name[/\w+\z/].downcase.sub(/(?<=\D)1\z/, "")}`."
        namespace(type).mixins(:instance) << namespace(Surface[:Vector])
        halves(type) if type < Surface[:HalfVector]
      end
    end

    def halves(type)
      namespace(type).mixins(:instance) << namespace(Surface[:HalfVector])
      define(type, :from_floats, "@return [#{type}] the nearest halves", parameters: [["numbers"]], scope: :class)
    end

    def fields
      (Surface.below(Surface[:Vector]) + Surface.below(Surface[:Fields])).each do |type|
        Surface.fields(type).each do |name, held|
          namespace(type).attributes[:instance][name] =
            { read: define(type, name, "@return [::#{held}]"),
              write: define(type, "#{name}=", "@return [void]", parameters: [["value"]]) }
        end
      end
    end

    def queries
      QueryTypes.rows.each do |row|
        _, *parameter = QueryTypes::PARAMETERS[row.function]
        define(row.owner, row.name, YardQuery.text(row), parameters: [parameter] - [[]]).group = "Queries"
        next unless row.boolean?

        define(row.owner, "#{row.name}?", "@return [Boolean] whether {##{row.name}} is not 0").group = "Queries"
      end
    end

    def arrays
      ArrayTables.rows.each { define(_1.owner, _1.name, _1.text, parameters: _1.parameters, scope: _1.scope) }
      ArrayTables.element_types.each do |type|
        ArrayTables.mixins(type).each { |scope, all| namespace(type).mixins(scope).concat(all.map { namespace(_1) }) }
      end
    end

    def aliases
      (Surface.types | ArrayTables.rows.map(&:owner)).each do |type|
        Surface.aliases(type).each do |name, real|
          declared = namespace(type).child(name:, scope: :instance)
          next if declared && !declared.docstring.blank?

          original = namespace(type).child(name: real, scope: :instance) or next
          namespace(type).aliases[define(type, name, "(see ##{real})", parameters: original.parameters)] = real
        end
      end
    end

    def module_functions
      Surface.module_functions.each do |name, (type, real)|
        method = namespace(type).child(name: real, scope: :instance) or next
        receiver = type.name[/\w+\z/].gsub(/(?<=.)(?=[A-Z])/, "_").downcase
        text = "The same as {#{type}##{real}} on `#{receiver}`.\n@option (see #{method.path})"
        text += "\n@return [#{method.tag(:return).types.join(", ").sub("self", type.name)}]"
        define(OpenCL, name, text, parameters: [[receiver], *method.parameters], scope: :class).group = "Functions"
      end
    end

    def raw_functions
      Surface[:RAW_FUNCTIONS].to_a.product(%i[class instance]) do |(name, (_, signature)), scope|
        result, *parameters = signature.split
        text = "The C function, through FFI and with none of this gem's checks: `#{result} (#{parameters.join(", ")})`."
        define(OpenCL, name, text, parameters: [["*arguments"]], scope:).group = "C functions"
      end
    end
  end
end
