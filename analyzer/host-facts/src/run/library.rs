//! What the languages' own libraries do to strings, numbers and files.

use cllint_base::launch::Number;

use super::aliases::without_numbers;
use super::resolve::coerced;
use super::strings::glue;
use super::{Call, Machine, Operand};
use crate::ir::{PLAIN, qualifier};
use crate::languages::Family;
use crate::template::Syntax;
use crate::values::rope::Rope;
use crate::values::types::Ty;
use crate::values::value::{Items, UNKNOWN, Value};

impl Machine<'_> {
    pub(super) fn call_library(&mut self, call: &Call) -> Value {
        let result = match call.path.strip_prefix("numpy.") {
            Some(name) => Some(self.call_numpy(name, call)),
            None => (self.text_function(call))
                .or_else(|| self.list_function(call))
                .or_else(|| self.other_function(call)),
        };
        result.unwrap_or_else(|| self.call_unknown(call))
    }

    fn text_function(&mut self, call: &Call) -> Option<Value> {
        let (name, span) = (call.name(), call.span);
        let is_text = matches!(qualifier(&call.path), Some("String" | "CString" | "CStr"));
        Some(match name {
            "to_string" | "str" | "valueOf" | "toString" | "intToString"
                if call.operands.len() == 1 =>
            {
                Value::Text(self.rope(&call.value(0), span))
            }
            "new" | "with_capacity"
                if is_text
                    && call.value(0).as_string().is_none()
                    && !matches!(call.value(0), Value::Text(_)) =>
            {
                if name == "new" && !call.operands.is_empty() {
                    UNKNOWN
                } else {
                    Value::Text(Rope::default())
                }
            }
            "from" | "new" | "from_utf8" if is_text => call.value(0),
            "dedent"
            | "cleandoc"
            | "indoc_"
            | "strdup"
            | "g_strdup"
            | "istreambuf_iterator"
            | "Path"
            | "get"
                if matches!(call.value(0), Value::Text(_)) && call.operands.len() == 1 =>
            {
                call.value(0)
            }
            "join" | "joinpath" if call.path.contains("path") => self.joined_path(&call.operands),
            "abspath" | "realpath" | "normpath" => call.value(0),
            "concat_" => {
                let ropes =
                    Vec::from_iter(call.operands.iter().map(|it| self.rope(&it.value, it.span)));
                self.text(Rope::concat(ropes))
            }
            "format_" | "formatdoc_" => self.fill(call.at(0)?, Syntax::Braces, call, 1),
            "format" if self.family() == Family::Cpp => {
                self.fill(call.at(0)?, Syntax::Braces, call, 1)
            }
            "format" | "g_strdup_printf" if self.family() != Family::Python => {
                self.fill(call.at(0)?, Syntax::Percent, call, 1)
            }
            "write_" | "writeln_" => {
                let more = self.fill(call.at(1)?, Syntax::Braces, call, 2);
                let end = glue(if name == "write_" { "" } else { "\n" }, span);
                let more = Rope::concat([self.rope(&more, span), end]);
                self.append(&self.target_of(call.at(0)?)?, more, span)
            }
            "sprintf" | "snprintf" | "sprintf_s" | "_snprintf" | "g_snprintf" | "asprintf" => {
                let template = if name == "sprintf"
                    || name == "asprintf"
                    || matches!(call.value(1), Value::Text(_))
                {
                    1
                } else {
                    2
                };
                let text = self.fill(call.at(template)?, Syntax::Percent, call, template + 1);
                self.put(call.at(0)?, &text, false)
            }
            "strcpy" | "strncpy" | "strlcpy" | "g_strlcpy" => {
                self.put(call.at(0)?, &call.value(1), false)
            }
            "strcat" | "strncat" | "strlcat" | "g_strlcat" => {
                self.put(call.at(0)?, &call.value(1), true)
            }
            "strcpy_s" | "strcat_s" => {
                self.put(call.at(0)?, &call.operands.last()?.value, name == "strcat_s")
            }
            "strcmp" => match call.value(0).equals(&call.value(1)) {
                Some(true) => Value::integer(0),
                _ => UNKNOWN,
            },
            "replace_all" => {
                let text = self.replaced(call.at(0)?, &call.value(1), call.at(2)?, span);
                self.put(call.at(0)?, &text, false)
            }
            "open" | "fopen" | "include_str_" | "read_to_string" | "readString"
            | "readAllBytes" => self.file_named(&call.value(0), span),
            "fopen_s" => {
                let file = self.file_named(&call.value(1), span);
                self.put(call.at(0)?, &file, false)
            }
            "fread" | "fgets" | "read" | "getline" => {
                let is_file =
                    |it: &&Operand| matches!(&it.value, Value::Text(rope) if rope.has_file());
                let (file, buffer) =
                    if name.starts_with('f') { (call.operands.last(), 0) } else { (call.at(0), 1) };
                let file = file.filter(is_file)?.value.clone();
                self.put(call.at(buffer)?, &file, false)
            }
            "fclose" | "fseek" | "ftell" | "rewind" | "feof" | "fstat" | "close" => {
                let pointers =
                    call.operands.iter().filter(|it| matches!(it.value, Value::Pointer(_)));
                self.call_unknown(&Call {
                    operands: pointers.cloned().collect(),
                    ..Call::default()
                })
            }
            _ => return None,
        })
    }

    /// Writes text to a buffer, or adds it.
    fn put(&mut self, buffer: &Operand, text: &Value, appends: bool) -> Value {
        let Some(mut place) = self.target_of(buffer) else { return UNKNOWN };
        let is_inside = !place.path.is_empty() && self.type_at(&place).scalar().is_some();
        place.path.truncate(place.path.len() - usize::from(is_inside));
        let rope = self.rope(text, buffer.span);
        if (appends || is_inside) && !(rope.has_file() && self.stored(&place).is_unknown()) {
            self.append(&place, rope, buffer.span);
        } else {
            self.write(&place, Value::Text(rope));
        }
        UNKNOWN
    }

    fn other_function(&mut self, call: &Call) -> Option<Value> {
        let (name, first) = (call.name(), call.value(0));
        let plain = Ty::number(PLAIN, Family::Python);
        Some(match name {
            "exit" | "_exit" | "abort" | "terminate" | "quit" => {
                self.run.is_dead = true;
                UNKNOWN
            }
            "assert" if first.truth() == Some(false) => {
                self.run.is_dead = true;
                UNKNOWN
            }
            "ref" if call.operands.len() == 1 => {
                self.alias_operand(call.at(0)?);
                first
            }
            "move" | "forward" | "cref" | "Some" | "Ok" if call.operands.len() == 1 => first,
            "new" if matches!(qualifier(&call.path), Some("Box" | "Arc" | "Rc")) => first,
            "null" | "null_mut" => Value::Null,
            "super" => Value::Path("super".into()),
            "make_unique" | "make_shared" => self.construct(call.types.first()?, call),
            "size_of" => {
                self.size_of(call.types.first()?).map_or(UNKNOWN, |it| Value::integer(it as i64))
            }
            "int" if self.family() == Family::Python => coerced(&first, &plain),
            "float" if self.family() == Family::Python => Value::Unknown(plain),
            "ceil" | "floor" | "ceilf" | "floorf" => match first {
                Value::Number(Number::Float(it), ty) => {
                    let rounded = if name.starts_with('c') { it.ceil() } else { it.floor() };
                    let number = if self.family() == Family::Python {
                        Number::Integer(rounded as i64)
                    } else {
                        Number::Float(rounded)
                    };
                    self.as_type(&Value::Number(number, ty), &Ty::Unknown)
                }
                other => other.as_integer().map_or(UNKNOWN, Value::integer),
            },
            "min" | "max" if call.operands.len() == 2 => {
                let second = call.value(1);
                let is_first = (first.as_integer()? < second.as_integer()?) == (name == "min");
                let common = Some(first.ty()).filter(|it| *it == second.ty());
                let ty = call.types.first().cloned().or(common).unwrap_or_default();
                self.as_type(if is_first { &first } else { &second }, &ty)
            }
            "getattr" | "hasattr" => {
                let (attribute, place) = (call.value(1).as_string()?, call.at(1)?.span);
                if name == "hasattr" || call.operands.len() > 2 {
                    self.run.seen.probed.insert(attribute.clone());
                }

                let located = (name == "getattr").then(|| {
                    self.locate_field(
                        &first,
                        &attribute.into(),
                        call.at(0).map_or(place, |it| it.span),
                        place,
                    )
                });
                located.map_or(UNKNOWN, |it| self.value_of(&it))
            }
            // JOCL's way to take an address.
            "to" if qualifier(&call.path) == Some("Pointer") => match first {
                Value::Pointer(_) => first,
                Value::Unknown(Ty::Array(element, _)) => Value::Unknown(Ty::Pointer(element)),
                Value::Memory(_) | Value::Unknown(Ty::Api(_)) => {
                    Value::Pointer(self.allocate(first, call.span))
                }
                _ => UNKNOWN,
            },
            _ => return None,
        })
    }

    pub(super) fn call_library_method(&mut self, call: &Call) -> Option<Value> {
        let receiver = call.receiver.as_ref()?;
        if self.family().is_c() && matches!(call.name(), "begin" | "end") {
            self.alias_operand(receiver);
        }
        let (name, own) = (call.name(), self.contents(&receiver.value));
        match name {
            "data" if self.family().is_c() && without_numbers(&own) != own => {
                return Some(self.target_of(receiver).map_or(own, Value::Pointer));
            }
            "unwrap" | "expect" | "map_err" | "as_ref" | "as_mut" | "as_ptr" | "as_slice"
            | "borrow" | "ok_or" | "context" | "with_context" | "into" | "iter" | "into_iter"
            | "release" | "__enter__" => return Some(receiver.value.clone()),
            "get" | "data" | "c_str" | "begin" | "clone" | "to_owned"
                if call.operands.is_empty()
                    && !matches!(own, Value::Memory(_) if self.family() == Family::Python) =>
            {
                return Some(if name == "data" || name == "get" {
                    receiver.value.clone()
                } else {
                    own
                });
            }
            "reset" if call.operands.len() == 1 => {
                self.write(receiver.place.as_ref()?, call.value(0));
                return Some(UNKNOWN);
            }
            "size" | "length" | "len" if call.operands.is_empty() => {
                return Some(self.length(&own));
            }
            "empty" | "is_open" | "good" | "eof" | "fail" | "close" | "seekg" | "tellg" | "end"
            | "reserve" | "find" | "exists" | "startswith" | "endswith" | "flush" | "imbue"
            | "precision" | "setf" => return Some(UNKNOWN),
            _ => {}
        }
        let is_text =
            |it: &Value| matches!(it, Value::Text(_) | Value::Unknown(Ty::Text | Ty::File));
        match &own {
            Value::Array(_, element) if name == "resize" => {
                self.write(receiver.place.as_ref()?, Value::Array(None, element.clone()));
                Some(UNKNOWN)
            }
            Value::Array(..) => Some(self.array_method(&own, call)),
            Value::Items(items) => self.list_method(items, receiver, call),
            Value::Unknown(Ty::List(_)) => {
                self.list_method(&Items::open(Value::Unknown(own.ty().element())), receiver, call)
            }
            _ if own.alternatives().iter().any(is_text) => self.text_method(receiver, call),
            _ if name == "astype" => Some(self.array_method(&Value::Array(None, None), call)),
            _ => None,
        }
    }

    fn text_method(&mut self, receiver: &Operand, call: &Call) -> Option<Value> {
        let (own, span, family) = (self.contents(&receiver.value), call.span, self.family());
        let is_file = matches!(&own, Value::Text(rope) if rope.has_file());
        Some(match (call.name(), call.operands.len()) {
            (
                "str" | "rdbuf" | "toString" | "to_string" | "as_str" | "trim" | "strip" | "lstrip"
                | "rstrip" | "string" | "stripIndent" | "as_bytes" | "getvalue" | "resolve"
                | "absolute",
                0,
            )
            | ("encode" | "decode", _) => own,
            ("read" | "readLine" | "readlines" | "readAll" | "lines" | "readAllBytes", 0)
                if is_file =>
            {
                own
            }
            ("read" | "read_to_string", _) if is_file => self.put(call.at(0)?, &own, false),
            ("read_text" | "read_bytes", _) | ("open", 0) => self.file_named(&own, span),
            ("open", _) if family == Family::Python => self.file_named(&own, span),
            ("open", _) => {
                let file = self.file_named(&call.value(0), span);
                self.put(receiver, &file, false)
            }
            ("format" | "format_map", _) => self.fill(receiver, Syntax::Braces, call, 0),
            ("formatted", _) => self.fill(receiver, Syntax::Percent, call, 0),
            ("join", 1) if family == Family::Python => {
                let separator = own
                    .as_string()
                    .map_or_else(|| self.rope(&own, receiver.span), |it| glue(&it, receiver.span));
                let rope = self.joined(&call.value(0), &separator, span);
                self.text(rope)
            }
            ("replace", 2) if family != Family::Cpp => {
                self.replaced(receiver, &call.value(0), call.at(1)?, span)
            }
            ("split", 0) => Value::list([own]),
            ("append" | "push_str" | "push" | "push_back" | "write", 1) => {
                let more = self.rope(&call.value(0), call.at(0)?.span);
                match self.target_of(receiver) {
                    Some(place) => {
                        self.append(&place, more, span);
                        Value::Pointer(place)
                    }
                    None => {
                        let start = self.rope(&own, receiver.span);
                        self.text(Rope::concat([start, more]))
                    }
                }
            }
            ("assign" | "str", 1 | 2) => self.put(receiver, &call.value(0), false),
            ("clear", 0) if !is_file => self.put(receiver, &Value::Text(Rope::default()), false),
            ("equals", 1) => {
                own.equals(&call.value(0)).map_or(UNKNOWN, |it| Value::integer(it.into()))
            }
            _ if family == Family::Cpp => return None,
            _ => UNKNOWN,
        })
    }
}
