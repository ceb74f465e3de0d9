//! A bitmap of the game's own size.

use std::collections::BTreeSet;

use portent::model::{KindId, Symbol, Value};

use crate::support::Folder;
use crate::world::{bitmap, load, warnings};

const WIDTH: usize = 5616;
const HEIGHT: usize = 2160;
/// Each province is a square of so many pixels.
const SIDE: usize = 72;
const COLUMNS: usize = WIDTH / SIDE;
const ROWS: usize = HEIGHT / SIDE;

/// Rows count from the north, and the last one is sea.
fn id(row: usize, column: usize) -> usize {
    1 + row * COLUMNS + column % COLUMNS
}

/// No two are alike, or become so if red and blue change places.
fn colour(id: usize) -> [u8; 3] {
    [id as u8, (id >> 8) as u8 + 100, 7]
}

#[test]
fn borders_and_coasts_come_from_a_bitmap_of_full_size() {
    // The game's picture is upside down, and a bitmap is stored from the bottom up. So the north comes first.
    let line = |row: usize| (0..WIDTH).map(|x| colour(id(row, x / SIDE))).collect::<Vec<_>>();
    let seas: String = (0..COLUMNS).map(|column| format!("{} ", id(ROWS - 1, column))).collect();
    let definitions =
        (1..=ROWS * COLUMNS).map(|id| (id, colour(id))).map(|(id, [r, g, b])| format!("{id};{r};{g};{b};x;x\r\n"));
    let folder = Folder::with(&[
        ("common/countries.txt", "AAA = a"),
        ("events/none.txt", ""),
        ("history/provinces/1.txt", "owner = AAA"),
        ("map/default.map", &format!("sea_starts = {{ {seas} }}")),
        ("map/definition.csv", &format!("province;red;green;blue;x;x\r\n{}", definitions.collect::<String>())),
    ]);
    folder.write("map/provinces.bmp", bitmap(&(0..ROWS).map(line).collect::<Vec<_>>(), SIDE));

    let scenario = load(&folder, "1836-02", &[]);
    assert_eq!(warnings(&scenario), [""; 0]);
    let world = &scenario.model().world;
    let provinces = world.kind(KindId(2));
    assert_eq!(provinces.members().len(), (ROWS - 1) * COLUMNS);
    let [borders, is_coastal] = ["borders", "is_coastal"]
        .map(|name| portent::model::VariableId::new(world.variables.iter().position(|it| it.name == name).unwrap()));
    let number = |province: Symbol| world.text(province).parse::<usize>().unwrap();
    for province in provinces.members() {
        let (row, column) = ((number(province) - 1) / COLUMNS, (number(province) - 1) % COLUMNS);
        let is_on_the_shore = row == ROWS - 2;
        let mut expected = BTreeSet::from([id(row, column + 1), id(row, column + COLUMNS - 1)]);
        expected.extend(row.checked_sub(1).map(|north| id(north, column)));
        expected.extend((!is_on_the_shore).then(|| id(row + 1, column)));
        let Value::Set(found) = world.starting_value(province, borders) else { panic!("borders are a set") };
        assert_eq!(found.iter().copied().map(number).collect::<BTreeSet<_>>(), expected);
        assert_eq!(*world.starting_value(province, is_coastal), Value::Scalar(is_on_the_shore.into()));
    }
}
