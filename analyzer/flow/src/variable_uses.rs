//! Where a function reads, writes or takes the address of its own variables.

use cllint_base::token::TokenId;
use cllint_front::sema::model::{DeclId, LocalId, Meaning};
use cllint_front::syntax::ast::{ExprId, ExprKind, SpecifierKind, StmtKind, UnaryOp};
use cllint_front::types::Kind;
use cllint_front::unit::Context;

use crate::layout::{member_offset, size_of};
use crate::term::Part;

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
    /// The variable with its subscripts and members.
    pub expr: ExprId,
    /// Where it takes effect: a write does so after its right side.
    pub effective: TokenId,
    /// The bytes that it may touch.
    pub part: Part,
    /// A subscript is not constant, so `part` cannot be narrowed further.
    is_vague: bool,
}

/// The mentions of the variables for which `is_wanted` holds.
pub(crate) fn variable_uses(
    cx: &Context<'_>,
    is_wanted: impl Fn(LocalId) -> bool,
) -> Vec<VariableUse> {
    let mut found = Found { cx, mentions: Vec::new(), at: vec![0; cx.ast.exprs.len()] };
    for (id, expr) in cx.ast.all_exprs() {
        match expr.kind {
            ExprKind::Name(_) => {
                if let Meaning::Decl(DeclId::Local(variable)) = cx.facts(id).meaning
                    && is_wanted(variable)
                {
                    found.start(id, variable);
                }
            }
            ExprKind::Paren(inner) => found.extend(inner, id, || Some(0)),
            ExprKind::Index(base, index) if found.has(base) && !cx.type_of(base).is_pointer() => {
                let size = || size_of(cx, cx.type_of(id));
                found.extend(base, id, || {
                    u64::try_from(cx.integer(index)?).ok()?.checked_mul(size()?)
                });
            }
            ExprKind::Member { base, arrow: false, .. } => {
                found.extend(base, id, || member_offset(cx, id));
            }
            ExprKind::Assign(None, target, _) => found.mark(target, id, Use::Write),
            ExprKind::Assign(_, target, _) => found.mark(target, id, Use::Update),
            ExprKind::Unary(op, target) if op.is_step() => found.mark(target, id, Use::Update),
            ExprKind::Unary(UnaryOp::AddressOf, target) => found.mark(target, id, Use::Escape),
            ExprKind::Cast(_, inner) if cx.type_of(id).kind == Kind::Void => {
                found.mark(inner, id, Use::Unevaluated);
            }
            ExprKind::Call(_, arguments) if cx.is_unresolved_call(id) => {
                cx.ast[arguments].iter().for_each(|&it| found.mark(it, id, Use::Escape));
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
        let part = Part { offset: 0, size: u32::MAX };
        let kind = self.plain_use(expr);
        let mention =
            VariableUse { variable, kind, token, expr, effective: token, part, is_vague: false };
        self.mentions.push(mention);
        self.at[expr.index()] = self.mentions.len() as u32;
    }

    fn extend(&mut self, base: ExprId, expr: ExprId, offset: impl FnOnce() -> Option<u64>) {
        if !self.has(base) {
            return;
        }
        self.at[expr.index()] = self.at[base.index()];
        let (kind, size) = (self.plain_use(expr), size_of(self.cx, self.cx.type_of(expr)));
        let Some(mention) = self.get(base) else { return };
        let narrowed = || {
            let offset = mention.part.offset.checked_add(offset()?.try_into().ok()?)?;
            Some(Part { offset, size: size?.try_into().ok()? })
        };
        match narrowed() {
            Some(part) if !mention.is_vague => mention.part = part,
            _ => mention.is_vague = true,
        }
        (mention.kind, mention.expr) = (kind, expr);
    }

    fn mark(&mut self, target: ExprId, by: ExprId, kind: Use) {
        let end = self.cx.range(by).last;
        if let Some(mention) = self.get(target) {
            mention.kind = kind;
            if kind == Use::Write {
                mention.effective = end.next();
            }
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
                ast[outputs].iter().for_each(|&output| self.mark(output, output, Use::Escape));
            }
        }
        for specifier in ast.declarations.iter().flat_map(|it| &it.specifiers) {
            if let SpecifierKind::Typeof(operand) = specifier.kind {
                self.discard(operand);
            }
        }
    }
}
