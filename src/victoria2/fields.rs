//! The kinds of entity in a Victoria 2 world, and the variables that every mod has.

use crate::model::{KindId, Type, Value, Variable, VariableId};

pub const WORLD: KindId = KindId::WORLD;
pub const NATION: KindId = KindId::NATION;
pub const PROVINCE: KindId = KindId(2);
pub const CULTURE: KindId = KindId(3);
pub const PARTY: KindId = KindId(4);
pub const POP: KindId = KindId(5);
pub const WAR: KindId = KindId(6);
/// A kind of casus belli.
pub const GOAL: KindId = KindId(7);
pub const REBEL: KindId = KindId(8);
/// One stage of a reform.
pub const REFORM: KindId = KindId(9);
pub const TECHNOLOGY: KindId = KindId(10);
pub const IDEOLOGY: KindId = KindId(11);
/// A region of the map.
pub const AREA: KindId = KindId(12);

/// What a variable holds, and who sees it.
#[derive(Clone, Copy)]
pub struct Shape {
    of_type: Type,
    refers_to: Option<KindId>,
    is_listed: bool,
    is_local: bool,
}

pub const BOOLEAN: Shape = Shape { of_type: Type::Boolean, refers_to: None, is_listed: false, is_local: false };
pub const NUMBER: Shape = Shape { of_type: Type::Number, ..BOOLEAN };
pub const TEXT: Shape = Shape { of_type: Type::String, ..BOOLEAN };
/// Such a set is no link, as one name can be both a religion and a culture.
pub const NAMES: Shape = Shape { of_type: Type::Set, ..BOOLEAN };

pub const fn one(kind: KindId) -> Shape {
    Shape { refers_to: Some(kind), ..TEXT }
}

pub const fn many(kind: KindId) -> Shape {
    Shape { refers_to: Some(kind), ..NAMES }
}

impl Shape {
    /// Reports show it. A script can name any variable, unless the name has a space.
    pub const fn listed(self) -> Self {
        Self { is_listed: true, ..self }
    }

    pub const fn local(self) -> Self {
        Self { is_local: true, ..self }
    }

    /// It starts empty, false or at zero.
    pub fn variable(self, name: &str, kind: KindId) -> Variable {
        let Self { of_type, refers_to, is_listed, is_local } = self;
        let default = if of_type == Type::Set { Value::Set(Vec::new()) } else { Value::Scalar(0.0) };
        Variable { is_internal: !is_listed, is_local, refers_to, ..Variable::unbounded(name, kind, of_type, default) }
    }
}

