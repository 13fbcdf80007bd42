//! The build options that a host file spells out.

use std::path::Path;

use cllint_base::options::{BuildOptions, OptionError};
use cllint_base::target::Version;

use crate::text::{Content, Text};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HostOptions {
    pub known: BuildOptions,
    /// The macros whose value is a hole.
    pub external: Vec<String>,
    /// Whether the host may pass other options too.
    pub is_open: bool,
    /// For a string: how its kernels are launched. The join fills this in.
    pub launches: Vec<cllint_base::launch::Launch>,
}

/// Stands for a hole among the words. No option holds it.
const HOLE: char = '\u{1}';

impl HostOptions {
    pub fn unknown() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub(crate) fn add_text(&mut self, text: &Text) -> Result<(), OptionError> {
        self.add(&words(text))
    }

    /// Options that no driver shares are the host's own business, and are passed over.
    pub fn add(&mut self, text: &str) -> Result<(), OptionError> {
        // No shell reads these words, so the quotes of `-DCH='a'` are the character's own.
        let character = regex!(r"='(\\?[^'\s])'");
        let text = character.replace_all(text.as_bytes(), |found: &regex::bytes::Captures<'_>| {
            format!("=\"'{}'\"", found[1].escape_ascii())
        });
        let words = shlex::split(&String::from_utf8_lossy(&text));
        let mut words = words.ok_or(OptionError::Quote)?.into_iter();
        while let Some(mut word) = words.next() {
            if matches!(&*word, "-D" | "-U" | "-I") {
                word.extend(words.next());
            } else if matches!(&*word, "-mllvm" | "-s" | "-x") {
                // The value, such as `-mtriple=x`, is no option by itself.
                words.next();
                continue;
            } else if word == "-Xclang" {
                continue;
            }
            match word.strip_prefix("-D").and_then(|it| it.split_once('=')) {
                Some((name, value)) if !name.contains([HOLE, '(']) && value.contains(HOLE) => {
                    self.external.push(name.to_owned());
                    // In `"-DN=4" + more`, the hole may hold further options.
                    self.is_open |= value.ends_with(HOLE) && value.len() > HOLE.len_utf8();
                }
                _ if word.contains(HOLE) => self.is_open = true,
                _ => match BuildOptions::take([word]) {
                    Ok((option, _)) => self.known.extend(&option),
                    Err(error @ OptionError::Version(_)) => return Err(error),
                    Err(_) => self.is_open = true,
                },
            }
        }
        Ok(())
    }

    /// Fills in what is likely: the version that the file names elsewhere, and that the host
    /// runs in its own folder.
    pub fn complete(&mut self, host: &Path, mentioned: Option<Version>) {
        self.known.version = self.known.version.or(mentioned.filter(|_| self.is_open));
        let folder = cllint_base::paths::absolute(host.parent().unwrap_or(host));
        let beside = Vec::from_iter(self.known.include_folders.iter().map(|it| folder.join(it)));
        self.known.include_folders.extend(beside);
    }
}

/// The newest version in any `-cl-std=CL2.0` or `CL_STD_2_0`.
pub fn version_mentioned(source: &str) -> Option<Version> {
    let mentions = regex!(r"(?:-cl-std=CL|CL_STD_)(\d)[._](\d)").captures_iter(source.as_bytes());
    let version = |it: regex::bytes::Captures<'_>| {
        format!("CL{}.{}", char::from(it[1][0]), char::from(it[2][0])).parse().ok()
    };
    mentions.filter_map(version).max()
}

fn words(text: &Text) -> String {
    let character = |content| if let Content::Char(character) = content { character } else { HOLE };
    text.units.iter().map(|unit| character(unit.content)).collect()
}
