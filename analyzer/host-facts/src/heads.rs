//! Finds the heads of kernels in a host file's raw text, so that those which were not checked can
//! be named. A head is a definition up to its opening brace.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::ir::{Module, Span};
use crate::recognize;

pub struct Head {
    pub start: usize,
    /// Empty if the host computes the name.
    pub name: Range<u32>,
}

/// The heads in `text`, which may be split over literals and spell its line ends `\n`.
pub fn within(text: &[u8]) -> impl Iterator<Item = Head> {
    let head = regex!(
        r#"(?x) (?: \b | \\[nt] )
           (?<start> (?: (?:__)?kernel | KERNEL ) (?: \s | \\[nrt] | ["\\] )+
                     (?: __attribute__ [^;{}]*? )? void | void \s+ (?:__)?kernel )
           (?: \s | \\[nrt] | ["\\] )+ (?: __attribute__ \s* \(\( [^;{}]*? \)\)+ \s* )?
           (?<name> \w* ) (?<next> [^;{]* ) \{ (?<elided> \s* \.\.\. )?"#
    );
    let is_metal = |parameters: &[u8]| regex!(r"\[\[\s*\w|\bdevice\s+\w").is_match(parameters);
    head.captures_iter(text).filter_map(move |found| {
        if found.name("elided").is_some() || is_metal(&found["next"]) {
            return None;
        }
        let name = found.name("name")?.range();
        let is_computed = matches!(found["next"], [] | [b'%' | b'$', ..]);
        let end = if is_computed { name.start } else { name.end };
        Some(Head { start: found.name("start")?.start(), name: name.start as u32..end as u32 })
    })
}

/// The heads that stand as code in a C or C++ file.
pub fn as_code(source: &str) -> Vec<Head> {
    if !recognize::may_hold_kernel(source) || source.contains("R\"") {
        return Vec::new();
    }
    let code = recognize::code_only(source.into());
    let mut nesting = Nesting::new(&code);
    within(&code).filter(|head| !nesting.is_in_parentheses(head.start)).collect()
}

/// The heads in strings and macro arguments that are no part of a recognized kernel string.
/// `claimed` are the offsets of those strings' characters.
pub(crate) fn unclaimed(
    module: &Module,
    file: u32,
    claimed: impl Iterator<Item = u32>,
) -> Vec<Head> {
    /// Each costs a search of the literals.
    const MOST_HEADS: usize = 1_000;
    let source = module.file.text();
    let mut heads = Vec::from_iter(within(source.as_bytes()));
    let mut starts = FxHashSet::from_iter(heads.iter().map(|head| head.start));
    for offset in claimed {
        starts.remove(&(offset as usize));
    }
    heads.retain(|head| starts.contains(&head.start) && !follows_prose(&source[..head.start]));
    heads.truncate(MOST_HEADS);
    if heads.is_empty() {
        return heads;
    }
    let code = recognize::code_only(source.into());
    let mut nesting = Nesting::new(&code);
    heads.retain(|head| {
        let holds = |span: &Span| span.file == file && span.range().contains(&head.start);
        let is_argument = code[head.start] != b' ' && nesting.is_in_parentheses(head.start);
        module.literals.iter().map(|it| &it.span).chain(&module.guesses).any(holds)
            || module.family.is_c() && is_argument
    });
    heads
}

/// Whether a sentence leads up to the head, as in "For example: kernel void ...".
fn follows_prose(before: &str) -> bool {
    const REACH: usize = 200;
    let before = &before.as_bytes()[before.len().saturating_sub(REACH)..];
    regex!(r"(\b[A-Za-z][a-z]*[:.,]?)(\s|\\n)*$").is_match(before)
        && !regex!(r"#[^\n]*(\n|\\n)\s*$|\b(static|inline|extern)\s+$").is_match(before)
}

/// Counts the open parentheses up to offsets that only grow.
struct Nesting<'a> {
    code: &'a [u8],
    offset: usize,
    depth: usize,
}

impl<'a> Nesting<'a> {
    fn new(code: &'a [u8]) -> Self {
        Self { code, offset: 0, depth: 0 }
    }

    fn is_in_parentheses(&mut self, offset: usize) -> bool {
        for byte in &self.code[self.offset..offset] {
            match byte {
                b'(' => self.depth += 1,
                b')' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
        self.offset = offset;
        self.depth > 0
    }
}
