//! Draws how runs learned, as an SVG picture: a line for each arm, in a band as wide as its seeds differ.

mod band;

use anyhow::{Result, ensure};
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use self::band::Band;
use crate::files::metrics_file::Row;
use crate::network::Measure;
use crate::settings::Counter;

/// That of a wide slide.
const SIZE: (u32, u32) = (1120, 630);
const MARGIN: u32 = 24;
const FONT: &str = "sans-serif";
const TEXT_SIZE: u32 = 24;
/// A generous guess: the viewer's font decides.
const LETTER_WIDTH: u32 = 11;
const LINE_HEIGHT: u32 = 30;
/// The length of the piece of line beside a name in the legend.
const SWATCH: u32 = 36;

/// Okabe and Ito's colours, which colour-blind readers can tell apart. Further arms repeat them, dashed.
const COLORS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Runs to draw, and what to call them.
pub(crate) struct Plot<'a> {
    pub title: String,
    /// What runs along the bottom.
    pub against: Counter,
    pub measure: Measure,
    pub arms: Vec<Curves<'a>>,
}

/// The rows of runs that differ only in their seeds.
pub(crate) struct Curves<'a> {
    pub name: String,
    pub runs: Vec<&'a [Row]>,
}

impl Plot<'_> {
    /// The text of the SVG file.
    pub fn to_svg(&self) -> Result<String> {
        let bands: Vec<Band> = self.arms.iter().map(|arm| Band::of(&arm.runs, self.against)).collect();
        ensure!(
            bands.iter().any(|band| !band.slices.is_empty()),
            "there is nothing to plot yet: no game has been scored"
        );
        let legend = self.legend_lines();
        let legend_height = LINE_HEIGHT * legend.len() as u32;
        let mut svg = String::new();
        {
            // A legend of many lines makes the picture taller, rather than squeezing the curves.
            let size = (SIZE.0, SIZE.1 + legend_height.saturating_sub(3 * LINE_HEIGHT));
            let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            page.fill(&WHITE)?;
            let page =
                page.margin(MARGIN, MARGIN / 2, MARGIN, MARGIN).titled(&printable(&self.heading()), (FONT, 30))?;
            let (top, rest) = page.margin(MARGIN / 2, 0, 0, 0).split_vertically(legend_height);
            self.draw_legend(&top, &legend)?;
            self.draw_chart(&rest, &bands)?;
            page.present()?;
        }
        Ok(svg)
    }

    fn draw_chart(&self, area: &Area, bands: &[Band]) -> Result<()> {
        let slices = || bands.iter().flat_map(|band| &band.slices);
        let end = slices().map(|slice| slice.at).fold(1.0, f64::max);
        let lowest = slices().map(|slice| slice.lowest).fold(f64::MAX, f64::min);
        let highest = slices().map(|slice| slice.highest).fold(f64::MIN, f64::max);
        let headroom = if highest > lowest { 0.04 * (highest - lowest) } else { 1.0 };
        let mut chart = ChartBuilder::on(area)
            .margin_top(MARGIN / 2)
            .margin_right(MARGIN)
            .x_label_area_size(64)
            .y_label_area_size(100)
            .build_cartesian_2d(0.0..end, lowest.min(0.0)..highest + headroom)?;
        chart
            .configure_mesh()
            .x_labels(8)
            .y_labels(8)
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .label_style((FONT, TEXT_SIZE))
            .x_label_formatter(&short)
            .y_label_formatter(&short)
            .x_desc(if self.against == Counter::Games { "games" } else { "steps" })
            .y_desc(self.height_label())
            .draw()?;

        for (band, color) in bands.iter().zip(COLORS.iter().cycle()) {
            chart.draw_series([Polygon::new(band.outline(), color.mix(0.16))])?;
        }
        for (number, band) in bands.iter().enumerate() {
            let (style, is_dashed) = line_style(number);
            let line = band.slices.iter().map(|slice| (slice.at, slice.median));
            match line.len() {
                1 => chart.draw_series(line.map(|point| Circle::new(point, 5, style.filled())))?,
                _ if is_dashed => chart.draw_series(DashedLineSeries::new(line, 12, 6, style))?,
                _ => chart.draw_series(LineSeries::new(line, style))?,
            };
        }
        Ok(())
    }

    fn heading(&self) -> String {
        match self.arms.iter().map(|arm| arm.runs.len()).max() {
            Some(seeds @ 2..) => format!("{}: median and range of {seeds} seeds", self.title),
            _ => self.title.clone(),
        }
    }

    fn height_label(&self) -> String {
        let mut rows = self.arms.iter().flat_map(|arm| &arm.runs).flat_map(|rows| *rows);
        match rows.any(|row| row.strength.is_some()) {
            true => format!("present {} in training", self.measure.name()),
            false => format!("mean {} of finished games", self.measure.name()),
        }
    }

    /// Each arm's number and how far along its line it stands, line by line.
    fn legend_lines(&self) -> Vec<Vec<(usize, u32)>> {
        let mut lines: Vec<Vec<_>> = Vec::new();
        let mut used = u32::MAX;
        for (number, arm) in self.arms.iter().enumerate() {
            let letters: u32 = arm.name.chars().map(|letter| if letter.is_ascii() { 1 } else { 2 }).sum();
            let width = SWATCH + LETTER_WIDTH * (letters + 5);
            match lines.last_mut() {
                Some(line) if used + width <= SIZE.0 - 2 * MARGIN => line.push((number, used)),
                _ => {
                    lines.push(vec![(number, 0)]);
                    used = 0;
                }
            }
            used += width;
        }
        lines
    }

    fn draw_legend(&self, area: &Area, lines: &[Vec<(usize, u32)>]) -> Result<()> {
        let text = TextStyle::from((FONT, TEXT_SIZE)).pos(Pos::new(HPos::Left, VPos::Center));
        for (y, line) in (LINE_HEIGHT as i32 / 2..).step_by(LINE_HEIGHT as usize).zip(lines) {
            for &(number, x) in line {
                let (start, end) = (x as i32, (x + SWATCH) as i32);
                let (style, is_dashed) = line_style(number);
                let dash = if is_dashed { 12 } else { SWATCH };
                area.draw(&DashedPathElement::new([(start, y), (end, y)], dash, 6, style))?;
                area.draw_text(&printable(&self.arms[number].name), &text, (end + 8, y))?;
            }
        }
        Ok(())
    }
}

/// An arm's pen, and whether its line is dashed.
fn line_style(number: usize) -> (ShapeStyle, bool) {
    (COLORS[number % COLORS.len()].stroke_width(3), number >= COLORS.len())
}

/// XML allows no control characters.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A tick's label, such as `0.25`, `800`, `50k` or `1.5M`.
fn short(&number: &f64) -> String {
    let units = [(1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e4, 1e3, "k")];
    let (_, unit, suffix) = units.into_iter().find(|&(from, ..)| number.abs() >= from).unwrap_or((0.0, 1.0, ""));
    let digits = format!("{:.9}", number / unit);
    match digits.trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".into(),
        digits => format!("{digits}{suffix}"),
    }
}
