//! Governments, parties and characters.

use super::Lowerer;
use super::scope::Entity;
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::{CHARACTER, IDEOLOGY, NATION};
use crate::hoi4::read::day;
use crate::hoi4::survey::word_or;
use crate::model::Expr;
use crate::paradox::shorthand::*;
use crate::paradox::syntax::{ScriptEntry, Word};

impl Lowerer<'_> {
    pub fn set_politics(&mut self, entry: &ScriptEntry) -> Statements {
        let mut body = Vec::new();
        if let Some(party) = entry.field("ruling_party").and_then(|word| self.ideology(word)) {
            body.extend(self.routines.govern.call([party]));
        }
        if let Some(word) = entry.field("last_election") {
            // A date that a `meta_effect` pastes in is nearly always today's.
            body.extend(set(LastElection, day(word).map_or(Today.expr(), |it| f64::from(it.0).expr())));
        }
        body.extend(
            self.field_value(entry, "election_frequency").map(|it| set(ElectionMonths, it)).unwrap_or_default(),
        );
        body.extend(
            entry
                .field("elections_allowed")
                .and_then(Word::truth)
                .map(|it| set(HoldsElections, it))
                .unwrap_or_default(),
        );
        steps([body, self.routines.call_election.call([])])
    }

    pub fn change_popularity(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let (party, amount) = (self.ideology(entry.field("ideology")?)?, self.field_value(entry, "popularity")?);
        let share =
            if entry.name() == "add_popularity" { Popularity.element(&party).plus(amount) } else { amount.over(100.0) };
        Some(self.routines.set_popularity.call([party, share]))
    }

    pub fn set_popularities(&mut self, entry: &ScriptEntry) -> Statements {
        for given in entry.entries() {
            self.ideology(&given.key);
        }
        let parties: Vec<_> = self.builder.world.kind(IDEOLOGY).members().collect();
        steps(parties.into_iter().map(|party| {
            let percent = entry.field(self.builder.world.text(party)).map_or(0.0.expr(), |word| self.value(word));
            set(Popularity.element(party), percent.over(100.0))
        }))
    }

    pub fn leader_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let person = match (entry.field("character"), entry.field("name")) {
            (Some(word), _) => self.named(word, CHARACTER)?,
            (None, Some(name)) => self.leader_named(name),
            (None, None) => {
                return Some(Self::standing_in(false.expr(), crate::hoi4::assumptions::AssumptionId::Politics));
            }
        };
        if entry.field("ruling_only").and_then(Word::truth) != Some(false) {
            return Some(PartyLeader.element(Government).equals(person));
        }
        let parties = self.builder.world.kind(IDEOLOGY).members();
        Some(super::bind(Them.id(), person, any_of(parties.map(|party| PartyLeader.element(party).equals(Them)))))
    }

    /// The character who has this name, or else the name itself.
    fn leader_named(&mut self, name: &Word) -> Expr {
        let character =
            self.catalog.characters_by_name.get(name.text.as_str()).and_then(|id| self.builder.member(CHARACTER, id));
        character.unwrap_or_else(|| self.symbol(name)).expr()
    }

    pub fn slot_test(&mut self, entry: &ScriptEntry) -> Option<Expr> {
        let slot = self.builder.world.symbol(entry.name().strip_prefix("is_")?);
        Some(super::answer(Slot.equals(slot), entry.word()?.truth()?))
    }

    /// The character that an effect names in this field, or else the one in scope.
    fn character(&mut self, word: Option<&Word>) -> Option<Expr> {
        match word.filter(|word| word.text != "yes") {
            Some(word) => self.named(word, CHARACTER),
            None => Some(self.converted(self.this(), CHARACTER).unwrap_or(NOBODY.expr())),
        }
    }

    fn this_country(&self) -> Option<Expr> {
        self.converted(self.this(), NATION)
    }

    /// Runs a body with a character in scope and in [`Us`].
    fn for_character(person: Expr, body: impl IntoIterator<Item = Statements>) -> Statements {
        steps([set(Us, person), within(CHARACTER, Us, body)])
    }

    pub fn generate_character(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let person = entry.field("token_base").and_then(|word| self.builder.member(CHARACTER, &word.text));
        Some(person.map(|person| self.routines.recruit.call([person.expr()])).unwrap_or_default())
    }

    pub fn set_nationality(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let country = self.named(word_or(entry, "target_country")?, NATION)?;
        let person = self.character(entry.field("character"))?;
        Some(steps([set(Us, person), within(NATION, country, [self.routines.recruit.call([Us.expr()])])]))
    }

    pub fn retire(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let (key, mut after) = (entry.name(), Vec::new());
        let person = if key.ends_with("_leader") {
            let country = self.this_country()?;
            let party = if key.contains("ideology") { self.ideology(entry.word()?)? } else { Government.of(&country) };
            // A leader who is only a name has nobody to follow.
            let vacate = when(PartyLeader.element(Key).equals(Us), [set(PartyLeader.element(Key), NOBODY)]);
            after = steps([set(Key, &party), within(NATION, &country, [vacate])]);
            super::bind(Key.id(), party, PartyLeader.element(Key).of(country))
        } else {
            self.character(entry.word())?
        };
        let step_down = within(NATION, Nationality, [self.routines.step_down.call([Us.expr(), NOBODY.expr()])]);
        Some(steps([Self::for_character(person, [step_down, set(Nationality, NOBODY), set(IsHired, false)]), after]))
    }

    pub fn promote(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let subtype = entry.word().filter(|word| self.catalog.subtypes.contains_key(word.text.as_str()));
        let person = self.character(word_or(entry, "character").filter(|_| subtype.is_none()))?;
        let party = subtype.or(entry.field("ideology")).map_or(Some(NOBODY.expr()), |word| self.ideology(word))?;
        Some(self.routines.promote.call([person, party]))
    }

    pub fn change_leader_role(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let person = self.character(entry.field("character"))?;
        let subtype = entry.get("country_leader").unwrap_or(entry).field("ideology")?;
        let party = set(Them, self.ideology(subtype)?);
        if entry.name().starts_with("remove") {
            let step_down = within(NATION, Nationality, [self.routines.step_down.call([Us.expr(), Them.expr()])]);
            return Some(steps([party, Self::for_character(person, [set(Leads.element(Them), NOBODY), step_down])]));
        }
        let is_vacant = PartyLeader.element(Them).of(Nationality).equals(NOBODY);
        let promote = when(
            is_vacant.or(entry.says_yes("promote_leader")),
            [self.routines.promote.call([Us.expr(), Them.expr()])],
        );
        let role = [set(Leads.element(Them), self.symbol(subtype)), set(IsPolitician, true), promote];
        Some(steps([party, Self::for_character(person, role)]))
    }

    pub fn create_leader(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let subtype = entry.field("ideology")?;
        let (party, name) = (self.ideology(subtype)?, self.leader_named(entry.field("name")?));
        Some(steps([set(PartyLeader.element(&party), name), set(PartySubtype.element(party), self.symbol(subtype))]))
    }

    pub fn change_trait(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let one = word_or(entry, "trait").map(|word| (word, entry.name().starts_with("add")));
        let swapped =
            [("remove", false), ("add", true)].into_iter().filter_map(|(key, gains)| Some((entry.field(key)?, gains)));
        let tested =
            one.into_iter().chain(swapped).filter(|it| self.input.survey.tested_traits.contains(it.0.text.as_str()));
        let body = steps(tested.map(|(word, gains)| set(self.builder.character_trait(&word.text), gains)));
        if body.is_empty() {
            return Some(body);
        }
        let person = match (entry.field("character"), self.this()) {
            (None, Entity { kind: Some(NATION), id }) => PartyLeader.element(Government).of(id),
            (word, _) => self.character(word)?,
        };
        Some(within(CHARACTER, person, [body]))
    }

    pub fn change_role(&mut self, entry: &ScriptEntry) -> Option<Statements> {
        let person = self.character(entry.field("character"))?;
        let body = match entry.name() {
            "add_corps_commander_role" => set(IsGeneral, true),
            "add_field_marshal_role" => steps([IsGeneral, IsMarshal].map(|role| set(role, true))),
            "add_naval_commander_role" => set(IsAdmiral, true),
            "remove_unit_leader_role" => steps([IsGeneral, IsMarshal, IsAdmiral].map(|role| set(role, false))),
            "add_advisor_role" => {
                let slot = set(Slot, self.symbol(entry.get("advisor")?.field("slot")?));
                steps([slot, when(entry.says_yes("activate"), [set(IsHired, true)])])
            }
            _ => steps([set(Slot, NOBODY), set(IsHired, false)]),
        };
        Some(within(CHARACTER, person, [body]))
    }
}
