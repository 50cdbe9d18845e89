//! Launching element-wise kernels: to store a pending node, or to write through a view.

use crate::Block;
use crate::axes::Axes;
use crate::error::{Error, Kind, Result};
use crate::graph::{Node, Operand, State, View};
use crate::plan::{Plan, Planned, Value};
use crate::source::Source;
use crate::types::{Number, Type};
use crate::{Arg, Session};
use std::sync::Arc;

/// Where an element-wise kernel writes.
pub struct Target<'a> {
    pub ty: Type,
    pub view: &'a View,
    /// The number of elements in the memory.
    pub size: usize,
    /// Whether each Int32 element keeps the greatest of its value and those written to it, in place of the last.
    pub keeps_greatest: bool,
}

#[derive(Hash)]
enum Store {
    Layout(usize),
    Positions(Value),
    Greatest(Value),
}

impl Session<'_> {
    /// Has `build` make a plan, again and again while that asks for a node to be stored first.
    pub(crate) fn plan<'a, T>(
        &self,
        shape: &'a [usize],
        goal: Option<&'a Arc<Node>>,
        build: impl Fn(&mut Plan) -> Planned<T>,
    ) -> Result<(Plan<'a>, T)> {
        loop {
            let mut plan = Plan::new(shape, goal);
            let first = match build(&mut plan) {
                Ok(built) if plan.parameter_bytes() <= self.limits().max_parameter_bytes => {
                    plan.accept();
                    return Ok((plan, built));
                }
                Ok(_) => plan.middle(),
                Err(node) => Some(node),
            };
            drop(plan);
            let text =
                "this operation has more axes and operands than a kernel can take on this device";
            self.evaluate(&first.ok_or_else(|| Error::new(Kind::Dimension, text))?)?;
        }
    }

    /// The node's block, which is computed if it is pending.
    pub(crate) fn evaluate(&self, node: &Arc<Node>) -> Result<Arc<Block>> {
        if let State::Stored(block) = node.state() {
            return Ok(block);
        }
        let (whole, block) = (
            Operand::of(node.clone()),
            self.allocate(node.ty, node.size())?,
        );
        let target = Target {
            ty: node.ty,
            view: &whole.view,
            size: node.size(),
            keeps_greatest: false,
        };
        self.launch_elementwise(&whole, Some(node), &target, Arg::Write(block.clone()))?;
        Ok(node.store(block))
    }

    /// Writes `source`, which has the target's shape, to the block of `output`. Gives false if that called it off.
    pub(crate) fn write(&self, source: &Operand, target: &Target, output: Arg) -> Result<bool> {
        self.launch_elementwise(source, None, target, output)
    }

    fn launch_elementwise(
        &self,
        source: &Operand,
        goal: Option<&Arc<Node>>,
        target: &Target,
        output: Arg,
    ) -> Result<bool> {
        if source.size() == 0 {
            return Ok(true);
        }
        let (plan, (value, store)) = self.plan(source.shape(), goal, |plan| {
            let value = plan.value(source, target.ty)?;
            Ok(match target.view {
                view if target.keeps_greatest => {
                    (value, Store::Greatest(plan.positions(view, target.size)?))
                }
                view if view.lists.is_empty() => {
                    (value, Store::Layout(plan.add_layout(view.layout.clone())))
                }
                view => (value, Store::Positions(plan.positions(view, target.size)?)),
            })
        })?;
        let layout = if let Store::Layout(layout) = store {
            Some(layout)
        } else {
            None
        };
        let axes = Axes::elementwise(&self.limits(), &plan, layout);
        let program = self.program(("elementwise", &plan.steps, &axes, value, &store), || {
            let (ty, vector) = (target.ty.c_name(), format!("v{value}"));
            let mut source =
                Source::new(&plan.steps, &axes, &[format!("global {ty} *restrict out")]);
            let scatter = |at: Value, each| {
                format!(
                    "SCATTER({ty}, {vector}, {}, v{at}, {each})",
                    plan.steps[at].0.c_name()
                )
            };
            let statement = match store {
                Store::Layout(layout) => source.access("STORE", ty, &vector, "out", layout, true),
                Store::Positions(at) => scatter(at, "out[where.lane[l]] = from.lane[l]"),
                Store::Greatest(at) => scatter(at, "atomic_max(out + where.lane[l], from.lane[l])"),
            };
            source.define("STORE", statement);
            source.finish(include_str!("../kernels/elementwise.cl"))
        })?;
        let mut args = plan.args;
        axes.arguments(|_, value| {
            args.push(Arg::Number(Number::integer(axes.index, value as i128)))
        });
        args.push(output);
        self.try_launch(&program, "elementwise", axes.groups(&self.limits()), args)
    }
}
