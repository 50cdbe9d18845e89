# frozen_string_literal: true

module OpenCL
  # The lines of one file of OpenCL C, as its preprocessor divides them.
  class SourceLines
    include Enumerable

    # Comments, and the literals inside which no comment starts.
    TOKEN = %r{//(?:\\\n|[^\n])*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'}mn
    LOGICAL_LINE = /(?:\\\n|[^\n])*+\n/n
    GUARD = /\A(?:ifndef |if !\s*defined\W+)(\w+)[\s)]*\z/n

    # `code` is the text without comments. `after` is the number of the next line in the file.
    Line = ::Struct.new(:text, :code, :after, :directive, :operand) do
      def opens_branch? = %w[if ifdef ifndef].include?(directive)
      def closes_branch? = %w[elif else endif].include?(directive)
      def once? = directive == "pragma" && operand == "once"
    end

    def initialize(path)
      source = read(path)
      source << "\n" until source.end_with?("\n") && !source.end_with?("\\\n")
      offset = number = 0
      # Each comment becomes as many spaces, so that offsets stay the same.
      @lines = source.gsub(TOKEN) { _1.start_with?("/") ? " " * _1.size : _1 }.scan(LOGICAL_LINE).map do |code|
        text = source.byteslice((offset += code.size) - code.size, code.size)
        line(text, code.gsub("\\\n", "").strip, (number += text.count("\n")) + 1)
      end
    end

    def each(&) = @lines.each(&)

    # The macro of an include guard around the whole file, with its first and last lines. Nil if there is none.
    def guard
      first, second, *inside, last = reject { _1.code.empty? }
      return unless last && [second, last].map(&:directive) == %w[define endif]

      macro = "#{first.directive} #{first.operand}"[GUARD, 1]
      [macro, first, last] if macro == second.operand[/\w*/n] && closes_no_outer_branch?(inside)
    end

    private

    def read(path)
      source = Compiler.source(File.read(path, mode: "rb:BOM|UTF-8")).sub(/\0[\0\s]*\z/n, "").gsub(/\r\n?/n, "\n")
      nul = source.index("\0") or return source

      place = "#{path.dup.force_encoding("UTF-8").scrub}:#{source[0, nul].count("\n") + 1}"
      raise ArgumentError, "#{place} has a NUL byte, which would hide what follows it; save the file as UTF-8 text"
    end

    def line(text, code, after) = Line.new(text, code, after, *code.match(/\A#\s*(\w+)\s*(.*)/n)&.captures)

    def closes_no_outer_branch?(lines)
      depth = 0
      lines.each do |line|
        return false if line.closes_branch? && depth.zero?

        depth += 1 if line.opens_branch?
        depth -= 1 if line.directive == "endif"
      end
      true
    end
  end
  private_constant :SourceLines
end
