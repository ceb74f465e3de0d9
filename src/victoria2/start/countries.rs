//! Countries at the start: their governments, parties, treaties and wars.

use super::{GameData, StartingDecisions, WorldBuilder};
use crate::model::{Symbol, Value};
use crate::paradox::syntax::{Day, ScriptEntry, Word};
use crate::victoria2::env::ModVariables;
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{CULTURE, GOAL, PARTY};
use crate::victoria2::name_uses::NameKind;
use crate::victoria2::read::registry::Class;

/// The level of influence at which a country is in another's sphere.
const SPHERE_LEVEL: f64 = 5.0;
const USUAL_MILITANCY: f64 = 2.0;

pub fn fill(builder: &mut WorldBuilder, vars: &ModVariables, data: &GameData) -> StartingDecisions {
    let GameData { history, assumptions, .. } = data;
    let mut filling = CountryBuilder { builder, vars, data, starting_decisions: Vec::new() };
    filling.set_defaults();
    filling.builder.world.variables[Money.id().index()].default = Value::Scalar(assumptions.number("economy.treasury"));
    filling.found_parties();
    for (tag, entries) in &history.countries {
        let Some(country) = filling.builder.country(tag) else { continue };
        entries.iter().for_each(|entry| _ = filling.apply(country, entry));
        filling.weigh_in_minorities(country, entries);
    }
    for (tag, entries) in &history.attitudes {
        entries.iter().for_each(|entry| _ = filling.attitude(tag, entry));
    }
    history.treaties.iter().for_each(|treaty| _ = filling.treaty(treaty));
    history.wars.iter().for_each(|war| filling.war(war));
    [Overlord, SphereOwner, Allies, Enemies, Attackers, Defenders]
        .into_iter()
        .for_each(|link| filling.builder.mirror(link));
    filling.builder.world.nations().for_each(|country| filling.finish(country));
    filling.starting_decisions
}

struct CountryBuilder<'f> {
    builder: &'f mut WorldBuilder,
    vars: &'f ModVariables,
    data: &'f GameData<'f>,
    starting_decisions: StartingDecisions,
}

