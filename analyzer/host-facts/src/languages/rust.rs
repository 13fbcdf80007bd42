//! Rust, with the `opencl3` and `ocl` crates.

use tree_sitter::{Node, Tree};

use super::{
    Call, Construct, Grammar, OptionSource, StringForm, field, parse_with, parts, spelling, terms,
};
use crate::literal::{self, Dialect};
use crate::template::Syntax;
use crate::text::{Quoting, Text};

pub struct Rust;

impl Grammar for Rust {
    fn parse(&self, source: &str) -> Option<Tree> {
        parse_with(tree_sitter_rust::LANGUAGE, source.as_bytes())
    }

    fn shape<'t>(&self, node: Node<'t>, source: &str) -> Option<StringForm<'t>> {
        Some(match node.kind() {
            "string_literal" | "raw_string_literal" => StringForm::Literal,
            "identifier" => StringForm::Name,
            "parenthesized_expression" | "try_expression" => {
                StringForm::Same(*parts(node).first()?)
            }
            "reference_expression" => StringForm::Same(field(node, "value")?),
            "array_expression" => StringForm::List(parts(node)),
            "binary_expression" => terms(node, "+")?,
            "macro_invocation" => StringForm::Same(*parts(node).last()?),
            // A macro's arguments are not parsed, so one within another is a name, `!` and a group.
            "token_tree" if source.get(..node.start_byte())?.ends_with('!') => {
                let mut words =
                    source[..node.start_byte() - 1].rsplit(|it: char| !it.is_alphabetic());
                macro_shape(words.next()?, node, source)?
            }
            "call_expression" => {
                let call = Call::of(node, source)?;
                match (call.path, call.name) {
                    ("String::from" | "CString::new", _) => StringForm::Same(call.argument(0)?),
                    (_, "join") => StringForm::Join(call.argument(0)?, call.receiver?),
                    (_, "replace") => StringForm::Replace(call.receiver?, call.argument(0)?),
                    (_, "to_string" | "to_owned" | "into" | "as_str" | "clone" | "trim")
                    | (_, "unwrap" | "expect" | "concat") => StringForm::Same(call.receiver?),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn literal(&self, node: Node<'_>, source: &str) -> Option<Text> {
        let spelled = spelling(node, source);
        let inside =
            node.start_byte() + spelled.find('"')? + 1..node.start_byte() + spelled.rfind('"')?;
        let has_escapes = node.kind() == "string_literal";
        let quoting =
            Quoting { quote: b'"', has_escapes, is_multiline: true, ..Quoting::default() };
        Some(literal::read(source, inside, quoting, Dialect::Rust))
    }

    fn role<'t>(&self, node: Node<'t>, source: &str) -> Option<Construct<'t>> {
        let changed = |name| Construct::Binding { name, value: None };
        let bound = |name, value| {
            Some(Construct::Binding { name: field(node, name)?, value: field(node, value) })
        };
        Some(match node.kind() {
            "function_item" | "closure_expression" | "mod_item" => Construct::Scope,
            "attribute_item" | "inner_attribute_item" => Construct::Documentation,
            "let_declaration" => bound("pattern", "value")?,
            "const_item" | "static_item" => bound("name", "value")?,
            "assignment_expression" => bound("left", "right")?,
            "compound_assignment_expr" => changed(field(node, "left")?),
            "parameter" | "for_expression" | "let_condition" => changed(field(node, "pattern")?),
            "closure_parameters" => changed(node),
            "call_expression" => {
                let call = Call::of(node, source)?;
                let sources = Vec::from_iter(call.argument(1));
                match call.name {
                    "push_str" | "push" | "insert_str" => changed(call.receiver?),
                    "create_and_build_from_source" | "create_and_build_from_sources" => {
                        Construct::Create {
                            sources,
                            options: Some(vec![OptionSource::Words(call.argument(2)?)]),
                        }
                    }
                    "create_from_source" | "create_from_sources" | "create_program_with_source" => {
                        Construct::Create { sources, options: None }
                    }
                    "build_program" => {
                        Construct::Build(vec![OptionSource::Words(call.argument(2)?)])
                    }
                    "build" => match call.arguments[..] {
                        [_, options] => Construct::Build(vec![OptionSource::Words(options)]),
                        _ => builder(call, source)?,
                    },
                    _ => return None,
                }
            }
            _ => return None,
        })
    }
}

fn macro_shape<'t>(name: &str, group: Node<'t>, source: &str) -> Option<StringForm<'t>> {
    // Of `inner!(...)`, only the group counts.
    let is_macro_name = |node: &Node<'_>| source.as_bytes().get(node.end_byte()) == Some(&b'!');
    let mut arguments = parts(group).into_iter().filter(|node| !is_macro_name(node));
    Some(match name {
        "concat" => StringForm::Sum(arguments.collect()),
        "vec" => StringForm::List(arguments.collect()),
        "format" | "formatdoc" => StringForm::Template(arguments.next()?, Syntax::Braces),
        "indoc" => StringForm::Same(arguments.next()?),
        _ => return None,
    })
}

/// Reads `Program::builder().src(a).cmplr_def("N", 4).build(..)` backwards from its last call.
fn builder<'t, 's>(mut call: Call<'t, 's>, source: &'s str) -> Option<Construct<'t>> {
    let (mut sources, mut options) = (Vec::new(), Vec::new());
    let is_known = loop {
        let Some(receiver) = call.receiver else {
            break call.path.contains("Program") || call.path.contains("ProQue");
        };
        call = Call::of(receiver, source)?;
        match (call.name, &call.arguments[..]) {
            ("src" | "source", &[text]) => sources.push(text),
            ("src_file" | "source_file" | "bo" | "prog_bldr", _) => sources.push(receiver),
            ("cmplr_opt", &[words]) => options.push(OptionSource::Words(words)),
            ("cmplr_def", &[name, value]) => options.push(OptionSource::Define(name, value)),
            ("build", _) => return None,
            _ => {}
        }
    };
    sources.reverse();
    options.reverse();
    is_known.then_some(Construct::Create { sources, options: Some(options) })
}
