//! The keys of effects.

use std::sync::LazyLock;

use super::{Lazy, Row, Table, row};
use crate::hoi4::fields::Field::{self, *};
use crate::hoi4::fields::{CHARACTER, NATION, STATE, WORLD};
use crate::hoi4::lower::Lowerer;
use crate::hoi4::routines::Routines;
use crate::model::{Expr, KindId};
use crate::paradox::shorthand::*;
use crate::paradox::syntax::ScriptEntry;

#[derive(Clone, Copy)]
pub enum Action {
    /// It only shows something.
    Shows,
    /// It acts on what portent keeps no account of.
    Ignored,
    Adds(Field),
    Sets(Field),
    /// It takes `yes` or `no`.
    Turns(Field),
    /// It takes a name.
    Calls(Field),
    /// Whatever it takes, it does this.
    Does(fn(&Routines) -> Statements),
    /// It takes an entity of this kind.
    With(KindId, fn(&Routines, Expr) -> Statements),
    /// `None` if its value is of no use, which may have been reported.
    Other(fn(&mut Lowerer, &ScriptEntry) -> Option<Statements>),
}

use Action::*;

/// Runs statements for another entity, with the one in scope now in `Us`.
fn as_them(kind: KindId, other: Expr, body: Statements) -> Statements {
    steps([set(Them, other), set(Us, ID), within(kind, Them, [body])])
}

pub static EFFECTS: Lazy<Action> = LazyLock::new(|| Table::new(ROWS));

