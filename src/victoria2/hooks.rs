//! The events that the game itself sends, listed in `on_actions.txt`.

use foldhash::HashMap;

use super::assumptions::AssumptionId;
use super::fields::{NATION, PROVINCE};
use super::lower::{EventHeader, Lowerer, ScopeContext};
use super::shorthand::*;
use super::vocabulary::ScopeType;
use crate::model::{EventId, StatementKind, Unplayed};
use crate::paradox::syntax::{ScriptEntry, blocks};
use crate::source::{Diagnostic, list_of};

/// The hooks that come by the calendar alone.
const PULSES: [&str; 2] = ["on_yearly_pulse", "on_quarterly_pulse"];

pub struct Hooks {
    /// By name: draws one of the hook's events for the country in scope.
    draws: HashMap<String, Statements>,
    /// Sends each event that the game may send when portent does not.
    pub unplayed: Unplayed,
    /// Those that the events' triggers ask about.
    pub inventions: Vec<String>,
}

impl Hooks {
    pub fn lower(entries: &[ScriptEntry], outlines: &[EventHeader], lowerer: &mut Lowerer) -> Self {
        let (mut unplayed, mut inventions) = (Statements::new(), Vec::new());
        let (mut hooks, mut missing) = (HashMap::default(), Vec::new());
        let (this, left) = (lowerer.env.vars.hooked, lowerer.env.vars.hook_weight);
        for hook in blocks(entries) {
            let mut branches = Vec::new();
            lowerer.context = ScopeContext::new(hook.name(), this.expr(), ScopeType::Country);
            for (weight, id) in hook.entries().iter().filter_map(|entry| Some((entry.key.number()?, entry.word()?))) {
                if let Some(&event) = id.id().and_then(|id| lowerer.ids.get(&(id, PROVINCE))) {
                    unplayed.extend(send(event));
                    continue;
                }
                let event = id.id().and_then(|id| lowerer.ids.get(&(id, NATION))).copied();
                missing.extend(event.is_none().then_some(id));
                let is_played = PULSES.contains(&hook.name()) && weight > 0.0;
                unplayed.extend(event.filter(|_| !is_played).into_iter().flat_map(send));
                let Some(event) = event.filter(|_| weight > 0.0) else { continue };
                let condition = lowerer.eligibility(&outlines[event.index()]);
                branches.push(Branch { condition, weight, body: send(event) });
            }
            inventions.append(&mut lowerer.context.uses.inventions);
            if !branches.is_empty() {
                let mut draw = steps([set(this, ID), draw(site(hook.name()), left, branches)]);
                fill_spans(&mut draw, hook.span);
                hooks.insert(hook.name().to_owned(), draw);
            }
        }
        // One warning for all, as a mod that keeps the base game's hooks lists dozens of its events.
        if let Some(first) = missing.first() {
            let message = format!(
                "hooks list events that are not defined in the mod: {}",
                list_of(missing.iter().map(|id| &id.text), "and")
            );
            let diagnostic = Diagnostic::warning("undefined-event", message).at(first.span);
            lowerer
                .diagnostics
                .push(diagnostic.help("if the base game has them, name its folder as `base` in a scenario"));
        }
        Self {
            draws: hooks,
            unplayed: Unplayed { stand_in: AssumptionId::Hooks.stand_in(), body: unplayed },
            inventions,
        }
    }

    /// Nothing, if the hook lists no event.
    pub fn draw(&self, name: &str) -> Statements {
        self.draws.get(name).cloned().unwrap_or_default()
    }
}

fn send(event: EventId) -> Statements {
    statement(StatementKind::Fire(event, None, Vec::new()))
}
