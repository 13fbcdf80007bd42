//! Checks with a record, and the parts of `cllint record` that need no driver.

use serde_json::{Value, json};

use crate::support::{Folder, GOOD, NONE};

const RECORD: &str = "cllint.record.json";
const SCALE: &str = "\
kernel void scale(global int *v, int n) {
    int i = get_global_id(0);
#ifdef DEBUG
    printf(\"%d\\n\", i);
#endif
    if (i < n) v[i] *= FACTOR;
}
";

/// The driver refused `n` as a `long`.
fn record() -> Value {
    let arguments = json!([{"buffer": 4000}, {"value": {"size": 4, "bits": 1000}}]);
    let kernel = json!({
        "name": "scale",
        "signature": "(global int * v, int n [4])",
        "launches": [{"global": [1024], "local": [64], "arguments": arguments}],
        "refused-arguments": [{"index": 1, "argument": {"value": {"size": 8}}, "status": -51}],
    });
    let program = json!({"parts": [{"file": "gpu/scale.cl"}], "options": ["-DFACTOR=2"], "kernels": [kernel]});
    json!({"cllint-record": 1, "programs": [program]})
}

fn project() -> Folder {
    Folder::with(&[("gpu/scale.cl", SCALE), (RECORD, &record().to_string())])
}

const REFUSED: [&str; 1] = ["gpu/scale.cl:1 kernel-argument"];

#[test]
fn the_nearest_record_gives_options_and_calls() {
    let folder = project();
    assert_eq!(folder.faults(""), REFUSED);
    assert_eq!(folder.faults("gpu/scale.cl"), REFUSED);
    let run = folder.run("-v");
    for line in [
        "options, from the record: -DFACTOR=2",
        "global [1024], local [64]",
        "1 kernel was checked in full",
    ] {
        assert!(run.stderr.contains(line), "{}", run.stderr);
    }
    assert_eq!(folder.faults("--no-record"), ["gpu/scale.cl:6 missing-define"]);
}

#[test]
fn a_finding_names_its_recorded_programs_unless_it_holds_in_all() {
    let program = |option| json!({"parts": [{"file": "k.cl"}], "options": [option]});
    let record = json!({"cllint-record": 1, "programs": [program("-DT=int"), program("-DT=int2")]});
    let kernel = "kernel void k(global T *v) {\n    v[0].y = 1;\n    v[1] = gone;\n}";
    let findings = Folder::with(&[("k.cl", kernel), (RECORD, &record.to_string())])
        .run("--format json")
        .json();
    assert_eq!(
        [&findings[0]["variants"], &findings[1]["variants"]],
        [&json!(["-DT=int"]), &json!([])]
    );
}

#[test]
fn a_named_record_wins() {
    let folder = project();
    folder.write("runs/other.json", record().to_string().replace("-DFACTOR=2", "-DFACTOR=x"));
    assert!(
        folder.faults("--record runs/other.json").contains(&"gpu/scale.cl:6 undeclared".into())
    );
    folder.run("--record gone.json").assert_failure("gone.json: cannot read the record");
}

#[test]
fn a_changed_signature_drops_the_calls_with_a_note() {
    let folder = project();
    folder.write("gpu/scale.cl", SCALE.replace("int n)", "long n)"));
    let run = folder.run("-v --format json");
    assert_eq!(run.faults(), NONE);
    assert!(run.stderr.contains("launches of `scale` are dropped, as its signature has changed"));
    assert!(!run.stderr.contains("global [1024]"), "{}", run.stderr);
}

#[test]
fn a_part_that_is_gone_leaves_the_others_to_a_plain_check() {
    let (folder, mut record) = (project(), record());
    record["programs"][0]["parts"] = json!([{"file": "head.cl"}, {"file": "gpu/scale.cl"}]);
    folder.write(RECORD, record.to_string());
    let run = folder.run("-D FACTOR=2 --format json");
    assert!(run.faults().is_empty() && run.stderr.contains("as head.cl is gone"), "{}", run.stderr);
}

