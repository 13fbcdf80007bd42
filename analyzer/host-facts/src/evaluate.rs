//! Works out the text of a string expression. Whatever is not certain becomes a hole.

use tree_sitter::Node;

use crate::host_index::HostIndex;
use crate::languages::{StringForm, spelling};
use crate::limits::DEPTH;
use crate::template;
use crate::text::Text;

pub struct Evaluator<'a, 't> {
    host_index: &'a HostIndex<'t>,
    /// The characters that the file's strings may still yield. Variables can double a text.
    budget: &'a mut usize,
    /// Whether a variable in a sum or list stands for its value.
    pub follows_terms: bool,
    /// What comes between the items of a list.
    pub separator: &'static str,
    /// The nodes that the text came from.
    pub visited: Vec<usize>,
    depth: usize,
}

impl<'a, 't> Evaluator<'a, 't> {
    pub fn new(host_index: &'a HostIndex<'t>, budget: &'a mut usize) -> Self {
        Self {
            host_index,
            budget,
            follows_terms: true,
            separator: "",
            visited: Vec::new(),
            depth: 0,
        }
    }

    pub fn text(&mut self, node: Node<'t>) -> Text {
        self.depth += 1;
        let text = (self.spend(1).is_some() && self.depth < DEPTH).then(|| self.known_text(node));
        self.depth -= 1;
        text.flatten().unwrap_or_else(|| Text::hole(node.byte_range()))
    }

    fn known_text(&mut self, node: Node<'t>) -> Option<Text> {
        self.visited.push(node.id());
        Some(match self.shape(node)? {
            StringForm::Literal => {
                self.spend(node.byte_range().len())?;
                self.host_index.grammar.literal(node, self.host_index.source)?
            }
            StringForm::Name => {
                let text = self.text(self.host_index.value_of(node)?);
                text.has_words().then_some(text)?
            }
            StringForm::Same(inner) => self.text(inner),
            StringForm::Sum(terms) => self.joined(&terms, ""),
            StringForm::List(items) => self.joined(&items, self.separator),
            StringForm::Join(separator, list) => {
                let (separator, items) = (self.text(separator).known()?, self.items(list)?);
                self.joined(&items, &separator)
            }
            StringForm::Template(subject, syntax) => {
                let mut text = self.text_to_rewrite(subject)?;
                template::apply(&mut text, syntax);
                text
            }
            StringForm::Replace(subject, old) => {
                let old = self.text(old);
                old.known()?;
                let mut text = self.text_to_rewrite(subject)?;
                template::replace(&mut text, &old);
                text
            }
        })
    }

    /// `None` once the budget is used up.
    fn spend(&mut self, characters: usize) -> Option<()> {
        *self.budget = self.budget.saturating_sub(characters);
        (*self.budget > 0).then_some(())
    }

    /// A pass over a text yields no more of it, but a long chain of passes must end too.
    fn text_to_rewrite(&mut self, node: Node<'t>) -> Option<Text> {
        const CHEAPER_THAN_READING: usize = 16;
        let text = self.text(node);
        self.spend(text.units.len() / CHEAPER_THAN_READING).map(|()| text)
    }

    fn shape(&self, node: Node<'t>) -> Option<StringForm<'t>> {
        let shape = self.host_index.grammar.shape(node, self.host_index.source);
        // C++ may take a constructor's arguments for parameters' types.
        let is_name = || {
            regex!(r"^[A-Za-z_]\w*$").is_match(spelling(node, self.host_index.source).as_bytes())
        };
        shape.or_else(|| is_name().then_some(StringForm::Name))
    }

    pub fn joined(&mut self, parts: &[Node<'t>], separator: &str) -> Text {
        let mut text = Text::default();
        for (index, &part) in parts.iter().enumerate() {
            if index > 0 {
                self.spend(separator.len());
                text.push_glue(separator);
            }
            let is_followed = self.follows_terms || self.is_spelled_out(part);
            text.append(if is_followed { self.text(part) } else { Text::hole(part.byte_range()) });
            if *self.budget == 0 {
                return Text::default();
            }
        }
        text
    }

    /// Whether the node's text begins in the node itself, and not in a variable.
    fn is_spelled_out(&self, node: Node<'t>) -> bool {
        let subject =
            |node: &Node<'t>| match self.host_index.grammar.shape(*node, self.host_index.source)? {
                StringForm::Same(it) | StringForm::Template(it, _) | StringForm::Replace(it, _) => {
                    Some(it)
                }
                _ => None,
            };
        std::iter::successors(Some(node), subject).take(DEPTH).all(|it| it.kind() != "identifier")
    }

    fn items(&mut self, mut list: Node<'t>) -> Option<Vec<Node<'t>>> {
        for _ in 0..DEPTH {
            self.visited.push(list.id());
            list = match self.shape(list)? {
                StringForm::List(items) => return Some(items),
                StringForm::Name => self.host_index.value_of(list)?,
                StringForm::Same(inner) => inner,
                _ => return None,
            };
        }
        None
    }
}
