//! What a value depends on, as a set of bits.
//!
//! Most bits say that a value *may* depend on something, so their absence is a proof. The `DIFFERS`
//! bits say that it is known to, and only they lead to a finding about divergence.

/// The bit of the outermost loop's iteration. Deeper loops follow.
const FIRST_LOOP: u32 = 32;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Dependencies: u64 {
        const LOCAL_IDS = 0b111;
        const GROUP_IDS = 0b111 << 3;
        /// The size of a group or a sub-group, where that is not known.
        const GROUP_SIZE = 1 << 6;
        const GROUP_COUNT = 1 << 7;
        /// An argument whose value is not known, or an `external` name.
        const ARGUMENT = 1 << 8;
        /// The contents of a buffer.
        const DATA = 1 << 9;
        /// Data that each work-item loads from an address of its own.
        const ITEM_DATA = 1 << 10;
        /// A computation that is not modelled, such as floating-point arithmetic.
        const OPAQUE = 1 << 11;
        /// Anything at all, the ids included.
        const UNKNOWN = 1 << 12;
        const ATOMIC = 1 << 13;
        /// Something is subtracted, so the value may be negative.
        const DECREASED = 1 << 14;
        /// What is subtracted is up to the host.
        const DECREASED_BY_INPUT = 1 << 15;
        const DIFFERS_BY_ID = 1 << 16;
        const DIFFERS_BY_SUB_GROUP = 1 << 17;
        const DIFFERS_IN_SUB_GROUP = 1 << 18;
        /// Local ids that are asked for as such, not as part of a global id.
        const ASKED_LOCAL_IDS = 0b111 << 19;
        /// Memory that the kernel writes, so that two loads from one address may differ.
        const MUTABLE = 1 << 22;
        /// A value that other work-items decide, such as a group's sum. It cannot be made up.
        const EXCHANGED = 1 << 23;
        const EXTERNAL = 1 << 24;
        const LOOPS = u64::MAX << FIRST_LOOP;
    }
}

impl Dependencies {
    pub const IDS: Self = Self::LOCAL_IDS.union(Self::GROUP_IDS);
    pub const DIFFERS: Self =
        Self::DIFFERS_BY_ID.union(Self::DIFFERS_BY_SUB_GROUP).union(Self::DIFFERS_IN_SUB_GROUP);
    /// What a replay can neither compute nor make up.
    pub const HIDDEN: Self = Self::UNKNOWN.union(Self::EXCHANGED);
    /// What neither the source nor the sizes determine.
    pub const INPUT: Self =
        Self::ARGUMENT.union(Self::DATA).union(Self::OPAQUE).union(Self::HIDDEN);
    pub const LAUNCH: Self = Self::GROUP_SIZE.union(Self::GROUP_COUNT);

    /// Without any of these, a value is the same for all work-items of a group.
    pub const VARIES_IN_GROUP: Self = Self::LOCAL_IDS.union(Self::DIFFERS).union(Self::UNKNOWN);
    /// Without any of these, it is the same each time that a work-item computes it.
    pub const VARIES_IN_TIME: Self = Self::LOOPS.union(Self::MUTABLE).union(Self::HIDDEN);
    /// Without any of these, it is the same in all groups.
    pub const VARIES_IN_LAUNCH: Self =
        Self::VARIES_IN_GROUP.union(Self::GROUP_IDS).union(Self::MUTABLE).union(Self::EXCHANGED);

    pub const DEEPEST_LOOP: usize = (u64::BITS - FIRST_LOOP) as usize;

    pub const fn local_id(dimension: usize) -> Self {
        Self::from_bits_retain(1 << dimension)
    }

    pub const fn asked_local_id(dimension: usize) -> Self {
        Self::from_bits_retain(1 << (19 + dimension))
    }

    pub const fn group_id(dimension: usize) -> Self {
        Self::from_bits_retain(1 << (3 + dimension))
    }

    /// The iteration of the loop that is nested `depth` deep.
    pub const fn iteration(depth: usize) -> Self {
        Self::from_bits_retain(1 << (FIRST_LOOP as usize + depth))
    }

    /// The iterations of all loops around one that is nested `depth` deep.
    pub const fn iterations_around(depth: usize) -> Self {
        Self::from_bits_retain(Self::iteration(depth).bits() - 1).intersection(Self::LOOPS)
    }

    /// Whether a condition with these dependencies is like `get_global_id(0) < n`, which keeps the
    /// work-items beyond the end of the data idle.
    pub const fn is_edge_check(self) -> bool {
        self.intersects(Self::GROUP_IDS)
            && self.intersects(Self::ARGUMENT)
            && !self.intersects(Self::DATA.union(Self::LOOPS))
    }

    pub fn innermost_loop(self) -> Option<usize> {
        (self.bits() >> FIRST_LOOP).checked_ilog2().map(|depth| depth as usize)
    }
}
