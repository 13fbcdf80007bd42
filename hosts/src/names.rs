//! Decides which undeclared names are faults, and which the rest of the program supplies.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use cllint_analyzer::{Finding, Report};
use cllint_base::spelling::{is_one_edit_apart, looks_like_macro};
use cllint_host_facts::kernel::{Extent, Kernel};
use cllint_host_facts::regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::macro_effects::MacroEffects;

/// With more undeclared names than this, they are not worth comparing with every word.
const MOST_TYPO_TESTS: usize = 500;

#[derive(Clone, Copy, Default)]
struct Uses {
    count: usize,
    is_function_or_type: bool,
}

/// Where each word stands in a host file. Few files need it, so it is worked out at its first use.
pub struct HostWords<'a> {
    text: &'a str,
    offsets: OnceCell<FxHashMap<&'a [u8], Vec<u32>>>,
}

impl<'a> HostWords<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offsets: OnceCell::new() }
    }

    fn offsets_of(&self, word: &[u8]) -> &[u32] {
        let all = self.offsets.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            // A name may touch an escape or an option: `\nname`, `-Dname`.
            let words = regex!(r"(?:\\[nt]|-D)?(\w+)").captures_iter(self.text.as_bytes());
            for word in words.filter_map(|it| it.get(1)) {
                all.entry(word.as_bytes()).or_default().push(word.start() as u32);
            }
            all
        });
        all.get(word).map_or(&[], Vec::as_slice)
    }
}

/// The undeclared names that may well be declared out of sight, or defined by an unknown option.
pub fn supplied_elsewhere(
    kernel: &Kernel,
    report: &Report,
    words: &HostWords<'_>,
    effects: &MacroEffects<'_>,
) -> Vec<String> {
    if report.undeclared.is_empty() {
        return Vec::new();
    }
    let uses = uses_in(kernel.source.text().as_bytes());
    let own = FxHashSet::from_iter(kernel.host_offsets());
    let is_mentioned = |word: &[u8]| words.offsets_of(word).iter().any(|at| !own.contains(at));
    let is_settled = |word: &[u8], uses: &Uses| {
        uses.count > 1
            || is_mentioned(word)
            || report.undeclared.iter().all(|it| it.as_bytes() != word)
    };
    let has_neighbour = |name: &str| {
        uses.iter().any(|(word, uses)| {
            is_slip(name, &String::from_utf8_lossy(word)) && is_settled(word, uses)
        })
    };
    let is_supplied = |name: &&String| {
        let uses = uses.get(name.as_bytes()).copied().unwrap_or_default();
        let is_typo = uses.count == 1
            && report.undeclared.len() <= MOST_TYPO_TESTS
            && (has_neighbour(name) || report.findings.iter().any(|it| corrects(it, name)));
        match kernel.extent {
            _ if is_mentioned(name.as_bytes()) && name.len() > 2 => true,
            _ if looks_like_macro(name) => !is_typo || name.len() < 4,
            _ if effects.may_declare(name) && !is_typo => true,
            Extent::Whole => kernel.options.is_open && !is_typo,
            Extent::Unknown => uses.is_function_or_type && !is_typo,
            Extent::Part => !is_typo,
        }
    };
    report.undeclared.iter().filter(is_supplied).cloned().collect()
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

/// Whether the finding offers a known name, such as a builtin's, of which `name` is a slip.
fn corrects(finding: &Finding, name: &str) -> bool {
    let mut edits = finding.fix.iter().flat_map(|fix| &fix.edits);
    finding.location.text() == name && edits.any(|edit| is_slip(name, &edit.text))
}

/// Whether one wrong keystroke turns `known` into `name`. Siblings do not count: `dot3` beside
/// `dot`, `size_y` beside `size_x`, `j` beside `i`.
fn is_slip(name: &str, known: &str) -> bool {
    const LONG: usize = 6;
    let stem = |name: &str| name.replace(|it: char| it.is_ascii_digit(), "");
    let letters = |name: &str| BTreeSet::from_iter(name.chars());
    let differs_within = name.len() >= LONG && name.chars().last() == known.chars().last();
    is_one_edit_apart(name, known)
        && (stem(name) != stem(known) || letters(name) == letters(known))
        && (letters(name) == letters(known)
            || differs_within
            || name.len() >= 3 && name.len() < known.len())
}
