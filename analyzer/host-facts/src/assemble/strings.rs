//! Decides which strings are kernels, and how much of their program is in sight.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cllint_base::finding::Location;
use cllint_base::source::{SourceFile, Wrapper};
use cllint_base::target::Version;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flatten;
use super::programs::Options;
use crate::facts::{HostFacts, ProgramId};
use crate::ir::{Literal, Module, Span};
use crate::kernel::{Extent, Kernel};
use crate::languages::Language;
use crate::limits::{CHARACTERS, HOLES, KERNELS, VARIANTS};
use crate::literal::{self, Dialect};
use crate::options::{HostOptions, version_mentioned};
use crate::seen::Loose;
use crate::text::{Quoting, Text};
use crate::values::rope::{Piece, Rope};
use crate::{HostStrings, Skipped, heads, markers, recognize, template};

/// A text that is to be checked.
struct Candidate {
    rope: Rope,
    extent: Extent,
    is_built: bool,
    /// Each set of options, with the programs that are built so.
    builds: Vec<(Options, Vec<ProgramId>)>,
}

pub struct Strings<'a> {
    modules: &'a [Module],
    candidates: Vec<Candidate>,
    /// The candidates that are built, by their first mark.
    by_mark: FxHashMap<Option<Span>, Vec<usize>>,
    claimed: FxHashSet<Span>,
}

/// What one file's strings become.
struct Home<'a> {
    files: &'a Arc<[Arc<SourceFile>]>,
    index: u32,
    version: OnceCell<Option<Version>>,
    host: HostStrings,
    /// For each of the host's kernels.
    programs: Vec<Vec<ProgramId>>,
}

fn literals(rope: &Rope) -> impl Iterator<Item = &Literal> {
    rope.pieces
        .iter()
        .filter_map(|it| if let Piece::Text(literal) = it { Some(&**literal) } else { None })
}

/// What tells its kernels from others, however the text is rewritten.
fn marks(rope: &Rope) -> impl Iterator<Item = Span> {
    literals(rope).flat_map(|it| it.marks.iter().copied().chain(it.marker.get().map(|_| it.span)))
}

fn marker_options(rope: &Rope, text: &Text) -> Vec<String> {
    let mut options = Vec::from_iter(literals(rope).filter_map(|it| it.marker.get().cloned()));
    options.dedup();
    options.extend(markers::options_in(&text.outline()));
    options
}

impl<'a> Strings<'a> {
    pub fn new(modules: &'a [Module]) -> Self {
        Self {
            modules,
            candidates: Vec::new(),
            by_mark: FxHashMap::default(),
            claimed: FxHashSet::default(),
        }
    }

    /// The text that is handed to a known call. With no `options`, no build of it is in sight.
    pub fn add_built(&mut self, program: ProgramId, rope: Rope, options: Vec<Options>) {
        let mark = marks(&rope).next();
        // What a helper gives in place of a file that it cannot read is no program.
        let has_code = || literals(&rope).any(|it| regex!(r"[;{#]").is_match(&it.text.outline()));
        if mark.is_none() && !is_excess(&rope) && (rope.has_file() || !has_code()) {
            return;
        }
        self.claimed.extend(marks(&rope));
        let extent = if options.is_empty() { Extent::Unknown } else { Extent::Whole };
        let known = self.by_mark.entry(mark).or_default();
        let is_same = |&index: &usize| {
            self.candidates[index].rope == rope && self.candidates[index].extent == extent
        };
        let index = known.iter().copied().find(is_same).unwrap_or(self.candidates.len());
        if index == self.candidates.len() {
            known.push(index);
            self.candidates.push(Candidate { rope, extent, is_built: true, builds: Vec::new() });
        }
        let builds = &mut self.candidates[index].builds;
        for options in if options.is_empty() { vec![Ok(HostOptions::unknown())] } else { options } {
            match builds.iter_mut().find(|it| it.0 == options) {
                Some(known) => known.1.push(program),
                None => builds.push((options, vec![program])),
            }
        }
    }

