//! Generated mods, each of which leans on one feature of the language.

const VARIABLES: usize = 8;

/// What a shape adds to events that every nation gets again and again.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub name: &'static str,
    /// One event in this many gets the parts below, in which `A` and `B` stand for variables and `K` for a number.
    every: usize,
    condition: &'static str,
    factor: &'static str,
    effect: &'static str,
    /// Those events are decisions instead.
    decides: bool,
    rule: &'static str,
}

pub fn shapes() -> [Shape; 11] {
    let plain = Shape { name: "plain", every: 1, ..Shape::default() };
    [
        plain,
        Shape { name: "any", condition: "any(A > K + 15 and B < K)", ..plain },
        Shape { name: "count", condition: "count(A > K) * 3 > count(exists)", ..plain },
        Shape { name: "average", condition: "A > sum(A) / count(exists)", ..plain },
        Shape { name: "rank", every: 10, condition: "count(A > this(A)) < 8", ..plain },
        Shape { name: "compared", condition: "A > B * 0.K", ..plain },
        Shape { name: "live", factor: "{ factor = K / (1 + A) }", ..plain },
        Shape { name: "random", rule: "v3 += normal(0, 1)  if random() < 0.1 { v4 += random() - 0.5 }", ..plain },
        Shape {
            name: "sets",
            every: 3,
            condition: "any(has(this(allies), nationId) and A > K)",
            effect: "oneOf B > K { allies += this(nationId) }  every has(allies, this(nationId)) { allies -= this(nationId) }",
            ..plain
        },
        Shape { name: "decisions", every: 2, decides: true, ..plain },
        Shape { name: "broadcasts", every: 30, effect: "fireEvent(\"news\", A > K, days = 10)", ..plain },
    ]
}

impl Shape {
    pub fn script(&self, events: usize) -> String {
        let rules =
            format!("monthly {{ v0 += (60 - v0) * 0.002  v1 += (40 - v1) * 0.01  v2 -= 0.01  {} }}\n", self.rule);
        let news = "{ id = \"news\"  immediate = { v5 += random() - 0.5 } }\n";
        rules + news + &(0..events).map(|number| self.event(number)).collect::<String>()
    }

    fn event(&self, number: usize) -> String {
        let (a, b) = (number % VARIABLES, (number + 1 + number / VARIABLES % (VARIABLES - 1)) % VARIABLES);
        let (threshold, months, nudge) = (30 + number * 7 % 43, 200 + number * 37 % 600, 1 + number % 5);
        let is_special = number.is_multiple_of(self.every);
        let [condition, factor, effect] = [self.condition, self.factor, self.effect].map(|part| match is_special {
            true => {
                part.replace('A', &format!("v{a}")).replace('B', &format!("v{b}")).replace('K', &threshold.to_string())
            }
            false => String::new(),
        });
        let and = if condition.is_empty() { "" } else { "and" };
        let head = format!(
            "id = \"e{number}\"  eligibility = {{ v{b} > {threshold} and not hasModifier(\"m{number}\") {and} {condition} }}"
        );
        let rest = format!("addModifier(\"m{number}\", years = 10)  {effect}");
        if self.decides && is_special {
            return format!(
                "decision {{ {head}  eventRepetitionLimit = 3  effect = {{ v{a} += {nudge}  v{b} -= {nudge}  {rest} }} }}\n"
            );
        }
        format!(
            "{{ {head}
                mtth = {{ months = {months}  modifiers = [{{ factor = 0.5  when = {{ v{a} > {threshold} }} }} {factor}] }}
                options = [{{ text = \"Up\"  effect = {{ v{a} += {nudge}  {rest} }} }} {{ text = \"Down\"  effect = {{ v{a} -= {nudge} }} }}] }}\n"
        )
    }
}

pub fn scenario(nations: usize) -> String {
    let variables: String =
        (0..VARIABLES).map(|it| format!("v{it} = {{ default = 50, min = 0, max = 100 }}\n")).collect();
    let nation = |number: usize| {
        let values: String =
            (0..VARIABLES).map(|it| format!("v{it} = {}\n", 20 + (number * (2 * it + 7) + it * 13) % 61)).collect();
        format!(
            "[nations.N{number}]\nallies = [\"N{}\", \"N{}\"]\n{values}",
            (number + 1) % nations,
            number * 5 % nations
        )
    };
    let nations: String = (0..nations).map(nation).collect();
    format!("mods = [\"shape.events\"]\nstart = 1836\nend = 1936\n[variables]\nallies = []\n{variables}{nations}")
}
