//! The options that only some drivers take. cllint passes them on as they are.

use std::iter::Peekable;

use super::OptionError;
use crate::version::VersionError;

/// How they begin. Drivers built on clang hand it its own `-f`, `-m`, `-O` and `-W` options.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "-f", "-m", "-O", "-W", "-gdwarf", "-gline-", "-pedantic", "-save-temps",
    "-cl-ext=", "-cl-no-stdinc",
    // The specification's, for SPIR and for linking.
    "-create-library", "-enable-link-options", "-spir-std=",
    // AMD
    "-cl-amd-", "-amdgpu-", "-legacy",
    // Apple
    "-cl-auto-vectorize-",
    // Arm, Imagination and Qualcomm
    "-cl-arm-", "-cl-img-", "-cl-qcom-", "-qcom-",
    // Intel
    "-cl-intel-", "-ze-", "-cl-allow-zebin", "-cl-disable-zebin", "-cl-feature=", "-cl-fp64-gen-",
    "-cl-kernel-debug-enable", "-cl-library-compilation", "-cl-load-cache-default",
    "-cl-match-sincospi", "-cl-poison-unsupported-fp64-kernels",
    "-cl-replace-global-offsets-by-zero", "-cl-store-cache-default", "-cl-take-global-address",
    "-auto-prefetch", "-dump-opt-", "-profiling",
    // NVIDIA
    "-cl-nv-", "-nv-",
];

const DEBUG_LEVELS: &[&str] = &["-g", "-g0", "-g1", "-g2", "-g3"];

/// Their value is the next word. Intel's `-s` names the source file for a debugger.
const WITH_VALUE: &[&str] = &["-igc_opts", "-mllvm", "-s", "-x", "-Xclang", "-Xlinker"];

/// Intel sets a number apart, as in `-cl-intel-reqd-eu-thread-count 4`. NVIDIA refuses that.
const MAY_TAKE_NUMBER: &[&str] = &["-cl-intel-", "-ze-"];

/// The option and its value, if `word` is such an option.
pub(super) fn read(
    word: &str,
    rest: &mut Peekable<impl Iterator<Item = String>>,
) -> Result<Option<Vec<String>>, OptionError> {
    let begins_with = |prefixes: &[&str]| prefixes.iter().any(|it| word.starts_with(it));
    let mut words = vec![word.to_owned()];
    if WITH_VALUE.contains(&word) {
        let value = rest.next().ok_or_else(|| OptionError::MissingValue(word.to_owned()))?;
        if word == "-x" {
            check_language(&value)?;
        }
        words.push(value);
    } else if begins_with(MAY_TAKE_NUMBER) && !word.contains('=') {
        words.extend(rest.next_if(|next| next.parse::<u32>().is_ok()));
    } else if !begins_with(PREFIXES) && !DEBUG_LEVELS.contains(&word) {
        return Ok(None);
    }
    Ok(Some(words))
}

fn check_language(language: &str) -> Result<(), OptionError> {
    let word = format!("-x {language}");
    match language {
        "cl" | "spir" => Ok(()),
        "clc++" | "clcpp" => Err(VersionError::CPlusPlus(word).into()),
        _ => Err(OptionError::Unknown { word, suggestion: None }),
    }
}
