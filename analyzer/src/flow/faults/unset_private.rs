//! Reads of a private variable that no write comes before.
//!
//! This runs on every function, so it needs no trace: it orders a variable's mentions by their
//! tokens, and looks at branches and loops only for a read that is suspect.

use std::cell::LazyCell;

use super::MOST_FAULTS;
use crate::flow::exits::can_complete;
use crate::flow::mentions::{Mention, Use, mentions};
use crate::flow::outline::gotos;
use crate::sema::model::{Decl, DeclKind, LocalId};
use crate::syntax::ast::{BinaryOp, ExprId, ExprKind, StmtId, StmtKind};
use crate::token::{TokenId, TokenRange};
use crate::types::{Kind, Space};
use crate::unit::Context;

#[derive(Debug)]
pub(crate) struct UnsetPrivate {
    pub variable: LocalId,
    pub read: ExprId,
    /// Set if the variable is written, but only where this condition has this value.
    pub only_if: Option<(ExprId, bool)>,
}

/// Code that runs on a condition, or repeatedly.
struct Region {
    range: TokenRange,
    kind: RegionKind,
}

enum RegionKind {
    /// One side of an `if`, with the other.
    Branch {
        condition: ExprId,
        is_taken_if: bool,
        other: Option<StmtId>,
    },
    /// An operand that may be skipped, or the body of a `switch`.
    Optional,
    /// Code that a constant condition rules out.
    Dead,
    Loop,
}

/// How many variables of a function are looked at closely, which takes a scan of its regions.
const MOST_SUSPECTS: usize = 8 * MOST_FAULTS;

pub(in crate::flow) fn find(cx: &Context<'_>) -> Vec<UnsetPrivate> {
    if !cx.model.locals.iter().any(starts_unset) {
        return Vec::new();
    }
    let mut all = mentions(cx, |variable| starts_unset(&cx.model.locals[variable.0 as usize]));
    all.retain(|mention| mention.kind != Use::Unevaluated);
    all.sort_unstable_by_key(|mention| (mention.variable, mention.effective));
    let regions = LazyCell::new(|| regions(cx));
    let has_goto = LazyCell::new(|| gotos(cx).next().is_some());
    let by_variable = all.chunk_by(|a, b| a.variable == b.variable);
    let suspects =
        by_variable.filter_map(|mentions| Some((mentions, first_doubtful_read(cx, mentions)?)));
    let faults = suspects.take(MOST_SUSPECTS).filter_map(|(mentions, at)| {
        let variable = Variable { cx, regions: &regions, mentions, read: mentions[at] };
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
fn first_doubtful_read(cx: &Context<'_>, mentions: &[Mention]) -> Option<usize> {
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
    first.filter(|&at| cx.model.locals[mentions[at].variable.0 as usize].ty.lanes().is_some())
}

fn writes(mention: &Mention, read: &Mention) -> bool {
    mention.kind == Use::Escape || (mention.kind == Use::Write && mention.part.overlaps(read.part))
}

struct Variable<'a> {
    cx: &'a Context<'a>,
    regions: &'a [Region],
    mentions: &'a [Mention],
    read: Mention,
}

impl Variable<'_> {
    fn judge(&self) -> Option<UnsetPrivate> {
        let fault =
            |only_if| UnsetPrivate { variable: self.read.variable, read: self.read.expr, only_if };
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
                    && (self.has_jump(repeated.range.first, self.read.token)
                        || around.iter().any(|inner| inner.range.first > repeated.range.first))
            });
        if is_carried {
            None
        } else if earlier.iter().all(|write| around.iter().any(|it| self.excludes(it, write.token)))
        {
            Some(fault(None))
        } else {
            self.only_branch(&earlier, &around).map(|branch| fault(Some(branch)))
        }
    }

    /// The regions that hold a token but not the variable's declaration.
    fn around(&self, token: TokenId) -> impl Iterator<Item = &Region> {
        let declared = self.cx.model.locals[self.read.variable.0 as usize].name.token;
        self.regions
            .iter()
            .filter(move |it| it.range.contains(token) && !it.range.contains(declared))
    }

    /// Whether a token lies on the other side of a region's `if`.
    fn excludes(&self, region: &Region, token: TokenId) -> bool {
        matches!(region.kind, RegionKind::Branch { other: Some(other), .. }
            if self.cx.ast[other].range.contains(token))
    }

    /// The one branch that holds all writes, if the read follows whether or not that was taken.
    fn only_branch(&self, writes: &[&Mention], around_read: &[&Region]) -> Option<(ExprId, bool)> {
        let before = |region: &&Region| !region.range.contains(self.read.token);
        let branch =
            self.around(writes.first()?.token).filter(before).min_by_key(|it| it.range.first)?;
        let RegionKind::Branch { condition, is_taken_if, other } = branch.kind else { return None };
        let is_unconditional = |region: &&Region| {
            region.range.contains(branch.range.first) != matches!(region.kind, RegionKind::Loop)
        };
        let is_only = writes.iter().all(|write| branch.range.contains(write.token))
            && around_read.iter().all(is_unconditional)
            && self.cx.integer(condition).is_none()
            && other.is_none_or(|other| can_complete(self.cx, other))
            && !self.has_jump(branch.range.last, self.read.token);
        is_only.then_some((condition, is_taken_if))
    }

    fn has_jump(&self, after: TokenId, before: TokenId) -> bool {
        self.cx.ast.stmts.iter().any(|stmt| {
            matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Break | StmtKind::Continue)
                && after < stmt.range.first
                && stmt.range.last < before
        })
    }
}

fn regions(cx: &Context<'_>) -> Vec<Region> {
    let ast = cx.ast;
    let mut regions = Vec::new();
    let mut add = |range, condition: Option<(ExprId, bool)>, kind| {
        let is_dead = condition
            .is_some_and(|(it, runs_if)| cx.integer(it).is_some_and(|it| (it != 0) != runs_if));
        regions.push(Region { range, kind: if is_dead { RegionKind::Dead } else { kind } });
    };
    for stmt in &ast.stmts {
        match stmt.kind {
            StmtKind::If { condition, then, otherwise } => {
                for (own, other, is_taken_if) in
                    [(Some(then), otherwise, true), (otherwise, Some(then), false)]
                {
                    if let Some(own) = own {
                        let kind = RegionKind::Branch { condition, is_taken_if, other };
                        add(ast[own].range, Some((condition, is_taken_if)), kind);
                    }
                }
            }
            StmtKind::Switch { body, .. } => add(ast[body].range, None, RegionKind::Optional),
            StmtKind::While { .. } | StmtKind::DoWhile { .. } => {
                add(stmt.range, None, RegionKind::Loop)
            }
            StmtKind::For { init, step, .. } => {
                add(TokenRange::from(ast[init].range.last).to(stmt.range), None, RegionKind::Loop);
                // It runs after the body, though it stands before it.
                step.into_iter().for_each(|step| add(cx.range(step), None, RegionKind::Optional));
            }
            _ => {}
        }
    }
    for expr in &ast.exprs {
        match expr.kind {
            ExprKind::Conditional { condition, then, otherwise } => {
                add(cx.range(then), Some((condition, true)), RegionKind::Optional);
                add(cx.range(otherwise), Some((condition, false)), RegionKind::Optional);
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                add(cx.range(right), Some((left, op == BinaryOp::And)), RegionKind::Optional);
            }
            _ => {}
        }
    }
    regions
}
