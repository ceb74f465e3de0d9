//! Borders and ports as `positions.txt` suggests them, for a mod that comes without its bitmap.

use crate::paradox::syntax::{ScriptEntry, blocks};

/// A province is tried against this many of those nearest to it.
const CANDIDATES: usize = 10;

type Point = [f64; 2];

#[derive(Default)]
pub struct Positions {
    /// Each pair of provinces, of land or sea, with no third between them.
    pub borders: Vec<(u64, u64)>,
    /// Those that have a place for a naval base.
    pub ports: Vec<u64>,
}

fn point(province: &ScriptEntry) -> Option<Point> {
    let at = |place: &ScriptEntry| Some([place.field("x")?.number()?, place.field("y")?.number()?]);
    ["unit", "text_position", "city", "factory"].into_iter().find_map(|name| at(province.get(name)?))
}

fn square_of_distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])
}

impl Positions {
    pub fn read(entries: &[ScriptEntry]) -> Self {
        let has_a_port =
            |it: &&ScriptEntry| it.get("building_position").is_some_and(|it| it.get("naval_base").is_some());
        let ports = blocks(entries).filter(has_a_port).filter_map(|it| it.key.id()).collect();
        let mut points: Vec<(u64, Point)> = blocks(entries).filter_map(|it| Some((it.key.id()?, point(it)?))).collect();
        points.sort_by(|a, b| a.1[0].total_cmp(&b.1[0]));
        let mut borders = Vec::new();
        for (index, &(id, here)) in points.iter().enumerate() {
            let near = nearest(&points, index);
            for &(distance, other, there) in &near {
                // A third lies between two if it is inside the circle that has them at its ends.
                let is_between =
                    |it: &(f64, u64, Point)| it.1 != other && it.0 + square_of_distance(it.2, there) < distance;
                borders.extend((other != id && there != here && !near.iter().any(is_between)).then_some((id, other)));
            }
        }
        Self { borders, ports }
    }
}

/// With the square of the distance to each. `points` are in order from west to east.
fn nearest(points: &[(u64, Point)], index: usize) -> Vec<(f64, u64, Point)> {
    // No real map has more than this between a province and its neighbours, in that order.
    const FARTHEST_IN_ORDER: usize = 1000;
    let (here, mut found) = (points[index].1, Vec::<(f64, u64, Point)>::new());
    let (mut west, mut east) = (points[..index].iter().rev(), points[index + 1..].iter());
    for side in [&mut west as &mut dyn Iterator<Item = _>, &mut east] {
        for &(id, there) in side.take(FARTHEST_IN_ORDER) {
            if found.len() == CANDIDATES && square_of_distance(here, [there[0], here[1]]) > found[CANDIDATES - 1].0 {
                break;
            }
            let distance = square_of_distance(here, there);
            found.insert(found.partition_point(|it| it.0 <= distance), (distance, id, there));
            found.truncate(CANDIDATES);
        }
    }
    found
}
