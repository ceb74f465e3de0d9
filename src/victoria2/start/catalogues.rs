//! The entities that stand for what the game's tables define: goals of war, rebels, reforms and the like.

use super::{GameData, WorldBuilder};
use crate::model::{KindId, Symbol};
use crate::paradox::files::Files;
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::victoria2::fields::Field::{self, *};
use crate::victoria2::fields::{AREA, GOAL, IDEOLOGY, PROVINCE, REBEL, REFORM, TECHNOLOGY, WAR};
use crate::victoria2::read::registry::{Class, Registry};

/// How many wars can have sides and goals at once. Any further one ends by chance, with no winner.
pub const MOST_WARS: usize = 256;

/// Each term of peace, the field that notes it, and the define that gives its infamy, with the game's own value.
const TERMS: [(&str, Option<Field>, &str, f64); 13] = [
    ("po_annex", Some(Annexes), "infamy_annex", 10.0),
    ("po_demand_state", Some(TakesState), "infamy_demand_state", 5.0),
    ("po_transfer_provinces", Some(Transfers), "infamy_transfer_provinces", 5.0),
    ("po_make_puppet", Some(MakesPuppet), "infamy_make_puppet", 5.0),
    ("po_release_puppet", Some(FreesPuppet), "infamy_release_puppet", 0.5),
    ("po_add_to_sphere", Some(AddsToSphere), "infamy_add_to_sphere", 2.0),
    ("po_clear_union_sphere", Some(ClearsUnionSphere), "infamy_clear_union_sphere", 0.0),
    ("po_remove_prestige", Some(Humiliates), "infamy_prestige", 2.0),
    ("po_disarmament", Some(Disarms), "infamy_disarmament", 5.0),
    ("po_remove_cores", Some(RemovesCores), "infamy_remove_cores", 0.0),
    ("po_install_communist_gov_type", Some(InstallsGovernment), "infamy_install_communist_gov_type", 5.0),
    ("po_uninstall_communist_gov_type", Some(InstallsGovernment), "infamy_uninstall_communist_gov_type", 5.0),
    ("po_reparations", None, "infamy_reparations", 5.0),
];

/// The tables whose names are never keys.
pub struct Catalogues {
    pub goals: Vec<ScriptEntry>,
    pub rebels: Vec<ScriptEntry>,
}

impl Catalogues {
    pub fn read(files: &mut Files) -> Self {
        let [goals, rebels] = ["common/cb_types.txt", "common/rebel_types.txt"].map(|name| {
            files.entries(name).into_iter().filter(|it| it.is_block() && it.name() != "peace_order").collect()
        });
        Self { goals, rebels }
    }
}

/// The stages of reforms, as against the positions of parties.
pub fn stages(registry: &Registry) -> impl Iterator<Item = &str> {
    let options = registry.all(Class::IssueOption);
    options.filter(|(_, option)| registry.find(Class::Reform, &option.parent).is_some()).map(|(name, _)| name)
}

impl WorldBuilder {
    /// The entity that stands for a definition. Its id has its kind's noun in front, as a name can be in several tables.
    pub fn listed(&self, kind: KindId, name: &str) -> Option<Symbol> {
        self.entity(kind, &format!("{} {name}", self.world.kind(kind).noun))
    }
}

