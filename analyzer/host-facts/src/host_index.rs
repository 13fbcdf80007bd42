//! One walk over the host's tree, which lists its strings, variables, OpenCL calls and markers.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::{Node, Tree};

use crate::languages::{Construct, Grammar, OptionSource, StringForm, spelling};
use crate::limits::BINDINGS;

/// Assignments within an assignment's target would each go through all that lies below them.
const DEEPEST_PATTERN: usize = 16;

pub struct HostIndex<'t> {
    pub source: &'t str,
    pub grammar: &'static dyn Grammar,
    /// The string expressions that are not part of a larger one, in order.
    pub roots: Vec<Root<'t>>,
    pub creations: Vec<Creation<'t>>,
    pub comments: Vec<Node<'t>>,
    /// By their scope and their end.
    builds: BTreeMap<((usize, usize), usize), Vec<OptionSource<'t>>>,
    bindings: FxHashMap<&'t str, Vec<Binding<'t>>>,
    /// How often each name occurs.
    occurrences: FxHashMap<&'t str, usize>,
    /// By a value's node, the variable that gets it.
    variables: FxHashMap<usize, &'t str>,
    /// The nodes that are part of a larger string expression.
    inner: FxHashSet<usize>,
    /// Nodes such as `a + b` in `a + b + c`, which are neither terms nor roots.
    partial_sums: FxHashSet<usize>,
}

#[derive(Clone, Copy)]
pub struct Root<'t> {
    pub node: Node<'t>,
    /// Whether it is a variable's value that nothing else in the file touches.
    pub is_alone: bool,
}

/// A call that makes a program from source text.
pub struct Creation<'t> {
    pub sources: Vec<Node<'t>>,
    options: Option<Vec<OptionSource<'t>>>,
    place: Enclosure,
}

struct Binding<'t> {
    value: Option<Node<'t>>,
    /// Whether `value` is an item that is added to what the variable holds.
    is_addition: bool,
    place: Enclosure,
}

#[derive(Clone)]
struct Enclosure {
    end: usize,
    /// The innermost function or class, and the innermost block.
    scope: Range<usize>,
    block: Range<usize>,
}

impl Enclosure {
    fn scope_key(&self) -> (usize, usize) {
        (self.scope.start, self.scope.end)
    }
}

impl<'t> HostIndex<'t> {
    pub fn of(tree: &'t Tree, source: &'t str, grammar: &'static dyn Grammar) -> Self {
        let mut host_index = Self {
            source,
            grammar,
            roots: Vec::new(),
            creations: Vec::new(),
            comments: Vec::new(),
            builds: BTreeMap::new(),
            bindings: FxHashMap::default(),
            occurrences: FxHashMap::default(),
            variables: FxHashMap::default(),
            inner: FxHashSet::default(),
            partial_sums: FxHashSet::default(),
        };
        let file = Enclosure { end: 0, scope: 0..usize::MAX, block: 0..usize::MAX };
        let mut pending = vec![(tree.root_node(), file)];
        let mut cursor = tree.walk();
        while let Some((node, place)) = pending.pop() {
            if let Some(inside) =
                host_index.visit(node, Enclosure { end: node.end_byte(), ..place })
            {
                let start = pending.len();
                pending.extend(node.named_children(&mut cursor).map(|it| (it, inside.clone())));
                pending[start..].reverse();
            }
        }
        for root in &mut host_index.roots {
            let variable = host_index.variables.get(&root.node.id());
            root.is_alone =
                variable.is_some_and(|name| host_index.occurrences.get(name) == Some(&1));
        }
        host_index
    }

