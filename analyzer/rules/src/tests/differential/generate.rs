//! Makes the small programs: from the grammar in `programs.txt`, and calls of builtin functions.

use cllint_base::target::Target;
use cllint_front::builtins::{self, NameKind};
use fastrand::Rng;
use rustc_hash::FxHashMap;

pub(super) struct Generator {
    grammar: FxHashMap<&'static str, Vec<&'static str>>,
    functions: Vec<String>,
    target: Target,
    random: Rng,
}

impl Generator {
    pub fn new(target: &Target, seed: u64) -> Self {
        let (mut grammar, mut name) = (FxHashMap::<_, Vec<_>>::default(), "");
        for line in include_str!("programs.txt").lines().filter(|line| !line.starts_with('#')) {
            match line.strip_prefix("  ") {
                Some(choices) => grammar.entry(name).or_default().extend(choices.split(" ¦ ")),
                None => name = line.trim_end_matches(':'),
            }
        }
        let names = builtins::names(target).into_iter().filter(|it| it.1 == NameKind::Function);
        // Conversions are most of the names and all alike. clang declares Intel's only in a header.
        let is_sampled = |name: &String| {
            !(name.starts_with("intel_") || name.starts_with("convert_") && name.contains("_rt"))
        };
        let functions = names.map(|it| it.0).filter(is_sampled).collect();
        Self { grammar, functions, target: target.clone(), random: Rng::with_seed(seed) }
    }

    /// One line, whose program-scope names end with `number`.
    pub fn program(&mut self, number: usize) -> String {
        let template =
            if self.random.u8(..4) == 0 { self.builtin_call() } else { "$program".to_owned() };
        self.expand(&template).replace("/**/", "").replace('@', &number.to_string())
    }

    fn expand(&mut self, template: &str) -> String {
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap().to_owned();
        for part in parts {
            let end =
                part.find(|it: char| !it.is_ascii_lowercase() && it != '_').unwrap_or(part.len());
            let choice = *self.random.choice(&self.grammar[&part[..end]]).unwrap();
            text += &self.expand(choice);
            text += &part[end..];
        }
        text
    }

    /// A call that starts from a real overload, with some arguments changed.
    fn builtin_call(&mut self) -> String {
        let name = self.random.choice(&self.functions).unwrap();
        let overload = self.random.choice(builtins::overloads(name, &self.target));
        let mut types = overload.map_or(vec!["$type".to_owned()], |overload| {
            overload.parameters.iter().map(|ty| ty.show(&())).collect()
        });
        match self.random.u8(..20) {
            0 => drop(types.pop()),
            1 => types.push("int".to_owned()),
            _ => {}
        }
        let mut arguments = Vec::new();
        for (position, ty) in types.iter_mut().enumerate() {
            let change = self.random.u8(..12);
            arguments.push(if change == 0 {
                "$literal".to_owned()
            } else {
                format!("a{position}")
            });
            match change {
                1 => *ty = "$type".to_owned(),
                2 | 3 if ty.contains('*') => *ty = "$pointer".to_owned(),
                2 | 3 => *ty = "$scalar".to_owned(),
                _ => {}
            }
            *ty += &format!(" a{position}");
        }
        format!("$tags void f@({}) {{ {name}({}); }}", types.join(", "), arguments.join(", "))
    }
}
