//! Makes a small kernel, runs all its work-items, and holds the flow analysis to what they did.
#![no_main]

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cllint_analyzer::coverage::Races;
use cllint_analyzer::{BuildOptions, Program, Session, Severity, SourceFile, Target, Version};
use cllint_fuzz::model::{self, Event, Statement};
use cllint_fuzz::{Choices, Header};

/// No two work-items write equal values, which would be no race.
const ACTIONS: [&str; 5] = [
    "s[@] = id;",
    "sum += s[@];",
    "g[@] = id;",
    "sum += g[@];",
    "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
];
const BARRIER: usize = 4;
/// Of both arrays.
const LENGTH: i32 = 128;

static TARGET: LazyLock<Arc<Target>> = LazyLock::new(|| Target::for_version(Version::V1_2).into());

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
}

#[derive(Debug)]
struct Launch {
    width: i32,
    height: i32,
    groups: i32,
    n: i32,
    m: i32,
}

#[derive(Debug, Default, PartialEq)]
struct Faults {
    local_race: bool,
    global_race: bool,
    /// Work-items of a group pass different barriers.
    divergence: bool,
    /// Or the same ones in different rounds of a loop.
    other_rounds: bool,
    bad_index: bool,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let choices = &mut Choices(bytes);
    let launch = Launch {
        width: choices.one_of(&[4, 8, 2, 3, 6, 16, 1]),
        height: choices.one_of(&[1, 1, 2, 3]),
        groups: choices.one_of(&[2, 1, 3]),
        n: choices.below(20) as i32 - 2,
        m: choices.below(9) as i32,
    };
    // How many of the launch's facts the analysis is told.
    let told = choices.one_of(&[4, 4, 0, 1, 2]);
    let is_wild = choices.below(8) == 7;
    let mut body = model::generate(choices, ACTIONS.len());
    if !is_wild {
        body = nearly_right(body, &launch);
    }
    let text = kernel(&body, &launch, told);

    cllint_fuzz::show(&text);
    let main = Arc::new(SourceFile::new("main.cl", text.as_str()));
    let program = Program::new(main, BuildOptions::default(), TARGET.clone());
    let report = SESSION.with_borrow_mut(|it| it.check(&program, &Header::empty()));
    cllint_fuzz::assert_placed(&report.findings);
    let is_valid = |it: &cllint_analyzer::Finding| it.severity != Severity::Error;
    assert!(report.findings.iter().all(is_valid), "an error in\n{text}");

    let Some(faults) = simulate(&body, &launch) else { return };
    if faults.bad_index {
        return;
    }
    let is_faulty = faults.local_race || faults.global_race || faults.divergence;
    let is_free = report.kernels[0].races() == Races::Free;
    assert!(!(is_faulty && is_free), "wrongly free: {faults:?} in {launch:?}\n{text}");
    if told < 4 || faults.other_rounds {
        return;
    }
    for finding in report.findings.iter().filter(|it| it.severity == Severity::Warning) {
        let is_true = match finding.rule.name {
            "local-race" => faults.local_race,
            "global-race" => faults.global_race,
            "barrier-divergence" | "launch-comment" => false,
            _ => true,
        };
        assert!(is_true, "false alarm: {}\n{text}", finding.message);
    }
});

/// Drops each statement that brings a fault, but the last may race or diverge. Of a kernel with many
/// faults, any answer but `free` would be right.
fn nearly_right(statements: Vec<Statement>, launch: &Launch) -> Vec<Statement> {
    let (mut body, count) = (Vec::new(), statements.len());
    for (index, statement) in statements.into_iter().enumerate() {
        body.push(statement);
        let is_kept = |it: Faults| it == Faults::default() || index + 1 == count && !it.bad_index;
        if !simulate(&body, launch).is_some_and(is_kept) {
            body.pop();
        }
    }
    body
}

fn kernel(body: &[Statement], launch: &Launch, told: usize) -> String {
    let Launch { width, height, groups, n, m } = launch;
    let (rows, y) = match height {
        1 => (String::new(), "get_group_id(0)"),
        _ => (format!(", {height}"), "get_local_id(1)"),
    };
    let id = if *height == 1 { "i" } else { "i + 64 * y" };
    let facts = [
        format!("local = [{width}{rows}]"),
        format!("global = [{}{rows}]", width * groups),
        format!("arguments = {{ n = {n}, m = {m} }}"),
        format!("buffers = {{ g = {} }}", 4 * LENGTH),
    ];
    let comment = match told {
        0 => String::new(),
        _ => format!("// cllint: launch {}", facts[..told].join(", ")),
    };
    format!(
        "{comment}
kernel void fuzzed(global int *g, global int *out, int n, int m) {{
local int s[{LENGTH}];
int l = get_local_id(0), i = get_global_id(0), y = {y}, id = {id}, sum = 0;
{}atomic_add(out, sum);
}}\n",
        model::print(body, &ACTIONS)
    )
}

struct Access {
    group: i32,
    item: (i32, i32),
    /// The barriers in front of it.
    phase: usize,
    is_write: bool,
}

fn simulate(body: &[Statement], launch: &Launch) -> Option<Faults> {
    let &Launch { width, height, groups, n, m } = launch;
    let mut faults = Faults::default();
    // By the index, and the group if the array is the local one.
    let mut cells = HashMap::<_, Vec<Access>>::new();
    for group in 0..groups {
        let mut first = None;
        for item @ (l, row) in (0..width).flat_map(|l| (0..height).map(move |row| (l, row))) {
            let y = if height == 1 { group } else { row };
            let mut barriers = Vec::new();
            for Event { kind, id, operand, rounds } in
                model::run(body, [l, group * width + l, y, n, m])?
            {
                if kind == BARRIER {
                    barriers.push((id, rounds));
                    continue;
                }
                faults.bad_index |= !(0..LENGTH).contains(&operand);
                let access = Access { group, item, phase: barriers.len(), is_write: kind % 2 == 0 };
                cells.entry((operand, (kind < 2).then_some(group))).or_default().push(access);
            }
            let first = first.get_or_insert_with(|| barriers.clone());
            faults.other_rounds |= *first != barriers;
            faults.divergence |= !first.iter().map(|it| it.0).eq(barriers.iter().map(|it| it.0));
        }
    }
    let collide = |a: &Access, b: &Access| {
        a.is_write && (a.group != b.group || a.item != b.item && a.phase == b.phase)
    };
    for ((_, group), all) in cells {
        let race = if group.is_some() { &mut faults.local_race } else { &mut faults.global_race };
        *race = *race || all.iter().any(|a| all.iter().any(|b| collide(a, b)));
    }
    Some(faults)
}
