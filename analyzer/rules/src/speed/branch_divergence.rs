//! `branch-divergence`: the ids send the lanes of a sub-group different ways, for long.
//!
//! A sub-group runs a path if one lane takes it. So what counts is how many sub-groups run it, against
//! how many would if its work-items were neighbours. For a guard such as `id < n` those are equal.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::BRANCH_DIVERGENCE;
use cllint_base::token::TokenRange;
use cllint_flow::Site;
use cllint_flow::group_run::{LoopRun, PathRun};
use cllint_front::syntax::ast::{ExprId, ExprKind, StmtId, StmtKind};
use cllint_front::unit::Context;

use super::wording::{advice, grouped, under_shape};
use crate::check::{Check, Checks};
use crate::cost::{Cost, ROUTINE, Work};

pub(super) const CHECKS: Checks = Checks::of(&BRANCH_DIVERGENCE, &[Check::Speed(check)]);

/// With fewer instructions than this on all its paths, a branch becomes a select.
const SHORTEST: f64 = 6.0;

struct Branch {
    condition: ExprId,
    /// With all that it decides on.
    whole: TokenRange,
    /// The work of each path.
    paths: Vec<f64>,
}

/// A branch that wastes work, with those inside it.
struct Waste {
    condition: TokenRange,
    whole: TokenRange,
    work: f64,
    /// Of the path that wastes most.
    busy: f64,
    has_several_paths: bool,
}

fn check(cx: &Context<'_>, cost: &Cost<'_>, found: &mut Vec<Diagnostic>) {
    let mut work = Work::new(&cost.run);
    let parted = cost.run.paths.iter().filter(|it| it.taken > it.needed);
    let mut wastes: Vec<Waste> = Vec::new();
    for (condition, runs) in grouped(parted.map(|it| (it.condition, it))) {
        let Some(waste) = waste(cx, &mut work, condition, &runs) else { continue };
        match wastes.iter_mut().find(|outer| outer.whole.contains(condition.first)) {
            Some(outer) => outer.work += waste.work,
            None => wastes.push(waste),
        }
    }
    let width = cost.run.gpu.sub_group;
    for waste in wastes {
        let Some(gain) = cost.gain_of_saving(waste.work) else { continue };
        let (busy, condition) =
            ((waste.busy * f64::from(width)).round().max(1.0), cx.snippet(waste.condition));
        let message = format!(
            "`{condition}` divides each sub-group: about {busy} of its {width} work-items are busy at a time"
        );
        let (label, help) = match waste.has_several_paths {
            true => (
                "a sub-group runs the paths one after another",
                format!(
                    "order the work so that {width} neighbouring work-items take the same path, or give each path a launch of its own"
                ),
            ),
            false => (
                "every sub-group runs this for a few of its work-items",
                "give the work to neighbouring work-items, as a test such as `id < count` does"
                    .to_owned(),
            ),
        };
        let site = Site { range: waste.condition, call: None };
        found.push(under_shape(
            &cost.run,
            advice(cx, &BRANCH_DIVERGENCE, site, gain, message).label(label).help(help),
        ));
    }
    found.extend(cost.run.loops.iter().filter_map(|it| uneven_loop(cx, cost, &mut work, it)));
}

fn waste(
    cx: &Context<'_>,
    work: &mut Work,
    condition: TokenRange,
    runs: &[&PathRun],
) -> Option<Waste> {
    let cx = &cx.context_at(condition.first)?;
    let branch =
        branch_on(cx, work, condition).filter(|it| it.paths.iter().sum::<f64>() >= SHORTEST)?;
    // A helper's paths recur for each call.
    let wasted = |run: &PathRun| {
        run.times * (run.taken - run.needed) * branch.paths[run.position % branch.paths.len()]
    };
    let worst = runs.iter().max_by(|a, b| wasted(a).total_cmp(&wasted(b)))?;
    // A test such as `id % (2 * gap) == 0` is costly itself, and goes with the remedy.
    let test = work.of_expression(cx, branch.condition);
    let test = if test >= ROUTINE { worst.times * test } else { 0.0 };
    (wasted(worst) > 0.0).then(|| Waste {
        condition,
        whole: branch.whole,
        work: test + runs.iter().map(|it| wasted(it)).sum::<f64>(),
        busy: worst.busy,
        has_several_paths: branch.paths.iter().filter(|&&it| it >= SHORTEST).count() > 1,
    })
}

/// `None` for the condition of a loop, or one side of `&&`.
fn branch_on(cx: &Context<'_>, work: &mut Work, written: TokenRange) -> Option<Branch> {
    let of_statements = cx.ast.stmts.iter_enumerated().find_map(|(id, it)| match it.kind {
        StmtKind::If { condition, then, otherwise } if cx.range(condition) == written => {
            let rest = if leaves(cx, then) { statements_after(cx, id) } else { &[] };
            let others = otherwise.iter().chain(rest).map(|&it| work.of_statement(cx, it)).sum();
            let whole = rest.last().map_or(it.range, |&last| it.range.to(cx.ast[last].range));
            Some(Branch { condition, whole, paths: vec![work.of_statement(cx, then), others] })
        }
        StmtKind::Switch { value, body } if cx.range(value) == written => {
            Some(Branch { condition: value, whole: it.range, paths: work.of_cases(cx, body) })
        }
        _ => None,
    });
    of_statements.or_else(|| {
        cx.ast.exprs.iter().find_map(|it| match it.kind {
            ExprKind::Conditional { condition, then, otherwise }
                if cx.range(condition) == written =>
            {
                let paths = [then, otherwise].map(|it| work.of_expression(cx, it)).into();
                Some(Branch { condition, whole: it.range, paths })
            }
            _ => None,
        })
    })
}

