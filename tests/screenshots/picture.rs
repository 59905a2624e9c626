//! A terminal's screen as a picture, drawn by `resvg`.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use vt100::{Color, Screen};

/// A cell of DejaVu Sans Mono at 20 pixels.
const WIDTH: usize = 12;
const HEIGHT: usize = 23;
const BASELINE: usize = 18;
/// Those of the dark theme.
const BACKGROUND: &str = "#14171f";
const PLAIN: &str = "#d5dae5";

fn colour(colour: Color, default: &str) -> String {
    match colour {
        Color::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}"),
        _ => default.into(),
    }
}

fn svg(screen: &Screen) -> Result<String> {
    let (rows, columns) = (screen.size().0.get(), screen.size().1.get());
    let (mut backgrounds, mut texts) = (String::new(), String::new());
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let cell = screen.cell(row, column).context("no such cell")?;
        let (x, y) = (usize::from(column) * WIDTH, usize::from(row) * HEIGHT);
        let colours = (
            colour(cell.fgcolor(), PLAIN),
            colour(cell.bgcolor(), BACKGROUND),
        );
        let has_cursor = !screen.hide_cursor() && screen.cursor_position() == (row, column);
        let (ink, paper) = if cell.inverse() || has_cursor {
            (colours.1, colours.0)
        } else {
            colours
        };
        write!(
            backgrounds,
            "<rect x='{x}' y='{y}' width='{WIDTH}' height='{HEIGHT}' fill='{paper}'/>"
        )?;
        if cell.underline() {
            write!(
                texts,
                "<rect x='{x}' y='{}' width='{WIDTH}' height='1' fill='{ink}'/>",
                y + BASELINE + 3
            )?;
        }
        let text = cell
            .contents()
            .trim()
            .replace('&', "&amp;")
            .replace('<', "&lt;");
        let weight = if cell.bold() { "bold" } else { "normal" };
        write!(
            texts,
            "<text x='{x}' y='{}' fill='{ink}' font-weight='{weight}'>{text}</text>",
            y + BASELINE
        )?;
    }
    let (width, height) = (
        (usize::from(columns) + 2) * WIDTH,
        usize::from(rows) * HEIGHT + 2 * WIDTH,
    );
    Ok(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='DejaVu Sans Mono' \
         font-size='20'><g transform='translate({WIDTH} {WIDTH})'>{backgrounds}{texts}</g></svg>"
    ))
}

pub fn still(screen: &Screen, path: &Path) -> Result<()> {
    let source = tempfile::NamedTempFile::new()?;
    fs::write(&source, svg(screen)?)?;
    let status = Command::new("resvg")
        .args(["--background", BACKGROUND])
        .arg(source.path())
        .arg(path)
        .status();
    ensure!(
        status.context("screenshots need resvg")?.success(),
        "resvg failed"
    );
    Ok(())
}

/// Joins PNGs, each shown for its hundredths of a second.
pub fn animation(frames: &[(Vec<u8>, u16)], path: &Path) -> Result<()> {
    let decoded = |(png, delay): &(Vec<u8>, u16)| -> Result<gif::Frame> {
        let mut reader = png::Decoder::new(Cursor::new(png)).read_info()?;
        let mut pixels = vec![0; reader.output_buffer_size().context("too large")?];
        let info = reader.next_frame(&mut pixels)?;
        let frame = gif::Frame::from_rgba_speed(
            info.width.try_into()?,
            info.height.try_into()?,
            &mut pixels,
            3,
        );
        Ok(gif::Frame {
            delay: *delay,
            ..frame
        })
    };
    let frames = frames.iter().map(decoded).collect::<Result<Vec<_>>>()?;
    let mut encoder =
        gif::Encoder::new(File::create(path)?, frames[0].width, frames[0].height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    Ok(frames
        .iter()
        .try_for_each(|frame| encoder.write_frame(frame))?)
}
