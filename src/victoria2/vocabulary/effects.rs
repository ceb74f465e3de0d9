//! What each effect does.

use super::ArgType::*;
use super::ScopeType::{Anywhere, Country, Pop, Province};
use super::*;
use crate::model::{Duration, StatementKind, Symbol, Unit, VariableId};
use crate::victoria2::fields::Field::*;
use crate::victoria2::fields::{CULTURE, NATION, PROVINCE};
use crate::victoria2::routines::{accept_cultures, can_deal_with, mutually, set_core, set_free};
use crate::victoria2::shorthand::*;

pub enum EffectMeaning {
    /// It moves only what is not played.
    Ignored,
    Sets(Field),
    Adds(Field),
    /// Takes the value out of a set.
    Removes(Field),
    /// Turns on or off the flag, modifier or switch that the value names.
    Turns(bool),
    /// Moves each pop in scope by so much, and this mean of their country with them.
    Shifts(Field, fn(Args) -> Expr),
    /// Sends an event to the entity in scope.
    Sends,
    /// Declares war on the value, with the goals that its block names.
    Declares,
    /// Has to do with the goal that its block names, which is then the key.
    Justifies(fn(Args) -> Statements),
    Does(fn(Args) -> Statements),
}

use EffectMeaning::*;

pub static EFFECTS: Lazy<EffectMeaning> = Lazy::new(|| RowIndex::new(ROWS));

const A_MODIFIER: &[ArgType] = &[Marked(NameKind::Modifier)];
const A_TIMED_MODIFIER: &[ArgType] =
    &[Fields("name", &Marked(NameKind::Modifier), "duration", Some(-1.0)), Marked(NameKind::Modifier)];
const A_CLAIM: &[ArgType] =
    &[Fields("target", &Nation, "months", Some(0.0)), Fields("target", &ItsOwner, "months", Some(0.0))];
const A_VARIABLE: &[ArgType] = &[Marked(NameKind::Variable)];
const WHOLE_STATE: &[ArgType] = &[Fields("in_whole_capital_state", &Truth, "", Some(0.0)), Anything];
const BY_IDEOLOGY: &[ArgType] = &[Fields("ideology", &Seats, "factor", None)];
const BY_ISSUE: &[ArgType] = &[Fields("issue", &Anything, "factor", None)];
const BY_UNEMPLOYMENT: &[ArgType] = &[Fields("unemployment", &Number, "", Some(0.0))];
/// The months that a justification of war lasts if it is given no end.
const FOR_GOOD: f64 = 1e6;

fn add_modifier(a: Args) -> Statements {
    grant(a.x, a.n.as_constant().unwrap_or_default(), Unit::Days)
}

/// A country that exists is set free. One that does not is made from its cores, as a vassal, and in a great power's sphere.
fn release_vassal(a: Args) -> Statements {
    let routines = &a.env.routines;
    let enter = [set(Actor, ID), within(NATION, &a.x, [set(SphereOwner, Actor)])];
    let create =
        [routines.release.call(&a.x), routines.subjugate.call_for(&a.x), when(GreatPower.and(Exists.of(&a.x)), enter)];
    when_else(Exists.of(&a.x), [within(NATION, &a.x, [set_free()])], create)
}

/// A `FROM` that names nobody must not empty the province.
fn secede(a: Args) -> Statements {
    let cede = a.env.routines.cede.call(&a.x);
    if a.x.as_constant().is_some_and(|tag| tag != 0.0) { cede } else { when(a.x.names_someone(), [cede]) }
}

/// Only the player moves to the other tag.
fn move_player(tag: Expr) -> Statements {
    when(not(Ai).and((&tag).names_someone()), [set(Ai, true), within(NATION, tag, [set(Ai, false)])])
}

fn accept_group(group: Expr, accepts: bool) -> Statements {
    steps([set(Word, group), accept_cultures(Group.equals(Word), accepts)])
}

