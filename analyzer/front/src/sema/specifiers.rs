//! The specifiers and qualifiers at the start of a declaration (C99 6.7.1 to 6.7.4, OpenCL C 6.7, 6.8).

use cllint_base::diagnostic::Suggestion;
use cllint_base::target::Version;
use cllint_base::token::TokenId;

use super::Checker;
use super::attributes::Attributes;
use super::errors::*;
use super::type_words::TypeWords;
use crate::syntax::ast::{Declaration, Name, Specifier, SpecifierKind, Storage};
use crate::types::{Access, Qualifiers, Scalar, Space, Type};

/// What a declaration's specifiers say.
#[derive(Clone, Copy)]
pub struct Specified {
    pub ty: Type,
    /// The first token of the type specifier.
    pub type_token: TokenId,
    /// The type is named by one of the program's typedefs.
    pub is_typedef: bool,
    pub storage: Option<(Storage, TokenId)>,
    pub inline: Option<TokenId>,
    pub kernel: Option<TokenId>,
    /// Written here or in the typedef.
    pub access: Option<(Access, TokenId)>,
    pub space: Option<(Space, TokenId)>,
    pub const_token: Option<TokenId>,
    /// The typedef's own alignment.
    pub alignment: Option<u64>,
    pub attributes: Attributes,
}

impl Specified {
    pub fn empty(at: TokenId) -> Self {
        Self {
            ty: Type::UNKNOWN,
            type_token: at,
            is_typedef: false,
            storage: None,
            inline: None,
            kernel: None,
            access: None,
            space: None,
            const_token: None,
            alignment: None,
            attributes: Attributes::default(),
        }
    }

    pub fn storage_class(&self) -> Option<Storage> {
        self.storage.map(|(class, _)| class)
    }
}

