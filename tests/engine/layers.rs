//! Imports go one way: between the crate's modules, and between the folders of the engine.

use std::fs;
use std::path::Path;

/// For a module, its children in order. Each may import only from those before it.
const ORDERS: [(&str, &str); 3] = [
    (
        "",
        "source model save journal script paradox victoria2 hoi4 analysis load editor engine sim session study report scenario workbench cli main",
    ),
    ("engine", "util program compile state evaluate schedule campaign"),
    ("engine::schedule", "lanes clocks rates atoms predicates eligibility chunk partition"),
];

/// The modules that a file's `use` lines name, each as a path from the crate's root.
fn imports(module: &[&str], text: &str) -> Vec<Vec<String>> {
    let lines = text.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("use "));
    let resolve = |line: &str| {
        let path: Vec<&str> = line.trim_end_matches(';').split("::").collect();
        let ups = path.iter().take_while(|&&segment| segment == "super").count();
        let full = match path[0] {
            "crate" => path[1..].to_vec(),
            "super" => [&module[..module.len() - ups], &path[ups..]].concat(),
            _ => return None,
        };
        Some(full.into_iter().map(String::from).collect())
    };
    lines.filter_map(resolve).collect()
}

/// The imports in a file that go against an order.
fn backward_imports(module: &[&str], text: &str) -> Vec<String> {
    let is_backward = |import: &Vec<String>| {
        let shared = module.iter().zip(import).take_while(|(own, other)| own == other).count();
        let order = ORDERS.iter().find(|order| order.0 == module[..shared].join("::"));
        let (Some((_, order)), Some(own), Some(other)) = (order, module.get(shared), import.get(shared)) else {
            return false;
        };
        let rank = |name: &str| order.split(' ').position(|listed| listed == name);
        rank(other) > Some(rank(own).unwrap_or_else(|| panic!("give `{own}` a place in ORDERS")))
    };
    imports(module, text).into_iter().filter(is_backward).map(|import| import.join("::")).collect()
}

#[test]
fn imports_go_one_way() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.path().extension().is_some_and(|extension| extension == "rs") {
            let path = entry.path().strip_prefix(&root).unwrap().with_extension("");
            let module: Vec<&str> = path.iter().map(|it| it.to_str().unwrap()).filter(|&it| it != "mod").collect();
            let backward = backward_imports(&module, &fs::read_to_string(entry.path()).unwrap());
            assert!(backward.is_empty(), "{} imports {backward:?}", entry.path().display());
        }
    }
}

#[test]
fn an_import_against_the_order_is_caught() {
    let text = "use super::super::chunk::Chunk;\nuse crate::engine::campaign::{A, B};\nuse crate::study::Odds;\n\
                use super::Tracker;\nuse crate::engine::schedule::lanes::LaneMap;\nuse crate::model::Symbol;";
    assert_eq!(
        backward_imports(&["engine", "schedule", "atoms", "dirty"], text),
        ["engine::schedule::chunk::Chunk", "engine::campaign::{A, B}", "study::Odds"]
    );
}
