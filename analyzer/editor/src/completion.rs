//! What could be typed at a place.
//!
//! The lexemes in front decide which names fit; the typed tree only says which exist.

use std::ops::Range;
use std::path::{Path, PathBuf};

use cllint_base::target::{Version, is_feature};
use cllint_base::token::TokenKind;
use cllint_front::builtins::{self, NameKind};
use cllint_front::preprocess::MacroId;
use cllint_front::sema::model::{Decl, Entity};
use cllint_front::types::{self, TagKind, Type};
use rustc_hash::FxHashSet;

use crate::markdown::escape;
use crate::outline::match_rank;
use crate::scope::Scope;
use crate::text::{Directive, is_word_character};
use crate::{Kind, View, builtin};

/// Of a longer list only the best rows get their descriptions, until more is typed.
const MOST_DESCRIBED: usize = 200;

const KEYWORDS: &str = "break case const constant continue default do else enum extern for global \
    goto if inline kernel local private read_only restrict return signed sizeof static struct switch \
    typedef union unsigned vec_step void volatile while write_only __attribute__ __constant __global \
    __kernel __local __private __read_only __write_only";
const KEYWORDS_SINCE_2_0: &str = "generic pipe read_write __generic __read_write";
const DIRECTIVES: &str = "define elif else endif error if ifdef ifndef include line pragma undef";

#[derive(Clone, Debug)]
pub struct Completions {
    /// The text that a choice replaces.
    pub range: Range<u32>,
    /// The best first, and each name once.
    pub items: Vec<Completion>,
    /// Asking again after the next character gives more.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub kind: Kind,
    /// A type or a signature.
    pub detail: String,
    /// Markdown.
    pub documentation: String,
}

/// A row whose description has not been worked out.
struct Candidate<'a> {
    label: String,
    kind: Kind,
    origin: Origin<'a>,
}

enum Origin<'a> {
    Plain,
    Typed(Type),
    Decl(&'a Decl),
    Macro(MacroId),
    Builtin,
}

impl Candidate<'_> {
    /// A vendor's names are many and long, so that `intel_sub_group_avc_*` hold the letters of
    /// almost any word. They are offered only to someone who starts to type one.
    fn is_crowding(&self, prefix: &str) -> bool {
        const VENDORS: [&str; 4] = ["intel_", "amd_", "arm_", "CLK_AVC_"];
        matches!(self.origin, Origin::Builtin)
            && VENDORS.iter().any(|vendor| self.label.starts_with(vendor))
            && !self.label.starts_with(prefix)
    }
}

fn plain<'a>(words: &str, kind: Kind) -> Vec<Candidate<'a>> {
    words
        .split_whitespace()
        .map(|word| Candidate { label: word.to_owned(), kind, origin: Origin::Plain })
        .collect()
}

impl<'a> View<'a> {
    /// With `is_automatic`, punctuation has asked, as the `>` of a comparison does, and gets no
    /// general list.
    pub fn completions(&self, offset: u32, is_automatic: bool) -> Option<Completions> {
        let text = self.text();
        let before = text.source.get(..offset as usize)?;
        let start = before.trim_end_matches(is_word_character).len() as u32;
        let (prefix, index) = (text.slice(start..offset), text.count_before(start));
        let last = index.wrapping_sub(1);
        let is_open_ended = matches!(text.kind(last), Some(TokenKind::Number | TokenKind::Invalid));
        let in_literal = start < text.range(last).end + u32::from(is_open_ended);
        if in_literal
            || text.is_in_comment(offset)
            || prefix.starts_with(|first: char| first.is_numeric())
        {
            return None;
        }
        let scope = self.scope(start);
        let directive =
            text.directive_at(start).filter(|directive| directive.lexemes.start < index);
        let candidates = match directive.and_then(|it| self.in_directive(it, index, start)) {
            Some(candidates) => candidates,
            None if text.follows_member_operator(index) => {
                self.members(&scope, index - 1, prefix)?
            }
            None if is_automatic => return None,
            None => self
                .after_keyword(&scope, text.spelling(last))
                .unwrap_or_else(|| self.names(&scope, start)),
        };
        let mut seen = FxHashSet::default();
        let ranked =
            candidates.into_iter().filter_map(|it| Some((match_rank(prefix, &it.label)?, it)));
        let ranked = ranked.filter(|(_, it)| !it.is_crowding(prefix));
        let mut ranked: Vec<_> = ranked.filter(|(_, it)| seen.insert(it.label.clone())).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        let is_incomplete =
            ranked.len() > MOST_DESCRIBED || ranked.iter().any(|(_, it)| it.kind == Kind::Swizzle);
        let items = ranked.into_iter().enumerate().map(|(position, (_, it))| {
            let (detail, documentation) = if position < MOST_DESCRIBED {
                self.details(&it, &scope)
            } else {
                Default::default()
            };
            Completion { label: it.label, kind: it.kind, detail, documentation }
        });
        Some(Completions { range: start..offset, items: items.collect(), is_incomplete })
    }