#[rustfmt::skip]
const ROWS: &[Row<Action>] = &[
    row("custom_effect_tooltip effect_tooltip event_option_tooltip show_ideas_tooltip show_unit_leaders_tooltip show_mio_tooltip character_list_tooltip unlock_decision_tooltip unlock_decision_category_tooltip activate_mission_tooltip unlock_mio_trait_tooltip unlock_mio_policy_tooltip unlock_military_industrial_organization_tooltip play_song scoped_play_song sound_effect scoped_sound_effect goto_state goto_province print_variables force_update_map_mode force_update_dynamic_modifier mark_technology_tree_layout_dirty activate_shine_on_focus deactivate_shine_on_focus set_power_balance_gfx set_party_name set_faction_name set_state_name reset_state_name set_province_name reset_province_name set_character_name set_portraits set_leader_name set_leader_portrait set_leader_description set_country_leader_name set_country_leader_portrait set_country_leader_description create_entity destroy_entity set_entity_animation set_entity_movement set_entity_position set_entity_rotation set_entity_scale select_tech_tree_icon_origin randomize_weather add_history_entry ai_message change_tag_from reserve_dynamic_country", WORLD, Shows),
    row("log", WORLD, Other(|it, entry| Some(it.log(entry)))),
    row("country_event news_event state_event unit_leader_event operative_leader_event", WORLD, Other(|it, entry| it.send(entry))),
    row("random", WORLD, Other(|it, entry| it.by_chance(entry))),
    row("random_list", WORLD, Other(|it, entry| Some(it.random_list(entry)))),
    row("meta_effect", WORLD, Other(|it, entry| it.meta_effect(entry))),
    row("save_event_target_as save_global_event_target_as clear_global_event_target", WORLD, Other(|it, entry| it.change_target(entry))),
    row("clear_global_event_targets", WORLD, Other(|it, _| Some(it.clear_global_targets()))),

    row("set_global_flag clr_global_flag modify_global_flag", WORLD, Other(|it, entry| it.change_flag(entry))),
    row("set_country_flag clr_country_flag modify_country_flag", NATION, Other(|it, entry| it.change_flag(entry))),
    row("set_state_flag clr_state_flag modify_state_flag", STATE, Other(|it, entry| it.change_flag(entry))),
    row("set_character_flag clr_character_flag modify_character_flag set_unit_leader_flag clr_unit_leader_flag modify_unit_leader_flag", CHARACTER, Other(|it, entry| it.change_flag(entry))),
    row("add_dynamic_modifier remove_dynamic_modifier", WORLD, Other(|it, entry| it.change_dynamic_modifier(entry))),
    row("set_variable add_to_variable subtract_from_variable multiply_variable divide_variable modulo_variable clamp_variable round_variable clear_variable set_variable_to_random randomize_variable set_temp_variable add_to_temp_variable subtract_from_temp_variable multiply_temp_variable divide_temp_variable modulo_temp_variable clamp_temp_variable round_temp_variable set_temp_variable_to_random randomize_temp_variable", WORLD, Other(|it, entry| it.change_variable(entry))),
    row("add_to_array remove_from_array clear_array resize_array add_to_temp_array remove_from_temp_array clear_temp_array resize_temp_array", WORLD, Other(|it, entry| it.change_array(entry))),
    row("for_each_loop for_each_scope_loop random_scope_in_array", WORLD, Other(|it, entry| it.array_loop(entry))),
    row("for_loop_effect", WORLD, Other(|it, entry| Some(it.counting_loop(entry)))),
    row("while_loop_effect", WORLD, Other(|it, entry| Some(it.while_loop(entry)))),
    row("find_highest_in_array find_lowest_in_array", WORLD, Other(|it, entry| it.find_in_array(entry))),
    row("get_highest_scored_country get_highest_scored_country_temp", WORLD, Other(|it, entry| it.highest_scored(entry))),
    row("get_sorted_scored_countries get_sorted_scored_countries_temp", WORLD, Other(|it, entry| Some(it.skip(entry)))),

    row("add_ideas remove_ideas", NATION, Other(|it, entry| Some(it.change_ideas(entry)))),
    row("add_timed_idea swap_ideas", NATION, Other(|it, entry| Some(it.replace_ideas(entry)))),
    row("modify_timed_idea", NATION, Other(|it, entry| it.extend_idea(entry))),
    row("remove_ideas_with_trait", NATION, Other(|it, entry| Some(it.remove_ideas_with_trait(entry.word()?)))),
    row("activate_advisor deactivate_advisor", NATION, Other(|it, entry| it.change_idea(entry.word()?, entry.name() == "activate_advisor", None))),
    row("complete_national_focus unlock_national_focus uncomplete_national_focus", NATION, Other(|it, entry| it.change_focus(entry))),
    row("load_focus_tree", NATION, Other(|it, entry| it.load_tree(entry))),
    row("mark_focus_tree_layout_dirty", NATION, Does(|_| set(BranchesAreStale, true))),
    row("activate_mission activate_decision activate_targeted_decision", NATION, Other(|it, entry| it.activate(entry))),
    row("remove_mission remove_decision remove_targeted_decision", NATION, Other(|it, entry| it.deactivate(entry))),
    row("add_days_mission_timeout add_days_remove", NATION, Other(|it, entry| it.extend_timer(entry))),
    row("set_technology", NATION, Other(|it, entry| Some(it.set_technologies(entry)))),
    row("add_to_tech_sharing_group remove_from_tech_sharing_group", NATION, Other(|it, entry| Some(set(it.sharing_group(entry.word()?), entry.name().starts_with("add"))))),
    row("set_rule", NATION, Other(|it, entry| Some(steps(entry.entries().iter().filter_map(|rule| rule.word()?.truth().map(|on| set(it.country_rule(&rule.key), on))))))),
    row("set_power_balance remove_power_balance add_power_balance_value", NATION, Other(|it, entry| it.change_balance(entry))),

    row("add_political_power", NATION, Adds(PoliticalPower)),
    row("set_political_power", NATION, Sets(PoliticalPower)),
    row("add_stability", NATION, Adds(Stability)),
    row("set_stability", NATION, Sets(Stability)),
    row("add_war_support", NATION, Adds(WarSupport)),
    row("set_war_support", NATION, Sets(WarSupport)),
    row("add_threat add_named_threat", WORLD, Other(|it, entry| Some(add(Threat, it.value(entry.word().or(entry.field("threat"))?).over(100.0))))),
    row("set_cosmetic_tag", NATION, Calls(CosmeticTag)),
    row("drop_cosmetic_tag", NATION, Does(|_| set(CosmeticTag, NOBODY))),
    row("set_major", NATION, Other(|_, entry| Some(steps([AlwaysMajor, IsMajor].map(|field| set(field, entry.word().and_then(|it| it.truth()) == Some(true))))))),
    row("set_politics", NATION, Other(|it, entry| Some(it.set_politics(entry)))),
    row("hold_election", WORLD, With(NATION, |game, them| within(NATION, them, [game.hold_election.call([])]))),
    row("add_popularity set_political_party", NATION, Other(|it, entry| it.change_popularity(entry))),
    row("set_popularities", NATION, Other(|it, entry| Some(it.set_popularities(entry)))),

    row("capital set_capital", NATION, With(STATE, |_, state| steps([set(Seat, state), set(Capital, Seat)]))),
    row("transfer_state", NATION, With(STATE, |game, state| as_them(STATE, state, game.transfer.call([Us.expr()])))),
    row("set_state_owner", NATION, With(STATE, |game, state| as_them(STATE, state, game.set_owner.call([Us.expr()])))),
    row("set_state_controller", NATION, With(STATE, |game, state| as_them(STATE, state, game.set_controller.call([Us.expr()])))),
    row("transfer_state_to", STATE, With(NATION, |game, them| game.transfer.call([them]))),
    row("set_state_owner_to", STATE, With(NATION, |game, them| game.set_owner.call([them]))),
    row("set_state_controller_to", STATE, With(NATION, |game, them| game.set_controller.call([them]))),
    row("add_state_core", NATION, With(STATE, |_, state| include(Cores, state))),
    row("remove_state_core", NATION, With(STATE, |_, state| exclude(Cores, state))),
    row("add_state_claim", NATION, With(STATE, |_, state| include(Claims, state))),
    row("remove_state_claim", NATION, With(STATE, |_, state| exclude(Claims, state))),
    row("add_core_of", STATE, With(NATION, |_, them| include(CoreOf, them))),
    row("remove_core_of", STATE, With(NATION, |_, them| exclude(CoreOf, them))),
    row("add_claim_by", STATE, With(NATION, |_, them| include(ClaimedBy, them))),
    row("remove_claim_by", STATE, With(NATION, |_, them| exclude(ClaimedBy, them))),
    row("set_demilitarized_zone", STATE, Turns(IsDemilitarized)),
    row("set_state_category", STATE, Calls(Category)),
    row("add_building_construction remove_building set_building_level", STATE, Other(|it, entry| it.change_building(entry))),
    row("add_offsite_building", NATION, Other(|it, entry| Some(add(OffsiteFactories, it.value(entry.field("level")?))))),
    row("annex_country", NATION, With(NATION, |game, them| game.annex.call([them]))),
    row("release release_on_controlled", NATION, With(NATION, |game, them| game.release.call([them]))),
    row("release_puppet release_puppet_on_controlled release_autonomy puppet set_autonomy", NATION, Other(|it, entry| it.change_subject(entry))),
    row("end_puppet", NATION, With(NATION, |game, them| game.subject.call([them, NOBODY.expr()]))),
    row("start_civil_war", NATION, Other(|it, entry| it.civil_war(entry))),
    row("create_dynamic_country", WORLD, Other(|it, entry| it.dynamic_country(entry))),

    row("create_faction create_faction_from_template", NATION, Does(|game| game.create_faction.call([]))),
    row("add_to_faction", NATION, With(NATION, |game, them| game.enlist.call([them]))),
    row("leave_faction", NATION, Does(|game| game.leave_faction.call([]))),
    row("remove_from_faction", NATION, With(NATION, |game, them| within(NATION, them, [game.leave_faction.call([])]))),
    row("dismantle_faction", NATION, Does(|_| clear(FactionMembers))),
    row("set_faction_leader", NATION, Does(|game| game.lead_faction.call([]))),
    row("give_guarantee", NATION, With(NATION, |_, them| include(Guarantees, them))),
    row("give_military_access", NATION, With(NATION, |_, them| include(Guests, them))),
    row("send_embargo", NATION, With(NATION, |_, them| include(Embargoes, them))),
    row("break_embargo", NATION, With(NATION, |_, them| exclude(Embargoes, them))),
    row("diplomatic_relation", NATION, Other(|it, entry| it.change_relation(entry))),
    row("add_opinion_modifier reverse_add_opinion_modifier remove_opinion_modifier", NATION, Other(|it, entry| it.change_opinion(entry))),
    row("declare_war_on", NATION, Other(|it, entry| it.declare_war(entry))),
    row("add_to_war", NATION, Other(|it, entry| Some(it.routines.join_war.call([it.named(entry.field("targeted_alliance")?, NATION)?, it.named(entry.field("enemy")?, NATION)?])))),
    row("white_peace", NATION, With(NATION, |game, them| game.white_peace.call([them]))),
    row("create_wargoal", NATION, With(NATION, |_, them| include(WarGoals, them))),
    row("remove_wargoal", NATION, With(NATION, |_, them| exclude(WarGoals, them))),
    row("add_civil_war_target", NATION, With(NATION, |_, them| include(CivilWars, them))),
    row("remove_civil_war_target", NATION, With(NATION, |_, them| exclude(CivilWars, them))),

    row("recruit_character", NATION, With(CHARACTER, |game, person| game.recruit.call([person]))),
    row("generate_character", NATION, Other(|it, entry| it.generate_character(entry))),
    row("set_nationality", WORLD, Other(|it, entry| it.set_nationality(entry))),
    row("retire retire_character kill_country_leader retire_country_leader kill_ideology_leader retire_ideology_leader", WORLD, Other(|it, entry| it.retire(entry))),
    row("promote_character", WORLD, Other(|it, entry| it.promote(entry))),
    row("add_country_leader_role remove_country_leader_role", WORLD, Other(|it, entry| it.change_leader_role(entry))),
    row("create_country_leader", NATION, Other(|it, entry| it.create_leader(entry))),
    row("set_country_leader_ideology", NATION, Other(|it, entry| Some(set(PartySubtype.element(Government), it.symbol(entry.word()?))))),
    row("add_trait remove_trait add_unit_leader_trait remove_unit_leader_trait add_country_leader_trait remove_country_leader_trait swap_ruler_traits swap_country_leader_traits", WORLD, Other(|it, entry| it.change_trait(entry))),
    row("add_corps_commander_role add_field_marshal_role add_naval_commander_role remove_unit_leader_role add_advisor_role remove_advisor_role", WORLD, Other(|it, entry| it.change_role(entry))),

    row("oob load_oob set_oob set_air_oob set_naval_oob set_keyed_oob set_convoys starting_train_buffer starting_truck_buffer create_unit create_ship create_railway_gun delete_unit delete_units delete_unit_template_and_units destroy_ships destroy_unit damage_units division_template change_division_template add_units_to_division_template set_division_template_lock country_lock_all_division_template set_division_template_cap clear_division_template_cap set_division_force_allow_recruiting create_colonial_division_template set_unit_organization teleport_armies teleport_railway_guns_to_deploy_province transfer_ship transfer_navy transfer_units_fraction recall_volunteers_from recall_attache add_manpower army_experience navy_experience air_experience add_command_power add_ace add_mines add_nuclear_bombs launch_nuke add_fuel set_fuel set_fuel_ratio add_unit_bonus add_temporary_buff_to_units add_divisional_commander_xp add_unit_medal_to_latest_entry promote_officer_to_general supply_units boost_planning get_supply_vehicles get_supply_vehicles_temp unlock_subunit unlock_tactic add_region_efficiency", WORLD, Ignored),
    row("add_equipment_to_stockpile add_equipment_production add_equipment_subsidy add_equipment_bonus add_design_template_bonus create_equipment_variant set_equipment_version_number send_equipment send_equipment_fraction set_equipment_fraction create_production_license create_import create_purchase_contract cancel_purchase_contract give_market_access give_resource_rights remove_resource_rights add_resource add_cic modify_building_resources add_extra_state_shared_building_slots damage_building construct_building_in_random_province build_railway add_state_modifier add_province_modifier remove_province_modifier set_victory_points add_victory_points strategic_province_location strategic_state_location add_scaled_political_power", WORLD, Ignored),
    row("add_tech_bonus add_doctrine_cost_reduction add_research_slot set_research_slots inherit_technology transfer_technology steal_random_tech_bonus modify_tech_sharing_bonus set_grand_doctrine set_sub_doctrine add_mastery add_mastery_bonus add_daily_mastery complete_special_project add_breakthrough_points add_breakthrough_progress reduce_focus_completion_cost remove_decision_on_cooldown create_intelligence_agency upgrade_intelligence_agency add_intel add_decryption add_operation_token remove_operation_token create_operative_leader capture_operative kill_operative turn_operative free_operative free_random_operative harm_operative_leader force_operative_leader_into_hiding add_nationality set_faction_spymaster generate_scientist_character add_scientist_role remove_scientist_role add_scientist_level add_scientist_trait add_scientist_xp injure_scientist_for_days", WORLD, Ignored),
    row("add_compliance set_compliance add_resistance set_resistance add_resistance_target remove_resistance_target start_resistance cancel_resistance force_enable_resistance force_disable_resistance add_state_resistance_compliance_modifier remove_state_resistance_compliance_modifier set_garrison_strength set_occupation_law set_occupation_law_where_available add_collaboration set_collaboration set_province_controller set_state_province_controller add_contested_owner remove_contested_owner set_border_war set_border_war_data cancel_border_war finalize_border_war start_peace_conference set_truce become_exiled_in end_exile remove_exile_tag add_legitimacy set_legitimacy add_autonomy_ratio add_autonomy_score add_ai_strategy ai_strategy add_relation_modifier remove_relation_modifier add_relation_rule_override remove_relation_rule_override set_relation_rule set_party_rule clear_rule add_power_balance_modifier remove_power_balance_modifier remove_all_power_balance_modifiers add_faction_goal remove_faction_goal add_faction_goal_slot add_faction_influence_ratio add_faction_influence_score add_faction_initiative add_faction_power_projection set_faction_manifest set_faction_rule set_faction_upgrade set_faction_member_upgrade_min set_faction_military_unlocked set_faction_research_unlocked", WORLD, Ignored),
    row("start_border_war", WORLD, Other(|it, entry| Some(it.border_war(entry)))),
    row("create_corps_commander create_field_marshal create_navy_leader remove_unit_leader promote_leader demote_leader add_skill_level add_attack add_defense add_planning add_logistics add_maneuver add_coordination add_max_trait add_random_trait add_random_valid_trait_from_unit add_timed_unit_leader_trait replace_unit_leader_trait gain_xp set_can_be_fired_in_advisor_role capture_by release_from_captivity release_captured_generals_from global_every_army_leader party_leader", WORLD, Ignored),
];
