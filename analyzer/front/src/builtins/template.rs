//! The types in a family's signature, which may leave an element, a width or a qualifier open.
//!
//! `gentype` is the family's type, and `sgentype` its element. `igentype` and `ugentype` are the
//! signed and unsigned integers of its shape. `named` has the element that the function's name
//! gives. A last `n` is the width that the name gives, or else that of `gentype`; `m` is a second
//! width. A pointer with no address space points anywhere but to `constant`, and an image with no
//! access qualifier has any.

use super::catalog::Bindings;
use super::types::{atomic, element_named, spelled};
use crate::types::{Access, Kind, Qualifiers, Scalar, Space, Type};

/// What one overload makes of the open parts.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub element: Scalar,
    pub n: u8,
    pub m: u8,
    pub space: Space,
    pub access: Access,
}

pub(super) struct Template {
    base: Base,
    is_pointer: bool,
    qualifiers: Qualifiers,
    space: Option<Space>,
    access: Option<Access>,
}

#[derive(Clone, Copy)]
enum Base {
    Fixed(Type),
    Open(Element, Width),
    Atomic,
}

#[derive(Clone, Copy)]
enum Element {
    Own,
    Signed,
    Unsigned,
    Fixed(Scalar),
}

#[derive(Clone, Copy)]
enum Width {
    N,
    M,
    Fixed(u8),
}

impl Template {
    /// Reads a result, or a parameter with its name.
    pub fn read(words: &[&str], bindings: Bindings, address_bits: u64) -> Self {
        let (mut qualifiers, mut space, mut access, mut base) =
            (Qualifiers::empty(), None, None, None);
        for &word in words {
            match word {
                "const" => qualifiers = qualifiers.union(Qualifiers::CONST),
                "volatile" => qualifiers = qualifiers.union(Qualifiers::VOLATILE),
                "global" => space = Some(Space::Global),
                "local" => space = Some(Space::Local),
                "constant" => space = Some(Space::Constant),
                "private" => space = Some(Space::Private),
                "generic" => space = Some(Space::Generic),
                "read_only" => access = Some(Access::ReadOnly),
                "write_only" => access = Some(Access::WriteOnly),
                "read_write" => access = Some(Access::ReadWrite),
                _ => base = base.or_else(|| Base::read(word, bindings, address_bits)),
            }
        }
        let is_pointer = words.last().is_some_and(|name| name.starts_with('*'));
        Self { base: base.expect("the data names a type"), is_pointer, qualifiers, space, access }
    }

    pub fn uses_m(&self) -> bool {
        matches!(self.base, Base::Open(_, Width::M))
    }

    pub fn has_open_space(&self) -> bool {
        self.is_pointer && self.space.is_none()
    }

    pub fn has_open_access(&self) -> bool {
        matches!(self.base, Base::Fixed(Type { kind: Kind::Image(..), .. }))
            && self.access.is_none()
    }

    pub fn fill(&self, choice: Choice) -> Type {
        let ty = match self.base {
            Base::Fixed(Type { kind: Kind::Image(image, _), .. }) => {
                Type::of(Kind::Image(image, self.access.unwrap_or(choice.access)))
            }
            Base::Fixed(ty) => ty,
            Base::Open(element, width) => Type::vector(element.fill(choice), width.fill(choice)),
            Base::Atomic => atomic(Type::scalar(choice.element)),
        };
        if self.is_pointer {
            Type::pointer_to(ty.qualified(self.qualifiers, self.space.or(Some(choice.space))))
        } else {
            ty
        }
    }
}

impl Base {
    fn read(word: &str, bindings: Bindings, address_bits: u64) -> Option<Self> {
        let (stem, suffix) = split_width(word);
        let width = match suffix {
            "" if stem.ends_with("gentype") => Width::N,
            "n" => bindings.width.map_or(Width::N, Width::Fixed),
            "m" => Width::M,
            digits => Width::Fixed(digits.parse().unwrap_or(1)),
        };
        let element = match stem {
            "sgentype" => return Some(Self::Open(Element::Own, Width::Fixed(1))),
            "atomic_gentype" => return Some(Self::Atomic),
            "gentype" => Element::Own,
            "igentype" => Element::Signed,
            "ugentype" => Element::Unsigned,
            "named" => Element::Fixed(bindings.element?),
            _ => match element_named(stem) {
                Some(element) => Element::Fixed(element),
                None => return spelled(word, address_bits).map(Self::Fixed),
            },
        };
        Some(Self::Open(element, width))
    }
}

impl Element {
    fn fill(self, choice: Choice) -> Scalar {
        match (self, choice.element.size()) {
            (Self::Own, _) => choice.element,
            (Self::Fixed(element), _) => element,
            (Self::Signed, _) => choice.element.mask(),
            (Self::Unsigned, 1) => Scalar::UChar,
            (Self::Unsigned, 2) => Scalar::UShort,
            (Self::Unsigned, 4) => Scalar::UInt,
            (Self::Unsigned, _) => Scalar::ULong,
        }
    }
}

impl Width {
    fn fill(self, choice: Choice) -> u8 {
        match self {
            Self::N => choice.n,
            Self::M => choice.m,
            Self::Fixed(width) => width,
        }
    }
}

fn split_width(word: &str) -> (&str, &str) {
    let is_width = |last: char| matches!(last, 'n' | 'm' | '0'..='9');
    word.split_at(word.trim_end_matches(is_width).len())
}

/// A word of a signature, with what the function's name decides filled in.
pub(super) fn show(word: &str, bindings: Bindings) -> String {
    let (stem, suffix) = split_width(word);
    let stem = match bindings.element {
        Some(element) if stem == "named" => element.name(),
        _ if stem == "gentype" || element_named(stem).is_some() => stem,
        _ => return word.to_owned(),
    };
    match (suffix, bindings.width) {
        ("n", Some(1)) => stem.to_owned(),
        ("n", Some(width)) => format!("{stem}{width}"),
        _ => format!("{stem}{suffix}"),
    }
}
