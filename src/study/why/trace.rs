//! Follows an event back through whatever it waits for, to what an author can mend.

use foldhash::HashMap;

use super::answer::{Blocker, Explanation, Remark};
use super::blame::{Evidence, FailingPart, Failure};
use super::condition::ClauseRole;
use super::explain::Explainer;
use super::facts::{Description, PartFacts};
use super::guards::{GuardPath, Progress, StatementAddress};
use super::leads::Leads;
use super::observations::{Observations, Watched};
use super::reads::Thing;
use super::wording::{AskedAt, Wording, head, sentence};
use super::writers::{Whose, Writers};
use crate::model::{EventId, Owner, Symbol, Trigger, Unit, WriteKind};
use crate::source::{Span, count_of, excerpt, list_of, number, percent};
use crate::study::GradeReport;

/// Once this many events are explained, only one way is followed further.
const ENOUGH_EVENTS: usize = 6;
/// Of the ways in which one need could be met, how many are followed.
const MAX_ALTERNATIVES: usize = 3;
const MAX_DEPTH: usize = 200;
/// An event that fires is said to be held back by a clause only if that alone fails this often.
const WORTH_MENTIONING: f64 = 0.05;

/// The answer, as far as the campaigns played so far can give it.
#[derive(Default)]
pub struct Trail {
    /// The event that was asked about, and then those that it waits for.
    pub explanations: Vec<Explanation>,
    pub root_causes: Vec<Remark>,
    /// What has to be watched to go on.
    pub unwatched: Vec<Watched>,
    /// What is blamed on the strength of only some of the campaigns.
    pub unconfirmed: Vec<Watched>,
}

impl Trail {
    pub fn follow(observations: &Observations, event: EventId, whom: Option<Symbol>) -> Self {
        let (trail, stack, known, blockers, certain) = Default::default();
        let mut tracer = CauseTracer {
            observations,
            wording: Wording(observations),
            trail,
            stack,
            known,
            blockers,
            certain,
            rests_on_watching: false,
            has_guessed: false,
        };
        let Causes { mut roots, circles } = tracer.follow(Watched::Event(event, whom), "");
        roots.sort_by_key(|root| !tracer.certain.contains(root));
        // Where anything else is wrong, to mend that may well open the circle.
        Self { root_causes: if roots.is_empty() { circles } else { roots }, ..tracer.trail }
    }
}

#[derive(Clone, Default)]
struct Causes {
    roots: Vec<Remark>,
    circles: Vec<Remark>,
}

impl Causes {
    fn add(&mut self, other: Self) {
        other.roots.into_iter().for_each(|root| add_remark(&mut self.roots, root));
        other.circles.into_iter().for_each(|cycle| add_new(&mut self.circles, cycle));
    }
}

fn add_new<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// A clause may well be written twice, as in a decision's `potential` and its `allow`.
fn add_remark(remarks: &mut Vec<Remark>, remark: Remark) {
    if remarks.iter().all(|known| known.message != remark.message) {
        remarks.push(remark);
    }
}

struct CauseTracer<'a, 'm> {
    observations: &'a Observations<'m>,
    wording: Wording<'a, 'm>,
    trail: Trail,
    /// What is being followed, from the event that was asked about.
    stack: Vec<Watched>,
    known: HashMap<Watched, Causes>,
    /// Those of the event that is being explained.
    blockers: Vec<Blocker>,
    /// Something was found of that event which the tally of the whole sample does not bear out by itself.
    rests_on_watching: bool,
    /// The root causes that nothing in the scripts could ever lift. They are told first.
    certain: Vec<Remark>,
    /// What the game itself may change is followed back just once, as any one of its writers may have no bearing.
    has_guessed: bool,
}

impl CauseTracer<'_, '_> {
    fn root(&mut self, remark: Remark) -> Causes {
        self.rests_on_watching = true;
        Causes { roots: vec![remark], circles: Vec::new() }
    }

    fn root_at(&mut self, message: String, span: Span) -> Causes {
        self.root(Remark::at(message, span, self.observations.model))
    }

