//! Tells which of Paradox's games a mod is for. They share a syntax, so one for another game would be read without
//! complaint, and its odds would mean nothing.

use std::io::Read;
use std::path::Path;

use foldhash::HashSet;

use super::files::FileIndex;
use super::tokens::{self, Dialect, Input, Token};

/// A game that portent reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Title {
    Victoria2,
    Hoi4,
}

impl Title {
    pub fn name(self) -> &'static str {
        match self {
            Self::Victoria2 => GAMES[0].1,
            Self::Hoi4 => GAMES[2].1,
        }
    }

    pub fn dialect(self) -> Dialect {
        match self {
            Self::Victoria2 => Dialect::Classic,
            Self::Hoi4 => Dialect::Modern,
        }
    }
}

const GAMES: [(&str, &str); 11] = [
    ("v2", "Victoria 2"),
    ("eu4", "Europa Universalis IV"),
    ("hoi4", "Hearts of Iron IV"),
    ("ck2", "Crusader Kings II"),
    ("ck3", "Crusader Kings III"),
    ("stellaris", "Stellaris"),
    ("v3", "Victoria 3"),
    ("rome", "Imperator: Rome"),
    ("eu3", "Europa Universalis III"),
    ("hoi3", "Hearts of Iron III"),
    ("eu5", "Europa Universalis V"),
];

/// The games in whose mods a path may start so.
const PATHS: &[(&str, &str)] = &[
    (
        "v2",
        "poptypes/ inventions/ history/pops/ common/issues.txt common/nationalvalues.txt common/goods.txt common/pop_types.txt",
    ),
    ("v2 eu3", "common/cultures.txt common/religion.txt"),
    ("v2 hoi3", "common/ideologies.txt technologies/"),
    ("v2 eu3 hoi3", "common/countries.txt common/governments.txt common/event_modifiers.txt"),
    ("v2 eu3 eu4 hoi3", "history/diplomacy/ map/region.txt"),
    ("v2 eu3 eu4 hoi3 hoi4", "history/countries/"),
    ("v2 eu3 eu4 hoi3 ck2 ck3", "history/provinces/"),
    ("v2 eu3 eu4 hoi3 ck2 rome", "decisions/"),
    (
        "eu4",
        "missions/ common/tradenodes/ common/tradegoods/ common/estates/ common/disasters/ common/government_reforms/ map/area.txt",
    ),
    ("eu4 hoi4", "common/country_tags/ common/ideas/"),
    ("eu4 ck2", "common/event_modifiers/ common/cb_types/"),
    ("hoi4", "history/states/ common/national_focus/ common/characters/ common/technologies/ map/strategicregions/"),
    ("hoi4 ck3 stellaris v3", "common/decisions/"),
    ("ck2 ck3", "common/landed_titles/ history/characters/ history/titles/ common/dynasties/"),
    ("ck2", "common/job_titles/ common/minor_titles/ common/objectives/ history/technology/"),
    ("ck3", "common/character_interactions/ common/culture/ common/religion/ common/lifestyles/ common/schemes/"),
    ("ck3 v3 rome", "localization/english/ map_data/ common/script_values/"),
    ("stellaris", "prescripted_countries/ common/solar_system_initializers/ common/ship_sizes/ common/planet_classes/"),
    ("stellaris", "common/anomalies/ common/component_templates/ common/ascension_perks/ common/species_classes/"),
    (
        "v3",
        "common/history/ common/journal_entries/ common/country_definitions/ common/interest_groups/ common/production_methods/",
    ),
    ("rome", "setup/ common/deities/ common/heritage/ common/military_traditions/ common/inventions/"),
    ("eu3", "common/ideas.txt common/tradegoods.txt common/advisortypes.txt common/domestic_policies.txt"),
    ("hoi3", "history/leaders/ common/minister_types.txt common/laws.txt common/combat_tactics.txt"),
    ("eu5", "in_game/ main_menu/"),
    ("eu4 hoi4 ck2 ck3 stellaris v3 rome", "common/scripted_effects/ common/scripted_triggers/"),
    ("eu4 hoi4 ck2 stellaris v3", "common/on_actions/"),
];

