//! Block literals (OpenCL C 6.14).

use super::Checker;
use super::errors::*;
use super::model::{DeclId, ExprFacts, Meaning};
use super::statements::Body;
use crate::syntax::ast::{DeclarationId, ExprId, ExprKind, Name, StmtId};
use crate::types::{Interned, Kind, Signature, Space, Type};

impl Checker<'_> {
    pub(super) fn block_literal(
        &mut self,
        id: ExprId,
        header: DeclarationId,
        body: StmtId,
    ) -> ExprFacts {
        let is_available = self.require_blocks(self.range(id).first);
        let first_local = self.model.locals.len();
        let has_result = !self.ast[header].specifiers.is_empty();
        let declared = self.block_header(header);
        let Kind::Function(signature) = declared.kind else { return ExprFacts::UNKNOWN };
        let inner = Body::of_block(has_result.then_some(signature.result), first_local);
        let result = self.check_statements_of(inner, first_local, body).unwrap_or(Type::VOID);
        let signature = Signature { result, ..(*signature).clone() };
        let ty = Type::of(Kind::Block(Interned::new(signature)));
        ExprFacts::value(if is_available { ty } else { Type::UNKNOWN })
    }

    fn is_outside_block(&self, id: DeclId) -> bool {
        let DeclId::Local(id) = id else { return false };
        self.body.first_own_local.is_some_and(|first| id.index() < first)
    }

    pub(super) fn check_capture(&mut self, name: Name, id: DeclId) {
        if self.is_outside_block(id) && matches!(self.decl(id).ty.kind, Kind::Block(_)) {
            let message =
                format!("a block cannot use the block variable `{}`", self.text(name.symbol));
            self.report(UNSUPPORTED_C.at(name.token, message));
        }
    }

    /// Whether `target` is a block's copy of a variable from outside it.
    pub(super) fn is_captured(&self, target: ExprId) -> bool {
        let target = self.ast.without_parens(target);
        let facts = self.facts(target);
        match (self.ast[target].kind, facts.meaning) {
            (ExprKind::Name(_), Meaning::Decl(id)) => {
                self.is_outside_block(id) && facts.ty.space != Some(Space::Global)
            }
            _ => false,
        }
    }
}
