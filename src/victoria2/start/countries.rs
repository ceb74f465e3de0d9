//! Countries at the start: their governments, parties, treaties and wars.

use super::{Origins, Preludes, Stage};
use crate::model::{Symbol, Value, VariableId};
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{CULTURE, PARTY};
use crate::victoria2::kit::Slots;
use crate::victoria2::mentions::Mark;
use crate::victoria2::read::catalog::Class;
use crate::victoria2::read::syntax::{Day, Entry, Word};

/// The level of influence at which a country is in another's sphere.
const SPHERE_LEVEL: f64 = 5.0;

pub fn fill(stage: &mut Stage, slots: &Slots, origins: &Origins) -> Preludes {
    let Origins { history, assumptions, .. } = origins;
    let mut filler = Filler { stage, slots, origins, preludes: Vec::new() };
    filler.set_defaults();
    filler.stage.world.variables[Money.id().index()].default = Value::Scalar(assumptions.number("economy.treasury"));
    filler.found_parties();
    for (tag, entries) in &history.countries {
        let Some(country) = filler.stage.country(tag) else { continue };
        entries.iter().for_each(|entry| _ = filler.apply(country, entry));
    }
    for (tag, entries) in &history.attitudes {
        entries.iter().for_each(|entry| _ = filler.attitude(tag, entry));
    }
    history.treaties.iter().for_each(|treaty| _ = filler.treaty(treaty));
    history.wars.iter().for_each(|war| filler.war(war));
    filler.stage.world.nations().for_each(|country| filler.finish(country));
    filler.preludes
}

struct Filler<'f> {
    stage: &'f mut Stage,
    slots: &'f Slots,
    origins: &'f Origins<'f>,
    preludes: Preludes,
}

