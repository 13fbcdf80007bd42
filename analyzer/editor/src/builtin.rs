//! What an editor says about the names that OpenCL C provides.

use std::cmp::Reverse;

use cllint_base::target::Target;
use cllint_front::builtins::{self, FamilyId, NameKind, Overload, Requirement};
use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::ExprKind;
use cllint_front::types::{Kind, Type};

use crate::View;
use crate::label::Signature;
use crate::markdown::Markdown;
use crate::references::typed_exprs;

const MOST_FAMILIES_SHOWN: usize = 12;

pub(crate) fn kind_of(name: &str) -> Option<NameKind> {
    builtins::documentation(name).map(|documentation| documentation.kind)
}

/// The result that all overloads of a function share.
pub(crate) fn fixed_result(name: &str, target: &Target) -> Option<Type> {
    if let Some(ty) = name.strip_prefix("as_") {
        return builtins::type_named(ty, target);
    }
    // A few return a scalar for depth images only.
    let results = builtins::overloads(name, target).into_iter().map(|overload| overload.result);
    let mut vectors = results.filter(|result| result.is_vector());
    let first = vectors.next()?;
    vectors.all(|result| result == first).then_some(first)
}

fn with_facts(markdown: Markdown, description: &str, needs: &Requirement, link: &str) -> Markdown {
    let needs = needs.describe().map(|needs| format!("Needs {needs}.")).unwrap_or_default();
    markdown.paragraph(description).paragraph(&needs).paragraph(&format!("[Specification]({link})"))
}

/// Adds what a builtin name is for, and what it needs.
pub(crate) fn explain(markdown: Markdown, name: &str, target: &Target) -> Markdown {
    let Some(it) = builtins::documentation(name) else {
        return markdown.paragraph(&capability(name, target).unwrap_or_default());
    };
    let markdown = with_facts(markdown, it.description, &it.requirement, &it.link);
    match builtins::why_missing(name, target) {
        Some(_) => markdown.text(&format!("The target {} does not have it.", target.name)),
        None => markdown,
    }
}

/// A sentence about an extension or a feature.
pub(crate) fn capability(name: &str, target: &Target) -> Option<String> {
    let what = match name {
        _ if name.starts_with("__opencl_c_") => "An optional feature",
        _ if name.starts_with("cl_") => "An extension",
        _ => return None,
    };
    Some(format!("{what} that the target {}.", if target.has(name) { "has" } else { "lacks" }))
}

pub(crate) fn signature(family: FamilyId, name: &str) -> Signature {
    let whole = family.signature(name);
    let (head, list) = whole.split_once('(').unwrap_or((&whole, ""));
    let list = list.strip_suffix(')').filter(|list| *list != "void").unwrap_or_default();
    let documentation =
        Markdown::default().paragraph(family.description()).paragraph(&gentypes(family, name));
    Signature {
        documentation: documentation.finish(),
        ..Signature::new(head, list.split_terminator(", "))
    }
}

fn gentypes(family: FamilyId, name: &str) -> String {
    let types = family.gentypes().filter(|_| family.signature(name).contains("gentype"));
    types.map(|types| format!("`gentype` is {types}.")).unwrap_or_default()
}

fn concrete_signature(overload: &Overload, name: &str) -> String {
    let parameters = overload.parameters.iter().zip(overload.family.parameter_names());
    Signature::new(
        &overload.result.declare(name, &()),
        parameters.map(|(ty, name)| ty.declare(name, &())),
    )
    .label
}

