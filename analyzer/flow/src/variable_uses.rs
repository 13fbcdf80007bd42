//! Where a function reads, writes or takes the address of its own variables.

use cllint_base::token::TokenId;
use cllint_front::sema::model::{DeclId, LocalId, Meaning};
use cllint_front::syntax::ast::{ExprId, ExprKind, SpecifierKind, StmtKind, UnaryOp};
use cllint_front::types::Kind;
use cllint_front::unit::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Write,
    /// A read, then a write.
    Update,
    /// A pointer to it is made.
    Escape,
    Unevaluated,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VariableUse {
    pub variable: LocalId,
    pub kind: Use,
    pub token: TokenId,
}

pub(crate) fn variable_uses(cx: &Context<'_>) -> Vec<VariableUse> {
    let mut found = Found { cx, mentions: Vec::new(), at: vec![0; cx.ast.exprs.len()] };
    for (id, expr) in cx.ast.all_exprs() {
        match expr.kind {
            ExprKind::Name(_) => {
                if let Meaning::Decl(DeclId::Local(variable)) = cx.facts(id).meaning {
                    found.start(id, variable);
                }
            }
            ExprKind::Paren(inner) => found.extend(inner, id),
            ExprKind::Index(base, _) if found.has(base) && !cx.type_of(base).is_pointer() => {
                found.extend(base, id);
            }
            ExprKind::Member { base, arrow: false, .. } => {
                found.extend(base, id);
            }
            ExprKind::Assign(None, target, _) => found.mark(target, Use::Write),
            ExprKind::Assign(_, target, _) => found.mark(target, Use::Update),
            ExprKind::Unary(op, target) if op.is_step() => found.mark(target, Use::Update),
            ExprKind::Unary(UnaryOp::AddressOf, target) => found.mark(target, Use::Escape),
            ExprKind::Cast(_, inner) if cx.type_of(id).kind == Kind::Void => {
                found.mark(inner, Use::Unevaluated);
            }
            ExprKind::Call(_, arguments) if cx.is_unresolved_call(id) => {
                cx.ast[arguments].iter().for_each(|&it| found.mark(it, Use::Escape));
            }
            ExprKind::Query(_, operand) | ExprKind::Generic(operand, _) => found.discard(operand),
            _ => {}
        }
    }
    if !found.mentions.is_empty() {
        found.mark_uses_outside_expressions();
    }
    found.mentions
}

struct Found<'a> {
    cx: &'a Context<'a>,
    mentions: Vec<VariableUse>,
    /// By expression: one more than the index of the mention that it is.
    at: Vec<u32>,
}

impl Found<'_> {
    fn has(&self, expr: ExprId) -> bool {
        self.at[expr.index()] != 0
    }

    fn get(&mut self, expr: ExprId) -> Option<&mut VariableUse> {
        self.mentions.get_mut((self.at[expr.index()] as usize).checked_sub(1)?)
    }

    /// An array that is not subscripted becomes a pointer.
    fn plain_use(&self, expr: ExprId) -> Use {
        if self.cx.type_of(expr).is_array() { Use::Escape } else { Use::Read }
    }

    fn start(&mut self, expr: ExprId, variable: LocalId) {
        let token = self.cx.range(expr).first;
        let kind = self.plain_use(expr);
        let mention = VariableUse { variable, kind, token };
        self.mentions.push(mention);
        self.at[expr.index()] = self.mentions.len() as u32;
    }

    fn extend(&mut self, base: ExprId, expr: ExprId) {
        if self.has(base) {
            self.at[expr.index()] = self.at[base.index()];
            self.mark(base, self.plain_use(expr));
        }
    }

    fn mark(&mut self, target: ExprId, kind: Use) {
        if let Some(mention) = self.get(target) {
            mention.kind = kind;
        }
    }

    /// Discards the mentions in an operand that has just been passed.
    fn discard(&mut self, operand: ExprId) {
        let range = self.cx.range(operand);
        let recent = self.mentions.iter_mut().rev().take_while(|it| it.token >= range.first);
        recent.filter(|it| range.contains(it.token)).for_each(|it| it.kind = Use::Unevaluated);
    }

    fn mark_uses_outside_expressions(&mut self) {
        let ast = self.cx.ast;
        for stmt in &ast.stmts {
            if let StmtKind::Asm { outputs, .. } = stmt.kind {
                ast[outputs].iter().for_each(|&output| self.mark(output, Use::Escape));
            }
        }
        for specifier in ast.declarations.iter().flat_map(|it| &it.specifiers) {
            if let SpecifierKind::Typeof(operand) = specifier.kind {
                self.discard(operand);
            }
        }
    }
}
