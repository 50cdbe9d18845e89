# frozen_string_literal: true

require_relative "support/helper"

# What the gemspec and extconf.rb do on Rubies and systems other than this one.
class PackagingTest < ProcessTest
  def gemspec_on(version, question)
    succeed(RbConfig.ruby, "-W0", "-e", "RUBY_VERSION = '#{version}'; puts Gem::Specification.load('opencl_ruby_ffi.gemspec').#{question}",
            chdir: ROOT).lines(chomp: true)
  end

  # Runs extconf.rb as on `system`, with a cargo that only prints its flags.
  def configure_on(system)
    Dir.mktmpdir do |folder|
      File.write("#{folder}/cargo", "#!/bin/sh\necho \"flags: $RUSTFLAGS\"\n", perm: 0o755)
      options = { env: { "PATH" => "#{folder}:#{ENV.fetch("PATH")}", "RUSTFLAGS" => "-g" }, chdir: folder }
      code = "RbConfig::CONFIG['host_os'] = '#{system}'; load '#{ROOT}/ext/opencl_rust/extconf.rb'"
      text, status = capture(RbConfig.ruby, "-e", code, **options)
      status.success? ? capture("make", "--silent", **options).first[/^flags: (.*)/, 1] : text
    end
  end

  def test_narray_is_a_dependency_until_ruby_cannot_build_it
    { "3.1.2" => %w[ffi narray], "4.0.6" => %w[ffi narray], "4.1.0" => %w[ffi], "4.10.0" => %w[ffi] }.each do |version, names|
      assert_equal names, gemspec_on(version, "dependencies.map(&:name)")
    end
  end

  def test_ffi_is_limited_to_the_versions_whose_structs_are_known
    question = "dependencies.first.then { |ffi| %w[1.14.2 1.15.0 1.17.4 1.18.0].select { ffi.match?('ffi', _1) } }"
    assert_equal %w[1.15.0 1.17.4], gemspec_on(RUBY_VERSION, question)
  end

  def test_the_gem_has_every_source_file
    wanted = Dir.glob("{{ext,lib,sig,examples}/**/*.*,CHANGELOG.md}", base: ROOT).grep_v(/\.(so|bundle)\z/)
    assert_empty wanted - gemspec_on(RUBY_VERSION, "files")
  end

  def test_a_platform_gem_is_not_built_for_rubies_that_disagree_about_narray
    Dir.mktmpdir do |folder|
      File.write("#{folder}/ruby", "#!/bin/sh\necho 4.1.0\n", perm: 0o755)
      text, status = capture(RbConfig.ruby, "-rrake", "-e", "Rake.application.run", "native_gem[#{folder}]",
                             env: { "RUBIES" => "#{RbConfig.ruby}:#{folder}/ruby" }, chdir: ROOT)
      assert_match(/narray, so set RUBIES/, text)
      refute_predicate status, :success?
    end
  end

  def test_windows_is_refused_before_anything_is_built
    %w[mingw32 mswin64_140 cygwin].each { assert_match(/does not run on Windows.*WSL/, configure_on(_1)) }
  end

  def test_only_musl_adds_to_the_users_rust_flags
    assert_equal "-g -C target-feature=-crt-static", configure_on("linux-musl")
    assert_equal "-g", configure_on("linux-gnu")
  end

  def test_a_missing_cargo_says_what_to_install
    text, = Dir.mktmpdir { capture(RbConfig.ruby, "#{ROOT}/ext/opencl_rust/extconf.rb", env: { "PATH" => _1 }, chdir: _1) }
    assert_match(/Rust 1\.\d+ or later.*libclang 9 or later/, text)
  end
end
