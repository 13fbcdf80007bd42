//! Shows where the lanes of a sub-group land in an access: in which segments, or in which banks.

use std::collections::BTreeMap;
use std::ops::Range;

use cllint_base::target::Gpu;
use cllint_base::token::TokenId;
use cllint_flow::Summary;
use cllint_flow::group_run::{AccessRun, GroupRun, Pattern, Request, blocks};
use cllint_front::syntax::ast::{ExprId, ExprKind, UnaryOp};
use cllint_front::types::Space;
use cllint_front::unit::Context;
use cllint_rules::run_group;

use crate::View;
use crate::markdown::Markdown;

/// The kernels that are tried for an access in a helper.
const MOST_KERNELS: usize = 4;
const MOST_ROWS: usize = 6;

impl View<'_> {
    /// `None` unless the token starts an access to `local` or `global` memory that a kernel reaches,
    /// or is one of its operators.
    pub(crate) fn describe_access(&self, token: TokenId) -> Option<Markdown> {
        let cx = self.context_at(token)?;
        let (expr, _) = cx.ast.all_exprs().find(|it| stands_for_access(&cx, it.0, token))?;
        let (range, gpu) = (cx.range(expr), cx.target.gpu());
        let summaries = Vec::from_iter(cx.items.iter().map(|_| Summary::default()));
        kernels_reaching(cx).take(MOST_KERNELS).find_map(|kernel| {
            let run = run_group(&kernel, &summaries, self.launches, gpu.unwrap_or(Gpu::USUAL))?;
            // `tile[y][x]` and `p[i].x` go on after their first subscript.
            let is_around = |it: &&AccessRun| {
                it.site.range.first == range.first && it.site.range.last >= range.last
            };
            let access = run.accesses.iter().find(is_around)?;
            Some(describe(&cx, &run, access, gpu.is_some()))
        })
    }
}

fn stands_for_access(cx: &Context<'_>, expr: ExprId, token: TokenId) -> bool {
    let range = cx.range(expr);
    let is_shared = |it| {
        let pointee = cx.type_of(it).decayed().pointee();
        pointee.is_some_and(|it| {
            matches!(
                it.innermost_element().space,
                Some(Space::Global | Space::Local | Space::Generic)
            )
        })
    };
    match cx.ast[expr].kind {
        ExprKind::Index(base, _) | ExprKind::Member { base, arrow: true, .. } => {
            [range.first, cx.range(base).last.next(), range.last].contains(&token)
                && is_shared(base)
        }
        ExprKind::Unary(UnaryOp::Deref, pointer) => {
            [range.first, range.first.next()].contains(&token) && is_shared(pointer)
        }
        ExprKind::Call(_, arguments) => {
            range.first == token
                && cx.builtin_call(expr).is_some()
                && cx.ast[arguments].iter().any(|&it| is_shared(it))
        }
        _ => false,
    }
}

/// The function itself if it is a kernel, or else those that call it, directly or not.
fn kernels_reaching(function: Context<'_>) -> impl Iterator<Item = Context<'_>> {
    let mut reaching = vec![function];
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let cx = *reaching.get(next)?;
            next += 1;
            if cx.function().is_some_and(|it| it.1.is_kernel) {
                return Some(cx);
            }
            for caller in function.contexts() {
                let calls =
                    caller.model.calls.iter().any(|it| cx.global(it.1).defined_in == Some(cx.id));
                if calls && reaching.iter().all(|it| it.id != caller.id) {
                    reaching.push(caller);
                }
            }
        }
    })
}

fn describe(cx: &Context<'_>, run: &GroupRun, access: &AccessRun, is_gpu: bool) -> Markdown {
    let (gpu, size) = (run.gpu, access.size);
    let ways = |it: &&Request| it.bank_use(size, gpu, |it| it).ways;
    // The pass of a loop in which it is worst.
    let firsts = access.samples.executions.iter().filter_map(|it| it.first());
    let worst = match access.space {
        Space::Local => firsts.rev().max_by_key(ways),
        _ => firsts.rev().max_by_key(|it| blocks(it.bytes(size), gpu.segment)),
    };
    let Some(request) = worst.filter(|_| access.pattern != Pattern::Data) else {
        return Markdown::default().paragraph("Stride: not known, as the address depends on data.");
    };
    // A made-up argument is far larger than this.
    let is_up_to_host =
        access.pattern == Pattern::Host && request.stride.unsigned_abs() > 256 * size;
    let stride = match (request.stride, access.leads[run.along].factor) {
        _ if request.lanes.len() == 1 => {
            "Stride: none, as one work-item of a sub-group gets here.".to_owned()
        }
        (0, _) => "Stride: 0, so neighbouring work-items share an address.".to_owned(),
        (_, Some(factor)) if is_up_to_host => format!(
            "Stride: a multiple of `{}`, which is taken to be large.",
            cx.token_text(factor)
        ),
        _ if is_up_to_host => "Stride: up to the host, and taken to be large.".to_owned(),
        (bytes, _) => {
            format!("Stride: {bytes} bytes between neighbouring work-items, for {size} each.")
        }
    };
    let markdown = Markdown::default().paragraph(&stride);
    if !is_gpu || is_up_to_host && access.space == Space::Local {
        return markdown;
    }
    let (summary, picture) = match access.space {
        Space::Local => banks(request, size, gpu),
        _ => segments(request, size, gpu),
    };
    let shape = match run.size {
        [width, height, depth] if !run.is_size_known && height * depth > 1 => {
            format!(" Groups are taken to be {width} wide.")
        }
        _ => String::new(),
    };
    markdown.paragraph(&format!("{summary}{shape}")).picture(&picture)
}

