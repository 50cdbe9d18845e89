# frozen_string_literal: true

require_relative "advice"
require_relative "constants"

module OpenCL
  # A failure with an OpenCL status code. Each known code has a subclass under two names, such as
  # `Error::INVALID_VALUE` and `Error::InvalidValue`.
  class Error < StandardError
    # Code => subclass.
    CLASSES = {} # rubocop:disable Style/MutableConstant -- programs add their vendor's codes

    ACRONYMS = /\A(GL|EGL|D3D\d+|DX9|ID|KHR|EXT|INTEL|QCOM)\z/
    OLD_SPELLINGS = { InvalidGLOBALOffset: INVALID_GLOBAL_OFFSET, InvalidGLOBALWorkSize: INVALID_GLOBAL_WORK_SIZE,
                      InvalidPartitionNameExt: INVALID_PARTITION_NAME_EXT }.freeze

    # Marks the driver's INVALID_VALUE for a query that the platform does not offer.
    module Unoffered; end
    private_constant :ACRONYMS, :OLD_SPELLINGS, :Unoffered

    # @return [Integer]
    attr_reader :code

    # @overload initialize(code, message = nil)
    # @overload initialize(message = nil)
    #   For a subclass, which knows its code.
    def initialize(*args)
      @code = self.class.code || args.shift
      super(args.first || (CLASSES.key?(code) ? "#{name} (#{code})" : code.to_s))
    end

    # @return [String] such as "INVALID_VALUE"; the number, for an unknown code
    def name = Error.name(code)

    class << self
      # @return [Class, nil] the subclass for a code
      def error_class(code) = CLASSES[code]

      # @return [String] the name of a code; with none, that of the class
      def name(code = nil)
        return CLASSES[code]&.name || code.to_s if code

        self.code && CLASSES[self.code].equal?(self) ? super().split("::").last : super()
      end

      # @return [Integer, nil] the code of a subclass
      def code = @code || (superclass.code unless equal?(Error))

      private

      # `call` is a C function, or the Symbol of the method that refused. Only a status that came from the driver
      # gets advice, since the gem's own refusals give their cause.
      def failure(code, call, detail = "", from_driver = false)
        detail = Advice.add(detail, name(code), call) if from_driver
        call = outermost_method || call if call.is_a?(Symbol)
        message = "#{title(code)}#{" in #{call}" if call}#{": #{detail}" unless detail.empty?}"
        CLASSES.key?(code) ? CLASSES[code].new(message) : new(code, message)
      end

      def title(code) = CLASSES.key?(code) ? "#{name(code)} (#{code})" : "OpenCL error #{code}"

      # The method of this gem that the program called, where that is written in Ruby.
      def outermost_method
        ours = caller_locations.take_while { _1.path.start_with?(File.dirname(__dir__), "<internal:") }
        ours.reject { _1.path.start_with?("<") }.map(&:base_label).grep(/\A(?!failure|refuse|bind_call)\w+\z/).last
      end

      def define(name, code)
        known = const_set(name, Class.new(self) { @code = code })
        const_set(name.split("_").map { _1.match?(ACRONYMS) ? _1 : _1.capitalize }.join, known)
        CLASSES[code] = known
      end
    end

    Constants::NAMES.zip(Constants::VALUES) do |name, code|
      next unless code.is_a?(Integer) && code.negative?

      define(name, code) unless name.match?(/\ABUILD_(NONE|ERROR|IN_PROGRESS)|LIST_END/)
    end
    OLD_SPELLINGS.each { |name, code| const_set(name, CLASSES[code]) }

    # An unoffered query raises INVALID_VALUE, as it always has, yet is rescued with every other unoffered call.
    def INVALID_OPERATION.===(other) = super || other.is_a?(Unoffered)
  end

  # Raises the {Error} for a status code, unless it is SUCCESS.
  # @return [nil]
  def self.error_check(code)
    raise Error.send(:failure, Integer(code), nil) unless code == SUCCESS
  end

  # Raises an {Error} for input that the driver is not shown.
  def self.refuse(code, call, detail) = raise(Error.send(:failure, code, call, detail))
  private_class_method :refuse
end
