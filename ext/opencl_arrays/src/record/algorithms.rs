//! Scans, sorts, counts and random numbers. They are not lazy: each stores its operands, and runs at the call.

use crate::Session;
use crate::algorithms::{self, Combine};
use crate::error::{Error, Kind, Result};
use crate::graph::{Bounds, Operand};
use crate::host::{self, Buffer, Interrupt};
use crate::ops::{Distribution, Op};
use crate::runtime::{Block, Stream};
use crate::session::Place;
use crate::shape::{SmallVec, checked_size, size_of_shape};
use crate::types::{Number, Type};
use std::sync::Arc;

/// The operand as rows along its last axis, and the other axes.
fn as_rows(operand: &Operand) -> Result<([usize; 2], &[usize])> {
    let no_axis = || Error::new(Kind::Dimension, "the array has no axis");
    let (length, others) = operand.shape().split_last().ok_or_else(no_axis)?;
    Ok(([size_of_shape(others), *length], others))
}

fn refuse_bits(ty: Type, purpose: &str) -> Result<()> {
    if ty == Type::Bit {
        return Err(Error::new(
            Kind::Type,
            format!("{purpose} needs numbers, not bits"),
        ));
    }
    Ok(())
}

fn refuse_complex(ty: Type, purpose: &str) -> Result<()> {
    if ty.is_complex() {
        return Err(Error::new(
            Kind::Type,
            format!("{purpose} needs real numbers"),
        ));
    }
    Ok(())
}

