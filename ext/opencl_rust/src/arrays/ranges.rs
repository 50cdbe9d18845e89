//! A Range, with or without a step, as positions on an axis.

use super::classes::{ARITHMETIC_SEQUENCE, call_internal, refusal};
use super::numbers::integer;
use crate::ruby::error::Result;
use magnus::value::ReprValue;
use magnus::{Ruby, Value};
use opencl_arrays::{Kind, Part};
use std::fmt;

/// An end that is negative counts from the end of the axis.
pub struct Range {
    first: Option<i64>,
    last: Option<i64>,
    excludes_last: bool,
    step: i64,
}

/// Positions that all lie on their axis.
#[derive(Clone, Copy)]
pub struct Run {
    start: usize,
    count: usize,
    step: isize,
}

impl Range {
    /// `None` unless the value is a Range or an Enumerator.
    pub fn find(ruby: &Ruby, value: Value) -> Result<Option<Self>> {
        let end = |end: Value| (!end.is_nil()).then(|| integer(ruby, end)).transpose();
        if let Some(range) = magnus::Range::from_value(value) {
            return Ok(Some(Self {
                first: end(range.beg()?)?,
                last: end(range.end()?)?,
                excludes_last: range.excl(),
                step: 1,
            }));
        }
        if value.is_kind_of(ruby.get_inner(&ARITHMETIC_SEQUENCE)) {
            let step = integer(ruby, value.funcall(**id!("step"), ())?)?;
            if step == 0 {
                return Err(refusal(Kind::Argument, "the step can't be 0"));
            }
            return Ok(Some(Self {
                first: end(value.funcall(**id!("begin"), ())?)?,
                last: end(value.funcall(**id!("end"), ())?)?,
                excludes_last: value.funcall(**id!("exclude_end?"), ())?,
                step,
            }));
        }
        if value.is_kind_of(ruby.class_enumerator()) {
            return Self::find(ruby, call_internal(ruby, "IndexParser", "range", (value,))?);
        }
        Ok(None)
    }

    pub fn on_axis(&self, length: usize) -> Result<Run> {
        let end = length as i128;
        let step = i128::from(self.step);
        let from_start = |position: i64| i128::from(position) + if position < 0 { end } else { 0 };
        let (default_first, default_last) = if step > 0 { (0, end - 1) } else { (end - 1, 0) };
        let first = self.first.map_or(default_first, from_start);
        let last = match self.last {
            Some(last) if self.excludes_last => from_start(last) - step.signum(),
            Some(last) => from_start(last),
            None => default_last,
        };
        if !(0..end).contains(&first) || !(0..end).contains(&last) {
            let text = format!("{self} is out of range for size {length}");
            return Err(refusal(Kind::Range, text));
        }
        let distance = (last - first) * step.signum();
        let count = distance.div_euclid(step.abs()) + 1;
        Ok(Run {
            start: first as usize,
            count: count.max(0) as usize,
            step: if count > 1 { step as isize } else { 1 },
        })
    }
}

impl fmt::Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let end = |end: Option<i64>| end.map(|end| end.to_string()).unwrap_or_default();
        let dots = if self.excludes_last { "..." } else { ".." };
        let range = format!("{}{dots}{}", end(self.first), end(self.last));
        match self.step {
            1 => write!(out, "{range}"),
            step => write!(out, "({range}).step({step})"),
        }
    }
}

impl Run {
    pub fn whole(length: usize) -> Self {
        Self {
            start: 0,
            count: length,
            step: 1,
        }
    }

    pub fn reversed(length: usize) -> Self {
        Self {
            start: length.saturating_sub(1),
            count: length,
            step: -1,
        }
    }

    pub fn single(position: usize) -> Self {
        Self {
            start: position,
            count: 1,
            step: 1,
        }
    }

    pub fn positions(self) -> impl Iterator<Item = usize> {
        (0..self.count).map(move |index| self.start.wrapping_add_signed(index as isize * self.step))
    }
}

impl From<Run> for Part {
    fn from(Run { start, count, step }: Run) -> Self {
        Self::Run { start, count, step }
    }
}
