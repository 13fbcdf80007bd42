//! Reads of a private variable that no write comes before.
//!
//! This runs on every function, so it needs no trace: it orders a variable's mentions by their
//! tokens, and looks at branches and loops only for a read that is suspect.

mod gaps;
mod regions;

use std::cell::LazyCell;

use cllint_base::token::{TokenId, TokenRange};
use cllint_front::sema::model::{Decl, DeclKind, LocalId};
use cllint_front::syntax::ast::{ExprId, StmtKind};
use cllint_front::types::{Kind, Space};
use cllint_front::unit::Context;

pub use self::gaps::Gap;
use self::gaps::Gaps;
use self::regions::{Region, RegionKind, regions};
use super::MOST_FAULTS;
use crate::noreturn::is_halt;
use crate::summary::{Summary, gotos, has_halt};
use crate::variable_uses::{Use, VariableUse, variable_uses};

#[derive(Debug)]
pub struct UnsetPrivate {
    pub variable: LocalId,
    pub read: ExprId,
    /// Set if the variable is written, but not on this way.
    pub gap: Option<Gap>,
}

/// How many variables of a function are looked at closely, which takes a scan of its regions.
const MOST_SUSPECTS: usize = 8 * MOST_FAULTS;

pub(crate) fn find(cx: &Context<'_>, summaries: &[Summary]) -> Vec<UnsetPrivate> {
    if !cx.model.locals.iter().any(starts_unset) {
        return Vec::new();
    }
    let mut all = variable_uses(cx, |variable| starts_unset(&cx.model.locals[variable]));
    all.retain(|mention| mention.kind != Use::Unevaluated);
    all.sort_unstable_by_key(|mention| (mention.variable, mention.effective));
    let regions = LazyCell::new(|| regions(cx));
    let has_goto = LazyCell::new(|| gotos(cx).next().is_some());
    let by_variable = all.chunk_by(|a, b| a.variable == b.variable);
    let suspects =
        by_variable.filter_map(|mentions| Some((mentions, first_doubtful_read(cx, mentions)?)));
    let faults = suspects.take(MOST_SUSPECTS).filter_map(|(mentions, at)| {
        let variable = Variable { cx, summaries, regions: &regions, mentions, read: mentions[at] };
        variable.judge().filter(|_| !*has_goto)
    });
    faults.collect()
}

fn starts_unset(decl: &Decl) -> bool {
    matches!(decl.kind, DeclKind::Variable)
        && decl.initializer.is_none()
        && decl.ty.space == Some(Space::Private)
        && !matches!(decl.ty.kind, Kind::Unknown | Kind::Opaque(_))
}

/// The first read of a part that nothing before it writes; or else, of a scalar or a vector, the
/// first read at all.
fn first_doubtful_read(cx: &Context<'_>, mentions: &[VariableUse]) -> Option<usize> {
    const MOST_MENTIONS: usize = 64;
    let mut first = None;
    for (at, mention) in mentions.iter().enumerate().take(MOST_MENTIONS) {
        match mention.kind {
            Use::Escape => break,
            Use::Read | Use::Update if !mentions[..at].iter().any(|it| writes(it, mention)) => {
                return Some(at);
            }
            Use::Read | Use::Update => first = first.or(Some(at)),
            Use::Write | Use::Unevaluated => {}
        }
    }
    first.filter(|&at| cx.model.locals[mentions[at].variable].ty.lanes().is_some())
}

fn writes(mention: &VariableUse, read: &VariableUse) -> bool {
    mention.kind == Use::Escape || (mention.kind == Use::Write && mention.part.overlaps(read.part))
}

struct Variable<'a> {
    cx: &'a Context<'a>,
    summaries: &'a [Summary],
    regions: &'a [Region],
    mentions: &'a [VariableUse],
    read: VariableUse,
}

impl Variable<'_> {
    fn judge(&self) -> Option<UnsetPrivate> {
        let fault = |gap| UnsetPrivate { variable: self.read.variable, read: self.read.expr, gap };
        let all_writes = || self.mentions.iter().filter(|it| writes(it, &self.read));
        let earlier: Vec<_> =
            all_writes().filter(|it| it.effective <= self.read.effective).collect();
        let around: Vec<_> = self.around(self.read.token).collect();
        if around.iter().any(|region| matches!(region.kind, RegionKind::Dead)) {
            return None;
        }
        // A later iteration may be the first to get here, after a write further down.
        let is_carried =
            around.iter().filter(|it| matches!(it.kind, RegionKind::Loop)).any(|repeated| {
                all_writes().any(|write| repeated.range.contains(write.token))
                    && (has_jump(self.cx, self.summaries, repeated.range.first, self.read.token)
                        || around.iter().any(|inner| inner.range.first > repeated.range.first))
            });
        if is_carried {
            None
        } else if earlier.iter().all(|write| around.iter().any(|it| self.excludes(it, write.token)))
        {
            Some(fault(None))
        } else {
            self.gap(&earlier, &around).map(|gap| fault(Some(gap)))
        }
    }

    /// The regions that hold a token but not the variable's declaration.
    fn around(&self, token: TokenId) -> impl Iterator<Item = &Region> {
        let declared = self.cx.model.locals[self.read.variable].name.token;
        self.regions
            .iter()
            .filter(move |it| it.range.contains(token) && !it.range.contains(declared))
    }

    /// Whether a token lies on the other side of a region's `if`.
    fn excludes(&self, region: &Region, token: TokenId) -> bool {
        matches!(region.kind, RegionKind::Branch { other: Some(other), .. }
            if self.cx.ast[other].range.contains(token))
    }

    /// A way past the one statement that holds all writes, if the read follows whichever is taken.
    fn gap(&self, writes: &[&VariableUse], around_read: &[&Region]) -> Option<Gap> {
        let before = |region: &&Region| !region.range.contains(self.read.token);
        let branch =
            self.around(writes.first()?.token).filter(before).min_by_key(|it| it.range.first)?;
        let RegionKind::Branch { statement, .. } = branch.kind else { return None };
        let whole = self.cx.ast[statement].range;
        let is_unconditional = |region: &&Region| {
            region.range.contains(whole.first) != matches!(region.kind, RegionKind::Loop)
        };
        let writes: Vec<_> = writes.iter().map(|write| write.token).collect();
        if !writes.iter().all(|&it| whole.contains(it)) || !around_read.iter().all(is_unconditional)
        {
            return None;
        }
        let (gap, after) =
            Gaps { cx: self.cx, summaries: self.summaries, writes: &writes }.through(statement)?;
        (!has_jump(self.cx, self.summaries, after, self.read.token)).then_some(gap)
    }
}

/// Whether a `return`, `break`, `continue` or call that never returns stands between two tokens.
fn has_jump(cx: &Context<'_>, summaries: &[Summary], after: TokenId, before: TokenId) -> bool {
    let is_between = |range: TokenRange| after < range.first && range.last < before;
    let jumps = cx.ast.stmts.iter().any(|stmt| {
        matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue)
            && is_between(stmt.range)
    });
    jumps
        || has_halt(cx, summaries)
            && cx.ast.all_exprs().any(|(id, it)| is_between(it.range) && is_halt(cx, id))
}
