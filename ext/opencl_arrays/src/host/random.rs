//! The random numbers of the device's kernel, from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
//!
//! The key is the seed, and the counter is a position and the number of the call. A counter gives four words, which make
//! one, two or four elements. Sixteen neighbouring counters fill a block: the first elements of each, then the second.

use super::{Buffer, Error, Interrupt, Result, allocate};
use crate::error::Kind;
use crate::ops::Distribution;
use crate::types::{Element, Number, Type, with_element};
use num_complex::{Complex32, Complex64};
use std::array;

/// The counters of a block.
const BLOCK: usize = 16;

type Words = [u32; 4];

/// `size` numbers that depend only on the arguments. `call` tells apart the arrays of one `seed`.
pub fn random(
    ty: Type,
    size: usize,
    distribution: Distribution,
    [seed, call]: [u64; 2],
    interrupt: &Interrupt,
) -> Result<Buffer> {
    // A complex array is a real one of twice the size, whose odd elements have parameters of their own.
    let generator = Generator {
        seed,
        call,
        size: size.saturating_mul(ty.size() / ty.real().size()),
        interrupt,
    };
    match (distribution, ty.real()) {
        (Distribution::Uniform { low, high }, Type::SFloat) => {
            let [low, high] = [low, high].map(even_and_odd);
            let draw = |words: Words, odd: usize| {
                words.map(|word| single::uniform(low[odd], high[odd], word))
            };
            generator.floats::<_, Complex32, 4>(ty, draw)
        }
        (Distribution::Uniform { low, high }, Type::DFloat) => {
            let [low, high] = [low, high].map(even_and_odd);
            let draw = |words, odd: usize| {
                longs(words).map(|long| double::uniform(low[odd], high[odd], long))
            };
            generator.floats::<_, Complex64, 2>(ty, draw)
        }
        (Distribution::Uniform { low, high }, _) if ty.is_integer() => {
            let [low, high] = [low, high].map(|bound| bound.to_i128() as u64);
            with_element!(ty, T => generator.integers::<T>(low, high).map(Buffer::from), complex => unreachable!())
        }
        (Distribution::Uniform { .. }, _) => Err(Error::unsupported(ty, "rand")),
        (Distribution::Normal { mean, deviation }, Type::SFloat) => {
            let mean = even_and_odd(mean);
            let [deviation, _] = even_and_odd(deviation);
            let draw = |words: Words, odd: usize| {
                let [a, b] = single::normal(mean[odd], deviation, [words[0], words[1]]);
                let [c, d] = single::normal(mean[odd], deviation, [words[2], words[3]]);
                [a, b, c, d]
            };
            generator.floats::<_, Complex32, 4>(ty, draw)
        }
        (Distribution::Normal { mean, deviation }, Type::DFloat) => {
            let mean = even_and_odd(mean);
            let [deviation, _] = even_and_odd(deviation);
            let draw = |words, odd: usize| double::normal(mean[odd], deviation, longs(words));
            generator.floats::<_, Complex64, 2>(ty, draw)
        }
        (Distribution::Normal { .. }, _) => {
            let text = "a normal distribution needs a float type";
            Err(Error::Refusal(Kind::Type, text.into()))
        }
    }
}

fn even_and_odd<T: Element>(parameter: Number) -> [T; 2] {
    let parts = if parameter.ty.is_complex() {
        parameter.parts()
    } else {
        [parameter; 2]
    };
    parts.map(|part| part.cast(T::TYPE).value())
}

struct Generator<'a> {
    seed: u64,
    call: u64,
    size: usize,
    interrupt: &'a Interrupt,
}

