//! What an editor asks about one file of a checked program. Places are byte offsets.
//!
//! Meanings come from the typed tree. What is being typed has none yet, and neither have directives
//! and inactive code, so queries find their bearings in the file's own lexemes (`text`).
//!
//! This crate is internal to cllint, and may change in any release. Use `cllint-analyzer`.

mod actions;
mod builtin;
mod call;
mod comments;
mod completion;
mod cover;
mod declarations;
mod folding;
mod groups;
mod highlighting;
mod hints;
mod hover;
#[doc(hidden)]
pub mod index;
mod label;
mod lanes;
mod layout;
mod lenses;
mod macros;
mod markdown;
mod operand;
mod outline;
mod qualifiers;
mod references;
mod rename;
mod scope;
mod search;
mod session;
#[doc(hidden)]
pub mod settings_text;
mod signature;
#[cfg(test)]
mod tests;
mod text;
mod uniformity;

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::launch::Launches;
use cllint_base::source::{FileId, SourceFile, Span};
use cllint_base::token::{Token, TokenId, TokenRange};
use cllint_front::sema::Dialect;
use cllint_front::unit::Unit;

pub use actions::{add_external, suppress, suppress_inline};
#[doc(hidden)]
pub use call::describe_call;
pub use completion::{Completion, Completions};
pub use folding::{Fold, FoldKind};
pub use groups::{Occurrence, Usage};
pub use highlighting::Highlight;
pub use hints::Hint;
pub use hover::Hover;
pub use label::Signature;
#[doc(hidden)]
pub use layout::first_changed_token;
#[doc(hidden)]
pub use lenses::Lens;
pub use outline::{Outline, match_rank};
pub use rename::Refusal;
pub use search::Search;
pub use session::Session;
pub use signature::SignatureHelp;
use text::Text;

/// What a word or other piece of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Variable,
    Parameter,
    Function,
    Kernel,
    Type,
    /// A struct or union.
    Record,
    Enum,
    Enumerator,
    Field,
    Swizzle,
    Label,
    Macro,
    Keyword,
    Extension,
    File,
    Folder,
    /// Text that a conditional directive leaves out.
    Inactive,
}

/// One file of the program that a session checked last.
pub struct View<'a> {
    unit: Unit<'a>,
    dialect: &'a Dialect,
    launches: &'a Launches,
    id: FileId,
    text: OnceCell<Text<'a>>,
    macros: OnceCell<macros::MacroIndex>,
}

impl<'a> View<'a> {
    fn all(
        unit: Unit<'a>,
        dialect: &'a Dialect,
        launches: &'a Launches,
    ) -> impl Iterator<Item = Self> {
        let ids = (0..=u16::MAX).map(FileId).take(unit.preprocessed.files.len());
        ids.map(move |id| Self {
            unit,
            dialect,
            launches,
            id,
            text: OnceCell::new(),
            macros: OnceCell::new(),
        })
    }

    pub fn file(&self) -> &'a Arc<SourceFile> {
        self.unit.preprocessed.file(self.id)
    }

    fn text(&self) -> &Text<'a> {
        self.text.get_or_init(|| Text::new(self.file().code()))
    }

    fn location(&self, span: Span) -> Location {
        self.unit.preprocessed.location(span)
    }

    /// What the user sees of these tokens, if that is in this file.
    fn range(&self, tokens: TokenRange) -> Option<Range<u32>> {
        let span = self.unit.preprocessed.span(tokens);
        (span.file == self.id).then_some(span.start..span.end)
    }

    /// The preprocessed tokens that were spelled in this file.
    fn tokens(&self) -> impl Iterator<Item = (TokenId, &'a Token)> + use<'a> {
        let id = self.id;
        (0..)
            .map(TokenId)
            .zip(&self.unit.preprocessed.tokens)
            .filter(move |(_, token)| token.file == id)
    }

    /// The tokens that the lexeme at `start` became. In a macro's body or argument it may be many.
    fn tokens_at(&self, start: u32) -> impl Iterator<Item = TokenId> {
        let here = self.tokens().filter(move |(_, token)| token.offset == start);
        here.map(|(id, _)| id).filter(|&id| self.spelling(id).is_some())
    }

    /// Whether the token stands in this file's code, as opposed to a macro's body.
    fn is_written_in_place(&self, token: TokenId) -> bool {
        self.unit.preprocessed.tokens[token.index()].file == self.id
            && !self.unit.preprocessed.is_from_macro_body(token)
    }

    /// Where the token's characters stand. `None` if `#`, `##` or the target made it.
    fn spelling(&self, id: TokenId) -> Option<Span> {
        let output = self.unit.preprocessed;
        let token = *output.tokens.get(id.index()).filter(|token| token.file.is_file())?;
        let span = output.spelled_span(token);
        let written = &output.file(span.file).text()[span.start as usize..span.end as usize];
        (written == self.unit.text(token.symbol)).then_some(span)
    }

    /// Where a name is spelled, or else the macro call that makes it.
    fn name_span(&self, token: TokenId) -> Span {
        let in_place =
            self.spelling(token).filter(|_| !self.unit.preprocessed.is_from_macro_body(token));
        in_place.unwrap_or_else(|| self.unit.preprocessed.span(token.into()))
    }
}
