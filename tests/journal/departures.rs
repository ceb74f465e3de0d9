//! Where portent reads a journal differently from `exploration` 0.8.2, on purpose.

use serde_json::json;

use crate::{assert_refused, json, read, ways};

#[test]
fn exploring_and_returning_imply_a_way_back_unless_told_not_to() {
    let trip = "S Port / x sail Reef / x row Cay back / r swim Reef";
    assert_eq!(ways(trip, "Reef")["return"], json!({"to": "Port", "reciprocal": "sail"}));
    assert_eq!(ways("S Port / x sail Reef home / r drift Port", "Port")["return"]["reciprocal"], "drift");
    assert_eq!(ways("P reciprocals off / S Port / x sail Reef", "Reef"), json!(null));
}

#[test]
fn a_plain_explore_takes_an_observed_transition() {
    let sail = &ways("S Port / o sail / q !storm / x sail Reef home", "Port")["sail"];
    assert_eq!(*sail, json!({"to": "Reef", "reciprocal": "home", "requirement": "!storm"}));
}

#[test]
fn a_mechanism_is_declared_by_its_first_use_and_claimed_by_a_later_m() {
    assert_eq!(json("S Port / o sail / q tide:high")["mechanisms"], json!({"Port::tide": "off"}));
    let claimed = json("S Port / o sail / q !tide:high / x sail Reef / m tide:low");
    assert_eq!(claimed["mechanisms"], json!({"Reef::tide": "low"}));
    assert_eq!(claimed["decisions"]["Port"]["transitions"]["sail"]["requirement"], "!Reef::tide:high");
    assert_eq!(read("P strictMechanisms on / S Port / A set tide:high").warnings[0].code, "journal-mechanism");
}

#[test]
fn a_tight_block_is_read_whole_and_a_name_in_one_may_hold_spaces() {
    let trip = json("S [Old Port] / x [far side] [Salt Flats::Dry Well] / A gain [brass key] / A goto [Old Port]");
    assert_eq!(trip["decisions"]["Old Port"]["transitions"]["far side"]["to"], "Salt Flats::Dry Well");
    assert_eq!(trip["current"], json!({"position": "Old Port", "capabilities": ["brass key"]}));
}

#[test]
fn a_zone_before_a_mechanism_searches_that_zone() {
    let trip = "S Bay::Port / m tide:low / x sail Sea::Reef / m tide:low / A set Bay::tide:high";
    assert_eq!(json(trip)["mechanisms"], json!({"Bay::Port::tide": "high", "Sea::Reef::tide": "low"}));
}

#[test]
fn a_dash_deletes_an_observed_reciprocal() {
    let trip = "S Port / o falls Pool climb / x falls Pool -";
    assert_eq!((ways(trip, "Port"), ways(trip, "Pool")), (json!({"falls": {"to": "Pool"}}), json!(null)));
}

#[test]
fn an_implied_return_gives_way_until_it_is_used() {
    let replaced = "S Port / x sail Reef / o return Cay -";
    assert_eq!(ways(replaced, "Reef"), json!({"return": {"to": "Cay"}}));
    assert_eq!(ways(replaced, "Port"), json!({"sail": {"to": "Reef"}}));

    let not_made = "S Port / x sail Reef / x row Cay back / r swim Reef";
    assert_eq!(ways(not_made, "Cay")["swim"], json!({"to": "Reef"}));

    let not_moved = "S Port / x sail Reef / x row Cay / u Reef";
    assert_eq!(ways(not_moved, "Reef"), json!({"return": {"to": "Port", "reciprocal": "sail"}, "row": {"to": "Reef"}}));

    for use_of_it in ["t return / t sail", "qr O", "er gain salt", "gr calm", "nr calm", "Nr return"] {
        assert!(crate::refusal(&format!("S Port / x sail Reef / {use_of_it} / o return")).contains("already is"));
    }
}

