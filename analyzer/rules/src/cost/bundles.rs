//! The cost of `global` accesses. Those that stand together share what is fetched, as the reads of
//! `in[3 * i]`, `in[3 * i + 1]` and `in[3 * i + 2]` do.

use cllint_flow::AccessKind;
use cllint_flow::group_run::{AccessRun, GroupRun, Pattern, WIDEST, blocks};
use cllint_front::types::Space;
use cllint_front::unit::Context;
use rustc_hash::FxHashMap;

use super::{Load, SEGMENT, STORE, TURN};
use crate::queries::Queries;

const SEGMENTS_IN_A_LINE: u32 = 4;

/// The reads, or the writes, of one buffer in one loop that have one stride.
pub(crate) struct Bundle {
    /// Indices into the run's accesses.
    pub members: Vec<usize>,
    /// The bytes between neighbouring work-items.
    pub stride: u64,
    /// The bytes that one instruction moves for a work-item.
    pub piece: u64,
    /// For one sub-group, in bytes.
    pub fetched: u64,
    pub used: u64,
    pub load: Load,
    /// The same if neighbouring work-items had neighbouring addresses.
    pub least: Load,
}

impl Bundle {
    pub(super) fn all(cx: &Context<'_>, run: &GroupRun) -> Vec<Self> {
        let mut by_key: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, access) in run.accesses.iter().enumerate() {
            if let Some(first) = access.requests().next()
                && access.space == Space::Global
                && access.pattern != Pattern::Data
                && matches!(access.kind, AccessKind::Read | AccessKind::Write)
            {
                let together = (access.object, access.kind.writes(), access.loops.last());
                by_key.entry((first.stride.unsigned_abs(), together)).or_default().push(index);
            }
        }
        let bundles = by_key.into_iter().map(|(key, members)| Self::of(cx, run, members, key.0));
        let mut bundles = Vec::from_iter(bundles);
        bundles.sort_unstable_by_key(|it| it.members[0]);
        bundles
    }

    fn of(cx: &Context<'_>, run: &GroupRun, members: Vec<usize>, stride: u64) -> Self {
        let (accesses, segment) = (members.iter().map(|&it| &run.accesses[it]), run.gpu.segment);
        let covering = |sub_groups: usize, block: u32| {
            let each = accesses.clone().flat_map(|access| {
                let requests = access.samples.executions[0].iter().take(sub_groups);
                requests.flat_map(|it| it.bytes(access.size))
            });
            blocks(each, block)
        };
        // What one sub-group fetches stays in the cache for the others, and for the next pass.
        let first = &run.accesses[members[0]];
        let kept = first.samples.step.map_or(1.0, |it| (it as f64 / f64::from(segment)).min(1.0));
        let times = accesses.clone().map(AccessRun::distinct_times).fold(0.0, f64::max);
        let sub_groups = accesses.clone().map(|it| it.samples.executions[0].len()).max();
        let weight = match first.differs_by_group {
            true => SEGMENT * times / sub_groups.unwrap_or(1) as f64,
            false => 0.0,
        };
        let memory = weight * kept * covering(usize::MAX, segment) as f64;
        let needed = weight * covering(usize::MAX, 1).div_ceil(segment.into()) as f64;
        let lines = accesses.clone().map(|it| lines(run, it, piece(cx, it)));
        let (lines, fewest) = lines.fold((0.0, 0.0), |all, it| (all.0 + it.0, all.1 + it.1));
        let load = |memory, lines: f64| match first.kind.writes() {
            true => Load { memory, stores: STORE * lines, ..Load::default() },
            false => Load { memory, cache: TURN * lines, ..Load::default() },
        };
        Self {
            stride,
            piece: piece(cx, first),
            fetched: covering(1, segment) * u64::from(segment),
            used: covering(1, 1),
            load: load(memory, lines),
            least: load(memory.min(needed), fewest),
            members,
        }
    }
}

/// A large struct is copied in steps of its alignment, and `vload16` goes by its elements.
fn piece(cx: &Context<'_>, access: &AccessRun) -> u64 {
    let aligned = || {
        let cx = cx.context_at(access.site.range.first)?;
        let expr = cx.expression_at(access.site.range)?;
        let ty = match cx.builtin_call(expr) {
            Some(call) => call.overload.parameters.last()?.pointee()?,
            None => cx.type_of(expr),
        };
        Some(cx.layout(ty)?.align.clamp(1, access.size))
    };
    if access.size > WIDEST { aligned().unwrap_or(access.size) } else { access.size }
}

/// The cache lines that an access touches for a sub-group in all, and the fewest that it could.
fn lines(run: &GroupRun, access: &AccessRun, piece: u64) -> (f64, f64) {
    let line = SEGMENTS_IN_A_LINE * run.gpu.segment;
    let rows = u64::from(run.gpu.sub_group / run.size[run.along]);
    let (mut lines, mut fewest, mut count) = (0.0, 0, 0);
    for request in access.samples.executions.iter().filter_map(|it| it.first()) {
        let own = blocks(request.bytes(access.size), line);
        let packed = (request.lanes.len() as u64 * access.size).div_ceil(line.into());
        (lines, fewest, count) = (
            lines + own as f64 * (access.size / piece) as f64,
            fewest + own.min(packed.max(rows)),
            count + 1,
        );
    }
    let weight = access.distinct_times() / f64::from(count);
    (lines * weight, fewest as f64 * weight)
}
