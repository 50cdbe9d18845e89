//! The work of one kernel.

use super::NodeId;
use crate::shape::{Layout, Rectangle, Shape, SmallVec, squeeze};
use crate::types::{Number, Type};

/// An item's place in its [`Group`].
pub type ItemId = usize;

/// Nodes that are computed together, at each point of one shape. All its layouts are over that shape; one that has
/// fewer axes does not move along the rest.
pub struct Group {
    pub shape: Shape,
    /// For each axis, whether the group's reductions run along it. The points that differ only there are a row.
    pub reduced: SmallVec<bool>,
    pub items: Vec<Item>,
    pub outputs: SmallVec<Output>,
    /// Whether a reduction's result is needed along its own row, so that one work-group must do all of the row.
    pub needs_whole_rows: bool,
    pub has_product: bool,
    /// The step of the program's loop that it belongs to.
    pub(super) step: usize,
    /// See [`crate::graph::ExprKind::Reduce`]. `None` until it has reduced axes.
    pub(super) along_rows: Option<bool>,
    pub(super) reductions: usize,
    pub(super) parameter_bytes: usize,
}

/// One element of a node for each point of the group.
pub struct Item {
    pub node: NodeId,
    pub layout: Layout,
    /// The points at which it is used, if not all. Elsewhere its layout may leave the node.
    pub region: Option<Rectangle>,
    /// Whether it is needed for something that varies along the row.
    pub(super) in_row: bool,
    pub body: Body,
}

/// How an item gets its elements.
pub enum Body {
    Load,
    Map(SmallVec<Read>),
    Reduction(SmallVec<Read>),
    /// From the last part of a concatenation whose region holds the point, or else the first.
    Parts(Vec<(Read, Rectangle)>),
    /// From the product kernel, which hands each element to the rest of the group.
    Product,
}

pub enum Read {
    Number(Number),
    Item(ItemId),
    Positions(Type, Box<Positions>),
    Gather(NodeId, Box<Positions>),
}

/// A layout, plus items of index lists times their strides.
pub struct Positions {
    pub layout: Layout,
    pub lists: SmallVec<(ItemId, isize)>,
}

pub struct Output {
    pub item: ItemId,
    pub destination: Destination,
}

pub enum Destination {
    /// The memory of the item's own node. Unless it `is_kept`, that is given up once its readers are launched.
    Node { is_kept: bool },
    /// The array that the schedule writes to.
    Target(Box<Positions>),
}

impl Body {
    pub fn reads(&self) -> impl Iterator<Item = &Read> {
        let (operands, parts): (&[Read], &[(Read, Rectangle)]) = match self {
            Self::Map(reads) | Self::Reduction(reads) => (reads, &[]),
            Self::Parts(parts) => (&[], parts),
            Self::Load | Self::Product => (&[], &[]),
        };
        operands.iter().chain(parts.iter().map(|(read, _)| read))
    }
}

impl Read {
    pub fn items(&self) -> SmallVec<ItemId> {
        match self {
            Self::Number(_) => SmallVec::new(),
            Self::Item(item) => SmallVec::from_slice(&[*item]),
            Self::Positions(_, positions) | Self::Gather(_, positions) => positions.items(),
        }
    }
}

impl Positions {
    fn items(&self) -> SmallVec<ItemId> {
        self.lists.iter().map(|(item, _)| *item).collect()
    }
}

impl Output {
    /// Its value, and the index lists that say where that goes.
    pub fn items(&self) -> SmallVec<ItemId> {
        let mut items = match &self.destination {
            Destination::Node { .. } => SmallVec::new(),
            Destination::Target(positions) => positions.items(),
        };
        items.push(self.item);
        items
    }
}

impl Group {
    pub(super) fn new(shape: &[usize], step: usize) -> Self {
        let shape = squeeze(shape);
        Self {
            reduced: SmallVec::from_elem(false, shape.len()),
            shape,
            items: Vec::new(),
            outputs: SmallVec::new(),
            needs_whole_rows: false,
            has_product: false,
            step,
            along_rows: None,
            reductions: 0,
            parameter_bytes: 0,
        }
    }

    pub fn has_rows(&self) -> bool {
        self.reduced.contains(&true)
    }

    pub fn varies_along_rows(&self, layout: &Layout) -> bool {
        let mut axes = layout.strides.iter().zip(&self.reduced);
        axes.any(|(stride, is_reduced)| *is_reduced && *stride != 0)
    }

    /// The shape with length 1 on the reduced axes.
    pub fn kept_shape(&self) -> Shape {
        masked_shape(&self.shape, &self.reduced, false)
    }

    /// The layout with which a node of this shape has one element at each point, or in each row.
    pub(super) fn layout_for(&self, shape: &[usize]) -> Option<Layout> {
        let shape = squeeze(shape);
        if shape == self.shape {
            return Some(Layout::row_major(&shape));
        }
        let kept = self.kept_shape();
        (shape == squeeze(&kept)).then(|| Layout::row_major(&kept))
    }

    /// Adds reduced axes after the others.
    pub(super) fn extend(&mut self, lengths: &[usize]) {
        self.shape.extend_from_slice(lengths);
        self.reduced.resize(self.shape.len(), true);
        let extend_region = |region: &mut Rectangle| {
            region.shape.extend_from_slice(lengths);
            region.start.resize(region.shape.len(), 0);
        };
        for item in &mut self.items {
            item.layout.strides.resize(self.shape.len(), 0);
            if let Some(region) = &mut item.region {
                extend_region(region);
            }
            if let Body::Parts(parts) = &mut item.body {
                for (_, region) in parts {
                    extend_region(region);
                }
            }
        }
    }
}

/// The shape with length 1 on each axis whose flag is not `wanted`.
pub(super) fn masked_shape(shape: &[usize], flags: &[bool], wanted: bool) -> Shape {
    let length = |(length, flag): (&usize, &bool)| if *flag == wanted { *length } else { 1 };
    shape.iter().zip(flags).map(length).collect()
}
