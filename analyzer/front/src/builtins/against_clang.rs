//! Compares the data with what clang declares, in both directions and at every version.
//!
//! `CLLINT_CLANG_23` names the clang 23 that OpenCL C 3.1 needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use cllint_base::clang::clang;
use cllint_base::target::{Profile, Version};
use serde_json::Value;

use super::*;

/// Extensions that clang declares only when their macros are defined.
const ARM_EXTENSIONS: [&str; 4] = [
    "cl_arm_integer_dot_product_int8",
    "cl_arm_integer_dot_product_accumulate_int8",
    "cl_arm_integer_dot_product_accumulate_int16",
    "cl_arm_integer_dot_product_accumulate_saturate_int8",
];

/// It has the same value as clang's, in other words.
const RESPELLED: &str = "NAN";

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

fn our_names(kind: EntryKind) -> BTreeSet<String> {
    let names = catalog::all().iter().filter(|name| name.entry().kind == kind);
    names.map(|name| name.text.get().to_owned()).collect()
}

/// clang cannot list its builtins, so it is asked about ours and about those in its header.
fn candidate_functions() -> BTreeSet<String> {
    let folder = clang(Version::V3_1, &["-print-resource-dir"], "").stdout;
    let header = format!("{}/include/opencl-c.h", String::from_utf8(folder).unwrap().trim());
    let header = std::fs::read_to_string(header).unwrap();
    let declared = header.split("__ovld").filter_map(|it| words(it.split_once('(')?.0).last());
    let mut names = our_names(EntryKind::Function);
    names.extend(declared.filter(|name| !name.starts_with("__")).map(str::to_owned));
    &names - &our_names(EntryKind::Special)
}

/// A call that fits no overload leaves all of them in clang's syntax tree.
fn declared_by_clang<'a>(
    version: Version,
    arguments: &[&str],
    names: impl Iterator<Item = &'a String>,
) -> BTreeSet<String> {
    let calls: String = names.map(|name| format!("{name}((struct s){{0}});\n")).collect();
    let source = format!("struct s {{ int i; }};\nvoid probe_calls(void) {{\n{calls}}}");
    let dump = ["-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=probe_"];
    let tree = clang(version, &[&dump, arguments].concat(), &source).stdout;
    let mut signatures = BTreeSet::new();
    collect_functions(&serde_json::from_slice::<Value>(&tree).unwrap()["inner"], &mut signatures);
    signatures
}

fn collect_functions(node: &Value, signatures: &mut BTreeSet<String>) {
    match node {
        Value::Object(_) if node["kind"] == "FunctionDecl" => {
            let (name, ty) = (node["name"].as_str().unwrap(), &node["type"]["qualType"]);
            signatures.insert(signature_from_clang(name, ty.as_str().unwrap()));
        }
        Value::Object(fields) => fields.values().for_each(|it| collect_functions(it, signatures)),
        Value::Array(items) => items.iter().for_each(|it| collect_functions(it, signatures)),
        _ => {}
    }
}

/// clang prints the width of a vector result after the parameters.
fn signature_from_clang(name: &str, text: &str) -> String {
    let text = text.replace("__attribute__((ext_vector_type(", "#").replace("_Atomic(", "atomic_");
    let (result, rest) = text.split_once('(').unwrap();
    let (parameters, width) = match rest.rsplit_once(") #") {
        Some((parameters, width)) if width.ends_with(")))") && !width.ends_with("))))") => {
            (parameters, width)
        }
        _ => (rest, ""),
    };
    let parameters = parameters.split(',').map(type_from_clang).filter(|&ty| ty != Type::VOID);
    signature(name, type_from_clang(&format!("{result} {width}")), parameters)
}

