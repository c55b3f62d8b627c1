//! The panel alone, for an app of your own.

use std::time::Duration;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};

use super::panel::{self, Learner, Mind, Notices, PanelState, Speedometer, Troubles};
use crate::agent::Learning;
use crate::settings::{Config, Progress};
use crate::training::{Metrics, MetricsPlugin, Saving};

/// Shows the agent of an [`AgentPlugin`](crate::agent::AgentPlugin) in a panel on the right of
/// the window: plots, live sliders, values, inputs, and a fast-forward of the app's virtual time.
/// Add it after that plugin.
pub struct PanelPlugin;

impl Plugin for PanelPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default());
        }
        MetricsPlugin::add_to(app);
        let config = app.world().get_resource::<Config>().expect("add AgentPlugin before PanelPlugin");
        let state = PanelState::new(config, config.clone());
        app.insert_resource(OwnPanel { state, speed: default(), notices: default(), troubles: default() })
            .add_systems(EguiPrimaryContextPass, draw);
    }
}

/// How many times faster than real time fast-forward goes, if the computer keeps up.
const FAST_FORWARD: f32 = 200.0;

#[derive(Resource)]
struct OwnPanel {
    state: PanelState,
    speed: Speedometer,
    notices: Notices,
    troubles: Troubles,
}

fn draw(
    mut contexts: EguiContexts,
    own: ResMut<OwnPanel>,
    (mut config, mut metrics, progress): (ResMut<Config>, ResMut<Metrics>, Res<Progress>),
    (real, mut time): (Res<Time<Real>>, ResMut<Time<Virtual>>),
    (learning, saving): (Res<Learning>, Option<Res<Saving>>),
    mind: Mind,
) -> Result {
    let own = own.into_inner();
    own.troubles.report(learning.recoveries, saving.and_then(|saving| saving.error.clone()), &mut own.notices);
    own.speed.note(real.elapsed_secs_f64(), progress.steps);
    let learner = Learner {
        config: &config,
        progress: *progress,
        metrics: &metrics,
        steps_per_second: own.speed.steps_per_second,
        reference: None,
    };
    let mut changes = Vec::new();
    panel::side(&mut panel::root(contexts.ctx_mut()?), |ui| {
        own.notices.show(ui);
        ui.heading(if learning.is_refilling() { panel::REFILLING } else { "An AI is learning this game" });
        let mut fast = time.relative_speed() > 1.0;
        if ui.add(egui::Checkbox::new(&mut fast, "Fast-forward")).changed() {
            time.set_relative_speed(if fast { FAST_FORWARD } else { 1.0 });
            // A slow frame must not ask for so many ticks that the next is slower still.
            time.set_max_delta(if fast { Duration::from_millis(40) } else { Time::<Virtual>::default().max_delta() });
        }
        panel::progress(ui, learner, &mut own.state);
        ui.separator();
        changes = panel::main_sliders(ui, learner, &mut own.state);
        ui.separator();
        mind.show_values(ui);
        mind.show_inputs(ui);
        changes.extend(panel::folded_settings(ui, learner, &own.state));
    });
    for (key, value) in changes {
        if own.notices.unless(config.set(key, value).map_err(Into::into), "Not changed").is_some() {
            metrics.mark_change(key);
        }
    }
    Ok(())
}
