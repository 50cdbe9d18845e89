//! Deciding which kernels compute a set of goals. All of it is pure: a [`Graph`] and the device's limits go in, and
//! [`Group`]s come out.

mod analysis;
mod expansion;
mod fusion;
mod graph;
mod group;
mod loops;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use fusion::{Goals, Schedule, Write, schedule};
pub use graph::{Graph, NodeId};
pub use group::{Body, Destination, Group, Item, ItemId, Output, Positions, Read};
pub use loops::{Steps, Urgency};
