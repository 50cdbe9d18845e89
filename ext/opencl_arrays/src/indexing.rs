//! The views that take a list of indexes along an axis.

use crate::Session;
use crate::algorithms::adapters::positions_where;
use crate::apply::Input;
use crate::error::{Error, Kind, Result};
use crate::graph::{IndexList, Node, Operand, View};
use crate::layout::{Layout, Shape, checked_size};
use crate::types::{Number, Type};
use opencl_core::HostMemory;
use std::sync::Arc;

/// Negative indexes count from the end.
pub enum Index {
    Integers(Vec<i128>),
    /// Integers, or a Bit for each element of the axis. Its shape does not matter.
    Array(Operand),
}

/// Indexes that are in range and not negative.
struct Checked {
    node: Arc<Node>,
    may_repeat: bool,
}

fn out_of_range(index: i128, length: usize) -> Error {
    Error::new(
        Kind::Index,
        format!("index {index} is out of range for an axis of length {length}"),
    )
}

impl Session<'_> {
    /// Indexes several axes by lists of one length, element by element. One axis of that length takes the first's place.
    pub(crate) fn index(&self, view: &View, indexes: Vec<(usize, Index)>) -> Result<View> {
        let checked = |(axis, index)| Ok((axis, self.check_index(index, view.check_axis(axis)?)?));
        let picks: Vec<(usize, Checked)> =
            indexes.into_iter().map(checked).collect::<Result<_>>()?;
        let Some((first, count)) = picks.first().map(|(axis, it)| (*axis, it.node.size())) else {
            return Ok(view.clone());
        };
        if picks.iter().any(|(_, it)| it.node.size() != count) {
            return Err(Error::new(
                Kind::Shape,
                "the lists of indexes differ in length",
            ));
        }
        let is_picked = |axis: usize| picks.iter().any(|(picked, _)| *picked == axis);
        let axes: Vec<_> = (0..view.shape.len())
            .filter(|axis| *axis == first || !is_picked(*axis))
            .collect();
        let shape: Shape = axes
            .iter()
            .map(|axis| {
                if *axis == first {
                    count
                } else {
                    view.shape[*axis]
                }
            })
            .collect();
        if checked_size(&shape)? == 0 {
            return Ok(View::row_major(&shape));
        }

        // A layout's strides along the picked axes become index lists.
        let along_first = Layout {
            offset: 0,
            strides: axes.iter().map(|axis| (*axis == first).into()).collect(),
        };
        let indexed = |layout: &Layout| {
            let moving = picks.iter().filter(|(axis, _)| layout.strides[*axis] != 0);
            let list = |(axis, it): &(usize, Checked)| IndexList {
                node: it.node.clone(),
                layout: along_first.clone(),
                stride: layout.strides[*axis],
            };
            let strides = axes
                .iter()
                .map(|axis| {
                    if *axis == first {
                        0
                    } else {
                        layout.strides[*axis]
                    }
                })
                .collect();
            let may_repeat = view.may_repeat || picks.iter().all(|(_, it)| it.may_repeat);
            View {
                shape: shape.clone(),
                layout: Layout { strides, ..*layout },
                lists: moving.map(list).collect(),
                may_repeat,
            }
        };
        let mut result = indexed(&view.layout);
        for list in &view.lists {
            result
                .lists
                .push(self.index_list(list, indexed(&list.layout))?);
        }
        Ok(result)
    }

    /// A list that is seen through `view`, which may have lists of its own.
    fn index_list(&self, list: &IndexList, mut view: View) -> Result<IndexList> {
        if view.lists.is_empty() {
            return Ok(IndexList {
                layout: view.layout,
                ..list.clone()
            });
        }
        let varies = |axis: usize| view.layouts().any(|layout| layout.strides[axis] != 0);
        view.shape = (0..view.shape.len())
            .map(|axis| if varies(axis) { view.shape[axis] } else { 1 })
            .collect();
        let node = self.copy(&Operand::of(list.node.clone()).through(view), list.node.ty)?;
        Ok(IndexList {
            layout: Layout::row_major(&node.shape),
            node,
            stride: list.stride,
        })
    }

    fn check_index(&self, index: Index, length: usize) -> Result<Checked> {
        match index {
            Index::Integers(integers) => self.check_integers(integers, length),
            Index::Array(mask) if mask.ty == Type::Bit && mask.size() == length => {
                let positions = positions_where(self, &mask, true)?;
                Ok(Checked {
                    node: self.node_of(&positions, positions.ty)?,
                    may_repeat: false,
                })
            }
            Index::Array(mask) if mask.ty == Type::Bit => Err(Error::new(
                Kind::Shape,
                format!("a mask of {} elements cannot index {length}", mask.size()),
            )),
            Index::Array(floats) if floats.ty.is_float() => Err(Error::new(
                Kind::Index,
                format!("an array of {:?} cannot be an index", floats.ty),
            )),
            Index::Array(integers) => self.check_array(&integers, length),
        }
    }

    fn check_integers(&self, mut indexes: Vec<i128>, length: usize) -> Result<Checked> {
        let (ty, end) = (Type::index_for(length), length as i128);
        let mut bytes = Vec::with_capacity(indexes.len() * ty.size());
        for index in &mut indexes {
            if !(-end..end).contains(index) {
                return Err(out_of_range(*index, length));
            }
            *index += if *index < 0 { end } else { 0 };
            bytes.extend_from_slice(&Number::integer(ty, *index).bytes());
        }
        indexes.sort_unstable();
        let block = self.upload(ty, indexes.len(), HostMemory::owned(bytes), false)?;
        let may_repeat = indexes.windows(2).any(|pair| pair[0] == pair[1]);
        Ok(Checked {
            node: Node::stored(block, ty, &[indexes.len()]),
            may_repeat,
        })
    }

    fn check_array(&self, given: &Operand, length: usize) -> Result<Checked> {
        let (end, wide) = (
            length as i128,
            if given.ty == Type::UInt64 {
                Type::UInt64
            } else {
                Type::Int64
            },
        );
        let own = self.node_of(given, given.ty)?;
        self.evaluate(&own)?;
        let mut indexes = Operand::of(self.copy(
            &Operand::of(own).through(View::row_major(&[given.size()])),
            wide,
        )?);
        let with = |name, operand: &Operand, number: i128| {
            self.apply(name, vec![operand.clone().into(), Input::from(number)])
        };
        if wide.is_signed() {
            indexes = self.apply(
                "select",
                vec![with("lt", &indexes, 0)?, with("+", &indexes, end)?, indexes],
            )?;
        }
        // What is still negative is huge without its sign.
        let greatest = self
            .reduce_all("max", &Operand::of(self.copy(&indexes, Type::UInt64)?))?
            .to_i128();
        if given.size() > 0 && greatest >= end {
            let is_negative = wide.is_signed() && greatest > i64::MAX.into();
            return Err(out_of_range(
                if is_negative {
                    greatest - (1 << 64) - end
                } else {
                    greatest
                },
                length,
            ));
        }
        Ok(Checked {
            node: self.copy(&indexes, Type::index_for(length))?,
            may_repeat: given.size() > 1,
        })
    }
}
