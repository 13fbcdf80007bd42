//! The arguments. Build options are picked out first, since clap cannot read their spelling.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::builder::ArgPredicate;
use clap::{ArgGroup, Args, ColorChoice, CommandFactory, Parser, Subcommand, ValueEnum};
use cllint_analyzer::project::{Overrides, load_target, option_files, rule_named};
use cllint_analyzer::{BuildOptions, DiskLoader, Rule, Severity, Target};
use cllint_base::spelling::nearest;

use crate::output::Format;
use crate::{driver, record, rules, terminal};

const BUILD_OPTIONS: &str = "\
Build options, as clBuildProgram takes them:
  -D NAME[=VALUE], -U NAME, -I FOLDER, -cl-std=CL1.2, the other -cl-* options, -w, -Werror
  -include FILE    Text that the host puts in front of the program
  @FILE            The options in that file

Exit status: 0 nothing at or above --fail-on, 1 findings, 2 cllint could not do what was asked";

/// Checks OpenCL C, with no driver installed
#[derive(Parser)]
#[command(name = "cllint", version, args_conflicts_with_subcommands = true)]
#[command(after_help = BUILD_OPTIONS)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: CheckArgs,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Check files and folders (the default)
    #[command(after_help = BUILD_OPTIONS)]
    Check(Box<CheckArgs>),
    /// Run the language server on standard input and output
    Lsp(crate::lsp::LspArgs),
    /// Look at a project and write a cllint.toml for it
    Init(crate::init::InitArgs),
    /// Run a command, and record its programs and launches for later checks
    Record(record::RecordArgs),
    /// List the rules
    Rules(rules::ListArgs),
    /// Say what a rule finds, with examples
    Explain(rules::ExplainArgs),
    /// List the OpenCL devices, or export the profile of one
    Devices(driver::devices::DevicesArgs),
    /// Find what is wrong with the OpenCL installation
    Doctor(driver::Timeout),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
#[command(group(ArgGroup::new("fixing").args(["fix", "diff"]).multiple(true)))]
pub struct CheckArgs {
    /// Files, folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    #[arg(default_value_if("stdin_filename", ArgPredicate::IsPresent, "-"))]
    pub paths: Vec<PathBuf>,
    #[arg(skip)]
    pub options: BuildOptions,
    /// Check for this version (CL1.2) or device profile; may be repeated
    #[arg(long = "target", value_name = "VERSION|PROFILE", value_parser = target)]
    pub targets: Vec<Arc<Target>>,
    /// Use these settings in place of the nearest cllint.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The path that standard input stands for
    #[arg(long, value_name = "FILE")]
    pub stdin_filename: Option<PathBuf>,
    /// Skip even a named file if the settings exclude it or it is Common Lisp
    #[arg(long)]
    pub force_exclude: bool,
    /// Check only host code, with its kernel strings and calls, and read no file as OpenCL C
    #[arg(long)]
    pub host_only: bool,
    /// Take the named files as changed: check the kernels among them, those that include them, and their callers
    #[arg(long, conflicts_with = "host_only")]
    pub includers: bool,
    /// Report only these rules
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = rule_named)]
    pub select: Vec<&'static Rule>,
    /// Do not report these rules
    #[arg(long, value_name = "RULE,...", value_delimiter = ',', value_parser = rule_named)]
    pub ignore: Vec<&'static Rule>,
    /// Also say why a kernel is slow on a GPU
    #[arg(long)]
    pub advice: bool,
    /// Exit with 1 on a finding of this severity or above
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    pub fail_on: Threshold,
    /// How to print findings
    #[arg(long, default_value = "human")]
    pub format: Format,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Show the settings and options that each file gets
    #[arg(short, long)]
    pub verbose: bool,
    /// Print how much of each kernel was checked, in place of the findings
    #[arg(long, conflicts_with = "diff", help_heading = "Coverage")]
    pub coverage: bool,
    /// Exit with 1 if fewer than this share of the kernels were checked in full
    #[arg(long, value_name = "PERCENT", value_parser = percent, help_heading = "Coverage")]
    pub min_coverage: Option<f64>,
    /// Apply the safe fixes
    #[arg(long, help_heading = "Fixes")]
    pub fix: bool,
    /// With --fix or --diff, also apply fixes that may change behaviour
    #[arg(long, requires = "fixing", help_heading = "Fixes")]
    pub unsafe_fixes: bool,
    /// Print what --fix would change, and write nothing
    #[arg(long, conflicts_with_all = ["write_baseline", "build"], help_heading = "Fixes")]
    pub diff: bool,
    /// Hide the findings that this file lists
    #[arg(long, value_name = "FILE", help_heading = "Baseline")]
    pub baseline: Option<PathBuf>,
    /// List all present findings in this file, and hide them
    #[arg(long, value_name = "FILE", conflicts_with = "baseline", help_heading = "Baseline")]
    pub write_baseline: Option<PathBuf>,
    #[command(flatten)]
    pub record: record::UseArgs,
    #[command(flatten)]
    pub driver: driver::build::BuildArgs,
}

