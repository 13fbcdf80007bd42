//! Finds the definitions that a kernel object may have: in its program, or else by its name.

use std::rc::Rc;
use std::sync::Arc;

use cllint_analyzer::project::link::{Holder, Join, has_word};
use cllint_analyzer::project::{Project, absolute};
use cllint_analyzer::{Loader, Program, Report, SourceFile};
use cllint_base::spelling::{is_one_edit_apart, nearest};
use cllint_host_facts::facts::{Kernel, ProgramId};
use rustc_hash::FxHashMap;

use super::candidate::Candidate;
use super::text::Text;
use crate::{CheckedHost, CheckedKernel, Host};

/// Each costs a check. A name that more files define, all equally near, is left alone.
const MOST_HOLDERS: usize = 16;

pub(super) enum Resolution {
    Found(Vec<Candidate>),
    /// There is no such kernel. `meant` are the definitions of the nearest name, if one is near.
    Missing {
        meant: Vec<Candidate>,
        others: Vec<Candidate>,
    },
    Unknown,
}

impl Resolution {
    /// The calls of a misspelt kernel are checked against the one that was meant.
    pub fn candidates(&self) -> &[Candidate] {
        match self {
            Self::Found(candidates) | Self::Missing { meant: candidates, .. } => candidates,
            Self::Unknown => &[],
        }
    }
}

pub(super) struct Lookup<'a> {
    join: &'a Arc<Join>,
    /// The file whose calls are checked, with its strings.
    host: Option<&'a CheckedHost>,
    project: &'a Project,
    loader: &'a dyn Loader,
    check: &'a mut dyn FnMut(&Program) -> Report,
    programs: FxHashMap<ProgramId, Rc<Text>>,
    holders: FxHashMap<Holder, Rc<Text>>,
}

impl<'a> Lookup<'a> {
    pub fn new(
        join: &'a Arc<Join>,
        host: Option<&'a CheckedHost>,
        project: &'a Project,
        loader: &'a dyn Loader,
        check: &'a mut dyn FnMut(&Program) -> Report,
    ) -> Self {
        let (programs, holders) = Default::default();
        Self { join, host, project, loader, check, programs, holders }
    }

    pub fn resolve(&mut self, kernel: &Kernel) -> Resolution {
        if let Some(name) = kernel.name.known() {
            return self.resolve_name(kernel, name);
        }
        let mut all = Vec::new();
        for name in kernel.name.candidates() {
            let Resolution::Found(found) = self.resolve_name(kernel, name) else {
                return Resolution::Unknown;
            };
            all.extend(found);
        }
        Resolution::Found(all)
    }

    fn resolve_name(&mut self, kernel: &Kernel, name: &str) -> Resolution {
        let texts = Vec::from_iter(kernel.program.candidates().iter().map(|&id| self.program(id)));
        let is_closed = !texts.is_empty() && texts.iter().all(|text| !text.is_open);
        if texts.iter().any(|text| text.has_unread(name)) {
            return Resolution::Unknown;
        }
        let mut found = named(&texts, name);
        let may_be_elsewhere = |text: &Rc<Text>| text.is_open && text.named(name).next().is_none();
        let host = kernel.place.location().map(|at| &*at.file);
        if let Some(host) = host.filter(|_| texts.is_empty() || texts.iter().any(may_be_elsewhere))
        {
            let Some(elsewhere) = self.by_name(name, host) else { return Resolution::Unknown };
            found.extend(elsewhere);
        }
        if !found.is_empty() {
            return Resolution::Found(found);
        }
        if texts.iter().any(|text| text.may_define(name)) {
            return Resolution::Unknown;
        }
        let others = Vec::from_iter(texts.iter().flat_map(|text| text.kernels.iter().cloned()));
        if is_closed {
            let names = others.iter().map(|it| &it.name);
            let meant = nearest(name, names, |_| name.len().div_ceil(3));
            let meant = meant.map(|meant| named(&texts, meant)).unwrap_or_default();
            return Resolution::Missing { meant, others };
        }
        match host.and_then(|host| self.slip_of(name, &texts, host)) {
            Some(meant) => Resolution::Missing { meant, others: Vec::new() },
            None => Resolution::Unknown,
        }
    }

    /// The nearest definitions in the project. `None` if one of them cannot be read.
    fn by_name(&mut self, name: &str, host: &SourceFile) -> Option<Vec<Candidate>> {
        let mut holders = self.join.holders(self.project, name, host);
        holders.retain(|holder| !self.has_lost(holder, name));
        if holders.len() > MOST_HOLDERS || self.join.is_in_skipped_string(name) {
            return None;
        }
        let texts = Vec::from_iter(holders.into_iter().map(|holder| self.holder(holder)));
        let is_read = |text: &Rc<Text>| !text.has_unread(name) && text.named(name).next().is_some();
        // What another host builds the file with says nothing of this one.
        let loosened = |it| Candidate { is_exact: false, needs_whole_groups: false, ..it };
        texts.iter().all(is_read).then(|| named(&texts, name).into_iter().map(loosened).collect())
    }

