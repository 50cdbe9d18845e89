//! The algorithms on operands. Each checks and evaluates its operands, and launches at the call.

use super::{Combine, Matrices, Product};
use crate::ops::Distribution;
use crate::runtime::{Arg, Block, Stream};
use crate::{Error, Kind, Operand, Result, Type, broadcast_shapes, checked_size};
use std::sync::Arc;

/// The operand as rows along its last axis, and the other axes.
fn as_rows(operand: &Operand) -> Result<([usize; 2], &[usize])> {
    let (length, others) = operand
        .shape()
        .split_last()
        .ok_or_else(|| Error::new(Kind::Dimension, "the array has no axis"))?;
    Ok(([others.iter().product(), *length], others))
}

fn refuse_bits(ty: Type, purpose: &str) -> Result<()> {
    if ty == Type::Bit {
        let text = format!("{purpose} needs numbers, not bits");
        return Err(Error::new(Kind::Type, text));
    }
    Ok(())
}

/// The result of `compute`, unless it is empty.
fn result(
    stream: &Stream,
    ty: Type,
    shape: &[usize],
    compute: impl FnMut() -> Result<Arc<Block>>,
) -> Result<Operand> {
    let block = match checked_size(shape)? {
        0 => stream.allocate(ty, 0)?,
        _ => stream.retrying(compute)?,
    };
    Ok(stream.stored(block, ty, shape))
}

pub fn sort(stream: &Stream, operand: &Operand) -> Result<Operand> {
    let (rows, _) = as_rows(operand)?;
    let keys = stream.contiguous(operand, operand.ty)?;
    result(stream, operand.ty, operand.shape(), || {
        super::sort(stream, operand.ty, &keys, rows)
    })
}

pub fn argsort(stream: &Stream, operand: &Operand) -> Result<Operand> {
    let (rows, _) = as_rows(operand)?;
    let keys = stream.contiguous(operand, operand.ty)?;
    result(stream, Type::index_for(rows[1]), operand.shape(), || {
        super::argsort(stream, operand.ty, &keys, rows)
    })
}

pub fn median(stream: &Stream, operand: &Operand, keep_nan: bool) -> Result<Operand> {
    let (rows, others) = as_rows(operand)?;
    refuse_bits(operand.ty, "a median")?;
    if rows[1] == 0 {
        return Err(Error::new(Kind::Shape, "an empty array has no median"));
    }
    let values = stream.contiguous(operand, operand.ty)?;
    result(stream, operand.ty, others, || {
        super::median(stream, operand.ty, &values, rows, keep_nan)
    })
}

pub fn scan(stream: &Stream, combine: &Combine, operand: &Operand, axis: usize) -> Result<Operand> {
    let shape = operand.shape();
    if axis >= shape.len() {
        let text = format!("an array of {} dimensions has no axis {axis}", shape.len());
        return Err(Error::new(Kind::Dimension, text));
    }
    refuse_bits(operand.ty, "a scan")?;
    let values = stream.contiguous(operand, operand.ty)?;
    let outer = shape[..axis].iter().product();
    let inner = shape[axis + 1..].iter().product();
    result(stream, operand.ty, shape, || {
        super::scan(
            stream,
            combine,
            operand.ty,
            &values,
            [outer, shape[axis], inner],
        )
    })
}

pub fn positions_where(stream: &Stream, mask: &Operand, wanted: bool) -> Result<Operand> {
    let ty = Type::index_for(mask.size());
    let (block, count) = match mask.size() {
        0 => (stream.allocate(ty, 0)?, 0),
        size => {
            let mask = stream.contiguous(mask, Type::Bit)?;
            stream.retrying(|| super::positions_where(stream, &mask, size, wanted))?
        }
    };
    Ok(stream.stored(block, ty, &[count]))
}

pub fn bincount(
    stream: &Stream,
    values: &Operand,
    weights: Option<&Operand>,
    bins: usize,
) -> Result<Operand> {
    if values.ty.is_float() || weights.is_some_and(|weights| !weights.ty.is_float()) {
        let text = "bincount needs integer values and floating-point weights";
        return Err(Error::new(Kind::Type, text));
    }
    let (rows, others) = as_rows(values)?;
    if rows[1] == 0 {
        return Err(Error::new(Kind::Shape, "an empty array has no counts"));
    }
    let count_type = Type::index_for(rows[1] / 2).unsigned();
    let ty = weights.map_or(count_type, |weights| weights.ty);
    let weights = weights
        .map(|weights| stream.contiguous(&weights.broadcast(values.shape())?, ty))
        .transpose()?;
    let block = stream.contiguous(values, values.ty)?;
    result(stream, ty, &[others, &[bins]].concat(), || {
        let weights = weights.as_ref().map(|weights| (ty, weights));
        super::bincount(stream, (values.ty, &block), weights, rows, bins)
    })
}

