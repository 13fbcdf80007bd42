//! Rows of the same shape, in which each column that varies counts up, but for one place.
//!
//! ```text
//! sum.x += p.x;
//! sum.y += p.y;
//! sum.z += p.y;
//! ```

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::COPY_PASTE;
use cllint_base::token::{TokenId, TokenKind, TokenRange};
use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::ExprKind;
use cllint_front::types::TypeEnvironment;
use cllint_front::unit::Context;

use super::steps::Series;
use crate::queries::Queries;

/// In tokens.
const LONGEST_ROW: u32 = 100;

struct Column<'a> {
    offset: u32,
    series: Series<'a>,
}

pub(super) fn find(cx: &Context<'_>, rows: &[TokenRange], found: &mut Vec<Diagnostic>) {
    for mut run in rows.chunk_by(|&a, &b| have_same_shape(cx, a, b)) {
        while run.len() > 2 {
            let (length, slip) = follow(cx, run).unwrap_or((1, None));
            found.extend(slip);
            run = &run[length..];
        }
    }
}

pub(super) fn have_same_shape(cx: &Context<'_>, a: TokenRange, b: TokenRange) -> bool {
    let (kind, length) =
        (|id: TokenId| cx.preprocessed.tokens[id.index()].kind, a.last.0 - a.first.0);
    length == b.last.0 - b.first.0
        && length < LONGEST_ROW
        && a.iter().map(kind).eq(b.iter().map(kind))
}

fn cell(row: TokenRange, offset: u32) -> TokenId {
    TokenId(row.first.0 + offset)
}

/// The columns that vary in the first three rows, if each counts up in the second or the third.
fn columns<'a>(cx: &Context<'a>, rows: &[TokenRange]) -> Option<Vec<Column<'a>>> {
    let mut columns = Vec::new();
    for offset in 0..=rows[0].last.0 - rows[0].first.0 {
        let [a, b, c] =
            [0, 1, 2].map(|row| cx.preprocessed.tokens[cell(rows[row], offset).index()].symbol);
        if a != b || a != c {
            let [a, b, c] = [a, b, c].map(|it| cx.text(it));
            let series = Series::through(a, b, 1).or_else(|| Series::through(a, c, 2))?;
            columns.push(Column { offset, series });
        }
    }
    Some(columns).filter(|it| !it.is_empty())
}

/// The number of rows in the series that starts with the first, and its one slip.
fn follow(cx: &Context<'_>, rows: &[TokenRange]) -> Option<(usize, Option<Diagnostic>)> {
    let columns = columns(cx, rows)?;
    let text = |row: usize, offset| cx.token_text(cell(rows[row], offset));
    let (mut length, mut slips) = (1, Vec::new());
    for row in 1..rows.len() {
        let is_fixed = |&offset: &u32| columns.iter().all(|it| it.offset != offset);
        let mut fixed = (0..=rows[0].last.0 - rows[0].first.0).filter(is_fixed);
        let is_wrong =
            |it: &&Column<'_>| it.series.nth(row).is_none_or(|meant| meant != text(row, it.offset));
        let wrong = Vec::from_iter(columns.iter().filter(is_wrong));
        let repeats = |it: &&Column<'_>| text(row, it.offset) == text(row - 1, it.offset);
        if fixed.any(|offset| text(row, offset) != text(0, offset))
            || wrong.len() == columns.len() && !wrong.iter().all(repeats)
        {
            break;
        }
        length += 1;
        if !wrong.is_empty() {
            slips.push((row, wrong));
        }
    }
    match &slips[..] {
        [] => Some((length, None)),
        [(row, wrong)] if length > 2 => {
            Some((length, judge(cx, &rows[..length], &columns, *row, wrong)))
        }
        _ => None,
    }
}

fn judge(
    cx: &Context<'_>,
    rows: &[TokenRange],
    columns: &[Column<'_>],
    row: usize,
    wrong: &[&Column<'_>],
) -> Option<Diagnostic> {
    let Column { offset, series } = *wrong[0];
    let (at, meant) = (cell(rows[row], offset), series.nth(row)?);
    let is_copy_of =
        |earlier: usize| cx.token_text(cell(rows[earlier], offset)) == cx.token_text(at);
    let is_plausible = match wrong.len() {
        // `(float4)(v.x, v.y, v.y, v.w)` is a swizzle. `identical-code` has `a.y && a.y`.
        count if count == columns.len() => {
            !series.has_digits()
                && rows[0].last.0 - rows[0].first.0 > 2
                && !["&&", "||"].contains(&cx.token_text(rows[row].first.previous()))
        }
        1 => columns.iter().any(|it| it.offset != offset && it.series.start() == series.start()),
        _ => false,
    };
    // `overwritten-value` has the stores.
    let mut rest = TokenRange { first: at, last: rows[row].last }.iter();
    let is_target = rest.any(|it| cx.preprocessed.tokens[it.index()].kind == TokenKind::Equal);
    if !is_plausible
        || is_target
        || series.start() > usize::from(series.has_digits())
        || !(is_copy_of(row - 1) || is_copy_of(0) && !series.has_digits())
        || cx.preprocessed.is_from_macro_body(at)
        || !exists(cx, at, &meant, series.start() + row)
    {
        return None;
    }
    let message = format!(
        "`{}` is repeated in `{}`, where the series calls for `{meant}`",
        cx.token_text(at),
        cx.snippet(rows[row])
    );
    let fix = wrong.iter().filter_map(|it| Some((cell(rows[row], it.offset), it.series.nth(row)?)));
    let fix = fix
        .fold(Suggestion::new(Safety::Unsafe, format!("write `{meant}`")), |fix, (at, text)| {
            fix.replace(at, text)
        });
    Some(COPY_PASTE.at(at, message).related(rows[0], "the series starts here").fix(fix))
}

/// Whether the lane, member, element or variable that would stand at the token is there.
fn exists(cx: &Context<'_>, at: TokenId, meant: &str, position: usize) -> bool {
    let symbol = cx.symbols.find(meant);
    let has_part =
        |whole| cx.part_count(cx.type_of(whole)).is_none_or(|count| (position as u64) < count);
    cx.ast.all_exprs().any(|(id, expr)| match (expr.kind, cx.facts(id).meaning) {
        (ExprKind::Index(base, index), _) => {
            cx.range(index).last == at && cx.token_text(at).parse::<u32>().is_ok() && has_part(base)
        }
        _ if expr.range.last != at => false,
        (ExprKind::Member { base, .. }, Meaning::Swizzle(_)) => has_part(base),
        (_, Meaning::Field(tag, _)) => {
            cx.tag(tag).zip(symbol).is_some_and(|(tag, it)| tag.members.contains_key(&it))
        }
        (ExprKind::Name(_), _) => cx.model.locals.iter().any(|it| {
            Some(it.name.symbol) == symbol
                && it.name.token < at
                && it.ty.kind == cx.type_of(id).kind
        }),
        _ => false,
    })
}
