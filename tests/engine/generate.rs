//! Random mods that use every construct of the language.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::support::Folder;

const NUMBERS: [&str; 5] = ["a", "b", "c", "d", "fixed"];
const MODIFIERS: [&str; 4] = ["m0", "m1", "m2", "m3"];
const DECISIONS: usize = 2;

#[derive(Clone, Copy)]
struct Place {
    depth: u32,
    has_nation: bool,
    has_this: bool,
    may_draw: bool,
}

const CONDITION: Place = Place { depth: 3, has_nation: true, has_this: true, may_draw: false };
const EFFECT: Place = Place { may_draw: true, depth: 2, ..CONDITION };

impl Place {
    fn deeper(self) -> Self {
        Self { depth: self.depth.saturating_sub(1), ..self }
    }

    fn abroad(self) -> Self {
        Self { has_nation: true, depth: self.depth / 2, ..self }
    }
}

pub struct Generator {
    rng: ChaCha8Rng,
    nations: usize,
    events: usize,
    /// How often a condition is something that the scheduler cannot watch. Mods without any exercise it hardest.
    exotic: f64,
}

const JOURNAL: &str =
    "S Port\nx out Bay back\no on Cape\nq fish*3\na cast\nAt gain fish*1\nta cast\nta cast\nx on\nE home";

