use std::fmt::Write;

use cllint_base::source::DiskLoader;

use super::{Files, Fixture, program};

fn assert_stops(fixture: &Fixture, cause: &str) {
    let summary = fixture.summary();
    let last = summary.lines().last().unwrap_or_default();
    assert!(last.contains("error limit") && last.contains(cause), "{last}");
    assert!(fixture.output().reliable_until.is_some());
}

#[test]
fn a_macro_that_doubles_sixty_times() {
    let mut source = String::from("#define M0 x\n");
    for level in 0..60 {
        writeln!(source, "#define M{} M{level} M{level}", level + 1).unwrap();
    }
    let fixture = Fixture::of(&(source + "before M60"));
    assert_stops(&fixture, "this macro's expansion");
    assert_eq!(fixture.text(), "before");
}

#[test]
fn a_string_that_doubles_sixty_times() {
    let uses = format!("{}\"a\"{}", "X(".repeat(60), ")".repeat(60));
    let fixture = Fixture::of(&format!("#define S(x) #x\n#define X(x) S(x)\n{uses}"));
    assert_stops(&fixture, "this macro's expansion");
}

#[test]
fn a_long_token_that_is_copied_often() {
    let uses = format!("{}\"{}\"{}", "X(".repeat(16), "a".repeat(100_000), ")".repeat(16));
    assert_stops(&Fixture::of(&format!("#define X(x) x x\n{uses}")), "this macro's expansion");
}

#[test]
fn a_file_that_includes_itself_twice() {
    let fixture = Fixture::of(&"#include \"main.cl\"\n".repeat(2));
    assert_stops(&fixture, "include depth");
    assert_eq!(fixture.output().files.len(), 1);
}

#[test]
fn includes_that_double_without_a_cycle() {
    let texts =
        Vec::from_iter((0..40).map(|level| {
            (format!("{level}.h"), format!("#include <{}.h>\n", level + 1).repeat(2))
        }));
    let mut files = vec![("40.h", "")];
    files.extend(texts.iter().rev().map(|(path, text)| (&**path, &**text)));
    assert_stops(
        &Fixture::run(&program("#include <0.h>", ""), &Files(&files)),
        "search for includes",
    );
}

#[test]
fn deep_nesting() {
    let nested = |open: &str, depth| format!("{}1{}", open.repeat(depth), ")".repeat(depth));
    assert_stops(&Fixture::of(&format!("#if {}\n#endif", nested("(", 200_000))), "this condition");
    assert_stops(&Fixture::of(&format!("#if {}1\n#endif", "!".repeat(200_000))), "this condition");
    assert_stops(&Fixture::of(&format!("#define F(x) x\n{}", nested("F(", 1_500))), "arguments");
    let conditionals = format!("{}a\n{}", "#if 1\n".repeat(20_000), "#endif\n".repeat(20_000));
    assert_eq!(Fixture::of(&conditionals).text(), "a");
}

#[test]
fn tokens_that_never_reach_the_output_are_counted_too() {
    let many = ",".repeat(cllint_base::limits::STEPS_PER_MACRO_USE + 1);
    assert_stops(&Fixture::of(&format!("#define M {many}")), "tokens in directives");
    assert_stops(&Fixture::of(&format!("#define F(x)\nF({many})")), "this macro's expansion");
}

#[test]
fn endless_extension_pragmas() {
    let pragma = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    assert_stops(&Fixture::of(&pragma.repeat(10_001)), "extension pragmas");
}

#[test]
fn a_long_condition_is_ordinary() {
    assert_eq!(Fixture::of(&format!("#if {}0\na\n#endif", "1 + ".repeat(50_000))).text(), "a");
}

#[test]
fn a_binary_file() {
    let mut random = fastrand::Rng::with_seed(1);
    let bytes = Vec::from_iter((0..100_000).map(|_| random.u8(..)));
    assert_stops(&Fixture::of(&String::from_utf8_lossy(&bytes)), "preprocessing errors");
}

#[test]
#[cfg(unix)]
fn an_include_that_is_no_plain_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::os::unix::fs::symlink("loop.h", path("loop.h")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(path("pipe.h")).status().unwrap().success());
    let huge = std::fs::File::create(path("huge.h")).unwrap();
    huge.set_len(cllint_base::limits::FILE_BYTES as u64 + 1).unwrap();
    for (name, cause) in [
        (".", "it is a folder"),
        ("/dev/zero", "it is a pipe, socket or device"),
        ("pipe.h", "it is a pipe, socket or device"),
        ("loop.h", "symbolic links"),
        ("huge.h", "file size limit"),
    ] {
        let mut program = program(&format!("#include <{name}>"), "");
        program.working_folder = folder.path().to_owned();
        let summary = Fixture::run(&program, &DiskLoader::default()).summary();
        assert!(
            summary.contains("cannot read the include") && summary.contains(cause),
            "{summary}"
        );
    }
}

#[test]
fn any_mixture_of_pieces_is_placed_within_its_file() {
    let pieces = "\n#define |\n#if |\n#ifdef |\n#elif |\n#else|\n#endif|\n#include |\n#pragma |\
                  \n#line |\n#error |\n#|F|F(|G|x|(|)|,|#|##|...|__VA_ARGS__|__VA_OPT__(|_Pragma(|\
                  \"unroll x\"|defined|__has_include(|__LINE__|<|>|\"|'|\\|??/|\n|\r|/*|*/|//| |1|é|\
                  \u{2212}|\u{a0}|L|\\u00e9|?|:|\n#define F(x, ...) |\n#define G ";
    let pieces = Vec::from_iter(pieces.split('|'));
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..10_000 {
        let source = String::from_iter(
            (0..random.usize(..30)).map(|_| pieces[random.usize(..pieces.len())]),
        );
        let is_placed = std::panic::catch_unwind(|| {
            let fixture = Fixture::of(&source);
            let output = fixture.output();
            let tokens = (0..output.next_token().0).map(cllint_base::token::TokenId);
            let locations = tokens.map(|token| output.location(output.span(token.into())));
            let mut locations =
                locations.chain(fixture.findings().into_iter().map(|it| it.location));
            locations.all(|location| source.contains(location.text()))
        });
        assert!(is_placed.unwrap_or(false), "{source:?}");
    }
}
