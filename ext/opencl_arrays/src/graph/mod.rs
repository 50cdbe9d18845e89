//! Values that are computed when they are needed, and the views through which operations read them.
//!
//! A node's value never changes. So a pending node gives the same result whenever, and on whichever thread, it is
//! computed.

mod expr;
mod node;
mod operand;
mod view;

pub use expr::{Custom, Expr, ExprKind, Function, Reducer};
pub use node::{Bounds, History, Node, State, Undo};
pub use operand::{Operand, Source};
pub use view::{IndexList, Part, View};