    /// `outcome` says what does not happen if the subject is a statement.
    fn follow(&mut self, subject: Watched, outcome: &str) -> Causes {
        if let Some(first) = self.stack.iter().position(|it| *it == subject) {
            return Causes { roots: Vec::new(), circles: vec![self.cycle(&self.stack[first..])] };
        }
        if let Some(causes) = self.known.get(&subject) {
            return causes.clone();
        }
        let is_watched =
            self.observations.events.contains_key(&subject) || self.observations.statements.contains_key(&subject);
        if !is_watched || self.stack.len() == MAX_DEPTH {
            if !is_watched {
                add_new(&mut self.trail.unwatched, subject);
            }
            let message = format!(
                "The trail is too long to follow past {}. Ask `why` about that.",
                self.wording.owner(owner_of(subject))
            );
            return Causes { roots: vec![Remark::plain(message)], circles: Vec::new() };
        }
        self.stack.push(subject);
        let causes = match subject {
            Watched::Event(..) => self.event(subject),
            Watched::Statement(address, whom) => self.statement(address, whom, outcome),
        };
        self.stack.pop();
        self.known.insert(subject, causes.clone());
        causes
    }

    fn cycle(&self, subjects: &[Watched]) -> Remark {
        let (model, first) = (self.observations.model, owner_of(subjects[0]));
        let name =
            |owner: Owner| owner.event().map_or_else(|| self.wording.owner(owner), |it| model.event(it).id.clone());
        let mut names: Vec<String> = subjects.iter().map(|&subject| name(owner_of(subject))).collect();
        names.dedup();
        let message = match &names[..] {
            [_] => sentence(&format!("{} waits for something that only it can bring about", self.wording.owner(first))),
            _ => format!("These wait for one another, so none can be first: {} -> {}.", names.join(" -> "), names[0]),
        };
        Remark::at(message, first.event().map(|event| model.event(event).span).unwrap_or_default(), model)
    }

    fn event(&mut self, subject: Watched) -> Causes {
        let (observations, place) = (self.observations, self.trail.explanations.len());
        let (plan, event_stats) = &observations.events[&subject];
        let explainer = Explainer::new(observations, plan, event_stats);
        self.trail.explanations.push(explainer.explain());
        let outer = (std::mem::take(&mut self.blockers), std::mem::take(&mut self.rests_on_watching));
        let causes = self.causes_of(&explainer, place);
        let sums = &observations.tally.events[plan.id.index()];
        let was_never_due = sums.firings.sum == 0 && sums.lapses == 0 && sums.spent == 0;
        let is_borne_out =
            was_never_due && (!self.rests_on_watching || matches!(explainer.event.trigger, Trigger::FiredOnly));
        if event_stats.campaigns < observations.tally.campaigns && !is_borne_out {
            self.trail.unconfirmed.push(subject);
        }
        self.trail.explanations[place].blockers = std::mem::replace(&mut self.blockers, outer.0);
        self.rests_on_watching = outer.1;
        causes
    }

    fn causes_of(&mut self, explainer: &Explainer, place: usize) -> Causes {
        let (Explainer { plan, event_stats, event, .. }, terms) = (*explainer, &self.observations.model.world.terms);
        let summary = self.trail.explanations[place].summary.clone();
        if let Some(GradeReport::Blocked { blocked_at, .. }) = &self.trail.explanations[place].grade {
            return self.root(Remark { message: summary, position: Some(blocked_at.clone()) });
        }
        let (owner, period) = (Owner::Event(plan.id, None), explainer.period());
        let asked_at = AskedAt { owner, whom: plan.whom, when: "", period, outcome: String::new() };
        let (months, mut causes) =
            (Evidence { condition: &plan.trigger, counts: &event_stats.months }, Causes::default());
        let (looked_at, eligible) = (event_stats.months.whole().judged, event_stats.months.whole().met);
        if let Some((clause, alone)) = months.most_frequent_blocker().filter(|_| eligible > 0)
            && alone as f64 >= WORTH_MENTIONING * looked_at as f64
        {
            self.main_blocker(months, clause, alone as f64 / looked_at as f64, &asked_at);
        }
        if event_stats.firings.sum > 0 {
            return causes;
        }
        if let Some(limit) = explainer.spent_limit() {
            return self.root(limit);
        }
        if event_stats.refusals.whole().judged > 0 {
            let refusals = Evidence { condition: &plan.eligibility, counts: &event_stats.refusals };
            causes.add(self.condition(refusals, &AskedAt { when: " when the event is due", ..asked_at.clone() }));
        }
        let senders: Vec<_> = self.observations.links.sites(WriteKind::Fires(plan.id)).collect();
        let gone: Vec<Symbol> = event_stats.absentees().collect();
        if !gone.is_empty() {
            let whom = self.wording.entities(gone.iter().copied());
            let verb = if gone.len() == 1 { "does" } else { "do" };
            let (mut suspects, _) = Writers(self.observations).for_entity(senders.iter().copied(), Some(gone[0]));
            suspects.retain(|site| self.wording.owner_ran(site));
            let sender = suspects.first().filter(|_| suspects.len() == 1);
            let by = sender.map(|it| format!(" It is fired by {}.", self.wording.owner(it.owner))).unwrap_or_default();
            let message = format!("`{}` comes to {whom}, which {verb} not exist at the time.{by}", event.id);
            let span = sender.map_or(event.span, |sender| sender.span);
            causes.add(self.absence(message, Some(gone[0]).filter(|_| gone.len() == 1), span));
        }
        match &event.trigger {
            Trigger::FiredOnly => {}
            _ if event_stats.lapses > 0 && eligible > 0 => {}
            _ if looked_at == 0 => {
                let spares = self.observations.model.world.kind(event.kind).spares.as_ref();
                let first_made = spares.and_then(|spares| spares.members.clone().next()).map(Symbol);
                causes.add(self.absence(summary.clone(), plan.only.or(first_made), event.span))
            }
            _ if eligible == 0 => causes.add(self.condition(months, &asked_at)),
            _ => causes.add(self.root(explainer.slowness())),
        }
        let whom = plan.whom.filter(|&whom| plan.only == Some(whom));
        let (helpers, others) = Writers(self.observations).for_entity(senders.iter().copied(), whom);
        // If it has arrived, then a sender works.
        if event_stats.lapses == 0 {
            let leads = self.observations.leads(&helpers, whom, format!("`{}` is not fired", event.id));
            causes.add(self.follow_any(&leads, MAX_ALTERNATIVES));
        }
        if causes.roots.is_empty() && causes.circles.is_empty() {
            let advice = match (senders.is_empty(), helpers.is_empty()) {
                (true, _) if matches!(event.trigger, Trigger::FiredOnly) => format!(" {}", terms.cure_for_unsent),
                (false, true) => format!(" It is only fired at {others}."),
                _ => String::new(),
            };
            return self.root_at(summary + &advice, event.span);
        }
        causes
    }

