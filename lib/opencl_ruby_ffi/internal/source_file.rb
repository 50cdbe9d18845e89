# frozen_string_literal: true

require_relative "source_lines"

module OpenCL
  # Joins a kernel file and the headers that it includes into one text, with `#line` marks for the compiler's log.
  #
  # Drivers differ in how they parse `-I`, and some cache a build by its source alone, so they need to open no file.
  # An `#include` that names no file here is left to the driver, since it may be in a branch that is not compiled.
  class SourceFile
    INCLUDE_FOLDER = /(?:\A|\s)-I\s*(?:"([^"]*)"|(\S+))/n
    MAX_BYTES = 64 << 20
    MAX_DEPTH = 100

    # A file or folder, and what the log calls it.
    Location = ::Struct.new(:path, :name) do
      def folder = Location.new(File.dirname(path), File.dirname(name))

      def join(file)
        file.start_with?("/") ? Location.new(file, file) : Location.new(*map { "#{_1}/#{file}".delete_prefix("./") })
      end
    end

    attr_reader :text

    # `flags` are the compiler's, whose `-I` folders are searched too.
    def initialize(path, flags)
      @main = Location.new(path.b, File.basename(path).b)
      @folders = flags.b.scan(INCLUDE_FOLDER).map { Location.new(*_1.compact * 2) }
      @text = "".b
      # For each `#if` that is open, real path => guard of the headers included there. Another copy would be empty.
      @included = [{}]
      @once_macros = Hash.new { |macros, file| macros[file] = "OPENCL_RUBY_ONCE_#{macros.size}" }
      add_file(@main, 0)
    end

    private

    def add_file(file, depth)
      real = File.realpath(file.path).b
      return if @included.any? { _1.key?(real) }

      check_limits(file, depth)
      lines = SourceLines.new(file.path)
      return add_lines(lines, file, real, depth) if lines.none?(&:once?)

      # In one text, `#pragma once` has to be spelt as an include guard.
      macro = @included.last[real] = @once_macros[real]
      @text << "#ifndef #{macro}\n#define #{macro}\n"
      add_lines(lines, file, real, depth)
      @text << "#endif\n"
    end

    def check_limits(file, depth)
      return if depth <= MAX_DEPTH && @text.bytesize <= MAX_BYTES

      raise ArgumentError, "the includes of #{printable(file)} pass #{MAX_DEPTH} levels or #{MAX_BYTES >> 20} MiB; " \
                           "give each header an include guard"
    end

    def add_lines(lines, file, real, depth)
      macro, *guard = lines.guard
      @included.last[real] ||= macro if macro
      mark(1, file)
      lines.each { guard.include?(_1) ? @text << _1.text : add_line(_1, file, depth) }
    end

    def add_line(line, file, depth)
      header = find(line.operand, file.folder) if line.directive == "include"
      add_file(header, depth + 1) if header
      replaced = header || line.once?
      @text << line.text unless replaced
      follow_branches(line)
      # A mark inside a branch that is not compiled has no effect, so each branch is followed by another.
      mark(line.after, file) if replaced || line.closes_branch?
    end

    def follow_branches(line)
      @included.pop if line.closes_branch? && @included.size > 1
      @included.push({}) if line.opens_branch? || %w[elif else].include?(line.directive)
      @included.each { |headers| headers.delete(headers.key(line.operand)) } if line.directive == "undef"
    end

    def find(operand, beside)
      name = operand[/\A(?:"[^"\0]+"|<[^>\0]+>)/n] or return
      folders = name.start_with?("<") ? [*@folders, @main.folder] : [beside, @main.folder, *@folders]
      folders.map { _1.join(name[1..-2]) }.find { File.file?(_1.path) }
    end

    def mark(number, file) = @text << "#line #{number} \"#{printable(file)}\"\n".b

    def printable(file) = file.name.dup.force_encoding("UTF-8").scrub.gsub(/["\\\n]/, "_")
  end
  private_constant :SourceFile
end
