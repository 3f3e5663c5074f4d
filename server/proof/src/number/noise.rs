//! Tells a gain from noise, by measuring old and new in turn until a rank test is sure.

use goalpost_model::metric::Direction;

/// With fewer pairs, no order of the numbers is unlikely enough.
const FEWEST_NOISY_PAIRS: usize = 5;
const PAIRS_TO_GIVE_UP: usize = 8;
const MOST_PAIRS: usize = 20;
/// In standard deviations of the Mann-Whitney statistic. Chance passes it about once in 200 times.
const SURE: f64 = 2.6;
const HOPELESS: f64 = 0.5;
/// From the mean deviation to the standard one, if the noise is normal.
const TO_STANDARD_DEVIATION: f64 = 1.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Better,
    Same,
    Worse,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub standing: Standing,
    pub old: f64,
    pub new: f64,
    /// Of the old number.
    pub noise: f64,
}

/// The measurements of two states of the files.
#[derive(Default)]
pub struct Samples {
    old: Vec<f64>,
    new: Vec<f64>,
}

impl Samples {
    /// `measure` is told whether the new files are meant. Numbers that have not varied in
    /// `steady_pairs` are taken to be exact.
    pub fn compare<E>(
        direction: Direction,
        steady_pairs: usize,
        mut measure: impl FnMut(bool) -> Result<f64, E>,
    ) -> Result<Comparison, E> {
        let mut samples = Self::default();
        loop {
            // Each goes first in turn, so that neither gains by a machine that warms up.
            let is_new_first = samples.old.len() % 2 == 0;
            for is_new in [is_new_first, !is_new_first] {
                let side = if is_new {
                    &mut samples.new
                } else {
                    &mut samples.old
                };
                side.push(measure(is_new)?);
            }
            if let Some(standing) = samples.standing(direction, steady_pairs) {
                return Ok(Comparison {
                    standing,
                    old: median(&samples.old),
                    new: median(&samples.new),
                    noise: noise_of(&samples.old),
                });
            }
        }
    }

    /// None while more measurements could change it.
    fn standing(&self, direction: Direction, steady_pairs: usize) -> Option<Standing> {
        let pairs = self.old.len();
        let gain = direction.gain(median(&self.old), median(&self.new));
        // Two copies of the same files can differ a little, however often they are measured.
        let noise = f64::midpoint(noise_of(&self.old), noise_of(&self.new));
        let by_size = match () {
            () if gain > noise => Standing::Better,
            () if gain < -noise => Standing::Worse,
            () => Standing::Same,
        };
        if pairs >= steady_pairs && is_steady(&self.old) && is_steady(&self.new) {
            return Some(by_size);
        }
        let lead = self.lead_of_new(direction);
        match by_size {
            _ if pairs < FEWEST_NOISY_PAIRS => None,
            Standing::Better if lead >= SURE => Some(by_size),
            Standing::Worse if lead <= -SURE => Some(by_size),
            // It may yet prove to be.
            Standing::Worse if pairs < PAIRS_TO_GIVE_UP => None,
            _ if pairs >= MOST_PAIRS || (pairs >= PAIRS_TO_GIVE_UP && lead < HOPELESS) => {
                Some(Standing::Same)
            }
            _ => None,
        }
    }

    /// How far more often than by chance a new number beats an old one, in standard deviations.
    fn lead_of_new(&self, direction: Direction) -> f64 {
        let mut balance = 0.0;
        for old in &self.old {
            for new in &self.new {
                let gain = direction.gain(*old, *new);
                balance += if gain == 0.0 {
                    0.0
                } else {
                    gain.signum() / 2.0
                };
            }
        }
        let pairs = count_of(&self.old);
        balance / (pairs * pairs * (2.0 * pairs + 1.0) / 12.0).sqrt()
    }
}

pub fn is_steady(values: &[f64]) -> bool {
    values.windows(2).all(|pair| pair[0] - pair[1] == 0.0)
}

/// Takes at least one value.
pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    f64::midpoint(sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2])
}

/// About a standard deviation. The farthest of several values is left out, since a first run may build.
pub fn noise_of(values: &[f64]) -> f64 {
    let middle = median(values);
    let mut distances: Vec<f64> = values.iter().map(|value| (value - middle).abs()).collect();
    distances.sort_by(f64::total_cmp);
    if let [.., next, farthest] = distances.as_mut_slice() {
        *farthest = *next;
    }
    TO_STANDARD_DEVIATION * distances.iter().sum::<f64>() / count_of(values)
}

fn count_of(values: &[f64]) -> f64 {
    f64::from(u32::try_from(values.len()).unwrap_or(u32::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seeded, and about normal with a standard deviation of 1.
    fn noise(state: &mut u32) -> f64 {
        let mut next = || {
            *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            f64::from(*state) / f64::from(u32::MAX)
        };
        (0..12).map(|_| next()).sum::<f64>() - 6.0
    }

    /// In how many of 1,000 comparisons the new number counts as better. `value` also gets how many came before.
    fn gains(value: impl Fn(bool, f64, f64) -> f64) -> usize {
        let mut state = 1;
        let is_gain = |_: &u32| {
            let mut earlier = 0.0;
            let compared = Samples::compare(Direction::Minimize, 2, |is_new| {
                earlier += 1.0;
                Ok::<_, ()>(value(is_new, noise(&mut state), earlier))
            });
            compared.unwrap().standing == Standing::Better
        };
        (0..1000).filter(is_gain).count()
    }

    #[test]
    fn noise_and_drift_are_no_gain() {
        assert!(gains(|_, noise, _| 100.0 + 10.0 * noise) <= 25);
        assert!(gains(|_, noise, earlier| 100.0 + noise - earlier) <= 25);
        assert!(gains(|_, noise, _| (3.0 + 0.3 * noise).round()) <= 25);
        assert!(gains(|is_new, noise, _| 100.0 + 10.0 * noise - f64::from(is_new)) <= 50);
    }

    #[test]
    fn a_gain_of_twice_the_noise_is_found_in_spite_of_spikes() {
        let size = |is_new| if is_new { 80.0 } else { 100.0 };
        assert!(gains(|is_new, noise, _| size(is_new) * (1.0 + 0.1 * noise)) >= 980);
        let with_cold_start = |is_new, noise: f64, earlier| {
            size(is_new) * (1.0 + 0.1 * noise) + if earlier <= 2.0 { 5000.0 } else { 0.0 }
        };
        assert!(gains(with_cold_start) >= 950);
    }

    #[test]
    fn a_steady_number_is_exact_and_is_measured_in_turns() {
        for (new, direction, standing) in [
            (999.0, Direction::Minimize, Standing::Better),
            (999.0, Direction::Maximize, Standing::Worse),
            (1000.0, Direction::Minimize, Standing::Same),
        ] {
            let mut order = Vec::new();
            let compared = Samples::compare(direction, 2, |is_new| {
                order.push(is_new);
                Ok::<_, ()>(if is_new { new } else { 1000.0 })
            });
            assert_eq!(
                compared,
                Ok(Comparison {
                    standing,
                    old: 1000.0,
                    new,
                    noise: 0.0
                })
            );
            assert_eq!(order, [true, false, false, true]);
        }
    }
}
