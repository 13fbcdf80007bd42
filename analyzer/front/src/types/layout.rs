//! Sizes and alignments.

use super::{Kind, Length, Opaque, Type, TypeEnvironment};

/// A work dimension and three arrays of three `size_t`, each in a word of the address size.
const NDRANGE_WORDS: u64 = 10;

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

impl Type {
    /// `None` for an incomplete or unknown type.
    pub fn layout(self, environment: &dyn TypeEnvironment) -> Option<Layout> {
        let natural = |size: u64| Some(Layout { size, align: size });
        let pointer_size = || environment.address_bits() / 8;
        match self.kind {
            Kind::Unknown | Kind::Void | Kind::Function(_) => None,
            Kind::Scalar(_) | Kind::Enum(..) | Kind::BuiltinEnum(_) | Kind::Vector(..) => {
                let (element, lanes) = self.lanes()?;
                natural(u64::from(element.size()) * u64::from(lanes).next_power_of_two())
            }
            Kind::Record(id) => environment.tag(id)?.layout,
            Kind::Array(array) => {
                let Length::Known(length) = array.length else { return None };
                let element = array.element.layout(environment)?;
                Some(Layout { size: element.size.checked_mul(length)?, ..element })
            }
            Kind::Atomic(inner) => inner.layout(environment),
            Kind::Opaque(Opaque::NdRange) => {
                Some(Layout { size: NDRANGE_WORDS * pointer_size(), align: pointer_size() })
            }
            Kind::Pointer(_)
            | Kind::Block(_)
            | Kind::Image(..)
            | Kind::Pipe(..)
            | Kind::Opaque(_) => natural(pointer_size()),
        }
    }
}
