//! What a file seems to define, include and test, from its raw tokens.
//!
//! Its macros are not known yet, so it cannot be preprocessed: every conditional group is read.

use std::borrow::Cow;
use std::ops::Range;

use cllint_base::lexer::{Lexer, flag};
use cllint_base::token::TokenKind::{
    self, Comma, Equal, EqualEqual, Greater, GreaterEqual, Hash, Identifier, LeftBrace,
    LeftBracket, LeftParen, RightBrace, RightBracket, RightParen, Semicolon, Star,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::has_capital_part;

const OPENCL_WORDS: [&str; 6] =
    ["__kernel", "__global", "get_global_id", "get_local_id", "get_group_id", "__OPENCL_VERSION__"];
const HOST_WORDS: [&str; 6] =
    ["main", "clBuildProgram", "clCreateKernel", "clSetKernelArg", "cl_kernel", "cl_context"];

#[derive(Default)]
pub(super) struct Skim {
    /// Its macros and top-level names, with their offsets.
    pub definitions: Vec<(String, u32)>,
    pub includes: Vec<Include>,
    pub conditionals: Vec<Conditional>,
    pub has_kernel: bool,
    pub has_opencl_words: bool,
    pub has_host_words: bool,
}

pub(super) struct Include {
    pub offset: u32,
    /// As written, without quotes or `wrapper`.
    pub path: String,
    /// The macro of a computed include, as in `QUOTE(FOLDER/file.h)`.
    pub wrapper: Option<String>,
}

/// From an `#if` to its `#endif`.
pub(super) struct Conditional {
    pub range: Range<u32>,
    /// Values for `-D` that may change which group is taken.
    pub switches: Vec<String>,
    /// Those of them that come from a comparison with `==`.
    pub alternatives: Vec<String>,
}

/// How a name is used across a project.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub count: u32,
    pub files: u32,
    pub is_called: bool,
    /// Whether it ever stands in front of a name, as a type or a qualifier does.
    pub is_before_name: bool,
}

pub(super) type Usages = FxHashMap<String, Usage>;

struct Word<'a> {
    kind: TokenKind,
    text: Cow<'a, str>,
    offset: u32,
}

#[derive(Clone, Copy, Default)]
struct Depth {
    braces: u32,
    parens: u32,
    is_in_enum: bool,
}

#[derive(Default)]
struct Reader<'a> {
    skim: Skim,
    depth: Depth,
    /// The index of each open conditional, and the depth at its start.
    open: Vec<(usize, Depth)>,
    /// The last two tokens outside directives, the latest first.
    recent: [Option<Word<'a>>; 2],
    seen: FxHashSet<Cow<'a, str>>,
}

impl Skim {
    pub fn of(text: &str, usages: &mut Usages) -> Self {
        let mut lexer = Lexer::new(text, 0);
        let mut reader = Reader::default();
        while let Some(lexeme) = lexer.next() {
            let offset = lexeme.start as u32;
            if lexeme.kind == Hash && lexeme.flags & flag::STARTS_LINE != 0 {
                let line = Vec::from_iter(std::iter::from_fn(|| {
                    let lexeme = lexer.next_in_line()?;
                    Some(Word { kind: lexeme.kind, text: lexer.spelling(lexeme), offset })
                }));
                for (index, word) in line.iter().enumerate().skip(1) {
                    reader.count(word, line.get(index + 1).map(|next| next.kind), usages);
                }
                reader.directive(&line);
            } else {
                reader.token(
                    Word { kind: lexeme.kind, text: lexer.spelling(lexeme), offset },
                    usages,
                );
            }
        }
        reader.finish()
    }
}

