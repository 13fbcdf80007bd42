//! What the preprocessor knows about a file: its macros, includes and inactive code.

use std::ops::Range;
use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::source::{FileId, SourceFile};
use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::preprocess::{Macro, MacroId, MacroUse, spell};
use rustc_hash::FxHashMap;

use crate::comments::comment_of;
use crate::groups::{Occurrence, Usage};
use crate::hover::show_constant;
use crate::label::Signature;
use crate::markdown::Markdown;
use crate::references::typed_exprs;
use crate::{View, builtin};

const MOST_TOKENS_SHOWN: usize = 400;
const MOST_LINES_SHOWN: usize = 40;

#[derive(Default)]
pub(crate) struct MacroIndex {
    /// The definition that the word at each offset of the file was taken for.
    by_offset: FxHashMap<u32, MacroId>,
    by_name: FxHashMap<Symbol, Vec<MacroId>>,
}

impl<'a> View<'a> {
    fn macro_index(&self) -> &MacroIndex {
        self.macros.get_or_init(|| {
            let output = self.unit.preprocessed;
            let mut index = MacroIndex::default();
            index
                .by_offset
                .extend(output.macro_references(self.id).map(|(id, span)| (span.start, id)));
            for (id, definition) in output.macros.all() {
                index.by_name.entry(definition.name).or_default().push(id);
                if definition.name_span.file == self.id {
                    index.by_offset.insert(definition.name_span.start, id);
                }
            }
            index
        })
    }

