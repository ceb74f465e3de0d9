//! The names that a mod defines. Many of them can be keys, so they are known before any script is lowered.

use foldhash::{HashMap, HashSet, fast::RandomState};
use indexmap::{IndexMap, IndexSet};

use super::{Scripts, is_never, listed, within};
use crate::paradox::files::Files;
use crate::paradox::syntax::{ScriptEntry, Word, blocks};

pub type Table<'s, T> = IndexMap<&'s str, T, RandomState>;

/// As many as the base game has.
const USUAL_DYNAMIC_TAGS: usize = 50;
const USUAL_IDEOLOGIES: [(&str, &str); 4] = [
    ("democratic", "conservatism liberalism socialism populism"),
    ("communism", "marxism leninism stalinism anti_revisionism anarchist_communism"),
    ("fascism", "nazism gen_nazism fascism_ideology falangism rexism"),
    ("neutrality", "despotism oligarchism anarchism moderatism centrism"),
];
const USUAL_BUILDINGS: &str = "infrastructure arms_factory industrial_complex dockyard air_base naval_base bunker \
    coastal_bunker anti_air_building synthetic_refinery fuel_silo radar_station rocket_site nuclear_reactor supply_node \
    rail_way";
const USUAL_RESOURCES: &str = "oil aluminium rubber tungsten steel chromium coal";
/// The groups of ideas that only effects give.
const SPIRITS: [&str; 2] = ["country", "hidden_ideas"];

/// The files that define names.
pub struct Definitions {
    tags: Vec<Vec<ScriptEntry>>,
    aliases: Vec<ScriptEntry>,
    ideologies: Vec<ScriptEntry>,
    ideas: Vec<ScriptEntry>,
    characters: Vec<ScriptEntry>,
    technologies: Vec<ScriptEntry>,
    modifiers: Vec<ScriptEntry>,
    rules: Vec<ScriptEntry>,
    buildings: Vec<ScriptEntry>,
    resources: Vec<ScriptEntry>,
    autonomy: Vec<ScriptEntry>,
    opinions: Vec<ScriptEntry>,
    balances: Vec<ScriptEntry>,
    formulas: Vec<ScriptEntry>,
    scorers: Vec<ScriptEntry>,
}

impl Definitions {
    pub fn read(files: &mut Files) -> Self {
        let tags =
            files.parse(&files.names_in("common/country_tags"), true).into_iter().map(|file| file.entries).collect();
        let mut scripts = |folder: &str| super::tidy(files.entries_in(folder));
        let [aliases, ideas, characters, balances, formulas, scorers, modifiers] =
            ["country_tag_aliases", "ideas", "characters", "bop", "mtth", "scorers/country", "dynamic_modifiers"]
                .map(|folder| scripts(&format!("common/{folder}")));
        // These have colours and the like, which are no `key = value`.
        let [ideologies, technologies, rules, buildings, resources, autonomy, opinions] = [
            "ideologies",
            "technologies",
            "game_rules",
            "buildings",
            "resources",
            "autonomous_states",
            "opinion_modifiers",
        ]
        .map(|folder| files.entries_of(&files.names_in(&format!("common/{folder}")), false));
        Self {
            tags,
            aliases,
            ideologies,
            ideas,
            characters,
            technologies,
            rules,
            buildings,
            resources,
            autonomy,
            opinions,
            balances,
            formulas,
            scorers,
            modifiers,
        }
    }

    /// Those that can hold conditions or effects.
    pub fn scripted(&self) -> impl Iterator<Item = &ScriptEntry> {
        let Self { aliases, ideas, characters, technologies, balances, formulas, scorers, modifiers, .. } = self;
        [aliases, ideas, characters, technologies, balances, formulas, scorers, modifiers].into_iter().flatten()
    }
}

pub struct Idea<'s> {
    pub entry: &'s ScriptEntry,
    pub group: &'s str,
    /// It takes the place of any other in its group.
    pub is_law: bool,
}

impl Idea<'_> {
    pub fn is_a_spirit(&self) -> bool {
        SPIRITS.contains(&self.group)
    }

    /// What it adds to stability, and to war support.
    pub fn mood(&self) -> [f64; 2] {
        let flat = |name: &str| self.entry.all("modifier").filter_map(|it| it.field(name)?.number()).sum();
        [flat("stability_factor"), flat("war_support_factor")]
    }

    /// The conditions under which it ends by itself.
    pub fn cancel(&self) -> Option<&ScriptEntry> {
        self.entry.get("cancel").filter(|block| !is_never(block))
    }

    /// Its `on_add` or its `on_remove`, if that does more than write to the log.
    pub fn effect(&self, name: &str) -> Option<&ScriptEntry> {
        self.entry.get(name).filter(|block| block.entries().iter().any(|effect| effect.name() != "log"))
    }
}

