//! What each builtin function means to the analysis.

use std::sync::LazyLock;

use cllint_base::spelling::matches_pattern;
use rustc_hash::FxHashMap;

use crate::arithmetic::Op;
use crate::term::Query;
use crate::trace::{Phase, Scope};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BuiltinEffect {
    Query(Query),
    /// The size of a whole group, even in a smaller one at the end of the range.
    EnqueuedLocalSize,
    SubGroupCount,
    GlobalOffset,
    /// The ids of all dimensions, flattened.
    LinearId(Query),
    /// The same for all work-items, but not modelled.
    Uniform,
    Barrier(Scope, Phase),
    Collective(Scope, Sharing),
    /// All work-items must reach it, but none waits there.
    Convergent(Scope),
    Copy(CopyShape),
    Wait,
    Fence,
    /// It neither changes nor orders what other work-items see.
    Hint,
    /// True for the first work-item of a sub-group.
    Elect,
    /// Like `Pure`, and it stores through its last argument, as `sincos` does.
    SecondResult,
    Atomic(AtomicOp),
    /// `vload` and its kin. The aligned ones give three elements the room of four.
    Transfer {
        is_store: bool,
        is_aligned: bool,
    },
    Image {
        is_write: bool,
    },
    /// An image's extent in one dimension, or in all.
    ImageSize(Option<u8>),
    Arithmetic(Op),
    MultiplyAdd,
    Clamp,
    Abs,
    Select,
    /// `any` and `all`.
    TopBits {
        needs_all: bool,
    },
    Convert,
    /// Its result depends on its arguments alone.
    Pure,
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CopyShape {
    Contiguous,
    /// The `global` side has a stride.
    Strided,
    Rectangle,
}

/// What the work-items get from a collective.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sharing {
    Same,
    /// The same value, chosen by the later arguments.
    Broadcast,
    Own,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AtomicOp {
    Load,
    Store,
    Exchange,
    TestAndSet,
    /// `atomic_cmpxchg`, which takes the expected value.
    CompareValue,
    /// `atomic_compare_exchange_*`, which take a pointer to it.
    ComparePointee,
    Extremum,
    Modify,
}

/// Each row lists names, in which `*` stands for any text. A name that is spelled out wins over a
/// pattern, and of patterns the first. Whatever is not listed is `Pure`.
#[rustfmt::skip]
const EFFECTS: &[(&str, BuiltinEffect)] = {
    use BuiltinEffect as E;
    use Scope::{SubGroup, WorkGroup};
    &[
        ("get_local_id", E::Query(Query::LocalId)),
        ("get_group_id", E::Query(Query::GroupId)),
        ("get_global_id", E::Query(Query::GlobalId)),
        ("get_local_size", E::Query(Query::LocalSize)),
        ("get_num_groups", E::Query(Query::GroupCount)),
        ("get_global_size", E::Query(Query::GlobalSize)),
        ("get_sub_group_id", E::Query(Query::SubGroupId)),
        ("get_sub_group_local_id", E::Query(Query::SubGroupLocalId)),
        ("get_sub_group_size get_max_sub_group_size", E::Query(Query::SubGroupSize)),
        ("get_num_sub_groups get_enqueued_num_sub_groups", E::SubGroupCount),
        ("get_enqueued_local_size", E::EnqueuedLocalSize),
        ("get_global_offset", E::GlobalOffset),
        ("get_local_linear_id", E::LinearId(Query::LocalId)),
        ("get_global_linear_id", E::LinearId(Query::GlobalId)),
        ("get_work_dim", E::Uniform),
        ("sub_group_elect", E::Elect),

        ("barrier work_group_barrier", E::Barrier(WorkGroup, Phase::Whole)),
        ("intel_work_group_barrier_arrive", E::Barrier(WorkGroup, Phase::Arrive)),
        ("intel_work_group_barrier_wait", E::Barrier(WorkGroup, Phase::Wait)),
        ("sub_group_barrier", E::Barrier(SubGroup, Phase::Whole)),
        ("atomic_work_item_fence", E::Fence),
        ("mem_fence read_mem_fence write_mem_fence prefetch", E::Hint),

        ("work_group_broadcast", E::Collective(WorkGroup, Sharing::Broadcast)),
        ("work_group_scan_*", E::Collective(WorkGroup, Sharing::Own)),
        ("work_group_*", E::Collective(WorkGroup, Sharing::Same)),
        ("sub_group_broadcast", E::Collective(SubGroup, Sharing::Broadcast)),
        ("sub_group_scan_*", E::Collective(SubGroup, Sharing::Own)),
        ("sub_group_all sub_group_any sub_group_reduce_*", E::Collective(SubGroup, Sharing::Same)),
        ("sub_group_reserve_* sub_group_commit_*", E::Collective(SubGroup, Sharing::Same)),
        ("intel_sub_group*_block_read* intel_sub_group*_block_write*", E::Convergent(SubGroup)),

        ("async_work_group_copy", E::Copy(CopyShape::Contiguous)),
        ("async_work_group_strided_copy", E::Copy(CopyShape::Strided)),
        ("async_work_group_copy_2D2D async_work_group_copy_3D3D", E::Copy(CopyShape::Rectangle)),
        ("async_work_group_copy_fence", E::Convergent(WorkGroup)),
        ("wait_group_events", E::Wait),

        ("atomic_load*", E::Atomic(AtomicOp::Load)),
        ("atomic_init atomic_store* atomic_flag_clear*", E::Atomic(AtomicOp::Store)),
        ("atom_xchg atomic_xchg atomic_exchange*", E::Atomic(AtomicOp::Exchange)),
        ("atomic_flag_test_and_set*", E::Atomic(AtomicOp::TestAndSet)),
        ("atom_cmpxchg atomic_cmpxchg", E::Atomic(AtomicOp::CompareValue)),
        ("atomic_compare_exchange_*", E::Atomic(AtomicOp::ComparePointee)),
        ("atom_min atom_max atomic_min atomic_max", E::Atomic(AtomicOp::Extremum)),
        ("atomic_fetch_min* atomic_fetch_max*", E::Atomic(AtomicOp::Extremum)),
        ("atom_* atomic_*", E::Atomic(AtomicOp::Modify)),

        ("vloada_*", E::Transfer { is_store: false, is_aligned: true }),
        ("vload*", E::Transfer { is_store: false, is_aligned: false }),
        ("vstorea_*", E::Transfer { is_store: true, is_aligned: true }),
        ("vstore*", E::Transfer { is_store: true, is_aligned: false }),
        ("fract frexp lgamma_r modf remquo sincos", E::SecondResult),

        ("read_image*", E::Image { is_write: false }),
        ("write_image*", E::Image { is_write: true }),
        ("get_image_width", E::ImageSize(Some(0))),
        ("get_image_height", E::ImageSize(Some(1))),
        ("get_image_depth", E::ImageSize(Some(2))),
        ("get_image_dim", E::ImageSize(None)),
        ("get_image_* convert_*_sat*", E::Pure),

        ("min", E::Arithmetic(Op::Min)),
        ("max", E::Arithmetic(Op::Max)),
        ("mul24", E::Arithmetic(Op::Multiply)),
        ("mad24", E::MultiplyAdd),
        ("clamp", E::Clamp),
        ("abs", E::Abs),
        ("any", E::TopBits { needs_all: false }),
        ("all", E::TopBits { needs_all: true }),
        ("select", E::Select),
        ("convert_*", E::Convert),

        // The ballots, shuffles and `non_uniform` functions work on whichever work-items are active.
        ("sub_group_* intel_* img_swap_* get_* to_* clock_*", E::Unknown),
        ("read_pipe write_pipe reserve_* enqueue_* printf", E::Unknown),
    ]
};

struct Table {
    names: FxHashMap<&'static str, BuiltinEffect>,
    patterns: Vec<(&'static str, BuiltinEffect)>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let entries =
        EFFECTS.iter().flat_map(|&(names, it)| names.split(' ').map(move |name| (name, it)));
    let (patterns, names): (Vec<_>, Vec<_>) = entries.partition(|(name, _)| name.contains('*'));
    Table { names: names.into_iter().collect(), patterns }
});

impl BuiltinEffect {
    pub fn of(name: &str) -> Self {
        let matches =
            |pattern: &str| pattern.get(..3) == name.get(..3) && matches_pattern(pattern, name);
        let by_pattern = || TABLE.patterns.iter().find(|it| matches(it.0)).map(|it| it.1);
        TABLE.names.get(name).copied().or_else(by_pattern).unwrap_or(Self::Pure)
    }

    pub fn is_collective(self) -> bool {
        matches!(
            self,
            Self::Barrier(..)
                | Self::Collective(..)
                | Self::Convergent(_)
                | Self::Copy(_)
                | Self::Wait
        )
    }
}