    /// If `offset` is in the file name of an `#include`: the last part of the name so far, and the
    /// folders whose entries could stand there.
    pub fn include_folders(
        &self,
        offset: u32,
        working: &Path,
    ) -> Option<(Range<u32>, Vec<PathBuf>)> {
        let text = self.text();
        let directive =
            text.directive_at(offset).filter(|it| text.directive_name(it) == "include")?;
        let operand = text.slice(text.range(directive.lexemes.start + 1).end..offset).trim_start();
        let name = operand.strip_prefix(['"', '<']).filter(|name| !name.contains(['"', '>']))?;
        let (subfolder, last) = name.rsplit_once('/').unwrap_or(("", name));
        let own =
            self.file().path().parent().filter(|_| operand.starts_with('"')).map(PathBuf::from);
        let given = self.unit.options.include_folders.iter().map(|folder| working.join(folder));
        let folders = own.into_iter().chain(given).chain([working.join(".")]);
        Some((
            offset - last.len() as u32..offset,
            folders.map(|folder| folder.join(subfolder)).collect(),
        ))
    }

    /// `None` where a directive takes ordinary code.
    fn in_directive(
        &self,
        directive: &Directive,
        index: usize,
        offset: u32,
    ) -> Option<Vec<Candidate<'a>>> {
        let words: Vec<_> =
            (directive.lexemes.start + 1..index).map(|it| self.text().spelling(it)).collect();
        Some(match words[..] {
            [] => plain(DIRECTIVES, Kind::Keyword),
            ["pragma"] => plain("OPENCL once unroll", Kind::Keyword),
            ["pragma", "OPENCL"] => plain("EXTENSION FP_CONTRACT", Kind::Keyword),
            ["pragma", "OPENCL", "FP_CONTRACT"] => plain("ON OFF DEFAULT", Kind::Keyword),
            ["pragma", "OPENCL", "EXTENSION"] => {
                let extensions = self.unit.target.capabilities().filter(|name| !is_feature(name));
                extensions.chain(["all"]).flat_map(|name| plain(name, Kind::Extension)).collect()
            }
            ["pragma", "OPENCL", "EXTENSION", _, ":"] => plain("enable disable", Kind::Keyword),
            ["ifdef" | "ifndef" | "undef"] => self.macro_candidates(offset),
            ["if" | "elif", .., "<" | ">" | "/"] => Vec::new(),
            ["if" | "elif", ..] => plain("defined", Kind::Keyword)
                .into_iter()
                .chain(self.macro_candidates(offset))
                .collect(),
            ["define", _, ..] | ["pragma", "unroll", ..] => return None,
            _ => Vec::new(),
        })
    }

    fn macro_candidates(&self, offset: u32) -> Vec<Candidate<'a>> {
        let mut own: Vec<_> = self
            .macros_before(offset)
            .map(|id| Candidate {
                label: self.unit.text(self.definition(id).name).to_owned(),
                kind: Kind::Macro,
                origin: Origin::Macro(id),
            })
            .collect();
        own.sort_by(|one, other| one.label.cmp(&other.label));
        own.extend(self.builtin_candidates().filter(|it| it.kind == Kind::Macro));
        own
    }

    fn builtin_candidates(&self) -> impl Iterator<Item = Candidate<'a>> + use<'a> {
        self.dialect.builtin_names().iter().map(|(label, kind)| {
            let kind = match kind {
                NameKind::Function => Kind::Function,
                NameKind::Type => Kind::Type,
                NameKind::Constant => Kind::Enumerator,
                NameKind::Macro => Kind::Macro,
            };
            Candidate { label: label.clone(), kind, origin: Origin::Builtin }
        })
    }

    fn names(&self, scope: &Scope<'a>, offset: u32) -> Vec<Candidate<'a>> {
        let declared = scope.locals.iter().chain(&scope.globals).map(|&decl| Candidate {
            label: self.unit.text(decl.name.symbol).to_owned(),
            kind: Kind::of(decl),
            origin: Origin::Decl(decl),
        });
        let mut own_macros = self.macro_candidates(offset);
        own_macros.retain(|it| matches!(it.origin, Origin::Macro(_)));
        let newer = if self.unit.target.version >= Version::V2_0 { KEYWORDS_SINCE_2_0 } else { "" };
        let keywords = [KEYWORDS, newer].into_iter().flat_map(|words| plain(words, Kind::Keyword));
        let near = self.words_of_definition(offset).into_iter();
        declared
            .chain(own_macros)
            .chain(keywords)
            .chain(self.builtin_candidates())
            .chain(near)
            .collect()
    }

    /// A macro's body has no scope yet, so the words before `offset` stand in for its own names.
    fn words_of_definition(&self, offset: u32) -> Vec<Candidate<'a>> {
        let text = self.text();
        let Some(directive) = text.directive_at(offset) else { return Vec::new() };
        let before = directive.lexemes.start + 3..text.count_before(offset);
        let words = before.filter(|&it| text.kind(it) == Some(TokenKind::Identifier));
        words.flat_map(|word| plain(text.spelling(word), Kind::Variable)).collect()
    }

    /// Tags after `struct`, `union` and `enum`, and labels after `goto`.
    fn after_keyword(&self, scope: &Scope<'a>, keyword: &str) -> Option<Vec<Candidate<'a>>> {
        let cx = scope.cx?;
        let (wanted, kind) = match keyword {
            "struct" => (TagKind::Struct, Kind::Record),
            "union" => (TagKind::Union, Kind::Record),
            "enum" => (TagKind::Enum, Kind::Enum),
            "goto" => {
                let labels =
                    cx.model.mentions.values().filter_map(|mention| match mention.entity {
                        Entity::Label(token) => Some(cx.token_text(token)),
                        _ => None,
                    });
                return Some(labels.flat_map(|label| plain(label, Kind::Label)).collect());
            }
            _ => return None,
        };
        let tags = cx.model.tags.values().chain(cx.globals.tags.values());
        let names =
            tags.filter(|tag| tag.kind == wanted && !tag.is_anonymous).filter_map(|tag| tag.name);
        Some(names.flat_map(|name| plain(cx.text(name.symbol), kind)).collect())
    }

    fn members(
        &self,
        scope: &Scope<'a>,
        operator: usize,
        prefix: &str,
    ) -> Option<Vec<Candidate<'a>>> {
        let operand = self.operand_type(scope, operator.checked_sub(1)?)?;
        let is_arrow = self.text().kind(operator) == Some(TokenKind::Arrow);
        let base = if is_arrow { operand.pointee()? } else { operand };
        let typed = |label, kind, ty| Candidate { label, kind, origin: Origin::Typed(ty) };
        if let types::Kind::Vector(element, lanes) = base.kind {
            let all =
                swizzles(lanes, prefix, self.unit.target.version >= Version::V3_0).into_iter();
            return Some(
                all.map(|(label, count)| typed(label, Kind::Swizzle, Type::vector(element, count)))
                    .collect(),
            );
        }
        let fields = scope.fields(base).into_iter();
        Some(
            fields
                .filter_map(|it| {
                    Some(typed(self.unit.text(it.name?.symbol).to_owned(), Kind::Field, it.ty))
                })
                .collect(),
        )
    }

    fn details(&self, candidate: &Candidate<'_>, scope: &Scope<'_>) -> (String, String) {
        let (name, environment) = (&candidate.label, scope.environment());
        match candidate.origin {
            Origin::Plain => Default::default(),
            Origin::Typed(ty) => (ty.show(environment), String::new()),
            Origin::Decl(decl) => {
                let signature = self.signature_of(decl, environment).map(|it| it.label);
                let comment = escape(&self.decl_comment(decl).unwrap_or_default());
                (signature.unwrap_or_else(|| decl.ty.show(environment)), comment)
            }
            Origin::Macro(id) => {
                let definition = self.unit.preprocessed.macros.show(id, self.unit.symbols);
                (definition.chars().take(100).collect(), escape(&self.macro_comment(id)))
            }
            Origin::Builtin => {
                let first =
                    builtins::families(name, self.unit.target).first().map(|it| it.signature(name));
                (
                    first.unwrap_or_default(),
                    builtin::explain(Default::default(), name, self.unit.target).finish(),
                )
            }
        }
    }
}

