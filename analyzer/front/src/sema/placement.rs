//! Where a variable may live, given its type and its initializer (OpenCL C 6.7, 6.11).

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::Rule;
use cllint_base::target::Version;

use super::Checker;
use super::declarators::Declared;
use super::errors::*;
use crate::syntax::ast::Storage;
use crate::types::{Kind, Opaque, Scalar, Space, Type};

/// A variable that is being declared.
struct Variable<'a> {
    declared: &'a Declared,
    /// With its address space.
    ty: Type,
    /// It outlives any call.
    is_static: bool,
    is_extern: bool,
    is_initialized: bool,
}

impl Variable<'_> {
    fn is_sampler(&self) -> bool {
        self.ty.kind == Kind::Opaque(Opaque::Sampler)
    }
}

impl Checker<'_> {
    /// The variable's type with its address space, or unknown if it cannot be declared so.
    pub(super) fn place(&mut self, declared: &Declared, is_initialized: bool) -> Type {
        let (written, is_static) = (declared.ty, self.is_static(declared));
        let ty = written.in_space(written.space.unwrap_or(match written.kind {
            Kind::Opaque(Opaque::Sampler) if is_static && written.is_const() => Space::Constant,
            Kind::Opaque(Opaque::Sampler) => Space::Private,
            _ if is_static && self.dialect.has_global_variables => Space::Global,
            _ => Space::Private,
        }));
        let is_extern = declared.specified.storage_class() == Some(Storage::Extern);
        let variable = Variable { declared, ty, is_static, is_extern, is_initialized };
        let fault = self
            .unfit_type(&variable)
            .or_else(|| self.misplaced(&variable))
            .or_else(|| self.unfit_initialization(&variable));
        if let Some(error) = fault {
            return self.reject_type(error);
        }
        if let Some(fault) = self.static_handle(&variable) {
            self.report(fault.warning());
        }
        ty
    }

    pub(super) fn is_static(&self, declared: &Declared) -> bool {
        self.at_program_scope() || declared.specified.storage.is_some()
    }

    /// The specification forbids all of these, but clang only some.
    fn static_handle(&self, variable: &Variable<'_>) -> Option<Diagnostic> {
        let element = variable.ty.innermost_element();
        let is_forbidden = match element.kind {
            Kind::Opaque(Opaque::Event | Opaque::ClkEvent | Opaque::ReserveId) => true,
            _ => variable.is_sampler() && variable.ty.space != Some(Space::Constant),
        };
        (variable.is_static && is_forbidden).then(|| {
            let (subject, ty) = (self.subject(variable.declared), self.show(element.unqualified()));
            let message = format!(
                "{subject} has type `{ty}`, so it must be an ordinary variable in a function"
            );
            UNSUPPORTED_C.at(variable.declared.place, message)
        })
    }

    fn unfit_type(&self, variable: &Variable<'_>) -> Option<Diagnostic> {
        let &Variable { declared, ty, is_static, is_extern, is_initialized } = variable;
        let (place, element) = (declared.place, ty.innermost_element());
        let say = |fault: &str| format!("{} {fault}", self.subject(declared));
        let typed =
            |fault: &str| say(&format!("has {fault} `{}`", self.show(element.unqualified())));
        Some(match element.kind {
            Kind::Image(..) | Kind::Pipe(..) => {
                UNSUPPORTED_C.at(place, typed("type") + ", which only a parameter can have")
            }
            Kind::Opaque(Opaque::Event) if !ty.is_array() && is_static => {
                self.static_handle(variable)?
            }
            Kind::Opaque(Opaque::ClkEvent | Opaque::ReserveId)
                if !ty.is_array() && (self.at_program_scope() || is_extern) =>
            {
                self.static_handle(variable)?
            }
            Kind::Opaque(Opaque::Event) if !ty.is_array() && ty.space != Some(Space::Private) => {
                ADDRESS_SPACE.at(place, say("is an `event_t`, so it must be `private`"))
            }
            Kind::Opaque(Opaque::Sampler) if !self.can_hold_sampler(ty) => {
                address_space::sampler(self, declared)
            }
            Kind::Block(_) if is_extern || !is_initialized => UNSUPPORTED_C
                .at(place, say("is a block, so it must be initialized where it is declared")),
            Kind::Scalar(Scalar::Half) if !self.has_half(place.first) => {
                extension_gated::half_value(self, place, &self.subject(declared))
            }
            _ if is_extern || self.is_complete(ty) => return None,
            _ if ty.is_array() && (is_initialized || self.at_program_scope()) => return None,
            _ if ty.is_array() => TYPE_MISMATCH.at(place, say("needs a length or an initializer")),
            _ => TYPE_MISMATCH.at(place, typed("incomplete type")),
        })
    }

    fn can_hold_sampler(&self, ty: Type) -> bool {
        match ty.space {
            Some(Space::Local | Space::Global) => false,
            Some(Space::Constant) => true,
            _ => ty.is_const() || !self.at_program_scope(),
        }
    }

    fn misplaced(&self, variable: &Variable<'_>) -> Option<Diagnostic> {
        let &Variable { declared, ty, is_static, .. } = variable;
        // An unknown name may hide an address space, or a `*` that moves it to the pointee.
        let space = ty.space.filter(|_| !ty.involves_unknown())?;
        Some(match (space, declared.specified.storage) {
            (_, Some((Storage::Static, token)))
                if !self.at_program_scope()
                    && self.dialect.is_before(Version::V2_0)
                    && !self.has_all_storage_classes(token) =>
            {
                let what = "a `static` variable in a function";
                version_gated::needs(self, token, what, Version::V2_0)
                    .note("a table that never changes can stand at program scope, as `constant`")
            }
            _ if is_static && variable.is_sampler() => return None,
            (Space::Constant, _) if is_static => return None,
            (Space::Global, _) if is_static && self.dialect.has_global_variables => return None,
            _ if is_static => address_space::static_variable(self, declared, ty),
            (Space::Private, _) => return None,
            (Space::Global | Space::Generic, _) => {
                address_space::automatic_variable(self, declared, space)
            }
            _ if !self.body.may_be_kernel => address_space::outside_kernel(self, declared, space),
            _ if self.scopes.depth > 1 => address_space::in_nested_block(self, declared, space),
            _ => return None,
        })
    }

    fn unfit_initialization(&self, variable: &Variable<'_>) -> Option<Diagnostic> {
        let &Variable { declared, ty, is_extern, is_initialized, .. } = variable;
        let fault = |rule: &'static Rule, fault: &str| {
            rule.at(declared.place, format!("{} {fault}", self.subject(declared)))
        };
        Some(match (declared.ty.space, is_initialized) {
            _ if ty.involves_unknown() => return None,
            (Some(Space::Constant), false) if !is_extern => {
                fault(&ADDRESS_SPACE, "is `constant`, so it needs an initializer")
            }
            (_, false) => return None,
            (Some(Space::Local), _) => {
                fault(&ADDRESS_SPACE, "is `local`, so it cannot have an initializer")
                    .help("let one work-item assign it, then call `barrier(CLK_LOCAL_MEM_FENCE)`")
            }
            _ if is_extern && !self.at_program_scope() => {
                fault(&SYNTAX, "is `extern` in a function, so it cannot have an initializer")
            }
            _ if matches!(ty.kind, Kind::Atomic(_)) && ty.space != Some(Space::Global) => {
                fault(&ADDRESS_SPACE, "is atomic, so it needs to be `global` to be initialized")
                    .help("call `atomic_init`")
            }
            _ => return None,
        })
    }
}