#[test]
fn features_left_out_are_refused_by_name() {
    for (entry, column, feature) in [
        ("A edit [ w ]", 3, "`edit` effect"),
        ("d fleet plural", 9, "`plural` domain"),
        ("d fleet spreading", 9, "`spreading` domain"),
        ("f mate", 1, "`focus` entry"),
        ("A goto Port mate", 13, "`focus` as the second argument of `goto`"),
        ("context mate", 1, "`context` entry"),
    ] {
        assert_refused(&format!("S Port / {entry}"), &format!("2:{column}"), &format!("{feature} is not supported"));
    }
}

#[test]
fn doubtful_entries_are_refused() {
    assert_refused("S Port / p 0", "2:3", "a whole number cannot name a decision");
    for name in ["a*b", "a;b", "a??b", "a+c", "a+h", "a\"b", "a/b"] {
        assert_refused(&format!("S Port / o {name}"), "2:3", "not a valid name");
    }
    assert_refused("S Port / m tide:low / x sail Reef / m tide:low / q tide:low", "5:3", "could mean");
    assert_refused("S Port / o sail / q Moon::tide:low", "3:3", "no decision `Moon`");
    assert_refused("S Port / A save / @ / R", "4:1", "relative mode");
    assert_refused("S Port / A save / R slot0 grahp", "3:9", "did you mean `graph`?");
}

#[test]
fn rarer_forms_work_as_documented() {
    assert_eq!(json("S Port / .. explored / x sail Reef")["decisions"]["Port"]["status"], "exploring");

    let zones = json("S Bay::Port / zz Coast / z2 Realm / gzz a / gz2 b / tag@zone c / nz calm")["zones"].take();
    assert_eq!((&zones["Coast"]["tags"], &zones["Realm"]["tags"]), (&json!({"a": 1}), &json!({"b": 1})));
    assert_eq!(zones["Bay"], json!({"level": 0, "parents": ["Coast"], "tags": {"c": 1}, "annotations": ["calm"]}));

    let twice_seen = "S Port / x sail Reef home / t home / o row Reef paddle / qr oars / ur home";
    assert_eq!(ways(twice_seen, "Reef"), json!({"home": {"to": "Port", "reciprocal": "sail", "requirement": "oars"}}));

    assert_eq!(json("S Bay::Port / pd Pier")["current"]["position"], "Bay::Pier");
    assert_eq!(
        ways("S Port / o fish / q !storm / a fish", "Port"),
        json!({"fish": {"to": "Port", "requirement": "!storm"}})
    );
    assert_eq!(ways("S Port / o sail Reef home / xt sail Reef home", "Reef")["home"]["to"], "Port");
}

#[test]
fn the_cursor_the_position_and_mechanisms_stay_consistent() {
    assert_eq!(ways("S Port / o sail / Nt row / q oars", "Port")["row"]["requirement"], "oars");
    assert_eq!(ways("S Port / o sail / o row / ut sail / q oars", "Port")["sail"]["requirement"], "oars");

    let merged = json("S Port / x sail Reef home / m tide:low / u Port / gd busy");
    assert_eq!(merged["current"], json!({"position": "Port", "mechanisms": {"Port::tide": "low"}}));
    assert_eq!(merged["decisions"]["Port"]["tags"], json!({"busy": 1}));

    let deleted = "S Port / x sail Reef / m tide:low / Xd Reef";
    assert_eq!(json(deleted)["current"], json!({"mechanisms": {"Reef::tide": "low"}}));
    assert_refused(&format!("{deleted} / gt calm"), "5:1", "no current transition");
    assert_refused(&format!("{deleted} / gd calm"), "5:1", "nowhere");

    for (trip, here) in [
        ("S Port / x sail Reef / A goto Port", "Port"),
        ("S Port / x sail Reef / At bounce", "Port"),
        ("S Port / @ Reef / @ Cay / @", "Port"),
        ("S Port / A save / x sail Reef / R slot0 all-tokens", "Reef"),
    ] {
        let trip = json(&format!("{trip} / gd here"));
        assert_eq!((&trip["current"]["position"], &trip["decisions"][here]["tags"]["here"]), (&json!(here), &json!(1)));
    }
}
