//! The map's table of provinces, and the borders that its bitmap draws.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use zune_bmp::BmpDecoder;
use zune_bmp::zune_core::bytestream::ZCursor;

use super::files::Files;
use crate::source::Diagnostic;

/// The cells of each row of a table.
pub fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.split(['\r', '\n']).map(|line| line.split(';').map(str::trim).collect())
}

fn colour(row: &[&str]) -> Option<([u8; 3], u64)> {
    let level = |column: usize| row.get(column)?.trim_end_matches('.').parse().ok();
    Some(([level(1)?, level(2)?, level(3)?], row[0].parse().ok()?))
}

pub fn ordered(a: u64, b: u64) -> (u64, u64) {
    (a.min(b), a.max(b))
}

/// The province of each colour in `definition.csv`.
pub fn colours(table: &str) -> HashMap<[u8; 3], u64> {
    rows(table).filter_map(|row| colour(&row)).collect()
}

/// The pairs of provinces that touch, if there is a bitmap. `assumption` is what borders rest on without one.
pub fn drawn_borders(
    files: &mut Files,
    colours: &HashMap<[u8; 3], u64>,
    assumption: &str,
) -> Option<BTreeSet<(u64, u64)>> {
    let path = files.path("map/provinces.bmp")?;
    let drawn = touching(path, colours).map_err(|problem| {
        Diagnostic::warning("unreadable", format!("cannot read {}: {problem}", path.display()))
            .help(format!("save it as a 24-bit bitmap; until then, borders rest on the assumption `{assumption}`"))
    });
    drawn.map_err(|problem| files.diagnostics.push(problem)).ok()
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
