//! Indexes the text files in `src/builtins/data`, so that a run of cllint has nothing to prepare.
//!
//! A line is one of:
//!
//! - `section ANCHOR [REQUIREMENT]`: holds for the entries below it. An anchor with a `/` is the
//!   path of a vendor's extension. `requirement.rs` explains the brackets.
//! - `function NAMES: TEXT`, or `special NAMES: TEXT` if the type checker knows its signatures.
//! - `  RESULT (PARAMETERS) for DOMAIN [REQUIREMENT]`, indented: a form of the functions in the run
//!   of lines above it. `family.rs` explains it.
//! - `type NAMES: TEXT`
//! - `about TEXT`: describes the constants and macros below it.
//! - `constant NAME VALUE [REQUIREMENT]`
//! - `macro NAME REPLACEMENT [REQUIREMENT]`, with no replacement if that depends on the build.
//!   An empty one is written `/**/`.
//!
//! `NAMES` are patterns, apart by spaces, such as `convert_{int,uint}{,2,4}{,_sat}`. Braces offer a
//! choice. A number is the width `n`, which is 1 where the choice is left empty. A type's name, or
//! the type after the `=` in `read_image{f=float}`, is the element of the type `named`.

#[path = "src/builtins/hash.rs"]
mod hash;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::{env, fs};

use hash::{BUCKETS, hash};

const DATA: &str = "src/builtins/data";

const ELEMENTS: [&str; 11] =
    ["Char", "UChar", "Short", "UShort", "Int", "UInt", "Long", "ULong", "Half", "Float", "Double"];

#[derive(Default)]
struct Catalog {
    /// All text. The tables hold offsets, since pointers would have to be relocated at start-up.
    text: String,
    known_text: HashMap<String, String>,
    /// Each entry's fields but for its forms, and those.
    entries: Vec<(String, Range<usize>)>,
    forms: Vec<String>,
    names: Vec<(Name, usize)>,
}

#[derive(Clone, Default)]
struct Name {
    spelling: String,
    width: Option<u8>,
    element: Option<&'static str>,
}

/// What earlier lines of a file say about the next.
#[derive(Default)]
struct Surroundings<'a> {
    anchor: &'a str,
    requirement: &'a str,
    about: &'a str,
    /// The run of entries that the next form belongs to, unless another entry comes first.
    first_of_run: usize,
    follows_function: bool,
}

fn main() {
    println!("cargo::rerun-if-changed={DATA}");
    let files = fs::read_dir(DATA).expect("the data's folder").map(|it| it.unwrap().path());
    let mut files = Vec::from_iter(files.filter(|path| path.extension() == Some("txt".as_ref())));
    files.sort();
    let mut catalog = Catalog::default();
    for path in files {
        let text = fs::read_to_string(&path).expect("a data file");
        let mut surroundings = Surroundings::default();
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.is_empty()) {
            let read = catalog.read(line, &mut surroundings);
            assert!(read.is_some(), "{}:{number}: malformed line", path.display());
        }
    }
    let output = Path::new(&env::var_os("OUT_DIR").unwrap()).join("catalog.rs");
    fs::write(output, catalog.into_source()).expect("the output folder is writable");
}

