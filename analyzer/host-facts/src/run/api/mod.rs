//! What the calls of OpenCL and its bindings do.

mod arguments;
mod builders;
mod conventions;
mod launches;
mod table;

use std::rc::Rc;

use super::numpy;
use super::strings::glue;
use super::{Call, Machine, Operand};
use crate::facts::ArgumentKind;
use crate::ir::{Name, Span, last_name};
use crate::languages::Family;
use crate::seen::{self, Handles};
use crate::values::rope::{Piece, Rope};
use crate::values::types::{Api, Ty};
use crate::values::value::{Id, Memory, Settings, UNKNOWN, Value};
use table::{Action, Entry};

/// Whether a function that calls something of this name may use OpenCL.
pub(super) fn is_known(name: &str, family: Family) -> bool {
    let is_type =
        matches!(name, "Program" | "Kernel" | "KernelFunctor" | "make_kernel" | "EnqueueArgs");
    is_type
        || conventions::makes_kernel(name)
        || table::entries(family).any(|it| last_name(it.name) == name)
}

/// Whether hardly any other library has a function of this name.
pub(super) fn is_distinctive(name: &str) -> bool {
    let names = regex!(
        r"^(cl(Create(Program|Kernel)|Build|SetKernel|EnqueueND)|(setArg|set_args?|Program)$|enqueue_?(ND|nd))"
    );
    names.is_match(name.as_bytes())
}

/// Whether PyOpenCL's `Program` has this attribute, so that it is no kernel.
pub(super) fn is_program_member(name: &str) -> bool {
    let members = regex!(
        r"(?x)^(_.* | build | compile | all_kernels | get_info | get_build_info | int_ptr | from_int_ptr
          | context | devices | num_devices | source | binaries | binary_sizes | kernel_names | num_kernels
          | reference_count | il | scope_global_[cd]tors_present | set_specialization_constant
          | get | items | keys | values | append | get_kernel)$"
    );
    members.is_match(name.as_bytes())
}

/// A call's operands by what they are for.
struct Roles<'a> {
    entry: &'static Entry,
    call: &'a Call,
}

impl<'a> Roles<'a> {
    fn get(&self, role: &str) -> Option<&'a Operand> {
        let mut roles = self
            .entry
            .roles
            .split(' ')
            .map(|it| it.split_once('=').unwrap_or((it, "")))
            .enumerate();
        let (position, (_, keyword)) = roles.find(|it| it.1.0 == role)?;
        match position.checked_sub(usize::from(self.entry.name.starts_with('.'))) {
            Some(position) => self.call.either(position, keyword),
            None => self.call.receiver.as_ref(),
        }
    }

    /// An operand that is left out is null, unless it may be among those that are not known.
    fn value(&self, role: &str) -> Value {
        let is_hidden = self.call.has_more || self.call.has_more_keywords;
        let absent =
            if is_hidden || !self.entry.roles.contains(role) { UNKNOWN } else { Value::Null };
        self.get(role).map_or(absent, |it| it.value.clone())
    }
}

