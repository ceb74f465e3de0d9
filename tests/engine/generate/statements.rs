//! Random statements.

use rand::prelude::*;

use super::{DECISIONS, Generator, Kind, Local, MODIFIERS, MOST_RULERS, NUMBERS, Place};

impl Generator {
    pub fn wait(&mut self, place: Place) -> String {
        let units =
            if self.has_days { ["months", "days", "days", "years"] } else { ["months", "months", "months", "years"] };
        let unit = self.pick(&units);
        format!(", {unit} = {}{}", self.amount(place), if unit == "days" { self.pick(&["", " * 9"]) } else { "" })
    }

    pub fn assignment(&mut self, place: Place, of_world: bool) -> String {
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

    pub fn branches(&mut self, place: Place, mut body: impl FnMut(&mut Self) -> String) -> String {
        let tests = self.several(1..3, " else ", |it| format!("if {} {{ {} }}", it.condition(place), body(it)));
        tests + &self.maybe(0.5, |it| format!(" else {{ {} }}", body(it)))
    }

    pub fn rule(&mut self, place: Place, of_world: bool) -> String {
        self.block(4, |it| match it.below(4) {
            _ if it.rng.random_bool(it.richness) => it.rich_assignment(place),
            0 if place.depth > 0 => it.branches(place, |it| it.rule(place.deeper(), of_world)),
            _ => it.assignment(place, of_world),
        })
    }

    pub fn effect(&mut self, place: Place) -> String {
        let inner = place.deeper();
        let among_nations = Place { scope: Some(Kind::Nation), ..place };
        self.block(if self.richness > 0.0 { 4 } else { 3 }, |it| match it.below(20) {
            _ if it.rng.random_bool(2.0 * it.richness) => it.rich_effect(place),
            0 | 1 if place.depth > 0 => it.branches(place, |it| it.effect(inner)),
            2 if place.depth > 0 => {
                format!(
                    "{} {} {{ {} }}",
                    it.pick(&["every", "oneOf"]),
                    it.condition(among_nations),
                    it.effect(among_nations.deeper())
                )
            }
            3 if place.depth > 0 => format!("nation({}) {{ {} }}", it.text(place), it.effect(among_nations.deeper())),
            4..=6 => format!("addModifier(\"{}\"{})", it.pick(&MODIFIERS), it.maybe(0.7, |it| it.wait(place))),
            7 => format!("removeModifier(\"{}\")", it.pick(&MODIFIERS)),
            8 | 9 => it.fire(place),
            10 => {
                let decision = it.below(DECISIONS);
                it.within(place, Kind::Nation, format!("takeDecision(\"d{decision}\")"))
            }
            11 => it.assignment(place, true),
            _ => it.assignment(place, false),
        })
    }

    /// Statements whose locals end with them.
    fn block(&mut self, most: usize, statement: impl FnMut(&mut Self) -> String) -> String {
        let outer = self.locals.len();
        let block = self.several(0..most, "\n", statement);
        self.locals.truncate(outer);
        block
    }

    fn declare(&mut self, holds: Local, value: String) -> String {
        self.names += 1;
        self.locals.push((format!("v{}", self.names), holds));
        format!("let v{} = {value}", self.names)
    }

    /// A local, or a write to one or to an element. Any rule may hold these.
    fn rich_assignment(&mut self, place: Place) -> String {
        let (kind, own) = (self.kind(), self.local(Local::Number).filter(|name| name.starts_with('v')));
        match (self.below(5), own) {
            (0, Some(local)) => format!("{local} += {}", self.number(place)),
            (0 | 1, _) => {
                let value = self.number(place);
                self.declare(Local::Number, value)
            }
            (2, _) => {
                let value = self.link(place, kind, false);
                self.declare(Local::Entity(kind), value)
            }
            _ => {
                let (name, keys) = place.scope.map_or(("world.price", Kind::Province), |_| ("opinion", Kind::Nation));
                format!("{name}[{}] {} {}", self.entity(place, keys), self.pick(&["=", "+="]), self.number(place))
            }
        }
    }

    fn rich_effect(&mut self, place: Place) -> String {
        let (inner, kind) = (place.deeper(), self.kind());
        let within = Place { scope: Some(kind), ..inner };
        match self.below(if place.depth == 0 { 11 } else { 19 }) {
            0..=2 => self.rich_assignment(place),
            3 | 4 => format!("{} = {}", self.own_link(place, kind, false), self.entity(place, kind)),
            5 | 6 => {
                let set = self.link(place, kind, true);
                match self.pick(&["+=", "+=", "-=", "="]) {
                    "=" => format!("{set} = {}", self.link(place, kind, true)),
                    operator => format!("{set} {operator} {}", self.entity(place, kind)),
                }
            }
            7 => {
                let value = self.link(place, kind, true);
                self.declare(Local::Set(kind), value)
            }
            8 => format!("{} += {}", self.dotted(place, |it, _| it.pick(&NUMBERS[..4]).into()), self.number(place)),
            9 if self.below(3) == 0 => "startJournal(\"voyage\")".into(),
            9 | 10 if !self.procedures.is_empty() => {
                let (name, kind) = self.procedures.choose(&mut self.rng).unwrap().clone();
                let there = Place { scope: Some(kind), ..inner };
                let call = format!("{name}({}, {})", self.number(there), self.entity(there, Kind::Nation));
                self.within(place, kind, call)
            }
            11 => format!("with {} {{ {} }}", self.link(place, kind, false), self.effect(within)),
            12..=14 => {
                let (group, visit) = self.group(place);
                let (word, body) = (self.pick(&["every", "oneOf"]), self.effect(Place { scope: visit.scope, ..inner }));
                let weight =
                    self.maybe(if word == "oneOf" { 0.6 } else { 0.0 }, |it| format!(" by a + {}", it.number(visit)));
                format!("{word} {group}{weight} {{ {body} }}")
            }
            15 => {
                let branch =
                    |it: &mut Self| format!("weight {} {{ {} }}", it.pick(&["1", "2.5", "a", "0"]), it.effect(inner));
                format!("draw {{ {} }}", self.several(1..4, "\n", branch))
            }
            16 => {
                self.names += 1;
                let (counter, condition) = (format!("i{}", self.names), self.condition(inner));
                format!(
                    "let {counter} = 0\nwhile {counter} < 1 or {counter} < 3 and {condition} {{ {counter} += 1\n{} }}",
                    self.effect(inner)
                )
            }
            17 | 18 => {
                let (holder, body) = (
                    self.own_link(place, Kind::Ruler, false),
                    self.effect(Place { scope: Some(Kind::Ruler), ..inner }),
                );
                let most = MOST_RULERS + usize::from(self.below(20) == 0);
                format!("if world.births < {most} {{ world.births += 1\n{holder} = create ruler {{ {body} }} }}")
            }
            _ => self.rich_assignment(place),
        }
    }

    fn fire(&mut self, place: Place) -> String {
        let event = self.below(self.events.len().div_ceil(2));
        let (kind, takes) = self.events[event];
        let there = Place { scope: Some(kind), ..place };
        let whom = self
            .maybe(if place.scope == Some(Kind::Nation) && kind == Kind::Nation { 0.3 } else { 0.0 }, |it| {
                format!(", {}", it.condition(place))
            });
        let wait = self.maybe(0.6, |it| it.wait(there));
        let values = self.maybe(f64::from(takes), |it| {
            format!(", n = {}, other = {}", it.number(there.deeper()), it.entity(there, Kind::Nation))
        });
        self.within(place, kind, format!("fireEvent(\"e{event}\"{whom}{wait}{values})"))
    }

    /// Runs a statement with an entity of a kind in scope.
    fn within(&mut self, place: Place, kind: Kind, statement: String) -> String {
        if place.scope == Some(kind) {
            statement
        } else {
            format!("with {} {{ {statement} }}", self.link(place, kind, false))
        }
    }
}