#[test]
fn what_the_user_states_wins() {
    let folder = project();
    assert_eq!(folder.faults("-D FACTOR=x"), ["gpu/scale.cl:6 undeclared"]);
    for (factor, has_launch) in [(2, true), (3, false)] {
        folder.write(
            "cllint.toml",
            format!("[[programs]]\nfiles = ['gpu/*.cl']\noptions = '-DFACTOR={factor}'"),
        );
        assert_eq!(folder.run("-v").stderr.contains("global [1024]"), has_launch);
    }
}

#[test]
fn a_bad_record_is_refused_with_its_name_and_the_cause() {
    let (folder, whole) = (project(), record().to_string());
    for (text, cause) in [
        (&whole[..whole.len() / 2], "it is cut short"),
        ("[]", "it is not a record"),
        ("{\"cllint-record\": 2}", "it has version 2"),
        (&" ".repeat(65 << 20), "it exceeds the file size limit"),
    ] {
        folder.write(RECORD, text);
        folder.run("").assert_failure(&format!("{RECORD}: cannot read the record: {cause}"));
    }
}

#[test]
fn a_stated_launch_may_name_a_generated_kernel() {
    let text = ["kernel void made(global int *v) { v[get_global_id(0)] = 0; }"];
    let program = json!({"parts": [{"text": "made-1"}], "options": []});
    let record = json!({"cllint-record": 1, "programs": [program], "texts": {"made-1": text}});
    let launch = "[[launches]]\nkernels = ['made']\nglobal = [8]\nbuffers = { v = 16 }";
    let folder =
        Folder::with(&[(RECORD, &record.to_string()), ("cllint.toml", launch), ("k.cl", GOOD)]);
    assert_eq!(folder.faults(""), [".cllint/made-1.cl:1 out-of-bounds"]);
}

#[test]
fn a_fix_leaves_stored_text_alone() {
    let lines = Vec::from_iter(crate::support::BAD.lines());
    let program = json!({"parts": [{"text": "fill-1"}], "options": []});
    let record = json!({"cllint-record": 1, "programs": [program], "texts": {"fill-1": lines}});
    let folder = Folder::with(&[(RECORD, &record.to_string())]);
    assert_eq!(folder.faults("--fix --unsafe-fixes"), [".cllint/fill-1.cl:3 image-access"]);
    assert!(!folder.path(".cllint").exists());
    folder.write("cllint.toml", "exclude = ['.cllint']");
    assert_eq!(folder.faults(""), NONE);
}

#[test]
fn without_a_command_the_word_is_a_path() {
    let folder = Folder::with(&[("record/k.cl", GOOD)]);
    assert!(folder.run("record -D N=1").stderr.contains("Checked 1 file"));
    assert_eq!(Folder::with(&[]).run("record").status, 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_with_no_opencl_says_so_and_keeps_the_old_record() {
    let folder = project();
    let run = folder.run("record -- sh -c 'echo \"$0\"; exit 7' -DN=@1");
    assert_eq!((run.status, &*run.stdout), (7, "-DN=@1\n"));
    assert!(run.stderr.starts_with("Recorded nothing: the command made no OpenCL program"));
    assert_eq!(folder.read(RECORD), record().to_string());
}

#[cfg(target_os = "linux")]
#[test]
fn what_would_fail_is_refused_before_the_run() {
    let folder = Folder::with(&[("k.cl", GOOD), (RECORD, "{\"cllint-record\": 1,")]);
    folder.run("record --output k.cl -- touch ran").assert_failure("the file is no record");
    folder.run("record --output no/r.json -- touch ran").assert_failure("cannot write no/r.json");
    folder.run("record --append -- touch ran").assert_failure("it is cut short");
    folder.run("record -- ./missing").assert_failure("cannot run `./missing`");
    assert!(!folder.path("ran").exists());
}
