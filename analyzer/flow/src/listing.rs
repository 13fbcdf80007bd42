//! Prints a trace, for whoever works on the analysis.

use cllint_front::unit::Context;

use crate::term::{Node, Term};
use crate::trace::{Action, CollectiveKind, Event, Extent, Trace};

/// Terms share their operands, so one that is spelled out in full can be exponentially long.
const DEEPEST: usize = 8;

impl Trace {
    /// A line for each event with the condition on which it is reached, indented by its loops.
    pub fn listing(&self, cx: &Context<'_>) -> String {
        let printer = Printer { trace: self, cx };
        self.events.iter().map(|it| printer.line(it)).collect()
    }
}

struct Printer<'a> {
    trace: &'a Trace,
    cx: &'a Context<'a>,
}

impl Printer<'_> {
    fn line(&self, event: &Event) -> String {
        let (trace, show) = (self.trace, |term| self.term(term, DEEPEST));
        let indent = "  ".repeat(trace.nest(event.within).len());
        let action = match &event.action {
            Action::Access(it) => {
                format!("{:?} {} bytes at {}", it.kind, it.size, show(it.address))
            }
            Action::Subscript(it) => match it.extent {
                Extent::Elements(length) => format!("Index {} of {length}", show(it.position)),
                Extent::Bytes(size) => format!("Check {size} bytes at {}", show(it.position)),
            },
            Action::Collective(it) => match it.kind {
                CollectiveKind::Barrier(flags, _) => format!("Barrier {}", show(flags)),
                _ => format!("Collective {}", self.cx.token_text(event.site.range.first)),
            },
            Action::Loop(id) => {
                let mut text = "Loop".to_owned();
                for &term in &trace[*id].carried[1..] {
                    if let Node::Carried { first, next, .. } = trace.terms[term] {
                        text +=
                            &format!(" [{} = {}, then {}]", show(term), show(first), show(next));
                    }
                }
                text
            }
            Action::Return => "Return".to_owned(),
            Action::Sample(position) => format!("Sample at {}", show(*position)),
        };
        let conditions = trace.conditions(event.guard).map(|it| it.condition);
        let own = conditions.filter(|&it| trace.loop_running(it).is_none());
        let mut guards = Vec::from_iter(own.map(|it| format!(" if {}", show(it))));
        guards.reverse();
        format!("{indent}{action}{}\n", guards.concat())
    }

    fn term(&self, term: Term, depth: usize) -> String {
        let (cx, node) = (self.cx, self.trace.terms[term]);
        let name = match node {
            Node::Constant(value) => return value.to_string(),
            Node::Float(bits) => return format!("{:?}", f64::from_bits(bits)),
            Node::Query(query, dimension) => return format!("{query:?}({dimension})"),
            Node::External(name) => return cx.text(name).to_owned(),
            Node::Argument { parameter, offset } => {
                let decl = cx.model.locals.raw.get(usize::from(parameter));
                return displaced(
                    decl.map_or("offset", |it| cx.text(it.name.symbol)),
                    offset.into(),
                );
            }
            Node::Address(object, offset) => {
                return displaced(cx.token_text(self.trace[object].declared), offset);
            }
            Node::Convert(_, inner) if self.trace.terms.unconverted(term) != term => {
                return self.term(self.trace.terms.unconverted(inner), depth);
            }
            Node::Element | Node::Havoc(_) | Node::Carried { .. } => return number(term),
            _ if depth == 0 => return number(term),
            Node::Binary(op, ..) => format!("{op:?}"),
            Node::Convert(ty, _) => format!("{ty:?}"),
            _ => format!("{node:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        let operands = node.operands().into_iter().map(|it| self.term(it, depth - 1));
        format!("{name}({})", Vec::from_iter(operands).join(", "))
    }
}

fn number(term: Term) -> String {
    format!("t{}", term.index())
}

fn displaced(name: &str, offset: i64) -> String {
    if offset == 0 { name.to_owned() } else { format!("{name}{offset:+}") }
}
