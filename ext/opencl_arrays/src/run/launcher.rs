//! Building and launching the kernels of a schedule.

use crate::Session;
use crate::codegen::{self, Context, Launch, Memory};
use crate::error::{Error, Kind, Result};
use crate::graph::State;
use crate::runtime::{Arg, Block, Stream};
use crate::schedule::{Body, Destination, Goals, Graph, NodeId, Schedule, Steps, schedule};
use crate::shape::SmallVec;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// The memory that a schedule writes to in place.
pub struct Target<'a> {
    /// Its node, if the graph reads that too.
    pub id: Option<NodeId>,
    pub size: usize,
    /// Gives the kernel's argument, from the block of the first goal, if there is a goal.
    pub argument: &'a dyn Fn(Option<Arc<Block>>) -> Arg,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Launched,
    /// The target's argument called the write off.
    Refused,
    /// Nothing was launched, since the write would race with reads of its target.
    Overlaps,
}

#[derive(Default, Clone)]
struct Slot {
    block: Option<Arc<Block>>,
    /// The last launch that needs it.
    last_use: usize,
    is_kept: bool,
}

struct Launcher<'a, 'r> {
    session: &'a Session<'r>,
    stream: &'a Stream<'r>,
    graph: &'a Graph,
    steps: &'a Steps,
    schedule: Schedule,
    goals: &'a Goals<'a>,
    target: Option<&'a Target<'a>>,
    /// For each node.
    slots: Vec<Slot>,
    /// The totals of parts, from one launch to the next.
    partials: SmallVec<Arc<Block>>,
}

impl Session<'_> {
    pub(crate) fn launch(
        &self,
        graph: &Graph,
        steps: &Steps,
        goals: &Goals,
        target: Option<&Target>,
    ) -> Result<Outcome> {
        let stream = self.stream()?;
        stream.retrying(|| {
            let schedule = schedule(graph, steps, goals, &stream.limits());
            if target
                .and_then(|it| it.id)
                .is_some_and(|id| schedule.write_overlaps_reads(graph, id))
            {
                return Ok(Outcome::Overlaps);
            }
            let launcher = Launcher {
                session: self,
                stream,
                graph,
                steps,
                schedule,
                goals,
                target,
                slots: vec![Slot::default(); graph.len()],
                partials: SmallVec::new(),
            };
            launcher.run()
        })
    }
}

impl Launcher<'_, '_> {
    fn run(mut self) -> Result<Outcome> {
        let launches = self.launches()?;
        let kernels: SmallVec<_> = launches.iter().map(|launch| &launch.kernel).collect();
        let compiled = self.stream.kernels(&kernels)?;
        self.plan_memory(&launches);
        for (index, (launch, kernel)) in launches.iter().zip(&compiled).enumerate() {
            let arguments = self.arguments(launch)?;
            if !self.stream.launch_kernel(
                kernel,
                [launch.groups, launch.kernel.group_size],
                arguments,
            )? {
                return Ok(Outcome::Refused);
            }
            self.finish_launch(launch, index);
        }
        self.finish_nodes();
        Ok(Outcome::Launched)
    }

    fn launches(&self) -> Result<Vec<Launch>> {
        let limits = self.stream.limits();
        let groups = &self.schedule.groups;
        let mut launches = Vec::with_capacity(groups.len());
        for (index, group) in groups.iter().enumerate() {
            let target = self.target.filter(|_| index + 1 == groups.len());
            let context = Context {
                graph: self.graph,
                originals: &self.schedule.originals,
                limits: &limits,
                target: target.and_then(|it| it.id),
                target_size: target.map_or(0, |it| it.size),
            };
            codegen::launches(group, &context, &mut launches);
        }
        if launches
            .iter()
            .any(|launch| launch.parameter_bytes() > limits.max_parameter_bytes)
        {
            let text =
                "this operation has more axes and operands than a kernel can take on this device";
            return Err(Error::new(Kind::Dimension, text));
        }
        Ok(launches)
    }

