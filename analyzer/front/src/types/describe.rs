//! What a type is called.

use cllint_base::symbol::Symbols;

use super::{Kind, Length, Qualifiers, Signature, Space, Tag, TagId, Type};

/// Where structs, unions and enums are looked up, and how wide a pointer is.
pub trait TypeEnvironment {
    fn tag(&self, id: TagId) -> Option<&Tag>;
    fn symbols(&self) -> Option<&Symbols>;
    fn address_bits(&self) -> u64;
}

/// For the language's own types, which refer to no program.
impl TypeEnvironment for () {
    fn tag(&self, _: TagId) -> Option<&Tag> {
        None
    }

    fn symbols(&self) -> Option<&Symbols> {
        None
    }

    fn address_bits(&self) -> u64 {
        64
    }
}

impl Type {
    /// The type as a cast would spell it.
    pub fn show(self, environment: &dyn TypeEnvironment) -> String {
        self.declare("", environment)
    }

    /// The type in backticks, after "a" or "an". `uint` starts with the sound of "you".
    pub fn with_article(self, environment: &dyn TypeEnvironment) -> String {
        let name = self.show(environment);
        let is_vowel = name.starts_with(['a', 'e', 'i', 'o']) || name.starts_with("uns");
        format!("{} `{name}`", if is_vowel { "an" } else { "a" })
    }

    /// A declaration of `name` with this type. An object's own `private` goes without saying.
    pub fn declare(self, name: &str, environment: &dyn TypeEnvironment) -> String {
        let mut declarator = name.to_owned();
        let mut ty = self;
        let mut is_pointee = false;
        loop {
            ty = match ty.kind {
                Kind::Pointer(pointee) => {
                    declarator = format!("*{}{declarator}", ty.prefix(is_pointee));
                    if matches!(pointee.kind, Kind::Array(_) | Kind::Function(_)) {
                        declarator = format!("({})", declarator.trim_end());
                    }
                    is_pointee = true;
                    *pointee
                }
                Kind::Array(array) => {
                    match array.length {
                        Length::Known(length) => declarator += &format!("[{length}]"),
                        _ => declarator += "[]",
                    }
                    array.element
                }
                Kind::Function(signature) => {
                    declarator += &parameter_list(&signature, environment);
                    signature.result
                }
                Kind::Block(signature) => {
                    declarator =
                        format!("(^{declarator}){}", parameter_list(&signature, environment));
                    signature.result
                }
                _ => {
                    let base = ty.base_name(environment);
                    let gap = if declarator.starts_with('[') { "" } else { " " };
                    let whole = format!("{}{base}{gap}{declarator}", ty.prefix(is_pointee));
                    return whole.trim_end().to_owned();
                }
            };
        }
    }

    fn prefix(self, is_pointee: bool) -> String {
        let space =
            self.space.filter(|&space| is_pointee || space != Space::Private).map(Space::name);
        let qualifiers = [
            (Qualifiers::CONST, "const"),
            (Qualifiers::VOLATILE, "volatile"),
            (Qualifiers::RESTRICT, "restrict"),
        ];
        let written = qualifiers.into_iter().filter(|&(one, _)| self.qualifiers.contains(one));
        space
            .into_iter()
            .chain(written.map(|(_, word)| word))
            .flat_map(|word| [word, " "])
            .collect()
    }

    fn base_name(self, environment: &dyn TypeEnvironment) -> String {
        if let Some(alias) = self.alias {
            return alias.name().to_owned();
        }
        match self.kind {
            Kind::Void => "void".to_owned(),
            Kind::Scalar(scalar) => scalar.name().to_owned(),
            Kind::Vector(element, lanes) => format!("{}{lanes}", element.name()),
            Kind::Enum(_, id) | Kind::Record(id) => tag_name(id, environment).unwrap_or_default(),
            Kind::BuiltinEnum(which) => which.name().to_owned(),
            Kind::Atomic(inner) => format!("atomic_{}", inner.base_name(environment)),
            Kind::Image(image, access) => format!("{} {}", access.name(), image.name()),
            Kind::Pipe(access, packet) => {
                format!("{} pipe {}", access.name(), packet.show(environment))
            }
            Kind::Opaque(opaque) => opaque.name().to_owned(),
            _ => "unknown".to_owned(),
        }
    }
}

fn parameter_list(signature: &Signature, environment: &dyn TypeEnvironment) -> String {
    let mut parts: Vec<_> = signature.parameters.iter().map(|ty| ty.show(environment)).collect();
    if signature.variadic {
        parts.push("...".to_owned());
    }
    if parts.is_empty() { "(void)".to_owned() } else { format!("({})", parts.join(", ")) }
}

fn tag_name(id: TagId, environment: &dyn TypeEnvironment) -> Option<String> {
    let tag = environment.tag(id)?;
    let keyword = tag.kind.keyword();
    Some(match tag.name {
        Some(name) if tag.is_anonymous => environment.symbols()?.text(name.symbol).to_owned(),
        Some(name) => format!("{keyword} {}", environment.symbols()?.text(name.symbol)),
        None => format!("{keyword} {{...}}"),
    })
}
