//! Checks a kernel file as its hosts build it.

use std::path::Path;
use std::sync::Arc;

use cllint_base::options::BuildOptions;
use cllint_base::paths::{absolute, is_same_file, portable};
use cllint_base::program::Program;
use cllint_base::source::{Loader, SourceFile};
use cllint_host_facts::facts::{self, Part, Place, ProgramId};
use cllint_host_facts::options::HostOptions;
use cllint_rules::session::Report;

use super::joined_text::JoinedText;
use super::open_build::{self, Unseen};
use super::switched::add_switched_kernels;
use super::{Holder, Join, Reach};
use crate::{Build, Project, ProjectError, Settings};

/// Of one file, over all the programs that it is a part of.
const MOST_BUILDS: usize = 16;

type Check<'a> = &'a mut dyn FnMut(&Program) -> Report;

/// One way in which a host builds a program.
struct Recipe<'a> {
    join: &'a Join,
    /// All the programs that have this text and these options.
    programs: Vec<ProgramId>,
    /// `None` if no build is in sight.
    build: Option<&'a facts::Build>,
    options: HostOptions,
    /// `None` if the program is the file alone.
    joined: Option<JoinedText>,
}

impl Project {
    /// Checks each build of `file`: as `[[programs]]` says, else as a host does, else plainly.
    pub(crate) fn check_builds(
        &self,
        file: &Arc<SourceFile>,
        reach: Reach,
        loader: &dyn Loader,
        check: Check<'_>,
    ) -> Result<Vec<Build>, ProjectError> {
        let settings = self.settings(file.path())?;
        let joins = self.joins_of_kernel(file, reach, loader)?;
        let builder = joins.iter().find(|join| !join.programs_of(file.path()).is_empty());
        if let Some(join) = builder.filter(|_| !settings.states_text_of(file.path())) {
            let programs = join.programs_of(file.path());
            return self.check_recipes(recipes(join, programs), file, &joins, check);
        }
        let mut builds = settings.builds(file)?;
        for build in &mut builds {
            self.add_launches(&mut build.program, file, &joins, None);
            build.report = check(&build.program);
        }
        Ok(builds)
    }

    /// Checks each build of one of a host's programs, for what its kernels take.
    #[doc(hidden)]
    pub fn check_program(
        &self,
        join: &Arc<Join>,
        id: ProgramId,
        loader: &dyn Loader,
        check: Check<'_>,
    ) -> Result<Vec<Build>, ProjectError> {
        let files = join.files_of(id).iter().flatten();
        let files = Vec::from_iter(files.filter_map(|path| loader.load(path).ok()));
        let mut is_stated = false;
        for file in &files {
            let mut earlier = self.stated_or_recorded_joins(file)?;
            earlier.truncate(
                earlier.iter().position(|it| Arc::ptr_eq(it, join)).unwrap_or(usize::MAX),
            );
            is_stated |= self.settings(file.path())?.states_text_of(file.path())
                || earlier.iter().any(|it| !it.programs_of(file.path()).is_empty());
        }
        if is_stated {
            let mut builds = Vec::new();
            for file in &files {
                builds.extend(self.check(file, loader, check)?.builds);
            }
            builds.iter_mut().for_each(|build| build.program.provenance.is_exact = false);
            return Ok(builds);
        }
        let last = files.last().cloned();
        let file = last.unwrap_or_else(|| JoinedText::new(join, id, None).main);
        self.check_recipes(recipes(join, &[id]), &file, &[], check)
    }

