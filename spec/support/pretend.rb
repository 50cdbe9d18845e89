# frozen_string_literal: true

require "fileutils"

# Makes the real driver act as another device would. pretend.c lists the words that describe one.
module Pretend
  # A GPU such as Apple's or Intel's.
  LAPTOP = "gpu,v12,nodoubles,ftz,group=256,local=32768"
  SOURCE = File.expand_path("pretend.c", __dir__)
  TMP = File.expand_path("../../tmp", __dir__)

  class << self
    # The variables that a process needs before it loads the gem.
    def environment(words)
      { "LIBOPENCL_SO" => library, "PRETEND" => words, "OPENCL_ARRAYS_CACHE" => kernel_cache(words) }
    end

    # Each pretended device has its own folder, since the gem cannot see that its programs are built differently.
    def kernel_cache(words) = File.join(TMP, "kernels", words || "real")

    private

    def library
      path = File.join(TMP, "pretend", "libpretend.so")
      return path if FileUtils.uptodate?(path, [SOURCE])

      # Another process may be loading the library, so it is replaced in one step.
      draft = "#{path}.#{Process.pid}"
      FileUtils.mkdir_p(File.dirname(path))
      system("cc", "-shared", "-fPIC", "-o", draft, SOURCE, "-ldl", "-Wl,--no-as-needed", "-l:libOpenCL.so.1", exception: true)
      File.rename(draft, path)
      path
    end
  end
end
