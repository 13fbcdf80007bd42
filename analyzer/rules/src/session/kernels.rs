//! Lists a program's kernels, and says of each what was not checked.

use std::ops::Range;
use std::sync::OnceLock;

use cllint_base::finding::Location;
use cllint_base::source::{FileId, Span};
use cllint_base::symbol::Symbol;
use cllint_base::token::TokenId;
use cllint_front::unit::{Context, Unit};
use rustc_hash::FxHashMap;

use super::dependencies::{Unknowns, unknowns_of};
use super::heads::{Head, HeadFinder};
use super::races;
use crate::coverage::{Gap, KernelCoverage};
use crate::lint::Lints;

/// The kernels in the headers' inactive lines. The edit of a body leaves them as they are.
pub(super) type InHeaders = OnceLock<Vec<KernelCoverage>>;

struct Lister<'a> {
    unit: Unit<'a>,
    heads: HeadFinder<'a>,
    /// The first token that was not judged, and the place that caused it.
    stop: Option<(TokenId, Location)>,
    /// The lines that conditionals leave out, sorted.
    inactive: Vec<Span>,
    switches: FxHashMap<Span, Symbol>,
}

/// `stop` is the first token that was not judged, and the place that caused it.
pub(super) fn list(
    unit: Unit<'_>,
    lints: &Lints,
    in_headers: &InHeaders,
    stop: Option<(TokenId, Span)>,
) -> Vec<KernelCoverage> {
    let output = unit.preprocessed;
    let mut inactive = output.skipped.clone();
    inactive.sort_unstable();
    inactive.dedup();
    let lister = Lister {
        unit,
        heads: HeadFinder::new(unit.source),
        stop: stop.map(|(end, cause)| (end, output.location(cause))),
        inactive,
        switches: output.switched_off.iter().copied().collect(),
    };
    let mut kernels = lister.parsed(lints);
    kernels.extend(unit.contexts().flat_map(|cx| lister.misparsed(&cx)));
    if let Some((_, stop)) = &lister.stop {
        lister.add_unreached(&mut kernels, stop);
    }
    let left_out = |is_main: bool| {
        let spans = lister.inactive.iter().filter(|span| (span.file == FileId::MAIN) == is_main);
        Vec::from_iter(spans.flat_map(|&span| lister.left_out(span)))
    };
    kernels.extend(left_out(true));
    kernels.extend_from_slice(in_headers.get_or_init(|| left_out(false)));
    kernels
}

