//! Questions about the typed tree that several rules ask.
//!
//! Rules run on every function of very large programs. So a rule first looks for a rare shape, in
//! one pass over the expressions, and only then asks what costs a further pass.

mod conversions;
mod regions;

use cllint_base::diagnostic::Diagnostic;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::sema::model::{DeclId, Meaning};
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::types::{Kind, Length, Type, TypeEnvironment};
use cllint_front::unit::{BuiltinCall, Context};

pub(crate) use cllint_front::syntax::ast::operands;
pub(crate) use conversions::for_each_conversion;
pub(crate) use regions::Regions;

#[extend::ext(name = Queries)]
pub(crate) impl Context<'_> {
    /// An expression as the user wrote it, for a message.
    fn quoted(&self, expr: ExprId) -> String {
        self.snippet(self.range(expr))
    }

    /// Whether two runs of tokens are spelled the same, once macros are expanded.
    fn have_same_tokens(&self, a: TokenRange, b: TokenRange) -> bool {
        let (a, b) = (self.tokens(a), self.tokens(b));
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.symbol == b.symbol)
    }

    /// The same for two expressions, but for parentheses around them.
    fn are_alike(&self, a: ExprId, b: ExprId) -> bool {
        let [a, b] = [a, b].map(|it| self.range(self.ast.without_parens(it)));
        self.have_same_tokens(a, b)
    }

    /// Whether the user wrote them the same but for blanks, before macros are expanded.
    fn have_same_text(&self, a: TokenRange, b: TokenRange) -> bool {
        let text = |range| self.written_text(range).split_whitespace().flat_map(str::chars);
        text(a).eq(text(b))
    }

    fn is_written_alike(&self, a: ExprId, b: ExprId) -> bool {
        self.have_same_text(self.range(a), self.range(b))
    }

    fn written_text(&self, range: TokenRange) -> &str {
        let span = self.preprocessed.span(range);
        &self.preprocessed.file(span.file).text()[span.start as usize..span.end as usize]
    }

    /// Whether no token of the expression comes from a macro's body.
    fn is_written(&self, expr: ExprId) -> bool {
        !self.range(expr).iter().any(|token| self.preprocessed.is_from_macro_body(token))
    }

    /// Whether other options may give other code here.
    fn has_directive(&self, range: TokenRange) -> bool {
        self.written_text(range).lines().any(|line| {
            let name = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
            ["if", "el", "endif"].iter().any(|start| name.starts_with(start))
        })
    }

    /// How many lanes, elements or members a type has.
    fn part_count(&self, ty: Type) -> Option<u64> {
        match ty.kind {
            Kind::Vector(_, lanes) => Some(lanes.into()),
            Kind::Array(array) => match array.length {
                Length::Known(length) => Some(length),
                _ => None,
            },
            Kind::Record(tag) => Some(self.tag(tag)?.fields.len() as u64),
            _ => None,
        }
    }

    /// The innermost expression with exactly these tokens.
    fn expression_at(&self, range: TokenRange) -> Option<ExprId> {
        self.ast.all_exprs().find(|it| it.1.range == range).map(|it| it.0)
    }

    /// Each place that names the variable.
    fn mentions(&self, variable: DeclId) -> impl Iterator<Item = ExprId> {
        let is_it = move |it: &ExprId| self.facts(*it).meaning == Meaning::Decl(variable);
        self.ast.exprs.indices().filter(is_it)
    }

    fn operator_after(&self, left: ExprId) -> TokenId {
        self.range(left).last.next()
    }

    /// The value of an integer constant, or of a vector literal that has it in every component.
    fn uniform_integer(&self, mut expr: ExprId) -> Option<i64> {
        loop {
            let ExprKind::VectorLiteral(_, operands) = self.shape(expr) else {
                return self.integer(expr);
            };
            let (&first, others) = self.ast[operands].split_first()?;
            let value = self.integer(first);
            if others.iter().any(|&other| value.is_none() || self.integer(other) != value) {
                return None;
            }
            expr = first;
        }
    }

    /// The expression and all that it holds.
    fn parts_of(&self, expr: ExprId) -> impl Iterator<Item = ExprId> {
        let range = self.range(expr);
        let earlier = (0..=expr.index()).rev().map(ExprId::new);
        earlier.take_while(move |&part| range.contains(self.range(part).first))
    }

    /// Whether evaluating the expression may do more than yield a value.
    fn has_effects(&self, expr: ExprId) -> bool {
        self.parts_of(expr).any(|part| match self.ast[part].kind {
            ExprKind::Unary(operator, _) if operator.is_step() => true,
            ExprKind::Assign(..) | ExprKind::Statements(_) | ExprKind::Error => true,
            ExprKind::Call(..) => !self.builtin_call(part).is_some_and(|call| is_pure(&call)),
            _ => self.type_of(part).is_volatile(),
        })
    }

    /// A fault in a macro's body is one mistake, however often the macro is used.
    fn once_per_macro(&self, diagnostic: Diagnostic, at: TokenId) -> Diagnostic {
        if diagnostic.repeat_key.is_some() || !self.preprocessed.is_from_macro_body(at) {
            return diagnostic;
        }
        let token = self.preprocessed.tokens[at.index()];
        diagnostic.once_per(format!("{}:{}", token.file.0, token.offset))
    }
}

fn is_pure(call: &BuiltinCall<'_>) -> bool {
    let may_change = |ty: &Type| match ty.kind {
        Kind::Pointer(pointee) => !pointee.is_const(),
        kind => matches!(kind, Kind::Pipe(..)),
    };
    let yields_number = call.overload.result.lanes().is_some();
    let is_collective = call.name.contains("_group_") && !call.name.starts_with("get_");
    yields_number
        && !is_collective
        && !call.name.starts_with("enqueue_")
        && call.name != "printf"
        && !call.overload.parameters.iter().any(may_change)
}
