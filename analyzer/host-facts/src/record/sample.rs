//! Chooses the launches to keep of a kernel that has many, and likewise the builds of a program.

use std::collections::{BTreeMap, BTreeSet};

use super::format::{Argument, Launch};

pub(super) const MOST_PROGRAMS: usize = 2_000;
/// Of the programs that differ only in macros and numbers. A tuner builds thousands.
const MOST_VARIANTS: usize = 16;
pub(super) const MOST_LAUNCHES: usize = 32;
pub(super) const MOST_REFUSALS: usize = 8;
pub(super) const MOST_REFUSED_NAMES: usize = 64;
/// Each part of a program is checked with all the others.
pub(super) const MOST_PARTS: usize = 200;

/// Of those that do not divide evenly, and likewise of group sizes, before the extremes get a turn.
const SHARE: usize = 6;

/// Leaves each launch once, in order. The result does not depend on the order that they came in.
pub(super) fn thin(launches: &mut Vec<Launch>) {
    launches.sort();
    launches.dedup();
    let refused = Vec::from_iter(launches.extract_if(.., |launch| launch.refused.is_some()));
    *launches = choose(launches, MOST_LAUNCHES);
    launches.extend(choose(&refused, MOST_REFUSALS));
}

fn choose(all: &[Launch], most: usize) -> Vec<Launch> {
    let chosen = BTreeSet::from_iter(ranked(all).take(most));
    chosen.into_iter().map(|index| all[index].clone()).collect()
}

/// The index of each launch once, those first that are likeliest to show a fault.
pub(super) fn ranked(all: &[Launch]) -> impl Iterator<Item = usize> + use<> {
    let indices = || 0..all.len();
    let extremes = |measure: &dyn Fn(&Launch) -> Option<i128>| {
        let measured = || indices().filter_map(|index| Some((measure(&all[index])?, index)));
        let (least, greatest) = (measured().min(), measured().max());
        let varies = least.map(|it| it.0) != greatest.map(|it| it.0);
        Vec::from_iter(least.into_iter().chain(greatest).filter(|_| varies).map(|it| it.1))
    };
    let mut shapes = BTreeSet::new();
    let shapes = Vec::from_iter(indices().filter(|&index| shapes.insert(&all[index].local)));
    let uneven = Vec::from_iter(indices().filter(|&index| all[index].is_uneven()));

    let mut wanted = extremes(&|launch| Some(product(launch.global.as_ref()?)));
    let parameters = 0..all.iter().map(|launch| launch.arguments.len()).max().unwrap_or(0);
    wanted.extend(spread(&uneven, 2));
    for at in parameters.clone() {
        wanted.extend(extremes(&|launch| launch.room(at)).first());
    }
    wanted.extend(extremes(&|launch| Some(product(launch.local.as_ref()?))));
    wanted.extend(spread(&uneven, SHARE).chain(spread(&shapes, SHARE)));
    for at in parameters {
        wanted.extend(extremes(&|launch| launch.arguments.get(at)?.measure()));
    }
    for at in 0..3 {
        let size = |sizes: &Option<Vec<u64>>| Some(i128::from(*sizes.as_ref()?.get(at)?));
        wanted.extend(extremes(&|launch| size(&launch.global)));
        wanted.extend(extremes(&|launch| size(&launch.local)));
        wanted.extend(extremes(&|launch| size(&launch.offset).or(Some(0))));
    }
    wanted.extend(shapes);
    wanted.extend(spread(&Vec::from_iter(indices()), MOST_LAUNCHES).chain(indices()));
    let mut seen = BTreeSet::new();
    wanted.into_iter().filter(move |&index| seen.insert(index))
}

/// `families` has one for each program. Every family keeps a program before any keeps a second.
pub(super) fn keep_variants<T>(programs: &mut Vec<T>, families: Vec<impl Ord>, most: usize) {
    let mut members = BTreeMap::<_, Vec<usize>>::new();
    for (index, family) in families.into_iter().enumerate() {
        members.entry(family).or_default().push(index);
    }
    let ranked = members.values().flat_map(|it| spread(it, MOST_VARIANTS).enumerate());
    let ranked = BTreeSet::from_iter(ranked);
    let kept = BTreeSet::from_iter(ranked.into_iter().take(most).map(|(_, index)| index));
    let mut indices = 0..;
    programs.retain(|_| indices.next().is_some_and(|index| kept.contains(&index)));
}

