//! Numbers as scripts write them, and how a variable holds a country, a state or a token.

use super::scope::{Entity, target};
use super::{Lowerer, Phase};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{NATION, STATE, WORLD};
use crate::hoi4::names::Path;
use crate::hoi4::read::day;
use crate::hoi4::read::map::MAX_STATE_ID;
use crate::hoi4::vocabulary::{CONDITIONS, Test};
use crate::model::{Binary, Expr, ExprKind, KindId, Symbol};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::source::Span;

/// A variable holds a state as its number, and anything else as this much more than its symbol.
const SYMBOLS_FROM: f64 = 1e6;

pub fn token(symbol: Symbol) -> f64 {
    SYMBOLS_FROM + symbol.value()
}

fn as_token(id: Expr) -> Expr {
    match id.as_constant() {
        Some(id) => (if id == 0.0 { 0.0 } else { id + SYMBOLS_FROM }).expr(),
        None => either((&id).names_someone(), id.plus(SYMBOLS_FROM), 0.0),
    }
}

pub fn compared(operator: Binary, left: impl IntoExpr, right: impl IntoExpr) -> Expr {
    Expr::binary(operator, left.expr(), right.expr(), Span::default())
}

/// Not below 0.
pub fn non_negative(value: Expr) -> Expr {
    match value.as_constant() {
        Some(number) => Expr::constant(number.max(0.0), value.span),
        None => value.raised_to(0.0),
    }
}