    /// An entity that does not exist is the cause, and so is whatever fails to bring it into being.
    fn absence(&mut self, message: String, entity: Option<Symbol>, span: Span) -> Causes {
        let (facts, mut causes) = (PartFacts(self.observations), self.root_at(message.clone(), span));
        if let Some(read) = entity.and_then(|entity| facts.existence_of(entity)) {
            let supply = facts.supply(read, Whose { kind: None, entity, is_measured: false });
            let leads = self.observations.leads_to_value(read, entity, &supply);
            let verdict = Remark::at(message, span, self.observations.model);
            self.blockers.push(Blocker { clause: "exists".into(), verdict, reasons: supply.facts });
            causes.add(if supply.is_uncertain {
                self.guess(&leads)
            } else {
                self.follow_any(&leads, MAX_ALTERNATIVES)
            });
        }
        causes
    }

    /// Tells of the clause that most holds back an event which is eligible at times.
    fn main_blocker(&mut self, evidence: Evidence, clause: FailingPart, share: f64, asked_at: &AskedAt) {
        let (node, mut reasons) = (&evidence.condition.nodes[clause.node], Vec::new());
        for leaf in evidence.leaves(clause) {
            let facts = PartFacts(self.observations).describe(evidence, leaf, asked_at).facts;
            facts.into_iter().for_each(|fact| add_remark(&mut reasons, fact));
        }
        let message = format!(
            "`{}` holds it back most: in {} of the {}s, nothing else is in the way.",
            self.wording.text(node),
            percent(share),
            asked_at.period
        );
        let (model, span) = (self.observations.model, node.span);
        self.blockers.push(Blocker {
            clause: excerpt(&model.sources, span),
            verdict: Remark::at(message, span, model),
            reasons,
        });
    }

