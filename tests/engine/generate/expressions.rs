//! Random expressions.

use rand::prelude::*;

use super::{Generator, Kind, Local, MODIFIERS, NUMBERS, Place};

impl Generator {
    /// Any expression, read in another scope.
    pub fn scoped(&mut self, place: Place, inner: fn(&mut Self, Place) -> String) -> String {
        match (self.below(4), place.this) {
            (2, Some(kind)) => format!("this({})", inner(self, place.within(kind))),
            (3, Some(_)) => format!("from({})", inner(self, place.abroad())),
            _ => format!("nation({}, {})", self.text(place.deeper()), inner(self, place.abroad())),
        }
    }

    pub fn text(&mut self, place: Place) -> String {
        match self.below(6) {
            0 if place.scope == Some(Kind::Nation) => "nationId".into(),
            1 | 2 if place.scope.is_some() => "rival".into(),
            3 if place.depth > 0 => self.scoped(place, Self::text),
            4 => "world.leader".into(),
            _ => self.nation(),
        }
    }

    pub fn set(&mut self, place: Place) -> String {
        match self.below(4) {
            0 if place.depth > 0 => self.scoped(place, Self::set),
            1 | 2 if place.scope.is_some() => "friends".into(),
            _ => "world.league".into(),
        }
    }

    pub fn variable(&mut self, place: Place) -> String {
        if place.scope.is_some() && self.below(6) > 0 {
            self.pick(&NUMBERS)
        } else {
            self.pick(&["world.t", "world.u"])
        }
        .into()
    }

