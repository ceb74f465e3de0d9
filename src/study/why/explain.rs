//! Turns what was counted of one event into an explanation.

use std::cmp::Reverse;

use super::answer::{Clause, Eligibility, Explanation, FactorUse, OptionWeights, Pace, Remark};
use super::blame::Evidence;
use super::condition::PartKind;
use super::event_stats::{EventStats, FiringSource, LapseReason, Plan};
use super::judge::Occasions;
use super::observations::Observations;
use super::wording::Wording;
use crate::model::{Event, Expr, Model, Mtth, Symbol, Trigger, Type, Unit, WriteKind};
use crate::sim::{Cause, HAZARD_UNIT};
use crate::source::{Span, count_of, excerpt, grouped, number, percent};
use crate::study::{Estimate, GradeReport};

#[derive(Clone, Copy)]
pub struct Explainer<'a> {
    observations: &'a Observations<'a>,
    model: &'a Model,
    pub event: &'a Event,
    pub plan: &'a Plan,
    pub event_stats: &'a EventStats,
}

impl<'a> Explainer<'a> {
    pub fn new(observations: &'a Observations<'a>, plan: &'a Plan, event_stats: &'a EventStats) -> Self {
        Self { observations, model: observations.model, event: observations.model.event(plan.id), plan, event_stats }
    }

    /// All but its blockers.
    pub fn explain(&self) -> Explanation {
        let (event, event_stats, grade) = (self.event, self.event_stats, GradeReport::of(self.event, self.model));
        let described = grade.as_ref().map(GradeReport::described).unwrap_or_default();
        let explanation = Explanation {
            event: event.id.clone(),
            title: event.title.clone(),
            noun: self.noun().to_owned(),
            position: self.model.sources.position(event.span),
            chance: Estimate::UNKNOWN,
            campaigns_judged: event_stats.campaigns,
            firings: f64::NAN,
            summary: format!("`{}` has no odds: it is {described}.", event.id),
            eligibility: Eligibility {
                months: 0,
                days: None,
                arrivals: None,
                nation: None,
                share: f64::NAN,
                clauses: Vec::new(),
            },
            blockers: Vec::new(),
            senders: Vec::new(),
            lapses: 0,
            lapse_reasons: Vec::new(),
            mtth: None,
            options: Vec::new(),
            grade,
        };
        if explanation.grade.as_ref().is_some_and(GradeReport::is_blocked) {
            return explanation;
        }
        let senders: Vec<_> = self.observations.links.sites(WriteKind::Fires(self.plan.id)).collect();
        Explanation {
            // An event is judged in fewer campaigns only if it happened in none of them all.
            chance: event_stats.firings.chance(self.observations.tally.campaigns),
            firings: event_stats.firings.sum as f64 / event_stats.campaigns as f64,
            summary: self.summary(),
            eligibility: self.eligibility(),
            senders: Wording(self.observations).sites(&senders, "It is fired by", self.plan.whom),
            lapses: event_stats.lapses,
            lapse_reasons: self.lapse_reasons(),
            mtth: event.mtth().map(|mtth| self.pace(mtth)),
            options: self.options(),
            ..explanation
        }
    }