pub fn generate(seed: u64) -> Folder {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let nations = *[1, 3, 5, 9, 19].choose(&mut rng).unwrap();
    let (events, exotic) = (rng.random_range(2..14), *[0.0, 0.1, 0.5].choose(&mut rng).unwrap());
    let mut generator = Generator { rng, nations, events, exotic };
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

    fn event(&mut self) -> String {
        format!("\"e{}\"", self.below(self.events))
    }

    /// Any expression, read in another scope.
    fn scoped(&mut self, place: Place, inner: fn(&mut Self, Place) -> String) -> String {
        match self.below(if place.has_this { 4 } else { 2 }) {
            0 | 1 => format!("nation({}, {})", self.text(place.deeper()), inner(self, place.abroad())),
            2 => format!("this({})", inner(self, place.abroad())),
            _ => format!("from({})", inner(self, place.abroad())),
        }
    }

    fn text(&mut self, place: Place) -> String {
        match self.below(6) {
            0 if place.has_nation => "nationId".into(),
            1 | 2 if place.has_nation => "rival".into(),
            3 if place.depth > 0 => self.scoped(place, Self::text),
            4 => "world.leader".into(),
            _ => self.nation(),
        }
    }

    fn set(&mut self, place: Place) -> String {
        match self.below(4) {
            0 if place.depth > 0 => self.scoped(place, Self::set),
            1 | 2 if place.has_nation => "friends".into(),
            _ => "world.league".into(),
        }
    }

    fn variable(&mut self, place: Place) -> String {
        if place.has_nation && self.below(6) > 0 { self.pick(&NUMBERS) } else { self.pick(&["world.t", "world.u"]) }
            .into()
    }

    fn number(&mut self, place: Place) -> String {
        let inner = place.deeper();
        match self.below(if place.depth == 0 { 3 } else { 17 }) {
            0 => self.constant(),
            3..=6 => format!("({} {} {})", self.number(inner), self.pick(&["+", "-", "*"]), self.number(inner)),
            7 => format!("({} {} (abs({}) + 1))", self.number(inner), self.pick(&["/", "%"]), self.number(inner)),
            8 => format!("{}({}, {})", self.pick(&["min", "max"]), self.number(inner), self.number(inner)),
            9 => format!("{}({})", self.pick(&["abs", "floor", "-"]), self.number(inner)),
            10 => format!("clamp({}, 0, 5)", self.number(inner)),
            11 => self.scoped(place, Self::number),
            12 if self.below(2) == 0 => format!("sum({})", self.number(place.abroad())),
            12 => format!("count({})", self.condition(place.abroad())),
            13 if place.has_nation => format!("timesFired({})", self.event()),
            14 => self.pick(&["month", "(year - 1900)", "trip.step"]).into(),
            15 if place.may_draw => format!("random() * {}", self.constant()),
            16 if place.may_draw => format!("normal({}, 2)", self.number(inner)),
            _ => self.variable(place),
        }
    }

    fn comparator(&mut self) -> &'static str {
        self.pick(&["<", "<=", ">", ">=", ">=", "<", "==", "!="])
    }

    fn condition(&mut self, place: Place) -> String {
        let inner = place.deeper();
        if place.depth > 0 && self.rng.random_bool(self.exotic) {
            return match self.below(9) {
                7 | 8 if place.has_this => self.among_the_others(place),
                0 | 1 => format!("{} {} {}", self.number(inner), self.comparator(), self.number(inner)),
                2 => format!("{}({})", self.pick(&["any", "all"]), self.condition(place.abroad())),
                3 => self.scoped(place, Self::condition),
                4 if place.has_nation => {
                    format!("year - {}({}) > 1", self.pick(&["firstFired", "lastFired"]), self.event())
                }
                5 => format!("{} {} {}", self.text(inner), self.pick(&["==", "!="]), self.text(inner)),
                _ => format!("has({}, {})", self.set(inner), self.text(inner)),
            };
        }
        match self.below(22) {
            0..=2 if place.depth > 0 => format!("({})", self.several(2..5, " or ", |it| it.condition(inner))),
            3 if place.depth > 0 => format!("({})", self.several(2..4, " and ", |it| it.condition(inner))),
            4..=6 if place.depth > 0 => format!("not {}", self.condition(inner)),
            7 => format!("year {} {}", self.comparator(), 1900 + self.below(4)),
            8 => format!("month {} {}", self.comparator(), 1 + self.below(12)),
            9 | 10 if place.has_nation => {
                format!("{}hasModifier(\"{}\")", self.pick(&["", "not "]), self.pick(&MODIFIERS))
            }
            11 if place.has_nation => format!("hasFired({})", self.event()),
            12 if place.has_nation => format!("chose({}, 1)", self.event()),
            13 if place.has_nation => {
                format!("{} {} {}", self.pick(&["nationId", "rival"]), self.pick(&["==", "!="]), self.nation())
            }
            14 if place.has_nation => self.pick(&["flag", "exists", "true"]).into(),
            15 if place.has_nation => {
                let history = self.pick(&["timesFired", "firstFired", "lastFired"]);
                format!(
                    "{history}({}) {} {}",
                    self.event(),
                    self.comparator(),
                    self.pick(&["1", "2", "1901.5", "1e999"])
                )
            }
            17 => self
                .pick(&[
                    "trip.ended",
                    "trip.tokens(\"fish\") >= 2",
                    "trip.position == \"Bay\"",
                    "trip.reachable(\"Cape\")",
                ])
                .into(),
            16 => format!("{} {} {}", self.constant(), self.comparator(), self.variable(place)),
            _ => format!("{} {} {}", self.variable(place), self.comparator(), self.constant()),
        }
    }

    /// The aggregates that depend on who asks, in the forms that the compiler rewrites.
    fn among_the_others(&mut self, place: Place) -> String {
        let other = Place { has_this: false, ..place.abroad() };
        // A quotient is now and then infinite, or no number at all.
        let key = |it: &mut Self| it.variable(other) + &it.maybe(0.2, |it| format!(" / {}", it.variable(other)));
        let mut parts = vec![match self.below(5) {
            0 => format!("has(this({}), nationId)", self.set(other)),
            1 => format!("rival {} this(rival)", self.pick(&["==", "!="])),
            2 => format!("this({}) {} {}", key(self), self.comparator(), key(self)),
            _ => format!("{} {} this({})", key(self), self.comparator(), key(self)),
        }];
        parts.push(self.maybe(0.4, |it| it.condition(other)));
        parts.push(self.maybe(0.3, |_| "nationId != this(nationId)".into()));
        parts.retain(|part| !part.is_empty());
        parts.shuffle(&mut self.rng);
        match self.pick(&["any", "all", "count", "count"]) {
            "count" => format!("count({}) {} {}", parts.join(" and "), self.comparator(), self.below(self.nations)),
            fold => format!("{fold}({})", parts.join(" and ")),
        }
    }

    /// Now and then negative, which must stop both simulators in the same month.
    fn amount(&mut self, place: Place) -> String {
        match self.below(100) {
            0 => self.number(place),
            1..30 => format!("abs({})", self.number(place.deeper())),
            30..40 => format!("3 / (1 + abs({}))", self.variable(place)),
            _ => self.pick(&["0", "0.3", "0.5", "1", "1", "2", "2.5", "4"]).into(),
        }
    }

    fn wait(&mut self, place: Place) -> String {
        format!(", {} = {}", self.pick(&["months", "months", "days", "years"]), self.amount(place))
    }

    fn assignment(&mut self, place: Place, of_world: bool) -> String {
        let (number, text, set) = match of_world {
            true => (self.pick(&["world.t", "world.u"]), "world.leader", "world.league"),
            false => (self.pick(&NUMBERS[..4]), "rival", "friends"),
        };
        match self.below(24) {
            0 => format!("{text} = {}", self.text(place)),
            1 => format!("{set} {} {}", self.pick(&["+=", "+=", "-="]), self.text(place)),
            2 if self.below(2) == 0 => format!("{set} = {}", self.set(place)),
            2 => format!("{set} = [{}]", self.several(0..3, ", ", Self::nation)),
            3 if !of_world => format!("flag = {}", self.condition(place)),
            4 if !of_world && self.exotic > 0.0 => {
                format!("exists = {} or {}", self.condition(place), self.condition(place))
            }
            5 => format!("{number} {} 1.1", self.pick(&["*=", "/="])),
            6 if self.below(20) == 0 => format!("{number} /= {}", self.variable(place)),
            6..=9 => format!("{number} {} {}", self.pick(&["=", "+=", "-="]), self.number(place)),
            10..=15 => {
                let shapes = [
                    "(K - V) * 0.1",
                    "V * 0.1 - V * 0.07",
                    "0.2 * (V + K) + K",
                    "K - 0.3 * V",
                    "-V * 0.1 + V * 0.1 - K",
                    "-V",
                ];
                let change: String = (self.pick(&shapes).chars())
                    .map(|letter| match letter {
                        'K' => self.constant(),
                        'V' => self.variable(place),
                        other => other.to_string(),
                    })
                    .collect();
                format!("{number} {} {change}", self.pick(&["+=", "-="]))
            }
            _ => format!("{number} {} {}", self.pick(&["+=", "-="]), self.constant()),
        }
    }

    fn branches(&mut self, place: Place, mut body: impl FnMut(&mut Self) -> String) -> String {
        let tests = self.several(1..3, " else ", |it| format!("if {} {{ {} }}", it.condition(place), body(it)));
        tests + &self.maybe(0.5, |it| format!(" else {{ {} }}", body(it)))
    }

    fn rule(&mut self, place: Place, of_world: bool) -> String {
        self.several(0..4, "\n", |it| match it.below(4) {
            0 if place.depth > 0 => it.branches(place, |it| it.rule(place.deeper(), of_world)),
            _ => it.assignment(place, of_world),
        })
    }

    fn effect(&mut self, place: Place) -> String {
        let inner = place.deeper();
        self.several(0..3, "\n", |it| match it.below(20) {
            0 | 1 if place.depth > 0 => it.branches(place, |it| it.effect(inner)),
            2 if place.depth > 0 => {
                format!("{} {} {{ {} }}", it.pick(&["every", "oneOf"]), it.condition(place), it.effect(inner))
            }
            3 if place.depth > 0 => format!("nation({}) {{ {} }}", it.text(place), it.effect(inner)),
            4..=6 => format!("addModifier(\"{}\"{})", it.pick(&MODIFIERS), it.maybe(0.7, |it| it.wait(place))),
            7 => format!("removeModifier(\"{}\")", it.pick(&MODIFIERS)),
            8 | 9 => {
                let (event, whom) =
                    (it.below(it.events.div_ceil(2)), it.maybe(0.3, |it| format!(", {}", it.condition(place))));
                format!("fireEvent(\"e{event}\"{whom}{})", it.maybe(0.6, |it| it.wait(place)))
            }
            10 => format!("takeDecision(\"d{}\")", it.below(DECISIONS)),
            11 => it.assignment(place, true),
            _ => it.assignment(place, false),
        })
    }

    fn factors(&mut self, most: usize) -> String {
        let factor = |it: &mut Self| {
            let value =
                if it.exotic > 0.0 { it.amount(CONDITION) } else { it.pick(&["0.5", "0.8", "1.3", "2"]).into() };
            format!(
                "{{ factor = {value} {} }}",
                it.maybe(0.9, |it| format!("when = {{ {} }}", it.condition(CONDITION.deeper())))
            )
        };
        format!("modifiers = [{}]", self.several(0..most, " ", factor))
    }

    fn eligibility(&mut self) -> String {
        let owner = self.maybe(0.2, |it| {
            format!("({}) and ", it.several(1..3, " or ", |it| format!("nationId == {}", it.nation())))
        });
        let long =
            self.maybe(0.05, |it| it.several(12..16, "", |it| format!("(a > -9 or {}) and ", it.condition(CONDITION))));
        self.maybe(0.85, |it| {
            format!("eligibility = {{ {owner}{long}{} }}", it.several(1..3, " and ", |it| it.condition(CONDITION)))
        })
    }

    fn option(&mut self) -> String {
        let when = self.maybe(0.2, |it| format!("when = {{ {} }}", it.condition(CONDITION)));
        let weight = self.maybe(0.6, |it| format!("weight = {}", it.amount(CONDITION)));
        let (factors, secret) = (self.maybe(0.2, |it| it.factors(3)), self.maybe(0.2, |it| it.effect(EFFECT)));
        format!(
            "{{ text = \"t\" {when} {weight} {factors} effect = {{ {} }} secretEffect = {{ {secret} }} }}",
            self.effect(EFFECT)
        )
    }

    fn script(&mut self) -> String {
        let world = Place { has_nation: false, has_this: false, ..EFFECT };
        let mut items = match self.below(4) {
            // Rules that only drift let the engine coast through quiet months.
            0 => vec!["monthly { a += (4 - a) * 0.05  b -= 0.1  d += c * 0.01 - d * 0.1 }".to_owned()],
            _ => vec![
                self.several(0..3, "\n", |it| format!("monthly {{ {} }}", it.rule(EFFECT, false))),
                self.maybe(0.4, |it| format!("monthly world {{ {} }}", it.rule(world, true))),
            ],
        };
        for event in 0..self.events {
            // Only the first half are ever fired, and they have limits, so every chain ends.
            let limit = if event < self.events.div_ceil(2) { 1.0 } else { 0.2 };
            let limit =
                self.maybe(limit, |it| format!("eventRepetitionLimit = {}", it.pick(&["0", "1", "1", "2", "5", "12"])));
            let total = self.maybe(0.15, |it| format!("globalRepetitionLimit = {}", it.below(9)));
            let length = self.pick(&[
                "months = 0",
                "days = 9",
                "months = 1",
                "months = 3",
                "months = 7",
                "years = 2",
                "months = 1e-300",
            ]);
            let mtth = self
                .maybe(0.85, |it| format!("mtth = {{ {length} {} }}", it.factors(if event % 5 == 4 { 10 } else { 3 })));
            let (eligibility, immediate) = (self.eligibility(), self.maybe(0.4, |it| it.effect(EFFECT)));
            let options = self.several(1..4, "\n", Self::option);
            items.push(format!("{{ id = \"e{event}\" {limit} {total} {eligibility}\n{mtth}\nimmediate = {{ {immediate} }}\noptions = [{options}] }}"));
        }
        for decision in 0..DECISIONS {
            let (eligibility, will, limit) = (self.eligibility(), self.condition(CONDITION), 1 + self.below(4));
            let (effect, secret) = (self.effect(EFFECT), self.effect(EFFECT));
            items.push(format!(
                "decision {{ id = \"d{decision}\" {eligibility} aiWillDo = {{ {will} }} eventRepetitionLimit = {limit}\n\
                 effect = {{ {effect} }} secretEffect = {{ {secret} }} }}"
            ));
        }
        items.join("\n")
    }

    fn scenario(&mut self) -> String {
        let mut text = format!("start = 1900\nend = 1904\nlaw = \"{}\"\n", self.pick(&["mean", "median"]));
        text += "[variables]\na = { default = 2, min = -5, max = 10 }\nb = { default = 0, min = 0, max = 8 }\n";
        text += "c = { default = 5, min = -20, max = 20 }\nd = 1\nfixed = 3\nflag = false\nrival = \"none\"\nfriends = []\n";
        text += "[world]\nt = { default = 1, min = -4, max = 9 }\nu = 0\nleader = \"N0\"\nleague = []\n";
        text +=
            &format!("[journals.trip]\nfile = \"trip.exj\"\nmonths_per_step = {}\n", self.pick(&["0.4", "3", "5.5"]));
        for nation in 0..self.nations {
            text += &format!(
                "[nations.N{nation}]\na = {}\nd = {}\nfixed = {}\n",
                self.constant(),
                self.constant(),
                self.constant()
            );
            text += &self.maybe(0.5, |it| format!("rival = {}\nfriends = [{}]\n", it.nation(), it.nation()));
            text += &self.maybe(0.3, |it| format!("modifiers = [\"{}\"]\n", it.pick(&MODIFIERS)));
            text += &self.maybe(self.exotic / 3.0, |_| "exists = false\n".into());
        }
        let whom = |it: &mut Self| it.maybe(0.5, |it| format!("nation = {}\n", it.nation()));
        text += &self.maybe(0.3, |it| format!("[[choice]]\nevent = {}\noption = 1\n{}", it.event(), whom(it)));
        text + &self.several(0..4, "", |it| {
            let date = format!("190{}-0{}-{}", it.below(2), 1 + it.below(3), it.pick(&["01", "15"]));
            let (whom, effect) = (whom(it), it.effect(EFFECT));
            // Within this, most effects need no nation.
            let effect = if date.ends_with("2-15") { format!("every true {{ {effect} }}") } else { effect };
            format!("[[action]]\ndate = \"{date}\"\n{whom}effect = '''{effect}'''\n")
        })
    }
}