pub struct Catalog<'s> {
    /// In lower case, with whether each is kept for breakaways.
    pub tags: IndexMap<String, bool, RandomState>,
    pub aliases: Table<'s, &'s ScriptEntry>,
    pub ideologies: IndexSet<&'s str, RandomState>,
    /// The ideology of each subtype.
    pub subtypes: HashMap<&'s str, &'s str>,
    pub ideas: Table<'s, Idea<'s>>,
    /// The ideas of each group of which a country has only one.
    pub laws: HashMap<&'s str, Vec<&'s str>>,
    pub ideas_by_trait: HashMap<&'s str, Vec<&'s str>>,
    /// The dynamic modifiers that end by themselves.
    pub ending_modifiers: HashSet<&'s str>,
    /// The blocks of effects that technologies and advisors have.
    pub with_effects: Vec<&'s ScriptEntry>,
    pub characters: Table<'s, &'s ScriptEntry>,
    pub characters_by_name: HashMap<&'s str, &'s str>,
    /// The character behind each advisor's token.
    pub advisors: Table<'s, &'s str>,
    /// The year after which each is known without being granted.
    pub technologies: HashMap<&'s str, Option<f64>>,
    pub rules: Table<'s, &'s ScriptEntry>,
    pub buildings: HashSet<&'s str>,
    pub resources: HashSet<&'s str>,
    /// The levels of subjects, with whether each is a puppet's.
    pub autonomy: Table<'s, bool>,
    pub usual_autonomy: &'s str,
    pub opinions: HashMap<&'s str, f64>,
    pub balances: Table<'s, &'s ScriptEntry>,
    pub formulas: Table<'s, &'s ScriptEntry>,
    pub scorers: Table<'s, &'s ScriptEntry>,
    pub triggers: Table<'s, &'s ScriptEntry>,
    pub categories: Table<'s, Vec<&'s ScriptEntry>>,
    pub effects: Table<'s, &'s ScriptEntry>,
}

fn by_name<'s>(entries: impl IntoIterator<Item = &'s ScriptEntry>) -> Table<'s, &'s ScriptEntry> {
    entries.into_iter().filter(|entry| entry.is_block()).map(|entry| (entry.name(), entry)).collect()
}

/// Whether a word has the form of a country's tag.
pub fn is_shaped_as_a_tag(word: &str) -> bool {
    word.len() == 3 && word.bytes().all(|byte| byte.is_ascii_alphanumeric()) && word.parse::<u32>().is_err()
}

/// The roles of a character that have this key, in any of its instances.
pub fn roles<'e>(character: &'e ScriptEntry, key: &'e str) -> impl Iterator<Item = &'e ScriptEntry> {
    character.all(key).chain(character.all("instance").flat_map(move |instance| instance.all(key)))
}

