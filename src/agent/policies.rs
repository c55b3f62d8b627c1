//! The resource that holds every policy of an app.

use std::ops::{Index, IndexMut};

use bevy::prelude::*;

use super::policy::Policy;

/// One [`Policy`] for each [`AgentPlugin`](super::AgentPlugin), by name (`policies["hunter"]`) or in
/// the order in which they were added (`policies[0]`).
#[derive(Resource, Default)]
pub struct Policies(pub(super) Vec<Policy>);

impl Policies {
    /// The policy with this name.
    pub fn get(&self, name: &str) -> Option<&Policy> {
        self.0.iter().find(|policy| policy.name() == name)
    }

    /// All of them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Policy> {
        self.0.iter()
    }

    /// All of them, to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Policy> {
        self.0.iter_mut()
    }

    #[track_caller]
    pub(super) fn number(&self, name: &str) -> usize {
        let names = || self.iter().map(Policy::name);
        let Some(number) = names().position(|other| other == name) else {
            panic!("no AgentPlugin is named {name:?}: their names are {:?}", names().collect::<Vec<_>>());
        };
        number
    }
}

impl Index<usize> for Policies {
    type Output = Policy;

    fn index(&self, number: usize) -> &Policy {
        &self.0[number]
    }
}

impl IndexMut<usize> for Policies {
    fn index_mut(&mut self, number: usize) -> &mut Policy {
        &mut self.0[number]
    }
}

impl Index<&str> for Policies {
    type Output = Policy;

    #[track_caller]
    fn index(&self, name: &str) -> &Policy {
        &self.0[self.number(name)]
    }
}

impl IndexMut<&str> for Policies {
    #[track_caller]
    fn index_mut(&mut self, name: &str) -> &mut Policy {
        let number = self.number(name);
        &mut self.0[number]
    }
}
