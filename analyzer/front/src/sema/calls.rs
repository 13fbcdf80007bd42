//! Function calls (C99 6.5.2.2).

use cllint_base::diagnostic::Diagnostic;
use cllint_base::token::{TokenId, TokenKind};
use smallvec::SmallVec;

use super::dialect::Builtin;
use super::errors::*;
use super::model::{DeclId, DeclKind, ExprFacts, Meaning};
use super::overloads::Resolution;
use super::{Checker, Destination};
use crate::builtins::{self, Overload};
use crate::sema::errors;
use crate::sema::errors::undeclared::Use;
use crate::syntax::ast::{ExprId, ExprKind, Name};
use crate::syntax::is_qualifier;
use crate::types::{Kind, Signature, Type};

/// A call whose arguments have been checked.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub expr: ExprId,
    /// Without parentheses.
    pub callee: ExprId,
    pub arguments: &'a [ExprId],
}

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        expr: ExprId,
        callee: ExprId,
        arguments: &'a [ExprId],
    ) -> ExprFacts {
        let call = Call { expr, callee: self.ast.without_parens(callee), arguments };
        let ExprKind::Name(symbol) = self.ast[call.callee].kind else {
            return self.call_value(call);
        };
        match (self.lookup(symbol), self.builtin(symbol)) {
            (Some(id), _) if matches!(self.decl(id).kind, DeclKind::Function(_)) => {
                self.expressions(arguments);
                let is_overloadable = self.decl(id).function().is_some_and(|it| it.is_overloadable);
                let is_alone = || self.visible_globals(symbol).nth(1).is_none();
                if call.callee != callee && !is_overloadable && is_alone() {
                    // To clang, `(f)(x)` takes the address of `f`.
                    return self
                        .function_as_value(Name { symbol, token: self.range(call.callee).first });
                }
                self.call_function(call, id)
            }
            (None, Some(Builtin::Functions(overloads))) => {
                self.expressions(arguments);
                self.call_builtin(call, overloads)
            }
            (None, Some(&Builtin::Special(special, family))) => {
                self.expressions(arguments);
                self.call_special(call, special, family)
            }
            (None, None) if self.is_intrinsic(call.callee) => self.call_intrinsic(call),
            (None, None) => {
                self.unresolved(Name { symbol, token: self.range(call.callee).first }, Use::Call);
                self.expressions(arguments);
                ExprFacts::UNKNOWN
            }
            _ => self.call_value(call),
        }
    }

    /// Only a block can be called through a value.
    fn call_value(&mut self, call: Call<'_>) -> ExprFacts {
        let ty = self.expression(call.callee);
        self.expressions(call.arguments);
        match ty.kind {
            Kind::Block(signature) => {
                self.pass_arguments(call, &signature, None).meaning(self.facts(call.callee).meaning)
            }
            _ if ty.involves_unknown() => ExprFacts::UNKNOWN,
            _ => self.reject(type_mismatch::not_callable(self, call.callee)),
        }
    }

    fn call_function(&mut self, call: Call<'_>, latest: DeclId) -> ExprFacts {
        let Some(id) = self.choose_function(call, latest) else { return ExprFacts::UNKNOWN };
        let meaning = Meaning::Decl(id);
        self.set_facts(call.callee, ExprFacts::value(self.decl(id).ty).meaning(meaning));
        if let DeclId::Global(function) = id {
            self.model.calls.push((call.expr, function));
        }
        match self.decl(id).ty.signature() {
            Some(signature) => self.pass_arguments(call, signature, Some(id)).meaning(meaning),
            None => ExprFacts::UNKNOWN,
        }
    }

    fn choose_function(&mut self, call: Call<'_>, latest: DeclId) -> Option<DeclId> {
        let DeclId::Global(global) = latest else { return Some(latest) };
        if !self.globals.previous.contains_key(&global) {
            return Some(latest);
        }
        let visible = || self.visible_globals(self.decl(latest).name.symbol);
        if !visible().any(|id| self.decl(id).function().is_some_and(|it| it.is_overloadable)) {
            return Some(latest);
        }
        let candidates: SmallVec<[_; 8]> = visible()
            .filter_map(|id| Some((id, &*self.decl(id).ty.signature()?.parameters)))
            .collect();
        let is_vague = candidates.iter().any(|(_, all)| all.iter().any(|ty| ty.involves_unknown()));
        if is_vague || self.has_unknown_argument(call) {
            return None;
        }
        let ids = |indices: &[usize]| Vec::from_iter(indices.iter().map(|&at| candidates[at].0));
        let error = match self.resolve(candidates.iter().map(|it| it.1), call.arguments) {
            Resolution::Best(index) => return Some(candidates[index].0),
            Resolution::Ambiguous(tied) => ambiguous_call::of_function(self, call, &ids(&tied)),
            Resolution::NoneFits => no_overload::of_function(self, call, &candidates),
        };
        self.report(error);
        None
    }

    pub(super) fn has_unknown_argument(&self, call: Call<'_>) -> bool {
        call.arguments.iter().any(|&argument| self.facts(argument).ty.involves_unknown())
    }

    /// Whether the call may have `count` arguments. An unknown macro that stands alone may be several,
    /// but `ROWS * 2` is one, and no macro makes them fewer.
    fn may_have_count(&self, call: Call<'_>, count: usize) -> bool {
        let is_unknown_name = |expr: ExprId| {
            let facts = self.facts(expr);
            matches!(self.ast[expr].kind, ExprKind::Name(_))
                && facts.ty.is_unknown()
                && facts.meaning == Meaning::None
        };
        let may_be_several = |&argument: &ExprId| match self.ast[argument].kind {
            ExprKind::Call(callee, _) => {
                self.facts(argument).ty.is_unknown() && is_unknown_name(callee)
            }
            ExprKind::Error => true,
            _ => is_unknown_name(argument),
        };
        let given = call.arguments.len();
        given == count || given < count && call.arguments.iter().any(may_be_several)
    }

    /// Whether an unknown macro may stand for parameters: `PARAMS` or `COMMON int n`, but not `T *p`.
    fn may_take_more(&self, signature: &Signature, function: Option<DeclId>) -> bool {
        let Some(function) = function.and_then(|id| self.decl(id).function()) else {
            return signature.parameters.iter().any(|ty| ty.is_unknown());
        };
        function.parameters.iter().filter(|it| it.ty.is_unknown()).any(|parameter| {
            let is_name = |&token: &TokenId| {
                self.preprocessed.tokens[token.index()].kind == TokenKind::Identifier
                    && !is_qualifier(self.token_text(token))
            };
            parameter.name.is_none() || parameter.range.iter().filter(is_name).count() != 2
        })
    }

    fn pass_arguments(
        &mut self,
        call: Call<'_>,
        signature: &Signature,
        function: Option<DeclId>,
    ) -> ExprFacts {
        let (given, wanted) = (call.arguments.len(), signature.parameters.len());
        if given < wanted || given > wanted && !signature.variadic {
            if !self.may_have_count(call, wanted) && !self.may_take_more(signature, function) {
                self.report(no_overload::argument_count(self, call, wanted, function));
            }
            return ExprFacts::UNKNOWN;
        }
        for (position, (&argument, &ty)) in
            call.arguments.iter().zip(&signature.parameters).enumerate()
        {
            let parameter =
                function.and_then(|id| self.decl(id).function()?.parameters.get(position));
            let destination =
                Destination::Argument(call.callee, position, parameter.map(|it| it.range));
            self.convert(argument, ty, destination);
        }
        if !signature.result.is_void() && !self.is_complete(signature.result) {
            let (name, ty) = (self.quote(call.callee), self.show(signature.result));
            let message = format!("`{name}` returns incomplete type `{ty}`");
            return self.reject(TYPE_MISMATCH.at(self.range(call.callee), message));
        }
        ExprFacts::value(signature.result.unqualified())
    }

    fn call_builtin(&mut self, call: Call<'_>, overloads: &[Overload]) -> ExprFacts {
        if self.has_unknown_argument(call) {
            let mut possible =
                overloads.iter().filter(|it| it.parameters.len() == call.arguments.len());
            return match (possible.next(), possible.next()) {
                (Some(only), None) => self.record_builtin(call, only.clone()),
                (None, _) => self.check_builtin_count(call, overloads),
                _ => ExprFacts::UNKNOWN,
            };
        }
        let resolution = self.resolve(overloads.iter().map(|it| &*it.parameters), call.arguments);
        let fits_badly = match resolution {
            Resolution::Best(index) => !self.pointees_match(call, &overloads[index]),
            Resolution::Ambiguous(ref tied) => !self.pointees_match(call, &overloads[tied[0]]),
            Resolution::NoneFits => true,
        };
        if fits_badly && let Some(error) = self.gated_overload(call) {
            return self.reject(error);
        }
        let chosen = match resolution {
            Resolution::Best(index) => &overloads[index],
            Resolution::Ambiguous(tied) => {
                let tied: Vec<_> = tied.into_iter().map(|index| &overloads[index]).collect();
                return self.reject(ambiguous_call::of_builtin(self, call, &tied, overloads));
            }
            Resolution::NoneFits => {
                return self.reject(no_overload::of_builtin(self, call, overloads));
            }
        };
        self.pass_to_builtin(call, &chosen.parameters);
        self.record_builtin(call, chosen.clone())
    }

    /// For a call with an unknown argument, and a number of them that no overload here takes.
    fn check_builtin_count(&mut self, call: Call<'_>, overloads: &[Overload]) -> ExprFacts {
        let others = builtins::missing_overloads(
            self.token_text(self.range(call.callee).first),
            self.target,
        );
        let mut all = overloads.iter().chain(others.iter().map(|(overload, _)| overload));
        let counts = overloads.iter().map(|it| it.parameters.len());
        match counts.min_by_key(|count| count.abs_diff(call.arguments.len())) {
            Some(nearest) if !all.any(|it| self.may_have_count(call, it.parameters.len())) => {
                self.reject(no_overload::argument_count(self, call, nearest, None))
            }
            _ => ExprFacts::UNKNOWN,
        }
    }

    fn pointees_match(&self, call: Call<'_>, overload: &Overload) -> bool {
        call.arguments.iter().zip(&overload.parameters).all(|(&argument, parameter)| {
            let pointees = parameter.pointee().zip(self.facts(argument).ty.pointee());
            let size = |ty: Type| ty.layout(self).map(|layout| layout.size);
            pointees.is_none_or(|(wanted, given)| {
                let are_alike =
                    wanted.is_integer() && given.is_integer() && size(wanted) == size(given);
                are_alike || wanted.kind == given.kind || given.is_void()
            })
        })
    }

    /// The error for a call that fits an overload which only other targets have.
    fn gated_overload(&self, call: Call<'_>) -> Option<Diagnostic> {
        let callee = self.range(call.callee).first;
        let name = self.token_text(callee);
        let others = builtins::missing_overloads(name, self.target);
        let candidates = others.iter().map(|(overload, _)| &*overload.parameters);
        let Resolution::Best(index) = self.resolve(candidates, call.arguments) else { return None };
        let (overload, why) = Some(&others[index]).filter(|it| self.pointees_match(call, &it.0))?;
        let error = errors::unavailable(self, callee, &format!("this form of `{name}`"), *why);
        Some(error.note(format!("the form is `{}`", overload.family.signature(name))))
    }

    pub(super) fn pass_to_builtin(&mut self, call: Call<'_>, parameters: &[Type]) {
        for (position, (&argument, &ty)) in call.arguments.iter().zip(parameters).enumerate() {
            self.convert(argument, ty, Destination::Argument(call.callee, position, None));
        }
    }

    pub(super) fn record_builtin(&mut self, call: Call<'_>, overload: Overload) -> ExprFacts {
        let meaning = Meaning::Builtin(self.model.builtin_calls.len() as u32);
        let result = ExprFacts::value(overload.result).meaning(meaning);
        self.model.builtin_calls.push(overload);
        self.set_facts(call.callee, ExprFacts::UNKNOWN.meaning(meaning));
        result
    }
}
