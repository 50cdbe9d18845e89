# frozen_string_literal: true

# Writes a Makefile that calls cargo. RubyGems' own Cargo builder puts the library in different places on different
# Rubies, and rb_sys would be one more gem to install.
require "rbconfig"
require "shellwords"

host = RbConfig::CONFIG["host_os"]
if host.match?(/mswin|mingw|cygwin|msys/)
  abort "opencl_ruby_ffi does not run on Windows. Install it under WSL, or stay with opencl_ruby_ffi 1.3.13."
end

unless system("cargo", "--version", out: File::NULL)
  abort "opencl_ruby_ffi builds with Rust 1.88 or later (https://rustup.rs) and libclang 9 or later, and cargo is " \
        "not on PATH. A precompiled platform gem needs neither."
end

macos = host.include?("darwin")
link_flags = "-- -C link-arg=-Wl,-undefined,dynamic_lookup" if macos
# Rust links musl statically by default, and then cannot make a shared library. Build scripts need the flag too, to
# load libclang, so it goes in the environment.
rust_flags = 'RUSTFLAGS="$$RUSTFLAGS -C target-feature=-crt-static"' if host.include?("musl")
escape = ->(path) { Shellwords.escape(path).gsub("$", "$$") }

File.write("Makefile", <<~MAKE)
  sitearchdir = #{RbConfig::CONFIG["sitearchdir"]}
  library = opencl_rust.#{RbConfig::CONFIG["DLEXT"]}

  .PHONY: all install clean
  all:
  \tRUBY=#{escape[RbConfig.ruby]} #{rust_flags} cargo rustc --release --locked --target-dir target \\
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
