//! The kinds of index that `[]` takes.

use super::classes::{call_internal, is_same};
use super::numbers::integer;
use super::object::ArrayArg;
use super::ranges::Range;
use crate::ruby::error::Result;
use magnus::value::{LazyId, ReprValue};
use magnus::{Fixnum, IntoValue, RArray, Ruby, Symbol, Value};
use opencl_arrays::{Array, SmallVec, Type};
use std::sync::Arc;

pub enum Selector {
    /// One position, which counts from the end if it is negative.
    At(i64),
    Range(Range),
    Integers(Vec<i128>),
    /// Positions, or a mask.
    Array(Arc<Array>),
    Word(Word),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    Whole,
    /// A whole axis, which becomes the default for reductions of the view.
    Marked,
    Reverse,
    /// A further axis of length 1.
    New,
    /// All the axes that have no index.
    Rest,
}

static WORDS: [(LazyId, Word); 10] = [
    (LazyId::new("new"), Word::New),
    (LazyId::new("-"), Word::New),
    (LazyId::new("*"), Word::Whole),
    (LazyId::new("all"), Word::Whole),
    (LazyId::new("reverse"), Word::Reverse),
    (LazyId::new("rest"), Word::Rest),
    (LazyId::new("~"), Word::Rest),
    (LazyId::new("sum"), Word::Marked),
    (LazyId::new("+"), Word::Marked),
    (LazyId::new("reduce"), Word::Marked),
];

fn word(ruby: &Ruby, value: Value) -> Option<Word> {
    if value.is_nil() || is_same(value, ruby.qtrue()) {
        return Some(Word::Whole);
    }
    if is_same(value, ruby.qfalse()) {
        return Some(Word::Rest);
    }
    let symbol = Symbol::from_value(value)?;
    let is_named = |name| {
        is_same(
            symbol,
            LazyId::get_inner_with(name, ruby).into_value_with(ruby),
        )
    };
    let (_, word) = WORDS.iter().find(|(name, _)| is_named(name))?;
    Some(*word)
}

/// `None` unless the list holds only Integers.
fn integers(list: RArray) -> Result<Option<Vec<i128>>> {
    let mut integers = Vec::with_capacity(list.len());
    for position in 0..list.len() {
        match Fixnum::from_value(list.entry(position as isize)?) {
            Some(integer) => integers.push(integer.to_i64().into()),
            None => return Ok(None),
        }
    }
    Ok(Some(integers))
}

impl Selector {
    #[inline]
    pub fn parse(ruby: &Ruby, array: &ArrayArg, index: Value) -> Result<Self> {
        match Fixnum::from_value(index) {
            Some(position) => Ok(Self::At(position.to_i64())),
            None => Self::parse_object(ruby, array, index),
        }
    }

    fn parse_object(ruby: &Ruby, array: &ArrayArg, index: Value) -> Result<Self> {
        if let Some(word) = word(ruby, index) {
            return Ok(Self::Word(word));
        }
        if let Some(given) = ArrayArg::find(index)? {
            if given.array.shape().is_empty() && given.array.ty() != Type::Bit {
                return Ok(Self::At(integer(ruby, index)?));
            }
            return Ok(Self::Array(given.array));
        }
        if let Some(list) = RArray::from_value(index)
            && let Some(integers) = integers(list)?
        {
            return Ok(Self::Integers(integers));
        }
        if let Some(range) = Range::find(ruby, index)? {
            return Ok(Self::Range(range));
        }
        let converted = call_internal(ruby, "IndexParser", "convert", (array.value, index))?;
        match ArrayArg::find(converted)? {
            Some(_) => Self::parse_object(ruby, array, converted),
            None => Ok(Self::At(integer(ruby, converted)?)),
        }
    }

    #[inline]
    pub fn parse_all(ruby: &Ruby, array: &ArrayArg, indexes: &[Value]) -> Result<SmallVec<Self>> {
        let mut selectors = SmallVec::new();
        for index in indexes {
            selectors.push(Self::parse(ruby, array, *index)?);
        }
        Ok(selectors)
    }

    pub fn number(&self) -> Option<i64> {
        if let Self::At(number) = self {
            Some(*number)
        } else {
            None
        }
    }

    /// Whether it stands for exactly one axis of the array.
    pub fn takes_axis(&self) -> bool {
        !matches!(self, Self::Word(Word::New | Word::Rest))
    }
}
