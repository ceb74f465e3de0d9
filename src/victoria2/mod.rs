//! The front end for Victoria 2 mods: from their folders, as they are, to the parts of a model.
//!
//! `read` parses the files, `start` builds the world from history, and `lower` turns events and decisions into the
//! model's by the tables of `vocabulary`. `upkeep` stands in for the rest of the game, and `game` tells the analysis which
//! state that is.

mod assumptions;
mod census;
mod fields;
mod formula;
mod game;
mod hooks;
mod inventions;
mod kit;
mod lower;
mod mentions;
mod read;
mod routines;
mod start;
mod terms;
mod upkeep;
mod uses;
mod vocabulary;

use std::path::{Path, PathBuf};

pub use assumptions::Assumptions;
pub use read::files::folder_of;

use crate::model::limits::MAX_EVENTS;
use crate::model::{
    Action, Assumption, Calendar, Date, Event, EventId, Game, KindId, Month, Rule, StatementKind, Unplayed, World,
};
use crate::source::{Diagnostic, Diagnostics, Sources, grouped};
use assumptions::Topic;
use formula::Formula;
use hooks::Hooks;
use kit::Kit;
use lower::{Context, Lowerer, Outline};
use mentions::Mentions;
use read::catalog::{Catalog, Class};
use read::files::Files;
use read::history::History;
use read::map::Map;
use read::syntax::{Day, Entry};
use start::{Origins, Preludes};
use upkeep::Upkeep;
use vocabulary::Scope;

/// With the countries, their number has to fit the 16 bits that order a month.
const MAX_PROVINCES: usize = 50_000;
/// Three numbers are kept for each pair of countries.
const MAX_TAGS: usize = 2000;
const USUAL_DAYS: [Day; 2] = [(1836, 1, 1), (1936, 1, 1)];

/// Mods whose names have been read, which is enough to know their dates.
pub struct Mods {
    paths: read::files::Paths,
    catalog: Catalog,
}

/// What the mods contribute to a model.
pub struct Parts {
    pub world: World,
    /// In byte order of their ids.
    pub events: Vec<Event>,
    pub rules: Vec<Rule>,
    /// The decisions that history takes before anything else happens.
    pub actions: Vec<Action>,
    pub assumptions: Vec<Assumption>,
    pub game: Game,
}

/// Where files are read into, and the folder that they are named from.
pub struct Desk<'d> {
    pub root: &'d Path,
    pub sources: &'d mut Sources,
    pub diagnostics: &'d mut Diagnostics,
}

impl Mods {
    /// A later folder lies over an earlier one, so the base game, if there is one, comes first.
    /// `None` if one is for another game, which has been reported.
    pub fn open(folders: &[PathBuf], desk: Desk) -> Option<Self> {
        let paths = read::files::overlay(folders, desk.diagnostics).map_err(|it| desk.diagnostics.push(it)).ok()?;
        let catalog = Catalog::read(&mut Files::new(&paths, desk));
        Some(Self { paths, catalog })
    }

    fn days(&self) -> [Day; 2] {
        [("start_date", 0), ("end_date", 1)].map(|(name, usual)| self.catalog.day(name).unwrap_or(USUAL_DAYS[usual]))
    }

    /// The months in which the mods start and end.
    pub fn months(&self) -> [Month; 2] {
        self.days().map(|(year, month, _)| Month::new(year, month))
    }

