//! What each condition asks.

use super::ArgType::*;
use super::ScopeType::{Anywhere, Country, Pop, Province, State};
use super::*;
use crate::model::Aggregate;
use crate::victoria2::assumptions::AssumptionId as On;
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{CULTURE, PARTY};
use crate::victoria2::shorthand::*;

pub enum ConditionMeaning {
    /// The field is true.
    Is(Field),
    AtLeast(Field),
    Equals(Field),
    /// The set holds the value.
    Holds(Field),
    /// The value is a country, and this field of it names the one in scope.
    IsTheirs(Field),
    /// Compares with a setting that has this default. Unless the value is a number, zero means no.
    Fixed(f64),
    /// A share that is met. Its setting, with this default, is raised to the power of the country's hardship.
    Need(f64),
    /// Its setting, with this default, is multiplied by the country's hardship.
    Want(f64),
    Asks(fn(Args) -> Expr),
    /// Compares with a number that the stand-ins move; or with its setting, if that is not 0.
    SetOrCounts(fn() -> Expr),
    /// Holds everywhere if its setting is true, which by default it is not.
    SetOrAsks(fn(Args) -> Expr),
}

use ConditionMeaning::*;

pub static CONDITIONS: Lazy<ConditionMeaning> = Lazy::new(|| RowIndex::new(ROWS));

const A_CONTINENT: &[ArgType] = &[TheirContinent, Name(Class::Continent)];
const A_GROUP: &[ArgType] = &[TheirGroup, Name(Class::CultureGroup)];

fn union_of(culture: impl IntoExpr) -> Expr {
    Union.at(CULTURE, culture)
}

fn owner_of_location() -> Expr {
    Owner.in_province(Location)
}

/// The share of the cores of the country in scope that it does not own.
fn lost_cores() -> Expr {
    Cores.count().minus(Provinces.sum(CoreOf.has(Owner))).over(Cores.count().raised_to(1.0))
}

fn people_of_type(pop_type: Expr) -> Expr {
    Pops.sum(either(PopType.equals(pop_type), PopSize, 0.0))
}

fn has_most_seats(a: Args) -> Expr {
    all_of(a.env.vars.seats.values().map(|seat| (&a.x).at_least(seat.1)))
}

fn could_release(tag: &Expr) -> Expr {
    let is_waiting = Releasable.and(not(Exists)).of(tag);
    all_of([is_waiting, not(AtWar), not(CoreOf.has(tag).in_province(Capital)), Provinces.any(CoreOf.has(tag))])
}

fn could_release_any(a: Args) -> Expr {
    // The first half is implied by the second, and far quicker to refute.
    Provinces.any(CoreOf.any(not(Exists))).and(any_of(a.env.tags.iter().map(|tag| could_release(&tag.expr()))))
}

/// Whether either of two countries is the union of the other's culture, or they are one union.
fn shares_a_union(a: Args) -> Expr {
    any_of([
        union_of(PrimaryCulture.of(&a.x)).equals(ID),
        union_of(PrimaryCulture).equals(&a.x),
        IsUnion.and(ID.equals(a.x)),
    ])
}

fn group_of(culture: impl IntoExpr) -> Expr {
    Group.at(CULTURE, culture)
}

fn home_continent() -> Expr {
    Continent.in_province(Capital)
}

/// Whether a culture is a country's primary one or is accepted there.
fn is_primary_or_accepted(culture: impl IntoExpr + Copy, country: &Expr) -> Expr {
    PrimaryCulture.of(country).equals(culture).or(Accepted.of(country).has(culture))
}

fn in_state_capital(condition: Expr) -> Expr {
    StateMates.any(StateCapital.and(condition))
}

fn state_culture(a: &Args) -> Field {
    a.env.require(StateCulture)
}

/// A factory belongs to its whole state.
fn has_building(a: Args) -> Expr {
    let is_local = a.env.vars.buildings.iter().any(|it| a.x.as_constant() == Some(it.value()));
    if is_local { Buildings.has(a.x) } else { StateMates.any(Buildings.has(a.x)) }
}

fn state_produces(a: Args) -> Expr {
    let makers = a.env.factories.iter().filter(|(_, good)| a.x.as_constant() == Some(good.value()));
    StateMates.any(any_of(makers.map(|&(factory, _)| Buildings.has(factory)).chain([Goods.equals(&a.x)])))
}