    fn check_recipes(
        &self,
        mut recipes: Vec<Recipe<'_>>,
        file: &Arc<SourceFile>,
        joins: &[Arc<Join>],
        check: Check<'_>,
    ) -> Result<Vec<Build>, ProjectError> {
        let left_out = recipes.len().saturating_sub(MOST_BUILDS);
        recipes.truncate(MOST_BUILDS);
        let mut builds = Vec::new();
        for (recipe, variant) in recipes.iter().zip(variant_names(&recipes)) {
            let made = self.check_recipe(recipe, file, joins, check)?;
            builds.extend(made.into_iter().map(|it| Build { variant: variant.clone(), ..it }));
        }
        // As with `"#if FAST\n" + fast + "#else\n" + exact + "#endif"`, where `FAST` is not known.
        for branch in [true, false] {
            let reads = |build: &Build| {
                build.report.files.iter().any(|read| is_same_file(read.path(), file.path()))
                    || !build.report.missing_includes.is_empty()
            };
            if let Some(recipe) = recipes.first_mut().filter(|_| !builds.iter().any(reads))
                && recipe.joined.is_some()
                && !joins.is_empty()
            {
                recipe.joined =
                    Some(JoinedText::new(recipe.join, recipe.programs[0], Some(branch)));
                builds = self.check_recipe(recipe, file, joins, check)?;
            }
        }
        open_build::doubt_variants(&mut builds, file);
        if let Some(recipe) =
            recipes.first_mut().filter(|it| it.is_uncertain() && !joins.is_empty())
            && !self.settings(file.path())?.states_macros()
        {
            let own = recipe.options.clone();
            add_switched_kernels(&mut builds, &mut |switches| {
                recipe.options = HostOptions { is_open: true, ..own.clone() };
                recipe.options.known.extend(switches);
                self.check_recipe(recipe, file, joins, &mut |it| check(&it.for_errors()))
            })?;
        }
        for provenance in builds.iter_mut().map(|it| &mut it.program.provenance) {
            if left_out > 0 {
                provenance.is_exact = false;
                provenance.notes.push(format!("{left_out} more builds are past the limit"));
            }
        }
        Ok(builds)
    }

    fn check_recipe(
        &self,
        recipe: &Recipe<'_>,
        file: &Arc<SourceFile>,
        joins: &[Arc<Join>],
        check: Check<'_>,
    ) -> Result<Vec<Build>, ProjectError> {
        let settings = self.settings(file.path())?;
        let main = recipe.joined.as_ref().map_or(file, |joined| &joined.main);
        let is_whole = recipe.join.is_whole(recipe.programs[0]);
        let mut own = recipe.options.known.clone();
        if settings.states_targets() {
            own.version = None;
        }
        // Whoever writes down the host's macros is taken to write down all of them.
        let is_stated = settings.states_macros();
        let unseen = Unseen {
            options: recipe.options.is_open && !is_stated,
            text: !is_whole && !is_stated,
            host: recipe.place().location().map(|at| &*at.file),
        };
        let mut builds = settings.builds_with(main, &own)?;
        for Build { program, report, .. } in &mut builds {
            program.external.extend_from_slice(&recipe.options.external);
            self.add_launches(program, file, joins, Some(recipe));
            program.provenance.is_learnt = true;
            program.provenance.is_joined = recipe.joined.is_some();
            program.provenance.has_all_options = !recipe.options.is_open;
            program.provenance.notes.splice(..0, recipe.notes(&settings, &own));
            *report = open_build::check(program, unseen, check);
            // A host that builds inline assembly knows which device it has.
            let has_asm = report.findings.iter().any(|it| it.location.text() == "asm");
            if has_asm && !settings.states_targets() {
                program.target = Arc::new(program.target.taking_asm());
                *report = open_build::check(program, unseen, check);
            }
            if recipe.is_uncertain() {
                open_build::doubt_conditional_macros(report);
            }
            program.provenance.is_exact = is_whole
                && !recipe.options.is_open
                && recipe.options.external.is_empty()
                && !is_stated;
            if let Some(joined) = &recipe.joined {
                joined.hide_in(report);
            }
        }
        Ok(builds)
    }

    /// The flow analysis takes each kernel's launches from the best source that has any.
    fn add_launches(
        &self,
        program: &mut Program,
        file: &SourceFile,
        joins: &[Arc<Join>],
        recipe: Option<&Recipe<'_>>,
    ) {
        let holder = Holder::File(absolute(file.path()));
        // A text that the host joins has a made-up path, which no glob covers.
        if let Ok(settings) = self.settings(file.path()) {
            let stated = settings.launches.of(file.path()).own;
            program.launches.own.retain(|it| !stated.contains(it));
            program.launches.own.extend(stated);
        }
        for join in joins {
            let programs = match recipe {
                Some(recipe) if std::ptr::eq(recipe.join, &**join) => &recipe.programs,
                _ => join.programs_of(file.path()),
            };
            program.launches.own.extend(join.launches_of(self, &holder, file.text(), programs));
        }
    }
}