/// The games whose scripts have these words.
const WORDS: &[(&str, &str)] = &[
    ("v2", "political_decisions any_pop militancy consciousness is_greater_power civilized any_owned plurality"),
    ("v2 eu3 hoi3", "secede_province badboy"),
    ("v2 eu3 eu4 hoi3 hoi4 stellaris v3 rome", "country_event"),
    ("v2 eu3 eu4 hoi3 hoi4 ck2 stellaris", "mean_time_to_happen is_triggered_only"),
    ("eu4 ck2 ck3 stellaris v3 rome", "namespace"),
    ("eu4 hoi4 ck2 ck3 stellaris v3 rome", "root hidden_effect supported_version"),
    ("eu4", "add_adm_power add_dip_power add_mil_power add_years_of_income is_year add_legitimacy"),
    ("eu4 eu3 rome", "country_decisions"),
    ("eu4 hoi4 rome", "add_stability"),
    ("eu4 ck3", "add_prestige"),
    ("hoi4", "add_namespace add_political_power news_event add_ideas has_completed_focus add_war_support"),
    ("ck2", "narrative_event letter_event only_playable only_rulers"),
    ("ck2 ck3 rome", "character_event"),
    ("ck3", "add_gold stress_impact add_character_flag has_character_flag"),
    ("ck3 v3 rome", "save_scope_as trigger_event"),
    ("ck3 rome", "left_portrait"),
    ("stellaris", "planet_event fleet_event ship_event add_resource has_ethic show_sound"),
    ("v3", "event_image on_created_soundeffect add_radicals add_loyalists default_option"),
    ("rome", "add_tyranny add_popularity add_political_influence"),
    ("hoi3", "dissent national_unity diplomatic_decisions"),
];

/// A folder says more than a word, which an author may have picked up from another game's wiki.
const WEIGHT_OF_A_PATH: usize = 2;
/// Another game has to lead by this much, so that one stray word refuses nothing.
const LEAD: usize = 2;
/// With this lead from its paths alone, a mod is Victoria 2's and no script need be opened.
const SAFE_LEAD: usize = 6;
const SCRIPTS_SAMPLED: usize = 40;
const BYTES_SAMPLED: u64 = 1 << 16;

/// By game, as in [`GAMES`].
type Scores = [usize; GAMES.len()];

fn score(scores: &mut Scores, marks: &[(&str, &str)], weight: usize, is_present: impl Fn(&str) -> bool) {
    for (games, marks) in marks {
        let points = weight * marks.split(' ').filter(|mark| is_present(mark)).count();
        let named = scores.iter_mut().zip(GAMES).filter(|(_, game)| games.split(' ').any(|it| it == game.0));
        named.for_each(|(score, _)| *score += points);
    }
}

/// The words at the start of a file, in lower case.
fn words_of(path: &Path) -> Vec<Vec<u8>> {
    let mut bytes = Vec::new();
    // A file that cannot be read is reported when the mod is.
    _ = std::fs::File::open(path).and_then(|file| file.take(BYTES_SAMPLED).read_to_end(&mut bytes));
    let mut input = Input::new(&bytes);
    let words =
        std::iter::from_fn(|| tokens::next(&mut input, Dialect::Classic)).filter(|token| token.0 == Token::Word);
    words.map(|(_, range)| bytes[range].to_ascii_lowercase()).collect()
}

/// Whether this is a folder at the top of some game's mods.
pub fn is_a_games_folder(name: &str) -> bool {
    PATHS.iter().flat_map(|it| it.1.split(' ')).any(|path| path.split('/').next() == Some(name))
}

/// The game that a mod's files point to, or those that they point to equally. Empty if that is Victoria 2, or if they
/// leave any doubt.
pub fn other_games(files: &FileIndex) -> Vec<&'static str> {
    let mut scores = Scores::default();
    let starts_with =
        |start: &str| files.range(start.to_owned()..).next().is_some_and(|file| file.0.starts_with(start));
    score(&mut scores, PATHS, WEIGHT_OF_A_PATH, starts_with);
    let best_other = |scores: &Scores| scores[1..].iter().copied().max().unwrap_or_default();
    if scores[0] < best_other(&scores) + SAFE_LEAD {
        let is_script =
            |name: &str| name.ends_with(".mod") || name.starts_with("events/") || name.starts_with("decisions/");
        let scripts = files.iter().filter(|file| is_script(file.0));
        let step = scripts.clone().count().div_ceil(SCRIPTS_SAMPLED).max(1);
        let words: HashSet<Vec<u8>> = scripts.step_by(step).flat_map(|file| words_of(file.1)).collect();
        score(&mut scores, WORDS, 1, |word| words.contains(word.as_bytes()));
        // Texts in YAML count against Victoria 2 only beside something else that does.
        let has_yaml = files.keys().any(|name| name.starts_with("locali") && name.ends_with(".yml"));
        score(&mut scores, &[("eu4 hoi4 ck3 stellaris v3 rome", "yml")], 1, |_| has_yaml);
    }
    let best = best_other(&scores);
    let leaders = GAMES.iter().zip(scores).filter(|&(_, score)| score == best && best >= scores[0] + LEAD);
    leaders.map(|(game, _)| game.1).collect()
}
