//! Names in titles and options.

use portent::Scenario;

use crate::support::Folder;
use crate::world::{load, world};

const NAMES: &[u8] = b"AAA;Avalon;x\nAAA_ADJ;\xa7YAvalonian\xa7W;x\nBBB;Brig;x\nPROV1;Camelot;x\nwest;The Marches;x
upper;Highland;x\ncrown_ruler;Majesty;x";

fn named(events: &str) -> Folder {
    let folder = world(events);
    folder.write("localisation/names.csv", NAMES);
    folder
}

fn listed_titles(scenario: &Scenario) -> Vec<&str> {
    scenario.model().events.iter().map(|event| event.title.as_deref().unwrap()).collect()
}

fn played_titles(scenario: &Scenario) -> Vec<String> {
    scenario.run(0).unwrap().firings().map(|it| it.texts.title.unwrap().into_owned()).collect()
}

#[test]
fn a_word_reads_as_words_in_a_list_and_as_a_name_in_play() {
    let cases = [
        ("$COUNTRY$, $country_adj$", "[country], [country's]", "Avalon, Avalonian"),
        ("$CAPITAL$ in $STATENAME$, $YEAR$", "[capital] in [state], [year]", "Camelot in The Marches, 1836"),
        ("$MONARCHTITLE$ of the $COUNTRYCULTURE$", "[ruler] of the [culture]", "Majesty of the Highland"),
        (
            "$FROMCOUNTRY$ and $SPHEREMASTER$",
            "[other country] and [sphere leader]",
            "[other country] and [sphere leader]",
        ),
        ("$CB_TARGET_NAME_ADJ$ $NEW_WORD|Y$", "[target country's] [new word]", "[target country's] [new word]"),
        ("$5 or $6 for $COUNTRY$$", "$5 or $6 for [country]$", "$5 or $6 for Avalon$"),
    ];
    let events = cases.iter().enumerate().map(|(id, case)| {
        format!("country_event = {{ id = {id} title = \"{}\" trigger = {{ tag = AAA }} option = {{ }} }}\n", case.0)
    });
    let scenario = load(&named(&events.collect::<String>()), "1836-02", &[]);
    assert_eq!(listed_titles(&scenario), cases.map(|case| case.1));
    let mut played = played_titles(&scenario);
    played.sort_by_key(|title| cases.iter().position(|case| case.2 == title));
    assert_eq!(played, cases.map(|case| case.2));
}

#[test]
fn a_provinces_event_names_its_owner_and_the_files_name_what_no_text_does() {
    let events = "province_event = { id = 1 title = \"$PROVINCENAME$, $STATENAME$, $COUNTRY$: $PROVINCECULTURE$\"
            trigger = { province_id = 3 } option = { BBB = { country_event = 2 } } }
        country_event = { id = 2 is_triggered_only = yes title = \"$FROMCOUNTRY_ADJ$ envoy\"
            option = { name = \"To the $COUNTRY_ADJ$ court\" } }";
    let folder = named(events);
    folder.write("map/region.txt", "west = { 1 2 } middle = { 3 4 } # Midlands\neast = { 5 6 8 } isle = { 7 }");
    let scenario = load(&folder, "1836-02", &[]);
    assert_eq!(played_titles(&scenario), ["Three, Midlands, Avalon: Sandy", "Avalonian envoy"]);
    let chronicle = scenario.run(0).unwrap();
    assert_eq!(chronicle.firings().last().unwrap().texts.text.as_deref(), Some("To the Brig court"));
}

#[test]
fn a_title_that_the_mod_has_no_text_for_is_the_authors_comment() {
    let events = "# Above\ncountry_event = { id = 1\n title = \"EVTNAME1\" # Beside\n }
        ## The Heading ##\r\ncountry_event = { id = 2\n title = EVTNAME2 }
        country_event = { id = 3 # By the id\n title = news.3.t }
        # Far above\n\ncountry_event = { id = 4 title = EVTNAME4 }
        # year = 1850\ncountry_event = { id = 5 title = EVTNAME5 }
        # Above\ncountry_event = { id = 6 title = \"Written Out\" }";
    let scenario = load(&world(events), "1836-02", &[]);
    assert_eq!(listed_titles(&scenario), ["Beside", "The Heading", "By the id", "EVTNAME4", "EVTNAME5", "Written Out"]);
}
