//! How a length is cut into passes over global memory, and a pass into stages in local memory.

use crate::algorithms::template::group_size;
use crate::runtime::Limits;

/// The butterflies that stockham.cl has. Odd ones come first, where their strides avoid bank conflicts.
const RADICES: [usize; 8] = [13, 11, 7, 5, 3, 8, 4, 2];
const PRIMES: [usize; 6] = [13, 11, 7, 5, 3, 2];
/// Local memory has banks for this many bytes.
const BANK_BYTES: usize = 128;
/// More would leave room for too few work-groups on a compute unit.
const MAX_TILE_BYTES: usize = 32 << 10;
/// A work-item holds its share of the tile in registers.
const MAX_ELEMENTS_PER_ITEM: usize = 16;
/// A pass whose elements are far apart takes at least this many neighbouring butterflies, to use whole cache lines.
const MIN_COLUMNS: usize = 8;

/// What one work-group can hold.
#[derive(Clone, Copy)]
pub(super) struct Tiling {
    pub group_size: usize,
    /// The elements that span local memory's banks.
    pub banks: usize,
    capacity: usize,
}

impl Tiling {
    pub fn new(limits: &Limits, element_size: usize) -> Self {
        let group_size = group_size(limits);
        let banks = BANK_BYTES / element_size;
        // One element in `banks + 1` is a gap.
        let bytes = MAX_TILE_BYTES.min(limits.local_memory / (banks + 1) * banks);
        Self {
            group_size,
            banks,
            capacity: (bytes / element_size).min(MAX_ELEMENTS_PER_ITEM * group_size),
        }
    }

    /// The radix of each pass, for a smooth length whose elements are `inner` apart. They are as few and as alike as
    /// they can easily be.
    pub fn passes(&self, length: usize, inner: usize) -> Vec<usize> {
        if length * inner.min(MIN_COLUMNS) <= self.capacity {
            return vec![length];
        }
        let max_radix = (self.capacity / MIN_COLUMNS).max(PRIMES[0]);
        let primes = factors(length, &PRIMES);
        let mut passes = Vec::new();
        for count in 1..=primes.len() {
            passes = vec![1; count];
            for prime in &primes {
                *passes.iter_mut().min().expect("there is a pass") *= prime;
            }
            if passes.iter().all(|&radix| radix <= max_radix) {
                break;
            }
        }
        passes
    }

    /// How many butterflies of a pass one work-group takes.
    pub fn columns(&self, radix: usize) -> usize {
        1 << (self.capacity / radix).clamp(1, self.group_size).ilog2()
    }
}

pub(super) fn is_smooth(length: usize) -> bool {
    factors(length, &PRIMES).iter().product::<usize>() == length
}

/// The radix of each stage of a pass.
pub(super) fn stages(radix: usize) -> Vec<usize> {
    factors(radix, &RADICES)
}

/// Each candidate in turn, as often as it divides what is left.
fn factors(mut number: usize, candidates: &[usize]) -> Vec<usize> {
    let mut factors = Vec::new();
    for &candidate in candidates {
        while number.is_multiple_of(candidate) {
            factors.push(candidate);
            number /= candidate;
        }
    }
    factors
}

#[cfg(test)]
mod tests {
    use super::{Limits, Tiling, is_smooth, stages};

    #[test]
    fn every_pass_fits_in_local_memory() {
        for (max_work_group_size, local_memory) in [(1024, 48 << 10), (256, 32 << 10), (1, 1024)] {
            let limits = Limits {
                max_work_group_size,
                local_memory,
                ..Limits::gpu()
            };
            let tiling = Tiling::new(&limits, 16);
            for length in (2..20_000).filter(|&length| is_smooth(length)) {
                for inner in [1, 3, 100] {
                    let passes = tiling.passes(length, inner);
                    let radices = passes.iter().flat_map(|&radix| stages(radix));
                    assert_eq!(radices.product::<usize>(), length);
                    for radix in passes {
                        let tile = radix * tiling.columns(radix);
                        assert!(radix > 1 && 16 * (tile + tile / tiling.banks) <= local_memory);
                    }
                }
            }
        }
    }

    #[test]
    fn a_large_gpu_takes_few_passes() {
        let tiling = Tiling::new(&Limits::gpu(), 16);
        assert_eq!(tiling.passes(1000, 1), [1000]);
        assert_eq!(tiling.passes(1 << 24, 1), [256; 3]);
    }
}