    /// `None` if the mods have no countries or are too large, which has been reported.
    pub fn lower(
        self,
        calendar: Calendar,
        mut assumptions: Assumptions,
        language: Option<&str>,
        desk: Desk,
    ) -> Option<Parts> {
        let day_of_month = if calendar.start == self.months()[0] { self.days()[0].2 } else { 1 };
        let first_day = (calendar.start.year(), calendar.start.of_year(), day_of_month);
        let Self { paths, mut catalog } = self;
        let mut files = Files::new(&paths, desk);
        let mut mentions = Mentions::default();
        // A campaign that starts at a later bookmark has these.
        let mut later_history = Vec::new();
        let history = History::read(&mut files, &mut catalog, first_day, |entries| {
            mentions.notice(entries);
            later_history.extend(entries.iter().filter(|it| it.key.day() > Some(first_day)).cloned());
        });
        let map = read_map(&mut files, &history, &mut catalog);
        let texts = read::localisation::read(&mut files, language);
        let (events, decisions) = (files.entries_in("events"), files.entries_in("decisions"));
        let on_actions = files.entries("common/on_actions.txt");
        let elsewhere = other_effects(&mut files, &catalog);
        events.iter().chain(&decisions).chain(&elsewhere).for_each(|entry| mentions.notice(entry.entries()));
        mentions.factories.iter().for_each(|name| catalog.name_factory(name, None));
        assumptions.settle("month_base", if mentions.has_month_zero { "0" } else { "1" });

        let Files { sources, diagnostics, .. } = files;
        mentions.lint(sources, diagnostics);
        let outlines = lower::outline(events, decisions, sources, diagnostics);
        check_sizes(&catalog, &map, &outlines).map_err(|refusal| diagnostics.push(refusal)).ok()?;
        let origins =
            Origins { catalog: &catalog, map: &map, history: &history, mentions: &mentions, assumptions: &assumptions };
        let (mut stage, slots, preludes) = start::build(&origins);
        let kit = Kit::new(slots, &origins, &mut stage);
        // What is lowered next can use the memory of the trees that are done with.
        drop(history);

        let ids = lower::events_by_id(&outlines);
        let context = Context::new("", formula::NOBODY.expr(), Scope::Country);
        let mut lowerer = Lowerer {
            stage: &mut stage,
            kit: &kit,
            catalog: &catalog,
            map: &map,
            texts: &texts,
            sources,
            diagnostics,
            ids,
            context,
        };
        let actions = take_preludes(preludes, &outlines, calendar, &mut lowerer);
        let unplayed = [(Topic::Hooks, elsewhere), (Topic::Countries, later_history)]
            .map(|(topic, entries)| Unplayed { stand_in: topic.stand_in(), body: lowerer.possible_effects(&entries) });
        let hooks = Hooks::lower(&on_actions, &outlines, &mut lowerer);
        let (mut events, uses) = lowerer.definitions(outlines, &mentions);
        let asked = hooks.inventions.iter().chain(uses.iter().flat_map(|uses| &uses.inventions));
        let inventing = inventions::lower(&mut lowerer, asked.cloned().collect());

        let body =
            Upkeep { stage: &mut stage, kit: &kit, catalog: &catalog, hooks: &hooks, inventing, start: calendar.start }
                .rule();
        let mut game = game::describe(&stage.world, &kit.slots, &catalog, &map);
        game.unplayed.extend(unplayed.into_iter().chain([hooks.unplayed]));
        (0..).zip(&mut events).zip(uses).for_each(|((id, event), uses)| uses.hand_over(EventId(id), event, &mut game));
        let rules = vec![Rule { kind: KindId::WORLD, body }];
        Some(Parts { world: stage.world, events, rules, actions, game, assumptions: kit.assumptions.listed() })
    }
}

/// The map, with any province that only history knows of. Its names join the catalog.
fn read_map(files: &mut Files, history: &History, catalog: &mut Catalog) -> Map {
    let mut map = Map::read(files);
    map.land.extend(history.provinces.keys().filter(|id| !map.seas.contains(id)));
    map.land.iter().for_each(|id| catalog.name(Class::Province, "", &id.to_string()));
    map.regions.keys().for_each(|name| catalog.name(Class::Region, "", name));
    map.continents.keys().for_each(|name| catalog.name(Class::Continent, "", name));
    map
}

/// The definitions whose effects only the game runs: peace terms, rebels, reforms and inventions.
fn other_effects(files: &mut Files, catalog: &Catalog) -> Vec<Entry> {
    let defined = [Class::IssueOption, Class::Invention].into_iter().flat_map(|class| catalog.all(class));
    let read = ["common/cb_types.txt", "common/rebel_types.txt"].into_iter().flat_map(|name| files.entries(name));
    read.chain(defined.filter_map(|(_, definition)| definition.entry.clone())).collect()
}

fn check_sizes(catalog: &Catalog, map: &Map, outlines: &[Outline]) -> Result<(), Diagnostic> {
    if catalog.names(Class::Tag).next().is_none() {
        let help =
            "if it builds on the base game, a scenario's `base` must name the folder that has common/countries.txt";
        return Err(Diagnostic::error("no-nation", "this Victoria 2 mod has no countries of its own").help(help));
    }
    let sizes = [
        (catalog.names(Class::Tag).count(), MAX_TAGS, "countries"),
        (map.land.len(), MAX_PROVINCES, "provinces"),
        (outlines.len(), MAX_EVENTS, "events and decisions"),
    ];
    match sizes.into_iter().find(|(count, most, _)| count > most) {
        Some((_, most, noun)) => {
            Err(Diagnostic::error("limit", format!("there are more than {} {noun}", grouped(most as u64))))
        }
        None => Ok(()),
    }
}

fn take_preludes(preludes: Preludes, outlines: &[Outline], calendar: Calendar, lowerer: &mut Lowerer) -> Vec<Action> {
    let decisions = || outlines.iter().enumerate().filter(|(_, outline)| outline.is_decision);
    let mut actions = Vec::new();
    for (nation, name) in preludes {
        let Some((index, _)) = decisions().find(|(_, outline)| outline.name.text == name.text) else {
            let message = format!("the decision `{}` is not defined in the mod", lowerer.sources.text(name.span));
            let known = decisions().map(|(_, outline)| outline.id.as_str());
            lowerer.diagnostics.unknown(
                Diagnostic::warning("undefined-event", message).at(name.span),
                &name.text,
                known,
            );
            continue;
        };
        let mut effect = formula::deed(StatementKind::TakeDecision(EventId::new(index)));
        formula::stamp_all(&mut effect, name.span);
        actions.push(Action { date: Date { month: calendar.start, tick: 0 }, nation: Some(nation), effect });
    }
    actions
}
