//! The names that code at some place can use, and the types of the operands written there.

use rustc_hash::FxHashSet;

use super::View;
use crate::builtins;
use crate::limits::with_stack;
use crate::sema::model::{Decl, DeclKind, Field};
use crate::syntax::ast::{ExprKind, StmtKind};
use crate::token::{TokenId, TokenKind, TokenRange};
use crate::types::{Kind, Type, TypeEnvironment};
use crate::unit::Context;

pub(super) struct Scope<'a> {
    /// The declaration around the place, or else the nearest.
    pub cx: Option<Context<'a>>,
    /// Innermost first, without those that are hidden.
    pub locals: Vec<&'a Decl>,
    pub globals: Vec<&'a Decl>,
}

impl<'a> Scope<'a> {
    pub fn environment(&self) -> &dyn TypeEnvironment {
        self.cx.as_ref().map_or(&(), |cx| cx)
    }

    pub fn find(&self, name: &str) -> Option<&'a Decl> {
        let symbol = self.cx?.symbols.find(name)?;
        self.locals.iter().chain(&self.globals).copied().find(|decl| decl.name.symbol == symbol)
    }

    /// A record's members, with those of its anonymous members in their place.
    pub fn fields(&self, record: Type) -> Vec<Field> {
        let Kind::Record(id) = record.kind else { return Vec::new() };
        let own = self.environment().tag(id).into_iter().flat_map(|tag| &tag.fields);
        own.flat_map(|field| match field.name {
            Some(_) => vec![*field],
            None => with_stack(|| self.fields(field.ty)),
        })
        .collect()
    }
}

/// The locals that code behind `token` sees, innermost first.
fn locals_after<'a>(cx: Context<'a>, token: TokenId) -> impl Iterator<Item = &'a Decl> {
    let is_closed = |range: TokenRange| {
        range.last < token || (range.last == token && matches!(cx.token_text(token), "}" | ";"))
    };
    let mut ended: Vec<_> = (cx.ast.stmts.iter())
        .filter(|stmt| matches!(stmt.kind, StmtKind::Compound(_) | StmtKind::For { .. }))
        .map(|stmt| stmt.range)
        .collect();
    let blocks = cx.ast.exprs.iter().filter(|expr| matches!(expr.kind, ExprKind::Block(..)));
    ended.extend(blocks.map(|block| block.range));
    ended.push(cx.item.range);
    ended.retain(|&range| is_closed(range));
    cx.model.locals.iter().rev().filter(move |local| {
        local.name.token <= token && !ended.iter().any(|range| range.contains(local.name.token))
    })
}