    /// Holders are known from the disk, and an editor's text may no longer have the name.
    fn has_lost(&self, holder: &Holder, name: &str) -> bool {
        let Holder::File(path) = holder else { return false };
        self.loader.load(path).is_ok_and(|file| !has_word(file.text(), name))
    }

    /// The kernel of which `name` is a misspelling. Kernels that are generated or loaded as binaries
    /// stand nowhere in the project either, so only a slip counts, and `blur5` is none for `blur3`.
    fn slip_of(
        &mut self,
        name: &str,
        texts: &[Rc<Text>],
        host: &SourceFile,
    ) -> Option<Vec<Candidate>> {
        let is_slip = |other: &str| {
            let is_sibling = name.len() == other.len()
                && name.bytes().rev().skip(1).eq(other.bytes().rev().skip(1));
            let letters = |text: &str| text.replace(|it: char| it.is_ascii_digit(), "");
            other.eq_ignore_ascii_case(name)
                || is_one_edit_apart(name, other) && !is_sibling && letters(name) != letters(other)
        };
        let mut former = self.join.holders(self.project, name, host);
        former.retain(|holder| self.has_lost(holder, name));
        let former = former.into_iter().take(MOST_HOLDERS).map(|holder| self.holder(holder));
        let texts = &Vec::from_iter(texts.iter().cloned().chain(former));
        let own = texts.iter().flat_map(|text| &text.kernels).find(|it| is_slip(&it.name));
        let meant = match own {
            Some(own) => named(texts, &own.name),
            None => {
                let names = self.join.kernel_names(self.project);
                let mut slips = names.iter().filter(|other| is_slip(other)).take(MOST_HOLDERS);
                slips.find_map(|other| self.by_name(other, host).filter(|it| !it.is_empty()))?
            }
        };
        (!self.join.is_mentioned(self.project, name, self.loader)).then_some(meant)
    }

    fn program(&mut self, id: ProgramId) -> Rc<Text> {
        if let Some(known) = self.programs.get(&id) {
            return known.clone();
        }
        let (join, mut text) = (self.join, Text::default());
        let strings = &join.facts.programs[id].strings;
        if join.files_of(id).iter().any(Option::is_some) || strings.is_empty() && join.is_whole(id)
        {
            let builds = self.project.check_program(join, id, self.loader, self.check);
            text.is_open = builds.is_err() || !join.is_whole(id);
            text.add_builds(&builds.unwrap_or_default());
        } else {
            text.is_open = strings.is_empty();
            strings.iter().for_each(|&(file, string)| self.add_string(&mut text, file, string));
        }
        self.programs.entry(id).or_insert(Rc::new(text)).clone()
    }

    fn holder(&mut self, holder: Holder) -> Rc<Text> {
        if let Some(known) = self.holders.get(&holder) {
            return known.clone();
        }
        let mut text = Text::default();
        match &holder {
            Holder::String(file, string) => self.add_string(&mut text, *file, *string),
            Holder::File(path) => {
                let file = self.loader.load(path).ok();
                let checked = file.map(|it| self.project.check(&it, self.loader, self.check));
                checked.iter().flatten().for_each(|checked| text.add_builds(&checked.builds));
            }
        }
        self.holders.entry(holder).or_insert(Rc::new(text)).clone()
    }

    fn add_string(&mut self, text: &mut Text, file: usize, string: usize) {
        let strings = &self.join.facts.strings[file];
        let kernel = &strings.kernels[string];
        let is_own =
            |host: &&CheckedHost| absolute(host.file.path()) == absolute(strings.file.path());
        let other;
        let host = match self.host.filter(is_own) {
            Some(own) => Some(own),
            None => {
                let (file, kernels) = (strings.file.clone(), vec![kernel.clone()]);
                other = Host { file, kernels, skipped: Vec::new() }.check(self.project, self.check);
                other.as_ref().ok()
            }
        };
        // The check may fill a string's holes, but it moves nothing.
        let is_it = |checked: &&CheckedKernel| {
            checked.kernel.source.text().len() == kernel.source.text().len()
                && checked.kernel.host_offsets().eq(kernel.host_offsets())
        };
        let found = Vec::from_iter(host.iter().flat_map(|host| &host.kernels).filter(is_it));
        text.is_open |= found.is_empty();
        found.into_iter().for_each(|checked| text.add_string(checked));
    }
}

fn named(texts: &[Rc<Text>], name: &str) -> Vec<Candidate> {
    texts.iter().flat_map(|text| text.named(name)).cloned().collect()
}
