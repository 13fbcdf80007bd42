//! Names and types: the constraints of C99 and OpenCL C, as clang applies them.
//!
//! Declarations at program scope are checked in order, and fill [`Globals`]. Function bodies only
//! read those, so they are checked afterwards, in any order and on any thread.
//!
//! A fault makes its expression or declaration [`Type::UNKNOWN`], and an unknown type fits
//! everywhere. That is how one mistake gives one diagnostic.

mod access;
mod assignment;
mod attributes;
mod blocks;
mod calls;
mod capabilities;
mod casts;
mod conditional;
mod constancy;
mod conversions;
mod declarations;
mod declarators;
mod dialect;
mod enums;
pub mod errors;
mod expr_table;
mod expressions;
pub mod fold;
mod functions;
mod initializers;
mod intrinsics;
mod kernels;
mod labels;
mod literals;
mod members;
pub mod model;
mod names;
mod operators;
pub mod overloads;
mod parameters;
mod placement;
mod records;
mod scope;
mod sizeof;
mod special_calls;
mod specifiers;
mod statements;
pub mod swizzle;
mod type_words;
mod unary;
mod variables;
mod wording;

use std::ops::Deref;

use cllint_base::diagnostic::{Diagnostic, Severity};
use cllint_base::limits;
use cllint_base::symbol::Symbols;
use cllint_base::token::{TokenId, TokenRange};

use crate::preprocess::Source;
use crate::syntax::ast::{Ast, ExprId, Root, StmtId};
use crate::types::{Tag, TagId, Type, TypeEnvironment};
pub use calls::Call;
pub use conversions::{Conversion, Destination, Mismatch};
pub use declarators::Declared;
pub use dialect::Dialect;
use model::{ExprFacts, Globals, ItemId, Model};
use scope::{GlobalScope, Scopes};
use statements::Body;

/// What the checks of all the declarations of one program share.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub source: Source<'a>,
    pub dialect: &'a Dialect,
}

/// Checks one top-level declaration.
pub struct Checker<'a> {
    source: Source<'a>,
    pub dialect: &'a Dialect,
    pub ast: &'a Ast,
    item: ItemId,
    globals: GlobalScope<'a>,
    /// Program-scope declarations behind this token are not visible yet.
    horizon: TokenId,
    repaired: &'a [TokenRange],
    model: &'a mut Model,
    recent_rows: expr_table::RecentRows,
    scopes: Scopes,
    body: Body,
    diagnostics: &'a mut Vec<Diagnostic>,
    errors_left: usize,
}

/// One top-level declaration, and where its results go.
pub struct Work<'a> {
    pub id: ItemId,
    pub ast: &'a Ast,
    pub range: TokenRange,
    /// Where the parser has guessed, so that faults there are not the user's.
    pub repaired: &'a [TokenRange],
    pub model: &'a mut Model,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    /// After this many errors, expressions are left unknown and nothing is reported.
    pub errors_left: usize,
}

/// Checks a declaration, or the header of a function definition.
pub fn check_top_level<'a>(
    environment: Environment<'a>,
    globals: &'a mut Globals,
    work: Work<'a>,
    root: Root,
) {
    let mut checker = Checker::new(environment, GlobalScope::Open(globals), work);
    match root {
        Root::Statement(statement) => checker.statement(statement),
        Root::Function { header, .. } => checker.function_header(header),
    }
}

/// Checks the body of a function whose header [`check_top_level`] has seen.
pub fn check_body<'a>(
    environment: Environment<'a>,
    globals: &'a Globals,
    work: Work<'a>,
    body: StmtId,
) {
    Checker::new(environment, GlobalScope::Closed(globals), work).function_body(body);
}

impl<'a> Checker<'a> {
    fn new(environment: Environment<'a>, globals: GlobalScope<'a>, work: Work<'a>) -> Self {
        let Work { id, ast, range, repaired, model, diagnostics, errors_left } = work;
        model.exprs.grow_to(ast.exprs.len());
        model.has_errors |= errors_left == 0
            || !repaired.is_empty()
            || diagnostics.iter().any(|it| it.severity == Severity::Error);
        Self {
            source: environment.source,
            dialect: environment.dialect,
            ast,
            item: id,
            globals,
            horizon: range.last,
            recent_rows: expr_table::RecentRows::default(),
            repaired,
            model,
            scopes: Scopes::default(),
            body: Body::default(),
            diagnostics,
            errors_left,
        }
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        self.model.has_errors |= is_error;
        let has_room = is_error || self.diagnostics.len() < limits::ERRORS;
        if has_room && self.errors_left > 0 && !diagnostic.place.is_within(self.repaired) {
            self.errors_left -= usize::from(is_error);
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports a fault that leaves an expression with no type.
    fn reject(&mut self, diagnostic: Diagnostic) -> ExprFacts {
        self.report(diagnostic);
        ExprFacts::UNKNOWN
    }

    /// Reports a fault that leaves a declaration with no type.
    fn reject_type(&mut self, diagnostic: Diagnostic) -> Type {
        self.reject(diagnostic).ty
    }

    pub fn facts(&self, expr: ExprId) -> &ExprFacts {
        &self.model.exprs[expr]
    }

    /// The type of a checked expression's value.
    pub fn value_type(&self, expr: ExprId) -> Type {
        self.facts(expr).ty.decayed()
    }

    pub fn range(&self, expr: ExprId) -> TokenRange {
        self.ast[expr].range
    }
}

impl<'a> Deref for Checker<'a> {
    type Target = Source<'a>;

    fn deref(&self) -> &Source<'a> {
        &self.source
    }
}

impl TypeEnvironment for Checker<'_> {
    fn tag(&self, id: TagId) -> Option<&Tag> {
        self.model.tags.get(&id).or_else(|| self.globals.tags.get(&id)).map(|tag| &**tag)
    }

    fn symbols(&self) -> Option<&Symbols> {
        Some(self.source.symbols)
    }

    fn address_bits(&self) -> u64 {
        self.target.address_bits()
    }
}
