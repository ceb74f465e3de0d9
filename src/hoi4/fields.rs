//! The kinds of entity, and the variables that every mod has. One whose name holds a space is internal.

use super::assumptions::AssumptionId::{self, *};
use crate::model::{Expr, ExprKind, KindId, Symbol, Type, Value, Variable, VariableId};
use crate::paradox::shorthand::{IntoExpr, entry};

pub const WORLD: KindId = KindId::WORLD;
pub const NATION: KindId = KindId::NATION;
pub const STATE: KindId = KindId(2);
pub const CHARACTER: KindId = KindId(3);
pub const IDEOLOGY: KindId = KindId(4);

/// A day that never comes.
pub const NEVER: f64 = 1e9;

#[derive(Clone, Copy)]
pub enum Shape {
    Truth(bool),
    /// Its default and its bounds.
    Number(f64, f64, f64),
    Text,
    One(KindId),
    Many(KindId),
    List,
    Per(KindId, &'static Shape),
    Local(&'static Shape),
}

use Shape::*;

pub const NO: Shape = Truth(false);
pub const NUMBER: Shape = Number(0.0, f64::NEG_INFINITY, f64::INFINITY);
pub const COUNT: Shape = Number(0.0, 0.0, f64::INFINITY);
const DUE: Shape = Number(NEVER, f64::NEG_INFINITY, f64::INFINITY);
const SHARE: Shape = Number(0.0, 0.0, 1.0);

impl Shape {
    pub fn variable(self, name: &str, kind: KindId) -> Variable {
        let plain = |of_type: Type, default: Value| Variable {
            is_internal: name.contains(' '),
            ..Variable::unbounded(name, kind, of_type, default)
        };
        let nobody = Value::Scalar(Symbol::NOBODY.value());
        match self {
            Truth(default) => plain(Type::Boolean, Value::Scalar(default.into())),
            Number(default, min, max) => Variable { min, max, ..plain(Type::Number, Value::Scalar(default)) },
            Text => plain(Type::String, nobody),
            One(to) => Variable { refers_to: Some(to), ..plain(Type::String, nobody) },
            Many(to) => Variable { refers_to: Some(to), ..plain(Type::Set, Value::Set(Vec::new())) },
            List => Variable { is_internal: true, ..plain(Type::List, Value::List { items: Vec::new() }) },
            Per(keys, each) => Variable { per: Some(keys), ..each.variable(name, kind) },
            Local(shape) => Variable { is_internal: true, is_local: true, ..shape.variable(name, WORLD) },
        }
    }
}

macro_rules! fields {
    ($($(#[$doc:meta])* $field:ident $kind:ident $name:literal $shape:expr $(, $moved_by:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Field { $($(#[$doc])* $field),* }

        /// With the stand-in for each that the game moves by itself.
        const FIELDS: &[(Field, KindId, &str, Shape, &[AssumptionId])] =
            &[$((Field::$field, $kind, $name, $shape, &[$($moved_by)?])),*];
    };
}

fields! {
    Exists NATION "exists" NO, Countries;
    Ai NATION "ai" Truth(true);
    OriginalTag NATION "original_tag" One(NATION);
    /// Those that have it for their original tag, itself among them.
    Kin NATION "same original tag" Many(NATION);
    IsDynamic NATION "is_dynamic" NO;
    CosmeticTag NATION "cosmetic_tag" Text;
    Government NATION "government" One(IDEOLOGY), Politics;
    Popularity NATION "popularity" Per(IDEOLOGY, &SHARE), Politics;
    /// A character, or the name of a leader who is none.
    PartyLeader NATION "leader" Per(IDEOLOGY, &Text), Politics;
    /// The subtype of each party's leader.
    PartySubtype NATION "leader subtype" Per(IDEOLOGY, &Text), Politics;
    HoldsElections NATION "elections" NO;
    ElectionMonths NATION "election_months" Number(48.0, 1.0, f64::INFINITY);
    LastElection NATION "last election" NUMBER;
    NextElection NATION "next election" DUE;
    Stability NATION "stability" Number(0.5, 0.0, 1.0), Mood;
    WarSupport NATION "war_support" Number(0.5, 0.0, 1.0), Mood;
    IdeaStability NATION "stability of ideas" NUMBER, Mood;
    IdeaWarSupport NATION "war support of ideas" NUMBER, Mood;
    PoliticalPower NATION "political_power" Number(0.0, -500.0, 2000.0), Power;
    IsMajor NATION "is_major" NO, Economy;
    AlwaysMajor NATION "always_major" NO;
    Factories NATION "factories" COUNT, Economy;
    OffsiteFactories NATION "offsite_factories" COUNT, Economy;
    Capital NATION "capital" One(STATE), Land;
    /// The capital that it returns to once it owns it.
    Seat NATION "rightful capital" One(STATE), Land;
    States NATION "states" Many(STATE), Land;
    Controlled NATION "controlled_states" Many(STATE), Land;
    Cores NATION "cores" Many(STATE), Land;
    Claims NATION "claims" Many(STATE), Land;
    Neighbours NATION "neighbours" Many(NATION), Map;
    Overlord NATION "overlord" One(NATION), Diplomacy;
    Subjects NATION "subjects" Many(NATION), Diplomacy;
    Autonomy NATION "autonomy" Text, Diplomacy;
    FactionLeader NATION "faction_leader" One(NATION), Diplomacy;
    /// A leader is a member of its own faction.
    FactionMembers NATION "faction_members" Many(NATION), Diplomacy;
    Guarantees NATION "guarantees" Many(NATION), Diplomacy;
    Guarantors NATION "guarantors" Many(NATION), Diplomacy;
    Pacts NATION "pacts" Many(NATION), Diplomacy;
    /// Those that may cross it.
    Guests NATION "gives_access_to" Many(NATION), Diplomacy;
    Embargoes NATION "embargoes" Many(NATION), Diplomacy;
    Opinions NATION "opinion" Per(NATION, &NUMBER), Opinion;
    Enemies NATION "enemies" Many(NATION), War;
    /// Those that it declared a war on which still goes on.
    Attacks NATION "attacks" Many(NATION), War;
    Attackers NATION "attackers" Many(NATION), War;
    /// Those that it annexes if it beats them.
    Conquests NATION "conquests" Many(NATION), War;
    CivilWars NATION "civil_wars" Many(NATION), War;
    /// The countries whose wars it fights, itself among them.
    Sides NATION "sides" Many(NATION), War;
    Backers NATION "backers" Many(NATION), War;
    WarGoals NATION "war_goals" Many(NATION), War;
    /// The day on which its war with each began.
    WarBegan NATION "war_began" Per(NATION, &NUMBER), War;
    /// A scenario's own verdict: after how many months of war it beats each.
    Beats NATION "beats" Per(NATION, &COUNT);
    Victor NATION "capitulated_to" One(NATION), War;
    CapitulatedOn NATION "capitulated_on" NUMBER, War;
    Characters NATION "characters" Many(CHARACTER), Politics;
    Focus NATION "focus" Text;
    LastFocus NATION "last focus" Text;
    FocusBegan NATION "focus began" NUMBER;
    FocusDue NATION "focus due" NUMBER;
    IdleSince NATION "idle since" NUMBER;
    Tree NATION "focus_tree" Text;
    BranchesAreStale NATION "branches are stale" Truth(true);
    /// When it next looks at the triggers of events.
    NextCheck NATION "next check" DUE;
    /// When it next looks at its decisions and its focus.
    NextPoll NATION "next poll" DUE;
    /// A table of the days on which its decisions, missions and ideas end.
    TimerKeys NATION "timer keys" List;
    TimerDays NATION "timer days" List;
    /// A dynamic tag that has been handed out.
    IsTaken NATION "is taken" NO;

    StateNumber STATE "state number" NUMBER;
    Owner STATE "owner" One(NATION), Land;
    Controller STATE "controller" One(NATION), Land;
    CoreOf STATE "core_of" Many(NATION), Land;
    ClaimedBy STATE "claimed_by" Many(NATION), Land;
    Borders STATE "bordering states" Many(STATE), Map;
    Region STATE "region" NUMBER;
    Continent STATE "continent" Text;
    IsCoastal STATE "is_coastal" NO;
    IsImpassable STATE "impassable" NO;
    IsDemilitarized STATE "is_demilitarized" NO, Land;
    Category STATE "category" Text;
    Population STATE "population" COUNT, Economy;
    CivilianFactories STATE "industrial_complex" COUNT, Economy;
    MilitaryFactories STATE "arms_factory" COUNT, Economy;
    Dockyards STATE "dockyard" COUNT, Economy;

    Nationality CHARACTER "country" One(NATION), Politics;
    /// For each party that the character can lead: with which subtype of its ideology.
    Leads CHARACTER "leads as" Per(IDEOLOGY, &Text);
    IsPolitician CHARACTER "is a politician" NO;
    IsGeneral CHARACTER "is a general" NO;
    IsMarshal CHARACTER "is a marshal" NO;
    IsAdmiral CHARACTER "is an admiral" NO;
    /// The slot that the character can fill as an advisor.
    Slot CHARACTER "advisor slot" Text;
    IsHired CHARACTER "is hired" NO, Advisors;

    /// In days since the year 0.
    Today WORLD "today" NUMBER;
    /// History has run.
    Started WORLD "has started" NO;
    BasePower WORLD "base_power" NUMBER;
    Threat WORLD "threat" Number(0.0, 0.0, 1.0), Tension;
    Tags WORLD "all tags" Many(NATION);
    StatesByNumber WORLD "states by number" List;
    /// The countries whose neighbours are out of date.
    Redrawn WORLD "redrawn countries" Many(NATION);
    /// Always 0. It is read in place of a number that only the game knows, so that no proof rests on that.
    Computed WORLD "computed by the game" NUMBER, Economy;
    /// Likewise for a value that a skipped effect would have given.
    Unread WORLD "not read" NUMBER, Skipped;
    /// Likewise for whomever an effect that is not played is about.
    Anyone WORLD "any entity" Text;

    From WORLD "FROM" Local(&Text);
    FromFrom WORLD "FROM.FROM" Local(&Text);
    ThirdFrom WORLD "FROM.FROM.FROM" Local(&Text);
    FourthFrom WORLD "FROM.FROM.FROM.FROM" Local(&Text);
    /// The state or the character that an event is about.
    Subject WORLD "THIS" Local(&Text);
    /// The day on which a timer was set to end. If it has been set anew since, that is another.
    Ticket WORLD "ticket" Local(&NUMBER);
    /// These hold a value only while one key is at work.
    Operand WORLD "operand" Local(&NUMBER);
    SecondOperand WORLD "second operand" Local(&NUMBER);
    /// The focus that a strategy plan takes next.
    Planned WORLD "planned focus" Local(&Text);
    Key WORLD "key" Local(&NUMBER);
    Index WORLD "index" Local(&NUMBER);
    Counter WORLD "counter" Local(&NUMBER);
    Us WORLD "us" Local(&Text);
    Them WORLD "them" Local(&Text);
}

pub const SENDERS: [Field; 4] = [Field::From, Field::FromFrom, Field::ThirdFrom, Field::FourthFrom];

/// Each link, and the one that leads back.
const INVERSES: [(Field, Field); 15] = {
    use Field::*;
    [
        (OriginalTag, Kin),
        (Owner, States),
        (Controller, Controlled),
        (CoreOf, Cores),
        (ClaimedBy, Claims),
        (Neighbours, Neighbours),
        (Overlord, Subjects),
        (FactionLeader, FactionMembers),
        (Guarantees, Guarantors),
        (Pacts, Pacts),
        (Enemies, Enemies),
        (Attacks, Attackers),
        (CivilWars, CivilWars),
        (Sides, Backers),
        (Nationality, Characters),
    ]
};

impl Field {
    pub fn id(self) -> VariableId {
        VariableId(self as u32)
    }

    /// Its value for one entity, if it has one for each.
    pub fn element(self, key: impl IntoExpr) -> Expr {
        entry(self.id(), key)
    }

    /// The first variables of a world.
    pub fn variables() -> Vec<Variable> {
        let mut variables: Vec<Variable> = FIELDS.iter().map(|it| it.3.variable(it.2, it.1)).collect();
        for (link, back) in INVERSES {
            variables[link as usize].inverse = Some(back.id());
            variables[back as usize].inverse = Some(link.id());
        }
        variables
    }

    /// Those of which no proof may assume anything, though they stand in for nothing.
    pub fn bookkeeping() -> impl Iterator<Item = Self> {
        use Field::*;
        let locals = FIELDS.iter().filter(|it| matches!(it.3, Local(_))).map(|it| it.0);
        locals.chain([
            Anyone,
            Started,
            NextCheck,
            NextPoll,
            Focus,
            LastFocus,
            FocusBegan,
            FocusDue,
            IdleSince,
            Tree,
            BranchesAreStale,
            NextElection,
        ])
    }

    /// Whether a variable that every mod has goes by this name.
    pub fn has_the_name(name: &str) -> bool {
        FIELDS.iter().any(|it| it.1 == WORLD && it.2 == name)
    }

    pub fn moved_by_the_game() -> impl Iterator<Item = (Self, AssumptionId)> {
        FIELDS.iter().filter_map(|it| Some((it.0, *it.4.first()?)))
    }
}

impl IntoExpr for Field {
    fn expr(self) -> Expr {
        ExprKind::Variable(self.id()).expr()
    }
}
