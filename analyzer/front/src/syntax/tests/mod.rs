mod faults;
mod print;
mod valid;

use std::sync::Arc;

use cllint_base::options::BuildOptions;
use cllint_base::program::Program;
use cllint_base::source::{DiskLoader, SourceFile};
use cllint_base::symbol::Symbols;
use cllint_base::target::{Target, Version};
use cllint_base::token::TokenId;

use super::{Input, Names, Parsed, parse_body, parse_top_level};
use crate::preprocess::{Preprocessor, Progress};

fn program(version: Version, source: &str) -> Program {
    let main = Arc::new(SourceFile::new("test.cl", source));
    Program::new(main, BuildOptions::default(), Target::for_version(version).into())
}

fn with_parsed<T>(
    version: Version,
    source: &str,
    look: impl FnOnce(Input<'_>, &[Parsed]) -> T,
) -> T {
    let program = program(version, source);
    let (mut preprocessor, mut symbols) = (Preprocessor::default(), Symbols::default());
    preprocessor.start(&program, &mut symbols);
    while preprocessor.advance(None, &mut symbols, &DiskLoader::default()) == Progress::Paused {}
    let output = &preprocessor.output;
    let input =
        Input { tokens: &output.tokens, output, symbols: &symbols, target: &program.target };
    let mut names = Names::default();
    let mut declarations = parse_top_level(input, &mut names, TokenId(0), true);
    for declaration in &mut declarations {
        parse_body(input, &names, declaration);
    }
    look(input, &declarations)
}

/// The program's tree, and its faults as `line: rule: message`.
fn outcome(version: Version, source: &str) -> (String, Vec<String>) {
    with_parsed(version, source, |input, declarations| {
        let trees: Vec<_> = declarations.iter().map(|it| print::declaration(input, it)).collect();
        let faults = declarations.iter().flat_map(|it| &it.diagnostics).map(|diagnostic| {
            let finding = input.output.locate(diagnostic, input.symbols);
            format!(
                "{}: {}: {}",
                finding.location.start().line,
                diagnostic.rule.name,
                finding.message
            )
        });
        (trees.join(" "), faults.collect())
    })
}

const HEADER: &str = "typedef int T; typedef float4 V; void f(int a, int b, int c) {";

/// The same for statements, in a function that has `a`, `b` and `c`, and the types `T` and `V`.
fn body_outcome(statements: &str) -> (String, Vec<String>) {
    let (tree, faults) = outcome(Version::V2_0, &format!("{HEADER} {statements} }}"));
    let body = tree.split_once(" {").and_then(|(_, body)| body.strip_suffix('}'));
    (body.unwrap_or(&tree).to_owned(), faults)
}
