//! What a name means in a file: its own definition, else one that it includes, else one that it is
//! likely to be linked with.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

use cllint_base::paths::{absolute, steps_between};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Class, Function, Module, Name, Type, Variable, last_name, qualifier};
use crate::languages::Family;

pub type FunctionId = usize;
pub type ClassId = usize;

/// Classes that derive from each other.
const MOST_GENERATIONS: usize = 16;

pub struct Definition<'a> {
    pub module: usize,
    pub function: &'a Rc<Function>,
    /// A namespace counts as a class.
    pub class: Option<ClassId>,
}

pub struct ClassEntry<'a> {
    pub module: usize,
    pub name: Name,
    /// `None` if only its methods are in sight.
    pub class: Option<&'a Class>,
    /// Itself, and then its bases, nearest first.
    pub lineage: Vec<ClassId>,
}

type ByName<T> = FxHashMap<Name, Vec<(usize, T)>>;

#[derive(Default)]
pub struct Index<'a> {
    pub modules: &'a [Module],
    pub functions: Vec<Definition<'a>>,
    pub classes: Vec<ClassEntry<'a>>,
    functions_by_name: ByName<FunctionId>,
    classes_by_name: ByName<ClassId>,
    globals: ByName<&'a Variable>,
    aliases: ByName<&'a Type>,
    callers: ByName<FunctionId>,
    callees: Vec<OnceCell<Vec<FunctionId>>>,
    folders: Vec<PathBuf>,
    included: Vec<FxHashSet<usize>>,
    has_main: Vec<bool>,
}

fn add<T>(table: &mut ByName<T>, name: &Name, module: usize, item: T) {
    table.entry(name.clone()).or_default().push((module, item));
}

impl<'a> Index<'a> {
    pub fn new(modules: &'a [Module]) -> Self {
        let mut index = Self { modules, ..Self::default() };
        for (id, module) in modules.iter().enumerate() {
            index.folders.push(absolute(module.file.path()).with_file_name(""));
            index.included.push(module.included.iter().copied().collect());
            index.has_main.push(module.functions.iter().any(|it| &*it.name == "main"));
            module.globals.iter().for_each(|it| add(&mut index.globals, &it.name, id, it));
            module.aliases.iter().for_each(|(name, ty)| add(&mut index.aliases, name, id, ty));
            for class in &module.classes {
                index.add_class(id, &class.names, Some(class));
            }
        }
        for (module, own) in modules.iter().enumerate() {
            for function in own.body.iter().chain(&own.functions) {
                let class = function.owner.as_ref().map(|owner| {
                    let known = index.classes(module, owner).first().copied();
                    known.unwrap_or_else(|| {
                        index.add_class(module, std::slice::from_ref(owner), None)
                    })
                });
                let id = index.functions.len();
                index.functions.push(Definition { module, function, class });
                add(&mut index.functions_by_name, &function.name, module, id);
                function.calls.iter().for_each(|name| add(&mut index.callers, name, module, id));
            }
        }
        index.callees.resize(index.functions.len(), OnceCell::new());
        for id in 0..index.classes.len() {
            index.classes[id].lineage = index.lineage(id);
        }
        index
    }

    fn add_class(&mut self, module: usize, names: &[Name], class: Option<&'a Class>) -> ClassId {
        let (id, name) = (self.classes.len(), names.last().cloned().unwrap_or_default());
        self.classes.push(ClassEntry { module, name, class, lineage: Vec::new() });
        names.iter().for_each(|name| add(&mut self.classes_by_name, name, module, id));
        id
    }

    fn lineage(&self, id: ClassId) -> Vec<ClassId> {
        let (mut lineage, mut next) = (vec![id], 0);
        while let Some(&class) = lineage.get(next).filter(|_| next < MOST_GENERATIONS) {
            let ClassEntry { module, class, .. } = &self.classes[class];
            for base in class.iter().flat_map(|it| &it.bases) {
                let base = self.classes(*module, last_name(base)).first().copied();
                lineage.extend(base.filter(|it| !lineage.contains(it)));
            }
            next += 1;
        }
        lineage
    }

