//! Writes through indexes that repeat. Work-items have no order, so all writes but the last to a position are dropped.

use crate::error::Result;
use crate::graph::{Operand, Part, View};
use crate::ops::Op;
use crate::types::{Number, Type};
use crate::{Input, Session};

impl Session<'_> {
    /// Whether it is quick to see that a view gives no position twice.
    pub(super) fn is_injective(&self, view: &View) -> Result<bool> {
        if view.without_repeats().size() != view.size() {
            return Ok(false);
        }
        for node in view.list_nodes() {
            // Sorting a long list is left to the device.
            if node.size() >= self.host_limit.max(view.size() / 16) || !self.is_distinct(node)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A view into `size` elements and its values, in which each position occurs once. The dropped writes go to -1.
    pub(super) fn last_writes(
        &self,
        view: &View,
        size: usize,
        source: &Operand,
    ) -> Result<(View, Operand)> {
        let ty = Type::index_for(size);
        let count = view.size();
        let flat = |operand: &Operand| -> Result<Operand> {
            Ok(Operand::new(
                self.node_of(operand, operand.ty)?,
                View::row_major(&[count]),
            ))
        };
        let positions = flat(&Operand::positions_of(ty, view.clone()))?;
        let order = self.argsort(&positions)?;
        let in_order = View::at_positions(self.node_of(&order, order.ty)?, &[count], false);

        let sorted = flat(&positions.with_view(in_order.clone()))?;
        let dropped = Operand::filled(Number::integer(ty, -1), &[1]);
        let rest = sorted.slice(&[Part::Run {
            start: 1,
            count: count - 1,
            step: 1,
        }])?;
        let next = self.concatenate(&[rest, dropped.clone()], 0, ty)?;
        let is_last = self.binary(Op::Ne, &sorted, next)?;
        let kept = self.apply(Op::Select, &[is_last, sorted, dropped].map(Input::from))?;
        let view = View::at_positions(self.node_of(&kept, ty)?, &[count], false);
        Ok((view, flat(source)?.with_view(in_order)))
    }
}
