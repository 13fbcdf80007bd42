//! What the analysis knows of each kernel, in a few words to show above it.

use std::ops::Range;

use cllint_base::launch::{Launches, Origin};
use cllint_front::interface::{KernelInterface, ParameterKind};
use cllint_rules::coverage::{KernelCoverage, Races};
use cllint_rules::describe_launches;
use cllint_rules::session::Report;

use crate::View;

#[derive(Clone, Debug)]
pub struct Lens {
    /// The kernel's name.
    pub range: Range<u32>,
    pub title: String,
    /// Sentences, for a click.
    pub details: String,
}

impl View<'_> {
    /// The launches and the `local` memory of each kernel in this file. The arguments are those of
    /// the view's program.
    #[doc(hidden)]
    pub fn lenses(&self, launches: &Launches, report: &Report) -> Vec<Lens> {
        let mut lenses = Vec::new();
        let own = report
            .interfaces
            .iter()
            .filter(|it| it.location.file.identity() == self.file().identity());
        let own = rustc_hash::FxHashMap::from_iter(own.map(|kernel| (&*kernel.name, kernel)));
        for cx in self.unit.contexts() {
            let name = cx.function().filter(|it| it.1.is_kernel && cx.body().is_some());
            let Some(kernel) = name.and_then(|(decl, _)| own.get(cx.text(decl.name.symbol))) else {
                continue;
            };
            let texts = [launches_in_words(describe_launches(&cx, launches)), local_memory(kernel)];
            let range = &kernel.location.range;
            lenses.extend(texts.map(|(title, details)| Lens {
                range: range.clone(),
                title,
                details,
            }));
        }
        lenses
    }
}

impl Lens {
    /// Whether the kernel is race-free, in all of its builds.
    pub fn of_races(kernel: &KernelCoverage) -> Self {
        let gap = kernel.gaps.first().map(ToString::to_string);
        let reason = kernel.race_reason().map(str::to_owned).or(gap);
        let (title, details) = match kernel.races() {
            Races::Free => ("race-free", reason),
            Races::Unknown => ("races unknown", reason),
            Races::Found => ("race or divergent barrier found", None),
        };
        let details = details.unwrap_or("see the kernel's findings".to_owned());
        let name = kernel.name.as_deref().unwrap_or("?");
        let details = format!("`{name}`, {title}: {details}.");
        Self { range: kernel.location.range.clone(), title: title.to_owned(), details }
    }
}

fn launches_in_words(launches: Vec<(Origin, Vec<String>)>) -> (String, String) {
    let source = |origin: &Origin| match origin {
        Origin::Stated => "stated".to_owned(),
        Origin::Recorded => "recorded".to_owned(),
        Origin::Host(call) => {
            let name = call.file.path().file_name().unwrap_or_default().display();
            format!("from {name}:{}", call.start().line)
        }
    };
    let described = |(origin, facts): &(Origin, Vec<String>)| match &facts[..] {
        [] => format!("launch of any size ({})", source(origin)),
        facts => format!("launch {} ({})", facts.join(", "), source(origin)),
    };
    let details = Vec::from_iter(launches.iter().map(described)).join("; ");
    let title = match launches.len() {
        0 => {
            let advice = "No launch is known. State one above the kernel, as in \
                `// cllint: launch local = [64]`, or run `cllint record`.";
            return ("no known launch".to_owned(), advice.to_owned());
        }
        1 => details.clone(),
        count => {
            let mut sources = Vec::from_iter(launches.iter().map(|(origin, _)| source(origin)));
            sources.dedup();
            format!("{count} launches ({})", sources.join(", "))
        }
    };
    (title, format!("It is checked under: {details}."))
}

fn local_memory(kernel: &KernelInterface) -> (String, String) {
    let passed = kernel.parameters.iter().filter(|it| it.kind == ParameterKind::Local);
    let mut parts =
        Vec::from_iter(passed.map(|it| format!("`{}`", it.name.as_deref().unwrap_or("?"))));
    match kernel.local_bytes {
        Some(0) => {}
        Some(bytes) => {
            parts.insert(0, format!("{bytes} byte{}", if bytes == 1 { "" } else { "s" }))
        }
        None => parts.insert(0, "an unknown amount".to_owned()),
    }
    let title = match &parts[..] {
        [] => "no local memory".to_owned(),
        parts => format!("local memory: {}", parts.join(" + ")),
    };
    let details = "The bytes are those of the kernel's own `local` variables, for each group. \
        The host gives the size of a `local` parameter.";
    (title, details.to_owned())
}
