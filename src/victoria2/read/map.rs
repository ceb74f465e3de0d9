//! The provinces, their regions and continents, and which of them touch.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use zune_bmp::BmpDecoder;
use zune_bmp::zune_core::bytestream::ZCursor;

use crate::paradox::files::Files;
use crate::paradox::syntax::{ScriptEntry, blocks};
use crate::source::{Diagnostic, Span};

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

/// The cells of each row of a table.
fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.split(['\r', '\n']).map(|line| line.split(';').map(str::trim).collect())
}

fn colour(row: &[&str]) -> Option<([u8; 3], u64)> {
    let level = |column: usize| row.get(column)?.trim_end_matches('.').parse().ok();
    Some(([level(1)?, level(2)?, level(3)?], row[0].parse().ok()?))
}

fn ordered(a: u64, b: u64) -> (u64, u64) {
    (a.min(b), a.max(b))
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
        let colours: HashMap<[u8; 3], u64> =
            rows(files.text("map/definition.csv")).filter_map(|row| colour(&row)).collect();
        let listed = regions.values().chain(continents.values()).flatten().chain(colours.values());
        let land = listed.copied().filter(|id| !seas.contains(id)).collect();

        let drawn = files.path("map/provinces.bmp").map(|path| {
            touching(path, &colours).map_err(|problem| {
                Diagnostic::warning("unreadable", format!("cannot read {}: {problem}", path.display()))
                    .help("save it as a 24-bit bitmap; until then, borders rest on the assumption `adjacency`")
            })
        });
        let drawn = drawn.and_then(|drawn| drawn.map_err(|problem| files.diagnostics.push(problem)).ok());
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

/// The provinces whose pixels lie side by side. The map wraps from east to west. The game stores it upside down,
/// which changes no border.
fn touching(path: &Path, colours: &HashMap<[u8; 3], u64>) -> Result<BTreeSet<(u64, u64)>, String> {
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let mut decoder = BmpDecoder::new(ZCursor::new(bytes));
    let pixels = decoder.decode().map_err(|error| format!("{error:?}").trim().to_owned())?;
    let depth = decoder.colorspace().map(|space| space.num_components()).filter(|&depth| depth >= 3);
    let width = decoder.dimensions().map(|size| size.0).filter(|&width| width > 0);
    let (depth, width) = depth.zip(width).ok_or("it has no colours")?;
    let at = |row: &[u8], x: usize| [row[x * depth], row[x * depth + 1], row[x * depth + 2]];
    let mut pairs = HashSet::default();
    let mut above = None;
    for row in pixels.chunks_exact(width * depth) {
        for x in 0..width {
            let (here, beside) = (at(row, x), at(row, if x == 0 { width - 1 } else { x - 1 }));
            let others = [beside, at(above.unwrap_or(row), x)];
            others.into_iter().filter(|&other| other != here).for_each(|other| _ = pairs.insert((here, other)));
        }
        above = Some(row);
    }
    Ok(pairs.iter().filter_map(|(a, b)| Some(ordered(*colours.get(a)?, *colours.get(b)?))).collect())
}
