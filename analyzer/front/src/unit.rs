//! A checked program, and the read-only views of it that rules and editor queries get.

use std::hash::{Hash, Hasher};
use std::ops::Deref;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::symbol::Symbols;
use cllint_base::token::{Token, TokenId, TokenRange};

use crate::builtins::Overload;
use crate::preprocess::Source;
use crate::sema::model::{
    Constant, Decl, DeclId, Entity, ExprFacts, Function, GlobalId, Globals, ItemId, Meaning, Model,
};
use crate::syntax::ast::{Ast, ExprId, ExprKind, Root, StmtId, UnaryOp};
use crate::types::{Layout, Tag, TagId, Type, TypeEnvironment};

/// One top-level declaration, parsed and typed.
#[derive(Debug)]
pub struct Item {
    pub ast: Ast,
    pub root: Root,
    pub range: TokenRange,
    pub model: Model,
    /// From the parser and the type checker.
    pub diagnostics: Vec<Diagnostic>,
    /// Where the tree is a guess at faulty code. What later phases find there is not reported.
    pub repaired: Vec<TokenRange>,
}

/// A whole program.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub source: Source<'a>,
    pub globals: &'a Globals,
    pub items: &'a [Item],
}

impl<'a> Deref for Unit<'a> {
    type Target = Source<'a>;

    fn deref(&self) -> &Source<'a> {
        &self.source
    }
}

impl<'a> Unit<'a> {
    pub fn context(&self, id: ItemId) -> Context<'a> {
        let item = &self.items[id.index()];
        Context { unit: *self, id, item, ast: &item.ast, model: &item.model }
    }

    /// The item that holds a token.
    pub fn context_at(&self, token: TokenId) -> Option<Context<'a>> {
        let index = self.items.partition_point(|item| item.range.last < token);
        let is_inside = self.items.get(index)?.range.contains(token);
        is_inside.then(|| self.context(ItemId::new(index)))
    }

    pub fn contexts(&self) -> impl Iterator<Item = Context<'a>> {
        (0..self.items.len()).map(|index| self.context(ItemId::new(index)))
    }

    pub fn global(&self, id: GlobalId) -> &'a Decl {
        &self.globals.decls[id]
    }

    /// The item that holds a function's body or a variable's initializer.
    pub fn definition(&self, id: GlobalId) -> Option<Context<'a>> {
        Some(self.context(self.global(id).defined_in?))
    }
}

/// One top-level declaration within its program.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub unit: Unit<'a>,
    pub id: ItemId,
    pub item: &'a Item,
    pub ast: &'a Ast,
    pub model: &'a Model,
}

impl<'a> Deref for Context<'a> {
    type Target = Unit<'a>;

    fn deref(&self) -> &Unit<'a> {
        &self.unit
    }
}

/// A call to a builtin function, resolved to one overload.
#[derive(Clone, Copy)]
pub struct BuiltinCall<'a> {
    pub expr: ExprId,
    pub callee: ExprId,
    pub name: &'a str,
    pub arguments: &'a [ExprId],
    pub overload: &'a Overload,
}

