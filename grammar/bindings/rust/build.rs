//! Compiles the generated parsers.

fn main() {
    for (folder, library) in [("src", "opencl"), ("expanded/src", "opencl-expanded")] {
        let parser = format!("{folder}/parser.c");
        cc::Build::new().std("c11").include(folder).file(&parser).compile(library);
        println!("cargo:rerun-if-changed={parser}");
    }
}
