//! The front end for Victoria 2 mods: from their folders, as they are, to the parts of a model.
//!
//! `read` parses the files, `start` builds the world from history, and `lower` turns events and decisions into the
//! model's by the tables of `vocabulary`. `routines` and `upkeep` keep the world consistent. The scripts in `stand_ins` play
//! the rest of the game with the procedures of `supplied`, and `game` tells the analysis which state that is.

mod assumptions;
mod env;
mod fields;
mod game;
mod lower;
mod name_uses;
mod read;
mod routines;
mod shorthand;
mod stand_ins;
mod start;
mod supplied;
mod terms;
mod upkeep;
mod uses;
mod vocabulary;

pub use assumptions::assumptions;
pub use stand_ins::STAND_INS;

use crate::model::limits::MAX_EVENTS;
use crate::model::{Calendar, Event, EventId, KindId, Month, Period, Rule, StatementKind, Unplayed};
use crate::paradox::Parts;
use crate::paradox::files::{Files, LoadContext, Overlay};
use crate::paradox::syntax::{Day, ScriptEntry};
use crate::source::{Diagnostic, grouped};
use assumptions::{AssumptionId, Assumptions};
use env::Environment;
use lower::{EventHeader, Lowerer, ScopeContext};
use name_uses::NameUses;
use read::history::HistoryFiles;
use read::map::Map;
use read::positions::Positions;
use read::registry::{Class, Registry};
use shorthand::{IntoExpr, Statements};
use start::{Catalogues, GameData, StartingDecisions};
use supplied::Hooks;
use vocabulary::ScopeType;

/// With the countries, their number has to fit the 16 bits that order a month.
const MAX_PROVINCES: usize = 50_000;
/// Three numbers are kept for each pair of countries.
const MAX_TAGS: usize = 2000;
const USUAL_DAYS: [Day; 2] = [(1836, 1, 1), (1936, 1, 1)];

/// Mods whose names have been read, which is enough to know their dates.
pub struct Mods {
    paths: Overlay,
    registry: Registry,
}

impl Mods {
    pub fn open(paths: Overlay, context: LoadContext) -> Self {
        let registry = Registry::read(&mut Files::new(&paths, context));
        Self { paths, registry }
    }

