# frozen_string_literal: true

# The way to load the gem numo-linalg without a BLAS, and the name of numo-linalg-alt's extension.
require "numo/linalg"
