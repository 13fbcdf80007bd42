//! Decides which of a file's strings are kernels, and how much of their program is in sight.

use std::cmp::Reverse;

use cllint_base::finding::Location;
use cllint_base::options::OptionError;
use cllint_base::source::Wrapper;
use cllint_base::target::Version;
use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use crate::evaluate::Evaluator;
use crate::host_index::{Creation, HostIndex, Root};
use crate::kernel::{Extent, Kernel};
use crate::languages::{Language, StringForm, c, spelling};
use crate::limits::{CHARACTERS, HOLES, KERNELS};
use crate::literal::{self, Dialect};
use crate::options::{HostOptions, version_mentioned};
use crate::text::{Quoting, Text};
use crate::{HostStrings, Skipped, heads, recognize, template};

struct Candidate {
    text: Text,
    extent: Extent,
    options: Result<HostOptions, OptionError>,
    /// The nodes that its text came from.
    nodes: Vec<usize>,
}

struct Search<'a, 't> {
    host_index: &'a HostIndex<'t>,
    /// By a root's node, the options in the comment that marks it.
    markers: FxHashMap<usize, String>,
    budget: usize,
}

pub fn strings(host: &mut HostStrings, language: Language) {
    let file = host.file.clone();
    let Some(tree) = language.grammar.parse(file.text()) else {
        // A `.c` or `.h` file that is not the host's C may yet be OpenCL C.
        if !language.may_be_opencl {
            host.skip("the file is too large or too broken to parse".to_owned());
        }
        return;
    };
    let host_index = HostIndex::of(&tree, file.text(), language.grammar);
    let mut search =
        Search { host_index: &host_index, markers: markers(&host_index), budget: CHARACTERS };
    let built = Vec::from_iter(host_index.creations.iter().filter_map(|it| search.built(it)));
    let mut taken = FxHashSet::from_iter(built.iter().flat_map(|it| it.nodes.iter().copied()));
    let roots = host_index.roots.iter().filter(|root| !taken.contains(&root.node.id()));
    let mut loose = Vec::from_iter(roots.flat_map(|&root| search.loose(root)));
    // A template is checked where it is filled in, and not by itself too.
    loose.sort_by_key(|candidate| Reverse(candidate.nodes.len()));
    loose.retain(|candidate| {
        let is_new = !taken.contains(&candidate.nodes[0]);
        taken.extend(&candidate.nodes);
        is_new
    });
    if search.budget == 0 {
        return skip_as_too_long(host);
    }
    let version = version_mentioned(file.text());
    let units = built.iter().chain(&loose).flat_map(|candidate| &candidate.text.units);
    let claimed = units.map(|unit| unit.host.start);
    for head in heads::unclaimed(file.text(), &tree, language.grammar, claimed) {
        // With its opening brace, so that the head can be read again from this range.
        let brace = file.text()[head.start..].find('{').map_or(0, |length| length + 1);
        let range = head.start as u32..(head.start + brace) as u32;
        let reason = "the pieces of its text could not be put together".to_owned();
        host.skipped.push(Skipped { location: Location { file: file.clone(), range }, reason });
    }
    let mut candidates = built.into_iter().chain(loose);
    candidates.by_ref().take(KERNELS).for_each(|candidate| candidate.add_to(host, version));
    if candidates.next().is_some() {
        host.skip(format!("only {KERNELS} kernel strings of one file are checked"));
    }
    host.kernels.sort_by_key(|kernel| kernel.location().range.start);
}

fn skip_as_too_long(host: &mut HostStrings) {
    host.skip(format!("the file's strings exceed the limit of {CHARACTERS} characters"));
}

/// Reads a file that holds nothing but literals for a host to include.
pub fn wrapped(host: &mut HostStrings, wrapper: &Wrapper) {
    let file = host.file.clone();
    let source = file.text();
    if source.len() > CHARACTERS {
        return skip_as_too_long(host);
    }
    let extent = if wrapper.strings().count() == 1 { Extent::Unknown } else { Extent::Part };
    for pieces in wrapper.strings().take(KERNELS) {
        let mut text = Text::default();
        for piece in pieces {
            let spelled = &source[piece.clone()];
            text.append(if spelled.starts_with(['\n', '\r']) {
                literal::read(source, piece, Quoting::default(), Dialect::C)
            } else if spelled.ends_with('"') {
                c::string(source, piece).unwrap_or_default()
            } else {
                Text::hole(piece)
            });
        }
        let options = Ok(HostOptions::unknown());
        Candidate { text, extent, options, nodes: Vec::new() }.add_to(host, None);
    }
    if wrapper.strings().count() > KERNELS {
        host.skip(format!("only {KERNELS} kernel strings of one file are checked"));
    }
}

