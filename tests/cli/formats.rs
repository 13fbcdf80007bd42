use serde_json::json;

use crate::support::{BAD, Folder, GOOD};

pub const FORMATS: [&str; 7] = ["human", "short", "json", "sarif", "github", "gitlab", "junit"];

#[test]
fn json_places_a_finding_in_characters() {
    let folder = Folder::with(&[("a.cl", "int f(void) { /* é😀 */ return nothing; }")]);
    let finding = &folder.run("--format json").json()[0];
    let place = ["line", "column", "end_line", "end_column"].map(|key| finding[key].clone());
    assert_eq!(place, [1, 31, 1, 38]);
    assert!(folder.run("--format short").stdout.starts_with("a.cl:1:31: error[undeclared]: "));
}

#[test]
fn a_clean_run_gives_an_empty_report() {
    let folder = Folder::with(&[("a.cl", GOOD)]);
    for (format, report) in
        [("human", ""), ("short", ""), ("github", ""), ("json", "[]\n"), ("gitlab", "[]\n")]
    {
        let run = folder.run(&format!("--format {format}"));
        let summary = "Checked 1 file: no findings.\n1 kernel was checked in full.\n";
        assert_eq!((&*run.stdout, &*run.stderr), (report, summary));
    }
    assert_eq!(folder.run("--format sarif").json()["runs"][0]["results"], json!([]));
    assert!(folder.run("--format junit").stdout.contains(r#"tests="1" failures="0""#));
}

#[test]
fn a_failed_run_says_so_in_every_report_for_ci() {
    let folder = Folder::with(&[("a.cl", GOOD), ("broken/cllint.toml", "options = [")]);
    for arguments in ["nope.cl", "broken", "a.cl --baseline nope.json", "a.cl nope.cl"] {
        let run = |format: &str| folder.run(&format!("--format {format} {arguments}"));
        let sarif = &run("sarif").json()["runs"][0];
        assert_eq!(sarif["invocations"][0]["executionSuccessful"], false);
        assert_eq!(sarif["results"].is_array(), arguments == "a.cl nope.cl");
        let junit = run("junit").stdout;
        assert!(junit.contains("<error message=") && !junit.contains("no findings"), "{junit}");
        assert_eq!(run("gitlab").json()[0]["severity"], "blocker");
        assert!(run("github").stdout.starts_with("::error title=cllint failed::"));
    }
}

#[cfg(unix)]
#[test]
fn a_report_for_ci_names_the_target_of_a_link() {
    let folder = Folder::with(&[("real/a.cl", BAD)]);
    std::os::unix::fs::symlink("real", folder.path("link")).unwrap();
    let issues = folder.run("--format gitlab link/a.cl").json();
    assert_eq!(issues[0]["location"]["path"], "real/a.cl");
}

#[test]
fn colour_comes_only_when_asked_for() {
    let folder = Folder::with(&[("a.cl", BAD)]);
    assert!(!folder.run("").stdout.contains('\u{1b}'));
    assert!(folder.run("--color always").stdout.contains('\u{1b}'));
}

#[test]
fn sarif_has_help_related_locations_and_fixes() {
    let log = Folder::with(&[("a b.cl", BAD)]).run("--format sarif").json();
    let (rule, result) =
        (&log["runs"][0]["tool"]["driver"]["rules"][0], &log["runs"][0]["results"][0]);
    assert!(rule["help"]["markdown"].as_str().unwrap().contains("write_only"));
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%20b.cl");
    assert_eq!(result["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 1);
    let replacement = &result["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(replacement["insertedContent"]["text"], "write_only ");
}

#[test]
fn gitlab_fingerprints_are_distinct_and_survive_moved_lines() {
    let twice = format!("{BAD}{}", BAD.replace("fill", "fill_too"));
    let fingerprints = |source: &str| {
        let issues = Folder::with(&[("a.cl", source)]).run("--format gitlab").json();
        [0, 1].map(|index| issues[index]["fingerprint"].as_str().unwrap().to_owned())
    };
    let [first, second] = fingerprints(&twice);
    assert_ne!(first, second);
    assert_eq!(fingerprints(&format!("\n\n{twice}")), [first, second]);
}

#[cfg(unix)]
#[test]
fn each_format_escapes_in_its_own_way() {
    let folder = Folder::with(&[("a,%<&:\n.cl", "#error 100% <b> & {0}")]);
    for (format, escaped) in [
        ("github", ["::error file=a%2C%25<&%3A%0A.cl,line=1,", "100%25 <b> & {0}"]),
        ("junit", [r#"name="a,%&lt;&amp;:&#10;.cl""#, "100% &lt;b&gt; &amp; {0}"]),
        ("sarif", ["a%2C%25%3C%26%3A%0A.cl", "100% <b> & {{0}}"]),
        ("gitlab", [r#""a,%<&:\n.cl""#, "100% <b> & {0}"]),
        ("short", [r"a,%<&:\n.cl:1:", "100% <b> & {0}"]),
    ] {
        let report = folder.run(&format!("--format {format}")).stdout;
        assert!(escaped.iter().all(|text| report.contains(text)), "{report}");
    }
}
