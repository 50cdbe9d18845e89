# frozen_string_literal: true

module OpenCL
  # Rewrites a compiler's log, so that each message names the file and line, and shows that line.
  class BuildLog
    # What drivers call the source that they were given: PoCL, Mesa and Oclgrind, NVIDIA, AMD, and Intel.
    TEMPORARY = %r{/[^:\n]*/tempfile[-\w]*\.cl|\binput\.cl|<(?:kernel|source)>|/[^:\n]*/CompileSource|^\d+(?=:\d+:\d)}n
    # What a source that is no file is called instead.
    UNNAMED = "source"

    Place = ::Struct.new(:file, :number, :text)

    def initialize(source)
      file = UNNAMED
      number = 0
      # One for each line of the source, as its `#line` marks number them.
      @places = source.b.lines(chomp: true).map do |text|
        place = Place.new(file, number += 1, text)
        next place unless text =~ /\A#line (\d+)(?: "(.*)")?/n

        number = Regexp.last_match(1).to_i - 1
        file = Regexp.last_match(2) || file
        nil
      end
      @texts = @places.compact.to_h { ["#{_1.file}:#{_1.number}", _1.text] }
      @position = /(?:^|[ =])(#{@places.compact.map { Regexp.escape(_1.file) }.uniq.join("|")}):(\d+):/n
    end

    # The whole log, rewritten.
    def rewrite(log)
      lines = renamed(log)
      text(lines.zip(lines.drop(1)).flat_map { |line, following| [line, *quote(line, following)] })
    end

    # Only the warnings about a line of source, since drivers also remark on their own work.
    def warnings(log) = text(renamed(log).grep(/warning/in).grep(/:\d+:\d+/n).flat_map { [_1, *quote(_1)] })

    private

    def text(lines) = lines.map(&:b).join("\n").force_encoding("UTF-8").scrub

    # Some compilers ignore the marks, and count the lines of the source as they got it.
    def renamed(log)
      log.b.gsub(/(#{TEMPORARY}):(\d+)/no) do |whole|
        next whole if @texts.key?(whole)

        place = @places[[whole[/\d+\z/n].to_i - 1, 0].max]
        place ? "#{place.file}:#{place.number}" : whole
      end.lines(chomp: true)
    end

    # The line of source that a line of the log is about, unless the compiler goes on to show it.
    def quote(line, following = nil)
      file, number = line.match(@position)&.captures
      source = @texts["#{file}:#{number}"]&.strip
      "#{number.rjust(5)} | #{source}" unless source.nil? || source.empty? || following&.include?(source)
    end
  end
  private_constant :BuildLog
end
