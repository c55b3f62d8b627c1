//! What the window asks of the trainers, and what it hears back.

use bevy::prelude::*;

use super::paced::{Instruction, Pace, Status};
use super::run::{Locked, OnStage, Run, StopAt, Training};
use super::thread::TrainerThread;
use crate::settings::Value;
use crate::window::notices::Notices;
use crate::window::report::{Detail, Report, Speedometer};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Wanted>()
        .add_observer(instruct)
        .add_observer(set_pace)
        .add_observer(set_setting)
        .add_systems(First, (hear, measure_speed).chain().in_set(Hear).after(bevy::time::TimeSystems))
        .add_systems(Last, (send_paces, ask_for_report).chain());
}

/// The systems in `First` that take in the trainers' news.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hear;

/// What the next report should hold.
#[derive(Resource, Default)]
pub struct Wanted {
    pub detail: Detail,
    /// Whether the best values so far are in use.
    pub best: bool,
}

/// Tell the trainer of the run on the stage.
#[derive(Event)]
pub struct Instruct(pub Instruction);

#[derive(Event)]
pub struct SetPace(pub Pace);

/// Change a live setting of the run on the stage.
#[derive(Event)]
pub struct SetSetting(pub &'static str, pub Value);

fn instruct(instruction: On<Instruct>, trainer: Single<&TrainerThread, With<OnStage>>) {
    trainer.send(instruction.0.clone());
}

fn set_pace(pace: On<SetPace>, run: Single<(Entity, &Report, &StopAt), With<OnStage>>, mut commands: Commands) {
    let (run, report, &StopAt(stop)) = *run;
    let ahead = stop.filter(|&stop| report.progress.steps < stop || pace.0 == Pace::Held);
    commands.entity(run).remove::<Locked>().insert((pace.0, StopAt(ahead)));
}

/// A change also wakes a trainer whose budget is spent, so that sliders are never dead.
fn set_setting(
    change: On<SetSetting>,
    run: Single<(&TrainerThread, &mut Report), With<OnStage>>,
    mut notices: ResMut<Notices>,
) {
    let (SetSetting(key, value), (trainer, mut report)) = (change.event(), run.into_inner());
    if notices.unless(report.config.set(key, value.clone()), "Not changed").is_some() {
        debug!("{key} = {value}");
        trainer.send(Instruction::Set(key, value.clone()));
        trainer.send(Instruction::TrainOn);
    }
}

fn send_paces(runs: Query<(&TrainerThread, &Pace, &StopAt, Has<OnStage>, Has<Locked>)>) {
    for (trainer, &pace, &StopAt(stop), on_stage, locked) in &runs {
        trainer.send(Instruction::Pace { pace: if on_stage && !locked { pace } else { Pace::Held }, stop });
    }
}

/// One report at a time, so that a slow or hidden window piles nothing up.
fn ask_for_report(run: Single<(&TrainerThread, &mut Training), With<OnStage>>, wanted: Res<Wanted>) {
    let (trainer, mut training) = run.into_inner();
    if !std::mem::replace(&mut training.is_awaited, true) {
        trainer.send(Instruction::Report { detail: wanted.detail, best: wanted.best });
    }
}

fn hear(mut runs: Query<(&mut TrainerThread, &mut Report, &mut Training), With<Run>>, mut notices: ResMut<Notices>) {
    for (mut trainer, mut report, mut training) in &mut runs {
        if let Some(mut news) = trainer.receive() {
            // The window's settings are ahead of those in a report that was already on its way.
            std::mem::swap(&mut news.report.config, &mut report.config);
            report.advance_to(news.report);
            training.is_awaited = false;
            training.status = news.status;
            training.best = news.best;
            training.agreement = news.agreement;
            training.followed.extend(news.followed);
            news.notices.into_iter().for_each(|notice| notices.add(notice));
        }
        if trainer.is_dead() && training.status != Status::Dead {
            training.status = Status::Dead;
            notices.add(
                "The trainer has stopped after a fault. Its last save is kept: open it under Runs, or start again.",
            );
        }
    }
}

fn measure_speed(mut runs: Query<(&Report, &mut Speedometer)>, time: Res<Time<Real>>) {
    for (report, mut speed) in &mut runs {
        speed.note(time.elapsed_secs_f64(), report.progress.steps);
    }
}
