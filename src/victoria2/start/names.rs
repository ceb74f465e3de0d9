//! What a reader is shown for a country, a province and the like.

use super::{GameData, WorldBuilder};
use crate::model::{NameForm, Symbol};
use crate::paradox::syntax::ScriptEntry;
use crate::source::Sources;
use crate::victoria2::read::localisation::{Localisation, comment_after, plain};
use crate::victoria2::read::registry::Class;

/// A mod leaves many names to the base game. Its files' names and comments stand in for those.
pub fn fill(builder: &mut WorldBuilder, data: &GameData, texts: &Localisation, sources: &Sources) {
    let GameData { registry, map, history, .. } = data;
    // Only the game can fill in a name such as `Dominion of $REGION$`.
    let translated = |key: &str| texts.get(key).filter(|text| !text.contains('$')).map(|text| plain(text));
    let mut names: Vec<(Option<Symbol>, NameForm, Option<String>)> = Vec::new();
    let of_its_history = |entries: &Vec<ScriptEntry>| name_in_path(&sources.file(entries.first()?.span.file).name);
    for (tag, definition) in registry.all(Class::Tag) {
        let of_its_file = || {
            let path = sources.text(definition.entry.as_ref()?.word()?.span).trim_matches('"');
            path.ends_with(".txt").then(|| stem(path).to_owned())
        };
        let name = translated(tag).or_else(of_its_file).or_else(|| of_its_history(history.countries.get(tag)?));
        names.push((builder.country(tag), NameForm::Name, name));
        names.push((builder.country(tag), NameForm::Adjective, translated(&format!("{tag}_adj"))));
    }
    let of_a_province =
        |id: &u64| translated(&format!("prov{id}")).or_else(|| of_its_history(history.provinces.get(id)?));
    for id in &map.land {
        let name = of_a_province(id).unwrap_or_else(|| format!("province {id}"));
        names.push((builder.province(*id), NameForm::Name, Some(name)));
    }
    let symbol = |name: &str| builder.world.symbols.find(name).map(Symbol::new);
    for (region, provinces) in &map.regions {
        let noted = || comment_after(sources, map.region_spans[region]).map(str::to_owned);
        let name = translated(region).or_else(noted).or_else(|| of_a_province(provinces.first()?));
        names.push((symbol(region), NameForm::Name, name));
    }
    for key in [Class::Culture, Class::Religion, Class::Continent].into_iter().flat_map(|class| registry.names(class)) {
        names.push((symbol(key), NameForm::Name, translated(key).or_else(|| Some(as_a_name(key)))));
    }
    let found = names.into_iter().filter_map(|(symbol, form, name)| Some(((symbol?, form), name?)));
    builder.world.display_names.extend(found);
}

fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The name in a path such as `history/provinces/300 - London.txt`.
fn name_in_path(path: &str) -> Option<String> {
    let name = stem(path).trim_start_matches(|c: char| c.is_ascii_alphanumeric()).trim_matches([' ', '-', '_']);
    (!name.is_empty()).then(|| name.to_owned())
}

/// "North German" for `north_german`.
fn as_a_name(key: &str) -> String {
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        first.to_uppercase() + rest
    };
    key.split('_').map(capitalised).collect::<Vec<_>>().join(" ")
}
