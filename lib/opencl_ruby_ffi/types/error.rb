# frozen_string_literal: true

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

    # What the subclasses have in common.
    module Known
      def initialize(message = nil) = super(self.class.code, message)
    end

    # Marks the driver's INVALID_VALUE for a query that the platform does not offer.
    module Unoffered; end
    private_constant :ACRONYMS, :OLD_SPELLINGS, :Known, :Unoffered

    # @return [Integer]
    attr_reader :code

    def initialize(code, message = nil)
      @code = code
      super(message || (CLASSES.key?(code) ? "#{name} (#{code})" : code.to_s))
    end

    # @return [String] such as "INVALID_VALUE"; the number, for an unknown code
    def name = Error.name(code)

    class << self
      # @return [Class, nil] the subclass for a code
      def error_class(code) = CLASSES[code]

      # @return [String] the name of a code; with none, that of the class
      def name(code = nil) = code ? (CLASSES[code]&.name || code.to_s) : super()

      private

      def failure(code, call, detail = "")
        title = CLASSES.key?(code) ? "#{name(code)} (#{code})" : "OpenCL error #{code}"
        message = "#{title}#{" in #{call}" if call}#{": #{detail}" unless detail.empty?}"
        CLASSES.key?(code) ? CLASSES[code].new(message) : new(code, message)
      end

      def define(name, code)
        known = const_set(name, Class.new(self) { include Known })
        known.define_singleton_method(:code) { code }
        known.define_singleton_method(:name) { |other = nil| other ? Error.name(other) : name.dup }
        const_set(name.split("_").map { _1.match?(ACRONYMS) ? _1 : _1.capitalize }.join, known)
        CLASSES[code] = known
      end
    end

    Constants::ALL.each do |name, code|
      define(name, code) if code.negative? && !name.match?(/\ABUILD_(NONE|ERROR|IN_PROGRESS)|LIST_END/)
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