impl<'a> Context<'a> {
    pub fn facts(&self, expr: ExprId) -> &'a ExprFacts {
        &self.model.exprs[expr]
    }

    pub fn type_of(&self, expr: ExprId) -> Type {
        self.facts(expr).ty
    }

    pub fn range(&self, expr: ExprId) -> TokenRange {
        self.ast[expr].range
    }

    /// The expression's kind, through parentheses.
    pub fn shape(&self, expr: ExprId) -> ExprKind {
        self.ast[self.ast.without_parens(expr)].kind
    }

    /// Whether it is a floating-point scalar or vector.
    pub fn is_float(&self, expr: ExprId) -> bool {
        self.type_of(expr).lanes().is_some_and(|(element, _)| element.is_float())
    }

    /// A hash that is the same for expressions that are alike.
    pub fn spelling(&self, expr: ExprId) -> u64 {
        let mut hasher = rustc_hash::FxHasher::default();
        for token in self.tokens(self.range(self.ast.without_parens(expr))) {
            token.symbol.hash(&mut hasher);
        }
        hasher.finish()
    }

    /// What an expression of this kind sets or lends out, whole or in part.
    pub fn changed_by(&self, expr: ExprKind) -> Option<ExprId> {
        let mut target = match expr {
            ExprKind::Assign(_, target, _) | ExprKind::Unary(UnaryOp::AddressOf, target) => target,
            ExprKind::Unary(operator, target) if operator.is_step() => target,
            _ => return None,
        };
        loop {
            target = match self.shape(target) {
                ExprKind::Member { base, arrow: false, .. } => base,
                ExprKind::Index(base, _) if self.type_of(base).is_vector() => base,
                _ => return Some(target),
            };
        }
    }

    pub fn tokens(&self, range: TokenRange) -> &[Token] {
        self.preprocessed.tokens.get(range.first.index()..=range.last.index()).unwrap_or_default()
    }

    pub fn integer(&self, expr: ExprId) -> Option<i64> {
        match self.facts(expr).constant? {
            Constant::Int(value) => Some(value),
            Constant::Float(_) => None,
        }
    }

    pub fn decl(&self, id: DeclId) -> &'a Decl {
        match id {
            DeclId::Global(id) => self.global(id),
            DeclId::Local(id) => &self.model.locals[id],
        }
    }

    /// What a name refers to, through parentheses.
    pub fn named(&self, expr: ExprId) -> Option<DeclId> {
        let expr = self.ast.without_parens(expr);
        match (self.ast[expr].kind, self.facts(expr).meaning) {
            (ExprKind::Name(_), Meaning::Decl(id)) => Some(id),
            _ => None,
        }
    }

    /// What the declarator with its name at this token declares.
    pub fn declared_at(&self, name: TokenId) -> Option<DeclId> {
        match self.model.mentions.get(&name)?.entity {
            Entity::Decl(id) => Some(id),
            _ => None,
        }
    }

    /// The function that this item defines.
    pub fn function(&self) -> Option<(&'a Decl, &'a Function)> {
        let decl = self.global(self.model.function?);
        Some((decl, decl.function()?))
    }

    pub fn body(&self) -> Option<StmtId> {
        match self.item.root {
            Root::Function { body, .. } => body,
            Root::Statement(_) => None,
        }
    }

    pub fn builtin_call(&self, expr: ExprId) -> Option<BuiltinCall<'a>> {
        let (ExprKind::Call(callee, arguments), Meaning::Builtin(index)) =
            (self.ast[expr].kind, self.facts(expr).meaning)
        else {
            return None;
        };
        let ExprKind::Name(name) = self.ast[self.ast.without_parens(callee)].kind else {
            return None;
        };
        let overload = &self.model.builtin_calls[index as usize];
        Some(BuiltinCall {
            expr,
            callee,
            name: self.text(name),
            arguments: &self.ast[arguments],
            overload,
        })
    }

    /// Whether `expr` calls a name that nothing declares, which may be a macro of the host's.
    pub fn is_unresolved_call(&self, expr: ExprId) -> bool {
        let ExprKind::Call(callee, _) = self.ast[expr].kind else { return false };
        let ExprKind::Name(name) = self.ast[callee].kind else { return false };
        !self.model.unresolved.is_empty()
            && self.facts(callee).meaning == Meaning::None
            && !crate::builtins::is_value(self.text(name))
    }

    pub fn builtin_calls(&self) -> impl Iterator<Item = BuiltinCall<'a>> {
        let facts = self.model.exprs.iter();
        let calls = facts.filter(|(_, facts)| matches!(facts.meaning, Meaning::Builtin(_)));
        calls.filter_map(|(expr, _)| self.builtin_call(expr))
    }

    pub fn layout(&self, ty: Type) -> Option<Layout> {
        ty.layout(self)
    }

    /// The type as OpenCL C spells it.
    pub fn show(&self, ty: Type) -> String {
        ty.show(self)
    }
}

impl TypeEnvironment for Context<'_> {
    fn tag(&self, id: TagId) -> Option<&Tag> {
        self.model.tags.get(&id).or_else(|| self.globals.tags.get(&id)).map(|tag| &**tag)
    }

    fn symbols(&self) -> Option<&Symbols> {
        Some(self.symbols)
    }

    fn address_bits(&self) -> u64 {
        self.target.address_bits()
    }
}