impl Machine<'_> {
    /// `None` if the call is not one of the API's.
    pub(super) fn call_api(&mut self, call: &Call) -> Option<Value> {
        let receiver = call.receiver.as_ref().map(|it| self.contents(&it.value));
        if let Some(Value::Builder(..)) = receiver {
            return self.call_builder(call);
        }
        let is_it = |entry: &&Entry| match entry.name.strip_prefix('.') {
            Some(method) => receiver.is_some() && method == call.name(),
            None => call
                .path
                .strip_suffix(entry.name)
                .is_some_and(|before| before.is_empty() || before.ends_with([':', '.'])),
        };
        let Some(entry) = table::entries(self.family()).find(is_it) else {
            return self.other_api_call(call, receiver.as_ref());
        };
        let (roles, span) = (Roles { entry, call }, call.span);
        let is_program =
            |it: &Value| matches!(it, Value::Program(_)) || it.ty() == Ty::Api(Api::Program);
        if entry.roles.starts_with("program")
            && receiver.is_some_and(|it| !it.alternatives().iter().any(is_program))
        {
            return None;
        }
        Some(match entry.action {
            Action::Program => self.program_from(&roles),
            Action::Build | Action::Compile => self.build_from(&roles),
            Action::Kernel => self.new_kernel(&roles.value("program"), roles.get("name")?, span),
            Action::Set => self.set_from(&roles)?,
            Action::SetAll => self.set_all(&roles.value("kernel"), &call.operands, call),
            Action::Convert => self.convert(&roles.value("kernel"), roles.get("types")?),
            Action::Launch | Action::Task => self.launch_from(&roles),
            Action::Memory(kind) => self.memory_from(kind, &roles),
            Action::Builder => self.new_builder(entry.name, call),
        })
    }

    /// The API's other calls leave a kernel's arguments as they are.
    fn other_api_call(&mut self, call: &Call, receiver: Option<&Value>) -> Option<Value> {
        let is_handle =
            |it: &Value| matches!(it, Value::Kernel(_) | Value::Program(_) | Value::Attribute(..));
        if receiver.is_some_and(|it| it.alternatives().iter().any(is_handle)) {
            if call.name() == "enq" {
                return Some(self.enqueue_built(receiver?, call.span));
            }
            return regex!("^get_?[A-Za-z_]*[Ii]nfo$")
                .is_match(call.name().as_bytes())
                .then(|| self.query(call));
        }
        regex!("^cl(Get|Retain|Release|Enqueue|Create[^K]|Finish|Wait)")
            .is_match(call.name().as_bytes())
            .then(|| self.query(call))
    }

    fn query(&mut self, call: &Call) -> Value {
        for operand in &call.operands {
            if let Value::Pointer(place) = &operand.value {
                self.disturb(place, operand.span);
            }
        }
        UNKNOWN
    }

    fn program_from(&mut self, roles: &Roles<'_>) -> Value {
        let (call, span) = (roles.call, roles.call.span);
        let text = match (
            roles.get("text").filter(|_| roles.get("binaries").is_none()),
            roles.get("file"),
        ) {
            (Some(text), _) => {
                let mut list = self.contents(&text.value);
                if let (Value::Items(items), Some(count)) = (&list, roles.value("count").as_size())
                    && count <= items.entries.len() as u64
                {
                    list = Value::list((0..count as i64).map(|it| items.get(&Value::integer(it))));
                }
                self.joined(&list, &Rope::default(), text.span)
            }
            (_, Some(file)) => {
                let text = self.file_named(&file.value, file.span);
                self.rope(&text, file.span)
            }
            _ => Rope::hole(span),
        };
        let program = self.new_program(text, span);
        if roles.entry.roles.contains("options") {
            let options = self
                .options(&roles.value("options"), roles.get("options").map_or(span, |it| it.span));
            self.build(&program, options, false, span);
        }
        // The last operand is where the C API puts its status.
        self.query(&Call {
            operands: call.operands.iter().skip(4).cloned().collect(),
            ..Call::default()
        });
        program
    }

    fn new_program(&mut self, text: Rope, span: Span) -> Value {
        let text = if self.run.is_doubtful { text.altered(span) } else { text };
        let id = self.id(span, 0);
        self.run.seen.programs.insert(id, seen::Program { text, span });
        self.run.interest += 1;
        Value::Program(id)
    }

    fn options(&mut self, value: &Value, span: Span) -> Rope {
        let value = self.contents(value).map(|it| match it {
            Value::Null => Value::Text(Rope::default()),
            _ if it.as_integer() == Some(0) => Value::Text(Rope::default()),
            _ => it.clone(),
        });
        self.joined(&value, &glue(" ", span), span)
    }

    fn build_from(&mut self, roles: &Roles<'_>) -> Value {
        let (span, mut operand) = (roles.call.span, roles.get("options"));
        // `build(options)`, `build(devices)` and `build(devices, options)`.
        if let Some(first) = roles.get("devices") {
            let is_text = first
                .value
                .alternatives()
                .iter()
                .any(|it| it.ty() == Ty::Text || it.ty().is_characters());
            let is_devices = matches!(
                self.contents(&first.value),
                Value::Items(_) | Value::Unknown(Ty::Api(_) | Ty::List(_))
            );
            operand =
                if is_text || operand.is_none() && !is_devices { Some(first) } else { operand };
        }
        let value = operand.map_or_else(|| roles.value("options"), |it| it.value.clone());
        let mut options = self.options(&value, operand.map_or(span, |it| it.span));
        if roles.get("headers").is_some_and(|it| it.value.truth() != Some(false)) {
            options = Rope::concat([options, glue(" ", span), Rope::hole(span)]);
        }
        let program = self.contents(&roles.value("program"));
        self.build(&program, options, roles.entry.action == Action::Compile, span);
        if self.family() == Family::Python { program } else { UNKNOWN }
    }

    fn build(&mut self, program: &Value, options: Rope, is_compile_only: bool, span: Span) {
        let options = if self.run.is_doubtful {
            Rope::concat([options, glue(" ", span), Rope::hole(span)])
        } else {
            options
        };
        let programs = program
            .alternatives()
            .iter()
            .filter_map(|it| if let Value::Program(id) = it { Some(*id) } else { None });
        let (programs, id) = (programs.collect(), self.id(span, 0));
        self.run.seen.builds.insert(id, seen::Build { programs, options, is_compile_only, span });
    }

    fn programs(&mut self, value: &Value, span: Span) -> Handles {
        let value = self.contents(value);
        let each =
            value.alternatives().iter().filter(|it| **it != Value::Null).map(|it| match it {
                Value::Program(id) => Some(*id),
                // A function out of sight made it from this file.
                Value::Text(rope) if rope.has_file() => {
                    match self.new_program(rope.altered(span), rope.span()?) {
                        Value::Program(id) => Some(id),
                        _ => None,
                    }
                }
                _ => None,
            });
        each.collect::<Option<_>>().unwrap_or_default()
    }

    fn new_kernel(&mut self, program: &Value, name: &Operand, span: Span) -> Value {
        let rope = self.rope(&name.value, name.span);
        let (variants, is_all) = rope.variants();
        let names = variants.iter().map(Rope::known).collect::<Option<Vec<_>>>().filter(|_| is_all);
        let is_given = |it: Span| self.index.modules[it.file as usize].is_given;
        let place = match &rope.pieces[..] {
            [Piece::Text(literal)] if is_given(literal.span) => literal.span,
            _ => self.outermost(span),
        };
        let (programs, id) = (self.programs(program, span), self.id(span, 0));
        let names = names.filter(|_| !self.run.is_doubtful).unwrap_or_default();
        let (is_optional, conditions) = (self.run.is_probing, self.run.conditions.clone());
        self.run
            .seen
            .kernels
            .insert(id, seen::Kernel { programs, names, is_optional, conditions, span: place });
        let cell = self.settings_cell(id);
        self.run.store.set(
            cell,
            Some(Value::Settings(Rc::new(Settings { is_fresh: true, ..Settings::default() }))),
        );
        self.run.interest += 1;
        Value::Kernel(id)
    }

    /// Each use of a PyOpenCL program's attribute makes a kernel.
    pub(super) fn kernel_attribute(
        &mut self,
        owner: &Value,
        name: &Name,
        span: Span,
    ) -> Option<Value> {
        let is_program = owner.alternatives().iter().any(|it| matches!(it, Value::Program(_)));
        let span = self.name_in(span, name);
        (is_program && !is_program_member(name)).then(|| {
            self.new_kernel(
                owner,
                &Operand::new(Value::Text(Rope::computed(name, span)), span),
                span,
            )
        })
    }

    /// The kernels that the value may be, and whether it may be no other.
    fn kernels(&mut self, value: &Value) -> (Vec<Id>, bool) {
        let (mut ids, mut is_all) = (Vec::new(), true);
        for value in self.contents(value).alternatives() {
            let value = match value {
                Value::Attribute(name, span) => self.new_kernel(
                    &UNKNOWN,
                    &Operand::new(Value::Text(Rope::computed(name, *span)), *span),
                    *span,
                ),
                _ => value.clone(),
            };
            match value {
                Value::Kernel(id) => ids.push(id),
                Value::Null => {}
                _ => is_all = false,
            }
        }
        let is_all = is_all && !ids.is_empty() && !self.run.is_doubtful;
        (ids, is_all)
    }

    /// The call of the outermost wrapper around the call at `span`.
    fn outermost(&self, span: Span) -> Span {
        let frames = [&self.run.frame].into_iter().chain(self.run.callers.iter().skip(2).rev());
        let wrappers = frames.take_while(|it| it.is_wrapper && self.run.callers.len() > 1);
        wrappers.last().map_or(span, |it| it.call)
    }

    fn memory_from(&mut self, kind: ArgumentKind, roles: &Roles<'_>) -> Value {
        let (mut size, mut element) = (
            roles.value("size").as_size().filter(|&it| it > 0 || kind == ArgumentKind::Local),
            None,
        );
        if let Value::Array(shape, own) = roles.value("array") {
            let is_whole = roles.get("size").is_none();
            size = if is_whole { numpy::sizes(&shape, own.as_ref()).1 } else { size };
            element = own;
        }
        if let (Some(count), Some(ty)) = (roles.value("count").as_size(), roles.call.types.first())
        {
            size = self.size_of(ty).and_then(|it| it.checked_mul(count));
        }
        self.query(&Call {
            operands: roles.call.operands.iter().skip(4).cloned().collect(),
            ..Call::default()
        });
        Value::Memory(Rc::new(Memory { kind, size, element }))
    }

    /// The constructors of `opencl.hpp` and Boost.Compute.
    pub(super) fn construct_api(&mut self, api: &Api, call: &Call) -> Value {
        let (first, span, unknown) =
            (call.value(0), call.span, Value::Unknown(Ty::Api(api.clone())));
        match (api, call.operands.len()) {
            (Api::Range | Api::Grid, _) if !call.has_more => {
                let is_range = |it: &&Operand| {
                    it.value.ty() != Ty::Api(Api::Other)
                        && !self.spelling(it.span).to_lowercase().contains("queue")
                };
                let parts = call.operands.iter().filter(|it| *api == Api::Range || is_range(it));
                Value::list(Vec::from_iter(parts.map(|it| it.value.clone())))
            }
            (_, 0) => Value::Null,
            (Api::Program, _) if !matches!(first, Value::Program(_)) => {
                self.construct_program(call)
            }
            (Api::Kernel | Api::Functor(_), count) => {
                let kernel = if count > 1 && !matches!(first, Value::Kernel(_)) {
                    self.new_kernel(&first, &call.operands[1], span)
                } else {
                    first
                };
                if let (Api::Functor(types), Value::Kernel(id)) = (api, &kernel) {
                    self.conversions.insert(*id, types.clone());
                }
                kernel
            }
            (Api::Buffer, 2..) if matches!(self.contents(&first), Value::Memory(_)) => first,
            (Api::Buffer, 3..) => {
                // The other constructors take iterators.
                let has_flags = self.spelling(call.operands[1].span).contains("CL_MEM_");
                Value::memory(ArgumentKind::Buffer, call.value(2).as_size().filter(|_| has_flags))
            }
            (Api::Program, _) => first,
            _ => unknown,
        }
    }

    /// `cl::Program([context,] text [, build])`
    fn construct_program(&mut self, call: &Call) -> Value {
        let is_text = |value: &Value| {
            value
                .alternatives()
                .iter()
                .any(|it| it.ty() == Ty::Text || matches!(it, Value::Items(_)))
        };
        let position =
            usize::from(!is_text(&self.contents(&call.value(0))) && call.operands.len() > 1);
        let flag = call.at(position + 1).map(|it| self.contents(&it.value));
        let is_binary = matches!(flag, Some(Value::Items(_) | Value::Unknown(Ty::List(_))));
        let text = if is_binary { UNKNOWN } else { call.value(position) };
        let text = self.joined(&text, &Rope::default(), call.operands[position].span);
        let program = self.new_program(text, call.span);
        if flag.is_some_and(|it| {
            it.as_integer().is_some_and(|it| it != 0)
                && it.ty().scalar().is_some_and(|it| &*it.name == "bool")
        }) {
            let is_2_0 = self.index.modules[self.module()].builds_as_2_0;
            self.build(
                &program,
                Rope::computed(if is_2_0 { "-cl-std=CL2.0" } else { "" }, call.span),
                false,
                call.span,
            );
        }
        program
    }
}