fn leaves(cx: &Context<'_>, path: StmtId) -> bool {
    let last = match cx.ast[path].kind {
        StmtKind::Compound(list) => cx.ast[list].last().copied(),
        _ => Some(path),
    };
    last.is_some_and(|it| matches!(cx.ast[it].kind, StmtKind::Return(_) | StmtKind::Continue))
}

fn statements_after<'a>(cx: &Context<'a>, statement: StmtId) -> &'a [StmtId] {
    let found = cx.ast.stmts.iter().find_map(|it| {
        let StmtKind::Compound(list) = it.kind else { return None };
        let at = cx.ast[list].iter().position(|&it| it == statement)?;
        Some(&cx.ast[list][at + 1..])
    });
    found.unwrap_or_default()
}

fn uneven_loop(
    cx: &Context<'_>,
    cost: &Cost<'_>,
    work: &mut Work,
    run: &LoopRun,
) -> Option<Diagnostic> {
    let (fewest, most) = run.extremes.filter(|_| run.passes > run.needed)?;
    let cx = &cx.context_at(run.keyword)?;
    let (id, condition) = cx.ast.stmts.iter_enumerated().find_map(|(id, it)| match it.kind {
        StmtKind::For { condition: Some(condition), .. } | StmtKind::While { condition, .. } => {
            (it.range.first == run.keyword).then_some((id, condition))
        }
        _ => None,
    })?;
    let gain = cost.gain_of_saving(run.times * (run.passes - run.needed) * work.of_pass(cx, id))?;
    let site = Site { range: cx.range(condition), call: None };
    let message = format!(
        "`{}` gives neighbouring work-items from {fewest} to {most} passes",
        cx.snippet(site.range)
    );
    let help = format!(
        "order the work so that {} neighbouring work-items have like counts",
        cost.run.gpu.sub_group
    );
    Some(
        advice(cx, &BRANCH_DIVERGENCE, site, gain, message)
            .label("a sub-group waits for its slowest work-item")
            .help(help),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_advice;

    const SLOW: &str = "
float slow(float v) { for (int i = 0; i < 20; i++) v = sin(v); return v; }";

    #[test]
    fn long_paths_and_idle_lanes_are_found() {
        check_advice(
            &BRANCH_DIVERGENCE,
            &(SLOW.to_owned()
                + r"
kernel void chain(global float *a) {
    int id = get_global_id(0);
    if (id % 3 == 0) a[id] = slow(1);
    //  ^^^^^^^^^^^ info: branch-divergence
    else if (id % 3 == 1) a[id] = slow(2);
    else a[id] = slow(3);
}
kernel void cases(global float *a) {
    int id = get_global_id(0);
    switch (id & 1) { case 0: a[id] = slow(1); break; default: a[id] = slow(2); }
    //      ^^^^^^ info: branch-divergence
}
kernel void checkers(global float *a, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    if ((x + y) & 1) return;
    //  ^^^^^^^^^^^ info: branch-divergence
    a[y * n + x] = slow(1);
}
kernel void uneven(global float *a) {
    int id = get_global_id(0);
    for (int i = 0; i < id % 32; i++) a[id] = slow(i);
    //              ^^^^^^^^^^^ info: branch-divergence
}"),
        );
    }

    #[test]
    fn guards_selects_and_data_are_left_alone() {
        check_advice(
            &BRANCH_DIVERGENCE,
            &(SLOW.to_owned()
                + r"
kernel void guard(global float *a, int n) { if (get_global_id(0) < n) a[get_global_id(0)] = slow(1); }
kernel void first(global float *a) { if (get_local_id(0) == 0) a[get_group_id(0)] = slow(1); }
kernel void leaders(global float *a) { if (get_local_id(0) == 0) a[get_local_id(1)] = slow(1); }
kernel void by_sub_group(global float *a) { if (get_global_id(0) / 32 % 2) a[get_global_id(0)] = slow(1); }
kernel void data(global float *a) { if (a[get_global_id(0)] > 0) a[get_global_id(0)] = slow(1); }
// cllint: launch local = [16, 16]
kernel void triangle(global float *a, int n) {
    if (get_global_id(0) < get_global_id(1)) a[get_global_id(1) * n + get_global_id(0)] = slow(1);
}
kernel void selects(global float *a) {
    float v = 1;
    for (int i = 0; i < 1000; i++) if (get_global_id(0) & 1) v *= 2; else v += 1;
    a[get_global_id(0)] = v;
}"),
        );
    }
}
