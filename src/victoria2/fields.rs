//! The kinds of entity in a Victoria 2 world, and the variables that every mod has.

use crate::model::{KindId, Type, Value, Variable, VariableId};

pub const WORLD: KindId = KindId::WORLD;
pub const NATION: KindId = KindId::NATION;
pub const PROVINCE: KindId = KindId(2);
pub const CULTURE: KindId = KindId(3);
pub const PARTY: KindId = KindId(4);
pub const POP: KindId = KindId(5);

/// Reports list a field only if its name has no space, which is also when a goal can spell it.
macro_rules! fields {
    ($($kind:ident { $($(#[$doc:meta])* $field:ident $name:literal $of_type:ident,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($($(#[$doc])* $field,)*)* }

        const FIELDS: &[(Field, KindId, &str, Type)] = &[$($((Field::$field, $kind, $name, Type::$of_type),)*)*];
    };
}

fields! {
    NATION {
        Exists "exists" Boolean,
        Ai "ai" Boolean,
        Provinces "provinces" Set,
        Size "province count" Number,
        Cores "core provinces" Set,
        /// One province of each state, which stands for it.
        States "state heads" Set,
        Capital "capital" String,
        /// Where the capital goes whenever the country owns that province.
        RightfulCapital "rightful capital" String,
        /// The tag that the country now goes by: its own, unless it has changed tag.
        Successor "present tag" String,
        PrimaryCulture "primary_culture" String,
        Accepted "accepted_cultures" Set,
        /// It is the union of some culture group.
        IsUnion "is a union" Boolean,
        Releasable "is releasable" Boolean,
        /// Of all its people. Like a state's, these two are kept up only if a script asks for them.
        LargestCulture "largest culture" String,
        LargestReligion "largest religion" String,
        Religion "religion" String,
        Government "government" String,
        NationalValue "nationalvalue" String,
        TechSchool "tech_school" String,
        Civilized "civilized" Boolean,
        Prestige "prestige" Number,
        Infamy "badboy" Number,
        Money "money" Number,
        /// Nothing reads these two, but they tell what a decision gains or costs.
        ResearchPoints "research points" Number,
        ResearchYears "years of research" Number,
        Plurality "plurality" Number,
        Literacy "literacy" Number,
        Militancy "militancy" Number,
        Overlord "overlord" String,
        IsSubstate "is_substate" Boolean,
        Subjects "subject countries" Set,
        SphereOwner "sphere_owner" String,
        Sphere "sphere members" Set,
        Allies "allies" Set,
        Access "military access" Set,
        Neighbours "neighbouring countries" Set,
        Ports "port count" Number,
        HomePorts "home port count" Number,
        AtWar "war" Boolean,
        Enemies "enemies" Set,
        Exhaustion "war_exhaustion" Number,
        Rank "rank" Number,
        GreatPower "is_greater_power" Boolean,
        SecondaryPower "is_secondary_power" Boolean,
        Score "total score" Number,
        MilitaryScore "military score" Number,
        IndustrialScore "industrial score" Number,
        RulingParty "ruling party" String,
        RulingIdeology "ruling_party_ideology" String,
        Parties "own parties" Set,
        /// It has been given the technologies of every year up to this one.
        TechYear "technology year" Number,
        /// Drawn anew each month, where `ai_will_do` is a chance.
        DecisionRoll "monthly whim" Number,
    }
    PROVINCE {
        Owned "is owned" Boolean,
        Owner "owner" String,
        Controller "controlled by" String,
        CoreOf "core_of" Set,
        Region "region" String,
        RegionMates "region provinces" Set,
        StateMates "state provinces" Set,
        Continent "continent" String,
        Goods "trade_goods" String,
        Terrain "terrain" String,
        LifeRating "life_rating" Number,
        Colonial "is_colonial" Boolean,
        Slave "is_slave" Boolean,
        Borders "bordering provinces" Set,
        Coastal "is_coastal" Boolean,
        Overseas "is overseas" Boolean,
        Buildings "buildings" Set,
        Pops "own pops" Set,
        /// Those that an effect has given another type.
        Retrained "retrained pops" Set,
        Cultures "cultures" Set,
        Religions "religions" Set,
        PopTypes "pop_types" Set,
        MainCulture "main_culture" String,
        MainReligion "main_religion" String,
        StateCulture "state culture" String,
        StateReligion "state religion" String,
        /// The primary cultures of the countries whose core it is.
        CoreCultures "core cultures" Set,
        Population "population" Number,
        StateCapital "is_state_capital" Boolean,
    }
    CULTURE {
        Group "group" String,
        Union "union" String,
    }
    PARTY {
        PartyName "name" String,
        PartyIdeology "ideology" String,
        /// In months, as [`now`](super::formula::now) counts.
        PartyFrom "from" Number,
        PartyUntil "until" Number,
    }
    POP {
        Location "location" String,
        PopCulture "culture" String,
        PopReligion "religion" String,
        PopType "type" String,
        Strata "strata" String,
        PopSize "size" Number,
    }
    WORLD {
        Tags "all tags" Set,
        GreatPowers "great powers" Set,
        GreatWars "great_wars_enabled" Boolean,
        WorldWars "world_wars_enabled" Boolean,
        Started "has started" Boolean,
        Growth "population growth" Number,
        Consciousness "assumed consciousness" Number,
        Progress "civilization progress" Number,
        ReformWant "reform want" Number,
        /// The countries whose borders have moved since the month opened.
        Redrawn "redrawn countries" Set,
        /// Those that have themselves gained or lost land since then.
        Resized "resized countries" Set,
        /// A province of each state that has.
        ResizedStates "resized states" Set,
        /// The provinces whose cores have changed since then.
        Reclaimed "reclaimed provinces" Set,
        /// The countries that have changed tag, and whose old tag has not been seen in use since.
        Renamed "renamed countries" Set,
        /// The argument of a routine. The fields that follow are what routines and rules work with.
        Other "scratch other" String,
        Me "scratch me" String,
        Peer "scratch peer" String,
        Land "scratch land" String,
        Giver "scratch giver" String,
        Taker "scratch taker" String,
        Heir "scratch heir" String,
        Old "scratch old" String,
        Gone "scratch gone" String,
        Hooked "scratch hooked" String,
        Total "scratch total" Number,
        Pick "scratch pick" Number,
        Count "scratch count" Number,
        Frontier "scratch frontier" Set,
        Found "scratch found" Set,
    }
}

impl Field {
    pub fn id(self) -> VariableId {
        VariableId(self as u32)
    }

    pub fn kind(self) -> KindId {
        FIELDS[self as usize].1
    }

    pub fn all() -> impl Iterator<Item = Self> {
        FIELDS.iter().map(|row| row.0)
    }
}

/// A variable that starts empty, false or at zero.
pub fn blank(name: &str, kind: KindId, of_type: Type) -> Variable {
    let default = if of_type == Type::Set { Value::Set(Vec::new()) } else { Value::Scalar(0.0) };
    Variable { is_internal: name.contains(' '), ..Variable::unbounded(name, kind, of_type, default) }
}

/// Compounding effects cannot carry a number past this, so it stays finite.
const LARGEST: f64 = 1e15;

/// In the order of their ids.
pub fn variables() -> impl Iterator<Item = Variable> {
    FIELDS.iter().map(|&(field, kind, name, of_type)| {
        let (min, max) = match field {
            Field::Plurality | Field::Exhaustion => (0.0, 100.0),
            Field::Militancy | Field::Consciousness => (0.0, 10.0),
            Field::LifeRating => (0.0, 255.0),
            Field::Literacy | Field::Progress => (0.0, 1.0),
            Field::Infamy | Field::Prestige => (0.0, LARGEST),
            Field::Money | Field::Growth | Field::ResearchPoints | Field::ResearchYears => (-LARGEST, LARGEST),
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        };
        Variable { min, max, ..blank(name, kind, of_type) }
    })
}
