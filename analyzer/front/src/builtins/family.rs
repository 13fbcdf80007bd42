//! Families of overloads: one signature in the specification's `gentype` style.
//!
//! The data writes `RESULT (PARAMETERS) for TYPES WIDTHS [REQUIREMENT]`. `gentype` is each of the
//! types at each of the widths, which are all six unless some are listed. Words joined by `|` make
//! one family each. [`Template`] says what the types in a signature mean.

use cllint_base::target::Target;
use smallvec::SmallVec;

use super::Overload;
use super::catalog::{Bindings, Form, Name};
use super::requirement::Requirement;
use super::template::{self, Choice, Template};
use super::types::{arithmetic_requirement, element_named, signature_requirement};
use crate::types::{Access, Scalar, Space, Type};

/// Those that every device has come first.
const ELEMENTS: [Scalar; 11] = {
    use Scalar::*;
    [Char, UChar, Short, UShort, Int, UInt, Float, Long, ULong, Double, Half]
};
const WIDTHS: [u8; 6] = [1, 2, 3, 4, 8, 16];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FamilyId {
    name: &'static Name,
    form: &'static Form,
    /// Which word it takes at each `|`, as the digits of one number.
    variant: u8,
}

/// The words of a result or a parameter, with the `|` decided.
type Words = SmallVec<[&'static str; 4]>;

impl Form {
    /// The result, then each parameter.
    fn words(&self, mut variant: u8) -> impl Iterator<Item = Words> + use<> {
        let mut choose = move |word: &'static str| {
            let count = word.bytes().filter(|&byte| byte == b'|').count() as u8 + 1;
            if count == 1 {
                return word;
            }
            let index = variant % count;
            variant /= count;
            word.split('|').nth(index.into()).unwrap_or(word)
        };
        let parts =
            [self.result.get()].into_iter().chain(self.parameters.get().split_terminator(','));
        parts.map(move |part| part.split_ascii_whitespace().map(&mut choose).collect())
    }

    fn elements(&self) -> SmallVec<[Scalar; 11]> {
        let mut elements = SmallVec::new();
        for word in self.domain.get().split_ascii_whitespace() {
            let all = ELEMENTS.into_iter();
            match word {
                "any" => elements.extend(all),
                "fp" => elements.extend(all.filter(|element| element.is_float())),
                "integer" => elements.extend(all.filter(|element| element.is_integer())),
                _ => elements.extend(element_named(word)),
            }
        }
        // With no `gentype`, any one element will do.
        if elements.is_empty() { ELEMENTS[..1].into() } else { elements }
    }

    fn widths(&self) -> SmallVec<[u8; 6]> {
        let listed: SmallVec<_> =
            self.domain.get().split_ascii_whitespace().flat_map(str::parse).collect();
        match self.domain.get() {
            "" => WIDTHS[..1].into(),
            domain if domain.ends_with("vectors") => WIDTHS[1..].into(),
            _ if listed.is_empty() => WIDTHS.into(),
            _ => listed,
        }
    }
}

/// The families of a function, whatever the target.
pub(super) fn families(name: &'static Name) -> impl Iterator<Item = FamilyId> {
    name.entry().forms().iter().flat_map(move |form| variants(name, form))
}

/// The overloads of a function that `target` has.
pub(super) fn add_overloads(name: &'static Name, target: &Target, overloads: &mut Vec<Overload>) {
    let entry = name.entry();
    if entry.requirement().is_met(target) {
        let forms = entry.forms().iter().filter(|form| form.requirement().is_met(target));
        forms.flat_map(|form| variants(name, form)).for_each(|it| it.expand(target, overloads));
    }
}

fn variants(name: &'static Name, form: &'static Form) -> impl Iterator<Item = FamilyId> {
    (0..form.variants).map(move |variant| FamilyId { name, form, variant })
}

impl FamilyId {
    fn bindings(self) -> Bindings {
        let Bindings { width, element } = self.name.bindings;
        Bindings { width: width.or(self.form.domain.get().is_empty().then_some(1)), element }
    }

    /// As the specification would write it: `gentype fmax(gentype x, sgentype y)`.
    pub fn signature(self, name: &str) -> String {
        let bindings = self.bindings();
        let mut parts = self.form.words(self.variant).map(|words| {
            words.iter().map(|word| template::show(word, bindings)).collect::<Vec<_>>().join(" ")
        });
        let result = parts.next().unwrap_or_default();
        let gap = if result.ends_with('*') { "" } else { " " };
        let parameters = parts.reduce(|all, next| format!("{all}, {next}"));
        format!("{result}{gap}{name}({})", parameters.as_deref().unwrap_or("void"))
    }

    pub fn parameter_names(self) -> Vec<&'static str> {
        let parameters = self.form.parameters.get().split_terminator(',');
        parameters.filter_map(|parameter| parameter.rsplit([' ', '*']).next()).collect()
    }

    /// A sentence or two, in Markdown.
    pub fn description(self) -> &'static str {
        self.name.entry().description.get()
    }

    pub fn link(self) -> String {
        self.name.entry().link()
    }

    /// What every overload of the family needs. One with `double` in it, say, needs more.
    pub fn requirement(self) -> Requirement {
        self.form.requirement()
    }

    /// What `gentype` stands for, in Markdown: "`float` or `double`, or a vector of them".
    pub fn gentypes(self) -> Option<String> {
        let form = Some(self.form).filter(|form| !form.domain.get().is_empty())?;
        let elements = match form.domain.get().split(' ').next() {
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
    pub(super) fn least_requirement(self, address_bits: u64) -> Requirement {
        let element = self.form.elements()[0];
        let (space, access) = (Space::Global, Access::ReadOnly);
        let choice = Choice { element, n: 1, m: 1, space, access };
        let needed = self.choice_requirement(&self.templates(address_bits), choice);
        self.requirement().and(needed)
    }

    fn expand(self, target: &Target, overloads: &mut Vec<Overload>) {
        let templates = self.templates(target.address_bits());
        let (elements, widths) = (self.form.elements(), self.form.widths());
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

    fn templates(self, address_bits: u64) -> SmallVec<[Template; 6]> {
        let bindings = self.bindings();
        self.form
            .words(self.variant)
            .map(|words| Template::read(&words, bindings, address_bits))
            .collect()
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
    /// What its family needs, and the type that its name gives it, as in `convert_double`. A type
    /// that only the arguments bring does not count.
    pub fn requirement(&self) -> Requirement {
        let named = self.family.name.bindings.element.map(Type::scalar);
        self.family.requirement().and(named.map(arithmetic_requirement).unwrap_or_default())
    }

    /// What its family and all of its types need.
    pub fn full_requirement(&self) -> Requirement {
        self.family.requirement().and(self.type_requirement())
    }

    pub(super) fn type_requirement(&self) -> Requirement {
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
