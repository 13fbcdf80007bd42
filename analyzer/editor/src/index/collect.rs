//! Makes the [`Names`] of a checked program's files.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use cllint_base::source::{FileId, Span};
use cllint_base::token::TokenId;
use cllint_front::sema::model::{self, Role};
use cllint_front::types::TypeEnvironment;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Declared, Entity, File, Form, Names, Place, hash, is_function, places};
use crate::references::{Reference, references_in, written_exprs};
use crate::{Kind, Outline, Session, Usage, View};

/// The hashes of the names on a file's `#define` lines, active or not.
type Defines = Arc<FxHashSet<u32>>;

/// Lets programs share the [`Names`] of their headers for as long as any holds them.
#[derive(Default)]
pub struct Cache {
    /// By a file's identity, and a hash of which of its lines are inactive.
    names: FxHashMap<(PathBuf, u64), Vec<Weak<Names>>>,
    /// By identity, with the file's fingerprint.
    defines: FxHashMap<PathBuf, (u64, Defines)>,
    /// By path, the version that was last read.
    files: FxHashMap<PathBuf, Arc<File>>,
}

impl Cache {
    /// One for each file of the program that the session checked last.
    pub fn names(&mut self, session: &Session) -> Vec<Arc<Names>> {
        let views = Vec::from_iter(session.views());
        let defines = Vec::from_iter(views.iter().map(|view| self.defines(view)));
        let is_macro = |name: u32| defines.iter().any(|defined| defined.contains(&name));
        let read = FxHashSet::from_iter(
            views
                .iter()
                .map(|view| (view.file().identity().as_os_str(), view.file().fingerprint())),
        );
        let fits = |names: &Arc<Names>| {
            names.files.iter().all(|it| read.contains(&(it.identity.as_os_str(), it.fingerprint)))
        };
        let names = views.iter().map(|view| {
            let skipped = view.unit.preprocessed.skipped.iter().filter(|it| it.file == view.id);
            let inactive = FxBuildHasher.hash_one(Vec::from_iter(skipped.map(|it| it.start)));
            let known =
                self.names.entry((view.file().identity().to_owned(), inactive)).or_default();
            known.retain(|names| names.strong_count() > 0);
            known.iter().filter_map(Weak::upgrade).find(fits).unwrap_or_else(|| {
                let names = Arc::new(Collector::new(view).collect(&is_macro, &mut self.files));
                known.push(Arc::downgrade(&names));
                names
            })
        });
        names.collect()
    }