impl Lowerer<'_> {
    /// The number that stands for an entity.
    pub(super) fn encoded(&self, Entity { kind, id }: Entity) -> Expr {
        match kind {
            Some(STATE) => StateNumber.at(STATE, id),
            Some(_) => as_token(id),
            None => either(self.is_of_kind(&id, STATE), StateNumber.at(STATE, &id), as_token(id)),
        }
    }

    pub(super) fn decoded(&self, number: Expr) -> Entity {
        let last = (self.builder.world.entities.len() - 1) as f64;
        let state = ExprKind::Item(StatesByNumber.id(), Box::new(number.clone()));
        let other = floor((&number).minus(SYMBOLS_FROM)).raised_to(0.0).capped_at(last);
        Entity::unknown(either(number.above(MAX_STATE_ID as f64), other, state))
    }

    /// The entity that a variable holds.
    pub(super) fn held_in(&mut self, text: &str) -> Entity {
        let path = Path::of(text);
        let is_plain = path.index.is_none() && path.default.is_none() && !self.is_an_authors(path.name);
        let bare = text.strip_prefix("var:").filter(|rest| is_plain && !rest.starts_with("var:"));
        if let Some(entity) = bare.and_then(|chain| self.entity(chain)) {
            return entity;
        }
        // A link may follow the variable, as in `var:x.owner`.
        if is_plain && !path.holder.is_empty() && path.holder != "global" {
            let holder = self.holder(path.holder);
            if let Some(entity) = self.link(holder, path.name) {
                return entity;
            }
        }
        let number = self.amount(text);
        self.decoded(number)
    }

    /// Whose variable it is.
    pub(super) fn holder(&mut self, chain: &str) -> Entity {
        match chain {
            "" => self.this(),
            "global" => Entity::of(WORLD, NOBODY),
            _ => self.entity(chain).unwrap_or_else(|| self.held_in(chain)),
        }
    }

    pub(super) fn is_an_authors(&self, name: &str) -> bool {
        self.survey.variables.contains(name) || self.survey.temporaries.contains(name)
    }

    pub(super) fn is_a_variable(&self, text: &str) -> bool {
        let path = Path::of(text);
        self.is_an_authors(path.name) || path.index.is_some() || path.name == "current_party_ideology_group"
    }

    pub fn value(&mut self, word: &Word) -> Expr {
        with_span(self.amount(&word.text), word.span)
    }

    /// The value of a field, if the block has it.
    pub(super) fn field_value(&mut self, entry: &ScriptEntry, name: &str) -> Option<Expr> {
        Some(self.value(entry.field(name)?))
    }

    pub(super) fn amount(&mut self, text: &str) -> Expr {
        // The game reads a number as far as it makes sense, so `0.5f` and `10%` serve.
        let digits = text.trim_end_matches(['f', '%', ',', '.']);
        let is_a_number = digits.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        if let Some(number) = digits.parse::<f64>().ok().filter(|it| is_a_number && it.abs() < 1e18) {
            return (number + 0.0).expr();
        } else if let Some(rest) = text.strip_prefix('-').filter(|rest| !rest.starts_with('-')) {
            return 0.0.minus(self.amount(rest));
        } else if text.contains('[') || text.len() > Self::LONGEST_NAME {
            return Unread.expr();
        }
        let path = Path::of(text);
        if let Some(name) = path.name.strip_prefix("token:") {
            return token(self.builder.world.symbol(name)).expr();
        } else if let Some(index) = path.index {
            return self.item(path, index);
        } else if self.is_an_authors(path.name) {
            return self.variable(path);
        }
        let chain = text.trim_start_matches("var:").split('?').next().unwrap_or_default();
        let value = match self.entity(chain).filter(|_| path.target.is_none()) {
            Some(entity) => Some(self.encoded(entity)),
            None => self.game_value(path),
        };
        value.or_else(|| path.default.map(|it| Computed.plus(self.amount(it)))).unwrap_or(Computed.expr())
    }

    /// Each step of a longer name would take a call to read.
    pub(super) const LONGEST_NAME: usize = 300;

    /// A variable that the game supplies.
    fn game_value(&mut self, path: Path) -> Option<Expr> {
        match path.name {
            "year" => return Some(YEAR.expr()),
            "date" | "num_days" => return Some(Today.expr()),
            "random" if self.context.phase == Phase::Effect => return Some(self.random()),
            "threat" => return Some(Threat.expr()),
            _ => {}
        }
        let holder = self.holder(path.holder);
        if let Some(formula) = path.name.strip_prefix("mtth:") {
            let block = *self.catalog.formulas.get(formula)?;
            let lower = |it: &mut Self| it.written_out(block, |it| it.weight(block).total());
            return if path.holder.is_empty() { lower(self) } else { self.enter(holder, lower) };
        }
        let target = path.target.map(|text| Word { text: text.into(), span: Span::default() });
        let quietly = std::mem::replace(&mut self.is_quiet, true);
        let found = self.kept_value(path.name, target.as_ref(), &holder);
        self.is_quiet = quietly;
        let (kind, value) = found?;
        Some(if kind == WORLD { value } else { value.seen_by(self::target(kind, self.converted(holder, kind)?)) })
    }

    /// The value, and the kind of entity that has it.
    fn kept_value(&mut self, name: &str, about: Option<&Word>, holder: &Entity) -> Option<(KindId, Expr)> {
        let elsewhere = |value: Expr| Some((WORLD, value));
        let country = self.converted(holder.clone(), NATION);
        match name {
            "id" => elsewhere(self.encoded(holder.clone())),
            "current_party_ideology_group" => Some((NATION, as_token(Government.expr()))),
            "current_party_ideology" => Some((NATION, as_token(PartySubtype.element(Government)))),
            "country_leader" => Some((NATION, as_token(PartyLeader.element(Government)))),
            "party_popularity" | "party_popularity_100" => {
                let party = about.filter(|it| it.text != "ruling_party").map(|it| self.ideology(it));
                let party = party.unwrap_or(Some(Government.of(country.clone()?)))?;
                let share = super::bind(Key.id(), party, Popularity.element(Key).of(country?));
                elsewhere(share.times(if name.ends_with("100") { 100.0 } else { 1.0 }))
            }
            "opinion" => {
                elsewhere(super::bind(Key.id(), self.named(about?, NATION)?, Opinions.element(Key).of(country?)))
            }
            "building_level" | "non_damaged_building_level" => Some((STATE, self.building(about?)?.expr())),
            "days_mission_timeout" => Some((NATION, self.days_left(about?)?)),
            _ if self.catalog.buildings.contains(name) => Some((STATE, self.builder.building(name).expr())),
            _ => {
                let name = name.strip_suffix("_level").filter(|it| self.catalog.buildings.contains(it)).unwrap_or(name);
                if self.catalog.buildings.contains(name) {
                    return Some((STATE, self.builder.building(name).expr()));
                }
                let row = CONDITIONS.find(name, holder.kind.unwrap_or(NATION))?;
                let Test::Amount(amount) = row.meaning else { return None };
                Some((row.scope, if row.assumption.is_some() { amount().plus(Computed) } else { amount() }))
            }
        }
    }

    /// The days that a block gives in `hours`, `days`, `months` and `years`.
    pub(super) fn days(&mut self, block: &ScriptEntry) -> Option<Expr> {
        let units = [("hours", 1.0 / 24.0), ("days", 1.0), ("months", 30.0), ("years", 365.0)];
        let parts: Vec<_> =
            units.iter().filter_map(|&(unit, days)| Some((self.field_value(block, unit)?, days))).collect();
        let constant = parts.iter().map(|(amount, days)| Some(amount.as_constant()? * days)).sum::<Option<f64>>();
        let sum = parts.into_iter().map(|(amount, days)| amount.times(days)).reduce(IntoExpr::plus)?;
        Some(constant.map_or(sum, IntoExpr::expr))
    }

    pub fn date_test(&mut self, days: Expr, entry: &ScriptEntry) -> Option<Expr> {
        let word = entry.word()?;
        let date = day(word).map_or_else(
            || self.is_a_variable(&word.text).then(|| self.value(word)),
            |it| Some(f64::from(it.0).expr()),
        );
        Some(compared(entry.operator, days, date?))
    }
}
