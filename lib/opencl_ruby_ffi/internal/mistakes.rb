# frozen_string_literal: true

module OpenCL
  # Reports calls that are accepted, as they always were, but are nearly always wrong.
  module Mistakes
    # The paths of the frames that are not the program's own.
    LIBRARY = ["#{File.dirname(__dir__)}/", "<internal:"].freeze
    # How many call sites are remembered. Only code made by `eval` comes near it.
    MAX_SITES = 10_000

    @warned = {}
    @strict = false

    class << self
      attr_accessor :strict

      # Raises in strict mode, and otherwise warns once for each line of the program.
      def report(message)
        raise ArgumentError, message if strict
        return if $VERBOSE.nil?

        site = call_site
        return if @warned.key?(site)

        @warned.shift if @warned.size >= MAX_SITES
        @warned[site] = true
        warn "#{site.b}: warning: #{message.b}".force_encoding("UTF-8")
      end

      # Reports the keys of a Hash of options that are not among the `known` Symbols.
      def check_options(options, known)
        return unless options.is_a?(Hash)

        unknown = options.keys.reject { known.include?(_1) || indifferent?(options, _1, known) }
        return if unknown.empty? || (!strict && ($VERBOSE.nil? || @warned.key?(call_site)))

        report("#{unknown.map { unknown_option(_1, known) }.join("; ")}. #{list(known)}")
      end

      # Checks the options that a program gave, and returns a plain Hash of the `known` ones that are not nil.
      def options(given, known)
        given = Native.options(given)
        check_options(given, known)
        known.to_h { [_1, given[_1]] }.compact
      end

      # "file:line" of the innermost frame of the program.
      def call_site
        outside = ->(frame) { frame.path && !frame.path.start_with?(*LIBRARY) }
        frame = caller_locations(1, 8).find(&outside) || caller_locations.find(&outside)
        frame ? "#{frame.path}:#{frame.lineno}" : "opencl_ruby_ffi"
      end

      # The name that is most like `word`, if any is much like it.
      def nearest(word, names)
        best = names.max_by { likeness(word, _1) }
        best if best && likeness(word, best) >= 0.3
      end

      private

      # Some Hashes hold Strings and find them by Symbol.
      def indifferent?(options, key, known) = key.is_a?(String) && known.any? { _1.name == key && options.key?(_1) }

      def unknown_option(key, known)
        guess = nearest(key, known)
        "unknown option #{key.inspect}#{" (did you mean #{guess.inspect}?)" if guess}"
      end

      def list(known) = known.empty? ? "It takes none" : "The options are #{known.uniq.map(&:inspect).join(", ")}"

      # The share of neighbouring letters that two words have in common, from 0 to 1.
      def likeness(*words)
        ours, theirs = words.map { "_#{_1.to_s.b.downcase}_".bytes.each_cons(2).uniq }
        2.0 * (ours & theirs).size / (ours.size + theirs.size)
      end
    end
  end
  private_constant :Mistakes
end
