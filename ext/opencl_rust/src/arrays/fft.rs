//! The transforms of `Arrays::Pocketfft`. Ruby has made the array complex, and checked that it is not empty.

use super::linalg::host::{from_buffer, run, to_vec};
use super::object::ArrayArg;
use super::session::with_session;
use crate::ruby::error::{Error, Result};
use crate::runtime::method::Defined;
use magnus::Ruby;
use opencl_arrays::types::Element;
use opencl_arrays::{Array, Place, Session, Type, algorithms};
use opencl_linalg::{fft_doubles, fft_singles};

fn fft(ruby: &Ruby, array: ArrayArg, mut axes: Vec<usize>, inverse: bool) -> Result<Array> {
    axes.retain(|&axis| array.array.shape()[axis] > 1);
    if let Some(result) = with_session(ruby, |session| {
        on_gpu(session, &array.array, &axes, inverse)
    })? {
        return Ok(result);
    }
    match array.array.ty() {
        Type::SComplex => on_host(ruby, &array, axes, inverse, fft_singles),
        Type::DComplex => on_host(ruby, &array, axes, inverse, fft_doubles),
        _ => Err(Error::wrong_type(array.value, "a complex array")),
    }
}

/// From the elements, the shape, the axes, and whether it is the inverse.
type Transform<T> = fn(&mut [T], &[usize], &[usize], bool) -> opencl_linalg::Result<()>;

fn on_host<T: Element>(
    ruby: &Ruby,
    array: &ArrayArg,
    axes: Vec<usize>,
    inverse: bool,
    transform: Transform<T>,
) -> Result<Array> {
    let shape = array.array.shape().to_vec();
    let mut elements = to_vec::<T>(ruby, array)?;
    let work = elements.len() * elements.len().ilog2() as usize;
    let elements = run(ruby, work, move || {
        transform(&mut elements, &shape, &axes, inverse)?;
        Ok(elements)
    })?;
    from_buffer(ruby, array, array.array.shape(), elements.into())
}

/// `None` if the work is the host's. On a CPU it always is, since RustFFT is quicker there than the kernels.
fn on_gpu(
    session: &Session,
    array: &Array,
    axes: &[usize],
    inverse: bool,
) -> opencl_arrays::Result<Option<Array>> {
    let ty = array.ty().complex();
    let shape = array.shape();
    let operand = array.operand(session)?;
    if session.place_of(&[&operand], ty, operand.size())? == Place::Host {
        return Ok(None);
    }
    let stream = session.stream()?;
    // With no axis to transform, the result would share the operand's block.
    if stream.limits().is_cpu || axes.is_empty() {
        return Ok(None);
    }
    let mut block = session.contiguous(&operand, ty)?;
    for &axis in axes {
        let outer = shape[..axis].iter().product();
        let inner = shape[axis + 1..].iter().product();
        let sizes = [outer, shape[axis], inner];
        block = stream.retrying(|| algorithms::fft(stream, ty.real(), &block, sizes, inverse))?;
    }
    stream.flush();
    Array::new(session, &session.device_operand(block, ty, shape)?, ty).map(Some)
}

pub fn define(ruby: &Ruby) -> Defined {
    functions!(ruby, "fft" => fft,)
}
