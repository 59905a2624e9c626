//! A bar chart of how often a rule fires at each context depth.

use crate::base::words::{self, count, number};
use crate::report::{Line, Role};
use crate::review::drift::{BANDS, Drift, ENOUGH};
use crate::rule::Rule;
use crate::styled;

const BAR_CELLS: usize = 20;
/// A full bar stands for at least this share, so that a chart with no firing has a scale too.
const SMALLEST_SCALE: f64 = 0.001;

/// A chart of the share of events that the rule fires on. A rule with a follow-up gets a second
/// one, of the share of its firings that the agent followed up unasked.
pub fn drift(rule: &Rule, drift: &Drift) -> Vec<Line> {
    let mut lines = vec![styled!(Strong => &rule.id, Muted => ": firings by context depth")];

    // Firings are rare, so the highest share fills its bar, or else no bar could be seen.
    let bars = firing_bars(drift);
    let scale = bars
        .iter()
        .filter_map(DriftBar::share)
        .fold(SMALLEST_SCALE, f64::max);
    lines.extend(bars.iter().map(|bar| bar.line(scale, Role::Block)));

    if !rule.follow_up.is_empty() {
        let heading = "  of those, how often the agent did the follow-up by itself in that turn";
        lines.push(styled!(Muted => heading));
        for bar in follow_up_bars(drift) {
            lines.push(bar.line(1.0, Role::Good));
        }
    }

    // A trend needs two bands with enough firings each.
    let firings: usize = bars.iter().map(|bar| bar.part).sum();
    if firings < 2 * ENOUGH {
        let firings = count(firings, "firing");
        lines.push(styled!(Warn => format!("  {firings}: too few to show a trend")));
    }
    lines
}

fn firing_bars(drift: &Drift) -> Vec<DriftBar> {
    let bands = drift.0.iter().enumerate();
    bands
        .map(|(index, band)| DriftBar::new(index, band.firings, band.asked))
        .filter(|bar| bar.whole > 0)
        .collect()
}

fn follow_up_bars(drift: &Drift) -> Vec<DriftBar> {
    let bands = drift.0.iter().enumerate();
    bands
        .map(|(index, band)| DriftBar::new(index, band.followed, band.firings))
        .filter(|bar| bar.whole > 0)
        .collect()
}

/// One row of a chart: `part` of `whole` events, in one band of depth.
struct DriftBar {
    /// An index into `BANDS`.
    band: usize,
    part: usize,
    whole: usize,
}

impl DriftBar {
    fn new(band: usize, part: usize, whole: usize) -> Self {
        Self { band, part, whole }
    }

    /// `None` if there are too few events for a share to mean anything.
    fn share(&self) -> Option<f64> {
        (self.whole >= ENOUGH).then(|| self.part as f64 / self.whole as f64)
    }

    /// `25k-50k`, or `200k+` for the last band.
    fn depths(&self) -> String {
        let start = words::tokens(BANDS[self.band]);
        match BANDS.get(self.band + 1) {
            Some(&end) => format!("{start}-{}", words::tokens(end)),
            None => format!("{start}+"),
        }
    }

    /// `scale` is the share that fills the bar.
    fn line(&self, scale: f64, role: Role) -> Line {
        let share = self.share();
        // Rounding up keeps a rare firing from looking like none.
        let cells = share.map_or(0, |share| {
            (share / scale * BAR_CELLS as f64).ceil() as usize
        });
        let figure = match share {
            Some(share) => format!("{:.1}%", 100.0 * share),
            None => "too few".into(),
        };

        styled!(
            Muted => format!("  {:>10} ", self.depths()),
            role => "█".repeat(cells),
            Border => "·".repeat(BAR_CELLS.saturating_sub(cells)),
            Strong => format!(" {figure:>7}"),
            Muted => format!("  {} of {}", number(self.part), number(self.whole)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(band: usize, part: usize, whole: usize, expected: &str) {
        let line = DriftBar::new(band, part, whole).line(0.5, Role::Block);
        assert_eq!(line.plain().trim_start(), expected);
    }

    #[test]
    fn a_bar_shows_its_share_of_the_scale() {
        check(0, 0, 10, "0-25k ····················    0.0%  0 of 10");
        check(1, 1, 500, "25k-50k █···················    0.2%  1 of 500");
        check(1, 2, 8, "25k-50k ██████████··········   25.0%  2 of 8");
        check(6, 5, 10, "200k+ ████████████████████   50.0%  5 of 10");
        check(6, 2, 4, "200k+ ···················· too few  2 of 4");
    }
}
