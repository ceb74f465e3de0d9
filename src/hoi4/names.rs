//! The parts of a word such as `var:ROOT.votes@FROM^2?0`.

/// A variable, an array or a scope, as it is written.
#[derive(Clone, Copy)]
pub struct Path<'w> {
    /// The scopes that lead to its holder, such as `from.owner`.
    pub holder: &'w str,
    /// With its prefix, if it is `event_target:x`, `token:x` or the like.
    pub name: &'w str,
    /// What follows an `@`, which the game pastes into the name.
    pub target: Option<&'w str>,
    /// What follows a `^`.
    pub index: Option<&'w str>,
    /// What follows a `?`: the value if it is not set.
    pub default: Option<&'w str>,
}

/// These and the word after them are one name.
const PREFIXES: [&str; 5] = ["event_target", "token", "mtth", "mio", "constant"];

fn cut(text: &str, sign: char) -> (&str, Option<&str>) {
    text.split_once(sign).map_or((text, None), |(before, after)| (before, Some(after)))
}

impl<'w> Path<'w> {
    pub fn of(text: &'w str) -> Self {
        let text = text.strip_prefix("var:").or_else(|| text.strip_prefix("temp_var:")).unwrap_or(text);
        let (text, default) = cut(text, '?');
        let (text, index) = cut(text, '^');
        let (text, target) = cut(text, '@');
        let (holder, name) = split_last(text);
        Self { holder, name, target, index, default }
    }
}

/// The last step of a chain, and all that comes before it.
pub fn split_last(chain: &str) -> (&str, &str) {
    let Some((before, last)) = chain.rsplit_once(['.', ':']) else { return ("", chain) };
    let (earlier, prefix) = before.rsplit_once(['.', ':']).unwrap_or(("", before));
    if PREFIXES.contains(&prefix) { (earlier, &chain[before.len() - prefix.len()..]) } else { (before, last) }
}

/// The game reads the last part of an event's id as a number, so `x.003` is `x.3`.
pub fn event_key(id: &str) -> String {
    let (namespace, number) = id.rsplit_once('.').unwrap_or(("", id));
    number.parse::<u64>().map_or_else(|_| id.to_owned(), |number| format!("{namespace}.{number}"))
}

/// Whether a name can come of a template such as `law_[LEVEL]`.
pub fn fits_template(name: &str, template: &str) -> bool {
    let (Some((start, _)), Some((_, end))) = (template.split_once('['), template.rsplit_once(']')) else {
        return false;
    };
    name.len() >= start.len() + end.len() && name.starts_with(start) && name.ends_with(end)
}
