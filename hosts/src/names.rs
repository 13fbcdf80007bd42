//! Decides which undeclared names are faults, and which the rest of the program supplies.

use cllint_analyzer::{Finding, Report};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::kernel::{Extent, Kernel};

#[derive(Clone, Copy, Default)]
struct Uses {
    count: usize,
    is_function_or_type: bool,
}

/// The undeclared names that may well be declared out of sight, or defined by an unknown option.
pub fn supplied_elsewhere(kernel: &Kernel, report: &Report) -> Vec<String> {
    if report.undeclared.is_empty() || kernel.is_closed() {
        return Vec::new();
    }
    let (uses, rest) = (uses_in(kernel.source.text().as_bytes()), rest_of_host(kernel));
    // A name may touch an escape or an option: `\nname`, `-Dname`.
    let words = regex!(r"(?:\\[nt]|-D)?(\w+)").captures_iter(&rest);
    let mentioned = FxHashSet::from_iter(words.filter_map(|it| Some(it.get(1)?.as_bytes())));
    let is_supplied = |name: &&String| {
        let uses = uses.get(name.as_bytes()).copied().unwrap_or_default();
        let is_typo = uses.count == 1 && report.findings.iter().any(|it| corrects(it, name));
        match kernel.extent {
            _ if mentioned.contains(name.as_bytes()) && name.len() > 2 => true,
            _ if is_macro_like(name) => !is_typo || name.len() < 4,
            Extent::Whole => mentioned.contains(name.as_bytes()) && kernel.options.is_open,
            Extent::Unknown => uses.is_function_or_type && !is_typo,
            Extent::Part => !is_typo,
        }
    };
    report.undeclared.iter().filter(is_supplied).cloned().collect()
}

pub fn is_macro_like(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

fn uses_in(source: &[u8]) -> FxHashMap<&[u8], Uses> {
    let mut all = FxHashMap::<_, Uses>::default();
    for word in regex!(r"\w+").find_iter(source) {
        let uses = all.entry(word.as_bytes()).or_default();
        uses.count += 1;
        uses.is_function_or_type |=
            regex!(r"^(\s*\(|[\s*]+[A-Za-z_])").is_match(&source[word.end()..]);
    }
    all
}

/// Whether the finding offers a known name that is close to `name`. One that differs only in its
/// digits is more likely a sibling: `dot3` beside `dot`.
fn corrects(finding: &Finding, name: &str) -> bool {
    let stem = |name: &str| name.replace(|it: char| it.is_ascii_digit(), "");
    let mut edits = finding.fix.iter().flat_map(|fix| &fix.edits);
    finding.location.text() == name && edits.any(|edit| stem(&edit.text) != stem(name))
}

/// The host file without this kernel.
fn rest_of_host(kernel: &Kernel) -> Vec<u8> {
    let mut rest = kernel.host.text().as_bytes().to_vec();
    for range in kernel.host_ranges() {
        rest[range.start as usize..range.end as usize].fill(b' ');
    }
    rest
}
