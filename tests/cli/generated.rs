//! Generated code is ordinary, and must pass.

use crate::hostile::run_bounded;
use crate::support::Folder;

#[track_caller]
fn assert_passes(source: &str) {
    let run = run_bounded(&Folder::with(&[("a.cl", source)]), "json");
    assert_eq!(run.faults(), ["other.cl:3 image-access"]);
}

fn kernel(body: &str) -> String {
    format!("kernel void k(global int *x, int n) {{\nsize_t i = get_global_id(0);\n{body}\n}}\n")
}

#[test]
fn a_sum_of_5000_terms() {
    assert_passes(&kernel(&format!("x[i] = n{};", " + n".repeat(4_999))));
}

#[test]
fn a_chain_of_2000_else_ifs() {
    let chain = (1..=2_000).map(|value| format!("else if (n == {value}) x[i] = {value};\n"));
    assert_passes(&kernel(&format!("if (n == 0) x[i] = 0;\n{}", String::from_iter(chain))));
}

#[test]
fn a_table_of_a_million_entries() {
    let entries = String::from_iter((0..1_000_000).map(|index| format!("{},", index % 997)));
    assert_passes(&format!(
        "constant int table[] = {{{entries}}};\n{}",
        kernel("x[i] = table[n];")
    ));
}

#[test]
fn a_kernel_with_10000_barriers() {
    assert_passes(&kernel(&"x[i] += n;\nbarrier(CLK_GLOBAL_MEM_FENCE);\n".repeat(10_000)));
}

#[test]
fn a_100_kb_line_is_shown_cut_to_the_part_that_matters() {
    let half = "x[i] += n; ".repeat(5_000);
    assert_passes(&kernel(&half.repeat(2)));
    let report =
        Folder::with(&[("a.cl", &kernel(&format!("{half}x[i] = nothing; {half}")))]).run("").stdout;
    assert!(report.len() < 1_000 && report.contains("a.cl:3:55008"), "{report}");
    assert!(report.contains("x[i] += n; x[i] = nothing; x[i] += n;"), "{report}");
}
