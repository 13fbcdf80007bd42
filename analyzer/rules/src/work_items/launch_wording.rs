//! Says under which launch a fault occurs, and which of its numbers were assumed.

use cllint_base::diagnostic::{Diagnostic, Safety, Severity, Suggestion};
use cllint_base::launch::{Launch, Launches, Number, Origin, Parameter};
use cllint_base::paths::normalize;
use cllint_base::source::Span;
use cllint_flow::Flow;
use cllint_flow::inquiry::{Assumed, Condition, Input};
use cllint_front::unit::Context;

use crate::launches::parameter_names;

/// Adds the known launch, if there is one.
pub(crate) fn under_launch(cx: &Context<'_>, flow: &Flow, diagnostic: Diagnostic) -> Diagnostic {
    let Some(launch) = &flow.launch else { return diagnostic };
    let facts = facts(cx, launch);
    if facts.is_empty() {
        return diagnostic;
    }
    let source = match &launch.origin {
        Origin::Stated => "the stated launch".to_owned(),
        Origin::Recorded => "a recorded launch".to_owned(),
        Origin::Host(call) => {
            let path = normalize(call.file.path());
            format!(
                "the launch at {}:{}",
                path.file_name().unwrap_or_default().display(),
                call.start().line
            )
        }
    };
    diagnostic.note(format!("in {source}: {}", facts.join(", ")))
}

/// Where each launch under which a kernel is checked comes from, and what is known of it.
pub fn describe_launches(cx: &Context<'_>, of_program: &Launches) -> Vec<(Origin, Vec<String>)> {
    let launches = crate::launches::of_kernel(cx, of_program).into_iter();
    launches.map(|launch| (launch.origin.clone(), facts(cx, &launch))).collect()
}

/// As a `launch` comment would have them.
fn facts(cx: &Context<'_>, launch: &Launch) -> Vec<String> {
    let names = parameter_names(cx);
    let name = |parameter: &Parameter| match parameter {
        Parameter::Named(name) => name.clone(),
        Parameter::At(index) => {
            names.get(*index as usize).map_or(index.to_string(), |it| (*it).to_owned())
        }
    };
    let mut facts = Vec::new();
    for (key, sizes) in [("global", &launch.global), ("local", &launch.local)] {
        facts.extend(sizes.as_ref().map(|it| format!("{key} = {}", list_of_sizes(it))));
    }
    for (key, width) in [("sub-group", launch.sub_group), ("lock-step", launch.lock_step)] {
        facts.extend(width.map(|it| format!("{key} = {it}")));
    }
    let arguments = launch.arguments.iter().filter_map(|(parameter, value)| match value {
        Number::Integer(value) => Some(format!("{} = {value}", name(parameter))),
        Number::Float(value) => Some(format!("{} = {value:?}", name(parameter))),
        Number::Bits(bits) => {
            let Parameter::At(index) = parameter else { return None };
            let ty = cx
                .model
                .locals
                .raw
                .get(*index as usize)?
                .ty
                .arithmetic()
                .filter(|it| it.is_integer())?;
            Some(format!("{} = {}", name(parameter), ty.widen(ty.wrap(*bits as i64))))
        }
    });
    let buffers =
        launch.buffers.iter().map(|(parameter, size)| format!("{} = {size}", name(parameter)));
    for (key, entries) in [("arguments", Vec::from_iter(arguments)), ("buffers", buffers.collect())]
    {
        if !entries.is_empty() {
            facts.push(format!("{key} = {{ {} }}", entries.join(", ")));
        }
    }
    facts
}

fn list_of_sizes(sizes: &[Option<u64>]) -> String {
    let size = |size: &Option<u64>| size.map_or("\"any\"".to_owned(), |it| it.to_string());
    format!("[{}]", Vec::from_iter(sizes.iter().map(size)).join(", "))
}

