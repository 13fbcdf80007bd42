//! The way between a kernel's offsets and its host's.

use cllint_analyzer::{Finding, Location, Rule, Safety};

use crate::{check, findings, read};

/// The host's text after `old`, in the kernel, is replaced with `new`.
fn edited(name: &str, host: &str, old: &str, new: &str) -> Option<String> {
    let kernel = read(name, host).unwrap().kernels.remove(0);
    let start = kernel.source.text().find(old).unwrap() as u32;
    let edit = kernel.edit(start..start + old.len() as u32, new)?;
    let mut text = host.to_owned();
    text.replace_range(
        edit.location.range.start as usize..edit.location.range.end as usize,
        &edit.text,
    );
    Some(text)
}

#[test]
fn an_edit_is_escaped_for_its_literal_or_withheld() {
    for (name, host, expected) in [
        ("a.c", "char *s = \"kernel void k() {old}\";", Some(r#"{\n\"%\"}"#)),
        ("a.py", "s = '''kernel void k() {old}''' % ()", Some("{\n\"%%\"}")),
        ("a.py", "s = f'kernel void k() {{old}}'", Some(r#"{{\n"%"}}"#)),
        ("a.py", "s = r'kernel void k() {old}'", None),
        ("a.rs", "const S: &str = r\"kernel void k() {old}\";", None),
        ("a.c", "char *s = STRINGIFY(kernel void k() {old});", None),
        ("a.c", "char *s = \"kernel void k() {o\" \"ld}\";", None),
    ] {
        let result = edited(name, host, "old", "{\n\"%\"}");
        assert_eq!(result, expected.map(|new| host.replace("old", new)), "{host}");
    }
}

#[test]
fn a_missing_semicolon_is_added_within_its_own_literal() {
    let text = "char *s = \"kernel void k(global int *a) {\"\n  \"a[0] = 1\"\n  \"}\";";
    let edit = findings(&check("a.c", text)).remove(0).fix.unwrap().edits.remove(0);
    let at = edit.location.start();
    assert_eq!((at.line, at.column, &*edit.text), (2, 12, ";"));
}

#[test]
fn a_cursor_maps_into_the_kernel_and_back() {
    let text = "x = 1\ns = f'\\tkernel void k(global {t} *a) {{ ' 'a[0] = 1; }'";
    let host = check("a.py", text);
    let offset = |word: &str| text.find(word).unwrap() as u32;
    let (found, start) = host.kernel_at(offset("a[0]")).unwrap();
    assert!(found.kernel.source.text()[start as usize..].starts_with("a[0]"));
    assert_eq!(found.kernel.to_host(start..start + 4).text(), "a[0]");
    assert!(host.kernel_at(offset("x = 1")).is_none() && host.kernel_at(offset("t}")).is_none());
}

#[test]
fn a_message_names_a_hole_as_the_host_does() {
    let kernel = read("a.py", "s = f'kernel void k_{name}() {{ }}'").unwrap().kernels.remove(0);
    let location = Location { file: kernel.source.clone(), range: 0..6 };
    let finding = Finding::new(Rule::named("syntax").unwrap(), location, kernel.source.text());
    assert_eq!(kernel.finding_in_host(finding).message, "kernel void k_{name} () { }");
}

#[test]
fn suppressions_work_inside_and_beside_a_string() {
    let lines = |before: &str, after: &str| {
        format!(
            "char *s = \"kernel void k(global int *a) {{\\n\"\n{before}\"*a = nowhere;\\n\"{after}\n\"}}\";"
        )
    };
    assert_eq!(findings(&check("a.c", &lines("", ""))).len(), 1);
    for text in [
        lines("", " // cllint: ignore[undeclared]"),
        lines("// cllint: ignore[undeclared]\n", ""),
        lines("\"// cllint: ignore[undeclared]\\n\"\n", ""),
    ] {
        assert!(check("a.c", &text).combined().findings().is_empty(), "{text}");
    }
}

#[test]
fn an_edit_never_joins_its_neighbours_into_something_else() {
    for (name, host, new) in [
        ("a.cpp", "char *s = R\"(kernel void k() {old\"a\"})\";", ")"),
        ("a.cpp", "char *s = R\"cl(kernel void k() {)oldcl\"a\"})cl\";", ""),
        ("a.rs", "const S: &str = r#\"kernel void k() {\"a\"old#}\"#;", ""),
        ("a.py", "s = '''kernel void k() {''old'}'''", ""),
        ("a.c", "char *s = \"kernel void k() {\\x20old}\";", "f"),
        ("a.c", "char *s = \"kernel void k() {??old}\";", ")"),
    ] {
        assert_eq!(edited(name, host, "old", new), None, "{host}");
        assert_eq!(edited(name, host, "old", " ;"), Some(host.replace("old", " ;")), "{host}");
    }
}

#[test]
fn a_fix_that_would_reach_the_host_is_advice() {
    for (name, host) in [
        ("a.py", "s = 'kernel void k(global int *a) { *a = 1' + digits + '\\n}'"),
        ("a.c", "char *s = STRINGIFY(kernel void k(global int *a) { int b c; *a = b; });"),
    ] {
        let found = findings(&check(name, host));
        assert!(found.iter().all(|it| it.fix.is_none()), "{found:?}");
    }
    let host = "char *s = STRINGIFY(kernel void k(global int *a) { *a = a[1; });";
    assert_eq!(findings(&check("a.c", host))[0].fix.as_ref().unwrap().edits[0].text, "]");
}

#[test]
fn a_fix_is_safe_only_if_the_whole_text_is_in_one_place() {
    let kernel = "kernel void k(global float *a) { *a = 1f; }";
    for (host, expected) in [
        (format!("s = '{kernel}'"), Safety::Safe),
        (format!("cl.Program(c, start + '{kernel}').build()"), Safety::Unsafe),
        (format!("a = 'void f();'\nb = '{kernel}'\ncl.Program(c, a + b).build()"), Safety::Unsafe),
    ] {
        let fix = findings(&check("a.py", &format!("import pyopencl as cl\n{host}"))).remove(0).fix;
        assert_eq!(fix.unwrap().safety, expected, "{host}");
    }
}

#[test]
fn a_directive_in_an_expression_is_no_part_of_the_text() {
    let kernel = "\"kernel void k(global int *a) { *a = 1; }\"";
    for value in [
        "#include \"body.cl\"".to_owned(),
        format!("#include \"a.cl\"\n#include \"b.cl\"\n{kernel}"),
        format!("{kernel}\n  #include \"body.cl\" // the rest"),
        format!("#line 1 \"body.cl\"\n{kernel}"),
    ] {
        let text = format!(
            "#include \"own.h\"\nconst std::string text =\n{value}\n;\n\
             void f(cl::Context c) {{ cl::Program p(c, text); p.build(\"\"); }}"
        );
        let host = check("a.cpp", &text);
        assert!(findings(&host).is_empty(), "{text}");
        assert_eq!(host.kernels.len(), usize::from(value.contains("kernel")), "{text}");
        assert!(host.kernels.iter().all(|it| !it.kernel.source.text().contains(".cl")), "{text}");
    }
}
