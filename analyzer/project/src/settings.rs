//! What a settings file and the command line say together, and the builds that follow from it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cllint_base::diagnostic::Severity;
use cllint_base::finding::Finding;
use cllint_base::options::{BuildOptions, MacroOption};
use cllint_base::paths::{absolute, is_same_file, repository};
use cllint_base::program::Program;
use cllint_base::rules::{Rule, speed};
use cllint_base::source::SourceFile;
use cllint_base::spelling::did_you_mean;
use cllint_base::target::{Target, Version};
use cllint_rules::session::Report;

use crate::Build;
use crate::error::ProjectError;
use crate::glob::{Glob, GlobIndex};
use crate::stated_launches::StatedLaunches;

const KERNEL_EXTENSIONS: [&str; 4] = ["cl", "clh", "ocl", "opencl"];

/// What the command line or an editor adds to every file's settings.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Used in place of the nearest settings file.
    pub config: Option<PathBuf>,
    /// Relative paths in them start at the process's working folder.
    pub options: BuildOptions,
    /// If there are any, they replace the settings' targets.
    pub targets: Vec<Arc<Target>>,
    /// If there are any, only these rules report, even if the settings turn them off.
    pub select: Vec<&'static Rule>,
    pub ignore: Vec<&'static Rule>,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The absolute path of the settings file, if there is one.
    pub file: Option<PathBuf>,
    /// The setting `host-files = false`: folders are not searched for kernels in host code.
    pub skips_host_files: bool,
    pub(crate) gives_advice: bool,
    pub(crate) targets: Vec<Arc<Target>>,
    pub(crate) options: BuildOptions,
    pub(crate) external: Vec<String>,
    pub(crate) exclude: Vec<Glob>,
    /// `None` turns the rule off.
    pub(crate) levels: Vec<(&'static Rule, Option<Severity>)>,
    pub(crate) groups: Vec<Group>,
    pub(crate) launches: StatedLaunches,
    /// Gives indices into `groups`.
    pub(crate) group_index: GlobIndex,
    pub(crate) overrides: Overrides,
    /// Stands in for the process's, which says nothing of an editor's workspace.
    pub(crate) working_folder: Option<PathBuf>,
}

/// An entry of `[[programs]]`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub files: Vec<Glob>,
    /// The entries of `files` that begin with `!`.
    pub exceptions: Vec<Glob>,
    pub options: BuildOptions,
    pub external: Vec<String>,
    /// Each with its name in reports.
    pub variants: Vec<(String, BuildOptions)>,
}

impl Group {
    fn lists(&self, file: &Path, matches: fn(&Glob, &Path) -> bool) -> bool {
        self.files.iter().any(|glob| matches(glob, file))
            && !self.exceptions.iter().any(|glob| glob.covers(file))
    }
}

impl Settings {
    /// The builds of `main`, not yet checked: each variant of each `[[programs]]` entry that lists
    /// it, for each target. There is at least one.
    pub fn builds(&self, main: &Arc<SourceFile>) -> Result<Vec<Build>, ProjectError> {
        self.builds_with(main, &BuildOptions::default())
    }

    /// Like [`Self::builds`], for a program whose host passes the options `own`. What the settings
    /// or the command line say of a macro or the version wins.
    pub fn builds_with(
        &self,
        main: &Arc<SourceFile>,
        own: &BuildOptions,
    ) -> Result<Vec<Build>, ProjectError> {
        let plain = Group::default();
        let mut groups = self.groups_of(main.path());
        if groups.is_empty() {
            groups.push(&plain);
        }
        let mut builds = Vec::new();
        for group in groups {
            let variants = group.variants.iter().map(Some);
            for variant in variants.chain(group.variants.is_empty().then_some(None)) {
                let later = [&group.options].into_iter().chain(variant.map(|it| &it.1));
                let mut options = self.options_of(main.path(), later);
                options.extend(&without(own, &options));
                for target in self.targets_under(main.path(), &options)? {
                    let mut program = Program::new(main.clone(), options.clone(), target);
                    program.external = [&self.external[..], &group.external].concat();
                    let folder = self.folder().or(self.working_folder.as_deref());
                    program.working_folder = folder.map(Path::to_owned).unwrap_or_default();
                    program.rules_off = Rule::all().filter(|rule| !self.is_on(rule)).collect();
                    program.launches = self.launches.of(main.path());
                    let variant = variant.map(|(text, _)| text.clone());
                    builds.push(Build { program, variant, report: Report::default() });
                }
            }
        }
        Ok(builds)
    }

