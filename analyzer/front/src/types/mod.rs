//! Types as small `Copy` values. Typedefs leave no trace in them.

mod compatible;
mod describe;
mod interned;
mod layout;
mod opaque;
mod scalar;
mod tag;

pub use describe::TypeEnvironment;
pub use interned::Interned;
use interned::{Pool, Pooled};
pub use layout::Layout;
pub use opaque::{Access, BuiltinEnum, Image, Opaque, SizeAlias};
pub use scalar::Scalar;
pub use tag::{Field, Tag, TagKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub kind: Kind,
    /// An array's qualifiers and address space are those of its element, repeated here.
    pub qualifiers: Qualifiers,
    /// Where an object of this type lives. Set on every object and pointee; `None` on values.
    pub space: Option<Space>,
    /// How the type was spelled, if as `size_t` or the like. It does not affect compatibility.
    pub alias: Option<SizeAlias>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Whatever made it unknown is reported or `external`; nothing that follows from it is.
    Unknown,
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// With its underlying integer type.
    Enum(Scalar, TagId),
    BuiltinEnum(BuiltinEnum),
    /// A struct or union.
    Record(TagId),
    Pointer(Interned<Type>),
    Array(Interned<Array>),
    Function(Interned<Signature>),
    Block(Interned<Signature>),
    Atomic(Interned<Type>),
    Image(Image, Access),
    Pipe(Access, Interned<Type>),
    Opaque(Opaque),
}

/// A struct, union or enum, identified by the token of its first declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TagId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub element: Type,
    pub length: Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Known(u64),
    /// `[]`
    Incomplete,
    /// Given by an `external` name or a faulty expression.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Type,
    pub parameters: Box<[Type]>,
    pub variadic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Private,
    Global,
    Local,
    Constant,
    Generic,
}

impl Space {
    pub fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Global => "global",
            Self::Local => "local",
            Self::Constant => "constant",
            Self::Generic => "generic",
        }
    }

    /// Whether a pointer to `other` converts to a pointer to this space without a cast.
    pub fn contains(self, other: Self) -> bool {
        self == other || (self == Self::Generic && other != Self::Constant)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
    }
}

macro_rules! pooled {
    ($($type:ty),*) => {$(
        impl Pooled for $type {
            fn pool() -> &'static Pool<Self> {
                static POOL: Pool<$type> = Pool::new();
                &POOL
            }
        }
    )*};
}
pooled!(Type, Array, Signature);

impl Type {
    pub const UNKNOWN: Self = Self::of(Kind::Unknown);
    pub const VOID: Self = Self::of(Kind::Void);
    pub const INT: Self = Self::scalar(Scalar::Int);

    pub const fn of(kind: Kind) -> Self {
        Self { kind, qualifiers: Qualifiers::empty(), space: None, alias: None }
    }

    pub const fn scalar(scalar: Scalar) -> Self {
        Self::of(Kind::Scalar(scalar))
    }

    /// A vector, or the scalar itself for one lane.
    pub const fn vector(element: Scalar, lanes: u8) -> Self {
        if lanes == 1 { Self::scalar(element) } else { Self::of(Kind::Vector(element, lanes)) }
    }

    /// `size_t` or the like, on a device with addresses of this width.
    pub fn address_sized(alias: SizeAlias, address_bits: u64) -> Self {
        let scalar = match (alias, address_bits) {
            (SizeAlias::Size | SizeAlias::Uintptr, 32) => Scalar::UInt,
            (SizeAlias::Size | SizeAlias::Uintptr, _) => Scalar::ULong,
            (SizeAlias::Ptrdiff | SizeAlias::Intptr, 32) => Scalar::Int,
            (SizeAlias::Ptrdiff | SizeAlias::Intptr, _) => Scalar::Long,
        };
        Self { alias: Some(alias), ..Self::scalar(scalar) }
    }

    pub fn pointer_to(pointee: Self) -> Self {
        Self::of(Kind::Pointer(Interned::new(pointee)))
    }

    pub fn array_of(element: Self, length: Length) -> Self {
        Self { kind: Kind::Array(Interned::new(Array { element, length })), alias: None, ..element }
    }

    /// Adds qualifiers, and sets the address space if one is given.
    pub fn qualified(self, qualifiers: Qualifiers, space: Option<Space>) -> Self {
        let changed = Self {
            qualifiers: self.qualifiers.union(qualifiers),
            space: space.or(self.space),
            ..self
        };
        match self.kind {
            Kind::Array(array) if changed != self => {
                Self::array_of(array.element.qualified(qualifiers, space), array.length)
            }
            _ => changed,
        }
    }

    pub fn in_space(self, space: Space) -> Self {
        self.qualified(Qualifiers::empty(), Some(space))
    }

    pub fn unqualified(self) -> Self {
        Self { qualifiers: Qualifiers::empty(), space: None, ..self }
    }

    /// The type of this object's value: arrays become pointers and qualifiers go.
    pub fn decayed(self) -> Self {
        match self.kind {
            Kind::Array(array) => Self::pointer_to(array.element),
            _ => self.unqualified(),
        }
    }

    pub fn is_unknown(self) -> bool {
        self.kind == Kind::Unknown
    }

    pub fn is_const(self) -> bool {
        self.qualifiers.contains(Qualifiers::CONST)
    }

    pub fn is_volatile(self) -> bool {
        self.qualifiers.contains(Qualifiers::VOLATILE)
    }

    pub fn is_vector(self) -> bool {
        matches!(self.kind, Kind::Vector(..))
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind, Kind::Pointer(_))
    }

    pub fn is_array(self) -> bool {
        matches!(self.kind, Kind::Array(_))
    }

    /// The arithmetic type of a scalar or enum.
    pub fn arithmetic(self) -> Option<Scalar> {
        match self.kind {
            Kind::Scalar(scalar) | Kind::Enum(scalar, _) => Some(scalar),
            Kind::BuiltinEnum(_) => Some(Scalar::UInt),
            _ => None,
        }
    }

    pub fn is_integer(self) -> bool {
        self.arithmetic().is_some_and(Scalar::is_integer)
    }

    /// The element and lane count of a vector, or of a scalar as one lane.
    pub fn lanes(self) -> Option<(Scalar, u8)> {
        match self.kind {
            Kind::Vector(element, lanes) => Some((element, lanes)),
            _ => Some((self.arithmetic()?, 1)),
        }
    }

    /// What a pointer points to, or an array's element.
    pub fn pointee(self) -> Option<Self> {
        match self.kind {
            Kind::Pointer(pointee) => Some(*pointee),
            Kind::Array(array) => Some(array.element),
            _ => None,
        }
    }

    /// Of a function or block.
    pub fn signature(self) -> Option<&'static Signature> {
        match self.kind {
            Kind::Function(signature) | Kind::Block(signature) => Some(signature.get()),
            _ => None,
        }
    }

    /// The element of an array of any rank; any other type as it is.
    pub fn innermost_element(mut self) -> Self {
        while let Kind::Array(array) = self.kind {
            self = array.element;
        }
        self
    }
}
