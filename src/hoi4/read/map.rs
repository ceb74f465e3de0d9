//! The states, and what the map's files say of each.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{Scripts, listed};
use crate::paradox::files::Files;
use crate::paradox::map::{colours, drawn_borders, rows};
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::source::Diagnostic;

/// A variable holds a state as its number, so these are kept well below the numbers that stand for anything else.
pub const MAX_STATE_ID: u64 = 9_999;
/// Without the bitmap, a larger region says nothing of who borders whom.
const LARGEST_REGION: usize = 200;
const USUAL_CONTINENTS: [&str; 7] =
    ["europe", "north_america", "south_america", "australia", "africa", "asia", "middle_east"];

pub struct State<'s> {
    pub entry: &'s ScriptEntry,
    pub region: u64,
    pub continent: Option<String>,
    pub is_coastal: bool,
    pub borders: BTreeSet<u64>,
}

pub struct Map<'s> {
    pub states: BTreeMap<u64, State<'s>>,
    /// The state that each province lies in.
    pub provinces: HashMap<u64, u64>,
    pub continents: Vec<String>,
}

fn provinces_of(block: &ScriptEntry) -> impl Iterator<Item = u64> {
    block.all("provinces").flat_map(listed).filter_map(Word::id)
}

impl<'s> Map<'s> {
    pub fn read(files: &mut Files, scripts: &'s Scripts) -> Self {
        let mut states = BTreeMap::new();
        for entry in scripts.states.iter().filter(|entry| entry.name() == "state") {
            let Some(id) = entry.field("id").and_then(Word::id).filter(|id| (1..=MAX_STATE_ID).contains(id)) else {
                let message = format!("this state has no `id` from 1 to {MAX_STATE_ID}");
                files
                    .diagnostics
                    .push(Diagnostic::warning("missing-field", message).at(entry.key.span).label("it is skipped"));
                continue;
            };
            states.insert(id, State { entry, region: 0, continent: None, is_coastal: false, borders: BTreeSet::new() });
        }
        let provinces = states.iter().flat_map(|(&id, it)| provinces_of(it.entry).map(move |it| (it, id))).collect();
        let written = files.entries("map/continent.txt");
        let mut continents: Vec<String> = written.iter().flat_map(listed).map(|word| word.text.to_string()).collect();
        if continents.is_empty() {
            continents = USUAL_CONTINENTS.map(String::from).into();
        }
        let mut map = Self { states, provinces, continents };

        for region in files.entries_of(&files.names_in("map/strategicregions"), false) {
            let id = region.field("id").and_then(Word::id).unwrap_or_default();
            provinces_of(&region).for_each(|province| map.state_at(province).into_iter().for_each(|it| it.region = id));
        }
        let table = files.text("map/definition.csv");
        for row in rows(table) {
            let [id, _, _, _, kind, coastal, _, continent, ..] = row[..] else { continue };
            let continent = continent.parse::<usize>().ok().and_then(|it| map.continents.get(it.checked_sub(1)?));
            let continent = continent.cloned();
            if let Some(state) =
                id.parse().ok().and_then(|id| map.state_at(id)).filter(|_| kind.eq_ignore_ascii_case("land"))
            {
                state.is_coastal |= coastal.eq_ignore_ascii_case("true");
                state.continent = state.continent.take().or(continent);
            }
        }
        let colours = colours(table);
        let pairs: Vec<(u64, u64)> = match drawn_borders(files, &colours, "map") {
            Some(drawn) => {
                drawn.iter().filter_map(|(a, b)| Some((*map.provinces.get(a)?, *map.provinces.get(b)?))).collect()
            }
            None => map.region_mates(),
        };
        for (a, b) in pairs.into_iter().filter(|(a, b)| a != b).flat_map(|(a, b)| [(a, b), (b, a)]) {
            map.states.entry(a).and_modify(|state| _ = state.borders.insert(b));
        }
        map
    }

    fn state_at(&mut self, province: u64) -> Option<&mut State<'s>> {
        self.states.get_mut(self.provinces.get(&province)?)
    }

    fn region_mates(&self) -> Vec<(u64, u64)> {
        let mut regions: BTreeMap<u64, Vec<u64>> = BTreeMap::new();
        let placed = self.states.iter().filter(|(_, state)| state.region != 0);
        placed.for_each(|(&id, state)| regions.entry(state.region).or_default().push(id));
        let small = regions.values().filter(|mates| mates.len() <= LARGEST_REGION);
        small.flat_map(|mates| mates.iter().flat_map(move |&a| mates.iter().map(move |&b| (a, b)))).collect()
    }
}
