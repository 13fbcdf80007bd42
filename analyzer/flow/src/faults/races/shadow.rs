//! Remembers who last touched each location, and finds the earlier access that a new one races with.

use rustc_hash::FxHashMap;

use crate::trace::AccessKind;

/// Who made an access, and when.
#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    /// Counts events, from one. Zero stands for no access.
    pub time: u32,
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

/// One work-item's access.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub touch: Touch,
    pub kind: AccessKind,
    /// For a write, a number that stands for what is stored.
    pub value: i64,
}

/// An earlier access that nothing orders before a new one.
#[derive(Clone, Copy)]
pub(super) struct Rival {
    pub touch: Touch,
    /// It is one of several writes of one value, and the new access is a read.
    pub is_agreed: bool,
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
    /// Several work-items wrote `value`.
    is_agreed: bool,
    reads: Latest,
}

#[derive(Default)]
pub(super) struct Shadow {
    /// By location: an index into `cells`, which are too large to move as the table grows.
    indices: FxHashMap<i64, u32>,
    cells: Vec<Cell>,
    /// By location. Most kernels have none, so they take no room in a cell.
    atomics: FxHashMap<i64, Latest>,
}

impl Shadow {
    /// Forgets every access, and makes room for one by each of `lanes`.
    pub fn restart(&mut self, lanes: usize) {
        self.indices.clear();
        self.cells.clear();
        self.atomics.clear();
        self.indices.reserve(lanes);
        self.cells.reserve(lanes);
    }

    /// Records an access, and yields an earlier one that races with it and `is_suspect`.
    pub fn record(
        &mut self,
        location: i64,
        Visit { touch, kind, value }: Visit,
        fence: u32,
        is_suspect: impl Fn(Rival) -> bool,
    ) -> Option<Touch> {
        let index = *self.indices.entry(location).or_insert_with(|| {
            self.cells.push(Cell::default());
            self.cells.len() as u32 - 1
        });
        let cell = &mut self.cells[index as usize];
        let races = |earlier: Touch, is_agreed| {
            touch.overlaps(earlier, fence) && is_suspect(Rival { touch: earlier, is_agreed })
        };
        let among = |latest: &Latest| latest.0.into_iter().find(|&it| races(it, false));
        let is_agreed = cell.is_agreed && kind == AccessKind::Read;
        let write = Some(cell.write).filter(|&it| races(it, is_agreed));
        let read = || among(&cell.reads);
        let atomic = || among(self.atomics.get(&location)?);
        let rival = match kind {
            AccessKind::Read => write.or_else(atomic),
            AccessKind::AtomicRead => write,
            AccessKind::Atomic => write.or_else(read),
            AccessKind::Write => read().or_else(atomic).or(write.filter(|_| cell.value != value)),
        };
        match kind {
            AccessKind::Read => cell.reads.add(touch),
            AccessKind::AtomicRead => {}
            AccessKind::Atomic => self.atomics.entry(location).or_default().add(touch),
            AccessKind::Write => {
                cell.is_agreed = write.is_some() && cell.value == value;
                (cell.write, cell.value) = (touch, value);
            }
        }
        rival
    }
}
