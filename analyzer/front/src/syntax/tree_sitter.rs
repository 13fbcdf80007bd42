//! The only code that speaks to tree-sitter: from a fragment's bytes to a flat tree.
//!
//! `a[i] = b;` and `c[j] = d;` have the same bytes, and real code has few such shapes, so each
//! thread remembers those it has parsed.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tree_sitter::{Language, ParseOptions, ParseState, Parser, Tree};

use super::words::mark;

/// The bytes of fragments that a thread remembers, before it starts afresh.
const CACHE_BYTES: usize = 1 << 18;

macro_rules! node_kinds {
    ($($kind:ident = $($name:literal)|+,)*) => {
        /// The named nodes of the grammar.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Kind { $($kind,)* }

        impl Kind {
            fn named(name: &str) -> Option<Self> {
                match name {
                    $($($name)|+ => Some(Self::$kind),)*
                    _ => None,
                }
            }
        }
    };
}

node_kinds! {
    Fragment = "fragment",
    Function = "function_definition",
    Declaration = "declaration" | "field_declaration",
    Parameter = "parameter_declaration",
    TypeName = "type_descriptor",
    StaticAssert = "static_assert_declaration",

    SimpleSpecifier = "storage_class_specifier" | "type_qualifier" | "primitive_type",
    TypeIdentifier = "type_identifier",
    Record = "struct_specifier" | "union_specifier",
    Enum = "enum_specifier",
    Enumerator = "enumerator",
    Typeof = "typeof_specifier",
    Alignas = "alignas_qualifier",
    Attributes = "attribute_specifier",
    Attribute = "attribute",

    InitDeclarator = "init_declarator",
    WrappedDeclarator = "attributed_declarator" | "parenthesized_declarator"
        | "abstract_parenthesized_declarator",
    PointerDeclarator = "pointer_declarator" | "abstract_pointer_declarator",
    ArrayDeclarator = "array_declarator" | "abstract_array_declarator",
    FunctionDeclarator = "function_declarator" | "abstract_function_declarator",
    Parameters = "parameter_list",
    Variadic = "variadic_parameter",
    BitWidth = "bitfield_clause",

    Entries = "field_declaration_list" | "enumerator_list" | "initializer_list",
    Designated = "initializer_pair",
    FieldDesignator = "field_designator" | "field_identifier",
    IndexDesignator = "subscript_designator",

    Compound = "compound_statement",
    ExpressionStatement = "expression_statement",
    Head = "if_statement" | "switch_statement" | "while_statement" | "for_statement"
        | "case_statement",
    Goto = "goto_statement",
    Return = "return_statement",
    Break = "break_statement",
    Continue = "continue_statement",
    Asm = "gnu_asm_expression",
    AsmOutputs = "gnu_asm_output_operand_list",
    AsmInputs = "gnu_asm_input_operand_list",
    AsmOperand = "gnu_asm_operand",
    // Statements are cut up before these could form.
    Unused = "do_statement" | "else_clause" | "labeled_statement",

    Identifier = "identifier" | "statement_identifier",
    Literal = "number_literal",
    String = "string_literal",
    Paren = "parenthesized_expression",
    Unary = "unary_expression" | "pointer_expression" | "update_expression",
    LabelAddress = "gnu_label_address",
    Binary = "binary_expression",
    Assign = "assignment_expression",
    Comma = "comma_expression",
    Conditional = "conditional_expression",
    Call = "call_expression",
    Arguments = "argument_list",
    Index = "subscript_expression",
    Member = "field_expression",
    Cast = "cast_expression",
    VectorLiteral = "vector_literal",
    CompoundLiteral = "compound_literal_expression",
    Query = "sizeof_expression",
    Generic = "generic_expression",
    Block = "block_literal",
}

/// A tree's named nodes, parents before children.
pub(super) type Shape = Rc<[ShapeNode]>;

#[derive(Clone, Copy, Debug)]
pub(super) struct ShapeNode {
    pub kind: Kind,
    /// With `last`, the bytes that it covers.
    pub first: u32,
    pub last: u32,
    /// The index of the first node that is no descendant.
    pub end: u32,
}

/// The tree of a fragment, if the grammar takes it.
pub(super) fn parse(text: &[u8]) -> Option<Shape> {
    SHAPES.with_borrow_mut(|shapes| {
        if let Some(known) = shapes.cache.get(text) {
            return known.clone();
        }
        // Failing is far slower than succeeding, and most attempts at a repair fail this way.
        let tree = is_balanced(text).then(|| shapes.parse(text)).flatten();
        let shape = tree.map(|tree| shapes.flatten(&tree));
        shapes.remember(text, shape.clone());
        shape
    })
}

