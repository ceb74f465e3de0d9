//! The names that a mod defines. Many of them can be keys, so they are read before any event.

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::paradox::defines::Defines;
use crate::paradox::files::Files;
use crate::paradox::syntax::{self, Day, ScriptEntry, Word, blocks};

/// For a mod that leaves its goods to the base game. Few of those that factories make show in its history.
const GOODS_OF_THE_GAME: &str = "aeroplanes ammunition artillery automobiles barrels canned_food cattle cement \
    clipper_convoy coal coffee cotton dye electric_gear explosives fabric fertilizer fish fruit fuel furniture glass \
    grain iron liquor lumber luxury_clothes luxury_furniture machine_parts oil opium paper precious_metal radio \
    regular_clothes rubber silk small_arms steamer_convoy steel sulphur tea telephones timber tobacco tropical_wood \
    wine wool";

/// What a name can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Tag,
    Province,
    Region,
    Continent,
    Culture,
    CultureGroup,
    Religion,
    Government,
    Ideology,
    Good,
    PopType,
    NationalValue,
    Technology,
    Invention,
    Reform,
    Party,
    PartyIssue,
    /// A stage of a reform, or a position on a party issue.
    IssueOption,
    Modifier,
    /// Its parent is the good that it makes.
    Factory,
    /// Any name at all.
    Other,
}

impl Class {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Tag => "country",
            Self::Province => "province",
            Self::Region => "region",
            Self::Continent => "continent",
            Self::Culture => "culture",
            Self::CultureGroup => "culture group",
            Self::Religion => "religion",
            Self::Government => "government",
            Self::Ideology => "ideology",
            Self::Good => "good",
            Self::PopType => "pop type",
            Self::NationalValue => "national value",
            Self::Technology => "technology",
            Self::Invention => "invention",
            Self::Reform => "reform",
            Self::Party => "party",
            Self::PartyIssue => "party issue",
            Self::IssueOption => "reform or party position",
            Self::Modifier => "modifier",
            Self::Factory => "factory",
            Self::Other => "name",
        }
    }

    /// The noun, with its article.
    pub fn one(self) -> String {
        format!("{} {}", if self.noun().starts_with('i') { "an" } else { "a" }, self.noun())
    }
}

/// The parent of the modifiers that the game gives by itself.
pub const BY_THE_GAME: &str = "the game";

/// A name's definition, and the name of the block around it.
pub struct Definition {
    pub parent: String,
    pub entry: Option<ScriptEntry>,
}

impl Definition {
    pub fn get(&self, name: &str) -> Option<&ScriptEntry> {
        self.entry.as_ref()?.get(name)
    }

    pub fn field(&self, name: &str) -> Option<&Word> {
        self.get(name)?.word()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.field(name)?.number()
    }
}

type Definitions = IndexMap<String, Definition, foldhash::fast::RandomState>;

#[derive(Default)]
pub struct Registry {
    classes: HashMap<Class, Definitions>,
    /// The classes that no file defines, and whose names are gathered from their uses.
    inferred: Vec<Class>,
    defines: Defines,
}

