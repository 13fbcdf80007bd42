//! Identifiers in expressions and in types.

use super::Checker;
use super::dialect::Builtin;
use super::errors::*;
use super::model::{Constant, Decl, DeclId, DeclKind, Entity, ExprFacts, Meaning, Role};
use crate::sema::errors::undeclared::Use;
use crate::syntax::ast::{ExprId, ExprKind, Name};
use crate::types::{Length, Qualifiers, Scalar, Space, Type};

impl Checker<'_> {
    pub(super) fn name(&mut self, name: Name) -> ExprFacts {
        if let Some(id) = self.lookup(name.symbol) {
            return self.declared_name(name, id);
        }
        match self.builtin(name.symbol) {
            Some(&Builtin::Constant(ty, value)) => {
                ExprFacts::folded(ty, Some(Constant::Int(value))).meaning(Meaning::BuiltinConstant)
            }
            Some(Builtin::Functions(_) | Builtin::Special(..)) => self.function_as_value(name),
            Some(Builtin::Type(_)) => self.type_as_value(name),
            None if is_function_name(self.text(name.symbol)) => {
                let character = Type::scalar(Scalar::Char);
                let element = character.qualified(Qualifiers::CONST, Some(Space::Constant));
                ExprFacts::object(Type::array_of(element, Length::Unknown))
            }
            None => {
                self.unresolved(name, Use::Value);
                ExprFacts::UNKNOWN
            }
        }
    }

    /// What a name refers to, through parentheses.
    pub fn named(&self, expr: ExprId) -> Option<&Decl> {
        let expr = self.ast.without_parens(expr);
        match (self.ast[expr].kind, self.facts(expr).meaning) {
            (ExprKind::Name(_), Meaning::Decl(id)) => Some(self.decl(id)),
            _ => None,
        }
    }

    fn declared_name(&mut self, name: Name, id: DeclId) -> ExprFacts {
        let &Decl { ty, constant, ref kind, .. } = self.decl(id);
        let facts = match kind {
            DeclKind::Variable | DeclKind::Parameter(_) => {
                self.check_capture(name, id);
                ExprFacts { constant, ..ExprFacts::object(ty) }
            }
            DeclKind::Enumerator => ExprFacts::folded(ty, constant),
            DeclKind::Function(_) => self.function_as_value(name),
            DeclKind::Typedef => self.type_as_value(name),
        };
        facts.meaning(Meaning::Decl(id))
    }

    pub(super) fn function_as_value(&mut self, name: Name) -> ExprFacts {
        if self.has_function_pointers(name.token) {
            return ExprFacts::UNKNOWN;
        }
        let text = self.text(name.symbol);
        let message = format!("function `{text}` is used as a value");
        let help = format!("call it, as in `{text}(...)`: OpenCL C has no function pointers");
        self.reject(UNSUPPORTED_C.at(name.token, message).help(help))
    }

    fn type_as_value(&mut self, name: Name) -> ExprFacts {
        let message = format!("expected an expression, but `{}` is a type", self.text(name.symbol));
        self.reject(SYNTAX.at(name.token, message))
    }

    /// The type that `name` stands for, and its typedef if the program declares it.
    pub(super) fn type_name(&mut self, name: Name) -> (Type, Option<DeclId>) {
        let declared = self.lookup(name.symbol);
        if let Some(id) = declared {
            self.mention(name.token, Entity::Decl(id), Role::Use);
            if matches!(self.decl(id).kind, DeclKind::Typedef) {
                return (self.decl(id).ty, declared);
            }
        }
        match (declared, self.builtin(name.symbol)) {
            (None, Some(&Builtin::Type(ty))) => return (ty, None),
            (None, _) => self.unresolved(name, Use::Type),
            (Some(id), _) if self.decl(id).ty.is_unknown() => {}
            (Some(id), _) => {
                let text = self.text(name.symbol);
                let error = UNDECLARED.at(name.token, format!("`{text}` is not a type"));
                let declared = self.decl(id).name.token;
                self.report(error.related(declared, format!("`{text}` is declared here")));
            }
        }
        (Type::UNKNOWN, None)
    }

    /// Reports a name that nothing declares, the first time that this item uses it.
    #[cold]
    pub(super) fn unresolved(&mut self, name: Name, usage: Use) {
        let text = self.text(name.symbol);
        let is_external = self.preprocessed.is_external(text);
        self.model.unresolved.push((name, is_external));
        if !is_external && self.errors_left > 0 && self.body.reported_names.insert(name.symbol) {
            self.report(undeclared::explain(self, name, usage));
        }
    }
}

fn is_function_name(name: &str) -> bool {
    matches!(name, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__")
}
