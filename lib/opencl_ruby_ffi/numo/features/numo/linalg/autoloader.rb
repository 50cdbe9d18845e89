# frozen_string_literal: true

# The usual way to load the gem numo-linalg.
require "numo/linalg"
