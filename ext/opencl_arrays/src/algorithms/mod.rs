//! The operations that are neither element-wise nor reductions.

use crate::error::{Error, Kind, Result};
use crate::graph::Operand;
use crate::session::Session;

pub fn positions_where(_: &Session, _: &Operand, _wanted: bool) -> Result<Operand> {
    Err(Error::new(Kind::Runtime, "where is not built yet"))
}
