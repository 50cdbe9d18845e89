// The structs that the kernels share with particles.rb, which has the same fields in the same order.
#ifndef PARTICLE_H
#define PARTICLE_H

typedef float real;

typedef struct {
  float3 position;
  float3 velocity;
  real mass;
} Particle;

typedef struct {
  real gravity;
  real softening; // keeps the force finite when two particles meet
} Physics;

#endif
