//! Finds the project's files and strings in the text that a host gave its driver.
//!
//! Hosts join files, wrap them in literals, and strip their comments, blanks and `#include` lines.
//! So tokens are compared, not bytes. A string with holes matches if the pieces between its holes
//! come in order.

use std::ops::Range;

use cllint_base::source::SourceFile;
use rustc_hash::{FxHashMap, FxHashSet};

use super::format::{Part, Record};
use super::sample::MOST_PARTS;
use super::tokens::{Tokens, are_among, first_kernel, is_balanced};
use crate::kernel::Kernel;

/// The fewest tokens of a file that count as a match: `#define N 16` and the end of its line.
const ANCHOR: usize = 5;

/// Bounds the tokens that are compared for one program, which repetitive text would make quadratic.
const MOST_STEPS: usize = 50_000_000;

/// The files and strings that a program may be made of. Of equal ones, the first added wins.
pub struct Catalog {
    /// The tokens of all the programs.
    vocabulary: FxHashSet<u64>,
    files: FxHashMap<[u64; ANCHOR], Vec<(Vec<u64>, Part)>>,
    strings: Vec<Template>,
}

struct Template {
    /// The pieces around the holes: one more than there are holes.
    pieces: Vec<Vec<u64>>,
    part: Part,
}

/// A range of the program's tokens.
type Match = (Range<usize>, Part);

impl Catalog {
    /// For the programs with these texts.
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let vocabulary = texts.flat_map(|text| Tokens::of(text, true).hashes).collect();
        Self { vocabulary, files: FxHashMap::default(), strings: Vec::new() }
    }

    pub fn add_file(&mut self, path: &str, file: &SourceFile) {
        if !are_among(file.code(), &self.vocabulary) || !is_balanced(file.code()) {
            return;
        }
        let whole = Tokens::of(file.code(), true).hashes;
        let stripped = Tokens::of(file.code(), false).hashes;
        let stripped = Some(stripped).filter(|it| it.len() < whole.len());
        let stripped = stripped.map(|it| (it, Part::FileWithoutIncludes(path.to_owned())));
        for (hashes, part) in [(whole, Part::File(path.to_owned()))].into_iter().chain(stripped) {
            if let Some(&anchor) = hashes.first_chunk() {
                self.files.entry(anchor).or_default().push((hashes, part));
            }
        }
    }

    /// Takes all the kernel strings of one host file.
    pub fn add_strings(&mut self, path: &str, strings: &[Kernel]) {
        for (string, (kernel, namesakes)) in strings.iter().zip(names(strings)) {
            let tokens = Tokens::of(string.source.text(), true);
            let mut pieces = vec![Vec::new()];
            for (&hash, range) in tokens.hashes.iter().zip(&tokens.ranges) {
                if !range.is_empty()
                    && string.holes.iter().any(|it| it.start as usize == range.start)
                {
                    pieces.push(Vec::new());
                } else if let Some(piece) = pieces.last_mut() {
                    piece.push(hash);
                }
            }
            let holes = live_holes(string).map(|hole| (spelling(string, hole), String::new()));
            let part =
                Part::String { file: path.to_owned(), kernel, namesakes, holes: holes.collect() };
            if pieces.iter().any(|piece| piece.len() >= ANCHOR) && is_balanced(string.source.text())
            {
                self.strings.push(Template { pieces, part });
            }
        }
    }

    /// The parts of `text`. What matches nothing is stored in `record`, after `portable`.
    pub fn split(
        &self,
        text: &str,
        record: &mut Record,
        portable: &dyn Fn(&str) -> String,
    ) -> Vec<Part> {
        let tokens = Tokens::of(text, true);
        let mut steps = MOST_STEPS;
        let mut matches = self.files_in(&tokens, &mut steps);
        // A string that holds a file's text and more is the truer source.
        let string = self.strings.iter().filter_map(|it| it.find(&tokens, text, &mut steps));
        let string = string.filter(|(_, (range, _))| is_balanced(tokens.text(range.clone(), text)));
        if let Some((_, (range, part))) = string.min_by_key(|(fixed, _)| std::cmp::Reverse(*fixed))
        {
            let overlaps = |it: &Match| it.0.start < range.end && range.start < it.0.end;
            let in_files = matches.iter().filter(|it| overlaps(it)).map(|it| it.0.len());
            if 2 * in_files.sum::<usize>() < range.len() {
                matches.retain(|it| !overlaps(it));
                matches.push((range, with_holes(part, portable)));
                matches.sort_by_key(|it| it.0.start);
            }
        }
        // Text may lie before and after each match.
        if matches.is_empty() || 2 * matches.len() >= MOST_PARTS {
            // Whole, so that its lines have the numbers that the driver's log gives.
            return vec![Part::Text(record.store(&portable(text)))];
        }
        let (mut parts, mut next) = (Vec::new(), 0);
        let end = tokens.hashes.len();
        for (range, part) in
            matches.into_iter().map(|it| (it.0, Some(it.1))).chain([(end..end, None)])
        {
            if next < range.start {
                parts.push(Part::Text(
                    record.store(&portable(tokens.text(next..range.start, text))),
                ));
            }
            parts.extend(part);
            next = range.end;
        }
        parts
    }

    /// From the left, and the longest at each place.
    fn files_in(&self, tokens: &Tokens, steps: &mut usize) -> Vec<Match> {
        let (mut matches, mut at) = (Vec::new(), 0);
        while let Some(anchor) = tokens.hashes[at..].first_chunk() {
            let candidates = self.files.get(anchor).filter(|_| tokens.may_begin[at]);
            let candidates = candidates.into_iter().flatten().rev();
            let fitting = candidates.filter(|it| starts_with(&tokens.hashes[at..], &it.0, steps));
            match fitting.max_by_key(|(hashes, part)| (hashes.len(), matches!(part, Part::File(_))))
            {
                Some((hashes, part)) => {
                    matches.push((at..at + hashes.len(), part.clone()));
                    at += hashes.len();
                }
                None => at += 1,
            }
        }
        matches
    }
}

