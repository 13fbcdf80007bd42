//! Whether a limit is a number of elements, and not the last index or a radius. Only its name says.

use cllint_flow::facts::{Atom, Definitions, Key, Polynomial};
use cllint_front::syntax::ast::{BinaryOp, ExprKind};

const COUNTS: &[&str] = &[
    "n", "nb", "num", "number", "count", "cnt", "size", "sz", "len", "length", "total", "width",
    "height", "depth", "w", "h", "nx", "ny", "nz", "rows", "cols", "columns", "dim",
];

const OTHERS: &[&str] = &[
    "last",
    "max",
    "min",
    "end",
    "stop",
    "top",
    "upper",
    "high",
    "hi",
    "right",
    "bottom",
    "limit",
    "bound",
    "idx",
    "index",
    "id",
    "pos",
    "order",
    "degree",
    "radius",
    "half",
    "halo",
    "border",
    "pad",
    "minus",
    "steps",
    "intervals",
    "segments",
    "to",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Count {
    No,
    /// It is a parameter, whose name does not tell.
    Perhaps,
    Yes,
}

/// The parts of `numRows` or `num_rows`, in lower case.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in " ".chars().chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && letter.is_uppercase() {
            spaced.push('_');
        }
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced
        .split(|it: char| !it.is_alphabetic())
        .filter(|it| !it.is_empty())
        .map(Into::into)
        .collect()
}

/// A product of counts is one too.
pub(super) fn is_count(values: &Definitions<'_>, limit: &Polynomial) -> Count {
    match limit.terms() {
        [term] if term.coefficient > 0 => {
            term.factors.iter().map(|&it| of_atom(values, it)).min().unwrap_or(Count::No)
        }
        _ => Count::No,
    }
}

fn of_atom(values: &Definitions<'_>, atom: Atom) -> Count {
    let cx = values.cx;
    let source = values.source(atom.expr);
    if cx.builtin_call(source).is_some_and(|it| it.name.starts_with("get_image_")) {
        return Count::Yes;
    }
    let is_argument = match (atom.key, cx.ast[source].kind) {
        (_, ExprKind::Member { .. }) => false,
        (Key::Variable(it), _) if values.is_argument(it) && values.changes(it).is_empty() => true,
        _ => return Count::No,
    };
    let words = words(cx.token_text(cx.range(source).last));
    let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
    match (has(OTHERS), has(COUNTS) || words.iter().any(|it| it.starts_with("num"))) {
        (false, true) => Count::Yes,
        (false, false) if is_argument => Count::Perhaps,
        _ => Count::No,
    }
}

/// Whether the function knows of `count + 1` elements, or treats `count` itself apart.
pub(super) fn has_one_more(values: &Definitions<'_>, count: &Polynomial) -> bool {
    let cx = values.cx;
    let is_count = |it| values.polynomial(it) == *count;
    cx.ast.exprs.iter().any(|expr| match expr.kind {
        ExprKind::Binary(BinaryOp::Add, a, b) => {
            matches!(cx.integer(b), Some(1 | 2)) && is_count(a)
                || cx.integer(a) == Some(1) && is_count(b)
        }
        ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, a, b) => {
            cx.integer(b).is_none() && (is_count(a) || is_count(b))
        }
        ExprKind::Index(_, index) => cx.named(index).is_some() && is_count(index),
        _ => false,
    })
}
