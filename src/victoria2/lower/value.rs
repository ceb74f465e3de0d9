//! Reads the value of a key, in one of the forms that its rows take.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::{Key, Lowerer};
use crate::model::{Expr, Site, Symbol};
use crate::paradox::syntax::{ScriptEntry, Word};
use crate::source::{Diagnostic, list_of};
use crate::victoria2::assumptions::AssumptionId;
use crate::victoria2::fields::{CULTURE, Field, PROVINCE, many};
use crate::victoria2::name_uses::NameKind;
use crate::victoria2::read::registry::Class;
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::{ArgType, Args, KeyRow, RowIndex, ScopeType};

/// Whether a flag, a variable or a modifier is being read or written.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

impl Access {
    /// What becomes of an entry with a name that is not defined.
    pub fn if_undefined(self) -> &'static str {
        if self == Self::Read { "so this test fails" } else { "so this does nothing" }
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

fn described(takes: ArgType) -> String {
    let usual = |spellings: &'static str| spellings.split(' ').next().unwrap_or_default();
    match takes {
        ArgType::Number => "a number".into(),
        ArgType::Truth => "`yes` or `no`".into(),
        ArgType::Fields(main, _, number, None) => format!("`{{ {} = ... {} = ... }}`", usual(main), usual(number)),
        ArgType::Fields(main, ..) => format!("a block with `{main}`"),
        ArgType::Without(field) => format!("a block without `{field}`"),
        ArgType::UnionGroup => "`this_union`".into(),
        ArgType::ReformStage | ArgType::NextReformStage => "a stage of a reform".into(),
        ArgType::Keyword(keyword) => format!("`{keyword}`"),
        _ => class_of(takes).map_or("a name".into(), |class| class.one()),
    }
}

/// The class of the names that a form takes.
fn class_of(takes: ArgType) -> Option<Class> {
    match takes {
        ArgType::Nation | ArgType::Nobody | ArgType::Theirs(_) | ArgType::TheirGroup | ArgType::TheirContinent => {
            Some(Class::Tag)
        }
        ArgType::Name(class) | ArgType::Known(class) => Some(class),
        ArgType::Marked(NameKind::Modifier) => Some(Class::Modifier),
        ArgType::ItsOwner => Some(Class::Province),
        ArgType::Seats => Some(Class::Ideology),
        ArgType::ReformStage | ArgType::NextReformStage => Some(Class::IssueOption),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    /// The nearest row of a key that takes the value written, the form in which it does, and what that gives.
    pub(super) fn choose<M>(
        &mut self,
        table: &RowIndex<M>,
        key: Key,
        entry: &ScriptEntry,
        scope: ScopeType,
        access: Access,
    ) -> Result<(&'static KeyRow<M>, ArgType, Args<'a>), Refusal> {
        let forms = || table.rows(key.spelling, scope).flat_map(|row| row.takes.iter().map(move |&takes| (row, takes)));
        for (row, takes) in forms() {
            let mut given = Args { key: NOBODY.expr(), x: NOBODY.expr(), n: 0.0.expr(), site: Site(0), env: self.env };
            if self.read(takes, entry, row.native_scope, access, &mut given).is_some() {
                if !matches!(takes, ArgType::ReformStage | ArgType::NextReformStage) {
                    given.key = self.key_value(key, &entry.key, access);
                }
                return Ok((row, takes, given));
            }
        }
        Err(self.refuse(entry, &forms().map(|form| form.1).collect::<Vec<ArgType>>(), access))
    }

    fn refuse(&mut self, entry: &ScriptEntry, forms: &[ArgType], access: Access) -> Refusal {
        let named = |takes: &ArgType| match *takes {
            ArgType::Fields(main, inner, number, default)
                if default.is_some() || self.number(entry, number).is_some() =>
            {
                class_of(*inner).zip(entry.get_any(main).and_then(ScriptEntry::word))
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
        let any_name = any_name.filter(|_| !matches!(forms.first(), Some(ArgType::Number | ArgType::Truth)));
        let name = forms.iter().filter_map(named).find(suits).or(any_name);
        if let Some((class, word)) = name.filter(|&(class, word)| self.registry.find(class, &word.text).is_none()) {
            self.undefined(class, word, access.if_undefined());
            return Refusal::Undefined;
        }
        if self.is_misplaced(entry) {
            return Refusal::Unknown;
        }
        // As in Project Alice, which goes by a truth's first letter.
        let stand_in = entry.word().filter(|_| access == Access::Read).and_then(|word| match forms.first()? {
            ArgType::Truth => Some(if word.text.starts_with('y') { "yes" } else { "no" }),
            ArgType::Number => Some("0"),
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
        self.context.uses.caveats.add(AssumptionId::Undefined);
        // Any short code is a slip away from another, so a near one says nothing.
        let known = self.registry.names(class).filter(|_| !matches!(class, Class::Tag | Class::Province));
        self.diagnostics.unknown(diagnostic, &word.text, known);
    }

    pub(super) fn number(&self, block: &ScriptEntry, field: &str) -> Option<f64> {
        block.get_any(field)?.word()?.number()
    }

    fn read(
        &mut self,
        takes: ArgType,
        entry: &ScriptEntry,
        native_scope: ScopeType,
        access: Access,
        given: &mut Args,
    ) -> Option<()> {
        let word = match takes {
            ArgType::Anything => return Some(()),
            ArgType::Without(field) => return (entry.is_block() && entry.get(field).is_none()).then_some(()),
            ArgType::Fields(main, inner, number, default) => {
                given.n = self.number(entry, number).or(default)?.expr();
                return self.read(*inner, entry.get_any(main)?, native_scope, access, given);
            }
            _ => entry.word()?,
        };
        let group = || Field::Group.at(CULTURE, Field::PrimaryCulture);
        given.x = match takes {
            ArgType::Number => word.number()?.expr(),
            ArgType::Truth => word.truth()?.expr(),
            ArgType::Nation => self.country(word, native_scope)?,
            ArgType::Theirs(field) => field.of(self.country(word, native_scope)?),
            ArgType::Nobody => {
                if !NO_COUNTRY.contains(&word.text.as_str()) {
                    self.undefined(Class::Tag, word, "so nobody gets the land");
                }
                NOBODY.expr()
            }
            ArgType::TheirGroup => group().of(self.country(word, native_scope)?),
            ArgType::TheirContinent => {
                Field::Continent.in_province(Field::Capital).of(self.country(word, native_scope)?)
            }
            ArgType::ItsOwner => Field::Owner.in_province(self.name(Class::Province, word)?),
            ArgType::UnionGroup if word.text == "union" => group(),
            ArgType::UnionGroup => {
                let whose = Word { text: word.text.strip_suffix("_union")?.into(), span: word.span };
                group().of(self.country(&whose, native_scope)?)
            }
            ArgType::Name(Class::Region) => {
                given.n = (self.provinces_of(word).len() as f64).expr();
                self.name(Class::Region, word)?
            }
            ArgType::Name(class) => self.name(class, word)?,
            ArgType::Marked(name_kind) => self.name_kind(name_kind, word, access)?,
            ArgType::Known(class) => {
                self.registry.find(class, &word.text).and_then(|_| self.knowledge(class, word, access))?
            }
            ArgType::Switch(noun) => self.builder.switch(noun, &word.text).expr(),
            ArgType::Seats => self.env.vars.seats.get(word.text.as_str())?.1.expr(),
            ArgType::ReformStage | ArgType::NextReformStage => {
                let reform = &self.registry.find(Class::IssueOption, &word.text)?.parent;
                given.key = self.env.vars.reforms.get(reform)?.expr();
                let before = self.registry.stages(reform).take_while(|&stage| stage != word.text).last();
                let stage = if matches!(takes, ArgType::ReformStage) { Some(word.text.as_str()) } else { before };
                stage.map_or(NOBODY, |stage| self.builder.world.symbol(stage)).expr()
            }
            ArgType::Keyword(keyword) => (word.text == keyword).then(|| NOBODY.expr())?,
            ArgType::Anything | ArgType::Without(_) | ArgType::Fields(..) => return None,
        };
        Some(())
    }

    pub(super) fn country(&self, word: &Word, native_scope: ScopeType) -> Option<Expr> {
        Some(match word.text.as_str() {
            "this" => self.context.this_country(),
            "from" => self.context.from.clone().unwrap_or(NOBODY.expr()),
            "owner" => match native_scope {
                ScopeType::State | ScopeType::Province => Field::Owner.expr(),
                ScopeType::Pop => Field::Owner.in_province(Field::Location),
                ScopeType::Country => ID.expr(),
                ScopeType::Anywhere => self.context.this_country(),
            },
            tag => self.builder.country(tag)?.expr(),
        })
    }

    fn name(&mut self, class: Class, word: &Word) -> Option<Expr> {
        let is_taken_on_trust = !self.registry.is_complete(class) && word.truth().is_none();
        if !is_taken_on_trust && self.registry.find(class, &canonical(class, word)).is_none() {
            return None;
        }
        Some(match class {
            Class::Province => self.builder.province(word.id()?)?.expr(),
            Class::Region => {
                let region = self.builder.world.symbol(&word.text);
                let foreigners =
                    self.provinces_of(word).into_iter().filter(|&it| self.builder.named(it, Field::Region) != region);
                any_of([Field::Region.equals(region)].into_iter().chain(foreigners.map(|guest| ID.equals(guest))))
            }
            _ => self.builder.world.symbol(&word.text).expr(),
        })
    }

    fn provinces_of(&self, region: &Word) -> Vec<Symbol> {
        self.map
            .regions
            .get(region.text.as_str())
            .into_iter()
            .flatten()
            .filter_map(|&id| self.builder.province(id))
            .collect()
    }

    fn name_kind(&mut self, name_kind: NameKind, word: &Word, access: Access) -> Option<Expr> {
        let name = word.text.as_str();
        let place = match name_kind {
            NameKind::CountryFlag | NameKind::ProvinceFlag => self.builder.flag(name).expr(),
            NameKind::GlobalFlag => self.builder.global_flag(name).expr(),
            NameKind::Invention => self.builder.knowledge(name).expr(),
            NameKind::Variable => self.env.vars.counters.get(name)?.expr(),
            NameKind::Modifier => self.name(Class::Modifier, word).map(|_| self.builder.world.modifier(name))?.expr(),
        };
        if name_kind == NameKind::Invention && access == Access::Read {
            self.context.uses.inventions.push(name.to_owned());
        }
        Some(place)
    }

    fn knowledge(&mut self, class: Class, word: &Word, access: Access) -> Option<Expr> {
        match class {
            Class::Invention => self.name_kind(NameKind::Invention, word, access),
            _ => Some(self.builder.knowledge(&word.text).expr()),
        }
    }

    /// What a key itself stands for.
    pub(super) fn key_value(&mut self, key: Key, word: &Word, access: Access) -> Expr {
        let vars = &self.env.vars;
        match key.class {
            None if word.text == "brigades_compare" => {
                // `THIS` is compared with its sender, and any other country with `THIS`.
                let this = self.context.this_country();
                self.context.from.as_ref().map_or(this.clone(), |from| either(ID.equals(&this), from, &this))
            }
            None => NOBODY.expr(),
            Some(Class::Tag) => self.builder.country(&word.text).unwrap_or_default().expr(),
            Some(Class::Region) => {
                let set = self.builder.global(&format!("region {}", word.text), many(PROVINCE));
                self.provinces_of(word).into_iter().for_each(|it| self.builder.set_membership(NOBODY, set, it, true));
                set.expr()
            }
            Some(class @ (Class::Technology | Class::Invention)) => {
                self.knowledge(class, word, access).unwrap_or(false.expr())
            }
            Some(Class::Reform | Class::PartyIssue) => vars.stance(&word.text),
            Some(Class::Ideology) => vars.seats[word.text.as_str()].1.expr(),
            Some(class) => self.name(class, word).unwrap_or(NOBODY.expr()),
        }
    }
}
