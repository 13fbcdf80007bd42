//! Makes one entry of a kernel that was seen in several variants, targets or programs.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::ops::Range;
use std::path::PathBuf;

use cllint_base::paths::identity;
use rustc_hash::FxHashMap;

use super::{Gap, KernelCoverage, Status};

/// Each kernel once, sorted by file and position.
///
/// It is inactive or skipped only if no build read it. It is checked only if every build that read
/// it checked it in full.
pub fn merge(sightings: impl IntoIterator<Item = KernelCoverage>) -> Vec<KernelCoverage> {
    let mut identities = FxHashMap::<PathBuf, PathBuf>::default();
    let mut by_file = BTreeMap::<PathBuf, Vec<KernelCoverage>>::new();
    for kernel in sightings {
        let path = kernel.location.file.path();
        let file = identities.entry(path.to_owned()).or_insert_with(|| identity(path));
        by_file.entry(file.clone()).or_default().push(kernel);
    }
    by_file.into_values().flat_map(merge_in_file).collect()
}

fn merge_in_file(mut kernels: Vec<KernelCoverage>) -> Vec<KernelCoverage> {
    // A macro may make the name, so the same kernel can be spelled differently where it is not
    // read. Only its place tells that it is the same.
    let is_read = |kernel: &KernelCoverage| kernel.status() <= Status::Partial;
    let read = kernels.iter().filter(|kernel| is_read(kernel));
    let read = Extents::of(read.map(|kernel| kernel.extent.clone()));
    kernels.retain(|kernel| is_read(kernel) || !read.hold(kernel.location.range.start));

    let key = |kernel: &KernelCoverage| (kernel.location.range.start, kernel.name.clone());
    kernels.sort_by_cached_key(|kernel| (key(kernel), kernel.status()));
    kernels.chunk_by(|a, b| key(a) == key(b)).map(combine).collect()
}

/// `sightings` are of one kernel, the best first.
fn combine(sightings: &[KernelCoverage]) -> KernelCoverage {
    let mut kernel = sightings[0].clone();
    if kernel.status() > Status::Partial {
        return kernel;
    }
    let inactive = sightings.iter().map(|build| Extents::of(build.inactive_lines.iter().cloned()));
    let inactive = Vec::from_iter(inactive);
    let holds = |gap: &&Gap| match gap {
        Gap::SwitchedOff { lines, .. } => inactive.iter().all(|all| all.hold(lines.range.start)),
        _ => true,
    };
    if let Some(worst) = sightings.iter().rev().max_by_key(|build| build.races) {
        (kernel.races, kernel.race_reason) = (worst.races, worst.race_reason.clone());
    }
    kernel.gaps.clear();
    for gap in sightings.iter().flat_map(|build| &build.gaps).filter(holds) {
        // One reason of each kind is enough to act on.
        if kernel.gaps.iter().all(|known| discriminant(known) != discriminant(gap)) {
            kernel.gaps.push(gap.clone());
        }
    }
    kernel
}

/// Ranges by their starts, each with the farthest end so far.
struct Extents(Vec<Range<u32>>);

impl Extents {
    fn of(ranges: impl Iterator<Item = Range<u32>>) -> Self {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_by_key(|range| range.start);
        let mut end = 0;
        for range in &mut ranges {
            end = end.max(range.end);
            range.end = end;
        }
        Self(ranges)
    }

    fn hold(&self, offset: u32) -> bool {
        let started = &self.0[..self.0.partition_point(|range| range.start <= offset)];
        started.last().is_some_and(|range| offset < range.end)
    }
}
