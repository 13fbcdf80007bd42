//! Families of overloads: one signature in the specification's `gentype` style.
//!
//! The data writes `RESULT (PARAMETERS) for TYPES WIDTHS [REQUIREMENT]`. `gentype` is each of the
//! types at each of the widths, which are all six unless some are listed. Words joined by `|` make
//! one family each. [`Template`] says what the types in a signature mean.

use smallvec::SmallVec;

use super::Overload;
use super::catalog::{Entry, EntryId};
use super::pattern::Bindings;
use super::requirement::Requirement;
use super::template::{self, Choice, Template};
use super::types::{arithmetic_requirement, element_named, signature_requirement};
use crate::target::Target;
use crate::types::{Access, Scalar, Space, Type};

/// Those that every device has come first.
const ELEMENTS: [Scalar; 11] = {
    use Scalar::*;
    [Char, UChar, Short, UShort, Int, UInt, Float, Long, ULong, Double, Half]
};
const WIDTHS: [u8; 6] = [1, 2, 3, 4, 8, 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FamilyId {
    entry: EntryId,
    form: u8,
    /// Which word it takes at each `|`, as the digits of one number.
    variant: u8,
}

/// A line of the data, in its parts.
struct Form {
    result: &'static str,
    parameters: &'static str,
    domain: &'static str,
    requirement: Requirement,
}

/// The words of a result or a parameter, with the `|` decided.
type Words = SmallVec<[&'static str; 4]>;

impl Form {
    fn read(entry: &Entry, line: &'static str) -> Self {
        let (line, own) = Requirement::split_off(line);
        let (result, rest) = line.split_once('(').expect("a signature has parameters");
        let (parameters, domain) = rest.split_once(')').expect("parameters are closed");
        let domain = domain.trim_start_matches(" for ");
        Self { result, parameters, domain, requirement: entry.requirement().and(own) }
    }

    fn parts(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.result).chain(self.parameters.split_terminator(','))
    }

    fn variant_count(&self) -> u8 {
        let words = self.parts().flat_map(str::split_ascii_whitespace);
        words.map(|word| word.split('|').count() as u8).product()
    }

    /// The result, then each parameter.
    fn words(&self, mut variant: u8) -> impl Iterator<Item = Words> {
        let mut choose = move |word: &'static str| {
            let count = word.split('|').count() as u8;
            let index = variant % count;
            variant /= count;
            word.split('|').nth(index.into()).unwrap_or(word)
        };
        self.parts().map(move |part| part.split_ascii_whitespace().map(&mut choose).collect())
    }

    fn elements(&self) -> SmallVec<[Scalar; 11]> {
        let all = ELEMENTS.into_iter();
        let listed = |element: &Scalar| {
            self.domain.split(' ').any(|word| match word {
                "any" => true,
                "fp" => element.is_float(),
                "integer" => element.is_integer(),
                _ => element_named(word) == Some(*element),
            })
        };
        if self.domain.is_empty() { all.take(1).collect() } else { all.filter(listed).collect() }
    }

    fn widths(&self) -> SmallVec<[u8; 6]> {
        let listed: SmallVec<_> = self.domain.split(' ').flat_map(str::parse).collect();
        match self.domain {
            "" => WIDTHS[..1].into(),
            domain if domain.ends_with("vectors") => WIDTHS[1..].into(),
            _ if listed.is_empty() => WIDTHS.into(),
            _ => listed,
        }
    }
}

/// The families of a function, whatever the target.
pub(super) fn families(entry: EntryId) -> impl Iterator<Item = FamilyId> {
    entry.get().forms().zip(0..).flat_map(move |(line, form)| {
        let count = Form::read(entry.get(), line).variant_count();
        (0..count).map(move |variant| FamilyId { entry, form, variant })
    })
}

impl FamilyId {
    fn form(self) -> Form {
        let entry = self.entry.get();
        Form::read(entry, entry.forms().nth(self.form.into()).expect("the id came from a form"))
    }

    fn bindings(self, name: &str, form: &Form) -> Bindings {
        let bindings = self.entry.get().bind(name).unwrap_or_default();
        Bindings { width: bindings.width.or(form.domain.is_empty().then_some(1)), ..bindings }
    }

    /// As the specification would write it: `gentype fmax(gentype x, sgentype y)`.
    pub fn signature(self, name: &str) -> String {
        let form = self.form();
        let bindings = self.bindings(name, &form);
        let mut parts = form.words(self.variant).map(|words| {
            words.iter().map(|word| template::show(word, bindings)).collect::<Vec<_>>().join(" ")
        });
        let result = parts.next().unwrap_or_default();
        let gap = if result.ends_with('*') { "" } else { " " };
        let parameters = parts.reduce(|all, next| format!("{all}, {next}"));
        format!("{result}{gap}{name}({})", parameters.as_deref().unwrap_or("void"))
    }

