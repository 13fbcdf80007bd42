//! What a value depends on, as a set of bits.
//!
//! Most bits say that a value *may* depend on something. The `DIFFERS` bits say that it is known
//! to, and only they lead to a finding about divergence.

use std::ops::{BitOr, BitOrAssign};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Dependencies(u64);

impl Dependencies {
    pub const NONE: Self = Self(0);
    pub const LOCAL_IDS: Self = Self(0b111);
    pub const GROUP_IDS: Self = Self(0b111 << 3);
    /// A work-group size that the kernel does not fix.
    pub const GROUP_SIZE: Self = Self(1 << 6);
    pub const GROUP_COUNT: Self = Self(1 << 7);
    pub const ARGUMENT: Self = Self(1 << 8);
    /// The contents of a buffer.
    pub const DATA: Self = Self(1 << 9);
    /// Data that each work-item loads from an address of its own.
    pub const ITEM_DATA: Self = Self(1 << 10);
    /// A computation that is not modelled, such as floating-point arithmetic.
    pub const OPAQUE: Self = Self(1 << 11);
    pub const UNKNOWN: Self = Self(1 << 12);
    pub const ATOMIC: Self = Self(1 << 13);
    /// Something is subtracted, so the value may be negative.
    pub const DECREASED: Self = Self(1 << 14);
    /// What is subtracted is up to the host.
    pub const DECREASED_BY_INPUT: Self = Self(1 << 15);
    pub const DIFFERS_BY_ID: Self = Self(1 << 16);
    pub const DIFFERS_BY_SUB_GROUP: Self = Self(1 << 17);
    pub const DIFFERS_IN_SUB_GROUP: Self = Self(1 << 18);
    /// Local ids that are asked for as such, not as part of a global id.
    pub const ASKED_LOCAL_IDS: Self = Self(0b111 << 19);

    pub const IDS: Self = Self::LOCAL_IDS.with(Self::GROUP_IDS);
    pub const DIFFERS: Self =
        Self::DIFFERS_BY_ID.with(Self::DIFFERS_BY_SUB_GROUP).with(Self::DIFFERS_IN_SUB_GROUP);
    /// What the source does not determine, so that a replay makes it up.
    pub const INPUT: Self = Self::ARGUMENT.with(Self::DATA).with(Self::OPAQUE).with(Self::UNKNOWN);
    pub const LAUNCH: Self = Self::GROUP_SIZE.with(Self::GROUP_COUNT);
    pub const LOOPS: Self = Self(u64::MAX << Self::FIRST_LOOP);

    const FIRST_LOOP: u32 = 32;
    pub const DEEPEST_LOOP: usize = (u64::BITS - Self::FIRST_LOOP) as usize;

    pub const fn local_id(dimension: usize) -> Self {
        Self(1 << dimension)
    }

    pub const fn asked_local_id(dimension: usize) -> Self {
        Self(1 << (19 + dimension))
    }

    pub const fn group_id(dimension: usize) -> Self {
        Self(1 << (3 + dimension))
    }

    /// The iteration of the loop that is nested `depth` deep.
    pub const fn iteration(depth: usize) -> Self {
        Self(1 << (Self::FIRST_LOOP as usize + depth))
    }

    /// The iterations of all loops around one that is nested `depth` deep.
    pub const fn iterations_around(depth: usize) -> Self {
        Self((Self::iteration(depth).0 - 1) & Self::LOOPS.0)
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn only(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether a condition with these dependencies is like `get_global_id(0) < n`, which keeps the
    /// work-items beyond the end of the data idle.
    pub const fn is_edge_check(self) -> bool {
        self.any(Self::GROUP_IDS)
            && self.any(Self::ARGUMENT)
            && !self.any(Self::DATA.with(Self::LOOPS))
    }

    pub fn innermost_loop(self) -> Option<usize> {
        (self.0 >> Self::FIRST_LOOP).checked_ilog2().map(|depth| depth as usize)
    }
}

impl BitOr for Dependencies {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.with(other)
    }
}

impl BitOrAssign for Dependencies {
    fn bitor_assign(&mut self, other: Self) {
        *self = self.with(other);
    }
}
