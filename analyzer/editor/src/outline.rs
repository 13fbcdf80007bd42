//! What a file declares at program scope.

use std::ops::Range;

use cllint_base::token::{TokenId, TokenRange};
use cllint_front::sema::model::{DeclId, Entity, Role};
use cllint_front::syntax::ast::{Root, SpecifierKind};
use cllint_front::types::TypeEnvironment;
use cllint_front::unit::Context;
use rustc_hash::FxHashMap;

use crate::cover::Cover;
use crate::references::{Reference, references_in};
use crate::{Kind, View};

/// Generated code can nest records without end, and editors cannot show that.
const DEEPEST: usize = 16;

#[derive(Clone, Debug)]
pub struct Outline {
    pub name: String,
    pub kind: Kind,
    /// The type, or a macro's parameters.
    pub detail: String,
    pub range: Range<u32>,
    pub name_range: Range<u32>,
    /// Members or enumerators.
    pub children: Vec<Outline>,
}

impl View<'_> {
    /// In the file's order.
    pub fn outline(&self) -> Vec<Outline> {
        let mut entries = self.macro_outline();
        for cx in self.unit.contexts().filter(|cx| self.range(cx.item.range).is_some()) {
            let mut declared: Vec<_> = references_in(cx).filter(is_listed).collect();
            declared.sort_by_key(|reference| reference.token);
            let tags = tag_ranges(cx);
            let mut own: Vec<_> =
                declared.iter().filter_map(|one| self.entry(one, &tags)).collect();
            // A typedef's name follows the members that belong under it.
            own.sort_by_key(|entry| (entry.range.start, std::cmp::Reverse(entry.range.end)));
            let mut tree = Vec::new();
            own.into_iter().for_each(|entry| insert(&mut tree, entry, DEEPEST));
            entries.extend(tree);
        }
        entries.sort_by_key(|entry| entry.range.start);
        entries
    }

    fn entry(&self, reference: &Reference<'_>, tags: &TagRanges) -> Option<Outline> {
        let Reference { cx, token, .. } = *reference;
        let (ty, tokens) = match reference.entity {
            Entity::Decl(_) if reference.kind() == Kind::Enumerator => (None, token.into()),
            Entity::Decl(id) => (Some(cx.decl(id).ty), cx.item.range),
            Entity::Field(record, index) => {
                (Some(cx.tag(record)?.fields.get(usize::from(index))?.ty), token.into())
            }
            _ => (None, *tags.get(&token)?),
        };
        let name = self.name_span(token);
        let range = self.range(tokens).filter(|_| name.file == self.id)?;
        let spelling = cx.token_text(token);
        Some(Outline {
            name: spelling.to_owned(),
            kind: reference.kind(),
            detail: ty.map(|ty| cx.show(ty)).filter(|shown| shown != spelling).unwrap_or_default(),
            range: range.start.min(name.start)..range.end.max(name.end),
            name_range: name.start..name.end,
            children: Vec::new(),
        })
    }

    fn macro_outline(&self) -> Vec<Outline> {
        let (text, inactive) = (self.text(), Cover::from_iter(self.inactive()));
        let defines = text.directives.iter().filter(|directive| {
            text.directive_name(directive) == "define"
                && directive.lexemes.len() > 2
                && !inactive.contains(&directive.range.start)
        });
        defines
            .map(|directive| Outline {
                name: text.spelling(directive.lexemes.start + 2).to_owned(),
                kind: Kind::Macro,
                detail: text.macro_parameters(directive).map_or_else(String::new, |list| {
                    text.slice(text.range(list.start).start..text.range(list.end - 1).end)
                        .to_owned()
                }),
                range: directive.range.clone(),
                name_range: text.range(directive.lexemes.start + 2),
                children: Vec::new(),
            })
            .collect()
    }
}

fn is_listed(reference: &Reference<'_>) -> bool {
    let is_in_body = match reference.cx.item.root {
        Root::Function { braces, .. } => braces.contains(reference.token),
        Root::Statement(_) => false,
    };
    let is_local = matches!(reference.entity, Entity::Decl(DeclId::Local(_)) | Entity::Label(_));
    reference.role != Role::Use && !is_in_body && !is_local
}

/// Each struct, union or enum specifier, by its name's token.
type TagRanges = FxHashMap<TokenId, TokenRange>;

fn tag_ranges(cx: Context<'_>) -> TagRanges {
    let specifiers = cx.ast.declarations.iter().flat_map(|declaration| &declaration.specifiers);
    let tags = specifiers.filter_map(|specifier| match &specifier.kind {
        SpecifierKind::Record(record) => Some((record.name?.token, record.range)),
        SpecifierKind::Enum(enumeration) => Some((enumeration.name?.token, enumeration.range)),
        _ => None,
    });
    tags.collect()
}

/// Puts a member or an enumerator under the innermost entry that spans it.
fn insert(siblings: &mut Vec<Outline>, entry: Outline, depth: usize) {
    let is_member =
        matches!(entry.kind, Kind::Field | Kind::Enumerator | Kind::Record | Kind::Enum);
    let parent = siblings.last_mut().filter(|parent| {
        matches!(parent.kind, Kind::Record | Kind::Enum | Kind::Type | Kind::Variable)
            && parent.range.start <= entry.range.start
            && entry.range.end <= parent.range.end
    });
    match parent {
        Some(parent) if is_member && depth > 0 => insert(&mut parent.children, entry, depth - 1),
        _ => siblings.push(entry),
    }
}

/// How well a search matches a name, the best being 0. Its letters must occur in order, in any case.
pub fn match_rank(query: &str, name: &str) -> Option<u8> {
    let mut letters = name.bytes();
    if !query.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted))) {
        return None;
    }
    let (query, name) = (query.to_ascii_lowercase(), name.to_ascii_lowercase());
    let degrees = [name == query, name.starts_with(&query), name.contains(&query), true];
    (0..).zip(degrees).find_map(|(rank, holds)| holds.then_some(rank))
}