impl CountryBuilder<'_> {
    /// A reform that history does not mention stands at its first stage.
    fn set_defaults(&mut self) {
        let (world, registry) = (&mut self.builder.world, self.data.registry);
        for (reform, variable) in &self.vars.reforms {
            if let Some(first) = registry.stages(reform).next() {
                world.variables[variable.index()].default = Value::Scalar(world.symbol(first).value());
            }
        }
        let consciousness = self.data.assumptions.number("unrest.consciousness").min(Consciousness.bounds().1);
        let ones = [Ai, Releasable, Growth, Hardship, CampaignMonths].map(|field| (field, 1.0));
        let others =
            [(Consciousness, consciousness), (Militancy, USUAL_MILITANCY), (Rank, world.nations().len() as f64)];
        for (field, default) in others.into_iter().chain(ones) {
            world.variables[field.id().index()].default = Value::Scalar(default);
        }
    }

    fn found_parties(&mut self) {
        let builder = &mut *self.builder;
        for (party, (tag, entry)) in builder.world.kind(PARTY).members().zip(&self.data.history.parties) {
            let Some(country) = builder.country(tag) else { continue };
            builder.include(country, Parties, party);
            let day = |name: &str| entry.field(name).and_then(Word::day);
            let months = |(year, month, _): Day| year * 12 + i32::from(month);
            builder.put(party, PartyFrom, day("start_date").map_or(i32::MIN, months));
            builder.put(party, PartyUntil, day("end_date").map_or(i32::MAX, |day| months(day) + i32::from(day.2 > 1)));
            let positions = self.vars.positions.iter().map(|(issue, &variable)| (issue.as_str(), variable));
            for (name, variable) in positions.chain([("name", PartyName.id()), ("ideology", PartyIdeology.id())]) {
                entry.field(name).into_iter().for_each(|word| builder.put_name(party, variable, &word.text));
            }
        }
    }

    fn apply(&mut self, country: Symbol, entry: &ScriptEntry) -> Option<()> {
        if entry.name() == "upper_house" {
            return self.seat(country, entry);
        }
        let (builder, registry, word) = (&mut *self.builder, self.data.registry, entry.word()?);
        let name = word.text.as_str();
        match entry.name() {
            "capital" => builder.put(country, RightfulCapital, builder.province(word.id()?)?.value()),
            "primary_culture" => builder.put_name(country, PrimaryCulture.id(), name),
            key @ ("culture" | "remove_culture") => {
                builder.set_membership(country, Accepted.id(), builder.entity(CULTURE, name)?, key == "culture");
            }
            "religion" => builder.put_name(country, Religion.id(), name),
            "government" => builder.put_name(country, Government.id(), name),
            "nationalvalue" => builder.put_name(country, NationalValue.id(), name),
            "schools" => builder.put_name(country, TechSchool.id(), name),
            "civilized" => builder.put(country, Civilized, word.truth()?),
            "is_releasable_vassal" => builder.put(country, Releasable, word.truth()?),
            "prestige" => builder.put(country, Prestige, word.number()?),
            "plurality" => builder.put(country, Plurality, word.number()?),
            "literacy" => builder.put(country, Literacy, word.number()?),
            "consciousness" => builder.put(country, Consciousness, word.number()?),
            "set_country_flag" => builder.raise_flag(country, NameKind::CountryFlag, name, true),
            "clr_country_flag" => builder.raise_flag(country, NameKind::CountryFlag, name, false),
            "set_global_flag" => builder.raise_flag(country, NameKind::GlobalFlag, name, true),
            "clr_global_flag" => builder.raise_flag(country, NameKind::GlobalFlag, name, false),
            "decision" => self.starting_decisions.push((country, word.clone())),
            "ruling_party" => {
                let name = builder.world.symbol(name);
                let party =
                    builder.members(country, Parties).into_iter().find(|&it| builder.named(it, PartyName) == name)?;
                builder.put(country, RulingParty, party.value());
            }
            key if registry.find(Class::Technology, key).or(registry.find(Class::Invention, key)).is_some() => {
                let knowledge = builder.knowledge(key);
                builder.give(country, knowledge, word.truth()?);
            }
            key => builder.put_name(country, *self.vars.reforms.get(key)?, name),
        }
        Some(())
    }

    /// History gives colonies a consciousness of their own, and the cultures that are not accepted a literacy.
    fn weigh_in_minorities(&mut self, country: Symbol, entries: &[ScriptEntry]) {
        let builder = &mut *self.builder;
        let mut accepted = builder.members(country, Accepted);
        accepted.push(builder.named(country, PrimaryCulture));
        let (mut in_colonies, mut not_accepted) = (0.0, 0.0);
        for province in builder.members(country, Provinces) {
            if builder.number(province, Colonial) != 0.0 {
                in_colonies += builder.number(province, Population);
            }
            let pops = builder.members(province, Pops).into_iter();
            let outsiders = pops.filter(|&pop| !accepted.contains(&builder.named(pop, PopCulture)));
            not_accepted += outsiders.map(|pop| builder.number(pop, PopSize)).sum::<f64>();
        }
        for (mean, key, people) in [
            (Consciousness, "nonstate_consciousness", in_colonies),
            (Literacy, "non_state_culture_literacy", not_accepted),
        ] {
            let theirs = entries.iter().rfind(|entry| entry.name() == key).and_then(|entry| entry.word()?.number());
            if let Some(theirs) = theirs.filter(|_| people > 0.0) {
                let share = people / builder.number(country, Inhabitants);
                builder.add(country, mean, (theirs - builder.number(country, mean)) * share);
            }
        }
    }

    fn seat(&mut self, country: Symbol, house: &ScriptEntry) -> Option<()> {
        let seats = |ideology: &str| house.field(ideology).and_then(Word::number).unwrap_or_default().max(0.0);
        let total = Some(self.vars.seats.keys().map(|ideology| seats(ideology)).sum::<f64>()).filter(|it| *it > 0.0)?;
        self.vars
            .seats
            .iter()
            .for_each(|(ideology, seat)| self.builder.put_in(country, seat.1, seats(ideology) / total));
        Some(())
    }

    /// Two countries, if they differ and both exist.
    fn pair(&self, tags: [&str; 2]) -> Option<[Symbol; 2]> {
        let living =
            |tag: &str| self.builder.country(tag).filter(|&country| self.builder.number(country, Exists) != 0.0);
        Some([living(tags[0])?, living(tags[1])?]).filter(|[a, b]| a != b)
    }

    fn attitude(&mut self, tag: &str, entry: &ScriptEntry) -> Option<()> {
        let [ours, theirs] = self.pair([tag, entry.name()])?;
        if entry.field("level").and_then(Word::number) == Some(SPHERE_LEVEL) {
            self.builder.put(theirs, SphereOwner, ours.value());
        }
        let value = entry.field("value")?.number()?;
        for (one, other) in [(ours, theirs), (theirs, ours)] {
            self.builder.put_element(one, self.vars.relation, other, value);
        }
        Some(())
    }

    fn treaty(&mut self, treaty: &ScriptEntry) -> Option<()> {
        let [first, second] = self.pair([&treaty.field("first")?.text, &treaty.field("second")?.text])?;
        let builder = &mut *self.builder;
        match treaty.name() {
            "alliance" => builder.include(first, Allies, second),
            kind @ ("vassal" | "substate" | "union") => {
                builder.put(second, Overlord, first.value());
                builder.put(second, IsSubstate, kind == "substate");
            }
            _ => {}
        }
        Some(())
    }

    fn war(&mut self, entries: &[ScriptEntry]) {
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
        let pairs = attackers.iter().flat_map(|&a| defenders.iter().map(move |&b| [a, b]));
        let pairs: Vec<[Symbol; 2]> = pairs.filter_map(|tags| self.pair(tags)).collect();
        let war = pairs.first().and_then(|&leaders| self.open_war(leaders, entries));
        for [country, foe] in pairs {
            self.builder.include(country, Enemies, foe);
            for (side, member) in [(Attackers, country), (Defenders, foe)] {
                self.builder.put(member, AtWar, true);
                war.into_iter().for_each(|war| self.builder.include(war, side, member));
            }
        }
    }

    /// Each side keeps the first of its goals.
    fn open_war(&mut self, [attacker, defender]: [Symbol; 2], entries: &[ScriptEntry]) -> Option<Symbol> {
        let builder = &mut *self.builder;
        let war = *builder.members(Symbol::NOBODY, IdleWars).first()?;
        builder.set_membership(Symbol::NOBODY, IdleWars.id(), war, false);
        builder.include(Symbol::NOBODY, OngoingWars, war);
        builder.put(war, WarMonths, 1.0);
        for (leader, [side, terms, prize]) in
            [(attacker, [Attacker, AttackerGoal, Prize]), (defender, [Defender, DefenderGoal, DefenderPrize])]
        {
            builder.put(war, side, leader.value());
            let is_theirs =
                |it: &&ScriptEntry| it.field("actor").and_then(|tag| builder.country(&tag.text)) == Some(leader);
            let Some(goal) = entries.iter().filter(|it| it.name() == "war_goal").find(is_theirs) else { continue };
            let named = [
                (terms, goal.field("casus_belli").and_then(|it| builder.listed(GOAL, &it.text))),
                (prize, goal.field("state_province_id").and_then(|it| builder.province(it.id()?))),
                (
                    ThirdParty,
                    goal.field("country").and_then(|it| builder.country(&it.text)).filter(|_| leader == attacker),
                ),
            ];
            named.into_iter().for_each(|(field, it)| it.into_iter().for_each(|it| builder.put(war, field, it.value())));
        }
        Some(war)
    }

    /// Fills in what follows from the rest.
    fn finish(&mut self, country: Symbol) {
        let builder = &mut *self.builder;
        builder.include(country, Tags, country);
        builder.include(country, Redrawn, country);
        builder.put(country, Successor, country.value());
        let (seat, provinces) = (builder.named(country, RightfulCapital), builder.members(country, Provinces));
        let capital = provinces.first().filter(|_| !provinces.contains(&seat)).unwrap_or(&seat);
        builder.put(country, Capital, capital.value());
        let named = Some(builder.named(country, RulingParty)).filter(|party| *party != Symbol::NOBODY);
        if let Some(party) = named.or(builder.members(country, Parties).first().copied()) {
            builder.put(country, RulingParty, party.value());
            builder.put(country, RulingIdeology, builder.number(party, PartyIdeology));
        }
    }
}