fn type_from_clang(text: &str) -> Type {
    let text = text.replace("unsigned ", "u").replace("enum ", "").replace("__", "");
    let (pointee, _) = text.split_once('*').unwrap_or((&text, ""));
    let mut parts: Vec<_> = words(pointee).collect();
    let width = words(&text).find_map(|word| word.parse().ok());
    parts.extend(text.contains('*').then_some("*name"));
    let (space, access) = (Space::Generic, Access::ReadOnly);
    let choice = template::Choice { element: Scalar::Int, n: 1, m: 1, space, access };
    let ty = template::Template::read(&parts, catalog::Bindings::default(), 64).fill(choice);
    let widen = |ty: Type| match width.zip(ty.arithmetic()) {
        Some((width, element)) => Type { kind: Type::vector(element, width).kind, ..ty },
        None => ty,
    };
    match (ty.pointee(), ty.kind) {
        (Some(pointee), _) => Type::pointer_to(widen(pointee)),
        // clang has `atomic_store` take an `atomic_half` where its specification says `half`.
        (None, crate::types::Kind::Atomic(value)) => *value,
        _ => widen(ty),
    }
}

fn signature(name: &str, result: Type, parameters: impl Iterator<Item = Type>) -> String {
    let show = |ty: Type| Type { alias: None, ..ty }.show(&());
    format!("{} {name}({})", show(result), parameters.map(show).collect::<Vec<_>>().join(", "))
}

fn declared_by_us<'a>(
    target: &Target,
    names: impl Iterator<Item = &'a String>,
) -> BTreeSet<String> {
    let of_name = |name: &'a String| {
        let overloads = overloads(name, target).into_iter();
        overloads.map(move |it| signature(name, it.result, it.parameters.into_iter()))
    };
    names.flat_map(of_name).collect()
}

fn assert_same(version: Version, ours: &BTreeSet<String>, theirs: &BTreeSet<String>) {
    assert!(!theirs.is_empty(), "clang declared nothing at {version}");
    let (surplus, lacking) = (ours - theirs, theirs - ours);
    assert!(ours == theirs, "at {version}, only here: {surplus:#?}\nonly in clang: {lacking:#?}");
}

/// Whether only `opencl-c.h` declares the function, which drivers include.
fn is_in_header_only(name: &str, version: Version) -> bool {
    match version {
        Version::V3_1 => name.starts_with("intel_sub_group_avc") || name.contains("_ime_"),
        _ => name.starts_with("intel_"),
    }
}

#[test]
fn functions() {
    let candidates = candidate_functions();
    for version in Version::ALL {
        let names = || candidates.iter().filter(|name| !is_in_header_only(name, version));
        let ours = declared_by_us(&Target::for_version(version), names());
        assert_same(version, &ours, &declared_by_clang(version, &[], names()));
    }
}

#[test]
fn motion_estimation_functions() {
    let (candidates, version) = (candidate_functions(), Version::V3_1);
    let names = || candidates.iter().filter(|name| is_in_header_only(name, version));
    let ours = declared_by_us(&Target::for_version(version), names());
    assert_same(version, &ours, &declared_by_clang(version, &["-include", "opencl-c.h"], names()));
}

#[test]
fn arm_functions() {
    let (candidates, version) = (candidate_functions(), Version::V1_2);
    let names = || candidates.iter().filter(|name| name.starts_with("arm_"));
    let mut profile = Profile::new(version);
    profile.extensions.extend(ARM_EXTENSIONS.map(str::to_owned));
    let ours = declared_by_us(&Target::for_device("arm", profile), names());
    let options = ARM_EXTENSIONS.map(|extension| format!("-D{extension}"));
    let theirs = declared_by_clang(version, &options.each_ref().map(String::as_str), names());
    assert_same(version, &ours, &theirs);
}

/// The names for which clang accepts a line of source.
fn accepted(
    version: Version,
    names: &BTreeSet<String>,
    line: impl Fn(&str) -> String,
    fault: &str,
) -> BTreeSet<String> {
    let source: String = names.iter().map(|name| line(name) + "\n").collect();
    let errors = String::from_utf8(clang(version, &["-fsyntax-only"], &source).stderr).unwrap();
    let faulty = errors.lines().filter(|line| line.contains(fault));
    let faulty: BTreeSet<usize> =
        faulty.filter_map(|line| line.split(':').nth(1)?.parse().ok()).collect();
    names.iter().zip(1..).filter(|(_, n)| !faulty.contains(n)).map(|it| it.0.clone()).collect()
}

