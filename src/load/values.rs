//! Between TOML's values and a variable's.

use toml::Value as Toml;

use crate::model::{Symbol, Type, Value, Variable, World};
use crate::script::unknown_nation;
use crate::source::{Diagnostic, Diagnostics, Span};

pub fn type_of(value: &Toml) -> Option<Type> {
    match value {
        Toml::Integer(_) | Toml::Float(_) => Some(Type::Number),
        Toml::Boolean(_) => Some(Type::Boolean),
        Toml::String(_) => Some(Type::String),
        Toml::Array(_) => Some(Type::Set),
        Toml::Datetime(_) | Toml::Table(_) => None,
    }
}

/// Adding zero turns -0 into 0, which the engine never stores.
pub fn number(value: &Toml) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64)).map(|number| number + 0.0)
}

pub fn strings(value: &Toml) -> Option<Vec<&str>> {
    value.as_array()?.iter().map(Toml::as_str).collect()
}

/// Checks a value against the variable that is to hold it.
pub fn read(
    variable: &Variable,
    value: &Toml,
    span: Span,
    world: &mut World,
    diagnostics: &mut Diagnostics,
) -> Option<Value> {
    let name = variable.full_name();
    let problem = match (variable.of_type, value, number(value), strings(value)) {
        (Type::Boolean, &Toml::Boolean(truth), ..) => return Some(Value::Scalar(f64::from(truth))),
        (Type::String, Toml::String(text), ..) => return Some(Value::Scalar(world.symbol(text).value())),
        (Type::Set, _, _, Some(ids)) => {
            let mut members: Vec<Symbol> =
                ids.into_iter().filter_map(|id| nation(id, span, world, diagnostics)).collect();
            members.sort_unstable();
            members.dedup();
            return Some(Value::Set(members));
        }
        (Type::Number, _, Some(number), _) if number.is_finite() => {
            if (variable.min..=variable.max).contains(&number) {
                return Some(Value::Scalar(number));
            }
            let (side, limit) = if number < variable.min { ("min", variable.min) } else { ("max", variable.max) };
            Diagnostic::error("out-of-range", format!("`{name}` cannot start at {number}: its `{side}` is {limit}"))
        }
        (wanted, ..) => {
            Diagnostic::error("type", format!("`{name}` must be {}", wanted.described())).help(match wanted {
                Type::Number => "write it like `12` or `0.5`, with no quotes",
                Type::Boolean => "write `true` or `false`, with no quotes",
                Type::String => "put it in quotes; or, if it is meant to be a number, take them off its default",
                Type::Set => "write it like `[\"Austria\", \"Prussia\"]`",
            })
        }
    };
    diagnostics.push(problem.at(span));
    None
}

pub fn nation(id: &str, span: Span, world: &World, diagnostics: &mut Diagnostics) -> Option<Symbol> {
    let found = world.find_nation(id);
    if found.is_none() {
        unknown_nation(id, span, Diagnostic::error, world, diagnostics);
    }
    found
}

pub fn zero(of_type: Type) -> Toml {
    match of_type {
        Type::Number => Toml::Integer(0),
        Type::Boolean => Toml::Boolean(false),
        Type::String => Toml::String(String::new()),
        Type::Set => Toml::Array(Vec::new()),
    }
}
