//! The plots of a run, and the pinned curves of earlier ones.

use bevy::prelude::Color;
use bevy_egui::egui::{self, RichText, Ui};
use egui_plot::{AxisHints, GridInput, GridMark, HLine, Line, LineStyle, Plot, PlotUi, Points, VLine};

use super::{Learner, quiet, short, title_case};
use crate::training::Row;
use crate::window::palette::{self, ink};

/// The most points drawn for one curve, however long the run.
const POINTS: usize = 300;

/// The most marks drawn for changed settings.
const MARKS: usize = 30;

/// Two lines, kept free so that a new entry never moves the sliders from under the pointer.
const LEGEND_HEIGHT: f32 = 34.0;

const PIN_COLORS: [Color; 3] = [palette::PURPLE, palette::GREEN, palette::WHITE];

#[derive(Default)]
pub(super) struct Plots {
    quantity: Quantity,
    against_games: bool,
    pins: Vec<Curves>,
    /// The present run's curves, which are worked out again only when it has new rows.
    curves: Curves,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Quantity {
    #[default]
    Score,
    Loss,
    Exploration,
}

/// A value at so many steps and games.
type Point = (u64, u64, f32);

#[derive(Clone, Default)]
struct Curves {
    last_row: Option<Row>,
    score: Vec<Point>,
    mean: Vec<Point>,
    evaluation: Vec<Point>,
    loss: Vec<Point>,
    exploration: Vec<Point>,
    changes: Vec<Row>,
}

impl Curves {
    fn of(rows: &[Row]) -> Self {
        let thin = |value: fn(&Row) -> Option<f32>| {
            let points: Vec<Point> = rows.iter().filter_map(|row| Some((row.steps, row.games, value(row)?))).collect();
            let stride = points.len().div_ceil(POINTS).next_power_of_two();
            // Powers of two keep the same points from frame to frame, so the curve does not shimmer.
            points.iter().step_by(stride).chain(points.last()).copied().collect()
        };
        Self {
            last_row: rows.last().cloned(),
            score: thin(|row| row.score.map(|score| score as f32)),
            mean: thin(|row| row.mean),
            evaluation: thin(|row| row.evaluation),
            loss: thin(|row| row.loss.map(|loss| loss.max(1e-9).log10())),
            exploration: thin(|row| Some(row.exploration)),
            changes: rows.iter().rev().filter(|row| !row.changed.is_empty()).take(MARKS).cloned().collect(),
        }
    }

    fn main(&self, quantity: Quantity) -> &[Point] {
        match quantity {
            Quantity::Score => &self.mean,
            Quantity::Loss => &self.loss,
            Quantity::Exploration => &self.exploration,
        }
    }
}

impl Plots {
    pub fn show(&mut self, ui: &mut Ui, learner: Learner) {
        if self.curves.last_row.as_ref() != learner.metrics.rows.last() {
            self.curves = Curves::of(&learner.metrics.rows);
        }
        ui.horizontal(|ui| self.choices(ui));

        let quantity = self.quantity;
        let height = (0.25 * ui.ctx().viewport_rect().height()).max(130.0);
        let axis = if self.against_games { "games" } else { "steps" };
        let in_units = move |y: f64| {
            if quantity == Quantity::Loss {
                format!("{:.0e}", 10f64.powf(y))
            } else {
                format!("{}", (y * 100.0).round() / 100.0)
            }
        };
        let plot = Plot::new("run")
            .height(height)
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false)
            .allow_axis_zoom_drag(false)
            .sense(egui::Sense::hover())
            .x_grid_spacer(round_marks(7.0))
            .y_grid_spacer(round_marks(6.0))
            .grid_spacing(14.0..=160.0)
            .grid_color(egui::Color32::from_gray(85))
            .include_x(0.0)
            .include_x(10.0)
            .custom_x_axes(vec![AxisHints::new_x().label_spacing(0.0..=1.0).formatter(|mark, _| short(mark.value))])
            .custom_y_axes(vec![
                AxisHints::new_y()
                    .label_spacing(0.0..=1.0)
                    .min_thickness(28.0)
                    .formatter(move |mark, _| in_units(mark.value)),
            ])
            .label_formatter(move |hover| match hover {
                egui_plot::HoverPosition::NearDataPoint { plot_name, position, .. } => {
                    Some(format!("{plot_name}: {}\nat {} {axis}", in_units(position.y), short(position.x)))
                }
                egui_plot::HoverPosition::Elsewhere { .. } => None,
            });
        let plot = if quantity == Quantity::Loss { plot } else { plot.include_y(0.0).include_y(1.0) };
        let legend = plot.show(ui, |plot| self.draw(plot, learner.reference)).inner;
        ui.vertical(|ui| {
            ui.set_min_height(LEGEND_HEIGHT);
            ui.spacing_mut().interact_size.y = LEGEND_HEIGHT / 2.0;
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.horizontal_wrapped(|ui| {
                for (name, color) in legend {
                    ui.add(egui::Label::new(RichText::new(name).size(12.0).color(ink(color))).extend());
                }
            });
        });
    }

