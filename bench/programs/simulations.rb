# frozen_string_literal: true

require_relative "program"

# Time steps on grids and on particles.
module ProgramBench
  # Jacobi steps on a plate whose edges keep their temperature.
  program :heat_2d do |n:, steps:|
    start = uniform(1, [n, n], -1.0, 1.0)
    lambda do
      u = start.dup
      steps.times do
        u[1..-2, 1..-2] = 0.25 * (u[0..-3, 1..-2] + u[2..-1, 1..-2] + u[1..-2, 0..-3] + u[1..-2, 2..-1])
      end
      mean_square(u)
    end
  end

  # Softened gravity between all pairs.
  program :n_body do |n:, steps:|
    start = uniform(1, [n, 3], -1.0, 1.0)
    mass = uniform(2, [n], 0.5, 1.5) / n
    dt = 0.05
    lambda do
      position = start
      velocity = SFloat.zeros(n, 3)
      steps.times do
        offset = position[:new, true, true] - position[true, :new, true]
        distance = NMath.sqrt((offset**2).sum(axis: 2) + 0.01)
        pull = mass / distance**3
        velocity += dt * (offset * pull[true, true, :new]).sum(axis: 1)
        position += dt * velocity
      end
      mean_square(velocity) + mean_square(position)
    end
  end

  # Escape times. A point that has escaped is put back at zero, so that nothing overflows.
  program :mandelbrot do |n:, steps:|
    cr = SFloat.linspace(-2, 1, n)[:new, true]
    ci = SFloat.linspace(-1.5, 1.5, n)[true, :new]
    lambda do
      zr = SFloat.zeros(n, n)
      zi = SFloat.zeros(n, n)
      inside = Int32.ones(n, n)
      counts = Int32.zeros(n, n)
      steps.times do
        zr, zi = zr * zr - zi * zi + cr, 2 * zr * zi + ci
        escaped = zr * zr + zi * zi > 4
        inside[escaped] = 0
        zr[escaped] = 0
        zi[escaped] = 0
        counts += inside
      end
      Float(counts.sum) / n**2
    end
  end

  # Metropolis sweeps of a periodic lattice, one colour of the checkerboard at a time. Gives the energy of a site.
  program :ising do |n:, sweeps:|
    start = SFloat.cast(integers(1, [n, n], 2)) * 2 - 1
    chances = uniform(2, [16, n, n])
    index = Int32.new(n).seq
    after = (index + 1) % n
    before = (index + n - 1) % n
    colours = [0, 1].map { ((index[true, :new] + index) % 2).eq(_1) }
    beta = 0.35
    neighbours = ->(s) { s[after, true] + s[before, true] + s[true, after] + s[true, before] }
    lambda do
      spins = start
      sweeps.times do |t|
        chance = chances[t % 16, true, true]
        colours.each do |colour|
          cost = 2 * spins * neighbours.call(spins)
          flip = colour & (chance < NMath.exp(-beta * cost))
          spins *= 1 - 2 * SFloat.cast(flip)
        end
      end
      -Float((spins * neighbours.call(spins)).mean) / 2
    end
  end

  # Numo has no `roll`, so its users join two slices.
  def self.roll_rows(x, shift) = x[-shift.., true].concatenate(x[0...-shift, true], axis: 0)
  def self.roll_columns(x, shift) = x[true, -shift..].concatenate(x[true, 0...-shift], axis: 1)

  # Conway's game on bytes, with wrapped edges. Gives the share of live cells.
  program :life do |n:, steps:|
    start = UInt8.cast(integers(1, [n, n], 2))
    lambda do
      cells = start
      steps.times do
        columns = cells + roll_rows(cells, 1) + roll_rows(cells, -1)
        block = columns + roll_columns(columns, 1) + roll_columns(columns, -1)
        cells = UInt8.cast(block.eq(3) | (block.eq(4) & cells.eq(1)))
      end
      Float(Int32.cast(cells).sum) / n**2
    end
  end
end
