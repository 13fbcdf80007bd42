//! Calls of the host's own functions, and of those that are out of sight.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::places::Located;
use super::resolve::coerced;
use super::summary::{Key, Owner};
use super::{Call, Frame, Machine, Operand, Scope};
use crate::index::{ClassId, Definition, FunctionId};
use crate::ir::{Argument, Expr, Function, Kind, Name, Span, Type, Variable, qualifier};
use crate::languages::Family;
use crate::limits::{CALLS, STEPS};
use crate::values::rope::{Piece, Rope};
use crate::values::types::{Api, Ty};
use crate::values::value::{Cell, Items, Object, UNKNOWN, Value};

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

    /// Forgets what the function may write, as its call is not followed.
    fn skip(&mut self, id: FunctionId) {
        self.skipped.insert(id);
        let index = self.index;
        let names = self.written_by.entry(id).or_insert_with(|| {
            let (mut reached, mut pending) = (FxHashSet::from_iter([id]), vec![id]);
            while let Some(id) = pending.pop() {
                let Definition { module, function, .. } = index.functions[id];
                let callees = function.calls.iter().flat_map(|it| index.named(it));
                pending.extend(callees.filter(|&it| {
                    index.are_linked(module, index.functions[it].module) && reached.insert(it)
                }));
            }
            Rc::new(
                reached
                    .into_iter()
                    .flat_map(|it| &index.functions[it].function.writes)
                    .cloned()
                    .collect(),
            )
        });
        let (names, is_relevant) = (names.clone(), self.is_relevant[id]);
        self.forget(|shared| {
            shared.key.as_ref().map_or(is_relevant, |key| names.contains(&key.name))
        });
    }

    /// Code out of sight may change what the operand points to, or with `is_reference` the operand.
    fn expose(&mut self, operand: &Operand, is_reference: bool) {
        for value in operand.value.alternatives() {
            if let Value::Pointer(place) = value {
                self.disturb(place, operand.span);
            }
        }
        if let Some(place) = operand.place.as_ref().filter(|it| {
            is_reference || matches!(self.type_at(it), ty @ Ty::Array(..) if ty.is_characters())
        }) {
            let is_constant = place.cell.is_shared
                && self.run.shared[place.cell.index]
                    .key
                    .as_ref()
                    .is_some_and(|key| self.declarations(key).iter().any(|it| it.1.is_constant));
            if !is_constant {
                self.disturb(place, operand.span);
            }
        }
        if let Value::Object(object) = self.contents(&operand.value) {
            let fields =
                self.run.shared.iter().enumerate().filter(|it| it.1.object == Some(object));
            let fields =
                fields.filter_map(|(index, _)| self.run.store.get(Cell { index, is_shared: true }));
            for value in Vec::from_iter(fields.cloned()) {
                if let Value::Pointer(place) = value {
                    self.disturb(&place, operand.span);
                }
            }
            self.forget(|shared| shared.object == Some(object));
        }
    }

    pub(super) fn call_unknown(&mut self, call: &Call) -> Value {
        if let Some(result) = self.by_convention(call) {
            return result;
        }
        let only_reads = regex!(
            r"(?i)print|log|check|err|assert|warn|debug|release|free|^(min|max|abs|ceil|floor|round|sqrt|pow|len|isinstance|puts|str\w+|memcmp)$"
        );
        if only_reads.is_match(call.name().as_bytes()) {
            return UNKNOWN;
        }
        for operand in call.receiver.iter().chain(&call.operands) {
            self.escape(&operand.value);
            // The API changes only what it gets a pointer to.
            let is_api = call.receiver.is_some()
                && regex!("^(enqueue|get|set)[A-Z]").is_match(call.name().as_bytes());
            self.expose(
                operand,
                self.family() == Family::Cpp && !is_api && !call.name().starts_with("cl"),
            );
            if let Value::Lambda(index) = operand.value {
                self.fork([true, false], |this, is_called| {
                    if is_called { this.call_blindly(index) } else { UNKNOWN }
                });
            }
        }
        UNKNOWN
    }

    fn call_blindly(&mut self, lambda: usize) -> Value {
        let span = self.run.lambdas[lambda].function.body.span;
        self.call_lambda(
            lambda,
            &Call { has_more: true, has_more_keywords: true, span, ..Call::default() },
        )
    }

    fn call_lambda(&mut self, index: usize, call: &Call) -> Value {
        let lambda = self.run.lambdas[index].clone();
        let frames = self.run.callers.iter().chain([&self.run.frame]);
        let is_recursive =
            frames.filter_map(|it| it.function.as_ref()).any(|it| Rc::ptr_eq(it, &lambda.function));
        if is_recursive || self.run.callers.len() >= CALLS {
            call.operands.iter().for_each(|it| self.escape(&it.value));
            return UNKNOWN;
        }
        self.run.lambdas[index].was_called = true;
        self.enter(&lambda.function, Scope { is_top_level: false, ..lambda.scope }, call)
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
        let types = call.types.iter().cloned().chain(std::iter::repeat(Ty::Unknown));
        let is_member_template =
            scope.class.is_some() && function.generics.len() != call.types.len();
        let types = types.map(|it| if is_member_template { Ty::Unknown } else { it });
        scope.generics.extend(function.generics.iter().cloned().zip(types));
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
            coerced(&result, &function.result.as_ref().map_or(Ty::Unknown, |it| this.resolve(it)))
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
        let mut rest = Items::default();
        positional.for_each(|it| rest.push(it.value.clone()));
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
            && let Some(generic) = self
                .run
                .frame
                .scope
                .generics
                .iter()
                .rposition(|it| it.0 == *name && it.1 == Ty::Unknown)
        {
            self.run.frame.scope.generics[generic].1 = self.type_of(&operand);
        }
        let ty = self.type_of_variable(parameter);
        let is_buffer = ty.is_characters()
            && matches!(parameter.ty, Some(Type::Pointer { is_constant: false, .. }));
        let is_same = |place| ty.scalar().is_none() || self.type_at(place) == ty;
        let place = operand.place.as_ref().filter(|it| {
            is_buffer
                || parameter.is_reference && is_same(it) && operand.value.ty().class().is_none()
        });
        if let Some(place) = place.cloned() {
            return self.run.frame.scope.variables.push((parameter.name.clone(), place));
        }
        let place = operand.place.filter(|_| !parameter.is_reference);
        let value = self.converted(Operand { place, ..operand }, &ty);
        self.new_local(&parameter.name, ty, value);
    }

    /// The type that the operand is declared with, or else that of its value.
    pub(super) fn type_of(&self, operand: &Operand) -> Ty {
        let declared = operand.place.as_ref().map(|it| self.type_at(it));
        declared.filter(|it| *it != Ty::Unknown).unwrap_or_else(|| operand.value.ty())
    }
}