impl Checker<'_> {
    pub(super) fn specifiers(&mut self, declaration: &Declaration) -> Specified {
        let mut specified = Specified::empty(declaration.range.first);
        self.base_type(declaration, &mut specified);
        let mut pipe = None;
        for &Specifier { ref kind, token } in &declaration.specifiers {
            match *kind {
                SpecifierKind::Storage(class) => self.storage_class(&mut specified, class, token),
                SpecifierKind::Inline => specified.inline = Some(token),
                SpecifierKind::Noreturn => specified.attributes.never_returns = true,
                SpecifierKind::Kernel => specified.kernel = Some(token),
                SpecifierKind::Pipe => pipe = Some(token),
                SpecifierKind::Space(space) => specified.space = Some((space, token)),
                SpecifierKind::Qualifier(Qualifiers::CONST) => specified.const_token = Some(token),
                SpecifierKind::Attribute(attribute) => {
                    self.attribute(&mut specified.attributes, attribute)
                }
                SpecifierKind::Alignas(operand) => self.alignas(&mut specified.attributes, operand),
                _ => {}
            }
        }
        if let Some(token) = pipe {
            specified.ty = self.pipe_of(specified.ty, token);
        }
        for specifier in &declaration.specifiers {
            if let SpecifierKind::Access(access) = specifier.kind {
                specified.ty = self.with_access(&specified, access, specifier.token);
                specified.access = Some((access, specifier.token));
            }
        }
        if let Some((Space::Generic, token)) = specified.space
            && let Some(fault) = self.missing_generic(token)
        {
            specified.ty = self.reject_type(fault);
        }
        specified.ty = self.qualify(specified.ty, &declaration.specifiers);
        specified
    }

    /// Sets the type that the type specifiers name.
    fn base_type(&mut self, declaration: &Declaration, specified: &mut Specified) {
        let mut words = TypeWords::default();
        let (mut named, mut first, mut conflict, mut is_unknown) = (None, None, None, false);
        for &Specifier { ref kind, token } in &declaration.specifiers {
            let ty = match kind {
                &SpecifierKind::Word(word) => {
                    conflict = conflict.or((!words.add(word) || named.is_some()).then_some(token));
                    first = first.or(Some(token));
                    continue;
                }
                &SpecifierKind::Name(symbol) => {
                    let (ty, typedef) = self.type_name(Name { symbol, token });
                    if let Some(typedef) = typedef.map(|id| self.decl(id)) {
                        specified.is_typedef = true;
                        (specified.alignment, specified.access) =
                            (typedef.alignment, typedef.access);
                    }
                    ty
                }
                SpecifierKind::Record(record) => {
                    self.record(record, declaration.declarators.is_empty())
                }
                SpecifierKind::Enum(enumeration) => self.enumeration(enumeration),
                &SpecifierKind::Typeof(operand) if self.token_text(token).contains("unqual") => {
                    self.expression(operand).unqualified()
                }
                &SpecifierKind::Typeof(operand) => self.expression(operand),
                SpecifierKind::Error => Type::UNKNOWN,
                _ => continue,
            };
            is_unknown |= ty.is_unknown();
            conflict = conflict.or(first.and(Some(token)));
            (named, first) = (Some(ty), first.or(Some(token)));
        }
        specified.type_token = first.unwrap_or(specified.type_token);
        // C++'s `auto x = 1` is one fault, which is reported at the `auto`.
        let has_auto = declaration
            .specifiers
            .iter()
            .any(|it| matches!(it.kind, SpecifierKind::Storage(Storage::Auto)));
        specified.ty = match (first, conflict, named) {
            _ if is_unknown => Type::UNKNOWN,
            (None, ..) if has_auto => Type::UNKNOWN,
            (None, ..) => self.missing_type(declaration),
            (Some(first), Some(second), _) => {
                let (a, b) = (self.token_text(first), self.token_text(second));
                self.reject_type(
                    SYNTAX.at(second, format!("`{a}` and `{b}` do not name a type together")),
                )
            }
            (_, _, Some(ty)) => ty,
            (Some(token), ..) => self.keyword_type(words.ty(), token),
        };
    }

    fn missing_type(&mut self, declaration: &Declaration) -> Type {
        let Some(declarator) = declaration.declarators.first() else { return Type::UNKNOWN };
        let error = match declarator.name {
            Some(name) => SYNTAX
                .at(name.token, format!("`{}` is declared with no type", self.text(name.symbol))),
            None => SYNTAX.at(declaration.range, "expected a type"),
        };
        self.reject_type(error.help("name the type: only compilers older than C99 assume `int`"))
    }

    fn keyword_type(&mut self, ty: Type, token: TokenId) -> Type {
        use Scalar::*;
        let missing = match ty.arithmetic() {
            Some(Double | LongDouble) if !self.dialect.has_double => "cl_khr_fp64",
            Some(Long | ULong) if !self.dialect.has_long => "cles_khr_int64",
            Some(reserved @ (LongLong | ULongLong | LongDouble)) => {
                let name = reserved.name();
                let warning = UNSUPPORTED_C.at(token, format!("`{name}` is reserved in OpenCL C"));
                let help =
                    "drivers disagree on its size or refuse it; `long` and `double` have 64 bits";
                self.report(warning.warning().help(help).once_per(name));
                return ty;
            }
            _ => return ty,
        };
        let what = format!("`{}`", self.show(ty));
        self.reject_type(extension_gated::missing(self, token, &what, missing))
    }

    fn storage_class(&mut self, specified: &mut Specified, class: Storage, token: TokenId) {
        let word = self.token_text(token);
        let error = match (class, specified.storage) {
            (Storage::Auto | Storage::Register, _) if self.has_all_storage_classes(token) => return,
            (Storage::Auto, _) => {
                UNSUPPORTED_C.at(token, "OpenCL C has no `auto`").help("name the type in its place")
            }
            (Storage::Register, _) => {
                let removal = Suggestion::lexical(format!("remove `{word}`")).delete(token);
                UNSUPPORTED_C
                    .at(token, format!("OpenCL C has no `{word}` storage class"))
                    .fix(removal)
            }
            (_, Some((earlier, at))) if earlier != class => SYNTAX
                .at(token, format!("`{word}` cannot be combined with `{}`", self.token_text(at))),
            (Storage::Static | Storage::Extern, _)
                if self.dialect.is_before(Version::V1_2)
                    && !self.has_all_storage_classes(token) =>
            {
                version_gated::needs(self, token, &format!("`{word}`"), Version::V1_2)
            }
            _ => return specified.storage = Some((class, token)),
        };
        self.report(error);
    }

    /// Applies the type qualifiers and address spaces among `specifiers`.
    pub(super) fn qualify(&mut self, mut ty: Type, specifiers: &[Specifier]) -> Type {
        for &Specifier { ref kind, token } in specifiers {
            ty = match *kind {
                SpecifierKind::Qualifier(Qualifiers::RESTRICT)
                    if !ty.innermost_element().is_pointer() && !ty.involves_unknown() =>
                {
                    let message =
                        format!("`restrict` applies to a pointer, not to `{}`", self.show(ty));
                    self.report(TYPE_MISMATCH.at(token, message).help("write it after the `*`"));
                    ty
                }
                SpecifierKind::Qualifier(qualifiers) => ty.qualified(qualifiers, None),
                SpecifierKind::Space(space) => self.with_space(ty, space, token),
                _ => ty,
            };
        }
        ty
    }

    fn with_space(&mut self, ty: Type, space: Space, token: TokenId) -> Type {
        match ty.space {
            Some(earlier) if earlier != space => {
                let message =
                    format!("a type cannot be both `{}` and `{}`", earlier.name(), space.name());
                self.reject_type(ADDRESS_SPACE.at(token, message))
            }
            _ => ty.in_space(space),
        }
    }
}
