//! A run's `metrics.csv`: written plainly, and read back even after a spreadsheet has saved it.

mod numbers;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use csv::ByteRecord;
use encoding_rs::{Encoding, UTF_8};

use numbers::DecimalMark;

/// The headings of [`Row`]'s fields, in order.
const COLUMNS: [&str; 12] = [
    "steps",
    "games",
    "updates",
    "score",
    "mean",
    "evaluation",
    "loss",
    "exploration",
    "learning_rate",
    "changed",
    "strength",
    "total_reward",
];

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// One moment of a run. Its steps are always more than the row before has.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Row {
    pub steps: u64,
    pub games: u64,
    pub updates: u64,
    /// The score of a game that ended at this moment.
    pub score: Option<u32>,
    /// The running mean of finished games.
    pub mean: Option<f32>,
    /// The greedy mean of the weights of this moment.
    pub evaluation: Option<f32>,
    pub loss: Option<f32>,
    pub exploration: f32,
    pub learning_rate: f32,
    /// The names of the settings that were changed since the row before, with spaces between.
    pub changed: String,
    /// How well the agent plays at this moment, counting the games that are still running.
    pub strength: Option<f32>,
    /// The sum of the rewards of a game that ended at this moment.
    pub total_reward: Option<f32>,
}

impl Row {
    fn cells(&self) -> [String; COLUMNS.len()] {
        let real = |number: Option<f32>| number.map(|number| format!("{number:?}")).unwrap_or_default();
        [
            self.steps.to_string(),
            self.games.to_string(),
            self.updates.to_string(),
            self.score.map(|score| score.to_string()).unwrap_or_default(),
            real(self.mean),
            real(self.evaluation),
            real(self.loss),
            real(Some(self.exploration)),
            real(Some(self.learning_rate)),
            self.changed.clone(),
            real(self.strength),
            real(self.total_reward),
        ]
    }
}

/// The columns that someone added. Their text stays in whatever encoding it came in.
#[derive(Clone, Default)]
pub(crate) struct Additions {
    headings: ByteRecord,
    by_steps: BTreeMap<u64, ByteRecord>,
    /// Without the byte-order mark that the file had, Excel would garble their text.
    is_marked: bool,
}

/// What a file holds.
pub(crate) struct Sheet {
    pub rows: Vec<Row>,
    pub additions: Additions,
    /// False if the file has anything that [`write`] would not carry, such as a title or a row of totals.
    pub is_whole: bool,
}

/// The file for `rows`, with the added columns after ours.
pub(crate) fn write(rows: &[Row], additions: &Additions) -> Result<Vec<u8>> {
    let start = if additions.is_marked { BYTE_ORDER_MARK } else { &[] };
    let mut file = csv::Writer::from_writer(start.to_vec());
    file.write_record(COLUMNS.map(str::as_bytes).into_iter().chain(&additions.headings))?;
    let blanks: ByteRecord = additions.headings.iter().map(|_| "").collect();
    for row in rows {
        let added = additions.by_steps.get(&row.steps).unwrap_or(&blanks);
        file.write_record(row.cells().iter().map(String::as_bytes).chain(added))?;
    }
    Ok(file.into_inner()?)
}

/// Reads the rows under the heading `steps`, and sorts them.
pub(crate) fn read(bytes: &[u8]) -> Result<Sheet> {
    let mut sheet = Sheet { rows: Vec::new(), additions: Additions::default(), is_whole: true };
    let text = without_mark(bytes);
    if text.trim_ascii().is_empty() {
        return Ok(sheet);
    }
    let table = b",;\t|".iter().find_map(|&delimiter| Table::split(&text, delimiter));
    let table = table.context("it has no column headed `steps`")?;
    let added = table.added_columns();
    let added_cells = |line: &ByteRecord| added.iter().map(|&column| line.get(column).unwrap_or_default()).collect();
    sheet.additions.headings = added_cells(&table.headings);
    sheet.additions.is_marked = !added.is_empty() && Encoding::for_bom(bytes).is_some();
    sheet.is_whole = !table.has_title;

    let decimal_mark = table.decimal_mark();
    let mut rows = Vec::new();
    for line in &table.lines {
        let mut cells = Cells { table: &table, line, decimal_mark, are_all_read: true };
        let row = cells.row();
        sheet.is_whole &= row.is_some() && cells.are_all_read;
        rows.extend(row.map(|row| (row, added_cells(line))));
    }
    rows.sort_by_key(|(row, _)| (row.steps, row.games, row.updates));
    rows.dedup();
    for (mut row, added) in rows {
        // Steps that were rounded, as in 1.6E+07, may have become equal.
        if let Some(last) = sheet.rows.last().filter(|last| last.steps >= row.steps) {
            row.steps = last.steps + 1;
            sheet.is_whole = false;
        }
        if !added.as_slice().is_empty() {
            sheet.additions.by_steps.insert(row.steps, added);
        }
        sheet.rows.push(row);
    }
    Ok(sheet)
}

