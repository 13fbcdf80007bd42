//! What each builtin function means to the analysis.

use crate::arithmetic::Op;
use crate::dependencies::Dependencies;
use crate::term::Query;
use crate::trace::Scope;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BuiltinEffect {
    Query(Query),
    GlobalSize,
    GlobalOffset,
    /// The ids of all dimensions, flattened.
    LinearId(Query),
    /// Its result has these dependencies, whatever its arguments.
    Varies(Dependencies),
    Barrier(Scope),
    Collective(Scope, Sharing),
    /// All work-items must reach it, but none waits there.
    Convergent(Scope),
    Copy {
        is_contiguous: bool,
    },
    Wait,
    Fence,
    Atomic(AtomicOp),
    /// `vload` and its kin, with the number of elements and their stride.
    Load(u8, u8),
    Store(u8, u8),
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

const SUB_GROUP_LANE: Dependencies = Dependencies::DIFFERS_IN_SUB_GROUP.with(Dependencies::UNKNOWN);
const SUB_GROUP: Dependencies = Dependencies::DIFFERS_BY_SUB_GROUP.with(Dependencies::UNKNOWN);

impl BuiltinEffect {
    pub fn of(name: &str) -> Self {
        match name {
            "get_local_id" => Self::Query(Query::LocalId),
            "get_group_id" => Self::Query(Query::GroupId),
            "get_global_id" => Self::Query(Query::GlobalId),
            "get_local_size" | "get_enqueued_local_size" => Self::Query(Query::LocalSize),
            "get_num_groups" => Self::Query(Query::GroupCount),
            "get_global_size" => Self::GlobalSize,
            "get_global_offset" => Self::GlobalOffset,
            "get_local_linear_id" => Self::LinearId(Query::LocalId),
            "get_global_linear_id" => Self::LinearId(Query::GlobalId),
            "get_sub_group_id" => Self::Varies(SUB_GROUP),
            "get_sub_group_local_id" | "sub_group_elect" => Self::Varies(SUB_GROUP_LANE),
            "barrier" | "work_group_barrier" => Self::Barrier(Scope::WorkGroup),
            "intel_work_group_barrier_wait" => Self::Barrier(Scope::WorkGroup),
            "intel_work_group_barrier_arrive" | "async_work_group_copy_fence" => {
                Self::Convergent(Scope::WorkGroup)
            }
            "sub_group_barrier" => Self::Barrier(Scope::SubGroup),
            "async_work_group_copy" => Self::Copy { is_contiguous: true },
            "async_work_group_strided_copy"
            | "async_work_group_copy_2D2D"
            | "async_work_group_copy_3D3D" => Self::Copy { is_contiguous: false },
            "wait_group_events" => Self::Wait,
            "get_image_width" => Self::ImageSize(Some(0)),
            "get_image_height" => Self::ImageSize(Some(1)),
            "get_image_depth" => Self::ImageSize(Some(2)),
            "get_image_dim" => Self::ImageSize(None),
            "min" => Self::Arithmetic(Op::Min),
            "max" => Self::Arithmetic(Op::Max),
            "mul24" => Self::Arithmetic(Op::Multiply),
            "mad24" => Self::MultiplyAdd,
            "clamp" => Self::Clamp,
            "abs" => Self::Abs,
            "any" | "all" => Self::TopBits { needs_all: name == "all" },
            "select" => Self::Select,
            "atomic_work_item_fence" => Self::Fence,
            _ => Self::of_family(name),
        }
    }

    fn of_family(name: &str) -> Self {
        let Some((family, rest)) = name.split_once('_') else { return Self::of_transfer(name) };
        match (family, rest.strip_prefix("group_")) {
            ("work", Some(operation)) => Self::of_collective(Scope::WorkGroup, operation),
            ("sub", Some(operation)) => Self::of_collective(Scope::SubGroup, operation),
            ("atomic" | "atom", _) => Self::Atomic(AtomicOp::of(rest)),
            ("convert", _) if !rest.contains("_sat") => Self::Convert,
            ("read" | "write", _) if rest.starts_with("image") => {
                Self::Image { is_write: family == "write" }
            }
            ("intel", _) if is_block_transfer(rest) => Self::Convergent(Scope::SubGroup),
            ("get", _) if rest.starts_with("image") => Self::Pure,
            ("get" | "intel" | "read" | "write" | "reserve" | "enqueue" | "to" | "clock", _) => {
                Self::Unknown
            }
            _ => Self::of_transfer(name),
        }
    }

    fn of_collective(scope: Scope, operation: &str) -> Self {
        let has_prefix = |prefixes: &[&str]| prefixes.iter().any(|it| operation.starts_with(it));
        if operation == "broadcast" {
            Self::Collective(scope, Sharing::Broadcast)
        } else if has_prefix(&["scan_"]) {
            Self::Collective(scope, Sharing::Own)
        } else if has_prefix(&["all", "any", "reduce_", "reserve_", "commit_"]) {
            Self::Collective(scope, Sharing::Same)
        } else {
            // The ballots, shuffles and `non_uniform` functions work on the active work-items.
            Self::Unknown
        }
    }

    fn of_transfer(name: &str) -> Self {
        let (is_load, rest) = match (name.strip_prefix("vload"), name.strip_prefix("vstore")) {
            (Some(rest), _) => (true, rest),
            (_, Some(rest)) => (false, rest),
            _ => return Self::Pure,
        };
        let count = rest.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(1);
        let stride = if count == 3 && rest.starts_with('a') { 4 } else { count };
        if is_load { Self::Load(count, stride) } else { Self::Store(count, stride) }
    }
}

/// `sub_group_block_read4`, `sub_group_2d_block_write_8b_1r16x1c` and their kin.
fn is_block_transfer(name: &str) -> bool {
    name.starts_with("sub_group_")
        && (name.contains("_block_read") || name.contains("_block_write"))
}

impl AtomicOp {
    fn of(operation: &str) -> Self {
        match operation.trim_start_matches("fetch_").trim_end_matches("_explicit") {
            "load" => Self::Load,
            "store" | "init" | "flag_clear" => Self::Store,
            "xchg" | "exchange" => Self::Exchange,
            "flag_test_and_set" => Self::TestAndSet,
            "cmpxchg" => Self::CompareValue,
            "compare_exchange_strong" | "compare_exchange_weak" => Self::ComparePointee,
            "min" | "max" => Self::Extremum,
            _ => Self::Modify,
        }
    }
}
