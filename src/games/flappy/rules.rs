//! Flappy's rules.

use bevy::prelude::*;

use super::pieces::{FLAP_SPEED, GATE_SPEED, GATES_TO_WIN, GROUND};
use super::{Bird, Course, FlappySettings, Gate};
use crate::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Tick,
        (
            (fly, move_gates, send_gates).chain().in_set(TickSet::Move),
            crash.in_set(TickSet::Collide),
            (pay_for_level_flight, pass_gates).chain().in_set(TickSet::Score),
        ),
    );
}

/// The number of the action that flaps.
const FLAP: usize = 1;

/// Units a tick, gained on each tick.
const GRAVITY: f32 = 0.5;
/// Units a tick.
const FASTEST_FALL: f32 = 8.0;
const TICKS_BETWEEN_GATES: u64 = 90;

/// A flap sends the bird up. Otherwise its fall speeds up.
fn fly(courses: Query<(&Control, &Course)>, mut birds: Query<&mut Bird>) -> Result {
    for (control, course) in &courses {
        let mut bird = birds.get_mut(course.bird)?;
        bird.fall = if control.action == FLAP { -FLAP_SPEED } else { (bird.fall + GRAVITY).min(FASTEST_FALL) };
        bird.y += bird.fall;
    }
    Ok(())
}

/// Gates move left, until they have left the field.
fn move_gates(mut gates: Query<(Entity, &mut Gate)>, mut commands: Commands) {
    for (entity, mut gate) in &mut gates {
        gate.gap.min.x -= GATE_SPEED;
        gate.gap.max.x -= GATE_SPEED;
        if gate.gap.max.x < -GATE_SPEED {
            commands.entity(entity).despawn();
        }
    }
}

fn send_gates(mut courses: Query<(Entity, &mut Arena, &mut Course)>, mut commands: Commands) {
    for (entity, mut arena, mut course) in &mut courses {
        if arena.ticks.is_multiple_of(TICKS_BETWEEN_GATES) {
            course.ahead.push(commands.spawn((Gate::entering(&mut arena), PieceOf(entity))).id());
        }
    }
}

/// Touching a gate, the ground or the top loses the game.
fn crash(
    courses: Query<(&Arena, &Course)>,
    mut birds: Query<&mut Bird>,
    gates: Query<&Gate>,
    settings: Res<FlappySettings>,
    mut rewards: MessageWriter<Reward>,
    mut endings: MessageWriter<GameOver>,
) -> Result {
    for (arena, course) in &courses {
        let mut bird = birds.get_mut(course.bird)?;
        let gate = gates.get(course.next_gate())?;
        let bounds = bird.bounds();
        let is_in_gate = bounds.max.x >= gate.gap.min.x && bounds.min.x <= gate.gap.max.x;
        let reason = if bounds.max.y >= GROUND {
            "hit the ground"
        } else if bounds.min.y <= 0.0 {
            "flew too high"
        } else if is_in_gate && !bird.is_level_with(gate) {
            "hit a gate"
        } else {
            continue;
        };
        bird.crashed = true;
        rewards.write(arena.reward(settings.reward_crash));
        endings.write(arena.end(Ending::Lost(reason)));
    }
    Ok(())
}

/// Being level with the next gap earns a little at once, long before a gate is passed by chance.
fn pay_for_level_flight(
    courses: Query<(&Arena, &Course)>,
    birds: Query<&Bird>,
    gates: Query<&Gate>,
    settings: Res<FlappySettings>,
    mut rewards: MessageWriter<Reward>,
) -> Result {
    for (arena, course) in &courses {
        if birds.get(course.bird)?.is_level_with(gates.get(course.next_gate())?) {
            rewards.write(arena.reward(settings.reward_level));
        }
    }
    Ok(())
}

/// A gate that is wholly behind the bird scores a point. The last one wins the game.
fn pass_gates(
    mut courses: Query<(&mut Arena, &mut Course)>,
    birds: Query<&Bird>,
    gates: Query<&Gate>,
    settings: Res<FlappySettings>,
    mut rewards: MessageWriter<Reward>,
    mut endings: MessageWriter<GameOver>,
) -> Result {
    for (mut arena, mut course) in &mut courses {
        let bird = birds.get(course.bird)?;
        if bird.crashed || gates.get(course.next_gate())?.gap.max.x >= bird.bounds().min.x {
            continue;
        }
        course.ahead.remove(0);
        arena.score += 1;
        rewards.write(arena.reward(settings.reward_gate));
        if arena.score == GATES_TO_WIN {
            endings.write(arena.end(Ending::Won("passed every gate")));
        }
    }
    Ok(())
}
