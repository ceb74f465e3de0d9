//! The provinces, their regions and continents, and which of them touch.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::paradox::files::Files;
use crate::paradox::map::{colours, drawn_borders, ordered, rows};
use crate::paradox::syntax::{ScriptEntry, blocks};
use crate::source::Span;

pub struct Map {
    pub land: BTreeSet<u64>,
    pub seas: HashSet<u64>,
    /// A province belongs to the first that lists it. Later ones only name a group of provinces.
    pub regions: IndexMap<String, Vec<u64>>,
    /// Where each region is written.
    pub region_spans: HashMap<String, Span>,
    pub continents: IndexMap<String, Vec<u64>>,
    /// Pairs of provinces, of land or sea, that touch or are joined by a strait.
    pub borders: BTreeSet<(u64, u64)>,
    /// Without the bitmap, the borders are only the straits.
    pub is_drawn: bool,
}

fn ids(list: &ScriptEntry) -> impl Iterator<Item = u64> {
    list.entries().iter().filter_map(|entry| entry.key.id())
}

impl Map {
    pub fn read(files: &mut Files) -> Self {
        let settings = files.entries("map/default.map");
        let seas: HashSet<u64> = settings.iter().filter(|it| it.name() == "sea_starts").flat_map(ids).collect();
        let dry = |list: &ScriptEntry| ids(list).filter(|id| !seas.contains(id)).collect::<Vec<u64>>();
        let written = files.entries("map/region.txt");
        let regions: IndexMap<String, Vec<u64>> = blocks(&written).map(|it| (it.name().to_owned(), dry(it))).collect();
        let region_spans = blocks(&written).map(|it| (it.name().to_owned(), it.span)).collect();
        let continents: IndexMap<String, Vec<u64>> = blocks(&files.entries("map/continent.txt"))
            .map(|it| (it.name().to_owned(), it.all("provinces").flat_map(dry).collect()))
            .collect();
        let colours = colours(files.text("map/definition.csv"));
        let listed = regions.values().chain(continents.values()).flatten().chain(colours.values());
        let land = listed.copied().filter(|id| !seas.contains(id)).collect();

        let drawn = drawn_borders(files, &colours, "adjacency");
        let (is_drawn, mut borders) = (drawn.is_some(), drawn.unwrap_or_default());
        for row in rows(files.text("map/adjacencies.csv")) {
            let [from, to, way, ..] = row[..] else { continue };
            let (Ok(from), Ok(to)) = (from.parse(), to.parse()) else { continue };
            match way.to_ascii_lowercase().as_str() {
                "impassable" => _ = borders.remove(&ordered(from, to)),
                "canal" => {}
                _ => _ = borders.insert(ordered(from, to)),
            }
        }
        Self { land, seas, regions, region_spans, continents, borders, is_drawn }
    }
}
