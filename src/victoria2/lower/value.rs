//! Reads the value of a key, in one of the forms that its rows take.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::{Key, Lowerer};
use crate::model::{Expr, Site, Symbol, Type};
use crate::source::{Diagnostic, list_of};
use crate::victoria2::assumptions::Topic;
use crate::victoria2::fields::{CULTURE, Field};
use crate::victoria2::formula::*;
use crate::victoria2::mentions::Mark;
use crate::victoria2::read::catalog::Class;
use crate::victoria2::read::syntax::{Entry, Word};
use crate::victoria2::vocabulary::{Given, Row, Scope, Table, Takes};

/// Whether a flag, a variable or a modifier is being read or written.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Asking,
    Acting,
}

impl Purpose {
    /// What becomes of an entry with a name that is not defined.
    pub fn if_undefined(self) -> &'static str {
        if self == Self::Asking { "so this test fails" } else { "so this does nothing" }
    }
}

/// Why a value was refused. Either way, it has been reported.
pub enum Refusal {
    /// It names something that does not exist, so a test fails and an effect does nothing.
    Undefined,
    /// The key is known, or is plainly a slip for one that is. A condition is read with this value, or else left out.
    Slip(Option<&'static str>),
    /// Nobody knows what the game makes of it.
    Unknown,
}

/// What authors write for no country at all.
const NO_COUNTRY: [&str; 3] = ["---", "null", "qqq"];

/// A name as the catalog has it.
pub fn canonical(class: Class, word: &Word) -> Cow<'_, str> {
    match word.id().filter(|_| class == Class::Province && word.text.starts_with(['0', '+'])) {
        Some(id) => id.to_string().into(),
        None => word.text.as_str().into(),
    }
}

fn described(takes: Takes) -> String {
    let usual = |spellings: &'static str| spellings.split(' ').next().unwrap_or_default();
    match takes {
        Takes::Number => "a number".into(),
        Takes::Truth => "`yes` or `no`".into(),
        Takes::Fields(main, _, number, None) => format!("`{{ {} = ... {} = ... }}`", usual(main), usual(number)),
        Takes::Fields(main, ..) => format!("a block with `{main}`"),
        Takes::Without(field) => format!("a block without `{field}`"),
        Takes::UnionGroup => "`this_union`".into(),
        Takes::Stage | Takes::NextStage => "a stage of a reform".into(),
        Takes::Keyword(keyword) => format!("`{keyword}`"),
        _ => class_of(takes).map_or("a name".into(), |class| class.one()),
    }
}