    /// Returns the place of the node's children, if they are to be visited.
    fn visit(&mut self, node: Node<'t>, mut place: Enclosure) -> Option<Enclosure> {
        match node.kind() {
            "comment" | "line_comment" | "block_comment" => {
                self.comments.push(node);
                return None;
            }
            "block" | "compound_statement" => place.block = node.byte_range(),
            "identifier" | "type_identifier" => {
                *self.occurrences.entry(spelling(node, self.source)).or_default() += 1;
            }
            _ => {}
        }
        match self.grammar.role(node, self.source) {
            Some(Construct::Documentation) => return None,
            Some(Construct::Scope) => {
                (place.scope, place.block) = (node.byte_range(), node.byte_range())
            }
            Some(Construct::Binding { name, value }) => self.bind(name, value, false, &place),
            Some(Construct::Addition { name, item }) => self.bind(name, Some(item), true, &place),
            Some(Construct::Create { sources, options }) => {
                self.creations.push(Creation { sources, options, place: place.clone() });
            }
            Some(Construct::Build(options)) => {
                self.builds.insert((place.scope_key(), place.end), options);
            }
            None => {}
        }
        self.note_shape(node);
        Some(place)
    }

    fn note_shape(&mut self, node: Node<'t>) {
        let is_inner = self.inner.remove(&node.id());
        if self.partial_sums.remove(&node.id()) {
            return;
        }
        let components = match self.grammar.shape(node, self.source) {
            None | Some(StringForm::Name) => return,
            Some(StringForm::Literal) => Vec::new(),
            Some(StringForm::Sum(nodes) | StringForm::List(nodes)) => nodes,
            Some(StringForm::Same(node) | StringForm::Template(node, _)) => vec![node],
            Some(StringForm::Join(first, second) | StringForm::Replace(first, second)) => {
                vec![first, second]
            }
        };
        self.inner.extend(components.iter().map(Node::id));
        let left = |node: &Node<'t>| node.child_by_field_name("left");
        let partial = std::iter::successors(left(&node), left).map(|it| it.id());
        self.partial_sums.extend(partial.take_while(|id| !self.inner.contains(id)));
        if !is_inner {
            self.roots.push(Root { node, is_alone: false });
        }
    }

    fn bind(
        &mut self,
        target: Node<'t>,
        value: Option<Node<'t>>,
        is_addition: bool,
        place: &Enclosure,
    ) {
        let is_plain = target.kind() == "identifier";
        if is_plain && let Some(value) = value {
            self.variables.insert(value.id(), spelling(target, self.source));
        }
        // Any name in a pattern, a parameter list or `list[0]` may change.
        let mut pending = vec![(target, 0)];
        while let Some((node, depth)) = pending.pop() {
            if node.kind() == "identifier" {
                let binding = Binding {
                    value: value.filter(|_| is_plain),
                    is_addition,
                    place: place.clone(),
                };
                self.bindings.entry(spelling(node, self.source)).or_default().push(binding);
            } else if depth < DEEPEST_PATTERN
                && !matches!(node.kind(), "attribute" | "field_expression")
            {
                pending.extend(node.named_children(&mut node.walk()).map(|it| (it, depth + 1)));
            }
        }
    }

    /// The expression whose value a variable certainly has where `name` stands.
    pub fn value_of(&self, name: Node<'t>) -> Option<Node<'t>> {
        let at = name.start_byte();
        let all =
            self.bindings.get(spelling(name, self.source)).filter(|all| all.len() <= BINDINGS)?;
        let visible = all.iter().filter(|it| it.place.scope.contains(&at));
        let scope = &visible.map(|it| &it.place.scope).min_by_key(|scope| scope.len())?.clone();
        let mut own = all.iter().filter(|it| it.place.scope == *scope);
        if own.clone().count() == 1 {
            return own
                .next()
                .filter(|only| only.value.is_none_or(|it| !it.byte_range().contains(&at)))?
                .value;
        }
        let latest = own.filter(|it| it.place.end <= at).max_by_key(|it| it.place.end)?;
        latest.value.filter(|_| !latest.is_addition && latest.place.block.contains(&at))
    }

    /// The build options of a program: its own, or those of the next build call in its function.
    pub fn options_of<'a>(&'a self, creation: &'a Creation<'t>) -> Option<&'a [OptionSource<'t>]> {
        let (scope, end) = (creation.place.scope_key(), creation.place.end);
        let mut later = self.builds.range((scope, end + 1)..(scope, usize::MAX));
        let next = later.next().map(|(_, options)| options);
        creation.options.as_ref().or(next).map(Vec::as_slice)
    }
}
