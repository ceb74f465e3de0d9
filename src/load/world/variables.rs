//! The declarations of variables.

use indexmap::IndexMap;
use toml::Value as Toml;

use super::{Declarations, WorldAssembler, kinds};
use crate::load::values;
use crate::model::{KindId, Type, Value, Variable, VariableId, World};
use crate::script::{is_name, is_reserved};
use crate::source::{Diagnostic, Span, list_of, nearest};

const KEYS: [&str; 7] = ["default", "min", "max", "per", "link", "links", "inverse"];

impl WorldAssembler<'_> {
    pub(super) fn declare_all(&mut self, declarations: &[Declarations]) {
        let mut inverses = IndexMap::new();
        for &Declarations { file, variables, world, kinds } in declarations {
            let mut tables = vec![(KindId::NATION, variables), (KindId::WORLD, world)];
            for (noun, entry) in kinds {
                match kinds::named(noun.get_ref(), Span::new(file, noun.span()), &self.world) {
                    Ok(kind) => tables.push((kind, &entry.variables)),
                    Err(problem) => self.diagnostics.push(problem.help(self.kinds_of_the_game())),
                }
            }
            for (kind, table) in tables {
                for (name, value) in table {
                    let (span, written) = (Span::new(file, name.span()), value.get_ref());
                    let declared = self.declare(kind, name.get_ref(), span, written);
                    let inverse = written.get("inverse").and_then(Toml::as_str);
                    inverses.extend(declared.zip(inverse).map(|(id, inverse)| ((id, inverse), span)));
                }
            }
        }
        for ((link, inverse), span) in inverses {
            if let Err(problem) = self.pair(link, inverse, span) {
                self.diagnostics.push(problem);
            }
        }
        self.find_owners();
    }

    /// Only a game's world can lack a kind that is declared.
    fn kinds_of_the_game(&self) -> String {
        let nouns = self.world.kinds[KindId::NATION.index()..].iter().map(|kind| format!("`{}`", kind.noun));
        format!("a mod of this game has only the game's own kinds: {}", list_of(nouns, "and"))
    }

    /// A second declaration gives a new default, and keeps whatever else it does not mention.
    pub(super) fn declare(&mut self, kind: KindId, name: &str, span: Span, written: &Toml) -> Option<VariableId> {
        let earlier = self.by_name.get(&(kind, name.to_owned())).copied();
        let variable = self.shape(kind, name, span, written, earlier);
        let mut variable = variable.map_err(|problem| self.diagnostics.push(problem)).ok()?;
        let default = default_of(written);
        variable.default = match (default, &variable.default) {
            (Some(value), blank) => {
                values::read(&variable, value, span, &mut self.world, self.diagnostics).unwrap_or(blank.clone())
            }
            (None, Value::Scalar(value)) => Value::Scalar(value.clamp(variable.min, variable.max)),
            (None, other) => other.clone(),
        };
        let id = earlier.map_or(VariableId::new(self.world.variables.len()), |known| known.0);
        self.note_text(id, default, span);
        match earlier {
            Some(_) => self.world.variables[id.index()] = variable,
            None => {
                self.by_name.insert((kind, name.to_owned()), (id, Some(span)));
                self.world.variables.push(variable);
            }
        }
        Some(id)
    }

    /// The variable with its type and bounds, but not yet its default.
    fn shape(
        &self,
        kind: KindId,
        name: &str,
        span: Span,
        written: &Toml,
        earlier: Option<(VariableId, Option<Span>)>,
    ) -> Result<Variable, Diagnostic> {
        let refuse = |code: &'static str, message: String| Diagnostic::error(code, message).at(span);
        if is_reserved(name) || matches!(earlier, Some((_, None))) {
            return Err(refuse("name", format!("`{name}` is built into the language")).help("choose another name"));
        }
        if !is_name(name) {
            let help = "use letters, digits and `_`, starting with a letter";
            return Err(refuse("name", format!("a script could not spell `{name}`")).help(help));
        }
        let mut keys = written.as_table().into_iter().flat_map(|table| table.keys());
        if let Some(key) = keys.find(|key| !KEYS.contains(&key.as_str())) {
            let diagnostic = refuse("unknown-key", format!("`{key}` means nothing in a variable"));
            let help = format!("a variable can have {}", list_of(KEYS.map(|key| format!("`{key}`")), "and"));
            return Err(diagnostic.help(help).did_you_mean(nearest(key, KEYS)));
        }
        let mut variable = typed(kind, name, span, written, &self.world)?;
        if let Some((id, Some(first))) = earlier {
            let known = self.world.variable(id);
            let names_a_kind = ["link", "links"].iter().any(|key| written.get(key).is_some());
            if known.of_type != variable.of_type
                || names_a_kind && known.refers_to != variable.refers_to
                || variable.per.is_some() && known.per != variable.per
            {
                let [now, before] = [&variable, known].map(|it| values::described(it, &self.world));
                let diagnostic = refuse("type", format!("`{name}` is {now} here, but was {before}"));
                return Err(diagnostic.related(first, "first declared here"));
            }
            variable = known.clone();
        }
        let is_a_number = variable.of_type == Type::Number;
        for (key, bound, no_bound) in
            [("min", &mut variable.min, f64::NEG_INFINITY), ("max", &mut variable.max, f64::INFINITY)]
        {
            match written.get(key).map(values::number) {
                None => {}
                Some(Some(limit)) if is_a_number && (limit.is_finite() || limit == no_bound) => *bound = limit,
                Some(_) => {
                    return Err(refuse("type", format!("`{key}` must be a number, and only a number can have one")));
                }
            }
        }
        match variable.min <= variable.max {
            true => Ok(variable),
            false => Err(refuse("out-of-range", format!("the `min` of `{name}` is above its `max`"))),
        }
    }
}

