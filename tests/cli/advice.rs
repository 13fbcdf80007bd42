//! `--advice`, and the pairs of kernels in `bench/pairs`.

use std::collections::BTreeSet;
use std::fs;

use crate::support::Folder;

const SLOW: &str = "\
kernel void k(global const float *in, global float *out, global int *count) {
    out[get_global_id(0) * 8] = in[get_global_id(0)];
    atomic_inc(count);
    int unused;
}
";

fn rules(folder: &Folder, arguments: &str) -> Vec<String> {
    let findings = folder.run(&format!("--format json {arguments}")).json();
    findings.as_array().unwrap().iter().map(|it| it["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn advice_is_given_if_asked_for_and_follows_the_faults_by_rank() {
    let (folder, all) =
        (Folder::with(&[("k.cl", SLOW)]), ["unused", "atomic-contention", "uncoalesced-access"]);
    assert_eq!(rules(&folder, ""), ["unused"]);
    assert_eq!(rules(&folder, "--advice"), all);
    assert_eq!(rules(&folder, "--select uncoalesced-access"), ["uncoalesced-access"]);
    folder.write("cllint.toml", "advice = true");
    assert_eq!(rules(&folder, ""), all);
    folder.write("cllint.toml", "[rules]\natomic-contention = \"off\"");
    assert_eq!(rules(&folder, "--advice"), ["unused", "uncoalesced-access"]);
}

#[test]
fn a_cpu_gets_none() {
    let folder = Folder::with(&[("k.cl", SLOW)]);
    for target in ["intel-cpu", "oclgrind", "pocl-cpu", "rusticl-llvmpipe"] {
        assert_eq!(
            rules(&folder, &format!("--advice --ignore deprecated --target {target}")),
            ["unused"]
        );
    }
    assert_eq!(rules(&folder, "--advice --ignore deprecated --target nvidia-h100").len(), 3);
}

#[test]
fn a_size_that_no_hardware_has_is_refused() {
    let profile = "format = 1\nversion = \"CL1.2\"\n[hardware]\nbanks = 0\n";
    let run =
        Folder::with(&[("k.cl", SLOW), ("gpu.toml", profile)]).run("--advice --target gpu.toml");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("0 is not a power of two"), "{}", run.stderr);
}

#[test]
fn each_timed_pair_gets_its_marked_advice_and_no_other() {
    let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/bench/pairs")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let pairs = Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|it| it == "cl")));
    assert!(!pairs.is_empty());
    for path in pairs {
        let text = fs::read_to_string(&path).unwrap();
        let marked = (1..).zip(text.lines()).filter_map(|(line, text): (u32, _)| {
            Some(format!("{line} {:?}", text.split_once("// expect: info ")?.1))
        });
        let findings = Folder::with(&[("pair.cl", &text)]).run("--advice --format json").json();
        let found =
            findings.as_array().unwrap().iter().map(|it| format!("{} {}", it["line"], it["rule"]));
        assert_eq!(BTreeSet::from_iter(found), marked.collect(), "{}", path.display());
    }
}

#[test]
fn what_a_header_does_is_said_at_the_call() {
    let header = "float at(global const float *p, int i) { return p[i]; }";
    let kernel = "#include \"at.h\"\n\
        kernel void k(global float *a, global float *b) { a[get_global_id(0)] = at(b, 16 * get_global_id(0)); }";
    let found = Folder::with(&[("at.h", header), ("k.cl", kernel)])
        .run("--advice --format short k.cl")
        .stdout;
    assert!(found.starts_with("k.cl:2:73: info[uncoalesced-access]"), "{found}");
}
