//! Finds a program's row in one of the tables, without going through all of them.

use std::sync::OnceLock;

use foldhash::HashMap;

use crate::base::words::listed;

/// Rows that each name some programs, in a string with spaces between them.
pub struct ProgramTable<Row: 'static> {
    rows: &'static [Row],
    programs_of: fn(&Row) -> &'static str,
    /// The index of the first row that names each program.
    first_rows: OnceLock<HashMap<&'static str, usize>>,
}

impl<Row> ProgramTable<Row> {
    pub const fn new(rows: &'static [Row], programs_of: fn(&Row) -> &'static str) -> Self {
        Self {
            rows,
            programs_of,
            first_rows: OnceLock::new(),
        }
    }

    /// The first row that names the program.
    pub fn row(&self, program: &str) -> Option<&'static Row> {
        self.rows_from_first(program).first()
    }

    /// Every row that names the program.
    pub fn rows(&self, program: &str) -> impl Iterator<Item = &'static Row> {
        let rows = self.rows_from_first(program).iter();
        rows.filter(move |row| listed((self.programs_of)(row), program))
    }

    fn rows_from_first(&self, program: &str) -> &'static [Row] {
        let first_rows = self.first_rows.get_or_init(|| self.index());
        match first_rows.get(program) {
            Some(first) => &self.rows[*first..],
            None => &[],
        }
    }

    fn index(&self) -> HashMap<&'static str, usize> {
        let mut first_rows = HashMap::default();
        // Most rows name two or three programs.
        first_rows.reserve(3 * self.rows.len());
        for (index, row) in self.rows.iter().enumerate() {
            for program in (self.programs_of)(row).split_ascii_whitespace() {
                first_rows.entry(program).or_insert(index);
            }
        }
        first_rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_finds_its_own_rows_in_order() {
        let table = ProgramTable::new(&["go gofmt", "cargo", "deno go"], |row| row);
        assert_eq!(table.row("go"), Some(&"go gofmt"));
        assert_eq!(table.row("g"), None);
        assert_eq!(Vec::from_iter(table.rows("go")), [&"go gofmt", &"deno go"]);
    }
}
