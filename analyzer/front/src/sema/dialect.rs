//! What the target's language offers, worked out once for all the declarations of a program.

use std::sync::{Arc, OnceLock};

use cllint_base::symbol::{Symbol, Symbols};
use cllint_base::target::{Target, Version};

use crate::builtins::{self, FamilyId, NameKind, Overload, Special};
use crate::types::{Space, Type};

pub enum Builtin {
    Functions(Vec<Overload>),
    Special(Special, FamilyId),
    Constant(Type, i64),
    Type(Type),
}

pub struct Dialect {
    target: Arc<Target>,
    /// Where a pointer points if it does not say.
    pub default_space: Space,
    pub has_global_variables: bool,
    pub has_double: bool,
    pub has_long: bool,
    /// By `Symbol`.
    builtins: Vec<OnceLock<Option<Box<Builtin>>>>,
    names: OnceLock<Vec<(String, NameKind)>>,
}

impl Dialect {
    pub fn new(target: Arc<Target>) -> Self {
        let has_generic = target.has("__opencl_c_generic_address_space");
        Self {
            default_space: if has_generic { Space::Generic } else { Space::Private },
            has_global_variables: target.has("__opencl_c_program_scope_global_variables"),
            has_double: target.has("cl_khr_fp64"),
            has_long: target.has("__opencl_c_int64"),
            builtins: Vec::new(),
            names: OnceLock::new(),
            target,
        }
    }

    pub fn is_before(&self, version: Version) -> bool {
        self.target.version < version
    }

    /// Must be called after `symbols` has grown.
    pub fn make_room(&mut self, symbols: &Symbols) {
        self.builtins.resize_with(symbols.len(), OnceLock::new);
    }

    pub fn builtin(&self, name: Symbol, symbols: &Symbols) -> Option<&Builtin> {
        let find = || self.find(symbols.text(name)).map(Box::new);
        self.builtins[name.index()].get_or_init(find).as_deref()
    }

    fn find(&self, name: &str) -> Option<Builtin> {
        let target = &*self.target;
        if let Some(ty) = builtins::type_named(name, target) {
            return Some(Builtin::Type(ty));
        }
        if let Some((ty, value)) = builtins::constant_named(name, target) {
            return Some(Builtin::Constant(ty, value));
        }
        if let Some((special, family)) = builtins::special(name, target) {
            return Some(Builtin::Special(special, family));
        }
        let overloads = builtins::overloads(name, target);
        (!overloads.is_empty()).then_some(Builtin::Functions(overloads))
    }

    pub fn builtin_names(&self) -> &[(String, NameKind)] {
        self.names.get_or_init(|| builtins::names(&self.target))
    }
}
