# frozen_string_literal: true

# Prices a call option by simulation, and checks the price against the Black-Scholes formula.
require "opencl_ruby_ffi/arrays"

SPOT = 100.0
STRIKE = 105.0
RATE = 0.03
VOLATILITY = 0.25
YEARS = 2.0
PATHS = 4_000_000

xm = OpenCL::Arrays
spread = VOLATILITY * Math.sqrt(YEARS)
growth = xm::SFloat.new(PATHS).rand_norm((RATE * YEARS) - (spread * spread / 2), spread)
payoffs = xm::SFloat.maximum((SPOT * xm::NMath.exp(growth)) - STRIKE, 0) * Math.exp(-RATE * YEARS)
price = payoffs.mean
error = payoffs.stddev / Math.sqrt(PATHS)

normal = ->(x) { Math.erfc(-x / Math.sqrt(2)) / 2 }
d = ((Math.log(SPOT / STRIKE) + (RATE * YEARS)) / spread) + (spread / 2)
exact = (SPOT * normal[d]) - (STRIKE * Math.exp(-RATE * YEARS) * normal[d - spread])
abort "wrong price: #{price} for #{exact}" unless (price - exact).abs < 5 * error
puts "price #{price.round(2)} (exactly #{exact.round(2)}) from #{PATHS} paths on #{xm.queue.device.name}: ok"
