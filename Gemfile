# frozen_string_literal: true

source "https://rubygems.org"

gemspec

gem "async"
gem "minitest", "~> 5.15"
gem "rake", "~> 13.0"
gem "rbs", "~> 2.1"
gem "rexml", "~> 3.2"
gem "rspec", "~> 3.12"
# Later versions enable further cops.
gem "rubocop", "~> 1.39.0"
gem "yard", "~> 0.9"
