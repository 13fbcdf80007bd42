//! A string as a source file of its own, and the way between its offsets and the host file's.

use std::ops::Range;
use std::sync::Arc;

use cllint_base::finding::{Edit, Finding, Fix, Location};
use cllint_base::severity::Safety;
use cllint_base::source::SourceFile;
use rustc_hash::FxHashMap;

use crate::options::HostOptions;
use crate::text::{Content, Text, Unit};

/// How the names that stand for holes begin.
pub const HOLE_PREFIX: &str = "cllint_hole_";

#[derive(Clone, Debug)]
pub struct Kernel {
    /// The OpenCL C text, with a name in each hole. It has the host file's path.
    pub source: Arc<SourceFile>,
    #[doc(hidden)]
    pub host: Arc<SourceFile>,
    #[doc(hidden)]
    pub extent: Extent,
    #[doc(hidden)]
    pub options: HostOptions,
    /// In `source`.
    #[doc(hidden)]
    pub holes: Vec<Range<u32>>,
    /// Whether any of it is the argument of a macro such as `STRINGIFY`.
    is_stringified: bool,
    /// Whether it is joined from several variables, each of which other programs may use too.
    is_assembled: bool,
    /// Each with its offset in `source`.
    units: Vec<(u32, Unit)>,
    /// The files that spell the units, and the index of `host` among them.
    files: Arc<[Arc<SourceFile>]>,
    home: u32,
}

/// How much of its program a string is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Nothing in the file shows how it is built.
    Unknown,
    /// It is joined to, or goes through, something out of sight.
    Part,
}

impl Kernel {
    pub(crate) fn new(
        (files, home): (&Arc<[Arc<SourceFile>]>, u32),
        text: &Text,
        extent: Extent,
        options: HostOptions,
    ) -> Self {
        let host = &files[home as usize];
        let is_stringified = text.units.iter().any(|unit| unit.quoting.is_stringified());
        let is_assembled = text.units.windows(2).any(|pair| {
            let between = host.text().get(pair[0].host.end as usize..pair[1].host.start as usize);
            pair.iter().any(|it| it.file != home)
                || between.is_none_or(|code| code.contains('=') || code.contains("define"))
        });
        // Another run of the host may compute another value.
        let is_computed = |it: &Unit| it.quoting.quote == 0 && !it.host.is_empty() && !is_blank(it);
        let is_assembled = is_assembled || text.units.iter().any(is_computed);
        let text = with_whole_words(text);
        let (mut source, mut holes, mut units) = (String::new(), Vec::new(), Vec::new());
        let mut numbers = FxHashMap::default();
        for unit in text.units {
            let start = source.len() as u32;
            match unit.content {
                Content::Char(character) => source.push(character),
                Content::Hole { is_named } => {
                    let spelled = files[unit.file as usize].text().get(unit.span().range());
                    let number = if is_named {
                        *numbers.entry(spelled).or_insert(holes.len())
                    } else {
                        holes.len()
                    };
                    source += &format!("{HOLE_PREFIX}{number}_");
                    holes.push(start..source.len() as u32);
                    source.push(' ');
                }
            }
            units.push((start, unit));
        }
        let source = Arc::new(SourceFile::new(host.path(), source));
        Self {
            source,
            host: host.clone(),
            extent,
            options,
            holes,
            is_stringified,
            is_assembled,
            units,
            files: files.clone(),
            home,
        }
    }

    /// Where the kernel's text begins in the host file.
    pub fn location(&self) -> Location {
        let start = self.whole().range.start;
        Location { file: self.host.clone(), range: start..start }
    }

    /// All of the kernel's text in the host file, as far as that runs forward from its start.
    #[doc(hidden)]
    pub fn whole(&self) -> Location {
        let own = || self.units.iter().map(|it| &it.1).filter(|it| it.file == self.home);
        let first = own().find(|it| !is_blank(it)).or(own().next());
        let (start, end) = first.map_or((0, 0), |it| (it.host.start, it.host.end));
        let end = own().next_back().map_or(end, |last| last.host.end.max(end));
        Location { file: self.host.clone(), range: start..end }
    }

    fn is_spelled(&self, unit: &Unit) -> bool {
        unit.file == self.home && !unit.is_hole() && !unit.host.is_empty()
    }

    /// The hole that a name in `source` stands for.
    #[doc(hidden)]
    pub fn hole_named(&self, name: &str) -> Option<Range<u32>> {
        let (number, _) = name.split_once(HOLE_PREFIX)?.1.split_once('_')?;
        self.holes.get(number.parse::<usize>().ok()?).cloned()
    }