    fn choices(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.selectable_value(&mut self.quantity, Quantity::Score, "Score")
            .on_hover_text("The scores of the games being learned from, and of greedy test games.");
        ui.selectable_value(&mut self.quantity, Quantity::Loss, "Loss")
            .on_hover_text("How far the agent's values are from their goals, squared.");
        ui.selectable_value(&mut self.quantity, Quantity::Exploration, "Exploring")
            .on_hover_text("The share of moves made at random.");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let pin = ui
                .button("Pin")
                .on_hover_text("Keep this run's curve, to compare with the next. Right-click to remove all pins.");
            if pin.clicked() {
                self.pins.insert(0, self.curves.clone());
                self.pins.truncate(PIN_COLORS.len());
            } else if pin.secondary_clicked() {
                self.pins.clear();
            }
            let axis = ui.button(quiet(if self.against_games { "by games" } else { "by steps" }));
            self.against_games ^= axis.on_hover_text("Plot against steps or against games.").clicked();
        });
    }

    /// Draws the curves, and returns their legend.
    fn draw(&self, plot: &mut PlotUi, reference: Option<(&str, f32)>) -> Vec<(String, Color)> {
        let x = |steps: u64, games: u64| if self.against_games { games } else { steps } as f64;
        let series = |points: &[Point]| -> Vec<[f64; 2]> {
            points.iter().map(|&(steps, games, y)| [x(steps, games), y.into()]).collect()
        };
        let mut legend = Vec::new();
        let mut entry = |symbol: &str, name: &str, color: Color| {
            legend.push((format!("{symbol} {name}"), color));
            ink(color)
        };

        let name = match self.quantity {
            Quantity::Score => "mean",
            Quantity::Loss => "loss",
            Quantity::Exploration => "exploration",
        };
        if self.quantity == Quantity::Score {
            plot.points(Points::new("game", series(&self.curves.score)).radius(1.6).color(entry(
                "•",
                "game",
                palette::GREY,
            )));
            let greedy =
                Points::new("greedy test", series(&self.curves.evaluation)).shape(egui_plot::MarkerShape::Square);
            plot.points(greedy.radius(3.5).color(entry("■", "greedy test", palette::ORANGE)));
            if let Some((name, score)) = reference {
                plot.hline(HLine::new(name, score).style(LineStyle::dashed_loose()).color(entry(
                    "--",
                    name,
                    palette::YELLOW,
                )));
            }
        }
        plot.line(Line::new(name, series(self.curves.main(self.quantity))).width(2.2).color(entry(
            "—",
            name,
            palette::SKY,
        )));
        for (number, pin) in self.pins.iter().rev().enumerate() {
            let name = format!("pin {}", number + 1);
            plot.line(Line::new(&name, series(pin.main(self.quantity))).width(1.5).color(entry(
                "—",
                &name,
                PIN_COLORS[number],
            )));
        }
        if let Some(latest) = self.curves.changes.first() {
            let color = entry(
                "|",
                &format!(
                    "changed: {}",
                    title_case(latest.changed.split(' ').next().unwrap_or_default()).to_lowercase()
                ),
                palette::RED,
            );
            for row in &self.curves.changes {
                plot.vline(VLine::new(&row.changed, x(row.steps, row.games)).color(color.gamma_multiply(0.7)));
            }
        }
        legend
    }
}

/// At most `most` grid lines, 1, 2 or 5 times a power of ten apart. Powers of ten alone can leave none in view.
fn round_marks(most: f64) -> impl Fn(GridInput) -> Vec<GridMark> {
    egui_plot::uniform_grid_spacer(move |GridInput { bounds: (low, high), .. }| {
        let least = (high - low) / most;
        let power = 10f64.powf(least.log10().floor());
        [[1.0, 2.0, 5.0].into_iter().find(|times| times * power >= least).unwrap_or(10.0) * power; 3]
    })
}
