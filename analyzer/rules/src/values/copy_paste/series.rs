//! Rows of the same shape, in which each column that varies counts up, but for one place.
//!
//! ```text
//! sum.x += p.x;
//! sum.y += p.y;
//! sum.z += p.y;
//! ```

use cllint_base::diagnostic::{Diagnostic, Safety, Suggestion};
use cllint_base::rules::COPY_PASTE;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::sema::model::Meaning;
use cllint_front::syntax::ast::ExprKind;
use cllint_front::types::TypeEnvironment;
use cllint_front::unit::Context;

use super::steps::Series;
use crate::queries::Queries;

/// In tokens.
const LONGEST_ROW: u32 = 100;

#[derive(Clone, Copy)]
struct Column<'a> {
    offset: u32,
    series: Series<'a>,
}

/// The token in each column. The first row may lack some: `a[i]` stands for `a[i + 0]`.
struct Table<'a> {
    cx: &'a Context<'a>,
    first: Option<(TokenRange, Vec<&'a str>)>,
    rest: &'a [TokenRange],
}

impl<'a> Table<'a> {
    /// With the row before `rows` as its first, if that is the next one without its `+ 1`s.
    fn with_implied_zeros(
        cx: &'a Context<'a>,
        before: TokenRange,
        rows: &'a [TokenRange],
    ) -> Option<Self> {
        let (mut own, mut texts) = (before.iter(), Vec::new());
        let mut model = rows[0].iter().map(|it| (it, cx.token_text(it)));
        while let Some((token, text)) = model.next() {
            if text == "+"
                && cx.token_text(token.next()) == "1"
                && cx.token_text(token.next().next()) == "]"
            {
                texts.extend(["+", "0"]);
                model.next();
            } else {
                texts.push(cx.token_text(own.next()?));
            }
        }
        own.next().is_none().then_some(Self { cx, first: Some((before, texts)), rest: rows })
    }

    fn len(&self) -> usize {
        usize::from(self.first.is_some()) + self.rest.len()
    }

    fn width(&self) -> u32 {
        self.rest[0].last.0 - self.rest[0].first.0 + 1
    }

    fn row(&self, row: usize) -> TokenRange {
        match &self.first {
            Some((first, _)) if row == 0 => *first,
            first => self.rest[row - usize::from(first.is_some())],
        }
    }

    fn token(&self, row: usize, offset: u32) -> TokenId {
        TokenId(self.row(row).first.0 + offset)
    }

    /// It compares symbols where it can, which is faster than text.
    fn is_same(&self, rows: [usize; 2], offset: u32) -> bool {
        let symbol = |row| self.cx.preprocessed.tokens[self.token(row, offset).index()].symbol;
        match self.first {
            None => symbol(rows[0]) == symbol(rows[1]),
            Some(_) => self.text(rows[0], offset) == self.text(rows[1], offset),
        }
    }

    fn text(&self, row: usize, offset: u32) -> &'a str {
        match &self.first {
            Some((_, texts)) if row == 0 => texts[offset as usize],
            _ => self.cx.token_text(self.token(row, offset)),
        }
    }
}

pub(super) fn find(cx: &Context<'_>, rows: &[TokenRange], found: &mut Vec<Diagnostic>) {
    let mut before = None;
    for mut run in rows.chunk_by(|&a, &b| have_same_shape(cx, a, b)) {
        let previous =
            std::mem::replace(&mut before, run.last().copied()).filter(|_| run.len() > 1);
        let is_shorter = |it: &TokenRange| {
            (2..=6).contains(&(cx.tokens(run[0]).len().wrapping_sub(cx.tokens(*it).len())))
        };
        let table =
            previous.filter(is_shorter).and_then(|it| Table::with_implied_zeros(cx, it, run));
        if let Some((length, slip)) = table.and_then(|it| follow(&it)) {
            found.extend(slip);
            run = &run[length - 1..];
        }
        let is_suspect = may_have_a_slip(cx, run);
        while is_suspect && run.len() > 2 {
            let (length, slip) = follow(&Table { cx, first: None, rest: run }).unwrap_or((1, None));
            found.extend(slip);
            run = &run[length..];
        }
    }
}

pub(super) fn have_same_shape(cx: &Context<'_>, a: TokenRange, b: TokenRange) -> bool {
    let length = a.last.0 - a.first.0;
    length == b.last.0 - b.first.0
        && length < LONGEST_ROW
        && cx.tokens(a).iter().zip(cx.tokens(b)).all(|(a, b)| a.kind == b.kind)
}