fn default_of(written: &Toml) -> Option<&Toml> {
    if written.is_table() { written.get("default") } else { Some(written) }
}

/// What one declaration, taken by itself, says that a variable holds.
fn typed(kind: KindId, name: &str, span: Span, written: &Toml, world: &World) -> Result<Variable, Diagnostic> {
    let refuse = |message: &str, help: &str| Diagnostic::error("type", message).at(span).help(help);
    let kind_under = |key: &str| {
        let example = format!("write it like `{key} = \"nation\"`");
        let noun = written.get(key).map(|noun| {
            noun.as_str().ok_or_else(|| refuse(&format!("`{key}` must be the name of a kind of entity"), &example))
        });
        noun.map(|noun| kinds::named(noun?, span, world)).transpose()
    };
    let (per, link, links) = (kind_under("per")?, kind_under("link")?, kind_under("links")?);
    let of_type = match (link, links) {
        (Some(_), Some(_)) => {
            let help = "keep `link` if it holds one entity, or `links` if it holds a set of them";
            return Err(refuse(&format!("`{name}` has both `link` and `links`"), help));
        }
        (Some(_), None) => Type::String,
        (None, Some(_)) => Type::Set,
        (None, None) => default_of(written).map_or(Some(Type::Number), values::type_of).ok_or_else(|| {
            let message = format!("`{name}` must be a number, true or false, text, or a list of nations");
            Diagnostic::error("type", message).at(span)
        })?,
    };
    let refers_to = link.or(links).or((of_type == Type::Set).then_some(KindId::NATION));
    if per.is_some() && refers_to.is_some() {
        let help = "give it a `default` that is a number, true or false, or text";
        return Err(refuse("a variable with `per` cannot hold a link or a set", help));
    }
    match written.get("inverse") {
        Some(inverse) if !inverse.is_str() => {
            return Err(refuse("`inverse` must be the name of a variable", "write it like `inverse = \"provinces\"`"));
        }
        Some(_) if link.or(links).is_none() => {
            return Err(refuse("only a link can have an `inverse`", "add `link` or `links`, with the name of a kind"));
        }
        _ => {}
    }
    let blank = if of_type == Type::Set { Value::Set(Vec::new()) } else { Value::Scalar(0.0) };
    Ok(Variable { per, refers_to, ..Variable::unbounded(name, kind, of_type, blank) })
}
