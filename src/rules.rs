//! `cllint rules` and `cllint explain`.

use std::io::Write;

use anyhow::Result;
use clap::{Args, ValueEnum};
use cllint_analyzer::Rule;
use cllint_analyzer::project::rule_named;
use serde_json::json;

use crate::output::write_json;
use crate::{Status, terminal};

#[derive(Args)]
pub struct ListArgs {
    /// How to print the list
    #[arg(long, default_value = "human")]
    format: ListFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum ListFormat {
    Human,
    Json,
}

#[derive(Args)]
pub struct ExplainArgs {
    /// A name from `cllint rules`
    #[arg(value_parser = rule_named)]
    rule: &'static Rule,
}

pub fn list(args: &ListArgs) -> Result<Status> {
    let width = Rule::all().map(|rule| rule.name.len()).max().unwrap_or_default();
    let as_json = |rule: &Rule| json!({"name": rule.name, "severity": rule.severity, "summary": rule.summary()});
    terminal::print(|out| match args.format {
        ListFormat::Human => Rule::all().try_for_each(|rule| {
            writeln!(out, "{:width$}  {:7}  {}", rule.name, rule.severity, rule.summary())
        }),
        ListFormat::Json => write_json(out, &Rule::all().map(as_json).collect()),
    })?;
    Ok(Status::Clean)
}

pub fn explain(args: &ExplainArgs) -> Result<Status> {
    let rule = args.rule;
    terminal::print(|out| write!(out, "# {} ({})\n\n{}", rule.name, rule.severity, page(rule)))?;
    Ok(Status::Clean)
}

/// The rule's explanation in plain Markdown, with the link to the specification.
pub fn page(rule: &Rule) -> String {
    let mut page = String::new();
    for line in rule.explanation().lines() {
        page += &match line {
            "```opencl,bad" => "\n```opencl\n// Reported:\n".to_owned(),
            "```" => "```\n\n".to_owned(),
            _ if line.starts_with("```opencl") => "\n```opencl\n".to_owned(),
            _ => format!("{line}\n"),
        };
    }
    let link = rule.specification_url().map(|url| format!("\nSpecification: <{url}>\n"));
    format!("{}\n{}", page.replace("\n\n\n", "\n\n").trim_end(), link.unwrap_or_default())
}
