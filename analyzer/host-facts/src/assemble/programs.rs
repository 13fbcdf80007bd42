//! Each program's parts and options.

use cllint_base::options::OptionError;
use rustc_hash::{FxHashMap, FxHashSet};

use super::strings::Strings;
use super::{flatten, place};
use crate::facts::{Build, FileName, HostFacts, Part, Program, ProgramId};
use crate::ir::Module;
use crate::limits::VARIANTS;
use crate::options::{HostOptions, version_mentioned};
use crate::seen::{self, Seen};
use crate::text::{Content, Text};
use crate::values::rope::{Piece, Rope};
use crate::values::value::Id;

pub type Options = Result<HostOptions, OptionError>;

/// Gives the programs that each handle stands for: one for each text that it may have.
pub fn add(
    modules: &[Module],
    entries: &[Seen],
    strings: &mut Strings<'_>,
    facts: &mut HostFacts,
) -> FxHashMap<Id, Vec<ProgramId>> {
    let mut builds = FxHashMap::<Id, Vec<&seen::Build>>::default();
    for build in entries.iter().flat_map(|it| it.builds.values()) {
        build.programs.iter().for_each(|&id| builds.entry(id).or_default().push(build));
    }
    let (mut ids, mut versions) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
    for (id, program) in entries.iter().flat_map(|it| &it.programs) {
        let own = builds.get(id).into_iter().flatten();
        let own =
            Vec::from_iter(own.flat_map(|&build| {
                option_sets(&build.options).into_iter().map(move |it| (build, it))
            }));
        for text in flatten::texts(&program.text) {
            let (parts, external) = parts(modules, &text);
            let builds = own.iter().map(|(build, options)| {
                let host = &modules[build.span.file as usize].file;
                let version = *versions
                    .entry(build.span.file)
                    .or_insert_with(|| version_mentioned(host.text()));
                let mut options = options.clone().unwrap_or_else(|_| HostOptions::unknown());
                options.complete(host.path(), version);
                options.external.extend_from_slice(&external);
                Build {
                    options,
                    is_compile_only: build.is_compile_only,
                    place: place(modules, build.span),
                }
            });
            ids.entry(*id).or_default().push(facts.programs.len());
            strings.add_built(
                facts.programs.len(),
                text,
                own.iter().map(|it| it.1.clone()).collect(),
            );
            let place = place(modules, program.span);
            facts.programs.push(Program {
                parts,
                builds: builds.collect(),
                strings: Vec::new(),
                place,
            });
        }
    }
    ids
}

fn option_sets(rope: &Rope) -> Vec<Options> {
    let (variants, is_all) = rope.variants();
    let mut sets = Vec::<Options>::new();
    for variant in variants.iter().take(2 * VARIANTS) {
        let mut options = HostOptions { is_open: !is_all, ..HostOptions::default() };
        let options = options.add_text(&flatten::text(&variant.pieces)).map(|()| options);
        if !sets.contains(&options) {
            sets.push(options);
        }
    }
    let open =
        Vec::from_iter(sets.iter().flatten().filter(|it| it.is_open).map(|it| it.known.clone()));
    sets.retain(|it| !it.as_ref().is_ok_and(|it| !it.is_open && open.contains(&it.known)));
    // Of switches that the host adds one by one, some may only occur together. All and none count.
    let words = |it: &HostOptions| FxHashSet::from_iter(it.known.to_words());
    let all = Vec::from_iter(sets.iter().flatten().map(words));
    sets.retain(|options| {
        let own = options.as_ref().map(words).unwrap_or_default();
        let others = || all.iter().filter(|it| **it != own);
        !(others().any(|it| it.is_subset(&own)) && others().any(|it| it.is_superset(&own)))
    });
    // The host may never take the path that leaves a macro out.
    let all = FxHashSet::from_iter(sets.iter().flatten().flat_map(macro_names));
    for options in sets.iter_mut().flatten() {
        options.is_open |= FxHashSet::from_iter(macro_names(options)) != all;
    }
    sets
}

fn macro_names(options: &HostOptions) -> Vec<String> {
    let words = options.known.to_words();
    let names = words.iter().filter_map(|it| it.strip_prefix("-D")?.split('=').next());
    names.map(str::to_owned).chain(options.external.iter().cloned()).collect()
}

/// Also gives the macros that a string defines with a value that is not known.
fn parts(modules: &[Module], rope: &Rope) -> (Vec<Part>, Vec<String>) {
    let (mut parts, mut external) = (Vec::new(), Vec::new());
    let is_file = |it: &Piece| matches!(it, Piece::File(..));
    for run in rope.pieces.chunk_by(|a, b| !is_file(a) && !is_file(b)) {
        if let [Piece::File(path, span)] = run {
            parts.push(Part::File(FileName {
                path: path.to_string(),
                place: place(modules, *span),
            }));
            continue;
        }
        let place = place(modules, run[0].span());
        match known_lines(&flatten::text(run), &mut external)
            .filter(|_| rope.has_file() || rope.known().is_some())
        {
            Some((text, is_whole)) => {
                parts.extend((!text.trim().is_empty()).then_some(Part::Text { text, place }));
                parts.extend((!is_whole).then_some(Part::Unknown));
            }
            None => parts.push(Part::Unknown),
        }
    }
    (parts, external)
}

/// The text without the lines that are a hole, or that define a macro as one, and whether that is
/// all of it. `None` if a hole stands elsewhere.
fn known_lines(text: &Text, external: &mut Vec<String>) -> Option<(String, bool)> {
    let (mut known, mut is_whole) = (String::new(), true);
    for units in text.units.split_inclusive(|it| it.content == Content::Char('\n')) {
        let line = Text { units: units.to_vec() };
        if let Some(line) = line.known() {
            known += &line;
            continue;
        }
        let outline = line.outline();
        let first_hole = units.iter().position(|it| it.is_hole())?;
        match regex!(r"^\s*#\s*define\s+(\w+)[\s(]").captures(&outline[..first_hole]) {
            Some(found) => external.push(String::from_utf8_lossy(&found[1]).into_owned()),
            None if !line.has_words() => is_whole = false,
            None => return None,
        }
        known.push('\n');
    }
    Some((known, is_whole))
}
