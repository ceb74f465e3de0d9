//! Random mods that use every construct of the language.

mod expressions;
mod statements;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::support::Folder;
use expressions::{INVERSES, LINKS};

const NUMBERS: [&str; 5] = ["a", "b", "c", "d", "fixed"];
const MODIFIERS: [&str; 4] = ["m0", "m1", "m2", "m3"];
const DECISIONS: usize = 2;
const MOST_RULERS: usize = 9;

/// All have the same numbers, texts and flag.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Nation,
    Province,
    Ruler,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Nation, Self::Province, Self::Ruler];

    fn name(self) -> &'static str {
        ["nation", "province", "ruler"][self as usize]
    }

    fn id(self) -> &'static str {
        ["nationId", "provinceId", "rulerId"][self as usize]
    }
}

/// What a local holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Local {
    Number,
    Entity(Kind),
    Set(Kind),
}

#[derive(Clone, Copy)]
pub struct Place {
    depth: u32,
    scope: Option<Kind>,
    this: Option<Kind>,
    may_draw: bool,
}

const CONDITION: Place = Place { depth: 3, scope: Some(Kind::Nation), this: Some(Kind::Nation), may_draw: false };
const EFFECT: Place = Place { may_draw: true, depth: 2, ..CONDITION };

impl Place {
    fn deeper(self) -> Self {
        Self { depth: self.depth.saturating_sub(1), ..self }
    }

    fn abroad(self) -> Self {
        self.within(Kind::Nation)
    }

    fn within(self, kind: Kind) -> Self {
        Self { scope: Some(kind), depth: self.depth / 2, ..self }
    }

    fn of(self, kind: Kind) -> Self {
        Self { scope: Some(kind), this: Some(kind), ..self }
    }
}

pub struct Generator {
    rng: ChaCha8Rng,
    nations: usize,
    provinces: usize,
    /// The kind of each, and whether it takes values.
    events: Vec<(Kind, bool)>,
    /// Those that have been written so far, each with the kind that it is for. A procedure comes with how it is called.
    functions: Vec<Kind>,
    procedures: Vec<(String, Kind)>,
    locals: Vec<(String, Local)>,
    /// How many locals have been named.
    names: usize,
    has_days: bool,
    /// How often a part is of links, locals, calls and the like. With none, nations are the only kind.
    richness: f64,
    /// How often a condition is something that the scheduler cannot watch. Mods without any exercise it hardest.
    exotic: f64,
}

const JOURNAL: &str =
    "S Port\nx out Bay back\no on Cape\nq fish*3\na cast\nAt gain fish*1\nta cast\nta cast\nx on\nE home";

pub fn generate(seed: u64) -> Folder {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let nations = *[1, 3, 5, 9, 19].choose(&mut rng).unwrap();
    let (events, exotic) = (rng.random_range(2..14), *[0.0, 0.1, 0.5].choose(&mut rng).unwrap());
    let (provinces, has_days) = (*[1, 4, 10].choose(&mut rng).unwrap(), rng.random_bool(0.5));
    let richness = *[0.0, 0.08, 0.2, 0.3].choose(&mut rng).unwrap();
    // Each kind has an event. Only those in the first half are ever fired.
    let event = |index: usize| match richness > 0.0 {
        true => (
            Kind::ALL[if index < 3 { index } else { rng.random_range(0..5usize).saturating_sub(2) }],
            index < events / 2 && rng.random_bool(0.3),
        ),
        false => (Kind::Nation, false),
    };
    let events = (0..events.max(if richness > 0.0 { 4 } else { 0 })).map(event).collect();
    let (functions, procedures, locals, names) = Default::default();
    let mut generator =
        Generator { rng, nations, provinces, events, functions, procedures, locals, names, has_days, richness, exotic };
    let folder = Folder::of(&generator.script(), &generator.scenario());
    folder.write("trip.exj", JOURNAL);
    folder
}