    fn defines(&mut self, view: &View<'_>) -> Defines {
        let file = view.file();
        match self.defines.get(file.identity()) {
            Some((then, defines)) if *then == file.fingerprint() => defines.clone(),
            _ => {
                let text = view.text();
                let lines = text.directives.iter().filter(|it| text.directive_name(it) == "define");
                let names = lines.map(|line| hash(text.spelling(line.lexemes.start + 2)));
                let defines = Arc::new(names.collect());
                let entry = (file.fingerprint(), Arc::clone(&defines));
                self.defines.insert(file.identity().to_owned(), entry);
                defines
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Entity(model::Entity),
    Macro(u32),
}

struct Collector<'a> {
    view: &'a View<'a>,
    files: Vec<FileId>,
    /// Each entity's name, kind and places. A macro's body may repeat one place millions of times.
    entities: FxHashMap<Key, (u32, Kind, Spans)>,
}

type Spans = FxHashSet<(Span, Usage, Form)>;

impl<'a> Collector<'a> {
    fn new(view: &'a View<'a>) -> Self {
        Self { view, files: vec![view.id], entities: FxHashMap::default() }
    }

    fn collect(
        mut self,
        is_macro: &dyn Fn(u32) -> bool,
        files: &mut FxHashMap<PathBuf, Arc<File>>,
    ) -> Names {
        let view = self.view;
        let mut typed = FxHashSet::default();
        for cx in view.unit.contexts().filter(|cx| view.range(cx.item.range).is_some()) {
            let written = written_exprs(cx);
            for reference in references_in(cx) {
                let token = view.unit.preprocessed.tokens[reference.token.index()];
                if token.file == view.id {
                    typed.insert(token.offset);
                }
                if reference.key().0.is_none() {
                    self.add_reference(&reference, reference.usage(&written));
                }
            }
        }
        self.add_macros(&typed, is_macro);
        self.finish(files)
    }

    fn add_reference(&mut self, reference: &Reference<'_>, usage: Usage) {
        let (view, key) = (self.view, Key::Entity(reference.entity));
        if let Entry::Vacant(entry) = self.entities.entry(key) {
            let name = hash(reference.cx.token_text(reference.token));
            entry.insert((name, reference.kind(), FxHashSet::default()));
            // Through this place, the uses in different files find each other.
            if let Some(first) = first_declaration(reference) {
                self.add_token(key, first, Usage::Declaration);
            }
        }
        self.add_token(key, reference.token, usage);
        if reference.role == Role::Use
            && view.unit.preprocessed.is_from_macro_body(reference.token)
            && is_function(reference.kind())
        {
            let call = view.unit.preprocessed.span(reference.token.into());
            self.add(key, call, usage, Form::Wrapped);
        }
    }

    fn add_token(&mut self, key: Key, token: TokenId, usage: Usage) {
        match self.view.spelling(token) {
            Some(span) => self.add(key, span, usage, Form::Spelled),
            None => {
                self.add(key, self.view.unit.preprocessed.span(token.into()), usage, Form::Pasted)
            }
        }
    }

    fn add(&mut self, key: Key, span: Span, usage: Usage, form: Form) {
        if let Some((_, _, places)) = self.entities.get_mut(&key).filter(|_| span.file.is_file()) {
            places.insert((span, usage, form));
        }
    }

    /// A macro is known by its name alone. `typed` has the offsets of words that mean something else.
    fn add_macros(&mut self, typed: &FxHashSet<u32>, is_macro: &dyn Fn(u32) -> bool) {
        let (view, text) = (self.view, self.view.text());
        let mut verdicts = FxHashMap::default();
        for word in text.words() {
            let (range, name) = (text.range(word), hash(text.spelling(word)));
            let directive = text.directive_at(range.start);
            // Another includer may define what this one leaves undefined.
            let is_tested = directive.is_some_and(|it| text.directive_name(it) != "define");
            if (is_tested || *verdicts.entry(name).or_insert_with(|| is_macro(name)))
                && !typed.contains(&range.start)
                && !text.is_directive_syntax(word)
                && text.parameter_of_macro(word).is_none()
            {
                let is_defined =
                    !is_tested && directive.is_some_and(|it| word == it.lexemes.start + 2);
                let usage = if is_defined { Usage::Definition } else { Usage::Read };
                let span = Span { file: view.id, start: range.start, end: range.end };
                self.add_macro(name, span, usage, Form::Spelled);
            }
        }
        for (id, span) in view.unit.preprocessed.unspelled_references() {
            if span.file == view.id {
                let name = hash(view.unit.text(view.definition(id).name));
                self.add_macro(name, span, Usage::Read, Form::Pasted);
            }
        }
    }

    fn add_macro(&mut self, name: u32, span: Span, usage: Usage, form: Form) {
        let key = Key::Macro(name);
        self.entities.entry(key).or_insert_with(|| (name, Kind::Macro, FxHashSet::default()));
        self.add(key, span, usage, form);
    }

    fn finish(mut self, known: &mut FxHashMap<PathBuf, Arc<File>>) -> Names {
        let (mut entities, mut places) = (Vec::new(), Vec::new());
        for (name, kind, spans) in std::mem::take(&mut self.entities).into_values() {
            let first = places.len();
            let mut own = Vec::from_iter(spans.into_iter().map(|(span, usage, form)| Place {
                file: self.number(span.file),
                start: span.start,
                usage,
                form,
            }));
            own.sort_unstable();
            places::pack(&own, &mut places);
            entities.push(Entity { name, kind, places: first as u32..places.len() as u32 });
        }
        let files = self.files.iter().map(|&id| {
            let file = self.view.unit.preprocessed.file(id);
            let (path, identity, fingerprint) = (file.path(), file.identity(), file.fingerprint());
            let is_same =
                |it: &&Arc<File>| (it.fingerprint, &*it.identity) == (fingerprint, identity);
            known.get(path).filter(is_same).cloned().unwrap_or_else(|| {
                let new =
                    Arc::new(File { path: path.into(), identity: identity.into(), fingerprint });
                known.insert(path.into(), new.clone());
                new
            })
        });
        let (mut outline, mut spellings) = (Vec::new(), String::new());
        flatten(self.view.outline(), None, &mut outline, &mut spellings);
        // Copies of the exact size, since shrinking would leave a hole behind each.
        Names {
            files: files.collect(),
            entities: entities.drain(..).collect(),
            places: places.as_slice().into(),
            outline: outline.drain(..).collect(),
            spellings: spellings.as_str().into(),
        }
    }

    fn number(&mut self, file: FileId) -> u16 {
        let known = self.files.iter().position(|other| *other == file);
        known.unwrap_or_else(|| {
            self.files.push(file);
            self.files.len() - 1
        }) as u16
    }
}

fn first_declaration(reference: &Reference<'_>) -> Option<TokenId> {
    let cx = reference.cx;
    let name = match reference.entity {
        model::Entity::Decl(id) => cx.decl(id).name,
        model::Entity::Tag(id) => cx.tag(id)?.name?,
        model::Entity::Field(record, index) => {
            cx.tag(record)?.fields.get(usize::from(index))?.name?
        }
        model::Entity::Label(_) => return None,
    };
    Some(name.token)
}

fn flatten(
    outline: Vec<Outline>,
    parent: Option<u32>,
    flat: &mut Vec<Declared>,
    spellings: &mut String,
) {
    for Outline { name, kind, range, name_range, children, .. } in outline {
        let start = spellings.len() as u32;
        *spellings += &name;
        flat.push(Declared {
            name: start..spellings.len() as u32,
            kind,
            range,
            name_range,
            parent,
        });
        flatten(children, Some(flat.len() as u32 - 1), flat, spellings);
    }
}
