//! What each name in a file is, for colouring.

use std::ops::Range;

use cllint_base::source::FileId;
use cllint_base::token::TokenId;
use cllint_front::builtins::{self, NameKind};
use cllint_front::sema::model::{DeclId, Entity, Meaning, Role};
use cllint_front::types::Space;
use cllint_front::unit::Context;

use crate::references::{Reference, named_exprs, references_in};
use crate::{Kind, View, builtin};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Highlight {
    pub range: Range<u32>,
    pub kind: Kind,
    pub is_declaration: bool,
    pub is_read_only: bool,
    pub is_builtin: bool,
    /// A variable at program scope.
    pub is_static: bool,
}

impl Highlight {
    fn new(range: Range<u32>, kind: Kind) -> Self {
        Self {
            range,
            kind,
            is_declaration: false,
            is_read_only: false,
            is_builtin: false,
            is_static: false,
        }
    }

    fn builtin(range: Range<u32>, kind: Kind) -> Self {
        Self { is_builtin: true, ..Self::new(range, kind) }
    }
}

impl View<'_> {
    /// In order, and without overlaps. Only `Inactive` ones span lines.
    pub fn highlights(&self) -> Vec<Highlight> {
        let inactive = self.inactive().into_iter();
        let mut all: Vec<_> = inactive.map(|range| Highlight::new(range, Kind::Inactive)).collect();
        for cx in self.contexts() {
            all.extend(references_in(cx).filter_map(|reference| self.declared(&reference)));
            all.extend(self.provided(cx));
        }
        all.extend(self.text().words().filter_map(|word| self.by_spelling(word)));
        // The sort is stable, so the typed tree wins over the spelling.
        all.sort_by_key(|highlight| highlight.range.start);
        all.dedup_by(|next, kept| next.range.start < kept.range.end);
        all
    }

    fn range_in_place(&self, token: TokenId) -> Option<Range<u32>> {
        let span = self.is_written_in_place(token).then(|| self.spelling(token))??;
        Some(span.start..span.end)
    }

    fn declared(&self, reference: &Reference<'_>) -> Option<Highlight> {
        let mut highlight = Highlight::new(self.range_in_place(reference.token)?, reference.kind());
        highlight.is_declaration = reference.role != Role::Use;
        if let (Entity::Decl(id), Kind::Variable | Kind::Parameter) =
            (reference.entity, highlight.kind)
        {
            let ty = reference.cx.decl(id).ty;
            highlight.is_read_only = ty.is_const() || ty.space == Some(Space::Constant);
            highlight.is_static = matches!(id, DeclId::Global(_));
        }
        Some(highlight)
    }

    fn provided(&self, cx: Context<'_>) -> Vec<Highlight> {
        let highlights = named_exprs(cx).filter_map(|(token, expr)| {
            let kind = match cx.facts(expr).meaning {
                Meaning::Builtin(_) => Kind::Function,
                Meaning::BuiltinConstant => Kind::Enumerator,
                Meaning::Swizzle(_) => Kind::Swizzle,
                _ => return None,
            };
            Some(Highlight::builtin(self.range_in_place(token)?, kind))
        });
        highlights.collect()
    }

    fn by_spelling(&self, word: usize) -> Option<Highlight> {
        let text = self.text();
        let (range, name) = (text.range(word), text.spelling(word));
        if text.is_directive_syntax(word) {
            None
        } else if text.parameter_of_macro(word).is_some() {
            Some(Highlight::new(range, Kind::Parameter))
        } else if let Some(id) = self.macro_named(name, range.start) {
            let is_declaration = text.spelling(word.wrapping_sub(1)) == "define";
            Some(Highlight {
                is_declaration,
                is_builtin: self.definition(id).name_span.file == FileId::PREDEFINED,
                ..Highlight::new(range, Kind::Macro)
            })
        } else if builtins::type_named(name, self.unit.target).is_some() {
            Some(Highlight::builtin(range, Kind::Type))
        } else {
            let is_call = text.spelling(word + 1) == "("
                && builtin::kind_of(name) == Some(NameKind::Function);
            is_call.then(|| Highlight::builtin(range, Kind::Function))
        }
    }
}