/// The text after a byte-order mark, with UTF-16 turned into UTF-8.
fn without_mark(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        Some((encoding, _)) if encoding != UTF_8 => encoding.decode(bytes).0.into_owned().into_bytes().into(),
        _ => bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).into(),
    }
}

/// A file cut into cells, less its empty lines.
struct Table {
    has_title: bool,
    headings: ByteRecord,
    /// Where each of our columns is, if it is there.
    places: BTreeMap<&'static str, usize>,
    lines: Vec<ByteRecord>,
}

impl Table {
    /// None if `delimiter` is not the file's.
    fn split(text: &[u8], delimiter: u8) -> Option<Self> {
        let reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text);
        let mut lines: Vec<_> = reader.into_byte_records().flatten().collect();
        lines.retain(|line| !line.as_slice().trim_ascii().is_empty());
        let place = |line: &ByteRecord, name: &str| {
            line.iter().position(|cell| cell.trim_ascii().eq_ignore_ascii_case(name.as_bytes()))
        };
        let top = lines.iter().position(|line| line.len() > 1 && place(line, "steps").is_some())?;
        let headings = lines.drain(..=top).next_back()?;
        let places = COLUMNS.into_iter().filter_map(|name| Some((name, place(&headings, name)?))).collect();
        Some(Self { has_title: top > 0, headings, places, lines })
    }

    /// The places of the columns that are not ours and not empty.
    fn added_columns(&self) -> Vec<usize> {
        let all_lines = || self.lines.iter().chain([&self.headings]);
        let is_ours = |column| self.places.values().any(|&place| place == column);
        let is_filled = |column| all_lines().any(|line| line.get(column).is_some_and(|cell| !cell.is_empty()));
        let width = all_lines().map(ByteRecord::len).max().unwrap_or_default();
        (0..width).filter(|&column| !is_ours(column) && is_filled(column)).collect()
    }

    fn cell<'a>(&self, line: &'a ByteRecord, column: &str) -> &'a [u8] {
        self.places.get(column).and_then(|&place| line.get(place)).unwrap_or_default().trim_ascii()
    }

    fn decimal_mark(&self) -> DecimalMark {
        let cells = self.lines.iter().flat_map(|line| COLUMNS.map(|column| self.cell(line, column)));
        DecimalMark::of(cells)
    }
}

/// Reads our columns in one line. A cell that makes no sense counts as empty.
struct Cells<'a> {
    table: &'a Table,
    line: &'a ByteRecord,
    decimal_mark: DecimalMark,
    are_all_read: bool,
}

impl Cells<'_> {
    /// None for a line without steps.
    fn row(&mut self) -> Option<Row> {
        Some(Row {
            steps: self.count("steps")?,
            games: self.count("games").unwrap_or_default(),
            updates: self.count("updates").unwrap_or_default(),
            score: self.count("score"),
            mean: self.real("mean"),
            evaluation: self.real("evaluation"),
            loss: self.real("loss"),
            exploration: self.real("exploration").unwrap_or_default(),
            learning_rate: self.real("learning_rate").unwrap_or_default(),
            changed: self.read("changed", |cell| String::from_utf8(cell.into()).ok()).unwrap_or_default(),
            strength: self.real("strength"),
            total_reward: self.real("total_reward"),
        })
    }

    fn count<T: TryFrom<u64>>(&mut self, column: &str) -> Option<T> {
        let mark = self.decimal_mark;
        self.read(column, |cell| mark.count(cell)?.try_into().ok())
    }

    fn real(&mut self, column: &str) -> Option<f32> {
        let mark = self.decimal_mark;
        self.read(column, |cell| mark.real(cell))
    }

    fn read<T>(&mut self, column: &str, parse: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
        let cell = self.table.cell(self.line, column);
        let value = parse(cell);
        self.are_all_read &= value.is_some() || cell.is_empty();
        value
    }
}
