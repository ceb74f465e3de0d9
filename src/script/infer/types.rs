//! Types that are not known yet, and which of them must be the same.

use foldhash::HashMap;

use crate::model::Type;

#[derive(Clone, Copy)]
pub enum Guess {
    Known(Type),
    /// `nationId`, whoever's it is, or a parameter that is a nation.
    NationId,
    /// Whatever this unknown turns out to be.
    Like(usize),
    Nothing,
}

#[derive(Default)]
pub struct Types {
    /// By unknown.
    found: Vec<Option<Type>>,
    /// Those not found yet, and the others that must have the same type.
    links: HashMap<usize, Vec<usize>>,
}

impl Types {
    pub fn unknown(&mut self) -> Guess {
        self.found.push(None);
        Guess::Like(self.found.len() - 1)
    }

    pub fn resolve(&self, guess: Guess) -> Option<Type> {
        match guess {
            Guess::Known(of_type) => Some(of_type),
            Guess::NationId => Some(Type::String),
            Guess::Like(unknown) => self.found[unknown],
            Guess::Nothing => None,
        }
    }

    /// The first use wins; the checker reports any that disagree.
    pub fn unify(&mut self, a: Guess, b: Guess) {
        let unknown =
            |guess| if let Guess::Like(at) = guess { Some(at).filter(|&at| self.found[at].is_none()) } else { None };
        let mut pending: Vec<usize> = [a, b].into_iter().filter_map(unknown).collect();
        match (self.resolve(a).or(self.resolve(b)), &pending[..]) {
            (Some(of_type), _) => {
                while let Some(unknown) = pending.pop() {
                    self.found[unknown].get_or_insert(of_type);
                    pending.extend(self.links.remove(&unknown).unwrap_or_default());
                }
            }
            (None, &[a, b]) => {
                self.links.entry(a).or_default().push(b);
                self.links.entry(b).or_default().push(a);
            }
            (None, _) => {}
        }
    }
}
