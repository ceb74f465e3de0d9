//! An event's texts, with a placeholder for each word such as `$COUNTRY$`.

use super::{EventHeader, Lowerer};
use crate::model::{Event, Expr, ExprKind, NameForm, Placeholder, TextField, Type};
use crate::paradox::syntax::Word;
use crate::victoria2::fields::CULTURE;
use crate::victoria2::fields::Field::*;
use crate::victoria2::read::localisation::{comment_above, comment_after, plain};
use crate::victoria2::read::registry::Class;
use crate::victoria2::shorthand::*;
use crate::victoria2::vocabulary::ScopeType;

/// Where a word's value is found.
#[derive(Clone, Copy)]
enum Source {
    Country(fn() -> Expr),
    /// In a country's event, its capital.
    Province(fn() -> Expr),
    /// The country that sent the event.
    Sender(fn() -> Expr),
    Date(fn() -> Expr),
    RulersTitle,
    /// Only the game knows it.
    Game,
}

use Source::*;

fn id() -> Expr {
    ID.expr()
}

/// The spellings of each word, what it reads as where it has no value, and its value. With `_adj` it is an adjective.
#[rustfmt::skip]
const WORDS: &[(&str, &str, Source)] = &[
    ("country countryname thiscountry", "country", Country(id)),
    ("capital", "capital", Country(|| Capital.expr())),
    ("countryculture culture", "culture", Country(|| PrimaryCulture.expr())),
    ("culture_group_union union", "cultural union", Country(|| Union.at(CULTURE, PrimaryCulture))),
    ("spheremaster", "sphere leader", Country(|| SphereOwner.expr())),
    ("spheremaster_union", "cultural union", Country(|| Union.at(CULTURE, PrimaryCulture.of(SphereOwner)))),
    ("provincename", "province", Province(id)),
    ("statename state", "state", Province(|| Region.expr())),
    ("continentname", "continent", Province(|| Continent.expr())),
    ("provinceculture", "culture", Province(|| MainCulture.expr())),
    ("provincereligion", "religion", Province(|| MainReligion.expr())),
    ("fromcountry", "other country", Sender(id)),
    ("fromprovince", "other province", Sender(|| Capital.expr())),
    ("year", "year", Date(|| YEAR.expr())),
    ("day", "day", Date(|| ExprKind::Day.expr())),
    ("monarchtitle", "ruler", RulersTitle),
    ("cb_target_name", "target country", Game),
    ("crisisarea", "crisis area", Game),
    ("crisistaker", "claimant", Game),
    ("crisistarget crisisdefender", "defender", Game),
    ("crisisattacker", "attacker", Game),
];

/// The text before the first `$WORD$`, the word, and the text after it. A `|` starts a format, which is dropped.
fn split_at_word(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices('$').find_map(|(at, _)| {
        let (inside, after) = text[at + 1..].split_once('$')?;
        let is_a_word = inside.starts_with(|c: char| c.is_ascii_alphabetic())
            && inside.chars().all(|c| c.is_ascii_alphanumeric() || "_|".contains(c));
        is_a_word.then(|| (&text[..at], inside.split('|').next().unwrap_or(inside), after))
    })
}

/// Whether a text that no localisation file has is a key, such as `EVTNAME12`, and not the text itself.
fn is_a_key(text: &str) -> bool {
    !text.contains([' ', '$']) && (text.contains(|c: char| c.is_ascii_digit() || c == '_') || text.starts_with("EVT"))
}

impl Lowerer<'_> {
    /// Gives an event the texts of its definition.
    pub(super) fn add_texts(&mut self, outline: &EventHeader, event: &mut Event) {
        let EventHeader { entry, name, is_decision, .. } = outline;
        let (texts, sources) = (self.texts, self.sources);
        let translated = |key: &str| texts.get(key).map(String::as_str);
        // The base game may have the key. The author's own note is the next best thing.
        let text = |key: &Word, note: Option<&str>| {
            let written = self.written(key);
            let note = || comment_after(sources, key.span).or(note).filter(|_| is_a_key(written));
            plain(translated(&key.text).or_else(note).unwrap_or(written))
        };
        let of_the_decision = |field: &str| translated(&format!("{}_{field}", name.text)).map(plain);
        let (title, description) = if *is_decision {
            (of_the_decision("title"), of_the_decision("desc"))
        } else {
            let beside = [name.span, entry.key.span].into_iter().find_map(|span| comment_after(sources, span));
            let heading = beside.or_else(|| comment_above(sources, entry.span));
            (entry.field("title").map(|key| text(key, heading)), entry.field("desc").map(|key| text(key, None)))
        };
        let options: Vec<_> = entry.all("option").map(|it| it.field("name").map(|key| text(key, None))).collect();

        let mut fill = |field: TextField, text: Option<String>| Some(self.fill(text?, field, &mut event.placeholders));
        event.title = fill(TextField::Title, title);
        event.description = fill(TextField::Description, description);
        for ((number, option), text) in (0..).zip(&mut event.options).zip(options) {
            option.text = fill(TextField::Option(number), text).unwrap_or_default();
        }
    }

    /// The text as a list of events shows it. Each word that has a value gets a placeholder.
    fn fill(&mut self, text: String, field: TextField, placeholders: &mut Vec<Placeholder>) -> String {
        let (mut shown, mut rest) = (String::new(), text.as_str());
        while let Some((before, word, after)) = split_at_word(rest) {
            let word = word.to_ascii_lowercase();
            let (word, form, ending) = match word.strip_suffix("_adj") {
                Some(noun) => (noun, NameForm::Adjective, "'s"),
                None => (word.as_str(), NameForm::Name, ""),
            };
            let known = WORDS.iter().find(|row| row.0.split(' ').any(|spelling| spelling == word));
            let label = format!("[{}{ending}]", known.map_or(word, |row| row.1).replace('_', " "));
            shown.push_str(before);
            if let Some((value, of_type)) = known.and_then(|row| self.value_of(row.2, &label)) {
                let bytes = shown.len()..shown.len() + label.len();
                placeholders.push(Placeholder { field, bytes, value, of_type, form });
            }
            shown.push_str(&label);
            rest = after;
        }
        if shown.is_empty() { text } else { shown + rest }
    }

    /// `label` is shown if the value turns out to name nobody.
    fn value_of(&mut self, source: Source, label: &str) -> Option<(Expr, Type)> {
        let is_a_country = self.context.this_scope == ScopeType::Country;
        let of_the_country = |value: Expr| if is_a_country { value } else { value.of(Owner) };
        let value = match source {
            Country(value) => of_the_country(value()),
            Province(value) if is_a_country => value().in_province(Capital),
            Province(value) => value(),
            Sender(value) => value().of(self.context.from.as_ref()?),
            Date(value) => return Some((value(), Type::Number)),
            RulersTitle => of_the_country(self.rulers_title()),
            Game => return None,
        };
        Some(match value.kind {
            ExprKind::Id => (value, Type::String),
            _ => (either((&value).names_someone(), value, self.builder.world.symbol(label)), Type::String),
        })
    }

    /// Of the country in scope.
    fn rulers_title(&mut self) -> Expr {
        self.registry.names(Class::Government).fold(NOBODY.expr(), |otherwise, government| {
            let Some(title) = self.texts.get(&format!("{government}_ruler")) else { return otherwise };
            let [government, title] = [government, &plain(title)].map(|text| self.builder.world.symbol(text));
            either(Government.equals(government), title, otherwise)
        })
    }
}