    /// The causes of a condition's never holding.
    fn condition(&mut self, evidence: Evidence, asked_at: &AskedAt) -> Causes {
        let (model, nodes, mut causes) = (self.observations.model, &evidence.condition.nodes, Causes::default());
        let (opening, clauses) = (format!("In {}, ", self.wording.owner(asked_at.owner)), evidence.clauses_to_blame());
        let is_a_conflict = clauses.iter().all(|clause| clause.failure == Failure::Together);
        if is_a_conflict && let Some(first) = clauses.first() {
            let texts = list_of(clauses.iter().map(|it| format!("`{}`", self.wording.text(&nodes[it.node]))), "and");
            let whom = self.wording.for_whom(asked_at.whom);
            let is_plain = clauses.iter().all(|it| evidence.condition.role_of(it.node) == ClauseRole::Plain);
            let each = if is_plain { "each hold" } else { "are each as needed" };
            let message = format!("{opening}{texts} {each} at times, but never together{whom}{}.", asked_at.outcome);
            causes = self.root_at(message, nodes[first.node].span);
        }
        // Every clause has to be mended, so further back it is enough to follow one.
        let mut is_followed = false;
        // If its date is never reached, what it waits for is most likely not due yet either.
        let is_too_early = clauses.iter().any(|it| {
            it.failure == Failure::Always
                && nodes[it.node].reads.iter().any(|read| read.thing == Thing::Calendar)
                && nodes[it.node].reads.len() == 1
        });
        for clause in clauses {
            let role = evidence.condition.role_of(clause.node);
            let verdict = self.wording.verdict(evidence, clause, role, asked_at);
            let verdict =
                if asked_at.outcome.is_empty() { verdict } else { format!("{opening}{verdict}{}", asked_at.outcome) };
            let (span, place, leaves) = (nodes[clause.node].span, self.blockers.len(), evidence.leaves(clause));
            let verdict = Remark::at(sentence(&verdict), span, model);
            self.blockers.push(Blocker { clause: excerpt(&model.sources, span), verdict, reasons: Vec::new() });
            let (is_asked, may_follow) =
                (self.stack.len() == 1, !is_too_early && (!is_followed || self.stack.len() == 1));
            for &leaf in &leaves {
                let (verdict, leaf_span) =
                    (self.wording.verdict(evidence, leaf, role, asked_at), nodes[leaf.node].span);
                let Description { facts, key_fact, supplies } =
                    PartFacts(self.observations).describe(evidence, leaf, asked_at);
                let part = (leaf_span != span).then(|| Remark::at(sentence(&verdict), leaf_span, model));
                part.into_iter().chain(facts).for_each(|fact| add_remark(&mut self.blockers[place].reasons, fact));
                if is_a_conflict {
                    continue;
                }
                let (mut further, mut waits) = (Causes::default(), false);
                let mut is_root = leaf.failure != Failure::Always;
                for (read, entity, supply) in &supplies {
                    let leads = self.observations.leads_to_value(*read, *entity, supply);
                    is_root |= leads.has_run || supply.is_uncertain;
                    waits |= !leads.subjects.is_empty();
                    further.add(match supply.is_uncertain {
                        true if is_asked && may_follow && leaves.len() == 1 && leaf.failure == Failure::Always => {
                            self.guess(&leads)
                        }
                        true => Causes::default(),
                        false => self.follow_any(&leads, if may_follow { MAX_ALTERNATIVES } else { 0 }),
                    });
                }
                if is_root || !waits {
                    let key_fact = key_fact.map(|key_fact| format!(" {key_fact}")).unwrap_or_default();
                    let root = self.root_at(format!("{opening}{verdict}{}.{key_fact}", asked_at.outcome), leaf_span);
                    let is_certain =
                        leaves.len() == 1 && !supplies.is_empty() && supplies.iter().all(|it| it.2.is_fixed);
                    self.certain.extend(root.roots.iter().filter(|_| is_certain).cloned());
                    causes.add(root);
                }
                is_followed |= !is_root && !further.roots.is_empty();
                causes.add(further);
            }
        }
        causes
    }

    fn guess(&mut self, leads: &Leads) -> Causes {
        if self.has_guessed || leads.subjects.is_empty() {
            return Causes::default();
        }
        self.has_guessed = true;
        let (certain, causes) = (self.certain.len(), self.follow_any(leads, 1));
        self.certain.truncate(certain);
        causes
    }

    /// Follows leads until `most` of them have come to an end. Any statement among the rest may yet turn out to run.
    fn follow_any(&mut self, leads: &Leads, most: usize) -> Causes {
        for &subject in leads.subjects.iter().filter(|subject| matches!(subject, Watched::Statement(..))) {
            match self.observations.statements.get(&subject) {
                None => add_new(&mut self.trail.unwatched, subject),
                Some(watched) if watched.2 < self.observations.tally.campaigns => {
                    add_new(&mut self.trail.unconfirmed, subject)
                }
                Some(_) => {}
            }
        }
        let (mut causes, mut ended) = (Causes::default(), 0);
        for (tried, &subject) in leads.subjects.iter().enumerate() {
            let has_enough = self.trail.explanations.len() >= ENOUGH_EVENTS;
            if ended == most || has_enough && (ended > 0 || tried >= MAX_ALTERNATIVES) {
                break;
            }
            let found = self.follow(subject, &leads.outcome);
            ended += usize::from(!found.roots.is_empty());
            causes.add(found);
        }
        causes
    }

