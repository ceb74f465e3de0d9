//! What-ifs from the command line: `--set NAME=VALUE`.

use toml::Value;

use super::reader::Reader;
use crate::model::{Event, Expr, KindId, Trigger, Tunable, Unit};
use crate::script::Checker;
use crate::source::{Diagnostic, Span};

const OF_SCENARIO: [&str; 4] = ["start", "end", "seed", "law"];
pub const EXAMPLES: &str = "for example `literacy=80`, `Austria.literacy=80`, `world.tension=5`, `riot.months=24`, `riot.2.weight=3` or `end=1900`";

pub struct Setting {
    /// What stands before the name's last point.
    pub owner: Option<String>,
    pub name: String,
    pub text: String,
    pub span: Span,
    /// It is about a constant, a stand-in or a variable, and so not about an event.
    pub claimed: std::cell::Cell<bool>,
}

impl Setting {
    /// The value as TOML reads it. A shell has usually eaten the quotes, so anything else is text.
    pub fn value(&self) -> Value {
        self.text.parse().unwrap_or_else(|_| Value::String(self.text.clone()))
    }

    /// All that stands before the `=`.
    pub fn path(&self) -> String {
        self.owner.as_ref().map_or(self.name.clone(), |owner| format!("{owner}.{}", self.name))
    }

    fn is_of_scenario(&self) -> bool {
        self.owner.is_none() && OF_SCENARIO.contains(&self.name.as_str())
    }

    fn amount(&self) -> Result<f64, Diagnostic> {
        let amount = self.text.parse::<f64>().ok().filter(|amount| *amount >= 0.0);
        amount.map(f64::abs).ok_or_else(|| {
            Diagnostic::error("type", format!("`{}` must be a number, 0 or more", self.name)).at(self.span)
        })
    }
}

pub struct Settings(Vec<Setting>);

impl Settings {
    pub fn read(written: &[String], reader: &mut Reader) -> Self {
        let read = |written: &String| {
            let span = reader.argument("--set", written);
            let Some((path, text)) = written.split_once('=') else {
                return reader
                    .fail(Diagnostic::error("setting", "a setting is written NAME=VALUE").at(span).help(EXAMPLES));
            };
            let (owner, name) =
                path.trim().rsplit_once('.').map_or((None, path.trim()), |(owner, name)| (Some(owner), name));
            let (owner, name, text) = (owner.map(str::to_owned), name.to_owned(), text.trim().to_owned());
            Some(Setting { owner, name, text, span, claimed: false.into() })
        };
        Self(written.iter().filter_map(read).collect())
    }

    pub fn of_scenario(&self, name: &str) -> Option<(Value, Span)> {
        let setting = self.0.iter().rfind(|setting| setting.is_of_scenario() && setting.name == name)?;
        // As text, 1836.10 stays October.
        let value = if matches!(name, "start" | "end") {
            Value::String(setting.text.trim_matches('"').into())
        } else {
            setting.value()
        };
        Some((value, setting.span))
    }

    /// Those about the mods that nothing has taken yet.
    pub fn unclaimed(&self) -> impl Iterator<Item = &Setting> {
        self.0.iter().filter(|setting| !setting.is_of_scenario() && !setting.claimed.get())
    }

    /// Takes those that name a constant, and gives the last value of each.
    pub fn claim_constants(&self, constants: &[String]) -> Vec<(String, Value, Span)> {
        let mut overrides: Vec<(String, Value, Span)> = Vec::new();
        for setting in self.unclaimed().filter(|setting| constants.contains(&setting.path())) {
            setting.claimed.set(true);
            overrides.retain(|earlier| earlier.0 != setting.path());
            overrides.push((setting.path(), setting.value(), setting.span));
        }
        overrides
    }

    pub fn change_events(&self, events: &mut [Event], checker: &mut Checker) {
        for setting in self.unclaimed() {
            if let Some(Err(problem)) = change_event(setting, events, checker) {
                checker.diagnostics.push(problem);
            }
        }
    }
}

/// `None` if the problem has already been reported.
fn change_event(setting: &Setting, events: &mut [Event], checker: &mut Checker) -> Option<Result<(), Diagnostic>> {
    let (owner, span) = (setting.owner.as_deref().unwrap_or_default(), setting.span);
    let unknown = |id: &str| Diagnostic::error("setting", format!("there is no event `{id}`")).at(span).help(EXAMPLES);
    if let Some(unit) = Unit::named(&setting.name) {
        let event = checker.event_or(owner, || unknown(owner))?;
        return Some(match &mut events[event.index()].trigger {
            Trigger::Mtth(mtth) => setting.amount().map(|amount| {
                if unit != mtth.written_in() {
                    (mtth.unit, mtth.written_unit) = (unit, 1.0);
                }
                mtth.amount = amount * mtth.written_unit;
            }),
            _ => Err(Diagnostic::error("setting", format!("`{owner}` has no `mtth` to change")).at(span)),
        });
    }
    if let Some(Tunable::Factor(event, option, factor)) = Tunable::find(&setting.path(), events, &[]) {
        let value = &mut events[event.index()].factors_mut(option)[factor as usize].value;
        return Some(setting.amount().map(|amount| *value = Expr::constant(amount, value.span)));
    }
    let Some((id, option)) = owner.rsplit_once('.').filter(|_| setting.name == "weight") else {
        let problem = match checker.find_event(owner) {
            _ if setting.name.starts_with("factor") && Tunable::find(owner, events, &[]).is_some() => {
                format!(
                    "`{owner}` has no `{}`: its factors are `factor1`, `factor2` and so on, as written",
                    setting.name
                )
            }
            Some(_) => format!(
                "only an event's `months`, `days`, `years`, its factors and its options' `weight` can be set, not `{}`",
                setting.name
            ),
            None if checker.world.kinds.len() > KindId::NATION.index() + 1 => {
                format!("there is no entity, kind or event `{owner}`")
            }
            None => format!("there is no nation or event `{owner}`"),
        };
        let diagnostic = Diagnostic::error("setting", problem).at(span).help(EXAMPLES);
        let constants = checker.constants();
        match checker.diagnostics.suggest(&setting.path(), constants.iter().map(|constant| constant.name.as_str())) {
            near @ Some(_) => checker.diagnostics.push(diagnostic.did_you_mean(near)),
            None => {
                let ids = checker.world.symbols.iter().take(checker.world.actors());
                checker.diagnostics.unknown(
                    diagnostic,
                    owner,
                    ids.chain(checker.world.kinds.iter().map(|it| &*it.noun)),
                )
            }
        }
        return None;
    };
    let event = checker.event_or(id, || unknown(id))?;
    let option = checker.option(event, option, span)?;
    let weight = &mut events[event.index()].options[option as usize].weight;
    Some(setting.amount().map(|amount| *weight = Expr::constant(amount, weight.span)))
}
