//! Calls to the program's own functions: expanded in place within a budget, else summarised.

use cllint_base::limits::with_stack;
use cllint_base::token::TokenRange;
use cllint_front::sema::model::{DeclId, Meaning};
use cllint_front::syntax::ast::ExprId;
use cllint_front::types::{Kind, Space, Type};
use cllint_front::unit::Context;
use smallvec::SmallVec;

use super::places::Lvalue;
use super::{Frame, Walker};
use crate::budgets::{self, Allowance};
use crate::summary::{Effects, Variables, is_shared, is_writable_image};
use crate::term::Term;
use crate::trace::{Action, Collective, CollectiveKind, Scope, Unfollowed};

impl<'a> Walker<'a> {
    pub(super) fn call(&mut self, expr: ExprId, arguments: &[ExprId]) -> Term {
        let cx = self.cx;
        if let Some(call) = cx.builtin_call(expr) {
            return self.builtin(&call);
        }
        if let Some(result) = self.builtin_on_externals(expr, arguments) {
            return result;
        }
        let callee = match cx.facts(expr).meaning {
            Meaning::Decl(DeclId::Global(id)) => cx.definition(id).filter(is_sound),
            _ => None,
        };
        let effects = callee.map_or(Effects::ALL, |callee| self.effects_of(&callee));
        match callee {
            Some(callee) if self.is_worth_expanding(&callee, effects, arguments) => {
                self.expand(expr, callee, arguments)
            }
            _ => self.summarised(expr, arguments, effects),
        }
    }

    fn share_of(&self, budget: usize) -> usize {
        let is_whole = self.trace.is_kernel && self.trace.allowance == Allowance::Full;
        if is_whole { budget } else { budget / budgets::HELPER_SHARE }
    }

    /// The effects of a function and of all that it calls.
    fn effects_of(&mut self, function: &Context<'a>) -> Effects {
        if let Some(&known) = self.effects.get(&function.id) {
            return known;
        }
        if self.effects.len() >= self.share_of(budgets::SURVEYED_FUNCTIONS) {
            return Effects::ALL;
        }
        let mut effects = Effects::of(function, self.summaries);
        // Ends a recursion.
        self.effects.insert(function.id, effects);
        for &(_, callee) in &function.model.calls {
            let callee = function.definition(callee).filter(is_sound);
            let more = callee.map_or(Effects::ALL, |it| with_stack(|| self.effects_of(&it)));
            effects = effects.with(more);
        }
        self.effects.insert(function.id, effects);
        effects
    }

    fn is_worth_expanding(
        &self,
        callee: &Context<'_>,
        effects: Effects,
        arguments: &[ExprId],
    ) -> bool {
        let size = callee.ast.exprs.len();
        let shares_memory = |&argument: &ExprId| {
            self.cx
                .type_of(argument)
                .decayed()
                .pointee()
                .is_some_and(|it| it.space != Some(Space::Private))
        };
        let budget = if effects.has_collective {
            budgets::EXPANDED_FOR_COLLECTIVES
        } else if effects.writes || effects.asks_id || arguments.iter().any(shares_memory) {
            budgets::EXPANDED_FOR_MEMORY
        } else if size <= budgets::LARGEST_VALUE_HELPER {
            budgets::EXPANDED_FOR_VALUES
        } else {
            0
        };
        let is_recursive = callee.id == self.cx.id || self.callers.contains(&callee.id);
        self.expanded + size <= self.share_of(budget) && !is_recursive
    }

    fn expand(&mut self, call: ExprId, callee: Context<'a>, arguments: &[ExprId]) -> Term {
        // Calls have a cost of their own, even to an empty function.
        self.expanded += callee.ast.exprs.len() + 4;
        let parameters = arguments.iter().zip(&callee.model.locals);
        let values: SmallVec<[Term; 8]> =
            parameters.map(|(&argument, it)| self.converted(argument, it.ty)).collect();
        let frame = Frame {
            base: self.slots.len(),
            variables: Variables::of(&callee, self.summaries),
            call: self.frame.call.or(Some(self.cx.range(call))),
            switch: None,
        };
        self.callers.push(self.cx.id);
        let caller = (self.cx, self.frame);
        (self.cx, self.frame) = (callee, frame);
        let result = self.function_body(&values);
        (self.cx, self.frame) = caller;
        self.callers.pop();
        result
    }

