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

  numo-gems:
    # The tests of opencl_ruby_ffi/numo that need the real gems. The two Numos have one require path, so each has a run.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      matrix:
        include:
          # numo-linalg-alt and numo-random accept no later Numo.
          - numo: "'numo-narray-alt:~>0.10.0'"
            gems: rumale numo-linalg-alt numo-random npy safetensors
            tests: --exclude /magro/
          - numo: numo-narray
            gems: magro
            tests: --name '/magro|marshal|Beside/'
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update
      - run: sudo apt-get install -y libclang-dev pocl-opencl-icd libopenblas-dev liblapacke-dev libpng-dev libjpeg-dev
      - { uses: ruby/setup-ruby@v1, with: { ruby-version: "3.4" } }
      - { uses: actions/setup-python@v5, with: { python-version: "3.13" } }
      - run: pip install numpy safetensors
      - run: gem install 'ffi:~>1.17.0' ${{ matrix.numo }}
      - run: gem install --conservative ${{ matrix.gems }}
      # This job also checks the oldest Rust that the gem names.
      - run: rustup default 1.88
      - run: rake compile
      - run: ruby -e 'Dir["./test/numo*_test.rb"].each { require _1 }' -- ${{ matrix.tests }}
        env: { REAL_GEMS: required }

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