    pub fn parameter_names(self) -> Vec<&'static str> {
        let parameters = self.form().parameters.split_terminator(',');
        parameters.filter_map(|parameter| parameter.rsplit([' ', '*']).next()).collect()
    }

    /// A sentence or two, in Markdown.
    pub fn description(self) -> &'static str {
        self.entry.get().description
    }

    pub fn link(self) -> String {
        self.entry.get().link()
    }

    /// What every overload of the family needs. One with `double` in it, say, needs more.
    pub fn requirement(self) -> Requirement {
        self.form().requirement
    }

    /// What `gentype` stands for, in Markdown: "`float` or `double`, or a vector of them".
    pub fn gentypes(self) -> Option<String> {
        let form = Some(self.form()).filter(|form| !form.domain.is_empty())?;
        let elements = match form.domain.split(' ').next() {
            Some("any") => "any integer or floating-point type".to_owned(),
            Some("integer") => "any integer type".to_owned(),
            _ => either(form.elements().iter().map(|element| format!("`{}`", element.name()))),
        };
        let widths = form.widths();
        let lengths = either(widths.iter().filter(|&&width| width > 1).map(u8::to_string));
        Some(match (widths[0], widths.len()) {
            (1, 1) => elements,
            (1, _) => format!("{elements}, or a vector of {lengths} of them"),
            _ => format!("a vector of {lengths} of {elements}"),
        })
    }

    /// What the family's least demanding overload needs.
    pub(super) fn least_requirement(self, name: &str) -> Requirement {
        let form = self.form();
        let element = form.elements()[0];
        let (space, access) = (Space::Global, Access::ReadOnly);
        let choice = Choice { element, n: 1, m: 1, space, access };
        let needed = self.choice_requirement(&self.templates(name, &form), choice);
        form.requirement.and(needed)
    }

    /// Adds the overloads that `target` has.
    pub(super) fn expand(self, name: &str, target: &Target, overloads: &mut Vec<Overload>) {
        let form = self.form();
        if !form.requirement.is_met(target) {
            return;
        }
        let templates = self.templates(name, &form);
        let (elements, widths) = (form.elements(), form.widths());
        let second_widths = if templates.iter().any(Template::uses_m) { &widths[..] } else { &[1] };
        let sizes = widths.iter().flat_map(|&n| second_widths.iter().map(move |&m| (n, m)));
        for &space in open_spaces(&templates, target) {
            for &access in open_accesses(&templates) {
                for &element in &elements {
                    let choice = Choice { element, n: 1, m: 1, space, access };
                    if self.choice_requirement(&templates, choice).is_met(target) {
                        let choices = sizes.clone().map(|(n, m)| Choice { n, m, ..choice });
                        overloads.extend(choices.map(|it| self.instantiate(&templates, it)));
                    }
                }
            }
        }
    }

    fn templates(self, name: &str, form: &Form) -> SmallVec<[Template; 6]> {
        let bindings = self.bindings(name, form);
        form.words(self.variant).map(|words| Template::read(&words, bindings)).collect()
    }

    /// What the types of one overload need. Their widths make no difference.
    fn choice_requirement(self, templates: &[Template], choice: Choice) -> Requirement {
        let of_element = arithmetic_requirement(Type::scalar(choice.element));
        self.instantiate(templates, choice).type_requirement().and(of_element)
    }

    fn instantiate(self, templates: &[Template], choice: Choice) -> Overload {
        let parameters = templates[1..].iter().map(|template| template.fill(choice)).collect();
        Overload { result: templates[0].fill(choice), parameters, family: self }
    }
}

impl Overload {
    /// What its family and its types need.
    pub fn requirement(&self) -> Requirement {
        self.family.requirement().and(self.type_requirement())
    }

    fn type_requirement(&self) -> Requirement {
        let types = self.parameters.iter().copied().chain([self.result]);
        types.map(signature_requirement).fold(Requirement::default(), Requirement::and)
    }
}

/// Where a pointer that names no address space may point.
fn open_spaces(templates: &[Template], target: &Target) -> &'static [Space] {
    if templates.iter().any(Template::has_open_space)
        && !target.has("__opencl_c_generic_address_space")
    {
        &[Space::Global, Space::Local, Space::Private]
    } else {
        &[Space::Generic]
    }
}

fn open_accesses(templates: &[Template]) -> &'static [Access] {
    if templates.iter().any(Template::has_open_access) {
        &[Access::ReadOnly, Access::WriteOnly, Access::ReadWrite]
    } else {
        &[Access::ReadOnly]
    }
}

/// "a, b or c"
fn either(items: impl Iterator<Item = String>) -> String {
    match &items.collect::<Vec<_>>()[..] {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        few => few.concat(),
    }
}