/// Each way to build the programs, once. Those of which the most is known come first.
fn recipes<'a>(join: &'a Join, programs: &[ProgramId]) -> Vec<Recipe<'a>> {
    let mut recipes: Vec<Recipe<'a>> = Vec::new();
    for &id in programs {
        let program = &join.facts.programs[id];
        let builds = program.builds.iter().map(Some);
        for build in builds.chain(program.builds.is_empty().then_some(None)) {
            let has_text =
                |part: &Part| matches!(part, Part::Text { text, .. } if !text.trim().is_empty());
            let is_alone = join.files_of(id).iter().flatten().count() == 1
                && !program.parts.iter().any(has_text);
            let recipe = Recipe {
                join,
                programs: vec![id],
                build,
                options: build.map_or_else(HostOptions::unknown, |build| build.options.clone()),
                joined: (!is_alone).then(|| JoinedText::new(join, id, None)),
            };
            match recipes.iter_mut().find(|known| known.is_same(&recipe)) {
                Some(known) => known.programs.push(id),
                None => recipes.push(recipe),
            }
        }
    }
    recipes.sort_by_key(|it| (!join.is_whole(it.programs[0]), it.options.is_open));
    recipes
}

impl Recipe<'_> {
    /// Whether the host may define macros, or give them values, that are not in sight.
    fn is_uncertain(&self) -> bool {
        self.options.is_open || !self.options.external.is_empty()
    }

    fn is_same(&self, other: &Self) -> bool {
        let (a, b) = (&self.options, &other.options);
        (&a.known, &a.external, a.is_open) == (&b.known, &b.external, b.is_open)
            && self.text() == other.text()
            && self.join.is_whole(self.programs[0]) == other.join.is_whole(other.programs[0])
    }

    fn text(&self) -> Option<&str> {
        self.joined.as_ref().map(|joined| joined.main.text())
    }

    fn place(&self) -> &Place {
        self.build.map_or(&self.join.facts.programs[self.programs[0]].place, |build| &build.place)
    }

    fn notes(&self, settings: &Settings, own: &BuildOptions) -> Vec<String> {
        let (id, mut notes) = (self.programs[0], Vec::new());
        let program = &self.join.facts.programs[id];
        if program.parts.len() > 1 {
            let parts = program.parts.iter().zip(self.join.files_of(id)).map(|part| match part {
                (Part::Text { .. }, _) => "a string".to_owned(),
                (_, Some(path)) => shown(path),
                _ => "unknown text".to_owned(),
            });
            let parts = Vec::from_iter(parts).join(", ");
            notes.push(format!("text, from {}: {parts}", source_of(&program.place)));
        }
        let mut words = settings.unless_stated(own).to_words();
        words.extend(self.options.external.iter().map(|name| format!("-D{name}=?")));
        if self.options.is_open {
            words.push("and perhaps others".to_owned());
        }
        let options = if words.is_empty() { "none".to_owned() } else { words.join(" ") };
        notes.push(format!("options, from {}: {options}", source_of(self.place())));
        notes
    }
}

/// What tells each recipe from the others: its own options, or else its place.
fn variant_names(recipes: &[Recipe<'_>]) -> Vec<Option<String>> {
    if recipes.len() == 1 {
        return vec![None];
    }
    let words = Vec::from_iter(recipes.iter().map(|it| it.options.known.to_words()));
    let name = |(recipe, own): (&Recipe<'_>, &Vec<String>)| {
        let special = own.iter().filter(|word| !words.iter().all(|all| all.contains(word)));
        let special = Vec::from_iter(special.map(String::as_str)).join(" ");
        Some(if special.is_empty() { source_of(recipe.place()) } else { special })
    };
    recipes.iter().zip(&words).map(name).collect()
}

/// Where a fact comes from, in a few words.
pub fn source_of(place: &Place) -> String {
    match place.location() {
        Some(at) => format!("{}:{}", shown(at.file.path()), at.start().line),
        None => "the record".to_owned(),
    }
}

fn shown(path: &Path) -> String {
    let path = absolute(path);
    portable(path.strip_prefix(absolute(Path::new("."))).unwrap_or(&path))
}
