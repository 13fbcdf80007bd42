//! What a record holds, and what checks make of it.

use std::fs;

use serde_json::json;

use crate::host::{HOST, Project, RECORD, RUN_SCALE, SCALE};
use crate::support::{Folder, NONE, Run};

#[test]
fn joined_and_stripped_files_follow_edits() {
    let kernel = format!("#include \"for-the-editor.h\"\n{}", SCALE.replace("FACTOR", "twice(N)"));
    let helper = "int twice(int x) { return 2 * x; }\n";
    let project = Project::with(&[("gpu/scale.cl", &kernel), ("gpu/helper.txt", helper)]);
    project.record_host(
        "text '#define N 3\n#ifndef SLOW\n' file gpu/helper.txt text '#endif\n' stripped gpu/scale.cl \
         build '' kernel scale buffer 0 4000 int 1 1000 launch 1024 64",
    );
    assert!(!project.read(RECORD).contains("get_global_id"));
    assert_eq!(
        (project.faults(""), project.coverage()),
        (vec![], vec!["scale checked".to_owned()])
    );
    assert_eq!(project.faults("--build"), NONE);
    project.write("gpu/scale.cl", format!("\n{}", kernel.replace("twice(N)", "twice(M)")));
    project.write("gpu/helper.txt", helper.replace("2 * x", "2 * y"));
    assert_eq!(
        project.faults(""),
        ["gpu/helper.txt:1 undeclared", "gpu/scale.cl:5 missing-define"]
    );
}

#[test]
fn it_serves_in_another_checkout_without_the_outside_headers() {
    let outside =
        Folder::with(&[("lib/factor.h", "#include \"two.h\"\n"), ("lib/two.h", "#define TWO 2\n")]);
    let head =
        "#include <factor.h>\n#define S(x) #x\n#define PATH(x) S(x)\n#include PATH(OWN/own.h)\n";
    let files =
        [("scale.cl", &*format!("{head}{SCALE}")), ("include/own.h", "#define FACTOR TWO\n")];
    let project = Project::with(&files);
    let (own, lib) = (project.path("include"), outside.path("lib"));
    let options = format!("'-DOWN={} -I {} -I /usr/share'", own.display(), lib.display());
    project.record_host(&RUN_SCALE.replace("-DFACTOR=2", &options));
    assert_eq!(
        project.json()["programs"][0]["options"],
        json!(["-DOWN=include", "-I", ".cllint/lib"])
    );
    let other = Folder::with(&files);
    other.write(RECORD, project.read(RECORD));
    drop((project, outside));
    assert_eq!(other.faults(""), NONE);
    other.write("include/own.h", "#define FACTOR THREE\n");
    assert_eq!(other.faults(""), ["scale.cl:7 missing-define"]);
}

#[test]
fn copies_in_a_build_folder_lead_to_their_originals() {
    let (kernel, header) = (format!("#include \"gpu/factor.h\"\n{SCALE}"), "#define FACTOR 2\n");
    let project = Project::with(&[("src/scale.cl", &kernel), ("src/gpu/factor.h", header)]);
    project.write(".gitignore", "build\n");
    project.write("build/scale.cl", &kernel);
    project.write("build/gpu/factor.h", header);
    let host = RUN_SCALE.replace("-DFACTOR=2", "-I.");
    project.record(&format!("-- sh -c \"cd build; {} {host}\"", *HOST));
    let program = project.json()["programs"][0].take();
    assert_eq!(program["parts"], json!([{"file": "src/scale.cl"}]));
    assert_eq!(program["includes"], json!(["src/gpu/factor.h"]));
    fs::remove_dir_all(project.path("build")).unwrap();
    assert_eq!(project.faults(""), NONE);
}

#[test]
fn a_linked_program_keeps_the_headers_that_it_was_given() {
    let project = Project::with(&[("scale.cl", &format!("#include \"factor.h\"\n{SCALE}"))]);
    project.record_host(&RUN_SCALE.replace("build -DFACTOR=2", "link factor.h '#define FACTOR 2'"));
    assert_eq!((project.launches().len(), project.faults("")), (1, vec![]));
}

#[test]
fn equal_runs_give_equal_files_and_append_merges() {
    let project = Project::with(&[("scale.cl", SCALE)]);
    project.record_host(&format!("{RUN_SCALE} launch 128 32"));
    let both = project.read(RECORD);
    project.record_host(&RUN_SCALE.replace("1024 64", "128 32"));
    assert_eq!(project.launches().len(), 1);
    project.record(&format!("--append -- {} {RUN_SCALE}", *HOST));
    assert_eq!(project.read(RECORD), both);
}

