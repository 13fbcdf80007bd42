//! Says how much of each kernel in a host file was checked.

use std::ops::Range;
use std::sync::Arc;

use cllint_analyzer::coverage::{Gap, KernelCoverage, Status};
use cllint_analyzer::{Location, SourceFile};
use cllint_host_facts::heads;
use cllint_host_facts::kernel::{HOLE_PREFIX, Kernel, touches};

use crate::{CheckedHost, Skipped};

impl CheckedHost {
    /// The kernels of each string and build, placed in the host file, and those that were skipped.
    /// They are for [`cllint_analyzer::coverage::merge`].
    pub fn coverage(&self) -> Vec<KernelCoverage> {
        let mut all = Vec::new();
        for string in &self.kernels {
            all.extend(string.checked.kernels().map(|it| in_host(it.clone(), &string.kernel)));
        }
        all.extend(self.skipped.iter().flat_map(of_skipped));
        if all.is_empty() {
            all = unread_kernels(&self.file);
        }
        all
    }
}

/// The kernels that stand as code in a file that is not read as OpenCL C, each as skipped.
pub fn unread_kernels(file: &Arc<SourceFile>) -> Vec<KernelCoverage> {
    let reason = "its file has a host language's extension, and `[[programs]]` does not list it";
    let name = |head: heads::Head| Location { file: file.clone(), range: head.name };
    let heads = heads::as_code(file.text());
    heads.into_iter().map(|head| KernelCoverage::skipped(name(head), reason)).collect()
}

fn of_skipped(Skipped { location, reason }: &Skipped) -> Vec<KernelCoverage> {
    let Location { file, range } = location;
    let is_whole_file = *range == (0..0);
    let text = if is_whole_file { file.text() } else { location.text() };
    let skipped = |name: Range<u32>| {
        let range = range.start + name.start..range.start + name.end;
        KernelCoverage::skipped(Location { file: file.clone(), range }, reason)
    };
    let named = Vec::from_iter(heads::within(text.as_bytes()).map(|head| skipped(head.name)));
    if named.is_empty() { vec![skipped(0..0)] } else { named }
}

fn in_host(mut coverage: KernelCoverage, string: &Kernel) -> KernelCoverage {
    for gap in &mut coverage.gaps {
        if let Gap::External(names) = gap {
            let hole = names.iter().find_map(|name| string.hole_named(name));
            names.retain(|name| !name.contains(HOLE_PREFIX));
            if let Some(range) = hole.filter(|_| names.is_empty()) {
                *gap = Gap::Hole(Location { file: string.source.clone(), range });
            }
        }
    }
    if let Some(name) = &mut coverage.name {
        string.name_holes(name);
    }
    coverage.relocate(|location| match string.holds(location) {
        true => string.to_host(location.range.clone()),
        false => location.clone(),
    });
    coverage
}

/// Marks the kernels that `hidden` holes affect. Such a hole stands for code, which leaves no name
/// for the analyzer to follow. One outside all kernels may be in a helper that any of them calls.
pub fn add_hidden_holes(kernels: &mut [KernelCoverage], hidden: &[Range<u32>], string: &Kernel) {
    let lies_in = |hole: &Range<u32>, kernel: &KernelCoverage| {
        string.holds(&kernel.location) && touches(hole, &kernel.extent)
    };
    let shared = hidden.iter().find(|hole| !kernels.iter().any(|kernel| lies_in(hole, kernel)));
    for kernel in kernels.iter_mut().filter(|kernel| kernel.status() <= Status::Partial) {
        if let Some(hole) = hidden.iter().find(|hole| lies_in(hole, kernel)).or(shared) {
            let range = hole.clone();
            kernel.gaps.push(Gap::Hole(Location { file: string.source.clone(), range }));
        }
    }
}