/// Asks for the year and the month only if they can matter, as a trigger is looked at again whenever they change.
fn is_running(until: Expr) -> Expr {
    let is_running_this_year = (&until).above(YEAR.times(12.0).plus(12.0)).or((&until).above(now()));
    all_of([(&until).above(0.0), until.above(YEAR.times(12.0)), is_running_this_year])
}

fn influence(a: Args) -> Expr {
    let of_a_suitor = either(Suitor.of(&a.x).equals(ID), SuitorInfluence.of(&a.x), 0.0);
    either(SphereOwner.of(&a.x).equals(ID), OwnerInfluence.of(&a.x), of_a_suitor).at_least(a.n)
}

fn is_in_crisis(_: Args) -> Expr {
    let sides = [CrisisBacker.expr(), CrisisDefender.expr(), Owner.in_province(CrisisState)];
    CrisisState.names_someone().and(any_of(sides.map(|side| side.equals(ID))))
}

fn is_flashpoint(_: Args) -> Expr {
    StateMates.has(CrisisState)
}

#[rustfmt::skip]
static ROWS: &[KeyRow<ConditionMeaning>] = &[
    row("always", Anywhere, TRUTH, Asks(|_| true.expr())),
    row("year", Anywhere, NUMBER, Asks(|a| YEAR.at_least(a.x))),
    row("month", Anywhere, NUMBER, Asks(|a| MONTH.at_least(a.x.plus(a.env.assumptions.reads("month_base", "0"))))),
    row("has_global_flag", Anywhere, &[Marked(NameKind::GlobalFlag)], Asks(|a| a.x)),
    row("is_ideology_enabled", Anywhere, &[Switch("ideology")], Asks(|a| a.x)),
    row("is_canal_enabled", Anywhere, &[Switch("canal")], Asks(|a| a.x)),
    row("great_wars_enabled", Anywhere, TRUTH, Is(GreatWars)),
    row("world_wars_enabled", Anywhere, TRUTH, Is(WorldWars)),
    row("exists", Anywhere, COUNTRY, Asks(|a| Exists.of(a.x))),

    // A country's own state.
    row("exists", Country, TRUTH, Is(Exists)),
    row("tag", Country, COUNTRY, Asks(|a| ID.equals(a.x))),
    row("ai is_ai", Country, TRUTH, Is(Ai)),
    row("has_country_flag has_news_flag", Country, &[Marked(NameKind::CountryFlag)], Asks(|a| a.x)),
    row("has_country_modifier", Country, &[Marked(NameKind::Modifier)], Asks(|a| a.x)),
    row("check_variable", Country, WHICH_AND_VALUE, Asks(|a| a.x.at_least(a.n))),
    row("government", Country, &[Theirs(Government), Name(Class::Government)], Equals(Government)),
    row("nationalvalue", Country, &[Name(Class::NationalValue)], Equals(NationalValue)),
    row("tech_school", Country, &[Name(Class::Other)], Equals(TechSchool)),
    row("civilized", Country, TRUTH, Is(Civilized)),
    row("prestige", Country, &[Number, Theirs(Prestige)], AtLeast(Prestige)),
    row("money treasury", Country, NUMBER, AtLeast(Money)),
    row("badboy", Country, NUMBER, Asks(|a| Infamy.at_least(a.x.times(a.env.infamy_limit)))),
    row("<technology> <invention>", Country, TRUTH, Asks(|a| a.key)),
    row("invention", Country, &[Known(Class::Invention), Known(Class::Technology)], Asks(|a| a.x)).on(On::Inventions),
    row("<reform>", Country, &[Name(Class::IssueOption)], Asks(|a| a.key.equals(a.x))),
    row("is_next_reform", Country, &[NextReformStage], Asks(|a| a.key.equals(a.x))),
    row("is_slave", Country, TRUTH, Asks(|a| a.env.allows_slavery.clone().unwrap_or(Provinces.any(Slave)))),
    row("primary_culture", Country, A_CULTURE, Equals(PrimaryCulture)),
    row("is_primary_culture", Country, A_CULTURE, Equals(PrimaryCulture)),
    row("accepted_culture has_accepted_culture is_accepted_culture", Country, A_CULTURE, Holds(Accepted)),
    row("culture is_culture", Country, A_CULTURE, Asks(|a| is_primary_or_accepted(&a.x, &ID.expr()))),
    row("religion", Country, A_RELIGION, Equals(Religion)),
    row("is_culture_group culture_group", Country, A_GROUP, Asks(|a| group_of(PrimaryCulture).equals(a.x))),
    row("is_cultural_union", Country, TRUTH, Is(IsUnion)),
    row("is_cultural_union", Country, COUNTRY, Asks(shares_a_union)),
    row("this_culture_union", Country, &[UnionGroup], Asks(|a| group_of(PrimaryCulture).equals(a.x))),
    row("this_culture_union", Country, COUNTRY, Asks(|a| union_of(PrimaryCulture).equals(a.x))),
    row("culture_has_union_tag", Country, TRUTH, Asks(|_| union_of(PrimaryCulture).names_someone())),

    // Its land.
    row("owns", Country, LAND, Asks(|a| Owner.in_province(a.x).equals(ID))),
    row("owns", Country, &[Name(Class::Region)], Asks(|a| Provinces.sum(a.x).at_least(a.n.raised_to(1.0)))),
    row("is_core", Country, LAND, Holds(Cores)),
    row("capital", Country, LAND, Equals(Capital)),
    row("continent", Country, A_CONTINENT, Asks(|a| home_continent().equals(a.x))),
    row("num_of_cities number_of_cities", Country, &[Number, Theirs(Size)], AtLeast(Size)),
    row("number_of_states", Country, NUMBER, Asks(|a| States.count().at_least(a.x))),
    row("colonial_nation", Country, TRUTH, Asks(|_| Provinces.any(Colonial))),
    row("is_releasable_vassal", Country, TRUTH, Is(Releasable)),
    row("is_releasable_vassal", Country, COUNTRY, Asks(|a| Releasable.of(a.x))),
    row("is_possible_vassal", Country, COUNTRY, Asks(|a| could_release(&a.x))).on(On::War),
    row("can_create_vassals", Country, TRUTH, Asks(could_release_any)).on(On::War),
    row("lost_national", Country, NUMBER, Asks(|a| lost_cores().at_least(a.x))),
    row("has_unclaimed_cores", Country, TRUTH, Asks(|_| lost_cores().above(0.0))),
    row("have_core_in", Country, COUNTRY, Asks(|a| Cores.any(Owner.equals(a.x)))),
    row("neighbour neighbor", Country, COUNTRY, Holds(Neighbours)).on(On::Adjacency),
    row("num_of_ports", Country, NUMBER, AtLeast(HomePorts)).on(On::Adjacency),
    row("total_num_of_ports", Country, NUMBER, AtLeast(Ports)).on(On::Adjacency),

    // Its ties.
    row("relation", Country, WHO_AND_VALUE, Asks(|a| entry(a.env.vars.relation, a.x).at_least(a.n))),
    row("alliance_with", Country, COUNTRY, Holds(Allies)),
    row("num_of_allies", Country, NUMBER, Asks(|a| Allies.count().at_least(a.x))),
    row("military_access", Country, COUNTRY, Holds(Access)),
    row("vassal_of is_vassal_of", Country, COUNTRY, Equals(Overlord)),
    row("substate_of", Country, COUNTRY, Asks(|a| IsSubstate.and(Overlord.equals(a.x)))),
    row("is_our_vassal", Country, COUNTRY, IsTheirs(Overlord)),
    row("is_vassal is_subject", Country, TRUTH, Asks(|_| Overlord.names_someone())),
    row("is_independant", Country, TRUTH, Asks(|_| Overlord.equals(NOBODY))),
    row("is_substate", Country, TRUTH, Is(IsSubstate)),
    row("num_of_vassals", Country, NUMBER, Asks(|a| Subjects.count().at_least(a.x))),
    row("num_of_substates", Country, NUMBER, Asks(|a| Subjects.sum(IsSubstate).at_least(a.x))),
    row("num_of_vassals_no_substates", Country, NUMBER, Asks(|a| Subjects.sum(not(IsSubstate)).at_least(a.x))),
    row("in_sphere", Country, COUNTRY, Equals(SphereOwner)),
    row("is_sphere_leader_of", Country, COUNTRY, IsTheirs(SphereOwner)),
    row("part_of_sphere", Country, TRUTH, Asks(|_| SphereOwner.names_someone())),
    row("has_cultural_sphere", Country, TRUTH, Asks(|_| Sphere.any(group_of(PrimaryCulture).equals(group_of(PrimaryCulture.of(SphereOwner)))))),

    // Provinces and states.
    row("province_id", Province, LAND, Asks(|a| ID.equals(a.x))),
    row("owned_by", Province, COUNTRY, Equals(Owner)),
    row("is_core", Province, COUNTRY, Holds(CoreOf)),
    row("is_core", Province, &[Keyword("yes")], Asks(|_| CoreOf.has(Owner))),
    row("is_core", Province, &[Keyword("no")], Asks(|_| not(CoreOf.has(Owner)))),
    row("is_core", State, COUNTRY, Asks(|a| StateMates.fold(Aggregate::All, CoreOf.has(a.x)))),
    row("empty", Province, TRUTH, Asks(|_| not(Owned))),
    row("region", Province, &[Name(Class::Region)], Asks(|a| a.x)),
    row("state_id", Province, LAND, Holds(RegionMates)),
    row("continent", Province, A_CONTINENT, Equals(Continent)),
    row("continent", State, A_CONTINENT, Asks(|a| in_state_capital(Continent.equals(a.x)))),
    row("is_capital", Province, TRUTH, Asks(|_| Capital.of(Owner).equals(ID))),
    row("is_colonial", Province, TRUTH, Is(Colonial)),
    row("is_slave", Province, TRUTH, Is(Slave)),
    row("trade_goods", Province, &[Name(Class::Good)], Equals(Goods)),
    row("life_rating", Province, NUMBER, AtLeast(LifeRating)),
    row("life_rating", State, NUMBER, Asks(|a| in_state_capital(LifeRating.at_least(a.x)))),
    row("trade_goods_in_state", State, &[Name(Class::Good)], Asks(|a| StateMates.any(Goods.equals(a.x)))),
    row("has_province_modifier", Province, &[Marked(NameKind::Modifier)], Asks(|a| a.x)),
    row("has_province_flag", Province, &[Marked(NameKind::ProvinceFlag)], Asks(|a| a.x)),
    row("port is_coastal", Province, TRUTH, Is(Coastal)).on(On::Adjacency),
    row("is_overseas", Province, TRUTH, Is(Overseas)).on(On::Adjacency),
    row("is_overseas", State, TRUTH, Asks(|_| in_state_capital(Overseas.expr()))).on(On::Adjacency),
    row("has_empty_adjacent_province has_empty_adjacent_state", Province, TRUTH, Asks(|_| Borders.any(not(Owned)))).on(On::Adjacency),
    row("terrain", Province, &[Name(Class::Other)], Equals(Terrain)).on(On::Terrain),

    row("war is_mobilised", Country, TRUTH, Is(AtWar)).on(On::War),
    row("war_with", Country, COUNTRY, Holds(Enemies)).on(On::War),
    row("truce_with", Country, COUNTRY, Asks(|a| is_running(entry(a.env.vars.truce, a.x)))).on(On::War),
    row("casus_belli", Country, COUNTRY, Asks(|a| is_running(entry(a.env.vars.claim, a.x)))).on(On::War),
    row("war_exhaustion", Country, NUMBER, AtLeast(Exhaustion)).on(On::War),
    row("has_recently_lost_war recently_lost_war", Country, TRUTH, Asks(|a| a.env.vars.defeat.expr())).on(On::War),
    row("is_disarmed disarmed", Country, TRUTH, SetOrAsks(|a| a.env.vars.disarmed.expr())).on(On::War),
    row("blockade", Anywhere, NUMBER, Fixed(0.0)).on(On::War),
    row("is_blockaded", Anywhere, TRUTH, Fixed(0.0)).on(On::War),
    row("war_score", Anywhere, NUMBER, Fixed(0.0)).on(On::War),
    row("constructing_cb_type constructing_cb", Anywhere, ANYTHING, Fixed(0.0)).on(On::War),
    row("constructing_cb_discovered", Anywhere, TRUTH, Fixed(0.0)).on(On::War),
    row("constructing_cb_progress", Anywhere, NUMBER, Fixed(0.0)).on(On::War),

    row("is_greater_power", Country, TRUTH, Is(GreatPower)).on(On::Rank),
    row("is_secondary_power", Country, TRUTH, Is(SecondaryPower)).on(On::Rank),
    row("rank", Country, &[Number, Theirs(Rank)], Asks(|a| Rank.at_most(a.x))).on(On::Rank),
    row("military_score", Country, &[Number, Theirs(MilitaryScore)], AtLeast(MilitaryScore)).on(On::Rank),
    row("industrial_score industry_score", Country, &[Number, Theirs(IndustrialScore)], AtLeast(IndustrialScore)).on(On::Rank),

    row("ruling_party_ideology ideology", Country, &[Theirs(RulingIdeology), Name(Class::Ideology)], Equals(RulingIdeology)).on(On::Politics),
    row("ruling_party", Country, &[Name(Class::Party)], Asks(|a| PartyName.at(PARTY, RulingParty).equals(a.x))).on(On::Politics),
    row("<party_issue>", Country, &[Name(Class::IssueOption)], Asks(|a| a.key.equals(a.x))).on(On::Politics),
    row("<ideology>", Country, NUMBER, Asks(|a| a.key.at_least(a.x.over(100.0)))).on(On::Politics),
    row("upper_house", Country, IDEOLOGY_AND_VALUE, Asks(|a| a.x.at_least(a.n))).on(On::Politics),
    row("pop_majority_ideology", Country, &[Seats], Asks(has_most_seats)).on(On::Politics),
    row("plurality", Country, NUMBER, AtLeast(Plurality)).on(On::Politics),
    row("election", Country, TRUTH, Asks(|a| a.env.vars.election.expr())).on(On::Politics),
    row("revanchism", Country, NUMBER, Asks(|a| lost_cores().over(2.0).at_least(a.x))).on(On::Politics),
    row("political_reform_want", Country, NUMBER, Asks(|a| PoliticalWant.at_least(a.x.minus(0.05)))).on(On::Politics),
    row("social_reform_want", Country, NUMBER, AtLeast(SocialWant)).on(On::Politics),
    row("<issue_support>", Country, NUMBER, Want(5.0)).on(On::Politics),
    row("pop_majority_issue", Anywhere, ANYTHING, Fixed(0.0)).on(On::Politics),
    row("party_loyalty", Anywhere, &[Fields("value", &Number, "", Some(0.0))], Fixed(0.0)).on(On::Politics),
    row("has_national_focus", Anywhere, ANYTHING, Fixed(0.0)).on(On::Politics),
    row("agree_with_ruling_party", Anywhere, NUMBER, Fixed(0.5)).on(On::Politics),
    row("political_movement social_movement", Anywhere, TRUTH, Fixed(0.0)).on(On::Politics),
    row("political_movement_strength", Country, NUMBER, SetOrCounts(|| PoliticalWant.expr())).on(On::Politics),
    row("social_movement_strength", Country, NUMBER, SetOrCounts(|| SocialWant.expr())).on(On::Politics),

    row("average_militancy militancy pop_militancy", Country, NUMBER, AtLeast(Militancy)).on(On::Unrest),
    row("poor_strata_militancy middle_strata_militancy rich_strata_militancy", Country, NUMBER, AtLeast(Militancy)).on(On::Unrest),
    row("average_consciousness consciousness", Country, NUMBER, AtLeast(Consciousness)).on(On::Unrest),
    row("literacy", Country, NUMBER, AtLeast(Literacy)).on(On::Literacy),
    row("civilization_progress", Country, NUMBER, AtLeast(Progress)).on(On::Westernisation),

    row("type pop_type has_pop_type", Pop, &[Name(Class::PopType)], Equals(PopType)).on(On::Pops),
    row("has_pop_type", Province, &[Name(Class::PopType)], Holds(PopTypes)).on(On::Pops),
    row("strata", Pop, &[Name(Class::Other)], Equals(Strata)).on(On::Pops),
    row("is_slave", Pop, TRUTH, Asks(|a| PopType.equals(a.env.vars.slaves))).on(On::Pops),
    row("culture is_culture", Pop, COUNTRY, Asks(|a| is_primary_or_accepted(PopCulture, &a.x))).on(On::Pops),
    row("culture is_culture has_pop_culture pop_majority_culture is_primary_culture", Pop, A_CULTURE, Equals(PopCulture)).on(On::Pops),
    row("culture is_culture pop_majority_culture is_primary_culture", Province, A_CULTURE, Equals(MainCulture)).on(On::Pops),
    row("culture is_culture pop_majority_culture is_primary_culture", State, A_CULTURE, Asks(|a| state_culture(&a).equals(a.x))).on(On::Pops),
    row("pop_majority_culture", Country, A_CULTURE, Asks(|a| a.env.require(LargestCulture).equals(a.x))).on(On::Pops),
    row("has_pop_culture", Province, A_CULTURE, Holds(Cultures)).on(On::Pops),
    row("religion has_pop_religion pop_majority_religion", Pop, A_RELIGION, Equals(PopReligion)).on(On::Pops),
    row("pop_majority_religion", Province, A_RELIGION, Equals(MainReligion)).on(On::Pops),
    row("pop_majority_religion", State, A_RELIGION, Asks(|a| a.env.require(StateReligion).equals(a.x))).on(On::Pops),
    row("pop_majority_religion", Country, A_RELIGION, Asks(|a| a.env.require(LargestReligion).equals(a.x))).on(On::Pops),
    row("has_pop_religion", Province, A_RELIGION, Holds(Religions)).on(On::Pops),
    row("is_culture_group culture_group", Pop, A_GROUP, Asks(|a| group_of(PopCulture).equals(a.x))).on(On::Pops),
    row("is_culture_group culture_group", Province, A_GROUP, Asks(|a| group_of(MainCulture).equals(a.x))).on(On::Pops),
    row("is_culture_group culture_group", State, A_GROUP, Asks(|a| group_of(state_culture(&a)).equals(a.x))).on(On::Pops),
    row("culture_has_union_tag", Pop, TRUTH, Asks(|_| union_of(PopCulture).names_someone())).on(On::Pops),
    row("is_cultural_union", Pop, COUNTRY, Asks(|a| union_of(PopCulture).equals(a.x))).on(On::Pops),
    row("is_primary_culture", Pop, TRUTH, Asks(|_| PrimaryCulture.of(owner_of_location()).equals(PopCulture))).on(On::Pops),
    row("is_primary_culture", Province, TRUTH, Asks(|_| PrimaryCulture.of(Owner).equals(MainCulture))).on(On::Pops),
    row("is_primary_culture", State, TRUTH, Asks(|a| PrimaryCulture.of(Owner).equals(state_culture(&a)))).on(On::Pops),
    row("is_accepted_culture", Pop, TRUTH, Asks(|_| Accepted.of(owner_of_location()).has(PopCulture))).on(On::Pops),
    row("is_accepted_culture", Province, TRUTH, Asks(|_| Accepted.of(Owner).has(MainCulture))).on(On::Pops),
    row("is_accepted_culture", State, TRUTH, Asks(|a| Accepted.of(Owner).has(state_culture(&a)))).on(On::Pops),
    row("is_accepted_culture", Pop, COUNTRY, Asks(|a| Accepted.of(a.x).has(PopCulture))).on(On::Pops),
    row("is_accepted_culture", Province, COUNTRY, Asks(|a| Accepted.of(a.x).has(MainCulture))).on(On::Pops),
    row("is_accepted_culture", State, COUNTRY, Asks(|a| Accepted.of(&a.x).has(state_culture(&a)))).on(On::Pops),
    row("is_state_religion", Pop, TRUTH, Asks(|_| Religion.of(owner_of_location()).equals(PopReligion))).on(On::Pops),
    row("is_state_religion", Province, TRUTH, Asks(|_| Religion.of(Owner).equals(MainReligion))).on(On::Pops),
    row("is_state_religion", State, TRUTH, Asks(|a| Religion.of(Owner).equals(a.env.require(StateReligion)))).on(On::Pops),
    row("has_culture_core", Pop, TRUTH, Asks(|a| a.env.require(CoreCultures).in_province(Location).has(PopCulture))).on(On::Pops),
    row("has_culture_core", Province, TRUTH, Asks(|a| a.env.require(CoreCultures).has(MainCulture))).on(On::Pops),
    row("has_national_minority", Province, TRUTH, Asks(|_| Pops.any(PrimaryCulture.of(owner_of_location()).differs(PopCulture)))).on(On::Pops),
    row("minorities", Province, TRUTH, Asks(|_| Pops.any(not(is_primary_or_accepted(PopCulture, &owner_of_location()))))).on(On::Pops),
    row("total_pops", Province, NUMBER, Asks(|a| Population.times(Growth).at_least(a.x))).on(On::Pops),
    row("total_pops", State, NUMBER, Asks(|a| StateMates.sum(Population).times(Growth).at_least(a.x))).on(On::Pops),
    row("total_pops", Country, NUMBER, Asks(|a| Inhabitants.times(Growth).at_least(a.x))).on(On::Pops),
    row("<pop_type>", Province, NUMBER, Asks(|a| people_of_type(a.key).over(Population).at_least(a.x))).on(On::Pops),
    row("<pop_type>", State, NUMBER, Asks(|a| StateMates.sum(people_of_type(a.key)).over(StateMates.sum(Population)).at_least(a.x))).on(On::Pops),
    row("<pop_type>", Country, NUMBER, Asks(|a| Provinces.sum(people_of_type(a.key)).over(Inhabitants).at_least(a.x))).on(On::Pops),
    row("is_state_capital", Province, TRUTH, Is(StateCapital)).on(On::Pops),
    row("has_recent_imigration has_recent_immigration", Anywhere, ANYTHING, Fixed(0.0)).on(On::Pops),

    row("controlled_by", Province, COUNTRY, Equals(Controller)).on(On::Occupation),
    row("controls", Country, LAND, Asks(|a| Controller.in_province(a.x).equals(ID))).on(On::Occupation),
    row("province_control_days", Province, NUMBER, SetOrCounts(|| ControlDays.expr())).on(On::Occupation),
    row("national_provinces_occupied", Country, NUMBER, SetOrCounts(|| OccupiedCount.over(Size.raised_to(1.0)))).on(On::Occupation),

    row("num_of_revolts", Country, NUMBER, SetOrCounts(|| Revolts.expr())).on(On::Revolts),
    row("revolt_percentage", Country, NUMBER, SetOrCounts(|| Revolts.over(Size.raised_to(1.0)))).on(On::Revolts),
    row("rebel_power_fraction", Anywhere, NUMBER, Fixed(0.0)).on(On::Revolts),
    row("controlled_by_rebels", Province, TRUTH, SetOrAsks(|a| a.env.rebels.map_or(false.expr(), |it| Controller.equals(it)))).on(On::Revolts),
    row("has_faction", Anywhere, ANYTHING, Fixed(0.0)).on(On::Revolts),
    row("nationalism", Anywhere, NUMBER, Fixed(0.0)).on(On::Revolts),
    row("suppression_points", Anywhere, NUMBER, Fixed(0.0)).on(On::Revolts),
    row("someone_can_form_union_tag", Anywhere, ANYTHING, Fixed(0.0)).on(On::Revolts),

    row("brigades_compare", Country, NUMBER, Asks(|a| Brigades.at_least(a.x.times(Brigades.of(a.key))))).on(On::Military),
    row("stronger_army_than", Country, &[Theirs(Brigades)], Asks(|a| Brigades.above(a.x))).on(On::Military),
    row("total_amount_of_divisions", Country, NUMBER, AtLeast(Brigades)).on(On::Military),
    row("total_amount_of_ships", Country, NUMBER, AtLeast(Ships)).on(On::Military),
    row("country_units_in_province country_units_in_state", Anywhere, ANYTHING, Fixed(0.0)).on(On::Military),
    row("units_in_province", Anywhere, &[Number, Anything], Fixed(0.0)).on(On::Military),
    row("has_leader", Anywhere, ANYTHING, Fixed(0.0)).on(On::Military),
    row("unit_in_battle unit_has_leader", Anywhere, TRUTH, Fixed(0.0)).on(On::Military),
    row("total_sunk_by_us", Anywhere, NUMBER, Fixed(0.0)).on(On::Military),
    row("total_of_ours_sunk", Anywhere, NUMBER, Fixed(0.0)).on(On::Military),
    row("total_offensives total_defensives total_sea_battles", Anywhere, NUMBER, Fixed(0.0)).on(On::Military),
    row("manpower", Anywhere, NUMBER, Fixed(0.0)).on(On::Military),
    row("mobilisation_size", Anywhere, NUMBER, Fixed(0.05)).on(On::Military),
    row("recruited_percentage", Anywhere, NUMBER, Fixed(0.5)).on(On::Military),

    row("has_building", Province, &[Name(Class::Other)], Asks(has_building)).on(On::Economy),
    row("produces", Province, &[Name(Class::Good)], Equals(Goods)).on(On::Economy),
    row("produces", State, &[Name(Class::Good)], Asks(state_produces)).on(On::Economy),
    row("can_build_factory", Country, TRUTH, Asks(|a| a.env.allows_factories.clone().unwrap_or(true.expr()))).on(On::Politics),
    row("unemployment unemployment_by_type pop_unemployment", Country, &[Number, Fields("value", &Number, "", Some(0.0))], Want(0.05)).on(On::Economy),
    row("poor_strata_life_needs life_needs", Country, NUMBER, Need(0.95)).on(On::Economy),
    row("poor_strata_everyday_needs everyday_needs", Country, NUMBER, Need(0.6)).on(On::Economy),
    row("poor_strata_luxury_needs luxury_needs", Country, NUMBER, Need(0.1)).on(On::Economy),
    row("middle_strata_life_needs", Country, NUMBER, Need(1.0)).on(On::Economy),
    row("middle_strata_everyday_needs", Country, NUMBER, Need(0.8)).on(On::Economy),
    row("middle_strata_luxury_needs", Country, NUMBER, Need(0.3)).on(On::Economy),
    row("rich_strata_life_needs", Country, NUMBER, Need(1.0)).on(On::Economy),
    row("rich_strata_everyday_needs", Country, NUMBER, Need(0.9)).on(On::Economy),
    row("rich_strata_luxury_needs", Country, NUMBER, Need(0.6)).on(On::Economy),
    row("<stockpile>", Anywhere, NUMBER, Fixed(100.0)).on(On::Economy),
    row("cash_reserves", Anywhere, NUMBER, Fixed(100.0)).on(On::Economy),
    row("money", Pop, NUMBER, Fixed(100.0)).on(On::Economy),
    row("administration_spending", Anywhere, NUMBER, Fixed(0.5)).on(On::Economy),
    row("education_spending", Anywhere, NUMBER, Fixed(0.5)).on(On::Economy),
    row("military_spending", Anywhere, NUMBER, Fixed(0.5)).on(On::Economy),
    row("social_spending", Anywhere, NUMBER, Fixed(0.5)).on(On::Economy),
    row("poor_tax middle_tax rich_tax low_tax", Anywhere, NUMBER, Fixed(50.0)).on(On::Economy),
    row("crime_fighting", Anywhere, NUMBER, Fixed(0.5)).on(On::Economy),
    row("corruption", Anywhere, NUMBER, Fixed(0.0)).on(On::Economy),
    row("work_available", Anywhere, ANYTHING, Fixed(1.0)).on(On::Economy),
    row("can_build_in_province can_build_factory_in_capital_state can_build_fort_in_capital can_build_railway_in_capital", Anywhere, ANYTHING, Fixed(1.0)).on(On::Economy),
    row("has_factories", State, TRUTH, SetOrAsks(|a| StateMates.any(Buildings.has(a.env.vars.factory)))).on(On::Economy),
    row("big_producer", Anywhere, ANYTHING, Fixed(0.0)).on(On::Economy),
    row("rich_tax_above_poor", Anywhere, TRUTH, Fixed(0.0)).on(On::Economy),
    row("crime_higher_than_education", Anywhere, TRUTH, Fixed(0.0)).on(On::Economy),
    row("has_crime", Anywhere, ANYTHING, Fixed(0.0)).on(On::Economy),
    row("in_default", Anywhere, &[Truth, Anything], Fixed(0.0)).on(On::Economy),
    row("can_nationalize", Anywhere, TRUTH, Fixed(0.0)).on(On::Economy),

    row("crisis_exist", Anywhere, TRUTH, SetOrAsks(|_| CrisisState.names_someone())).on(On::Crisis),
    row("involved_in_crisis", Country, TRUTH, SetOrAsks(is_in_crisis)).on(On::Crisis),
    row("is_liberation_crisis", Anywhere, TRUTH, SetOrAsks(|_| CrisisState.names_someone())).on(On::Crisis),
    row("is_claim_crisis is_colonial_crisis is_influence_crisis", Anywhere, TRUTH, Fixed(0.0)).on(On::Crisis),
    row("has_flashpoint", State, TRUTH, SetOrAsks(is_flashpoint)).on(On::Crisis),
    row("flashpoint_tension", Anywhere, NUMBER, Fixed(0.0)).on(On::Crisis),
    row("crisis_temperature", Anywhere, NUMBER, SetOrCounts(|| CrisisTemperature.expr())).on(On::Crisis),
    row("diplo_points", Anywhere, NUMBER, Fixed(0.0)).on(On::Influence),
    row("diplomatic_influence", Country, WHO_AND_VALUE, SetOrAsks(influence)).on(On::Influence),
];
