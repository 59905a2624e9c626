//! `shadow` and `doctor`, which look at the installation and change nothing.

use anyhow::Result;

use crate::cli::args::DoctorArgs;
use crate::cli::ending::Ending;
use crate::cli::output::{Output, OutputFormat};
use crate::cli::rows::{FindingRow, ShadowRow};
use crate::places::Places;
use crate::settings::doctor;
use crate::{live, report};

pub fn shadow(places: &Places, format: OutputFormat) -> Result<Ending> {
    let entries = live::shadow::read(places)?;

    let mut out = Output::new();
    match format {
        OutputFormat::Text => out.lines(&report::findings::shadow(&entries))?,
        OutputFormat::Json => {
            for entry in &entries {
                out.json(&ShadowRow::new(entry))?;
            }
        }
    }
    Ok(Ending::Fine)
}

pub fn doctor(places: &Places, args: &DoctorArgs) -> Result<Ending> {
    let findings = doctor::examine(args.settings.as_deref(), places)?;

    let mut out = Output::new();
    match args.output.format() {
        OutputFormat::Text => out.lines(&report::findings::doctor(&findings, places))?,
        OutputFormat::Json => {
            for finding in &findings {
                out.json(&FindingRow::new(finding))?;
            }
        }
    }
    Ok(Ending::findings_if(!findings.is_empty()))
}