/// The AI never goes into debt by an effect.
fn pay(a: Args) -> Statements {
    let is_a_cost = a.x.as_constant() < Some(0.0);
    steps([
        add(Money, a.x),
        if is_a_cost { when(Ai.and(Money.below(0.0)), [set(Money, 0.0)]) } else { Statements::new() },
    ])
}

/// For the country in scope. One that it has already may last longer.
fn justify_war(a: &Args, target: impl IntoExpr + Copy) -> Statements {
    let (until, months) = (entry(a.env.vars.claim, target), a.n.as_constant().filter(|&months| months > 0.0));
    let last = set(&until, (&until).raised_to(now().plus(months.unwrap_or(FOR_GOOD))));
    steps([last, set(ClaimTarget, target), set(ClaimGoal, &a.key)])
}

fn build_in_capital(a: Args, building: usize) -> Statements {
    let build = include(Buildings, a.env.vars.buildings[building]);
    let is_for_the_state = a.x.as_constant() == Some(1.0);
    within(PROVINCE, Capital, [if is_for_the_state { each(PROVINCE, StateMates, true, [build]) } else { build }])
}

fn move_capital(a: Args) -> Statements {
    steps([
        set(RightfulCapital, &a.x),
        when(Provinces.has(&a.x).or(not(Exists)), [set(Capital, a.x), include(Redrawn, ID)]),
    ])
}

/// Each round takes one of the reforms that have been passed back to its first stage.
fn undo_reforms(a: &Args, reforms: &[(VariableId, Symbol)]) -> Statements {
    let rounds = (a.x.as_constant().unwrap_or_default() as usize).min(reforms.len());
    let undo = |&(reform, first): &(VariableId, Symbol)| Branch {
        condition: reform.differs(first),
        weight: 1.0,
        body: set(reform, first),
    };
    let round =
        |number: u64| draw(Site(a.site.0.wrapping_add(number)), Amount.id(), reforms.iter().map(undo).collect());
    steps((0..rounds as u64).map(round))
}

fn build_factory(a: Args) -> Statements {
    let build = [include(Buildings, a.x), include(Buildings, a.env.vars.factory), add(FactoryLevels, 1.0)];
    within(PROVINCE, Capital, [steps(build), within(NATION, Owner, [add(Factories, 1.0)])])
}

/// Levels are not counted, so any rise builds one and any fall razes it.
fn build(a: Args, building: usize) -> Statements {
    let levels = a.x.as_constant().unwrap_or_default();
    if levels == 0.0 {
        Statements::new()
    } else {
        set_membership(Buildings, a.env.vars.buildings[building], levels > 0.0)
    }
}

/// Pops themselves never change, so only their province's list of types follows.
fn retrain(a: Args) -> Statements {
    let is_left = Pops.any(PopType.equals(Word).and(not(Retrained)));
    let recount = [when(not(is_left), [exclude(PopTypes, Word)]), include(PopTypes, a.x)];
    steps([set(Word, PopType), update(Retrained, true), within(PROVINCE, Location, recount)])
}

/// The share of a pop that supports an issue is a setting.
fn by_issue(a: Args) -> Expr {
    a.n.times(a.env.assumptions.number("politics.issue_support") / 100.0)
}

fn by_unemployment(a: Args) -> Expr {
    a.x.times(Hardship.times(a.env.assumptions.number("economy.unemployment")).capped_at(1.0))
}

/// A war with no target only calls allies into those that are being fought.
fn call_to_arms(_: Args) -> Statements {
    update(CallsAllies, AtWar)
}

fn call_election(a: Args) -> Statements {
    let campaign = Duration { amount: CampaignMonths.expr(), unit: Unit::Months };
    when(not(a.env.vars.election), [statement(StatementKind::AddModifier(a.env.vars.election, Some(campaign)))])
}