/// At most so many, at even steps from the first to the last.
fn spread<T: Copy>(items: &[T], most: usize) -> impl Iterator<Item = T> {
    let count = items.len().min(most);
    (0..count).map(move |step| items[step * (items.len() - 1) / (count - 1).max(1)])
}

fn product(sizes: &[u64]) -> i128 {
    sizes.iter().fold(1, |product: i128, &size| product.saturating_mul(size.into()))
}

impl Launch {
    /// How much of a buffer there is for each work-item, or of `local` memory for each in a group.
    fn room(&self, parameter: usize) -> Option<i128> {
        let (bytes, sizes) = match *self.arguments.get(parameter)? {
            Argument::Buffer(bytes) => (bytes?, &self.global),
            Argument::Local(bytes) => (bytes, &self.local),
            _ => return None,
        };
        (i128::from(bytes) << 32).checked_div(product(sizes.as_ref()?))
    }

    /// 1000 work-items in groups of 64, or 1024 of them for an argument of 1000.
    fn is_uneven(&self) -> bool {
        let mut sizes = self.global.iter().flatten().zip(self.local.iter().flatten());
        sizes.any(|(&global, &local)| {
            let is_rounded_up = |argument: &Argument| match *argument {
                Argument::Value { bits: Some(it @ 1..), .. } => it < global && global - it < local,
                _ => false,
            };
            local > 1 && (global % local != 0 || self.arguments.iter().any(is_rounded_up))
        })
    }
}

impl Argument {
    fn measure(&self) -> Option<i128> {
        match *self {
            Self::Value { size: 4, bits } => Some((bits? as i32).into()),
            Self::Value { bits, .. } => Some((bits? as i64).into()),
            Self::Null(bytes) | Self::Local(bytes) | Self::Buffer(Some(bytes)) => {
                Some(bytes.into())
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(global: u64, local: u64, n: i32) -> Launch {
        let arguments = vec![Argument::Value { size: 4, bits: Some((n as u32).into()) }];
        Launch {
            global: Some(vec![global]),
            local: Some(vec![local]),
            arguments,
            ..Launch::default()
        }
    }

    #[test]
    fn equal_launches_count_once() {
        let mut launches = vec![launch(128, 64, 1), launch(64, 64, 1), launch(128, 64, 1)];
        thin(&mut launches);
        assert_eq!(launches, [launch(64, 64, 1), launch(128, 64, 1)]);
    }

    #[test]
    fn the_largest_and_the_one_with_least_room_come_early() {
        let with_buffer = |global: u64| Launch {
            arguments: vec![Argument::Buffer(Some(4 * global - u64::from(global == 640)))],
            ..launch(global, 64, 0)
        };
        let launches = Vec::from_iter((1..=20).map(|it| with_buffer(64 * it)));
        assert_eq!(Vec::from_iter(ranked(&launches).take(3)), [0, 19, 9]);
        assert_eq!(ranked(&launches).count(), 20);
    }

    #[test]
    fn of_many_the_extremes_and_the_uneven_are_kept() {
        let odd = [launch(6400, 64, 6399), launch(12800, 32, 0), launch(19200, 64, -5)];
        let mut launches = Vec::from_iter((1..=500).map(|it| launch(64 * it, 64, 64 * it as i32)));
        let ends = [launches[0].clone(), launches[499].clone()];
        launches.extend(odd.clone());
        let mut reversed = Vec::from_iter(launches.iter().rev().cloned());
        thin(&mut launches);
        thin(&mut reversed);
        assert_eq!((launches.len(), &launches), (MOST_LAUNCHES, &reversed));
        assert!(odd.iter().chain(&ends).all(|launch| launches.contains(launch)));
    }
}
