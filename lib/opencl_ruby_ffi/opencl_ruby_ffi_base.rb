# frozen_string_literal: true

require_relative "types/pointers"
require_relative "types/structs"