macro_rules! fields {
    ($($kind:ident { $($(#[$doc:meta])* $field:ident $name:literal $shape:expr,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($($(#[$doc])* $field,)*)* }

        const FIELDS: &[(Field, KindId, &str, Shape)] = &[$($((Field::$field, $kind, $name, $shape),)*)*];
    };
}

fields! {
    NATION {
        Exists "exists" BOOLEAN.listed(),
        Ai "ai" BOOLEAN.listed(),
        Provinces "provinces" many(PROVINCE).listed(),
        /// These three are totals over its provinces.
        Size "num_of_cities" NUMBER,
        Inhabitants "population" NUMBER,
        Factories "factories" NUMBER,
        Cores "cores" many(PROVINCE),
        /// The capital of each state, which stands for it.
        States "states" many(PROVINCE),
        Capital "capital" one(PROVINCE).listed(),
        /// Where the capital goes whenever the country owns that province.
        RightfulCapital "rightful_capital" one(PROVINCE),
        /// The tag that the country now goes by: its own, unless it has changed tag.
        Successor "present_tag" one(NATION),
        PrimaryCulture "primary_culture" one(CULTURE).listed(),
        Accepted "accepted_cultures" many(CULTURE).listed(),
        /// It is the union of some culture group.
        IsUnion "is_cultural_union" BOOLEAN,
        Releasable "is_releasable_vassal" BOOLEAN,
        /// Of all its people. Like a state's, these two are kept up only if the mod asks for them.
        LargestCulture "largest culture" one(CULTURE),
        LargestReligion "largest religion" TEXT,
        Religion "religion" TEXT.listed(),
        Government "government" TEXT.listed(),
        NationalValue "nationalvalue" TEXT.listed(),
        TechSchool "tech_school" TEXT.listed(),
        Civilized "civilized" BOOLEAN.listed(),
        Prestige "prestige" NUMBER.listed(),
        Infamy "badboy" NUMBER.listed(),
        Money "money" NUMBER.listed(),
        ResearchPoints "research_points" NUMBER.listed(),
        ResearchYears "years_of_research" NUMBER,
        Plurality "plurality" NUMBER.listed(),
        /// These three are means over its people.
        Literacy "literacy" NUMBER.listed(),
        Militancy "militancy" NUMBER.listed(),
        Consciousness "consciousness" NUMBER.listed(),
        Overlord "overlord" one(NATION).listed(),
        IsSubstate "is_substate" BOOLEAN.listed(),
        Subjects "subjects" many(NATION),
        SphereOwner "sphere_owner" one(NATION).listed(),
        Sphere "sphere" many(NATION),
        Allies "allies" many(NATION).listed(),
        Access "military_access" many(NATION),
        Neighbours "neighbours" many(NATION),
        Ports "total_num_of_ports" NUMBER,
        HomePorts "num_of_ports" NUMBER,
        AtWar "war" BOOLEAN.listed(),
        Enemies "enemies" many(NATION).listed(),
        Exhaustion "war_exhaustion" NUMBER.listed(),
        Rank "rank" NUMBER.listed(),
        GreatPower "is_greater_power" BOOLEAN.listed(),
        SecondaryPower "is_secondary_power" BOOLEAN.listed(),
        Score "total_score" NUMBER,
        MilitaryScore "military_score" NUMBER,
        IndustrialScore "industrial_score" NUMBER,
        RulingParty "ruling_party" one(PARTY),
        RulingIdeology "ruling_party_ideology" TEXT.listed(),
        Parties "parties" many(PARTY),
        /// How hard this year is, where 1 is the usual.
        Hardship "hardship" NUMBER.listed(),
        /// How far it has industrialised, from 0 up.
        Industry "industry" NUMBER.listed(),
        Brigades "brigades" NUMBER,
        Ships "ships" NUMBER,
        /// What its modifiers give in a month.
        MilitancyDrift "militancy_drift" NUMBER,
        ConsciousnessDrift "consciousness_drift" NUMBER,
        PrestigeDrift "prestige_drift" NUMBER,
        InfamyDrift "infamy_drift" NUMBER,
        ResearchBonus "research_bonus" NUMBER,
        Studying "studying" one(TECHNOLOGY),
        /// How many it knows.
        Technologies "technologies" NUMBER,
        /// Of the empty land that it can settle.
        LeastLifeRating "least_life_rating" NUMBER,
        Progress "civilization_progress" NUMBER,
        WasCivilized "was_civilized" BOOLEAN,
        PoliticalWant "political_reform_want" NUMBER.listed(),
        SocialWant "social_reform_want" NUMBER.listed(),
        /// The shares of the upper house that would vote for a reform.
        PoliticalSupport "political_support" NUMBER,
        SocialSupport "social_support" NUMBER,
        /// In months, as [`now`](super::shorthand::now) counts.
        NextElection "next_election" NUMBER,
        Campaigning "is_campaigning" BOOLEAN,
        /// Who is in arms against it, and the country that they want to found, if any.
        Rebels "rebels" one(REBEL),
        RebelNation "rebel_nation" one(NATION),
        DemandsMet "demands_met" BOOLEAN,
        /// Its provinces that another controls, and how many of them rebels do.
        Occupied "occupied" many(PROVINCE),
        OccupiedCount "occupied_count" NUMBER,
        Revolts "num_of_revolts" NUMBER,
        Offensives "offensives" many(WAR),
        Defensives "defensives" many(WAR),
        /// An effect has had it call its allies into its wars.
        CallsAllies "calls_allies" BOOLEAN,
        ChosenGoal "chosen_goal" one(GOAL),
        /// Whom a goal frees, or gives land to.
        Beneficiary "beneficiary" one(NATION),
        /// The last casus belli that an effect gave it.
        ClaimTarget "claim_target" one(NATION),
        ClaimGoal "claim_goal" one(GOAL),
        /// Whom it is trying to bring into its sphere.
        Courted "courted" one(NATION),
        /// The influence of its sphere's owner.
        OwnerInfluence "owner_influence" NUMBER,
        /// The other power that has most influence on it, and how much that is.
        Suitor "suitor" one(NATION),
        SuitorInfluence "suitor_influence" NUMBER,
        /// Drawn anew each month, where `ai_will_do` is a chance.
        DecisionRoll "decision_roll" NUMBER,
    }
    PROVINCE {
        Owned "exists" BOOLEAN,
        Owner "owner" one(NATION).listed(),
        Controller "controller" one(NATION),
        /// Its owner, if another controls it.
        OccupiedFrom "occupied from" one(NATION),
        ControlDays "control_days" NUMBER,
        Area "area" one(AREA),
        LocalMilitancyDrift "militancy_drift" NUMBER,
        LocalConsciousnessDrift "consciousness_drift" NUMBER,
        CoreOf "core_of" many(NATION).listed(),
        Region "region" TEXT.listed(),
        /// Each of these two holds the province itself too.
        RegionMates "region_provinces" many(PROVINCE),
        StateMates "state_provinces" many(PROVINCE),
        /// Its owner, if it is the capital of its state.
        StateOf "state of" one(NATION),
        Continent "continent" TEXT.listed(),
        Goods "trade_goods" TEXT.listed(),
        Terrain "terrain" TEXT.listed(),
        LifeRating "life_rating" NUMBER.listed(),
        Colonial "is_colonial" BOOLEAN.listed(),
        Slave "is_slave" BOOLEAN.listed(),
        Borders "borders" many(PROVINCE),
        Coastal "is_coastal" BOOLEAN.listed(),
        Overseas "is_overseas" BOOLEAN,
        Buildings "buildings" NAMES.listed(),
        /// Each factory counts once for each of its levels.
        FactoryLevels "factories" NUMBER,
        Pops "pops" many(POP),
        Cultures "cultures" many(CULTURE).listed(),
        Religions "religions" NAMES.listed(),
        PopTypes "pop_types" NAMES.listed(),
        MainCulture "main_culture" one(CULTURE).listed(),
        MainReligion "main_religion" TEXT.listed(),
        StateCulture "state culture" one(CULTURE),
        StateReligion "state religion" TEXT,
        /// The primary cultures of the countries whose core it is.
        CoreCultures "core cultures" many(CULTURE),
        Population "population" NUMBER.listed(),
        StateCapital "is_state_capital" BOOLEAN.listed(),
    }
    CULTURE {
        Group "group" TEXT.listed(),
        Union "union" one(NATION).listed(),
    }
    PARTY {
        PartyName "name" TEXT.listed(),
        PartyIdeology "ideology" TEXT.listed(),
        /// In months, as [`now`](super::shorthand::now) counts.
        PartyFrom "from" NUMBER.listed(),
        PartyUntil "until" NUMBER.listed(),
    }
    POP {
        Location "location" one(PROVINCE).listed(),
        PopCulture "culture" one(CULTURE).listed(),
        PopReligion "religion" TEXT.listed(),
        PopType "type" TEXT.listed(),
        Strata "strata" TEXT.listed(),
        PopSize "size" NUMBER.listed(),
        /// An effect has given it another type.
        Retrained "is retrained" BOOLEAN,
    }
    WAR {
        Attacker "attacker" one(NATION),
        Defender "defender" one(NATION),
        /// Each side holds its leader too.
        Attackers "attackers" many(NATION),
        Defenders "defenders" many(NATION),
        AttackerGoal "attacker_goal" one(GOAL),
        DefenderGoal "defender_goal" one(GOAL),
        /// A province of the state that each side asks for, if it has said.
        Prize "prize" one(PROVINCE),
        DefenderPrize "defender_prize" one(PROVINCE),
        ThirdParty "third_party" one(NATION),
        /// How far the attackers are ahead.
        WarScore "score" NUMBER,
        WarMonths "months" NUMBER,
        /// How much better the attackers fight than their numbers say, as a logarithm.
        Fortune "fortune" NUMBER,
        Victor "victor" one(NATION),
    }
    GOAL {
        Annexes "annexes" BOOLEAN,
        TakesState "takes_state" BOOLEAN,
        Transfers "transfers" BOOLEAN,
        MakesPuppet "makes_puppet" BOOLEAN,
        FreesPuppet "frees_puppet" BOOLEAN,
        AddsToSphere "adds_to_sphere" BOOLEAN,
        ClearsUnionSphere "clears_union_sphere" BOOLEAN,
        Humiliates "humiliates" BOOLEAN,
        Disarms "disarms" BOOLEAN,
        RemovesCores "removes_cores" BOOLEAN,
        InstallsGovernment "installs_government" BOOLEAN,
        TakesAllStates "takes_all_states" BOOLEAN,
        NeedsThirdParty "needs_third_party" BOOLEAN,
        EndsGreatWars "ends_great_wars" BOOLEAN,
        SuitsACrisis "suits_a_crisis" BOOLEAN,
        /// It needs no justifying.
        IsReady "is_ready" BOOLEAN,
        GoalInfamy "infamy" NUMBER,
    }
    REBEL {
        SeeksIndependence "seeks_independence" BOOLEAN,
        RebelIdeology "creed" one(IDEOLOGY),
        RebelAppeal "appeal" NUMBER,
    }
    REFORM {
        /// Such as `political_reforms`.
        Family "family" TEXT,
        ReformCost "cost" NUMBER,
        ReformProgress "progress" NUMBER,
    }
    TECHNOLOGY {
        TechnologyCost "cost" NUMBER,
        TechnologyAppeal "appeal" NUMBER,
    }
    IDEOLOGY {
        IdeologyName "name" TEXT,
        /// Those that allow it to rule.
        Governments "governments" NAMES,
        IdeologyAppeal "appeal" NUMBER,
        /// Its share of the upper house that was last counted.
        IdeologySeats "seats" NUMBER,
    }
    AREA {
        AreaProvinces "provinces" many(PROVINCE),
        /// The rest describe its empty land, as last surveyed.
        AreaLifeRating "life_rating" NUMBER,
        AreaCoastal "is_coastal" BOOLEAN,
        AreaNeighbours "neighbours" many(NATION),
        AreaClaimants "claimants" many(NATION),
    }
    WORLD {
        Tags "all_tags" many(NATION),
        GreatPowers "all_great_powers" many(NATION),
        GreatWars "great_wars_enabled" BOOLEAN.listed(),
        WorldWars "world_wars_enabled" BOOLEAN.listed(),
        Started "has_started" BOOLEAN,
        Growth "population_growth" NUMBER,
        FirstYear "first_year" NUMBER,
        GreatNations "great_nations_count" NUMBER,
        ColonialRank "colonial_rank" NUMBER,
        InfamyLimit "badboy_limit" NUMBER,
        RebelTag "rebel_tag" one(NATION),
        ElectedGovernments "elected_governments" NAMES,
        /// How long an election that an effect calls takes.
        CampaignMonths "campaign_months" NUMBER,
        OngoingWars "ongoing_wars" many(WAR),
        IdleWars "idle wars" many(WAR),
        EmptyProvinces "empty provinces" many(PROVINCE),
        CrisisState "crisis_state" one(PROVINCE),
        CrisisClaimant "crisis_claimant" one(NATION),
        CrisisBacker "crisis_backer" one(NATION),
        CrisisDefender "crisis_defender" one(NATION),
        CrisisTemperature "crisis_temperature" NUMBER,
        /// Where the stand-ins and their procedures leave their answers.
        Ranked "ranked_nations" many(NATION),
        OpenGoals "open_goals" many(GOAL),
        OpenStates "open_states" many(PROVINCE),
        OpenReforms "open_reforms" many(REFORM),
        OpenTechnologies "open_technologies" many(TECHNOLOGY),
        EmptyAreas "empty_areas" many(AREA),
        Homeland "homeland" one(NATION),
        /// The countries whose land or capital has changed since [`upkeep`](super::upkeep) last ran.
        Redrawn "redrawn countries" many(NATION),
        /// The capital of each state that has gained or lost land since then.
        ResizedStates "resized states" many(PROVINCE),
        /// The provinces whose cores have changed since then.
        Reclaimed "reclaimed provinces" many(PROVINCE),
        /// The countries that have changed tag, and whose old tag has not been seen in use since.
        Renamed "renamed countries" many(NATION),

        /// All effects share the locals from here on. None holds its value past one key, or into a routine.
        Actor "actor" one(NATION).local(),
        Partner "partner" one(NATION).local(),
        Chosen "chosen" one(CULTURE).local(),
        Word "word" TEXT.local(),
        Amount "amount" NUMBER.local(),
    }
}

/// The links whose other side the engine keeps.
const INVERSES: [[Field; 2]; 16] = {
    use Field::*;
    [
        [Owner, Provinces],
        [CoreOf, Cores],
        [StateOf, States],
        [Location, Pops],
        [Overlord, Subjects],
        [SphereOwner, Sphere],
        [OccupiedFrom, Occupied],
        [Area, AreaProvinces],
        [Attackers, Offensives],
        [Defenders, Defensives],
        [Allies; 2],
        [Enemies; 2],
        [Neighbours; 2],
        [Borders; 2],
        [RegionMates; 2],
        [StateMates; 2],
    ]
};

/// Compounding effects cannot carry a number past this, so it stays finite.
const LARGEST: f64 = 1e15;

impl Field {
    pub fn id(self) -> VariableId {
        VariableId(self as u32)
    }

    pub fn kind(self) -> KindId {
        FIELDS[self as usize].1
    }

    pub fn is_local(self) -> bool {
        FIELDS[self as usize].3.is_local
    }

    pub fn all() -> impl Iterator<Item = Self> {
        FIELDS.iter().map(|row| row.0)
    }

    /// The least and the most that it can be.
    pub fn bounds(self) -> (f64, f64) {
        match self {
            Self::Plurality | Self::Exhaustion => (0.0, 100.0),
            Self::Militancy | Self::Consciousness => (0.0, 10.0),
            Self::LifeRating => (0.0, 255.0),
            Self::Literacy | Self::Progress | Self::PoliticalWant | Self::SocialWant => (0.0, 1.0),
            Self::Hardship => (0.001, 1000.0),
            Self::WarScore => (-100.0, 100.0),
            Self::Infamy | Self::Prestige | Self::Industry => (0.0, LARGEST),
            Self::Money | Self::Growth | Self::ResearchPoints | Self::ResearchYears => (-LARGEST, LARGEST),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    fn inverse(self) -> Option<Self> {
        INVERSES.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]).find(|pair| pair.0 == self).map(|pair| pair.1)
    }
}

/// In the order of their ids.
pub fn variables() -> impl Iterator<Item = Variable> {
    FIELDS.iter().map(|&(field, kind, name, shape)| {
        let (min, max) = field.bounds();
        Variable { min, max, inverse: field.inverse().map(Field::id), ..shape.variable(name, kind) }
    })
}

pub fn names<'a>(kind: KindId) -> impl Iterator<Item = &'a str> {
    FIELDS.iter().filter(move |field| field.1 == kind).map(|field| field.2)
}
