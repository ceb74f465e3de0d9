//! Subjects, relations, wars, and countries that are made in play.

use super::Lowerer;
use super::effect::subject_of;
use super::scope::{Entity, Frame};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{NATION, STATE, Shape};
use crate::model::{Expr, Symbol, VariableId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};

const CIVIL_WAR_FIELDS: &str = "ideology ruling_party size army_ratio navy_ratio air_ratio capital states states_filter \
    keep_unit_leaders keep_unit_leaders_trigger keep_political_leader keep_political_party_members keep_all_characters \
    only_own_territory keep_scientists_trigger";

impl Lowerer<'_> {
    pub fn autonomy(&mut self, word: &Word) -> Symbol {
        if word.text == "autonomy_free" { NOBODY } else { self.symbol(word) }
    }

    pub fn puppet_test(&self) -> Expr {
        any_of(self.routines.puppet_levels.iter().map(|&level| Autonomy.equals(level)))
    }

    pub fn change_subject(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let subject = set(Them, self.named(subject_of(entry)?, NATION)?);
        let level = entry.get_any("autonomy_state autonomous_state").and_then(ScriptEntry::word);
        let level = level.map_or(self.routines.usual_autonomy, |word| self.autonomy(word));
        let release =
            if entry.name().starts_with("release") { self.routines.release.call([Them.expr()]) } else { Vec::new() };
        Some(steps([subject, release, self.routines.subject.call([Them.expr(), level.expr()])]))
    }

    pub fn change_relation(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let other = self.named(entry.field("country")?, NATION)?;
        let is_active = entry.field("active").and_then(Word::truth) != Some(false);
        Some(match entry.field("relation")?.text.as_str() {
            "guarantee" => set_membership(Guarantees, other, is_active),
            "non_aggression_pact" => set_membership(Pacts, other, is_active),
            "embargo" => set_membership(Embargoes, other, is_active),
            "military_access" => steps([set(Us, ID), within(NATION, other, [set_membership(Guests, Us, is_active)])]),
            "puppet" => {
                let level = if is_active { self.routines.usual_autonomy } else { NOBODY };
                self.routines.subject.call([other, level.expr()])
            }
            _ => Vec::new(),
        })
    }

    /// The countries of which the one in scope has an opinion modifier.
    pub fn opinion_holders(&mut self, word: &Word) -> VariableId {
        self.builder.variable(NATION, format!("opinion {}", word.text), Shape::Many(NATION))
    }

    pub fn change_opinion(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let (other, modifier) = (self.named(entry.field("target")?, NATION)?, entry.field("modifier")?);
        let (gains, amount) = (!entry.name().starts_with("remove"), self.catalog.opinions.get(modifier.text.as_str()));
        let amount = amount.map_or(0.0, |&amount| if gains { amount } else { -amount });
        let mut change = add(Opinions.element(Them), amount);
        if self.survey.tracked_opinions.contains(modifier.text.as_str()) {
            let holders = self.opinion_holders(modifier);
            change = when(super::answer(holders.has(Them), !gains), [change, set_membership(holders, Them, gains)]);
        }
        Some(match entry.name().starts_with("reverse") {
            true => steps([set(Them, ID), within(NATION, other, [change])]),
            false => steps([set(Them, other), change]),
        })
    }

    pub fn declare_war(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let enemy = self.named(subject_of(entry)?, NATION)?;
        let is_total = entry.field("type").is_some_and(|it| it.text.contains("annex") || it.text.contains("civil_war"));
        Some(self.routines.declare_war.call([enemy, is_total.expr()]))
    }

    /// Founds a country with the original tag of another. The local holds it then, or nobody if no tag is free.
    fn found(&mut self, original: Expr) -> (VariableId, Statements) {
        let local = self.pooled("breakaway", self.context.frames.len(), &Shape::Text);
        (local, steps([self.routines.found.call([original]), set(local, self.routines.breakaway)]))
    }

    pub fn dynamic_country(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let original = self.named(entry.field("original_tag")?, NATION)?;
        let (country, found) = self.found(original);
        let body =
            self.enter(Entity::of(NATION, country), |it| it.effects(entry.entries(), &["original_tag", "copy_tag"]));
        Some(steps([found, body]))
    }

    pub fn civil_war(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let party = self.ideology(entry.field("ideology")?)?;
        let ((rebel, found), routines) = (self.found(ID.expr()), self.input.routines);
        let (parent, hand_over) = (self.outer(0).id, || routines.transfer.call([rebel.expr()]));
        let mut named =
            entry.get("states").filter(|it| it.is_block()).map(|it| self.listed(it, STATE)).unwrap_or_default();
        let is_drawn = named.is_empty();
        named.extend(entry.field("capital").and_then(|word| self.named(word, STATE)));
        let mut land =
            steps(named.into_iter().map(|state| within(STATE, state, [when(Owner.equals(&parent), [hand_over()])])));
        if is_drawn {
            let size = self.field_value(entry, "size").unwrap_or(0.5.expr());
            let passes = self.in_frame(Frame::entered(STATE, None), |it| it.blocks_of(entry, "states_filter"));
            let may_rise = passes.and(ID.differs(Capital.of(Owner)));
            let is_drawn = self.random().below(size);
            land.extend(each(STATE, States, &may_rise, [when(is_drawn, [hand_over()])]));
            land.extend(when(
                not(Exists.of(rebel)),
                [visit(STATE, Some(States.expr()), may_rise, Some(self.site()), hand_over())],
            ));
        }
        let cores = each(STATE, Cores, true, [include(CoreOf, rebel)]);
        let govern =
            entry.field("ruling_party").and_then(|word| self.ideology(word)).map(|it| routines.govern.call([it]));
        let rise = [
            set(Government, Them),
            include(CivilWars, &parent),
            routines.declare_war.call([parent.clone(), true.expr()]),
        ];
        let fields: Vec<&str> = CIVIL_WAR_FIELDS.split(' ').collect();
        let rest = self.enter(Entity::of(NATION, rebel), |it| it.effects(entry.entries(), &fields));
        let begin = [cores, land, set(Them, party), govern.unwrap_or_default(), within(NATION, rebel, rise), rest];
        Some(steps([found, when(rebel.names_someone(), begin)]))
    }
}