/// A row for each segment, with a mark for each part of it that is used.
fn segments(request: &Request, size: u64, gpu: Gpu) -> (String, String) {
    const CELLS: i64 = 8;
    let segment = i64::from(gpu.segment);
    let touches = |bytes: &Range<i64>, from: i64, to: i64| bytes.start < to && from < bytes.end;
    // As in `blocks`, a segment starts at the first byte that the one before it leaves out.
    let start_from =
        |end: i64| request.bytes(size).filter(|it| it.end > end).map(|it| it.start.max(end)).min();
    let starts = std::iter::successors(start_from(i64::MIN), |it| start_from(it + segment));
    let lines = starts.enumerate().map(|(number, start)| {
        let cell = |it: i64| {
            let (from, to) = (it * segment / CELLS, ((it + 1) * segment + CELLS - 1) / CELLS);
            let is_used = request.bytes(size).any(|it| touches(&it, start + from, start + to));
            if is_used { '#' } else { '.' }
        };
        let users = request.lanes.iter().zip(request.bytes(size));
        let users = users.filter(|it| touches(&it.1, start, start + segment)).map(|it| it.0.0);
        format!(
            "segment {number} [{}] {}",
            String::from_iter((0..CELLS).map(cell)),
            listed(users.collect())
        )
    });
    let count = blocks(request.bytes(size), gpu.segment);
    let summary = format!(
        "A sub-group of {} touches {count} segment{} of {segment} bytes, and uses {} of those {} bytes.",
        gpu.sub_group,
        if count == 1 { "" } else { "s" },
        blocks(request.bytes(size), 1),
        count * segment as u64
    );
    (summary, cut(lines, count as usize))
}

/// A row for each bank, with a mark for each word that it must serve.
fn banks(request: &Request, size: u64, gpu: Gpu) -> (String, String) {
    let mut rows: BTreeMap<i64, (Vec<i64>, Vec<usize>)> = BTreeMap::new();
    let at_once = u64::from(gpu.banks * gpu.bank_width) / size.max(gpu.bank_width.into());
    let first = request.lanes[0].0;
    for &(lane, offset) in request.lanes.iter().filter(|it| it.0 < first + at_once.max(1) as usize)
    {
        let word = offset.div_euclid(gpu.bank_width.into());
        let (words, users) = rows.entry(word.rem_euclid(gpu.banks.into())).or_default();
        if !words.contains(&word) {
            words.push(word);
        }
        users.push(lane);
    }
    let summary = match request.bank_use(size, gpu, |it| it).ways {
        1 => format!("No conflict among the {} banks.", gpu.banks),
        ways => format!("The conflict is {ways}-way: one bank serves {ways} words in turn."),
    };
    let count = rows.len();
    let lines = rows.into_iter().map(|(bank, (words, users))| {
        format!("bank {bank:2} [{}] {}", "#".repeat(words.len()), listed(users))
    });
    (summary, cut(lines, count))
}

/// `lane 3`, `lanes 0-7` or `lanes 0, 2, 4, ...`
fn listed(lanes: Vec<usize>) -> String {
    const MOST_RUNS: usize = 4;
    let runs = lanes.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let mut runs = Vec::from_iter(runs);
    if runs.len() > MOST_RUNS {
        runs.splice(MOST_RUNS - 1.., ["...".to_owned()]);
    }
    format!("lane{} {}", if lanes.len() == 1 { "" } else { "s" }, runs.join(", "))
}

fn cut(lines: impl Iterator<Item = String>, count: usize) -> String {
    let more = (count > MOST_ROWS).then(|| format!("... and {} more", count - MOST_ROWS));
    Vec::from_iter(lines.take(MOST_ROWS).chain(more)).join("\n")
}
