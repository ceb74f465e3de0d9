//! The front end for Hearts of Iron IV mods: from their folders, as they are, to the parts of a model.
//!
//! `read` parses the files. `survey`, `outline` and `arguments` find what has to be known before any script is lowered,
//! and `start` builds the world. `lower` then turns the scripts into events and rules by the tables of `vocabulary`.
//! `routines` keep the world consistent, and the scripts in `stand_ins` stand in for the rest of the game.

mod arguments;
mod assumptions;
mod fields;
mod lower;
mod names;
mod outline;
mod read;
mod routines;
mod start;
mod survey;
mod terms;
mod vocabulary;

use foldhash::HashMap;

pub use assumptions::assumptions;

use crate::model::limits::MAX_EVENTS;
use crate::model::{Calendar, Day, Month, NameForm, Supplied, Value};
use crate::paradox::Parts;
use crate::paradox::assumptions::Assumptions;
use crate::paradox::defines::Defines;
use crate::paradox::files::{Files, LoadContext, Overlay};
use crate::paradox::texts::plain;
use crate::source::{Diagnostic, Diagnostics, Sources, Span, grouped, list_of};
use arguments::Arguments;
use assumptions::AssumptionId;
use fields::{CHARACTER, Field, IDEOLOGY, NATION, STATE};
use lower::{Input, Lowerer};
use outline::Outline;
use read::Scripts;
use read::catalog::{Catalog, Definitions};
use read::localisation::Localisation;
use read::map::Map;
use routines::Routines;
use start::WorldBuilder;
use survey::Survey;

/// Several numbers are kept for each pair of countries.
const MAX_TAGS: usize = 2000;
pub const USUAL_CHECK_DAYS: u32 = 20;
const USUAL_POWER: f64 = 2.0;

/// The name and the text of each script that stands in for the game.
pub const STAND_INS: &[(&str, &str)] = &[
    ("power.events", include_str!("stand_ins/power.events")),
    ("economy.events", include_str!("stand_ins/economy.events")),
    ("war.events", include_str!("stand_ins/war.events")),
];

/// What a scenario and the command line ask for.
pub struct Choices<'c> {
    pub assumptions: Assumptions,
    /// Each game rule, its option, and where that is given.
    pub rules: Vec<(String, String, Span)>,
    /// The text that marks a line of the log as an outcome.
    pub outcomes: Option<String>,
    pub language: Option<&'c str>,
}

/// What holds for a whole campaign.
struct Setup {
    start: Day,
    assumptions: Assumptions,
    /// The options of the game rules that are not left at their defaults, in lower case.
    rules: HashMap<String, String>,
}

/// Mods whose dates have been read.
pub struct Mods {
    paths: Overlay,
    defines: Defines,
    days: [Day; 2],
}

impl Mods {
    pub fn open(paths: Overlay, context: LoadContext) -> Self {
        let mut files = Files::new(&paths, context);
        let names = files.names("common/defines", ".lua");
        let defines = Defines::read(&mut files, &names);
        let days = read::dates(&mut files, &defines);
        Self { paths, defines, days }
    }

    /// The months in which the mods start and end.
    pub fn months(&self) -> [Month; 2] {
        self.days.map(Day::month)
    }

    /// The days from one look at the triggers of events to the next.
    pub fn check_days(&self) -> u32 {
        self.defines.number("event_process_offset", USUAL_CHECK_DAYS.into()).clamp(1.0, 365.0) as u32
    }

    /// `None` if the mods have no countries or are too large, which has been reported.
    pub fn lower(self, calendar: Calendar, choices: Choices, context: LoadContext) -> Option<Parts> {
        let start = if calendar.start == self.months()[0] { self.days[0] } else { calendar.start.first_day() };
        let mut files = Files::new(&self.paths, context);
        let (scripts, definitions) = (Scripts::read(&mut files, start), Definitions::read(&mut files));
        let texts = read::localisation::read(&mut files, choices.language);
        let (catalog, map) = (Catalog::new(&definitions, &scripts), Map::read(&mut files, &scripts));
        let Files { sources, diagnostics, .. } = files;
        let survey = Survey::new(&scripts.events, scripts.besides_events().chain(definitions.scripted()));
        let outline = Outline::new((&scripts, &catalog, &survey), choices.outcomes.as_deref(), sources, diagnostics);
        check_sizes(&catalog, &map, &outline).map_err(|refusal| diagnostics.push(refusal)).ok()?;
        let is_made_up = |name: &str| survey.is_in_a_template("_flag", name) || survey.is_of_a_family(name);
        survey.flag_uses.lint(is_made_up, sources, diagnostics);

        let rules = game_rules(&choices.rules, &catalog, diagnostics);
        let setup = Setup { start, assumptions: choices.assumptions, rules };
        let mut builder = WorldBuilder::new(&catalog, &map, &survey, start);
        let power = self.defines.number("base_political_power_increase", USUAL_POWER);
        builder.world.variables[Field::BasePower.id().index()].default = Value::Scalar(power);
        add_names(&mut builder, &catalog, &map, &texts, sources);
        let (routines, arguments) =
            (Routines::new(&mut builder, &outline, &catalog), Arguments::find(&outline, &catalog, &survey));
        let input = Input {
            setup: &setup,
            scripts: &scripts,
            catalog: &catalog,
            survey: &survey,
            outline: &outline,
            arguments: &arguments,
            map: &map,
            texts: &texts,
            routines: &routines,
            sources,
        };
        let (events, rules) = Lowerer::lower(input, &mut builder, diagnostics);

        let WorldBuilder { world, mut game, .. } = builder;
        game.stand_ins = AssumptionId::all().map(|it| it.name().to_owned()).collect();
        (game.is_ai, game.ignores_case) = (Some(Field::Ai.id()), true);
        let mut assumptions = setup.assumptions.listed();
        let chosen = choices
            .rules
            .into_iter()
            .map(|(name, value, _)| crate::model::Assumption { name: format!("rule.{name}"), value });
        assumptions.extend(chosen);
        Some(Parts { world, events, rules, supplied: supplied(&routines), days_between_rolls: 1, assumptions, game })
    }
}

