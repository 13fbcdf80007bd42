//! The parameters of the call that is being typed.

use cllint_base::token::TokenKind;
use cllint_front::builtins;
use cllint_front::sema::model::{Decl, DeclKind};
use cllint_front::types::{Kind, TypeEnvironment};

use crate::label::Signature;
use crate::markdown::escape;
use crate::text::{Text, nesting};
use crate::{View, builtin};

/// The calls around the cursor that are tried, from the innermost on.
const MOST_CALLS: usize = 16;
const MOST_PARAMETERS: usize = 256;

#[derive(Clone, Debug)]
pub struct SignatureHelp {
    pub signatures: Vec<Signature>,
    pub active_signature: usize,
    /// The argument at the cursor, from 0.
    pub argument: usize,
}

impl View<'_> {
    pub fn signature_help(&self, offset: u32) -> Option<SignatureHelp> {
        let text = self.text();
        if text.is_in_comment(offset) {
            return None;
        }
        open_calls(text, offset).take(MOST_CALLS).find_map(|(callee, argument)| {
            let (signatures, chosen) = self.signatures(callee, offset);
            let fits = |index: &usize| signatures[*index].parameter_for(argument).is_some();
            let active_signature =
                chosen.into_iter().chain(0..signatures.len()).find(fits).unwrap_or(0);
            (!signatures.is_empty()).then_some(SignatureHelp {
                signatures,
                active_signature,
                argument,
            })
        })
    }

    /// With the one that the type checker chose.
    fn signatures(&self, callee: usize, offset: u32) -> (Vec<Signature>, Option<usize>) {
        let name = self.text().spelling(callee);
        let definition = self.macro_named(name, self.text().range(callee).start);
        if let Some(signature) = definition.and_then(|id| self.macro_signature(id)) {
            return (vec![signature], None);
        }
        // An object-like macro may stand for the function.
        let name = definition.and_then(|id| self.alias_of(id)).unwrap_or(name);
        let scope = self.scope(offset);
        let Some(nearest) = scope.find(name) else {
            let families = builtins::families(name, self.unit.target);
            let likeliest = self.overload_at(callee, name).map(|(overload, _)| overload.family);
            let signatures = families.iter().map(|&family| builtin::signature(family, name));
            return (signatures.collect(), families.iter().position(|&it| Some(it) == likeliest));
        };
        let overloads = self.unit.globals.decls.iter().filter(|other| {
            other.name.symbol == nearest.name.symbol && !std::ptr::eq(*other, nearest)
        });
        let all = overloads.chain([nearest]).filter_map(|decl| {
            let documentation = escape(&self.decl_comment(decl).unwrap_or_default());
            Some(Signature { documentation, ..self.signature_of(decl, scope.environment())? })
        });
        (all.collect(), None)
    }

    /// For a function or a block variable.
    pub(crate) fn signature_of(
        &self,
        decl: &Decl,
        environment: &dyn TypeEnvironment,
    ) -> Option<Signature> {
        let (Kind::Function(signature) | Kind::Block(signature)) = decl.ty.kind else {
            return None;
        };
        let plain = || signature.result.declare(self.unit.text(decl.name.symbol), environment);
        let written = decl.function().and_then(|_| self.with_typedef(decl.name.token, true));
        let mut head = written.unwrap_or_else(plain);
        let mut parameters: Vec<_> = match &decl.kind {
            DeclKind::Function(function) => {
                head.insert_str(0, if function.is_kernel { "kernel " } else { "" });
                let shown = function.parameters.iter().take(MOST_PARAMETERS);
                shown.map(|it| self.declare(it.ty, it.name, environment)).collect()
            }
            DeclKind::Typedef => return None,
            _ => signature.parameters.iter().map(|ty| ty.show(environment)).collect(),
        };
        let has_more = signature.variadic || parameters.len() < signature.parameters.len();
        parameters.extend(has_more.then(|| "...".to_owned()));
        Some(Signature::new(&head, parameters))
    }
}

/// The words whose `(` is still open at `offset`, innermost first, each with its count of commas.
fn open_calls<'a>(text: &'a Text<'_>, offset: u32) -> impl Iterator<Item = (usize, usize)> + 'a {
    let own_directive = text.directive_at(offset).map(|directive| directive.range.start);
    let before = (0..text.count_before(offset)).rev().filter(move |&index| {
        text.directive_at(text.lexemes[index].start).map(|other| other.range.start) == own_directive
    });
    let (mut depth, mut commas) = (0, 0);
    let steps = before.map_while(move |index| {
        let kind = text.lexemes[index].kind;
        if depth == 0 && matches!(kind, TokenKind::Semicolon | TokenKind::LeftBrace) {
            return None;
        }
        commas += usize::from(depth == 0 && kind == TokenKind::Comma);
        depth -= nesting(kind);
        if depth >= 0 {
            return Some(None);
        }
        depth = 0;
        let call = (index.wrapping_sub(1), std::mem::take(&mut commas));
        let is_call =
            kind == TokenKind::LeftParen && text.kind(call.0) == Some(TokenKind::Identifier);
        Some(is_call.then_some(call))
    });
    steps.flatten()
}
