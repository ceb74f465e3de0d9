//! Turns scripts into the model's events and rules, by the rows of the vocabulary.

mod arrays;
mod balances;
mod checks;
mod condition;
mod decision;
mod diplomacy;
mod effect;
mod event;
mod flags;
mod focus;
mod hooks;
mod ideas;
mod politics;
mod scope;
mod scripts;
mod tables;
mod temporaries;
mod text;
mod unknown;
mod unplayed;
mod value;
mod variables;
mod weight;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

pub use condition::answer;

use super::Setup;
use super::arguments::Arguments;
use super::assumptions::{AssumptionId, POLL_DAYS};
use super::fields::{NATION, SENDERS, Shape};
use super::outline::{Outline, Part};
use super::read::Scripts;
use super::read::catalog::Catalog;
use super::read::localisation::Localisation;
use super::read::map::Map;
use super::routines::Routines;
use super::start::WorldBuilder;
use super::survey::Survey;
use crate::model::{
    Admission, Duration, Event, EventId, Expr, ExprKind, Grade, KindId, Role, Rule, Site, StatementKind, Symbol,
    Target, Trigger, Unit, VariableId,
};
use crate::paradox::assumptions::AssumptionSet;
use crate::paradox::shorthand::*;
use crate::paradox::syntax::Word;
use crate::source::{Diagnostic, Diagnostics, Sources, Span};
use hooks::Polls;
use scope::Frame;
use scripts::{Called, ScriptKey};

/// All that has been read of the mods.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub setup: &'a Setup,
    pub scripts: &'a Scripts,
    pub catalog: &'a Catalog<'a>,
    pub survey: &'a Survey<'a>,
    pub outline: &'a Outline<'a>,
    pub arguments: &'a Arguments<'a>,
    pub map: &'a Map<'a>,
    pub texts: &'a Localisation,
    pub routines: &'a Routines,
    pub sources: &'a Sources,
}

/// What a definition, or a scripted effect, has used so far.
#[derive(Clone, Default)]
struct Uses {
    /// Senders and event targets.
    inherited: BTreeSet<VariableId>,
    temporaries: BTreeSet<VariableId>,
    /// What it rests on that its conditions do not show.
    caveats: AssumptionSet,
    /// It has an effect that was left out.
    omits: bool,
}

/// Where what is being lowered runs, which settles the locals that it can read.
#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    /// Before any effect, so only parameters have values.
    #[default]
    Trigger,
    /// After the event's prologue.
    Choice,
    Effect,
}

/// The definition that is being lowered.
#[derive(Default)]
struct Context {
    /// Draws are addressed by this and their number.
    name: String,
    draws: u32,
    phase: Phase,
    frames: Vec<Frame>,
    parameters: Vec<VariableId>,
    /// Of `FROM`, if it is known.
    from_kind: Option<KindId>,
    /// The temporary variables that the conditions so far have set, each with the local that holds its value.
    bound: Vec<(VariableId, VariableId)>,
    /// How many loops are open.
    loops: usize,
    /// How many conditions it has, with its scripted triggers written out.
    size: usize,
    /// Locals that no statements around it use, by their purpose and their depth.
    pool: HashMap<(&'static str, usize), VariableId>,
    uses: Uses,
}

pub struct Lowerer<'a> {
    input: Input<'a>,
    pub builder: &'a mut WorldBuilder,
    diagnostics: &'a mut Diagnostics,
    context: Context,
    /// A scripted trigger is lowered wherever it is called, but a mistake in it is reported once.
    reported: HashSet<Span>,
    /// How many mistakes have been met, whether or not they were reported.
    mistakes: usize,
    is_quiet: bool,
    /// How many conditions all the definitions have.
    size: usize,
    /// The scripted effects, triggers and the like that are being written out, the innermost last.
    calls: Vec<Span>,
    called: HashMap<ScriptKey, Called>,
    /// The scripted effects of which a call was left out.
    uncalled: BTreeSet<String>,
    sets_temporaries: HashMap<Span, bool>,
    polls: Polls,
    /// The pool of the effects that are not played.
    unplayed_pool: HashMap<(&'static str, usize), VariableId>,
}

impl<'a> std::ops::Deref for Lowerer<'a> {
    type Target = Input<'a>;

