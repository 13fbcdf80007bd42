//! What to say about the word under the pointer.

use std::ops::Range;

use cllint_base::token::TokenId;
use cllint_front::sema::model::{Constant, Decl, DeclKind, Entity, Meaning};
use cllint_front::syntax::ast::{ExprKind, Storage};
use cllint_front::types::{
    Kind, Layout, Opaque, Scalar, Tag, TagId, TagKind, Type, TypeEnvironment,
};
use cllint_front::unit::Context;

use crate::markdown::Markdown;
use crate::references::{Reference, named_exprs};
use crate::{View, builtin, qualifiers, uniformity};

const MOST_FIELDS: usize = 64;

#[derive(Clone, Debug)]
pub struct Hover {
    pub range: Range<u32>,
    pub markdown: String,
}

impl View<'_> {
    pub fn hover(&self, offset: u32) -> Option<Hover> {
        let text = self.text();
        let Some(word) = text.word_at(offset) else { return self.hover_on_operator(offset) };
        let range = text.range(word);
        let mut tokens = self.tokens_at(range.start);
        let markdown = match tokens.next().and_then(|token| self.describe_token(token)) {
            Some(markdown) => markdown,
            None => self.describe_word(word)?,
        };
        let access = self.tokens_at(range.start).next().and_then(|it| self.describe_access(it));
        let markdown = markdown.paragraph(&access.unwrap_or_default().finish());
        Some(Hover { range, markdown: markdown.finish() })
    }

    /// The brackets of `a[i]` and the star of `*p` stand for the access.
    fn hover_on_operator(&self, offset: u32) -> Option<Hover> {
        let token = self.tokens_at(offset).next()?;
        let markdown = self.describe_access(token)?.finish();
        Some(Hover { range: offset..offset + 1, markdown })
    }

    fn describe_token(&self, token: TokenId) -> Option<Markdown> {
        if let Some(reference) = self.reference_at(token) {
            let uniformity = uniformity::describe(&reference).unwrap_or_default();
            return Some(self.describe_reference(&reference)?.paragraph(&uniformity));
        }
        let cx = self.context_at(token)?;
        let (_, expr) = named_exprs(cx).find(|&(name, _)| name == token)?;
        match (cx.ast[expr].kind, cx.facts(expr).meaning) {
            (ExprKind::Member { base, .. }, Meaning::Swizzle(_)) => {
                let declaration = cx.type_of(expr).unqualified().declare(cx.token_text(token), &cx);
                let vector = cx.show(cx.type_of(base).unqualified());
                Some(
                    Markdown::default()
                        .code(&declaration)
                        .paragraph(&format!("Components of `{vector}`.")),
                )
            }
            _ => None,
        }
    }

    /// For a word that names nothing in the typed tree.
    fn describe_word(&self, word: usize) -> Option<Markdown> {
        let text = self.text();
        let (name, start) = (text.spelling(word), text.range(word).start);
        if text.parameter_of_macro(word).is_some() {
            return Some(Markdown::default().code(name).paragraph("A parameter of this macro."));
        }
        if text.is_directive_syntax(word) {
            return builtin::capability(name, self.unit.target)
                .map(|it| Markdown::default().code(name).paragraph(&it));
        }
        if let Some(id) = self.macro_named(name, start) {
            return Some(self.describe_macro(id, word));
        }
        let scope = self.scope(start);
        if text.follows_member_operator(word) {
            let ty = self.operand_type(&scope, word)?.unqualified();
            return Some(Markdown::default().code(&ty.declare(name, scope.environment())));
        }
        match scope.find(name) {
            Some(decl) => Some(self.describe_decl(decl, scope.environment())),
            None => qualifiers::describe(name).or_else(|| self.describe_builtin(word)),
        }
    }

    fn describe_reference(&self, reference: &Reference<'_>) -> Option<Markdown> {
        let cx = reference.cx;
        let name = cx.token_text(reference.token);
        Some(match reference.entity {
            Entity::Decl(id) => self.describe_decl(cx.decl(id), &cx),
            Entity::Tag(id) => {
                let tag = cx.tag(id)?;
                let comment = tag.completed_at.and_then(|brace| self.comment_at(brace));
                self.describe_tag(tag, name, &cx).text(&comment.unwrap_or_default())
            }
            Entity::Field(record, index) => self.describe_field(cx, record, usize::from(index))?,
            Entity::Label(_) => Markdown::default().code(&format!("{name}:")).paragraph("A label."),
        })
    }

    fn describe_decl(&self, decl: &Decl, environment: &dyn TypeEnvironment) -> Markdown {
        let name = self.unit.text(decl.name.symbol);
        let record = if let Kind::Record(id) = decl.ty.kind { environment.tag(id) } else { None };
        let markdown = match (&decl.kind, record) {
            (DeclKind::Typedef, Some(tag)) => {
                let own = tag
                    .name
                    .filter(|_| !tag.is_anonymous)
                    .map_or("", |own| self.unit.text(own.symbol));
                let definition = self.tag_definition(tag, own, environment);
                Markdown::default()
                    .code(&format!("typedef {definition} {name}"))
                    .paragraph(&size(tag.layout))
            }
            (DeclKind::Typedef, _) => Markdown::default()
                .code(&format!("typedef {}", decl.ty.declare(name, environment)))
                .paragraph(&size(decl.ty.layout(environment))),
            (DeclKind::Function(_), _) => {
                let signature = self.signature_of(decl, environment);
                Markdown::default()
                    .code(&signature.map_or_else(|| name.to_owned(), |found| found.label))
            }
            _ => self.describe_object(decl, environment),
        };
        markdown.text(&self.decl_comment(decl).unwrap_or_default())
    }

    fn describe_object(&self, decl: &Decl, environment: &dyn TypeEnvironment) -> Markdown {
        let storage = match decl.storage {
            Some(Storage::Static) => "static ",
            Some(Storage::Extern) => "extern ",
            _ => "",
        };
        let declaration = self.declare(decl.ty, Some(decl.name), environment);
        let value = decl.constant.map(|value| format!(" = {}", show_constant(value, decl.ty)));
        let role = match decl.kind {
            DeclKind::Enumerator => "An enumerator",
            DeclKind::Parameter(_) => "A parameter",
            _ => "A variable",
        };
        let memory = match (decl.ty.kind, decl.ty.space) {
            (Kind::Pointer(pointee), _) => pointee.space.map(|space| ("that points to", space)),
            (Kind::Image(..) | Kind::Opaque(_) | Kind::Pipe(..), _) => None,
            (_, space) => space.map(|space| ("in", space)),
        };
        let memory = memory.map(|(link, space)| format!(" {link} `{}` memory", space.name()));
        let is_aggregate = matches!(decl.ty.kind, Kind::Array(_) | Kind::Record(_));
        let size = size(decl.ty.layout(environment).filter(|_| is_aggregate));
        let plain = self.with_typedef(decl.name.token, false).filter(|_| !decl.ty.is_unknown());
        let plain = plain.map(|_| format!("Its type is `{}`.", decl.ty.show(environment)));
        Markdown::default()
            .code(&format!("{storage}{declaration}{}", value.unwrap_or_default()))
            .paragraph(format!("{role}{}. {size}", memory.unwrap_or_default()).trim_end())
            .paragraph(&plain.unwrap_or_default())
    }

    fn describe_field(&self, cx: Context<'_>, record: TagId, index: usize) -> Option<Markdown> {
        let tag = cx.tag(record)?;
        let field = tag.fields.get(index)?;
        let name = field.name?;
        let offset =
            tag.layout.map(|_| format!(", at offset {}", field.offset)).unwrap_or_default();
        let owner = cx.show(Type::of(Kind::Record(record)));
        let facts = format!("A member of `{owner}`{offset}. {}", size(cx.layout(field.ty)));
        let markdown = Markdown::default().code(&self.declare(field.ty, Some(name), &cx));
        Some(
            markdown
                .paragraph(facts.trim_end())
                .text(&self.comment_at(name.token).unwrap_or_default()),
        )
    }

    fn describe_tag(&self, tag: &Tag, name: &str, environment: &dyn TypeEnvironment) -> Markdown {
        Markdown::default()
            .code(&self.tag_definition(tag, name, environment))
            .paragraph(&size(tag.layout))
    }

    /// The specifier, with each member's offset in a comment.
    fn tag_definition(&self, tag: &Tag, name: &str, environment: &dyn TypeEnvironment) -> String {
        let keyword = match tag.kind {
            TagKind::Struct => "struct",
            TagKind::Union => "union",
            TagKind::Enum => "enum",
        };
        let mut text = format!("{keyword} {name}").trim_end().to_owned();
        if tag.fields.is_empty() {
            return text;
        }
        let members = tag
            .fields
            .iter()
            .take(MOST_FIELDS)
            .map(|field| (self.declare(field.ty, field.name, environment) + ";", field.offset));
        let members: Vec<_> = members.collect();
        let width = members.iter().map(|(member, _)| member.len()).max().unwrap_or(0);
        text += " {\n";
        for (member, offset) in members {
            text += &match tag.layout {
                Some(_) => format!("    {member:width$} // offset {offset}\n"),
                None => format!("    {member}\n"),
            };
        }
        text + if tag.fields.len() > MOST_FIELDS { "    ...\n}" } else { "}" }
    }
}

