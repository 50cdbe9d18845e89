//! Loads and stores, and the buffer parameters that they need.

use super::{Elements, Lowering, Memory};
use crate::codegen::builder::{Value, components, from_components};
use crate::codegen::kernel::{Access, BufferParameter, Step};
use crate::ops::Parts;
use crate::runtime::PADDING;
use crate::schedule::{NodeId, Positions};
use crate::shape::{Layout, SmallVec};
use crate::types::Type;

impl Lowering<'_> {
    pub(super) fn elements_of(&self, id: NodeId) -> Elements {
        let node = self.context.graph.node(id);
        let is_target = self.context.target == Some(id);
        Elements {
            memory: if is_target {
                Memory::Target
            } else {
                Memory::Node(id)
            },
            ty: node.ty,
            size: node.size(),
        }
    }

    /// Whether whole vectors can be read from the last element on.
    fn is_padded(&self, elements: Elements) -> bool {
        let id = match elements.memory {
            Memory::Node(id) => Some(id),
            Memory::Target => self.context.target,
            Memory::Partial(_) => None,
        };
        let block = id.and_then(|id| self.context.graph.entries[id].state.block());
        let room = block.map_or(self.context.limits.max_allocation, |block| block.bytes());
        elements.size * elements.ty.size() + PADDING <= room
    }

    pub(super) fn load(
        &mut self,
        elements: Elements,
        layout: &Layout,
        lists: Option<&Positions>,
        may_leave: bool,
    ) -> Value {
        let is_checked = may_leave || (self.context.limits.is_cpu && !self.is_padded(elements));
        let accesses = self.accesses(elements, layout, lists, is_checked);
        let builder = self.builder();
        if elements.ty == Type::Bit {
            // A program's own kernel or buffer may have left bytes other than 0 and 1.
            let byte = builder.push(Type::UInt8, Step::Load(accesses[0]));
            return Parts::Real(builder.convert_real(byte, Type::Bit));
        }
        from_components(elements.ty, |index| {
            builder.push(elements.ty.real(), Step::Load(accesses[index]))
        })
    }

    pub(super) fn store(
        &mut self,
        elements: Elements,
        layout: &Layout,
        lists: Option<&Positions>,
        value: Value,
    ) {
        let is_checked = lists.is_some_and(|positions| !positions.lists.is_empty());
        let accesses = self.accesses(elements, layout, lists, is_checked);
        self.lowered.buffers[accesses[0].buffer].is_written = true;
        let stores = accesses.into_iter().zip(components(&value).iter().copied());
        self.lowered.stores.extend(stores);
    }

    /// One for each real part of an element. The parts of a complex number are neighbours.
    fn accesses(
        &mut self,
        elements: Elements,
        layout: &Layout,
        lists: Option<&Positions>,
        is_checked: bool,
    ) -> SmallVec<Access> {
        let width = 1 + usize::from(elements.ty.is_complex());
        let size = elements.size * width;
        let lowered = &mut self.lowered;
        let known = lowered
            .memories
            .iter()
            .position(|(memory, _)| *memory == elements.memory);
        let buffer = known.unwrap_or_else(|| {
            lowered.memories.push((elements.memory, size));
            lowered.buffers.push(BufferParameter {
                ty: elements.ty.real(),
                is_written: false,
                is_bounded: false,
            });
            lowered.buffers.len() - 1
        });
        lowered.buffers[buffer].is_bounded |= is_checked;
        let shift = lists.and_then(|positions| self.shift(positions, Type::index_for(size), width));
        let mut parts = layout.scaled(width as isize);
        let access = |_| {
            let layout = self.layout(&parts);
            parts.offset += 1;
            Access {
                buffer,
                layout,
                shift,
                is_checked,
            }
        };
        (0..width).map(access).collect()
    }
}