impl Catalog {
    fn read<'a>(&mut self, line: &'a str, around: &mut Surroundings<'a>) -> Option<()> {
        let (keyword, rest) = line.split_once(' ')?;
        let (rest, requirement) = match rest.strip_suffix(']') {
            Some(bracketed) => bracketed.rsplit_once(" [")?,
            None => (rest, ""),
        };
        let all_required = format!("{} {requirement}", around.requirement);
        let is_function = matches!(keyword, "function" | "special");
        if !std::mem::replace(&mut around.follows_function, is_function) && is_function {
            around.first_of_run = self.entries.len();
        }
        match keyword {
            "section" => (around.anchor, around.requirement) = (rest, requirement),
            "about" => around.about = rest,
            "" => self.add_form(rest.trim_start(), &all_required, around.first_of_run)?,
            "function" | "special" | "type" => {
                let (names, description) = rest.split_once(": ")?;
                self.add_entry(keyword, names, [description, around.anchor, &all_required, ""]);
            }
            "constant" | "macro" => {
                let (name, text) = rest.split_at(rest.find([' ', '(']).unwrap_or(rest.len()));
                self.add_entry(keyword, name, [around.about, around.anchor, &all_required, text]);
            }
            _ => return None,
        }
        Some(())
    }

    fn add_entry(&mut self, keyword: &str, patterns: &str, texts: [&str; 4]) {
        let kind = keyword[..1].to_uppercase() + &keyword[1..];
        let [description, anchor, requirement, definition] = texts.map(|text| self.store(text));
        let names = patterns.split(' ').flat_map(|pattern| expand(Name::default(), pattern));
        self.names.extend(names.map(|name| (name, self.entries.len())));
        let fields = format!(
            "kind: EntryKind::{kind}, description: {description}, anchor: {anchor}, \
             requirement: {requirement}, definition: {definition}"
        );
        self.entries.push((fields, self.forms.len()..self.forms.len()));
    }

    fn add_form(&mut self, line: &str, requirement: &str, first_entry: usize) -> Option<()> {
        let (result, rest) = line.split_once('(')?;
        let (parameters, domain) = rest.split_once(')')?;
        let variants: usize = line.split(' ').map(|word| word.split('|').count()).product();
        let [result, parameters, domain, requirement] =
            [result, parameters, domain.trim_start_matches(" for "), requirement]
                .map(|text| self.store(text));
        self.forms.push(format!(
            "Form {{ result: {result}, parameters: {parameters}, domain: {domain}, \
             requirement: {requirement}, variants: {variants} }}"
        ));
        for (_, forms) in &mut self.entries[first_entry..] {
            forms.end = self.forms.len();
        }
        Some(())
    }

    /// The expression for a piece of text.
    fn store(&mut self, text: &str) -> String {
        let stored = self.known_text.entry(text.to_owned()).or_insert_with(|| {
            self.text += text;
            format!("Text({}, {})", self.text.len() - text.len(), self.text.len())
        });
        stored.clone()
    }

    fn into_source(mut self) -> String {
        let mut names = std::mem::take(&mut self.names);
        names.sort_by_cached_key(|(name, _)| (hash(&name.spelling), name.spelling.clone()));
        let hashes = Vec::from_iter(names.iter().map(|(name, _)| hash(&name.spelling)));
        let start = |bucket| hashes.partition_point(|it| it.0 < bucket).to_string();
        let starts = Vec::from_iter((0..=BUCKETS).map(start));
        let tags = Vec::from_iter(hashes.iter().map(|it| it.1.to_string()));
        let names = Vec::from_iter(names.into_iter().map(|(name, entry)| {
            let (text, width) = (self.store(&name.spelling), name.width);
            let element = name.element.map_or("None".into(), |it| format!("Some(Scalar::{it})"));
            let bindings = format!("Bindings {{ width: {width:?}, element: {element} }}");
            format!("Name {{ text: {text}, entry: {entry}, bindings: {bindings} }}")
        }));
        let entries = Vec::from_iter(
            self.entries
                .iter()
                .map(|(fields, forms)| format!("Entry {{ {fields}, forms: {forms:?} }}")),
        );
        let table = |name: &str, ty: &str, rows: &[String]| {
            format!("static {name}: [{ty}; {}] = [\n{}\n];\n", rows.len(), rows.join(",\n"))
        };
        format!("static TEXT: &str = {:?};\n", self.text)
            + &table("STARTS", "u16", &starts)
            + &table("TAGS", "u8", &tags)
            + &table("NAMES", "Name", &names)
            + &table("ENTRIES", "Entry", &entries)
            + &table("FORMS", "Form", &self.forms)
    }
}

/// Every name that starts as `start` and goes on as the pattern says.
fn expand(mut start: Name, pattern: &str) -> Vec<Name> {
    let (head, tail) = pattern.split_once('{').unwrap_or((pattern, ""));
    start.spelling += head;
    let Some((choices, rest)) = tail.split_once('}') else { return vec![start] };
    let is_width = choices.ends_with(|last: char| last.is_ascii_digit());
    let chosen = choices.split(',').map(|choice| {
        let (spelling, meaning) = choice.split_once('=').unwrap_or((choice, choice));
        let element = ELEMENTS.into_iter().find(|element| element.to_lowercase() == meaning);
        Name {
            spelling: start.spelling.clone() + spelling,
            width: is_width.then(|| meaning.parse().unwrap_or(1)).or(start.width),
            element: element.or(start.element),
        }
    });
    chosen.flat_map(|name| expand(name, rest)).collect()
}
