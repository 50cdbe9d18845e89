# frozen_string_literal: true

# Lets a cloud of particles fall together under gravity, and checks that its energy is conserved.
# The kernels and their structs are in particles/.
require "opencl_ruby_ffi"
require "pathname"

COUNT = 300
STEPS = 100
DT = 0.005
GRAVITY = 1.0
SOFTENING = 0.1

# As in particles/particle.h.
class Particle < FFI::Struct
  layout position: OpenCL::Float3, velocity: OpenCL::Float3, mass: :float
end

# As in particles/particle.h.
class Physics < FFI::Struct
  layout gravity: :float, softening: :float
end

def kinetic_energy(particles) = particles.sum { |one| one[:mass] * one[:velocity].to_a.sum { _1**2 } / 2 }

def potential_energy(particles)
  particles.map { [_1[:mass], _1[:position].to_a] }.combination(2).sum do |(mass, here), (other_mass, there)|
    -GRAVITY * mass * other_mass / Math.sqrt(here.zip(there).sum { |a, b| (a - b)**2 } + (SOFTENING**2))
  end
end

OpenCL.strict = true
context = OpenCL.create_context
queue = context.create_command_queue(properties: OpenCL::CommandQueue::PROFILING_ENABLE)
program = context.build_program(Pathname(__dir__) / "particles/particles.cl")

random = Random.new(1)
memory = FFI::MemoryPointer.new(Particle, COUNT)
particles = Array.new(COUNT) { Particle.new(memory + (_1 * Particle.size)) }
particles.each do |particle|
  particle[:position] = OpenCL::Float3.new(*Array.new(3) { random.rand(-1.0..1.0) })
  particle[:mass] = 1.0 / COUNT
end
physics = Physics.new
physics[:gravity] = GRAVITY
physics[:softening] = SOFTENING
before = potential_energy(particles)

buffer = context.create_buffer(memory)
groups = { local_work_size: 32, round_up: true }
launches = Array.new(STEPS) do
  [program.accelerate(queue, COUNT, buffer, COUNT, physics, DT, groups),
   program.move(queue, COUNT, buffer, COUNT, DT, groups)]
end
queue.enqueue_read_buffer(buffer, memory, blocking: true)

gained = kinetic_energy(particles)
lost = before - potential_energy(particles)
abort "gained #{gained} of kinetic energy, but lost #{lost} of potential" unless (gained - lost).abs < 0.03 * lost
puts "#{STEPS} steps of #{COUNT} particles in #{launches.flatten.sum(&:duration).round(3)} s on the device: ok"