impl Generator<'_> {
    /// `C` is the complex type of `T`, in case `ty` is that.
    fn floats<T: Element, C: Element, const N: usize>(
        &self,
        ty: Type,
        draw: impl Fn(Words, usize) -> [T; N],
    ) -> Result<Buffer> {
        let values = self.fill(draw)?;
        if ty.is_complex() {
            Ok(bytemuck::cast_vec::<T, C>(values).into())
        } else {
            Ok(values.into())
        }
    }

    /// `draw` makes the elements of a counter from its words. It is also given 1 for an odd counter, or else 0.
    fn fill<T: Element, const N: usize>(
        &self,
        draw: impl Fn(Words, usize) -> [T; N],
    ) -> Result<Vec<T>> {
        let mut results = allocate(self.size)?;
        let mut block = [[T::default(); BLOCK]; N];
        for first in (0..self.size).step_by(N * BLOCK) {
            self.interrupt.check()?;
            let count = (self.size - first).min(N * BLOCK);
            let words = philox((first / N) as u64, self.call, self.seed);
            for lane in 0..count.min(BLOCK) {
                let elements = draw(words.each_ref().map(|word| word[lane]), lane % 2);
                for (row, element) in block.iter_mut().zip(elements) {
                    row[lane] = element;
                }
            }
            results.extend_from_slice(&block.as_flattened()[..count]);
        }
        Ok(results)
    }

    /// The range times a fraction of twice its bits, and of at least 64, which keeps the bias under 2**-32.
    fn integers<T: Element>(&self, low: u64, high: u64) -> Result<Vec<T>> {
        let mask = u64::MAX >> (64 - 8 * size_of::<T>());
        let range = u128::from(high.wrapping_sub(low).wrapping_sub(1) & mask) + 1;
        let scaled = |long: u64| u128::from(long) * range;
        let element = |product: u128| T::from_u64(low.wrapping_add((product >> 64) as u64));
        if size_of::<T>() < 8 {
            self.fill(|words, _| longs(words).map(|long| element(scaled(long))))
        } else {
            self.fill(|words, _| {
                let [upper, lower] = longs(words);
                [element(scaled(upper) + (scaled(lower) >> 64))]
            })
        }
    }
}

/// The four words of each counter of the block that starts at `first`.
fn philox(first: u64, call: u64, seed: u64) -> [[u32; BLOCK]; 4] {
    let mut words = [
        array::from_fn(|lane| first as u32 | lane as u32),
        [(first >> 32) as u32; BLOCK],
        [call as u32; BLOCK],
        [(call >> 32) as u32; BLOCK],
    ];
    let [a, b, c, d] = &mut words;
    for lane in 0..BLOCK {
        let mut key_low = seed as u32;
        let mut key_high = (seed >> 32) as u32;
        for _ in 0..10 {
            let first = u64::from(a[lane]) * 0xD251_1F53;
            let second = u64::from(c[lane]) * 0xCD9E_8D57;
            a[lane] = (second >> 32) as u32 ^ b[lane] ^ key_low;
            b[lane] = second as u32;
            c[lane] = (first >> 32) as u32 ^ d[lane] ^ key_high;
            d[lane] = first as u32;
            key_low = key_low.wrapping_add(0x9E37_79B9);
            key_high = key_high.wrapping_add(0xBB67_AE85);
        }
    }
    words
}

#[inline]
fn longs([a, b, c, d]: Words) -> [u64; 2] {
    let join = |upper: u32, lower: u32| u64::from(upper) << 32 | u64::from(lower);
    [join(a, b), join(c, d)]
}

/// The distributions of a float type, from random integers of its size.
macro_rules! distributions {
    ($module:ident, $float:ident, $bits:ty) => {
        mod $module {
            /// In [0, 1), in equal steps.
            #[inline]
            fn unit(bits: $bits) -> $float {
                let kept = bits >> (<$bits>::BITS - $float::MANTISSA_DIGITS);
                kept as $float * ($float::EPSILON / 2.0)
            }

            #[inline]
            pub fn uniform(low: $float, high: $float, bits: $bits) -> $float {
                let value = low + (high - low) * unit(bits);
                if value == high { low } else { value }
            }

            /// The Box-Muller transform.
            #[inline]
            pub fn normal(mean: $float, deviation: $float, bits: [$bits; 2]) -> [$float; 2] {
                // In (0, 1], with all the bits near zero, which make the tails.
                let step = 1.0 / (1_u128 << <$bits>::BITS) as $float;
                let positive = bits[0] as $float * step + step / 2.0;
                let radius = deviation * (-2.0 * positive.ln()).sqrt();
                let (sine, cosine) = (unit(bits[1]) * std::$float::consts::TAU).sin_cos();
                [mean + radius * cosine, mean + radius * sine]
            }
        }
    };
}

distributions!(single, f32, u32);
distributions!(double, f64, u64);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn philox_gives_the_published_words_for_a_counter_and_key_of_zero() {
        let words = philox(0, 0, 0).map(|word| word[0]);
        assert_eq!(words, [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    }
}