impl Filler<'_> {
    /// A reform that history does not mention stands at its first stage.
    fn set_defaults(&mut self) {
        let (world, catalog) = (&mut self.stage.world, self.origins.catalog);
        for (reform, variable) in &self.slots.reforms {
            if let Some(first) = catalog.stages(reform).next() {
                world.variables[variable.index()].default = Value::Scalar(world.symbol(first).value());
            }
        }
        let militancy = self.origins.assumptions.number("unrest.militancy").min(10.0);
        for (field, default) in
            [(Ai, 1.0), (Releasable, 1.0), (Growth, 1.0), (Militancy, militancy), (Rank, world.nations().len() as f64)]
        {
            world.variables[field.id().index()].default = Value::Scalar(default);
        }
    }

    fn found_parties(&mut self) {
        let stage = &mut *self.stage;
        for (party, (tag, entry)) in stage.world.kind(PARTY).members().zip(&self.origins.history.parties) {
            let Some(country) = stage.country(tag) else { continue };
            stage.include(country, Parties, party);
            let day = |name: &str| entry.field(name).and_then(Word::day);
            let months = |(year, month, _): Day| year * 12 + i32::from(month);
            stage.put(party, PartyFrom, day("start_date").map_or(i32::MIN, months));
            stage.put(party, PartyUntil, day("end_date").map_or(i32::MAX, |day| months(day) + i32::from(day.2 > 1)));
            let positions = self.slots.positions.iter().map(|(issue, &variable)| (issue.as_str(), variable));
            for (name, variable) in positions.chain([("name", PartyName.id()), ("ideology", PartyIdeology.id())]) {
                entry.field(name).into_iter().for_each(|word| stage.put_name(party, variable, &word.text));
            }
        }
    }

    fn apply(&mut self, country: Symbol, entry: &Entry) -> Option<()> {
        if entry.name() == "upper_house" {
            return self.seat(country, entry);
        }
        let (stage, catalog, word) = (&mut *self.stage, self.origins.catalog, entry.word()?);
        let name = word.text.as_str();
        match entry.name() {
            "capital" => stage.put(country, Seat, stage.province(word.id()?)?.value()),
            "primary_culture" => stage.put_name(country, PrimaryCulture.id(), name),
            key @ ("culture" | "remove_culture") => {
                stage.enrol(country, Accepted.id(), stage.entity(CULTURE, name)?, key == "culture");
            }
            "religion" => stage.put_name(country, Religion.id(), name),
            "government" => stage.put_name(country, Government.id(), name),
            "nationalvalue" => stage.put_name(country, NationalValue.id(), name),
            "schools" => stage.put_name(country, TechSchool.id(), name),
            "civilized" => stage.put(country, Civilized, word.truth()?),
            "is_releasable_vassal" => stage.put(country, Releasable, word.truth()?),
            "prestige" => stage.put(country, Prestige, word.number()?),
            "plurality" => stage.put(country, Plurality, word.number()?),
            "literacy" => stage.put(country, Literacy, word.number()?),
            "set_country_flag" => stage.raise_flag(country, Mark::CountryFlag, name, true),
            "clr_country_flag" => stage.raise_flag(country, Mark::CountryFlag, name, false),
            "set_global_flag" => stage.raise_flag(country, Mark::GlobalFlag, name, true),
            "clr_global_flag" => stage.raise_flag(country, Mark::GlobalFlag, name, false),
            "decision" => self.preludes.push((country, word.clone())),
            "ruling_party" => {
                let name = stage.world.symbol(name);
                let party =
                    stage.members(country, Parties).into_iter().find(|&it| stage.named(it, PartyName) == name)?;
                stage.put(country, RulingParty, party.value());
            }
            key if catalog.find(Class::Technology, key).or(catalog.find(Class::Invention, key)).is_some() => {
                let knowledge = stage.knowledge(key);
                stage.give(country, knowledge, word.truth()?);
            }
            key => stage.put_name(country, *self.slots.reforms.get(key)?, name),
        }
        Some(())
    }

    fn seat(&mut self, country: Symbol, house: &Entry) -> Option<()> {
        let seats = |ideology: &str| house.field(ideology).and_then(Word::number).unwrap_or_default().max(0.0);
        let total =
            Some(self.slots.seats.keys().map(|ideology| seats(ideology)).sum::<f64>()).filter(|it| *it > 0.0)?;
        self.slots
            .seats
            .iter()
            .for_each(|(ideology, seat)| self.stage.put_in(country, seat.1, seats(ideology) / total));
        Some(())
    }

    /// Two countries, if they differ and both exist.
    fn pair(&self, tags: [&str; 2]) -> Option<[Symbol; 2]> {
        let living = |tag: &str| self.stage.country(tag).filter(|&country| self.stage.number(country, Exists) != 0.0);
        Some([living(tags[0])?, living(tags[1])?]).filter(|[a, b]| a != b)
    }

    fn attitude(&mut self, tag: &str, entry: &Entry) -> Option<()> {
        let [ours, theirs] = self.pair([tag, entry.name()])?;
        if entry.field("level").and_then(Word::number) == Some(SPHERE_LEVEL) {
            self.stage.put(theirs, SphereOwner, ours.value());
        }
        let value = entry.field("value")?.number()?;
        for (one, other) in [(ours, theirs), (theirs, ours)] {
            let position = self.stage.world.nations().position(|nation| nation == other)?;
            self.stage.put_in(one, VariableId::new(self.slots.relation.first.index() + position), value);
        }
        Some(())
    }

    fn treaty(&mut self, treaty: &Entry) -> Option<()> {
        let [first, second] = self.pair([&treaty.field("first")?.text, &treaty.field("second")?.text])?;
        let stage = &mut *self.stage;
        match treaty.name() {
            "alliance" => [(first, second), (second, first)].into_iter().for_each(|(a, b)| stage.include(a, Allies, b)),
            kind @ ("vassal" | "substate" | "union") => {
                let former = stage.named(second, Overlord);
                if former != Symbol::NOBODY {
                    stage.enrol(former, Subjects.id(), second, false);
                }
                stage.put(second, Overlord, first.value());
                stage.put(second, IsSubstate, kind == "substate");
                stage.include(first, Subjects, second);
            }
            _ => {}
        }
        Some(())
    }

    fn war(&mut self, entries: &[Entry]) {
        let side = |name: &str| {
            let mut tags: Vec<&str> = Vec::new();
            for (entry, tag) in entries.iter().filter_map(|entry| Some((entry, entry.word()?.text.as_str()))) {
                match entry.name().strip_suffix(name) {
                    Some("add_") => tags.push(tag),
                    Some("rem_") => tags.retain(|it| *it != tag),
                    _ => {}
                }
            }
            tags
        };
        let (attackers, defenders) = (side("attacker"), side("defender"));
        for tags in attackers.iter().flat_map(|&a| defenders.iter().flat_map(move |&b| [[a, b], [b, a]])) {
            let Some([country, foe]) = self.pair(tags) else { continue };
            self.stage.include(country, Enemies, foe);
            self.stage.put(country, AtWar, true);
        }
    }

    /// Fills in what follows from the rest.
    fn finish(&mut self, country: Symbol) {
        let stage = &mut *self.stage;
        stage.include(country, Tags, country);
        stage.include(country, Redrawn, country);
        stage.put(country, Successor, country.value());
        let (seat, provinces) = (stage.named(country, Seat), stage.members(country, Provinces));
        let capital = provinces.first().filter(|_| !provinces.contains(&seat)).unwrap_or(&seat);
        stage.put(country, Capital, capital.value());
        let named = Some(stage.named(country, RulingParty)).filter(|party| *party != Symbol::NOBODY);
        if let Some(party) = named.or(stage.members(country, Parties).first().copied()) {
            stage.put(country, RulingParty, party.value());
            stage.put(country, RulingIdeology, stage.number(party, PartyIdeology));
        }
    }
}
