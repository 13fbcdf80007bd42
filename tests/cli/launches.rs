//! Launches from the settings and from a host, and what they decide.

use crate::support::{Folder, NONE};

const FILL: &str = "kernel void fill(global int *out, int n) { out[get_global_id(0)] = n; }\n";

#[test]
fn a_kernel_is_checked_under_each_launch_that_names_it() {
    let entry = |files: &str, size: u32| {
        format!(
            "[[launches]]\nkernels = ['fi*']\nfiles = ['{files}']\nglobal = [{size}]\nbuffers = {{ out = 4000 }}\n"
        )
    };
    let folder = Folder::with(&[("a.cl", FILL), ("b.cl", FILL)]);
    folder.write("cllint.toml", entry("*.cl", 1000));
    assert_eq!(folder.faults(""), NONE);
    folder.write("cllint.toml", entry("*.cl", 1000) + &entry("b.cl", 1024) + &entry("b.cl", 2048));
    assert_eq!(folder.faults(""), ["b.cl:1 out-of-bounds"]);
    let note = "in the stated launch: global = [1024], buffers = { out = 4000 }";
    assert!(folder.run("").stdout.contains(note));
}

#[test]
fn a_launch_that_means_nothing_is_refused() {
    let other = "#define MAKE(T) kernel void sum_##T(void) {}\nMAKE(int)\n";
    let folder = Folder::with(&[("a.cl", FILL), ("other/b.cl", other)]);
    for (entry, cause) in [
        ("kernels = ['fil']", ":1: `fil` matches no kernel; did you mean `fill`?"),
        ("kernels = ['fill']\nbuffers = { oot = 4 }", ":1: `fill` has no parameter `oot`"),
        ("kernels = ['fill']\nlocal = [0]", ":1: a size in `local` is a positive whole number"),
        ("kernels = ['fill']\nlocl = [1]", ":3: unknown key `locl`; did you mean `local`?"),
        ("kernels = ['fill']\nfiles = ['c.cl']", ":3: "),
        ("local = [1]", "missing key `kernels`"),
    ] {
        folder.write("cllint.toml", format!("[[launches]]\n{entry}"));
        let run = folder.run("a.cl");
        assert!(run.status == 2 && run.stderr.contains(cause), "{entry}: {}", run.stderr);
    }
    folder.write("cllint.toml", "[[launches]]\nkernels = ['sum_int']\nlocal = [1]");
    assert_eq!(folder.faults("a.cl"), NONE);
}
