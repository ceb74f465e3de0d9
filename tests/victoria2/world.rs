//! A tiny world for tests to put their events in.
//!
//! From west to east: AAA owns 1, 2 and 3; BBB owns 4; 5 is empty; CCC owns 6; DDD owns 8; then comes the sea, 9, with
//! AAA's colony 7 in it, and round to 1 again. REL and UNI own nothing.

use portent::Scenario;

use crate::compare::compare;
use crate::support::Folder;

const FILES: &[(&str, &str)] = &[
    ("common/countries.txt", "AAA = \"countries/A.txt\" BBB = b CCC = c DDD = d REL = r UNI = u dynamic_tags = yes"),
    (
        "common/countries/A.txt",
        "party = { name = old ideology = tory trade = closed } party = { name = new ideology = whig trade = open }",
    ),
    ("common/defines.lua", "GREAT_NATIONS_COUNT = 1, -- only AAA\nBADBOY_LIMIT = 20,"),
    ("common/cultures.txt", "hill = { upper = { } lower = { } union = UNI } shore = { sandy = { } union = DDD } lone = { odd = { } }"),
    ("common/religion.txt", "faiths = { sun = { } moon = { } }"),
    ("common/governments.txt", "crown = { election = no } senate = { election = yes }"),
    ("common/ideologies.txt", "all = { tory = { } whig = { } red = { date = 1850.1.1 } }"),
    ("common/goods.txt", "raw = { wool = { } salt = { } }"),
    ("common/nationalvalues.txt", "duty = { } joy = { }"),
    ("common/event_modifiers.txt", "boom = { prestige = 1 } bust = { }"),
    ("common/static_modifiers.txt", "peace = { badboy = -0.125 }"),
    (
        "common/issues.txt",
        "party_issues = { trade = { closed = { } open = { } } } political_reforms = { votes = { few = { } many = { } } }
         social_reforms = { care = { no_care = { } alms = { } } } economic_reforms = { mint = { barter = { } coins = { } } }
         military_reforms = { drill = { mob = { } ranks = { } } }",
    ),
    ("poptypes/herders.txt", "strata = poor"),
    ("poptypes/lords.txt", "strata = rich"),
    ("technologies/all.txt", "looms = { year = 1900 } rails = { year = 1840 } wires = { year = 1900 }"),
    ("inventions/all.txt", "shuttle = { limit = { looms = 1 } } morse = { limit = { wires = 1 } }"),
    ("map/default.map", "sea_starts = { 9 }"),
    ("map/region.txt", "west = { 1 2 } middle = { 3 4 } east = { 5 6 8 } isle = { 7 } rim = { 1 7 }"),
    ("map/continent.txt", "north = { provinces = { 1 2 4 5 6 8 } } south = { provinces = { 3 7 } }"),
    (
        "history/countries/AAA - A.txt",
        "capital = 1 primary_culture = upper culture = lower religion = sun government = crown nationalvalue = duty
         schools = guilds civilized = yes prestige = 50 literacy = 0.4 plurality = 10 looms = 1 mint = coins drill = ranks
         ruling_party = old upper_house = { tory = 75 whig = 25 } set_country_flag = Proud set_global_flag = dawn
         oob = \"/AAA.txt\" 1861.1.1 = { government = senate }",
    ),
    ("history/countries/BBB - B.txt", "capital = 4 primary_culture = lower religion = moon civilized = yes prestige = 5"),
    ("history/countries/CCC - C.txt", "capital = 6 primary_culture = odd"),
    ("history/countries/DDD - D.txt", "capital = 8 primary_culture = sandy"),
    ("history/countries/REL - R.txt", "capital = 3 primary_culture = sandy"),
    ("history/units/AAA.txt", "BBB = { value = 120 level = 5 }"),
    (
        "history/diplomacy/all.txt",
        "alliance = { first = AAA second = BBB start_date = 1830.1.1 end_date = 1900.1.1 }
         alliance = { first = AAA second = DDD start_date = 1860.1.1 end_date = 1900.1.1 }
         substate = { first = AAA second = CCC start_date = 1836.1.1 end_date = 1900.1.1 }",
    ),
    ("history/provinces/a/1 - One.txt", "owner = AAA add_core = AAA trade_goods = wool life_rating = 30 naval_base = 1"),
    ("history/provinces/a/2 - Two.txt", "owner = AAA add_core = AAA terrain = hills is_slave = yes"),
    ("history/provinces/a/3 - Three.txt", "owner = BBB add_core = REL 1830.1.1 = { owner = AAA } 1861.1.1 = { owner = REL }"),
    ("history/provinces/a/3 - Three.txt.bak", "owner = DDD"),
    ("history/provinces/4 - Four.txt", "owner = BBB add_core = BBB add_core = AAA"),
    ("history/provinces/6 - Six.txt", "owner = CCC"),
    ("history/provinces/7 - Seven.txt", "owner = AAA colonial = 2"),
    ("history/provinces/8 - Eight.txt", "owner = DDD"),
    (
        "history/pops/1836.1.1/all.txt",
        "1 = { herders = { culture = upper religion = sun size = 900 } lords = { culture = lower religion = moon size = 100 } }
         3 = { herders = { culture = sandy religion = moon size = 500 } }",
    ),
];