    /// Of the strings that hold a kernel and reach no known call, the last that is made counts. So
    /// a template is checked where it is filled in, and not by itself too.
    pub fn add_loose(&mut self, mut loose: Vec<Loose>) {
        let given = self.modules.iter().filter(|it| it.is_given).flat_map(|it| &it.literals);
        let unused = given
            .filter(|it| it.may_be_kernel())
            .map(|it| Loose { text: Piece::Text(it.clone()).into(), variable: None });
        loose.splice(..0, unused);
        loose.reverse();
        loose.sort_by_key(|it| Reverse(it.text.generation));
        // Messages that mention a kernel are joined and tried too, and some are long.
        let mut budget = 4 * CHARACTERS;
        for Loose { text: whole, variable } in loose {
            for rope in flatten::texts(&whole) {
                let is_new = |it: Span| {
                    !self.claimed.contains(&it) && self.modules[it.file as usize].is_given
                };
                if !is_excess(&rope) && !marks(&rope).any(is_new)
                    || rope.generation > 0 && budget == 0
                {
                    continue;
                }
                let text = flatten::text(&rope.pieces);
                budget = budget.saturating_sub(text.units.len());
                let is_marked = !marker_options(&rope, &text).is_empty();
                if !(text.has_words() && is_marked || is_excess(&rope) || defines_kernel(&text)) {
                    continue;
                }
                let source =
                    self.modules[marks(&rope).last().unwrap_or_default().file as usize].file.text();
                let extent = match (
                    variable.as_ref().is_some_and(|it| occurs_once(source, it)),
                    is_marked,
                ) {
                    (true, true) => Extent::Whole,
                    (true, false) | (false, true) => Extent::Unknown,
                    (false, false) => Extent::Part,
                };
                self.claimed.extend(marks(&rope));
                let options = HostOptions { is_open: !is_marked, ..HostOptions::default() };
                self.candidates.push(Candidate {
                    rope,
                    extent,
                    is_built: false,
                    builds: vec![(Ok(options), Vec::new())],
                });
            }
        }
    }

    pub fn finish(self, facts: &mut HostFacts) {
        let files = Arc::from_iter(self.modules.iter().map(|it| it.file.clone()));
        let mut by_home = BTreeMap::<u32, Vec<&Candidate>>::new();
        for candidate in &self.candidates {
            let longest =
                literals(&candidate.rope).max_by_key(|it| it.text.units.len()).map(|it| it.span);
            let mut homes = BTreeSet::from_iter(marks(&candidate.rope).map(|it| it.file));
            if homes.is_empty() {
                homes.extend(longest.or(candidate.rope.span()).map(|it| it.file));
            }
            homes.into_iter().for_each(|home| by_home.entry(home).or_default().push(candidate));
        }
        for (index, module) in (0..).zip(self.modules) {
            let mut home = Home::new(&files, index);
            home.add_all(by_home.remove(&index).unwrap_or_default(), module);
            let mut kernels = Vec::from_iter(home.host.kernels.drain(..).zip(home.programs));
            kernels.sort_by_cached_key(|it| it.0.location().range.start);
            for (kernel, programs) in kernels {
                let string = (facts.strings.len(), home.host.kernels.len());
                programs.into_iter().for_each(|it| facts.programs[it].strings.push(string));
                home.host.kernels.push(kernel);
            }
            facts.strings.extend(Some(home.host).filter(|it| !it.is_empty()));
        }
    }
}

impl<'a> Home<'a> {
    fn new(files: &'a Arc<[Arc<SourceFile>]>, index: u32) -> Self {
        let host = HostStrings::new(&files[index as usize]);
        Self { files, index, version: OnceCell::new(), host, programs: Vec::new() }
    }

    fn add_all(&mut self, candidates: Vec<&Candidate>, module: &Module) {
        let file = self.host.file.clone();
        if let Some(reason) = &module.unparsed {
            // A `.c` or `.h` file that is not the host's C may yet be OpenCL C.
            let may_be_opencl = Language::of(file.path()).is_some_and(|it| it.may_be_opencl);
            if module.is_given && !may_be_opencl && recognize::may_hold_kernel(file.text()) {
                self.host.skip(reason.clone());
            }
            return;
        }
        let length: usize = candidates.iter().map(|it| it.rope.length()).sum();
        if length > CHARACTERS {
            return skip_as_too_long(&mut self.host);
        }
        let most_builds = (CHARACTERS / length.max(1)).min(VARIANTS);
        let mut claimed = Vec::new();
        for (count, candidate) in candidates.iter().enumerate() {
            let text = flatten::text(&candidate.rope.pieces);
            claimed.extend(
                text.units.iter().filter(|it| it.file == self.index).map(|it| it.host.start),
            );
            if count < KERNELS {
                self.add(candidate, text, most_builds);
            }
        }
        if candidates.len() > KERNELS {
            self.host.skip(format!("only {KERNELS} kernel strings of one file are checked"));
        }
        for head in heads::unclaimed(module, self.index, claimed.into_iter())
            .into_iter()
            .filter(|_| module.is_given)
        {
            // With its opening brace, so that the head can be read again from this range.
            let brace = file.text()[head.start..].find('{').map_or(0, |length| length + 1);
            let range = head.start as u32..(head.start + brace) as u32;
            let reason = "the pieces of its text could not be put together".to_owned();
            self.host
                .skipped
                .push(Skipped { location: Location { file: file.clone(), range }, reason });
        }
    }