/// Adds the known launch and the assumed numbers. A fault that the host may well avoid becomes an info.
pub(crate) fn under_assumptions(
    cx: &Context<'_>,
    flow: &Flow,
    assumed: &Assumed,
    diagnostic: Diagnostic,
) -> Diagnostic {
    const MOST_INPUTS: usize = 4;
    let mut diagnostic = under_launch(cx, flow, diagnostic);
    let size = assumed.group_size.map(|size| match size {
        [width, 1, 1] => format!("a work-group size of {width}"),
        [width, height, 1] => format!("a work-group size of ({width}, {height})"),
        [width, height, depth] => format!("a work-group size of ({width}, {height}, {depth})"),
    });
    let inputs = assumed
        .inputs
        .iter()
        .filter_map(|&(input, value)| Some(format!("`{}` = {value}", scalar_name(cx, input)?)));
    let numbers = Vec::from_iter(size.into_iter().chain(inputs.take(MOST_INPUTS)));
    if !numbers.is_empty() {
        diagnostic = diagnostic.note(format!("assuming {}, for example", numbers.join(" and ")));
    }
    let Some(condition) = assumed.condition else { return diagnostic };
    diagnostic.message += &format!("; it is safe only if {}", self::condition(cx, condition));
    let unlaunched = flow.trace.as_ref().filter(|_| flow.launch.is_none());
    let fix = unlaunched.and_then(|it| stating(cx, condition, it.assumed_dimensions()));
    let diagnostic = diagnostic.severity(Severity::Info).fix(fix);
    match condition {
        Condition::DistinctIndices => diagnostic,
        _ => diagnostic
            .help("if the host sees to that, state its launch in a `cllint: launch` comment"),
    }
}

fn scalar_name<'a>(cx: &Context<'a>, input: Input) -> Option<&'a str> {
    match input {
        Input::External(name) => Some(cx.text(name)),
        Input::Argument(position) => {
            let parameter =
                cx.model.locals.raw.get(usize::from(position)).filter(|it| it.ty.is_integer())?;
            Some(cx.text(parameter.name.symbol))
        }
    }
}

/// Completes "it is safe only if".
pub(crate) fn condition(cx: &Context<'_>, condition: Condition) -> String {
    match condition {
        Condition::FlatGroups(1) => "groups have one row".to_owned(),
        Condition::FlatGroups(dimension) => {
            format!("groups have a size of 1 in dimension {dimension}")
        }
        Condition::SmallGroups(_, size) => {
            format!("groups are small enough, as with {size} work-items")
        }
        Condition::OneGroup(dimension) => format!("there is one group in dimension {dimension}"),
        Condition::OneWorkItem(dimension) => {
            format!("the global size is 1 in dimension {dimension}")
        }
        Condition::SquareRange => "the global size is the same in all dimensions".to_owned(),
        Condition::DistinctIndices => "no index repeats".to_owned(),
        Condition::OneSubGroup => "each group is a single sub-group".to_owned(),
        Condition::ExactRange(dimension) => {
            format!("no global id of dimension {dimension} fails its check")
        }
        Condition::Apart(input) => match scalar_name(cx, input) {
            Some(name) => format!("`{name}` keeps the two apart"),
            None => "the arguments keep the two apart".to_owned(),
        },
    }
}

/// The comment that states a condition, if one can without further numbers.
fn stating(cx: &Context<'_>, condition: Condition, dimensions: usize) -> Option<Suggestion> {
    let (key, dimension, size) = match condition {
        Condition::FlatGroups(dimension) => ("local", dimension, 1),
        Condition::SmallGroups(dimension, size) => ("local", dimension, size.into()),
        Condition::OneWorkItem(dimension) => ("global", dimension, 1),
        _ => return None,
    };
    let sizes = Vec::from_iter((0..dimensions).map(|it| (it == dimension).then_some(size)));
    let comment = format!("// cllint: launch {key} = {}", list_of_sizes(&sizes));
    let first = cx.item.range.first;
    let text = format!("{comment}{}", line_break_before(cx, cx.preprocessed.span(first.into()))?);
    Some(
        Suggestion::new(Safety::Unsafe, format!("state the launch: `{comment}`"))
            .insert_before(first, text),
    )
}

/// The line break and the indentation in front of some text, if it starts its line.
pub(crate) fn line_break_before(cx: &Context<'_>, span: Span) -> Option<String> {
    let text = cx.preprocessed.file(span.file).text();
    let before = text[..span.start as usize].trim_end_matches([' ', '\t']);
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    (before.is_empty() || before.ends_with('\n'))
        .then(|| format!("{line_break}{}", &text[before.len()..span.start as usize]))
}