impl<'a> Reader<'a> {
    fn directive(&mut self, line: &[Word<'a>]) {
        let Some((Word { text, offset, .. }, rest)) = line.split_first() else { return };
        let conditionals = &mut self.skim.conditionals;
        match (&**text, rest.first()) {
            ("define", Some(name)) => self.skim.definitions.push((name.text.to_string(), *offset)),
            ("include", Some(_)) => self.skim.includes.push(include(rest)),
            ("if" | "ifdef" | "ifndef", _) => {
                self.open.push((conditionals.len(), self.depth));
                let (switches, alternatives) = (switches(rest), alternatives(rest));
                conditionals.push(Conditional { range: *offset..u32::MAX, switches, alternatives });
            }
            // Each group may open the same brace.
            ("elif" | "else", _) => {
                if let Some(&(index, depth)) = self.open.last() {
                    conditionals[index].switches.extend(switches(rest));
                    conditionals[index].alternatives.extend(alternatives(rest));
                    self.depth = depth;
                }
            }
            ("endif", _) => {
                if let Some((index, _)) = self.open.pop() {
                    conditionals[index].range.end = *offset;
                }
            }
            _ => {}
        }
    }

    fn token(&mut self, word: Word<'a>, usages: &mut Usages) {
        let [last, second] = std::mem::take(&mut self.recent);
        let is =
            |word: &Option<Word<'_>>, text: &str| word.as_ref().is_some_and(|it| it.text == text);
        if let Some(name) = last.as_ref().filter(|it| it.kind == Identifier) {
            self.count(name, Some(word.kind), usages);
            let is_macro_use = word.kind == LeftParen && has_capital_part(&name.text);
            if !is_macro_use && self.is_definition(second.as_ref().map(|it| it.kind), word.kind) {
                self.skim.definitions.push((name.text.to_string(), name.offset));
            }
            let is_kernel = name.text == "__kernel" || name.text == "kernel" && word.text == "void";
            self.skim.has_kernel |= is_kernel;
        }
        let depth = &mut self.depth;
        match word.kind {
            LeftBrace => {
                depth.is_in_enum = depth.braces == 0 && (is(&last, "enum") || is(&second, "enum"));
                depth.braces += 1;
            }
            RightBrace => {
                (depth.braces, depth.is_in_enum) = (depth.braces.saturating_sub(1), false)
            }
            LeftParen | LeftBracket => depth.parens += 1,
            RightParen | RightBracket => depth.parens = depth.parens.saturating_sub(1),
            _ => {}
        }
        self.recent = [Some(word), last];
    }

    /// Whether a name between these tokens is being declared for the rest of the program.
    fn is_definition(&self, before: Option<TokenKind>, after: TokenKind) -> bool {
        match self.depth {
            Depth { braces: 0, parens: 0, .. } => {
                matches!(before, Some(Identifier | Star | RightBrace | Comma | RightParen))
                    && matches!(
                        after,
                        LeftParen | LeftBracket | LeftBrace | Semicolon | Equal | Comma
                    )
            }
            Depth { is_in_enum, .. } => is_in_enum && matches!(before, Some(LeftBrace | Comma)),
        }
    }

    fn count(&mut self, word: &Word<'a>, next: Option<TokenKind>, usages: &mut Usages) {
        if word.kind != Identifier {
            return;
        }
        if self.seen.insert(word.text.clone()) {
            usages.entry(word.text.to_string()).or_default().files += 1;
        }
        if let Some(usage) = usages.get_mut(&*word.text) {
            usage.count += 1;
            usage.is_called |= next == Some(LeftParen);
            usage.is_before_name |= next == Some(Identifier);
        }
    }

    fn finish(self) -> Skim {
        let mut skim = self.skim;
        let has_any = |words: [&str; 6]| words.iter().any(|&word| self.seen.contains(word));
        skim.has_opencl_words = skim.has_kernel || has_any(OPENCL_WORDS);
        skim.has_host_words = has_any(HOST_WORDS);
        // A macro that the file sets itself is an include guard or a default, not the host's switch.
        let own = FxHashSet::from_iter(skim.definitions.iter().map(|(name, _)| &**name));
        for conditional in &mut skim.conditionals {
            conditional.switches.retain(|it| !own.contains(it.split('=').next().unwrap_or(it)));
        }
        skim
    }
}

fn include(operand: &[Word<'_>]) -> Include {
    let is_computed = operand[0].kind == Identifier;
    let written: String = operand[usize::from(is_computed)..].iter().map(|it| &*it.text).collect();
    Include {
        offset: operand[0].offset,
        path: written.trim_matches(['"', '<', '>', '(', ')']).to_owned(),
        wrapper: is_computed.then(|| operand[0].text.to_string()),
    }
}

/// `NAME=value` for each `NAME == value`.
fn alternatives(condition: &[Word<'_>]) -> Vec<String> {
    let is_comparison = |it: &&[Word<'_>]| {
        it[0].kind == Identifier && it[1].kind == EqualEqual && it[2].kind != LeftParen
    };
    let comparisons = condition.windows(3).filter(is_comparison);
    comparisons.map(|it| format!("{}={}", it[0].text, it[2].text)).collect()
}

/// Each name, with a value that satisfies its comparison if it has one.
fn switches(condition: &[Word<'_>]) -> Vec<String> {
    let is_switch = |word: &Word<'_>| {
        // These belong to compilers and devices, not to the host.
        let is_reserved = word.text.starts_with("__") || word.text.starts_with("cl_");
        word.kind == Identifier && word.text != "defined" && !is_reserved
    };
    let names = condition.iter().enumerate().filter(|(_, word)| is_switch(word));
    let with_value = |(index, name): (usize, &Word<'_>)| {
        let number = condition.get(index + 2).and_then(|it| it.text.parse::<u32>().ok());
        match (condition.get(index + 1).map(|it| it.kind), number) {
            (Some(EqualEqual), None) => alternatives(&condition[index..])
                .into_iter()
                .next()
                .unwrap_or(name.text.to_string()),
            (Some(EqualEqual | GreaterEqual), Some(number)) => format!("{}={number}", name.text),
            (Some(Greater), Some(number)) => {
                format!("{}={}", name.text, (u64::from(number) * 2).max(1))
            }
            _ => name.text.to_string(),
        }
    };
    names.map(with_value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_what_later_files_can_use() {
        let text = "#ifndef GUARD\n#define GUARD\ntypedef struct pair { int a, b; } pair_t;\n\
                    enum mode { FAST = A, SLOW };\nconstant int table[N] = {1};\n\
                    #if WIDTH == 4 || defined(WIDE)\nINLINE float *f(int x) {\n#else\nint f() {\n#endif\n\
                    int inner; }\nvoid g() {} IF_FP64(h)\n#endif";
        let skim = Skim::of(text, &mut Usages::default());
        let names = Vec::from_iter(skim.definitions.iter().map(|(name, _)| &**name));
        assert_eq!(
            names,
            ["GUARD", "pair", "pair_t", "mode", "FAST", "SLOW", "table", "f", "f", "g"]
        );
        assert!(skim.conditionals[0].switches.is_empty());
        assert_eq!(skim.conditionals[1].switches, ["WIDTH=4", "WIDE"]);
    }
}
