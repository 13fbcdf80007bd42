//! A rough estimate of a kernel's time on a GPU, which tells the advice that pays from the rest.
//!
//! The unit is one arithmetic instruction of one sub-group. The weights were fitted to
//! `bench/advice` on an NVIDIA H100, and `docs/speed.md` has the result.

mod bundles;
mod work;

use std::ops::{Add, Sub};

use cllint_base::launch::{Launch, Launches, Origin};
use cllint_base::target::Gpu;
use cllint_flow::Summary;
use cllint_flow::group_run::{AccessRun, GroupRun, Pattern};
use cllint_front::types::Space;
use cllint_front::unit::Context;

pub(crate) use self::bundles::Bundle;
pub(crate) use self::work::{ROUTINE, Work};

/// A segment that comes from the device's memory, or goes there.
pub(crate) const SEGMENT: f64 = 11.5;
/// One turn of the cache or of `local` memory.
pub(crate) const TURN: f64 = 4.0;
/// A cache line that is written through.
pub(crate) const STORE: f64 = 16.0;
/// What it takes to start a sub-group and to wait for its first load.
const OVERHEAD: f64 = 80.0;
/// Advice that is estimated to gain less is not given.
const LEAST_GAIN: f64 = 1.28;

/// What one sub-group asks of each part of a GPU.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Load {
    pub arithmetic: f64,
    pub memory: f64,
    pub cache: f64,
    pub stores: f64,
}

impl Load {
    pub fn arithmetic(arithmetic: f64) -> Self {
        Self { arithmetic, ..Self::default() }
    }

    pub fn memory(memory: f64) -> Self {
        Self { memory, ..Self::default() }
    }

    pub fn cache(cache: f64) -> Self {
        Self { cache, ..Self::default() }
    }

    /// The parts work side by side, so the busiest counts most.
    pub fn time(self) -> f64 {
        [self.arithmetic, self.memory, self.cache, self.stores]
            .into_iter()
            .fold(OVERHEAD, f64::hypot)
    }

    fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            arithmetic: combine(self.arithmetic, other.arithmetic),
            memory: combine(self.memory, other.memory),
            cache: combine(self.cache, other.cache),
            stores: combine(self.stores, other.stores),
        }
    }
}

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, f64::add)
    }
}

impl Sub for Load {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| (a - b).max(0.0))
    }
}

impl std::iter::Sum for Load {
    fn sum<I: Iterator<Item = Self>>(loads: I) -> Self {
        loads.fold(Self::default(), Self::add)
    }
}

/// How fast a kernel is estimated to be after a remedy, in percent.
#[derive(Clone, Copy)]
pub(crate) struct Gain(pub u32);

pub(crate) struct Cost<'a> {
    pub run: GroupRun,
    pub summaries: &'a [Summary],
    pub bundles: Vec<Bundle>,
    /// Its arithmetic as it is, and its accesses at their best. So one fault does not hide another.
    base: Load,
}

/// The run of a kernel under its largest launch, where speed matters most.
pub fn run_group(
    cx: &Context<'_>,
    summaries: &[Summary],
    of_program: &Launches,
    gpu: Gpu,
) -> Option<GroupRun> {
    let work_items = |launch: &&Launch| {
        launch.global.iter().flatten().fold(1u64, |all, it| all.saturating_mul(it.unwrap_or(1024)))
    };
    let launches = crate::launches::of_kernel(cx, of_program);
    let mut run = GroupRun::of(cx, summaries, launches.iter().rev().max_by_key(work_items), gpu)?;
    // That one run of the host had a square range says nothing of the next.
    run.can_swap_ids &= matches!(&launches[..], [only] if only.origin == Origin::Stated);
    Some(run)
}

impl<'a> Cost<'a> {
    /// `None` unless the item is a kernel without errors, and the target a GPU.
    pub fn of(cx: &Context<'_>, summaries: &'a [Summary], of_program: &Launches) -> Option<Self> {
        let run = run_group(cx, summaries, of_program, cx.target.gpu()?)?;
        let bundles = Bundle::all(cx, &run);
        let others = run.accesses.iter().map(|access| match (access.space, access.pattern) {
            (Space::Local, Pattern::Data) => Load::cache(2.0 * TURN * access.distinct_times()),
            (Space::Local, _) => Load::cache(TURN * turns(access, run.gpu, |it| it).1),
            // Half of the lanes, say, have a segment of their own.
            (_, Pattern::Data) => Load::memory(4.0 * SEGMENT * access.distinct_times()),
            _ => Load::default(),
        });
        let base = Load::arithmetic(Work::new(&run).of_statement(cx, cx.body()?))
            + bundles.iter().map(|it| it.least).chain(others).sum();
        Some(Self { run, summaries, bundles, base })
    }

    /// Of doing without a load that comes on top of the least. `None` if it does not pay.
    pub fn gain_without(&self, excess: Load) -> Option<Gain> {
        gain(self.base + excess, self.base)
    }

    /// Of doing without so much of the kernel's own arithmetic.
    pub fn gain_of_saving(&self, arithmetic: f64) -> Option<Gain> {
        gain(self.base, self.base - Load::arithmetic(arithmetic))
    }
}

fn gain(before: Load, after: Load) -> Option<Gain> {
    let ratio = before.time() / after.time();
    (ratio >= LEAST_GAIN).then_some(Gain((100.0 * ratio) as u32))
}

/// The turns of `local` memory that an access takes for a sub-group in all, and the least.
pub(crate) fn turns(access: &AccessRun, gpu: Gpu, moved: impl Fn(i64) -> i64) -> (f64, f64) {
    let uses = access.requests().map(|it| it.bank_use(access.size, gpu, &moved));
    let (turns, least) = uses.fold((0, 0), |all, it| (all.0 + it.turns, all.1 + it.least));
    let weight = access.distinct_times() / access.requests().count().max(1) as f64;
    (turns as f64 * weight, least as f64 * weight)
}
