//! Work on every core, with results in order.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, LazyLock, Mutex};
use std::thread;

/// The shell parser recurses, and needs more than a thread's default stack.
const STACK_BYTES: usize = 16 << 20;
/// How far workers may run ahead of the oldest unfinished item. It bounds the memory that waiting
/// results hold.
const LOOKAHEAD: usize = 64;

/// Cached, because `available_parallelism` reads cgroup files on every call.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// A builder for threads with a stack that is large enough for any of our work.
pub fn thread() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_BYTES)
}

/// The results of `work`, in the items' order.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results = Vec::with_capacity(items.len());
    in_order(items, work, |result| {
        results.push(result);
        ControlFlow::Continue(())
    });
    results
}

/// The results of `work` on the ranges of that length into which `0..count` falls, in order. It is
/// for work on items that are each too quick to be worth handing to another thread.
pub fn map_ranges<R: Send>(
    count: usize,
    length: usize,
    work: impl Fn(Range<usize>) -> R + Sync,
) -> Vec<R> {
    if count <= length {
        return vec![work(0..count)];
    }
    let starts: Vec<usize> = (0..count).step_by(length).collect();
    map(&starts, |start| work(*start..count.min(start + length)))
}

/// Like `map`, but a thread takes `batch` items at a time.
pub fn map_in_batches<T: Sync, R: Send>(
    items: &[T],
    batch: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    if items.len() <= batch {
        return items.iter().map(work).collect();
    }
    let batches = map_ranges(items.len(), batch, |range| {
        Vec::from_iter(items[range].iter().map(&work))
    });
    batches.into_iter().flatten().collect()
}

/// Runs `work` on every item in parallel, and hands the results to `sink` in the items' order until
/// it breaks.
pub fn in_order<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    sink: impl FnMut(R) -> ControlFlow<()> + Send,
) {
    let pool = OrderedPool::new(sink);
    // One more than there are cores keeps them busy while a worker waits for a file or a process.
    let workers = (*CORES + 1).min(items.len());

    thread::scope(|scope| {
        // The calling thread is the first worker.
        for _ in 1..workers {
            // If a thread cannot be started, the work only takes longer.
            let _ = thread().spawn_scoped(scope, || pool.work_through(items, &work));
        }
        pool.work_through(items, &work);
    });
}

/// What the workers of one `in_order` share.
struct OrderedPool<R, S> {
    /// The index of the first item that no worker has taken.
    next_to_take: AtomicUsize,
    outbox: Mutex<ResultOutbox<R, S>>,
    /// Wakes the workers that have run too far ahead.
    progress: Condvar,
}

/// Holds results back until all earlier ones have gone to the sink.
struct ResultOutbox<R, S> {
    next_to_deliver: usize,
    waiting: BTreeMap<usize, R>,
    sink: S,
    is_stopped: bool,
}

impl<R, S: FnMut(R) -> ControlFlow<()>> OrderedPool<R, S> {
    fn new(sink: S) -> Self {
        Self {
            next_to_take: AtomicUsize::new(0),
            outbox: Mutex::new(ResultOutbox {
                next_to_deliver: 0,
                waiting: BTreeMap::new(),
                sink,
                is_stopped: false,
            }),
            progress: Condvar::new(),
        }
    }

    /// What each worker does: it takes items until none is left or the work is stopped.
    fn work_through<T>(&self, items: &[T], work: impl Fn(&T) -> R) {
        let _guard = StopOnPanic(self);
        loop {
            let index = self.next_to_take.fetch_add(1, Ordering::Relaxed);
            if index >= items.len() || self.wait_for_room(index).is_break() {
                return;
            }
            self.deliver(index, work(&items[index]));
        }
    }

    /// Waits until the item is within `LOOKAHEAD` of the oldest unfinished one.
    fn wait_for_room(&self, index: usize) -> ControlFlow<()> {
        // A poisoned lock means that the sink has panicked, which stops the work too.
        let Ok(outbox) = self.outbox.lock() else {
            return ControlFlow::Break(());
        };
        let waited = self.progress.wait_while(outbox, |outbox| {
            !outbox.is_stopped && index >= outbox.next_to_deliver + LOOKAHEAD
        });
        match waited {
            Ok(outbox) if !outbox.is_stopped => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    }

    fn deliver(&self, index: usize, result: R) {
        let Ok(mut outbox) = self.outbox.lock() else {
            return;
        };
        // Waking costs a system call, and nobody waits unless the work has run that far ahead.
        let taken = self.next_to_take.load(Ordering::Relaxed);
        let has_sleepers = taken > outbox.next_to_deliver + LOOKAHEAD;

        outbox.waiting.insert(index, result);
        outbox.flush();
        if has_sleepers {
            self.progress.notify_all();
        }
    }
}

impl<R, S: FnMut(R) -> ControlFlow<()>> ResultOutbox<R, S> {
    /// Hands the sink every result whose turn has come.
    fn flush(&mut self) {
        while !self.is_stopped
            && let Some(result) = self.waiting.remove(&self.next_to_deliver)
        {
            self.next_to_deliver += 1;
            self.is_stopped = (self.sink)(result).is_break();
        }
    }
}

/// Keeps the other workers from waiting forever for a result that will not come.
struct StopOnPanic<'a, R, S>(&'a OrderedPool<R, S>);

impl<R, S> Drop for StopOnPanic<'_, R, S> {
    fn drop(&mut self) {
        if !thread::panicking() {
            return;
        }
        let Self(pool) = self;
        if let Ok(mut outbox) = pool.outbox.lock() {
            outbox.is_stopped = true;
        }
        pool.progress.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_items() {
        for count in [0, 1, 10 * LOOKAHEAD] {
            let items: Vec<usize> = (0..count).collect();
            assert_eq!(map(&items, |item| *item), items);
            assert_eq!(map_in_batches(&items, 7, |item| *item), items);
        }
    }

    #[test]
    fn the_sink_gets_nothing_after_it_breaks() {
        let items: Vec<usize> = (0..10 * LOOKAHEAD).collect();
        let mut delivered = Vec::new();
        in_order(&items, usize::clone, |result| {
            delivered.push(result);
            match result {
                2 => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            }
        });
        assert_eq!(delivered, [0, 1, 2]);
    }
}