    fn deref(&self) -> &Input<'a> {
        &self.input
    }
}

/// `body`, with a local holding a value.
pub fn bind(local: VariableId, value: impl IntoExpr, body: impl IntoExpr) -> Expr {
    ExprKind::Let(local, Box::new(value.expr()), Box::new(body.expr())).expr()
}

/// The country that a script runs for.
fn root() -> Expr {
    ID.seen_by(Target::This)
}

fn reads_local(expr: &Expr, local: VariableId) -> bool {
    let mut is_read = false;
    expr.walk(&mut |part| is_read |= matches!(part.kind, ExprKind::Variable(it) if it == local));
    is_read
}

fn spanned(mut statements: Statements, span: Span) -> Statements {
    fill_spans(&mut statements, span);
    statements
}

/// Nothing is checked as it arrives.
const UNCHECKED: Admission = Admission {
    existence: false,
    waits: false,
    eligibility: false,
    limits: false,
    once_a_day: false,
    forwarded_by: None,
};
/// It waits for its country to exist, and is dropped if it is not eligible by then.
const CHECKED: Admission = Admission { waits: true, eligibility: true, limits: true, ..UNCHECKED };

impl<'a> Lowerer<'a> {
    /// The model's events, and the rules that drive them.
    pub fn lower(
        input: Input<'a>,
        builder: &'a mut WorldBuilder,
        diagnostics: &'a mut Diagnostics,
    ) -> (Vec<Event>, Vec<Rule>) {
        let mut lowerer = Self {
            input,
            builder,
            diagnostics,
            context: Context::default(),
            reported: HashSet::default(),
            mistakes: 0,
            is_quiet: false,
            size: 0,
            calls: Vec::new(),
            called: HashMap::default(),
            uncalled: BTreeSet::new(),
            sets_temporaries: HashMap::default(),
            polls: Polls::default(),
            unplayed_pool: HashMap::default(),
        };
        lowerer.prepare_focuses();
        let mut events: Vec<Event> = input.outline.parts.iter().map(|(id, part)| lowerer.part(id, *part)).collect();
        let rules = lowerer.rules(&mut events);
        lowerer.check_focuses();
        lowerer.leave_the_rest_to_the_game();
        (events, rules)
    }

    fn part(&mut self, id: &str, part: Part<'a>) -> Event {
        self.begin(id);
        let mut event = Event {
            id: id.to_owned(),
            span: Span::default(),
            definition: Span::default(),
            kind: NATION,
            role: Role::Internal,
            title: None,
            description: None,
            image: None,
            placeholders: Vec::new(),
            parameters: Vec::new(),
            eligibility: true.expr(),
            limit: None,
            global_limit: None,
            trigger: Trigger::FiredOnly,
            precedence: 0,
            when_fired: UNCHECKED,
            is_polled: false,
            takes_highest_roll: false,
            immediate: Vec::new(),
            secret: Vec::new(),
            options: Vec::new(),
            grade: None,
        };
        match part {
            Part::Event(index) => self.event(index, &mut event),
            Part::Echo(index) => self.echo(index, &mut event),
            Part::Focus(index) => self.focus(index, &mut event),
            Part::Tree(index) => self.tree(index, &mut event),
            Part::Decision(index) => self.decision(index, &mut event),
            Part::Timer(index) => self.decision_timer(index, &mut event),
            Part::Offer(index) => self.offer(index, &mut event),
            Part::Hook(name) => self.hook(name, &mut event),
            Part::IdeaEffect(name, effect) => self.idea_effect(name, effect, &mut event),
            Part::IdeaTimer(name) => self.idea_timer(name, &mut event),
            Part::Balance(name) => self.balance_effects(name, &mut event),
            Part::History(tag) => self.history(tag, &mut event),
            Part::Outcome(index) => {
                (event.role, event.span) = (Role::Outcome, self.outline.outcome_span(index));
            }
            Part::Start => self.start(&mut event),
            Part::Opening => self.opening(&mut event),
            Part::Arrival => self.arrival(&mut event),
        }
        if event.definition == Span::default() {
            event.definition = event.span;
        }
        fill_span(&mut event.eligibility, event.span);
        event.parameters.clone_from(&self.context.parameters);
        event.immediate = steps([self.prologue(), event.immediate]);
        let stand_ins = self.context.uses.caveats.names(AssumptionId::TOPICS);
        if let Some(id) = self.outline.id(part).filter(|_| self.context.uses.omits) {
            self.builder.game.omitted.extend(event.parts().map(|option| (id, option)));
        }
        Event { grade: Some(Grade::Assumed { stand_ins, through: None }), ..event }
    }

