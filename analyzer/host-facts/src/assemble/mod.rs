//! Turns what the reader saw into facts.

mod calls;
mod flatten;
mod programs;
mod strings;

use cllint_base::finding::Location;

use crate::facts::{HostFacts, Place, Unread};
use crate::ir::{Module, Span};
use crate::seen::Reading;
use strings::Strings;
pub use strings::wrapped;

pub fn facts(modules: &[Module], reading: Reading) -> HostFacts {
    let Reading { entries, loose, structs, mut unread } = reading;
    let mut facts = HostFacts { structs, ..HostFacts::default() };
    let mut strings = Strings::new(modules);
    let programs = programs::add(modules, &entries, &mut strings, &mut facts);
    strings.add_loose(loose);
    strings.finish(&mut facts);
    for (index, module) in modules.iter().enumerate() {
        unread.extend(module.unparsed.clone().map(|reason| (index, reason)));
    }
    unread.retain(|&index, _| modules[index].is_given);
    calls::add(modules, entries, &programs, &unread, &mut facts);
    let unread = unread
        .into_iter()
        .map(|(index, reason)| Unread { file: modules[index].file.clone(), reason });
    HostFacts { unread: unread.collect(), ..facts }
}

fn place(modules: &[Module], span: Span) -> Place {
    Place::Source(Location {
        file: modules[span.file as usize].file.clone(),
        range: span.start..span.end,
    })
}