impl Template {
    /// Also gives the number of tokens that the string itself spells.
    fn find(&self, tokens: &Tokens, text: &str, steps: &mut usize) -> Option<(usize, Match)> {
        let hashes = &tokens.hashes;
        let mut places = Vec::new();
        let mut next = 0;
        for piece in &self.pieces {
            let start =
                (next..=hashes.len()).find(|&at| starts_with(&hashes[at..], piece, steps))?;
            next = start + piece.len();
            places.push(start..next);
        }
        // Each piece goes as near to the longest as it can, so that the holes take no more than
        // they must. What fills a hole at either end counts as text beside the string.
        let longest = (0..places.len()).max_by_key(|&index| places[index].len())?;
        for index in (0..longest).rev() {
            let (piece, latest) = (&self.pieces[index], places[index + 1].start);
            let mut starts = (0..=latest - piece.len()).rev();
            let start = starts.find(|&at| starts_with(&hashes[at..], piece, steps))?;
            places[index] = start..start + piece.len();
        }
        let range = places[0].start..next;
        let is_boundary = |at: usize| tokens.may_begin.get(at).is_none_or(|&may| may);
        if !is_boundary(range.start) || !is_boundary(range.end) {
            return None;
        }
        let mut part = self.part.clone();
        if let Part::String { holes, .. } = &mut part {
            for ((_, filling), around) in holes.iter_mut().zip(places.windows(2)) {
                let inside = around[0].end..around[1].start;
                *filling = tokens.filling(inside, text);
            }
        }
        Some((self.pieces.iter().map(Vec::len).sum(), (range, part)))
    }
}

fn with_holes(mut part: Part, change: &dyn Fn(&str) -> String) -> Part {
    if let Part::String { holes, .. } = &mut part {
        holes.iter_mut().for_each(|(_, filling)| *filling = change(filling));
    }
    part
}

fn starts_with(hashes: &[u64], piece: &[u64], steps: &mut usize) -> bool {
    let same = hashes.iter().zip(piece).take(*steps).take_while(|(a, b)| a == b).count();
    *steps -= same;
    same == piece.len()
}

/// What tells each string from the others in its file, and outlasts most edits.
pub fn names(strings: &[Kernel]) -> Vec<(String, usize)> {
    let mut names: Vec<(String, usize)> = Vec::new();
    for string in strings {
        let mut name = first_kernel(string.source.text()).unwrap_or_default().to_owned();
        string.name_holes(&mut name);
        let namesakes = names.iter().filter(|(other, _)| *other == name).count();
        names.push((name, namesakes));
    }
    names
}

/// The holes that are not in a comment or a literal.
fn live_holes(string: &Kernel) -> impl Iterator<Item = &Range<u32>> {
    let ranges = Tokens::of(string.source.text(), true).ranges;
    string.holes.iter().filter(move |hole| {
        let at = ranges.partition_point(|range| range.end <= hole.start as usize);
        ranges.get(at).is_some_and(|range| range.start == hole.start as usize)
    })
}

fn spelling(string: &Kernel, hole: &Range<u32>) -> String {
    string.to_host(hole.clone()).text().to_owned()
}

