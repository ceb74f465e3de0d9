//! Events, decisions and their options.

use std::collections::BTreeMap;

use super::{Checker, Setting};
use crate::model::limits::MAX_EVENTS;
use crate::model::{
    Admission, Event, EventId, EventOption, Expr, Factor, KindId, Mtth, Rule, Statement, StatementKind, Trigger, Type,
    Unary, Unit,
};
use crate::script::ast::{self, Block, ExprKind, Item, Script, unescape};
use crate::source::{Diagnostic, Span, count_of, grouped};

/// What must be known of an event before any script that mentions it is checked.
pub struct Outline<'a> {
    pub id: String,
    pub span: Span,
    pub is_decision: bool,
    pub kind: KindId,
    /// By option: its id, if it has one.
    pub options: Vec<Option<String>>,
    /// `None` for one that another front end has lowered.
    pub block: Option<&'a Block>,
}

impl<'a> Checker<'a> {
    pub(super) fn outline(&mut self, mods: &'a [Vec<Script>]) {
        let mut outlines: BTreeMap<String, (usize, Outline)> = BTreeMap::new();
        for (number, scripts) in mods.iter().enumerate() {
            for item in scripts.iter().flat_map(|script| &script.items) {
                let (Item::Event(block) | Item::Decision(block)) = item else { continue };
                let Some(written) = self.required(block, "id", "id = \"myEvent\"") else { continue };
                let Some(id) = self.literal(written, "an id") else { continue };
                let outline = Outline {
                    id: id.clone(),
                    span: written.span,
                    is_decision: matches!(item, Item::Decision(_)),
                    kind: KindId::NATION,
                    options: block.blocks("options").iter().map(|option| self.option_id(option)).collect(),
                    block: Some(block),
                };
                if let Some((_, first)) = outlines.insert(id, (number, outline)).filter(|first| first.0 == number) {
                    let diagnostic = Diagnostic::error("repeated-id", format!("the id `{}` is used twice", first.id));
                    let diagnostic = diagnostic.at(written.span).related(first.span, "first used here");
                    self.diagnostics.push(diagnostic.help("each event and decision of a mod needs an id of its own"));
                }
                if outlines.len() > MAX_EVENTS {
                    let message = format!("there are more than {} events and decisions", grouped(MAX_EVENTS as u64));
                    return self.diagnostics.push(Diagnostic::error("limit", message).at(written.span));
                }
            }
        }
        self.outlines = outlines.into_values().map(|(_, outline)| outline).collect();
    }

    /// Every event and decision, in byte order of their ids.
    pub fn events(&mut self) -> Vec<Event> {
        (0..self.outlines.len()).filter_map(|index| Some(self.event(index, self.outlines[index].block?))).collect()
    }

    /// Lets goals and actions speak of what another front end has lowered, in place of any scripts' events.
    pub fn adopt(&mut self, events: &[Event], rules: &[Rule]) {
        let outline = |event: &Event| Outline {
            id: event.id.clone(),
            span: event.span,
            is_decision: event.is_decision(),
            kind: event.kind,
            options: event.options.iter().map(|option| option.id.clone()).collect(),
            block: None,
        };
        self.outlines = events.iter().map(outline).collect();
        let of_options = events.iter().flat_map(|event| &event.options).map(|option| &option.effect);
        for body in events.iter().map(|it| &it.immediate).chain(of_options).chain(rules.iter().map(|it| &it.body)) {
            Statement::walk(body, &mut |statement| {
                if let StatementKind::AddModifier(modifier, _) = statement.kind {
                    self.uses.added.insert(modifier);
                }
            });
        }
    }

    fn option_id(&self, option: &Block) -> Option<String> {
        match option.expr("id")?.kind {
            ExprKind::Text(span) => Some(unescape(self.sources.text(span))),
            _ => None,
        }
    }

