//! The moment that is in view, whether it is the present or one under review.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::cast::Member;
use super::film::{Film, Picture};
use super::recording::Recording;
use super::state::{Flock, LastGame, Performer, Phase, Review, WhoPlays};
use super::view::in_field;
use crate::agent::{LearnerKind, Observations, Policies};
use crate::arena::{Arena, PieceOf, Player};
use crate::window::look::{Avatar, Leader, RewardSpot};
use crate::window::report::Position;
use crate::window::runs::{OnStage, Run};

#[derive(SystemParam)]
pub struct Moment<'w, 's> {
    run: Single<'w, 's, &'static Run, With<OnStage>>,
    leader: Single<'w, 's, (Entity, &'static Arena, &'static Recording, Option<&'static Member>), With<Leader>>,
    members: Query<'w, 's, (), With<Member>>,
    spots: Query<
        'w,
        's,
        (&'static Transform, Option<&'static PieceOf>, Has<Avatar>),
        Or<(With<Avatar>, With<RewardSpot>)>,
    >,
    phase: Res<'w, State<Phase>>,
    review: Res<'w, Review>,
    film: Res<'w, Film>,
    flock: Res<'w, Flock>,
    who: Res<'w, WhoPlays>,
    performer: Res<'w, Performer>,
    last_game: Res<'w, LastGame>,
    policies: Res<'w, Policies>,
    observations: Res<'w, Observations>,
    fixed: Res<'w, Time<Fixed>>,
}

impl Moment<'_, '_> {
    pub fn run(&self) -> &Run {
        &self.run
    }

    pub fn phase(&self) -> Phase {
        **self.phase
    }

    pub fn player(&self) -> Player {
        self.who.0
    }

    /// Ticks a second.
    pub fn rate(&self) -> f32 {
        self.fixed.timestep().as_secs_f32().recip()
    }

    pub fn performer(&self) -> &Performer {
        &self.performer
    }

    pub fn evolves(&self) -> bool {
        self.policies[0].settings.learner == LearnerKind::Evolution
    }

    /// Whether the values were learned with advantage learning. Another model's file does not say.
    pub fn widens_gaps(&self) -> bool {
        match self.performer() {
            Performer::Model(_, setup) => setup.config().get("advantage").as_float() != Some(0.0),
            Performer::Learner | Performer::Best => self.policies[0].settings.advantage > 0.0,
        }
    }

    /// The flock, if there is one, and how many of it are still playing.
    pub fn flock(&self) -> Option<(Flock, usize)> {
        let is_in_view = self.leader.3.is_some() && self.phase() != Phase::Review;
        is_in_view.then(|| (*self.flock, self.members.iter().count() - usize::from(self.recording().ending.is_some())))
    }

    pub fn recording(&self) -> &Recording {
        self.leader.2
    }

    pub fn last_game(&self) -> Option<&Recording> {
        self.last_game.0.as_ref()
    }

    /// How many ticks of the game had been played.
    pub fn ticks(&self) -> usize {
        let all = self.recording().moves.len();
        if self.phase() == Phase::Review { self.review.ticks.min(all) } else { all }
    }

    pub fn score(&self) -> u32 {
        self.recording().score_at(self.ticks())
    }

    pub fn position(&self) -> Position<'_> {
        let ((_, arena, _, member), policy) = (*self.leader, &self.policies[0]);
        let (row, forbidden) = match self.picture().filter(|picture| picture.row.len() == policy.values().sensors()) {
            Some(picture) => (&picture.row[..], 0),
            None => (self.observations.get(arena.index), self.observations.forbidden(arena.index)),
        };
        Position {
            interface: policy.interface(),
            values: member.map_or(policy.values(), |member| &member.0),
            row,
            forbidden,
        }
    }

    /// Where the player's piece is, in the field's units.
    pub fn avatar(&self) -> Option<Vec2> {
        self.picture().map_or_else(|| self.spot(true), |picture| picture.avatar)
    }

    pub fn reward_spot(&self) -> Option<Vec2> {
        self.spot(false)
    }

    fn spot(&self, avatar: bool) -> Option<Vec2> {
        let is_leaders = |piece: Option<&PieceOf>| piece.is_none_or(|piece| piece.0 == self.leader.0);
        let found = self.spots.iter().find(|&(_, piece, is_avatar)| is_avatar == avatar && is_leaders(piece));
        found.map(|(transform, ..)| in_field(transform.translation))
    }

    fn picture(&self) -> Option<&Picture> {
        self.film.nearest(self.ticks()).filter(|_| self.phase() == Phase::Review)
    }
}