impl Registry {
    pub fn read(files: &mut Files) -> Self {
        let mut registry = Self { defines: Defines::read(files, &["common/defines.lua".into()]), ..Self::default() };
        for entry in files.entries("common/countries.txt") {
            if entry.word().is_some() && entry.name() != "dynamic_tags" {
                registry.define(Class::Tag, "", entry);
            }
        }
        let flat = [
            (Class::Government, files.entries("common/governments.txt")),
            (Class::NationalValue, files.entries("common/nationalvalues.txt")),
            (Class::Modifier, files.entries("common/event_modifiers.txt")),
            (Class::Technology, files.entries_in("technologies")),
            (Class::Invention, files.entries_in("inventions")),
        ];
        for (class, entries) in flat {
            entries.into_iter().filter(ScriptEntry::is_block).for_each(|entry| registry.define(class, "", entry));
        }
        for name in ["common/static_modifiers.txt", "common/triggered_modifiers.txt"] {
            let entries = files.entries(name).into_iter().filter(ScriptEntry::is_block);
            entries.for_each(|entry| registry.define(Class::Modifier, BY_THE_GAME, entry));
        }
        for (class, name) in [(Class::Religion, "religion"), (Class::Ideology, "ideologies"), (Class::Good, "goods")] {
            blocks(&files.entries(&format!("common/{name}.txt")))
                .for_each(|group| registry.define_within(class, group));
        }
        for group in blocks(&files.entries("common/cultures.txt")) {
            blocks(group.entries()).for_each(|culture| registry.name(Class::Culture, group.name(), culture.name()));
            registry.define(Class::CultureGroup, "", group.clone());
        }
        for family in blocks(&files.entries("common/issues.txt")) {
            let class = if family.name() == "party_issues" { Class::PartyIssue } else { Class::Reform };
            for issue in blocks(family.entries()) {
                registry.name(class, family.name(), issue.name());
                registry.define_within(Class::IssueOption, issue);
            }
        }
        let recipes = files.entries_unchecked("common/production_types.txt");
        for building in blocks(&files.entries("common/buildings.txt")) {
            if building.field("type").is_some_and(|kind| kind.text == "factory") {
                let recipe = building.field("production_type").map_or(building.name(), |word| &word.text);
                let good = recipes.iter().find(|it| it.name() == recipe).and_then(|it| it.field("output_goods"));
                registry.name_factory(building.name(), good);
            }
        }
        for script in files.scripts_under("poptypes") {
            let span = files.sources.whole(script.file);
            let key = Word { text: script.name.trim_end_matches(".txt").into(), span };
            registry.define(
                Class::PopType,
                "",
                ScriptEntry::new(key, syntax::Value::Block(script.entries.into()), span),
            );
        }
        let left_to_the_game =
            [Class::Tag, Class::Culture, Class::Religion, Class::Ideology, Class::Good, Class::PopType];
        registry.inferred =
            left_to_the_game.into_iter().filter(|class| !registry.classes.contains_key(class)).collect();
        GOODS_OF_THE_GAME.split_whitespace().for_each(|good| registry.infer(Class::Good, good));
        if files.path("common/event_modifiers.txt").is_none() {
            registry.inferred.push(Class::Modifier);
        }
        registry
    }

    fn define(&mut self, class: Class, parent: &str, entry: ScriptEntry) {
        let name = entry.name().to_owned();
        self.classes
            .entry(class)
            .or_default()
            .insert(name, Definition { parent: parent.to_owned(), entry: Some(entry) });
    }

    fn define_within(&mut self, class: Class, group: &ScriptEntry) {
        blocks(group.entries()).for_each(|entry| self.define(class, group.name(), entry.clone()));
    }

    /// Adds a name that has no definition worth keeping.
    pub fn name(&mut self, class: Class, parent: &str, name: &str) {
        if self.find(class, name).is_none() {
            let definition = Definition { parent: parent.to_owned(), entry: None };
            self.classes.entry(class).or_default().insert(name.to_owned(), definition);
        }
    }

    /// Where no file says what a factory makes, its name does.
    pub fn name_factory(&mut self, name: &str, good: Option<&Word>) {
        self.name(Class::Factory, good.map_or(name.trim_end_matches("_factory"), |good| &good.text), name);
    }

    /// Takes a name on trust, if the mod leaves its class to the base game.
    pub fn infer(&mut self, class: Class, name: &str) {
        if self.inferred.contains(&class) {
            self.name(class, "", name);
        }
    }

    /// Whether a name that is not here is sure to be a mistake.
    pub fn is_complete(&self, class: Class) -> bool {
        self.classes.contains_key(&class) && !self.inferred.contains(&class)
    }

    pub fn find(&self, class: Class, name: &str) -> Option<&Definition> {
        self.classes.get(&class)?.get(name)
    }

    /// What a name stands for, if anything.
    pub fn class_of(&self, name: &str) -> Option<Class> {
        self.classes.iter().filter(|(_, names)| names.contains_key(name)).map(|(&class, _)| class).min()
    }

    pub fn all(&self, class: Class) -> impl Iterator<Item = (&str, &Definition)> {
        self.classes.get(&class).into_iter().flatten().map(|(name, definition)| (name.as_str(), definition))
    }

    pub fn names(&self, class: Class) -> impl Iterator<Item = &str> {
        self.all(class).map(|named| named.0)
    }

    pub fn stages(&self, reform: &str) -> impl Iterator<Item = &str> {
        self.all(Class::IssueOption).filter(move |option| option.1.parent == reform).map(|option| option.0)
    }

    /// A positive number from `defines.lua`.
    pub fn constant(&self, name: &str, usual: f64) -> f64 {
        self.defines.number(name, usual)
    }

    pub fn day(&self, name: &str) -> Option<Day> {
        self.defines.day(name)
    }
}