#[rustfmt::skip]
static ROWS: &[KeyRow<EffectMeaning>] = &[
    row("set_global_flag", Anywhere, &[Marked(NameKind::GlobalFlag)], Turns(true)),
    row("clr_global_flag clear_global_flag", Anywhere, &[Marked(NameKind::GlobalFlag)], Turns(false)),
    row("enable_ideology", Anywhere, &[Switch("ideology")], Turns(true)),
    row("enable_canal", Anywhere, &[Switch("canal")], Turns(true)),
    row("great_wars_enabled", Anywhere, TRUTH, Sets(GreatWars)),
    row("world_wars_enabled", Anywhere, TRUTH, Sets(WorldWars)),

    // A country's own state.
    row("country_event", Country, ANYTHING, Sends),
    row("set_country_flag set_news_flag", Country, &[Marked(NameKind::CountryFlag)], Turns(true)),
    row("clr_country_flag remove_country_flag clear_news_flag", Country, &[Marked(NameKind::CountryFlag)], Turns(false)),
    row("add_country_modifier", Country, A_TIMED_MODIFIER, Does(add_modifier)),
    row("remove_country_modifier", Country, A_MODIFIER, Turns(false)),
    row("set_variable", Country, WHICH_AND_VALUE, Does(|a| set(a.x, a.n))),
    row("change_variable", Country, WHICH_AND_VALUE, Does(|a| add(a.x, a.n))),
    row("increment_variable", Country, A_VARIABLE, Does(|a| add(a.x, 1.0))),
    row("decrement_variable", Country, A_VARIABLE, Does(|a| add(a.x, -1.0))),
    row("set_variable_to_zero", Country, A_VARIABLE, Does(|a| set(a.x, 0.0))),
    row("prestige", Country, NUMBER, Adds(Prestige)),
    row("prestige_factor", Country, NUMBER, Does(|a| add(Prestige, Prestige.times(a.x)))),
    row("research_points", Country, NUMBER, Adds(ResearchPoints)),
    row("years_of_research", Country, NUMBER, Adds(ResearchYears)),
    row("badboy", Country, NUMBER, Adds(Infamy)),
    row("treasury money", Country, NUMBER, Does(pay)),
    row("government", Country, &[Theirs(Government), Name(Class::Government)], Does(|a| steps([set(Government, a.x), run(&a.env.routines.reappoint)]))),
    row("nationalvalue", Country, &[Name(Class::NationalValue)], Sets(NationalValue)),
    row("tech_school", Country, &[Name(Class::Other)], Sets(TechSchool)),
    row("civilized", Country, TRUTH, Sets(Civilized)),
    row("religion", Country, A_RELIGION, Sets(Religion)),
    row("primary_culture", Country, A_CULTURE, Does(|a| steps([set(PrimaryCulture, a.x), exclude(Accepted, PrimaryCulture)]))),
    row("add_accepted_culture", Country, &[UnionGroup], Does(|a| accept_group(a.x, true))),
    row("remove_accepted_culture", Country, &[UnionGroup], Does(|a| accept_group(a.x, false))),
    row("add_accepted_culture", Country, A_CULTURE, Does(|a| when(PrimaryCulture.differs(&a.x), [include(Accepted, a.x)]))),
    row("remove_accepted_culture", Country, A_CULTURE, Removes(Accepted)),
    row("activate_technology", Country, &[Known(Class::Technology), Known(Class::Invention)], Turns(true)),
    row("activate_invention", Country, &[Known(Class::Invention)], Turns(true)),
    row("<technology> <invention>", Country, TRUTH, Does(|a| set(a.key, a.x))),
    row("political_reform social_reform economic_reform military_reform", Country, &[ReformStage], Does(|a| set(a.key, a.x))),
    row("<reform>", Country, &[Name(Class::IssueOption)], Does(|a| set(a.key, a.x))),
    row("remove_random_economic_reforms", Country, NUMBER, Does(|a| undo_reforms(&a, &a.env.first_stages[0]))),
    row("remove_random_military_reforms", Country, NUMBER, Does(|a| undo_reforms(&a, &a.env.first_stages[1]))),

    // Its land, and its life and death.
    row("capital", Country, LAND, Does(move_capital)),
    row("add_core", Country, LAND, Does(|a| steps([set(Actor, ID), within(PROVINCE, a.x, [set_core(Actor, true)])]))),
    row("remove_core", Country, LAND, Does(|a| steps([set(Actor, ID), within(PROVINCE, a.x, [set_core(Actor, false)])]))),
    row("inherit", Country, COUNTRY, Does(|a| a.env.routines.annex.call_for(a.x))),
    row("annex_to", Country, COUNTRY, Does(|a| a.env.routines.annex.call(a.x))),
    row("annex_to", Country, &[Keyword("null")], Does(|a| each(PROVINCE, Provinces, true, [a.env.routines.cede.call(NOBODY)]))),
    row("release", Country, COUNTRY, Does(|a| a.env.routines.release.call(a.x))),
    row("release_vassal", Country, COUNTRY, Does(release_vassal)),
    row("release_vassal", Country, &[Keyword("random")], Ignored),
    row("change_tag", Country, COUNTRY, Does(|a| a.env.routines.change_tag.call(a.x))),
    row("change_tag", Country, &[Keyword("culture")], Does(|a| a.env.routines.change_tag.call(Union.at(CULTURE, PrimaryCulture)))),
    row("change_tag_no_core_switch", Country, COUNTRY, Does(|a| move_player(a.x))),
    row("change_tag_no_core_switch", Country, &[Keyword("culture")], Does(|_| move_player(Union.at(CULTURE, PrimaryCulture)))),
    row("build_fort_in_capital", Country, WHOLE_STATE, Does(|a| build_in_capital(a, 0))),
    row("build_naval_base_in_capital", Country, WHOLE_STATE, Does(|a| build_in_capital(a, 1))),
    row("build_railway_in_capital", Country, WHOLE_STATE, Does(|a| build_in_capital(a, 2))),
    row("build_factory_in_capital_state", Country, &[Name(Class::Other)], Does(build_factory)),

    // Its ties.
    row("relation modify_relation", Country, WHO_AND_VALUE, Does(|a| mutually(&a.x, |them| add(entry(a.env.vars.relation, them), &a.n)))),
    row("create_alliance", Country, COUNTRY, Does(|a| when(can_deal_with(&a.x), [include(Allies, a.x)]))),
    row("leave_alliance", Country, COUNTRY, Removes(Allies)),
    row("military_access", Country, COUNTRY, Does(|a| include(Access, a.x))),
    row("end_military_access", Country, COUNTRY, Removes(Access)),
    row("create_vassal", Country, COUNTRY, Does(|a| a.env.routines.subjugate.call_for(a.x))),
    row("diplomatic_influence", Country, WHO_AND_VALUE, Does(|a| a.env.routines.sway.call(a.x, a.n))),
    row("add_crisis_temperature", Anywhere, NUMBER, Does(|a| when(CrisisState.names_someone(), [add(CrisisTemperature, a.x)]))),
    row("neutrality", Country, ANYTHING, Does(|a| run(&a.env.routines.isolate))),

    // Provinces.
    row("province_event", Province, ANYTHING, Sends),
    row("secede_province", Province, COUNTRY, Does(secede)),
    row("secede_province", Province, &[Nobody], Does(|a| a.env.routines.cede.call(NOBODY))),
    row("annex_to", Province, &[Keyword("null")], Does(|a| a.env.routines.cede.call(NOBODY))),
    row("add_core", Province, COUNTRY, Does(|a| set_core(a.x, true))),
    row("remove_core", Province, COUNTRY, Does(|a| set_core(a.x, false))),
    row("add_province_modifier", Province, A_TIMED_MODIFIER, Does(add_modifier)),
    row("remove_province_modifier", Province, A_MODIFIER, Turns(false)),
    row("set_province_flag", Province, &[Marked(NameKind::ProvinceFlag)], Turns(true)),
    row("clr_province_flag", Province, &[Marked(NameKind::ProvinceFlag)], Turns(false)),
    row("trade_goods", Province, &[Name(Class::Good)], Sets(Goods)),
    row("change_terrain", Province, &[Name(Class::Other)], Sets(Terrain)),
    row("life_rating", Province, NUMBER, Adds(LifeRating)),
    row("is_slave", Province, TRUTH, Sets(Slave)),
    row("fort", Province, NUMBER, Does(|a| build(a, 0))),
    row("naval_base", Province, NUMBER, Does(|a| build(a, 1))),
    row("railroad infrastructure", Province, NUMBER, Does(|a| build(a, 2))),
    row("pop_type", Pop, &[Name(Class::PopType)], Does(retrain)),
    row("change_controller", Province, COUNTRY, Does(|a| a.env.routines.occupy.call(a.x))),

    row("war", Country, &[Fields("target", &Nation, "", Some(0.0)), Nation], Declares),
    row("war", Country, &[Without("target"), Fields("target", &Keyword("---"), "", Some(0.0))], Does(call_to_arms)),
    row("end_war", Country, COUNTRY, Does(|a| a.env.routines.end_war.call(a.x))),
    row("casus_belli", Country, A_CLAIM, Justifies(|a| justify_war(&a, &a.x))),
    row("add_casus_belli", Country, A_CLAIM, Justifies(|a| steps([set(Actor, ID), within(NATION, &a.x, [justify_war(&a, Actor)])]))),
    row("remove_casus_belli", Country, A_CLAIM, Does(|a| set(entry(a.env.vars.claim, a.x), 0.0))),
    row("this_remove_casus_belli", Country, A_CLAIM, Does(|a| steps([set(Actor, ID), within(NATION, a.x, [set(entry(a.env.vars.claim, Actor), 0.0)])]))),
    row("war_exhaustion", Country, NUMBER, Adds(Exhaustion)),

    row("ruling_party_ideology", Country, &[Theirs(RulingIdeology), Name(Class::Ideology)], Does(|a| a.env.routines.appoint.call(a.x))),
    row("upper_house", Country, IDEOLOGY_AND_VALUE, Does(|a| steps([add(a.x, a.n), run(&a.env.routines.rescale_seats)]))),
    row("plurality", Country, NUMBER, Adds(Plurality)),
    row("election", Country, ANYTHING, Does(call_election)),

    row("militancy", Anywhere, NUMBER, Shifts(Militancy, |a| a.x)),
    row("consciousness", Anywhere, NUMBER, Shifts(Consciousness, |a| a.x)),
    row("literacy", Anywhere, NUMBER, Shifts(Literacy, |a| a.x)),
    row("scaled_militancy", Anywhere, BY_IDEOLOGY, Shifts(Militancy, |a| a.x.times(a.n))),
    row("scaled_militancy", Anywhere, BY_ISSUE, Shifts(Militancy, by_issue)),
    row("scaled_militancy", Anywhere, BY_UNEMPLOYMENT, Shifts(Militancy, by_unemployment)),
    row("scaled_consciousness", Anywhere, BY_IDEOLOGY, Shifts(Consciousness, |a| a.x.times(a.n))),
    row("scaled_consciousness", Anywhere, BY_ISSUE, Shifts(Consciousness, by_issue)),
    row("scaled_consciousness", Anywhere, BY_UNEMPLOYMENT, Shifts(Consciousness, by_unemployment)),

    row("money religion is_slave", Pop, ANYTHING, Ignored),
    row("religion", Province, ANYTHING, Ignored),
    row("militancy consciousness scaled_militancy scaled_consciousness ideology dominant_issue literacy", Anywhere, ANYTHING, Ignored),
    row("reduce_pop reduce_pop_abs set_culture move_pop assimilate move_issue_percentage party_loyalty", Anywhere, ANYTHING, Ignored),
    row("change_province_name change_region_name add_crime rgo_size province_selector province_immigrator immigrator immigrator_selector", Anywhere, ANYTHING, Ignored),
    row("bank university build_bank_in_capital build_university_in_capital change_factory_limit", Anywhere, ANYTHING, Ignored),
    row("<stockpile> nationalize add_tax_relative_income diplo_points suppression_points", Anywhere, ANYTHING, Ignored),
    row("sub_unit leadership define_general define_admiral kill_leader add_war_goal trigger_revolt", Anywhere, ANYTHING, Ignored),
    row("flashpoint_tension add_crisis_interest", Anywhere, ANYTHING, Ignored),
];
