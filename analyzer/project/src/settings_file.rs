//! Reads `cllint.toml`. Every fault is reported with its line.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use cllint_base::diagnostic::Severity;
use cllint_base::launch::Table;
use cllint_base::options::BuildOptions;
use cllint_base::source::SourceFile;
use cllint_base::spelling::reword_unknown_key;
use serde::Deserialize;
use toml::Spanned;

use crate::error::ProjectError;
use crate::glob::{Glob, GlobIndex, first_unmatched};
use crate::option_files;
use crate::settings::{Group, Settings, load_target, rule_named};
use crate::stated_launches::{StatedLaunch, StatedLaunches};

type Text = Spanned<String>;

const BACKSLASH: &str = "between double quotes, a backslash begins an escape; \
                         write a path with `/`, or put the text in single quotes";

// The doc comments of these types are the descriptions in the schema.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(title = "cllint.toml"))]
pub(crate) struct Document {
    /// Language versions such as CL1.2, shipped profiles, or paths of profiles.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    targets: Vec<Text>,
    /// Build options, as clBuildProgram takes them.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    options: Option<Text>,
    /// Names and headers that the host supplies at run time. `*` in a name stands for any text.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    external: Vec<Text>,
    /// Globs of files and folders to leave out.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    exclude: Vec<Text>,
    /// Search host code in folders for kernels in strings.
    host_files: Option<bool>,
    /// Also say why a kernel is slow on a GPU.
    advice: bool,
    #[cfg_attr(test, schemars(schema_with = "crate::schema::levels::<Level>"))]
    rules: BTreeMap<Text, Level>,
    /// Groups of files, and how the host builds them.
    programs: Vec<Entry>,
    /// How the host launches kernels. A kernel is checked under each entry that names it.
    #[cfg_attr(test, schemars(with = "Vec<LaunchEntry>"))]
    launches: Vec<Spanned<LaunchEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct LaunchEntry {
    /// Names of kernels, in which `*` stands for any text.
    kernels: Vec<String>,
    /// Globs from this file's folder. Without them, the entry is for all files.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    files: Vec<Text>,
    /// The global size in each dimension: a number, or "any".
    #[cfg_attr(test, schemars(with = "Option<Vec<serde_json::Value>>"))]
    global: Option<Vec<toml::Value>>,
    /// The work-group size in each dimension: a number, or "any".
    #[cfg_attr(test, schemars(with = "Option<Vec<serde_json::Value>>"))]
    local: Option<Vec<toml::Value>>,
    /// The size of a sub-group.
    sub_group: Option<u32>,
    /// So many consecutive work-items are promised to run in step.
    lock_step: Option<u32>,
    /// The values of scalar arguments, by the parameter's name.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "BTreeMap<String, f64>"))]
    arguments: BTreeMap<String, toml::Value>,
    /// The bytes behind `global`, `constant` and `local` pointers, by the parameter's name.
    #[serde(default)]
    buffers: BTreeMap<String, u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Entry {
    /// Globs from this file's folder. One that begins with `!` takes files out again.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    files: Vec<Text>,
    /// Build options, as clBuildProgram takes them.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    options: Option<Text>,
    /// Names and headers that the host supplies at run time. `*` in a name stands for any text.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    external: Vec<Text>,
    /// Further build options. The files are checked once with each.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Vec<Variant>"))]
    variants: Vec<Spanned<Variant>>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "a variant is a string of options, or a table with `name` and `options`")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum Variant {
    Options(String),
    Named {
        /// What reports call it.
        name: String,
        options: String,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum Level {
    Off,
    Info,
    Warning,
    Error,
}

impl Level {
    fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Info => Some(Severity::Info),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

/// `source` has an absolute path. `read` supplies the profiles and files of options that it names.
pub(crate) fn parse(
    source: &SourceFile,
    read: &dyn Fn(&Path) -> io::Result<SourceFile>,
) -> Result<Settings, ProjectError> {
    let reader = Reader { source, read, folder: source.path().parent().unwrap_or(source.path()) };
    let document: Document = toml::from_str(source.text()).map_err(|error| {
        let offset = error.span().unwrap_or_default().start;
        if is_caused_by_backslash(source, offset) {
            return reader.error(offset, BACKSLASH.to_owned());
        }
        reader.error(
            offset,
            reword_unknown_key(error.message()).replacen("unknown variant", "unknown level", 1),
        )
    })?;
    let target = |text: &str| load_target(text, &|path| read(&reader.folder.join(path)));
    let rules = reader.each(document.rules.keys(), rule_named)?;
    let groups: Vec<_> =
        document.programs.iter().map(|it| reader.group(it)).collect::<Result<_, _>>()?;
    let listed = || (0..).zip(&groups).flat_map(|(at, it)| it.files.iter().map(move |it| (at, it)));
    reader.expect_matches(&document.programs, &Vec::from_iter(listed().map(|it| it.1)))?;
    Ok(Settings {
        file: Some(source.path().to_owned()),
        skips_host_files: document.host_files == Some(false),
        gives_advice: document.advice,
        targets: reader.each(&document.targets, |text| target(text).map(Arc::new))?,
        options: reader.options(&document.options)?,
        external: reader.each(&document.external, external_name)?,
        exclude: reader.each(&document.exclude, |text| exclusion(reader.folder, text))?,
        levels: rules.into_iter().zip(document.rules.values().map(|it| it.severity())).collect(),
        launches: StatedLaunches::new(
            document.launches.into_iter().map(|it| reader.launch(it)).collect::<Result<_, _>>()?,
        ),
        group_index: GlobIndex::new(listed()),
        groups,
        ..Settings::default()
    })
}

struct Reader<'a> {
    source: &'a SourceFile,
    folder: &'a Path,
    read: &'a dyn Fn(&Path) -> io::Result<SourceFile>,
}

impl Reader<'_> {
    fn group(&self, entry: &Entry) -> Result<Group, ProjectError> {
        let (exceptions, files): (Vec<_>, Vec<_>) =
            entry.files.iter().partition(|text| text.get_ref().starts_with('!'));
        Ok(Group {
            files: self.each(files, |text| Glob::new(self.folder, text))?,
            exceptions: self.each(exceptions, |text| Glob::new(self.folder, &text[1..]))?,
            options: self.options(&entry.options)?,
            external: self.each(&entry.external, external_name)?,
            variants: entry.variants.iter().map(|it| self.variant(it)).collect::<Result<_, _>>()?,
        })
    }

    fn launch(&self, entry: Spanned<LaunchEntry>) -> Result<StatedLaunch, ProjectError> {
        let start = entry.span().start;
        let LaunchEntry { kernels, files, global, local, sub_group, lock_step, arguments, buffers } =
            entry.into_inner();
        if kernels.is_empty() {
            return Err(self.error(start, "`kernels` names no kernel".to_owned()));
        }
        let globs = self.each(&files, |text| Glob::new(self.folder, text))?;
        if let Some(at) = first_unmatched(&Vec::from_iter(&globs)) {
            return Err(self.error(files[at].span().start, globs[at].mismatch(files[at].get_ref())));
        }
        let launch =
            Table { global, local, sub_group, lock_step, arguments, buffers }.into_launch(kernels);
        Ok(StatedLaunch {
            launch: launch.map_err(|fault| self.error(start, fault))?,
            files: globs,
            line: self.source.line(start as u32),
        })
    }

    /// `globs` are those of the entries' `files`, without the exceptions.
    fn expect_matches(&self, entries: &[Entry], globs: &[&Glob]) -> Result<(), ProjectError> {
        let texts = entries.iter().flat_map(|entry| &entry.files);
        let texts = Vec::from_iter(texts.filter(|text| !text.get_ref().starts_with('!')));
        match first_unmatched(globs) {
            Some(at) => {
                self.each([texts[at]], |text| Err::<(), _>(globs[at].mismatch(text))).map(drop)
            }
            None => Ok(()),
        }
    }

    fn variant(&self, variant: &Spanned<Variant>) -> Result<(String, BuildOptions), ProjectError> {
        let (name, options) = match variant.get_ref() {
            Variant::Options(options) => (options, options),
            Variant::Named { name, options } => (name, options),
        };
        Ok((name.clone(), self.options(&Some(Spanned::new(variant.span(), options.clone())))?))
    }

    fn options(&self, text: &Option<Text>) -> Result<BuildOptions, ProjectError> {
        let read = |path: &Path| (self.read)(&self.folder.join(path));
        Ok(self.each(text, |text| option_files::parse(text, &read))?.pop().unwrap_or_default())
    }

    fn each<'t, T>(
        &self,
        texts: impl IntoIterator<Item = &'t Text>,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Vec<T>, ProjectError> {
        let placed = |text: &Text| {
            let (value, written) = (text.get_ref(), &self.source.text()[text.span()]);
            let has_escape = |letters: &[&str]| {
                written.starts_with('"')
                    && letters.iter().any(|it| written.replace(r"\\", "").contains(it))
            };
            let result = match read(value) {
                // "inc\bin" holds a backspace, which no setting has a use for.
                _ if has_escape(&[r"\b", r"\e", r"\f"]) => Err(BACKSLASH.to_owned()),
                // "inc\new" holds a line break, which may also stand between two options.
                Err(fault) if has_escape(&[r"\n", r"\r", r"\t"]) => {
                    Err(format!("{fault}: {BACKSLASH}"))
                }
                result => result,
            };
            result.map_err(|fault| self.error(text.span().start, fault))
        };
        texts.into_iter().map(placed).collect()
    }

    fn error(&self, offset: usize, message: String) -> ProjectError {
        ProjectError::new(self.source.path(), Some(self.source.line(offset as u32)), message)
    }
}

/// Whether the syntax error at `offset` goes away when its line has `/` for `\`.
fn is_caused_by_backslash(source: &SourceFile, offset: usize) -> bool {
    let fails_there = |text: &str| {
        let error = text.parse::<toml::Table>().err();
        error.and_then(|it| it.span()).is_some_and(|span| span.start == offset)
    };
    let line_start = source.line_starts()[source.line(offset as u32) as usize - 1];
    let (before, rest) = source.text().split_at(line_start as usize);
    fails_there(source.text()) && !fails_there(&format!("{before}{}", rest.replace('\\', "/")))
}

fn external_name(text: &str) -> Result<String, String> {
    if !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "_$*./-".contains(it)) {
        Ok(text.to_owned())
    } else {
        Err(format!(
            "`{text}` is not a name; `external` takes names and headers, where `*` stands for any text"
        ))
    }
}

/// As in `.gitignore`, a pattern with no folder in it matches at any depth.
fn exclusion(folder: &Path, text: &str) -> Result<Glob, String> {
    let glob = Glob::new(folder, text)?;
    if text.trim_end_matches(['/', '\\']).contains(['/', '\\']) {
        Ok(glob)
    } else {
        Glob::new(folder, &format!("**/{text}"))
    }
}