    pub fn number(&mut self, place: Place) -> String {
        let inner = place.deeper();
        if self.rng.random_bool(self.richness) {
            return self.rich_number(place);
        }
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
            13 if place.scope.is_some() => format!("timesFired({})", self.event(place)),
            14 => self.pick(&["month", "(year - 1900)", "trip.step"]).into(),
            15 if place.may_draw => format!("random() * {}", self.constant()),
            16 if place.may_draw => format!("normal({}, 2)", self.number(inner)),
            _ => self.variable(place),
        }
    }

    pub fn comparator(&mut self) -> &'static str {
        self.pick(&["<", "<=", ">", ">=", ">=", "<", "==", "!="])
    }

    pub fn condition(&mut self, place: Place) -> String {
        let inner = place.deeper();
        if self.rng.random_bool(self.richness) {
            return self.rich_condition(place);
        } else if place.depth > 0 && self.rng.random_bool(self.exotic) {
            return match self.below(9) {
                7 | 8 if place.this == Some(Kind::Nation) => self.among_the_others(place),
                0 | 1 => format!("{} {} {}", self.number(inner), self.comparator(), self.number(inner)),
                2 => format!("{}({})", self.pick(&["any", "all"]), self.condition(place.abroad())),
                3 => self.scoped(place, Self::condition),
                4 if place.scope.is_some() => {
                    format!("year - {}({}) > 1", self.pick(&["firstFired", "lastFired"]), self.event(place))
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
            9 | 10 if place.scope.is_some() => {
                format!("{}hasModifier(\"{}\")", self.pick(&["", "not "]), self.pick(&MODIFIERS))
            }
            11 if place.scope.is_some() => format!("hasFired({})", self.event(place)),
            12 if place.scope.is_some() => format!("chose({}, 1)", self.event(place)),
            13 if place.scope == Some(Kind::Nation) => {
                format!("{} {} {}", self.pick(&["nationId", "rival"]), self.pick(&["==", "!="]), self.nation())
            }
            14 if place.scope.is_some() => self.pick(&["flag", "exists", "true"]).into(),
            15 if place.scope.is_some() => {
                let history = self.pick(&["timesFired", "firstFired", "lastFired"]);
                format!(
                    "{history}({}) {} {}",
                    self.event(place),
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
    pub fn among_the_others(&mut self, place: Place) -> String {
        let other = Place { this: None, ..place.abroad() };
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
    pub fn amount(&mut self, place: Place) -> String {
        match self.below(100) {
            0 => self.number(place),
            1..30 => format!("abs({})", self.number(place.deeper())),
            30..40 => format!("3 / (1 + abs({}))", self.variable(place)),
            _ => self.pick(&["0", "0.3", "0.5", "1", "1", "2", "2.5", "4"]).into(),
        }
    }

    /// The name of a link or a local that holds an entity of a kind, or of one that holds a set of them.
    pub fn link(&mut self, place: Place, kind: Kind, is_a_set: bool) -> String {
        let own = LINKS.iter().filter(|it| (it.0 == place.scope || it.0.is_none()) && (it.2, it.3) == (kind, is_a_set));
        let wanted = if is_a_set { Local::Set(kind) } else { Local::Entity(kind) };
        let locals = self.locals.iter().filter(|local| local.1 == wanted).map(|local| local.0.clone());
        own.map(|link| link.1.to_owned()).chain(locals).choose(&mut self.rng).unwrap()
    }

    pub fn entity(&mut self, place: Place, kind: Kind) -> String {
        match self.below(8) {
            0 | 1 if place.scope == Some(kind) => kind.id().into(),
            2 if place.this == Some(kind) => format!("this({})", kind.id()),
            3 if kind == Kind::Nation => self.nation(),
            3 if kind == Kind::Province => format!("\"P{}\"", self.below(self.provinces)),
            4 if place.depth > 0 => self.dotted(place, |it, place| it.own_link(place, kind, false)),
            _ => self.link(place, kind, false),
        }
    }

    /// A link of the entity in scope. Every kind has one to each kind, and a set of each.
    pub fn own_link(&mut self, place: Place, kind: Kind, is_a_set: bool) -> String {
        let own = LINKS.iter().filter(|it| it.0 == place.scope && (it.2, it.3) == (kind, is_a_set));
        own.choose(&mut self.rng).unwrap().1.into()
    }

    pub fn dotted(&mut self, place: Place, name: impl FnOnce(&mut Self, Place) -> String) -> String {
        let kind = self.kind();
        format!("{}.{}", self.link(place, kind, false), name(self, place.within(kind)))
    }

    /// With the place within it.
    pub fn group(&mut self, place: Place) -> (String, Place) {
        let kind = self.kind();
        let (source, within) =
            (if self.below(3) == 0 { kind.name().into() } else { self.link(place, kind, true) }, place.within(kind));
        (source + &self.maybe(0.4, |it| format!(" where {}", it.condition(within))), within)
    }

    /// A value that is for each entity of some kind, with its key.
    pub fn element(&mut self, place: Place) -> String {
        match self.below(4) {
            1.. if place.scope.is_some() => format!("opinion[{}]", self.entity(place.deeper(), Kind::Nation)),
            _ => format!("world.price[{}]", self.entity(place.deeper(), Kind::Province)),
        }
    }

    /// A number from the part of the language that describes a world.
    fn rich_number(&mut self, place: Place) -> String {
        let inner = place.deeper();
        match self.below(if place.depth == 0 { 5 } else { 14 }) {
            0 | 1 if let Some(local) = self.local(Local::Number) => local,
            0 | 1 => self.pick(&["SMALL", "tuned.large"]).into(),
            2 => self.element(place),
            3 => self.dotted(place, |it, _| it.pick(&NUMBERS).into()),
            4 if self.has_days && self.below(4) == 0 => "day".into(),
            4 => format!("world.timesFired(\"e{}\")", self.below(self.events.len())),
            5 | 6 => {
                format!("(if {} {{ {} }} else {{ {} }})", self.condition(inner), self.number(inner), self.number(inner))
            }
            7 => self
                .pick(&["round(X)", "sqrt(abs(X))", "exp(min(X, 2))", "ln(1 + abs(X))", "pow(abs(X), 0.7)"])
                .replace('X', &self.number(inner)),
            8 => format!("count({})", self.group(place).0),
            9 | 10 => {
                let (group, within) = self.group(place);
                format!("clamp({}({group}, {}), -9, 9)", self.pick(&["sum", "least", "greatest"]), self.number(within))
            }
            _ => self.call(place, false).unwrap_or_else(|| self.variable(place)),
        }
    }

    fn rich_condition(&mut self, place: Place) -> String {
        let (inner, kind) = (place.deeper(), self.kind());
        match self.below(if place.depth == 0 { 6 } else { 12 }) {
            0 => format!("{} {} {}", self.entity(inner, kind), self.pick(&["==", "!="]), self.entity(inner, kind)),
            1 => format!("has({}, {})", self.link(place, kind, true), self.entity(inner, kind)),
            2 => self.dotted(place, |it, _| it.pick(&["exists", "flag", "hasModifier(\"m0\")"]).into()),
            3 => {
                let questions = ["hasFired(X)", "chose(X, 1)", "firstFired(X) < 1900.3", "lastFired(X) > year"];
                format!(
                    "world.{}",
                    self.pick(&questions).replace('X', &format!("\"e{}\"", self.below(self.events.len())))
                )
            }
            4 if place.may_draw => "chance(0.6)".into(),
            4 => self.pick(&["voyage.step >= 2", "voyage.ended", "voyage.position == \"Port\""]).into(),
            5..=7 => format!("{} {} {}", self.rich_number(place), self.comparator(), self.constant()),
            8 | 9 => {
                let (group, within) = self.group(place);
                format!("{}({group}, {})", self.pick(&["any", "all"]), self.condition(within))
            }
            _ => self.call(place, true).unwrap_or_else(|| "true".into()),
        }
    }

    /// A call of one of the functions that have been written so far. Every other one is a condition.
    fn call(&mut self, place: Place, is_a_condition: bool) -> Option<String> {
        let fitting = (0..self.functions.len()).filter(|index| (index % 2 == 1) == is_a_condition);
        let (index, inner) = (fitting.choose(&mut self.rng)?, place.deeper());
        let kind = self.functions[index];
        let subject = if place.scope == Some(kind) && self.below(4) > 0 {
            String::new()
        } else {
            self.link(place, kind, false) + "."
        };
        Some(format!("{subject}f{index}({}, {})", self.number(inner), self.entity(inner, Kind::Nation)))
    }
}

/// Whose each link is, its name, the kind that it holds, and whether it is a set.
pub const LINKS: [(Option<Kind>, &str, Kind, bool); 24] = {
    use Kind::{Nation, Province, Ruler};
    [
        (None, "world.hegemon", Nation, false),
        (None, "world.powers", Nation, true),
        (None, "world.seat", Province, false),
        (None, "world.frontier", Province, true),
        (None, "world.hero", Ruler, false),
        (None, "world.saints", Ruler, true),
        (Some(Nation), "liege", Nation, false),
        (Some(Nation), "allies", Nation, true),
        (Some(Nation), "capital", Province, false),
        (Some(Nation), "lands", Province, true),
        (Some(Nation), "king", Ruler, false),
        (Some(Nation), "guests", Ruler, true),
        (Some(Province), "owner", Nation, false),
        (Some(Province), "claimants", Nation, true),
        (Some(Province), "upriver", Province, false),
        (Some(Province), "downriver", Province, true),
        (Some(Province), "governor", Ruler, false),
        (Some(Province), "natives", Ruler, true),
        (Some(Ruler), "realm", Nation, false),
        (Some(Ruler), "hosts", Nation, true),
        (Some(Ruler), "home", Province, false),
        (Some(Ruler), "fiefs", Province, true),
        (Some(Ruler), "spouse", Ruler, false),
        (Some(Ruler), "rivals", Ruler, true),
    ]
};

/// One to many, one to one, many to many, and those that are their own inverses.
pub const INVERSES: [(&str, &str); 8] = [
    ("owner", "lands"),
    ("upriver", "downriver"),
    ("home", "natives"),
    ("governor", "fiefs"),
    ("king", "realm"),
    ("guests", "hosts"),
    ("allies", "allies"),
    ("spouse", "spouse"),
];