/// The selectors of a vector, each with its count of lanes. There are too many to list, so the
/// longer ones are those that go on from `prefix`.
fn swizzles(lanes: u8, prefix: &str, has_colors: bool) -> Vec<(String, u8)> {
    let mut alphabets = vec![("s", "0123456789abcdef")];
    if lanes <= 4 {
        alphabets.insert(0, ("", "xyzw"));
        alphabets.extend(has_colors.then_some(("", "rgba")));
    }
    let halves = ["lo", "hi", "even", "odd"].map(|half| (half.to_owned(), lanes.div_ceil(2)));
    let mut all = Vec::new();
    for (mark, alphabet) in alphabets {
        let letters = &alphabet[..usize::from(lanes)];
        let typed =
            prefix.strip_prefix(mark).filter(|typed| typed.chars().all(|it| letters.contains(it)));
        let singles = letters.chars().map(String::from);
        let runs = (2..=letters.len()).map(|length| letters[..length].to_owned());
        let longer = typed.into_iter().flat_map(|typed| {
            letters.chars().map(move |next| format!("{typed}{next}")).chain([typed.to_owned()])
        });
        let valid =
            singles.chain(runs).chain(longer).filter(|it| matches!(it.len(), 1..=4 | 8 | 16));
        all.extend(valid.map(|selector| (format!("{mark}{selector}"), selector.len() as u8)));
    }
    all.into_iter().chain(halves).collect()
}
