//! Sizes and alignments, on a device with 64-bit addresses.

use super::{Kind, Length, Opaque, Type, TypeEnvironment};

const POINTER_SIZE: u64 = 8;
/// A work dimension, padding, and three arrays of three `size_t`.
const NDRANGE_SIZE: u64 = 80;

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub size: u64,
    pub align: u64,
}

impl Type {
    /// `None` for an incomplete or unknown type.
    pub fn layout(self, environment: &dyn TypeEnvironment) -> Option<Layout> {
        let natural = |size: u64| Some(Layout { size, align: size });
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
                Some(Layout { size: NDRANGE_SIZE, align: POINTER_SIZE })
            }
            Kind::Pointer(_)
            | Kind::Block(_)
            | Kind::Image(..)
            | Kind::Pipe(..)
            | Kind::Opaque(_) => natural(POINTER_SIZE),
        }
    }
}
