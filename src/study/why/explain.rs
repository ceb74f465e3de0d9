//! Turns a survey of one event into an explanation.

use super::answer::{Blocker, Clause, Eligibility, Explanation, FactorUse, OptionWeights, Pace, Remark};
use super::clauses::{Clauses, Shape};
use super::survey::{Obstacle, Survey};
use super::trace::Tracer;
use crate::model::{Event, EventId, Expr, Model, Mtth, Symbol, Trigger};
use crate::sim::HAZARD_UNIT;
use crate::source::{count_of, excerpt, grouped, number, percent};
use crate::study::links::Deed;
use crate::study::{Estimate, Standing};

const MAX_BLOCKERS: usize = 4;
/// An event that fires is said to be held back by a clause only if that alone fails this often.
const WORTH_MENTIONING: f64 = 0.05;

pub struct Explainer<'a> {
    pub id: EventId,
    pub event: &'a Event,
    pub model: &'a Model,
    pub nation: Option<Symbol>,
    pub clauses: &'a Clauses<'a>,
    pub survey: &'a Survey,
}

impl Explainer<'_> {
    pub fn explain(&self, tracer: &mut Tracer) -> Explanation {
        let (event, survey) = (self.event, self.survey);
        let (campaigns, standing) = (survey.campaigns, Standing::of(event, self.model));
        let mut explanation = Explanation {
            event: event.id.clone(),
            title: event.title.clone(),
            noun: self.noun(),
            position: self.model.sources.position(event.span),
            chance: Estimate::UNKNOWN,
            firings: f64::NAN,
            summary: format!(
                "`{}` has no odds: it is {}.",
                event.id,
                standing.as_ref().map(Standing::described).unwrap_or_default()
            ),
            eligibility: Eligibility { months: 0, nation: None, share: f64::NAN, clauses: Vec::new() },
            blockers: Vec::new(),
            senders: Vec::new(),
            lapses: 0,
            lapse_reasons: Vec::new(),
            mtth: None,
            options: Vec::new(),
            standing,
        };
        if explanation.standing.as_ref().is_some_and(Standing::is_blocked) {
            return explanation;
        }
        // Only what keeps an event from ever firing is worth following further back.
        let is_silent = survey.firings.sum == 0;
        tracer.follows = is_silent && matches!(event.trigger, Trigger::FiredOnly) && survey.lapses == 0;
        explanation.senders = tracer.doers(Deed::Fires(self.id), "It is fired by", true);
        tracer.follows = is_silent;
        explanation.blockers = self.blockers(tracer);
        Explanation {
            chance: survey.firings.chance(campaigns),
            firings: survey.firings.sum as f64 / campaigns as f64,
            summary: self.summary(!explanation.senders.is_empty()),
            eligibility: self.eligibility(),
            lapses: survey.lapses,
            lapse_reasons: self.lapse_reasons(),
            mtth: event.mtth().map(|mtth| self.pace(mtth)),
            options: self.options(),
            ..explanation
        }
    }

    fn noun(&self) -> &'static str {
        self.model.world.kind(self.event.kind).noun
    }

    fn summary(&self, has_senders: bool) -> String {
        let (survey, id, terms) = (self.survey, &self.event.id, &self.model.world.terms);
        let whom = self.nation.map(|nation| format!(" for {}", self.model.world.text(nation))).unwrap_or_default();
        if survey.firings.sum > 0 {
            let (chance, times) = (
                survey.firings.chance(survey.campaigns).value,
                survey.firings.sum as f64 / survey.firings.non_zero as f64,
            );
            let times = if times == 1.0 { "once".to_owned() } else { format!("{} times on average", number(times)) };
            return match survey.campaigns {
                1 => format!("`{id}` fired{whom} {}.", count_of(survey.firings.sum as usize, "time")),
                _ => format!("`{id}` fires{whom} in {} of campaigns, and then {times}.", percent(chance)),
            };
        }
        let expected = survey.hazard as f64 * HAZARD_UNIT / survey.campaigns as f64;
        let reason = match &self.event.trigger {
            _ if self.event.limit == Some(0) || self.event.global_limit == Some(0) => {
                "its repetition limit is 0".to_owned()
            }
            _ if survey.lapses > 0 => {
                format!("it was due {}, and lapsed each time", count_of(survey.lapses as usize, "time"))
            }
            Trigger::FiredOnly if has_senders => {
                format!("{}, and was never fired by another event", terms.has_no_clock)
            }
            Trigger::FiredOnly => format!("{}, and {}", terms.has_no_clock, terms.is_unsent),
            _ if survey.months == 0 => format!("no {} that could have it ever existed", self.noun()),
            _ if survey.eligible_months() == 0 => "it was never eligible".into(),
            _ if expected == 0.0 => "it was eligible, but its MTTH was always infinite".into(),
            _ if expected > 0.1 => "it was eligible, but its clock did not run out".into(),
            _ => format!(
                "it was eligible, but is too slow: it would come about once in {} campaigns",
                grouped((1.0 / expected).round() as u64)
            ),
        };
        format!("`{id}` never fired{whom}: {reason}.")
    }

    fn share(&self, months: u64) -> f64 {
        months as f64 / self.survey.months as f64
    }

    fn eligibility(&self) -> Eligibility {
        let top = self.clauses.top.iter().enumerate();
        Eligibility {
            months: self.survey.months,
            nation: self.nation.or(self.clauses.owner).map(|nation| self.model.world.text(nation).to_owned()),
            share: self.share(self.survey.eligible_months()),
            clauses: top
                .map(|(bit, &node)| Clause {
                    alone: Some(self.share(self.survey.months_failing(1 << bit))),
                    ..self.clause(node)
                })
                .collect(),
        }
    }

    fn clause(&self, index: usize) -> Clause {
        let (node, (held, range)) = (&self.clauses.nodes[index], self.survey.nodes[index]);
        Clause {
            text: match node.shape {
                Shape::All => "all of".into(),
                Shape::Any => "any of".into(),
                Shape::Not => "not".into(),
                Shape::Leaf(..) | Shape::Gauge(..) => self.quoted(index),
            },
            position: node.expr.map(|expr| self.model.sources.position(expr.span)),
            share: self.share(held),
            alone: None,
            range: (matches!(node.shape, Shape::Gauge(..)) && range[0] <= range[1]).then_some(range),
            parts: node.parts.iter().map(|&part| self.clause(part)).collect(),
        }
    }

    fn quoted(&self, node: usize) -> String {
        self.clauses.nodes[node]
            .expr
            .map_or("the remaining clauses".into(), |expr| excerpt(&self.model.sources, expr.span))
    }

    fn remark(&self, top_clause: usize, what: &str) -> Remark {
        let node = self.clauses.top[top_clause];
        let position = self.clauses.nodes[node].expr.map(|expr| self.model.sources.position(expr.span));
        Remark { message: format!("`{}` {what}.", self.quoted(node)), position }
    }

    /// The top clauses to blame, and what to say of each.
    fn suspects(&self) -> Vec<(usize, String)> {
        let (survey, all) = (self.survey, 0..self.clauses.top.len());
        if survey.firings.sum == 0 && survey.lapses > 0 {
            let failures = |clause: usize| survey.obstacles.get(&Obstacle::Clause(clause)).copied().unwrap_or(0);
            let most = all.clone().map(failures).max().filter(|&most| most > 0);
            let said = format!(
                "failed {} of the times that it was due",
                percent(most.unwrap_or(0) as f64 / survey.lapses as f64)
            );
            return all.filter(|&clause| Some(failures(clause)) == most).map(|clause| (clause, said.clone())).collect();
        }
        if matches!(self.event.trigger, Trigger::FiredOnly) || survey.months == 0 {
            return Vec::new();
        }
        let never_held = all.clone().filter(|&clause| survey.nodes[self.clauses.top[clause]].0 == 0);
        let never_held: Vec<(usize, String)> = never_held.map(|clause| (clause, "never holds".into())).collect();
        let alone = all.map(|clause| (survey.months_failing(1 << clause), clause)).max().filter(|most| most.0 > 0);
        match (alone, survey.eligible_months()) {
            _ if !never_held.is_empty() => never_held,
            (Some((_, clause)), 0) => vec![(clause, "fails whenever the other clauses hold".into())],
            (None, 0) => self
                .conflict()
                .into_iter()
                .map(|clause| (clause, "is one of several that never hold together".into()))
                .collect(),
            (Some((months, clause)), _) if self.share(months) >= WORTH_MENTIONING => {
                vec![(
                    clause,
                    format!(
                        "holds it back most: in {} of the months, nothing else is in the way",
                        percent(self.share(months))
                    ),
                )]
            }
            _ => Vec::new(),
        }
    }

    /// Top clauses that never all hold, though they do if any one is left out.
    fn conflict(&self) -> Vec<usize> {
        let all = 0..self.clauses.top.len();
        let never_together = |clauses: u64| self.survey.failing.keys().all(|failing| failing & clauses != 0);
        let needed = all.clone().fold(u64::MAX, |kept, clause| {
            Some(kept & !(1 << clause)).filter(|&fewer| never_together(fewer)).unwrap_or(kept)
        });
        all.filter(|clause| needed >> clause & 1 == 1).collect()
    }

    fn blockers(&self, tracer: &mut Tracer) -> Vec<Blocker> {
        let blocker = |(clause, said): (usize, String)| {
            let (node, mut reasons) = (self.clauses.top[clause], Vec::new());
            self.trace(node, true, tracer, &mut reasons);
            Blocker { clause: self.quoted(node), verdict: self.remark(clause, &said), reasons }
        };
        self.suspects().into_iter().take(MAX_BLOCKERS).map(blocker).collect()
    }

    /// Finds the leaves that keep a node from having the `wanted` truth.
    fn trace(&self, index: usize, wanted: bool, tracer: &mut Tracer, reasons: &mut Vec<Remark>) {
        let node = &self.clauses.nodes[index];
        let as_wanted = |part: usize| {
            if wanted { self.survey.nodes[part].0 } else { self.survey.months - self.survey.nodes[part].0 }
        };
        match (node.shape, node.expr) {
            (Shape::Leaf(..) | Shape::Gauge(..), Some(expr)) => {
                tracer.leaf(expr, wanted, self.clause(index).range, reasons)
            }
            (Shape::Not, _) => node.parts.iter().for_each(|&part| self.trace(part, !wanted, tracer, reasons)),
            (shape, _) => {
                // Where every part is needed, the rarest is to blame; where any would do, they all are.
                let rarest =
                    node.parts.iter().map(|&part| as_wanted(part)).min().filter(|_| (shape == Shape::All) == wanted);
                let parts = node.parts.iter().filter(|&&part| rarest.is_none_or(|rarest| as_wanted(part) == rarest));
                parts.take(MAX_BLOCKERS).for_each(|&part| self.trace(part, wanted, tracer, reasons));
            }
        }
    }

    fn lapse_reasons(&self) -> Vec<Remark> {
        let mut obstacles: Vec<(Obstacle, u64)> =
            self.survey.obstacles.iter().map(|(&obstacle, &count)| (obstacle, count)).collect();
        obstacles.sort_by_key(|&(obstacle, count)| (std::cmp::Reverse(count), obstacle));
        let reason = |(obstacle, count): (Obstacle, u64)| {
            let share = percent(count as f64 / self.survey.lapses as f64);
            let general = |what: &str| Remark { message: format!("{what} in {share} of them."), position: None };
            match obstacle {
                Obstacle::Clause(clause) => self.remark(clause, &format!("failed in {share} of them")),
                Obstacle::Limit => general("Its repetition limit had been reached"),
                Obstacle::Gone => general(&format!("The {} did not exist", self.noun())),
            }
        };
        obstacles.into_iter().map(reason).collect()
    }

    /// A condition's text, unless it always holds.
    fn condition(&self, expr: &Expr) -> Option<String> {
        (expr.as_constant() != Some(1.0)).then(|| excerpt(&self.model.sources, expr.span))
    }

    fn pace(&self, mtth: &Mtth) -> Pace {
        let (eligible, rate) = (self.survey.eligible_months() as f64, self.model.law.rate_for(self.event.kind));
        let hazard =
            if eligible > 0.0 { self.survey.hazard as f64 * HAZARD_UNIT / eligible } else { rate / mtth.months() };
        // Only a mean time of zero is a certainty, however near to 1 the chance comes.
        let surest = if mtth.months() == 0.0 { 1.0 } else { 1.0f64.next_down() };
        let is_as_written = self.survey.factors.iter().all(|values| values.count() == 0) || mtth.months() == 0.0;
        let factors = mtth.factors.iter().zip(&self.survey.factors).map(|(factor, values)| FactorUse {
            factor: excerpt(&self.model.sources, factor.value.span),
            when: self.condition(&factor.when),
            position: self.model.sources.position(factor.value.span),
            share: values.count() as f64 / eligible,
            range: values.ends(),
        });
        Pace {
            months: mtth.months(),
            effective_months: if is_as_written { mtth.months() } else { rate / hazard },
            factors: factors.collect(),
            chance_by_years: [1, 5, 20]
                .map(|years| (years, (-libm::expm1(-hazard * f64::from(12 * years))).min(surest))),
        }
    }

    fn options(&self) -> Vec<OptionWeights> {
        let firings = self.survey.firings.sum as f64;
        let options =
            self.event.options.iter().zip(&self.survey.options).map(|(option, (weights, picks))| OptionWeights {
                text: option.text.clone(),
                when: self.condition(&option.when),
                available: weights.count() as f64 / firings,
                share: *picks as f64 / firings,
                weight: weights.ends(),
            });
        options.collect()
    }
}
