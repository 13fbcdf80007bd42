//! Build options, as `clBuildProgram` takes them.

mod vendors;

use std::iter::Peekable;
use std::path::PathBuf;

use crate::spelling::nearest;
use crate::version::{Version, VersionError};

/// The specification's options that change nothing that cllint checks.
const CODE_GENERATION: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-no-signed-zeroes",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    #[error("`{0}` needs a value")]
    MissingValue(String),
    #[error("`{option} {text}` does not begin with a macro name")]
    MacroName { option: &'static str, text: String },
    #[error("unknown build option `{word}`{}", did_you_mean(*.suggestion))]
    Unknown { word: String, suggestion: Option<&'static str> },
    #[error(transparent)]
    Version(#[from] VersionError),
    #[error("the options have a quote that is never closed")]
    Quote,
}

fn did_you_mean(suggestion: Option<&str>) -> String {
    suggestion.map(|option| format!("; did you mean `{option}`?")).unwrap_or_default()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MacroOption {
    /// What follows `-D`: `N`, `N=V` or `F(x)=V`.
    Define(String),
    Undefine(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BuildOptions {
    /// `-D` and `-U`, in order.
    pub macros: Vec<MacroOption>,
    /// `-I`
    pub include_folders: Vec<PathBuf>,
    /// `-include`: files that the host puts in front of the program.
    pub prepended: Vec<PathBuf>,
    /// `-cl-std=`
    pub version: Option<Version>,
    pub single_precision_constant: bool,
    pub fast_relaxed_math: bool,
    pub finite_math_only: bool,
    /// `-w`
    pub no_warnings: bool,
    /// `-Werror`
    pub warnings_as_errors: bool,
    /// The other options and their values, as given. A driver gets them under `--build`.
    pub passed_on: Vec<String>,
}

impl BuildOptions {
    /// Picks the build options out of `words`, and returns the other words in order.
    /// Everything from a `--` on is left alone.
    pub fn take(
        words: impl IntoIterator<Item = String>,
    ) -> Result<(Self, Vec<String>), OptionError> {
        let mut options = Self::default();
        let mut others = Vec::new();
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next() {
            if word == "--" {
                others.push(word);
                others.extend(&mut words);
            } else if !options.read(&word, &mut words)? {
                others.push(word);
            }
        }
        Ok((options, others))
    }

    /// Reads a string of build options, quoted as for a shell.
    pub fn parse(text: &str) -> Result<Self, OptionError> {
        Self::of_words(split_words(text)?)
    }

    /// Reads words that must all be build options.
    #[doc(hidden)]
    pub fn of_words(words: Vec<String>) -> Result<Self, OptionError> {
        let (options, others) = Self::take(words)?;
        others.into_iter().next().map_or(Ok(options), |word| Err(unknown(word)))
    }

    /// Adds options as if they came after these on one command line.
    pub fn extend(&mut self, later: &Self) {
        self.macros.extend_from_slice(&later.macros);
        self.include_folders.extend_from_slice(&later.include_folders);
        self.prepended.extend_from_slice(&later.prepended);
        self.version = later.version.or(self.version);
        self.passed_on.extend_from_slice(&later.passed_on);
        for switch in SWITCHES {
            *(switch.place)(self) |= (switch.get)(later);
        }
    }

    /// The words that [`Self::take`] reads back as these options.
    pub fn to_words(&self) -> Vec<String> {
        let mut words = Vec::from_iter(self.version.map(|version| format!("-cl-std=CL{version}")));
        words.extend(self.macros.iter().map(|option| match option {
            MacroOption::Define(text) => format!("-D{text}"),
            MacroOption::Undefine(name) => format!("-U{name}"),
        }));
        for (option, paths) in [("-I", &self.include_folders), ("-include", &self.prepended)] {
            words.extend(paths.iter().flat_map(|it| [option.to_owned(), it.display().to_string()]));
        }
        words.extend(SWITCHES.iter().filter(|it| (it.get)(self)).map(|it| it.word.to_owned()));
        words.extend_from_slice(&self.passed_on);
        words
    }

    /// Each name in `-cl-ext=-all,+cl_khr_fp16`, in order, and whether it is switched on.
    pub(crate) fn capability_switches(&self) -> impl Iterator<Item = (&str, bool)> {
        let lists = self.passed_on.iter().filter_map(|word| word.strip_prefix("-cl-ext="));
        let entries = lists.flat_map(|list| list.split(','));
        entries.map(|entry| (entry.trim_start_matches(['+', '-']), !entry.starts_with('-')))
    }

    #[doc(hidden)]
    pub fn exempts_a_warning(&self) -> bool {
        self.passed_on
            .iter()
            .filter_map(|word| word.strip_prefix("-Wno-"))
            .any(may_name_our_warning)
    }

    /// Whether `word` is a build option. Its value may come from `rest`.
    fn read(
        &mut self,
        word: &str,
        rest: &mut Peekable<impl Iterator<Item = String>>,
    ) -> Result<bool, OptionError> {
        let mut value_of = |option: &str| match word.strip_prefix(option) {
            None => Ok(None),
            Some("") => rest.next().map(Some).ok_or_else(|| OptionError::MissingValue(word.into())),
            Some(joined) => Ok(Some(joined.to_owned())),
        };
        if let Some(text) = value_of("-D")? {
            self.macros.push(MacroOption::Define(macro_text("-D", text)?));
        } else if let Some(text) = value_of("-U")? {
            self.macros.push(MacroOption::Undefine(macro_text("-U", text)?));
        } else if let Some(folder) = value_of("-I")? {
            self.include_folders.push(folder.into());
        } else if let Some(file) = value_of("-include")? {
            self.prepended.push(file.into());
        } else if let Some(version) = word.strip_prefix("-cl-std=") {
            self.version = Some(version.parse()?);
        } else if let Some(switch) = SWITCHES.iter().find(|switch| switch.word == word) {
            *(switch.place)(self) = true;
        } else if CODE_GENERATION.contains(&word) {
            self.passed_on.push(word.to_owned());
        } else if let Some(words) = vendors::read(word, rest)? {
            self.passed_on.extend(words);
        } else if word.starts_with("-cl-") {
            return Err(unknown(word.to_owned()));
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

/// An option that sets a field.
struct Switch {
    word: &'static str,
    get: fn(&BuildOptions) -> bool,
    place: fn(&mut BuildOptions) -> &mut bool,
}

macro_rules! switches {
    ($($word:literal => $field:ident),*) => {
        &[$(Switch { word: $word, get: |it| it.$field, place: |it| &mut it.$field }),*]
    };
}

const SWITCHES: &[Switch] = switches! {
    "-cl-single-precision-constant" => single_precision_constant,
    "-cl-fast-relaxed-math" => fast_relaxed_math,
    "-cl-finite-math-only" => finite_math_only,
    "-w" => no_warnings,
    "-Werror" => warnings_as_errors
};

/// Splits options that are quoted as for a shell.
pub fn split_words(text: &str) -> Result<Vec<String>, OptionError> {
    shlex::split(&keep_path_separators(text)).ok_or(OptionError::Quote)
}

/// Doubles each backslash that escapes nothing, so that `-I C:\kernels` survives the split.
fn keep_path_separators(text: &str) -> String {
    let (mut kept, mut quote) = (String::new(), None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        kept.push(character);
        match (character, quote) {
            ('\'' | '"', None) => quote = Some(character),
            (_, Some(open)) if character == open => quote = None,
            ('\\', None | Some('"')) => {
                let next = characters.next();
                kept.extend(
                    next.is_none_or(|it| it.is_alphanumeric() || "._".contains(it)).then_some('\\'),
                );
                // A share's path begins with two, unless it is escaped as a whole.
                let before = kept.trim_end_matches(['\\', '"', ' ']);
                if next == Some('\\')
                    && ["-I", "-include"].iter().any(|option| before.ends_with(option))
                    && characters.as_str().starts_with(char::is_alphanumeric)
                    && !kept.ends_with(r"\\")
                {
                    kept += r"\\";
                }
                kept.extend(next);
            }
            _ => {}
        }
    }
    kept
}

/// Whether clang's warning of this name may be one that cllint gives as well.
pub fn may_name_our_warning(name: &str) -> bool {
    const OFTEN_MUTED: &[&str] = &[
        "missing-prototypes",
        "pass-failed",
        "psabi",
        "shadow",
        "sign-compare",
        "unused-but-set-variable",
        "unused-function",
        "unused-label",
        "unused-parameter",
        "unused-variable",
    ];
    !OFTEN_MUTED.contains(&name.trim_start_matches("error="))
}

fn macro_text(option: &'static str, text: String) -> Result<String, OptionError> {
    if text.trim_start().starts_with(|first: char| first.is_alphabetic() || "_$".contains(first)) {
        Ok(text)
    } else {
        Err(OptionError::MacroName { option, text })
    }
}

fn unknown(word: String) -> OptionError {
    const MOST_EDITS: usize = 4;
    let stem = word.split_inclusive('=').next().unwrap_or_default();
    let known = SWITCHES.iter().map(|switch| switch.word).chain(CODE_GENERATION.iter().copied());
    let most_edits = |option: &str| MOST_EDITS.min(option.len() / 3);
    let suggestion = nearest(stem, known.chain(["-cl-std="]), most_edits);
    OptionError::Unknown { word, suggestion }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> String {
        BuildOptions::parse(text).unwrap_err().to_string()
    }

    #[test]
    fn reads_joined_and_separate_values() {
        let text = "-D A -DB=2 -D 'F(x)=#x' -UA -Iinc -I 'a b' -include p.h -cl-std=CL2.0 -w \
                    -cl-mad-enable -cl-nv-maxrregcount=32 -O2 -Wno-unused";
        let options = BuildOptions::parse(text).unwrap();
        assert_eq!(options.macros[2], MacroOption::Define("F(x)=#x".into()));
        assert_eq!(options.include_folders, [PathBuf::from("inc"), "a b".into()]);
        assert_eq!((options.version, options.passed_on.len()), (Some(Version::V2_0), 4));
        assert!(options.no_warnings && !options.warnings_as_errors);
        assert_eq!(BuildOptions::take(options.to_words()), Ok((options, vec![])));
    }

    #[test]
    fn leaves_other_words_in_order() {
        let words = ["a.cl", "-D", "N", "--fix", "-v", "--", "-DM"].map(String::from);
        let (options, others) = BuildOptions::take(words).unwrap();
        assert_eq!(options.macros, [MacroOption::Define("N".into())]);
        assert_eq!(others, ["a.cl", "--fix", "-v", "--", "-DM"]);
    }

    #[test]
    fn a_backslash_in_a_path_stays() {
        let options = BuildOptions::parse(r#"-I C:\a\..\b -I 'c\d' -I "e\f" -I g\ h"#).unwrap();
        assert_eq!(
            options.include_folders,
            [r"C:\a\..\b", r"c\d", r"e\f", "g h"].map(PathBuf::from)
        );
        for share in [r"-I \\nas\cl", r#"-I"\\nas\cl""#, r"-I \\\\nas\\cl", r"-I '\\nas\cl'"] {
            let folders = BuildOptions::parse(share).unwrap().include_folders;
            assert_eq!(folders, [PathBuf::from(r"\\nas\cl")], "{share}");
        }
    }

    #[test]
    fn later_options_win() {
        let mut options = BuildOptions::parse("-cl-std=CL1.1 -DA -w").unwrap();
        options.extend(&BuildOptions::parse("-cl-std=CL3.0 -UA -Werror").unwrap());
        assert_eq!(options.to_words(), ["-cl-std=CL3.0", "-DA", "-UA", "-w", "-Werror"]);
    }

    #[test]
    fn errors_name_the_cause() {
        assert!(error("-cl-fast-relax-math").ends_with("did you mean `-cl-fast-relaxed-math`?"));
        assert!(error("-cl-sdt=CL2.0").ends_with("did you mean `-cl-std=`?"));
        assert!(error("-cl-std=CLC++").contains("not supported"));
        assert!(error("-x clc++").contains("not supported"));
        assert_eq!(error("-x k.cl"), "unknown build option `-x k.cl`");
        assert_eq!(error("-mllvm"), "`-mllvm` needs a value");
        assert_eq!(error("-cl-nv-maxrregcount 32"), "unknown build option `32`");
        assert_eq!(error("-I"), "`-I` needs a value");
        assert_eq!(error("-D=1"), "`-D =1` does not begin with a macro name");
        assert_eq!(error("kernel.cl"), "unknown build option `kernel.cl`");
        assert_eq!(BuildOptions::parse("-D 'A"), Err(OptionError::Quote));
    }

    #[test]
    fn vendors_options_keep_their_values() {
        let text = "-fregister-allocation=32 -cl-kernel-debug-enable -fpreserve-vec3-type -m64 \
                    -cl-intel-reqd-eu-thread-count 4 -ze-opt-large-register-file -mcumode \
                    -mllvm -amdgpu-early-inline-all -Xclang -disable-llvm-passes -x spir \
                    -create-library -g -s debug.cl -cl-intel-no-prera-scheduling";
        let words = Vec::from_iter(text.split_whitespace().map(String::from));
        let (options, others) =
            BuildOptions::take([&words[..], &["k.cl".into()]].concat()).unwrap();
        assert_eq!((options.to_words(), others), (words, vec!["k.cl".to_owned()]));
    }
}