#[test]
fn each_refusal_is_explained_as_the_run_ends() {
    for (calls, status, cause) in [
        (
            "long 1 5",
            "CL_INVALID_ARG_SIZE (-51)",
            "argument 1 (`n`) of `scale` is `int`, which has 4 bytes, but gets 8",
        ),
        ("int 2 5", "CL_INVALID_ARG_INDEX (-49)", "`scale` has no argument 2"),
        (
            "launch 1000 64",
            "CL_INVALID_WORK_GROUP_SIZE (-54)",
            "the local size 64 does not divide the global size 1000",
        ),
        (
            "launch 65536 65536",
            "CL_INVALID_WORK_",
            "a group of `scale` has 65536 work-items, but the driver's limit for it is",
        ),
        (
            "kernel scale buffer 0 8 launch 1 1",
            "CL_INVALID_KERNEL_ARGS (-52)",
            "argument 1 (`n`) of `scale` is never set",
        ),
        (
            "kernel scael",
            "CL_INVALID_KERNEL_NAME (-46)",
            "no kernel `scael`; did you mean `scale`?",
        ),
        ("file scale.cl build ''", "CL_BUILD_PROGRAM_FAILURE (-11)", "`FACTOR`"),
    ] {
        let project = Project::with(&[("scale.cl", SCALE)]);
        let run = project.record_host(&format!("{RUN_SCALE} {calls}"));
        assert!(run.stderr.contains(status) && run.stderr.contains(cause), "{}", run.stderr);
        assert_eq!(project.faults("").len(), 1, "{calls}");
    }
}

#[test]
fn a_finding_names_the_launch_and_goes_with_the_fault() {
    let project = Project::with(&[("scale.cl", SCALE)]);
    project.record_host(RUN_SCALE);
    project.write("scale.cl", SCALE.replace("if (i < n) ", ""));
    assert_eq!(project.faults(""), ["scale.cl:3 out-of-bounds"]);
    let words = project.run("").stdout;
    for fact in ["recorded launch", "1024", "n = 1000", "4000"] {
        assert!(words.contains(fact), "{words}");
    }
    project.write("scale.cl", SCALE.replace("if (i < n) ", "").replace(", int n", ""));
    assert_eq!(project.faults(""), NONE);
}

#[test]
fn a_stated_launch_wins_in_a_joined_program() {
    let project = Project::with(&[("scale.cl", SCALE)]);
    project.record_host(&format!("text '#define ONE 1\n' {RUN_SCALE}"));
    let launch = "kernels = ['scale']\nfiles = ['*.cl']\nglobal = [64]\narguments = { n = 64 }";
    project.write("cllint.toml", format!("[[launches]]\n{launch}\nbuffers = {{ v = 16 }}"));
    assert_eq!(project.faults(""), ["scale.cl:3 out-of-bounds"]);
}

#[test]
fn several_refusals_give_a_finding_for_each_cause() {
    let project = Project::with(&[("scale.cl", SCALE)]);
    project.record_host(&format!(
        "{RUN_SCALE} long 1 5 launch 1000 64 launch 999 64 launch 65536 65536"
    ));
    assert_eq!(
        project.faults(""),
        ["scale.cl:1 launch-size", "scale.cl:1 launch-size", "scale.cl:1 kernel-argument"]
    );
}

#[test]
fn a_kernel_that_the_host_only_tries_for_is_no_finding() {
    let project = Project::with(&[("scale.cl", SCALE)]);
    project.record_host(&format!("{RUN_SCALE} kernel with_doubles"));
    assert_eq!(project.faults(""), NONE);
}

#[test]
fn generated_text_is_checked_printed_and_unpacked() {
    let text = "kernel void made(global int *v) {\n    int unset;\n    v[0] = unset;\n}";
    let project = Project::with(&[]);
    project.record_host(&format!("text '{text}' build '' kernel made buffer 0 4 launch 1 1"));
    let run: Run = project.run("--format json");
    let path = run.json()[0]["file"].as_str().unwrap().to_owned();
    assert_eq!(run.faults(), [format!("{path}:3 uninitialized")]);
    assert!(path.starts_with(".cllint/made-") && run.stderr.contains("--print-stored"));
    assert_eq!(project.run(&format!("--print-stored {path}")).stdout, text);
    project.run("--unpack-stored");
    assert_eq!((project.read(&path), project.faults("")), (text.to_owned(), run.faults()));
}

#[test]
fn a_record_may_lie_outside_the_project() {
    let (project, elsewhere) = (Project::with(&[("scale.cl", SCALE)]), Folder::with(&[]));
    let path = elsewhere.path("run.json");
    fs::rename(project.path(RECORD), &path).unwrap();
    project.record(&format!("--output {} -- {} {RUN_SCALE}", path.display(), *HOST));
    assert_eq!(project.faults(&format!("--record {}", path.display())), NONE);
    assert_eq!(project.faults("").len(), 1);
}
