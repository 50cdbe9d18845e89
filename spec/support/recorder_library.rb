# frozen_string_literal: true

require "fileutils"

# Compiles the recording driver.
module RecorderLibrary
  SOURCE = File.expand_path("recorder.c", __dir__)
  FOLDER = File.expand_path("../../tmp/recorder", __dir__)

  # The path of a library that exports everything but `hidden`.
  def self.build(*hidden)
    path = File.join(FOLDER, "#{["librecorder", *hidden].join("-")}.so")
    return path if FileUtils.uptodate?(path, [SOURCE])

    FileUtils.mkdir_p(FOLDER)
    File.write("#{path}.map", "{ global: *; #{"local: #{hidden.join("; ")};" if hidden.any?} };")
    system("cc", "-O1", "-Wall", "-Werror", "-shared", "-fPIC", "-Wl,-Bsymbolic,--version-script=#{path}.map",
           "-o", path, SOURCE, exception: true)
    path
  end
end
