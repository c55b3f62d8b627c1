//! Tells a script that drives the page what the canvas shows, and where.
//!
//! It asks by setting `qcadeWidgets = []` before the page loads. Each frame then fills that with
//! the role, text, value and box of every widget.

use bevy::prelude::*;
use bevy_egui::egui::{self, Context, FullOutput};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use serde_json::{Value, json};

use super::js;

pub(super) fn plugin(app: &mut App) {
    if js::wants_widgets() {
        app.add_systems(EguiPrimaryContextPass, start_listing.run_if(run_once));
    }
}

fn start_listing(mut contexts: EguiContexts) -> Result {
    let context = contexts.ctx_mut()?;
    context.enable_accesskit();
    context.add_plugin(Listing);
    Ok(())
}

struct Listing;

impl egui::Plugin for Listing {
    fn debug_name(&self) -> &'static str {
        "widgets"
    }

    fn output_hook(&mut self, context: &Context, output: &mut FullOutput) {
        let Some(tree) = output.platform_output.accesskit_update.take() else { return };
        let text_of = |node: &egui::accesskit::Node| node.label().or(node.value()).map(String::from);
        let widgets = tree.nodes.iter().filter_map(|(_, node)| {
            let label = node.labelled_by().first().and_then(|label| tree.nodes.iter().find(|(id, _)| id == label));
            let text = text_of(label.map_or(node, |(_, label)| label))?;
            let area = node.bounds()?;
            let [x, y, width, height] =
                [area.x0, area.y0, area.width(), area.height()].map(|points| points * f64::from(context.zoom_factor()));
            let role = format!("{:?}", node.role());
            Some(json!({ "role": role, "text": text, "value": node.value(), "x": x, "y": y, "width": width, "height": height }))
        });
        js::show_widgets(&widgets.collect::<Value>().to_string());
    }
}