impl<'a> View<'a> {
    pub(super) fn scope(&self, offset: u32) -> Scope<'a> {
        let (mut before, mut after) = (None, None);
        for (id, token) in self.tokens().filter(|&(id, _)| self.is_written_in_place(id)) {
            if token.offset < offset {
                before = Some(id);
            } else if after.is_none() {
                after = Some(id);
            }
        }
        let around = before.and_then(|token| Some((self.context_at(token)?, token)));
        let mut seen = FxHashSet::default();
        let mut is_new = |decl: &&Decl| seen.insert(decl.name.symbol);
        let locals = around.into_iter().flat_map(|(cx, token)| locals_after(cx, token));
        let locals = locals.filter(&mut is_new).collect();
        let globals = self.unit.globals.decls.iter().rev();
        let globals = globals.filter(|decl| after.is_none_or(|after| decl.name.token < after));
        Scope {
            cx: around.map(|(cx, _)| cx).or_else(|| self.unit.contexts().next()),
            locals,
            globals: globals.filter(&mut is_new).collect(),
        }
    }

    /// The type of the postfix expression that ends with the lexeme `last`.
    ///
    /// Half-typed code often has no tree, so the common forms are also read from the text.
    pub(super) fn operand_type(&self, scope: &Scope<'_>, last: usize) -> Option<Type> {
        self.checked_type(last).or_else(|| with_stack(|| self.written_type(scope, last)))
    }

    fn checked_type(&self, last: usize) -> Option<Type> {
        use ExprKind::{Call, Index, Member, Name, Paren, VectorLiteral};
        let token = self.tokens_at(self.text().lexemes[last].start).next()?;
        let cx = self.context_at(token)?;
        let (operand, _) = cx.ast.all_exprs().take(cx.model.exprs.len()).find(|(_, expr)| {
            expr.range.last == token
                && matches!(
                    expr.kind,
                    Name(_) | Paren(_) | Call(..) | Index(..) | Member { .. } | VectorLiteral(..)
                )
        })?;
        Some(cx.type_of(operand)).filter(|ty| !ty.is_unknown())
    }

    fn written_type(&self, scope: &Scope<'_>, last: usize) -> Option<Type> {
        let text = self.text();
        match text.kind(last)? {
            TokenKind::Identifier => match text.kind(last.wrapping_sub(1)) {
                Some(TokenKind::Dot | TokenKind::Arrow) => {
                    let base = self.operand_type(scope, last.checked_sub(2)?)?;
                    self.member_type(scope, base.pointee().unwrap_or(base), text.spelling(last))
                }
                _ => Some(scope.find(text.spelling(last))?.ty),
            },
            TokenKind::RightBracket => {
                self.operand_type(scope, text.opener(last)?.checked_sub(1)?)?.pointee()
            }
            TokenKind::RightParen => self.parenthesized_type(scope, text.opener(last)?, last),
            _ => None,
        }
    }

    fn member_type(&self, scope: &Scope<'_>, base: Type, name: &str) -> Option<Type> {
        if let Kind::Vector(element, lanes) = base.kind {
            let selected = match name {
                "lo" | "hi" | "even" | "odd" => usize::from(lanes.div_ceil(2)),
                _ => name.strip_prefix(['s', 'S']).unwrap_or(name).len(),
            };
            return Some(Type::vector(element, u8::try_from(selected).ok()?));
        }
        let is_named =
            |field: &Field| field.name.is_some_and(|own| self.unit.text(own.symbol) == name);
        Some(scope.fields(base).into_iter().find(is_named)?.ty)
    }

    /// A call, a vector literal, `(*p)`, `((T *)p)` or `(operand)`.
    fn parenthesized_type(&self, scope: &Scope<'_>, open: usize, close: usize) -> Option<Type> {
        let text = self.text();
        let before = open.wrapping_sub(1);
        let callee = match text.kind(before) {
            Some(TokenKind::Identifier) => self.result_type(scope, text.spelling(before)),
            Some(TokenKind::RightParen) => self.cast_type(scope, text.opener(before)?, before),
            _ => None,
        };
        callee.or_else(|| match text.kind(open + 1)? {
            TokenKind::Star => self.operand_type(scope, close - 1)?.pointee(),
            TokenKind::Amp => Some(Type::pointer_to(self.operand_type(scope, close - 1)?)),
            TokenKind::LeftParen => self
                .cast_type(scope, open + 1, text.closer(open + 1)?)
                .or_else(|| self.operand_type(scope, close - 1)),
            // In `(p + i)` and `(v * 2)` the first operand has the type.
            _ => self
                .operand_type(scope, close - 1)
                .filter(|ty| ty.arithmetic().is_none())
                .or_else(|| self.operand_type(scope, open + 1)),
        })
    }

    fn result_type(&self, scope: &Scope<'_>, callee: &str) -> Option<Type> {
        match scope.find(callee).and_then(|decl| decl.ty.signature()) {
            Some(signature) => Some(signature.result),
            None => super::builtin::fixed_result(callee, self.unit.target),
        }
    }

    fn cast_type(&self, scope: &Scope<'_>, open: usize, close: usize) -> Option<Type> {
        let text = self.text();
        let base = (open + 1..close).find_map(|index| {
            let name = text.spelling(index);
            if matches!(text.spelling(index - 1), "struct" | "union") {
                let tag = self.unit.globals.tag_names.get(&self.unit.symbols.find(name)?)?;
                return Some(Type::of(Kind::Record(*tag)));
            }
            match scope.find(name) {
                Some(decl) => matches!(decl.kind, DeclKind::Typedef).then_some(decl.ty),
                None => builtins::type_named(name, self.unit.target),
            }
        })?;
        let stars = (open..close).filter(|&index| text.kind(index) == Some(TokenKind::Star));
        Some(stars.fold(base, |pointee, _| Type::pointer_to(pointee)))
    }
}
