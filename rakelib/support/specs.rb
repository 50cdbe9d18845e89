# frozen_string_literal: true

require_relative "../../spec/support/pretend"

# How the tasks run the specs.
module Specs
  RSPEC = [RbConfig.ruby, "-e", "require 'rspec/core'; RSpec::Core::Runner.invoke", "--"].freeze
  # A way to run the arrays' specs => its host limit, and its description.
  WAYS = {
    default: [nil, "with small work on the host"],
    device: ["0", "with all work on the device"],
    mixed: ["5", "with values that cross between host and device"],
    laptop: ["0", "as on a laptop's GPU, which has no doubles"]
  }.freeze

  # The variables that choose a way.
  def self.environment(way)
    limit = { "OPENCL_ARRAYS_HOST_LIMIT" => WAYS.fetch(way).first }
    way == :laptop ? limit.merge(Pretend.environment(Pretend::LAPTOP)) : limit
  end
end
