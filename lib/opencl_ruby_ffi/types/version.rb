# frozen_string_literal: true

require_relative "constants"

module OpenCL
  # A version as OpenCL 3.0 packs it in 32 bits.
  class Version
    include Comparable

    Constants.under("VERSION_") { |name, value| const_set(name, value) if name.end_with?("_BITS", "_MASK") }

    class << self
      def major(packed) = Integer(packed) >> (MINOR_BITS + PATCH_BITS)
      def minor(packed) = (Integer(packed) >> PATCH_BITS) & MINOR_MASK
      def patch(packed) = Integer(packed) & PATCH_MASK

      # @return [Version]
      def from_int(packed) = new(major(packed), minor(packed), patch(packed))

      # @return [Integer] the packed form
      def make(major, minor = 0, patch = 0)
        high = ((Integer(major) & MAJOR_MASK) << MINOR_BITS) | (Integer(minor) & MINOR_MASK)
        (high << PATCH_BITS) | (Integer(patch) & PATCH_MASK)
      end
    end

    # @return [Integer]
    attr_reader :major, :minor, :patch

    def initialize(major, minor = 0, patch = 0)
      @major = major
      @minor = minor
      @patch = patch
    end

    def <=>(other)
      [major, minor, patch] <=> [other.major, other.minor, other.patch] if other.respond_to?(:major)
    end

    def to_i = Version.make(major, minor, patch)
    alias to_int to_i

    def to_s = "#{major}.#{minor}.#{patch}"
  end
end
