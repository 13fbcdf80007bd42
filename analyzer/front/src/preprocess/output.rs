//! The preprocessed tokens, and the records of how they came about.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use cllint_base::diagnostic::{Diagnostic, Place, Severity};
use cllint_base::lexer::{flag, token_end};
use cllint_base::source::{FileId, SourceFile, Span};
use cllint_base::spelling::matches_pattern;
use cllint_base::symbol::{Symbol, Symbols};
use cllint_base::token::{ExpansionId, Token, TokenId};
use rustc_hash::FxHashSet;

use super::macros::{MacroId, Macros};

/// What preprocessing has produced so far. Every list is in the order of preprocessing.
#[derive(Default)]
pub struct Output {
    pub tokens: Vec<Token>,
    /// By `FileId`. A file is here once, however often it is included.
    pub files: Vec<Arc<SourceFile>>,
    pub diagnostics: Vec<Diagnostic>,
    /// What each `#include` that failed asked for.
    pub missing_includes: Vec<String>,
    /// The number of tokens before a missing include or an exceeded limit. The rest lacks
    /// declarations or text, so what later phases find there is not reported.
    pub reliable_until: Option<TokenId>,
    pub macros: Macros,
    /// The outermost uses of macros, outside directives.
    pub uses: Vec<MacroUse>,
    pub includes: Vec<Include>,
    /// The lines that conditionals leave out.
    pub skipped: Vec<Span>,
    /// Those of them that hold code and depend on a switch: a macro that the host may set, but
    /// that no option does.
    pub switched_off: Vec<(Span, Symbol)>,
    pub extension_pragmas: Vec<ExtensionPragma>,
    /// The pragmas that turn a warning off.
    pub muting_pragmas: Vec<Span>,
    /// What each `#pragma pack` sets, and the first token that it applies to.
    pub packings: Vec<(TokenId, Option<u64>)>,
    /// The `external` names that conditions test.
    pub tested_externals: Vec<Symbol>,
    /// The program's `external` patterns, then the names that `##` made from such names.
    pub(super) external: Vec<String>,
    /// By `ExpansionId`, which starts at 1.
    pub(super) expansions: Vec<Expansion>,
    pub(super) mentions: Vec<MacroMention>,
    pub(super) regions: Vec<Region>,
    pub(super) groups: Vec<Group>,
    pub(super) tested: Vec<Tested>,
    /// The values that conditions take `external` names to have.
    pub(super) guesses: Vec<(Symbol, i128)>,
    /// Each path that the loader was asked for, with its answer.
    pub(super) sought: Vec<(PathBuf, Result<Arc<SourceFile>, ErrorKind>)>,
}

pub struct MacroUse {
    /// From the name to the end of the arguments.
    pub span: Span,
    /// What it expands to, as indices into `Output::tokens`.
    pub tokens: Range<u32>,
}

pub struct Include {
    /// The file's name in the directive. An `-include` option has none.
    pub span: Option<Span>,
    /// None if it could not be read.
    pub file: Option<FileId>,
    /// The index of the include whose file holds this one.
    pub(super) parent: Option<u32>,
}

pub struct ExtensionPragma {
    /// An extension's name, or `all`.
    pub name: String,
    pub is_enabled: bool,
    /// The name in the pragma.
    pub span: Span,
    /// The first token that it applies to.
    pub from: TokenId,
    pub(super) group: Option<u32>,
}

/// One replacement of a macro.
pub(super) struct Expansion {
    pub definition: MacroId,
    /// The expansion whose body holds the macro's name.
    pub parent: ExpansionId,
    /// The last in the chain of parents, whose name the user wrote. It may be this one.
    pub root: ExpansionId,
    /// Where the name is spelled, and the last token of the use.
    pub file: FileId,
    pub name_offset: u32,
    pub last_offset: u32,
}

/// A macro's name in `defined`, `#ifdef` or `#undef`.
pub(super) struct MacroMention {
    pub definition: MacroId,
    pub span: Span,
}

/// Tokens that share their conditional group and their inclusion, up to the next region.
pub(super) struct Region {
    pub start: TokenId,
    pub group: Option<u32>,
    pub include: Option<u32>,
}

/// A conditional group that was taken.
pub(super) struct Group {
    pub parent: Option<u32>,
    /// The names in its condition and those of the alternatives before it, in `Output::tested`.
    pub tested: Range<u32>,
    /// The switch that those conditions depend on.
    pub switch: Option<Symbol>,
}

pub(super) struct Tested {
    pub name: Box<str>,
    /// The group that defined the name, if it was a macro.
    pub defined_in: Option<u32>,
}

/// The tokens on one line, with a space wherever the source has any.
pub fn spell(tokens: &[Token], symbols: &Symbols) -> String {
    let mut text = String::new();
    for token in tokens {
        if !text.is_empty() && token.flags & flag::AFTER_SPACE != 0 {
            text.push(' ');
        }
        text += symbols.text(token.symbol);
    }
    text
}

