//! Launching reductions, with the pending expression that they consume fused in.

use crate::axes::Axes;
use crate::error::Result;
use crate::graph::{Operand, View};
use crate::layout::Layout;
use crate::operations::Op;
use crate::plan::{Plan, Step, Value};
use crate::reducers::{Combine, Reducer};
use crate::source::Source;
use crate::types::{Number, Type};
use crate::{Arg, Session};

/// Values, and the extras beside them if the reduction has any.
type Pair = (Operand, Option<Operand>);

impl Session<'_> {
    /// One of the reductions in the table, in the type `ty`. The `axes` stay, with length 1.
    pub fn reduce(
        &self,
        name: &str,
        operand: &Operand,
        axes: &[usize],
        ty: Type,
    ) -> Result<Operand> {
        let reducer = Reducer::named(name, ty)?;
        let zero = || Operand::number(reducer.identity).broadcast(operand.shape());
        let errors = matches!(reducer.combine, Combine::Compensated)
            .then(zero)
            .transpose()?;
        match self.reduce_pair(&reducer, (operand.clone(), errors), axes)? {
            (sums, Some(errors)) => Ok(Operand::of(self.record(
                Op::named("+")?,
                ty,
                ty,
                vec![sums, errors],
            )?)),
            (results, None) => Ok(results),
        }
    }

    /// Where a minimum or maximum lies: among all elements if `flat`, else among those that were reduced with it.
    pub fn locate(
        &self,
        name: &str,
        operand: &Operand,
        axes: &[usize],
        flat: bool,
    ) -> Result<Operand> {
        let length = |(axis, length): (usize, &usize)| {
            if flat || axes.contains(&axis) {
                *length
            } else {
                1
            }
        };
        let counted: Vec<_> = operand.shape().iter().enumerate().map(length).collect();
        let positions = Operand::positions(Type::index_for(counted.iter().product()), &counted);
        let pair = (operand.clone(), Some(positions.broadcast(operand.shape())?));
        let (_, found) = self.reduce_pair(&Reducer::locating(name, operand.ty)?, pair, axes)?;
        Ok(found.expect("positions went in"))
    }

    pub(crate) fn reduce_pair(
        &self,
        reducer: &Reducer,
        mut pair: Pair,
        axes: &[usize],
    ) -> Result<Pair> {
        let (mut shape, mut axes) = (pair.0.shape().to_vec(), axes.to_vec());
        for axis in &axes {
            pair.0.view.check_axis(*axis)?;
            shape[*axis] = 1;
        }
        if pair.0.size() == 0 {
            let filled = |number| Operand::number(number).broadcast(&shape);
            return Ok((
                filled(reducer.identity)?,
                pair.1
                    .map(|it| filled(Number::integer(it.ty, 0)))
                    .transpose()?,
            ));
        }
        let mut is_first = true;
        loop {
            let part_axis;
            (pair, part_axis) = self.reduce_once(reducer, &pair, &axes, is_first)?;
            if pair.0.shape()[part_axis] == 1 {
                let result = |it: Operand| it.through(View::row_major(&shape));
                return Ok((result(pair.0), pair.1.map(result)));
            }
            (axes, is_first) = (vec![part_axis], false);
        }
    }

    /// Gives a table of results and parts, and which of its two axes is that of the parts.
    fn reduce_once(
        &self,
        reducer: &Reducer,
        (values, extras): &Pair,
        reduced: &[usize],
        is_first: bool,
    ) -> Result<(Pair, usize)> {
        let (ty, mut kept) = (reducer.identity.ty, values.shape().to_vec());
        reduced.iter().for_each(|axis| kept[*axis] = 1);
        let (plan, (value, extra, output)) = self.plan(values.shape(), None, |plan| {
            let value = plan.value(values, ty)?;
            let extra = extras
                .as_ref()
                .map(|extras| plan.value(extras, extras.ty))
                .transpose()?;
            Ok((value, extra, plan.add_layout(Layout::row_major(&kept))))
        })?;
        let mut axes = Axes::reduction(&self.limits(), &plan, largest_input(&plan), is_first);

        // Neighbouring work-items write neighbouring elements.
        let (results, parts) = (kept.iter().product(), axes.parts);
        let (shape, part_axis, part_stride) = if axes.parts_are_innermost() {
            ([results, parts], 1, 1)
        } else {
            ([parts, results], 0, results)
        };
        if part_axis == 1 {
            axes.list
                .iter_mut()
                .for_each(|axis| axis.strides[output] *= parts as isize);
        }

        let key = ("reduce", &plan.steps, &axes, value, extra, &reducer.combine);
        let program = self.program(key, || {
            source(&plan, &axes, &reducer.combine, (value, extra, output))
        })?;
        let mut args = plan.args;
        axes.arguments(|_, value| {
            args.push(Arg::Number(Number::integer(axes.index, value as i128)))
        });
        args.extend([
            Arg::Number(reducer.identity),
            axes.number(axes.work_items()),
            axes.number(part_stride),
        ]);
        let mut output = |ty: Type| -> Result<Operand> {
            let block = self.allocate(ty, results * parts)?;
            args.push(Arg::Write(block.clone()));
            Ok(self.stored(block, ty, &shape))
        };
        let pair = (
            output(ty)?,
            extras
                .as_ref()
                .map(|extras| output(extras.ty))
                .transpose()?,
        );
        self.try_launch(&program, "reduce", axes.groups(&self.limits()), args)?;
        Ok((pair, part_axis))
    }
}

/// The layout of the load that reads the most elements.
fn largest_input(plan: &Plan) -> Option<usize> {
    let loads = plan.steps.iter().filter_map(|(_, step)| {
        if let Step::Load(layout) = step {
            Some(*layout)
        } else {
            None
        }
    });
    loads.rev().max_by_key(|layout| {
        let axes = plan.layouts[*layout].strides.iter().zip(plan.shape);
        axes.filter(|(stride, _)| **stride != 0)
            .map(|(_, length)| length)
            .product::<usize>()
    })
}

fn source(
    plan: &Plan,
    axes: &Axes,
    combine: &Combine,
    (value, extra, output): (Value, Option<Value>, usize),
) -> String {
    let mut source = Source::new(&plan.steps, axes, &[]);
    let (ty, lanes_reduced) = (plan.steps[value].0, axes.list[axes.lane_axis].stepped);
    source.define("LANES_REDUCED", u8::from(lanes_reduced));
    let store = match lanes_reduced {
        true => format!("(p)[{}] = v.s0;", source.start(output, false)),
        false => source.access("STORE", "type", "v", "p", output, false),
    };
    source.define("STORE(type, v, p)", store);
    match combine {
        Combine::Op(op) => {
            let statement =
                source.application(op, &["total".into(), "next".into()], ty, ("total", ty));
            source.define("COMBINE", statement);
        }
        Combine::Locate {
            comparison,
            nan_wins,
        } => {
            source.define("LOCATE", comparison);
            source.define("NAN_WINS", u8::from(*nan_wins));
        }
        Combine::Compensated => source.define("COMPENSATED", ""),
    }
    // After the functions, which have a `T` of their own.
    for (name, value) in [("T", value), ("EXTRA", extra.unwrap_or(value))] {
        source.define(name, plan.steps[value].0.c_name());
        source.define(
            &format!("{name}_MASK"),
            plan.steps[value].0.signed().c_name(),
        );
        source.define(&format!("{name}_VALUE"), format!("v{value}"));
    }
    source.finish(include_str!("../kernels/reduce.cl"))
}