impl Generator {
    fn below(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count)
    }

    fn maybe(&mut self, chance: f64, text: impl FnOnce(&mut Self) -> String) -> String {
        if self.rng.random_bool(chance) { text(self) } else { String::new() }
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words.choose(&mut self.rng).unwrap()
    }

    fn several(
        &mut self,
        range: std::ops::Range<usize>,
        between: &str,
        mut text: impl FnMut(&mut Self) -> String,
    ) -> String {
        (0..self.rng.random_range(range)).map(|_| text(self)).collect::<Vec<_>>().join(between)
    }

    fn constant(&mut self) -> String {
        let scale = *[1.0, 1.0, 0.5, 0.37].choose(&mut self.rng).unwrap();
        (f64::from(self.rng.random_range(-2..10)) * scale).to_string()
    }

    fn nation(&mut self) -> String {
        format!("\"N{}\"", self.below(self.nations))
    }

    /// One that happens to the kind in scope.
    fn event(&mut self, place: Place) -> String {
        let fitting = (0..self.events.len()).filter(|&event| Some(self.events[event].0) == place.scope);
        format!("\"e{}\"", fitting.choose(&mut self.rng).unwrap())
    }

    fn kind(&mut self) -> Kind {
        if self.richness > 0.0 { *Kind::ALL.choose(&mut self.rng).unwrap() } else { Kind::Nation }
    }

    fn local(&mut self, holds: Local) -> Option<String> {
        self.locals.iter().filter(|local| local.1 == holds).choose(&mut self.rng).map(|local| local.0.clone())
    }

    /// Writes what can read the two parameters that functions, procedures, hooks and events have here.
    fn with_parameters(&mut self, text: impl FnOnce(&mut Self) -> String) -> String {
        self.locals = vec![("n".into(), Local::Number), ("other".into(), Local::Entity(Kind::Nation))];
        let text = text(self);
        self.locals.clear();
        text
    }

    /// Constants, functions, procedures, hooks, and the rules that may run any statement.
    fn declarations(&mut self) -> Vec<String> {
        let mut items = vec!["const SMALL = 0.25\nconst tuned.large = 20 * SMALL".to_owned()];
        for index in 0..4 {
            let kind = self.kind();
            let place = Place { this: None, depth: 2, ..CONDITION.of(kind) };
            let body = self.with_parameters(|it| {
                let first = format!("let twice = n + {}\n", it.number(place.deeper()));
                it.locals.push(("twice".into(), Local::Number));
                let (group, within) = it.group(place);
                match index % 2 {
                    0 => first + &format!("{} + count({group}, {} > twice)", it.variable(place), it.variable(within)),
                    _ => first + &format!("twice > 1 and {} or other.flag", it.condition(place)),
                }
            });
            items.push(format!("function f{index}(n: number, other: nation) for {} {{ {body} }}", kind.name()));
            self.functions.push(kind);
        }
        for index in 0..3 {
            let kind = self.kind();
            let (head, place) = (
                format!("p{index}(n: number, other: nation) for {}", kind.name()),
                Place { this: None, depth: 1, ..EFFECT.of(kind) },
            );
            let body = |it: &mut Self| it.with_parameters(|it| it.effect(place));
            items.push(match index {
                1 => format!("hook {head}\n{}", self.several(0..3, "\n", |it| format!("on p1 {{ {} }}", body(it)))),
                _ => format!("procedure {head} {{ {} }}", body(self)),
            });
            self.procedures.push((format!("{}p{index}", if index == 1 { "raise " } else { "" }), kind));
        }
        items.push(self.several(0..4, "\n", |it| {
            let periods =
                if it.has_days { ["start", "year", "month", "day"] } else { ["start", "year", "month", "month"] };
            let (period, kind) = (it.pick(&periods), it.kind());
            let place = Place { depth: 1, ..EFFECT.of(kind) };
            match it.below(3) {
                0 => format!(
                    "on {period} for world {{ oneOf {} {{ {} }} }}",
                    kind.name(),
                    it.effect(Place { this: None, ..place })
                ),
                _ => format!("on {period} for {} {{ if chance(0.3) {{ {} }} }}", kind.name(), it.effect(place)),
            }
        }));
        items
    }

    fn factors(&mut self, place: Place, most: usize) -> String {
        let factor = |it: &mut Self| {
            let value = if it.exotic > 0.0 { it.amount(place) } else { it.pick(&["0.5", "0.8", "1.3", "2"]).into() };
            format!(
                "{{ factor = {value} {} }}",
                it.maybe(0.9, |it| format!("when = {{ {} }}", it.condition(place.deeper())))
            )
        };
        format!("modifiers = [{}]", self.several(0..most, " ", factor))
    }

    fn eligibility(&mut self, place: Place) -> String {
        let owner = self.maybe(if place.scope == Some(Kind::Nation) { 0.2 } else { 0.0 }, |it| {
            format!("({}) and ", it.several(1..3, " or ", |it| format!("nationId == {}", it.nation())))
        });
        let long =
            self.maybe(0.05, |it| it.several(12..16, "", |it| format!("(a > -9 or {}) and ", it.condition(place))));
        self.maybe(0.85, |it| {
            format!("eligibility = {{ {owner}{long}{} }}", it.several(1..3, " and ", |it| it.condition(place)))
        })
    }

    fn option(&mut self, kind: Kind) -> String {
        let (condition, effect) = (CONDITION.of(kind), EFFECT.of(kind));
        let when = self.maybe(0.2, |it| format!("when = {{ {} }}", it.condition(condition)));
        let weight = self.maybe(0.6, |it| format!("weight = {}", it.amount(condition)));
        let (factors, secret) =
            (self.maybe(0.2, |it| it.factors(condition, 3)), self.maybe(0.2, |it| it.effect(effect)));
        format!(
            "{{ text = \"t\" {when} {weight} {factors} effect = {{ {} }} secretEffect = {{ {secret} }} }}",
            self.effect(effect)
        )
    }

    fn script(&mut self) -> String {
        let world = Place { scope: None, this: None, ..EFFECT };
        let mut items = if self.richness > 0.0 { self.declarations() } else { Vec::new() };
        let period = |it: &mut Self| if it.has_days && it.below(5) == 0 { "daily" } else { "monthly" };
        items.extend(match self.below(4) {
            // Rules that only drift let the engine coast through quiet months.
            0 => vec!["monthly { a += (4 - a) * 0.05  b -= 0.1  d += c * 0.01 - d * 0.1 }".to_owned()],
            _ => vec![
                self.several(0..3, "\n", |it| {
                    let kind = it.kind();
                    format!("{} for {} {{ {} }}", period(it), kind.name(), it.rule(EFFECT.of(kind), false))
                }),
                self.maybe(0.4, |it| format!("{} world {{ {} }}", period(it), it.rule(world, true))),
            ],
        });
        for (event, (kind, takes)) in self.events.clone().into_iter().enumerate() {
            // Only the first half are ever fired, and they have limits, so every chain ends.
            let limit = if event < self.events.len().div_ceil(2) { 1.0 } else { 0.2 };
            let limit =
                self.maybe(limit, |it| format!("eventRepetitionLimit = {}", it.pick(&["0", "1", "1", "2", "5", "12"])));
            let total = self.maybe(0.15, |it| format!("globalRepetitionLimit = {}", it.below(9)));
            let length = match self.has_days && self.below(2) == 0 {
                true => self.pick(&["days = 0", "days = 1", "days = 9", "days = 9", "days = 40", "days = 300"]),
                false => {
                    self.pick(&["months = 0", "months = 1", "months = 3", "months = 7", "years = 2", "months = 1e-300"])
                }
            };
            let (condition, most) = (CONDITION.of(kind), if event % 5 == 4 { 10 } else { 3 });
            let mtth = match takes {
                true => "takes = [n: number, other: nation]".into(),
                false => self.maybe(0.85, |it| format!("mtth = {{ {length} {} }}", it.factors(condition, most))),
            };
            let rest = |it: &mut Self| {
                let (eligibility, immediate) =
                    (it.eligibility(condition), it.maybe(0.4, |it| it.effect(EFFECT.of(kind))));
                let options = it.several(1..4, "\n", |it| it.option(kind));
                format!("{eligibility}\nimmediate = {{ {immediate} }}\noptions = [{options}]")
            };
            let (rest, kind) = (if takes { self.with_parameters(rest) } else { rest(self) }, kind.name());
            items.push(format!("{{ id = \"e{event}\" for = {kind} {limit} {total}\n{mtth}\n{rest} }}"));
        }
        for decision in 0..DECISIONS {
            let (eligibility, will, limit) =
                (self.eligibility(CONDITION), self.condition(CONDITION), 1 + self.below(4));
            let (effect, secret) = (self.effect(EFFECT), self.effect(EFFECT));
            items.push(format!(
                "decision {{ id = \"d{decision}\" {eligibility} aiWillDo = {{ {will} }} eventRepetitionLimit = {limit}\n\
                 effect = {{ {effect} }} secretEffect = {{ {secret} }} }}"
            ));
        }
        items.join("\n")
    }

    fn scenario(&mut self) -> String {
        // The naive simulator is slow at days.
        let end =
            self.pick(if self.has_days { &["1901-02", "1901-03-20"] } else { &["1904-01", "1904-01", "1903-11-09"] });
        let mut text = format!("start = 1900\nend = \"{end}\"\nlaw = \"{}\"\n", self.pick(&["mean", "median"]));
        text += "[world]\nt = { default = 1, min = -4, max = 9 }\nu = 0\nleader = \"N0\"\nleague = []\n";
        if self.richness > 0.0 {
            text += &format!("births = 0\nprice = {{ per = \"province\", default = 2 }}\n{}", links(None));
            text += &format!(
                "[kinds.ruler]\nmost = {MOST_RULERS}\n[journals.voyage]\nfile = \"trip.exj\"\nstart = \"script\"\n"
            );
        }
        for kind in Kind::ALL.into_iter().filter(|&kind| kind == Kind::Nation || self.richness > 0.0) {
            text += &if kind == Kind::Nation {
                "[variables]\n".into()
            } else {
                format!("[kinds.{}.variables]\n", kind.name())
            };
            text += "a = { default = 2, min = -5, max = 10 }\nb = { default = 0, min = 0, max = 8 }\n";
            text += "c = { default = 5, min = -20, max = 20 }\nd = 1\nfixed = 3\nflag = false\nrival = \"none\"\nfriends = []\n";
            if self.richness > 0.0 {
                text +=
                    &format!("opinion = {{ per = \"nation\", default = 1, min = -9, max = 9 }}\n{}", links(Some(kind)));
            }
        }
        text +=
            &format!("[journals.trip]\nfile = \"trip.exj\"\nmonths_per_step = {}\n", self.pick(&["0.4", "3", "5.5"]));
        for province in (0..self.provinces).filter(|_| self.richness > 0.0).collect::<Vec<_>>() {
            text += &format!("[entities.province.P{province}]\na = {}\nopinion = {{ N0 = 4 }}\n", self.constant());
            text +=
                &self.maybe(0.8, |it| format!("owner = {}\nupriver = \"P{}\"\n", it.nation(), it.below(it.provinces)));
        }
        if self.richness > 0.0 {
            text += "[entities.ruler.R0]\nrealm = \"N0\"\nhome = \"P0\"\nspouse = \"R1\"\n[entities.ruler.R1]\nhosts = [\"N0\"]\n";
        }
        for nation in 0..self.nations {
            text += &format!(
                "[nations.N{nation}]\na = {}\nd = {}\nfixed = {}\n",
                self.constant(),
                self.constant(),
                self.constant()
            );
            text += &self.maybe(0.5, |it| format!("rival = {}\nfriends = [{}]\n", it.nation(), it.nation()));
            text += &self.maybe(self.richness * 3.0, |it| {
                format!("capital = \"P{}\"\nliege = {}\n", it.below(it.provinces), it.nation())
            });
            text += &self.maybe(0.3, |it| format!("modifiers = [\"{}\"]\n", it.pick(&MODIFIERS)));
            text += &self.maybe(self.exotic / 3.0, |_| "exists = false\n".into());
        }
        let whom = |it: &mut Self| it.maybe(0.5, |it| format!("nation = {}\n", it.nation()));
        text += &self.maybe(0.3, |it| format!("[[choice]]\nevent = {}\noption = 1\n{}", it.event(CONDITION), whom(it)));
        text + &self.several(0..4, "", |it| {
            let date = format!("190{}-0{}-{}", it.below(2), 1 + it.below(3), it.pick(&["01", "15"]));
            let (whom, effect) = (whom(it), it.effect(EFFECT));
            // Within this, most effects need no nation.
            let effect = if date.ends_with("2-15") { format!("every true {{ {effect} }}") } else { effect };
            format!("[[action]]\ndate = \"{date}\"\n{whom}effect = '''{effect}'''\n")
        })
    }
}

/// The declarations of a kind's links, or of the world's.
fn links(holder: Option<Kind>) -> String {
    let declaration = |&(_, name, kind, is_a_set): &(Option<Kind>, &str, Kind, bool)| {
        let pair = INVERSES.iter().flat_map(|&(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == name);
        let inverse = pair.map(|pair| format!(", inverse = \"{}\"", pair.1)).unwrap_or_default();
        let (name, key) = (name.trim_start_matches("world."), if is_a_set { "links" } else { "link" });
        format!("{name} = {{ {key} = \"{}\"{inverse} }}\n", kind.name())
    };
    LINKS.iter().filter(|link| link.0 == holder).map(declaration).collect()
}
