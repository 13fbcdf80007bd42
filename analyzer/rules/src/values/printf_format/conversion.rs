//! The conversion specifications of a format: `%`, flags, width, precision, vector, length, letter.

use std::ops::Range;

use cllint_base::target::Version;
use cllint_front::types::{Kind, Scalar, SizeAlias, Type};

pub(super) struct Conversion<'a> {
    /// In the format.
    pub range: Range<usize>,
    flags: &'a str,
    width: &'a str,
    /// With its `.`.
    precision: &'a str,
    /// With its `v`.
    vector: &'a str,
    length: &'a str,
    /// `None` where the format ends first.
    pub letter: Option<char>,
}

/// What keeps a conversion from being defined, whatever its argument.
pub(super) struct Fault {
    pub reason: String,
    /// C or POSIX has it, or it is a vector, so clang may let it pass.
    pub may_pass: bool,
}

pub(super) fn conversions(format: &str) -> impl Iterator<Item = Conversion<'_>> {
    let mut position = 0;
    let all = std::iter::from_fn(move || {
        let conversion = Conversion::read(format, position + format[position..].find('%')?);
        position = conversion.range.end;
        Some(conversion)
    });
    all.filter(|conversion| &format[conversion.range.clone()] != "%%")
}

impl<'a> Conversion<'a> {
    fn read(format: &'a str, start: usize) -> Self {
        let mut rest = &format[start + 1..];
        let mut take = |opener: &str, characters: &str| {
            let after = rest
                .strip_prefix(opener)
                .map_or(rest, |after| after.trim_start_matches(|it| characters.contains(it)));
            let taken;
            (taken, rest) = rest.split_at(rest.len() - after.len());
            taken
        };
        let (flags, width) = (take("", "-+ #0"), take("", "0123456789*"));
        let (precision, vector) = (take(".", "0123456789*"), take("v", "0123456789"));
        let length = take("", "hlztjL");
        let letter = rest.chars().next();
        let end = format.len() - rest.len() + letter.map_or(0, char::len_utf8);
        Self { range: start..end, flags, width, precision, vector, length, letter }
    }

    fn is_one_of(&self, letters: &str) -> bool {
        self.letter.is_some_and(|letter| letters.contains(letter))
    }

    fn is_integer(&self) -> bool {
        self.is_one_of("diouxX")
    }

    fn is_float(&self) -> bool {
        self.is_one_of("fFeEgGaA")
    }

    /// Whether it is clear that it takes exactly one argument.
    pub fn takes_one_argument(&self) -> bool {
        let has_star = self.width.contains('*') || self.precision.contains('*');
        !has_star && (self.is_integer() || self.is_float() || self.is_one_of("csp"))
    }

    pub fn fault(&self, version: Version) -> Option<Fault> {
        let only_in_c = |reason: &str| Some(Fault { reason: reason.to_owned(), may_pass: true });
        let (length, is_number) = (self.length, self.is_integer() || self.is_float());
        let reason = match self.letter {
            None => "the format ends in the middle of it; write `%%` for a percent sign".to_owned(),
            Some(letter) if !is_number && !self.is_one_of("csp") => {
                format!("OpenCL C has no conversion `{letter}`")
            }
            _ if !self.takes_one_argument() => return only_in_c("OpenCL C has no `*` width"),
            _ if matches!(length, "ll" | "j" | "L") => {
                return only_in_c(&format!("the length `{length}` is reserved in OpenCL C"));
            }
            _ if matches!(length, "z" | "t") && version < Version::V3_1 => {
                return only_in_c(&format!("the length `{length}` came with OpenCL C 3.1"));
            }
            Some(letter) => self.vector_fault().or_else(|| self.combination_fault(letter))?,
        };
        let may_pass = !self.vector.is_empty() || length == "l" || self.is_one_of("$'CSmq");
        Some(Fault { reason, may_pass })
    }

    fn vector_fault(&self) -> Option<String> {
        let reason = match (self.vector, self.length) {
            ("", "hl") => "the length `hl` is only for vectors",
            ("", _) => return None,
            _ if !self.is_integer() && !self.is_float() => "only numbers can be printed as vectors",
            ("v2" | "v3" | "v4" | "v8" | "v16", "") => "a vector needs the length of its elements",
            ("v2" | "v3" | "v4" | "v8" | "v16", _) => return None,
            _ => "a vector has 2, 3, 4, 8 or 16 components",
        };
        Some(reason.to_owned())
    }

    fn combination_fault(&self, letter: char) -> Option<String> {
        let is_length_allowed = match (self.length, self.vector) {
            ("", _) => true,
            ("hh" | "h" | "hl" | "l", _) | ("z" | "t", "") if self.is_integer() => true,
            ("h" | "hl" | "l", vector) => !vector.is_empty(),
            _ => false,
        };
        let is_allowed = |flag: char| match flag {
            '#' => self.is_float() || self.is_one_of("oxX"),
            '0' => self.is_float() || self.is_integer(),
            _ => true,
        };
        let part = if !is_length_allowed {
            format!("the length `{}`", self.length)
        } else if !self.precision.is_empty() && self.is_one_of("cp") {
            "a precision".to_owned()
        } else {
            format!("the flag `{}`", self.flags.chars().find(|&flag| !is_allowed(flag))?)
        };
        Some(format!("{part} is undefined with `{letter}`"))
    }

    /// Whether a conversion with no fault takes a value of this type. The sign may differ.
    pub fn accepts(&self, ty: Type) -> bool {
        if self.is_one_of("sp") {
            let is_text = |it: Type| it.arithmetic().is_some_and(|it| it.size() == 1);
            return ty.pointee().is_some_and(|it| self.letter == Some('p') || is_text(it));
        }
        let Some((element, lanes)) = ty.lanes() else { return false };
        let is_right_size = match (self.length, lanes) {
            (_, 1) if element.is_float() => true,
            ("l" | "z" | "t", 1) => element.bits() == 64,
            (_, 1) => element.bits() <= 32,
            (length, _) => length == vector_length(element),
        };
        is_right_size && element.is_float() == self.is_float() && self.vector == vector(lanes)
    }

    /// This conversion, changed as little as it takes to print a number of type `ty`.
    pub fn suited_to(&self, ty: Type, version: Version) -> Option<String> {
        let (element, lanes) = ty.lanes().filter(|_| self.takes_one_argument())?;
        let letter = match self.letter? {
            letter if element.is_float() && self.is_float() => letter,
            letter if element.is_integer() && self.is_integer() => letter,
            _ if element.is_float() => 'f',
            _ if element.is_unsigned() => 'u',
            _ => 'd',
        };
        let length = match (ty.kind, ty.alias) {
            (Kind::Vector(..), _) => vector_length(element),
            (_, Some(SizeAlias::Size)) if version >= Version::V3_1 => "z",
            (_, Some(SizeAlias::Ptrdiff)) if version >= Version::V3_1 => "t",
            _ if element.is_integer() && element.bits() == 64 => "l",
            _ => "",
        };
        let Self { flags, width, precision, .. } = self;
        let suited = format!("%{flags}{width}{precision}{}{length}{letter}", vector(lanes));
        let reread = Conversion::read(&suited, 0);
        (reread.fault(version).is_none() && reread.accepts(ty)).then_some(suited)
    }
}

fn vector(lanes: u8) -> String {
    if lanes == 1 { String::new() } else { format!("v{lanes}") }
}

fn vector_length(element: Scalar) -> &'static str {
    match element.size() {
        1 => "hh",
        2 => "h",
        4 => "hl",
        _ => "l",
    }
}
