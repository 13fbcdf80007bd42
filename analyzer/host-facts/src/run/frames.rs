//! Entering a function, and binding its parameters.

use std::rc::Rc;

use super::conversions::{is_deduced, untyped};
use super::resolve::coerced;
use super::{Call, Frame, Machine, Operand, Scope};
use crate::index::ClassId;
use crate::ir::{Function, Type, Variable};
use crate::languages::Family;
use crate::limits::CALLS;
use crate::values::rope::Rope;
use crate::values::types::Ty;
use crate::values::value::{Items, UNKNOWN, Value};

impl Machine<'_> {
    pub(super) fn call_blindly(&mut self, lambda: usize) -> Value {
        let span = self.run.lambdas[lambda].function.body.span;
        self.call_lambda(
            lambda,
            &Call { has_more: true, has_more_keywords: true, span, ..Call::default() },
        )
    }

    pub(super) fn call_lambda(&mut self, index: usize, call: &Call) -> Value {
        let lambda = self.run.lambdas[index].clone();
        let frames = self.run.callers.iter().chain([&self.run.frame]);
        let is_recursive =
            frames.filter_map(|it| it.function.as_ref()).any(|it| Rc::ptr_eq(it, &lambda.function));
        if is_recursive || self.run.callers.len() >= CALLS {
            call.operands.iter().for_each(|it| self.escape(&it.value));
            return UNKNOWN;
        }
        self.run.lambdas[index].was_called = true;
        self.alias_changed(&lambda.copies);
        let result =
            self.enter(&lambda.function, Scope { is_top_level: false, ..lambda.scope }, call);
        self.alias_changed(&lambda.copies);
        result
    }

    /// Runs `work` with the names of a module or class, and none of this function's.
    pub(super) fn apart<T>(
        &mut self,
        module: usize,
        class: Option<ClassId>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.push(Frame { scope: Scope { module, class, ..Scope::default() }, ..Frame::default() });
        let was_dead = std::mem::take(&mut self.run.is_dead);
        let result = cllint_base::limits::with_stack(|| work(self));
        self.run.is_dead = was_dead;
        self.pop();
        result
    }

    /// Whether declarations have led from one to the next for too long.
    pub(super) fn is_too_deep(&self) -> bool {
        self.run.callers.len() > 4 * crate::limits::CALLS
    }

    fn push(&mut self, frame: Frame) {
        self.run.callers.push(std::mem::replace(&mut self.run.frame, frame));
    }

    fn pop(&mut self) {
        self.release(0);
        self.run.frame = self.run.callers.pop().unwrap_or_default();
    }

    pub(super) fn enter(
        &mut self,
        function: &Rc<Function>,
        mut scope: Scope,
        call: &Call,
    ) -> Value {
        const MOST_IN_WRAPPER: usize = 150;
        let (outer, own) = function.generics.split_at(function.outer_generics);
        scope.generics.extend(outer.iter().map(|it| (it.clone(), Some(Ty::Unknown))));
        // In Rust, those of the `impl` come first.
        let are_placed =
            self.family() != Family::Rust || scope.class.is_none() || own.len() == call.types.len();
        let given = |position| call.types.get(position).filter(|_| are_placed).cloned();
        scope.generics.extend(own.iter().enumerate().map(|(at, it)| (it.clone(), given(at))));
        let has_kernel =
            |it: &Operand| it.value.alternatives().iter().any(|it| matches!(it, Value::Kernel(_)));
        let is_given_kernel = call.operands.iter().any(has_kernel)
            || scope.this.is_some()
                && !call.operands.is_empty()
                && (function.rest.is_some() || function.size <= MOST_IN_WRAPPER / 4);
        let is_wrapper = function.size <= MOST_IN_WRAPPER && is_given_kernel;
        let captured = scope.variables.len();
        self.push(Frame {
            scope,
            function: Some(function.clone()),
            call: call.span,
            is_wrapper,
            captured,
            ..Frame::default()
        });
        let was_doubtful = self.run.is_doubtful;
        self.run.is_doubtful |= function.traits.is_broken;
        let result = self.along(call.span, |this| {
            this.bind_parameters(function, call);
            this.eval(&function.body);
            this.leave_function(if this.family() == Family::Python {
                Value::Null
            } else {
                UNKNOWN
            });
            let exit = this.run.frame.exit.take();
            this.meet(exit);
            let result = this.run.frame.result.take().unwrap_or(UNKNOWN);
            // A lambda that is stored may be called at any time.
            for index in this.run.frame.lambdas.clone() {
                if !this.run.lambdas[index].was_called && result != Value::Lambda(index) {
                    this.fork([true, false], |this, is_called| {
                        if is_called { this.call_blindly(index) } else { UNKNOWN }
                    });
                }
            }
            let ty = function.result.as_ref().map_or(Ty::Unknown, |it| this.resolve(it));
            if is_deduced(&function.result) {
                coerced(&result, &ty)
            } else {
                this.as_type(&result, &ty)
            }
        });
        self.run.is_doubtful = was_doubtful;
        self.pop();
        result
    }

    fn bind_parameters(&mut self, function: &Function, call: &Call) {
        let this = self.run.frame.scope.this.clone().filter(|_| function.traits.names_self);
        let this = this.map(|it| Operand::new(it, call.span));
        let mut positional = this.iter().chain(call.positional());
        for (index, parameter) in function.parameters.iter().enumerate() {
            let operand =
                match (positional.next().or(call.keyword(&parameter.name)), &parameter.value) {
                    (Some(operand), _) => operand.clone(),
                    (None, Some(default)) if !call.has_more && !call.has_more_keywords => {
                        self.operand(default)
                    }
                    (None, _) => Operand::new(UNKNOWN, parameter.span),
                };
            if index == 0 && function.traits.names_self {
                self.run.frame.scope.this = Some(operand.value.clone());
            }
            self.bind_parameter(parameter, operand);
        }
        let mut rest = Items { is_tuple: true, ..Items::default() };
        // Types that the call spells out may be those of the pack.
        let is_converted = !call.types.is_empty();
        for value in positional.map(|it| it.value.clone()) {
            rest.push(if is_converted { untyped(value) } else { value });
        }
        rest.rest = call.has_more.then_some(UNKNOWN);
        let mut keywords = Items {
            is_map: true,
            rest: call.has_more_keywords.then_some(UNKNOWN),
            ..Items::default()
        };
        for Operand { keyword, value, span, .. } in &call.operands {
            if let Some(name) =
                keyword.as_ref().filter(|it| function.parameters.iter().all(|own| own.name != **it))
            {
                keywords.set(&Value::Text(Rope::computed(name, *span)), value.clone());
            }
        }
        for (name, items) in [(&function.rest, rest), (&function.other_keywords, keywords)] {
            let items = Value::Items(Rc::new(items));
            match name.as_ref().filter(|it| !it.is_empty()) {
                Some(name) => drop(self.new_local(name, Ty::Unknown, items)),
                None => self.escape(&items),
            }
        }
    }

    fn bind_parameter(&mut self, parameter: &Variable, operand: Operand) {
        if let Some(Type::Named(name, _)) = &parameter.ty
            && let Some(generic) =
                self.run.frame.scope.generics.iter().rposition(|it| it.0 == *name && it.1.is_none())
        {
            self.run.frame.scope.generics[generic].1 = Some(self.type_of(&operand));
        }
        let ty = self.type_of_variable(parameter);
        let is_buffer = ty.is_characters()
            && matches!(parameter.ty, Some(Type::Pointer { is_constant: false, .. }));
        let place = operand.place.as_ref().filter(|it| {
            is_buffer || self.refers_to(parameter, &ty, it) && operand.value.ty().class().is_none()
        });
        if let Some(place) = place.cloned() {
            return self.run.frame.scope.variables.push((parameter.name.clone(), place));
        }
        let place = operand.place.filter(|_| !parameter.is_reference);
        let value = self.initial(parameter, Operand { place, ..operand }, &ty);
        self.new_local(&parameter.name, ty, value);
    }

    /// The type that the operand is declared with, or else that of its value.
    pub(super) fn type_of(&self, operand: &Operand) -> Ty {
        let declared = operand.place.as_ref().map(|it| self.type_at(it));
        declared.filter(|it| *it != Ty::Unknown).unwrap_or_else(|| operand.value.ty())
    }
}
