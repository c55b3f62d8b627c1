//! Sums up several runs' curves, whose rows fall at different moments, as one line in a band.

use crate::files::metrics_file::Row;
use crate::settings::Counter;
use crate::training::Spread;

/// How many moments a band is sampled at, at most.
const SLICES: usize = 160;

type Point = (f64, f64);

/// The runs' heights at one moment.
pub struct Slice {
    pub at: f64,
    pub lowest: f64,
    pub median: f64,
    pub highest: f64,
}

pub struct Band {
    pub slices: Vec<Slice>,
}

impl Band {
    pub fn of(runs: &[&[Row]], against: Counter) -> Self {
        let curves: Vec<Vec<Point>> = runs.iter().map(|rows| curve(rows, against)).collect();
        let moments = || curves.iter().flatten().map(|&(at, _)| at);
        let (start, end) = (moments().fold(f64::MAX, f64::min), moments().fold(f64::MIN, f64::max));
        let gap = (end - start) / (SLICES - 1) as f64;
        let slice = |number: usize| {
            let at = start + gap * number as f64;
            let Spread { lowest, median, highest } =
                Spread::of(curves.iter().filter_map(|curve| height(curve, at, gap)))?;
            Some(Slice { at, lowest, median, highest })
        };
        Self { slices: (0..if end > start { SLICES } else { 1 }).filter_map(slice).collect() }
    }

    /// Along the top, and back along the bottom.
    pub fn outline(&self) -> Vec<Point> {
        let top = self.slices.iter().map(|slice| (slice.at, slice.highest));
        top.chain(self.slices.iter().rev().map(|slice| (slice.at, slice.lowest))).collect()
    }
}

/// Rows that the first release wrote have no strength, and are drawn by their mean.
fn curve(rows: &[Row], against: Counter) -> Vec<Point> {
    let first_strength = rows.iter().position(|row| row.strength.is_some()).unwrap_or(rows.len());
    let point = |(number, row): (usize, &Row)| {
        let height = if number < first_strength { row.mean } else { row.strength };
        let at = if against == Counter::Games { row.games } else { row.steps };
        Some((at as f64, f64::from(height.filter(|height| height.is_finite())?)))
    };
    let mut points: Vec<Point> = rows.iter().enumerate().filter_map(point).collect();
    points.sort_by(|one, other| one.0.total_cmp(&other.0));
    points
}

/// The mean of the points in a slice `width` wide or, if it has none, the line between its neighbours.
/// None beyond the curve's ends.
fn height(curve: &[Point], at: f64, width: f64) -> Option<f64> {
    let first = curve.partition_point(|&(x, _)| x < at - width / 2.0);
    let end = curve.partition_point(|&(x, _)| x <= at + width / 2.0);
    if first < end {
        return Some(curve[first..end].iter().map(|&(_, y)| y).sum::<f64>() / (end - first) as f64);
    }
    let ((x0, y0), (x1, y1)) = (curve.get(first.checked_sub(1)?)?, curve.get(first)?);
    Some(y0 + (y1 - y0) * (at - x0) / (x1 - x0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ramp(steps: &[u64], slope: f32) -> Vec<Row> {
        steps.iter().map(|&steps| Row { steps, strength: Some(slope * steps as f32), ..Row::default() }).collect()
    }

    #[test]
    fn runs_with_rows_at_other_moments_give_their_median_and_range() {
        let runs = [ramp(&[0, 1590], 1.0), ramp(&[0, 700, 1590], 2.0), ramp(&[0, 300, 1000], 7.0)];
        let band = Band::of(&runs.each_ref().map(Vec::as_slice), Counter::Steps);
        let figures = |slice: &Slice| [slice.at, slice.lowest, slice.median, slice.highest].map(f64::round);
        assert_eq!(figures(&band.slices[50]), [500.0, 500.0, 1000.0, 3500.0]);
        // The third run has ended by now.
        assert_eq!(figures(&band.slices[120]), [1200.0, 1200.0, 1800.0, 2400.0]);
    }

    #[test]
    fn rows_from_before_there_was_a_strength_are_drawn_by_their_mean() {
        let row = |games, strength| Row { games, mean: Some(1.0), strength, ..Row::default() };
        assert_eq!(curve(&[row(1, None), row(2, Some(5.0)), row(3, None)], Counter::Games), [(1.0, 1.0), (2.0, 5.0)]);
    }
}