    fn summarised(&mut self, call: ExprId, arguments: &[ExprId], effects: Effects) -> Term {
        let may_be_macro = self.cx.is_unresolved_call(call);
        let value =
            |&it: &ExprId| if may_be_macro { self.macro_argument(it) } else { self.value(it) };
        let values: SmallVec<[Term; 8]> = arguments.iter().map(value).collect();
        let types = arguments.iter().map(|&argument| self.type_of(argument).decayed());
        let types: SmallVec<[Type; 8]> = types.collect();
        let result = self.unmodelled(&values, &types, self.cx.type_of(call));
        let range = self.cx.range(call);
        if self.is_live() && (effects.has_collective || effects.writes) {
            self.miss(Unfollowed::Call, range);
        } else if effects.reads {
            self.note_reads(&values, &types, range);
        }
        if effects.has_collective {
            let hidden = Collective {
                scope: Scope::WorkGroup,
                kind: CollectiveKind::Hidden,
                uniform: SmallVec::new(),
            };
            self.emit(Action::Collective(hidden), self.cx.range(call));
        }
        let is_pure = !(effects.has_collective || effects.has_atomic || effects.asks_id);
        if is_pure { result } else { self.terms().maybe_opaque(result, result) }
    }

    /// Notes that code which is not followed reads through these arguments.
    fn note_reads(&mut self, arguments: &[Term], types: &[Type], range: TokenRange) {
        let site = Some(self.site(range));
        self.read_by_call = self.read_by_call.or(site);
        for (&argument, ty) in arguments.iter().zip(types) {
            match self.trace.terms.targets(argument) {
                _ if !ty.pointee().is_some_and(is_shared) => {}
                Some(_) => self.lose_track_of(argument),
                None => self.read_anywhere = self.read_anywhere.or(site),
            }
        }
    }

    /// Notes what a builtin that is not modelled may do to shared memory through its arguments.
    pub(super) fn note_uses(&mut self, arguments: &[Term], types: &[Type], range: TokenRange) {
        let writes = |(&argument, ty): (&Term, &Type)| {
            let is_private = self.trace.space_of(argument) == Some(Space::Private);
            is_writable_image(*ty)
                || !is_private && ty.pointee().is_some_and(|it| is_shared(it) && !it.is_const())
        };
        if self.is_live() && arguments.iter().zip(types).any(writes) {
            self.miss(Unfollowed::Call, range);
        } else if types.iter().any(|it| it.pointee().is_some_and(is_shared)) {
            self.note_reads(arguments, types, range);
        }
    }

    /// An unknown macro need not read its argument, and may assign to it: `CLEAR(sum[i])`.
    fn macro_argument(&mut self, argument: ExprId) -> Term {
        let ty = self.cx.type_of(argument);
        if !self.cx.facts(argument).is_lvalue || ty.is_array() || ty.is_pointer() || ty.is_const() {
            return self.value(argument);
        }
        match self.place(argument) {
            Lvalue::Variable(slot) | Lvalue::Inside(slot, _) => {
                let old = self.read(slot);
                self.write(slot, old);
                self.forget(slot);
                old
            }
            Lvalue::Memory(address) | Lvalue::Components(address, _) => {
                self.lose_track_of(address);
                self.terms().maybe_opaque(address, address)
            }
            Lvalue::Temporary(value, _) => value,
        }
    }

    /// The result of a function that is not followed. It may write through its pointers.
    pub(super) fn unmodelled(&mut self, arguments: &[Term], types: &[Type], result: Type) -> Term {
        let mut inputs = Term::ZERO;
        for (&argument, &ty) in arguments.iter().zip(types) {
            let contents = match self.object_of(argument).map(|object| object.slot) {
                Some(Some(slot)) => self.read(slot),
                _ => argument,
            };
            inputs = self.combine(inputs, contents, ty);
        }
        for (&argument, ty) in arguments.iter().zip(types) {
            let may_write = ty.pointee().is_some_and(|pointee| !pointee.is_const());
            // A struct may hold a pointer to any variable that has escaped.
            if matches!(ty.pointee().unwrap_or(*ty).kind, Kind::Record(_) | Kind::Pointer(_)) {
                self.clobber();
            } else if let Some(pointee) = ty.pointee().filter(|_| may_write) {
                self.note_blind_store(argument, pointee);
            }
            let Some(object) = self.object_of(argument).filter(|_| may_write) else { continue };
            object.has_escaped = true;
            if let Some(slot) = object.slot {
                self.write(slot, inputs);
                self.forget(slot);
            }
        }
        let is_followed = !result.is_pointer() && !arguments.is_empty();
        if is_followed { inputs } else { self.terms().maybe_opaque(inputs, inputs) }
    }
}

fn is_sound(function: &Context<'_>) -> bool {
    function.body().is_some() && !function.model.has_errors
}
