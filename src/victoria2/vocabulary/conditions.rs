//! What each condition asks.

use super::Scope::{Anywhere, Country, Pop, Province, State};
use super::Takes::*;
use super::*;
use crate::model::Aggregate;
use crate::victoria2::assumptions::Topic as On;
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{CULTURE, PARTY};
use crate::victoria2::formula::*;

pub enum Test {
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
    Asks(fn(Given) -> Expr),
    /// Holds everywhere if its setting is true, which by default it is not.
    SetOrAsks(fn(Given) -> Expr),
}

use Test::*;

pub static CONDITIONS: Lazy<Test> = Lazy::new(|| Table::new(ROWS));

const A_CONTINENT: &[Takes] = &[TheirContinent, Name(Class::Continent)];
const A_GROUP: &[Takes] = &[TheirGroup, Name(Class::CultureGroup)];

fn union_of(culture: impl Formula) -> Expr {
    Union.at(CULTURE, culture)
}

fn landlord() -> Expr {
    Owner.in_province(Location)
}

/// The share of the cores of the country in scope that it does not own.
fn lost_cores() -> Expr {
    Cores.count().minus(Provinces.sum(CoreOf.has(Owner))).over(Cores.count().raised_to(1.0))
}

fn people_of_type(pop_type: Expr) -> Expr {
    Pops.sum(PopSize.times(PopType.equals(pop_type)))
}

fn has_most_seats(g: Given) -> Expr {
    all_of(g.kit.slots.seats.values().map(|seat| (&g.x).at_least(seat.1)))
}

fn could_release(tag: &Expr) -> Expr {
    let is_waiting = Releasable.and(not(Exists)).of(tag);
    all_of([is_waiting, not(AtWar), not(CoreOf.has(tag).in_province(Capital)), Provinces.any(CoreOf.has(tag))])
}

fn could_release_any(g: Given) -> Expr {
    // The first half is implied by the second, and far quicker to refute.
    Provinces.any(CoreOf.any(not(Exists))).and(any_of(g.kit.tags.iter().map(|tag| could_release(&tag.expr()))))
}

/// Whether either of two countries is the union of the other's culture, or they are one union.
fn shares_a_union(g: Given) -> Expr {
    any_of([
        union_of(PrimaryCulture.of(&g.x)).equals(ID),
        union_of(PrimaryCulture).equals(&g.x),
        IsUnion.and(ID.equals(g.x)),
    ])
}

fn group_of(culture: impl Formula) -> Expr {
    Group.at(CULTURE, culture)
}

fn home_continent() -> Expr {
    Continent.in_province(Capital)
}

/// Whether a culture is a country's primary one or is accepted there.
fn is_at_home(culture: impl Formula + Copy, country: &Expr) -> Expr {
    PrimaryCulture.of(country).equals(culture).or(Accepted.of(country).has(culture))
}

fn in_state_capital(condition: Expr) -> Expr {
    StateMates.any(StateCapital.and(condition))
}

fn state_culture(g: &Given) -> Field {
    g.kit.demand(StateCulture)
}

/// A factory belongs to its whole state.
fn has_building(g: Given) -> Expr {
    let is_local = g.kit.slots.buildings.iter().any(|it| g.x.as_constant() == Some(it.value()));
    if is_local { Buildings.has(g.x) } else { StateMates.any(Buildings.has(g.x)) }
}

fn state_produces(g: Given) -> Expr {
    let makers = g.kit.factories.iter().filter(|(_, good)| g.x.as_constant() == Some(good.value()));
    StateMates.any(any_of(makers.map(|&(factory, _)| Buildings.has(factory)).chain([Goods.equals(&g.x)])))
}

/// Asks for the date only if there is one to compare it with, as the date changes every month.
fn is_running(until: Expr) -> Expr {
    (&until).above(0.0).and(until.above(now()))
}

fn per_province(g: &Given, setting: &str) -> Expr {
    Size.times(g.kit.assumptions.number(setting))
}

