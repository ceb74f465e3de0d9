//! Events, decisions and their options.

use std::collections::BTreeMap;

use super::{Checker, Permissions};
use crate::model::{Admission, Event, EventId, EventOption, Expr, Factor, KindId, Mtth, Trigger, Type, Unit};
use crate::script::ast::{self, Block, ExprKind, unescape};
use crate::source::{Diagnostic, Span};

impl Checker<'_> {
    /// Every event and decision, in byte order of their ids. Each one's syntax is freed as soon as it is lowered, so
    /// that the next is built in its room.
    pub fn events(&mut self) -> Vec<Event> {
        for outline in std::mem::take(&mut self.repeated) {
            if let Some(block) = &outline.block {
                self.event(outline.id.into_owned(), outline.span, outline.is_decision, block);
            }
        }
        let mut events = Vec::with_capacity(self.outlines.len());
        for index in 0..self.outlines.len() {
            let outline = &mut self.outlines[index];
            let (id, span, is_decision) = (outline.id.to_string(), outline.span, outline.is_decision);
            self.uses.sender = outline.needs_firing.then_some(EventId::new(index));
            events.extend(outline.block.take().map(|block| self.event(id, span, is_decision, &block)));
        }
        self.uses.sender = None;
        events
    }

    fn event(&mut self, id: String, span: Span, is_decision: bool, block: &Block) -> Event {
        Event {
            id,
            span,
            definition: block.span,
            kind: KindId::NATION,
            title: self.words(block, "title"),
            description: self.words(block, "description"),
            image: self.image(block),
            placeholders: Vec::new(),
            parameters: Vec::new(),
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
            precedence: 0,
            grade: None,
        }
    }

    pub(super) fn required<'b>(&mut self, block: &'b Block, field: &str, example: &str) -> Option<&'b ast::Expr> {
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
        let key = match expr.kind {
            ExprKind::Key(key) => unescape(self.text(key)),
            ExprKind::Text(text) => return Some(unescape(self.text(text)).into_owned()),
            _ => return self.literal(expr, &format!("`{field}`")).map(String::from),
        };
        Some(self.localized(&key, expr.span))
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
        let Some(expr) = block.expr(field) else { return Expr::constant(1.0, block.span) };
        if expr.as_number().is_some_and(|number| number < 0.0) {
            let diagnostic =
                Diagnostic::warning("negative", format!("a negative `{field}` stops a campaign when it is met"));
            self.diagnostics
                .push(diagnostic.at(expr.span).help("use 0 or more; a factor of 0.5 halves, and 2 doubles"));
        }
        self.typed(expr, of_type, Permissions::NATION).unwrap_or(Expr::constant(1.0, block.span))
    }

    fn condition(&mut self, block: &Block, field: &str) -> Expr {
        self.value_or_one(block, field, Type::Boolean)
    }

    /// A plain number that is not negative.
    fn amount(&mut self, expr: &ast::Expr, field: &str, help: &str) -> Option<f64> {
        let problem = match &expr.kind {
            &ExprKind::Number(amount) => return Some(amount),
            ExprKind::Invalid => return None,
            _ if expr.as_number().is_some() => {
                Diagnostic::error("negative", format!("`{field}` cannot be negative")).help("use 0 or more")
            }
            kind => Diagnostic::error("type", format!("`{field}` must be a plain number"))
                .help(if matches!(kind, ExprKind::Text(_)) { "a number is written without quotes" } else { help }),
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
                let id = self.new_name(written, "an id")?.into_owned();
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
}
