//! Between TOML's values and a variable's.

use toml::Value as Toml;

use crate::model::{KindId, Symbol, Type, Value, Variable, World};
use crate::script::unknown_nation;
use crate::source::{Diagnostic, Diagnostics, Span, toml_key};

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
        (Type::String, Toml::String(text), ..) => {
            let symbol = match variable.refers_to.filter(|_| !text.is_empty()) {
                Some(kind) => member(kind, text, span, world, diagnostics)?,
                None => world.symbol(text),
            };
            return Some(Value::Scalar(symbol.value()));
        }
        (Type::Set, _, _, Some(ids)) => {
            let kind = variable.refers_to.unwrap_or(KindId::NATION);
            let mut members: Vec<Symbol> =
                ids.into_iter().filter_map(|id| member(kind, id, span, world, diagnostics)).collect();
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
                .help(format!("give a value within its range, or change its `{side}`"))
        }
        (wanted, ..) => {
            let holds = described(&Variable { per: None, ..variable.clone() }, world);
            let is_of_nations = variable.refers_to.is_none_or(|kind| kind == KindId::NATION);
            Diagnostic::error("type", format!("`{name}` must be {holds}")).help(match wanted {
                Type::String if variable.refers_to.is_some() => "write one id in quotes, or `\"\"` for nobody",
                Type::Set if !is_of_nations => "write their ids in quotes, between square brackets",
                Type::Number => "write it like `12` or `0.5`, with no quotes",
                Type::Boolean => "write `true` or `false`, with no quotes",
                Type::String => "put it in quotes; or, if it is meant to be a number, take them off its default",
                Type::Set | Type::List => "write it like `[\"Austria\", \"Prussia\"]`",
            })
        }
    };
    diagnostics.push(problem.at(span));
    None
}

/// What a variable holds, as a message names it.
pub fn described(variable: &Variable, world: &World) -> String {
    let noun = |kind: KindId| &world.kind(kind).noun;
    match (variable.of_type, variable.refers_to, variable.per) {
        (Type::String, Some(kind), _) => format!("a link to one {}", noun(kind)),
        (Type::Set, Some(kind), _) if kind != KindId::NATION => format!("a set of `{}` entities", noun(kind)),
        (of_type, _, Some(kind)) => format!("{} for each {}", of_type.described(), noun(kind)),
        (of_type, ..) => of_type.described().into(),
    }
}

/// The members of a kind, less the spares that scripts can create.
pub fn listed(world: &World, kind: KindId) -> impl Iterator<Item = Symbol> {
    world.kind(kind).members().filter(move |member| !is_spare(world, kind, *member))
}

fn is_spare(world: &World, kind: KindId, member: Symbol) -> bool {
    world.kind(kind).spares.as_ref().is_some_and(|spares| spares.members.contains(&member.0))
}

/// The one of those that are [`listed`] which has this id.
pub fn find(world: &World, kind: KindId, id: &str) -> Option<Symbol> {
    let symbol = Symbol::new(world.symbols.find(id)?);
    (world.kind(kind).members.contains(&symbol.0) && !is_spare(world, kind, symbol)).then_some(symbol)
}

/// The same, but reports an id that names none.
pub fn member(kind: KindId, id: &str, span: Span, world: &World, diagnostics: &mut Diagnostics) -> Option<Symbol> {
    if let found @ Some(_) = find(world, kind, id) {
        return found;
    }
    let noun = &world.kind(kind).noun;
    let code = if kind == KindId::NATION { "unknown-nation" } else { "unknown-entity" };
    let diagnostic = Diagnostic::error(code, format!("there is no {noun} `{id}`")).at(span);
    let known = listed(world, kind).map(|member| world.text(member));
    match world.symbols.find(id).and_then(|symbol| world.kind_of(Symbol::new(symbol))) {
        Some(actual) if actual == kind => diagnostics.push(
            diagnostic.label(format!("this id is kept for what `create {noun}` makes")).help("name one that is listed"),
        ),
        Some(actual) => diagnostics.push(
            diagnostic
                .label(format!("`{id}` is of the kind `{}`", world.kind(actual).noun))
                .help(format!("name one of the kind `{noun}`")),
        ),
        None if kind == KindId::NATION => unknown_nation(id, span, Diagnostic::error, world, diagnostics),
        None => {
            let help = format!("a scenario lists it as `[entities.{noun}.{}]`", toml_key(id));
            diagnostics.unknown(diagnostic.help(help), id, known)
        }
    }
    None
}

/// How a mod.toml would declare a variable that was worked out from its uses.
pub fn declaration(of_type: Type, is_per_nation: bool) -> Toml {
    let keys = [("per".to_owned(), Toml::from("nation")), ("default".to_owned(), zero(of_type))];
    if is_per_nation { Toml::Table(keys.into_iter().collect()) } else { zero(of_type) }
}

pub fn zero(of_type: Type) -> Toml {
    match of_type {
        Type::Number => Toml::Integer(0),
        Type::Boolean => Toml::Boolean(false),
        Type::String => Toml::String(String::new()),
        Type::Set | Type::List => Toml::Array(Vec::new()),
    }
}
