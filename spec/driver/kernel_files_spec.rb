# frozen_string_literal: true

require "pathname"
require "tmpdir"
require_relative "helper"

RSpec.describe "kernel files" do
  around do |example|
    Dir.mktmpdir do |top|
      @folder = Pathname(top).join("mes noyaux é").tap(&:mkpath)
      example.run
    end
  end

  def write(name, text) = @folder.join(name).tap { _1.dirname.mkpath }.tap { _1.binwrite(text) }
  def putting(value) = "kernel void put(global int *v) { v[0] = #{value}; }\n"

  def result(source, **options)
    buffer_of(0).tap { context.build_program(source, **options).put(queue, 1, _1) }.then { ints_in(_1).first }
  end

  def failure(source)
    context.build_program(source)
    raise "the build succeeded"
  rescue OpenCL::Error::BUILD_PROGRAM_FAILURE => e
    e.message
  end

  describe "build_program" do
    it "builds a String, with options" do
      expect(result(putting("N"), options: "-DN=7")).to eq 7
    end

    it "builds a list of Strings and files" do
      expect(result(["#define N 3\n", write("k.cl", putting("N"))])).to eq 3
    end

    it "calls its block" do
      seen = nil
      program = context.build_program(putting(1), user_data: :mine) { |*given| seen = given }
      expect(seen).to eq [program, :mine]
    end

    it "names a file that is missing" do
      expect { context.build_program(@folder.join("gone.cl")) }.to raise_error(Errno::ENOENT, /gone\.cl/)
    end

    it "says to use a Pathname for the name of a file" do
      expect(failure("kernels/step.cl")).to include "Pathname"
    end

    it "leaves OpenCL.build_program to build a program that exists" do
      program = context.create_program_with_source(write("k.cl", putting(1)))
      expect(OpenCL.build_program(program).kernel_names).to eq %w[put]
    end
  end

  describe "includes" do
    {
      "plain text" => :itself.to_proc,
      "a byte order mark" => -> { "\uFEFF#{_1}" },
      "CRLF" => -> { _1.gsub("\n", "\r\n") },
      "both, and no last line end" => -> { "\uFEFF#{_1.chomp.gsub("\n", "\r\n")}" },
      "a C string's terminator" => -> { "#{_1}\0" },
      "UTF-16" => -> { "\uFEFF#{_1}".encode("UTF-16LE") },
      "Latin-1 comments" => -> { _1.encode("ISO-8859-1") }
    }.each do |form, save|
      it "finds headers beside each file, saved with #{form}" do
        write("en tête/a.h", save.call(%(#include "b.h" // défini\n#define A \\\n  (B + C)\n)))
        write("en tête/b.h", save.call(%(#include "../c.h"\n#define B 10\n)))
        write("c.h", save.call("#define C 5 /* là */\n"))
        write("a.h", save.call(%(  #  include "#{form.include?("Latin") ? "link" : "en tête"}/a.h"\n)))
        File.symlink("en tête", @folder.join("link"))
        expect(result(write("k é.cl", save.call(%(#include "a.h"\n#{putting("A")}))))).to eq 15
      end
    end

    it "sees an edited header at the next build" do
      file = write("k.cl", %(#include "n.h"\n#{putting("N")}))
      expect([1, 2, 1].map { write("n.h", "#define N #{_1}\n") && result(file) }).to eq [1, 2, 1]
    end

    it "sees an edited header in a folder given with -I" do
      file = write("k.cl", %(#include <n.h>\n#{putting("N")}))
      Dir.chdir(@folder) do
        expect([1, 2].map { write("inc/n.h", "#define N #{_1}\n") && result(file, options: "-I inc") }).to eq [1, 2]
      end
    end

    it "looks for a name in angle brackets in the folders of -I, and then beside the file" do
      file = write("k.cl", %(#include <n.h>\n#{putting("N")}))
      { "n.h" => 1, "inc/n.h" => 2 }.each { |name, value| write(name, "#define N #{value}\n") }
      expect(Dir.chdir(@folder) { [result(file), result(file, options: "-I inc")] }).to eq [1, 2]
    end

    it "ignores those in comments and in branches that are not compiled" do
      write("bad.h", "#error included\n")
      expect(result(write("k.cl", <<~CL))).to eq 4
        /*
        #include "bad.h"
        */
        // #include "bad.h"
        #ifdef __HOST__
        #include "bad.h"
        #include "missing.h"
        #endif
        #{putting(4)}
      CL
    end

    { "#pragma once" => "#pragma once\n%<body>s", "#ifndef" => "#ifndef %<name>s\n#define %<name>s\n%<body>s#endif\n",
      "#if !defined" => "/* x */\n#if !defined(%<name>s)\n#define %<name>s 1\n%<body>s#endif // x\n" }.each do |kind, form|
      it "includes once each of 30 headers that all include each other, under #{kind}" do
        all = Array.new(30) { %(#include "h#{_1}.h"\n) }.join
        30.times { write("h#{_1}.h", form.sub("%<body>s", "#{all}enum { E#{_1} = #{_1} };\n").gsub("%<name>s", "H#{_1}")) }
        expect(result(write("k.cl", %(#if 0\n#include "h3.h"\n#endif\n#{all}#{putting("E3 + E29")})))).to eq 32
      end
    end

    it "includes again a header that has no guard, or whose guard was undefined" do
      write("plain.h", "#ifndef STEP\n#define STEP 1\n#endif\n+ STEP\n#ifdef X\n#endif\n")
      write("guarded.h", "#ifndef G\n#define G\n+ 10\n#endif\n")
      lines = %w[plain plain guarded guarded].map { %(#include "#{_1}.h"\n) }.join
      expect(result(write("k.cl", putting(%(0\n#{lines}#undef G\n#include "guarded.h"\n))))).to eq 22
    end

    it "names the header and line of a NUL that would hide text" do
      write("n.h", "#define M 1\n\0#define N 2\n")
      expect { result(write("k.cl", %(#include "n.h"\n#{putting("N")}))) }.to raise_error(ArgumentError, %r{é/n\.h:2 has a NUL})
    end

    it "refuses a header that includes itself without end" do
      expect { context.build_program(write("k.cl", %(#include "k.cl"\n))) }.to raise_error(ArgumentError, /k\.cl.*guard/)
    end
  end

  describe "a failed build" do
    it "shows the file, the line and its text, after headers that are and are not compiled" do
      write("n.h", "\n\n#define N 1\n")
      message = failure(write("ké.cl", %(#include "n.h"\r\n#if 0\r\n#include "n.h"\r\n#endif\r\n#{putting("oops")})))
      expect(message).to include("ké.cl:5:", putting("oops").chomp).and(satisfy { !_1.match?(/tempfile|<kernel>|input/) })
      expect(message.scan("v[0] = oops").size).to eq message.scan("ké.cl:5:").size
    end

    it "shows the line of a header" do
      write("lib/n.h", "#pragma once\n\nconstant int n = nothing;\n")
      expect(failure(write("k.cl", %(#include "lib/n.h"\n#{putting("n")})))).to include("lib/n.h:3:", "int n = nothing;")
    end

    it "shows the line that includes a missing header" do
      expect(failure(write("k.cl", %(\n#include "gone.h"\n#{putting(1)})))).to include("k.cl:2:", %(#include "gone.h"))
    end

    it "points out a no-break space in a line that it shows, and in no other" do
      messages = ["\u00A0", "// \u00A0\n"].map { failure("#{_1}constant int n = nothing;") }
      expect(messages.map { _1.include?("no-break space") }).to eq [true, false]
    end

    it "shows the line of a String" do
      expect(failure("\n\n#{putting("oops")}")).to include("source:3:", putting("oops").chomp)
    end
  end

  describe "the warnings of a successful build" do
    # A cached build may have no log, and a cache may ignore comments.
    let(:doubtful) { write("k.cl", "\n#warning look here\n#{putting(Random.new.rand(1 << 31))}") }

    def verbosely(verbose)
      before = $VERBOSE
      $VERBOSE = verbose
      yield
    ensure
      $VERBOSE = before
    end

    it "are shown under -w" do
      skip "this driver keeps no log of a successful build" if device.platform.name == "rusticl"
      expect { verbosely(true) { context.build_program(doubtful) } }.to output(/k\.cl:2:.*look here/).to_stderr
    end

    it "are not shown otherwise" do
      expect { verbosely(false) { context.build_program(doubtful) } }.not_to output.to_stderr
    end

    it "are none for clean source" do
      expect { verbosely(true) { context.build_program(putting(1)) } }.not_to output.to_stderr
    end
  end
end