/// What the stand-ins, and a scenario's own scripts, can call.
fn supplied(routines: &Routines) -> Vec<Supplied> {
    let procedures =
        [("capitulateTo", &routines.capitulate), ("annex", &routines.annex), ("makePeaceWith", &routines.white_peace)];
    let supply = |(name, procedure): (&str, &routines::Procedure)| Supplied {
        name: name.to_owned(),
        kind: NATION,
        parameters: procedure.parameters.clone(),
        body: procedure.body.clone(),
    };
    procedures.map(supply).into()
}

fn check_sizes(catalog: &Catalog, map: &Map, outline: &Outline) -> Result<(), Diagnostic> {
    if map.states.is_empty() {
        let help = "if it builds on the base game, a scenario's `base` must name the folder that has history/states";
        return Err(Diagnostic::error("no-nation", "this Hearts of Iron IV mod has no states of its own").help(help));
    }
    let sizes = [
        (catalog.tags.len(), MAX_TAGS, "countries"),
        (outline.parts.len(), MAX_EVENTS, "events, focuses and decisions"),
    ];
    let too_many = sizes.into_iter().find(|(count, most, _)| count > most);
    too_many.map_or(Ok(()), |(_, most, noun)| {
        Err(Diagnostic::error("limit", format!("there are more than {} {noun}", grouped(most as u64))))
    })
}

fn game_rules(
    chosen: &[(String, String, Span)],
    catalog: &Catalog,
    diagnostics: &mut Diagnostics,
) -> HashMap<String, String> {
    let mut rules = HashMap::default();
    for (name, option, span) in chosen {
        let (rule, option) = (name.to_ascii_lowercase(), option.to_ascii_lowercase());
        let options: indexmap::IndexSet<&str> = catalog.options(&rule).map(|it| it.text.as_str()).collect();
        if options.is_empty() {
            let diagnostic = Diagnostic::error("setting", format!("there is no game rule `{name}`")).at(*span);
            diagnostics.unknown(
                diagnostic.help("they are defined in common/game_rules"),
                name,
                catalog.rules.keys().copied(),
            );
        } else if !options.contains(option.as_str()) {
            let message = format!("the game rule `{name}` must be {}", list_of(options, "or"));
            diagnostics.push(Diagnostic::error("setting", message).at(*span));
        }
        rules.insert(rule, option);
    }
    rules
}

/// Gives countries, states, characters and ideologies the names that a reader knows them by.
fn add_names(builder: &mut WorldBuilder, catalog: &Catalog, map: &Map, texts: &Localisation, sources: &Sources) {
    for kind in [NATION, STATE, CHARACTER, IDEOLOGY] {
        for entity in builder.world.kind(kind).members() {
            let id = builder.world.text(entity).to_ascii_lowercase();
            let definition = match kind {
                STATE => id.parse().ok().and_then(|number| map.states.get(&number)).map(|state| state.entry),
                _ => catalog.characters.get(id.as_str()).copied().filter(|_| kind == CHARACTER),
            };
            let key = definition.and_then(|it| it.field("name")).map_or(id.clone(), |word| word.text.to_string());
            for (form, key) in [(NameForm::Name, key), (NameForm::Adjective, format!("{id}_adj"))] {
                let text = texts
                    .get(key.as_str())
                    .map(|&span| plain(sources.text(span)))
                    .filter(|it| !it.contains(['$', '[']));
                builder.world.display_names.extend(text.map(|text| ((entity, form), text)));
            }
        }
    }
}
