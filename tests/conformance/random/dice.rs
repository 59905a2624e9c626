//! Seeded choices.

pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.roll() < chance
    }

    /// A number from 0 to 99, so that the arms of a `match` on it read as percentages.
    pub fn roll(&mut self) -> u32 {
        self.0.u32(0..100)
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        self.0.usize(least..=most)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }
}
