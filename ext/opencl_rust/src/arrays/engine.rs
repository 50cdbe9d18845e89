//! The calls into the engine whose signatures are about to change, one function each.

use opencl_arrays::algorithms::{Combine, adapters};
use opencl_arrays::ops::{Distribution, Op, Reduction};
use opencl_arrays::{Array, Input, Number, Operand, Part, Result, Session, Type};
use opencl_core::HostMemory;
use std::sync::Arc;

pub struct Buffer {
    ty: Type,
    bytes: Vec<u8>,
}

impl Buffer {
    pub fn zeros(ty: Type, size: usize) -> Result<Self> {
        Self::from_bytes(ty, &vec![0; size * ty.size()])
    }

    pub fn from_bytes(ty: Type, bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.to_vec();
        Ok(Self { ty, bytes })
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn get(&self, position: usize) -> Number {
        Number::from_bytes(self.ty, &self.bytes[position * self.ty.size()..])
    }

    pub fn set(&mut self, position: usize, number: Number) {
        let size = self.ty.size();
        self.bytes[position * size..][..size].copy_from_slice(number.as_bytes());
    }
}

pub fn from_host(session: &Session, buffer: Buffer, shape: &[usize]) -> Result<Array> {
    Array::upload(
        session,
        buffer.ty,
        shape,
        HostMemory::owned(buffer.bytes),
        false,
    )
}

pub fn to_host(array: &Array, session: &Session) -> Result<Arc<Buffer>> {
    let ty = array.ty();
    let size = array.shape().iter().product::<usize>() * ty.size();
    let host = HostMemory::owned(vec![0; size.max(1)]);
    array.download(session, host.clone())?;
    let bytes = host.read(size)?;
    Ok(Arc::new(Buffer { ty, bytes }))
}

pub fn on_device(_: &Array) -> bool {
    true
}

fn element_view(array: &Array, coordinates: &[usize]) -> Result<Array> {
    array.slice(
        &coordinates
            .iter()
            .copied()
            .map(Part::At)
            .collect::<Vec<_>>(),
    )
}

pub fn get(array: &Array, session: &Session, coordinates: &[usize]) -> Result<Number> {
    session.element(&element_view(array, coordinates)?.operand(session)?)
}

pub fn set(array: &Array, session: &Session, coordinates: &[usize], number: Number) -> Result<()> {
    element_view(array, coordinates)?.store(session, || Ok(Operand::number(number).into()))
}

pub fn store_where(array: &Array, session: &Session, mask: &Array, number: Number) -> Result<()> {
    if !array.is_allocated() {
        array.store(session, || Ok(0.into()))?;
    }
    array.update(session, || {
        let inputs = vec![
            mask.operand(session)?,
            Operand::number(number),
            array.operand(session)?,
        ];
        Ok(Some(session.apply("select", inputs)?.into()))
    })
}

/// The operand's values in another type.
pub fn cast(session: &Session, operand: &Operand, ty: Type) -> Result<Operand> {
    if operand.ty == ty {
        return Ok(operand.clone());
    }
    Array::new(session, operand, ty)?.operand(session)
}

pub fn apply(session: &Session, op: Op, inputs: &[Input]) -> Result<Operand> {
    if let (Op::MulAdd, [Input::Operand(first), factor, addend]) = (op, inputs) {
        let product = session.apply("*", vec![first.clone().into(), factor.clone()])?;
        return session.apply("+", vec![product.into(), addend.clone()]);
    }
    session.apply(op.name(), inputs.to_vec())
}

pub fn reduce(
    session: &Session,
    reduction: Reduction,
    operand: &Operand,
    axes: &[usize],
    ty: Type,
) -> Result<Operand> {
    session.reduce(reduction.name(), operand, axes, ty)
}

pub fn locate(
    session: &Session,
    reduction: Reduction,
    operand: &Operand,
    axes: &[usize],
    flat: bool,
) -> Result<Operand> {
    session.locate(reduction.name(), operand, axes, flat)
}

pub fn evaluate_all(session: &Session, operands: &[Operand]) -> Result<()> {
    operands
        .iter()
        .try_for_each(|operand| Array::new(session, operand, operand.ty)?.evaluate(session))
}

pub fn integer_range(session: &Session, operand: &Operand) -> Result<(i128, i128)> {
    let axes: Vec<_> = (0..operand.shape().len()).collect();
    let extreme = |name| session.element(&session.reduce(name, operand, &axes, operand.ty)?);
    Ok((extreme("min")?.to_i128(), extreme("max")?.to_i128()))
}

pub fn product(session: &Session, left: &Operand, right: &Operand) -> Result<Operand> {
    let ty = left.ty.promote(right.ty);
    adapters::product(
        session,
        &cast(session, left, ty)?,
        &cast(session, right, ty)?,
    )
}

pub fn concatenate(
    session: &Session,
    operands: &[Operand],
    axis: usize,
    ty: Type,
) -> Result<Operand> {
    let mut shape = operands[0].shape().to_vec();
    shape[axis] = operands.iter().map(|operand| operand.shape()[axis]).sum();
    let whole = Array::unallocated(session, ty, &shape)?;
    let mut start = 0;
    for operand in operands {
        let run = |(index, count): (usize, &usize)| Part::Run {
            start: if index == axis { start } else { 0 },
            count: *count,
            step: 1,
        };
        let parts: Vec<_> = operand.shape().iter().enumerate().map(run).collect();
        whole
            .slice(&parts)?
            .store(session, || Ok(operand.clone().into()))?;
        start += operand.shape()[axis];
    }
    whole.operand(session)
}

pub fn scan(
    session: &Session,
    combine: &Combine,
    operand: &Operand,
    axis: usize,
) -> Result<Operand> {
    adapters::scan(session, combine, operand, axis)
}

pub fn sort(session: &Session, operand: &Operand) -> Result<Operand> {
    adapters::sort(session, operand)
}

pub fn argsort(session: &Session, operand: &Operand) -> Result<Operand> {
    adapters::argsort(session, operand)
}

pub fn median(session: &Session, operand: &Operand, keep_nan: bool) -> Result<Operand> {
    adapters::median(session, operand, keep_nan)
}

pub fn positions_where(session: &Session, mask: &Operand, wanted: bool) -> Result<Operand> {
    adapters::positions_where(session, mask, wanted)
}

pub fn bincount(
    session: &Session,
    operand: &Operand,
    weights: Option<&Operand>,
    bins: usize,
) -> Result<Operand> {
    adapters::bincount(session, operand, weights, bins)
}

pub fn random(
    session: &Session,
    ty: Type,
    shape: &[usize],
    distribution: Distribution,
    stream: [u64; 2],
) -> Result<Operand> {
    adapters::random(session, ty, shape, distribution, stream)
}
