//! Replays one work-group from the middle of a launch, to tell what its sub-groups ask of a GPU:
//! which addresses they reach together, which paths they take, and how often.
//!
//! Nothing here is a proof. What the launch leaves open gets a usual value, and counts are estimates.

mod accesses;
mod leads;
mod recorder;
mod setup;
mod subscripts;
mod traffic;

use cllint_base::launch::Launch;
use cllint_base::target::Gpu;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::unit::Context;

pub use self::accesses::{AccessRun, DataTest, Pattern, Samples};
pub use self::leads::Lead;
use self::recorder::Recorder;
pub use self::subscripts::{IndexSource, RuntimeSubscript, runtime_subscripts};
pub use self::traffic::{BankUse, Request, WIDEST, blocks};
use crate::known_launch::KnownLaunch;
use crate::summary::Summary;
use crate::walk;

/// The passes of a loop whose end is up to the host or the data.
pub const USUAL_PASSES: f64 = 32.0;
/// The replays beyond the first, each with arguments that lead to code that was not reached.
const FURTHER_REPLAYS: usize = 3;

pub struct GroupRun {
    /// With the launch's size of a sub-group, if it has one.
    pub gpu: Gpu,
    pub size: [u32; 3],
    pub is_size_known: bool,
    /// The dimension in which a lane's neighbour lies: the first in which a group extends.
    pub along: usize,
    /// Whether it matters which work-items form a group.
    pub uses_groups: bool,
    /// Whether the range is known to be as wide as it is high, and the kernel ignores its groups.
    pub can_swap_ids: bool,
    /// How many were replayed.
    pub sub_groups: usize,
    /// What some work-item reached, in program order.
    pub accesses: Vec<AccessRun>,
    pub paths: Vec<PathRun>,
    pub loops: Vec<LoopRun>,
}

/// One way on from a condition that only the ids and the launch decide.
#[derive(Clone, Copy, Debug)]
pub struct PathRun {
    pub condition: TokenRange,
    /// Among the condition's paths: 1 for an `else`.
    pub position: usize,
    /// How often a sub-group comes to the condition, on average.
    pub times: f64,
    /// The share of those times in which some lane takes the path.
    pub taken: f64,
    /// The same if the work-items that take it were neighbours.
    pub needed: f64,
    /// The share of lanes that are busy on it.
    pub busy: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct LoopRun {
    pub keyword: TokenId,
    /// How often a sub-group enters it, on average.
    pub times: f64,
    /// For each of those times, until its last lane leaves.
    pub passes: f64,
    /// The same if work-items with like counts were neighbours.
    pub needed: f64,
    /// The fewest and the most passes of a work-item, where the ids decide them.
    pub extremes: Option<(i64, i64)>,
    /// Whether `passes` is more than a guess.
    pub is_counted: bool,
    /// Whether all work-items have the same count.
    pub is_uniform: bool,
    pub has_collective: bool,
}

impl GroupRun {
    /// `None` unless the item is a kernel without errors.
    pub fn of(
        cx: &Context<'_>,
        summaries: &[Summary],
        launch: Option<&Launch>,
        mut gpu: Gpu,
    ) -> Option<Self> {
        cx.function().filter(|it| it.1.is_kernel && !cx.model.has_errors && cx.body().is_some())?;
        let trace = &walk::trace(cx, summaries, KnownLaunch::new(cx, launch))?;
        gpu.sub_group = trace.launch.sub_group.map_or(gpu.sub_group, |it| it.min(256) as u32);
        let (scenario, lanes) = setup::scenario(trace, gpu.sub_group);
        let mut seen = Recorder::record(trace, &scenario, lanes);
        let mut unreached = trace.accesses();
        for _ in 0..FURTHER_REPLAYS {
            let is_blind = seen.accesses.iter().all(Option::is_none);
            let Some(values) = unreached.find_map(|(index, event, _)| {
                let values = setup::leading_to(trace, event, is_blind);
                (seen.accesses[index].is_none() && !values.is_empty()).then_some(values)
            }) else {
                break;
            };
            let mut further = scenario.clone();
            further.values.extend(values);
            seen.add(Recorder::record(trace, &further, lanes));
        }
        let along = scenario.size.iter().position(|&it| it > 1).unwrap_or(0);
        let uses_groups = trace.asks_about_groups
            || trace.has_sub_groups()
            || trace.collectives().next().is_some();
        let [width, height, _] = trace.launch.global;
        Some(Self {
            gpu,
            size: scenario.size,
            along,
            is_size_known: trace.launch.has_group_size(),
            uses_groups,
            can_swap_ids: width.is_some()
                && width == height
                && trace.launch.offset == [Some(0); 3]
                && !uses_groups
                && trace.unfollowed.is_none(),
            sub_groups: lanes.div_ceil(gpu.sub_group as usize),
            accesses: accesses::describe(trace, seen.accesses, along),
            paths: seen.paths.into_iter().flatten().collect(),
            loops: seen.loops.into_iter().flatten().collect(),
        })
    }
}
