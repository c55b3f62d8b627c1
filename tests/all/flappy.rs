//! Flappy's rules and sensors.

use bevy::prelude::*;
use qcade::games::flappy::{Bird, Course, Flappy, Gate};
use qcade::prelude::*;
use qcade::training::{Sandbox, Trainer};

use crate::product::setup;

const GLIDE: usize = 0;
const FLAP: usize = 1;

fn game(seed: u64) -> Sandbox {
    Sandbox::new(&setup::<Flappy>("default", "reward_gate=1 reward_level=0 reward_crash=-5"), seed)
}

fn bird(game: &mut Sandbox) -> Mut<'_, Bird> {
    let bird = game.get::<Course>().bird;
    game.world().get_mut(bird).unwrap()
}

fn next_gate(game: &mut Sandbox) -> Mut<'_, Gate> {
    let gate = game.get::<Course>().next_gate();
    game.world().get_mut(gate).unwrap()
}

/// Plays a tick after which the bird's centre is at `y`.
fn hover(game: &mut Sandbox, y: f32) -> (f32, Option<Ending>) {
    *bird(game) = Bird { y, fall: -0.5, crashed: false };
    game.tick(GLIDE)
}

/// Flaps when the bird is about to sink below the gap.
fn skim(game: &mut Sandbox) -> usize {
    usize::from(bird(game).bounds().max.y + 10.0 > next_gate(game).gap.max.y)
}

#[test]
fn the_fall_speeds_up_to_eight_and_a_flap_sets_it_to_ten_upward() {
    let mut game = game(1);
    assert_eq!(bird(&mut game).bounds(), Rect::from_center_size(vec2(100.0, 325.0), vec2(51.0, 36.0)));
    let actions = [[GLIDE; 18].as_slice(), &[FLAP, FLAP, GLIDE]].concat();
    let falls = (1..=16).map(|tick| 0.5 * tick as f32).chain([8.0, 8.0, -10.0, -10.0, -9.5]);
    for (action, fall) in actions.into_iter().zip(falls) {
        let before = bird(&mut game).y;
        game.tick(action);
        assert_eq!(bird(&mut game).y - before, fall);
    }
}

#[test]
fn the_ground_and_the_top_lose_the_game() {
    for (action, reason) in [(GLIDE, "hit the ground"), (FLAP, "flew too high")] {
        let mut game = game(1);
        let last = (0..60).map(|_| game.tick(action)).find(|(_, ending)| ending.is_some());
        assert_eq!(last, Some((-5.0, Some(Ending::Lost(reason)))));
    }
    assert_eq!([18.0, 18.5, 631.5, 632.0].map(|y| hover(&mut game(1), y).1.is_some()), [true, false, false, true]);
}

#[test]
fn touching_a_gate_loses_and_leaving_it_behind_scores() {
    let hit = (-5.0, Some(Ending::Lost("hit a gate")));
    // The gate's left edge after the tick, and the bird's centre. The gap runs from 200 to 380.
    for (left, y, result) in [
        (126.0, 100.0, (0.0, None)),
        (125.0, 100.0, hit),
        (60.0, 218.0, hit),
        (60.0, 219.0, (0.0, None)),
        (60.0, 361.0, (0.0, None)),
        (60.0, 362.0, hit),
        (-3.0, 500.0, hit),
        (-4.0, 500.0, (1.0, None)),
    ] {
        let mut game = game(1);
        for _ in 0..100 {
            hover(&mut game, 300.0);
        }
        next_gate(&mut game).gap = Rect::new(left + 4.0, 200.0, left + 82.0, 380.0);
        assert_eq!(hover(&mut game, y), result, "{left} {y}");
    }
}

#[test]
fn gates_come_every_ninety_ticks_and_two_hundred_win() {
    let mut game = game(2);
    let (mut passed_at, mut centres) = (Vec::new(), Vec::new());
    let ending = loop {
        let gap = next_gate(&mut game).gap;
        let action = skim(&mut game);
        let (reward, ending) = game.tick(action);
        if reward > 0.0 {
            assert!(gap.size().abs_diff_eq(vec2(78.0, 180.0), 1e-3));
            assert!(game.world().query::<&Gate>().iter(game.world()).count() <= 2);
            passed_at.push(game.get::<Arena>().ticks);
            centres.push(gap.center().y);
        }
        if let Some(ending) = ending {
            break ending;
        }
    };
    assert_eq!((ending, game.get::<Arena>().score), (Ending::Won("passed every gate"), 200));
    assert_eq!(passed_at, (0..200).map(|gate| 151 + 90 * gate).collect::<Vec<_>>());
    centres.sort_by(f32::total_cmp);
    assert!((175.0..185.0).contains(&centres[0]) && (465.0..=475.0).contains(&centres[199]));
}

#[test]
fn one_seed_gives_one_course_however_it_is_flown() {
    let gaps = |seed, height: f32| {
        let mut game = game(seed);
        for _ in 0..100 {
            hover(&mut game, height);
        }
        game.world().query::<&Gate>().iter(game.world()).copied().collect::<Vec<_>>()
    };
    assert_eq!(gaps(1, 100.0), gaps(1, 500.0));
    assert_ne!(gaps(1, 100.0), gaps(2, 100.0));
}

#[test]
fn practice_courses_have_only_very_high_and_very_low_gaps() {
    let trainer = Trainer::new(setup::<Flappy>("default", "arenas=64 practice=0.5"), 1);
    let world = trainer.world();
    let mut arenas = world.try_query::<(&Arena, &Course)>().unwrap();
    let mut is_extreme = |practice: bool| {
        let courses = arenas.iter(world).filter(|(arena, _)| arena.practice == practice);
        let mut gaps = courses.map(|(_, course)| world.get::<Gate>(course.next_gate()).unwrap().gap);
        gaps.all(|gap| (gap.center().y - 325.0).abs() >= 120.0)
    };
    assert_eq!([true, false].map(&mut is_extreme), [true, false]);
}

#[test]
fn the_sensors_and_the_level_reward_say_where_the_gap_is() {
    let mut game = Sandbox::new(&setup::<Flappy>("default", "reward_level=0.25"), 1);
    next_gate(&mut game).gap = Rect::new(279.5, 200.0, 357.5, 380.0);
    assert_eq!(hover(&mut game, 308.0).0, 0.25);
    assert_eq!(game.sensors(), [0.0, 0.5, 0.3, 0.5, 0.0]);
    assert_eq!(hover(&mut game, 400.0).0, 0.0);

    let mut game = self::game(1);
    for _ in 0..90 {
        hover(&mut game, 300.0);
    }
    let mut gaps: Vec<Rect> = game.world().query::<&Gate>().iter(game.world()).map(|gate| gate.gap).collect();
    gaps.sort_by(|a, b| a.min.x.total_cmp(&b.min.x));
    assert_eq!(game.sensors()[4], (gaps[1].min.y - gaps[0].min.y) / 180.0);
}
