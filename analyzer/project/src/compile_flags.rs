//! Reads clangd's `compile_flags.txt`: one argument of clang a line.

use std::path::Path;

use cllint_base::options::{BuildOptions, OptionError};
use cllint_base::source::SourceFile;

use crate::error::ProjectError;
use crate::settings::Settings;

/// clang's spellings, and the build option that each stands for. A longer one comes first.
const WITH_VALUE: &[(&str, Option<&str>)] = &[
    ("--include-directory", Some("-I")),
    ("-include-pch", None),
    ("-isystem", Some("-I")),
    ("-iquote", Some("-I")),
    ("-idirafter", Some("-I")),
    ("--include", Some("-include")),
    ("-include", Some("-include")),
    ("-imacros", Some("-include")),
    ("-mllvm", None),
    ("-I", Some("-I")),
    ("-D", Some("-D")),
    ("-U", Some("-U")),
];

/// They declare the builtins for clang, and cllint knows those already.
const CLANG_HEADERS: [&str; 2] = ["opencl-c.h", "opencl-c-base.h"];

pub(crate) fn parse(source: &SourceFile) -> Result<Settings, ProjectError> {
    let text = source.text().replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\r', '\n']).map(str::trim));
    let options = options(lines)
        .map_err(|(line, error)| ProjectError::new(source.path(), Some(line), error))?;
    Ok(Settings { file: Some(source.path().to_owned()), options, ..Settings::default() })
}

/// The build options among clang's arguments, each of which comes with its line.
pub(crate) fn options<'a>(
    arguments: impl Iterator<Item = (u32, &'a str)>,
) -> Result<BuildOptions, (u32, OptionError)> {
    let mut options = BuildOptions::default();
    let mut arguments = arguments.filter(|(_, word)| !word.is_empty() && *word != "-Xclang");
    while let Some((line, argument)) = arguments.next() {
        let words = translate(argument, || arguments.next().map(|(_, value)| value));
        match BuildOptions::take(words) {
            Ok((more, _)) => options.extend(&more),
            Err(OptionError::Unknown { .. }) => {}
            Err(error) => return Err((line, error)),
        }
    }
    Ok(options)
}

fn translate<'a>(flag: &'a str, next_line: impl FnOnce() -> Option<&'a str>) -> Vec<String> {
    let standard = flag.strip_prefix("-std=").or_else(|| flag.strip_prefix("--std="));
    if let Some(version) = standard.filter(|it| it.to_ascii_lowercase().starts_with("cl")) {
        return vec![format!("-cl-std={version}")];
    }
    let Some(&(spelling, option)) = WITH_VALUE.iter().find(|(it, _)| flag.starts_with(it)) else {
        // The others, such as `-finclude-default-header`, are for clang and would upset a driver.
        let is_for_drivers = ["-cl-", "-g", "-O", "-w", "-W"].iter().any(|it| flag.starts_with(it));
        return if is_for_drivers { vec![flag.to_owned()] } else { Vec::new() };
    };
    let joined = flag[spelling.len()..].trim_start_matches(['=', ' ']);
    let value = if joined.is_empty() { next_line() } else { Some(joined) };
    let is_clangs = |value: &str| CLANG_HEADERS.iter().any(|it| Path::new(value).ends_with(it));
    match option {
        Some(option) if !value.is_some_and(is_clangs) => {
            [option].into_iter().chain(value).map(str::to_owned).collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_has_a_meaning_here() {
        let text = "-x\r\ncl\r\n-std=cl2.0\r\n-Xclang\r\n-finclude-default-header\r\n-include\r\n\
                    opencl-c.h\r\n-isystem\r\na b\r\n-I c\r-DN=4\r\n-cl-new-flag\r\n--target=spir64";
        let settings = parse(&SourceFile::new("compile_flags.txt", text)).unwrap();
        assert_eq!(settings.options.to_words(), ["-cl-std=CL2.0", "-DN=4", "-I", "a b", "-I", "c"]);
    }

    #[test]
    fn refuses_cpp_for_opencl() {
        let error = parse(&SourceFile::new("f", "-xcl\n-cl-std=CLC++")).unwrap_err();
        assert_eq!(error.line, Some(2));
    }
}