impl Lister<'_> {
    fn parsed(&self, lints: &Lints) -> Vec<KernelCoverage> {
        let output = self.unit.preprocessed;
        let ids = Vec::from_iter(self.unit.contexts().filter(is_kernel).map(|cx| cx.id));
        let mut kernels = Vec::new();
        for (&id, unknowns) in ids.iter().zip(unknowns_of(self.unit, &ids)) {
            let cx = self.unit.context(id);
            let Some((decl, _)) = cx.function() else { continue };
            let is_name =
                |&token: &TokenId| output.tokens[token.index()].symbol == decl.name.symbol;
            let name = cx.item.range.iter().find(is_name).unwrap_or(cx.item.range.first);
            let (name, whole) = (output.span(name.into()), output.span(cx.item.range));
            let text = Some(cx.text(decl.name.symbol).to_owned());
            let mut kernel =
                KernelCoverage::new(text, output.location(name), self.gaps(&cx, unknowns));
            if !self.is_past_stop(&cx) {
                (kernel.races, kernel.race_reason) = races::describe(&cx, lints.verdict(id));
            }
            if whole.file == name.file {
                kernel.extent = whole.start..whole.end;
                self.add_inactive_lines(&mut kernel, whole);
            }
            kernels.push(kernel);
        }
        kernels
    }

    /// The kernels that an error or an unknown macro keeps from being parsed as kernels.
    fn misparsed(&self, cx: &Context<'_>) -> Vec<KernelCoverage> {
        let unknowns = Unknowns::within(cx);
        if unknowns.is_empty() || is_kernel(cx) {
            return Vec::new();
        }
        let span = self.unit.preprocessed.span(cx.item.range);
        self.heads_in(span, &self.gaps(cx, unknowns))
    }

    /// After a limit there are no tokens at all, so the text is searched.
    fn add_unreached(&self, kernels: &mut Vec<KernelCoverage>, stop: &Location) {
        let (output, gaps) = (self.unit.preprocessed, [Gap::Stopped(stop.clone())]);
        let is_in_main = |kernel: &&KernelCoverage| {
            kernel.location.file.path() == output.file(FileId::MAIN).path()
        };
        let start = kernels.iter().filter(is_in_main).map(|kernel| kernel.extent.end).max();
        let end = output.file(FileId::MAIN).text().len() as u32;
        let rest = Span { file: FileId::MAIN, start: start.unwrap_or(0), end };
        kernels.extend(self.heads_in(rest, &gaps));
        if !kernels.iter().any(|kernel| matches!(kernel.gaps[..], [Gap::Stopped(_), ..])) {
            let start = stop.range.start;
            let location = Location { range: start..start, ..stop.clone() };
            kernels.push(KernelCoverage::new(None, location, gaps.to_vec()));
        }
    }

    fn left_out(&self, span: Span) -> Vec<KernelCoverage> {
        self.heads_in(span, &[Gap::Inactive { switch: self.switch(span) }])
    }

    fn heads_in(&self, span: Span, gaps: &[Gap]) -> Vec<KernelCoverage> {
        let file = self.unit.preprocessed.file(span.file);
        let kernel = |Head { start, name }| {
            let extent: Range<u32> = start..name.end.max(start + 1);
            let location = Location { file: file.clone(), range: name };
            let name = Some(location.text().to_owned()).filter(|name| !name.is_empty());
            KernelCoverage { extent, ..KernelCoverage::new(name, location, gaps.to_vec()) }
        };
        self.heads.find(file.code(), span.start..span.end).into_iter().map(kernel).collect()
    }

    fn gaps(&self, cx: &Context<'_>, unknowns: Unknowns) -> Vec<Gap> {
        let output = self.unit.preprocessed;
        if let Some((_, stop)) = self.stop.as_ref().filter(|_| self.is_past_stop(cx)) {
            return vec![Gap::Stopped(stop.clone())];
        }
        let mut gaps = Vec::new();
        if let Some(place) = unknowns.error {
            gaps.push(Gap::Error(output.location(output.place_span(place))));
        }
        if !unknowns.external.is_empty() {
            let names = unknowns.external.iter().map(|&name| cx.text(name).to_owned());
            let mut names = Vec::from_iter(names);
            names.sort();
            gaps.push(Gap::External(names));
        }
        gaps
    }

    fn add_inactive_lines(&self, kernel: &mut KernelCoverage, whole: Span) {
        let before = |offset| {
            self.inactive.partition_point(|span| (span.file, span.start) < (whole.file, offset))
        };
        for &span in &self.inactive[before(whole.start)..before(whole.end)] {
            kernel.inactive_lines.push(span.start..span.end);
            if let Some(switch) = self.switch(span) {
                let lines = self.unit.preprocessed.location(span);
                kernel.gaps.push(Gap::SwitchedOff { lines, switch });
            }
        }
    }

    fn switch(&self, span: Span) -> Option<String> {
        self.switches.get(&span).map(|&name| self.unit.text(name).to_owned())
    }

    fn is_past_stop(&self, cx: &Context<'_>) -> bool {
        self.stop.as_ref().is_some_and(|(end, _)| cx.item.range.last >= *end)
    }
}

fn is_kernel(cx: &Context<'_>) -> bool {
    cx.function().is_some_and(|(_, function)| function.is_kernel)
}
