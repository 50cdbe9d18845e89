//! Folds the middle axis of `[outer][length][inner]`, reading the elements once and in order.

use super::reader::Reader;
use super::{CHUNK, Interrupt, Result, allocate, chunk_lengths};
use crate::types::Element;

/// The partial results that are kept side by side, so that the compiler can use vectors.
const LANES: usize = 8;
/// A shorter row is folded in order.
const MIN_SPLIT_LENGTH: usize = 32;
/// The most rows that are folded into one set of partial results, if those can be merged.
const MAX_BLOCK_ROWS: usize = CHUNK / LANES;

/// A reduction of elements to a state `S`.
pub struct Fold<S, F> {
    pub identity: S,
    /// Takes an element into a state.
    pub step: F,
    /// Combines partial results. With it the fold is pairwise, which keeps the error of a sum small. Without it the
    /// elements are taken strictly in order.
    pub merge: Option<fn(S, S) -> S>,
}

/// The elements of `[outer][length][inner]`, where no length is zero.
pub struct Rows<'a> {
    pub reader: Reader<'a>,
    pub outer: usize,
    pub length: usize,
    pub inner: usize,
    pub interrupt: &'a Interrupt,
}

impl<S: Copy, F> Fold<S, F> {
    /// The states of `[outer][inner]`.
    pub fn apply<T: Element>(&self, rows: &mut Rows) -> Result<Vec<S>>
    where
        F: Fn(S, T) -> S,
    {
        let mut states = allocate(rows.outer * rows.inner)?;
        if rows.inner > 1 {
            states.resize(rows.outer * rows.inner, self.identity);
            for columns in states.chunks_exact_mut(rows.inner) {
                self.across(rows, rows.length, columns)?;
            }
        } else if rows.length > CHUNK {
            for _ in 0..rows.outer {
                states.push(self.along(rows, rows.length)?);
            }
        } else {
            while states.len() < rows.outer {
                rows.interrupt.check()?;
                let count = (CHUNK / rows.length).min(rows.outer - states.len());
                for row in rows.reader.read(count * rows.length).chunks(rows.length) {
                    states.push(self.slice(self.identity, row));
                }
            }
        }
        Ok(states)
    }

    #[inline(never)]
    fn slice<T: Element>(&self, start: S, values: &[T]) -> S
    where
        F: Fn(S, T) -> S,
    {
        let mut state = start;
        let mut rest = values;
        if let Some(merge) = self.merge
            && values.len() >= MIN_SPLIT_LENGTH
        {
            let (groups, remainder) = values.as_chunks::<LANES>();
            let mut lanes = [self.identity; LANES];
            for group in groups {
                for (lane, value) in lanes.iter_mut().zip(group) {
                    *lane = (self.step)(*lane, *value);
                }
            }
            state = lanes.into_iter().fold(state, merge);
            rest = remainder;
        }
        for value in rest {
            state = (self.step)(state, *value);
        }
        state
    }

    /// Folds the next `length` elements.
    fn along<T: Element>(&self, rows: &mut Rows, length: usize) -> Result<S>
    where
        F: Fn(S, T) -> S,
    {
        if let Some(merge) = self.merge
            && length > CHUNK
        {
            let half = (length / 2).next_multiple_of(CHUNK);
            let first = self.along(rows, half)?;
            return Ok(merge(first, self.along(rows, length - half)?));
        }
        let mut state = self.identity;
        for count in chunk_lengths(length) {
            rows.interrupt.check()?;
            state = self.slice(state, rows.reader.read(count));
        }
        Ok(state)
    }

    /// Folds the next `length` rows into the states of their columns.
    fn across<T: Element>(&self, rows: &mut Rows, length: usize, columns: &mut [S]) -> Result<()>
    where
        F: Fn(S, T) -> S,
    {
        if let Some(merge) = self.merge
            && length > MAX_BLOCK_ROWS
        {
            let half = (length / 2).next_multiple_of(MAX_BLOCK_ROWS);
            self.across(rows, half, columns)?;
            let mut others = allocate(columns.len())?;
            others.resize(columns.len(), self.identity);
            self.across(rows, length - half, &mut others)?;
            for (column, other) in columns.iter_mut().zip(others) {
                *column = merge(*column, other);
            }
            return Ok(());
        }
        // A read takes several narrow rows, or a part of a wide one.
        let rows_at_once = (CHUNK / columns.len()).max(1);
        for first in (0..length).step_by(rows_at_once) {
            let count = rows_at_once.min(length - first);
            for part in columns.chunks_mut(CHUNK) {
                rows.interrupt.check()?;
                for row in rows.reader.read(count * part.len()).chunks(part.len()) {
                    for (column, value) in part.iter_mut().zip(row) {
                        *column = (self.step)(*column, *value);
                    }
                }
            }
        }
        Ok(())
    }
}