    /// Starts on a definition that runs for a country.
    fn begin(&mut self, name: &str) {
        let pool = std::mem::take(&mut self.context.pool);
        let frames = vec![Frame::entered(NATION, Some(root()))];
        self.context = Context { name: name.to_owned(), frames, from_kind: Some(NATION), pool, ..Context::default() };
    }

    /// What a sender or an event target is, where nothing gives it a value.
    fn unsent_value(local: VariableId) -> Expr {
        if local == SENDERS[0].id() { ID.seen_by(Target::From) } else { NOBODY.expr() }
    }

    /// Gives a value to each sender and event target that is used and is no parameter.
    fn prologue(&self) -> Statements {
        let missing = self.context.uses.inherited.iter().filter(|it| !self.context.parameters.contains(it));
        steps(missing.map(|&local| set(local, Self::unsent_value(local))))
    }

    /// Reads a sender or an event target.
    fn inherited(&mut self, local: VariableId) -> Expr {
        if self.context.phase == Phase::Trigger && !self.context.parameters.contains(&local) {
            return Self::unsent_value(local);
        }
        self.context.uses.inherited.insert(local);
        local.expr()
    }

    fn pooled(&mut self, purpose: &'static str, depth: usize, shape: &'static Shape) -> VariableId {
        *self.context.pool.entry((purpose, depth)).or_insert_with(|| self.builder.local(purpose, shape))
    }

    fn site(&mut self) -> Site {
        self.context.draws += 1;
        site(&format!("{} {}", self.context.name, self.context.draws))
    }

    fn random(&mut self) -> Expr {
        ExprKind::Random(self.site()).expr()
    }

    /// A word as its author spelt it.
    fn written(&self, word: &Word) -> &'a str {
        self.input.sources.text(word.span).trim_matches('"')
    }

    pub fn symbol(&mut self, word: &Word) -> Symbol {
        self.builder.world.symbol(&word.text)
    }

    /// Whether a disputed rule is read in this way.
    pub fn reads(&self, rule: &str, reading: &str) -> bool {
        self.setup.assumptions.reads(rule, reading)
    }

    fn poll_days(&self) -> f64 {
        self.setup.assumptions.number(POLL_DAYS).round().max(1.0)
    }

    /// Whether a mistake at this place has yet to be reported. The caller has to report it then.
    fn is_a_new_mistake(&mut self, span: Span) -> bool {
        self.mistakes += 1;
        !self.is_quiet && self.reported.insert(span)
    }

    fn warn(&mut self, span: Span, diagnostic: Diagnostic) {
        if self.is_a_new_mistake(span) {
            self.diagnostics.push(diagnostic.at(span));
        }
    }

    /// Sends one of the outline's parts to the country in scope, if there is such a part.
    fn fire(&self, part: Part, days: Option<Expr>, arguments: Vec<Expr>) -> Statements {
        let delay = days.map(|amount| Duration { amount, unit: Unit::Days });
        self.outline.id(part).map(|event| statement(StatementKind::Fire(event, delay, arguments))).unwrap_or_default()
    }

    /// Likewise, but it happens on the spot, with every parameter at 0.
    fn force(&self, part: Part) -> Statements {
        let take = |event: EventId| statement(StatementKind::TakeDecision(event));
        self.outline.id(part).map(take).unwrap_or_default()
    }
}