pub fn random(
    stream: &Stream,
    ty: Type,
    shape: &[usize],
    distribution: Distribution,
    counter: [u64; 2],
) -> Result<Operand> {
    refuse_bits(ty, "a random array")?;
    if matches!(distribution, Distribution::Normal { .. }) && ty.is_integer() {
        let text = "a normal distribution needs a float type";
        return Err(Error::new(Kind::Type, text));
    }
    result(stream, ty, shape, || {
        super::random(stream, ty, checked_size(shape)?, distribution, counter)
    })
}

/// `a` is `[.., m, k]`, `b` is `[.., k, n]`, and the result `[.., m, n]`.
pub fn product(stream: &Stream, a: &Operand, b: &Operand) -> Result<Operand> {
    stream.retrying(|| try_product(stream, a, b))
}

fn try_product(stream: &Stream, a: &Operand, b: &Operand) -> Result<Operand> {
    let ([a_batch @ .., m, k], [b_batch @ .., b_k, n]) = (a.shape(), b.shape()) else {
        let text = "a matrix product needs two axes in each operand";
        return Err(Error::new(Kind::Dimension, text));
    };
    let (m, n, k) = (*m, *n, *k);
    let ty = a.ty.promote(b.ty);
    refuse_bits(ty, "a matrix product")?;
    if k != *b_k {
        let text = format!("cannot multiply {k} columns by {b_k} rows");
        return Err(Error::new(Kind::Shape, text));
    }
    let batch = broadcast_shapes(a_batch, b_batch)?;
    let shape = [&batch, &[m, n][..]].concat();
    let batches = checked_size(&batch)?;

    // Where each element is used once, speed depends on memory alone, and a reduction also fuses.
    if m == 1 || n == 1 || checked_size(&shape)? == 0 || k == 0 {
        let a = stream.reshape(a, &[a_batch, &[m, k, 1]].concat())?;
        let b = stream.reshape(b, &[b_batch, &[1, k, n]].concat())?;
        let terms = stream.apply("*", vec![a, b])?;
        let sums = stream.reduce("sum", &terms, &[batch.len() + 1], ty)?;
        return stream.reshape(&sums, &shape);
    }

    let matrices = |operand: &Operand, sides: [usize; 2]| -> Result<(Arc<Block>, Matrices)> {
        let all = operand.broadcast(&[&batch, &sides[..]].concat())?;
        let all = stream.reshape(&all, &[batches, sides[0], sides[1]])?;
        let (block, offset, strides) = stream.strided(&all, ty)?;
        let matrices = Matrices {
            offset: offset as isize,
            batch_strides: [0, strides[0]],
            row_stride: strides[1],
            column_stride: strides[2],
        };
        Ok((block, matrices))
    };
    let (a_block, a) = matrices(a, [m, k])?;
    let (b_block, b) = matrices(b, [k, n])?;
    let product = Product {
        ty,
        batches: [1, batches],
        m,
        n,
        k,
    };
    let parts = product.parts(&stream.limits());
    let plan = product.plan(&stream.limits(), &a, &b);
    let out = stream.allocate(ty, checked_size(&[batches, parts, m, n])?)?;
    let program = stream.program(&plan.kernel, || {
        let (element, lanes) = (ty.c_name(), plan.kernel.lanes());
        let parameters = format!("global {element} *out0, long width0");
        let store = format!(
            "void store(long row, long column, int count, {element}{lanes} values, {parameters}) {{
  out0 += row * width0 + column;
  {element} each[{lanes}];
  vstore{lanes}(values, 0, each);
  if (count == {lanes}) vstore{lanes}(values, 0, out0);
  else for (int lane = 0; lane < {lanes}; lane++) if (lane < count) out0[lane] = each[lane];
}}\n"
        );
        store
            + &plan
                .kernel
                .source("product", "store", &parameters, "out0, width0")
    })?;
    let mut args = vec![Arg::Read(a_block), Arg::Read(b_block)];
    args.extend(plan.arguments.iter().copied().map(Arg::Number));
    args.extend([Arg::Write(out.clone()), Arg::ulong(n)]);
    stream.launch(&program, "product", plan.groups, plan.group_size, args)?;
    if parts == 1 {
        return Ok(stream.stored(out, ty, &shape));
    }
    let parts = stream.stored(out, ty, &[batches, parts, m * n]);
    stream.reshape(&stream.reduce("sum", &parts, &[1], ty)?, &shape)
}
