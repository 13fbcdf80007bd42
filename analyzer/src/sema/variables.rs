//! Variables: where they may live, and how they are initialized (OpenCL C 6.7, 6.11).

use super::declarators::Declared;
use super::dialect::Builtin;
use super::model::{Constancy, Decl, DeclId, DeclKind, Entity, Role};
use super::rule::*;
use super::{Checker, Destination};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{ExprId, ExprKind, Name, Storage};
use crate::target::Version;
use crate::types::{Kind, Length, Opaque, Scalar, Space, Type};

impl Checker<'_> {
    pub(super) fn variable(
        &mut self,
        name: Name,
        declared: &Declared,
        initializer: Option<ExprId>,
    ) {
        self.reject_function_specifiers(declared);
        let storage = declared.specified.storage_class();
        let is_static = self.at_program_scope() || storage.is_some();
        let placed = declared.ty.in_space(self.space_of_variable(declared.ty, is_static));
        let fault = self
            .unfit_type(declared, placed, is_static, initializer.is_some())
            .or_else(|| self.misplaced(declared, placed, is_static))
            .or_else(|| self.unfit_initialization(declared, placed, initializer));
        let ty = fault.map_or(placed, |error| self.reject_type(error));
        let decl = Decl {
            storage,
            may_be_unused: declared.attributes.is_unused,
            defined_in: (storage != Some(Storage::Extern)).then_some(self.item),
            constancy: if ty.is_unknown() { Constancy::Integer } else { Constancy::Runtime },
            ..Decl::new(name, DeclKind::Variable, ty)
        };
        let id = self.declare_variable(decl, initializer.is_some());
        if let Some(value) = initializer {
            self.initialize_variable(id, ty, value, is_static);
        }
    }

    fn space_of_variable(&self, ty: Type, is_static: bool) -> Space {
        ty.space.unwrap_or(match ty.kind {
            Kind::Opaque(Opaque::Sampler) if self.at_program_scope() && ty.is_const() => {
                Space::Constant
            }
            _ if is_static && self.dialect.has_global_variables => Space::Global,
            _ => Space::Private,
        })
    }

    fn unfit_type(
        &self,
        declared: &Declared,
        ty: Type,
        is_static: bool,
        is_initialized: bool,
    ) -> Option<Diagnostic> {
        let (place, element) = (declared.place, ty.innermost_element());
        let say = |fault: &str| format!("{} {fault}", self.subject(declared));
        let shown = || self.show(element.unqualified());
        let is_extern = declared.specified.storage_class() == Some(Storage::Extern);
        Some(match element.kind {
            Kind::Image(..) | Kind::Pipe(..) => UNSUPPORTED_C.at(
                place,
                say(&format!("has type `{}`, which only a parameter can have", shown())),
            ),
            Kind::Opaque(Opaque::Event | Opaque::ClkEvent | Opaque::ReserveId) if is_static => {
                UNSUPPORTED_C.at(
                    place,
                    say(&format!(
                        "has type `{}`, so it must be an ordinary variable in a function",
                        shown()
                    )),
                )
            }
            Kind::Opaque(Opaque::Event) if !ty.is_array() && ty.space != Some(Space::Private) => {
                ADDRESS_SPACE.at(place, say("is an `event_t`, so it must be `private`"))
            }
            Kind::Opaque(Opaque::Sampler)
                if self.at_program_scope() && ty.space != Some(Space::Constant) =>
            {
                address_space::sampler(self, declared)
            }
            Kind::Opaque(Opaque::Sampler)
                if matches!(ty.space, Some(Space::Local | Space::Global)) =>
            {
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
            _ => TYPE_MISMATCH.at(place, say(&format!("has incomplete type `{}`", shown()))),
        })
    }

    fn misplaced(&self, declared: &Declared, ty: Type, is_static: bool) -> Option<Diagnostic> {
        // An unknown name may hide an address space, or a `*` that moves it to the pointee.
        let space = ty.space.filter(|_| !ty.involves_unknown())?;
        let (place, in_function) = (declared.place, !self.at_program_scope());
        match (space, declared.specified.storage) {
            (_, Some((Storage::Static, token)))
                if in_function && self.dialect.is_before(Version::V2_0) =>
            {
                let error = version_gated::needs(
                    self,
                    token,
                    "a `static` variable in a function",
                    Version::V2_0,
                );
                Some(
                    error.note(
                        "a table that never changes can stand at program scope, as `constant`",
                    ),
                )
            }
            (Space::Constant, _) if is_static => None,
            (Space::Global, _) if is_static && self.dialect.has_global_variables => None,
            _ if is_static => Some(address_space::static_variable(self, declared, ty)),
            (Space::Private, _) => None,
            (Space::Global | Space::Generic, _) => {
                let message = format!(
                    "{} is a variable in a function, so it cannot be `{}`",
                    self.subject(declared),
                    space.name()
                );
                Some(ADDRESS_SPACE.at(place, message).help("only what a pointer points to can be"))
            }
            _ if !self.body.may_be_kernel => {
                Some(address_space::outside_kernel(self, declared, space))
            }
            _ if self.scopes.depth > 1 => {
                Some(address_space::in_nested_block(self, declared, space))
            }
            _ => None,
        }
    }

    fn unfit_initialization(
        &self,
        declared: &Declared,
        ty: Type,
        value: Option<ExprId>,
    ) -> Option<Diagnostic> {
        let is_extern = declared.specified.storage_class() == Some(Storage::Extern);
        let say = |fault: &str| format!("{} {fault}", self.subject(declared));
        let place = declared.place;
        match (ty.space?, value) {
            _ if ty.involves_unknown() => None,
            (Space::Constant, None) if !is_extern => {
                Some(ADDRESS_SPACE.at(place, say("is `constant`, so it needs an initializer")))
            }
            (_, None) => None,
            (Space::Local, _) => Some(
                ADDRESS_SPACE
                    .at(place, say("is `local`, so it cannot have an initializer"))
                    .help("let one work-item assign it, then call `barrier(CLK_LOCAL_MEM_FENCE)`"),
            ),
            _ if is_extern && !self.at_program_scope() => Some(
                SYNTAX
                    .at(place, say("is `extern` in a function, so it cannot have an initializer")),
            ),
            (space, _) if matches!(ty.kind, Kind::Atomic(_)) && space != Space::Global => Some(
                ADDRESS_SPACE
                    .at(
                        place,
                        say("is atomic, so it can have an initializer only if it is `global`"),
                    )
                    .help("call `atomic_init`"),
            ),
            _ => None,
        }
    }

    /// A variable at program scope, or an `extern` one, may be declared again.
    fn declare_variable(&mut self, new: Decl, is_initialized: bool) -> DeclId {
        let name = new.name;
        let role = if new.defined_in.is_some() || is_initialized {
            Role::Definition
        } else {
            Role::Declaration
        };
        let may_repeat = |old: &Decl| {
            matches!(old.kind, DeclKind::Variable)
                && (self.at_program_scope()
                    || old.storage == Some(Storage::Extern) && new.storage == old.storage)
                && old.ty.is_compatible(new.ty)
                && !(is_initialized && old.initializer.is_some())
                && (new.storage == Some(Storage::Extern)
                    || (old.storage == Some(Storage::Static))
                        == (new.storage == Some(Storage::Static)))
        };
        match self.lookup_in_scope(name.symbol) {
            Some(id) if may_repeat(self.decl(id)) => {
                self.mention(name.token, Entity::Decl(id), role);
                let is_complete = self.is_complete(new.ty);
                self.update(id, |old| {
                    old.defined_in = old.defined_in.or(new.defined_in);
                    old.ty = if is_complete { new.ty } else { old.ty };
                });
                return id;
            }
            None if self.at_program_scope()
                && matches!(self.builtin(name.symbol), Some(Builtin::Functions(_))) =>
            {
                self.report(redefinition::builtin(self, name, "function"));
            }
            _ => self.reject_redeclaration(name),
        }
        self.declare(new, role)
    }

    fn initialize_variable(&mut self, id: DeclId, ty: Type, value: ExprId, is_static: bool) {
        let name = self.decl(id).name;
        let errors_before = self.diagnostics.len();
        let ty = self.initialize(ty, value, Destination::Variable(name));
        let is_sampler = ty.kind == Kind::Opaque(Opaque::Sampler);
        if self.diagnostics.len() == errors_before && !ty.is_unknown() {
            if is_sampler {
                self.check_sampler_value(value);
            }
            if (is_static || ty.space == Some(Space::Constant))
                && let Some(part) = self.runtime_part(value)
            {
                self.report(address_space::runtime_initializer(self, name, part));
            }
        }
        let is_fixed = (ty.is_const() || ty.space == Some(Space::Constant)) && !ty.is_volatile();
        let scalar = match self.ast[value].kind {
            ExprKind::InitList(list) if !ty.is_array() => {
                self.ast[list].first().copied().unwrap_or(value)
            }
            _ => value,
        };
        let constancy = match ty.kind {
            Kind::Unknown => Constancy::Integer,
            _ if !is_fixed => Constancy::Runtime,
            _ if ty.is_integer() => self.constancy(scalar),
            // It has been checked, or will be wrong anyway: no need to walk a table again.
            _ if is_static => Constancy::Folded,
            _ => self.constancy(value).max(Constancy::Folded),
        };
        let as_number = if is_sampler { Some(Scalar::UInt) } else { ty.arithmetic() };
        let constant = as_number.filter(|_| is_fixed).and_then(|to| self.constant_as(scalar, to));
        let item = self.item;
        self.update(id, |decl| {
            let has_length =
                !matches!(ty.kind, Kind::Array(array) if array.length == Length::Incomplete);
            decl.ty = if has_length { ty } else { decl.ty };
            (decl.initializer, decl.defined_in) = (Some(value), Some(item));
            (decl.constant, decl.constancy) = (constant, constancy);
        });
    }

    fn check_sampler_value(&mut self, value: ExprId) {
        let ty = self.facts(value).ty;
        if ty.arithmetic().is_some_and(|it| it.size() != 4) && self.named(value).is_none() {
            let message = format!(
                "a sampler is made from a 32-bit integer, not from a `{}`",
                self.show(ty.unqualified())
            );
            self.report(TYPE_MISMATCH.at(self.range(value), message));
        }
    }
}