    fn days(&self) -> [Day; 2] {
        [("start_date", 0), ("end_date", 1)].map(|(name, usual)| self.registry.day(name).unwrap_or(USUAL_DAYS[usual]))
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
        context: LoadContext,
    ) -> Option<Parts> {
        let day_of_month = if calendar.start == self.months()[0] { self.days()[0].2 } else { 1 };
        let first_day = (calendar.start.year(), calendar.start.of_year(), day_of_month);
        let Self { paths, mut registry } = self;
        let mut files = Files::new(&paths, context);
        let mut name_uses = NameUses::default();
        // A campaign that starts at a later bookmark has these.
        let mut later_history = Vec::new();
        let history = HistoryFiles::read(&mut files, &mut registry, first_day, |entries| {
            name_uses.collect_from(entries);
            later_history.extend(entries.iter().filter(|it| it.key.day() > Some(first_day)).cloned());
        });
        let map = read_map(&mut files, &history, &mut registry);
        let texts = read::localisation::read(&mut files, language);
        let (events, decisions) = (files.entries_in("events"), files.entries_in("decisions"));
        let on_actions = files.entries("common/on_actions.txt");
        let positions = if map.is_drawn { Vec::new() } else { files.entries_unchecked("map/positions.txt") };
        let (positions, catalogues) = (Positions::read(&{ positions }), Catalogues::read(&mut files));
        let elsewhere = other_effects(&catalogues, &registry);
        events.iter().chain(&decisions).chain(&elsewhere).for_each(|entry| name_uses.collect_within(entry));
        name_uses.factories.iter().for_each(|name| registry.name_factory(name, None));
        assumptions.resolve_auto("month_base", if name_uses.has_month_zero { "0" } else { "1" });

        let Files { sources, diagnostics, .. } = files;
        name_uses.flags.lint(|_| false, sources, diagnostics);
        let outlines = lower::outline(events, decisions, sources, diagnostics);
        check_sizes(&registry, &map, &outlines).map_err(|refusal| diagnostics.push(refusal)).ok()?;
        let data = GameData {
            registry: &registry,
            map: &map,
            positions: &positions,
            catalogues: &catalogues,
            first_year: first_day.0,
            history: &history,
            name_uses: &name_uses,
            assumptions: &assumptions,
        };
        let (mut builder, vars, starting_decisions) = start::build(&data);
        start::names::fill(&mut builder, &data, &texts, sources);
        let env = Environment::new(vars, &data, &mut builder);
        // What is lowered next can use the memory of the trees that are done with.
        drop(history);

        let ids = lower::events_by_id(&outlines);
        let context = ScopeContext::new("", shorthand::NOBODY.expr(), ScopeType::Country);
        let mut lowerer = Lowerer {
            builder: &mut builder,
            env: &env,
            registry: &registry,
            map: &map,
            texts: &texts,
            sources,
            diagnostics,
            ids,
            context,
        };
        let opening = take_starting_decisions(starting_decisions, &outlines, &mut lowerer);
        let unplayed = [(AssumptionId::Hooks, elsewhere), (AssumptionId::Countries, later_history)].map(
            |(assumption, entries)| Unplayed {
                stand_in: assumption.stand_in(),
                body: lowerer.possible_effects(&entries),
            },
        );
        let hooks = Hooks::lower(&on_actions, &outlines, &mut lowerer);
        let (mut events, uses) = lowerer.definitions(outlines, &name_uses);
        let inventions =
            hooks.inventions.iter().chain(uses.iter().flat_map(|uses| &uses.inventions)).cloned().collect();
        let local_modifiers: Vec<&str> = name_uses.province_modifiers.keys().map(String::as_str).collect();
        let supplied = supplied::procedures(&mut lowerer, &catalogues, &hooks, &local_modifiers, inventions);
        let upkeep: shorthand::Routine = upkeep::rule(&env, &mut builder).into();
        // A trigger that is looked at by the day has to see the borders of that day.
        let tick = if events.iter().any(Event::is_daily) { Period::Day } else { Period::Month };
        let mut game = game::describe(&builder.world, &env.vars, &registry, &map);
        game.unplayed.extend(unplayed.into_iter().chain([hooks.unplayed]));
        (0..).zip(&mut events).zip(uses).for_each(|((id, event), uses)| uses.record_in(EventId(id), event, &mut game));
        let rule = |(period, body)| Rule { kind: KindId::WORLD, period, is_simultaneous: false, body };
        let rules = [
            (Period::Start, shorthand::steps([shorthand::run(&upkeep), opening])),
            (Period::Month, upkeep::roll_for_decisions(&env)),
            (tick, shorthand::run(&upkeep)),
        ]
        .map(rule)
        .into();
        Some(Parts {
            world: builder.world,
            events,
            rules,
            supplied,
            days_between_rolls: env.assumptions.check_days,
            game,
            assumptions: env.assumptions.listed(),
        })
    }
}

/// The map, with any province that only history knows of. Its names join the catalog.
fn read_map(files: &mut Files, history: &HistoryFiles, registry: &mut Registry) -> Map {
    let mut map = Map::read(files);
    map.land.extend(history.provinces.keys().filter(|id| !map.seas.contains(id)));
    map.land.iter().for_each(|id| registry.name(Class::Province, "", &id.to_string()));
    map.regions.keys().for_each(|name| registry.name(Class::Region, "", name));
    map.continents.keys().for_each(|name| registry.name(Class::Continent, "", name));
    map
}

/// The definitions whose effects the game may run when the stand-ins do not: peace terms, rebels, reforms and inventions.
fn other_effects(catalogues: &Catalogues, registry: &Registry) -> Vec<ScriptEntry> {
    let defined = [Class::IssueOption, Class::Invention].into_iter().flat_map(|class| registry.all(class));
    let read = catalogues.goals.iter().chain(&catalogues.rebels).cloned();
    read.chain(defined.filter_map(|(_, definition)| definition.entry.clone())).collect()
}

fn check_sizes(registry: &Registry, map: &Map, outlines: &[EventHeader]) -> Result<(), Diagnostic> {
    if registry.names(Class::Tag).next().is_none() {
        let help =
            "if it builds on the base game, a scenario's `base` must name the folder that has common/countries.txt";
        return Err(Diagnostic::error("no-nation", "this Victoria 2 mod has no countries of its own").help(help));
    }
    let sizes = [
        (registry.names(Class::Tag).count(), MAX_TAGS, "countries"),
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

fn take_starting_decisions(
    starting_decisions: StartingDecisions,
    outlines: &[EventHeader],
    lowerer: &mut Lowerer,
) -> Statements {
    let decisions = || outlines.iter().enumerate().filter(|(_, outline)| outline.is_decision);
    let mut taken = Vec::new();
    for (nation, name) in starting_decisions {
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
        let take = shorthand::statement(StatementKind::TakeDecision(EventId::new(index)));
        let mut effect = shorthand::within(KindId::NATION, nation, [take]);
        shorthand::fill_spans(&mut effect, name.span);
        taken.extend(effect);
    }
    taken
}
