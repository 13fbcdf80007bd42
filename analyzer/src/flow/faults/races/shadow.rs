//! Remembers who last touched each location, and finds the earlier access that a new one races with.

use rustc_hash::FxHashMap;

use crate::flow::trace::AccessKind;

/// One work-item's access.
#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    /// Counts events, from one. Zero stands for no access.
    pub time: u32,
    pub event: u32,
    pub lane: u16,
    pub group: u16,
}

impl Touch {
    /// Whether nothing orders an earlier access before this one. `fence` is when the group last
    /// met at a barrier.
    fn overlaps(self, earlier: Self, fence: u32) -> bool {
        earlier.time != 0
            && earlier.lane != self.lane
            && (earlier.group != self.group || earlier.time > fence)
    }
}

/// The latest access of one kind, the latest by another work-item, and by another group.
#[derive(Clone, Copy, Default)]
struct Latest([Touch; 3]);

impl Latest {
    fn add(&mut self, touch: Touch) {
        let [latest, other_item, other_group] = &mut self.0;
        if latest.group != touch.group {
            *other_group = *latest;
        } else if latest.lane != touch.lane {
            *other_item = *latest;
        }
        *latest = touch;
    }
}

#[derive(Default)]
struct Cell {
    write: Touch,
    value: i64,
    /// Several work-items wrote `value`, so each reads its own.
    is_agreed: bool,
    reads: Latest,
    atomics: Latest,
}

#[derive(Default)]
pub(super) struct Shadow {
    /// By location: an index into `cells`, which are too large to move as the table grows.
    indices: FxHashMap<i64, u32>,
    cells: Vec<Cell>,
}

impl Shadow {
    /// Records an access, and yields an earlier one that races with it and `is_suspect`.
    pub fn touch(
        &mut self,
        location: i64,
        (touch, kind, value): (Touch, AccessKind, i64),
        fence: u32,
        is_suspect: impl Fn(Touch) -> bool,
    ) -> Option<Touch> {
        let index = *self.indices.entry(location).or_insert_with(|| {
            self.cells.push(Cell::default());
            self.cells.len() as u32 - 1
        });
        let cell = &mut self.cells[index as usize];
        let races = |&earlier: &Touch| touch.overlaps(earlier, fence) && is_suspect(earlier);
        let write = Some(cell.write).filter(races);
        let read = || cell.reads.0.into_iter().find(races);
        let atomic = || cell.atomics.0.into_iter().find(races);
        let rival = match kind {
            AccessKind::Read => write.filter(|_| !cell.is_agreed).or_else(atomic),
            AccessKind::AtomicRead => write,
            AccessKind::Atomic => write.or_else(read),
            AccessKind::Write => read().or_else(atomic).or(write.filter(|_| cell.value != value)),
        };
        match kind {
            AccessKind::Read => cell.reads.add(touch),
            AccessKind::AtomicRead => {}
            AccessKind::Atomic => cell.atomics.add(touch),
            AccessKind::Write => {
                cell.is_agreed = write.is_some() && cell.value == value;
                (cell.write, cell.value) = (touch, value);
            }
        }
        rival
    }
}
