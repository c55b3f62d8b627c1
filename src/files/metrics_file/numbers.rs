//! Numbers as spreadsheets spell them: `0,25`, `16.000.000`, `16 000 000`, `1,6E+07`, `25%`.

/// Counts up to this are exact as `f64`, and no run gets further.
const LARGEST_COUNT: f64 = (1u64 << 53) as f64;

/// What stands before the fraction, throughout one file. The other mark may group thousands.
#[derive(Clone, Copy)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

impl DecimalMark {
    /// The mark with which more of `cells` are numbers. `1,234` reads both ways, but `0,003` does not.
    pub fn of<'a>(cells: impl Iterator<Item = &'a [u8]> + Clone) -> Self {
        let readable = |mark: Self| cells.clone().filter(|cell| mark.real(cell).is_some()).count();
        if readable(Self::Comma) > readable(Self::Point) { Self::Comma } else { Self::Point }
    }

    pub fn count(self, cell: &[u8]) -> Option<u64> {
        let number: f64 = self.plain(cell)?.parse().ok()?;
        (number.fract() == 0.0 && (0.0..LARGEST_COUNT).contains(&number)).then_some(number as u64)
    }

    pub fn real(self, cell: &[u8]) -> Option<f32> {
        self.plain(cell)?.parse().ok().filter(|number: &f32| number.is_finite())
    }

    /// `cell` as Rust spells it.
    fn plain(self, cell: &[u8]) -> Option<String> {
        let (decimal, grouping) = match self {
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        let text = String::from_utf8_lossy(cell).replace('−', "-");
        let (text, scale) = text.strip_suffix('%').map_or((&text[..], ""), |text| (text.trim_end(), "e-2"));
        let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
        // A no-break space from an old code page has become the replacement character.
        let is_separator = |letter: char| letter.is_whitespace() || [grouping, '\'', '’', '\u{fffd}'].contains(&letter);
        let groups: Vec<_> = whole.split(is_separator).collect();
        let could_lead = |group: &str| matches!(group.trim_start_matches('-').as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() < 3);
        if groups.len() > 1 && !(could_lead(groups[0]) && groups[1..].iter().all(|group| group.len() == 3)) {
            return None;
        }
        let point = if fraction.is_empty() { "" } else { "." };
        Some(format!("{}{point}{fraction}{scale}", groups.concat()))
    }
}
