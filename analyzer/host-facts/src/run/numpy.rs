//! NumPy's scalars, and the shapes and element types of its arrays.

use std::rc::Rc;

use super::resolve::coerced;
use super::{Call, Machine, Operand};
use crate::ir::{Expr, Kind, PLAIN, Span, last_name};
use crate::languages::Family;
use crate::values::types::{Scalar, Ty};
use crate::values::value::{Items, UNKNOWN, Value};

type Shape = Option<Rc<[Option<u64>]>>;

/// The type that a value such as `numpy.float32` or `"int32"` names.
pub(super) fn dtype(value: &Value) -> Option<Rc<Scalar>> {
    let name = match value {
        Value::Path(path) if path.contains("cltypes.") => format!("cl_{}", last_name(path)),
        Value::Path(path) => path.strip_prefix("numpy.")?.to_owned(),
        _ => value.as_string()?,
    };
    let name = match &*name {
        "single" => "float32",
        "double" => "float64",
        "half" => "float16",
        "intc" => "int32",
        "uintc" => "uint32",
        name if name.starts_with("cl_")
            || regex!(r"^(u?int|float|complex)\d+$").is_match(name.as_bytes()) =>
        {
            name
        }
        _ => return None,
    };
    Scalar::named(name, Family::Python).map(Rc::new)
}

/// The number of an array's elements, and its bytes.
pub(super) fn sizes(shape: &Shape, element: Option<&Rc<Scalar>>) -> (Option<u64>, Option<u64>) {
    let count =
        shape.as_ref().and_then(|it| it.iter().try_fold(1u64, |all, it| all.checked_mul((*it)?)));
    (
        count,
        count.zip(element.and_then(|it| it.size)).and_then(|(count, size)| count.checked_mul(size)),
    )
}

fn plain(number: Option<u64>) -> Value {
    let value = number.and_then(|it| i64::try_from(it).ok()).map_or(UNKNOWN, Value::integer);
    coerced(&value, &Ty::number(PLAIN, Family::Python))
}

impl Machine<'_> {
    fn shape(&mut self, value: &Value) -> Shape {
        match self.items(value) {
            Some(sizes) => Some(sizes.iter().map(Value::as_size).collect()),
            None => value.as_size().map(|size| Rc::from([Some(size)])),
        }
    }

    pub(super) fn call_numpy(&mut self, name: &str, call: &Call) -> Value {
        let first = call.value(0);
        let default = || Scalar::named("float64", Family::Python).map(Rc::new);
        let given = |position| call.either(position, "dtype").map(|it| dtype(&it.value));
        let given = |position| given(position).or(call.has_more_keywords.then_some(None));
        let (shape, element) = if let Value::Array(shape, element) = &first {
            (shape.clone(), element.clone())
        } else {
            (None, None)
        };
        let mut keywords = call.operands.iter().filter_map(|it| it.keyword.as_deref());
        let keeps_shape =
            !call.has_more_keywords && keywords.all(|it| matches!(it, "dtype" | "order" | "copy"));
        match name {
            "zeros" | "ones" | "empty" => {
                let shape = call.either(0, "shape").and_then(|it| self.shape(&it.value));
                Value::Array(shape, given(1).unwrap_or_else(default))
            }
            "full" => Value::Array(self.shape(&first), given(2).flatten()),
            "arange" => Value::Array(
                self.shape(&first).filter(|_| call.at(1).is_none() && keeps_shape),
                given(3).flatten(),
            ),
            "zeros_like" | "ones_like" | "empty_like" | "ascontiguousarray" | "asarray"
            | "array" | "copy" => {
                Value::Array(shape.filter(|_| keeps_shape), given(1).unwrap_or(element))
            }
            "random.rand" | "random.randn" if !call.operands.is_empty() && !call.has_more => {
                Value::Array(
                    Some(call.operands.iter().map(|it| it.value.as_size()).collect()),
                    default(),
                )
            }
            "random.random" | "random.random_sample" if call.operands.len() == 1 => {
                Value::Array(self.shape(&call.operands[0].value), default())
            }
            "dtype" => first,
            _ => match (dtype(&Value::Path(call.path.clone())), self.contents(&first)) {
                (element @ Some(_), Value::Array(..) | Value::Items(_)) => {
                    Value::Array(shape, element)
                }
                (Some(scalar), _) => coerced(&first, &Ty::Number(scalar)),
                (None, _) => {
                    given(usize::MAX).flatten().map_or(UNKNOWN, |it| Value::Array(None, Some(it)))
                }
            },
        }
    }

    pub(super) fn array_member(&mut self, array: &Value, name: &str, span: Span) -> Value {
        let Value::Array(shape, element) = array else { return UNKNOWN };
        let (count, bytes) = sizes(shape, element.as_ref());
        match (name, shape, element) {
            ("nbytes", ..) => plain(bytes),
            ("size", ..) => plain(count),
            ("itemsize", _, Some(element)) => plain(element.size),
            ("shape", Some(shape), _) => {
                let mut sizes = Items { is_tuple: true, ..Items::default() };
                shape.iter().for_each(|&it| sizes.push(plain(it)));
                self.held(Value::Items(Rc::new(sizes)), span)
            }
            ("dtype", _, Some(element)) if element.lanes == 1 => {
                Value::Path(format!("numpy.{}", element.name).into())
            }
            _ => UNKNOWN,
        }
    }

    /// Notes an assignment to an array's `shape` or `dtype`.
    pub(super) fn reshape(&mut self, target: &Expr) {
        if let Kind::Field(owner, name) = &target.kind
            && matches!(&**name, "shape" | "dtype")
            && matches!(owner.kind, Kind::Name(_) | Kind::Field(..))
            && let Operand { value: Value::Array(_, element), place: Some(place), .. } =
                self.operand(owner)
        {
            self.write(&place, Value::Array(None, element.filter(|_| &**name == "shape")));
        }
    }

    pub(super) fn array_method(&mut self, array: &Value, call: &Call) -> Value {
        let Value::Array(shape, element) = array else { return UNKNOWN };
        match call.name() {
            "astype" => Value::Array(
                shape.clone(),
                call.either(0, "dtype").and_then(|it: &Operand| dtype(&it.value)),
            ),
            "copy" => array.clone(),
            "flatten" | "ravel" => {
                Value::Array(Some(Rc::from([sizes(shape, None).0])), element.clone())
            }
            "reshape" | "transpose" => Value::Array(None, element.clone()),
            _ => UNKNOWN,
        }
    }
}
