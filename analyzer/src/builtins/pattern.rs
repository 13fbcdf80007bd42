//! Patterns for the names of builtins, such as `convert_{int,uint}{,2,4}{,_sat}`.
//!
//! Braces offer a choice, and what is chosen can shape the signature. A number is the width `n`,
//! which is 1 where the choice is left empty. A type's name, or the type after the `=` in
//! `read_image{f=float}`, is the element of the type that the signature calls `named`.

use super::types::element_named;
use crate::types::Scalar;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bindings {
    pub width: Option<u8>,
    pub element: Option<Scalar>,
}

/// Matches `name` against patterns that are apart by spaces.
pub(super) fn bind(mut patterns: &str, name: &str) -> Option<Bindings> {
    loop {
        if let Some(bindings) = bind_first(patterns, name) {
            return Some(bindings);
        }
        patterns = &patterns[memchr::memchr(b' ', patterns.as_bytes())? + 1..];
    }
}

fn bind_first(patterns: &str, name: &str) -> Option<Bindings> {
    let shared = patterns.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
    let (patterns, name) = (&patterns[shared..], &name[shared..]);
    match patterns.bytes().next() {
        None | Some(b' ') => name.is_empty().then(Bindings::default),
        Some(b'{') => {
            let (choices, rest) = patterns[1..].split_once('}')?;
            let (meaning, later) = choices_in(choices).find_map(|(spelling, meaning)| {
                Some((meaning, bind_first(rest, name.strip_prefix(spelling)?)?))
            })?;
            let is_width = choices.ends_with(|last: char| last.is_ascii_digit());
            Some(Bindings {
                width: is_width.then(|| meaning.parse().unwrap_or(1)).or(later.width),
                element: element_named(meaning).or(later.element),
            })
        }
        Some(_) => None,
    }
}

/// Every name that one pattern matches.
pub(super) fn expand(pattern: &str) -> Vec<String> {
    let Some((head, (choices, rest))) =
        pattern.split_once('{').and_then(|(head, tail)| Some((head, tail.split_once('}')?)))
    else {
        return vec![pattern.to_owned()];
    };
    let tails = expand(rest);
    choices_in(choices)
        .flat_map(|(choice, _)| tails.iter().map(move |tail| format!("{head}{choice}{tail}")))
        .collect()
}

/// Each choice's spelling and meaning.
fn choices_in(choices: &str) -> impl Iterator<Item = (&str, &str)> {
    choices.split(',').map(|choice| choice.split_once('=').unwrap_or((choice, choice)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_bind_a_width_and_an_element() {
        let pattern = "other to_{int,f=float}{,2,16}{,_sat}";
        let bound = |name| bind(pattern, name).map(|it| (it.element, it.width));
        assert_eq!(bound("to_int"), Some((Some(Scalar::Int), Some(1))));
        assert_eq!(bound("to_f16_sat"), Some((Some(Scalar::Float), Some(16))));
        assert_eq!(bound("other"), Some((None, None)));
        for near_miss in ["to_", "to_int1", "to_float", "to_int2_", "others", "to_é"] {
            assert_eq!(bound(near_miss), None, "{near_miss}");
        }
    }

    #[test]
    fn expands_every_combination() {
        assert_eq!(expand("a{,2}_{x=int,y}"), ["a_x", "a_y", "a2_x", "a2_y"]);
    }
}