    /// Refuses a launch that names a kernel or a parameter which does not exist.
    pub(crate) fn expect_launches_to_fit(
        &self,
        file: &Path,
        builds: &[Build],
    ) -> Result<(), ProjectError> {
        let (Some(settings), Some(folder)) = (&self.file, self.folder()) else { return Ok(()) };
        let reports = Vec::from_iter(builds.iter().map(|it| &it.report));
        let fault = self.launches.fault(folder, file, &reports);
        fault.map_or(Ok(()), |(line, fault)| Err(ProjectError::new(settings, Some(line), fault)))
    }

    /// Whether a folder's walk takes `file` for OpenCL C: by its extension, or because
    /// `[[programs]]` names it.
    pub fn is_kernel(&self, file: &Path) -> bool {
        let extension = file.extension().unwrap_or_default();
        KERNEL_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
            || !self.groups.is_empty() && {
                let file = absolute(file);
                self.groups_near(&file).any(|group| group.lists(&file, Glob::names))
            }
    }

    pub fn excludes(&self, path: &Path) -> bool {
        !self.exclude.is_empty() && {
            let path = absolute(path);
            self.exclude.iter().any(|glob| glob.covers(&path))
        }
    }

    /// The absolute folder of the project that holds `file`: that of the settings file, the Git
    /// repository or the working folder, else the file's own.
    pub fn root(&self, file: &Path) -> PathBuf {
        let file = absolute(file);
        let working = absolute(self.working_folder.as_deref().unwrap_or(Path::new(".")));
        let mut roots =
            [self.folder(), repository(&file), Some(&working), file.parent()].into_iter().flatten();
        roots.find(|root| file.starts_with(root)).unwrap_or(&working).to_owned()
    }

    /// Sets the finding's level, and says whether it is to be shown.
    pub(crate) fn adjust(&self, finding: &mut Finding) -> bool {
        if let Some(Some(severity)) = self.level(finding.rule) {
            finding.severity = severity;
        }
        // An error in an excluded header still breaks the build of the file that includes it.
        let is_foreign = finding.severity < Severity::Error
            && !finding.included_from.is_empty()
            && self.excludes(finding.location.file.path());
        self.is_on(finding.rule) && !is_foreign
    }

    /// What `[rules]` says of the rule, if anything. `Some(None)` is "off".
    fn level(&self, rule: &Rule) -> Option<Option<Severity>> {
        self.levels.iter().find(|(other, _)| *other == rule).map(|(_, level)| *level)
    }

    fn is_on(&self, rule: &Rule) -> bool {
        let Overrides { select, ignore, .. } = &self.overrides;
        let is_wanted = match (&select[..], self.level(rule)) {
            ([], Some(level)) => level.is_some(),
            ([], None) if speed::RULES.contains(&rule) => self.gives_advice,
            ([], None) => !rule.is_off_by_default(),
            (selected, _) => selected.contains(&rule),
        };
        is_wanted && !ignore.contains(&rule)
    }

    pub(crate) fn groups_of(&self, file: &Path) -> Vec<&Group> {
        if self.groups.is_empty() {
            return Vec::new();
        }
        let file = absolute(file);
        self.groups_near(&file).filter(|group| group.lists(&file, Glob::covers)).collect()
    }

    /// The groups that may list the absolute `file`.
    fn groups_near(&self, file: &Path) -> impl Iterator<Item = &Group> {
        self.group_index.candidates(file).into_iter().map(|index| &self.groups[index])
    }

    /// Whether the user says how `file` is built, so that what a host joins does not count.
    pub(crate) fn states_text_of(&self, file: &Path) -> bool {
        !self.groups_of(file).is_empty() || self.prepended_to(file).next().is_some()
    }

    pub(crate) fn states_macros(&self) -> bool {
        [&self.options, &self.overrides.options].iter().any(|it| !it.macros.is_empty())
            || !self.external.is_empty()
    }

    pub(crate) fn states_targets(&self) -> bool {
        !self.targets.is_empty() || !self.overrides.targets.is_empty()
    }

    /// Those of a host's options that count, for a file that no group lists.
    pub(crate) fn unless_stated(&self, own: &BuildOptions) -> BuildOptions {
        without(&without(own, &self.options), &self.overrides.options)
    }

    /// The files that an `-include` puts in front of `file` in some build.
    pub(crate) fn prepended_to(&self, file: &Path) -> impl Iterator<Item = &PathBuf> {
        let of_groups = self.groups_of(file).into_iter().flat_map(|group| {
            group.variants.iter().map(|(_, options)| options).chain([&group.options])
        });
        let all = of_groups.chain([&self.options, &self.overrides.options]);
        all.flat_map(|options| &options.prepended)
    }

