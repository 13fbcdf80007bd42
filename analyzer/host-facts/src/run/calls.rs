//! Which function a call means, and whether it is followed.

use std::rc::Rc;

use super::places::Located;
use super::summary::{Key, Owner};
use super::{Call, Machine, Operand, Scope};
use crate::index::{Definition, FunctionId};
use crate::ir::{Argument, Expr, Kind, Name, Span, Type, qualifier};
use crate::languages::Family;
use crate::limits::{CALLS, STEPS};
use crate::values::rope::Piece;
use crate::values::types::{Api, Ty};
use crate::values::value::{Object, UNKNOWN, Value};

/// The sizes up to which a function that does not use OpenCL is followed: always, and for a string.
const SMALL: usize = 80;
const LARGE: usize = 3_000;

/// A function that takes more steps is followed from so many callers. For the others, it is run
/// once as an entry point.
const COSTLY: usize = 2_500;
const MOST_COSTLY_CALLS: usize = 2;

/// The functions that one call may stand for.
const MOST_TARGETS: usize = 6;

impl Machine<'_> {
    pub(super) fn operands(&mut self, arguments: &[Argument], span: Span) -> Call {
        let mut call = Call { span, ..Call::default() };
        for Argument { keyword, is_spread, value } in arguments {
            let operand = Operand { keyword: keyword.clone(), ..self.operand(value) };
            if call.has_more && keyword.is_none() {
                self.escape(&operand.value);
            } else if !is_spread {
                call.operands.push(operand);
            } else if let Value::Items(items) = self.contents(&operand.value)
                && items.rest.is_none()
            {
                call.operands.extend(items.entries.iter().map(|(key, item)| Operand {
                    keyword: keyword.as_ref().and(key.as_string()).map(Name::from),
                    ..Operand::new(item.clone(), value.span)
                }));
            } else {
                self.escape(&operand.value);
                *if keyword.is_some() { &mut call.has_more_keywords } else { &mut call.has_more } =
                    true;
            }
        }
        call
    }

    pub(super) fn eval_call(
        &mut self,
        callee: &Expr,
        types: &[Type],
        arguments: &[Argument],
        span: Span,
    ) -> Value {
        let receiver =
            if let Kind::Field(owner, _) = &callee.kind { Some(self.operand(owner)) } else { None };
        let is_named = matches!(callee.kind, Kind::Name(_) | Kind::Field(..));
        let computed = (!is_named).then(|| self.eval(callee));
        let mut call = self.operands(arguments, span);
        call.types = types.iter().map(|it| self.resolve(it)).collect();
        if self.run.is_dead {
            return UNKNOWN;
        }
        match (&callee.kind, receiver) {
            (Kind::Field(_, name), Some(receiver)) => {
                call.path = name.clone();
                self.call_method(receiver, call, callee.span)
            }
            (Kind::Name(path), _) => self.call_name(Call { path: path.clone(), ..call }),
            _ => self.call_value(&computed.unwrap_or(UNKNOWN), call),
        }
    }

    fn call_name(&mut self, call: Call) -> Value {
        let (path, scope) = (call.path.clone(), &self.run.frame.scope);
        let (module, class, this) = (scope.module, scope.class, scope.this.clone());
        if self.family() == Family::Python || self.local(&path).is_some() {
            let located = self.locate_name(&path);
            let callee = self.value_of(&located);
            return self.call_value(&callee, call);
        } else if let Some(result) = self.call_api(&call) {
            return result;
        }
        // A project's own `to_string` gives what the library's does.
        if call.name() == "to_string" && call.operands.len() == 1 && self.family().is_c() {
            return self.call_library(&call);
        }
        let is_exact = matches!(this, Some(Value::Object(it)) if it.is_new);
        let methods =
            match (qualifier(&path), this.as_ref().and_then(|it| it.ty().class()).or(class)) {
                (None, Some(class)) if self.family() != Family::Rust => {
                    self.index.methods(class, &path, is_exact)
                }
                _ => Vec::new(),
            };
        let is_constructor = |id: &FunctionId| {
            let function = self.index.functions[*id].function;
            function.owner.as_ref() == Some(&function.name)
        };
        let mut functions =
            if methods.is_empty() { self.index.functions(module, &path) } else { methods };
        functions.retain(|it| !is_constructor(it));
        if !functions.is_empty() {
            return self.call_functions(&functions, this.as_ref(), &call);
        }
        match self.named_type(&path, &call.types) {
            Ty::Unknown => {}
            ty => return self.construct(&ty, &call),
        }
        match self.locate_name(&path) {
            located @ Located::Places(_) => match self.value_of(&located) {
                Value::Unknown(Ty::Unknown) => self.call_library(&call),
                callee => self.call_value(&callee, call),
            },
            Located::Value(_) => self.call_library(&call),
        }
    }

    pub(super) fn call_value(&mut self, callee: &Value, mut call: Call) -> Value {
        match self.contents(callee) {
            Value::Function(name, module) => {
                call.path = name;
                self.call_functions(&self.index.functions(module, &call.path), None, &call)
            }
            Value::Lambda(index) => self.call_lambda(index, &call),
            Value::Class(class) => self.construct(&Ty::Class(class), &call),
            Value::Path(path) => {
                call.path = path;
                self.call_api(&call).unwrap_or_else(|| self.call_library(&call))
            }
            Value::Object(object @ Object { class: Some(class), .. }) => {
                let names = ["operator()", "__call__"].into_iter();
                let methods = Vec::from_iter(
                    names.flat_map(|it| self.index.methods(class, it, object.is_new)),
                );
                self.call_functions(&methods, Some(&Value::Object(object)), &call)
            }
            other => self.call_handle(&other, &call).unwrap_or_else(|| {
                self.escape(&other);
                self.call_unknown(&call)
            }),
        }
    }

    fn call_method(&mut self, receiver: Operand, mut call: Call, callee: Span) -> Value {
        let (name, owner_span) = (call.path.clone(), receiver.span);
        let object = self
            .contents(&receiver.value)
            .map(|it| if *it == Value::Null { Value::Unset } else { it.clone() });
        let (class, is_exact) = match &object {
            Value::Object(object) => (object.class, object.is_new),
            Value::Class(class) => (Some(*class), true),
            other => (other.alternatives().iter().find_map(|it| it.ty().class()), false),
        };
        let mut methods =
            class.map(|it| self.index.methods(it, &name, is_exact)).unwrap_or_default();
        let mut this = Some(object.clone());
        if matches!(&object, Value::Path(it) if &**it == "super")
            || self.spelling(owner_span) == "super"
        {
            let lineage =
                self.run.frame.scope.class.map_or(&[][..], |it| &self.index.classes[it].lineage);
            methods =
                lineage.get(1).map(|&it| self.index.methods(it, &name, true)).unwrap_or_default();
            this.clone_from(&self.run.frame.scope.this);
        } else if matches!(object, Value::Class(_)) {
            this = None;
        }
        if !methods.is_empty() {
            return self.call_functions(&methods, this.as_ref(), &call);
        }
        if !matches!(object, Value::Path(_) | Value::Module(_) | Value::Class(_)) {
            call.receiver = Some(receiver);
            if let Some(result) = self.call_api(&call).or_else(|| self.call_library_method(&call)) {
                return result;
            }
        }
        let is_called_field =
            self.family() != Family::Rust && self.family() != Family::C || class.is_some();
        let member = if is_called_field {
            self.locate_field(&object, &name, owner_span, callee)
        } else {
            Located::Value(UNKNOWN)
        };
        let member = self.value_of(&member);
        if member != UNKNOWN {
            return self.call_value(&member, Call { receiver: None, ..call });
        }
        // The object's class is not known, but few methods have this name.
        let is_fit = |id: &FunctionId| {
            let Definition { module, class: own, .. } = self.index.functions[*id];
            own.is_some() && self.is_relevant[*id] && self.index.are_linked(self.module(), module)
        };
        let namesakes = Vec::from_iter(self.index.named(&name).filter(is_fit));
        if class.is_none() && object.is_unknown() && !namesakes.is_empty() {
            return self.call_functions(&namesakes, Some(&UNKNOWN), &call);
        }
        self.call_unknown(&call)
    }

    /// The value of a Python property.
    pub(super) fn property(&mut self, object: &Value, name: &str, span: Span) -> Option<Value> {
        let mut methods = self.index.methods(object.ty().class()?, name, true);
        methods.retain(|&it| self.index.functions[it].function.traits.is_property);
        (!methods.is_empty())
            .then(|| self.call_functions(&methods, Some(object), &Call { span, ..Call::default() }))
    }

    /// Calls those of the functions that take these operands.
    pub(super) fn call_functions(
        &mut self,
        functions: &[FunctionId],
        this: Option<&Value>,
        call: &Call,
    ) -> Value {
        let fits = Vec::from_iter(
            functions.iter().filter_map(|&id| Some((self.fit(id, this, call)?, id))),
        );
        let best = |id: FunctionId| {
            let rivals = fits
                .iter()
                .filter(|it| self.index.functions[it.1].class == self.index.functions[id].class);
            (rivals.clone().map(|it| it.0).max(), rivals.count())
        };
        let chosen =
            Vec::from_iter(fits.iter().filter(|it| Some(it.0) == best(it.1).0).map(|it| it.1));
        let kernels = self.run.seen.kernels.len();
        let result = match chosen[..] {
            [only] => self.call_function(only, this, call),
            _ if chosen.is_empty() || chosen.len() > MOST_TARGETS => {
                functions.iter().for_each(|&id| self.skip(id));
                return self.call_unknown(call);
            }
            _ => {
                // Only one of two overloads is called, and the other may not fit the kernel.
                let is_overloaded = chosen.windows(2).any(|it| {
                    self.index.functions[it[0]].class == self.index.functions[it[1]].class
                });
                let was_doubtful = self.run.is_doubtful;
                self.run.is_doubtful |=
                    is_overloaded && (!call.operands.is_empty() || this.is_some());
                let result = self.fork(chosen, |machine, id| {
                    machine.along(id, |it| it.call_function(id, this, call))
                });
                self.run.is_doubtful = was_doubtful;
                result
            }
        };
        let is_hidden = result.alternatives().iter().all(|it| match it {
            Value::Text(rope) => !rope.has_file() && !rope.has_words(),
            _ => it.is_unknown() || *it == Value::Null,
        });
        let is_new = self.run.seen.kernels.len() == kernels;
        (is_hidden && is_new && result.ty().scalar().is_none())
            .then(|| self.by_convention(call))
            .flatten()
            .unwrap_or(result)
    }

    /// How well the operands fit the parameters, if they do.
    fn fit(&mut self, id: FunctionId, this: Option<&Value>, call: &Call) -> Option<i32> {
        let Definition { module, function, class } = self.index.functions[id];
        let skipped = usize::from(function.traits.names_self && this.is_some());
        let parameters = function.parameters.get(skipped..).unwrap_or_default();
        if self.family() == Family::Python {
            return Some(0);
        }
        let (given, needed) =
            (call.operands.len(), parameters.iter().filter(|it| it.value.is_none()).count());
        if given > parameters.len() && function.rest.is_none() || given < needed && !call.has_more {
            return None;
        }
        let mut score = -i32::from(function.rest.is_some());
        for (parameter, operand) in parameters.iter().zip(&call.operands) {
            let is_generic = matches!(&parameter.ty, Some(Type::Named(name, _)) if function.generics.contains(name));
            let wanted = self.apart(module, class, |this| this.type_of_variable(parameter));
            score += match (&wanted, &operand.value, operand.value.ty()) {
                _ if is_generic => 0,
                (Ty::Unknown, ..) => 0,
                (Ty::Number(a), _, Ty::Number(b)) => {
                    if a.is_float == b.is_float && a.size == b.size { 4 } else { -2 }
                }
                (_, _, own) if own == wanted => 4,
                (Ty::Class(a), _, Ty::Class(b)) if self.index.are_related(*a, b) => 2,
                (Ty::Api(Api::Memory | Api::Buffer), Value::Memory(_), _)
                | (Ty::Api(Api::Kernel), Value::Kernel(_), _) => 4,
                (Ty::Pointer(_), Value::Text(_) | Value::Pointer(_), _) => 2,
                (_, Value::Unknown(Ty::Unknown) | Value::Path(_) | Value::Null, _) => 0,
                _ => -8,
            };
        }
        Some(score)
    }

    fn is_worth_following(&mut self, id: FunctionId, call: &Call) -> bool {
        let Definition { module, function, class } = self.index.functions[id];
        let frames = self.run.callers.iter().chain([&self.run.frame]);
        let is_recursive =
            frames.filter_map(|it| it.function.as_ref()).any(|it| Rc::ptr_eq(it, function));
        if self.run.steps > STEPS
            || self.run.callers.len() >= CALLS
            || is_recursive && function.rest.is_none()
        {
            return false;
        }
        let path = self.along(call.span, |this| this.run.path);
        let (cost, paths) = self.costs.entry(id).or_default();
        let has_text = call
            .operands
            .iter()
            .any(|it| matches!(&it.value, Value::Text(rope) if rope.has(&Piece::is_code)));
        if !paths.contains(&path) {
            if *cost > COSTLY && paths.len() >= MOST_COSTLY_CALLS && !has_text {
                return false;
            } else if paths.len() < MOST_COSTLY_CALLS {
                paths.push(path);
            }
        }
        if self.is_relevant[id] || function.size <= SMALL {
            return true;
        }
        let result =
            function.result.as_ref().map(|it| self.apart(module, class, |this| this.resolve(it)));
        let matters =
            |it: &Value| matches!(it, Value::Text(_) | Value::Kernel(_) | Value::Program(_));
        function.size <= LARGE
            && (result.is_none_or(|it| it == Ty::Text || it.is_characters())
                || call.operands.iter().any(|it| it.value.alternatives().iter().any(matters)))
    }

    fn call_function(&mut self, id: FunctionId, this: Option<&Value>, call: &Call) -> Value {
        let Definition { module, function, class } = self.index.functions[id];
        if self.is_worth_following(id, call) {
            self.visited.insert(id);
            let this = this.filter(|_| class.is_some()).cloned();
            let steps = self.run.steps;
            let result =
                self.enter(function, Scope { module, class, this, ..Scope::default() }, call);
            let cost = &mut self.costs.entry(id).or_default().0;
            *cost = (*cost).max(self.run.steps - steps);
            return result;
        }
        self.skip(id);
        let skipped = usize::from(function.traits.names_self && this.is_some());
        for (index, operand) in call.operands.iter().enumerate() {
            let parameter = function.parameters.get(index + skipped);
            let is_read_only = parameter.is_some_and(|it| {
                it.is_constant || matches!(it.ty, Some(Type::Pointer { is_constant: true, .. }))
            });
            match parameter.filter(|_| operand.keyword.is_none() && self.is_relevant[id]) {
                Some(parameter)
                    if operand
                        .value
                        .alternatives()
                        .iter()
                        .any(|it| matches!(it, Value::Kernel(_))) =>
                {
                    let key = Key { name: parameter.name.clone(), owner: Owner::Parameter(id) };
                    self.run.writes.push((key, operand.value.clone()));
                }
                _ => self.escape(&operand.value),
            }
            if !is_read_only {
                self.expose(operand, parameter.is_some_and(|it| it.is_reference));
            }
        }
        Value::Unknown(
            function
                .result
                .as_ref()
                .map_or(Ty::Unknown, |it| self.apart(module, class, |this| this.resolve(it))),
        )
    }
}
