//! Barriers whose flags leave out the memory that they are there to order.
//!
//! Most turn up in the search for races. An image needs its flag even within one work-item.

use cllint_base::token::TokenRange;
use cllint_front::types::Space;
use rustc_hash::FxHashMap;

use super::races::Race;
use crate::trace::{Action, CollectiveKind, Site, Trace, fence};

#[derive(Debug)]
pub struct WeakFence {
    pub barrier: Site,
    /// The argument that lacks a flag.
    pub flags: TokenRange,
    /// `None` for an image.
    pub space: Option<Space>,
    /// The accesses before and after it.
    pub accesses: [Site; 2],
}

impl WeakFence {
    pub(super) fn between(trace: &Trace, barrier: usize, race: &Race) -> Self {
        let space = if race.is_image { None } else { Some(race.space) };
        Self::new(trace, barrier, space, race.sides.map(|side| side.site))
    }

    fn new(trace: &Trace, barrier: usize, space: Option<Space>, accesses: [Site; 2]) -> Self {
        let event = &trace.events[barrier];
        let flags = match &event.action {
            Action::Collective(collective) => collective.uniform.first().map(|&(_, range)| range),
            _ => None,
        };
        Self { barrier: event.site, flags: flags.unwrap_or(event.site.range), space, accesses }
    }
}

/// Finds a write to an image and a read of it that only barriers without the image flag separate.
pub(crate) fn find_for_images(trace: &Trace) -> Option<WeakFence> {
    if trace.has_memory_fence {
        return None;
    }
    let (mut written, mut weak) = (FxHashMap::default(), None);
    for (index, event) in trace.events.iter().enumerate() {
        match &event.action {
            Action::Access(access) => {
                let Some(image) =
                    trace.terms.object(access.address).filter(|&it| trace[it].is_image)
                else {
                    continue;
                };
                if access.kind.writes() {
                    written.insert(image, index);
                } else if let (Some(&write), Some(barrier)) = (written.get(&image), weak)
                    && write < barrier
                {
                    return Some(WeakFence::new(
                        trace,
                        barrier,
                        None,
                        [trace.events[write].site, event.site],
                    ));
                }
            }
            Action::Collective(collective) => {
                let CollectiveKind::Barrier(flags, _) = collective.kind else { continue };
                match trace.terms.as_constant(flags) {
                    Some(flags) if flags & fence::IMAGE == 0 => weak = Some(index),
                    _ => written.clear(),
                }
            }
            _ => {}
        }
    }
    None
}