fn is_balanced(text: &[u8]) -> bool {
    let mut closers = SmallVec::<[u8; 16]>::new();
    let is_nested = text.iter().all(|&mark| match mark {
        b')' | b']' => closers.pop() == Some(mark),
        _ => {
            closers.extend(mark::closer_of(mark));
            true
        }
    });
    is_nested && closers.is_empty()
}

/// The first byte of a refused fragment that no valid one has after the same start.
///
/// A tree with errors shows where recovery was cheapest, which may be far from there. Only the
/// parser's log tells where it was when its last reading failed.
pub(super) fn first_fault(text: &[u8]) -> usize {
    let progress = Arc::new(Mutex::new(ControlFlow::Continue(0)));
    let logged = Arc::clone(&progress);
    SHAPES.with_borrow_mut(|shapes| {
        shapes.parser.set_logger(Some(Box::new(move |_, line| {
            let Ok(mut progress) = logged.lock() else { return };
            let ControlFlow::Continue(reached) = *progress else { return };
            if line.starts_with("resume version") {
                *progress = ControlFlow::Break(reached);
            } else if line.starts_with("process version") {
                let column = line.rsplit(':').next().and_then(|column| column.parse().ok());
                *progress = ControlFlow::Continue(reached.max(column.unwrap_or(0)));
            }
        })));
        shapes.parse(text);
        shapes.parser.set_logger(None);
    });
    progress.lock().ok().and_then(|progress| progress.break_value()).unwrap_or(text.len())
}

thread_local! {
    static SHAPES: RefCell<Shapes> = RefCell::new(Shapes::new());
}

struct Shapes {
    parser: Parser,
    /// By tree-sitter's id.
    kinds: Vec<Option<Kind>>,
    cache: FxHashMap<Box<[u8]>, Option<Shape>>,
    cached_bytes: usize,
}

impl Shapes {
    fn new() -> Self {
        let language = Language::new(tree_sitter_opencl::EXPANDED);
        let mut parser = Parser::new();
        parser.set_language(&language).expect("the parser is generated for this tree-sitter");
        let ids = 0..language.node_kind_count() as u16;
        let kinds = ids.map(|id| language.node_kind_for_id(id).and_then(Kind::named)).collect();
        Self { parser, kinds, cache: FxHashMap::default(), cached_bytes: 0 }
    }

    /// Gives up at the first error: tree-sitter's own recovery is slow.
    fn parse(&mut self, text: &[u8]) -> Option<Tree> {
        let mut stop_at_error = |state: &ParseState| {
            if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut stop_at_error);
        let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
        let tree = self.parser.parse_with_options(&mut read, None, Some(options));
        if tree.is_none() {
            self.parser.reset();
        }
        tree.filter(|tree| !tree.root_node().has_error())
    }

    /// Moving the cursor is slow, so it stops at a node's last named child.
    fn flatten(&self, tree: &Tree) -> Shape {
        let mut nodes = Vec::with_capacity(tree.root_node().descendant_count());
        // Each with the number of its named children that are still to come.
        let mut ancestors = SmallVec::<[(usize, usize); 16]>::new();
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            if let Some(kind) = self.kinds[usize::from(node.kind_id())] {
                let (first, last) = (node.start_byte() as u32, node.end_byte() as u32 - 1);
                let (index, children) = (nodes.len(), node.named_child_count());
                nodes.push(ShapeNode { kind, first, last, end: index as u32 + 1 });
                if let Some(parent) = ancestors.last_mut() {
                    parent.1 -= 1;
                }
                if children > 0 && cursor.goto_first_child() {
                    ancestors.push((index, children));
                    continue;
                }
            }
            while ancestors.last().is_none_or(|it| it.1 == 0) || !cursor.goto_next_sibling() {
                let Some((finished, _)) = ancestors.pop() else { return nodes.into() };
                nodes[finished].end = nodes.len() as u32;
                cursor.goto_parent();
            }
        }
    }

    fn remember(&mut self, text: &[u8], shape: Option<Shape>) {
        self.cached_bytes += text.len();
        if self.cached_bytes > CACHE_BYTES {
            self.cache.clear();
            self.cached_bytes = text.len();
        }
        self.cache.insert(text.into(), shape);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_named_node_has_a_kind() {
        let language = Language::new(tree_sitter_opencl::EXPANDED);
        let named = (0..language.node_kind_count() as u16)
            .filter(|&id| language.node_kind_is_named(id))
            .filter_map(|id| language.node_kind_for_id(id));
        let missing: Vec<_> = named.filter(|name| Kind::named(name).is_none()).collect();
        assert_eq!(missing, [""; 0]);
    }

    #[test]
    fn the_first_fault_is_where_every_reading_has_failed() {
        for (text, fault) in [("i=(i+n;", 6), ("i=n", 3), (")i;", 0), ("(u)ii;", 4), ("i#i;", 1)] {
            assert!(parse(text.as_bytes()).is_none());
            assert_eq!(first_fault(text.as_bytes()), fault, "{text}");
        }
    }
}
