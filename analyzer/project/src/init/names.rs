//! What a name says about itself.

use cllint_base::spelling::{is_one_edit_apart, looks_like_macro};
use std::collections::{BTreeMap, BTreeSet};

use super::skim::{Usage, Usages};

/// Headers that a host library adds to every build, and the names that they declare.
const LIBRARY_HEADERS: &[(&str, &[&str])] = &[("pyopencl-complex.h", &["cfloat_*", "cdouble_*"])];

/// What a macro may stand for, by a part of its name. The first match wins.
const MEANINGS: &[(&str, &str)] = &[
    ("WITHIN", ""),
    ("OVERLOAD", "__attribute__((overloadable))"),
    ("KERNEL", "__kernel"),
    ("GLOBAL", "__global"),
    ("LOCAL", "__local"),
    ("SHARED", "__local"),
    ("CONSTANT", "__constant"),
    ("RESTRICT", "restrict"),
];

/// The `external` entries that stand for a host library's header.
pub(super) fn library_header(included: &str) -> Vec<String> {
    let known = LIBRARY_HEADERS.iter().filter(|(header, _)| *header == included);
    known
        .flat_map(|(header, names)| names.iter().chain([header]))
        .map(|&it| it.to_owned())
        .collect()
}

/// Whether it may be a macro that is pasted together: `TILE` and `READ_src_IMAGE` may; `tile` and `sumX` not.
pub(super) fn has_capital_part(name: &str) -> bool {
    looks_like_macro(name) || name.split('_').any(|part| part.len() >= 3 && looks_like_macro(part))
}

/// Whether it is used once, and a name that is used more has a letter more, less or out of turn.
/// A changed letter or digit does not count: `SIZE_X` and `SIZE_Y` are both meant.
pub(super) fn looks_misspelt(name: &str, usages: &Usages) -> bool {
    const SHORTEST: usize = 5;
    let count = |name: &str| usages.get(name).map_or(0, |usage| usage.count);
    let digits = |name: &str| String::from_iter(name.chars().filter(char::is_ascii_digit));
    let is_slip = |other: &str| {
        is_one_edit_apart(name, other)
            && strsim::hamming(name, other) != Ok(1)
            && digits(name) == digits(other)
    };
    name.len() >= SHORTEST
        && count(name) == 1
        && usages.iter().any(|(other, usage)| usage.count > 1 && is_slip(other))
}

/// The `-D` value that makes a macro the qualifier that its name suggests.
pub(super) fn as_qualifier(name: &str) -> Option<String> {
    let (_, meaning) = MEANINGS.iter().find(|(part, _)| name.contains(part))?;
    Some(format!("{name}={meaning}"))
}

/// Values for `-D` to try on a macro that `external` cannot stand for: a qualifier, or a wrapper.
pub(super) fn meanings(name: &str, usage: Usage) -> impl Iterator<Item = String> {
    let qualifier =
        usage.is_before_name.then(|| as_qualifier(name).unwrap_or_else(|| format!("{name}=")));
    qualifier.into_iter().chain(usage.is_called.then(|| format!("{name}(x)=x")))
}

/// The prefix that the names of one library share: `dw` for `dw_plus`.
pub(super) fn family(name: &str) -> Option<&str> {
    Some(name.split_once('_')?.0).filter(|first| !first.is_empty() && !has_capital_part(name))
}

/// Writes many names that differ only in the middle as one pattern, such as `READ_*_IMAGE`.
/// A pattern that covers one of the project's `own` names would hide slips in those.
pub(super) fn patterns<'a>(
    names: &BTreeSet<String>,
    own: impl Iterator<Item = &'a str> + Clone,
) -> Vec<String> {
    const FEWEST: usize = 5;
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for name in names {
        let ends =
            name.split_once('_').and_then(|(first, rest)| Some((first, rest.rsplit_once('_')?.1)));
        let pattern = ends
            .filter(|(first, _)| !first.is_empty())
            .map(|(first, last)| format!("{first}_*_{last}"));
        families.entry(pattern.unwrap_or_else(|| name.clone())).or_default().push(name.clone());
    }
    let entries = families.into_iter().flat_map(|(pattern, members)| {
        let covers = |name: &str| {
            pattern
                .split_once('*')
                .is_some_and(|(start, end)| name.starts_with(start) && name.ends_with(end))
        };
        if members.len() >= FEWEST && !own.clone().any(covers) { vec![pattern] } else { members }
    });
    Vec::from_iter(entries.collect::<BTreeSet<_>>())
}

#[cfg(test)]
mod tests {
    use super::super::skim::Skim;
    use super::*;

    #[test]
    fn tells_a_slip_from_a_sibling() {
        let mut usages = Usages::default();
        Skim::of("TILE_X TILE_X TILE_Y TILE_X2 TLIE_X TIL_X;", &mut usages);
        let slips = ["TILE_X", "TILE_Y", "TILE_X2", "TLIE_X", "TIL_X"]
            .map(|it| looks_misspelt(it, &usages));
        assert_eq!(slips, [false, false, false, true, true]);
    }

    #[test]
    fn only_a_large_family_becomes_a_pattern() {
        let names =
            "READ_a_IMAGE READ_b_IMAGE READ_c_IMAGE READ_d_IMAGE READ_e_f_IMAGE WG_X_SIZE N";
        let names = names.split(' ').map(String::from).collect();
        assert_eq!(patterns(&names, [].into_iter()), ["N", "READ_*_IMAGE", "WG_X_SIZE"]);
        assert_eq!(patterns(&names, ["READ_own_IMAGE"].into_iter()).len(), 7);
    }
}
