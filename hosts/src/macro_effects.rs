//! Finds the errors that a hole, or a macro that is defined out of sight, may explain.
//!
//! Such a macro is checked as a type or a value, but it may stand for a keyword or a bracket.

use std::ops::Range;

use cllint_analyzer::{Finding, FindingKind, Severity};
use cllint_base::rules::{REDEFINITION, SYNTAX};
use cllint_base::spelling::looks_like_macro;
use cllint_host_facts::kernel::{HOLE_PREFIX, Kernel, touches};
use cllint_host_facts::{recognize, regex};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct MacroEffects<'a> {
    kernel: &'a Kernel,
    defined: FxHashSet<&'a [u8]>,
    is_balanced: bool,
    /// The most that any macro or hole does to the statements around it.
    effect: Effect,
    /// Where a macro's use allows any tokens.
    free_ranges: Vec<Range<u32>>,
    /// The words in the arguments of macros that begin a statement, as in `FOR_EACH(i, n)`.
    may_be_declared: FxHashSet<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    None,
    /// It reads as a call or a type, but may open a loop or a block: `FOR(i);`, `BEGIN x`.
    Possible,
    /// No function, type or value stands there: `LOOP {`, `END;`.
    Certain,
}

impl<'a> MacroEffects<'a> {
    /// `hides_code` says that some holes were taken out of the source.
    pub fn about(kernel: &'a Kernel, hides_code: bool) -> Self {
        let source = kernel.source.text().as_bytes();
        let definitions = regex!(r"\bdefine[ \t]+(\w+)").captures_iter(source);
        let mut effects = Self {
            kernel,
            defined: definitions.filter_map(|it| Some(it.get(1)?.as_bytes())).collect(),
            is_balanced: recognize::is_balanced(source),
            effect: if hides_code { Effect::Possible } else { Effect::None },
            free_ranges: Vec::new(),
            may_be_declared: FxHashSet::default(),
        };
        let code = recognize::code_only(source.to_vec());
        let tokens = Tokens::of(&code);
        (0..tokens.ranges.len()).for_each(|index| effects.note(&tokens, index));
        effects
    }

    fn is_unseen_macro(&self, word: &[u8]) -> bool {
        str::from_utf8(word).is_ok_and(looks_like_macro) && !self.defined.contains(word)
    }

    fn note(&mut self, tokens: &Tokens<'_>, index: usize) {
        const MOST_ARGUMENTS: usize = 32;
        let (word, previous) = (tokens.text(index), tokens.text(index.wrapping_sub(1)));
        let is_macro = self.is_unseen_macro(word);
        let closer = tokens.closers.get(&(index + 1)).copied();
        // After a type, the parentheses are a function's own.
        let is_declared = is_word(previous) && !matches!(previous, b"return" | b"else" | b"do");
        let last = closer.or(tokens.has_word_beside(index).then_some(index + 1));
        if let Some(last) = last.filter(|_| is_macro && !is_declared) {
            self.free_ranges
                .push(tokens.ranges[index].start as u32..tokens.ranges[last].end as u32);
        }
        if !is_word(word) || !matches!(previous, b"" | b";" | b"{" | b"}" | b"else" | b"do") {
            return;
        }
        let next = closer.unwrap_or(index) + 1;
        let is_keyword = matches!(word, b"if" | b"for" | b"while" | b"switch" | b"__attribute__");
        let effect = match tokens.text(next) {
            b"{" if is_macro || closer.is_some() && !is_keyword => Effect::Certain,
            _ if word.starts_with(HOLE_PREFIX.as_bytes()) => Effect::Possible,
            _ if !is_macro => Effect::None,
            b";" if closer.is_none() => Effect::Certain,
            name if is_word(name) && tokens.text(next + 1) == b"{" => Effect::Certain,
            other if is_word(other) || matches!(other, b";" | b"}") => Effect::Possible,
            _ => Effect::None,
        };
        self.effect = self.effect.max(effect);
        let arguments = (index + 2..next).take(MOST_ARGUMENTS).filter(|_| effect > Effect::None);
        self.may_be_declared.extend(arguments.map(|it| tokens.text(it).to_vec()));
    }

    pub fn may_declare(&self, name: &str) -> bool {
        self.may_be_declared.contains(name.as_bytes())
    }