    pub fn family(&self, module: usize) -> Family {
        self.modules[module].family
    }

    pub fn has_main(&self, module: usize) -> bool {
        self.has_main[module]
    }

    /// How far `to` is from `from`, if code in `from` can mean what `to` defines.
    fn distance(&self, from: usize, to: usize) -> Option<usize> {
        if from == to {
            Some(0)
        } else if self.included[from].contains(&to) {
            Some(1)
        } else {
            let apart = || steps_between(&self.folders[from], &self.folders[to]);
            self.are_linked(from, to).then(|| 2 + apart())
        }
    }

    /// Whether code in `from` can mean what `to` defines.
    pub fn are_linked(&self, from: usize, to: usize) -> bool {
        let (own, other) = (self.family(from), self.family(to));
        if from == to || self.included[from].contains(&to) {
            return true;
        } else if own != other && !(own.is_c() && other.is_c()) {
            return false;
        }
        let are_two_programs = self.has_main[from] && self.has_main[to];
        let share_folder = || self.folders[from] == self.folders[to];
        let share_header = || !self.included[from].is_disjoint(&self.included[to]);
        self.included[to].contains(&from)
            || !are_two_programs && (!own.is_c() || share_header() || share_folder())
    }

    /// `is_fit` also gets whether the item's file is out of the sight of `from`.
    fn nearest<T: Copy>(
        &self,
        table: &ByName<T>,
        (from, name): (usize, &str),
        is_fit: impl Fn(T, bool) -> bool,
    ) -> Vec<(usize, T)> {
        let all = table.get(name).into_iter().flatten();
        let measured = all.filter_map(|&(module, item)| {
            let distance = self.distance(from, module)?;
            // Overloads and variants may be spread over a file and its headers.
            let rank = if self.family(from).is_c() { distance.max(1) } else { distance };
            is_fit(item, distance > 1).then_some((rank, (module, item)))
        });
        let measured = Vec::from_iter(measured);
        let least = measured.iter().map(|it| it.0).min();
        measured.into_iter().filter(|it| Some(it.0) == least).map(|it| it.1).collect()
    }

    pub fn classes(&self, from: usize, name: &str) -> Vec<ClassId> {
        let found = self.nearest(&self.classes_by_name, (from, name), |id, is_far| {
            let is_defined = self.classes[id].class.is_some();
            !is_far || !is_defined || !self.family(from).is_c()
        });
        found.into_iter().map(|it| it.1).collect()
    }

    pub fn aliases(&self, from: usize, name: &str) -> Vec<(usize, &'a Type)> {
        self.nearest(&self.aliases, (from, name), |_, is_far| !is_far || !self.family(from).is_c())
    }

    /// The definitions of a variable. `within` is the class or namespace of the code that names it.
    pub fn globals(
        &self,
        from: usize,
        path: &str,
        within: Option<ClassId>,
    ) -> Vec<(usize, &'a Variable)> {
        let find = |is_owned: &dyn Fn(Option<&str>) -> bool| {
            self.nearest(&self.globals, (from, last_name(path)), |it, is_far| {
                is_owned(it.owner.as_deref()) && !(is_far && it.is_static)
            })
        };
        let lineage = within.map_or(&[][..], |it| &self.classes[it].lineage);
        let found = match qualifier(path) {
            Some(scope) => find(&|owner| owner == Some(scope)),
            None => find(&|owner| lineage.iter().any(|&it| owner == Some(&self.classes[it].name))),
        };
        if !found.is_empty() || self.family(from) == Family::Java {
            return found;
        }
        // An enumeration, a Rust module or `using namespace` may make the qualifier differ.
        let is_library = matches!(qualifier(path), Some("std" | "cl"));
        find(&|owner| {
            let is_member = |owner| {
                self.classes(from, owner).iter().any(|&it| self.classes[it].class.is_some())
            };
            !is_library && !owner.is_some_and(is_member)
        })
    }

