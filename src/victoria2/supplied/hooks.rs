//! The events that the game itself sends, listed in `on_actions.txt`.

use foldhash::HashMap;

use super::Supplier;
use crate::model::{EventId, StatementKind, Unplayed};
use crate::paradox::syntax::{ScriptEntry, blocks};
use crate::source::{Diagnostic, list_of};
use crate::victoria2::assumptions::AssumptionId;
use crate::victoria2::fields::{Field, NATION, PROVINCE};
use crate::victoria2::lower::{EventHeader, Lowerer, ScopeContext};
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::ScopeType;

/// The hooks that come by the calendar alone.
const PULSES: [&str; 2] = ["on_yearly_pulse", "on_quarterly_pulse"];

/// The others that the stand-ins can set off for a country, and for a state.
const OF_A_COUNTRY: [&str; 12] = [
    "on_battle_lost",
    "on_battle_won",
    "on_civilize",
    "on_crisis_declare_interest",
    "on_debtor_default",
    "on_debtor_default_second",
    "on_debtor_default_small",
    "on_election_tick",
    "on_lost_great_nation",
    "on_my_factories_nationalized",
    "on_new_great_nation",
    "on_surrender",
];
const OF_A_STATE: [&str; 3] = ["on_colony_to_state", "on_colony_to_state_free_slaves", "on_state_conquest"];

pub struct Hooks {
    /// By name: draws one of the hook's events for the country or the state in scope.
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
            let (mut branches, is_of_a_state) = (Vec::new(), OF_A_STATE.contains(&hook.name()));
            lowerer.context = ScopeContext::new(hook.name(), this.expr(), ScopeType::Country);
            for (weight, id) in hook.entries().iter().filter_map(|entry| Some((entry.key.number()?, entry.word()?))) {
                let find = |kind| Some((*lowerer.ids.get(&(id.id()?, kind))?, kind));
                let found = find(NATION).or_else(|| find(PROVINCE));
                let event = found.map(|found| found.0);
                missing.extend(event.is_none().then_some(id));
                let is_played = PULSES.contains(&hook.name()) && weight > 0.0 && find(NATION).is_some();
                unplayed.extend(event.filter(|_| !is_played).into_iter().flat_map(send));
                let Some((event, kind)) = found.filter(|it| weight > 0.0 && (is_of_a_state || it.1 == NATION)) else {
                    continue;
                };
                let condition = lowerer.eligibility(&outlines[event.index()]);
                branches.push(match is_of_a_state && kind == NATION {
                    true => Branch { condition: condition.of(this), weight, body: within(NATION, this, [send(event)]) },
                    false => Branch { condition, weight, body: send(event) },
                });
            }
            inventions.append(&mut lowerer.context.uses.inventions);
            if !branches.is_empty() {
                let country = if is_of_a_state { Field::Owner.expr() } else { ID.expr() };
                let mut draw = steps([set(this, country), draw(site(hook.name()), left, branches)]);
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

    /// Each is a procedure of its own name, which does nothing if the hook lists no event.
    pub(super) fn offer(&self, supplier: &mut Supplier) {
        let of_a_country = PULSES.into_iter().chain(OF_A_COUNTRY).map(|name| (name, NATION));
        for (name, kind) in of_a_country.chain(OF_A_STATE.map(|name| (name, PROVINCE))) {
            supplier.offer(name, kind, [], |_, []| self.draws.get(name).cloned().unwrap_or_default());
        }
    }
}

fn send(event: EventId) -> Statements {
    statement(StatementKind::Fire(event, None, Vec::new()))
}
