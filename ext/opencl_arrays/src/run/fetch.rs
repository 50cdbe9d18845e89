//! Getting values onto the host.

use crate::Session;
use crate::error::{Error, Kind, Result};
use crate::graph::{Expr, Node, Operand, Source, State};
use crate::host::Buffer;
use crate::runtime::Block;
use crate::types::{Number, Type};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

/// Small work on the way to a value that the program reads is left to the device if it would take more reads than this,
/// or has more nodes.
const MAX_READS: usize = 4;
const MAX_HOST_NODES: usize = 128;
/// Fewer reads than this are no loop.
const MIN_SMALL_READS: usize = 16;

/// The small pending work at the top of an operand, which the host can finish.
#[derive(Default)]
struct Finish {
    small: Vec<(Arc<Node>, Arc<Expr>)>,
    /// What that reads from the device.
    fetched: Vec<Arc<Node>>,
}

impl Session<'_> {
    /// Waits for the one element of an operand.
    pub fn element(&self, operand: &Operand) -> Result<Number> {
        if operand.size() != 1 {
            let text = format!("an array of shape {:?} is not one number", operand.shape());
            return Err(Error::new(Kind::Shape, text));
        }
        match &operand.source {
            Source::Number(number) => Ok(*number),
            Source::Node(node) if operand.view.lists.is_empty() => {
                self.element_at(node, operand.view.layout.offset as usize)
            }
            _ => Ok(self.to_host(operand)?.get(0)),
        }
    }

    #[inline]
    pub(crate) fn element_at(&self, node: &Arc<Node>, position: usize) -> Result<Number> {
        if let Some(number) = node.element(position) {
            return Ok(number);
        }
        if node.is_pending() && node.size() < self.host_limit {
            self.finish_on_host(&Operand::of(node.clone()))?;
        }
        let (buffer, start) = self.fetch(node, position as isize..=position as isize)?;
        Ok(buffer.get(position - start))
    }

    /// Waits for the operand's elements, in row-major order.
    pub fn to_host(&self, operand: &Operand) -> Result<Arc<Buffer>> {
        let ty = operand.ty;
        if operand.size() == 0 {
            return Ok(Arc::new(Buffer::filled(Number::integer(ty, 0), 0)?));
        }
        let is_small = operand.size() < self.host_limit;
        if operand.is_on_host()
            || (is_small && self.finish_on_host(operand)?)
            || !self.can_use_device(ty.needs_doubles())?
        {
            return self.buffer_of(operand, ty);
        }
        let (block, start) = self.run_on_device(operand)?;
        Ok(Arc::new(self.download(
            &block,
            ty,
            start..start + operand.size(),
        )?))
    }

    /// A block in which the operand's elements follow each other, and the position of the first.
    pub(crate) fn run_on_device(&self, operand: &Operand) -> Result<(Arc<Block>, usize)> {
        match operand.node().filter(|_| operand.view.is_contiguous()) {
            Some(node) => Ok((self.block_of(node)?, operand.view.layout.offset as usize)),
            None => Ok((self.private_copy(operand, operand.ty)?, 0)),
        }
    }

    /// Computes on the host the small pending work at the top of an operand, after the device has done the large work
    /// under it. Gives false, with nothing done, if that would have to fetch much.
    pub(crate) fn finish_on_host(&self, operand: &Operand) -> Result<bool> {
        let Some(mut finish) = self.plan_finish(operand) else {
            return Ok(false);
        };
        self.compute(&finish.fetched.iter().collect::<Vec<_>>())?;
        finish.small.sort_by_key(|(node, _)| node.serial);
        for (node, expr) in &finish.small {
            self.store_on_host(node, expr)?;
        }
        Ok(true)
    }

    /// Whether every pending operation that the operand depends on is small enough for the host.
    pub(crate) fn needs_only_small_work(&self, operand: &Operand) -> bool {
        let mut nodes: Vec<_> = operand.nodes().cloned().collect();
        for _ in 0..MAX_HOST_NODES {
            match nodes.pop().map(|node| node.state()) {
                None => return true,
                Some(State::Pending(expr)) if self.is_small(&expr) => {
                    nodes.extend(expr.nodes().cloned())
                }
                Some(State::Pending(_)) => return false,
                Some(_) => {}
            }
        }
        false
    }

    fn is_small(&self, expr: &Expr) -> bool {
        expr.work() < self.host_limit && !expr.is_custom()
    }

    fn plan_finish(&self, operand: &Operand) -> Option<Finish> {
        let mut finish = Finish::default();
        self.plan_read(operand, &mut finish)?;
        let mut next = 0;
        while let Some((_, expr)) = finish.small.get(next).cloned() {
            for operand in &expr.operands {
                self.plan_read(operand, &mut finish)?;
            }
            next += 1;
        }
        Some(finish)
    }

    fn plan_read(&self, operand: &Operand, finish: &mut Finish) -> Option<()> {
        for node in operand.nodes() {
            match node.state() {
                State::Constant(_) | State::Host(_) | State::Both(..) => {}
                State::Overwritten(_) => return None,
                State::Pending(expr) if self.is_small(&expr) => {
                    if !finish
                        .small
                        .iter()
                        .any(|(known, _)| Arc::ptr_eq(known, node))
                    {
                        finish.small.push((node.clone(), expr));
                    }
                }
                State::Pending(_) | State::Device(_) => {
                    let view = &operand.view;
                    let is_short_run =
                        view.lists.is_empty() && fits_page(node, &view.layout.span(&view.shape));
                    if node.size() >= self.host_limit
                        && !is_short_run
                        && !self.is_worth_fetching(node)
                    {
                        return None;
                    }
                    if !finish.fetched.iter().any(|known| Arc::ptr_eq(known, node)) {
                        finish.fetched.push(node.clone());
                    }
                }
            }
        }
        (finish.small.len() <= MAX_HOST_NODES && finish.fetched.len() <= MAX_READS).then_some(())
    }

    /// Whether the launches for small reads of a large value, such as its columns, have by now cost as much as fetching
    /// all of it would.
    fn is_worth_fetching(&self, node: &Node) -> bool {
        let is_unchanging = node.block().is_some_and(|block| !block.is_lent());
        is_unchanging
            && node.count_small_read() >= MIN_SMALL_READS.max(node.size() / self.host_limit)
    }

    /// Elements of a node that include those at `span`, and the position of the first.
    pub(super) fn fetch(
        &self,
        node: &Arc<Node>,
        span: RangeInclusive<isize>,
    ) -> Result<(Arc<Buffer>, usize)> {
        let page_size = node.page_size();
        let first = *span.start() as usize;
        let last = *span.end() as usize;
        let page = first / page_size;
        if let Some(buffer) = node.page(page).filter(|_| last / page_size == page) {
            return Ok((buffer, page * page_size));
        }
        self.compute(&[node])?;
        let block = match node.state() {
            // Memory that can change unseen is read every time.
            State::Device(block) if block.is_lent() => {
                return Ok((
                    Arc::new(self.download(&block, node.ty, first..last + 1)?),
                    first,
                ));
            }
            State::Device(block) if node.size() >= self.host_limit && fits_page(node, &span) => {
                block
            }
            _ => return Ok((self.fetch_whole(node)?, 0)),
        };
        if last / page_size != page {
            return Ok((
                Arc::new(self.download(&block, node.ty, first..last + 1)?),
                first,
            ));
        }
        let start = page * page_size;
        let buffer =
            Arc::new(self.download(&block, node.ty, start..node.size().min(start + page_size))?);
        node.keep_page(page, buffer.clone());
        Ok((buffer, start))
    }

    /// All of a node's elements, which from then on are on the host too.
    pub(crate) fn fetch_whole(&self, node: &Arc<Node>) -> Result<Arc<Buffer>> {
        loop {
            match node.state() {
                State::Host(buffer) | State::Both(buffer, _) => return Ok(buffer),
                State::Constant(number) => {
                    return Ok(Arc::new(Buffer::filled(number, node.size())?));
                }
                State::Pending(_) | State::Overwritten(_) => self.compute(&[node])?,
                State::Device(block) => {
                    let buffer = Arc::new(self.download(&block, node.ty, 0..node.size())?);
                    if !block.is_lent() {
                        node.keep_on_host(&buffer);
                    }
                    return Ok(buffer);
                }
            }
        }
    }

    fn download(&self, block: &Block, ty: Type, positions: Range<usize>) -> Result<Buffer> {
        let stream = self.stream()?;
        let mut buffer = Buffer::filled(Number::integer(ty, 0), positions.len())?;
        stream.read_bytes(block, positions.start * ty.size(), buffer.as_bytes_mut())?;
        buffer.normalize_bits();
        Ok(buffer)
    }
}

fn fits_page(node: &Node, span: &RangeInclusive<isize>) -> bool {
    span.end().abs_diff(*span.start()) < node.page_size()
}