pub fn fill(builder: &mut WorldBuilder, data: &GameData) {
    let GameData { registry, catalogues, .. } = data;
    catalogues.goals.iter().for_each(|goal| _ = fill_goal(builder, goal, registry));
    for rebel in &catalogues.rebels {
        let Some(id) = builder.listed(REBEL, rebel.name()) else { continue };
        // Those who want a union act for the whole country, not for one of its peoples.
        let secedes = |it: &Word| !["none", "pan_nationalist"].contains(&it.text.as_str());
        builder.put(id, SeeksIndependence, rebel.field("independence").is_some_and(secedes));
        let creed = rebel.field("ideology").and_then(|it| builder.listed(IDEOLOGY, &it.text));
        builder.put(id, RebelIdeology, creed.unwrap_or_default().value());
    }
    for (name, stage) in registry.all(Class::IssueOption) {
        let (Some(id), Some(reform)) = (builder.listed(REFORM, name), registry.find(Class::Reform, &stage.parent))
        else {
            continue;
        };
        builder.put_name(id, Family.id(), &reform.parent);
        builder.put(id, ReformCost, stage.number("technology_cost").unwrap_or(0.0));
        builder.put(id, ReformProgress, stage.number("civilization_progress_modifier").unwrap_or(0.0));
    }
    for (name, technology) in registry.all(Class::Technology) {
        let Some(id) = builder.listed(TECHNOLOGY, name) else { continue };
        builder.put(id, TechnologyCost, technology.number("cost").unwrap_or(0.0));
    }
    fill_politics(builder, registry);
    fill_areas(builder);
    builder.world.kind(WAR).members().for_each(|war| builder.include(war, IdleWars, war));
    let seats = registry.constant("great_nations_count", 8.0);
    let of_the_world = [
        (GreatNations, seats),
        (ColonialRank, registry.constant("colonial_rank", 2.0 * seats).max(seats)),
        (InfamyLimit, registry.constant("badboy_limit", 25.0)),
        (RebelTag, builder.country("reb").unwrap_or_default().value()),
        (FirstYear, data.first_year.into()),
    ];
    of_the_world.into_iter().for_each(|(field, value)| builder.put(Symbol::NOBODY, field, value));
}

fn fill_goal(builder: &mut WorldBuilder, goal: &ScriptEntry, registry: &Registry) -> Option<()> {
    let (id, mut infamy) = (builder.listed(GOAL, goal.name())?, 0.0);
    for (_, field, define, usual) in TERMS.into_iter().filter(|term| goal.says_yes(term.0)) {
        field.into_iter().for_each(|field| builder.put(id, field, true));
        infamy += registry.constant(define, usual);
    }
    builder.put(id, GoalInfamy, infamy * goal.field("badboy_factor").and_then(Word::number).unwrap_or(1.0).max(0.0));
    builder.put(id, IsReady, goal.says_yes("always") || !goal.says_yes("is_triggered_only"));
    builder.put(id, TakesAllStates, goal.says_yes("all_allowed_states"));
    builder.put(id, NeedsThirdParty, goal.get("allowed_countries").is_some());
    builder.put(id, EndsGreatWars, goal.says_yes("great_war_obligatory"));
    builder.put(id, SuitsACrisis, goal.field("crisis").and_then(Word::truth) != Some(false));
    Some(())
}

fn fill_politics(builder: &mut WorldBuilder, registry: &Registry) {
    for (name, government) in registry.all(Class::Government) {
        let (Some(entry), form) = (&government.entry, builder.world.symbol(name)) else { continue };
        builder.set_membership(Symbol::NOBODY, ElectedGovernments.id(), form, entry.says_yes("election"));
        for name in registry.names(Class::Ideology).filter(|name| entry.says_yes(name)) {
            builder
                .listed(IDEOLOGY, name)
                .into_iter()
                .for_each(|ideology| builder.include(ideology, Governments, form));
        }
    }
    // An ideology's date does not enable it. One that has a date waits for an effect.
    for (name, ideology) in registry.all(Class::Ideology) {
        builder.listed(IDEOLOGY, name).into_iter().for_each(|id| builder.put_name(id, IdeologyName.id(), name));
        let is_enabled = builder.switch("ideology", name);
        builder.put_in(Symbol::NOBODY, is_enabled, ideology.get("date").is_none().into());
    }
}

fn fill_areas(builder: &mut WorldBuilder) {
    for province in builder.world.kind(PROVINCE).members() {
        if let Some(area) = builder.listed(AREA, builder.world.text(builder.named(province, Region))) {
            builder.put(province, Area, area.value());
        }
        builder.set_membership(province, EmptyProvinces.id(), province, builder.number(province, Owned) == 0.0);
    }
    builder.mirror(Area);
}