/// The class of the names that a form takes.
fn class_of(takes: Takes) -> Option<Class> {
    match takes {
        Takes::Nation | Takes::Nobody | Takes::Theirs(_) | Takes::TheirGroup | Takes::TheirContinent => {
            Some(Class::Tag)
        }
        Takes::Name(class) | Takes::Known(class) => Some(class),
        Takes::Marked(Mark::Modifier) => Some(Class::Modifier),
        Takes::ItsOwner => Some(Class::Province),
        Takes::Seats => Some(Class::Ideology),
        Takes::Stage | Takes::NextStage => Some(Class::IssueOption),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    /// The nearest row of a key that takes the value written, the form in which it does, and what that gives.
    pub(super) fn choose<M>(
        &mut self,
        table: &Table<M>,
        key: Key,
        entry: &Entry,
        scope: Scope,
        purpose: Purpose,
    ) -> Result<(&'static Row<M>, Takes, Given<'a>), Refusal> {
        let forms = || table.rows(key.spelling, scope).flat_map(|row| row.takes.iter().map(move |&takes| (row, takes)));
        for (row, takes) in forms() {
            let mut given = Given { key: NOBODY.expr(), x: NOBODY.expr(), n: 0.0.expr(), site: Site(0), kit: self.kit };
            if self.read(takes, entry, row.home, purpose, &mut given).is_some() {
                if !matches!(takes, Takes::Stage | Takes::NextStage) {
                    given.key = self.key_value(key, &entry.key, purpose);
                }
                return Ok((row, takes, given));
            }
        }
        Err(self.refuse(entry, &forms().map(|form| form.1).collect::<Vec<Takes>>(), purpose))
    }

    fn refuse(&mut self, entry: &Entry, forms: &[Takes], purpose: Purpose) -> Refusal {
        let named = |takes: &Takes| match *takes {
            Takes::Fields(main, inner, number, default)
                if default.is_some() || self.number(entry, number).is_some() =>
            {
                class_of(*inner).zip(entry.get_any(main).and_then(Entry::word))
            }
            takes => class_of(takes).zip(entry.word()),
        };
        // Three capitals are meant as a tag, and a number as a province, even where another name would do.
        let suits = |(class, word): &(Class, &Word)| match class {
            Class::Tag => {
                word.text.len() == 3 && word.truth().is_none() && !self.written(word).contains(char::is_lowercase)
            }
            Class::Province => word.id().is_some(),
            _ => word.truth().is_none(),
        };
        let any_name = forms.iter().filter_map(named).find(|(_, word)| word.truth().is_none());
        let any_name = any_name.filter(|_| !matches!(forms.first(), Some(Takes::Number | Takes::Truth)));
        let name = forms.iter().filter_map(named).find(suits).or(any_name);
        if let Some((class, word)) = name.filter(|&(class, word)| self.catalog.find(class, &word.text).is_none()) {
            self.undefined(class, word, purpose.if_undefined());
            return Refusal::Undefined;
        }
        if self.is_misplaced(entry) {
            return Refusal::Unknown;
        }
        // As in Project Alice, which goes by a truth's first letter.
        let stand_in = entry.word().filter(|_| purpose == Purpose::Asking).and_then(|word| match forms.first()? {
            Takes::Truth => Some(if word.text.starts_with('y') { "yes" } else { "no" }),
            Takes::Number => Some("0"),
            _ => None,
        });
        let wanted = list_of(forms.iter().map(|&takes| described(takes)).collect::<IndexSet<_>>(), "or");
        let diagnostic = Diagnostic::warning("bad-value", format!("`{}` takes {wanted}", self.written(&entry.key)));
        let outcome = stand_in.map_or("it is skipped".into(), |value| format!("it is read as `{value}`"));
        self.diagnostics.push(diagnostic.at(entry.span).label(outcome));
        Refusal::Slip(stand_in)
    }

    pub(super) fn undefined(&mut self, class: Class, word: &Word, outcome: &str) {
        // Nothing that is played happens at sea, but a script may well rename one.
        if class == Class::Province && word.id().is_some_and(|id| self.map.seas.contains(&id)) {
            return;
        }
        let message = format!("the {} `{}` is not defined in the mod", class.noun(), self.written(word));
        let diagnostic = Diagnostic::warning("undefined-name", message).at(word.span).label(outcome);
        self.context.uses.caveats.add(Topic::Undefined);
        // Any short code is a slip away from another, so a near one says nothing.
        let known = self.catalog.names(class).filter(|_| !matches!(class, Class::Tag | Class::Province));
        self.diagnostics.unknown(diagnostic, &word.text, known);
    }

    pub(super) fn number(&self, block: &Entry, field: &str) -> Option<f64> {
        block.get_any(field)?.word()?.number()
    }

    fn read(&mut self, takes: Takes, entry: &Entry, home: Scope, purpose: Purpose, given: &mut Given) -> Option<()> {
        let word = match takes {
            Takes::Anything => return Some(()),
            Takes::Without(field) => return (entry.is_block() && entry.get(field).is_none()).then_some(()),
            Takes::Fields(main, inner, number, default) => {
                given.n = self.number(entry, number).or(default)?.expr();
                return self.read(*inner, entry.get_any(main)?, home, purpose, given);
            }
            _ => entry.word()?,
        };
        let group = || Field::Group.at(CULTURE, Field::PrimaryCulture);
        given.x = match takes {
            Takes::Number => word.number()?.expr(),
            Takes::Truth => word.truth()?.expr(),
            Takes::Nation => self.country(word, home)?,
            Takes::Theirs(field) => field.of(self.country(word, home)?),
            Takes::Nobody => {
                if !NO_COUNTRY.contains(&word.text.as_str()) {
                    self.undefined(Class::Tag, word, "so nobody gets the land");
                }
                NOBODY.expr()
            }
            Takes::TheirGroup => group().of(self.country(word, home)?),
            Takes::TheirContinent => Field::Continent.in_province(Field::Capital).of(self.country(word, home)?),
            Takes::ItsOwner => Field::Owner.in_province(self.name(Class::Province, word)?),
            Takes::UnionGroup if word.text == "union" => group(),
            Takes::UnionGroup => {
                let whose = Word { text: word.text.strip_suffix("_union")?.into(), span: word.span };
                group().of(self.country(&whose, home)?)
            }
            Takes::Name(Class::Region) => {
                given.n = (self.provinces_of(word).len() as f64).expr();
                self.name(Class::Region, word)?
            }
            Takes::Name(class) => self.name(class, word)?,
            Takes::Marked(mark) => self.mark(mark, word, purpose)?,
            Takes::Known(class) => {
                self.catalog.find(class, &word.text).and_then(|_| self.knowledge(class, word, purpose))?
            }
            Takes::Switch(noun) => self.stage.global(&format!("{noun} {}", word.text), Type::Boolean).expr(),
            Takes::Seats => self.kit.slots.seats.get(word.text.as_str())?.1.expr(),
            Takes::Stage | Takes::NextStage => {
                let reform = &self.catalog.find(Class::IssueOption, &word.text)?.parent;
                given.key = self.kit.slots.reforms.get(reform)?.expr();
                let before = self.catalog.stages(reform).take_while(|&stage| stage != word.text).last();
                let stage = if matches!(takes, Takes::Stage) { Some(word.text.as_str()) } else { before };
                stage.map_or(NOBODY, |stage| self.stage.world.symbol(stage)).expr()
            }
            Takes::Keyword(keyword) => (word.text == keyword).then(|| NOBODY.expr())?,
            Takes::Anything | Takes::Without(_) | Takes::Fields(..) => return None,
        };
        Some(())
    }

    pub(super) fn country(&self, word: &Word, home: Scope) -> Option<Expr> {
        Some(match word.text.as_str() {
            "this" => self.context.this_country(),
            "from" => self.context.from.clone().unwrap_or(NOBODY.expr()),
            "owner" => match home {
                Scope::State | Scope::Province => Field::Owner.expr(),
                Scope::Pop => Field::Owner.in_province(Field::Location),
                Scope::Country => ID.expr(),
                Scope::Anywhere => self.context.this_country(),
            },
            tag => self.stage.country(tag)?.expr(),
        })
    }

    fn name(&mut self, class: Class, word: &Word) -> Option<Expr> {
        let is_taken_on_trust = !self.catalog.is_complete(class) && word.truth().is_none();
        if !is_taken_on_trust && self.catalog.find(class, &canonical(class, word)).is_none() {
            return None;
        }
        Some(match class {
            Class::Province => self.stage.province(word.id()?)?.expr(),
            Class::Region => {
                let region = self.stage.world.symbol(&word.text);
                let guests =
                    self.provinces_of(word).into_iter().filter(|&it| self.stage.named(it, Field::Region) != region);
                any_of([Field::Region.equals(region)].into_iter().chain(guests.map(|guest| ID.equals(guest))))
            }
            _ => self.stage.world.symbol(&word.text).expr(),
        })
    }

    fn provinces_of(&self, region: &Word) -> Vec<Symbol> {
        self.map
            .regions
            .get(region.text.as_str())
            .into_iter()
            .flatten()
            .filter_map(|&id| self.stage.province(id))
            .collect()
    }

    fn mark(&mut self, mark: Mark, word: &Word, purpose: Purpose) -> Option<Expr> {
        let name = word.text.as_str();
        let place = match mark {
            Mark::CountryFlag | Mark::ProvinceFlag => self.stage.flag(name).expr(),
            Mark::GlobalFlag => self.stage.global(name, Type::Boolean).expr(),
            Mark::Invention => self.stage.knowledge(name).expr(),
            Mark::Variable => self.kit.slots.counters.get(name)?.expr(),
            Mark::Modifier => self.name(Class::Modifier, word).map(|_| self.stage.world.modifier(name))?.expr(),
        };
        if mark == Mark::Invention && purpose == Purpose::Asking {
            self.context.uses.inventions.push(name.to_owned());
        }
        Some(place)
    }

    fn knowledge(&mut self, class: Class, word: &Word, purpose: Purpose) -> Option<Expr> {
        match class {
            Class::Invention => self.mark(Mark::Invention, word, purpose),
            _ => Some(self.stage.knowledge(&word.text).expr()),
        }
    }

    /// What a key itself stands for.
    pub(super) fn key_value(&mut self, key: Key, word: &Word, purpose: Purpose) -> Expr {
        let slots = &self.kit.slots;
        match key.class {
            None if word.text == "brigades_compare" => {
                // `THIS` is compared with its sender, and any other country with `THIS`.
                let this = self.context.this_country();
                self.context.from.as_ref().map_or(this.clone(), |from| either(ID.equals(&this), from, &this))
            }
            None => NOBODY.expr(),
            Some(Class::Tag) => self.stage.country(&word.text).unwrap_or_default().expr(),
            Some(Class::Region) => {
                let set = self.stage.global(&format!("region {}", word.text), Type::Set);
                self.provinces_of(word).into_iter().for_each(|it| self.stage.enrol(NOBODY, set, it, true));
                set.expr()
            }
            Some(class @ (Class::Technology | Class::Invention)) => {
                self.knowledge(class, word, purpose).unwrap_or(false.expr())
            }
            Some(Class::Reform | Class::PartyIssue) => slots.stance(&word.text),
            Some(Class::Ideology) => slots.seats[word.text.as_str()].1.expr(),
            Some(class) => self.name(class, word).unwrap_or(NOBODY.expr()),
        }
    }
}
