//! All that a report says of a mod without playing it. A shard carries one, so merging needs no other file.

use serde::{Deserialize, Serialize};

use super::bounds::{Bounder, GoalBounds};
use super::findings::Finding;
use super::grade::GradeReport;
use super::links::{Links, assumptions_in};
use super::outline::Outline;
use crate::analysis;
use crate::model::{
    Assumption, Calendar, EventId, ExprKind, Goal, Grade, History, KindId, Law, Measure, Model, Month, Mtth, Origin,
    Owner, Role, Supposed, Terms, Trigger, Ways, WriteKind, named,
};
use crate::source::{Position, Span};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Catalog {
    pub seed: u64,
    /// Absent from a shard of format 1.
    pub origin: Option<Origin>,
    pub law: Law,
    start: i32,
    end: i32,
    /// Only if the campaign ends within a month.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_date: Option<String>,
    pub assumptions: Vec<Assumption>,
    #[serde(default)]
    pub terms: Terms,
    /// By symbol: those that can have events.
    pub entities: Vec<String>,
    pub events: Vec<EventInfo>,
    pub goals: Vec<GoalInfo>,
    /// Absent from a shard of format 1, as are the rest.
    pub ways: Option<Ways>,
    /// What `check` finds.
    #[serde(default)]
    pub problems: Vec<Finding>,
    #[serde(default)]
    pub supposed: Vec<Supposed>,
    #[serde(default)]
    pub outline: Option<Outline>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Timing {
    FiredOnly,
    Decision,
    /// With whether its mean time could be infinite.
    Mtth(bool),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EventInfo {
    pub id: String,
    pub title: Option<String>,
    /// What it happens to, unless that is a nation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noun: Option<String>,
    #[serde(default)]
    pub role: Role,
    pub timing: Timing,
    /// The lower of its two limits.
    pub limit: Option<u32>,
    pub position: Position,
    /// Its text, and the line on which that begins.
    pub source: (String, usize),
    pub options: Vec<OptionInfo>,
    pub is_pinned: bool,
    /// The events that can fire it; and whether anything else can.
    pub senders: (Vec<u32>, bool),
    /// What else can, where that is not the usual outsider.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outsiders: Vec<String>,
    /// The events that it waits for. Only a shard of format 1 has them, as it has no outline.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unlockers: Vec<u32>,
    /// The assumptions that its grade names, or else that its eligibility reads.
    pub rests_on: Vec<String>,
    #[serde(rename = "standing")]
    pub grade: Option<GradeReport>,
    /// Its eligibility reads state that the game moves.
    #[serde(default)]
    pub waits_on_the_game: bool,
    /// Effects that portent leaves out could end its eligibility.
    #[serde(default)]
    pub may_end_in_the_game: bool,
    #[serde(default)]
    pub is_for_the_ai: bool,
    #[serde(default)]
    pub is_meant_to_repeat: bool,
    /// Its mean time before any factor, if that is finite.
    pub months: Option<f64>,
    #[serde(default)]
    pub has_factors: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OptionInfo {
    pub id: Option<String>,
    pub text: String,
    pub has_when: bool,
    pub is_weightless: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GoalInfo {
    pub name: String,
    pub measure: Measure,
    pub nation: Option<String>,
    pub is_conditional: bool,
    /// As bits, since JSON has no infinity.
    between: Option<[u64; 2]>,
    /// For a mean.
    #[serde(default)]
    pub bounds: GoalBounds,
    /// It reads the date of a first firing.
    #[serde(default)]
    pub has_dates: bool,
    #[serde(rename = "standing")]
    pub grade: Option<GradeReport>,
    #[serde(skip)]
    pub span: Option<Span>,
}

impl Catalog {
    pub fn new(model: &Model) -> Self {
        let links = Links::new(model);
        let mut events: Vec<EventInfo> =
            (0..model.events.len()).map(|id| EventInfo::new(EventId::new(id), model, &links)).collect();
        model.choices.iter().for_each(|choice| events[choice.event.index()].is_pinned = true);
        Self {
            seed: model.seed,
            origin: Some(model.origin.clone()),
            law: model.law,
            start: model.calendar.start.0,
            end: model.calendar.end().0,
            end_date: end_within_a_month(model.calendar),
            assumptions: model.assumptions.clone(),
            terms: model.world.terms.clone(),
            entities: model.world.symbols.iter().take(model.world.actors()).map(str::to_owned).collect(),
            events,
            goals: GoalInfo::all_with(model, &links),
            ways: Some(model.outlook.ways.clone()),
            problems: model.outlook.problems.iter().map(|problem| Finding::of_problem(problem, model)).collect(),
            supposed: model.outlook.supposed.clone(),
            outline: Some(Outline::new(model, &links)),
        }
    }

    /// Whether both have the same events and options, and as many goals.
    pub fn has_the_rows_of(&self, other: &Self) -> bool {
        let [events, other_events] =
            [self, other].map(|it| it.events.iter().map(|event| (&event.id, event.options.len())));
        events.eq(other_events) && self.goals.len() == other.goals.len()
    }

    /// Whether sums that fit one fit the other, and mean the same.
    pub fn has_the_shape_of(&self, other: &Self) -> bool {
        let [goals, other_goals] = [self, other].map(|it| {
            it.goals.iter().map(|goal| (&goal.name, goal.measure, goal.is_conditional, goal.between, goal.bounds))
        });
        (self.start, self.end, self.law, &self.entities) == (other.start, other.end, other.law, &other.entities)
            && self.end_date == other.end_date
            && self.supposed == other.supposed
            && self.has_the_rows_of(other)
            && goals.eq(other_goals)
    }

    /// A command that opens the scenario in the same way.
    pub fn command(&self, verb: &str, arguments: &[&str]) -> String {
        self.origin().command(verb, self.seed, arguments)
    }

    pub fn origin(&self) -> Origin {
        self.origin.clone().unwrap_or(Origin { path: "SCENARIO".into(), ..Origin::default() })
    }

    pub fn start(&self) -> Month {
        Month(self.start)
    }

    pub fn end(&self) -> Month {
        Month(self.end)
    }
}

impl EventInfo {
    fn new(id: EventId, model: &Model, links: &Links) -> Self {
        let event = model.event(id);
        let options = event.options.iter().map(|option| OptionInfo {
            id: option.id.clone(),
            text: option.text.clone(),
            has_when: option.when.as_constant() != Some(1.0),
            is_weightless: option.weight.as_constant() == Some(0.0),
        });
        let has_other_senders = links.sites(WriteKind::Fires(id)).any(|site| site.owner.event().is_none());
        let is_sent_by = |is_it: fn(Owner) -> bool| links.sites(WriteKind::Fires(id)).any(|site| is_it(site.owner));
        let mut outsiders = Vec::new();
        if model.game.is_absent() && is_sent_by(|owner| owner == Owner::Rules) {
            outsiders.push(model.rule_noun().to_owned());
            outsiders.extend(
                is_sent_by(|it| matches!(it, Owner::Action(_))).then(|| model.world.terms.outsider.to_string()),
            );
        }
        Self {
            id: event.id.clone(),
            title: event.title.clone(),
            noun: (event.kind != KindId::NATION).then(|| model.world.kind(event.kind).noun.to_string()),
            role: event.role,
            timing: match &event.trigger {
                Trigger::FiredOnly => Timing::FiredOnly,
                Trigger::Decision { .. } => Timing::Decision,
                Trigger::Mtth(mtth) => {
                    let longest =
                        mtth.factors.iter().map(|factor| factor.value.as_constant().unwrap_or(f64::INFINITY).max(1.0));
                    Timing::Mtth(mtth.months() * longest.product::<f64>() > 1.0 / crate::sim::HAZARD_UNIT / 2.0)
                }
            },
            limit: event.limit.into_iter().chain(event.global_limit).min(),
            position: model.sources.position(event.span),
            source: (model.sources.text(event.definition).to_owned(), model.sources.position(event.definition).line),
            options: options.collect(),
            is_pinned: false,
            senders: (links.events(WriteKind::Fires(id)).map(|sender| sender.0).collect(), has_other_senders),
            outsiders,
            unlockers: Vec::new(),
            rests_on: match &event.grade {
                Some(Grade::Assumed { stand_ins, .. }) => stand_ins.clone(),
                _ => assumptions_in(event, &event.eligibility, model),
            },
            grade: GradeReport::of(event, model),
            waits_on_the_game: !analysis::stand_ins([&event.eligibility], &model.game).is_empty(),
            may_end_in_the_game: analysis::may_end_in_the_game(id, model),
            is_for_the_ai: analysis::is_for_the_ai(event, model),
            is_meant_to_repeat: model.is_meant_to_repeat(id) || analysis::has_a_cooldown(event),
            months: event.mtth().map(Mtth::months).filter(|months| months.is_finite()),
            has_factors: event.mtth().is_some_and(|mtth| !mtth.factors.is_empty()),
        }
    }

    pub fn is_blocked(&self) -> bool {
        self.grade.as_ref().is_some_and(GradeReport::is_blocked)
    }

    pub fn named(&self) -> String {
        named(&self.id, self.title.as_deref())
    }
}

/// The first day that is not played, unless that is the 1st of a month.
pub fn end_within_a_month(calendar: Calendar) -> Option<String> {
    Some(calendar.end_date()).filter(|end| end.tick > 0).map(|end| end.to_string())
}

impl GoalInfo {
    /// A goal rests on the stand-ins that it reads, and on the events that it asks about or that write what it reads.
    fn new(goal: &Goal, bounds: GoalBounds, model: &Model, links: &Links) -> Self {
        let (mut events, mut has_dates) = (Vec::new(), false);
        goal.expr.walk(&mut |part| {
            has_dates |= matches!(
                part.kind,
                ExprKind::History(History::FirstFired, _) | ExprKind::WorldHistory(History::FirstFired, _)
            )
        });
        for expr in goal.given.iter().chain([&goal.expr]) {
            expr.walk(&mut |part| match part.kind {
                ExprKind::History(_, event) | ExprKind::WorldHistory(_, event) => events.push(event),
                ExprKind::HasModifier(modifier) => events.extend(links.events(WriteKind::Adds(modifier))),
                ExprKind::Variable(id) | ExprKind::Element(id, _) if !model.game.variables.contains_key(&id) => {
                    events.extend(links.events(WriteKind::Sets(id)));
                }
                _ => {}
            });
        }
        events.dedup();
        let read = analysis::stand_ins(goal.given.iter().chain([&goal.expr]), &model.game);
        Self {
            name: goal.name.clone(),
            measure: goal.measure,
            nation: goal.nation.map(|nation| model.world.text(nation).to_owned()),
            is_conditional: goal.given.is_some(),
            between: goal.between.map(|range| range.map(f64::to_bits)),
            bounds,
            has_dates,
            grade: GradeReport::of_question(
                read.into_iter().map(|it| model.game.name(it).to_owned()).collect(),
                &events,
                model,
            ),
            span: Some(goal.expr.span),
        }
    }

    pub fn all(model: &Model) -> Vec<Self> {
        Self::all_with(model, &Links::new(model))
    }

    fn all_with(model: &Model, links: &Links) -> Vec<Self> {
        let mut bounder = None;
        let mut bounds = |goal: &Goal| match goal.measure {
            Measure::Mean => bounder.get_or_insert_with(|| Bounder::new(model)).bounds(goal),
            _ => GoalBounds::default(),
        };
        model.goals.iter().map(|goal| Self::new(goal, bounds(goal), model, links)).collect()
    }

    pub fn is_blocked(&self) -> bool {
        self.grade.as_ref().is_some_and(GradeReport::is_blocked)
    }

    pub fn between(&self) -> Option<[f64; 2]> {
        self.between.map(|range| range.map(f64::from_bits))
    }
}