    pub(crate) fn definition(&self, id: MacroId) -> &'a Macro {
        &self.unit.preprocessed.macros[id]
    }

    fn definitions_of(&self, name: &str) -> &[MacroId] {
        let found =
            self.unit.symbols.find(name).and_then(|name| self.macro_index().by_name.get(&name));
        found.map_or(&[], Vec::as_slice)
    }

    pub(crate) fn was_ever_macro(&self, name: &str) -> bool {
        !self.definitions_of(name).is_empty()
    }

    /// The last of a name's definitions that the preprocessor met before `offset`.
    fn last_before(&self, definitions: &[MacroId], offset: u32) -> Option<MacroId> {
        let count = definitions.partition_point(|&id| {
            let span = self.definition(id).name_span;
            span.file != self.id || span.start < offset
        });
        definitions[..count].last().copied()
    }

    fn has_name(&self, id: MacroId, name: &str) -> bool {
        self.unit.text(self.definition(id).name) == name
    }

    /// The macro that a word at `offset` stands for. If the preprocessor has not passed there, the
    /// likeliest of that name.
    pub(crate) fn macro_named(&self, name: &str, offset: u32) -> Option<MacroId> {
        let all = self.definitions_of(name);
        let exact = self.macro_index().by_offset.get(&offset).copied();
        let in_body =
            || all.first().copied().filter(|_| self.text().directive_at(offset).is_some());
        (exact.filter(|&id| self.has_name(id, name)))
            .or_else(|| self.last_before(all, offset))
            .or_else(in_body)
    }

    /// The macros that the user or an option has defined by `offset`, and not removed for good.
    pub(crate) fn macros_before(&self, offset: u32) -> impl Iterator<Item = MacroId> {
        let names = self.macro_index().by_name.iter();
        names.filter_map(move |(&name, all)| {
            let id = self.last_before(all, offset)?;
            let file = self.definition(id).name_span.file;
            let is_live = file == self.id || self.unit.preprocessed.is_macro(name);
            (is_live && file != FileId::PREDEFINED).then_some(id)
        })
    }

    /// The one word that an object-like macro is replaced by.
    pub(crate) fn alias_of(&self, id: MacroId) -> Option<&'a str> {
        match self.unit.preprocessed.macros.body(id) {
            [only] if !self.definition(id).is_function_like => Some(self.unit.text(only.symbol)),
            _ => None,
        }
    }

    pub(crate) fn macro_signature(&self, id: MacroId) -> Option<Signature> {
        let definition = Some(self.definition(id)).filter(|it| it.is_function_like)?;
        let parameters = self.unit.preprocessed.macros.parameters(id).iter();
        let mut names: Vec<_> = parameters.map(|it| self.unit.text(it.symbol).to_owned()).collect();
        if let Some(last) = names.last_mut().filter(|_| definition.is_variadic) {
            *last = format!("{}...", last.trim_end_matches("__VA_ARGS__"));
        }
        let documentation = Markdown::default().text(&self.macro_comment(id)).finish();
        Some(Signature { documentation, ..Signature::new(self.unit.text(definition.name), names) })
    }

    pub(crate) fn macro_comment(&self, id: MacroId) -> String {
        let written = self.written_definition(id);
        written.and_then(|(file, range)| comment_of(file, range)).unwrap_or_default()
    }

    /// From the `#` on.
    fn written_definition(&self, id: MacroId) -> Option<(&'a SourceFile, Range<u32>)> {
        let definition = Some(self.definition(id)).filter(|it| it.is_written())?;
        let file = self.unit.preprocessed.file(definition.name_span.file);
        let start = file.text()[..definition.name_span.start as usize].rfind('#')?;
        Some((file, start as u32..definition.end))
    }

    pub(crate) fn describe_macro(&self, id: MacroId, word: usize) -> Markdown {
        let written = self.written_definition(id).map(|(file, range)| {
            let mut lines = file.text()[range.start as usize..range.end as usize].lines();
            let shown: Vec<_> = lines.by_ref().take(MOST_LINES_SHOWN).collect();
            shown.join("\n") + lines.next().map_or("", |_| "\n...")
        });
        let macros = &self.unit.preprocessed.macros;
        let markdown = Markdown::default()
            .code(&written.unwrap_or_else(|| macros.show(id, self.unit.symbols)));
        let markdown = match self.definition(id).name_span.file {
            FileId::OPTIONS => markdown.paragraph("Defined by a `-D` option."),
            FileId::PREDEFINED => {
                builtin::explain(markdown, self.text().spelling(word), self.unit.target)
            }
            _ => markdown.text(&self.macro_comment(id)),
        };
        let start = self.text().range(word).start;
        let mut uses = self.unit.preprocessed.uses.iter();
        match uses.find(|it| it.span.file == self.id && it.span.start == start) {
            Some(used) => self.add_expansion(markdown, id, used),
            None => markdown,
        }
    }

    fn add_expansion(&self, mut markdown: Markdown, id: MacroId, used: &MacroUse) -> Markdown {
        let output = self.unit.preprocessed;
        let tokens = &output.tokens[used.tokens.start as usize..used.tokens.end as usize];
        let mut expansion =
            spell(&tokens[..tokens.len().min(MOST_TOKENS_SHOWN)], self.unit.symbols);
        expansion += if tokens.len() > MOST_TOKENS_SHOWN { " ..." } else { "" };
        if tokens.is_empty() {
            return markdown.paragraph("It expands to nothing here.");
        } else if expansion != spell(output.macros.body(id), self.unit.symbols) {
            markdown =
                markdown.paragraph("It expands here to:").code(&expansion.replace("; ", ";\n"));
        }
        let range =
            TokenRange { first: TokenId(used.tokens.start), last: TokenId(used.tokens.end - 1) };
        let value = self.context_at(range.first).filter(|_| tokens.len() > 1).and_then(|cx| {
            let (expr, _) = typed_exprs(cx).find(|(_, expr)| expr.range == range)?;
            let ty = cx.type_of(expr).unqualified();
            Some(format!(
                "Its value is `{}`, of type `{}`.",
                show_constant(cx.facts(expr).constant?, ty),
                cx.show(ty)
            ))
        });
        markdown.paragraph(&value.unwrap_or_default())
    }

    /// The uses of a macro whose name comes from `##` or from an option.
    pub(crate) fn unspelled_macro_uses(&self, name: &str) -> Vec<Occurrence> {
        let output = self.unit.preprocessed;
        let spans = output.unspelled_references().filter(|&(id, _)| self.has_name(id, name));
        spans
            .map(|(_, span)| Occurrence {
                location: output.location(span),
                usage: Usage::Read,
                is_spelled: false,
            })
            .collect()
    }

    /// The macro calls in this file that seem to glue `name`, as an argument, to something else.
    pub(crate) fn pasting_uses(&self, name: &str) -> Vec<Location> {
        let output = self.unit.preprocessed;
        let is_glued = |token: TokenId| {
            let text = self.unit.token_text(token);
            (text.starts_with(name) || text.ends_with(name))
                && text != name
                && self.spelling(token).is_none()
        };
        let here = output.uses.iter().filter(|it| it.span.file == self.id);
        let given = here.filter(|it| self.text().slice(it.span.start..it.span.end).contains(name));
        let pasting = given.filter(|it| it.tokens.clone().map(TokenId).any(is_glued));
        pasting.map(|it| output.location(it.span)).collect()
    }

    /// The lines that conditionals leave out. An include guard does so the second time only, which
    /// does not count.
    pub(crate) fn inactive(&self) -> Vec<Range<u32>> {
        let output = self.unit.preprocessed;
        let skipped = output.skipped.iter().filter(|span| span.file == self.id);
        let mut ranges: Vec<_> = skipped.map(|span| span.start..span.end).collect();
        if output.includes.iter().filter(|include| include.file == Some(self.id)).count() > 1 {
            let mut read: Vec<_> = self.tokens().map(|(_, token)| token.offset).collect();
            read.extend(self.macro_index().by_offset.keys());
            read.sort_unstable();
            ranges.retain(|range| {
                read.get(read.partition_point(|&at| at < range.start))
                    .is_none_or(|&at| at >= range.end)
            });
        }
        ranges
    }

    /// Each file name in an `#include`, with the file that it leads to.
    pub fn links(&self) -> Vec<(Range<u32>, Arc<SourceFile>)> {
        let output = self.unit.preprocessed;
        let links = output.includes.iter().filter_map(|include| {
            let span = include.span.filter(|span| span.file == self.id)?;
            Some((span.start..span.end, output.file(include.file?).clone()))
        });
        let mut links: Vec<_> = links.collect();
        links.sort_by_key(|(range, _)| range.start);
        links.dedup_by_key(|(range, _)| range.start);
        links
    }
}
