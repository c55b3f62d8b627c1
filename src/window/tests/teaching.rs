//! Learning from a person.

use bevy::prelude::*;
use tempfile::tempdir;

use super::desk::{Desk, request};
use crate::agent::Observations;
use crate::games::snake::{Body, Snake};
use crate::network::best_action;
use crate::window::runs::{Status, Training};
use crate::window::stage::Teach;

/// Plays so many ticks, turning right on every one.
fn circle(desk: &mut Desk, ticks: u32) {
    for _ in 0..ticks {
        if desk.recording().ending.is_some() {
            desk.tap(&[KeyCode::KeyR]);
            desk.serve();
        }
        let key = match desk.on_stage::<Body>().turned(1).to_array() {
            [1, 0] => KeyCode::KeyD,
            [-1, 0] => KeyCode::KeyA,
            [0, 1] => KeyCode::KeyS,
            _ => KeyCode::KeyW,
        };
        desk.tap(&[key]);
        desk.ticks(1);
    }
}

#[test]
fn only_moves_made_while_teaching_are_kept_and_alone_they_give_an_agent_with_that_habit() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path(), request(&["own_play=false"]));
    circle(&mut desk, 8);
    desk.settle();
    assert_eq!((desk.report().demonstrations, desk.status(), desk.steps()), (0, Status::Copied, 0));

    desk.ask(Teach(true));
    circle(&mut desk, 60);
    // Or the snake would go straight on, and teach that too, while a slow trainer catches up.
    desk.tap(&[KeyCode::KeyP]);
    desk.until(|desk| desk.report().demonstrations == 60 && desk.status() == Status::Copied);
    assert_eq!(desk.run::<Training>().agreement, Some(1.0));
    let row = desk.world().resource::<Observations>().get(0);
    assert_eq!(best_action(&desk.report().values.of(row), 0), 1);

    desk.close();
    assert_eq!(Desk::open(data.path(), default()).report().demonstrations, 60);
}
