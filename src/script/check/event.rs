//! Events, decisions and their options.

use std::collections::BTreeMap;

use super::lints::Sender;
use super::placeholders::Place;
use super::{Checker, Permissions};
use crate::model::{
    Admission, Event, EventId, EventOption, Expr, Factor, KindId, Mtth, Placeholder, Role, Symbol, TextField, Trigger,
    Type, Unit,
};
use crate::script::ast::{self, Block, ExprKind, unescape};
use crate::script::parse::unspaced;
use crate::source::{Diagnostic, Span};

impl Checker<'_> {
    /// Every event and decision, in byte order of their ids. Each one's syntax is freed as soon as it is lowered, so
    /// that the next is built in its room.
    pub fn events(&mut self) -> Vec<Event> {
        for outline in std::mem::take(&mut self.repeated) {
            if let Some(block) = outline.block {
                self.body.restart(&outline.parameters, Sender::Outside);
                self.event(outline.id.into_owned(), outline.span, outline.is_decision, outline.kind, block);
            }
        }
        let mut events = Vec::with_capacity(self.outlines.len());
        for index in 0..self.outlines.len() {
            let outline = &mut self.outlines[index];
            let (id, span, is_decision, kind) =
                (outline.id.to_string(), outline.span, outline.is_decision, outline.kind);
            let sender = if outline.needs_firing { Sender::Event(EventId::new(index)) } else { Sender::Outside };
            self.body.restart(&outline.parameters, sender);
            events.extend(outline.block.take().map(|block| self.event(id, span, is_decision, kind, block)));
        }
        self.body.restart(&[], Sender::Outside);
        self.check_clocks(&events);
        events
    }

    fn event(&mut self, id: String, span: Span, is_decision: bool, kind: Option<KindId>, mut block: Block) -> Event {
        if kind.is_none() {
            // With the wrong kind in scope, all of its statements would seem wrong.
            block.keep_only_options();
        }
        let (block, kind, mut placeholders) = (&block, kind.unwrap_or(KindId::NATION), Vec::new());
        Event {
            id,
            span,
            definition: block.span,
            role: Role::decision_if(is_decision),
            is_polled: false,
            takes_highest_roll: false,
            kind,
            title: self.shown(block, "title", (TextField::Title, kind), &mut placeholders),
            description: self.shown(block, "description", (TextField::Description, kind), &mut placeholders),
            image: self.image(block),
            parameters: self.body.locals.iter().map(|parameter| parameter.variable).collect(),
            eligibility: self.condition(block, "eligibility", kind),
            limit: self.limit(block, "eventRepetitionLimit", kind).or(is_decision.then_some(1)),
            global_limit: self.limit(block, "globalRepetitionLimit", kind),
            trigger: match block.blocks("mtth").first() {
                _ if is_decision => Trigger::Decision { willing: self.condition(block, "aiWillDo", kind) },
                mtth => mtth.and_then(|mtth| self.mtth(mtth, kind)).map_or(Trigger::FiredOnly, Trigger::Mtth),
            },
            when_fired: Admission::USUAL,
            immediate: self.effect(block, if is_decision { "effect" } else { "immediate" }, kind),
            secret: self.effect(block, "secretEffect", kind),
            options: self.options(block.blocks("options"), kind, &mut placeholders),
            placeholders,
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

    /// Text that is shown to the player. Its placeholders are added to `found`.
    fn shown(
        &mut self,
        block: &Block,
        name: &str,
        (field, kind): (TextField, KindId),
        found: &mut Vec<Placeholder>,
    ) -> Option<String> {
        let (text, written) = (self.words(block, name)?, block.expr(name)?);
        let place = Place { field, kind, span: written.span };
        let key = if let ExprKind::Key(key) = written.kind { Some(unescape(self.text(key))) } else { None };
        // A mistake in a localized text is reported in its own file, for every language that was read.
        for (span, text) in key.iter().filter_map(|key| self.localization.with_braces.get(&**key)).flatten() {
            self.with_placeholders(text, Place { span: *span, ..place }, true, &mut Vec::new());
        }
        Some(if text.contains('{') { self.with_placeholders(&text, place, key.is_none(), found) } else { text })
    }

    fn words(&mut self, block: &Block, field: &str) -> Option<String> {
        let expr = block.expr(field)?;
        let key = match expr.kind {
            ExprKind::Key(key) => unescape(self.text(key)),
            ExprKind::Text(text) => return Some(unescape(self.text(text)).into_owned()),
            ExprKind::Name(_) if let Some(text) = self.text_constant(expr) => return Some(text),
            _ => return self.literal(expr, &format!("`{field}`")).map(String::from),
        };
        Some(self.localized(&key, expr.span))
    }

    /// The value of a constant that is text, if the expression names one.
    fn text_constant(&mut self, expr: &ast::Expr) -> Option<String> {
        let constant = *self.definitions.constants.get(&*unspaced(self.sources, expr.span))?;
        let (value, typing) = self.constant(constant, expr.span)?;
        let symbol = Expr::new(value, expr.span).as_constant().filter(|_| typing.of_type == Type::String)?;
        Some(self.world.text(Symbol::from_value(symbol)).to_owned())
    }

    /// A file name is taken as written, so that `gfx\new.png` keeps its `\n`.
    fn image(&mut self, block: &Block) -> Option<String> {
        match block.expr("imageName")?.kind {
            ExprKind::Text(span) => Some(self.text(span).replace(r"\\", r"\")),
            _ => self.words(block, "imageName"),
        }
    }

    /// A field that is true, or 1, if it is left out.
    fn value_or_one(&mut self, block: &Block, field: &str, of_type: Type, kind: KindId) -> Expr {
        let value = block.expr(field).and_then(|expr| self.typed(expr, of_type, Permissions::question_for(kind)));
        let Some(value) = value else { return Expr::constant(1.0, block.span) };
        if value.as_constant().is_some_and(|number| number < 0.0) {
            let diagnostic =
                Diagnostic::warning("negative", format!("a negative `{field}` stops a campaign when it is met"));
            self.diagnostics
                .push(diagnostic.at(value.span).help("use 0 or more; a factor of 0.5 halves, and 2 doubles"));
        }
        value
    }

    fn condition(&mut self, block: &Block, field: &str, kind: KindId) -> Expr {
        self.value_or_one(block, field, Type::Boolean, kind)
    }

    /// A number that is known before play, and is not negative.
    fn amount(&mut self, expr: &ast::Expr, field: &str, kind: KindId, help: &str) -> Option<f64> {
        let (value, of_type) = self.expr(expr, Permissions::question_for(kind))?;
        let problem = match (of_type, value.as_constant()) {
            (Type::Number, Some(amount)) if amount >= 0.0 => return Some(amount.abs()),
            (Type::Number, Some(_)) => {
                Diagnostic::error("negative", format!("`{field}` cannot be negative")).help("use 0 or more")
            }
            _ => Diagnostic::error("type", format!("`{field}` must be a plain number, or be made of constants"))
                .help(if matches!(expr.kind, ExprKind::Text(_)) { "a number is written without quotes" } else { help }),
        };
        self.fail(problem.at(expr.span))
    }

    fn limit(&mut self, block: &Block, field: &str, kind: KindId) -> Option<u32> {
        let expr = block.expr(field)?;
        let limit =
            self.amount(expr, field, kind, "for a limit that varies, compare `timesFired` in the `eligibility`")?;
        if limit.fract() != 0.0 {
            return self.fail(Diagnostic::error("type", format!("`{field}` must be a whole number")).at(expr.span));
        }
        Some(limit as u32)
    }

    fn mtth(&mut self, block: &Block, kind: KindId) -> Option<Mtth> {
        let factors = self.factors(block, kind);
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
        let amount = self.amount(length, unit.name(), kind, "to make it vary, add `modifiers = [{ factor = ... }]`")?;
        Some(Mtth { amount, unit, written_unit: 1.0, span: length.span, factors })
    }

    fn factors(&mut self, owner: &Block, kind: KindId) -> Vec<Factor> {
        let factor = |block: &Block| {
            self.required(block, "factor", "factor = 0.5");
            Factor {
                value: self.value_or_one(block, "factor", Type::Number, kind),
                when: self.condition(block, "when", kind),
            }
        };
        owner.blocks("modifiers").iter().map(factor).collect()
    }

    fn options(&mut self, blocks: &[Block], kind: KindId, placeholders: &mut Vec<Placeholder>) -> Vec<EventOption> {
        let mut ids: BTreeMap<String, Span> = BTreeMap::new();
        let option = |(block, number): (&Block, u32)| {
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
                text: self.shown(block, "text", (TextField::Option(number), kind), placeholders).unwrap_or_default(),
                hover_text: self.shown(block, "hoverText", (TextField::HoverText(number), kind), placeholders),
                when: self.condition(block, "when", kind),
                weight: self.value_or_one(block, "weight", Type::Number, kind),
                factors: self.factors(block, kind),
                effect: self.effect(block, "effect", kind),
                secret: self.effect(block, "secretEffect", kind),
            }
        };
        blocks.iter().zip(0..).map(option).collect()
    }
}
