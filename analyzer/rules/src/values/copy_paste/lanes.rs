//! A vector whose first lane is read in the place of its second, which nothing reads.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::COPY_PASTE;
use cllint_base::token::{TokenId, TokenRange};
use cllint_flow::facts::Definitions;
use cllint_front::sema::model::{DeclId, Meaning};
use cllint_front::syntax::ast::{ExprId, ExprKind};
use cllint_front::unit::Context;

use super::series::have_same_shape;
use super::steps::Series;
use crate::queries::Queries;

/// The variable that a swizzle is of, and a bit for each of its lanes.
fn lanes_of(cx: &Context<'_>, part: ExprId) -> Option<(DeclId, u16)> {
    match (cx.ast[part].kind, cx.facts(part).meaning) {
        (ExprKind::Member { base, .. }, Meaning::Swizzle(lanes)) => Some((cx.named(base)?, lanes)),
        _ => None,
    }
}

fn report(values: &Definitions<'_>, repeated: ExprId) -> Option<Diagnostic> {
    let cx = values.cx;
    let (vector @ DeclId::Local(_), 1) = lanes_of(cx, repeated)? else { return None };
    let may_read_second = cx.mentions(vector).any(|name| match values.holder(name) {
        Some(holder) if cx.changed_by(cx.ast[holder].kind) == Some(name) => values.is_lent(vector),
        holder => holder.and_then(|it| lanes_of(cx, it)).is_none_or(|it| it.1 & 2 != 0),
    });
    let (text, name) = (cx.quoted(repeated), cx.text(cx.decl(vector).name.symbol));
    let message = format!("`{text}` is repeated here, and nothing reads the next lane of `{name}`");
    (!may_read_second && cx.is_written(repeated))
        .then(|| COPY_PASTE.at(cx.range(repeated), message))
}

/// `(float4)(table[p.x], table[p.x], table[p.x], p.w)`
pub(super) fn one_for_all(values: &Definitions<'_>, parts: &[ExprId]) -> Option<Diagnostic> {
    let cx = values.cx;
    let &[first, second, .., last] = parts else { return None };
    // A bare lane costs nothing to repeat, and spreads a grey value.
    if !cx.are_alike(first, second) || lanes_of(cx, cx.ast.without_parens(first)).is_some() {
        return None;
    }
    let (repeated, (vector, _)) =
        cx.parts_of(second).find_map(|it| Some((it, lanes_of(cx, it)?)))?;
    let own_lane = Some((vector, 1 << (parts.len() - 1).min(15)));
    let own = cx.parts_of(last).find(|&it| lanes_of(cx, it) == own_lane)?;
    Some(report(values, repeated)?.related(cx.range(own), "this takes its own lane"))
}

/// `dx = p.x - q.x; dy = p.y - q.x;`, where `q` has two lanes.
pub(super) fn first_for_second(
    values: &Definitions<'_>,
    first: TokenRange,
    second: TokenRange,
) -> Option<Diagnostic> {
    let cx = values.cx;
    let is_lane =
        |token: &TokenId| cx.token_text(*token) == "x" && cx.token_text(token.previous()) == ".";
    let stale =
        Some(second).filter(|_| have_same_shape(cx, first, second))?.iter().find(is_lane)?;
    let pairs = first.iter().zip(second.iter()).map(|(a, b)| (cx.token_text(a), cx.token_text(b)));
    let changes = Vec::from_iter(pairs.filter(|(a, b)| a != b));
    if !changes.contains(&("x", "y"))
        || !changes.iter().all(|(a, b)| Series::through(a, b, 1).is_some())
    {
        return None;
    }
    let repeated = cx.ast.exprs.indices().find(|&it| cx.range(it).last == stale)?;
    lanes_of(cx, repeated).filter(|it| cx.part_count(cx.decl(it.0).ty) == Some(2))?;
    Some(report(values, repeated)?.related(first, "the other lanes are advanced from here"))
}
