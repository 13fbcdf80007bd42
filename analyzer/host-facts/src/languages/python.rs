//! Python, with PyOpenCL.

use tree_sitter::{Node, Tree};

use super::{
    Call, Construct, Grammar, OptionSource, StringForm, field, parse_with, parts, spelling, terms,
};
use crate::literal::{self, Dialect};
use crate::template::{self, Syntax};
use crate::text::{Quoting, Text};

pub struct Python;

impl Grammar for Python {
    fn parse(&self, source: &str) -> Option<Tree> {
        parse_with(tree_sitter_python::LANGUAGE, source.as_bytes())
    }

    fn shape<'t>(&self, node: Node<'t>, source: &str) -> Option<StringForm<'t>> {
        Some(match node.kind() {
            "string" => StringForm::Literal,
            "identifier" => StringForm::Name,
            "concatenated_string" => StringForm::Sum(parts(node)),
            "parenthesized_expression" => StringForm::Same(*parts(node).first()?),
            "list" | "tuple" => StringForm::List(parts(node)),
            "binary_operator" if field(node, "operator")?.kind() == "%" => {
                StringForm::Template(field(node, "left")?, Syntax::Percent)
            }
            "binary_operator" => terms(node, "+")?,
            "call" => {
                let call = Call::of(node, source)?;
                match call.name {
                    "format" | "format_map" => StringForm::Template(call.receiver?, Syntax::Braces),
                    "join" => StringForm::Join(call.receiver?, call.argument(0)?),
                    "replace" => StringForm::Replace(call.receiver?, call.argument(0)?),
                    "strip" | "lstrip" | "rstrip" | "encode" | "decode" => {
                        StringForm::Same(call.receiver?)
                    }
                    "dedent" | "cleandoc" | "str" => StringForm::Same(call.argument(0)?),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn literal(&self, node: Node<'_>, source: &str) -> Option<Text> {
        let open = node.child(0)?;
        let close = node.children(&mut node.walk()).last()?;
        let opening = spelling(open, source).to_ascii_lowercase();
        let quoting = Quoting {
            quote: *opening.as_bytes().last()?,
            has_escapes: !opening.contains('r'),
            is_multiline: opening.ends_with("\"\"\"") || opening.ends_with("'''"),
            ..Quoting::default()
        };
        let end = close.end_byte().checked_sub(if quoting.is_multiline { 3 } else { 1 })?;
        let mut text = literal::read(source, open.end_byte()..end, quoting, Dialect::Python);
        if opening.contains('f') {
            template::apply(&mut text, Syntax::Braces);
        }
        Some(text)
    }

    fn role<'t>(&self, node: Node<'t>, source: &str) -> Option<Construct<'t>> {
        let changed = |name| Construct::Binding { name, value: None };
        Some(match node.kind() {
            "function_definition" | "class_definition" | "lambda" => Construct::Scope,
            "expression_statement" if node.named_child(0)?.kind() == "string" => {
                Construct::Documentation
            }
            "assignment" => {
                Construct::Binding { name: field(node, "left")?, value: field(node, "right") }
            }
            "augmented_assignment" | "for_statement" | "for_in_clause" => {
                changed(field(node, "left")?)
            }
            "parameters" | "lambda_parameters" | "as_pattern_target" => changed(node),
            "call" => {
                let call = Call::of(node, source)?;
                match call.name {
                    "append" | "extend" | "insert" => changed(call.receiver?),
                    // It also takes headers, so the call as a whole stands for unknown options.
                    "compile" => Construct::Build(vec![OptionSource::Words(node)]),
                    "build" => {
                        let options = argument(&call, 0, "options", source);
                        Construct::Build(Vec::from_iter(options.map(OptionSource::Words)))
                    }
                    "Program" if is_pyopencl(&call, source) && call.arguments.len() == 2 => {
                        Construct::Create {
                            sources: vec![argument(&call, 1, "src", source)?],
                            options: None,
                        }
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}

fn is_pyopencl(call: &Call<'_, '_>, source: &str) -> bool {
    match call.receiver {
        Some(module) => ["cl", "CL"].iter().any(|end| spelling(module, source).ends_with(end)),
        None => source.contains("from pyopencl import"),
    }
}

/// An argument that is given by position or by keyword. `**options` may hold any.
fn argument<'t>(
    call: &Call<'t, '_>,
    index: usize,
    keyword: &str,
    source: &str,
) -> Option<Node<'t>> {
    let by_keyword = call.arguments.iter().find_map(|&argument| match argument.kind() {
        "dictionary_splat" => Some(argument),
        "keyword_argument" if spelling(field(argument, "name")?, source) == keyword => {
            field(argument, "value")
        }
        _ => None,
    });
    call.argument(index).filter(|it| it.kind() != "keyword_argument").or(by_keyword)
}
