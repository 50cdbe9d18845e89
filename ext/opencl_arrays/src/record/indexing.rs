//! The views that take a list of indexes along an axis.

use super::Input;
use crate::Session;
use crate::error::{Error, Kind, Result};
use crate::graph::{Bounds, IndexList, Node, Operand, View};
use crate::host::Buffer;
use crate::ops::Op;
use crate::shape::{Layout, Shape, SmallVec, checked_size};
use crate::types::{Number, Type};
use std::sync::Arc;

/// Negative indexes count from the end.
pub enum Index {
    Integers(Vec<i128>),
    /// Integers, or a Bit for each element of the axis. Its shape does not matter.
    Array(Operand),
}

/// Indexes along an axis that are in range and not negative.
struct Pick {
    axis: usize,
    node: Arc<Node>,
}

fn check_range(index: i128, length: usize) -> Result<()> {
    if (-(length as i128)..length as i128).contains(&index) {
        return Ok(());
    }
    Err(Error::new(
        Kind::Index,
        format!("index {index} is out of range for an axis of length {length}"),
    ))
}

impl Session<'_> {
    /// Indexes several axes by lists of one length, element by element. One axis of that length takes the first's place.
    pub(crate) fn index(&self, view: &View, indexes: Vec<(usize, Index)>) -> Result<View> {
        let mut picks = SmallVec::new();
        for (axis, index) in indexes {
            let node = self.check_index(index, view.check_axis(axis)?)?;
            picks.push(Pick { axis, node });
        }
        let Some(first) = picks.first() else {
            return Ok(view.clone());
        };
        let count = first.node.size();
        if picks.iter().any(|pick| pick.node.size() != count) {
            return Err(Error::new(
                Kind::Shape,
                "the lists of indexes differ in length",
            ));
        }
        let stays =
            |axis: &usize| *axis == first.axis || picks.iter().all(|pick| pick.axis != *axis);
        let axes: SmallVec<_> = (0..view.shape.len()).filter(stays).collect();
        let mut shape: Shape = axes.iter().map(|axis| view.shape[*axis]).collect();
        shape[first.axis] = count;
        if checked_size(&shape)? == 0 {
            return Ok(View::row_major(&shape));
        }

        let is_distinct =
            |pick: &Pick| count == 1 || pick.node.bounds().is_some_and(|bounds| bounds.is_distinct);
        let may_repeat = view.may_repeat || !picks.iter().any(is_distinct);
        let mut along_picks = Layout::zero(shape.len());
        along_picks.strides[first.axis] = isize::from(count > 1);
        // A layout's strides along the picked axes become index lists.
        let indexed = |layout: &Layout| {
            let list = |pick: &Pick| IndexList {
                node: pick.node.clone(),
                layout: along_picks.clone(),
                stride: layout.strides[pick.axis],
            };
            let mut rest = layout.select_axes(axes.iter().copied());
            rest.strides[first.axis] = 0;
            View {
                lists: picks
                    .iter()
                    .map(list)
                    .filter(|list| list.stride != 0)
                    .collect(),
                may_repeat,
                ..View::strided(&shape, rest)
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
    fn index_list(&self, list: &IndexList, view: View) -> Result<IndexList> {
        if view.lists.is_empty() {
            return Ok(IndexList {
                layout: view.layout,
                ..list.clone()
            });
        }
        let picked = Operand::new(list.node.clone(), view.without_repeats());
        Ok(IndexList {
            node: self.node_of(&picked, picked.ty)?,
            layout: Layout::row_major(picked.shape()),
            stride: list.stride,
        })
    }

    fn check_index(&self, index: Index, length: usize) -> Result<Arc<Node>> {
        match index {
            Index::Integers(integers) => self.check_integers(&integers, length),
            Index::Array(mask) if mask.ty == Type::Bit && mask.size() == length => {
                let positions = self.positions_where(&mask, true)?;
                self.node_of(&positions, positions.ty)
            }
            Index::Array(mask) if mask.ty == Type::Bit => {
                let text = format!("a mask of {} elements cannot index {length}", mask.size());
                Err(Error::new(Kind::Shape, text))
            }
            Index::Array(integers) if integers.ty.is_integer() => {
                self.check_array(&integers, length)
            }
            Index::Array(other) => Err(Error::new(
                Kind::Index,
                format!("an array of {} cannot be an index", other.ty.name()),
            )),
        }
    }

    fn check_integers(&self, indexes: &[i128], length: usize) -> Result<Arc<Node>> {
        let ty = Type::index_for(length);
        let mut buffer = Buffer::filled(Number::integer(ty, 0), indexes.len())?;
        for (place, index) in indexes.iter().enumerate() {
            check_range(*index, length)?;
            let from_start = if *index < 0 {
                index + length as i128
            } else {
                *index
            };
            buffer.set(place, Number::integer(ty, from_start));
        }
        Ok(self.host_node(buffer, &[indexes.len()]))
    }

    fn check_array(&self, indexes: &Operand, length: usize) -> Result<Arc<Node>> {
        if indexes.size() == 0 {
            return self.node_of(indexes, indexes.ty);
        }
        let (min, max) = self.limits_of(indexes, |min, max| min >= 0 && max < length as i128)?;
        check_range(max, length)?;
        check_range(min, length)?;
        if min >= 0 {
            let node = self.node_of(indexes, indexes.ty)?;
            let of_source = indexes.node().and_then(|source| source.bounds());
            if node.bounds().is_none() {
                let is_distinct =
                    of_source.is_some_and(|bounds| bounds.is_distinct) && !indexes.view.may_repeat;
                node.set_bounds(Bounds {
                    min,
                    max,
                    is_exact: false,
                    is_distinct,
                });
            }
            return Ok(node);
        }
        let wide = self.cast(indexes, Type::Int64)?;
        let is_negative = self.binary(Op::Lt, &wide, 0)?;
        let from_start = self.binary(Op::Add, &wide, length as i128)?;
        let chosen = self.apply(
            Op::Select,
            &[is_negative, from_start, wide].map(Input::from),
        )?;
        self.node_of(&chosen, Type::index_for(length))
    }
}
