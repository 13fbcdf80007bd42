//! Runs the kernels in `tests/cases`, whose README gives the markers.

use std::collections::BTreeSet;
use std::fs;

use crate::support::Folder;

#[test]
fn each_case_gets_its_marked_findings_and_no_other_fault() {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let cases = Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|it| it == "cl")));
    assert!(!cases.is_empty());
    for path in cases {
        let text = fs::read_to_string(&path).unwrap();
        let marked = |(line, text): (u32, &str)| {
            Some(format!("{line} {}", text.split_once("// expect: ")?.1))
        };
        let expected = BTreeSet::from_iter((1..).zip(text.lines()).filter_map(marked));
        let options = text.lines().find_map(|line| line.strip_prefix("// options:")).unwrap_or("");
        let findings =
            Folder::with(&[("case.cl", &text)]).run(&format!("--format json {options}")).json();
        let found = findings.as_array().unwrap().iter().map(|finding| {
            format!("{} {} {}", finding["line"], finding["severity"], finding["rule"])
                .replace('"', "")
        });
        let counted = found.filter(|found| !found.contains(" info ") || expected.contains(found));
        assert_eq!(BTreeSet::from_iter(counted), expected, "{}", path.display());
    }
}