impl<'s> Catalog<'s> {
    pub fn new(defined: &'s Definitions, scripts: &'s Scripts) -> Self {
        let ideologies = || within(&defined.ideologies, "ideologies");
        let subtypes = |ideology: &'s ScriptEntry| {
            within(ideology.entries(), "types").map(|subtype| (subtype.name(), ideology.name()))
        };
        let laws: HashSet<&str> =
            within(&defined.ideas, "ideas").filter(|it| it.says_yes("law")).map(ScriptEntry::name).collect();
        let ideas = |group: &'s ScriptEntry| {
            let (group, members, is_law) = (group.name(), blocks(group.entries()), laws.contains(group.name()));
            members.map(move |entry| (entry.name(), Idea { entry, group, is_law }))
        };
        let characters = by_name(within(&defined.characters, "characters"));
        let tokens = |(&name, &entry): (&&'s str, &&'s ScriptEntry)| {
            roles(entry, "advisor").filter_map(move |role| Some((role.field("idea_token")?.text.as_str(), name)))
        };
        let year = |it: &ScriptEntry| it.field("start_year").filter(|_| it.get("allow").is_none())?.number();
        let level = |it: &'s ScriptEntry| Some((it.field("id")?.text.as_str(), it.says_yes("is_puppet")));
        let usual = defined.autonomy.iter().filter(|it| it.says_yes("default")).filter_map(level);
        let names = |entries: &'s [ScriptEntry], key: &'s str, usual: &'s str| {
            within(entries, key).map(ScriptEntry::name).chain(usual.split(' ')).collect()
        };
        let mut catalog = Self {
            tags: tags(&defined.tags),
            aliases: by_name(&defined.aliases),
            ideologies: ideologies().map(ScriptEntry::name).collect(),
            subtypes: ideologies().flat_map(subtypes).collect(),
            ideas: within(&defined.ideas, "ideas").flat_map(ideas).collect(),
            advisors: characters.iter().flat_map(tokens).collect(),
            laws: HashMap::default(),
            ideas_by_trait: HashMap::default(),
            ending_modifiers: (defined
                .modifiers
                .iter()
                .filter(|it| it.get("remove_trigger").is_some_and(|it| !is_never(it))))
            .map(ScriptEntry::name)
            .collect(),
            with_effects: (characters.values().flat_map(|it| roles(it, "advisor")))
                .flat_map(|role| role.all("on_add").chain(role.all("on_remove")))
                .chain(within(&defined.technologies, "technologies").flat_map(|it| it.all("on_research_complete")))
                .collect(),
            characters_by_name: characters
                .iter()
                .filter_map(|(&id, it)| Some((it.field("name")?.text.as_str(), id)))
                .collect(),
            characters,
            technologies: within(&defined.technologies, "technologies").map(|it| (it.name(), year(it))).collect(),
            rules: by_name(&defined.rules),
            buildings: names(&defined.buildings, "buildings", USUAL_BUILDINGS),
            resources: names(&defined.resources, "resources", USUAL_RESOURCES),
            autonomy: defined.autonomy.iter().filter_map(level).collect(),
            usual_autonomy: usual.min_by_key(|level| !level.1).map_or("autonomy_puppet", |level| level.0),
            opinions: (within(&defined.opinions, "opinion_modifiers").filter(|it| !it.says_yes("trade")))
                .filter_map(|it| Some((it.name(), it.field("value")?.number()?)))
                .collect(),
            balances: by_name(&defined.balances),
            formulas: by_name(&defined.formulas),
            scorers: by_name(&defined.scorers),
            triggers: by_name(&scripts.triggers),
            categories: Table::default(),
            effects: by_name(&scripts.effects),
        };
        blocks(&scripts.categories).for_each(|it| catalog.categories.entry(it.name()).or_default().push(it));
        for (&name, idea) in &catalog.ideas {
            idea.is_law.then(|| catalog.laws.entry(idea.group).or_default().push(name));
            let traits = idea.entry.all("traits").flat_map(listed);
            traits.for_each(|it| catalog.ideas_by_trait.entry(&it.text).or_default().push(name));
        }
        if catalog.ideologies.is_empty() {
            catalog.ideologies.extend(USUAL_IDEOLOGIES.map(|it| it.0));
            catalog
                .subtypes
                .extend(USUAL_IDEOLOGIES.iter().flat_map(|it| it.1.split(' ').map(|subtype| (subtype, it.0))));
        }
        catalog.autonomy.entry(catalog.usual_autonomy).or_insert(true);
        // History may name countries that only the base game declares.
        let histories = scripts.states.iter().flat_map(|state| state.all("history"));
        let owners = histories.flat_map(|history| history.all("owner")).flat_map(listed).map(|word| &*word.text);
        for tag in owners.filter(|tag| is_shaped_as_a_tag(tag)) {
            catalog.tags.entry(tag.to_owned()).or_insert(false);
        }
        catalog
    }

    /// The options of a game rule, with the default first.
    pub fn options(&self, rule: &str) -> impl Iterator<Item = &'s Word> + use<'s> {
        let options = |rule: &'s ScriptEntry| rule.all("default").chain(rule.all("option"));
        self.rules.get(rule).copied().into_iter().flat_map(options).filter_map(|option| option.field("name"))
    }
}

fn tags(files: &[Vec<ScriptEntry>]) -> IndexMap<String, bool, RandomState> {
    let mut tags = IndexMap::default();
    for entries in files {
        let mut is_dynamic = false;
        for entry in entries {
            is_dynamic |= entry.name() == "dynamic_tags";
            tags.extend(is_shaped_as_a_tag(entry.name()).then(|| (entry.name().to_owned(), is_dynamic)));
        }
    }
    if !tags.values().any(|&is_dynamic| is_dynamic) {
        (1..=USUAL_DYNAMIC_TAGS).for_each(|number| _ = tags.entry(format!("d{number:02}")).or_insert(true));
    }
    tags
}
