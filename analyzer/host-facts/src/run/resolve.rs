//! From types as the host spells them to what they are.

use std::rc::Rc;

use cllint_base::launch::Number;

use super::Machine;
use crate::ir::{Name, Type, Variable, last_name, qualifier};
use crate::languages::Family;
use crate::values::types::{Api, Ty, WORD};
use crate::values::value::Value;

impl Machine<'_> {
    pub(super) fn type_of_variable(&mut self, variable: &Variable) -> Ty {
        variable.ty.as_ref().map_or(Ty::Unknown, |ty| self.resolve(ty))
    }

    pub(super) fn resolve(&mut self, ty: &Type) -> Ty {
        cllint_base::limits::with_stack(|| match ty {
            Type::Pointer { to, .. } => Ty::Pointer(Rc::new(self.resolve(to))),
            Type::Array(element, length) => {
                let length = length.as_ref().filter(|_| !self.is_too_deep());
                let length = length.and_then(|it| self.eval(it).as_size());
                Ty::Array(Rc::new(self.resolve(element)), length)
            }
            Type::Named(path, arguments) => {
                let arguments = Vec::from_iter(arguments.iter().map(|it| self.resolve(it)));
                self.named_type(path, &arguments)
            }
        })
    }

    pub(super) fn named_type(&mut self, path: &Name, arguments: &[Ty]) -> Ty {
        let generics = &self.run.frame.scope.generics;
        if let Some((_, ty)) = generics.iter().rfind(|it| it.0 == *path) {
            return ty.clone().unwrap_or_default();
        }
        let first = || Rc::new(arguments.first().cloned().unwrap_or_default());
        match last_name(path) {
            "KernelFunctor" | "make_kernel" => return Ty::Api(Api::Functor(arguments.into())),
            _ if arguments.is_empty() => {}
            "vector" | "Vec" | "deque" | "list" | "array" => return Ty::List(first()),
            "unique_ptr" | "shared_ptr" => return Ty::Pointer(first()),
            "Option" | "optional" | "Box" | "Arc" | "Rc" => return (*first()).clone(),
            _ => {}
        }
        let key = (self.module(), path.clone());
        if let Some(known) = self.types.get(&key) {
            return known.clone();
        } else if self.is_too_deep() {
            return Ty::Unknown;
        }
        // An alias may lead back to itself.
        self.types.insert(key.clone(), Ty::Unknown);
        let ty = self.look_up_type(path);
        self.types.insert(key, ty.clone());
        ty
    }

    fn look_up_type(&mut self, path: &str) -> Ty {
        let (name, module) = (last_name(path), self.module());
        let built_in = Ty::built_in(path, name, self.family());
        let is_library = matches!(qualifier(path), Some("cl" | "std" | "compute"));
        if is_library || name.starts_with("cl_") && built_in.is_some() {
            return built_in.unwrap_or_default();
        }
        let mut all = Vec::from_iter(self.index.classes(module, name).into_iter().map(Ty::Class));
        for (module, alias) in self.index.aliases(module, name) {
            let Type::Named(own, _) = alias else {
                all.push(self.apart(module, None, |this| this.resolve(alias)));
                continue;
            };
            if &**own != name {
                // A header may only declare the struct that this file defines.
                let class = self.index.classes(self.module(), own).pop().map(Ty::Class);
                all.push(
                    class.unwrap_or_else(|| self.apart(module, None, |this| this.resolve(alias))),
                );
            }
        }
        match all.first() {
            // Several definitions are the branches of an `#if`.
            Some(first) => Some(first.clone()).filter(|_| all.iter().all(|it| it == first)),
            // The tag of GObject's `typedef struct _Name Name`.
            None => built_in
                .or_else(|| self.index.classes(module, &format!("_{name}")).pop().map(Ty::Class)),
        }
        .unwrap_or_default()
    }

    pub(super) fn size_of(&mut self, ty: &Ty) -> Option<u64> {
        match ty {
            Ty::Number(scalar) => scalar.size,
            Ty::Pointer(_) | Ty::Api(Api::Memory | Api::Sampler) => Some(WORD),
            Ty::Api(Api::Buffer | Api::Image) if self.family() != Family::Rust => Some(WORD),
            Ty::Array(element, length) => self.size_of(element)?.checked_mul((*length)?),
            Ty::Class(class) => {
                let size = self.layout(*class, 0)?.0.size;
                self.run.struct_sizes.insert(size);
                Some(size)
            }
            _ => None,
        }
    }
}

/// The value as a variable of this type holds it.
pub(super) fn coerced(value: &Value, ty: &Ty) -> Value {
    if *value == Value::Unset {
        return Value::Unknown(ty.clone());
    } else if *ty == Ty::Unknown {
        return value.clone();
    }
    value.map(|value| match (value, ty) {
        (Value::Number(number, _), Ty::Number(scalar)) if scalar.lanes == 1 => {
            let number = match (*number, scalar.is_float) {
                (Number::Integer(value), true) => Number::Float(value as f64),
                (Number::Float(value), false) => Number::Integer(value as i64),
                (number, _) => number,
            };
            match number {
                Number::Integer(value) if !scalar.holds(value) => Value::Unknown(ty.clone()),
                Number::Integer(value) if &*scalar.name == "bool" => Value::Number(Number::Integer((value != 0).into()), ty.clone()),
                _ => Value::Number(number, ty.clone()),
            }
        }
        (Value::Number(Number::Integer(0), _), Ty::Pointer(_) | Ty::Api(_)) => Value::Null,
        (Value::Unknown(known @ Ty::Class(_)), Ty::Class(_) | Ty::Pointer(_)) => Value::Unknown(known.clone()),
        (Value::Unknown(_) | Value::Path(_), _) if !matches!(value, Value::Path(it) if it.ends_with("NullRange")) => {
            Value::Unknown(ty.clone())
        }
        (_, Ty::Number(_)) => Value::Unknown(ty.clone()),
        _ => value.clone(),
    })
}
