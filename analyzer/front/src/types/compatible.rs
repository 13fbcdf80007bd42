//! When two types count as one (C99 6.2.7).

use super::{Kind, Length, Signature, Type};

impl Type {
    /// Whether the types are compatible, their own qualifiers and address spaces aside.
    pub fn matches(self, other: Self) -> bool {
        if self.kind == other.kind {
            return true;
        }
        match (self.kind, other.kind) {
            (Kind::Unknown, _) | (_, Kind::Unknown) => true,
            (Kind::Enum(..) | Kind::BuiltinEnum(_), Kind::Scalar(_))
            | (Kind::Scalar(_), Kind::Enum(..) | Kind::BuiltinEnum(_)) => {
                self.arithmetic() == other.arithmetic()
            }
            (Kind::Pointer(a), Kind::Pointer(b)) => a.is_compatible(*b),
            (Kind::Atomic(a), Kind::Atomic(b)) => a.matches(*b),
            (Kind::Pipe(first, a), Kind::Pipe(second, b)) => first == second && a.matches(*b),
            (Kind::Array(a), Kind::Array(b)) => {
                let differ =
                    matches!((a.length, b.length), (Length::Known(a), Length::Known(b)) if a != b);
                !differ && a.element.matches(b.element)
            }
            (Kind::Function(a), Kind::Function(b)) | (Kind::Block(a), Kind::Block(b)) => {
                a.result.is_compatible(b.result) && a.takes_the_same_as(&b)
            }
            _ => false,
        }
    }

    pub fn is_compatible(self, other: Self) -> bool {
        let is_unknown = |ty: Self| ty.innermost_element().is_unknown();
        is_unknown(self)
            || is_unknown(other)
            || (self.qualifiers, self.space) == (other.qualifiers, other.space)
                && self.matches(other)
    }

    /// Whether this is unknown, or a pointer to or array of what is.
    pub fn involves_unknown(mut self) -> bool {
        while let Some(inner) = self.pointee() {
            self = inner;
        }
        self.is_unknown()
    }

    /// A type that a condition can test: arithmetic, a pointer or a block.
    pub fn is_scalar(self) -> bool {
        self.arithmetic().is_some() || matches!(self.kind, Kind::Pointer(_) | Kind::Block(_))
    }

    /// A floating type or a vector of one.
    pub fn is_floating(self) -> bool {
        self.lanes().is_some_and(|(element, _)| element.is_float())
    }

    pub fn is_void(self) -> bool {
        self.kind == Kind::Void
    }
}

impl Signature {
    pub fn takes_the_same_as(&self, other: &Self) -> bool {
        self.variadic == other.variadic
            && self.parameters.len() == other.parameters.len()
            && self.parameters.iter().zip(&other.parameters).all(|(a, b)| a.matches(*b))
    }
}