    fn plan_memory(&mut self, launches: &[Launch]) {
        for (index, launch) in launches.iter().enumerate() {
            for id in launch.nodes() {
                self.slots[id].last_use = index;
            }
        }
        for group in &self.schedule.groups {
            for output in &group.outputs {
                if let Destination::Node { is_kept } = output.destination {
                    self.slots[group.items[output.item].node].is_kept = is_kept;
                }
            }
        }
    }

    fn arguments(&mut self, launch: &Launch) -> Result<Vec<Arg>> {
        let mut arguments = Vec::with_capacity(launch.argument_count());
        if let Some((operands, numbers)) = &launch.product {
            for id in operands {
                arguments.push(Arg::Read(self.block_of(*id)?));
            }
            arguments.extend(numbers.iter().copied().map(Arg::Number));
        }
        let mut written_target = None;
        for ((memory, size), buffer) in launch.memories.iter().zip(&launch.kernel.buffers) {
            let argument = match (*memory, buffer.is_written) {
                (Memory::Node(id), false) => Arg::Read(self.block_of(id)?),
                (Memory::Node(id), true) => {
                    let block = self.stream.allocate(buffer.ty, *size)?;
                    Arg::Write(self.slots[id].block.insert(block).clone())
                }
                (Memory::Partial(number), false) => Arg::Read(self.partials[number].clone()),
                (Memory::Partial(number), true) => {
                    let block = self.stream.allocate(buffer.ty, *size)?;
                    self.partials.truncate(number);
                    self.partials.push(block.clone());
                    Arg::Write(block)
                }
                (Memory::Target, false) => {
                    let id = self.target.and_then(|target| target.id);
                    Arg::Read(self.block_of(id.expect("a target that is read is in the graph"))?)
                }
                (Memory::Target, true) => {
                    written_target = Some(arguments.len());
                    continue;
                }
            };
            arguments.push(argument);
        }
        // Last, since the first goal may be among the outputs of this launch.
        if let (Some(place), Some(target)) = (written_target, self.target) {
            let first_goal = self
                .goals
                .nodes
                .first()
                .map(|id| self.schedule.originals[*id]);
            arguments.insert(
                place,
                (target.argument)(first_goal.and_then(|id| self.slots[id].block.clone())),
            );
        }
        arguments.extend(launch.numbers.iter().copied().map(Arg::Number));
        Ok(arguments)
    }

    fn block_of(&self, id: NodeId) -> Result<Arc<Block>> {
        match &self.slots[id].block {
            Some(block) => Ok(block.clone()),
            None => {
                let entry = &self.graph.entries[id];
                self.session.block_of_stored(&entry.node, &entry.state)
            }
        }
    }

    /// Stores what the launch wrote, and gives back the memory that no later one needs, which is then still in the
    /// cache when it is used again.
    fn finish_launch(&mut self, launch: &Launch, index: usize) {
        for ((memory, _), buffer) in launch.memories.iter().zip(&launch.kernel.buffers) {
            if let Memory::Node(id) = *memory
                && buffer.is_written
                && self.slots[id].is_kept
            {
                self.store(id, id);
            }
        }
        for id in launch.nodes() {
            let slot = &mut self.slots[id];
            if slot.last_use == index && !slot.is_kept {
                slot.block = None;
            }
        }
    }

    fn finish_nodes(&self) {
        for goal in self.goals.nodes {
            let original = self.schedule.originals[*goal];
            if original != *goal {
                self.store(*goal, original);
            }
        }
        if self.goals.keeps_only_goals {
            return;
        }
        let items = self.schedule.groups.iter().flat_map(|group| &group.items);
        for item in items.filter(|item| !matches!(item.body, Body::Load)) {
            self.graph.node(item.node).was_computed.store(true, Relaxed);
        }
    }

    fn store(&self, id: NodeId, slot: NodeId) {
        if let Some(block) = &self.slots[slot].block {
            let node = self.graph.node(id);
            node.store(State::Device(block.clone()), Some(self.stream.queue()));
            if let Some(history) = self.steps.history() {
                node.set_history(history);
            }
            super::backlog::note_stored(node.bytes());
        }
    }
}