    pub(crate) fn overridden(mut self, overrides: &Overrides) -> Self {
        self.overrides = overrides.clone();
        if cfg!(unix) {
            self.use_forward_slashes();
        }
        if self.file.is_some() {
            // Programs then work in the settings' folder, not in the process's.
            for path in paths_of(&mut self.overrides.options).filter(|path| path.exists()) {
                *path = absolute(path);
            }
        }
        self
    }

    /// Settings that were written on Windows also serve in a CI job on Linux.
    fn use_forward_slashes(&mut self) {
        let groups = self.groups.iter_mut().flat_map(|group| {
            group.variants.iter_mut().map(|it| &mut it.1).chain([&mut group.options])
        });
        for path in groups.chain([&mut self.options]).flat_map(paths_of) {
            *path = path.to_string_lossy().replace('\\', "/").into();
        }
    }

    fn folder(&self) -> Option<&Path> {
        self.file.as_deref()?.parent()
    }

    fn options_of<'a>(
        &'a self,
        main: &Path,
        later: impl Iterator<Item = &'a BuildOptions>,
    ) -> BuildOptions {
        let mut options = self.options.clone();
        for later in later.chain([&self.overrides.options]) {
            options.extend(later);
        }
        // One of the files that the host joins sees only those in front of it.
        let folder = self.folder().unwrap_or(Path::new(""));
        let own = options.prepended.iter().position(|it| is_same_file(&folder.join(it), main));
        options.prepended.truncate(own.unwrap_or(usize::MAX));
        options
    }

    fn targets_under(
        &self,
        main: &Path,
        options: &BuildOptions,
    ) -> Result<Vec<Arc<Target>>, ProjectError> {
        let is_overridden = !self.overrides.targets.is_empty();
        let listed = if is_overridden { &self.overrides.targets } else { &self.targets };
        if listed.is_empty() {
            let version = options.version.unwrap_or(Version::V1_2);
            return Ok(vec![Arc::new(Target::for_version(version))]);
        }
        let mut targets = Vec::new();
        for target in listed {
            // A version on the command line is not undone by a `-cl-std` in the settings.
            let is_pinned = is_overridden && !target.is_profile;
            let version = if is_pinned { self.overrides.options.version } else { options.version };
            let target = match version {
                Some(version) if !target.supports(version) => {
                    let message =
                        format!("target `{}` does not take `-cl-std=CL{version}`", target.name);
                    return Err(ProjectError::new(main, None, message));
                }
                Some(version) => Arc::new(target.with_version(version)),
                None => target.clone(),
            };
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        Ok(targets)
    }
}

/// The host's options, less the macros and the version that are `stated`.
fn without(own: &BuildOptions, stated: &BuildOptions) -> BuildOptions {
    fn name(option: &MacroOption) -> &str {
        let (MacroOption::Define(text) | MacroOption::Undefine(text)) = option;
        text.split(['=', '(']).next().unwrap_or(text).trim()
    }
    let mut own = own.clone();
    own.macros.retain(|option| stated.macros.iter().all(|other| name(other) != name(option)));
    own.version = own.version.filter(|_| stated.version.is_none());
    own
}

fn paths_of(options: &mut BuildOptions) -> impl Iterator<Item = &mut PathBuf> {
    options.include_folders.iter_mut().chain(&mut options.prepended)
}

/// The target that a version, the name of a shipped profile, or a profile's path stands for.
pub fn load_target(
    text: &str,
    read: &dyn Fn(&Path) -> io::Result<SourceFile>,
) -> Result<Target, String> {
    let path = Path::new(text);
    let version_error = match text.parse() {
        Ok(version) => return Ok(Target::for_version(version)),
        Err(error) => error,
    };
    if let Some(target) = Target::shipped(text) {
        return Ok(target);
    }
    match read(path) {
        Ok(profile) => {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let target = Target::from_profile(&name, profile.text());
            target.map_err(|error| format!("`{text}` is not a valid profile: {error}"))
        }
        Err(error) if text.ends_with(".toml") => {
            Err(format!("cannot read profile `{text}`: {error}"))
        }
        Err(_) => {
            let shipped = Vec::from_iter(Target::shipped_names()).join(", ");
            Err(format!(
                "{version_error}; a target may also be a profile's `.toml` file, or one of {shipped}"
            ))
        }
    }
}

/// Like [`Rule::named`], with a message for a name that no rule has.
pub fn rule_named(name: &str) -> Result<&'static Rule, String> {
    Rule::named(name).ok_or_else(|| {
        let hint = did_you_mean(name, Rule::all().map(|rule| rule.name));
        let hint = if hint.is_empty() { "; `cllint rules` lists them" } else { &hint };
        format!("unknown rule `{name}`{hint}")
    })
}
