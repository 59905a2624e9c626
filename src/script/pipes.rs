//! Reads what a script prints on both of its streams, without waiting for longer than is asked.

#[cfg(unix)]
pub use polled::OutputPipes;
#[cfg(not(unix))]
pub use threaded::OutputPipes;

const CHUNK_BYTES: usize = 8192;

#[derive(Clone, Copy)]
pub enum OutputStream {
    Stdout,
    Stderr,
}

/// What came of waiting for output.
pub enum PipeNews {
    Printed(OutputStream, Vec<u8>),
    Quiet,
    BothClosed,
}

/// Two threads for each run would add a twentieth to the time of a short script.
#[cfg(unix)]
mod polled {
    use std::io::{self, PipeReader, Read};
    use std::os::fd::OwnedFd;
    use std::process::Child;
    use std::thread;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::retry_on_intr;

    use super::{CHUNK_BYTES, OutputStream, PipeNews};

    /// Those that are still open.
    pub struct OutputPipes(Vec<(OutputStream, PipeReader)>);

    impl OutputPipes {
        pub fn of(child: &mut Child) -> Self {
            let mut open = Vec::new();
            if let Some(pipe) = child.stdout.take() {
                open.push((OutputStream::Stdout, OwnedFd::from(pipe).into()));
            }
            if let Some(pipe) = child.stderr.take() {
                open.push((OutputStream::Stderr, OwnedFd::from(pipe).into()));
            }
            Self(open)
        }

        pub fn next(&mut self, longest_wait: Duration) -> PipeNews {
            let mut buffer = [0; CHUNK_BYTES];
            while !self.0.is_empty() {
                let Some(ready) = self.first_ready(longest_wait) else {
                    return PipeNews::Quiet;
                };
                let (stream, pipe) = &mut self.0[ready];
                if let Ok(length @ 1..) = pipe.read(&mut buffer) {
                    return PipeNews::Printed(*stream, buffer[..length].to_vec());
                }
                self.0.remove(ready);
            }
            PipeNews::BothClosed
        }

        fn first_ready(&self, longest_wait: Duration) -> Option<usize> {
            let pipes = self.0.iter();
            let mut asked: Vec<PollFd> = pipes
                .map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN))
                .collect();
            let timeout = Timespec::try_from(longest_wait).ok()?;
            retry_on_intr(|| poll(&mut asked, Some(&timeout))).ok()?;
            asked.iter().position(|pipe| !pipe.revents().is_empty())
        }
    }

    impl Drop for OutputPipes {
        /// What the script has left running would die of its next write to a closed pipe.
        fn drop(&mut self) {
            for (_, mut pipe) in self.0.drain(..) {
                thread::spawn(move || io::copy(&mut pipe, &mut io::sink()));
            }
        }
    }
}

#[cfg(not(unix))]
mod threaded {
    use std::io::Read;
    use std::process::Child;
    use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
    use std::thread;
    use std::time::Duration;

    use super::{CHUNK_BYTES, OutputStream, PipeNews};

    /// The channel is disconnected when both pipes are closed.
    pub struct OutputPipes(Receiver<PipeNews>);

    impl OutputPipes {
        pub fn of(child: &mut Child) -> Self {
            let (sender, news) = mpsc::sync_channel(1);
            if let Some(pipe) = child.stdout.take() {
                let sender = sender.clone();
                thread::spawn(move || forward(pipe, OutputStream::Stdout, &sender));
            }
            if let Some(pipe) = child.stderr.take() {
                thread::spawn(move || forward(pipe, OutputStream::Stderr, &sender));
            }
            Self(news)
        }

        pub fn next(&mut self, longest_wait: Duration) -> PipeNews {
            match self.0.recv_timeout(longest_wait) {
                Ok(news) => news,
                Err(RecvTimeoutError::Timeout) => PipeNews::Quiet,
                Err(RecvTimeoutError::Disconnected) => PipeNews::BothClosed,
            }
        }
    }

    fn forward(mut pipe: impl Read, stream: OutputStream, sender: &SyncSender<PipeNews>) {
        let mut buffer = [0; CHUNK_BYTES];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            let printed = PipeNews::Printed(stream, buffer[..length].to_vec());
            if sender.send(printed).is_err() {
                return;
            }
        }
    }
}