/// The string that a part names, with its holes filled. There is none if an edit has removed it,
/// or has changed its holes.
pub fn filled_string(part: &Part, strings: &[Kernel]) -> Option<Kernel> {
    let Part::String { kernel, namesakes, holes, .. } = part else { return None };
    let index = names(strings).iter().position(|it| it.0 == *kernel && it.1 == *namesakes)?;
    let string = &strings[index];
    let live = Vec::from_iter(live_holes(string));
    let spelled = || live.iter().map(|hole| spelling(string, hole));
    let fillings: Vec<&String> = if spelled().eq(holes.iter().map(|it| it.0.clone())) {
        holes.iter().map(|it| &it.1).collect()
    } else if holes.iter().any(|it| it.1.is_empty()) {
        // Of two holes side by side, one was given the text of both.
        return None;
    } else {
        // A placeholder was moved, or is used once more. It counts if it always had one value.
        let value = |name: String| {
            let mut values = holes.iter().filter(|it| it.0 == name).map(|it| &it.1);
            let first = values.next()?;
            values.all(|other| other == first).then_some(first)
        };
        spelled().map(value).collect::<Option<_>>()?
    };
    let fillings = live.iter().zip(fillings).map(|(hole, text)| (hole.start, &**text));
    Some(string.filled(&fillings.collect()))
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::sync::Arc;

    use super::*;
    use crate::HostStrings;
    use crate::languages::Language;

    const FILL: &str = "// Fills.\nkernel void fill(global int *v) {\n    v[0] = N; /* all */\n}\n";

    fn strings(python: &str) -> Vec<Kernel> {
        let file = Arc::new(SourceFile::new("host.py", python));
        HostStrings::read(&file, Language::of(Path::new("host.py"))).unwrap().kernels
    }

    fn split(files: &[(&str, &str)], python: &str, text: &str) -> (Vec<String>, Vec<Part>) {
        let (mut catalog, mut record) = (Catalog::new([text].into_iter()), Record::default());
        files.iter().for_each(|(path, text)| catalog.add_file(path, &SourceFile::new(path, *text)));
        catalog.add_strings("host.py", &strings(python));
        let parts = catalog.split(text, &mut record, &str::to_owned);
        let shown = parts.iter().map(|part| match part {
            Part::Text(id) => record.text(id),
            Part::FileWithoutIncludes(path) => format!("<{path} stripped>"),
            other => format!("<{}>", other.file().unwrap()),
        });
        (shown.collect(), parts)
    }

    #[test]
    fn a_program_of_too_many_parts_is_stored_whole() {
        let joined = |count| format!("int a;\n{FILL}").repeat(count) + "int z;";
        let parts = |count| split(&[("fill.cl", FILL)], "", &joined(count)).1.len();
        assert_eq!([parts(MOST_PARTS / 2 - 1), parts(MOST_PARTS / 2)], [MOST_PARTS - 1, 1]);
    }

    #[test]
    fn finds_joined_wrapped_and_stripped_files() {
        let files = [
            ("fill.cl", FILL),
            ("copy-of-fill.cl", FILL),
            ("wrapped.opencl", "R\"(\n#define TWICE(x) (2 * x)\nint one() { return 1; }\n)\""),
            ("main.cl", "#include \"editor.h\"\nint two() { return 2; }"),
            ("prefix.cl", "kernel void fill(global int *v)"),
        ];
        let text = "#define N 4\n#define TWICE(x) (2*x)\nint one(){return 1;}\n#if A\n\
                    kernel void fill(global int*v){v[0]=N;}\n#endif\n int two() { return 2; }\n";
        let expected = [
            "#define N 4",
            "<wrapped.opencl>",
            "#if A",
            "<fill.cl>",
            "#endif",
            "<main.cl stripped>",
        ];
        assert_eq!(split(&files, "", text).0, expected);
    }

    #[test]
    fn changed_text_matches_nothing() {
        let files = [("fill.cl", FILL), ("n.h", "#define N 4\n")];
        // With its line breaks lost, the directive takes in the kernel.
        let joined = "#define N 4 kernel void fill(global int *v) { v[0] = N; }";
        for text in [&FILL.replace("= N", "= 4"), joined] {
            assert_eq!(split(&files, "", text).0, [text]);
        }
    }

    #[test]
    fn a_string_is_filled_again_after_an_edit() {
        let python = |body: &str| {
            format!(
                "src = f'''\n#define N {{n}}\n// {{n}} wide\nkernel void k(global {{ty}} *v) {{{{ {body} }}}}'''"
            )
        };
        let text = "typedef int a;\n#define N (1 + 2)\nkernel void k(global unsigned int *v) { v[0] = N; }";
        let (shown, parts) = split(&[], &python("v[0] = N;"), text);
        assert_eq!(shown, ["typedef int a;", "<host.py>"]);
        let filled = |body| filled_string(&parts[1], &strings(&python(body)));
        let edited = filled("v[1] = ({ty})N;").unwrap();
        let words = Vec::from_iter(edited.source.text().split_whitespace()).join(" ");
        assert!(words.starts_with("#define N (1 + 2) //"), "{words}");
        assert!(
            words.ends_with("k(global unsigned int *v) { v[1] = (unsigned int )N; }"),
            "{words}"
        );
        let at = edited.source.text().find("v[1]").unwrap() as u32;
        assert_eq!(edited.to_host(at..at + 4).text(), "v[1]");
        assert!(filled("v[0] = {other};").is_none());
    }
}