#[rustfmt::skip]
static ROWS: &[Row<Test>] = &[
    row("always", Anywhere, TRUTH, Asks(|_| true.expr())),
    row("year", Anywhere, NUMBER, Asks(|g| YEAR.at_least(g.x))),
    row("month", Anywhere, NUMBER, Asks(|g| MONTH.at_least(g.x.plus(g.kit.assumptions.reads("month_base", "0"))))),
    row("has_global_flag", Anywhere, &[Marked(Mark::GlobalFlag)], Asks(|g| g.x)),
    row("is_ideology_enabled", Anywhere, &[Switch("ideology")], Asks(|g| g.x)),
    row("is_canal_enabled", Anywhere, &[Switch("canal")], Asks(|g| g.x)),
    row("great_wars_enabled", Anywhere, TRUTH, Is(GreatWars)),
    row("world_wars_enabled", Anywhere, TRUTH, Is(WorldWars)),
    row("exists", Anywhere, COUNTRY, Asks(|g| Exists.of(g.x))),

    // A country's own state.
    row("exists", Country, TRUTH, Is(Exists)),
    row("tag", Country, COUNTRY, Asks(|g| ID.equals(g.x))),
    row("ai is_ai", Country, TRUTH, Is(Ai)),
    row("has_country_flag has_news_flag", Country, &[Marked(Mark::CountryFlag)], Asks(|g| g.x)),
    row("has_country_modifier", Country, &[Marked(Mark::Modifier)], Asks(|g| g.x)),
    row("check_variable", Country, WHICH_AND_VALUE, Asks(|g| g.x.at_least(g.n))),
    row("government", Country, &[Theirs(Government), Name(Class::Government)], Equals(Government)),
    row("nationalvalue", Country, &[Name(Class::NationalValue)], Equals(NationalValue)),
    row("tech_school", Country, &[Name(Class::Other)], Equals(TechSchool)),
    row("civilized", Country, TRUTH, Is(Civilized)),
    row("prestige", Country, &[Number, Theirs(Prestige)], AtLeast(Prestige)),
    row("money treasury", Country, NUMBER, AtLeast(Money)),
    row("badboy", Country, NUMBER, Asks(|g| Infamy.at_least(g.x.times(g.kit.infamy_limit)))),
    row("<technology> <invention>", Country, TRUTH, Asks(|g| g.key)),
    row("invention", Country, &[Known(Class::Invention), Known(Class::Technology)], Asks(|g| g.x)).on(On::Inventions),
    row("<reform>", Country, &[Name(Class::IssueOption)], Asks(|g| g.key.equals(g.x))),
    row("is_next_reform", Country, &[NextStage], Asks(|g| g.key.equals(g.x))),
    row("is_slave", Country, TRUTH, Asks(|g| g.kit.allows_slavery.clone().unwrap_or(Provinces.any(Slave)))),
    row("primary_culture", Country, A_CULTURE, Equals(PrimaryCulture)),
    row("is_primary_culture", Country, A_CULTURE, Equals(PrimaryCulture)),
    row("accepted_culture has_accepted_culture is_accepted_culture", Country, A_CULTURE, Holds(Accepted)),
    row("culture is_culture", Country, A_CULTURE, Asks(|g| is_at_home(&g.x, &ID.expr()))),
    row("religion", Country, A_RELIGION, Equals(Religion)),
    row("is_culture_group culture_group", Country, A_GROUP, Asks(|g| group_of(PrimaryCulture).equals(g.x))),
    row("is_cultural_union", Country, TRUTH, Is(IsUnion)),
    row("is_cultural_union", Country, COUNTRY, Asks(shares_a_union)),
    row("this_culture_union", Country, &[UnionGroup], Asks(|g| group_of(PrimaryCulture).equals(g.x))),
    row("this_culture_union", Country, COUNTRY, Asks(|g| union_of(PrimaryCulture).equals(g.x))),
    row("culture_has_union_tag", Country, TRUTH, Asks(|_| union_of(PrimaryCulture).names_someone())),

    // Its land.
    row("owns", Country, LAND, Asks(|g| Owner.in_province(g.x).equals(ID))),
    row("owns", Country, &[Name(Class::Region)], Asks(|g| Provinces.sum(g.x).at_least(g.n.raised_to(1.0)))),
    row("is_core", Country, LAND, Holds(Cores)),
    row("capital", Country, LAND, Equals(Capital)),
    row("continent", Country, A_CONTINENT, Asks(|g| home_continent().equals(g.x))),
    row("num_of_cities number_of_cities", Country, &[Number, Theirs(Size)], AtLeast(Size)),
    row("number_of_states", Country, NUMBER, Asks(|g| States.count().at_least(g.x))),
    row("colonial_nation", Country, TRUTH, Asks(|_| Provinces.any(Colonial))),
    row("is_releasable_vassal", Country, TRUTH, Is(Releasable)),
    row("is_releasable_vassal", Country, COUNTRY, Asks(|g| Releasable.of(g.x))),
    row("is_possible_vassal", Country, COUNTRY, Asks(|g| could_release(&g.x))).on(On::War),
    row("can_create_vassals", Country, TRUTH, Asks(could_release_any)).on(On::War),
    row("lost_national", Country, NUMBER, Asks(|g| lost_cores().at_least(g.x))),
    row("has_unclaimed_cores", Country, TRUTH, Asks(|_| lost_cores().above(0.0))),
    row("have_core_in", Country, COUNTRY, Asks(|g| Cores.any(Owner.equals(g.x)))),
    row("neighbour neighbor", Country, COUNTRY, Holds(Neighbours)).on(On::Adjacency),
    row("num_of_ports", Country, NUMBER, AtLeast(HomePorts)).on(On::Adjacency),
    row("total_num_of_ports", Country, NUMBER, AtLeast(Ports)).on(On::Adjacency),

    // Its ties.
    row("relation", Country, WHO_AND_VALUE, Asks(|g| entry(g.kit.slots.relation, g.x).at_least(g.n))),
    row("alliance_with", Country, COUNTRY, Holds(Allies)),
    row("num_of_allies", Country, NUMBER, Asks(|g| Allies.count().at_least(g.x))),
    row("military_access", Country, COUNTRY, Holds(Access)),
    row("vassal_of is_vassal_of", Country, COUNTRY, Equals(Overlord)),
    row("substate_of", Country, COUNTRY, Asks(|g| IsSubstate.and(Overlord.equals(g.x)))),
    row("is_our_vassal", Country, COUNTRY, IsTheirs(Overlord)),
    row("is_vassal is_subject", Country, TRUTH, Asks(|_| Overlord.names_someone())),
    row("is_independant", Country, TRUTH, Asks(|_| Overlord.equals(NOBODY))),
    row("is_substate", Country, TRUTH, Is(IsSubstate)),
    row("num_of_vassals", Country, NUMBER, Asks(|g| Subjects.count().at_least(g.x))),
    row("num_of_substates", Country, NUMBER, Asks(|g| Subjects.sum(IsSubstate).at_least(g.x))),
    row("num_of_vassals_no_substates", Country, NUMBER, Asks(|g| Subjects.sum(not(IsSubstate)).at_least(g.x))),
    row("in_sphere", Country, COUNTRY, Equals(SphereOwner)),
    row("is_sphere_leader_of", Country, COUNTRY, IsTheirs(SphereOwner)),
    row("part_of_sphere", Country, TRUTH, Asks(|_| SphereOwner.names_someone())),
    row("has_cultural_sphere", Country, TRUTH, Asks(|_| Sphere.any(group_of(PrimaryCulture).equals(group_of(PrimaryCulture.of(SphereOwner)))))),

    // Provinces and states.
    row("province_id", Province, LAND, Asks(|g| ID.equals(g.x))),
    row("owned_by", Province, COUNTRY, Equals(Owner)),
    row("is_core", Province, COUNTRY, Holds(CoreOf)),
    row("is_core", Province, &[Keyword("yes")], Asks(|_| CoreOf.has(Owner))),
    row("is_core", Province, &[Keyword("no")], Asks(|_| not(CoreOf.has(Owner)))),
    row("is_core", State, COUNTRY, Asks(|g| StateMates.fold(Aggregate::All, CoreOf.has(g.x)))),
    row("empty", Province, TRUTH, Asks(|_| not(Owned))),
    row("region", Province, &[Name(Class::Region)], Asks(|g| g.x)),
    row("state_id", Province, LAND, Holds(RegionMates)),
    row("continent", Province, A_CONTINENT, Equals(Continent)),
    row("continent", State, A_CONTINENT, Asks(|g| in_state_capital(Continent.equals(g.x)))),
    row("is_capital", Province, TRUTH, Asks(|_| Capital.of(Owner).equals(ID))),
    row("is_colonial", Province, TRUTH, Is(Colonial)),
    row("is_slave", Province, TRUTH, Is(Slave)),
    row("trade_goods", Province, &[Name(Class::Good)], Equals(Goods)),
    row("life_rating", Province, NUMBER, AtLeast(LifeRating)),
    row("life_rating", State, NUMBER, Asks(|g| in_state_capital(LifeRating.at_least(g.x)))),
    row("trade_goods_in_state", State, &[Name(Class::Good)], Asks(|g| StateMates.any(Goods.equals(g.x)))),
    row("has_province_modifier", Province, &[Marked(Mark::Modifier)], Asks(|g| g.x)),
    row("has_province_flag", Province, &[Marked(Mark::ProvinceFlag)], Asks(|g| g.x)),
    row("port is_coastal", Province, TRUTH, Is(Coastal)).on(On::Adjacency),
    row("is_overseas", Province, TRUTH, Is(Overseas)).on(On::Adjacency),
    row("is_overseas", State, TRUTH, Asks(|_| in_state_capital(Overseas.expr()))).on(On::Adjacency),
    row("has_empty_adjacent_province has_empty_adjacent_state", Province, TRUTH, Asks(|_| Borders.any(not(Owned)))).on(On::Adjacency),
    row("terrain", Province, &[Name(Class::Other)], Equals(Terrain)).on(On::Terrain),

    row("war is_mobilised", Country, TRUTH, Is(AtWar)).on(On::War),
    row("war_with", Country, COUNTRY, Holds(Enemies)).on(On::War),
    row("truce_with", Country, COUNTRY, Asks(|g| is_running(entry(g.kit.slots.truce, g.x)))).on(On::War),
    row("casus_belli", Country, COUNTRY, Asks(|g| is_running(entry(g.kit.slots.claim, g.x)))).on(On::War),
    row("war_exhaustion", Country, NUMBER, AtLeast(Exhaustion)).on(On::War),
    row("has_recently_lost_war recently_lost_war", Country, TRUTH, Asks(|g| g.kit.slots.defeat.expr())).on(On::War),
    row("is_disarmed disarmed", Anywhere, TRUTH, Fixed(0.0)).on(On::War),
    row("blockade", Anywhere, NUMBER, Fixed(0.0)).on(On::War),
    row("is_blockaded", Anywhere, TRUTH, Fixed(0.0)).on(On::War),
    row("war_score", Anywhere, NUMBER, Fixed(0.0)).on(On::War),
    row("constructing_cb_type constructing_cb", Anywhere, ANYTHING, Fixed(0.0)).on(On::War),
    row("constructing_cb_discovered", Anywhere, TRUTH, Fixed(0.0)).on(On::War),
    row("constructing_cb_progress", Anywhere, NUMBER, Fixed(0.0)).on(On::War),

    row("is_greater_power", Country, TRUTH, Is(GreatPower)).on(On::Rank),
    row("is_secondary_power", Country, TRUTH, Is(SecondaryPower)).on(On::Rank),
    row("rank", Country, &[Number, Theirs(Rank)], Asks(|g| Rank.at_most(g.x))).on(On::Rank),
    row("military_score", Country, &[Number, Theirs(MilitaryScore)], AtLeast(MilitaryScore)).on(On::Rank),
    row("industrial_score industry_score", Country, &[Number, Theirs(IndustrialScore)], AtLeast(IndustrialScore)).on(On::Rank),

    row("ruling_party_ideology ideology", Country, &[Theirs(RulingIdeology), Name(Class::Ideology)], Equals(RulingIdeology)).on(On::Politics),
    row("ruling_party", Country, &[Name(Class::Party)], Asks(|g| PartyName.at(PARTY, RulingParty).equals(g.x))).on(On::Politics),
    row("<party_issue>", Country, &[Name(Class::IssueOption)], Asks(|g| g.key.equals(g.x))).on(On::Politics),
    row("<ideology>", Country, NUMBER, Asks(|g| g.key.at_least(g.x.over(100.0)))).on(On::Politics),
    row("upper_house", Country, IDEOLOGY_AND_VALUE, Asks(|g| g.x.at_least(g.n))).on(On::Politics),
    row("pop_majority_ideology", Country, &[Seats], Asks(has_most_seats)).on(On::Politics),
    row("plurality", Country, NUMBER, AtLeast(Plurality)).on(On::Politics),
    row("election", Country, TRUTH, Asks(|g| g.kit.slots.election.expr())).on(On::Politics),
    row("revanchism", Country, NUMBER, Asks(|g| lost_cores().over(2.0).at_least(g.x))).on(On::Politics),
    row("political_reform_want", Anywhere, NUMBER, Asks(|g| ReformWant.at_least(g.x.minus(0.05)))).on(On::Politics),
    row("social_reform_want", Anywhere, NUMBER, AtLeast(ReformWant)).on(On::Politics),
    row("<issue_support>", Anywhere, NUMBER, Fixed(5.0)).on(On::Politics),
    row("pop_majority_issue", Anywhere, ANYTHING, Fixed(0.0)).on(On::Politics),
    row("party_loyalty", Anywhere, &[Fields("value", &Number, "", Some(0.0))], Fixed(0.0)).on(On::Politics),
    row("has_national_focus", Anywhere, ANYTHING, Fixed(0.0)).on(On::Politics),
    row("agree_with_ruling_party", Anywhere, NUMBER, Fixed(0.5)).on(On::Politics),
    row("political_movement social_movement", Anywhere, TRUTH, Fixed(0.0)).on(On::Politics),
    row("political_movement_strength social_movement_strength", Anywhere, NUMBER, Fixed(0.0)).on(On::Politics),

    row("average_militancy militancy pop_militancy", Country, NUMBER, AtLeast(Militancy)).on(On::Unrest),
    row("poor_strata_militancy middle_strata_militancy rich_strata_militancy", Country, NUMBER, AtLeast(Militancy)).on(On::Unrest),
    row("average_consciousness consciousness", Anywhere, NUMBER, AtLeast(Consciousness)).on(On::Unrest),
    row("literacy", Country, NUMBER, AtLeast(Literacy)).on(On::Literacy),
    row("civilization_progress", Anywhere, NUMBER, AtLeast(Progress)).on(On::Westernisation),

    row("type pop_type has_pop_type", Pop, &[Name(Class::PopType)], Equals(PopType)).on(On::Pops),
    row("has_pop_type", Province, &[Name(Class::PopType)], Holds(PopTypes)).on(On::Pops),
    row("strata", Pop, &[Name(Class::Other)], Equals(Strata)).on(On::Pops),
    row("is_slave", Pop, TRUTH, Asks(|g| PopType.equals(g.kit.slots.slaves))).on(On::Pops),
    row("culture is_culture", Pop, COUNTRY, Asks(|g| is_at_home(PopCulture, &g.x))).on(On::Pops),
    row("culture is_culture has_pop_culture pop_majority_culture is_primary_culture", Pop, A_CULTURE, Equals(PopCulture)).on(On::Pops),
    row("culture is_culture pop_majority_culture is_primary_culture", Province, A_CULTURE, Equals(MainCulture)).on(On::Pops),
    row("culture is_culture pop_majority_culture is_primary_culture", State, A_CULTURE, Asks(|g| state_culture(&g).equals(g.x))).on(On::Pops),
    row("pop_majority_culture", Country, A_CULTURE, Asks(|g| g.kit.demand(LargestCulture).equals(g.x))).on(On::Pops),
    row("has_pop_culture", Province, A_CULTURE, Holds(Cultures)).on(On::Pops),
    row("religion has_pop_religion pop_majority_religion", Pop, A_RELIGION, Equals(PopReligion)).on(On::Pops),
    row("pop_majority_religion", Province, A_RELIGION, Equals(MainReligion)).on(On::Pops),
    row("pop_majority_religion", State, A_RELIGION, Asks(|g| g.kit.demand(StateReligion).equals(g.x))).on(On::Pops),
    row("pop_majority_religion", Country, A_RELIGION, Asks(|g| g.kit.demand(LargestReligion).equals(g.x))).on(On::Pops),
    row("has_pop_religion", Province, A_RELIGION, Holds(Religions)).on(On::Pops),
    row("is_culture_group culture_group", Pop, A_GROUP, Asks(|g| group_of(PopCulture).equals(g.x))).on(On::Pops),
    row("is_culture_group culture_group", Province, A_GROUP, Asks(|g| group_of(MainCulture).equals(g.x))).on(On::Pops),
    row("is_culture_group culture_group", State, A_GROUP, Asks(|g| group_of(state_culture(&g)).equals(g.x))).on(On::Pops),
    row("culture_has_union_tag", Pop, TRUTH, Asks(|_| union_of(PopCulture).names_someone())).on(On::Pops),
    row("is_cultural_union", Pop, COUNTRY, Asks(|g| union_of(PopCulture).equals(g.x))).on(On::Pops),
    row("is_primary_culture", Pop, TRUTH, Asks(|_| PrimaryCulture.of(landlord()).equals(PopCulture))).on(On::Pops),
    row("is_primary_culture", Province, TRUTH, Asks(|_| PrimaryCulture.of(Owner).equals(MainCulture))).on(On::Pops),
    row("is_primary_culture", State, TRUTH, Asks(|g| PrimaryCulture.of(Owner).equals(state_culture(&g)))).on(On::Pops),
    row("is_accepted_culture", Pop, TRUTH, Asks(|_| Accepted.of(landlord()).has(PopCulture))).on(On::Pops),
    row("is_accepted_culture", Province, TRUTH, Asks(|_| Accepted.of(Owner).has(MainCulture))).on(On::Pops),
    row("is_accepted_culture", State, TRUTH, Asks(|g| Accepted.of(Owner).has(state_culture(&g)))).on(On::Pops),
    row("is_accepted_culture", Pop, COUNTRY, Asks(|g| Accepted.of(g.x).has(PopCulture))).on(On::Pops),
    row("is_accepted_culture", Province, COUNTRY, Asks(|g| Accepted.of(g.x).has(MainCulture))).on(On::Pops),
    row("is_accepted_culture", State, COUNTRY, Asks(|g| Accepted.of(&g.x).has(state_culture(&g)))).on(On::Pops),
    row("is_state_religion", Pop, TRUTH, Asks(|_| Religion.of(landlord()).equals(PopReligion))).on(On::Pops),
    row("is_state_religion", Province, TRUTH, Asks(|_| Religion.of(Owner).equals(MainReligion))).on(On::Pops),
    row("is_state_religion", State, TRUTH, Asks(|g| Religion.of(Owner).equals(g.kit.demand(StateReligion)))).on(On::Pops),
    row("has_culture_core", Pop, TRUTH, Asks(|g| g.kit.demand(CoreCultures).in_province(Location).has(PopCulture))).on(On::Pops),
    row("has_culture_core", Province, TRUTH, Asks(|g| g.kit.demand(CoreCultures).has(MainCulture))).on(On::Pops),
    row("has_national_minority", Province, TRUTH, Asks(|_| Pops.any(PrimaryCulture.of(landlord()).differs(PopCulture)))).on(On::Pops),
    row("minorities", Province, TRUTH, Asks(|_| Pops.any(not(is_at_home(PopCulture, &landlord()))))).on(On::Pops),
    row("total_pops", Province, NUMBER, Asks(|g| Population.times(Growth).at_least(g.x))).on(On::Pops),
    row("total_pops", State, NUMBER, Asks(|g| StateMates.sum(Population).times(Growth).at_least(g.x))).on(On::Pops),
    row("total_pops", Country, NUMBER, Asks(|g| Provinces.sum(Population).times(Growth).at_least(g.x))).on(On::Pops),
    row("<pop_type>", Province, NUMBER, Asks(|g| people_of_type(g.key).over(Population).at_least(g.x))).on(On::Pops),
    row("<pop_type>", State, NUMBER, Asks(|g| StateMates.sum(people_of_type(g.key)).over(StateMates.sum(Population)).at_least(g.x))).on(On::Pops),
    row("<pop_type>", Country, NUMBER, Asks(|g| Provinces.sum(people_of_type(g.key)).over(Provinces.sum(Population)).at_least(g.x))).on(On::Pops),
    row("is_state_capital", Province, TRUTH, Is(StateCapital)).on(On::Pops),
    row("has_recent_imigration has_recent_immigration", Anywhere, ANYTHING, Fixed(0.0)).on(On::Pops),

    row("controlled_by", Province, COUNTRY, Equals(Controller)).on(On::Occupation),
    row("controls", Country, LAND, Asks(|g| Controller.in_province(g.x).equals(ID))).on(On::Occupation),
    row("province_control_days", Anywhere, NUMBER, Fixed(0.0)).on(On::Occupation),
    row("national_provinces_occupied", Anywhere, NUMBER, Fixed(0.0)).on(On::Occupation),

    row("num_of_revolts", Anywhere, NUMBER, Fixed(0.0)).on(On::Revolts),
    row("revolt_percentage", Anywhere, NUMBER, Fixed(0.0)).on(On::Revolts),
    row("rebel_power_fraction", Anywhere, NUMBER, Fixed(0.0)).on(On::Revolts),
    row("controlled_by_rebels", Province, TRUTH, SetOrAsks(|g| g.kit.rebels.map_or(false.expr(), |it| Controller.equals(it)))).on(On::Revolts),
    row("has_faction", Anywhere, ANYTHING, Fixed(0.0)).on(On::Revolts),
    row("nationalism", Anywhere, NUMBER, Fixed(0.0)).on(On::Revolts),
    row("suppression_points", Anywhere, NUMBER, Fixed(0.0)).on(On::Revolts),
    row("someone_can_form_union_tag", Anywhere, ANYTHING, Fixed(0.0)).on(On::Revolts),

    row("brigades_compare", Country, NUMBER, Asks(|g| Size.at_least(g.x.times(Size.of(g.key))))).on(On::Military),
    row("stronger_army_than", Country, &[Theirs(Size)], Asks(|g| Size.above(g.x))).on(On::Military),
    row("total_amount_of_divisions", Country, NUMBER, Asks(|g| per_province(&g, "military.armies_per_province").above(g.x.minus(1.0)))).on(On::Military),
    row("total_amount_of_ships", Country, NUMBER, Asks(|g| per_province(&g, "military.ships_per_province").times(Civilized).at_least(g.x))).on(On::Military),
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
    row("can_build_factory", Country, TRUTH, Asks(|g| g.kit.allows_factories.clone().unwrap_or(true.expr()))).on(On::Politics),
    row("unemployment unemployment_by_type pop_unemployment", Anywhere, &[Number, Fields("value", &Number, "", Some(0.0))], Fixed(0.05)).on(On::Economy),
    row("poor_strata_life_needs life_needs", Anywhere, NUMBER, Fixed(0.95)).on(On::Economy),
    row("poor_strata_everyday_needs everyday_needs", Anywhere, NUMBER, Fixed(0.6)).on(On::Economy),
    row("poor_strata_luxury_needs luxury_needs", Anywhere, NUMBER, Fixed(0.1)).on(On::Economy),
    row("middle_strata_life_needs", Anywhere, NUMBER, Fixed(1.0)).on(On::Economy),
    row("middle_strata_everyday_needs", Anywhere, NUMBER, Fixed(0.8)).on(On::Economy),
    row("middle_strata_luxury_needs", Anywhere, NUMBER, Fixed(0.3)).on(On::Economy),
    row("rich_strata_life_needs", Anywhere, NUMBER, Fixed(1.0)).on(On::Economy),
    row("rich_strata_everyday_needs", Anywhere, NUMBER, Fixed(0.9)).on(On::Economy),
    row("rich_strata_luxury_needs", Anywhere, NUMBER, Fixed(0.6)).on(On::Economy),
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
    row("has_factories", State, TRUTH, SetOrAsks(|g| StateMates.any(Buildings.has(g.kit.slots.factory)))).on(On::Economy),
    row("big_producer", Anywhere, ANYTHING, Fixed(0.0)).on(On::Economy),
    row("rich_tax_above_poor", Anywhere, TRUTH, Fixed(0.0)).on(On::Economy),
    row("crime_higher_than_education", Anywhere, TRUTH, Fixed(0.0)).on(On::Economy),
    row("has_crime", Anywhere, ANYTHING, Fixed(0.0)).on(On::Economy),
    row("in_default", Anywhere, &[Truth, Anything], Fixed(0.0)).on(On::Economy),
    row("can_nationalize", Anywhere, TRUTH, Fixed(0.0)).on(On::Economy),

    row("crisis_exist", Anywhere, TRUTH, Fixed(0.0)).on(On::Crisis),
    row("involved_in_crisis", Anywhere, TRUTH, Fixed(0.0)).on(On::Crisis),
    row("is_liberation_crisis is_claim_crisis is_colonial_crisis is_influence_crisis", Anywhere, TRUTH, Fixed(0.0)).on(On::Crisis),
    row("has_flashpoint", Anywhere, TRUTH, Fixed(0.0)).on(On::Crisis),
    row("flashpoint_tension", Anywhere, NUMBER, Fixed(0.0)).on(On::Crisis),
    row("crisis_temperature", Anywhere, NUMBER, Fixed(0.0)).on(On::Crisis),
    row("diplo_points", Anywhere, NUMBER, Fixed(0.0)).on(On::Influence),
    row("diplomatic_influence", Anywhere, &[Fields("value", &Number, "", Some(0.0))], Fixed(0.0)).on(On::Influence),
];
