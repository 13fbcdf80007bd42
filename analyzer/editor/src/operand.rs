//! The type of what stands in front of a `.` or `->`.
//!
//! Half-typed code often has no tree, so the common forms are also read from the text.

use std::cell::Cell;

use cllint_base::token::TokenKind;
use cllint_front::builtins;
use cllint_front::sema::model::DeclKind;
use cllint_front::syntax::ast::ExprKind;
use cllint_front::types::{Field, Kind, Type};

use crate::references::typed_exprs;
use crate::scope::Scope;
use crate::{View, builtin};

/// The operands within one operand that are looked at. Each costs a pass over the program.
const MOST_OPERANDS: u32 = 48;

/// In lexemes.
const LONGEST_CAST: usize = 32;

struct Reader<'a, 'unit> {
    view: &'a View<'unit>,
    scope: &'a Scope<'a>,
    operands_left: Cell<u32>,
}

impl View<'_> {
    /// The type of the postfix expression that ends with the lexeme `last`.
    pub(crate) fn operand_type(&self, scope: &Scope<'_>, last: usize) -> Option<Type> {
        Reader { view: self, scope, operands_left: Cell::new(MOST_OPERANDS) }.operand(last)
    }
}

impl Reader<'_, '_> {
    fn operand(&self, last: usize) -> Option<Type> {
        self.operands_left.set(self.operands_left.get().checked_sub(1)?);
        self.checked_type(last).or_else(|| self.written_type(last))
    }

    fn checked_type(&self, last: usize) -> Option<Type> {
        use ExprKind::{Call, Index, Member, Name, Paren, VectorLiteral};
        let token = self.view.tokens_at(self.view.text().lexemes[last].start).next()?;
        let cx = self.view.context_at(token)?;
        let (operand, _) = typed_exprs(cx).find(|(_, expr)| {
            expr.range.last == token
                && matches!(
                    expr.kind,
                    Name(_) | Paren(_) | Call(..) | Index(..) | Member { .. } | VectorLiteral(..)
                )
        })?;
        Some(cx.type_of(operand)).filter(|ty| !ty.is_unknown())
    }

    fn written_type(&self, last: usize) -> Option<Type> {
        let text = self.view.text();
        match text.kind(last)? {
            TokenKind::Identifier => match text.kind(last.wrapping_sub(1)) {
                Some(TokenKind::Dot | TokenKind::Arrow) => {
                    let base = self.operand(last.checked_sub(2)?)?;
                    self.member_type(base.pointee().unwrap_or(base), text.spelling(last))
                }
                _ => Some(self.scope.find(text.spelling(last))?.ty),
            },
            TokenKind::RightBracket => self.operand(text.opener(last)?.checked_sub(1)?)?.pointee(),
            TokenKind::RightParen => self.parenthesized_type(text.opener(last)?, last),
            _ => None,
        }
    }

    fn member_type(&self, base: Type, name: &str) -> Option<Type> {
        if let Kind::Vector(element, lanes) = base.kind {
            let selected = match name {
                "lo" | "hi" | "even" | "odd" => usize::from(lanes.div_ceil(2)),
                _ => name.strip_prefix(['s', 'S']).unwrap_or(name).len(),
            };
            return Some(Type::vector(element, u8::try_from(selected).ok()?));
        }
        let is_named =
            |field: &Field| field.name.is_some_and(|own| self.view.unit.text(own.symbol) == name);
        Some(self.scope.fields(base).into_iter().find(is_named)?.ty)
    }

    /// A call, a vector literal, `(*p)`, `((T *)p)` or `(operand)`.
    fn parenthesized_type(&self, open: usize, close: usize) -> Option<Type> {
        let text = self.view.text();
        let before = open.wrapping_sub(1);
        let callee = match text.kind(before) {
            Some(TokenKind::Identifier) => self.result_type(text.spelling(before)),
            Some(TokenKind::RightParen) => self.cast_type(text.opener(before)?, before),
            _ => None,
        };
        callee.or_else(|| match text.kind(open + 1)? {
            TokenKind::Star => self.operand(close - 1)?.pointee(),
            TokenKind::Amp => Some(Type::pointer_to(self.operand(close - 1)?)),
            TokenKind::LeftParen => {
                self.cast_type(open + 1, text.closer(open + 1)?).or_else(|| self.operand(close - 1))
            }
            // In `(p + i)` and `(v * 2)` the first operand has the type.
            _ => self
                .operand(close - 1)
                .filter(|ty| ty.arithmetic().is_none())
                .or_else(|| self.operand(open + 1)),
        })
    }

    fn result_type(&self, callee: &str) -> Option<Type> {
        match self.scope.find(callee).and_then(|decl| decl.ty.signature()) {
            Some(signature) => Some(signature.result),
            None => builtin::fixed_result(callee, self.view.unit.target),
        }
    }

    fn cast_type(&self, open: usize, close: usize) -> Option<Type> {
        if close - open > LONGEST_CAST {
            return None;
        }
        let text = self.view.text();
        let base = (open + 1..close).find_map(|index| {
            let name = text.spelling(index);
            if matches!(text.spelling(index - 1), "struct" | "union") {
                let tag =
                    self.view.unit.globals.tag_names.get(&self.view.unit.symbols.find(name)?)?;
                return Some(Type::of(Kind::Record(*tag)));
            }
            match self.scope.find(name) {
                Some(decl) => matches!(decl.kind, DeclKind::Typedef).then_some(decl.ty),
                None => builtins::type_named(name, self.view.unit.target),
            }
        })?;
        let stars = (open..close).filter(|&index| text.kind(index) == Some(TokenKind::Star));
        Some(stars.fold(base, |pointee, _| Type::pointer_to(pointee)))
    }
}