impl<'t> Search<'_, 't> {
    /// The text that is handed to a known call.
    fn built(&mut self, creation: &Creation<'t>) -> Option<Candidate> {
        let mut evaluator = Evaluator::new(self.host_index, &mut self.budget);
        let text = evaluator.joined(&creation.sources, "\n");
        let nodes = std::mem::take(&mut evaluator.visited);
        let sources = self.host_index.options_of(creation);
        let mut options = HostOptions { is_open: sources.is_none(), ..HostOptions::default() };
        let read = match sources {
            Some(sources) => options.add_sources(sources, &mut evaluator, self.host_index.source),
            None => Ok(()),
        };
        let options = read.and_then(|()| self.with_markers(options, &nodes, &text));
        let extent = if sources.is_some() { Extent::Whole } else { Extent::Unknown };
        text.has_words().then_some(Candidate { text, extent, options, nodes })
    }

    /// The kernels in an expression that reaches no known call.
    fn loose(&mut self, root: Root<'t>) -> Vec<Candidate> {
        let items =
            self.items_within(root.node).into_iter().map(|node| Root { node, is_alone: false });
        let mut apart = Vec::from_iter(items.filter_map(|item| self.candidate(item)));
        // A list holds either programs and other things, or the lines of one program.
        apart.retain(|item| recognize::is_balanced(&item.text.outline()));
        if apart.is_empty() || self.markers.contains_key(&root.node.id()) {
            return Vec::from_iter(self.candidate(root));
        }
        apart
    }

    /// The items of a list and of the lists in it, other than variables.
    fn items_within(&self, root: Node<'t>) -> Vec<Node<'t>> {
        let (mut items, mut pending) = (Vec::new(), vec![(root, false)]);
        while let Some((node, is_item)) = pending.pop() {
            match self.host_index.grammar.shape(node, self.host_index.source) {
                Some(StringForm::List(inner)) => {
                    pending.extend(inner.into_iter().map(|it| (it, true)))
                }
                Some(StringForm::Same(inner)) => pending.push((inner, is_item)),
                None | Some(StringForm::Name) => {}
                Some(_) => items.extend(is_item.then_some(node)),
            }
        }
        items
    }

    fn candidate(&mut self, root: Root<'t>) -> Option<Candidate> {
        let has_marker = self.markers.contains_key(&root.node.id());
        let mut evaluator = Evaluator::new(self.host_index, &mut self.budget);
        (evaluator.follows_terms, evaluator.separator) = (has_marker, "\n");
        let text = evaluator.text(root.node);
        let (nodes, outline) = (evaluator.visited, text.outline());
        let is_marked = has_marker
            || nodes.iter().any(|it| self.markers.contains_key(it))
            || marker_in(&outline).is_some();
        let is_kernel = text.has_words() && is_marked || defines_kernel(&text);
        let extent = match (root.is_alone, is_marked) {
            (true, true) => Extent::Whole,
            (true, false) | (false, true) => Extent::Unknown,
            (false, false) => Extent::Part,
        };
        let given = HostOptions { is_open: !is_marked, ..HostOptions::default() };
        is_kernel.then(|| Candidate {
            options: self.with_markers(given, &nodes, &text),
            text,
            extent,
            nodes,
        })
    }

    fn with_markers(
        &self,
        mut options: HostOptions,
        nodes: &[usize],
        text: &Text,
    ) -> Result<HostOptions, OptionError> {
        let outside = nodes.iter().filter_map(|node| self.markers.get(node).cloned());
        outside.chain(marker_in(&text.outline())).try_for_each(|words| options.add(&words))?;
        Ok(options)
    }
}

impl Candidate {
    fn add_to(mut self, host: &mut HostStrings, version: Option<Version>) {
        let is_final =
            self.extent == Extent::Whole && !self.nodes.is_empty() && !self.text.has_holes();
        let detected = if is_final { Ok(()) } else { template::detect(&mut self.text) };
        let is_partial = self.extent == Extent::Part || self.text.has_holes();
        let mut options = self.options.clone().unwrap_or_default();
        options.complete(host.file.path(), version);
        let kernel = Kernel::new(&host.file, &self.text, self.extent, options);
        let reason = match (detected, self.options) {
            (Err(reason), _) => reason.to_owned(),
            (_, Err(error)) => format!("its options cannot be used: {error}"),
            _ if kernel.holes.len() > HOLES => format!("it has more than {HOLES} holes"),
            _ if is_partial && !recognize::is_balanced(&self.text.outline()) => {
                "its braces are closed or opened elsewhere".to_owned()
            }
            _ => return host.kernels.push(kernel),
        };
        host.skipped.push(Skipped { location: kernel.whole(), reason });
    }
}

fn defines_kernel(text: &Text) -> bool {
    if !recognize::mentions_kernel(&text.outline()) {
        return false;
    }
    // A template's placeholders and control lines would pass for prose.
    let mut filled = text.clone();
    template::detect(&mut filled).is_err() || recognize::is_code(&filled.outline())
}

/// The options after `cllint: opencl`, if a comment in `text` says that.
fn marker_in(text: &[u8]) -> Option<String> {
    let marker = regex!(r"(?m)(?://|/\*|#)[ \t]*cllint:[ \t]*opencl\b(.*?)(?:\*/|$)");
    Some(String::from_utf8_lossy(&marker.captures(text)?[1]).into_owned())
}

/// A comment marks the string that starts on its line, or else the next that starts soon after.
fn markers(host_index: &HostIndex<'_>) -> FxHashMap<usize, String> {
    const MOST_LINES: usize = 3;
    let is_quoted =
        |root: &&Root<'_>| spelling(root.node, host_index.source).contains(['"', '\'', ';']);
    let marked = |comment: &Node<'_>| {
        let options = marker_in(spelling(*comment, host_index.source).as_bytes())?;
        let line = comment.start_position().row;
        let first = host_index.roots.partition_point(|it| it.node.start_position().row < line);
        let is_near = |root: &&Root<'_>| root.node.start_position().row <= line + MOST_LINES;
        let root = host_index.roots[first..].iter().take_while(is_near).find(is_quoted)?;
        Some((root.node.id(), options))
    };
    host_index.comments.iter().filter_map(marked).collect()
}
