//! The keys of conditions.

use std::sync::LazyLock;

use super::{Lazy, Row, Table, row};
use crate::hoi4::assumptions::AssumptionId::*;
use crate::hoi4::fields::Field::{self, *};
use crate::hoi4::fields::{CHARACTER, IDEOLOGY, NATION, STATE, WORLD};
use crate::hoi4::lower::{Lowerer, answer, bind};
use crate::model::{Aggregate, Expr, ExprKind, KindId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::ScriptEntry;

#[derive(Clone, Copy)]
pub enum Test {
    /// It takes `yes` or `no`.
    Is(fn() -> Expr),
    /// It is compared with a number, and can be read as a variable too.
    Amount(fn() -> Expr),
    /// It takes an entity of this kind.
    Names(KindId, fn(Expr) -> Expr),
    /// It takes a name, which the field has to hold.
    Holds(Field),
    /// It takes a country, and compares the ratio of this for the two.
    Ratio(fn() -> Expr),
    /// Whatever it takes, this is the answer. `no` asks the opposite.
    Fixed(bool),
    /// Whatever it is about, this is the number that is compared.
    Level(f64),
    /// `None` if its value is of no use, which may have been reported.
    Other(fn(&mut Lowerer, &ScriptEntry) -> Option<Expr>),
}

use Test::*;

/// More than any script asks for.
const PLENTY: f64 = 1e9;
const DIVISIONS_PER_STATE: f64 = 3.0;

/// A test of two countries, for use in any scope: the one in scope now, and another.
fn pair(other: Expr, test: Expr) -> Expr {
    bind(Them.id(), other, bind(Us.id(), ID, test))
}

fn shares_a_faction(other: Expr) -> Expr {
    FactionLeader.names_someone().and(FactionLeader.equals(FactionLeader.of(other)))
}

fn is_allied(other: Expr) -> Expr {
    let share_an_overlord = Overlord.names_someone().and(Overlord.equals(Overlord.of(Them)));
    let ties =
        [ID.equals(Them), shares_a_faction(Them.expr()), Overlord.equals(Them), Subjects.has(Them), share_an_overlord];
    bind(Them.id(), other, Them.names_someone().and(any_of(ties)))
}

fn is(field: impl IntoExpr, entity: Expr) -> Expr {
    // A target that is not set names nobody, and must not equal a link that is empty too.
    let field = field.expr();
    if entity.as_constant().is_some() {
        field.equals(entity)
    } else {
        (&field).names_someone().and(field.equals(entity))
    }
}

fn factories(states: Field) -> Expr {
    states.sum(CivilianFactories.plus(MilitaryFactories).plus(Dockyards)).plus(OffsiteFactories)
}

fn land() -> Expr {
    States.count()
}

/// Whether the character in scope leads a party of its country.
fn leads_a_party() -> Expr {
    let leads = bind(Key.id(), ID, PartyLeader.element(Key).of(Them).equals(Us));
    pair(Nationality.expr(), ExprKind::Aggregate(Aggregate::Any, IDEOLOGY, Box::new(leads)).expr())
}

pub static CONDITIONS: Lazy<Test> = LazyLock::new(|| Table::new(ROWS));

#[rustfmt::skip]
const ROWS: &[Row<Test>] = &[
    row("always", WORLD, Fixed(true)),
    row("log print_variables", WORLD, Other(|_, _| Some(true.expr()))),
    row("is_debug is_ironman is_tutorial has_any_custom_difficulty_setting has_custom_difficulty_setting has_country_custom_difficulty_setting has_completed_custom_achievement game_rules_allow_achievements", WORLD, Fixed(false)),
    row("difficulty", WORLD, Level(2.0)),
    row("date", WORLD, Other(|it, entry| it.date_test(Today.expr(), entry))),
    row("has_start_date", WORLD, Other(|it, entry| it.date_test(f64::from(it.setup.start.0).expr(), entry))),
    row("has_dlc", WORLD, Other(|it, _| Some(it.reads("dlc", "all").expr()))),
    row("is_historical_focus_on", WORLD, Other(|it, entry| Some((it.reads("historical", "on") == entry.word()?.truth()?).expr()))),
    row("has_game_rule", WORLD, Other(|it, entry| it.game_rule_test(entry))),
    row("threat", WORLD, Amount(|| Threat.expr())),
    row("country_exists", WORLD, Names(NATION, |them| Exists.of(them))),
    row("scope_exists", WORLD, Is(|| ID.names_someone())),
    row("has_event_target", WORLD, Other(|it, entry| Some(it.event_target(&entry.word()?.text).names_someone()))),

    row("has_global_flag", WORLD, Other(|it, entry| it.flag_test(entry))),
    row("has_country_flag", NATION, Other(|it, entry| it.flag_test(entry))),
    row("has_state_flag", STATE, Other(|it, entry| it.flag_test(entry))),
    row("has_character_flag has_unit_leader_flag", CHARACTER, Other(|it, entry| it.flag_test(entry))),
    row("has_dynamic_modifier", WORLD, Other(|it, entry| it.dynamic_modifier_test(entry))),
    row("check_variable", WORLD, Other(|it, entry| it.variable_test(entry))),
    row("has_variable", WORLD, Other(|it, entry| it.is_set_test(entry))),
    row("is_in_array", WORLD, Other(|it, entry| it.array_test(entry))),
    row("any_of all_of any_of_scopes all_of_scopes", WORLD, Other(|it, entry| it.array_quantifier(entry))),
    row("add_to_temp_array remove_from_temp_array clear_temp_array resize_temp_array find_highest_in_array find_lowest_in_array randomize_temp_variable set_temp_variable_to_random get_highest_scored_country_temp get_sorted_scored_countries_temp get_supply_vehicles_temp", WORLD, Fixed(true)).on(Skipped),

    row("tag", NATION, Other(|it, entry| it.tag_test(entry))),
    row("original_tag", NATION, Names(NATION, |them| if them.as_constant().is_some() { OriginalTag.equals(them) } else { is(OriginalTag, OriginalTag.of(them)) })),
    row("exists", NATION, Is(|| Exists.expr())),
    row("is_ai", NATION, Is(|| Ai.expr())),
    row("is_dynamic_country", NATION, Is(|| IsDynamic.expr())),
    row("has_cosmetic_tag", NATION, Holds(CosmeticTag)),
    row("has_government", NATION, Other(|it, entry| Some(Government.equals(it.ideology(entry.word()?)?)))),
    row("has_elections", NATION, Is(|| HoldsElections.expr())),
    row("has_stability stability", NATION, Amount(|| Stability.plus(IdeaStability).raised_to(0.0).capped_at(1.0))).on(Mood),
    row("has_war_support war_support", NATION, Amount(|| WarSupport.plus(IdeaWarSupport).raised_to(0.0).capped_at(1.0))).on(Mood),
    row("has_political_power political_power", NATION, Amount(|| PoliticalPower.expr())),
    row("political_power_daily political_power_growth", NATION, Amount(|| BasePower.expr())).on(Power),
    row("command_power command_power_daily", NATION, Level(PLENTY)).on(Power),
    row("has_idea", NATION, Other(|it, entry| it.idea_test(entry.word()?))),
    row("has_idea_with_trait", NATION, Other(|it, entry| it.idea_trait_test(entry.word()?))),
    row("has_allowed_idea_with_traits has_available_idea_with_traits", NATION, Fixed(true)).on(Advisors),
    row("amount_taken_ideas", NATION, Level(1.0)).on(Advisors),
    row("has_completed_focus", NATION, Other(|it, entry| it.focus_test(entry.word()?))),
    row("focus_progress", NATION, Other(|it, entry| it.focus_progress_test(entry))),
    row("has_focus_tree", NATION, Holds(Tree)),
    row("has_active_mission has_decision", NATION, Other(|it, entry| it.running_test(entry.word()?))),
    row("has_tech", NATION, Other(|it, entry| Some(it.technology_test(entry.word()?)))).on(Tech),
    row("is_in_tech_sharing_group", NATION, Other(|it, entry| Some(it.sharing_group(entry.word()?).expr()))),
    row("has_rule", NATION, Other(|it, entry| Some(it.country_rule(entry.word()?).expr()))).on(Diplomacy),
    row("has_power_balance", NATION, Other(|it, entry| Some(it.balance(entry)?.is_active.expr()))),
    row("has_any_power_balance", NATION, Other(|it, entry| it.any_balance_test(entry))),
    row("power_balance_value", NATION, Other(|it, entry| it.balance_test(entry))),
    row("is_power_balance_in_range", NATION, Other(|it, entry| it.balance_range_test(entry))),
    row("is_power_balance_side_active has_power_balance_modifier", NATION, Fixed(false)).on(Politics),
    row("power_balance_daily_change power_balance_weekly_change has_legitimacy ai_irrationality ai_liberate_desire", NATION, Level(0.0)).on(Politics),

    row("owns_state", NATION, Names(STATE, |state| States.has(state))),
    row("controls_state has_full_control_of_state", NATION, Names(STATE, |state| Controlled.has(state))),
    row("controls_province", NATION, Other(|it, entry| Some(Controlled.has(it.province(entry.word()?)?)))).on(War),
    row("owns_any_state_of", NATION, Other(|it, entry| Some(any_of(it.listed(entry, STATE).into_iter().map(|state| States.has(state)))))),
    row("num_of_controlled_states num_controlled_states", NATION, Amount(|| Controlled.count())),
    row("num_owned_states", NATION, Amount(land)),
    row("num_owned_controlled_states", NATION, Amount(|| States.sum(Controller.equals(Owner)))),
    row("num_core_states", NATION, Amount(|| Cores.count())),
    row("num_occupied_states", NATION, Amount(|| Controlled.sum(Controller.differs(Owner)))),
    row("any_claim", NATION, Is(|| bind(Us.id(), ID, Claims.any(Owner.differs(Us)).or(Cores.any(Owner.differs(Us)))))),
    row("is_neighbor_of is_owner_neighbor_of", NATION, Names(NATION, |them| Neighbours.has(them))),
    row("num_owned_neighbour_states", WORLD, Level(0.0)).on(Map),

    row("is_subject", NATION, Is(|| Overlord.names_someone())),
    row("is_puppet", NATION, Other(|it, entry| Some(answer(it.puppet_test(), entry.word()?.truth()?)))),
    row("is_subject_of", NATION, Names(NATION, |them| is(Overlord, them))),
    row("is_puppet_of", NATION, Other(|it, entry| Some(is(Overlord, it.named(entry.word()?, NATION)?).and(it.puppet_test())))),
    row("has_subject", NATION, Names(NATION, |them| Subjects.has(them))),
    row("num_subjects", NATION, Amount(|| Subjects.count())),
    row("has_autonomy_state", NATION, Other(|it, entry| Some(Autonomy.equals(it.autonomy(entry.word()?))))),
    row("compare_autonomy_state", NATION, Fixed(false)).on(Diplomacy),
    row("compare_autonomy_progress_ratio", NATION, Level(0.5)).on(Diplomacy),
    row("is_in_faction", NATION, Is(|| FactionLeader.names_someone())),
    row("is_faction_leader", NATION, Is(|| is(FactionLeader, ID.expr()))),
    row("is_in_faction_with", NATION, Names(NATION, shares_a_faction)),
    row("is_ally_with", NATION, Names(NATION, is_allied)),
    row("num_faction_members", NATION, Amount(|| FactionMembers.of(FactionLeader).count())),
    row("is_guaranteed_by", NATION, Names(NATION, |them| Guarantors.has(them))),
    row("has_guaranteed", NATION, Names(NATION, |them| Guarantees.has(them))),
    row("has_non_aggression_pact_with", NATION, Names(NATION, |them| Pacts.has(them))),
    row("gives_military_access_to", NATION, Names(NATION, |them| Guests.has(them))),
    row("has_military_access_to", NATION, Names(NATION, |them| Guests.of(them).has(ID))),
    row("is_embargoing", NATION, Names(NATION, |them| Embargoes.has(them))),
    row("is_embargoed_by", NATION, Names(NATION, |them| Embargoes.of(them).has(ID))),
    row("has_opinion", NATION, Other(|it, entry| it.opinion_test(entry))).on(Opinion),
    row("has_opinion_modifier", NATION, Other(|it, entry| Some(it.opinion_holders(entry.word()?).any(true)))).on(Opinion),
    row("has_relation_modifier has_attache has_attache_from has_truce_with has_market_access_with is_lend_leasing has_license has_any_license is_licensing_to is_licensing_any_to has_resources_rights is_staging_coup is_target_of_coup is_spymaster has_active_rule has_faction_goal has_completed_faction_goal has_completed_goal has_faction_template has_faction_military_unlocked has_faction_research_unlocked has_enough_influence_for_leadership has_industry_to_become_leader has_manpower_to_become_leader compare_ideology_with_faction", NATION, Fixed(false)).on(Diplomacy),
    row("has_collaboration faction_goal_fulfillment faction_influence_rank faction_influence_ratio faction_influence_score faction_manifest_fulfillment faction_power_projection faction_upgrade_level num_tech_sharing_groups", NATION, Level(0.0)).on(Diplomacy),
    row("has_added_tension_amount", NATION, Level(0.0)).on(Tension),

    row("has_war", NATION, Is(|| Enemies.any(true))),
    row("has_war_with", NATION, Names(NATION, |them| Enemies.has(them))),
    row("has_war_with_wargoal_against", NATION, Names(NATION, |them| Attacks.has(them))).on(War),
    row("has_offensive_war", NATION, Is(|| Sides.any(Attacks.any(true)))).on(War),
    row("has_defensive_war", NATION, Is(|| Sides.any(Attackers.any(true)))).on(War),
    row("has_offensive_war_with", NATION, Names(NATION, |them| pair(them, Enemies.has(Them).and(Sides.any(Attacks.any(Backers.has(Them))))))).on(War),
    row("has_defensive_war_with", NATION, Names(NATION, |them| pair(them, Enemies.has(Them).and(Sides.any(Attackers.any(Backers.has(Them))))))).on(War),
    row("has_war_together_with", NATION, Names(NATION, |them| pair(them, Enemies.any(Enemies.has(Them))))),
    row("has_war_with_major", NATION, Is(|| Enemies.any(IsMajor))),
    row("has_civil_war", NATION, Is(|| CivilWars.any(true))),
    row("civilwar_target", NATION, Names(NATION, |them| CivilWars.has(them))),
    row("has_capitulated", NATION, Is(|| Victor.names_someone())),
    row("surrender_progress", NATION, Amount(|| either(Victor.names_someone(), 1.0, 0.0))).on(War),
    row("has_wargoal_against has_annex_war_goal", NATION, Names(NATION, |them| WarGoals.has(them))),
    row("can_declare_war_on", NATION, Names(NATION, |them| bind(Us.id(), them, all_of([Exists.expr(), Exists.of(Us), not(Enemies.has(Us)), not(is_allied(Us.expr()))])))).on(War),
    row("longest_war_length", NATION, Amount(|| bind(Us.id(), ID, Enemies.fold(Aggregate::Greatest, Today.minus(WarBegan.element(Us))).raised_to(0.0).over(30.0)))).on(War),
    row("war_length_with", NATION, Other(|it, entry| it.war_length_test(entry))).on(War),
    row("is_justifying_wargoal_against is_government_in_exile is_exiled_in is_hosting_exile is_exile_host has_border_war has_border_war_with has_border_war_between is_in_peace_conference has_offensive_war_without_friend has_mined has_enemy_naval_control has_naval_control has_naval_invasion_against_state has_any_captured_general has_any_general_captured_by has_core_occupation_modifier pc_is_loser pc_is_winner pc_is_on_winning_side pc_is_on_same_side_as pc_is_liberated pc_is_liberated_by pc_is_puppeted pc_is_puppeted_by", NATION, Fixed(false)).on(War),
    row("any_war_score casualties casualties_k casualties_inflicted_by days_since_capitulated has_casualties_war_support has_convoys_war_support has_bombing_war_support convoy_threat mine_threat has_mines received_expeditionary_forces has_volunteers_amount_from", NATION, Level(0.0)).on(War),

    row("strength_ratio naval_strength_ratio fighting_army_strength_ratio", NATION, Ratio(land)).on(Forces),
    row("enemies_strength_ratio enemies_naval_strength_ratio", NATION, Amount(|| Enemies.sum(land()).over(land().raised_to(1.0)))).on(Forces),
    row("alliance_strength_ratio alliance_naval_strength_ratio", NATION, Amount(|| FactionMembers.of(FactionLeader).sum(land()).raised_to(land()).over(Enemies.sum(land()).raised_to(1.0)))).on(Forces),
    row("num_divisions has_army_size", NATION, Amount(|| land().times(DIVISIONS_PER_STATE))).on(Forces),
    row("has_equipment has_manpower has_army_manpower has_navy_size has_deployed_air_force_size has_army_experience has_navy_experience has_air_experience has_fuel foreign_manpower manpower_per_military_factory has_manpower_for_recruit_change_to", NATION, Level(PLENTY)).on(Forces),
    row("stockpile_ratio fuel_ratio conscription_ratio energy_ratio naval_strength_comparison", NATION, Level(1.0)).on(Forces),
    row("divisions_in_state divisions_in_border_state num_divisions_in_states num_battalions_in_states army_manpower_in_state ships_in_area ships_in_state_ports num_planes_stationed_in_regions", NATION, Level(PLENTY)).on(Forces),
    row("num_of_nukes num_nukes_being_dropped num_nukes_left_to_drop amount_manpower_in_deployment_queue ai_wants_divisions current_conscription_amount target_conscription_amount garrison_manpower_need estimated_intel_max_armor estimated_intel_max_piercing num_fake_intel_divisions", NATION, Level(0.0)).on(Forces),
    row("has_template has_template_containing_unit has_template_majority_unit has_template_ai_majority_unit has_design_based_on ai_has_role_division ai_has_role_template", NATION, Fixed(true)).on(Forces),
    row("has_unit_leader", NATION, Fixed(false)).on(Forces),

    row("is_major", NATION, Is(|| IsMajor.expr())),
    row("num_of_factories num_of_controlled_factories", NATION, Amount(|| factories(Controlled))).on(Economy),
    row("num_of_owned_factories", NATION, Amount(|| factories(States))).on(Economy),
    row("num_of_civilian_factories num_of_available_civilian_factories num_of_civilian_factories_available_for_projects", NATION, Amount(|| Controlled.sum(CivilianFactories))).on(Economy),
    row("num_of_military_factories num_of_available_military_factories", NATION, Amount(|| Controlled.sum(MilitaryFactories))).on(Economy),
    row("num_of_naval_factories num_of_available_naval_factories", NATION, Amount(|| Controlled.sum(Dockyards))).on(Economy),
    row("ic_ratio", NATION, Ratio(|| factories(Controlled))).on(Economy),
    row("has_resources_in_country has_available_resources_in_country has_resources_in_collection has_built num_of_supply_nodes core_compliance core_resistance", NATION, Level(0.0)).on(Economy),
    row("has_military_industrial_organization has_railway_connection can_build_railway", WORLD, Fixed(true)).on(Economy),
    row("occupation_law", WORLD, Fixed(false)).on(Economy),
    row("amount_research_slots original_research_slots", NATION, Level(3.0)).on(Tech),
    row("num_researched_technologies land_doctrine_level has_mastery has_mastery_level has_breakthrough_points agency_upgrade_number num_of_operatives num_operative_slots num_free_operative_slots num_finished_operations decryption_progress intel_level_over compare_intel_with network_strength network_national_coverage", WORLD, Level(0.0)).on(Tech),
    row("has_intelligence_agency has_done_agency_upgrade has_tech_bonus is_researching_technology is_special_project_completed is_special_project_being_researched has_doctrine has_any_grand_doctrine has_completed_subdoctrine has_completed_track has_subdoctrine_in_track has_facility_specialization has_operation_token has_captured_operative has_finished_collecting_for_operation is_preparing_operation is_running_operation is_decrypting is_fully_decrypted is_cryptology_department_active is_active_decryption_bonuses_enabled has_shine_effect_on_focus", NATION, Fixed(false)).on(Tech),
    row("can_research", NATION, Fixed(true)).on(Tech),

    row("state", STATE, Names(STATE, |state| ID.equals(state))),
    row("is_owned_by", STATE, Names(NATION, |them| is(Owner, them))),
    row("is_controlled_by is_fully_controlled_by", STATE, Names(NATION, |them| is(Controller, them))),
    row("is_owned_and_controlled_by", STATE, Names(NATION, |them| is(Owner, them).and(Controller.equals(Owner)))),
    row("is_core_of", STATE, Names(NATION, |them| CoreOf.has(them))),
    row("is_claimed_by", STATE, Names(NATION, |them| ClaimedBy.has(them))),
    row("occupied_country_tag", STATE, Names(NATION, |them| CoreOf.has(them).and(not(CoreOf.has(Controller))))).on(Land),
    row("is_capital", STATE, Is(|| ID.equals(Capital.of(Owner)))),
    row("is_in_home_area", STATE, Is(|| CoreOf.has(Owner))).on(Map),
    row("is_coastal", STATE, Is(|| IsCoastal.expr())).on(Map),
    row("is_island_state is_one_state_island", STATE, Is(|| not(Borders.any(true)))).on(Map),
    row("region", STATE, Amount(|| Region.expr())).on(Map),
    row("is_on_continent", STATE, Holds(Continent)).on(Map),
    row("is_on_same_continent_as", STATE, Other(|it, entry| it.same_continent_test(entry.word()?))).on(Map),
    row("area has_terrain", WORLD, Fixed(false)).on(Map),
    row("distance_to", STATE, Level(1000.0)).on(Map),
    row("impassable", STATE, Is(|| IsImpassable.expr())),
    row("is_demilitarized_zone", STATE, Is(|| IsDemilitarized.expr())),
    row("has_state_category", STATE, Holds(Category)),
    row("state_population", STATE, Amount(|| Population.expr())),
    row("state_population_k", STATE, Amount(|| Population.over(1000.0))),
    row("free_building_slots", STATE, Level(PLENTY)).on(Economy),
    row("can_construct_building", STATE, Fixed(true)).on(Economy),
    row("non_damaged_building_level any_province_building_level", STATE, Other(|it, entry| it.building_level_test(entry))).on(Economy),
    row("has_resistance has_active_resistance", STATE, Is(|| Controller.names_someone().and(not(CoreOf.has(Controller))))).on(Economy),
    row("compliance compliance_speed resistance resistance_speed resistance_target has_resources_amount has_railway_level state_strategic_value state_and_terrain_strategic_value", STATE, Level(0.0)).on(Economy),
    row("days_since_last_strategic_bombing", STATE, Level(PLENTY)).on(War),
    row("is_border_conflict has_contested_owner has_damaged_buildings has_occupation_modifier", WORLD, Fixed(false)).on(War),

    row("has_character", NATION, Names(CHARACTER, |person| Characters.has(person))),
    row("has_country_leader", NATION, Other(|it, entry| it.leader_test(entry))),
    row("has_country_leader_ideology has_ideology", NATION, Other(|it, entry| Some(PartySubtype.element(Government).equals(it.symbol(entry.word()?))))),
    row("has_country_leader_with_trait", NATION, Other(|it, entry| Some(it.builder.character_trait(&entry.word()?.text).at(CHARACTER, PartyLeader.element(Government))))).on(Politics),
    row("can_be_country_leader", NATION, Names(CHARACTER, |person| IsPolitician.at(CHARACTER, person))),
    row("can_be_country_leader", CHARACTER, Is(|| IsPolitician.expr())),
    row("is_character", CHARACTER, Names(CHARACTER, |person| ID.equals(person))),
    row("has_nationality", CHARACTER, Names(NATION, |them| is(Nationality, them))),
    row("has_trait", CHARACTER, Other(|it, entry| Some(it.builder.character_trait(&entry.word()?.text).expr()))).on(Politics),
    row("has_ideology", CHARACTER, Other(|it, entry| Some(Leads.element(it.ideology(entry.word()?)?).equals(it.symbol(entry.word()?))))),
    row("has_ideology_group", CHARACTER, Other(|it, entry| Some(Leads.element(it.ideology(entry.word()?)?).names_someone()))),
    row("is_country_leader", CHARACTER, Is(|| ID.equals(PartyLeader.element(Government).of(Nationality)))),
    row("is_party_leader", CHARACTER, Is(leads_a_party)),
    row("is_unit_leader", CHARACTER, Is(|| IsGeneral.or(IsAdmiral))),
    row("is_army_leader", CHARACTER, Is(|| IsGeneral.expr())),
    row("is_corps_commander", CHARACTER, Is(|| IsGeneral.and(not(IsMarshal)))).on(Forces),
    row("is_field_marshal", CHARACTER, Is(|| IsMarshal.expr())).on(Forces),
    row("is_navy_leader", CHARACTER, Is(|| IsAdmiral.expr())),
    row("is_advisor", CHARACTER, Is(|| Slot.names_someone())),
    row("has_advisor_role is_character_slot", CHARACTER, Holds(Slot)).on(Advisors),
    row("is_political_advisor is_army_chief is_navy_chief is_air_chief is_high_command is_theorist", CHARACTER, Other(|it, entry| it.slot_test(entry))).on(Advisors),
    row("is_hired_as_advisor", CHARACTER, Is(|| IsHired.expr())),
    row("not_already_hired_except_as advisor_can_be_fired can_select_trait is_leader_visible", CHARACTER, Fixed(true)).on(Advisors),
    row("has_id has_army_ledger has_navy_ledger has_air_ledger is_female is_exiled_leader is_exiled_leader_from is_leading_army is_leading_army_group is_leading_army_in_province is_leading_volunteer_group is_assigned is_operative is_operative_captured operative_leader_mission is_general_captured is_promoted_from_unit has_ability is_active_scientist", CHARACTER, Fixed(false)).on(Forces),
    row("skill average_stats attack_skill_level defense_skill_level logistics_skill_level planning_skill_level num_units", CHARACTER, Level(2.0)).on(Forces),
];
