//! Progress on stderr, which appears only on a terminal, and only when the work takes a while.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Quicker work shows no progress.
const SHOWN_AFTER: Duration = Duration::from_millis(400);
const REDRAWN_EVERY: Duration = Duration::from_millis(150);

/// Shows a bar during the reading of so many bytes. The reading advances it.
pub fn while_reading<T>(bytes: u64, read: impl FnOnce(&ProgressBar) -> T) -> T {
    let bar = hidden_bar("{spinner} {bar:30} {bytes} of {total_bytes} in {elapsed}{msg}");
    bar.set_length(bytes);
    shown_during(&bar, || read(&bar))
}

/// Says what is being done, during work of an unknown length that prints nothing.
pub fn while_busy<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    let bar = hidden_bar("{spinner} {prefix} for {elapsed}").with_prefix(doing);
    shown_during(&bar, work)
}

fn hidden_bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are fixed");
    ProgressBar::hidden().with_style(style.tick_chars(r"|/-\ "))
}

/// A thread of its own draws the bar, since one long session or script sends no news for a while.
fn shown_during<T>(bar: &ProgressBar, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        // The sender is dropped when the work ends, even in a panic.
        let (_is_working, ended) = mpsc::channel();
        scope.spawn(move || draw_until(&ended, bar));
        work()
    })
}

fn draw_until(ended: &Receiver<()>, bar: &ProgressBar) {
    let goes_on = |pause| ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout);
    if !goes_on(SHOWN_AFTER) {
        return;
    }

    bar.set_draw_target(ProgressDrawTarget::stderr());
    bar.tick();
    while goes_on(REDRAWN_EVERY) {
        if bar.position() > 0 {
            bar.set_message(format!(", {:#} left", HumanDuration(bar.eta())));
        }
        bar.tick();
    }
    bar.finish_and_clear();
}