impl CheckArgs {
    pub fn overrides(&self) -> Overrides {
        Overrides {
            config: self.config.clone(),
            options: self.options.clone(),
            targets: self.targets.clone(),
            select: self.select.clone(),
            ignore: self.ignore.clone(),
        }
    }

    /// What `cllint FOLDER` gives.
    pub fn for_folder(folder: &Path) -> Self {
        Self { paths: vec![folder.to_owned()], ..Cli::parse_from(["cllint"]).check }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Threshold {
    Error,
    Warning,
    Info,
}

impl From<Threshold> for Severity {
    fn from(threshold: Threshold) -> Self {
        match threshold {
            Threshold::Error => Self::Error,
            Threshold::Warning => Self::Warning,
            Threshold::Info => Self::Info,
        }
    }
}

/// Reads the process's arguments. It exits after `--help`, `--version` or a usage error.
pub fn parse() -> Result<Command> {
    // Windows' shells leave `*.cl` to the program.
    let mut given = with_option_files(wild::args_os().skip(1))?;
    if is_path_named_record(&given) {
        given.insert(0, "check".into());
    }
    let (options, others) = BuildOptions::take(given.iter().map(|it| it.to_string_lossy().into()))?;
    options.passed_on.iter().try_for_each(|word| refuse_own_flag(word))?;
    // The others are in their given order. A path among them need not be Unicode.
    let mut given = given.into_iter();
    let others = others.iter().filter_map(|word| given.find(|it| it.to_string_lossy() == *word));
    let cli = Cli::try_parse_from(std::iter::once("cllint".into()).chain(others));
    let cli = cli.unwrap_or_else(|error| {
        if !error.use_stderr() {
            error.exit();
        }
        error.render().to_string().lines().for_each(terminal::note);
        std::process::exit(error.exit_code())
    });
    match cli.command.unwrap_or_else(|| Command::Check(Box::new(cli.check))) {
        Command::Check(args) => Ok(Command::Check(Box::new(CheckArgs { options, ..*args }))),
        command if options == BuildOptions::default() => Ok(command),
        _ => bail!("`{}` is a build option, which only `check` takes", options.to_words()[0]),
    }
}

/// With no `--`, the word is a path if there is one. Otherwise clap says how to use the command.
fn is_path_named_record(words: &[OsString]) -> bool {
    let Ok((_, words)) = BuildOptions::take(words.iter().map(|it| it.to_string_lossy().into()))
    else {
        return false;
    };
    let is_own = |word: &String| ["--", "--help", "-h"].contains(&&**word);
    words.first().is_some_and(|word| word == "record")
        && !words.iter().any(is_own)
        && Path::new("record").exists()
}

/// Puts the words of each `@file` in its place. A path that begins with `@` and exists stays a path,
/// and so does all that follows `--`.
fn with_option_files(mut given: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut words: Vec<OsString> = Vec::new();
    while let Some(word) = given.next() {
        let file = word.to_str().and_then(|word| word.strip_prefix('@'));
        let is_value = words.last().and_then(|last| last.to_str()).is_some_and(takes_a_value);
        match file.filter(|_| !is_value && !Path::new(&word).exists()) {
            Some(file) => {
                let more = option_files::words_in(file, &DiskLoader::read);
                words.extend(more.map_err(anyhow::Error::msg)?.into_iter().map(OsString::from));
            }
            None if word == "--" => words.extend([word].into_iter().chain(&mut given)),
            None => words.push(word),
        }
    }
    Ok(words)
}

fn takes_a_value(flag: &str) -> bool {
    matches!(
        flag,
        "-I" | "-include" | "--stdin-filename" | "--write-baseline" | "--output" | "--record"
    )
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

/// `-fix` has the shape of a compiler's `-f` option, but is a slip for `--fix`.
fn refuse_own_flag(word: &str) -> Result<()> {
    let Some(name) = word.strip_prefix('-').and_then(|it| it.split('=').next()) else {
        return Ok(());
    };
    let cli = Cli::command();
    let flags = cli.get_arguments().filter_map(|argument| argument.get_long());
    match nearest(name, flags, |_| 1) {
        Some(flag) => bail!("unknown option `{word}`; did you mean `--{flag}`?"),
        None => Ok(()),
    }
}

fn target(text: &str) -> Result<Arc<Target>, String> {
    load_target(text, &DiskLoader::read).map(Arc::new)
}