    /// Why a statement of something that does happen never runs.
    fn statement(&mut self, address: StatementAddress, whom: Option<Symbol>, outcome: &str) -> Causes {
        let (observations, subject) = (self.observations, Watched::Statement(address, whom));
        let (path, progress, _) = &observations.statements[&subject];
        let (owner, last) = (self.wording.owner(address.owner), path.steps.len() - 1);
        let Some(furthest) = progress.furthest() else {
            let calendar = observations.model.calendar;
            let reason = match address.owner {
                Owner::Action(action) if !calendar.contains(observations.model.actions[action].date) => {
                    format!("lies outside the campaign, which {}", self.wording.dates())
                }
                _ => format!("never runs{}", self.wording.for_whom(whom)),
            };
            return self.obstruction(sentence(&format!("{owner} {reason}, so {outcome}")), path.steps[last].span);
        };
        let (step, counts) = (&path.steps[furthest], &progress.steps[furthest]);
        let evidence = Evidence { condition: &step.guard, counts };
        if furthest == last {
            return self.lateness(path, progress, &owner, outcome);
        }
        let outcome = format!(", so {outcome}");
        if step.span == Span::default() && !step.is_a_choice {
            let span = path.steps[last].span;
            let place = head(&excerpt(&observations.model.sources, span));
            let whom = self.wording.for_whom(whom);
            return self.obstruction(sentence(&format!("{owner} never comes to `{place}`{whom}{outcome}")), span);
        }
        if counts.whole().met == 0 {
            let when = if step.is_a_choice { " when the choice is made" } else { " when it is reached" };
            // Up to the last scope, a guard is asked of whoever sends and not of whoever is sought.
            let whom = whom.filter(|_| step.concerns_the_sought);
            return self.condition(evidence, &AskedAt { owner: address.owner, whom, when, period: "month", outcome });
        }
        let pin = observations.model.choices.iter().find(|pin| {
            matches!(address.owner, Owner::Event(event, Some(option)) if pin.event == event && pin.option != option)
                && pin.nation.zip(whom).is_none_or(|(one, other)| one == other)
        });
        let times = count_of(counts.whole().met as usize, "time");
        let message = match pin.filter(|_| step.is_a_choice) {
            Some(pin) => format!(
                "{owner} is never chosen{outcome}. The scenario pins option {}{}",
                pin.option + 1,
                self.wording.for_whom(pin.nation)
            ),
            None if step.is_a_draw => {
                format!(
                    "the `draw` in {owner} had a chance {times} of taking the branch, but always took another{outcome}"
                )
            }
            None if step.is_a_choice => {
                format!("{owner} had a chance {times}, but its weight never won against the others{outcome}")
            }
            None => format!(
                "{owner} had a chance {times} of coming to the entity sought, but the draw went to another{outcome}"
            ),
        };
        self.obstruction(sentence(&message), step.span)
    }

    /// A statement that runs can still come to nothing.
    fn lateness(&mut self, path: &GuardPath, progress: &Progress, owner: &str, outcome: &str) -> Causes {
        let span = path.steps[path.steps.len() - 1].span;
        let (Some(delays), Some((_, unit))) = (progress.delays.ends(), path.delay) else {
            return self.obstruction(sentence(&format!("{owner} always drew something else, so {outcome}")), span);
        };
        let (noun, [shortest, longest]) = match unit {
            Unit::Days => ("day", delays),
            _ => ("month", delays.map(|amount| unit.to_months(amount))),
        };
        let delay = format!(
            "{}{} {noun}{}",
            if shortest == longest { "" } else { "at least " },
            number(shortest),
            if shortest == 1.0 { "" } else { "s" }
        );
        let (text, end) =
            (excerpt(&self.observations.model.sources, span), self.observations.model.calendar.end_text());
        let message =
            format!("In {owner}, `{text}` always lands after the campaign ends in {end}: its delay is {delay}.");
        self.obstruction(message, span)
    }

    /// A cause that is no condition.
    fn obstruction(&mut self, message: String, span: Span) -> Causes {
        let verdict = Remark::at(message, span, self.observations.model);
        let clause =
            if span == Span::default() { String::new() } else { excerpt(&self.observations.model.sources, span) };
        self.blockers.push(Blocker { clause, verdict: verdict.clone(), reasons: Vec::new() });
        self.root(verdict)
    }
}

fn owner_of(subject: Watched) -> Owner {
    match subject {
        Watched::Event(event, _) => Owner::Event(event, None),
        Watched::Statement(address, _) => address.owner,
    }
}