impl Session<'_> {
    /// Where an algorithm on these operands runs, if it has a result of that type and size.
    pub fn place_of(&self, operands: &[&Operand], ty: Type, size: usize) -> Result<Place> {
        let work = operands
            .iter()
            .map(|operand| operand.size())
            .fold(size, usize::max);
        let needs_doubles =
            ty.needs_doubles() || operands.iter().any(|operand| operand.ty.needs_doubles());
        self.place(
            work,
            || operands.iter().all(|operand| operand.is_on_host()),
            needs_doubles,
        )
    }

    /// A result of that type and shape, from the operands in row-major order, by one of an algorithm's two forms.
    fn algorithm(
        &self,
        operands: &[&Operand],
        (ty, shape): (Type, &[usize]),
        on_host: impl Fn(&[Arc<Buffer>], &Interrupt) -> host::Result<Buffer> + Send + Sync,
        on_device: impl Fn(&Stream, &[Arc<Block>]) -> Result<Arc<Block>>,
    ) -> Result<Operand> {
        let size = checked_size(shape)?;
        if size == 0 {
            return Ok(Operand::filled(Number::integer(ty, 0), shape));
        }
        if self.place_of(operands, ty, size)? == Place::Device {
            return self.algorithm_on_device(operands, (ty, shape), on_device);
        }
        let buffers = operands
            .iter()
            .map(|operand| self.buffer_of(operand, operand.ty));
        let buffers = buffers.collect::<Result<SmallVec<_>>>()?;
        let work = buffers
            .iter()
            .map(|buffer| buffer.len())
            .fold(size, usize::max);
        let result = self.on_host(work, |interrupt| on_host(&buffers, interrupt))?;
        Ok(self.host_operand(result, shape))
    }

    fn algorithm_on_device(
        &self,
        operands: &[&Operand],
        (ty, shape): (Type, &[usize]),
        run: impl Fn(&Stream, &[Arc<Block>]) -> Result<Arc<Block>>,
    ) -> Result<Operand> {
        let whole: SmallVec<_> = operands
            .iter()
            .filter_map(|operand| operand.whole_node())
            .collect();
        self.compute(&whole)?;
        let blocks = operands
            .iter()
            .map(|operand| self.contiguous(operand, operand.ty));
        let blocks = blocks.collect::<Result<SmallVec<_>>>()?;
        let stream = self.stream()?;
        self.device_operand(stream.retrying(|| run(stream, &blocks))?, ty, shape)
    }

    /// Each row in ascending order, with NaN last.
    pub fn sort(&self, operand: &Operand) -> Result<Operand> {
        let (rows, _) = as_rows(operand)?;
        refuse_complex(operand.ty, "a sort")?;
        self.algorithm(
            &[operand],
            (operand.ty, operand.shape()),
            |keys, interrupt| host::sort(&keys[0], rows[1], interrupt),
            |stream, keys| algorithms::sort(stream, operand.ty, &keys[0], rows),
        )
    }

    /// The positions along the last axis that sort each row. Equal elements keep their order.
    pub fn argsort(&self, operand: &Operand) -> Result<Operand> {
        let (rows, _) = as_rows(operand)?;
        refuse_complex(operand.ty, "a sort")?;
        let order = self.algorithm(
            &[operand],
            (Type::index_for(rows[1]), operand.shape()),
            |keys, interrupt| host::argsort(&keys[0], rows[1], interrupt),
            |stream, keys| algorithms::argsort(stream, operand.ty, &keys[0], rows),
        )?;
        order.note_bounds(Bounds::of_positions(rows[1], rows[0] == 1));
        Ok(order)
    }

    /// The median of each row. NaN is left out, or with `keep_nan` is the result.
    pub fn median(&self, operand: &Operand, keep_nan: bool) -> Result<Operand> {
        let (rows, others) = as_rows(operand)?;
        refuse_bits(operand.ty, "a median")?;
        refuse_complex(operand.ty, "a median")?;
        if rows[1] == 0 {
            return Err(Error::new(Kind::Shape, "an empty array has no median"));
        }
        self.algorithm(
            &[operand],
            (operand.ty, others),
            |values, interrupt| host::median(&values[0], rows[1], keep_nan, interrupt),
            |stream, values| algorithms::median(stream, operand.ty, &values[0], rows, keep_nan),
        )
    }

    /// The inclusive scan along one axis.
    pub fn scan(&self, combine: &Combine, operand: &Operand, axis: usize) -> Result<Operand> {
        let length = operand.view.check_axis(axis)?;
        refuse_bits(operand.ty, "a scan")?;
        let shape = operand.shape();
        let sizes = [
            size_of_shape(&shape[..axis]),
            length,
            size_of_shape(&shape[axis + 1..]),
        ];
        let on_device = |stream: &Stream, values: &[Arc<Block>]| {
            algorithms::scan(stream, combine, operand.ty, &values[0], sizes)
        };
        let (op, skip_nan) = match *combine {
            Combine::Add { skip_nan } => (Op::Add, skip_nan),
            Combine::Multiply { skip_nan } => (Op::Mul, skip_nan),
            Combine::Line(_) if operand.size() == 0 => return Ok(operand.clone()),
            Combine::Line(_) => {
                refuse_complex(operand.ty, "a line of OpenCL C")?;
                self.stream()?.check_type(operand.ty)?;
                return self.algorithm_on_device(&[operand], (operand.ty, shape), on_device);
            }
        };
        let on_host = |values: &[Arc<Buffer>], interrupt: &Interrupt| {
            host::scan(op, skip_nan, &values[0], sizes, interrupt)
        };
        self.algorithm(&[operand], (operand.ty, shape), on_host, on_device)
    }

    /// The flat positions at which `mask` is `wanted`, in order. Waits for their number.
    pub fn positions_where(&self, mask: &Operand, wanted: bool) -> Result<Operand> {
        let size = mask.size();
        let ty = Type::index_for(size);
        if size == 0 {
            return Ok(Operand::filled(Number::integer(ty, 0), &[0]));
        }
        let positions = match self.place_of(&[mask], ty, 0)? {
            Place::Host => {
                let bits = self.buffer_of(mask, Type::Bit)?;
                let positions = self.on_host(size, |interrupt| {
                    host::positions_where(&bits, wanted, interrupt)
                })?;
                let count = positions.len();
                self.host_operand(positions, &[count])
            }
            Place::Device => {
                let bits = self.contiguous(mask, Type::Bit)?;
                let stream = self.stream()?;
                let (block, count) =
                    stream.retrying(|| algorithms::positions_where(stream, &bits, size, wanted))?;
                self.device_operand(block, ty, &[count])?
            }
        };
        positions.note_bounds(Bounds::of_positions(size, true));
        Ok(positions)
    }

    /// How often each of `0..bins` occurs in each row, or the sum of its `weights`. All values must lie in that range.
    pub fn bincount(
        &self,
        values: &Operand,
        weights: Option<&Operand>,
        bins: usize,
    ) -> Result<Operand> {
        if !values.ty.is_integer() || weights.is_some_and(|weights| !weights.ty.is_float()) {
            return Err(Error::new(
                Kind::Type,
                "bincount needs integer values and floating-point weights",
            ));
        }
        let (rows, others) = as_rows(values)?;
        if rows[1] == 0 {
            return Err(Error::new(Kind::Shape, "an empty array has no counts"));
        }
        let count_type = if u32::try_from(rows[1]).is_ok() {
            Type::UInt32
        } else {
            Type::UInt64
        };
        let ty = weights.map_or(count_type, |weights| weights.ty);
        let weights = weights
            .map(|weights| weights.clone().broadcast(values.shape()))
            .transpose()?;
        let operands: SmallVec<_> = [values].into_iter().chain(&weights).collect();
        self.algorithm(
            &operands,
            (ty, &[others, &[bins]].concat()),
            |all, interrupt| {
                host::bincount(
                    &all[0],
                    all.get(1).map(Arc::as_ref),
                    rows[1],
                    bins,
                    interrupt,
                )
            },
            |stream, all| {
                algorithms::bincount(
                    stream,
                    (values.ty, &all[0]),
                    all.get(1).map(|it| (ty, it)),
                    rows,
                    bins,
                )
            },
        )
    }

    /// New numbers that depend only on the arguments. `counter` is the seed, and the number of the call.
    pub fn random(
        &self,
        ty: Type,
        shape: &[usize],
        distribution: Distribution,
        counter: [u64; 2],
    ) -> Result<Operand> {
        refuse_bits(ty, "a random array")?;
        refuse_complex(ty, "a random array")?;
        if matches!(distribution, Distribution::Normal { .. }) && !ty.is_float() {
            return Err(Error::new(
                Kind::Type,
                "a normal distribution needs a float type",
            ));
        }
        let size = checked_size(shape)?;
        self.algorithm(
            &[],
            (ty, shape),
            |_, interrupt| host::random(ty, size, distribution, counter, interrupt),
            |stream, _| algorithms::random(stream, ty, size, distribution, counter),
        )
    }
}
