//! Long runs of edits: what the server keeps between checks must change neither its findings nor
//! its size.

use serde_json::Value;

use crate::client::Client;

const HEADER: &str =
    "#pragma once\ntypedef float real;\n#define SCALE(x) ((x) * 2)\nreal half_of(real x);\n";
const KERNEL: &str = "\
#define N 4
#include \"h.h\"
typedef struct { real at; int2 cell; } body; // é😀
#define CELL(b) (b).cell
constant int limit = N;
void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }
real move(body *b, real by) {
    for (int i = 0; i < N; i++) { b->at += SCALE(by); }\r
    return half_of(b->at) + CELL(*b).x;
}
#if N > 2
kernel void step(global real *out, local real *tile) {
    body b = { 0, (int2)(0) };
    tile[get_local_id(0)] = move(&b, 1);
    wait();
    out[get_global_id(0)] = tile[0] + limit;
}
#endif
kernel void last(global int *out) { int a[N]; a[3] = limit; out[get_global_id(0)] = a[3]; }
";

#[rustfmt::skip]
const INSERTS: &[&str] = &[
    "é", "😀", "\r\n", "\n", " ", "{", "}", "(", ")", ";", ",", "\"", "/*", "*/", "//", "\\\n", "x", "7", ".z", "real ", "N",
    "\n#undef N\n#define N 2\n", "\n#define real int2\n", "\n#define wait()\n", "\n#if 0\n", "\n#endif\n",
    "\n#include \"h.h\"\n", "typedef int by;", "int limit;", "int spare;", "wait();", "move(0, 0);",
    "if (get_local_id(0)) ", "return;", "// cllint: ignore[undeclared]\n",
];

#[rustfmt::skip]
const SWAPS: &[(&str, &str)] = &[
    ("N 4", "N 3"), ("int2 cell", "int cell"), ("real at", "real *at"), ("real by", "int2 by"), (".cell", ".at"),
    ("barrier(CLK_LOCAL_MEM_FENCE);", ""), ("wait();", ""), ("void wait", "int wait"), ("} body", "} other"),
];

/// A range of the text and its replacement.
fn random_edit(text: &str, random: &mut fastrand::Rng) -> (std::ops::Range<usize>, &'static str) {
    let (old, new) = SWAPS[random.usize(..SWAPS.len())];
    if let Some(start) = text.find(old).filter(|_| random.u8(..4) == 0) {
        return (start..start + old.len(), new);
    }
    // The protocol has no position between CR and LF.
    let is_place = |&at: &usize| text.is_char_boundary(at) && !text[..at].ends_with('\r');
    let start = (random.usize(..=text.len())..).find(is_place).unwrap();
    if random.u8(..4) == 0 {
        return (
            start..(start + random.usize(1..9)..text.len()).find(is_place).unwrap_or(start),
            "",
        );
    }
    (start..start, INSERTS[random.usize(..INSERTS.len())])
}

/// The command line's findings in the kernel, as the server would word and place them.
fn fresh_findings(client: &Client) -> Vec<String> {
    let text = client.text("k.cl");
    client.project.write("fresh.cl", text);
    let output = client.project.command().args(["--format=json", "fresh.cl"]).output().unwrap();
    let findings: Vec<Value> = serde_json::from_slice(&output.stdout).unwrap();
    let place = |line: &Value, column: &Value| {
        let [line, column] = [line, column].map(|it| it.as_u64().unwrap() as usize - 1);
        let before = text.split('\n').nth(line).unwrap().chars().take(column);
        format!("{line}:{}", before.map(char::len_utf16).sum::<usize>())
    };
    let own = findings.iter().filter(|it| it["file"] == "fresh.cl").map(|it| {
        let severity = ["error", "warning", "info"].iter().position(|name| it["severity"] == *name);
        let (start, end) =
            (place(&it["line"], &it["column"]), place(&it["end_line"], &it["end_column"]));
        format!("{start}-{end} {} {} {}", severity.unwrap() + 1, it["rule"], it["message"])
    });
    sorted(own)
}

fn published_findings(client: &mut Client) -> Vec<String> {
    let place = |it: &Value| format!("{}:{}", it["line"], it["character"]);
    let diagnostics = client.diagnostics("k.cl").into_iter();
    let own =
        diagnostics.filter(|it| !it["message"].as_str().unwrap().starts_with("in included file"));
    sorted(own.map(|it| {
        let (start, end) = (place(&it["range"]["start"]), place(&it["range"]["end"]));
        format!("{start}-{end} {} {} {}", it["severity"], it["code"], it["message"])
    }))
}

fn sorted(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}

/// `CLLINT_EDIT_SEEDS` asks for a longer run.
#[test]
fn after_any_edits_the_diagnostics_are_those_of_a_fresh_check() {
    let seeds = std::env::var("CLLINT_EDIT_SEEDS").map_or(8, |count| count.parse().unwrap());
    let mut client = Client::start(&[("k.cl", KERNEL), ("h.h", HEADER)]);
    client.open("k.cl");
    assert_eq!(client.errors("k.cl"), [""; 0]);
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut undo = Vec::new();
        for _ in 0..30 {
            // Edits are undone often, so that the text stays close enough to code for every phase to run.
            match undo.pop_if(|_| random.bool()) {
                Some((range, old)) => client.splice("k.cl", range, String::as_str(&old)),
                None => {
                    let (range, new) = random_edit(client.text("k.cl"), &mut random);
                    undo.push((
                        range.start..range.start + new.len(),
                        client.text("k.cl")[range.clone()].to_owned(),
                    ));
                    client.splice("k.cl", range, new);
                }
            }
            let published = published_findings(&mut client);
            assert_eq!(published, fresh_findings(&client), "seed {seed}:\n{}", client.text("k.cl"));
            client.unread.clear();
        }
        client.splice("k.cl", 0..client.text("k.cl").len(), KERNEL);
    }
}

/// A session starts afresh after 1,000 checks, so the two readings are at the same point of its life.
#[cfg(target_os = "linux")]
#[test]
fn memory_is_flat_over_many_edits() {
    let text = format!("int f(int\nn0000{});", "n".repeat(2000));
    // Left to adapt this threshold, glibc keeps megabytes that were freed.
    let allocator = [("MALLOC_MMAP_THRESHOLD_", "65536")];
    let mut client = Client::spawn(crate::client::Project::new(&[("k.cl", &text)]), &allocator);
    client.initialize(serde_json::json!({}));
    client.open("k.cl");
    let mut resident_after = |edits: std::ops::Range<u32>| -> u64 {
        for edit in edits {
            // Each edit makes a long name new, so whatever keeps names or texts would grow.
            client.splice("k.cl", 11..15, &format!("{edit:04}"));
            assert_eq!(client.errors("k.cl"), [""; 0]);
        }
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", client.process.id())).unwrap();
        let kilobytes = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
        kilobytes.trim_end_matches("kB").trim().parse().unwrap()
    };
    let (warm, last) = (resident_after(0..1_100), resident_after(1_100..3_100));
    assert!(last < warm + 512, "from {warm} kB to {last} kB");
}
