//! Writes random journals, by proposing entries and keeping those that the reader accepts.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::try_read;

pub const WAYS: [&str; 5] = ["n", "s", "e", "w", "return"];
pub const ZONES: [&str; 4] = ["Bay", "Fen", "Tor", "Land"];
const FACTS: [&str; 9] = ["oars", "lamp", "fish*1", "fish*3", "wit^1", "dam:up", "dam:off", "lock:up", "calm~"];

/// Capital words are filled in at random.
const USUAL: &str = "x WAY NEW WAY, x WAY NEW WAY, x WAY NEW, x WAY ZONE::NEW WAY, x WAY NEW -, x WAY, \
    o WAY, o WAY NEW WAY, r WAY OLD WAY, r WAY OLD, t WAY, t WAY, t WAY, a WAY, p OLD, p OLD, w, w, \
    q NEED, q NEED, qr NEED, qb NEED, qb FACT, qb FACT, e DEED, A DEED, A DEED, A DEED, A DEED, At DEED, \
    v WAY OLD WAY, u OLD, ut WAY, ur WAY, X WAY, Xt WAY, Xr WAY, Xd OLD, C WAY NEW WAY WAY, Nt WAY, \
    z ZONE, zz Land, z -, gd calm, gz calm, gd calm 0, m dam:up, m lock:shut, F FACT oars, F FACT&FACT lamp, \
    F FACT dam:up, A save, A save other, R, R other, R other exploration all-skills, E NEW, oE NEW, Ea NEW";
/// After these a name no longer tells which decision it was at an earlier step.
const RENAMING: &str = "N NEW, N OLD, Nz ZONE ZONE, R slot0 graph current exploration, R other graph current, \
    x WAY OLD WAY, o WAY OLD WAY, @ OLD, @, @, . noticed";
/// These need more than the JSON shows to be judged naively.
const EXOTIC: &str = "d sea, d main, d - main, S NEW, x WAY sea//NEW, e follow WAY, A follow WAY, e bounce, At bounce, \
    e goto OLD, gt trigger, oa WAY, ta WAY, u OLD OLD, Nb WAY, Nr WAY, pd NEW, zzz World, zz -, R other graph, \
    @ NEW, @t WAY, q OLD::dam:up, m OLD::lock:up, F !lamp oars, P softerChecks on, ? mechanisms, ? saved other";
const DEEDS: &str = "gain oars, lose oars, toggle lamp, gain fish*2, lose fish*1, set fish*0, gain wit^1, lose wit^1, \
    toggle dam:up, set lock:up, set lock:shut, deactivate";

pub struct Rambler {
    pub random: ChaCha8Rng,
    /// The decisions are `P0` up to this number.
    pub names: usize,
    renames: bool,
}

impl Rambler {
    pub fn new(seed: u64, renames: bool) -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(seed), names: 0, renames }
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        choices.choose(&mut self.random).unwrap()
    }

    pub fn requirement(&mut self) -> String {
        let shape = *self.pick(&["FACT", "!FACT", "FACT|FACT", "FACT&!FACT", "!(FACT|FACT)|FACT"]);
        self.fill(shape)
    }

    fn fill(&mut self, shape: &str) -> String {
        let mut text = shape.to_owned();
        for blank in ["NEED", "DEED", "FACT", "WAY", "ZONE", "OLD", "NEW"] {
            while text.contains(blank) {
                let filling = match blank {
                    "NEED" => self.requirement(),
                    "DEED" => self.pick(&Vec::from_iter(DEEDS.split(", "))).to_string(),
                    "FACT" => self.pick(&FACTS).to_string(),
                    "WAY" => self.pick(&WAYS).to_string(),
                    "ZONE" => self.pick(&ZONES).to_string(),
                    "OLD" => format!("P{}", self.random.random_range(0..=self.names)),
                    _ => format!("P{}", self.names + 1),
                };
                text = text.replacen(blank, &filling, 1);
            }
        }
        text
    }

    pub fn journal(&mut self, length: usize, exotic: bool) -> Vec<String> {
        let kinds = [(USUAL, true), (RENAMING, self.renames), (EXOTIC, exotic)];
        let shapes: Vec<&str> = kinds.iter().filter(|kind| kind.1).flat_map(|kind| kind.0.split(", ")).collect();
        let mut entries = vec!["A gain oars".to_owned(), self.pick(&["S P0", "S Bay::P0"]).to_string()];
        while entries.len() < length {
            let shape = *self.pick(&shapes);
            entries.push(self.fill(shape));
            match try_read(&entries.join("\n")).1 {
                Ok(_) => self.names += usize::from(shape.contains("NEW")),
                Err(_) => drop(entries.pop()),
            }
        }
        entries
    }
}
