//! The limits of integer values. They are remembered with the node, so an index is checked once however often it is used.

use crate::Session;
use crate::error::Result;
use crate::graph::{Bounds, Node, Operand, Source};
use crate::ops::Reduction;
use crate::shape::SmallVec;
use std::sync::Arc;

impl Session<'_> {
    /// The least and the greatest element of an integer or Bit operand that is not empty. It may wait for the device.
    pub fn integer_range(&self, operand: &Operand) -> Result<(i128, i128)> {
        if let Source::Number(number) = operand.source {
            return Ok((number.to_i128(), number.to_i128()));
        }
        let view = &operand.view;
        let reads_all = |node: &&Arc<Node>| {
            view.lists.is_empty() && view.layout.distinct_count(&view.shape) == node.size()
        };
        let whole = operand
            .node()
            .filter(reads_all)
            .filter(|node| !node.is_lent());
        let known = whole.and_then(|node| node.bounds());
        if let Some(bounds) = known.filter(|bounds| bounds.is_exact) {
            return Ok((bounds.min, bounds.max));
        }

        let least = self.reduce_all(Reduction::Min, operand)?;
        let greatest = self.reduce_all(Reduction::Max, operand)?;
        // The caller is about to use the values, so the same pass stores them.
        let nodes: SmallVec<_> = least.nodes().chain(greatest.nodes()).chain(whole).collect();
        self.compute(&nodes)?;
        let min = self.element(&least)?.to_i128();
        let max = self.element(&greatest)?.to_i128();
        if let Some(node) = whole {
            let is_distinct = known.is_some_and(|bounds| bounds.is_distinct);
            node.set_bounds(Bounds {
                min,
                max,
                is_exact: true,
                is_distinct,
            });
        }
        Ok((min, max))
    }

    /// Limits of the operand's elements that are either known and `acceptable`, or exact.
    pub(super) fn limits_of(
        &self,
        operand: &Operand,
        acceptable: impl Fn(i128, i128) -> bool,
    ) -> Result<(i128, i128)> {
        if let Some(node) = operand.node().filter(|node| !node.is_lent()) {
            let known = node.bounds().map(|bounds| (bounds.min, bounds.max));
            // A loop that takes one part after another then waits only once.
            let is_worth_finding =
                known.is_none() && node.size() > operand.size() && !node.is_on_host();
            let of_node = match is_worth_finding {
                true => Some(self.integer_range(&Operand::of(node.clone()))?),
                false => known,
            };
            if let Some(limits) = of_node.filter(|(min, max)| acceptable(*min, *max)) {
                return Ok(limits);
            }
        }
        self.integer_range(operand)
    }

    pub(super) fn may_hold_zero(&self, operand: &Operand) -> Result<bool> {
        let excludes_zero = |min, max| min > 0 || max < 0;
        let (min, max) = self.limits_of(operand, excludes_zero)?;
        Ok(!excludes_zero(min, max))
    }

    /// Whether no integer occurs twice in a node.
    pub(crate) fn is_distinct(&self, node: &Arc<Node>) -> Result<bool> {
        if node.bounds().is_some_and(|bounds| bounds.is_distinct) {
            return Ok(true);
        }
        let buffer = self.fetch_whole(node)?;
        let sorted = self.on_host(buffer.len(), |interrupt| {
            crate::host::sort(&buffer, buffer.len(), interrupt)
        })?;
        let is_distinct = (1..sorted.len()).all(|at| sorted.get(at - 1) != sorted.get(at));
        let min = sorted.get(0).to_i128();
        let max = sorted.get(sorted.len() - 1).to_i128();
        node.set_bounds(Bounds {
            min,
            max,
            is_exact: true,
            is_distinct,
        });
        Ok(is_distinct)
    }
}
