//! Tests of the host against plain loops and values worked out by hand.