    /// The offset in `source` for a cursor in the host file, if that is in the kernel's own text.
    pub fn to_kernel(&self, host_offset: u32) -> Option<u32> {
        let spelled = || self.units.iter().enumerate().filter(|(_, (_, it))| self.is_spelled(it));
        let at = spelled().find(|(_, (_, unit))| unit.host.contains(&host_offset));
        let after = || spelled().find(|(_, (_, unit))| unit.host.end == host_offset);
        at.map(|(index, _)| self.start_of(index)).or_else(|| Some(self.start_of(after()?.0 + 1)))
    }

    /// The host file's text for a range of `source`. A part of the text may come from another file.
    pub fn to_host(&self, range: Range<u32>) -> Location {
        let units = self.units_in(&range);
        let (file, range) = match (units.first(), units.last()) {
            (Some((_, first)), Some((_, last))) => {
                let end = if last.file == first.file { last.host.end } else { 0 };
                (first.file, first.host.start..end.max(first.host.end))
            }
            _ => match self.insertion_point(range.start) {
                Some((offset, unit)) => (unit.file, offset..offset),
                None => (self.home, 0..0),
            },
        };
        Location { file: self.files[file as usize].clone(), range }
    }

    /// The edit of the host file that puts `text` in a range of `source`. There is none if the
    /// range holds a hole or spans two literals, or if the literal cannot hold the text.
    pub fn edit(&self, range: Range<u32>, text: &str) -> Option<Edit> {
        let units = self.units_in(&range);
        let is_plain =
            units.iter().all(|(_, unit)| self.is_spelled(unit) && unit.quoting.quote != 0)
                && units.windows(2).all(|pair| pair[0].1.host.end == pair[1].1.host.start);
        let unit = match units.first() {
            Some((_, first)) => first,
            None => self.insertion_point(range.start)?.1,
        };
        let text = unit.quoting.escape(text).filter(|_| is_plain && unit.file == self.home)?;
        let location = self.to_host(range);
        let replaced = location.range.start as usize..location.range.end as usize;
        if unit.quoting.is_disturbed(self.host.text(), replaced, &text) {
            return None;
        }
        Some(Edit { location, text })
    }

    /// Moves a finding in `source` to the host file. Places in included files stay as they are.
    pub fn finding_in_host(&self, mut finding: Finding) -> Finding {
        let related = finding.related.iter_mut().map(|related| &mut related.location);
        for location in related.chain(&mut finding.included_from).chain([&mut finding.location]) {
            if self.holds(location) {
                *location = self.to_host(location.range.clone());
            }
        }
        if let Some(fix) = finding.fix.take() {
            finding.fix = self.fix_in_host(&fix);
            finding.help = finding.help.or(finding.fix.is_none().then_some(fix.title));
        }
        let related = finding.related.iter_mut().map(|related| &mut related.message);
        let own =
            [&mut finding.message].into_iter().chain(&mut finding.label).chain(&mut finding.help);
        own.chain(&mut finding.notes).chain(related).for_each(|words| self.name_holes(words));
        finding
    }

    /// Whether the program may have options or text that are out of sight.
    #[doc(hidden)]
    pub fn is_open(&self) -> bool {
        self.options.is_open || self.extent != Extent::Whole
    }

    /// Whether all of the program's text and options are known.
    #[doc(hidden)]
    pub fn is_closed(&self) -> bool {
        // The host's own macros may be expanded in `STRINGIFY(...)`.
        !self.is_open() && self.holes.is_empty() && !self.is_stringified
    }

    #[doc(hidden)]
    pub fn holds(&self, location: &Location) -> bool {
        location.file.path() == self.source.path()
    }

    /// Puts `filling` in place of the holes' names. Offsets stay as they are.
    #[doc(hidden)]
    pub fn fill(&mut self, holes: &[Range<u32>], filling: &str) {
        let mut text = self.source.text().to_owned();
        for hole in holes {
            text.replace_range(
                hole.start as usize..hole.end as usize,
                &format!("{filling:0$}", hole.len()),
            );
        }
        self.source = Arc::new(SourceFile::new(self.source.path(), text));
    }

    /// The string as it was in a run. `texts` has what filled the holes, by where each starts.
    pub(crate) fn filled(&self, texts: &FxHashMap<u32, &str>) -> Self {
        let mut filled = Self { holes: Vec::new(), units: Vec::new(), ..self.clone() };
        let mut source = String::new();
        for (index, (start, unit)) in self.units.iter().enumerate() {
            let at = source.len() as u32;
            match texts.get(start) {
                Some(text) => source.extend([text, " "]),
                None => {
                    source +=
                        &self.source.text()[*start as usize..self.start_of(index + 1) as usize]
                }
            }
            if unit.is_hole() {
                filled.holes.push(at..source.len() as u32 - 1);
            }
            filled.units.push((at, unit.clone()));
        }
        Self { source: Arc::new(SourceFile::new(self.source.path(), source)), ..filled }
    }

