//! Work on every core, with results in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, LazyLock, Mutex};
use std::thread;

/// The shell parser recurses, and needs more than a thread's default stack.
const STACK_BYTES: usize = 16 << 20;
/// How far workers may run ahead of the oldest unfinished item. It bounds the memory that waiting results hold.
const LOOKAHEAD: usize = 64;

/// Asking reads several files.
static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// A builder for threads that may evaluate rules.
pub fn thread() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_BYTES)
}

struct Queue<R, S> {
    next: usize,
    waiting: BTreeMap<usize, R>,
    sink: S,
    stopped: bool,
}

/// Runs `work` on every item in parallel, and hands the results to `sink` in the items' order until it breaks.
pub fn in_order<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    sink: impl FnMut(R) -> ControlFlow<()> + Send,
) {
    let taken = AtomicUsize::new(0);
    let queue = Mutex::new(Queue {
        next: 0,
        waiting: BTreeMap::new(),
        sink,
        stopped: false,
    });
    let moved = Condvar::new();
    let worker = || -> Option<()> {
        let _wake = StopOnPanic(&queue, &moved);
        loop {
            let index = taken.fetch_add(1, Ordering::Relaxed);
            let item = items.get(index)?;
            if moved
                .wait_while(queue.lock().ok()?, |q| {
                    !q.stopped && index >= q.next + LOOKAHEAD
                })
                .ok()?
                .stopped
            {
                return None;
            }
            let result = work(item);
            let queue = &mut *queue.lock().ok()?;
            // Waking costs a system call, and nobody waits unless the work has run that far ahead.
            let has_sleepers = taken.load(Ordering::Relaxed) > queue.next + LOOKAHEAD;
            queue.waiting.insert(index, result);
            while !queue.stopped
                && let Some(result) = queue.waiting.remove(&queue.next)
            {
                queue.next += 1;
                queue.stopped = (queue.sink)(result).is_break();
            }
            if has_sleepers {
                moved.notify_all();
            }
        }
    };
    thread::scope(|scope| {
        // One more than there are cores keeps them busy while a worker waits for the disk or for a script.
        for _ in 1..(*CORES + 1).min(items.len()) {
            // Without another thread the work only takes longer.
            let _ = thread().spawn_scoped(scope, worker);
        }
        worker();
    });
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

/// Keeps the other workers from waiting forever for a result that will not come.
struct StopOnPanic<'a, R, S>(&'a Mutex<Queue<R, S>>, &'a Condvar);

impl<R, S> Drop for StopOnPanic<'_, R, S> {
    fn drop(&mut self) {
        if thread::panicking() {
            if let Ok(mut queue) = self.0.lock() {
                queue.stopped = true;
            }
            self.1.notify_all();
        }
    }
}
