//! What keys do. An action that cannot be done now fails with the reason, which the status line shows.

pub mod draft;
pub mod install;
pub mod navigate;
pub mod review;

use anyhow::{Context, Result, bail};

use super::App;
use super::entry::Subject;
use super::overlay::Overlay;
use super::view::Row;

impl App {
    fn selected_row(&self) -> Result<Row> {
        self.row().context("No row is selected.")
    }

    /// The rule in the editor, as long as its text is valid.
    fn valid_subject(&mut self) -> Result<Subject> {
        let entry = self.entry_mut()?;
        if let Some(problem) = &entry.problem {
            bail!("Correct the rule first: {}", problem.sentence());
        }
        let obstacle = entry
            .hook
            .as_ref()
            .and_then(|hook| hook.obstacle())
            .unwrap_or_default();
        entry
            .subject
            .clone()
            .with_context(|| format!("This hook is not replayed: {obstacle}."))
    }

    /// Works an overlay out behind the screen. Esc gives up on it.
    fn open_later(
        &mut self,
        task: &'static str,
        work: impl FnOnce() -> Result<Overlay> + Send + 'static,
    ) -> Result<()> {
        self.task = Some(task);
        self.workers
            .task
            .run(&self.post, work, move |app, overlay| {
                if app.task.take_if(|waiting| *waiting == task).is_some() {
                    app.attempt(|app| overlay.map(|overlay| app.overlay = Some(overlay)));
                    std::mem::take(&mut app.held)
                        .into_iter()
                        .for_each(|event| app.handle(event));
                }
            });
        Ok(())
    }
}
