//! Inputs of a given size, made from a folder of transcripts, and the rules to run on them.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use crate::scratch::Scratch;

/// Twenty rules of the kinds that people write: ten `runs`, five globs and five regexes.
const CONDITIONS: [&str; 20] = [
    "when.runs = 'go build'\nunless.args = './...'",
    "when.runs = 'git push --force|-f'",
    "when.runs = 'git reset --hard'",
    "when.runs = 'rm -r|-R -f'\nunless.deletes = '//tmp/**'",
    "when.runs = 'npm|pnpm publish'",
    "when.runs = 'pip install'\nunless.via = 'uv run'",
    "when.runs = 'docker build'",
    "when.runs = 'git commit --no-verify|-n'",
    "when.runs = 'terraform apply|destroy'",
    "when.runs = 'kubectl delete'",
    "when.writes = '.env.production'",
    "when.writes = ['package-lock.json', 'Cargo.lock']",
    "when.writes = 'locales/en.json'",
    "when.writes = '*.pb.go'",
    "when.reads = '~/.ssh/**'",
    r"when.command = '\bgit\s+stash'",
    r"when.command = 'curl\s.*\|\s*(ba)?sh'",
    r"when.command = '(?i)drop\s+(table|database)'",
    r"when.command = 'chmod\s+(-R\s+)?777'",
    r"when.command = '--password[= ]\S+'",
];

pub fn add_mixed_rules(scratch: &Scratch) {
    for (index, conditions) in CONDITIONS.iter().enumerate() {
        scratch.rule(
            &format!("rule-{index:02}"),
            &format!("on = 'PreToolUse'\naction = 'block'\nmessage = 'No.'\n{conditions}\n"),
        );
    }
}

pub struct Corpus {
    source: PathBuf,
    files: Vec<PathBuf>,
    pub bytes: u64,
}

impl Corpus {
    pub fn new(source: &Path) -> Result<Self> {
        let files: Vec<_> = WalkDir::new(source)
            .sort_by_file_name()
            .into_iter()
            .flatten()
            .map(|entry| entry.into_path())
            .collect();
        let files: Vec<_> = files
            .into_iter()
            .filter(|path| path.extension().is_some_and(|end| end == "jsonl"))
            .collect();
        let bytes = files
            .iter()
            .flat_map(|path| path.metadata())
            .map(|file| file.len())
            .sum();
        anyhow::ensure!(bytes > 0, "{} has no transcripts", source.display());
        Ok(Self {
            source: source.into(),
            files,
            bytes,
        })
    }

    /// The file with ids that no other copy has.
    fn fresh(file: &Path, copy: u64) -> Result<String> {
        let keys = ["\"toolu_", "\"uuid\":\"", "\"parentUuid\":\"", "\"msg_"];
        Ok(keys.iter().fold(fs::read_to_string(file)?, |text, key| {
            text.replace(key, &format!("{key}{copy}-"))
        }))
    }

    /// Adds copies to the folder until it holds about this many bytes.
    pub fn grow(&self, folder: &Path, bytes: u64) -> Result<()> {
        for copy in
            (0..bytes.div_ceil(self.bytes)).filter(|copy| !folder.join(copy.to_string()).exists())
        {
            for file in &self.files {
                let target = folder
                    .join(copy.to_string())
                    .join(file.strip_prefix(&self.source)?);
                target.parent().map(fs::create_dir_all).transpose()?;
                fs::write(target, Self::fresh(file, copy)?)?;
            }
        }
        Ok(())
    }

    /// Writes one session of about this many bytes.
    pub fn one_session(&self, path: &Path, bytes: u64) -> Result<()> {
        let mut out = File::create(path)?;
        for copy in 0..bytes.div_ceil(self.bytes) {
            self.files
                .iter()
                .try_for_each(|file| anyhow::Ok(writeln!(out, "{}", Self::fresh(file, copy)?)?))?;
        }
        Ok(())
    }
}
