//! The types of a host's values, as far as a kernel's arguments depend on them.

use std::rc::Rc;

use crate::index::ClassId;
use crate::ir::{Name, PLAIN};
use crate::languages::Family;

/// The size of a pointer or a handle on a 64-bit host.
pub const WORD: u64 = 8;

#[derive(Clone, Default, PartialEq)]
pub enum Ty {
    #[default]
    Unknown,
    Number(Rc<Scalar>),
    /// A string, or a stream that writes to one.
    Text,
    /// A stream that reads a file.
    File,
    Pointer(Rc<Ty>),
    Array(Rc<Ty>, Option<u64>),
    /// An array that can grow.
    List(Rc<Ty>),
    Class(ClassId),
    Api(Api),
}

/// A number or a vector.
#[derive(PartialEq)]
pub struct Scalar {
    pub name: Name,
    pub is_float: bool,
    pub is_signed: bool,
    /// Of the whole vector. `None` where 64-bit compilers differ, as for C's `long`.
    pub size: Option<u64>,
    pub lanes: u32,
}

/// The types of OpenCL and its bindings.
#[derive(Clone, PartialEq)]
pub enum Api {
    Memory,
    Buffer,
    Image,
    Sampler,
    Program,
    Kernel,
    /// A kernel that is called as a function with parameters of these types.
    Functor(Rc<[Ty]>),
    Range,
    /// `cl::EnqueueArgs`
    Grid,
    /// A context, a device, a queue or an event.
    Other,
}

impl Ty {
    pub fn scalar(&self) -> Option<&Rc<Scalar>> {
        if let Self::Number(scalar) = self { Some(scalar) } else { None }
    }

    /// What it points to or holds.
    pub fn element(&self) -> Self {
        match self {
            Self::Pointer(inner) | Self::Array(inner, _) | Self::List(inner) => (**inner).clone(),
            _ => Self::Unknown,
        }
    }

    /// The class of the object that it is or points to.
    pub fn class(&self) -> Option<ClassId> {
        match self {
            Self::Class(class) => Some(*class),
            Self::Pointer(inner) => inner.class(),
            _ => None,
        }
    }

    /// Whether it is an array of `char`, or a pointer to one.
    pub fn is_characters(&self) -> bool {
        matches!(self, Self::Pointer(_) | Self::Array(..))
            && self.element().scalar().is_some_and(|it| it.name.ends_with("char"))
    }

    pub fn number(name: &str, family: Family) -> Self {
        Scalar::named(name, family).map_or(Self::Unknown, |it| Self::Number(Rc::new(it)))
    }

    /// A type of the language, its library or OpenCL that takes no arguments.
    pub fn built_in(path: &str, name: &str, family: Family) -> Option<Self> {
        Some(Self::Api(match name {
            "string" | "String" | "string_view" | "stringstream" | "ostringstream" | "str"
            | "istringstream" | "StringBuilder" | "StringBuffer" | "CString" | "QString" => {
                return Some(Self::Text);
            }
            "ifstream" | "fstream" | "FileReader" | "FileInputStream" | "QFile" => {
                return Some(Self::File);
            }
            "Sources" | "ArrayList" => return Some(Self::List(Rc::default())),
            "cl_mem" | "Memory" | "Pipe" => Api::Memory,
            "Buffer" | "BufferGL" => Api::Buffer,
            "cl_sampler" | "Sampler" => Api::Sampler,
            "cl_program" | "Program" => Api::Program,
            "cl_kernel" | "Kernel" => Api::Kernel,
            "program" if path != name => Api::Program,
            "kernel" if path != name => Api::Kernel,
            "buffer" if path.contains("compute") => Api::Buffer,
            "NDRange" => Api::Range,
            "EnqueueArgs" => Api::Grid,
            "cl_context" | "cl_device_id" | "cl_command_queue" | "cl_event" | "Context"
            | "Device" | "CommandQueue" | "Event" => Api::Other,
            _ if regex!(r"^Image(\dD\w*|GL)$").is_match(name.as_bytes()) => Api::Image,
            _ => return Scalar::named(name, family).map(|it| Self::Number(Rc::new(it))),
        }))
    }
}

