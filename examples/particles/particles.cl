#include "particle.h"

// Changes each particle's velocity by the pull of all the others.
kernel void accelerate(global Particle *all, uint count, Physics physics, real dt) {
  size_t i = get_global_id(0);
  if (i >= count) return;

  float3 pull = 0;
  for (uint j = 0; j < count; j++) {
    float3 apart = all[j].position - all[i].position;
    real squared = dot(apart, apart) + physics.softening * physics.softening;
    pull += apart * (all[j].mass / (squared * sqrt(squared)));
  }
  all[i].velocity += physics.gravity * dt * pull;
}

// A kernel of its own, since no position may change while `accelerate` reads them.
kernel void move(global Particle *all, uint count, real dt) {
  size_t i = get_global_id(0);
  if (i < count) all[i].position += dt * all[i].velocity;
}