impl Output {
    pub fn file(&self, id: FileId) -> &Arc<SourceFile> {
        &self.files[usize::from(id.0)]
    }

    /// Whether `#pragma OPENCL EXTENSION` has enabled `extension` (or `all`) at this token.
    pub fn is_enabled(&self, extension: &str, at: TokenId) -> bool {
        let pragmas = &self.extension_pragmas;
        let earlier = &pragmas[..pragmas.partition_point(|pragma| pragma.from <= at)];
        // `all` can only disable.
        let decides =
            |it: &&ExtensionPragma| it.name == extension || it.name == "all" && !it.is_enabled;
        earlier.iter().rfind(decides).is_some_and(|it| it.is_enabled)
    }

    /// The largest alignment that `#pragma pack` allows a member at this token.
    pub fn packing(&self, at: TokenId) -> Option<u64> {
        self.packings[..self.packings.partition_point(|(from, _)| *from <= at)].last()?.1
    }

    /// Whether the token comes from a macro's body, not from the file or a macro's argument.
    pub fn is_from_macro_body(&self, token: TokenId) -> bool {
        self.tokens.get(token.index()).is_some_and(|token| !token.is_written())
    }

    /// The innermost macro whose body holds the token.
    pub fn macro_of(&self, token: TokenId) -> Option<Symbol> {
        let innermost = self.expansions_of(*self.tokens.get(token.index())?).next()?;
        Some(self.macros[innermost.definition].name)
    }

    /// Whether the host defines `name` at run time, or `##` made it from such a name.
    pub fn is_external(&self, name: &str) -> bool {
        self.external.iter().any(|pattern| matches_pattern(pattern, name))
    }

    /// Whether other options could give other tokens: there is a conditional that is no include guard.
    pub fn has_choices(&self, symbols: &Symbols) -> bool {
        !self.skipped.is_empty()
            || self.tested.iter().any(|it| !self.is_include_guard(&it.name, symbols))
    }

    pub(super) fn is_include_guard(&self, name: &str, symbols: &Symbols) -> bool {
        let definition = symbols.find(name).and_then(|name| self.macros.current(name));
        definition
            .is_some_and(|id| self.macros[id].group.is_some() && self.macros.body(id).is_empty())
    }

    /// Whether the token, or a macro that yields it, lies in a conditional that is no include guard.
    pub fn is_conditional(&self, at: TokenId, symbols: &Symbols) -> bool {
        self.any_group_tests(|name| !self.is_include_guard(name, symbols), self.groups_at(at))
    }

    /// Whether the condition of a group that was taken names `name`, or a directive asks if it is
    /// defined and finds that it is.
    pub fn is_tested(&self, name: &str) -> bool {
        self.tested.iter().any(|it| *it.name == *name)
            || self.mentions.iter().any(|it| it.span.file.is_file() && self.text(it.span) == name)
    }

    /// Whether `name` is a macro at the end of the output so far.
    pub fn is_macro(&self, name: Symbol) -> bool {
        self.macros.current(name).is_some()
    }

    /// Whether the token, or a macro that yields it, lies in a conditional group whose condition
    /// (or, in `#else`, whose negated condition) tests the macro `name`, directly or through other
    /// macros.
    pub fn is_guarded_by(&self, name: &str, at: TokenId) -> bool {
        self.any_group_tests(|tested| tested == name, self.groups_at(at))
    }

    fn groups_at(&self, at: TokenId) -> Vec<u32> {
        let expansions =
            self.tokens.get(at.index()).into_iter().flat_map(|&it| self.expansions_of(it));
        let groups = expansions.filter_map(|expansion| self.macros[expansion.definition].group);
        groups.chain(self.region(at).and_then(|it| it.group)).collect()
    }

    /// Like [`Self::is_guarded_by`], for a pragma and the extension that it names.
    pub fn is_pragma_guarded(&self, pragma: &ExtensionPragma) -> bool {
        self.any_group_tests(|name| name == pragma.name, Vec::from_iter(pragma.group))
    }

    fn any_group_tests(&self, is_sought: impl Fn(&str) -> bool, mut groups: Vec<u32>) -> bool {
        let mut seen = FxHashSet::default();
        while let Some(index) = groups.pop() {
            if seen.insert(index) {
                let Group { parent, tested, .. } = &self.groups[index as usize];
                let tested = &self.tested[tested.start as usize..tested.end as usize];
                if tested.iter().any(|it| is_sought(&it.name)) {
                    return true;
                }
                groups.extend(tested.iter().filter_map(|it| it.defined_in).chain(*parent));
            }
        }
        false
    }