impl Scalar {
    pub fn named(name: &str, family: Family) -> Option<Self> {
        let scalar = |is_float, is_signed, size, lanes| Self {
            name: name.into(),
            is_float,
            is_signed,
            size,
            lanes,
        };
        if name == PLAIN || name == "bool" && family == Family::Python {
            return Some(Self { name: PLAIN.into(), ..scalar(false, true, None, 1) });
        }
        // `int32_t`, `u32`, `gint32`, NumPy's `float32`.
        let sized = regex!(r"^[gq]?(u?int|[iuf]|float|complex)(8|16|32|64|128)(?:_t)?$");
        let is_vector = name.starts_with("cl_") || name.ends_with("_vector");
        if let Some(found) = sized.captures(name.as_bytes())
            && (!family.is_c()
                || name.ends_with("_t")
                || !regex!("^(u?int|float)").is_match(name.as_bytes()))
        {
            let bits: u64 = std::str::from_utf8(&found[2]).ok()?.parse().ok()?;
            let lanes = if &found[1] == b"complex" { 2 } else { 1 };
            return Some(scalar(
                matches!(found[1][0], b'f' | b'c'),
                found[1][0] != b'u',
                Some(bits / 8),
                lanes,
            ));
        }
        let bare = name.trim_start_matches("cl_").trim_end_matches("_vector");
        let word = bare.trim_end_matches(|it: char| it.is_ascii_digit());
        let lanes = match &bare[word.len()..] {
            "" => 1,
            digits @ ("2" | "3" | "4" | "8" | "16") if is_vector => digits.parse().ok()?,
            _ => return None,
        };
        let is_signed =
            !word.starts_with(['u', 'G']) && !word.starts_with("gu") && !word.contains("size");
        let core = regex!(r"^(?:(?:un)?signed ?|GL|g)?(.*?)(?: int| unsigned)?$")
            .captures(word.as_bytes())?;
        let (is_float, size) = match &core[1] {
            b"char" | b"uchar" | b"byte" => (false, Some(1)),
            b"bool" if !is_vector => (false, Some(1)),
            b"short" | b"ushort" => (false, Some(2)),
            b"half" if is_vector => (family == Family::Python, Some(2)),
            b"" if word.ends_with("signed") => (false, Some(4)),
            b"int" | b"uint" | b"bool" => (false, Some(4)),
            b"long" | b"ulong" => (false, (is_vector || family == Family::Java).then_some(8)),
            b"long long" | b"size_t" | b"ssize_t" | b"ptrdiff_t" | b"intptr_t" | b"uintptr_t"
            | b"size_type" | b"usize" | b"isize" => (false, Some(WORD)),
            b"size" if word == "gsize" => (false, Some(WORD)),
            b"float" => (true, Some(4)),
            b"double" => (true, Some(8)),
            _ => return None,
        };
        let stored = if lanes == 3 { 4 } else { u64::from(lanes) };
        Some(scalar(is_float, is_signed, size.map(|it| it * stored), lanes))
    }

    pub fn is_plain(&self) -> bool {
        &*self.name == PLAIN
    }

    pub fn holds(&self, value: i64) -> bool {
        let bits = 8 * self.size.unwrap_or(if self.is_plain() { 8 } else { 4 }).min(8) as u32;
        let (value, half) = (i128::from(value), 1i128 << (bits - 1));
        if self.is_signed { (-half..half).contains(&value) } else { (0..2 * half).contains(&value) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_those_of_every_64_bit_host() {
        let size = |name, family| Scalar::named(name, family).map(|it| (it.is_float, it.size));
        assert_eq!(size("cl_float3", Family::C), Some((true, Some(16))));
        assert_eq!(size("cl_int8", Family::C), Some((false, Some(32))));
        assert_eq!(size("int8_t", Family::C), Some((false, Some(1))));
        assert_eq!(size("unsigned long", Family::C), Some((false, None)));
        assert_eq!(size("unsigned", Family::C), Some((false, Some(4))));
        assert_eq!(size("long", Family::Java), Some((false, Some(8))));
        assert_eq!(size("float16", Family::Python), Some((true, Some(2))));
        assert_eq!(size("float16", Family::C), None);
    }
}