    fn noun(&self) -> &'a str {
        &self.model.world.kind(self.event.kind).noun
    }

    /// How often its clock is rolled.
    pub fn period(&self) -> &'static str {
        if self.event.is_daily() { "day" } else { "month" }
    }

    /// How many of those one roll stands for.
    fn periods_a_roll(&self) -> u64 {
        if self.event.is_daily() { self.model.days_between_rolls.into() } else { 1 }
    }

    fn summary(&self) -> String {
        let (event_stats, id, terms) = (self.event_stats, &self.event.id, &self.model.world.terms);
        let whom = Wording(self.observations).for_whom(self.plan.whom);
        if event_stats.firings.sum > 0 {
            let (chance, times) = (
                event_stats.firings.chance(event_stats.campaigns).value,
                event_stats.firings.sum as f64 / event_stats.firings.non_zero as f64,
            );
            let times = if times == 1.0 { "once".to_owned() } else { format!("{} times on average", number(times)) };
            return match event_stats.campaigns {
                1 => format!("`{id}` fired{whom} {}.", count_of(event_stats.firings.sum as usize, "time")),
                _ => format!("`{id}` fires{whom} in {} of campaigns, and then {times}.", percent(chance)),
            };
        }
        let (expected, months) =
            (event_stats.hazard as f64 * HAZARD_UNIT / event_stats.campaigns as f64, event_stats.months.whole());
        let reason = match &self.event.trigger {
            _ if self.event.limit == Some(0) || self.event.global_limit == Some(0) => {
                "its repetition limit is 0".to_owned()
            }
            _ if self.was_used_up() => "it had reached its limit before then".into(),
            _ if event_stats.lapses == 1 => "it was due once, and lapsed".into(),
            _ if event_stats.lapses > 0 => {
                format!("it was due {} times, and lapsed each time", grouped(event_stats.lapses))
            }
            _ if self.is_preempted() => "others used up its limit first".into(),
            Trigger::FiredOnly if self.observations.links.sites(WriteKind::Fires(self.plan.id)).next().is_none() => {
                format!("{}, and {}", terms.has_no_clock, terms.is_unsent)
            }
            Trigger::FiredOnly => format!("{}, and never arrived from anything that can fire it", terms.has_no_clock),
            _ if months.judged == 0
                && let Some(only) = self.plan.only.filter(|&it| self.plan.whom.is_none_or(|whom| whom == it)) =>
            {
                let only = Wording(self.observations).entity(only);
                let is_for = if self.plan.whom.is_none() { format!("it is only for {only}, which") } else { only };
                format!("{is_for} never exists as a {} opens", self.period())
            }
            _ if months.judged == 0 => {
                format!("no {} that could have it existed as any {} opened", self.noun(), self.period())
            }
            Trigger::Decision { .. }
                if months.met == 0 && self.plan.trigger.clauses().len() > self.plan.eligibility.clauses().len() =>
            {
                "it was never both eligible and wanted".into()
            }
            _ if months.met == 0 => "it was never eligible".into(),
            Trigger::Decision { .. } => "it was eligible, but was not taken".into(),
            _ if expected == 0.0 => "it was eligible, but its MTTH was always too long for it ever to come".into(),
            _ if expected > 0.1 => "it was eligible, but its clock did not run out".into(),
            _ => format!(
                "it was eligible, but is too slow: it would come about once in {} campaigns",
                grouped((1.0 / expected).round() as u64)
            ),
        };
        let after = if self.model.resumed.is_some() { " after the save" } else { "" };
        format!("`{id}` never fired{whom}{after}: {reason}.")
    }

    /// Whether the firings before the save left none for any entity that is asked about.
    fn was_used_up(&self) -> bool {
        let past = self.model.past(self.plan.id);
        let is_spent = |entity: Symbol| {
            past.iter().any(|it| it.entity == entity && self.event.limit.is_some_and(|limit| it.times >= limit))
        };
        let total: u64 = past.iter().map(|it| u64::from(it.times)).sum();
        let mut asked = self
            .model
            .world
            .kind(self.event.kind)
            .members()
            .filter(|&it| self.plan.whom.or(self.plan.only).is_none_or(|whom| whom == it))
            .peekable();
        !past.is_empty()
            && (self.event.global_limit.is_some_and(|limit| total >= limit.into())
                || asked.peek().is_some() && asked.all(is_spent))
    }

    /// Whether it would have had its chance, had others not reached the global limit.
    fn is_preempted(&self) -> bool {
        let [months, eligible] = self.event_stats.preempted;
        eligible > 0 || months > 0 && self.event_stats.months.whole().judged == 0
    }

    /// Where a field of the event is written; or else its id.
    fn field(&self, name: &str) -> Span {
        let Span { start, .. } = self.event.definition;
        let at = self.model.sources.text(self.event.definition).find(name).map(|at| start + at as u32);
        at.map_or(self.event.span, |start| Span { start, end: start, ..self.event.definition })
    }

    /// Says which limit was reached, and by whom: the start of a sentence, the end of it, and its place.
    fn limit(&self, is_global: bool) -> (String, String, Span) {
        let (spelling, wording) = (&self.model.world.terms.spelling, Wording(self.observations));
        let (name, limit) = if is_global {
            (spelling.global_limit, self.event.global_limit)
        } else {
            (spelling.limit, self.event.limit)
        };
        let mut users = self.observations.tally.events[self.plan.id.index()].entities.clone();
        users.sort_by_key(|(entity, sums)| (Reverse(sums.firings), *entity));
        let users = match is_global {
            true => {
                let earlier = self.model.past(self.plan.id).iter().map(|past| past.entity);
                let earlier = earlier.filter(|entity| users.iter().all(|user| user.0 != entity.0));
                wording.entities(users.iter().map(|user| Symbol(user.0)).chain(earlier).collect::<Vec<_>>().into_iter())
            }
            false => format!("the {} itself", self.noun()),
        };
        let origins = self.event_stats.obstacles.iter().filter_map(|(obstacle, &count)| match (*obstacle, is_global) {
            (LapseReason::GlobalLimit(origin), true) | (LapseReason::Limit(origin), false) => Some((count, origin?)),
            _ => None,
        });
        let how = origins.clone().max().map(|(_, origin)| {
            format!(", {}{}", if origins.count() > 1 { "most often " } else { "" }, self.origin(origin))
        });
        let by = if limit == Some(0) { String::new() } else { format!(" by {users}{}", how.unwrap_or_default()) };
        (format!("limit of {} (`{name}`)", limit.unwrap_or_default()), by, self.field(name))
    }

    fn origin(&self, origin: FiringSource) -> String {
        match origin {
            (_, Some(sender)) => format!("when `{}` fired it", self.model.event(sender).id),
            (Cause::Action, _) => "when the scenario fired it".into(),
            (cause, _) if cause == Cause::Rule || matches!(self.event.trigger, Trigger::FiredOnly) => {
                format!("when {} fired it", self.model.rule_noun())
            }
            _ => "when it came up by itself".into(),
        }
    }

    /// The limit that keeps an event from ever firing, if one does.
    pub fn spent_limit(&self) -> Option<Remark> {
        let lapses = self.event_stats.obstacles.iter().filter(|it| matches!(it.0, LapseReason::GlobalLimit(_)));
        let is_global = self.event.limit != Some(0);
        let is_zero = !is_global || self.event.global_limit == Some(0);
        let is_spent = self.is_preempted() || lapses.map(|it| it.1).sum::<u64>() > self.event_stats.lapses / 2;
        let ((limit, by, span), id) = ((is_zero || is_spent).then(|| self.limit(is_global))?, &self.event.id);
        let message = match is_zero {
            true => format!("`{id}` has a {limit}."),
            false => format!("`{id}` has a {limit}, which is used up{by}."),
        };
        Some(Remark::at(message, span, self.model))
    }

    /// Why an event that was eligible did not come up, with the factor that slowed it most.
    pub fn slowness(&self) -> Remark {
        let Some(mtth) = self.event.mtth() else { return Remark::at(self.summary(), self.event.span, self.model) };
        let (eligible, pace) = (self.event_stats.months.whole().met, self.pace(mtth));
        let mut message = format!(
            "{} Its MTTH, in {period}s, is {}. It is eligible for {} {}-{period}s a campaign.",
            self.summary(),
            number(pace.days.unwrap_or(pace.months)),
            number((eligible * self.periods_a_roll()) as f64 / self.event_stats.campaigns as f64),
            self.noun(),
            period = self.period(),
        );
        let slowing = pace.factors.into_iter().filter_map(|factor| Some((factor.range?[0], factor)));
        let slowing = slowing.filter(|(least, factor)| *least > 1.0 && factor.share > 0.5);
        let Some((least, factor)) = slowing.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Remark::at(message, mtth.span, self.model);
        };
        let value = if factor.factor.parse::<f64>().is_ok() {
            String::new()
        } else {
            format!(", which is at least {},", number(least))
        };
        let when = factor.when.map(|when| format!(", by `{when}`")).unwrap_or_default();
        message +=
            &format!(" The factor `{}`{value} applies in {} of them{when}.", factor.factor, percent(factor.share));
        Remark { message, position: Some(factor.position) }
    }

    fn eligibility(&self) -> Eligibility {
        let is_sent = matches!(self.event.trigger, Trigger::FiredOnly);
        let evidence = match is_sent {
            true => Evidence { condition: &self.plan.eligibility, counts: &self.event_stats.arrivals },
            false => Evidence { condition: &self.plan.trigger, counts: &self.event_stats.months },
        };
        let whole = evidence.counts.whole();
        let top = |&node: &usize| Clause {
            alone: Some(evidence.counts.of(node, Occasions::All).alone as f64 / whole.judged as f64),
            ..self.clause(evidence, node, false)
        };
        let nation = self.plan.whom.or(self.plan.only.filter(|_| !is_sent));
        let periods = self.event_stats.months.whole().judged * self.periods_a_roll();
        let days = self.event.is_daily().then_some(periods);
        Eligibility {
            months: days.map_or(periods, |days| Unit::Days.to_months(days as f64).round() as u64),
            days,
            arrivals: is_sent.then_some(whole.judged),
            nation: nation.map(|nation| self.model.world.text(nation).to_owned()),
            share: whole.met as f64 / whole.judged as f64,
            clauses: evidence.condition.clauses().iter().map(top).collect(),
        }
    }

    fn clause(&self, evidence: Evidence, index: usize, sampled: bool) -> Clause {
        let (node, count) = (&evidence.condition.nodes[index], evidence.counts.of(index, Occasions::All));
        let is_a_number = matches!(node.shape, PartKind::Test { compared: Some(it), .. } if it.of_type == Type::Number && !it.is_the_date(self.model));
        let parts = node
            .parts
            .iter()
            .filter(|&&part| evidence.condition.nodes[part].is_written || matches!(node.shape, PartKind::Not));
        let mut parts: Vec<Clause> =
            parts.map(|&part| self.clause(evidence, part, sampled || count.skipped > 0)).collect();
        // The parts of a scope or a function must all hold, as those of a trigger must, which goes without saying.
        if let (PartKind::Scope { .. } | PartKind::Call, [body]) = (node.shape, &mut parts[..])
            && matches!(evidence.condition.nodes[node.parts[0]].shape, PartKind::All)
        {
            parts = std::mem::take(&mut body.parts);
        }
        Clause {
            text: match node.shape {
                PartKind::All => "all of".into(),
                PartKind::Any => "any of".into(),
                PartKind::Not => "not".into(),
                PartKind::Test { .. } | PartKind::Scope { .. } | PartKind::Call => {
                    Wording(self.observations).text(node)
                }
            },
            position: (node.span != Span::default()).then(|| self.model.sources.position(node.span)),
            share: (if node.wanted { count.met } else { count.judged - count.met }) as f64 / count.judged as f64,
            sampled,
            alone: None,
            range: count.compared.ends().filter(|_| is_a_number),
            parts,
        }
    }

    /// The commonest first.
    fn lapse_reasons(&self) -> Vec<Remark> {
        let (event_stats, condition) = (self.event_stats, &self.plan.eligibility);
        let share = |count: u64| percent(count as f64 / event_stats.lapses as f64);
        let count = |is_one: fn(&LapseReason) -> bool| {
            event_stats.obstacles.iter().filter(|it| is_one(it.0)).map(|it| it.1).sum::<u64>()
        };
        let mut reasons: Vec<(u64, Remark)> = Vec::new();
        for &node in condition.clauses() {
            let (counted, span) = (event_stats.refusals.of(node, Occasions::All), condition.nodes[node].span);
            let failures = counted.judged - counted.met;
            let message = format!("`{}` failed in {} of them.", excerpt(&self.model.sources, span), share(failures));
            reasons.push((failures, Remark::at(message, span, self.model)));
        }
        for (is_global, lapses) in [
            (false, count(|it| matches!(it, LapseReason::Limit(_)))),
            (true, count(|it| matches!(it, LapseReason::GlobalLimit(_)))),
        ] {
            let (limit, by, span) = self.limit(is_global);
            reasons.push((
                lapses,
                Remark::at(
                    format!("In {} of them, its {limit} had been reached{by}.", share(lapses)),
                    span,
                    self.model,
                ),
            ));
        }
        let (gone, lapses) = (
            Wording(self.observations).entities(event_stats.absentees()),
            count(|it| matches!(it, LapseReason::Gone(_))),
        );
        reasons.push((
            lapses,
            Remark::plain(format!("In {} of them, the {} did not exist: {gone}.", share(lapses), self.noun())),
        ));
        let lapses = count(|it| *it == LapseReason::SameDay);
        let message =
            format!("In {} of them, it had already come to the same {} that day.", share(lapses), self.noun());
        reasons.push((lapses, Remark::plain(message)));
        reasons.sort_by_key(|reason| Reverse(reason.0));
        reasons.into_iter().filter(|reason| reason.0 > 0).map(|reason| reason.1).collect()
    }

    /// A condition's text, unless it always holds.
    fn condition(&self, expr: &Expr) -> Option<String> {
        (expr.as_constant() != Some(1.0)).then(|| excerpt(&self.model.sources, expr.span))
    }

    fn pace(&self, mtth: &Mtth) -> Pace {
        let (eligible, rate) = (self.event_stats.months.whole().met as f64, self.model.law.rate_for(self.event.kind));
        let unit = if self.event.is_daily() { Unit::Days } else { Unit::Months };
        let months = unit.to_months(eligible * self.periods_a_roll() as f64);
        let hazard =
            if eligible > 0.0 { self.event_stats.hazard as f64 * HAZARD_UNIT / months } else { rate / mtth.months() };
        // Only a mean time of zero is a certainty, however near to 1 the chance comes.
        let surest = if mtth.months() == 0.0 { 1.0 } else { 1.0f64.next_down() };
        let is_as_written = self.event_stats.factors.iter().all(|values| values.count() == 0) || mtth.months() == 0.0;
        let factors = mtth.factors.iter().zip(&self.event_stats.factors).map(|(factor, values)| FactorUse {
            factor: excerpt(&self.model.sources, factor.value.span),
            when: self.condition(&factor.when),
            position: self.model.sources.position(factor.value.span),
            share: values.count() as f64 / eligible,
            range: values.ends(),
        });
        Pace {
            months: mtth.months(),
            days: self.event.is_daily().then_some(mtth.amount),
            effective_months: if is_as_written { mtth.months() } else { rate / hazard },
            factors: factors.collect(),
            chance_by_years: [1, 5, 20]
                .map(|years| (years, (-libm::expm1(-hazard * f64::from(12 * years))).min(surest))),
        }
    }

    fn options(&self) -> Vec<OptionWeights> {
        let firings = self.event_stats.firings.sum as f64;
        let options =
            self.event.options.iter().zip(&self.event_stats.options).map(|(option, (weights, picks))| OptionWeights {
                text: option.text.clone(),
                when: self.condition(&option.when),
                available: weights.count() as f64 / firings,
                share: *picks as f64 / firings,
                weight: weights.ends(),
            });
        options.collect()
    }
}