pub(crate) fn size(layout: Option<Layout>) -> String {
    layout.map_or_else(String::new, |Layout { size, align }| {
        format!("Size: {size} byte{}, aligned to {align}.", if size == 1 { "" } else { "s" })
    })
}

pub(crate) fn show_constant(constant: Constant, ty: Type) -> String {
    match constant {
        Constant::Int(bits) if ty.kind == Kind::Opaque(Opaque::Sampler) => sampler_flags(bits),
        Constant::Int(value)
            if ty.arithmetic().is_some_and(Scalar::is_unsigned) && value as u64 > 255 =>
        {
            format!("{0} /* {0:#x} */", value as u64)
        }
        Constant::Int(value) => value.to_string(),
        Constant::Float(value) if ty.arithmetic() == Some(Scalar::Float) => {
            format!("{:?}f", value as f32)
        }
        Constant::Float(value) => format!("{value:?}"),
    }
}

/// The names of a sampler's settings, or the number if they do not make it up.
fn sampler_flags(bits: i64) -> String {
    const ADDRESSING: [&str; 5] = ["NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"];
    let normalized = if bits & 1 == 0 { "FALSE" } else { "TRUE" };
    let filter = match bits >> 4 {
        0 => "",
        1 => " | CLK_FILTER_NEAREST",
        2 => " | CLK_FILTER_LINEAR",
        _ => return bits.to_string(),
    };
    match ADDRESSING.get((bits >> 1 & 7) as usize) {
        Some(mode) => format!("CLK_NORMALIZED_COORDS_{normalized} | CLK_ADDRESS_{mode}{filter}"),
        None => bits.to_string(),
    }
}