#[test]
fn types_constants_and_special_functions() {
    for version in Version::ALL {
        let target = Target::for_version(version);
        let compare = |kind, line: &dyn Fn(&str) -> String, fault| {
            let names = our_names(kind);
            let ours = names.iter().filter(|name| available(name, kind, &target).is_some());
            assert_same(version, &ours.cloned().collect(), &accepted(version, &names, line, fault));
        };
        compare(EntryKind::Type, &|name| format!("typedef {name} alias_{name};"), "error");
        compare(EntryKind::Special, &|it| format!("void f_{it}() {{ {it}(0); }}"), "undeclared");
        let equals = |name: &str| {
            let value = catalog::find(name).next().unwrap().entry().definition.get();
            format!("_Static_assert({name} == {value}, \"\");")
        };
        compare(EntryKind::Constant, &equals, "error");
    }
}

/// How the macros begin that tell which compiler this is, or how it was run. cllint claims to be none.
#[rustfmt::skip]
const COMPILERS_OWN: &[&str] = &[
    "__clang", "__CLANG_", "__llvm", "__GNUC", "__GCC_", "__GXX_", "__VERSION__", "__SPIR", "__ELF__",
    "__OBJC_", "__CONSTANT_CFSTRINGS__", "__USER_LABEL_PREFIX__", "__PRAGMA_REDEFINE_EXTNAME",
    "__OPTIMIZE__", "__NO_MATH_ERRNO__", "__STDC_EMBED_", "_OPENCL_BASE_H_",
    "__opencl_subgroup_builtins", "__opencl_depth_image_builtins",
    // cllint does not have this extension.
    "__cl_clang_function_scope_local_variables",
];

fn assert_same_macros(target: &Target, arguments: &[&str]) {
    let is_compared = |name: &str| {
        // A driver defines `__OPENCL_VERSION__`, not its compiler.
        !name.starts_with("as_")
            && name != "__OPENCL_VERSION__"
            && !COMPILERS_OWN.iter().any(|prefix| name.starts_with(prefix))
    };
    let line = |name: &str, text: &str| {
        let text = if name == RESPELLED { "" } else { text };
        format!("{name} {}", text.replace("/**/", "").replace(char::is_whitespace, ""))
    };
    let listing = clang(target.version, &[arguments, &["-dM", "-E"]].concat(), "").stdout;
    let listing = String::from_utf8(listing).unwrap();
    let definitions = listing.lines().filter_map(|line| line.strip_prefix("#define "));
    let theirs = definitions
        .filter_map(|text| Some(text.split_at(words(text).next()?.len())))
        .filter(|(name, _)| is_compared(name))
        .map(|(name, text)| line(name, text));
    let ours = names(target).into_iter().filter(|(name, _)| is_compared(name));
    let ours = ours.filter_map(|(name, _)| {
        let (parameters, text) = predefined_macro(&name, target, &BuildOptions::default())?;
        let parameters = parameters.map(|list| format!("({list})")).unwrap_or_default();
        Some(line(&name, &(parameters + &text)))
    });
    assert_same(target.version, &ours.collect(), &theirs.collect());
}

#[test]
fn macros() {
    for version in Version::ALL {
        assert_same_macros(&Target::for_version(version), &[]);
    }
}

#[test]
fn macros_with_32_bit_addresses() {
    let profile = Target::for_version(Version::V2_0).to_profile() + "address-bits = 32";
    assert_same_macros(&Target::from_profile("narrow", &profile).unwrap(), &["-target", "spir"]);
}

#[test]
fn macros_under_cl_ext() {
    for (version, option) in [
        (Version::V1_2, "-cl-ext=-cl_khr_fp64"),
        (Version::V1_2, "-cl-ext=-__opencl_c_fp64"),
        (Version::V1_2, "-cl-ext=-all,+cl_khr_fp16"),
        (Version::V3_0, "-cl-ext=-__opencl_c_pipes"),
    ] {
        let options = BuildOptions::parse(option).unwrap();
        let target = Arc::new(Target::for_version(version)).under(&options);
        assert_same_macros(&target, &["-Xclang", option]);
    }
}
