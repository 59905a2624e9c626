//! The rows that go with an event's own: the model's text before it, and its hooks' runs after it.

use super::request::{HiddenRows, ShownRows, ViewRequest};
use super::row::{Row, RowPart};
use super::word_filter::{SEARCHED_PER_BATCH, WordFilter};
use crate::base::parallel;
use crate::replay::Recording;
use crate::transcript::Story;

/// The listed events' rows with their story rows, narrowed by the request's filter. A story row is
/// never listed without its event.
pub fn interleave(events: Vec<Row>, recording: &Recording, request: &ViewRequest) -> Vec<Row> {
    let filter = WordFilter::parse(&request.filter);
    if filter.is_none() {
        return rows_of(&events, None, recording, request);
    }
    let stretches = parallel::map_ranges(events.len(), SEARCHED_PER_BATCH, |stretch| {
        rows_of(&events[stretch], filter.as_ref(), recording, request)
    });
    stretches.concat()
}

fn rows_of(
    events: &[Row],
    filter: Option<&WordFilter>,
    recording: &Recording,
    request: &ViewRequest,
) -> Vec<Row> {
    let story = &recording.session.story;
    let mut rows = Vec::new();
    if filter.is_none() && request.shown == ShownRows::All {
        // One more is for a heading.
        rows.reserve_exact(events.len() + story.texts.len() + story.hook_runs.len() + 1);
    }

    let mut story = StoryCursor::at(story, events.first().map_or(0, |event| event.step));
    for &event in events {
        let start = rows.len();
        match &request.shown {
            ShownRows::All => story.add_rows(event, request.hidden, &mut rows),
            ShownRows::HookRuns(_, keys) => {
                story.add_rows(event, HiddenRows::MODEL_TEXT, &mut rows);
                keep_from(&mut rows, start, |row| {
                    let run = row.hook_run(recording);
                    run.is_some_and(|run| keys.contains(&run.key))
                });
            }
            _ => rows.push(event),
        }

        match filter {
            Some(filter) if filter.is_inverted && !filter.admits_row(recording, &event) => {
                rows.truncate(start);
            }
            Some(filter) if rows.len() > start => {
                keep_from(&mut rows, start, |row| filter.admits_row(recording, row));
            }
            _ => {}
        }
    }
    rows
}

/// Of one event's rows, which begin at `start`, keeps the wanted ones and with them the event's own.
fn keep_from(rows: &mut Vec<Row>, start: usize, is_wanted: impl Fn(&Row) -> bool) {
    let mut is_any_wanted = false;
    for row in rows.split_off(start) {
        let wanted = is_wanted(&row);
        is_any_wanted |= wanted;
        if wanted || row.part == RowPart::Event {
            rows.push(row);
        }
    }
    if !is_any_wanted {
        rows.truncate(start);
    }
}

/// How many rows these events have when nothing narrows them.
pub fn count(events: &[Row], story: &Story, hidden: HiddenRows) -> usize {
    let mut cursor = StoryCursor::at(story, 0);
    let mut rows = Vec::new();
    let mut count = 0;
    for event in events {
        rows.clear();
        cursor.add_rows(*event, hidden, &mut rows);
        count += rows.len();
    }
    count
}

/// Goes through a story in step with its events, which saves a search for each of them.
struct StoryCursor<'a> {
    story: &'a Story,
    next_text: usize,
    next_run: usize,
}

impl<'a> StoryCursor<'a> {
    fn at(story: &'a Story, step: u32) -> Self {
        Self {
            story,
            next_text: story.texts.partition_point(|text| text.step < step),
            next_run: story.runs_on(step).start,
        }
    }

    fn add_rows(&mut self, event: Row, hidden: HiddenRows, rows: &mut Vec<Row>) {
        while let Some(text) = self.story.texts.get(self.next_text)
            && text.step <= event.step
        {
            if text.step == event.step && !hidden.model_text {
                rows.push(event.with_part(RowPart::ModelText));
            }
            self.next_text += 1;
        }

        rows.push(event);

        while let Some(run) = self.story.hook_runs.get(self.next_run)
            && run.step <= Some(event.step)
        {
            if run.step == Some(event.step) && !hidden.hook_runs {
                rows.push(event.with_part(RowPart::HookRun(self.next_run as u32)));
            }
            self.next_run += 1;
        }
    }
}
