# frozen_string_literal: true

require_relative "types/error"
require_relative "types/enums"