/// How alike an argument and a parameter are.
fn likeness(argument: Type, parameter: Type) -> u32 {
    match (argument.kind, parameter.kind, argument.lanes().zip(parameter.lanes())) {
        (_, _, Some(((given, given_lanes), (wanted, wanted_lanes)))) => {
            let alike = [
                given == wanted,
                given.is_float() == wanted.is_float(),
                given.size() == wanted.size(),
            ];
            1 + 2 * u32::from(given_lanes == wanted_lanes)
                + alike.map(u32::from).iter().sum::<u32>()
        }
        (Kind::Pointer(given), Kind::Pointer(wanted), _) => {
            1 + u32::from(given.space == wanted.space)
                + if given.is_pointer() { 0 } else { likeness(*given, *wanted) }
        }
        (Kind::Image(given, _), Kind::Image(wanted, _), _) if given == wanted => 12,
        (given, wanted, _) => 6 * u32::from(given == wanted),
    }
}

impl View<'_> {
    /// For a call whose `(` follows `word`, the overload chosen and `true`, or else the nearest.
    pub(crate) fn overload_at(&self, word: usize, name: &str) -> Option<(Overload, bool)> {
        let open = self.tokens_at(self.text().range(word + 1).start).next()?;
        let cx = self.context_at(open)?;
        let (call, arguments) = typed_exprs(cx).find_map(|(id, expr)| match expr.kind {
            ExprKind::Call(callee, list) if cx.range(callee).last.next() == open => {
                Some((id, &cx.ast[list]))
            }
            _ => None,
        })?;
        if let Meaning::Builtin(index) = cx.facts(call).meaning {
            return Some((cx.model.builtin_calls[index as usize].clone(), true));
        }
        let nearest = builtins::overloads(name, cx.target).into_iter().min_by_key(|overload| {
            let pairs = arguments.iter().zip(&overload.parameters);
            let likeness: u32 =
                pairs.map(|(&given, &wanted)| likeness(cx.type_of(given).decayed(), wanted)).sum();
            (overload.parameters.len().abs_diff(arguments.len()), Reverse(likeness))
        });
        let is_judged = arguments.iter().all(|&argument| !cx.type_of(argument).is_unknown());
        nearest.filter(|_| is_judged).map(|nearest| (nearest, false))
    }

    pub(crate) fn describe_builtin(&self, word: usize) -> Option<Markdown> {
        let (name, target) = (self.text().spelling(word), self.unit.target);
        let code = match kind_of(name) {
            Some(NameKind::Function) => return Some(self.describe_function(word)),
            Some(NameKind::Constant) => {
                builtins::constant_named(name, target).map(|(_, value)| format!("{name} = {value}"))
            }
            Some(_) => None,
            None => capability(name, target).map(|_| None)?,
        };
        let size = builtins::type_named(name, target)
            .filter(|ty| ty.is_vector())
            .and_then(|ty| ty.layout(&()));
        let markdown = Markdown::default().code(code.as_deref().unwrap_or(name));
        Some(explain(markdown.paragraph(&super::hover::size(size)), name, target))
    }

    fn describe_function(&self, word: usize) -> Markdown {
        let (name, target) = (self.text().spelling(word), self.unit.target);
        let has_overloads = builtins::special(name, target).is_none();
        let Some((overload, is_chosen)) = self.overload_at(word, name).filter(|_| has_overloads)
        else {
            let families = builtins::families(name, target);
            let mut lines: Vec<_> =
                families.iter().take(MOST_FAMILIES_SHOWN).map(|it| it.signature(name)).collect();
            lines.extend(
                (families.len() > lines.len())
                    .then(|| format!("// and {} more", families.len() - lines.len())),
            );
            lines.extend(lines.is_empty().then(|| name.to_owned()));
            return explain(Markdown::default().code(&lines.join("\n")), name, target);
        };
        let family = overload.family;
        let (concrete, general) = (concrete_signature(&overload, name), family.signature(name));
        let verdict = if is_chosen { "" } else { "No overload fits this call. The nearest is:" };
        let markdown = Markdown::default().paragraph(verdict).code(&concrete);
        let mut description = family.description().to_owned();
        if general.contains("gentype") {
            description += &format!("\n\nIn general it is `{general}`. {}", gentypes(family, name));
        }
        with_facts(markdown, &description, &overload.full_requirement(), &family.link())
    }
}
