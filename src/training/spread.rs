//! The median and the range of some numbers.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Spread {
    pub lowest: f64,
    pub median: f64,
    pub highest: f64,
}

impl Spread {
    /// None of no numbers.
    pub fn of(numbers: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut numbers: Vec<f64> = numbers.into_iter().collect();
        numbers.sort_by(f64::total_cmp);
        let last = numbers.len().checked_sub(1)?;
        let median = numbers[last / 2].midpoint(numbers[last.div_ceil(2)]);
        Some(Self { lowest: numbers[0], median, highest: numbers[last] })
    }
}
