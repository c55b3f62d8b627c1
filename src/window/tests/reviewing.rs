//! Going back through a game.

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use tempfile::tempdir;

use super::desk::{Desk, request};
use super::screen::Screenful;
use crate::arena::{Arena, Player};
use crate::games::breakout::Breakout;
use crate::games::snake::Snake;
use crate::window::preferences::Preferences;
use crate::window::runs::{Pace, SetPace};
use crate::window::stage::{Film, GoOn, HandOver, Moment, Phase, Seek, ShowModel};

/// What is in view: the score and all that the agent sees.
fn in_view(desk: &mut Desk) -> (u32, Vec<f32>) {
    desk.world_mut().run_system_once(|moment: Moment| (moment.score(), moment.position().row.to_vec())).unwrap()
}

fn seek(desk: &mut Desk, ticks: usize) {
    desk.ask(Seek(ticks));
    desk.until(|desk| desk.world().resource::<Film>().has(ticks));
}

#[test]
fn a_scrubbed_game_is_the_very_game_played_by_the_agent_and_by_a_mouse() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Breakout>(data.path(), default());
    desk.ask(SetPace(Pace::Held));
    let mut seen = vec![in_view(&mut desk)];
    for tick in 0..900 {
        match tick {
            ..20 => desk.point_at(Vec2::new(380.0 + 2.5 * tick as f32, 300.0)),
            20 => desk.ask(ShowModel(None)),
            _ => {}
        }
        desk.ticks(1);
        seen.push(in_view(&mut desk));
    }
    let seen_until = desk.recording().moves.len();
    for ticks in [0, 7, 20, 21, seen_until / 2, seen_until - 1, 3, seen_until] {
        seek(&mut desk, ticks);
        assert_eq!(in_view(&mut desk), seen[ticks], "after {ticks} ticks");
    }
}

#[test]
fn going_back_a_few_hundred_moves_plays_nothing_again() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), default());
    desk.ask(SetPace(Pace::Held));
    desk.ask(ShowModel(None));
    desk.ticks(2000);
    seek(&mut desk, 1999);
    for ticks in (1700..1999).rev() {
        desk.tap(&[KeyCode::ArrowLeft]);
        assert!(desk.world().resource::<Film>().has(ticks) && desk.ticks_played() == 1999);
    }
}

#[test]
fn taking_over_from_an_earlier_moment_goes_on_from_there_and_counts_for_no_best() {
    let data = tempdir().unwrap();
    let mut desk = Desk::open(data.path(), default());
    desk.ask(SetPace(Pace::Held));
    desk.ask(ShowModel(None));
    desk.ticks(200);
    let then = (in_view(&mut desk), desk.on_stage::<Arena>().score);
    desk.ticks(300);
    seek(&mut desk, 200);
    desk.ask(HandOver);
    desk.until(|desk| desk.phase() == Phase::Countdown);
    assert_eq!((desk.ticks_played(), desk.recording().moves.len()), (200, 200));
    assert_eq!((in_view(&mut desk), desk.on_stage::<Arena>().score), then);

    desk.until(|desk| desk.phase() == Phase::Over);
    assert_eq!(desk.recording().moves.last().unwrap().by.player(), Player::Person);
    assert_eq!(desk.world().resource::<Preferences>().of("snake").person_best, 0);
}

#[test]
fn a_person_can_go_back_from_their_own_death_and_try_again() {
    let data = tempdir().unwrap();
    let mut desk = Desk::playing::<Snake>(data.path(), default());
    desk.until(|desk| desk.phase() == Phase::Over);
    desk.tap(&[KeyCode::KeyB]);
    desk.ask(GoOn);
    desk.until(|desk| desk.phase() == Phase::Countdown);
    desk.tap(&[KeyCode::ArrowUp]);
    desk.until(|desk| desk.phase() == Phase::Over);
    assert_eq!(desk.ticks_played(), 15 + 13);
}

#[test]
fn an_ending_can_be_paused_on_or_asked_about_later_and_is_explained() {
    let mut screen = Screenful::tall(request(&["exploration=1", "explore_by=uniform", "board=[6,6]"]));
    screen.click("Hold");
    screen.click("Pause on endings");
    screen.until(|desk| desk.phase() == Phase::Review);
    (0..30).for_each(|_| screen.desk().frame(Duration::from_millis(100)));
    let lost = screen.desk().recording().clone();
    let words = format!("on move {}", lost.moves.len());
    assert!(screen.sentence(&words).contains("is random"), "{}", screen.sentence(&words));

    screen.click("Go on");
    assert!(screen.desk().recording().seed != lost.seed && !screen.says(&words));
    screen.click("Why did it die?");
    assert!(screen.desk().recording().moves == lost.moves && screen.says(&words));
}
