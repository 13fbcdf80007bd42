//! How messages refer to expressions, types and declarations.

use cllint_base::diagnostic::Diagnostic;

use super::{Checker, Declared};
use crate::syntax::ast::{BinaryOp, ExprId, ExprKind, UnaryOp};
use crate::types::Type;

impl Checker<'_> {
    /// An expression as the user wrote it, for a message.
    pub fn quote(&self, expr: ExprId) -> String {
        self.snippet(self.range(expr))
    }

    pub fn show(&self, ty: Type) -> String {
        ty.show(self)
    }

    /// The type of an expression's value, for a message.
    pub fn show_value(&self, expr: ExprId) -> String {
        self.show(self.value_type(expr))
    }

    /// A type with its article, such as "an `int`".
    pub fn a_or_an(&self, ty: Type) -> String {
        ty.with_article(self)
    }

    /// "`x`", or what stands for a nameless declarator in a message.
    pub fn subject(&self, declared: &Declared) -> String {
        declared.name.map_or("this".to_owned(), |name| format!("`{}`", self.text(name.symbol)))
    }

    /// Adds the declaration of the variable behind `expr`.
    pub fn with_declaration(&self, diagnostic: Diagnostic, expr: ExprId) -> Diagnostic {
        let Some(decl) = self.named(self.root_of(expr)) else { return diagnostic };
        let declaration = decl.ty.declare(self.text(decl.name.symbol), self);
        diagnostic.related(decl.name.token, format!("declared as `{declaration}`"))
    }

    /// The variable that holds an object, or the pointer that leads to it.
    fn root_of(&self, mut expr: ExprId) -> ExprId {
        use UnaryOp::{AddressOf, Deref};
        loop {
            expr = match self.ast[expr].kind {
                ExprKind::Paren(inner)
                | ExprKind::Index(inner, _)
                | ExprKind::Member { base: inner, .. }
                | ExprKind::Unary(Deref | AddressOf, inner)
                | ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, inner, _) => inner,
                _ => return expr,
            };
        }
    }
}