    fn event(&mut self, index: usize, block: &'a Block) -> Event {
        let Outline { ref id, span, is_decision, .. } = self.outlines[index];
        Event {
            id: id.clone(),
            span,
            definition: block.span,
            kind: KindId::NATION,
            title: self.words(block, "title"),
            description: self.words(block, "description"),
            image: self.image(block),
            eligibility: self.condition(block, "eligibility"),
            limit: self.limit(block, "eventRepetitionLimit").or(is_decision.then_some(1)),
            global_limit: self.limit(block, "globalRepetitionLimit"),
            trigger: match block.blocks("mtth").first() {
                _ if is_decision => Trigger::Decision { willing: self.condition(block, "aiWillDo") },
                mtth => mtth.and_then(|mtth| self.mtth(mtth)).map_or(Trigger::FiredOnly, Trigger::Mtth),
            },
            when_fired: Admission::USUAL,
            immediate: self.effect(block, if is_decision { "effect" } else { "immediate" }),
            secret: self.effect(block, "secretEffect"),
            options: self.options(block.blocks("options")),
            grade: None,
        }
    }

    fn required<'b>(&mut self, block: &'b Block, field: &str, example: &str) -> Option<&'b ast::Expr> {
        let value = block.expr(field);
        if value.is_none() && !block.damaged {
            let diagnostic = Diagnostic::error("missing-field", format!("this block has no `{field}`")).at(block.span);
            self.diagnostics.push(diagnostic.help(format!("add a line like `{example}`")));
        }
        value
    }

    /// Text that is shown to the player.
    fn words(&mut self, block: &Block, field: &str) -> Option<String> {
        let expr = block.expr(field)?;
        let ExprKind::Key(key) = expr.kind else { return self.literal(expr, &format!("`{field}`")) };
        let key = unescape(self.text(key));
        let found = self.localization.get(&key).cloned();
        if found.is_none() {
            let diagnostic =
                Diagnostic::warning("missing-localization", format!("no localization file has the key `{key}`"))
                    .at(expr.span)
                    .label("the key itself will be shown")
                    .help(format!("add `{key} = \"...\"` to localization/en.toml"));
            self.diagnostics.unknown(diagnostic, &key, self.localization.keys().map(String::as_str));
        }
        found.or(Some(key))
    }

    /// A file name is taken as written, so that `gfx\new.png` keeps its `\n`.
    fn image(&mut self, block: &Block) -> Option<String> {
        match block.expr("imageName")?.kind {
            ExprKind::Text(span) => Some(self.text(span).replace(r"\\", r"\")),
            _ => self.words(block, "imageName"),
        }
    }

    /// A field that is true, or 1, if it is left out.
    fn value_or_one(&mut self, block: &Block, field: &str, of_type: Type) -> Expr {
        let checked = block.expr(field).and_then(|expr| self.typed(expr, of_type, Setting::NATION));
        if let Some(ast::Expr { kind: ExprKind::Unary(Unary::Negate, inner), span, .. }) = block.expr(field)
            && matches!(inner.kind, ExprKind::Number(1e-300..))
        {
            let diagnostic =
                Diagnostic::warning("negative", format!("a negative `{field}` stops a campaign when it is met"));
            self.diagnostics.push(diagnostic.at(*span).help("use 0 or more; a factor of 0.5 halves, and 2 doubles"));
        }
        checked.unwrap_or(Expr::constant(1.0, block.span))
    }

    fn condition(&mut self, block: &Block, field: &str) -> Expr {
        self.value_or_one(block, field, Type::Boolean)
    }

    /// A plain number that is not negative.
    fn amount(&mut self, expr: &ast::Expr, field: &str, help: &str) -> Option<f64> {
        let problem = match &expr.kind {
            &ExprKind::Number(amount) => return Some(amount),
            ExprKind::Invalid => return None,
            ExprKind::Unary(Unary::Negate, inner) if matches!(inner.kind, ExprKind::Number(_)) => {
                Diagnostic::error("negative", format!("`{field}` cannot be negative")).help("use 0 or more")
            }
            _ => Diagnostic::error("type", format!("`{field}` must be a plain number")).help(help),
        };
        self.fail(problem.at(expr.span))
    }

    fn limit(&mut self, block: &Block, field: &str) -> Option<u32> {
        let expr = block.expr(field)?;
        let limit = self.amount(expr, field, "for a limit that varies, compare `timesFired` in the `eligibility`")?;
        if limit.fract() != 0.0 {
            return self.fail(Diagnostic::error("type", format!("`{field}` must be a whole number")).at(expr.span));
        }
        Some(limit as u32)
    }

    fn mtth(&mut self, block: &Block) -> Option<Mtth> {
        let factors = self.factors(block);
        let mut lengths = Unit::ALL.into_iter().filter_map(|unit| Some((unit, block.expr(unit.name())?)));
        let (unit, length) = match (lengths.next(), lengths.next()) {
            (Some(only), None) => only,
            (Some((_, first)), Some((_, second))) => {
                let diagnostic = Diagnostic::error("repeated-field", "this `mtth` has two lengths").at(second.span);
                return self.fail(
                    diagnostic.related(first.span, "the other").help("give just one of `months`, `days` and `years`"),
                );
            }
            (None, _) => (Unit::Months, self.required(block, "months", "months = 12")?),
        };
        let amount = self.amount(length, unit.name(), "to make it vary, add `modifiers = [{ factor = ... }]`")?;
        Some(Mtth { amount, unit, span: length.span, factors })
    }

    fn factors(&mut self, owner: &Block) -> Vec<Factor> {
        let factor = |block: &Block| {
            self.required(block, "factor", "factor = 0.5");
            Factor { value: self.value_or_one(block, "factor", Type::Number), when: self.condition(block, "when") }
        };
        owner.blocks("modifiers").iter().map(factor).collect()
    }

    fn options(&mut self, blocks: &[Block]) -> Vec<EventOption> {
        let mut ids: BTreeMap<String, Span> = BTreeMap::new();
        let option = |block: &Block| {
            let id = block.expr("id").and_then(|written| {
                let id = self.literal(written, "an id")?;
                if let Some(first) = ids.insert(id.clone(), written.span) {
                    let diagnostic = Diagnostic::error("repeated-id", format!("two options have the id `{id}`"));
                    self.diagnostics.push(diagnostic.at(written.span).related(first, "the other"));
                }
                Some(id)
            });
            self.required(block, "text", "text = \"So be it\"");
            EventOption {
                id,
                text: self.words(block, "text").unwrap_or_default(),
                hover_text: self.words(block, "hoverText"),
                when: self.condition(block, "when"),
                weight: self.value_or_one(block, "weight", Type::Number),
                factors: self.factors(block),
                effect: self.effect(block, "effect"),
                secret: self.effect(block, "secretEffect"),
            }
        };
        blocks.iter().map(option).collect()
    }

    /// The option, counting from 0, that has this id or this position counting from 1.
    pub fn option(&mut self, event: EventId, name: &str, span: Span) -> Option<u32> {
        let outline = &self.outlines[event.index()];
        let ids = &outline.options;
        let by_position = name.parse::<usize>().ok().filter(|position| (1..=ids.len()).contains(position));
        let found =
            by_position.map(|position| position - 1).or_else(|| ids.iter().position(|id| id.as_deref() == Some(name)));
        if found.is_none() {
            let diagnostic = Diagnostic::error("unknown-option", format!("`{}` has no option `{name}`", outline.id))
                .at(span)
                .help(format!(
                    "it has {}; name one by its `id`, or by its position from 1",
                    count_of(ids.len(), "option")
                ));
            self.diagnostics.unknown(diagnostic, name, ids.iter().flatten().map(String::as_str));
        }
        found.map(|index| index as u32)
    }
}
