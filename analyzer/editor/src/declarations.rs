//! Declarations in the author's own words: with their typedef names and comments.

use cllint_base::token::{TokenId, TokenRange};
use cllint_front::preprocess::spell;
use cllint_front::sema::model::{Decl, DeclKind};
use cllint_front::syntax::ast::{Declaration, Declarator, Name, Root, Specifier, SpecifierKind};
use cllint_front::types::{Type, TypeEnvironment};

use crate::View;
use crate::comments::comment_of;

impl View<'_> {
    /// Declares `name` as the source does if that uses a typedef, of which types keep no trace.
    pub(crate) fn declare(
        &self,
        ty: Type,
        name: Option<Name>,
        environment: &dyn TypeEnvironment,
    ) -> String {
        let spelling = name.map_or("", |name| self.unit.text(name.symbol));
        name.and_then(|name| self.with_typedef(name.token, false))
            .unwrap_or_else(|| ty.declare(spelling, environment))
    }

    /// The declaration of this name alone, if a typedef gives its type. For a function's head, it
    /// `stops_at_name`.
    pub(crate) fn with_typedef(&self, name: TokenId, stops_at_name: bool) -> Option<String> {
        let cx = self.context_at(name)?;
        let declares =
            |declarator: &&Declarator| declarator.name.is_some_and(|it| it.token == name);
        let (Declaration { specifiers, .. }, declarator) = cx
            .ast
            .declarations
            .iter()
            .find_map(|it| Some((it, it.declarators.iter().find(declares)?)))?;
        let is_typedef = |it: &Specifier| {
            matches!(it.kind, SpecifierKind::Name(_)) && cx.model.mentions.contains_key(&it.token)
        };
        let is_of_type = |it: &&Specifier| {
            use SpecifierKind::{Access, Name, Pipe, Qualifier, Space};
            matches!(it.kind, Name(_) | Qualifier(_) | Space(_) | Access(_) | Pipe)
        };
        let words: Vec<_> =
            specifiers.iter().filter(is_of_type).map(|it| cx.token_text(it.token)).collect();
        let last = if stops_at_name { name } else { declarator.range.last };
        let tokens = cx.preprocessed.tokens.get(declarator.range.first.index()..=last.index())?;
        specifiers
            .iter()
            .any(is_typedef)
            .then(|| format!("{} {}", words.join(" "), spell(tokens, cx.symbols)))
    }

    /// The comment at the first declaration, or else at the definition.
    pub(crate) fn decl_comment(&self, decl: &Decl) -> Option<String> {
        match decl.kind {
            DeclKind::Enumerator | DeclKind::Parameter(_) => {
                self.comment_on(self.entry_at(decl.name.token))
            }
            DeclKind::Function(_) => self
                .comment_at(decl.name.token)
                .or_else(|| self.comment_at(self.unit.context(decl.defined_in?).item.range.first)),
            _ => self.comment_at(decl.name.token),
        }
    }

    /// The tokens around `name` up to the neighbouring entries of its list.
    fn entry_at(&self, name: TokenId) -> TokenRange {
        let is_inside = |token: &TokenId| {
            !matches!(self.unit.token_text(*token), "," | "(" | ")" | "{" | "}" | "")
        };
        let first = (0..name.0).rev().map(TokenId).take_while(is_inside).last();
        let last = (name.0..).map(TokenId).take_while(is_inside).last();
        TokenRange { first: first.unwrap_or(name), last: last.unwrap_or(name) }
    }

    /// The comment of the innermost declaration around a token.
    pub(crate) fn comment_at(&self, token: TokenId) -> Option<String> {
        let cx = self.context_at(token)?;
        let range = cx
            .ast
            .declarations
            .iter()
            .map(|declaration| declaration.range)
            .find(|range| range.contains(token));
        match cx.item.root {
            Root::Function { braces, .. } if token < braces.first => {
                self.comment_on(cx.item.range.first.into())
            }
            _ => self.comment_on(range?),
        }
    }

    fn comment_on(&self, tokens: TokenRange) -> Option<String> {
        let location = self.location(self.unit.preprocessed.span(tokens));
        comment_of(&location.file, location.range)
    }
}
