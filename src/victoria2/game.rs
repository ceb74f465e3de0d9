//! What the game moves by itself, and which stand-in answers for it.

use super::assumptions::Topic;
use super::fields::Field::{self, *};
use super::fields::POP;
use super::kit::Slots;
use super::read::catalog::{BY_THE_GAME, Catalog, Class};
use super::read::map::Map;
use crate::model::{Game, GameState, ModifierId, StandInId, VariableId, World};

/// `None` for what only scripts move, what never moves, and what routines work with.
fn mover(field: Field) -> Option<Topic> {
    Some(match field {
        Ai | Successor | Parties | Region | RegionMates | Continent | Group | Union | Tags | Started | Whim => {
            return None;
        }
        IsUnion | PartyName | PartyIdeology | PartyFrom | PartyUntil | Redrawn | Renamed | Resized | ResizedStates
        | Reclaimed => return None,
        Other | Me | Peer | Land | Giver | Taker | Heir | Old | Gone | Frontier | Found | Count => return None,
        Hooked | Total | Pick => Topic::Hooks,
        Exists | PrimaryCulture | Accepted | Religion | NationalValue | TechSchool | Releasable => Topic::Countries,
        Government => Topic::Government,
        Civilized | Progress => Topic::Westernisation,
        Prestige | Infamy => Topic::Prestige,
        Money | Buildings | Goods | LifeRating => Topic::Economy,
        Overlord | IsSubstate | Subjects | SphereOwner | Sphere | Allies | Access => Topic::Diplomacy,
        Neighbours | Ports | HomePorts | Borders | Coastal | Overseas => Topic::Adjacency,
        AtWar | Enemies | Exhaustion | GreatWars | WorldWars => Topic::War,
        Rank | GreatPower | GreatPowers | SecondaryPower | Score | MilitaryScore | IndustrialScore => Topic::Rank,
        RulingParty | RulingIdeology | Plurality | ReformWant => Topic::Politics,
        Militancy | Consciousness => Topic::Unrest,
        Literacy => Topic::Literacy,
        TechYear | ResearchPoints | ResearchYears => Topic::Inventions,
        Controller => Topic::Occupation,
        Terrain => Topic::Terrain,
        Pops | Retrained | Cultures | Religions | PopTypes | MainCulture | MainReligion | Population | Growth => {
            Topic::Pops
        }
        LargestCulture | LargestReligion | StateCulture | StateReligion => Topic::Pops,
        _ if field.kind() == POP => Topic::Pops,
        _ => Topic::Land,
    })
}

/// Whether a field is just what the game would have, so that two tests of it can contradict each other.
pub fn is_faithful(field: Field) -> bool {
    matches!(field, Enemies | GreatPower | SecondaryPower | RulingIdeology | Neighbours | Controller | Coastal)
}

/// With the map drawn, borders are known, and only who holds the land is not.
pub fn stand_in(topic: Topic, map: &Map) -> StandInId {
    if topic == Topic::Adjacency && map.is_drawn { Topic::Land } else { topic }.stand_in()
}

pub fn describe(world: &World, slots: &Slots, catalog: &Catalog, map: &Map) -> Game {
    let moved = |topic: Topic| GameState { stand_in: stand_in(topic, map), is_identity: false };
    let mut game = Game {
        stand_ins: Topic::all().map(|topic| topic.name().to_owned()).collect(),
        is_ai: Some(Ai.id()),
        rewards: [
            (Prestige, 1.0),
            (Money, 1.0),
            (ResearchPoints, 1.0),
            (ResearchYears, 1.0),
            (Infamy, -1.0),
            (Exhaustion, -1.0),
        ]
        .map(|(field, worth)| (field.id(), worth))
        .into(),
        ignores_case: true,
        ..Game::default()
    };
    for (field, topic) in Field::all().filter_map(|field| Some((field, mover(field)?))) {
        let is_identity = matches!(field, PrimaryCulture | Religion | Goods | Terrain | Hooked | Pick | Total);
        game.variables.insert(field.id(), GameState { is_identity, ..moved(topic) });
    }
    let mut add = |topic: Topic, variables: &mut dyn Iterator<Item = VariableId>| {
        game.variables.extend(variables.map(|variable| (variable, moved(topic))));
    };
    add(Topic::Diplomacy, &mut [slots.relation.first].into_iter());
    add(Topic::War, &mut [slots.truce.first, slots.claim.first].into_iter());
    add(Topic::Government, &mut slots.reforms.values().copied());
    add(Topic::Politics, &mut slots.seats.values().map(|seat| seat.1).chain(slots.positions.values().copied()));
    for (modifier, name) in (0..).map(ModifierId).zip(world.modifiers.iter()) {
        let topic = match name.split_once(':') {
            _ if modifier == slots.defeat => Some(Topic::War),
            Some(("state", _)) => Some(Topic::Politics),
            Some(("knows", _)) => Some(Topic::Inventions),
            Some(_) => None,
            None => catalog.find(Class::Modifier, name).filter(|it| it.parent == BY_THE_GAME).map(|_| Topic::Economy),
        };
        game.modifiers.extend(topic.map(|topic| (modifier, moved(topic))));
    }
    game
}
