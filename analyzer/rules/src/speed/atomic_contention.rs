//! `atomic-contention`: many work-items update the same few words, and so take turns.

use cllint_base::diagnostic::Diagnostic;
use cllint_base::rules::ATOMIC_CONTENTION;
use cllint_flow::AccessKind;
use cllint_flow::group_run::{AccessRun, DataTest, Pattern, blocks};
use cllint_front::types::Space;
use cllint_front::unit::Context;

use super::wording::{advice, grouped, heaviest, likewise};
use crate::check::{Check, Checks};
use crate::cost::{Cost, Load};

pub(super) const CHECKS: Checks = Checks::of(&ATOMIC_CONTENTION, &[Check::Speed(check)]);

/// A group can keep a copy of so many words in `local` memory.
const FEW_WORDS: u64 = 1_024;
/// With fewer updates of a word by one group, there is little to combine.
const MANY_UPDATES: u64 = 4;

/// What a sub-group's update costs: if the hardware can combine its lanes, if not, and if they retry.
const OF_ONE_WORD: f64 = 800.0;
const OF_FEW_WORDS: f64 = 2_500.0;
const OF_RETRIES: f64 = 50_000.0;

#[derive(Clone, Copy)]
enum Contention {
    /// So many work-items of a group update each of so many words.
    Shared { updates: u64, words: u64, retries: bool },
    /// The data chooses among so many words.
    Bins(u64),
}

fn check(cx: &Context<'_>, cost: &Cost<'_>, found: &mut Vec<Diagnostic>) {
    let updates = cost.run.accesses.iter().filter(|it| it.kind == AccessKind::Atomic);
    let contended = updates.filter_map(|it| Some((it.object, (it, contention(cx, it)?))));
    for (object, all) in grouped(contended) {
        let excess = |&(access, contention): &(&AccessRun, Contention)| {
            access.samples.times
                * match contention {
                    Contention::Shared { retries: true, .. } => OF_RETRIES,
                    Contention::Shared { words: 1, .. } => OF_ONE_WORD,
                    _ => OF_FEW_WORDS,
                }
        };
        let Some(gain) = cost.gain_without(Load::memory(all.iter().map(excess).sum())) else {
            continue;
        };
        let Some((access, contention)) = heaviest(all.iter().copied(), excess) else { continue };
        let (name, function) = (cx.token_text(object), cx.token_text(access.site.range.first));
        let (message, help) = match contention {
            Contention::Bins(words) => (
                format!(
                    "all work-items contend in `{function}` for at most {words} words of `{name}`"
                ),
                format!(
                    "count in a `local` copy of `{name}`, with many elements for each work-item, and add it to `{name}` once a group"
                ),
            ),
            Contention::Shared { updates, words, .. } => {
                let who = match access.data_test {
                    DataTest::None if cost.run.is_size_known => {
                        format!("{} work-items", updates * words)
                    }
                    DataTest::None => "all work-items".to_owned(),
                    _ => "the work-items that pass the test".to_owned(),
                };
                let what =
                    if words == 1 { "one word".to_owned() } else { format!("{words} words") };
                (
                    format!("in each group, {who} contend in `{function}` for {what} of `{name}`"),
                    format!(
                        "reduce each group's values in `local` memory first, and let one work-item update `{name}`"
                    ),
                )
            }
        };
        let label = match contention {
            Contention::Shared { retries: true, .. } => {
                "each success makes all the others try again"
            }
            _ => "the updates of a word take turns",
        };
        let diagnostic =
            advice(cx, &ATOMIC_CONTENTION, access.site, gain, message).label(label).help(help);
        found.push(likewise(diagnostic, all.iter().map(|it| it.0.site)));
    }
}

fn contention(cx: &Context<'_>, access: &AccessRun) -> Option<Contention> {
    if access.data_test == DataTest::Seldom {
        return None;
    }
    let function = cx.token_text(access.site.range.first);
    let retries =
        !access.loops.is_empty() && (function.contains("xchg") || function.contains("exchange"));
    let reach = access.reach.map(|it| it / access.size).filter(|&it| it <= FEW_WORDS);
    let is_global = access.space == Space::Global;
    if access.pattern == Pattern::Data {
        return reach.filter(|_| is_global).map(Contention::Bins);
    }
    let requests = access.samples.executions.first()?;
    let lanes: u64 = requests.iter().map(|it| it.lanes.len() as u64).sum();
    let words = blocks(requests.iter().flat_map(|it| it.bytes(1)), 1);
    // One update for each sub-group is the remedy. So are words that a group has to itself.
    let is_combined = lanes <= requests.len() as u64;
    let is_common =
        is_global && (!access.differs_by_group || reach.is_some_and(|it| it <= 2 * words));
    let updates = lanes / words;
    (updates >= MANY_UPDATES && !is_combined && (retries || is_common))
        .then_some(Contention::Shared { updates, words, retries })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_advice;

    #[test]
    fn words_that_many_update_are_found() {
        check_advice(
            &ATOMIC_CONTENTION,
            r"
void add(volatile global uint *to, float v) {
    uint was;
    do was = *to; while (atomic_cmpxchg(to, was, as_uint(as_float(was) + v)) != was);
    // expect: info: atomic-contention
}
kernel void by_group(global float *in, global uint *sums) { add(&sums[get_group_id(0)], in[get_global_id(0)]); }
kernel void matches(global const int *in, global int *count) {
    if (in[get_global_id(0)] > 0) atomic_inc(count);
    //                            ^^^^^^^^^^^^^^^^^ info: atomic-contention
}
kernel void few(global int *sums) { atomic_add(&sums[get_global_id(0) % 4], 2); }
// expect: info: atomic-contention
kernel void histogram(global const uchar *in, global int *bins) { atomic_inc(&bins[in[get_global_id(0)]]); }
// expect: info: atomic-contention",
        );
    }

    #[test]
    fn rare_spread_and_combined_updates_are_left_alone() {
        check_advice(
            &ATOMIC_CONTENTION,
            r"
bool overlaps(int a, int b) { bool hit = true; hit = a > 9 ? false : hit; return b < a ? false : hit; }
kernel void k(global const int *in, global int *out, local int *part) {
    int id = get_global_id(0), me = get_local_id(0);
    if (in[id] == 42) atomic_inc(out);
    if (overlaps(in[id], in[id + 1])) atomic_inc(out);
    atomic_inc(&out[id]);
    atomic_inc(&out[in[id]]);
    atomic_add(&out[get_group_id(0)], 1);
    atomic_inc(part);
    atomic_add(&out[me], part[me]);
    if (me % 32 == 0) atomic_inc(out);
}",
        );
    }
}