/// Whether some column repeats a token, yet does not hold it throughout. Most series of generated
/// code have no such column, and this spares reading their text.
fn may_have_a_slip(cx: &Context<'_>, rows: &[TokenRange]) -> bool {
    rows.windows(3).any(|three| {
        let [a, b, c] = [0, 1, 2].map(|row| cx.tokens(three[row]));
        let mut columns = a.iter().zip(b).zip(c).map(|((a, b), c)| (a.symbol, b.symbol, c.symbol));
        columns.any(|(a, b, c)| (a == b) != (b == c) || a == c && a != b)
    })
}

/// The columns that vary in the first three rows, if each counts up in the second or the third.
fn columns<'a>(table: &Table<'a>) -> Option<Vec<Column<'a>>> {
    let mut columns = Vec::new();
    for offset in 0..table.width() {
        if !table.is_same([0, 1], offset) || !table.is_same([0, 2], offset) {
            let [a, b, c] = [0, 1, 2].map(|row| table.text(row, offset));
            let series = Series::through(a, b, 1).or_else(|| Series::through(a, c, 2))?;
            columns.push(Column { offset, series });
        }
    }
    Some(columns).filter(|it| !it.is_empty())
}

/// The number of rows in the series that starts with the first, and its one slip.
fn follow(table: &Table<'_>) -> Option<(usize, Option<Diagnostic>)> {
    let columns = columns(table)?;
    let (mut length, mut slips) = (1, Vec::new());
    for row in 1..table.len() {
        let mut fixed = (0..table.width()).filter(|&at| columns.iter().all(|it| it.offset != at));
        let is_wrong = |it: &&Column<'_>| !it.series.has_at(row, table.text(row, it.offset));
        let wrong = Vec::from_iter(columns.iter().filter(is_wrong));
        let repeats =
            |it: &&Column<'_>| table.text(row, it.offset) == table.text(row - 1, it.offset);
        if fixed.any(|offset| !table.is_same([0, row], offset))
            || wrong.len() == columns.len() && !wrong.iter().all(repeats)
        {
            break;
        }
        length += 1;
        if !wrong.is_empty() {
            slips.push((row, wrong));
        }
        if slips.len() > 1 {
            return None;
        }
    }
    match &slips[..] {
        [] => Some((length, None)),
        [(row, wrong)] if length > 2 => Some((length, judge(table, &columns, *row, wrong))),
        _ => None,
    }
}

fn judge(
    table: &Table<'_>,
    columns: &[Column<'_>],
    row: usize,
    wrong: &[&Column<'_>],
) -> Option<Diagnostic> {
    let (cx, range, Column { offset, series }) = (table.cx, table.row(row), *wrong[0]);
    let (at, meant) = (table.token(row, offset), series.nth(row)?);
    let is_copy_of = |earlier| table.text(earlier, offset) == cx.token_text(at);
    let is_plausible = match wrong.len() {
        // `(float4)(v.x, v.y, v.y, v.w)` is a swizzle. `identical-code` has `a.y && a.y`.
        count if count == columns.len() => {
            !series.has_digits()
                && table.width() > 3
                && !["&&", "||"].contains(&cx.token_text(range.first.previous()))
        }
        1 => columns.iter().any(|it| it.offset != offset && it.series.start() == series.start()),
        _ => false,
    };
    // `overwritten-value` has the stores.
    let is_target = TokenRange { first: at, ..range }.iter().any(|it| cx.token_text(it) == "=");
    if !is_plausible
        || is_target
        || series.start() > usize::from(series.has_digits())
        || !(is_copy_of(row - 1) || is_copy_of(0) && !series.has_digits())
        || cx.preprocessed.is_from_macro_body(at)
        || !exists(cx, at, &meant, series.start() + row)
    {
        return None;
    }
    let (text, whole) = (cx.token_text(at), cx.snippet(range));
    let message =
        format!("`{text}` is repeated in `{whole}`, where the series calls for `{meant}`");
    let mut fix = Suggestion::new(Safety::Unsafe, format!("write `{meant}`"));
    for column in wrong {
        fix = fix.replace(table.token(row, column.offset), column.series.nth(row)?);
    }
    Some(COPY_PASTE.at(at, message).related(table.row(0), "the series starts here").fix(fix))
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