    /// Whether the error may be gone once a macro, near it or not, is expanded.
    pub fn may_undo(&self, finding: &Finding) -> bool {
        let (rule, place) = (finding.rule, &finding.location);
        if finding.severity < Severity::Error
            || ![&SYNTAX, &REDEFINITION].contains(&rule)
            || !self.kernel.holds(place)
        {
            return false;
        }
        let is_about_nesting = *rule == REDEFINITION
            || matches!(place.text(), "else" | "break" | "continue" | "case" | "default")
            || !self.is_balanced;
        let is_free = |range: &Range<u32>| range.contains(&place.range.start);
        self.effect == Effect::Certain
            || self.effect == Effect::Possible && is_about_nesting
            || *rule == SYNTAX && self.free_ranges.iter().any(is_free)
    }

    /// The few tokens around a syntax error, if a hole or an unseen macro is among them.
    pub fn around(&self, finding: &Finding) -> Option<Range<u32>> {
        const REACH: usize = 200;
        let kernel = self.kernel;
        if *finding.rule != SYNTAX || !kernel.holds(&finding.location) {
            return None;
        }
        let source = kernel.source.text().as_bytes();
        let (start, end) =
            (finding.location.range.start as usize, finding.location.range.end as usize);
        // A `;` that is missing at a line's end is in doubt only after `NAME` or `NAME(...)`.
        let ends_line = finding.kind == FindingKind::MissingSemicolon
            && regex!(r"^\s*(\n|\}|//)").is_match(&source[end..]);
        let before = match ends_line {
            true => regex!(r"(\w+\s*(\([^;{}]*\))?)?\s*$"),
            false => regex!(r"[;{}]?\s*((\w+(\([^();]*\))?|[^\w\s;{}])\s*){0,3}[;{}]?$"),
        };
        let before = before.find(&source[end.saturating_sub(REACH)..end])?;
        let after = regex!(r"^\s*\w*").find(&source[end..])?;
        let near = start.min(end - before.len())..end + after.len();
        let has_macro = self.has_unseen_macro(near.clone(), ends_line);
        let near = near.start as u32..near.end as u32;
        (has_macro || kernel.holes.iter().any(|hole| touches(hole, &near))).then_some(near)
    }

    /// A macro that is an operand does not count: it explains no fault in the syntax.
    fn has_unseen_macro(&self, near: Range<usize>, is_in_statement: bool) -> bool {
        let source = self.kernel.source.text();
        let operators: &[u8] = if is_in_statement { b"=+-*/<>[&|?:%^(," } else { b"=+-/<>[&|?:%^" };
        regex!(r"\w+").find_iter(&source.as_bytes()[near.clone()]).any(|word| {
            let previous = source.as_bytes()[..near.start + word.start()].trim_ascii_end().last();
            previous.is_none_or(|byte| !operators.contains(byte))
                && self.is_unseen_macro(word.as_bytes())
        })
    }
}

/// The words and punctuation marks of some code.
struct Tokens<'a> {
    code: &'a [u8],
    ranges: Vec<Range<usize>>,
    /// For the index of each `(` that is closed, that of its `)`.
    closers: FxHashMap<usize, usize>,
}

impl<'a> Tokens<'a> {
    fn of(code: &'a [u8]) -> Self {
        let ranges = Vec::from_iter(regex!(r"\w+|\S").find_iter(code).map(|it| it.range()));
        let (mut open, mut closers) = (Vec::new(), FxHashMap::default());
        for (index, range) in ranges.iter().enumerate() {
            match code[range.start] {
                b'(' => open.push(index),
                b')' => closers.extend(open.pop().map(|opener| (opener, index))),
                _ => {}
            }
        }
        Self { code, ranges, closers }
    }

    /// Empty beyond either end.
    fn text(&self, index: usize) -> &'a [u8] {
        self.ranges.get(index).map_or(b"", |range| &self.code[range.clone()])
    }

    /// Whether a word follows on the same line.
    fn has_word_beside(&self, index: usize) -> bool {
        is_word(self.text(index + 1))
            && !self.code[self.ranges[index].end..self.ranges[index + 1].start].contains(&b'\n')
    }
}

fn is_word(token: &[u8]) -> bool {
    token.first().is_some_and(|&first| first.is_ascii_alphanumeric() || first == b'_')
}
