# frozen_string_literal: true

namespace :numo do
  desc "Write Numo's results in spec/arrays/numo again; numo-narray 0.9.2.1 must be on the load path"
  task(:record) { ruby "spec/arrays/numo/record.rb" }
end