    /// Each place in a file that names a macro and is not its definition: where it was expanded
    /// (also within another macro's body, so a place may repeat), tested or removed.
    pub fn macro_references(&self, file: FileId) -> impl Iterator<Item = (MacroId, Span)> {
        let expanded = self.expansions.iter().filter(move |it| it.file == file);
        let named = expanded.map(move |it| (it.definition, self.token_span(file, it.name_offset)));
        // A name that `##` made is spelled nowhere.
        let named = named.filter(move |(_, span)| self.text(*span) != "##");
        let mentioned = self.mentions.iter().filter(move |it| it.span.file == file);
        named.chain(mentioned.map(|it| (it.definition, it.span)))
    }

    /// Each expansion of a macro whose name no file spells, as `##` or an option gave it, with the
    /// outermost use that led there.
    pub fn unspelled_references(&self) -> impl Iterator<Item = (MacroId, Span)> {
        self.expansions.iter().filter_map(|it| {
            let is_spelled = it.file.is_file()
                && !self.file(it.file).text()[it.name_offset as usize..].starts_with('#');
            let root = self.expansion(it.root).filter(|_| !is_spelled)?;
            Some((it.definition, self.token_span(root.file, root.name_offset)))
        })
    }

    /// Where the token's characters are: for one from a macro's body, in the definition. The span
    /// is empty if its file is `OPTIONS` or `PREDEFINED`.
    pub fn spelled_span(&self, token: Token) -> Span {
        self.token_span(token.file, token.offset)
    }

    pub(super) fn token_span(&self, file: FileId, start: u32) -> Span {
        match self.files.get(usize::from(file.0)) {
            Some(source) => Span { file, start, end: token_end(source.code(), start) },
            None => Span { file, start: 0, end: 0 },
        }
    }

    pub(super) fn text(&self, span: Span) -> &str {
        &self.file(span.file).text()[span.start as usize..span.end as usize]
    }

    /// The expansions that led to a token, from the one whose body holds it outwards.
    pub(super) fn expansions_of(&self, token: Token) -> impl Iterator<Item = &Expansion> {
        std::iter::successors(self.expansion(token.expansion), |inner| self.expansion(inner.parent))
    }

    pub(super) fn expansion(&self, id: ExpansionId) -> Option<&Expansion> {
        self.expansions.get(id.0.checked_sub(1)? as usize)
    }

    pub(super) fn region(&self, at: TokenId) -> Option<&Region> {
        self.regions[..self.regions.partition_point(|region| region.start <= at)].last()
    }

    pub(super) fn next_token(&self) -> TokenId {
        TokenId(self.tokens.len() as u32)
    }

    /// Where the reliable part ends: at the error that ended it, or else at its last token.
    pub fn stop_span(&self) -> Span {
        let unread = self.includes.iter().filter(|include| include.file.is_none());
        let mut errors = self.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let is_cause = |found: &&Diagnostic| {
            unread.clone().any(|include| include.span.map(Place::Text) == Some(found.place))
        };
        let cause = errors.clone().find(is_cause).or_else(|| errors.next_back());
        let last = self.reliable_until.unwrap_or_default().previous();
        let unread = unread.clone().find_map(|include| include.span);
        cause.map(|found| self.place_span(found.place)).or(unread).unwrap_or(self.span(last.into()))
    }

    pub(super) fn end_reliable_part(&mut self) {
        self.reliable_until = self.reliable_until.or(Some(self.next_token()));
    }

    /// Repeats the token before `at` as `count` tokens that no later phase reads. The output must be
    /// finished, and reliable to its end.
    pub fn insert_gap(&mut self, at: TokenId, count: u32) {
        let filler = self.tokens[at.previous().index()];
        self.tokens.splice(at.index()..at.index(), std::iter::repeat_n(filler, count as usize));
        for later in self.uses.iter_mut().rev().take_while(|it| it.tokens.start >= at.0) {
            later.tokens = later.tokens.start + count..later.tokens.end + count;
        }
        let shift = |token: &mut TokenId| token.0 += if *token >= at { count } else { 0 };
        self.regions.iter_mut().for_each(|region| shift(&mut region.start));
        self.extension_pragmas.iter_mut().for_each(|pragma| shift(&mut pragma.from));
        self.packings.iter_mut().for_each(|(from, _)| shift(from));
        for place in self.diagnostics.iter_mut().flat_map(Diagnostic::places_mut) {
            match place {
                Place::Tokens(range) => {
                    [&mut range.first, &mut range.last].into_iter().for_each(shift)
                }
                Place::Before(token) | Place::After(token) => shift(token),
                Place::Text(_) => {}
            }
        }
    }

    /// Drops the tokens of an expansion that was cut off.
    pub(super) fn discard_from(&mut self, start: TokenId) {
        self.tokens.truncate(start.index());
        self.reliable_until = self.reliable_until.map(|end| end.min(start));
    }
}
