//! Turns a host's launches into those that the flow analysis takes.

use std::collections::BTreeMap;
use std::sync::Arc;

use cllint_base::launch::{Launch, Origin, Parameter};
use cllint_base::source::SourceFile;
use cllint_host_facts::facts::{self, Argument, ArgumentKind, HostFacts, Place, ProgramId, Sizes};
use rustc_hash::FxHashMap;

use super::scan::has_word;
use super::{Holder, Join, source_of};
use crate::Project;

/// Each costs an analysis of the kernel. The rest count as one launch of which nothing is known.
const MOST_PER_KERNEL: usize = 8;

/// The size of a `cl_mem`. A null pointer of this size may be a null buffer, not `local` memory.
const HANDLE_BYTES: u64 = 8;

#[derive(Debug, Default)]
pub(super) struct Launches {
    by_program: FxHashMap<ProgramId, Vec<Launch>>,
    /// Those whose program is out of sight: by the kernel's name, each with the file that asks for it.
    hidden: BTreeMap<String, Vec<(Arc<SourceFile>, Launch)>>,
}

impl Join {
    /// The launches of the kernels in `text`, which `holder` stands for and is part of `programs`.
    pub fn launches_of(
        &self,
        project: &Project,
        holder: &Holder,
        text: &str,
        programs: &[ProgramId],
    ) -> Vec<Launch> {
        let all = self.launches.get_or_init(|| Launches::of(self));
        let own = programs.iter().filter_map(|id| all.by_program.get(id)).flatten();
        let mut launches = Vec::from_iter(own.cloned());
        for (name, hidden) in all.hidden.iter().filter(|(name, _)| has_word(text, name)) {
            for (host, launch) in hidden {
                match &self.holders(project, name, host)[..] {
                    [only] if only == holder => launches.push(launch.clone()),
                    several if several.contains(holder) => launches.push(blank(launch)),
                    _ => {}
                }
            }
        }
        distinct(launches)
    }
}

/// What `-v` says of a launch that was not stated.
pub fn describe(launch: &Launch) -> Option<String> {
    let source = match &launch.origin {
        Origin::Host(location) => source_of(&Place::Source(location.clone())),
        Origin::Recorded => source_of(&Place::Recorded),
        Origin::Stated => return None,
    };
    let sizes = |sizes: &Option<Vec<Option<u64>>>| {
        let Some(sizes) = sizes else { return "any".to_owned() };
        let size = |size: &Option<u64>| size.map_or("any".to_owned(), |it| it.to_string());
        format!("[{}]", Vec::from_iter(sizes.iter().map(size)).join(", "))
    };
    let (kernels, global, local) =
        (launch.kernels.join("`, `"), sizes(&launch.global), sizes(&launch.local));
    Some(format!("launch of `{kernels}`, from {source}: global {global}, local {local}"))
}

impl Launches {
    fn of(join: &Join) -> Self {
        let mut all = Self::default();
        for launch in &join.facts.launches {
            for kernel in launch.kernel.candidates().iter().map(|&id| &join.facts.kernels[id]) {
                for name in kernel.name.candidates() {
                    let mut known = convert(launch, name, &join.facts);
                    // The host may choose the sizes by the same test as the kernel.
                    if launch.kernel.known().is_none() || kernel.name.known().is_none() {
                        known = blank(&known);
                    }
                    if !join.is_hidden(kernel) || kernel.place.location().is_none() {
                        for &program in kernel.program.candidates() {
                            all.by_program.entry(program).or_default().push(known.clone());
                        }
                    } else if let Some(at) = kernel.place.location() {
                        all.hidden.entry(name.clone()).or_default().push((at.file.clone(), known));
                    }
                }
            }
        }
        all.hidden.retain(|_, launches| launches.iter().any(|(_, it)| *it != blank(it)));
        all
    }
}

fn convert(launch: &facts::Launch, name: &str, facts: &HostFacts) -> Launch {
    let sizes = |sizes: &Sizes| match sizes {
        Sizes::Given(sizes) => {
            Some(Vec::from_iter(sizes.iter().map(|it| it.known().copied().filter(|&it| it > 0))))
        }
        Sizes::Null | Sizes::Unknown => None,
    };
    let global = sizes(&launch.global);
    let offset = match &launch.offset {
        Sizes::Given(sizes) => Some(sizes.iter().map(|it| it.known().copied()).collect()),
        Sizes::Null => global.as_ref().map(|global| vec![Some(0); global.len()]),
        Sizes::Unknown => None,
    };
    let mut known = Launch {
        kernels: vec![name.to_owned()],
        global,
        local: sizes(&launch.local),
        offset,
        origin: match &launch.place {
            Place::Source(location) => Origin::Host(location.clone()),
            Place::Recorded => Origin::Recorded,
        },
        ..Launch::default()
    };
    let settings = Vec::from_iter(launch.arguments.iter().map(|&id| &facts.arguments[id]));
    if !launch.is_closed || settings.iter().any(|it| it.index.known().is_none()) {
        return known;
    }
    let mut by_index = BTreeMap::<u32, Vec<&Argument>>::new();
    for setting in settings {
        by_index.entry(setting.index.candidates()[0]).or_default().push(setting);
    }
    for (index, settings) in by_index {
        if let Some(value) = agreed(&settings, |it| it.value.known().copied()) {
            known.arguments.push((Parameter::At(index), value));
        }
        if let Some(bytes) = agreed(&settings, bytes_behind) {
            known.buffers.push((Parameter::At(index), bytes));
            let size = agreed(&settings, |it| Some(it.element.known()?.size));
            known.number_sizes.extend(size.map(|size| (Parameter::At(index), size)));
        }
    }
    known
}

fn bytes_behind(argument: &Argument) -> Option<u64> {
    let size = argument.size.known().copied();
    match argument.kind.known()? {
        ArgumentKind::Local => size,
        ArgumentKind::Null => size.filter(|&size| size > HANDLE_BYTES),
        _ => argument.buffer_size.known().copied(),
    }
}

/// What all of the settings that may be in effect give.
fn agreed<T: PartialEq>(settings: &[&Argument], of: impl Fn(&Argument) -> Option<T>) -> Option<T> {
    let first = of(settings.first()?)?;
    settings.iter().all(|it| of(it).as_ref() == Some(&first)).then_some(first)
}

/// The same call, with nothing known. It keeps the known launches from passing for all of them.
fn blank(launch: &Launch) -> Launch {
    Launch { kernels: launch.kernels.clone(), origin: launch.origin.clone(), ..Launch::default() }
}

/// Each launch once, and none for a kernel of whose launches nothing is known.
fn distinct(launches: Vec<Launch>) -> Vec<Launch> {
    let mut by_kernel = BTreeMap::<_, Vec<Launch>>::new();
    for launch in launches {
        let kept = by_kernel.entry(launch.kernels.clone()).or_default();
        let is_among = |kept: &[Launch], new: &Launch| {
            kept.iter().any(|old| *old == Launch { origin: old.origin.clone(), ..new.clone() })
        };
        let is_recorded = matches!(launch.origin, Origin::Recorded);
        let has_room = kept.len() < MOST_PER_KERNEL || is_recorded;
        if !is_among(kept, &launch) {
            let launch = if has_room { launch } else { blank(&launch) };
            if has_room || !is_among(kept, &launch) {
                kept.push(launch);
            }
        }
    }
    let known = by_kernel.into_values().filter(|all| all.iter().any(|it| *it != blank(it)));
    known.flatten().collect()
}
