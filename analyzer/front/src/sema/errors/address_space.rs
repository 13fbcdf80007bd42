//! Pointers and variables in the wrong address space.

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::ADDRESS_SPACE;
use cllint_base::token::{TokenId, TokenRange};

use super::advice::names_space;
use super::type_mismatch;
use crate::sema::{Checker, Conversion, Declared, Destination};
use crate::syntax::ast::{ExprId, Name};
use crate::types::{Space, Type};

fn space_of(pointer: Type) -> &'static str {
    pointer.pointee().and_then(|pointee| pointee.space).unwrap_or(Space::Private).name()
}

/// Writes `space` in front of a pointer type that names none.
fn add_space(cx: &Checker<'_>, written: TokenRange, space: &str, what: &str) -> Option<Suggestion> {
    let has_one_level =
        written.iter().filter(|&it| matches!(cx.token_text(it), "*" | "[")).count() == 1;
    let fix = Suggestion::new(Safety::Unsafe, format!("add `{space}` to {what}"));
    (has_one_level && !names_space(cx, written))
        .then(|| fix.insert_before(written.first, format!("{space} ")))
}

/// From the start of a declaration to `name`, if that is its first declarator.
fn declaration_up_to(cx: &Checker<'_>, name: TokenId) -> Option<TokenRange> {
    let is_part = |text: &str| {
        text == "*" || text.starts_with(|first: char| first.is_alphabetic() || first == '_')
    };
    let before = (0..name.0).rev().map(TokenId).find(|&token| !is_part(cx.token_text(token)))?;
    (cx.token_text(before) != ",").then(|| TokenRange { first: before.next(), last: name })
}

pub fn conversion(cx: &Checker<'_>, conversion: Conversion) -> Diagnostic {
    let (given, wanted) = (space_of(conversion.from), space_of(conversion.to));
    let error = type_mismatch::describe(cx, &ADDRESS_SPACE, conversion);
    let fix = match conversion.destination {
        Destination::Variable(name) => declaration_up_to(cx, name.token)
            .and_then(|written| add_space(cx, written, given, "the declaration")),
        Destination::Argument(.., Some(parameter)) => {
            add_space(cx, parameter, given, "the parameter")
        }
        _ => None,
    };
    let note = match (given, wanted) {
        _ if given == wanted => "the inner pointers point to different address spaces".to_owned(),
        ("generic", _) => {
            format!("a `generic` pointer becomes a `{wanted}` one only by a cast or `to_{wanted}`")
        }
        _ if fix.is_some() => {
            format!("with no address space written, the pointer is to `{wanted}` memory")
        }
        _ => format!("`{given}` memory is not `{wanted}` memory, and no cast makes it so"),
    };
    error.note(note).fix(fix)
}

pub fn cast(cx: &Checker<'_>, cast: ExprId, operand: ExprId, to: Type) -> Diagnostic {
    let (given, wanted, text) = (space_of(cx.value_type(operand)), space_of(to), cx.quote(operand));
    let written =
        TokenRange { first: cx.range(cast).first.next(), last: cx.range(operand).first.previous() };
    ADDRESS_SPACE
        .at(
            cx.range(cast),
            format!(
                "cannot cast `{text}`, a pointer to `{given}` memory, to one to `{wanted}` memory"
            ),
        )
        .fix(add_space(cx, written, given, "the cast"))
}

pub fn disjoint(cx: &Checker<'_>, left: ExprId, right: ExprId) -> Diagnostic {
    let side =
        |expr| format!("`{}` points to `{}` memory", cx.quote(expr), space_of(cx.value_type(expr)));
    ADDRESS_SPACE.at(
        cx.operator_after(left),
        format!("{} and {}, which do not overlap", side(left), side(right)),
    )
}

pub(crate) fn constant_write(cx: &Checker<'_>, target: ExprId) -> Diagnostic {
    let message = format!("cannot assign to `{}`, which is in `constant` memory", cx.quote(target));
    cx.with_declaration(ADDRESS_SPACE.at(cx.range(target), message), target)
}

pub fn parameter(cx: &Checker<'_>, declared: &Declared, space: Space) -> Diagnostic {
    let message =
        format!("{} is passed by value, so it cannot be `{}`", cx.subject(declared), space.name());
    ADDRESS_SPACE.at(declared.place, message).help("make it a pointer, or remove the address space")
}

pub fn sampler(cx: &Checker<'_>, declared: &Declared) -> Diagnostic {
    let message = format!(
        "sampler {} must be `constant` or `const`, in no other address space",
        cx.subject(declared)
    );
    ADDRESS_SPACE.at(declared.place, message)
}

/// At program scope, `static` or `extern`.
pub(crate) fn static_variable(cx: &Checker<'_>, declared: &Declared, ty: Type) -> Diagnostic {
    let allowed =
        if cx.dialect.has_global_variables { "`global` or `constant`" } else { "`constant`" };
    let message =
        format!("{} outlives any function call, so it must be {allowed}", cx.subject(declared));
    let error = ADDRESS_SPACE.at(declared.place, message);
    match (declared.specified.const_token, declared.specified.space) {
        (Some(token), None) if !ty.innermost_element().is_pointer() => {
            let fix = Suggestion::new(Safety::Unsafe, "write `constant` in place of `const`");
            error.note("`const` is not an address space").fix(fix.replace(token, "constant"))
        }
        _ if ty.innermost_element().is_pointer() => {
            error.help("a pointer's own address space stands after the `*`")
        }
        _ if cx.dialect.has_global_variables => error,
        _ => {
            error.help("pass changing data in a buffer; `global` variables came with OpenCL C 2.0")
        }
    }
}

pub(crate) fn automatic_variable(
    cx: &Checker<'_>,
    declared: &Declared,
    space: Space,
) -> Diagnostic {
    let (subject, space) = (cx.subject(declared), space.name());
    ADDRESS_SPACE
        .at(
            declared.place,
            format!("{subject} is a variable in a function, so it cannot be `{space}`"),
        )
        .help("only what a pointer points to can be")
}

pub(crate) fn outside_kernel(cx: &Checker<'_>, declared: &Declared, space: Space) -> Diagnostic {
    let message = format!(
        "{} is `{}`, which only a kernel's variables can be",
        cx.subject(declared),
        space.name()
    );
    ADDRESS_SPACE.at(declared.place, message).help(match space {
        Space::Local => "declare it in the kernel, and pass a `local` pointer",
        _ => "move it to program scope, or make it `const`",
    })
}

pub(crate) fn in_nested_block(cx: &Checker<'_>, declared: &Declared, space: Space) -> Diagnostic {
    let message = format!(
        "{} is `{}`, so it cannot be declared in a nested block",
        cx.subject(declared),
        space.name()
    );
    ADDRESS_SPACE.at(declared.place, message).help("move it to the outermost block of the kernel")
}

pub(crate) fn runtime_initializer(cx: &Checker<'_>, name: Name, part: ExprId) -> Diagnostic {
    let (name, text) = (cx.text(name.symbol), cx.quote(part));
    ADDRESS_SPACE.at(
        cx.range(part),
        format!(
            "`{name}` is initialized when the program is built, but `{text}` is not a constant"
        ),
    )
}
