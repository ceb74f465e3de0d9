//! What the game moves by itself, and which stand-in answers for it.

use super::assumptions::AssumptionId;
use super::env::ModVariables;
use super::fields::Field::{self, *};
use super::fields::{GOAL, IDEOLOGY, POP, REBEL, REFORM, TECHNOLOGY, WAR};
use super::read::map::Map;
use super::read::registry::{BY_THE_GAME, Class, Registry};
use crate::model::{Game, GameState, Marker, ModifierId, StandInId, VariableId, World};

/// `None` for what only scripts move, what never moves, and locals.
fn stand_in_for(field: Field) -> Option<AssumptionId> {
    Some(match field {
        Ai | Successor | Parties | Region | RegionMates | Continent | Group | Union | Tags | Started | DecisionRoll
        | IsUnion | PartyName | PartyIdeology | PartyFrom | PartyUntil | Redrawn | Renamed | ResizedStates
        | Reclaimed | Area | FirstYear | GreatNations | ColonialRank | InfamyLimit | RebelTag | ElectedGovernments => {
            return None;
        }
        _ if field.is_local() => return None,
        Exists | PrimaryCulture | Accepted | Religion | NationalValue | TechSchool | Releasable => {
            AssumptionId::Countries
        }
        Government => AssumptionId::Government,
        Civilized | WasCivilized | Progress => AssumptionId::Westernisation,
        Prestige | Infamy | PrestigeDrift | InfamyDrift => AssumptionId::Prestige,
        Money | Buildings | Factories | FactoryLevels | Goods | LifeRating | Hardship | Industry => {
            AssumptionId::Economy
        }
        Overlord | IsSubstate | Subjects | SphereOwner | Sphere | Allies | Access => AssumptionId::Diplomacy,
        Courted | OwnerInfluence | Suitor | SuitorInfluence => AssumptionId::Influence,
        Brigades | Ships => AssumptionId::Military,
        Rebels | RebelNation | DemandsMet | Revolts | Homeland => AssumptionId::Revolts,
        CrisisState | CrisisClaimant | CrisisBacker | CrisisDefender | CrisisTemperature => AssumptionId::Crisis,
        Neighbours | Ports | HomePorts | Borders | Coastal | Overseas => AssumptionId::Adjacency,
        AtWar | Enemies | Exhaustion | GreatWars | WorldWars | Offensives | Defensives | CallsAllies => {
            AssumptionId::War
        }
        ChosenGoal | Beneficiary | ClaimTarget | ClaimGoal | OngoingWars | IdleWars | OpenGoals | OpenStates => {
            AssumptionId::War
        }
        Rank | GreatPower | GreatPowers | SecondaryPower | Score | MilitaryScore | IndustrialScore | Ranked => {
            AssumptionId::Rank
        }
        RulingParty | RulingIdeology | Plurality | PoliticalWant | SocialWant | PoliticalSupport | SocialSupport
        | NextElection | Campaigning | CampaignMonths | OpenReforms => AssumptionId::Politics,
        Militancy
        | Consciousness
        | MilitancyDrift
        | ConsciousnessDrift
        | LocalMilitancyDrift
        | LocalConsciousnessDrift => AssumptionId::Unrest,
        Literacy => AssumptionId::Literacy,
        ResearchPoints | ResearchYears | ResearchBonus | Studying | Technologies | LeastLifeRating
        | OpenTechnologies => AssumptionId::Inventions,
        Controller | Occupied | OccupiedCount | OccupiedFrom | ControlDays => AssumptionId::Occupation,
        Terrain => AssumptionId::Terrain,
        Pops | Inhabitants | Cultures | Religions | PopTypes | MainCulture | MainReligion | Population | Growth => {
            AssumptionId::Pops
        }
        LargestCulture | LargestReligion | StateCulture | StateReligion => AssumptionId::Pops,
        _ => match field.kind() {
            POP => AssumptionId::Pops,
            WAR | GOAL => AssumptionId::War,
            REBEL => AssumptionId::Revolts,
            REFORM | IDEOLOGY => AssumptionId::Politics,
            TECHNOLOGY => AssumptionId::Inventions,
            _ => AssumptionId::Land,
        },
    })
}

/// Whether a field is just what the game would have, so that two tests of it can contradict each other.
pub fn is_exact(field: Field) -> bool {
    matches!(field, Enemies | GreatPower | SecondaryPower | RulingIdeology | Neighbours | Controller | Coastal)
}

/// With the map drawn, borders are known, and only who holds the land is not.
pub fn stand_in(assumption: AssumptionId, map: &Map) -> StandInId {
    if assumption == AssumptionId::Adjacency && map.is_drawn { AssumptionId::Land } else { assumption }.stand_in()
}

pub fn describe(world: &World, vars: &ModVariables, registry: &Registry, map: &Map) -> Game {
    let moved = |assumption: AssumptionId| GameState { stand_in: stand_in(assumption, map), is_identity: false };
    let mut game = Game {
        stand_ins: AssumptionId::all().map(|assumption| assumption.name().to_owned()).collect(),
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
    for (field, assumption) in Field::all().filter_map(|field| Some((field, stand_in_for(field)?))) {
        let is_identity = matches!(field, PrimaryCulture | Religion | Goods | Terrain);
        game.variables.insert(field.id(), GameState { is_identity, ..moved(assumption) });
    }
    for local in [vars.hooked, vars.hooked_by, vars.hook_weight] {
        game.variables.insert(local, GameState { is_identity: true, ..moved(AssumptionId::Hooks) });
    }
    let mut add = |assumption: AssumptionId, variables: &mut dyn Iterator<Item = VariableId>| {
        game.variables.extend(variables.map(|variable| (variable, moved(assumption))));
    };
    add(AssumptionId::Diplomacy, &mut [vars.relation].into_iter());
    add(AssumptionId::War, &mut [vars.truce, vars.claim].into_iter());
    add(AssumptionId::Government, &mut vars.reforms.values().copied());
    add(AssumptionId::Politics, &mut vars.seats.values().map(|seat| seat.1).chain(vars.positions.values().copied()));
    for modifier in (0..world.modifiers.count()).map(ModifierId::new) {
        let assumption = match world.marker_of(modifier) {
            _ if modifier == vars.defeat || modifier == vars.disarmed => Some(AssumptionId::War),
            _ if modifier == vars.election => Some(AssumptionId::Politics),
            (Marker::Knowledge, _) => Some(AssumptionId::Inventions),
            (Marker::Flag | Marker::Focus | Marker::Internal, _) => None,
            (Marker::Modifier, name) => registry
                .find(Class::Modifier, name)
                .filter(|it| it.parent == BY_THE_GAME)
                .map(|_| AssumptionId::Economy),
        };
        game.modifiers.extend(assumption.map(|assumption| (modifier, moved(assumption))));
    }
    game
}
