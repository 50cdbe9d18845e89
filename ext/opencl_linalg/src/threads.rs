//! Threads that last for one computation. A forked child has none of its parent's threads, so it would wait for ever on
//! a pool that had been kept.

use faer::Par;
use rayon::ThreadPoolBuilder;
use std::thread::available_parallelism;

/// Fewer multiplications than this do not pay for a thread.
const WORK_PER_THREAD: usize = 1 << 25;

/// Runs `job`, which takes about `work` multiplications.
pub(crate) fn with_threads<T: Send>(work: usize, mut job: impl FnMut(Par) -> T + Send) -> T {
    let mut result = None;
    run(work, &mut |par| result = Some(job(par)));
    result.expect("the job has run")
}

fn run(work: usize, job: &mut (dyn FnMut(Par) + Send)) {
    let mut threads = work / WORK_PER_THREAD;
    if threads > 1 {
        threads = threads.min(available_parallelism().map_or(1, usize::from));
    }
    if threads > 1
        && let Ok(pool) = ThreadPoolBuilder::new().num_threads(threads).build()
    {
        pool.install(|| job(Par::rayon(threads)));
    } else {
        job(Par::Seq);
    }
}