/// A 24-bit bitmap that stores each line of red, green and blue pixels so many times, in the order given.
pub fn bitmap(lines: &[Vec<[u8; 3]>], times: usize) -> Vec<u8> {
    let stored = |line: &Vec<[u8; 3]>| {
        let mut bytes: Vec<u8> = line.iter().flat_map(|&[red, green, blue]| [blue, green, red]).collect();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        bytes.repeat(times)
    };
    let pixels = lines.iter().map(stored).collect::<Vec<_>>().concat();
    let [size, width, height] = [pixels.len(), lines[0].len(), lines.len() * times].map(|it| it as u32);
    let header: [u32; 13] = [54 + size, 0, 54, 40, width, height, 24 << 16 | 1, 0, size, 0, 0, 0, 0];
    [b"BM".as_slice(), header.map(u32::to_le_bytes).as_flattened(), &pixels].concat()
}

pub fn world(events: &str) -> Folder {
    let folder = Folder::with(FILES);
    folder.write("map/definition.csv", (1..=9).map(|id| format!("{id};{id};0;0;x\n")).collect::<String>());
    folder.write("map/provinces.bmp", bitmap(&[[1, 2, 3, 4, 5, 6, 8, 9, 7, 9].map(|id| [id, 0, 0]).into()], 1));
    folder.write("events/main.txt", events);
    folder
}

/// With no wars, revolts, crises, colonies or new ties but those that scripts bring about.
pub fn load(folder: &Folder, end: &str, settings: &[&str]) -> Scenario {
    let end = format!("end={end}");
    let calm = "war.outbreak=0 war.peace=0 war.claim=0 war.allies=0 revolts.outbreak=0 crisis.outbreak=0 \
        land.colonising=0 land.statehood=0 influence.gain=0 diplomacy.alliance=0 diplomacy.lapse=0 rank.arts=0";
    folder.load(&[&calm.split(' ').collect::<Vec<_>>(), &[end.as_str()][..], settings].concat()).unwrap()
}

/// An event that fires once, as soon as its trigger holds.
pub fn event(id: usize, trigger: &str, effect: &str) -> String {
    format!("country_event = {{ id = {id} fire_only_once = yes trigger = {{ {trigger} }} option = {{ {effect} }} }}\n")
}

/// Each firing of the first campaign, as "1836-01 AAA 1". The naive simulator has to agree.
pub fn firings(scenario: &Scenario) -> Vec<String> {
    assert!(compare(scenario.simulator(), &mut portent::sim::Campaign::new(scenario.simulator()), 0).is_some());
    scenario.run(0).unwrap().firings().map(|it| format!("{} {} {}", it.date.month, it.nation, it.event)).collect()
}

/// Each warning but the proofs, as "code file:line message".
pub fn warnings(scenario: &Scenario) -> Vec<String> {
    let place = |span| scenario.model().sources.position(span);
    let all = scenario
        .warnings()
        .iter()
        .filter(|it| it.code != "impossible")
        .map(|it| (it, it.span.map(place).map(|at| format!("{}:{}", at.file, at.line))));
    all.map(|(it, at)| format!("{} {} {}", it.code, at.unwrap_or_default(), it.message)).collect()
}

/// How often an event fires in a campaign, on average.
pub fn rate(scenario: &Scenario, id: &str, campaigns: u64) -> f64 {
    scenario.odds(campaigns).unwrap().event(id).unwrap().firings.value
}