    fn add(&mut self, candidate: &Candidate, mut text: Text, most_builds: usize) {
        let marked = marker_options(&candidate.rope, &text);
        let is_final = candidate.extent == Extent::Whole && candidate.is_built && !text.has_holes();
        let detected = if is_final { Ok(()) } else { template::detect(&mut text) };
        let extent = if candidate.rope.has_file() { Extent::Part } else { candidate.extent };
        let is_cut = (extent == Extent::Part || text.has_holes())
            && !recognize::is_balanced(&text.outline());
        let version = *self.version.get_or_init(|| version_mentioned(self.host.file.text()));
        let first = self.host.kernels.len();
        for (options, programs) in most_telling(&candidate.builds) {
            if self.host.kernels.len() - first == most_builds {
                self.programs[first].extend(programs);
                continue;
            }
            let options = options
                .clone()
                .and_then(|mut it| marked.iter().try_for_each(|words| it.add(words)).map(|()| it));
            let mut known = options.clone().unwrap_or_default();
            known.complete(self.host.file.path(), version);
            let kernel = Kernel::new((self.files, self.index), &text, extent, known);
            let reason = match (detected, options) {
                (Err(reason), _) => reason.to_owned(),
                (_, Err(error)) => format!("its options cannot be used: {error}"),
                _ if kernel.holes.len() > HOLES => format!("it has more than {HOLES} holes"),
                _ if is_cut => "its braces are closed or opened elsewhere".to_owned(),
                _ => {
                    self.host.kernels.push(kernel);
                    self.programs.push(programs.clone());
                    continue;
                }
            };
            return self.host.skipped.push(Skipped { location: kernel.whole(), reason });
        }
    }
}

/// The builds, with those first that have an option which none before them has.
fn most_telling(builds: &[(Options, Vec<ProgramId>)]) -> Vec<&(Options, Vec<ProgramId>)> {
    let mut seen = FxHashSet::default();
    let mut is_new = |options: &HostOptions| {
        options.known.to_words().into_iter().filter(|it| seen.insert(it.clone())).count() > 0
    };
    let mut all = Vec::from_iter(
        builds
            .iter()
            .enumerate()
            .map(|(index, it)| (it.0.as_ref().is_ok_and(&mut is_new) || index == 0, it)),
    );
    all.sort_by_key(|it| !it.0);
    all.into_iter().map(|it| it.1).collect()
}

fn is_excess(rope: &Rope) -> bool {
    rope.has(&|it| matches!(it, Piece::Excess(_)))
}

fn occurs_once(source: &str, name: &str) -> bool {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    let is_whole = |&at: &usize| {
        !source[..at].ends_with(is_in_name) && !source[at + name.len()..].starts_with(is_in_name)
    };
    !name.is_empty()
        && memchr::memmem::find_iter(source.as_bytes(), name).filter(is_whole).take(2).count() == 1
}

fn skip_as_too_long(host: &mut HostStrings) {
    host.skip(format!("the file's strings exceed the limit of {CHARACTERS} characters"));
}

/// Reads a file that holds nothing but literals for a host to include.
pub fn wrapped(file: &Arc<SourceFile>, wrapper: &Wrapper) -> HostStrings {
    let (files, source) = (Arc::from([file.clone()]), file.text());
    let mut home = Home::new(&files, 0);
    if source.len() > CHARACTERS {
        skip_as_too_long(&mut home.host);
        return home.host;
    }
    home.version = OnceCell::from(None);
    let extent = if wrapper.strings().count() == 1 { Extent::Unknown } else { Extent::Part };
    let builds = vec![(Ok(HostOptions::unknown()), Vec::new())];
    let candidate = Candidate { rope: Rope::default(), extent, is_built: false, builds };
    for pieces in wrapper.strings().take(KERNELS) {
        let mut text = Text::default();
        for piece in pieces {
            let span = Span { file: 0, start: piece.start as u32, end: piece.end as u32 };
            text.append(if source[piece.clone()].starts_with(['\n', '\r']) {
                literal::read(source, span, Quoting::default(), Dialect::C)
            } else if let Some(name) =
                source[piece.clone()].strip_suffix(')').and_then(|it| it.find('('))
            {
                let inside =
                    Span { start: span.start + name as u32 + 1, end: span.end - 1, ..span };
                literal::stringified(source, inside)
            } else if source[piece].ends_with('"') {
                literal::c_string(source, span).unwrap_or_default()
            } else {
                Text::hole(span)
            });
        }
        home.add(&candidate, text, 1);
    }
    if wrapper.strings().count() > KERNELS {
        home.host.skip(format!("only {KERNELS} kernel strings of one file are checked"));
    }
    home.host
}

fn defines_kernel(text: &Text) -> bool {
    if !recognize::mentions_kernel(&text.outline()) {
        return false;
    }
    // A template's placeholders and control lines would pass for prose.
    let mut filled = text.clone();
    template::detect(&mut filled).is_err() || recognize::is_code(&filled.outline())
}
