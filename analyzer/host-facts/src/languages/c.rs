//! C and C++, with the OpenCL API, its C++ bindings and Boost.Compute.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::{
    Call, Construct, Grammar, OptionSource, StringForm, field, parse_with, parts, spelling,
    stringify, terms,
};
use crate::literal::{self, Dialect};
use crate::text::{Quoting, Text};

pub struct C {
    pub is_cpp: bool,
}

impl Grammar for C {
    fn parse(&self, source: &str) -> Option<Tree> {
        // C compilers take raw strings too, but only the C++ grammar does.
        let is_cpp = self.is_cpp || source.contains("R\"");
        let language = if is_cpp { tree_sitter_cpp::LANGUAGE } else { tree_sitter_c::LANGUAGE };
        parse_with(language, &stringify::as_plain_c(source))
    }

    fn shape<'t>(&self, node: Node<'t>, source: &str) -> Option<StringForm<'t>> {
        Some(match node.kind() {
            "string_literal" | "raw_string_literal" => StringForm::Literal,
            "identifier" => StringForm::Name,
            "concatenated_string" => StringForm::Sum(parts(node)),
            "parenthesized_expression" | "pointer_expression" | "cast_expression" => {
                StringForm::Same(*parts(node).last()?)
            }
            "user_defined_literal" => StringForm::Same(node.named_child(0)?),
            "initializer_list" => match parts(node)[..] {
                [only] => StringForm::Same(only),
                [text, length] if is_length(length, source) => StringForm::Same(text),
                _ => StringForm::List(parts(node)),
            },
            "binary_expression" => terms(node, "+").or_else(|| terms(node, "<<"))?,
            "call_expression" => {
                let call = Call::of(node, source)?;
                match (call.name, &call.arguments[..]) {
                    ("c_str" | "data", []) => StringForm::Same(call.receiver?),
                    ("string" | "string_view", &[text]) => StringForm::Same(text),
                    ("make_pair", &[text, length]) if is_length(length, source) => {
                        StringForm::Same(text)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn literal(&self, node: Node<'_>, source: &str) -> Option<Text> {
        string(source, node.byte_range())
    }

    fn role<'t>(&self, node: Node<'t>, source: &str) -> Option<Construct<'t>> {
        Some(match node.kind() {
            "function_definition" | "lambda_expression" => Construct::Scope,
            "init_declarator" => {
                let value = field(node, "value")?;
                // `cl::Program::Sources` is a vector, and often made as `sources(1, item)`.
                let only = match parts(value)[..] {
                    [only] => Some(only),
                    [count, item] if spelling(count, source) == "1" => Some(item),
                    _ => None,
                };
                let value = if value.kind() == "argument_list" { only } else { Some(value) };
                Construct::Binding { name: declared_name(node), value }
            }
            "parameter_declaration" => {
                Construct::Binding { name: declared_name(field(node, "declarator")?), value: None }
            }
            "assignment_expression" => {
                let value = field(node, "right")
                    .filter(|_| field(node, "operator").is_some_and(|it| it.kind() == "="));
                Construct::Binding { name: field(node, "left")?, value }
            }
            "declaration" if spelling(field(node, "type")?, source) == "cl::Program" => {
                // `cl::Program program(context, text)` may also parse as a function's declaration.
                let declarator = field(node, "declarator")?;
                let list =
                    field(declarator, "value").or_else(|| field(declarator, "parameters"))?;
                (list.kind() != "call_expression").then(|| constructed(&parts(list), source))??
            }
            "call_expression" => call_role(&Call::of(node, source)?, source)?,
            _ => return None,
        })
    }
}

fn call_role<'t>(call: &Call<'t, '_>, source: &str) -> Option<Construct<'t>> {
    let words = |node: Option<Node<'t>>| Vec::from_iter(node.map(OptionSource::Words));
    let changed = |name| Construct::Binding { name, value: None };
    Some(match call.name {
        "clCreateProgramWithSource" => {
            Construct::Create { sources: vec![call.argument(2)?], options: None }
        }
        "clBuildProgram" => Construct::Build(words(call.argument(3))),
        "Program" if call.path == "cl::Program" => constructed(&call.arguments, source)?,
        "create_with_source" => {
            Construct::Create { sources: vec![call.argument(0)?], options: None }
        }
        "build_with_source" => Construct::Create {
            sources: vec![call.argument(0)?],
            options: Some(words(call.argument(2))),
        },
        "build" if call.receiver.is_some() => {
            let is_devices =
                |node: &Node<'_>| spelling(*node, source).to_lowercase().contains("dev");
            Construct::Build(words(call.arguments.iter().copied().find(|node| !is_devices(node))))
        }
        "push_back" | "emplace_back" => {
            Construct::Addition { name: call.receiver?, item: call.argument(0)? }
        }
        "append" | "insert" | "replace" => changed(call.receiver?),
        "strcat" | "strncat" | "strcpy" | "sprintf" | "snprintf" | "replace_all" => {
            changed(call.argument(0)?)
        }
        _ => return None,
    })
}

/// `cl::Program([context,] text [, build])`
fn constructed<'t>(arguments: &[Node<'t>], source: &str) -> Option<Construct<'t>> {
    let flag = arguments.iter().position(|&it| matches!(spelling(it, source), "true" | "false"));
    let is_built = flag.is_some_and(|flag| spelling(arguments[flag], source) == "true");
    let text = *arguments[..flag.unwrap_or(arguments.len()).min(2)].last()?;
    Some(Construct::Create { sources: vec![text], options: is_built.then(Vec::new) })
}

fn is_length(node: Node<'_>, source: &str) -> bool {
    regex!(r"^(std::)?strlen\(|\.(length|size)\(\)").is_match(spelling(node, source).as_bytes())
}

fn declared_name(mut declarator: Node<'_>) -> Node<'_> {
    while let Some(inner) = field(declarator, "declarator").or_else(|| declarator.named_child(0)) {
        declarator = inner;
    }
    declarator
}

/// Reads a literal, or the use of a stringifying macro that was parsed as one.
pub fn string(source: &str, range: Range<usize>) -> Option<Text> {
    let spelled = source.get(range.clone())?;
    let mut quoting = Quoting { quote: b'"', ..Quoting::default() };
    let inside = if spelled.ends_with(')') {
        // A directive cannot stand in a macro's argument.
        quoting.quote = b'#';
        spelled.find('(')? + 1..spelled.len() - 1
    } else if spelled[..spelled.find('"')?].ends_with('R') {
        quoting.is_multiline = true;
        let (quote, paren) = (spelled.find('"')?, spelled.find('(')?);
        paren + 1..spelled.len().checked_sub(paren.checked_sub(quote)? + 1)?
    } else {
        quoting.has_escapes = true;
        spelled.find('"')? + 1..spelled.len() - 1
    };
    Some(literal::read(
        source,
        range.start + inside.start..range.start + inside.end,
        quoting,
        Dialect::C,
    ))
}
