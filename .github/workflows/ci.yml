name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    # The specs know the drivers of Debian 12.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  platform-gem:
    # The gem runs on the glibc that it was built with, and on later ones.
    runs-on: ubuntu-22.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y libclang-dev ocl-icd-libopencl1 pocl-opencl-icd
      # Each stays on PATH, where the task finds it.
      - { uses: ruby/setup-ruby@v1, with: { ruby-version: "4.0" } }
      - { uses: ruby/setup-ruby@v1, with: { ruby-version: "3.4" } }
      - { uses: ruby/setup-ruby@v1, with: { ruby-version: "3.3" } }
      - { uses: ruby/setup-ruby@v1, with: { ruby-version: "3.2" } }
      - { uses: ruby/setup-ruby@v1, with: { ruby-version: "3.1" } }
      - run: rake native_gem
      - run: gem install pkg/*.gem && ruby examples/axpy.rb
      - uses: actions/upload-artifact@v4
        with:
          name: platform-gem
          path: pkg/*.gem
