//! The control-flow graph of one declaration, and which parts of it are reached.
//!
//! clang gives some warnings only in code that it thinks reachable, and with `-Werror` one too many
//! is a false error. So an edge that a compiler might rule out is doubtful, and what lies only
//! behind such edges is too.

mod conditions;
mod expressions;
mod statements;

use std::collections::BTreeMap;

use cllint_base::define_id;
use cllint_base::id::{IndexVec, index_vec};
use cllint_base::limits::with_stack;
use cllint_base::symbol::Symbol;
use cllint_base::token::{TokenId, TokenRange};
use cllint_front::syntax::ast::{ExprId, StmtId};
use cllint_front::unit::Context;
use rustc_hash::FxHashMap;

pub use self::conditions::is_halt;
use self::statements::Switch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Never,
    Doubtful,
    /// A compiler takes it to be reachable.
    Sure,
}

define_id! {
    /// A basic block.
    Block
}

impl Block {
    const ENTRY: Self = Self::from_raw_unchecked(0);
    /// No edge leads to it.
    const DEAD: Self = Self::from_raw_unchecked(1);
}

pub struct Reachability {
    of_blocks: IndexVec<Block, Reach>,
    /// The block of each token from this one on.
    starts: BTreeMap<TokenId, Block>,
    /// The blocks in which each statement starts and ends.
    ends: IndexVec<StmtId, [Block; 2]>,
}

impl Reachability {
    /// It costs a pass over the declaration, so rules ask only once they have a suspect.
    pub fn of(cx: &Context<'_>) -> Self {
        let mut builder = Builder {
            cx,
            successors: index_vec![Vec::new(); 2],
            current: Block::ENTRY,
            starts: BTreeMap::new(),
            marked: Block::ENTRY,
            ends: index_vec![[Block::DEAD; 2]; cx.ast.stmts.len()],
            forks: expressions::forks(cx),
            is_visited: index_vec![false; cx.ast.exprs.len()],
            targets: Targets::default(),
            labels: FxHashMap::default(),
            interruptions: 0,
        };
        if let Some(body) = cx.body() {
            builder.statement(body);
        }
        builder.expressions_outside_statements();
        let mut of_blocks = index_vec![Reach::Never; builder.successors.len()];
        let mut pending = vec![(Block::ENTRY, Reach::Sure)];
        while let Some((block, reach)) = pending.pop() {
            if reach > of_blocks[block] {
                of_blocks[block] = reach;
                pending.extend(builder.successors[block].iter().map(|it| (it.0, reach.min(it.1))));
            }
        }
        Self { of_blocks, starts: builder.starts, ends: builder.ends }
    }

    /// Of an operation, which takes both its first and its last operand.
    pub fn reach(&self, range: TokenRange) -> Reach {
        let [first, last] = [range.first, range.last].map(|it| block_at(&self.starts, it));
        self.of_blocks[first].min(self.of_blocks[last])
    }

    pub fn is_sure(&self, range: TokenRange) -> bool {
        self.reach(range) == Reach::Sure
    }

    pub fn is_dead(&self, range: TokenRange) -> bool {
        self.reach(range) == Reach::Never
    }

    /// Whether control may enter a statement, but never gets to its end.
    pub fn always_leaves(&self, statement: StmtId) -> bool {
        let [start, end] = self.ends[statement].map(|it| self.of_blocks[it]);
        start != Reach::Never && end == Reach::Never
    }
}

fn block_at(starts: &BTreeMap<TokenId, Block>, token: TokenId) -> Block {
    starts.range(..=token).next_back().map_or(Block::ENTRY, |it| *it.1)
}

/// Where the jumps in a statement lead.
#[derive(Default)]
struct Targets {
    of_break: Option<Block>,
    of_continue: Option<Block>,
    switch: Option<Switch>,
}

/// It goes through the text in order.
struct Builder<'a> {
    cx: &'a Context<'a>,
    successors: IndexVec<Block, Vec<(Block, Reach)>>,
    current: Block,
    starts: BTreeMap<TokenId, Block>,
    /// The block that was last put in `starts`.
    marked: Block,
    ends: IndexVec<StmtId, [Block; 2]>,
    /// The expressions that control does not simply pass through, outermost first.
    forks: Vec<ExprId>,
    is_visited: IndexVec<ExprId, bool>,
    targets: Targets,
    labels: FxHashMap<Symbol, Block>,
    /// The number of places so far that control may never get past, such as jumps and endless loops.
    interruptions: usize,
}

impl Builder<'_> {
    fn block(&mut self) -> Block {
        self.successors.push(Vec::new())
    }

    fn edge(&mut self, from: Block, to: Block, reach: Reach) {
        self.successors[from].push((to, reach));
    }

    /// Runs on into a block.
    fn enter(&mut self, block: Block, reach: Reach) {
        self.edge(self.current, block, reach);
        self.current = block;
    }

    fn jump(&mut self, target: Option<Block>) {
        if let Some(target) = target {
            self.edge(self.current, target, Reach::Sure);
        }
        self.current = Block::DEAD;
        self.interruptions += 1;
    }

    fn mark(&mut self, token: TokenId) {
        if self.marked != self.current {
            self.marked = self.current;
            self.starts.insert(token, self.current);
        }
    }

    /// Adds a statement or an expression. With no interruption in it, a compiler gets to its end
    /// whichever branches it rules out.
    fn construct(&mut self, range: TokenRange, add: impl FnOnce(&mut Self)) {
        let (start, interruptions) = (self.current, self.interruptions);
        self.mark(range.first);
        with_stack(|| add(self));
        if self.current != start && self.interruptions == interruptions {
            let end = self.block();
            self.edge(start, end, Reach::Sure);
            self.enter(end, Reach::Sure);
        }
        self.mark(range.last.next());
    }
}
