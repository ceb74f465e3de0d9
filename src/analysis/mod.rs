//! What can be told of a model without playing it: which events may come and how, what is wrong, and what each rests on.
//!
//! Invariant: an event that is found impossible comes in no campaign, whatever the game, luck or a player does.

mod causes;
mod constraints;
mod effects;
mod evaluate;
mod facts;
mod fixed_point;
mod grades;
mod impossible;
mod problems;
mod reads;
mod repeats;
mod shape;
mod solve;
mod suppose;
mod values;
mod ways;
mod writes;

use std::sync::Arc;

pub use reads::stand_ins;
pub use repeats::{has_a_cooldown, is_for_the_ai, may_end_in_the_game};

use crate::model::{Allowance, EventId, Model, Month, Need, Outlook, Way, Ways};
use crate::source::Diagnostic;
use facts::Fact;
use fixed_point::FixedPoint;
use problems::Warnings;
use suppose::{Supposition, unshare_procedures};
use ways::WayFinder;
use writes::Writes;

/// The events on whose ways the game is taken to do its part.
#[derive(Default)]
pub struct Supposing {
    pub events: Vec<EventId>,
    pub from: Option<Month>,
}

/// Fills in a model's outlook and grades, and changes its conditions as supposed. `warnings` are its front end's.
pub fn analyse(model: &mut Model, warnings: Vec<Diagnostic>, supposing: &Supposing) {
    if !supposing.events.is_empty() {
        unshare_procedures(model);
    }
    let warned = warnings.iter().filter_map(|warning| warning.span).collect();
    let (warnings, writes) = (Warnings::new(warnings, model), Writes::new(model));

    let mut fixed = FixedPoint::new(model, warned);
    fixed.grant(Allowance::Game);
    let needs = WayFinder::find(model, &mut fixed, &writes);
    let recipients = |event: EventId| fixed.solver.evaluator.facts.read(Fact::Fired(event)).clone();
    let supposition = Supposition::find(&supposing.events, model, &writes, &needs, recipients);
    fixed.grant(Allowance::Players);
    fixed.grant(Allowance::LaterDates);
    let mut drafts = repeats::find(model, &mut fixed, &warnings);
    fixed.grant(Allowance::SwitchedOn);

    let causes = causes::find(model, &fixed, &writes);
    drafts.extend(impossible::describe_all(causes, &warnings, &mut fixed.solver));
    let grades = grades::find(model, &writes, &needs.events, &warnings);
    let problems = warnings.into_problems(drafts, &grades);

    let way = |(id, (allowance, need)): (u32, (_, Need))| Way {
        allowance,
        before_the_save: Some(model.past(EventId(id)))
            .filter(|past| !past.is_empty())
            .map(|past| past.iter().flat_map(|it| &it.chosen).copied().collect()),
        need: if supposition.events.contains(&EventId(id)) { need.supposed() } else { need },
    };
    let events = (0..).zip(fixed.allowances.into_iter().zip(needs.events)).map(way);
    let ways = Ways { events: events.collect(), supplies: needs.supplies, stand_ins: model.game.stand_ins.clone() };
    model.events.iter_mut().zip(grades).for_each(|(event, grade)| event.grade = grade);
    let supposed = supposition.apply(supposing.from, model);
    model.outlook = Arc::new(Outlook { ways, problems, supposed });
}
