// Computes an expression for every element of a shape, a vector at each step. The steps are shared out in `parts`.
//
// Needs: lanes.cl; PARAMETERS; and the statements STEP_COORDINATES, VALUES and STORE.

kernel void elementwise(PARAMETERS) {
  UINDEX part = get_global_id(0);
#if CPU
  FOR_STEPS {
#else
  for (UINDEX step = part; step < steps; step = steps) {
#endif
    STEP_COORDINATES
    VALUES
    STORE
  }
}
