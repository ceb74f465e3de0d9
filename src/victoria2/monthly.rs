//! What happens as each month opens: the assumptions move, and the game's hooks fire.
//!
//! All of it is one rule of the world, whose writes are logged, so nothing that reads them has to be polled.

use std::collections::BTreeMap;

use super::env::Environment;
use super::fields::Field::*;
use super::fields::{NATION, many, one};
use super::hooks::Hooks;
use super::read::registry::{Class, Registry};
use super::shorthand::*;
use super::start::WorldBuilder;
use crate::model::{Expr, ExprKind, Month, Unit};
use crate::paradox::syntax::Word;

/// How much of last year's militancy, above or below the mean, is left this year.
const MILITANCY_KEPT: f64 = 0.6;
/// Land settles a tie of scores, however little it otherwise counts for.
const TIE_BREAK: f64 = 1e-6;
/// The wish for reform grows from this year, whenever a campaign starts.
const EPOCH: f64 = 1836.0;

pub struct MonthlyStandIns<'u> {
    pub builder: &'u mut WorldBuilder,
    pub env: &'u Environment,
    pub registry: &'u Registry,
    pub hooks: &'u Hooks,
    /// A year's inventing, for the country in scope.
    pub inventing: Statements,
    pub start: Month,
}

impl MonthlyStandIns<'_> {
    pub fn rule(&mut self) -> Statements {
        let is_january = || MONTH.equals(1.0);
        steps([
            self.ideologies(),
            when(is_january().and(Started), [self.growth(), self.modifiers()]),
            self.unrest(),
            when(is_january().or(not(Started)), [self.trends(), self.technology(), self.rank()]),
            update(Started, true),
            self.war(),
            self.infamy(),
            self.elections(),
            self.pulse("on_yearly_pulse", is_january()),
            self.pulse("on_quarterly_pulse", MONTH.modulo(3.0).equals(1.0)),
            if self.env.is_required(DecisionRoll) {
                countries(true, [set(DecisionRoll, ExprKind::Random(site("whim")))])
            } else {
                Statements::new()
            },
        ])
    }

    fn number(&self, name: &str) -> f64 {
        self.env.assumptions.number(name)
    }

    fn years_played(&self) -> Expr {
        YEAR.minus(f64::from(self.start.year()))
    }

    fn pulse(&self, hook: &str, is_due: Expr) -> Statements {
        let draw = self.hooks.draw(hook);
        if draw.is_empty() { draw } else { when(is_due, [countries(true, [draw])]) }
    }

    fn ideologies(&mut self) -> Statements {
        steps(self.registry.all(Class::Ideology).map(|(name, ideology)| {
            let is_enabled = self.builder.switch("ideology", name);
            let from = ideology
                .field("date")
                .and_then(Word::day)
                .map_or(f64::MIN, |day| f64::from(day.0) * 12.0 + f64::from(day.1));
            when(not(is_enabled).and(now().at_least(from)), [set(is_enabled, true)])
        }))
    }

    /// The values that are the same for every country.
    fn trends(&self) -> Statements {
        steps([
            set(ReformWant, YEAR.minus(EPOCH).raised_to(0.0).times(self.number("politics.reform_want_growth"))),
            set(Progress, self.years_played().times(self.number("westernisation.growth"))),
        ])
    }

    fn growth(&self) -> Statements {
        let schooling = either(Civilized, self.number("literacy.growth"), self.number("literacy.uncivilized_growth"));
        let most = self.number("literacy.most");
        let each_country = [
            when(Literacy.below(most), [set(Literacy, Literacy.plus(schooling).capped_at(most))]),
            add(Consciousness, self.number("unrest.consciousness_growth")),
            add(Plurality, self.number("politics.plurality_growth")),
            add(Money, Size.times(self.number("economy.income"))),
        ];
        steps([set(Growth, Growth.times(1.0 + self.number("pops.growth"))), countries(true, each_country)])
    }

    fn unrest(&self) -> Statements {
        let months = self.number("unrest.months").round().max(1.0);
        let kept = libm::pow(MILITANCY_KEPT, months / 12.0);
        // This much noise keeps the spread the same from step to step.
        let noise =
            ExprKind::Normal(site("militancy")).times(self.number("unrest.spread") * libm::sqrt(1.0 - kept * kept));
        let step =
            set(Militancy, Militancy.times(kept).plus(self.number("unrest.militancy") * (1.0 - kept)).plus(noise));
        when(Started.and(now().minus(1.0).modulo(months).equals(0.0)), [countries(true, [step])])
    }

    /// A year's worth of the prestige and infamy that modifiers give each month.
    fn modifiers(&mut self) -> Statements {
        let mut gains = Vec::new();
        for (name, modifier) in self.registry.all(Class::Modifier) {
            let amounts = [(Prestige, "prestige"), (Infamy, "badboy")].into_iter();
            let gain = steps(amounts.filter_map(|(field, key)| Some(add(field, modifier.number(key)? * 12.0))));
            if !gain.is_empty() && self.builder.world.modifiers.find(name).is_some() {
                gains.push(when(self.builder.world.modifier(name), [gain]));
            }
        }
        countries(true, gains)
    }

    fn technology(&mut self) -> Statements {
        let mut by_year: BTreeMap<i32, Vec<Statements>> = BTreeMap::new();
        for (name, technology) in self.registry.all(Class::Technology) {
            let year = technology.number("year").map_or(2, |year| (year as i32).max(2));
            by_year.entry(year).or_default().push(set(self.builder.knowledge(name), true));
        }
        let news = by_year.into_iter().map(|(year, grants)| {
            let year = f64::from(year);
            when(TechYear.below(year).and(YEAR.at_least(year)), grants)
        });
        let westernised = when(TechYear.equals(0.0), [self.hooks.draw("on_civilize")]);
        // Until the first new year, a country knows what history says.
        let research = when_else(Started, [westernised, steps(news), set(TechYear, YEAR)], [set(TechYear, 1.0)]);
        countries(Civilized, [research, std::mem::take(&mut self.inventing)])
    }

    fn rank(&mut self) -> Statements {
        let (ranked, country) =
            (self.builder.local("ranked", many(NATION)), self.builder.local("country", one(NATION)));
        let seats = self.registry.constant("great_nations_count", 8.0);
        let lesser_seats = self.registry.constant("colonial_rank", 2.0 * seats).max(seats);
        let industry = self.years_played().times(self.number("rank.industry_growth"));
        let land = MilitaryScore.plus(IndustrialScore).times(self.number("rank.land")).plus(Size.times(TIE_BREAK));
        // Without a lead to make up, near ties would swap every year.
        let score = Prestige.plus(land).times(either(GreatPower, 1.0 + self.number("rank.lead"), 1.0));
        let scoring = [
            update(MilitaryScore, Size.times(either(Civilized, 1.0, self.number("rank.uncivilized_strength")))),
            update(IndustrialScore, either(Civilized, Size.times(industry), 0.0)),
            set(Score, score),
            when(Civilized.and(Overlord.equals(NOBODY)), [include(ranked, ID)]),
        ];
        let is_ahead = Score.above(Score.of(country)).or(Score.equals(Score.of(country)).and(ID.below(country)));
        let change = |is_great: bool, hook: &str| {
            [
                set(GreatPower, is_great),
                set_membership(GreatPowers, ID, is_great),
                when(Started, [self.hooks.draw(hook)]),
            ]
        };
        let ranking = [
            set(country, ID),
            update(
                Rank,
                either(ranked.has(ID), ranked.sum(is_ahead), ranked.count().raised_to(lesser_seats)).plus(1.0),
            ),
            update(SecondaryPower, Rank.above(seats).and(Rank.at_most(lesser_seats))),
            when(Rank.at_most(seats).and(not(GreatPower)), change(true, "on_new_great_nation")),
            when(Rank.above(seats).and(GreatPower), change(false, "on_lost_great_nation")),
        ];
        steps([
            clear(ranked),
            countries(true, scoring),
            countries(true, ranking),
            // Only a great power keeps a sphere, and it is in none.
            countries(
                SphereOwner.names_someone().and(GreatPower.or(not(GreatPower.of(SphereOwner)))),
                [set(SphereOwner, NOBODY)],
            ),
        ])
    }

    fn war(&mut self) -> Statements {
        let country = self.builder.local("country", one(NATION));
        let odds = |name: &str| chance(site("war"), self.number(name));
        let turns = AtWar.and(odds("war.peace")).or(not(AtWar).and(odds("war.outbreak")));
        let remembered = self.number("war.truce_months").max(f64::MIN_POSITIVE);
        let peace = [
            set(country, ID),
            each(NATION, Enemies, true, [self.env.routines.make_peace.call(country)]),
            update(AtWar, false),
            when(
                chance(site("defeat"), self.number("war.lost")),
                [grant(self.env.vars.defeat, remembered, Unit::Months)],
            ),
        ];
        let exhaustion = add(Exhaustion, either(AtWar, 1.0, -1.0));
        steps([
            countries(turns, [when_else(AtWar, peace, [set(AtWar, true)])]),
            countries(AtWar.or(Exhaustion.above(0.0)), [exhaustion]),
        ])
    }

    fn infamy(&self) -> Statements {
        let decay = |state: &str| {
            self.registry.find(Class::Modifier, state).and_then(|it| it.number("badboy")).unwrap_or_default()
        };
        countries(Infamy.above(0.0), [add(Infamy, either(AtWar, decay("war"), decay("peace")))])
    }

    fn elections(&mut self) -> Statements {
        let elected = self
            .registry
            .all(Class::Government)
            .filter(|it| it.1.field("election").and_then(Word::truth) == Some(true));
        let votes = any_of(elected.map(|(name, _)| Government.equals(self.builder.world.symbol(name))));
        let is_due = MONTH.equals(1.0).and(YEAR.modulo(self.number("politics.term")).equals(0.0));
        let election = self.env.vars.election;
        let has_event = election.and(chance(site("election"), self.number("politics.election_events")));
        steps([
            countries(has_event, [self.hooks.draw("on_election_tick")]),
            when(is_due, [countries(votes, [grant(election, self.env.campaign_months(), Unit::Months)])]),
        ])
    }
}
