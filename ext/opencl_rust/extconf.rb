# frozen_string_literal: true

# Writes a Makefile that calls cargo. RubyGems' own Cargo builder puts the library in different places on different
# Rubies, and rb_sys would be one more gem to install.
require "rbconfig"
require "shellwords"

unless system("cargo", "--version", out: File::NULL)
  abort "opencl_ruby_ffi builds with Rust 1.88 or later (https://rustup.rs) and libclang, and cargo is not on PATH. " \
        "A precompiled platform gem needs neither."
end

macos = RUBY_PLATFORM.include?("darwin")
link_flags = "-- -C link-arg=-Wl,-undefined,dynamic_lookup" if macos
escape = ->(path) { Shellwords.escape(path).gsub("$", "$$") }

File.write("Makefile", <<~MAKE)
  sitearchdir = #{RbConfig::CONFIG["sitearchdir"]}
  library = opencl_rust.#{RbConfig::CONFIG["DLEXT"]}

  .PHONY: all install clean
  all:
  \tRUBY=#{escape[RbConfig.ruby]} cargo rustc --release --locked --target-dir target \\
  \t  --manifest-path #{escape[File.join(__dir__, "Cargo.toml")]} #{link_flags}
  \trm -f $(library)
  \tcp target/release/libopencl_rust.#{macos ? "dylib" : "so"} $(library)

  install:
  \tmkdir -p "$(DESTDIR)$(sitearchdir)/opencl_ruby_ffi"
  \tmv $(library) "$(DESTDIR)$(sitearchdir)/opencl_ruby_ffi/"
  \trm -rf target

  clean:
  \trm -rf target $(library)
MAKE
