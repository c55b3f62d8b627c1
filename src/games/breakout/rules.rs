//! Breakout's rules.

use bevy::prelude::*;

use super::pieces::{BALL_SIZE, BAT_SIZE, BAT_SPEED, fold, rebound};
use super::{Ball, Bat, Bounds, BreakoutSettings, Court, FIELD, Wall};
use crate::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Tick,
        (
            (move_bats, move_balls, slide_rows).in_set(TickSet::Move),
            (return_balls, break_bricks).chain().in_set(TickSet::Collide),
            end_games.in_set(TickSet::Score),
        ),
    );
}

/// Ticks without a brick after which an agent's game is cut.
const PATIENCE: u32 = 10_000;

/// An action moves the bat a step, and a pointer places it. It stays within the field.
fn move_bats(courts: Query<(&Control, &Court)>, mut bats: Query<&mut Bounds, (With<Bat>, Without<Ball>)>) -> Result {
    for (control, court) in &courts {
        let mut bat = bats.get_mut(court.bat)?;
        let x = match control.pointer {
            Some(pointer) => pointer.x - BAT_SIZE.x / 2.0,
            None => bat.min.x + [0.0, -BAT_SPEED, BAT_SPEED][control.action],
        };
        *bat = Bounds::at(bat.min.with_x(x.clamp(0.0, FIELD.x - BAT_SIZE.x)), BAT_SIZE);
    }
    Ok(())
}

/// The ball flies straight. The side walls and the ceiling reflect it.
fn move_balls(mut balls: Query<(&mut Ball, &mut Bounds)>) {
    for (mut ball, mut bounds) in &mut balls {
        let corner = bounds.min + ball.velocity;
        let (x, across) = fold(corner.x, 0.0, FIELD.x - BALL_SIZE.x);
        let (y, down) = fold(corner.y, 0.0, f32::INFINITY);
        ball.velocity *= Vec2::new(across, down);
        *bounds = Bounds::at(Vec2::new(x, y), BALL_SIZE);
    }
}

fn slide_rows(mut walls: Query<&mut Wall>) {
    for mut wall in walls.iter_mut().filter(|wall| wall.rows[0].velocity != 0.0) {
        wall.rows = wall.rows.map(|row| row.after(1.0));
    }
}

/// The bat sends a falling ball up, toward the side where it hit.
fn return_balls(
    courts: Query<(&Arena, &Court)>,
    mut balls: Query<&mut Ball>,
    bounds: Query<&Bounds>,
    settings: Res<BreakoutSettings>,
    mut rewards: MessageWriter<Reward>,
) -> Result {
    for (arena, court) in &courts {
        let (mut ball, place, bat) = (balls.get_mut(court.ball)?, bounds.get(court.ball)?, bounds.get(court.bat)?);
        if ball.velocity.y > 0.0 && place.overlap(bat.0) > 0.0 {
            ball.velocity = rebound(place.center().x - bat.center().x);
            rewards.write(arena.reward(settings.reward_bat));
        }
    }
    Ok(())
}

/// The ball breaks one brick and reverses: sideways if its centre is beside the brick.
fn break_bricks(
    mut courts: Query<(&mut Arena, &mut Court, &Wall)>,
    mut balls: Query<(&mut Ball, &Bounds)>,
    settings: Res<BreakoutSettings>,
    mut rewards: MessageWriter<Reward>,
    mut commands: Commands,
) -> Result {
    for (mut arena, mut court, wall) in &mut courts {
        let (mut ball, place) = balls.get_mut(court.ball)?;
        let Some(brick) = wall.struck_by(place) else {
            court.idle += u32::from(arena.player == Player::Agent);
            continue;
        };
        court.idle = 0;
        let struck = wall.bounds(brick);
        let beside = !(struck.min.x..=struck.max.x).contains(&place.center().x);
        ball.velocity *= if beside { Vec2::new(-1.0, 1.0) } else { Vec2::new(1.0, -1.0) };
        commands.entity(wall.entity(brick)).despawn();
        arena.score += 1;
        rewards.write(arena.reward(settings.reward_brick));
    }
    Ok(())
}

/// A cleared board wins and a fallen ball loses. An agent's endless rally is cut.
fn end_games(
    courts: Query<(&Arena, &Court, &Wall)>,
    bounds: Query<&Bounds>,
    settings: Res<BreakoutSettings>,
    mut rewards: MessageWriter<Reward>,
    mut endings: MessageWriter<GameOver>,
) -> Result {
    for (arena, court, wall) in &courts {
        if wall.rows.iter().all(|row| row.standing == 0) {
            rewards.write(arena.reward(settings.reward_win));
            endings.write(arena.end(Ending::Won("cleared the board")));
        } else if bounds.get(court.ball)?.max.y >= FIELD.y {
            rewards.write(arena.reward(settings.reward_miss));
            endings.write(arena.end(Ending::Lost("missed the ball")));
        } else if court.idle >= PATIENCE {
            endings.write(arena.end(Ending::Cut("broke no brick for too long")));
        }
    }
    Ok(())
}
