//! The launches of a program, found by a kernel's name.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Launch;
use crate::spelling::matches_pattern;

#[derive(Clone, Debug, Default)]
pub struct Launches {
    /// Those that the settings state for every program. There may be thousands, so they are shared.
    pub common: Arc<LaunchIndex>,
    pub own: Vec<Launch>,
}

impl Launches {
    pub fn of(&self, kernel: &str) -> impl Iterator<Item = &Launch> {
        let common = self.common.positions_of(kernel).into_iter().map(|it| &self.common.all[it]);
        common.chain(self.own.iter().filter(move |launch| launch.names(kernel)))
    }
}

impl PartialEq for Launches {
    fn eq(&self, other: &Self) -> bool {
        self.own == other.own
            && (Arc::ptr_eq(&self.common, &other.common) || self.common.all == other.common.all)
    }
}

#[derive(Debug, Default)]
pub struct LaunchIndex {
    all: Vec<Launch>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// Those with a `*` in a name.
    patterned: Vec<usize>,
}

impl LaunchIndex {
    pub fn new(all: Vec<Launch>) -> Self {
        let mut index = Self::default();
        for (position, launch) in all.iter().enumerate() {
            for name in &launch.kernels {
                match name.contains('*') {
                    true => index.patterned.push(position),
                    false => index.by_name.entry(name.clone()).or_default().push(position),
                }
            }
        }
        Self { all, ..index }
    }

    /// Of the launches that name the kernel, in order.
    pub fn positions_of(&self, kernel: &str) -> Vec<usize> {
        let mut positions = self.by_name.get(kernel).cloned().unwrap_or_default();
        positions.extend(self.patterned.iter().filter(|&&it| self.all[it].names(kernel)));
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

impl Launch {
    pub fn names(&self, kernel: &str) -> bool {
        self.kernels.iter().any(|pattern| matches_pattern(pattern, kernel))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_gets_each_launch_that_names_it_once_and_in_order() {
        let launch = |names: &str| Launch {
            kernels: names.split(' ').map(String::from).collect(),
            ..Launch::default()
        };
        let common = ["s*", "scan", "sum s*m sum", "*n", "sum"].map(launch).into();
        let own = ["sum", "scan"].map(launch).into();
        let launches = Launches { common: Arc::new(LaunchIndex::new(common)), own };
        let found = Vec::from_iter(launches.of("sum").map(|it| it.kernels.join(" ")));
        assert_eq!(found, ["s*", "sum s*m sum", "sum", "sum"]);
    }
}
