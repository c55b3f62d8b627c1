//! Stock a shop with milk that sours: orders that arrive days later, a weekly rhythm, and noisy takings.

use bevy::prelude::*;
use qcade::prelude::*;
use rand::RngExt;

use super::baselines::Scripted;
use super::task::Task;

const CRATE: u32 = 40;
const DAYS_ON_THE_WAY: usize = 3;
const DAYS_FRESH: usize = 3;
/// The usual number of bottles asked for, from Monday to Sunday. A day's is up to 30% off it.
const DEMAND: [u32; 7] = [50, 40, 40, 60, 130, 170, 0];
/// In cents.
const PRICE: f32 = 120.0;
const COST: f32 = 80.0;
const DELIVERY: f32 = 900.0;

/// The bottles in the shop and on their way to it. A tick is a day.
#[derive(Component, Clone)]
pub struct Shop {
    weekday: usize,
    /// The oldest first.
    shelf: [u32; DAYS_FRESH],
    /// The next to arrive first.
    ordered: [u32; DAYS_ON_THE_WAY],
}

impl Shop {
    /// Orders `crates`, sells the oldest bottles first, and pours away what sours. Returns the day's profit.
    fn trade(&mut self, crates: usize, demand: u32) -> f32 {
        let mut unserved = demand;
        for bottles in &mut self.shelf {
            let sold = unserved.min(*bottles);
            *bottles -= sold;
            unserved -= sold;
        }
        let order = crates as u32 * CRATE;
        self.shelf.rotate_left(1);
        self.shelf[DAYS_FRESH - 1] = std::mem::replace(&mut self.ordered[0], order);
        self.ordered.rotate_left(1);
        self.weekday = (self.weekday + 1) % DEMAND.len();
        (demand - unserved) as f32 * PRICE - order as f32 * COST - if order > 0 { DELIVERY } else { 0.0 }
    }

    fn usual_day(&mut self, crates: usize) -> f32 {
        self.trade(crates, DEMAND[self.weekday])
    }

    /// The profit of ordering these crates today and tomorrow and then no more, if each day is a usual one.
    fn prospect(&self, orders: [usize; 2]) -> f32 {
        let mut shop = self.clone();
        orders.into_iter().chain([0; DAYS_ON_THE_WAY]).map(|crates| shop.usual_day(crates)).sum()
    }
}

impl Task for Shop {
    const NAME: &str = "shop";
    const ACTIONS: &[&str] = &["no order", "1 crate", "2 crates", "3 crates", "4 crates"];
    const TIME_LIMIT: u64 = 182;

    fn sensors() -> Vec<Sensor> {
        let shelf = (1..=DAYS_FRESH).map(|days| format!("sours in {days}"));
        let ordered = (1..=DAYS_ON_THE_WAY).map(|days| format!("arrives in {days}"));
        ["weekday".into()].into_iter().chain(shelf).chain(ordered).map(Sensor::number).collect()
    }

    fn start(random: &mut Random) -> Self {
        Self { weekday: random.random_range(0..DEMAND.len()), shelf: default(), ordered: default() }
    }

    fn tick(&mut self, action: usize, random: &mut Random) -> (f32, Option<Ending>) {
        let demand = DEMAND[self.weekday] * random.random_range(70..=130) / 100;
        (self.trade(action, demand), None)
    }

    fn sense(&self) -> impl IntoIterator<Item = f32> {
        [self.weekday as u32].into_iter().chain(self.shelf).chain(self.ordered).map(|count| count as f32)
    }
}

impl Scripted for Shop {
    /// Tries every pair of orders for today and tomorrow.
    fn script(&self) -> usize {
        let orders = 0..Self::ACTIONS.len();
        let pairs = orders.clone().flat_map(|today| orders.clone().map(move |tomorrow| [today, tomorrow]));
        let prospects = pairs.map(|pair| (self.prospect(pair), pair[0]));
        prospects.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, today)| today)
    }
}
