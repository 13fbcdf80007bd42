//! Joining, filling in and reading the text of strings.

use std::rc::Rc;

use cllint_base::launch::Number;

use super::{Call, Machine, Operand};
use crate::ir::{Expr, Literal, Name, Operator, Span};
use crate::limits::VARIANTS;
use crate::recognize;
use crate::seen::Loose;
use crate::template::{self, NAMED, Syntax};
use crate::text::{Content, Text};
use crate::values::rope::{Piece, Rope, spliced};
use crate::values::types::Ty;
use crate::values::value::{Items, Place, UNKNOWN, Value};

impl Machine<'_> {
    /// The text that the value of the expression at `span` is shown as.
    pub(super) fn rope(&mut self, value: &Value, span: Span) -> Rope {
        let value = self.contents(value);
        let shown = |value: &Value| match value {
            Value::Text(rope) => rope.clone(),
            Value::Number(Number::Integer(number), ty)
                if ty.scalar().is_none_or(|it| it.size != Some(1))
                    && !matches!(self.spelling(span), "True" | "False") =>
            {
                Rope::computed(&number.to_string(), span)
            }
            Value::Path(name) if name.ends_with("endl") => Rope::computed("\n", span),
            _ => Rope::hole(span),
        };
        let each = value.alternatives().iter().filter(|it| **it != Value::Null).map(shown);
        each.reduce(|all, it| all.join(&it)).unwrap_or_else(|| Rope::hole(span))
    }

    /// Makes a value of the rope, and keeps it in case no build is found for its kernels.
    pub(super) fn text(&mut self, rope: Rope) -> Value {
        self.run.steps += rope.pieces.len() / 8;
        if rope.has(&|it| it.is_code() && !matches!(it, Piece::File(..))) {
            self.loose.push(Loose { text: rope.clone(), variable: None });
        }
        Value::Text(rope)
    }

    pub(super) fn note_variable(&mut self, name: &Name, value: &Value) {
        if let (Value::Text(rope), Some(last)) = (value, self.loose.last_mut())
            && Rc::ptr_eq(&rope.pieces, &last.text.pieces)
        {
            last.variable.get_or_insert(name.clone());
        }
    }

    /// A list holds either programs and other things, or the lines of one program.
    pub(super) fn note_lines(&mut self, items: &Items, span: Span) {
        let is_cut = |piece: &Piece| {
            matches!(piece, Piece::Text(it) if it.marker.get().is_some()
                || !it.marks.is_empty() && !recognize::is_code(&it.text.outline())
                || !it.marks.is_empty() && !recognize::is_balanced(&it.text.outline()))
        };
        if items.entries.len() > 1
            && items.values().any(|it| matches!(it, Value::Text(rope) if rope.has(&is_cut)))
        {
            let lines = self.joined(&Value::Items(Rc::new(items.clone())), &glue("\n", span), span);
            // Any use of the list that is seen tells more.
            self.text(Rope { generation: 1, ..lines });
        }
    }

    pub(super) fn altered(&mut self, value: &Value, span: Span) -> Value {
        value.map(|it| {
            if let Value::Text(rope) = it { Value::Text(rope.altered(span)) } else { UNKNOWN }
        })
    }

    /// The items of a list with `separator` between them. The lengths among them are left out.
    pub(super) fn joined(&mut self, list: &Value, separator: &Rope, span: Span) -> Rope {
        let list = self.contents(list);
        let each = list.alternatives().iter().filter(|it| **it != Value::Null).map(|list| {
            let Value::Items(items) = list else { return self.rope(list, span) };
            let is_length = |it: &&Value| {
                it.as_integer().is_some() || it.ty().scalar().is_some() || **it == Value::Null
            };
            let has_text = items.values().any(|it| matches!(it, Value::Text(_)));
            let mut parts = Vec::new();
            for item in items.values().filter(|it| !has_text || !is_length(it)) {
                let part = match self.contents(item) {
                    // A text and its length.
                    Value::Items(pair) if pair.entries.len() == 2 => {
                        self.rope(&pair.entries[0].1, span)
                    }
                    item => self.rope(&item, span),
                };
                parts.extend([part, separator.clone()]);
            }
            // What else it may hold counts as there, with text that is not known around it.
            if let Some(rest) =
                items.rest.as_ref().filter(|it| **it != Value::Unset || parts.is_empty())
            {
                let rest = self.rope(rest, span).join(&Rope::default());
                parts.extend([rest, separator.clone(), Rope::hole(span), separator.clone()]);
            }
            parts.pop();
            Rope::concat(parts)
        });
        Vec::from_iter(each).into_iter().reduce(|all, it| all.join(&it)).unwrap_or_default()
    }

    /// `stream << a << b`
    pub(super) fn stream(&mut self, stream: Operand, rest: &[(Operator, Expr)]) -> Value {
        // An operator of the host's own may set a kernel's arguments.
        self.escape(&stream.value);
        let mut ropes = Vec::new();
        for (_, part) in rest {
            let value = self.eval(part);
            self.escape(&value);
            ropes.push(self.rope(&value, part.span));
        }
        let is_text = matches!(stream.value, Value::Text(_));
        if !rest.iter().all(|it| it.0 == Operator::ShiftLeft)
            || !is_text && !ropes.iter().any(Rope::has_words)
        {
            return UNKNOWN;
        }
        match &stream.place {
            Some(place) if is_text || stream.value.ty() == Ty::Text => {
                self.append(place, Rope::concat(ropes), stream.span)
            }
            _ => self.text(Rope::concat(ropes)),
        }
    }

    pub(super) fn append(&mut self, place: &Place, more: Rope, span: Span) -> Value {
        let old = self.stored(place);
        let old = self.rope(&old, span);
        let new = self.text(Rope::concat([old, more]));
        self.write(place, new.clone());
        new
    }

    /// Python's `template % values`.
    pub(super) fn percent(&mut self, template: &Operand, values: &Operand) -> Value {
        let mut call = Call { span: values.span, ..Call::default() };
        match self.contents(&values.value) {
            Value::Items(items) => {
                call.operands.extend(items.entries.iter().map(|(key, value)| Operand {
                    keyword: key.as_string().map(Name::from),
                    ..Operand::new(value.clone(), values.span)
                }));
            }
            value => call.operands.push(Operand::new(value, values.span)),
        }
        self.fill(template, Syntax::Percent, &call, 0)
    }

    /// Fills in a template from the call's operands, from the position `first` on.
    pub(super) fn fill(
        &mut self,
        template: &Operand,
        syntax: Syntax,
        call: &Call,
        first: usize,
    ) -> Value {
        let rope = self.rope(&template.value, template.span);
        // After text that is not known, it is not known which operand comes next.
        let is_counted =
            rope.pieces.iter().all(|it| matches!(it, Piece::Text(it) if !it.text.has_holes()));
        let mut next = first;
        let filled = rope.rewritten(call.span, &mut |literal| {
            self.run.steps += literal.text.units.len() / 64;
            let mut text = literal.text.clone();
            let outline = text.outline();
            let runs = template::fields(&mut text, syntax).into_iter().map(|(run, content)| {
                if matches!(content, Content::Char(_)) {
                    return (run, Err(content));
                }
                let spelled = String::from_utf8_lossy(&outline[run.clone()]).into_owned();
                let plain = regex!(r"^(?:%(?:\((\w+)\))?[hlz]*[sdiu]|\{(\w*)(?::[ds]?)?\})$")
                    .captures(spelled.as_bytes());
                let name = plain
                    .as_ref()
                    .and_then(|it| it.get(1).or(it.get(2)))
                    .map_or("", |it| &spelled[it.range()]);
                let is_next = content != NAMED;
                next += usize::from(is_next) + spelled.matches('*').count();
                let value = match name.parse::<usize>() {
                    _ if plain.is_none() => None,
                    _ if is_next => {
                        call.at(next - 1).filter(|_| is_counted).map(|it| it.value.clone())
                    }
                    Ok(position) => call.at(first + position).map(|it| it.value.clone()),
                    Err(_) => call
                        .keyword(name)
                        .map(|it| it.value.clone())
                        .or_else(|| self.captured(name)),
                };
                let (start, end) = (text.units[run.start].span(), text.units[run.end - 1].span());
                let rope =
                    value.map(|it| self.rope(&it, Span { end: end.end.max(start.end), ..start }));
                (run, rope.filter(|it| !matches!(it.pieces[..], [Piece::Hole(_)])).ok_or(content))
            });
            let runs = Vec::from_iter(runs);
            spliced(literal, &text, runs)
        });
        self.text(filled)
    }

    /// The variable that Rust's `format!("{name}")` takes.
    fn captured(&mut self, name: &str) -> Option<Value> {
        let located = (self.family() == crate::languages::Family::Rust)
            .then(|| self.locate_name(&name.into()))?;
        Some(self.value_of(&located))
    }

    pub(super) fn replaced(
        &mut self,
        subject: &Operand,
        old: &Value,
        new: &Operand,
        span: Span,
    ) -> Value {
        let rope = self.rope(&subject.value, subject.span);
        let Some(old) = old.as_string().filter(|it| !it.is_empty()) else {
            return self.text(rope.altered(span));
        };
        let old = Text::computed(&old, span).outline();
        let new = Some(self.rope(&new.value, new.span))
            .filter(|it| !matches!(it.pieces[..], [Piece::Hole(_)]));
        let rope = rope.rewritten(span, &mut |literal| {
            self.run.steps += literal.text.units.len() / 64;
            let outline = literal.text.outline();
            let runs = memchr::memmem::find_iter(&outline, &old).map(|at| {
                // A finding in the new text belongs where the template uses it.
                let (first, last) =
                    (literal.text.units[at].span(), literal.text.units[at + old.len() - 1].span());
                let here = new.as_ref().and_then(Rope::known).filter(|it| !it.contains('\n'));
                let here = here
                    .map(|it| Rope::computed(&it, Span { end: last.end.max(first.end), ..first }));
                (at..at + old.len(), here.or(new.clone()).ok_or(NAMED))
            });
            let runs = Vec::from_iter(runs);
            if runs.is_empty() {
                Piece::Text(literal.clone()).into()
            } else {
                spliced(literal, &literal.text, runs)
            }
        });
        self.text(rope)
    }

    pub(super) fn joined_path(&mut self, parts: &[Operand]) -> Value {
        let ropes = parts.iter().flat_map(|it| [self.rope(&it.value, it.span), glue("/", it.span)]);
        let mut ropes = Vec::from_iter(ropes);
        ropes.pop();
        Value::Text(Rope::concat(ropes))
    }

    /// The text of the file that has this path.
    pub(super) fn file_named(&mut self, path: &Value, span: Span) -> Value {
        let rope = self.rope(path, span);
        if rope.has_file() {
            return Value::Text(Rope::from_iter(
                rope.pieces.iter().filter(|it| it.is_code()).cloned(),
            ));
        }
        let (variants, is_all) = rope.variants();
        let files = variants
            .iter()
            .take(VARIANTS)
            .map(|it| file_in(it).map_or(Rope::hole(span), Rope::from));
        let files =
            files.chain((!is_all).then(|| Rope::hole(span))).reduce(|all, it| all.join(&it));
        files.filter(Rope::has_file).map_or(Value::Unknown(Ty::Text), Value::Text)
    }
}

/// Text that the host adds between strings.
pub(super) fn glue(text: &str, after: Span) -> Rope {
    let span = Span { start: after.end, ..after };
    Piece::Text(Literal::new(Text::computed(text, span), span)).into()
}

/// The file whose path ends as the rope does.
pub(super) fn file_in(path: &Rope) -> Option<Piece> {
    let (mut tail, mut span) = (String::new(), None);
    for piece in path.pieces.iter().rev() {
        let Piece::Text(literal) = piece else { break };
        let units = literal.text.units.iter().rev();
        let known = Vec::from_iter(
            units.map_while(|it| if let Content::Char(it) = it.content { Some(it) } else { None }),
        );
        tail.extend(&known);
        span.get_or_insert(literal.span);
        if known.len() < literal.text.units.len() {
            break;
        }
    }
    let tail = String::from_iter(tail.chars().rev());
    let is_name =
        regex!(r"(^|[/\\])\w[^/\\\n]*\.\w+$").is_match(tail.as_bytes()) && !tail.contains('\n');
    is_name.then(|| Some(Piece::File(tail.into(), span?)))?
}
