//! What a name or a member stands for.

use super::Machine;
use super::places::Located;
use super::summary::{Key, Owner};
use crate::ir::{Name, Span, Variable, last_name, qualifier};
use crate::languages::Family;
use crate::values::rope::Rope;
use crate::values::types::{Api, Ty};
use crate::values::value::{Place, UNKNOWN, Value};

/// A name that one module imports from another, which imports it too.
const MOST_HOPS: usize = 4;

impl Machine<'_> {
    pub(super) fn local(&mut self, name: &str) -> Option<(usize, Place)> {
        let variables = &self.run.frame.scope.variables;
        self.run.steps += variables.len() / 64;
        variables
            .iter()
            .rposition(|it| &*it.0 == name)
            .map(|index| (index, variables[index].1.clone()))
    }

    pub(super) fn locate_name(&mut self, name: &Name) -> Located {
        if let Some((_, place)) = self.local(name) {
            return Located::Places(vec![place]);
        } else if self.family() == Family::Python {
            return self.python_global(self.module(), name, 0);
        }
        let scope = &self.run.frame.scope;
        let (module, class, this) = (scope.module, scope.class, scope.this.clone());
        let this = this.filter(|_| self.family() != Family::Rust);
        if let Some(this) = &this {
            if matches!(&**name, "this" | "super") {
                return Located::Value(this.clone());
            } else if class.is_some_and(|it| self.index.field(it, name).is_some()) {
                return Located::Places(vec![self.field_of(this, name)]);
            }
        }
        if let Some(found) = self.global(self.index.globals(module, name, class)) {
            return found;
        } else if !self.index.functions(module, name).is_empty() {
            return Located::Value(Value::Function(name.clone(), module));
        } else if let Some(&class) = self.index.classes(module, last_name(name)).first() {
            return Located::Value(Value::Class(class));
        }
        // It may be declared in a header that was not found.
        let is_open = |class: usize| self.index.classes[class].class.is_none();
        let is_written = || {
            self.index.modules[module]
                .functions
                .iter()
                .any(|it| it.writes.binary_search(name).is_ok())
        };
        match this.filter(|_| class.is_some_and(is_open)) {
            _ if qualifier(name).is_some() || is_library(name) => {
                Located::Value(Value::Path(name.clone()))
            }
            Some(this) => Located::Places(vec![self.field_of(&this, name)]),
            None if self.family().is_c() && is_written() => {
                Located::Places(vec![self.module_variable(module, name)])
            }
            None => Located::Value(Value::Path(name.clone())),
        }
    }

    fn global(&mut self, found: Vec<(usize, &Variable)>) -> Option<Located> {
        let mut places = Vec::from_iter(found.into_iter().map(|(module, variable)| {
            let owner = Owner::Global(module, variable.owner.clone());
            Place::from(self.shared_cell(Key { name: variable.name.clone(), owner }, None))
        }));
        places.dedup();
        (!places.is_empty()).then_some(Located::Places(places))
    }

    pub(super) fn module_variable(&mut self, module: usize, name: &Name) -> Place {
        self.shared_cell(Key { name: name.clone(), owner: Owner::Global(module, None) }, None)
            .into()
    }

    fn python_global(&mut self, module: usize, name: &Name, hops: usize) -> Located {
        let own = &self.index.modules[module];
        let value = Located::Value;
        if let Some(import) = own.imports.iter().find(|it| it.alias == *name) {
            return match (import.module, &import.member) {
                (Some(other), None) => value(Value::Module(other)),
                (Some(other), Some(member)) if hops < MOST_HOPS => {
                    self.python_global(other, member, hops + 1)
                }
                // A package's own module may pass the library on.
                (_, Some(member)) if matches!(&**member, "pyopencl" | "cl" | "numpy") => {
                    value(library(member))
                }
                (_, Some(member)) => value(Value::Path(format!("{}.{member}", import.path).into())),
                (None, None) => value(Value::Path(import.path.clone())),
            };
        }
        let is_own = |id: &usize| self.index.functions[*id].module == module;
        let is_assigned = own.body.as_ref().is_some_and(|it| it.writes.binary_search(name).is_ok());
        if self.index.functions(module, name).iter().any(is_own) {
            return value(Value::Function(name.clone(), module));
        } else if let Some(&class) = self
            .index
            .classes(module, name)
            .first()
            .filter(|&&it| self.index.classes[it].module == module)
        {
            return value(Value::Class(class));
        } else if is_assigned
            || self.run.shared_by_name.contains_key(name) && self.run.frame.scope.is_top_level
            || self.run.frame.scope.globals.contains(name)
        {
            return Located::Places(vec![self.module_variable(module, name)]);
        }
        for import in own.imports.iter().filter(|it| &*it.alias == "*" && hops < MOST_HOPS) {
            match import.module.map(|other| self.python_global(other, name, hops + 1)) {
                Some(Located::Value(Value::Path(path))) if path == *name => {}
                Some(found) => return found,
                None if &*import.path == "pyopencl" && name.starts_with(char::is_uppercase) => {
                    return value(Value::Path(format!("pyopencl.{name}").into()));
                }
                None => {}
            }
        }
        value(library(name))
    }

    /// `owner_span` is the expression that gave `owner`, and `span` the whole.
    pub(super) fn locate_field(
        &mut self,
        owner: &Value,
        name: &Name,
        owner_span: Span,
        span: Span,
    ) -> Located {
        let (mut places, mut others) = (Vec::new(), Value::Unset);
        let owner = self.contents(owner);
        let is_python = self.family() == Family::Python;
        if is_python && let Some(kernel) = self.kernel_attribute(&owner, name, span) {
            return Located::Value(kernel);
        }
        if is_python && &**name == "__dict__" {
            self.alias_behind(&owner);
        }
        for value in owner.alternatives() {
            let class = value.ty().class();
            let property = self.property(value, name, span);
            let found = match value {
                Value::Null => continue,
                Value::Module(module) => self.python_global(*module, name, 1),
                Value::Path(path) if is_python || self.family() == Family::Java => {
                    Located::Value(self.library_member(path, name))
                }
                Value::Class(class) => {
                    let entry = &self.index.classes[*class];
                    let found =
                        self.index.globals(entry.module, &format!("{}::{name}", entry.name), None);
                    let any = Value::Unknown(Ty::Class(*class));
                    self.global(found)
                        .unwrap_or_else(|| Located::Places(vec![self.field_of(&any, name)]))
                }
                Value::Array(..) => Located::Value(self.array_member(value, name, span)),
                Value::Memory(_) if matches!(&**name, "data" | "base_data") => {
                    Located::Value(value.clone())
                }
                Value::Items(items) => Located::Value(match &**name {
                    "length" => self.length(value),
                    "first" | "0" => items.get(&Value::integer(0)),
                    "second" | "1" => items.get(&Value::integer(1)),
                    _ => UNKNOWN,
                }),
                _ if property.is_some() => Located::Value(property.unwrap_or(UNKNOWN)),
                _ if is_python && self.may_be_kernel(value, name, owner_span) => {
                    Located::Value(Value::Attribute(name.clone(), self.name_in(span, name)))
                }
                Value::Unknown(Ty::Number(_) | Ty::Api(Api::Other)) => Located::Value(UNKNOWN),
                Value::Object(_) | Value::Unknown(_) | Value::Unset => {
                    let any = Value::Unknown(class.map_or(Ty::Unknown, Ty::Class));
                    let owner = if value.is_unknown() { &any } else { value };
                    Located::Places(vec![self.field_of(owner, name)])
                }
                _ => Located::Value(UNKNOWN),
            };
            match found {
                Located::Places(found) => places.extend(found),
                Located::Value(value) => others = others.join(&value),
            }
        }
        if others == Value::Unset && !places.is_empty() {
            return Located::Places(places);
        }
        let all = self.value_of(&Located::Places(places)).join(&others);
        Located::Value(if all == Value::Unset { UNKNOWN } else { all })
    }

    /// Whether the owner may hand out a program's kernels as its attributes.
    fn may_be_kernel(&self, owner: &Value, name: &str, span: Span) -> bool {
        let is_named_so =
            regex!(r"(?i)(kernels|program|prg|prog)$").is_match(self.spelling(span).as_bytes());
        is_named_so
            && !name.starts_with('_')
            && match owner.ty().class() {
                Some(class) => {
                    self.index.methods(class, name, false).is_empty()
                        && !self.index.methods(class, "__getattr__", false).is_empty()
                }
                None => owner.is_unknown() && !super::api::is_program_member(name),
            }
    }

    /// The place of the name, if the expression at `span` ends with it.
    pub(super) fn name_in(&self, span: Span, name: &str) -> Span {
        let spelled = self.spelling(span);
        let length = spelled.trim_end_matches(['"', '\'']).strip_suffix(name).map(str::len);
        length.map_or(span, |it| {
            let start = span.start + it as u32;
            Span { start, end: start + name.len() as u32, ..span }
        })
    }

    fn library_member(&mut self, path: &str, name: &str) -> Value {
        match (last_name(path), name) {
            ("Sizeof", _) => {
                let ty = Ty::built_in(name, name, Family::Java).unwrap_or_default();
                self.size_of(&ty).map_or(UNKNOWN, |size| Value::integer(size as i64))
            }
            ("os", "linesep") => Value::Text(Rope::computed("\n", self.run.frame.call)),
            _ => Value::Path(format!("{path}.{name}").into()),
        }
    }
}

/// The usual names of Python's libraries mean them even with no import in sight.
fn library(name: &str) -> Value {
    Value::Path(match name {
        "cl" => "pyopencl".into(),
        "np" => "numpy".into(),
        _ => name.into(),
    })
}

fn is_library(name: &str) -> bool {
    cllint_base::spelling::looks_like_macro(name)
        || matches!(name, "cout" | "cerr" | "endl" | "NullRange")
}
