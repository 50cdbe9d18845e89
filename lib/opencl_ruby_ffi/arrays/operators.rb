# frozen_string_literal: true

require_relative "types"

module OpenCL
  module Arrays
    # The extension defines the operators themselves, and rakelib/support/array_texts.rb describes them.

    module Numbers
      alias pow **
    end

    module Reals
      alias > gt
      alias >= ge
      alias < lt
      alias <= le

      # Changes nothing, since the elements are real.
      # @return [NArray] a view
      def conj = view
      alias conjugate conj

      # (see #conj)
      def im = view
    end

    module Integers
      # Changes nothing, since the elements are whole.
      # @return [NArray] a view
      def floor = view

      # (see #floor)
      def ceil = view

      # (see #floor)
      def round = view

      # (see #floor)
      def trunc = view

      # (see #floor)
      def rint = view

      # @return [Bit] the same as `eq`, since integers are exact
      def nearly_eq(other) = eq(other)
      alias close_to nearly_eq
    end

    module Inexact
      alias close_to nearly_eq
    end
  end
end
