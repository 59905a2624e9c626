//! Today's project, seen through the paths of a recording.

use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::{files, path};
use crate::facts::Project;
use crate::protocol::Handler;
use crate::script::Sandbox;

const MAX_BYTES: u64 = 8 << 20;
/// How much of a file tells its line endings.
const SAMPLE_BYTES: u64 = 4096;

pub struct TodaysFiles<'a> {
    recorded: &'a Project,
    sandbox: &'a Sandbox,
    handler: &'a Handler,
    /// The script, and what it loads from beside it.
    of_hook: OnceCell<Vec<PathBuf>>,
}

impl<'a> TodaysFiles<'a> {
    pub fn new(recorded: &'a Project, sandbox: &'a Sandbox, handler: &'a Handler) -> Self {
        Self {
            recorded,
            sandbox,
            handler,
            of_hook: OnceCell::new(),
        }
    }

    /// A session may have written the very hook that is replayed. What runs must be today's, which
    /// the user agreed to.
    pub fn belongs_to_hook(&self, recorded: &str) -> bool {
        let name = path::name(recorded);
        self.of_hook().iter().any(|file| {
            file.ends_with(name)
                && (self.place(recorded).as_ref() == Some(file)
                    || Path::new(recorded).canonicalize().ok().as_ref() == Some(file))
        })
    }

    fn of_hook(&self) -> &[PathBuf] {
        self.of_hook
            .get_or_init(|| self.sandbox.files_of(self.handler))
    }

    /// The hook's command, and the text of its files.
    pub fn hook_code(&self) -> String {
        let mut code = self.handler.line();
        for file in self.of_hook() {
            code.push('\n');
            code.extend(files::read(file).ok().flatten());
        }
        code
    }

    pub fn is_folder(&self, recorded: &str) -> bool {
        self.place(recorded).is_some_and(|place| place.is_dir())
    }

    pub fn exists(&self, recorded: &str) -> bool {
        self.place(recorded).is_some() || Path::new(recorded).exists()
    }

    pub fn text(&self, recorded: &str) -> Option<String> {
        String::from_utf8(self.start_of(recorded, MAX_BYTES)?).ok()
    }

    pub fn has_crlf(&self, recorded: &str) -> bool {
        let start = self.start_of(recorded, SAMPLE_BYTES).unwrap_or_default();
        let start = String::from_utf8_lossy(&start);
        2 * start.matches("\r\n").count() > start.matches('\n').count()
    }

    fn start_of(&self, recorded: &str, bytes: u64) -> Option<Vec<u8>> {
        // What lies outside the project may be hidden from scripts, so no link is followed there.
        let place = self.place(recorded)?;
        if !place.starts_with(self.sandbox.project().canonicalize().ok()?) || !place.is_file() {
            return None;
        }
        let mut start = Vec::new();
        File::open(place)
            .ok()?
            .take(bytes)
            .read_to_end(&mut start)
            .ok()?;
        Some(start)
    }

    fn place(&self, recorded: &str) -> Option<PathBuf> {
        let inside = self.recorded.inside(recorded)?;
        self.sandbox.project().join(inside).canonicalize().ok()
    }
}
