//! A terminal's screen as a picture, drawn by `resvg`.

use std::fmt::{self, Write as _};
use std::fs::{self, File};
use std::io::Cursor;
use std::mem;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use vt100::{Cell, Color, Screen};

/// A cell of DejaVu Sans Mono at 20 pixels.
const CELL_WIDTH: usize = 12;
const CELL_HEIGHT: usize = 23;
const BASELINE: usize = 18;
const UNDERLINE: usize = BASELINE + 3;
const MARGIN: usize = CELL_WIDTH;
/// The colours of the dark theme.
const BACKGROUND: &str = "#14171f";
const FOREGROUND: &str = "#d5dae5";
/// The effort of choosing a frame's 256 colours, from 1 (best) to 30 (fastest).
const GIF_SPEED: i32 = 3;

pub struct AnimationFrame {
    pub png: Vec<u8>,
    /// How long it is shown.
    pub centiseconds: u16,
}

/// Writes the screen as a PNG.
pub fn write_still(screen: &Screen, path: &Path) -> Result<()> {
    let source = tempfile::NamedTempFile::new()?;
    fs::write(&source, svg(screen)?)?;

    let status = Command::new("resvg")
        .args(["--background", BACKGROUND])
        .arg(source.path())
        .arg(path)
        .status()
        .context("screenshots need resvg")?;
    ensure!(status.success(), "resvg failed");
    Ok(())
}

/// Writes the frames as a GIF that loops.
pub fn write_animation(frames: &[AnimationFrame], path: &Path) -> Result<()> {
    let frames = frames.iter().map(gif_frame).collect::<Result<Vec<_>>>()?;
    let first = &frames[0];

    let mut encoder = gif::Encoder::new(File::create(path)?, first.width, first.height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    for frame in &frames {
        encoder.write_frame(frame)?;
    }
    Ok(())
}

fn gif_frame(frame: &AnimationFrame) -> Result<gif::Frame<'static>> {
    let mut reader = png::Decoder::new(Cursor::new(&frame.png)).read_info()?;
    let mut pixels = vec![0; reader.output_buffer_size().context("too large")?];
    let info = reader.next_frame(&mut pixels)?;

    let width = info.width.try_into()?;
    let height = info.height.try_into()?;
    Ok(gif::Frame {
        delay: frame.centiseconds,
        ..gif::Frame::from_rgba_speed(width, height, &mut pixels, GIF_SPEED)
    })
}

fn svg(screen: &Screen) -> Result<String> {
    let rows = screen.size().0.get();
    let columns = screen.size().1.get();

    // The backgrounds all come first, so that none covers a glyph that reaches out of its cell.
    let mut backgrounds = String::new();
    let mut texts = String::new();
    for row in 0..rows {
        for column in 0..columns {
            let cell = PaintedCell::at(screen, row, column)?;
            cell.write_background(&mut backgrounds)?;
            cell.write_text(&mut texts)?;
        }
    }

    let width = usize::from(columns) * CELL_WIDTH + 2 * MARGIN;
    let height = usize::from(rows) * CELL_HEIGHT + 2 * MARGIN;
    Ok(format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
         font-family='DejaVu Sans Mono' font-size='20'>\
         <g transform='translate({MARGIN} {MARGIN})'>{backgrounds}{texts}</g></svg>"
    ))
}

/// A cell of the screen, with its corner in pixels and its colours as SVG spells them.
struct PaintedCell<'a> {
    cell: &'a Cell,
    x: usize,
    y: usize,
    ink: String,
    paper: String,
}

impl<'a> PaintedCell<'a> {
    fn at(screen: &'a Screen, row: u16, column: u16) -> Result<Self> {
        let cell = screen.cell(row, column).context("no such cell")?;
        let mut ink = svg_colour(cell.fgcolor(), FOREGROUND);
        let mut paper = svg_colour(cell.bgcolor(), BACKGROUND);
        let has_cursor = !screen.hide_cursor() && screen.cursor_position() == (row, column);
        if cell.inverse() || has_cursor {
            mem::swap(&mut ink, &mut paper);
        }

        Ok(Self {
            cell,
            x: usize::from(column) * CELL_WIDTH,
            y: usize::from(row) * CELL_HEIGHT,
            ink,
            paper,
        })
    }

    fn write_background(&self, svg: &mut String) -> fmt::Result {
        let Self { x, y, paper, .. } = self;
        write!(
            svg,
            "<rect x='{x}' y='{y}' width='{CELL_WIDTH}' height='{CELL_HEIGHT}' fill='{paper}'/>"
        )
    }

    fn write_text(&self, svg: &mut String) -> fmt::Result {
        let Self { cell, x, ink, .. } = self;
        if cell.underline() {
            let y = self.y + UNDERLINE;
            write!(
                svg,
                "<rect x='{x}' y='{y}' width='{CELL_WIDTH}' height='1' fill='{ink}'/>"
            )?;
        }

        let y = self.y + BASELINE;
        let weight = if cell.bold() { "bold" } else { "normal" };
        let text = cell
            .contents()
            .trim()
            .replace('&', "&amp;")
            .replace('<', "&lt;");
        write!(
            svg,
            "<text x='{x}' y='{y}' fill='{ink}' font-weight='{weight}'>{text}</text>"
        )
    }
}

/// The dark theme gives every colour as RGB, so any other is the terminal's default.
fn svg_colour(colour: Color, default: &str) -> String {
    match colour {
        Color::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}"),
        _ => default.into(),
    }
}
