//! Decides which undeclared names are faults, and which the rest of the program supplies.

use cllint_analyzer::{Finding, Report};
use regex::bytes::Regex;

use crate::kernel::{Extent, Kernel};

/// The undeclared names that may well be declared out of sight, or defined by an unknown option.
pub fn supplied_elsewhere(kernel: &Kernel, report: &Report) -> Vec<String> {
    if report.undeclared.is_empty() || kernel.is_closed() {
        return Vec::new();
    }
    let rest = rest_of_host(kernel);
    let is_supplied = |name: &&String| {
        let Ok(word) = Regex::new(&format!(r"(?-u)(\b|-D){}\b", regex::escape(name))) else {
            return true;
        };
        let source = kernel.source.text().as_bytes();
        let uses = Vec::from_iter(word.find_iter(source).map(|found| &source[found.end()..]));
        let is_typo = uses.len() == 1 && report.findings.iter().any(|it| corrects(it, name));
        let is_function_or_type =
            uses.iter().any(|after| regex!(r"^(\s*\(|[\s*]+[A-Za-z_])").is_match(after));
        let is_mentioned = word.is_match(&rest);
        match kernel.extent {
            _ if is_macro_like(name) => !(is_typo && name.contains('_')) || is_mentioned,
            _ if is_mentioned && name.len() > 2 => true,
            Extent::Whole => false,
            Extent::Unknown => is_function_or_type && !is_typo,
            Extent::Part => !is_typo,
        }
    };
    report.undeclared.iter().filter(is_supplied).cloned().collect()
}

pub fn is_macro_like(name: &str) -> bool {
    name.contains(char::is_uppercase) && !name.contains(char::is_lowercase)
}

/// Whether the finding offers a known name that is close to `name`.
fn corrects(finding: &Finding, name: &str) -> bool {
    finding.location.text() == name && finding.fix.is_some()
}

/// The host file without this kernel.
fn rest_of_host(kernel: &Kernel) -> Vec<u8> {
    let mut rest = kernel.host.text().as_bytes().to_vec();
    for range in kernel.host_ranges() {
        rest[range.start as usize..range.end as usize].fill(b' ');
    }
    // An escape such as `\n` must not hide the start of the word after it.
    regex!(r"\\[nt]").replace_all(&rest, b" ").into_owned()
}
