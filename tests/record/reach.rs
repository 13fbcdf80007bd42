//! The recorder sees every host, and harms none.

use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde_json::{Value, json};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::host::{HOST, Project, RECORD, RUN_SCALE, SCALE, compile};
use crate::support::{NONE, Run};

fn project() -> Project {
    Project::with(&[("scale.cl", SCALE)])
}

#[track_caller]
fn assert_saw_scale(project: &Project) {
    let arguments = json!([{"buffer": 4000}, {"value": {"size": 4, "bits": 1000}}]);
    assert_eq!(
        project.launches(),
        [json!({"global": [1024], "local": [64], "arguments": arguments})]
    );
    assert_eq!(project.json()["programs"][0]["options"], json!(["-DFACTOR=2"]));
    assert_eq!(project.faults(""), NONE);
}

#[test]
fn a_linked_host() {
    let project = project();
    let run = project.record_host(&format!("{RUN_SCALE} launch 1024 64 say done"));
    assert_eq!(run.stdout, "done\n");
    assert_eq!(run.stderr, "Recorded 1 program, 1 kernel and 1 launch in cllint.record.json.\n");
    assert_saw_scale(&project);
    let devices = project.json()["devices"].take();
    let device = devices.as_object().unwrap().values().next().unwrap();
    assert_eq!(device["platform"], "Portable Computing Language");
    assert!(device["profile"]["limits"]["local-memory"].is_u64(), "{device}");
}

#[test]
fn a_host_that_opens_the_loader() {
    let (project, host) = (project(), compile("opening-host", &["-DOPENED", "-ldl"]));
    project.record(&format!("-- {host} {RUN_SCALE}"));
    assert_saw_scale(&project);
}

#[test]
fn a_host_with_address_sanitizer() {
    let (project, host) =
        (project(), compile("sanitized-host", &["-fsanitize=address", "-lOpenCL"]));
    let mut recorder = project.recorder(&format!("-- {host} {RUN_SCALE}"));
    let run = Run::of(recorder.env("ASAN_OPTIONS", "detect_leaks=0"), "");
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert_saw_scale(&project);
}

#[test]
fn pyopencl_with_a_string_that_has_holes() {
    let host = r#"
import numpy as np, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
def run(ty, body):
    program = cl.Program(context, f"""
        #include <pyopencl-complex.h>
        kernel void fill(global {ty} *v, int n) {{
            cfloat_t z = cfloat_new(n, 0);
            {body}
            v[get_global_id(0)] = z.real;
        }}""").build()
    program.fill(queue, (64,), (8,), cl.Buffer(context, cl.mem_flags.READ_WRITE, 512), np.int32(3)).wait()
for ty in "float", "long":
    run(ty, "if (n < 0) return;")
"#;
    let project = Project::with(&[("host.py", host)]);
    let python = std::env::var("CLLINT_TEST_PYTHON").expect("it names a Python with PyOpenCL");
    let run = project.record(&format!("-- {python} host.py"));
    assert!(run.stderr.contains("Recorded 2 programs, 1 kernel and 2 launches"), "{}", run.stderr);
    assert!(!project.read(RECORD).contains("site-packages"));
    assert_eq!((project.faults(""), project.coverage()), (vec![], vec!["fill checked".to_owned()]));
    project.write("host.py", format!("import os\n{}", host.replace("z.real", "z.rael")));
    assert_eq!(project.faults(""), ["host.py:12 type-mismatch"]);
}

#[test]
fn children_and_threads_with_many_launches() {
    let project = Project::with(&[("k.cl", "kernel void k(int n) {}")]);
    let host = format!("{} file k.cl build -w kernel k", *HOST);
    project.record(&format!("-- sh -c \"{host} sweep 0 500 & {host} int 0 -7 launch 1 1; wait\""));
    let value = |launch: &Value| launch["arguments"][0]["value"]["bits"].as_u64().unwrap() as i32;
    let values = Vec::from_iter(project.launches().iter().map(value));
    assert!(values.len() == 32 && values.contains(&499) && values.contains(&-7), "{values:?}");
}

#[test]
fn input_output_and_status_pass_through() {
    let project = project();
    let script = format!("cat; echo oops >&2; {} {RUN_SCALE} long 1 5 exit 42", *HOST);
    let run = Run::of(&mut project.recorder(&format!("-- sh -c \"{script}\"")), "typed\n");
    assert_eq!((run.status, &*run.stdout), (42, "typed\nargument: -51\n"));
    assert!(run.stderr.starts_with("oops\n"), "{}", run.stderr);
}

#[test]
fn what_came_before_a_crash_is_kept() {
    let project = project();
    let output = project.recorder(&format!("-- {} {RUN_SCALE} crash", *HOST)).output().unwrap();
    assert_eq!(output.status.signal(), Some(6));
    assert_saw_scale(&project);
}

#[test]
fn a_signal_reaches_the_host_and_the_record_is_kept() {
    let project = project();
    let mut recorder = project.recorder(&format!("-- {} {RUN_SCALE} say ready wait", *HOST));
    let mut child = recorder.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(line.unwrap().unwrap(), "ready");
    let kill = Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status();
    assert!(kill.unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(15));
    assert_saw_scale(&project);
}

#[test]
fn a_signal_arrives_once_whether_it_is_for_cllint_or_for_its_group() {
    let script = "
import os, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
os.kill(os.getppid() if sys.argv[1] == 'parent' else 0, signal.SIGINT)
print(bool(signal.sigtimedwait([signal.SIGINT], 30)), bool(signal.sigtimedwait([signal.SIGINT], 0.5)))
";
    // A background job ignores SIGINT, and so would cllint. A handler is reset by `exec` instead.
    flag::register_conditional_default(SIGINT, Arc::new(true.into())).unwrap();
    let project = Project::with(&[("count.py", script)]);
    for target in ["parent", "group"] {
        let mut recorder = project.recorder(&format!("-- python3 count.py {target}"));
        assert_eq!(Run::of(recorder.process_group(0), "").stdout, "True False\n", "{target}");
    }
}

#[test]
fn a_binary_leads_back_to_its_source_only_within_one_run() {
    let project = project();
    project.record_host(&RUN_SCALE.replace("kernel scale", "save k.bin load k.bin kernel scale"));
    assert_saw_scale(&project);
    let run = project.record(&format!("-- {} load k.bin kernel scale", *HOST));
    assert!(run.stderr.starts_with("Recorded nothing: the host loaded `scale` from binaries"));
    assert_saw_scale(&project);
}