    /// Where the kernel's own characters start in the host file.
    #[doc(hidden)]
    pub fn host_offsets(&self) -> impl Iterator<Item = u32> {
        let spelled = self.units.iter().filter(|(_, it)| self.is_spelled(it));
        spelled.map(|(_, unit)| unit.host.start)
    }

    fn fix_in_host(&self, fix: &Fix) -> Option<Fix> {
        let moved = |edit: &Edit| match self.holds(&edit.location) {
            true if edit.text.contains(HOLE_PREFIX) => None,
            true => self.edit(edit.location.range.clone(), &edit.text),
            false => Some(edit.clone()),
        };
        let edits: Vec<_> = fix.edits.iter().map(moved).collect::<Option<_>>()?;
        if self.is_stringified && !keeps_macro_argument(&edits) {
            return None;
        }
        // The host's macros, a hole or another use of a part may give the text another meaning.
        let may_vary = self.is_stringified || self.is_assembled || !self.holes.is_empty();
        let safety = if may_vary { Safety::Unsafe } else { fix.safety };
        Some(Fix { title: fix.title.clone(), safety, edits })
    }

    /// Puts the host's own spelling in place of each hole's name.
    #[doc(hidden)]
    pub fn name_holes(&self, words: &mut String) {
        let mut pieces = words.split(HOLE_PREFIX);
        let first = pieces.next().unwrap_or_default().to_owned();
        let named = |piece: &str| {
            let (number, rest) = piece.split_once('_')?;
            let hole = self.holes.get(number.parse::<usize>().ok()?)?;
            Some(format!("{}{rest}", self.to_host(hole.clone()).text()))
        };
        *words = pieces.fold(first, |all, it| all + named(it).as_deref().unwrap_or(it));
    }

    fn start_of(&self, index: usize) -> u32 {
        self.units.get(index).map_or(self.source.text().len() as u32, |&(start, _)| start)
    }

    fn units_in(&self, range: &Range<u32>) -> &[(u32, Unit)] {
        let first =
            self.units.partition_point(|&(start, _)| start <= range.start).saturating_sub(1);
        let end = self.units.partition_point(|&(start, _)| start < range.end);
        if range.is_empty() { &[] } else { &self.units[first..end] }
    }

    /// Between two literals, an offset belongs to the token that it touches.
    fn insertion_point(&self, offset: u32) -> Option<(u32, &Unit)> {
        let (before, after) = self.units.split_at(self.units.partition_point(|it| it.0 < offset));
        match (before.last(), after.first()) {
            (Some((_, unit)), next) if !is_blank(unit) || next.is_none() => {
                Some((unit.host.end, unit))
            }
            (_, next) => next.map(|(_, unit)| (unit.host.start, unit)),
        }
    }
}

fn is_blank(unit: &Unit) -> bool {
    matches!(unit.content, Content::Char(it) if it.is_whitespace())
}

/// The host's preprocessor ends an argument at a `,` or `)`, and reads quotes and comments in it.
fn keeps_macro_argument(edits: &[Edit]) -> bool {
    let depth =
        |text: &str| text.matches('(').count() as isize - text.matches(')').count() as isize;
    edits.iter().map(|edit| depth(&edit.text) - depth(edit.location.text())).sum::<isize>() == 0
        && edits.iter().all(|edit| !edit.text.contains([',', '"', '\'', '/']))
}

pub fn touches(hole: &Range<u32>, range: &Range<u32>) -> bool {
    hole.start < range.end && range.start < hole.end
}

/// Widens each hole to the name or number that it is part of: `float{n}`, `%d.0f`.
fn with_whole_words(text: &Text) -> Text {
    let outline = text.outline();
    let word = regex!(r"[\dH]\w*\.(\d\w*|f\b)|\d\w*\.\w*|\w+");
    let mut runs = Vec::new();
    for found in word.find_iter(&outline) {
        let units = &text.units[found.range()];
        // In `header + "kernel void"`, the hole cannot be the start of the keyword.
        let is_before_keyword = regex!(r"^H+((__)?kernel|__attribute__|typedef|inline|void)$")
            .is_match(found.as_bytes());
        let is_unnamed = |unit: &Unit| unit.content == Content::Hole { is_named: false };
        if units.len() > 1 && !is_before_keyword && units.iter().any(Unit::is_hole) {
            runs.push((found.range(), Content::Hole { is_named: !units.iter().any(is_unnamed) }));
        }
    }
    let mut text = text.clone();
    text.collapse(runs);
    text
}