    /// The functions that are no methods, or those of the class or namespace in `path`.
    pub fn functions(&self, from: usize, path: &str) -> Vec<FunctionId> {
        let scope = qualifier(path);
        let found = self.nearest(&self.functions_by_name, (from, last_name(path)), |id, is_far| {
            let Definition { function, class, .. } = self.functions[id];
            let is_method = class.is_some_and(|it| self.classes[it].class.is_some());
            let is_owned = match scope {
                Some(_) if self.family(from) == Family::Rust && class.is_none() => true,
                Some(_) => function.owner.as_deref() == scope,
                None => !is_method,
            };
            is_owned
                && !(is_far && (function.traits.is_private || self.family(from) == Family::Python))
        });
        found.into_iter().map(|it| it.1).collect()
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = FunctionId> {
        self.functions_by_name.get(name).into_iter().flatten().map(|it| it.1)
    }

    /// The overloads that the class has or inherits. Unless `is_exact`, the overrides too.
    pub fn methods(&self, class: ClassId, name: &str, is_exact: bool) -> Vec<FunctionId> {
        let of = |class| {
            Vec::from_iter(self.named(name).filter(|&it| self.functions[it].class == Some(class)))
        };
        let mut inherited = self.classes[class].lineage.iter().map(|&it| of(it));
        let mut found = inherited.find(|it| !it.is_empty()).unwrap_or_default();
        let is_override = |id: &FunctionId| {
            self.functions[*id]
                .class
                .is_some_and(|it| self.classes[it].lineage[1..].contains(&class))
        };
        found.extend(self.named(name).filter(|it| !is_exact && is_override(it)));
        found
    }

    pub fn constructors(&self, class: ClassId) -> Vec<FunctionId> {
        let entry = &self.classes[class];
        if self.family(entry.module) == Family::Python {
            return self.methods(class, "__init__", true);
        }
        let name = entry.class.and_then(|it| it.names.first()).unwrap_or(&entry.name);
        self.named(name).filter(|&it| self.functions[it].class == Some(class)).collect()
    }

    /// The field, and the module of the class that declares it.
    pub fn field(&self, class: ClassId, name: &str) -> Option<(usize, &'a Variable)> {
        self.classes[class].lineage.iter().find_map(|&class| {
            let ClassEntry { module, class, .. } = self.classes[class];
            Some((module, class?.fields.iter().find(|it| &*it.name == name)?))
        })
    }

    pub fn are_related(&self, a: ClassId, b: ClassId) -> bool {
        self.classes[a].lineage.contains(&b) || self.classes[b].lineage.contains(&a)
    }

    /// The functions that call something of this one's name.
    pub fn callers(&self, id: FunctionId) -> impl Iterator<Item = FunctionId> {
        let Definition { module, function, .. } = self.functions[id];
        let class = function.owner.as_ref().filter(|_| &*function.name == "__init__");
        let all = self.callers.get(class.unwrap_or(&function.name)).into_iter().flatten();
        all.filter(move |it| it.1 != id && self.are_linked(it.0, module)).map(|it| it.1)
    }

    /// The function, and all that it may call, directly or not. Those in `reached` are left out,
    /// and the others are added to it.
    pub fn reach(&self, id: FunctionId, reached: &mut FxHashSet<FunctionId>) -> Vec<FunctionId> {
        let (mut found, mut next) = (Vec::from_iter(reached.insert(id).then_some(id)), 0);
        while let Some(&id) = found.get(next) {
            found.extend(self.callees(id).iter().filter(|&&it| reached.insert(it)));
            next += 1;
        }
        found
    }

    fn callees(&self, id: FunctionId) -> &[FunctionId] {
        self.callees[id].get_or_init(|| {
            let Definition { module, function, .. } = self.functions[id];
            let all = function.calls.iter().flat_map(|it| self.named(it));
            all.filter(|&it| self.are_linked(module, self.functions[it].module)).collect()
        })
    }
}
