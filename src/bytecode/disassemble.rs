//! The bytecode as text, with names in place of numbers.

use std::fmt::{self, Formatter, Write};

use super::layout::{Column, Flag, Meaning};
use super::op::{Block, Code, Destination, LaneOp, Op, Operand, Slope, Step, Wait};
use super::program::{FactorCode, Program, Stage};
use super::term::Test;
use crate::model::{EventId, KindId, VariableId};
use crate::source::printable;

/// Displays the disassembly.
impl fmt::Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut listing = Listing { program: self, kind: KindId::NATION, out };
        listing.rules()?;
        (0..self.events.len()).try_for_each(|event| listing.event(EventId::new(event)))?;
        for (action, &block) in self.model.actions.iter().zip(&self.actions) {
            listing.block(0, &format!("action of {}", action.date), block)?;
        }
        for (goal, &(code, given)) in self.model.goals.iter().zip(&self.goals) {
            listing.code(0, &format!("goal {}", goal.name), code)?;
            given.map_or(Ok(()), |given| listing.code(1, "given", given))?;
        }
        Ok(())
    }
}

struct Listing<'a, 'f> {
    program: &'a Program,
    kind: KindId,
    out: &'a mut Formatter<'f>,
}

impl Listing<'_, '_> {
    fn line(&mut self, depth: usize, text: &str) -> fmt::Result {
        writeln!(self.out, "{:1$}{2}", "", depth * 2, printable(text))
    }

    fn rules(&mut self) -> fmt::Result {
        let program = self.program;
        self.block(0, "monthly world", program.world_rules)?;
        for rule in &program.rules {
            self.kind = rule.kind;
            self.line(0, "monthly")?;
            for (index, &code) in rule.uniforms.iter().enumerate() {
                self.code(1, &format!("uniform{index}"), code)?;
            }
            for stage in &rule.stages {
                match stage {
                    Stage::Scalar(block) => self.block(1, "for each in turn", *block)?,
                    Stage::Lanes(ops) => ops.iter().try_for_each(|op| self.line(1, &self.lane_op(op)))?,
                }
            }
        }
        program.shared.iter().try_for_each(|&(column, code)| self.code(0, &self.column(true, column), code))
    }

    fn event(&mut self, id: EventId) -> fmt::Result {
        let (event, code) = (self.program.model.event(id), &self.program.events[id.index()]);
        self.kind = event.kind;
        self.line(0, &format!("{} {}", if event.is_decision() { "decision" } else { "event" }, event.id))?;
        if let Some(trigger) = &self.program.triggers[id.index()] {
            self.code(1, "rolls while", trigger.condition_code)?;
            self.factors(1, &trigger.factor_codes)?;
        }
        code.allowed.map_or(Ok(()), |allowed| self.code(1, "allowed", allowed))?;
        self.block(1, "immediate", code.immediate)?;
        self.block(1, "secret", code.secret)?;
        for (number, option) in (1..).zip(&code.options) {
            self.line(1, &format!("option {number}"))?;
            option.when.map_or(Ok(()), |when| self.code(2, "when", when))?;
            option.weight.map_or(Ok(()), |weight| self.code(2, "weight", weight))?;
            self.factors(2, &option.factors)?;
            self.block(2, "effect", option.effect)?;
            self.block(2, "secret", option.secret)?;
        }
        Ok(())
    }

    fn factors(&mut self, depth: usize, factors: &[FactorCode]) -> fmt::Result {
        for factor in factors {
            self.code(depth, "factor", factor.value)?;
            factor.when.map_or(Ok(()), |when| self.code(depth + 1, "when", when))?;
        }
        Ok(())
    }

    fn code(&mut self, depth: usize, heading: &str, code: Code) -> fmt::Result {
        self.line(depth, heading)?;
        for &op in &self.program.ops[code.0 as usize..] {
            let (text, body) = match op {
                Op::Return => break,
                Op::Constant(value) => (format!("constant {value}"), None),
                Op::Load(column) => (format!("load {}", self.column(false, column)), None),
                Op::LoadWorld(column) => (format!("load {}", self.column(true, column)), None),
                Op::Flag(flag) => (format!("flag {}", self.flag(flag)), None),
                Op::Test(test, wanted, _) => (self.test(test, wanted), None),
                Op::Unary(operator) => (word(operator), None),
                Op::Binary(operator) => (format!("{} popped", word(operator)), None),
                Op::WithConstant(operator, value) => (format!("{} {value}", word(operator)), None),
                Op::WithColumn(operator, column) => {
                    (format!("{} {}", word(operator), self.column(false, column)), None)
                }
                Op::SkipIf(decisive, count) => (format!("skip {count} if {decisive}"), None),
                Op::Kept { body, .. } => ("kept".into(), Some(body)),
                Op::Push | Op::Has | Op::Open | Op::Close(_) => (word(op), None),
                Op::Random(_) => ("random".into(), None),
                Op::Normal(_) => ("normal".into(), None),
                Op::This(body) => ("this".into(), Some(body)),
                Op::From(body) => ("from".into(), Some(body)),
                Op::Named(_, body) => ("named".into(), Some(body)),
                Op::Over(fold, body) => (format!("{} of the set", word(fold)), Some(body)),
                Op::Element(first, _) => (format!("element from {}", self.column(false, first)), None),
                Op::Aggregate { fold, body, .. } => (word(fold), Some(body)),
            };
            self.headed(depth + 1, &text, body)?;
        }
        Ok(())
    }

    fn headed(&mut self, depth: usize, text: &str, code: Option<Code>) -> fmt::Result {
        match code {
            Some(code) => self.code(depth, text, code),
            None => self.line(depth, text),
        }
    }

    fn block(&mut self, depth: usize, heading: &str, block: Block) -> fmt::Result {
        if block.is_empty() {
            return Ok(());
        }
        self.line(depth, heading)?;
        let model = &self.program.model;
        let name = |variable: VariableId| model.world.variable(variable).full_name();
        let waiting = |text: String, wait: Wait| match wait {
            Wait::Months(months) => (format!("{text}, {months} months"), None),
            Wait::Computed(code, unit) => (format!("{text}, {}", unit.name()), Some(code)),
        };
        for &step in &self.program.steps[block.start as usize..block.end as usize] {
            let (text, code) = match step {
                Step::Nudge(variable, amount) => (format!("nudge {} by {amount}", name(variable)), None),
                Step::Assign(variable, code) | Step::CopySet(variable, code) => {
                    (format!("assign {}", name(variable)), Some(code))
                }
                Step::Include { set, member, included } => {
                    (format!("{} {}", if included { "add to" } else { "remove from" }, name(set)), Some(member))
                }
                Step::Clear(set) => (format!("clear {}", name(set)), None),
                Step::SkipUnless(code, count) => (format!("skip {count} unless"), Some(code)),
                Step::Skip(count) => (format!("skip {count}"), None),
                Step::AddModifier(flag, None) => (format!("set {}", self.flag(flag)), None),
                Step::AddModifier(flag, Some(wait)) => waiting(format!("set {}", self.flag(flag)), wait),
                Step::RemoveModifier(flag) => (format!("unset {}", self.flag(flag)), None),
                Step::Fire(event, wait) => waiting(format!("fire {}", model.event(event).id), wait),
                Step::TakeDecision(decision) => (format!("take {}", model.event(decision).id), None),
                Step::Each { condition, one_of, length, .. } => {
                    let who = if one_of.is_some() { "one" } else { "each" };
                    (format!("next {length} for {who} where"), Some(condition))
                }
                Step::AssignElement(family, _, value) => (format!("assign from {}", name(family.first)), Some(value)),
                Step::SwapModifiers(_, other) => ("swap modifiers with".into(), Some(other)),
                Step::Among(set) => ("among".into(), Some(set)),
                Step::While(condition, length) => (format!("next {length} while"), Some(condition)),
                Step::Call(Block { start, end }) => (format!("call steps {start}..{end}"), None),
                Step::Within { id, length, .. } => (format!("next {length} within"), Some(id)),
            };
            self.headed(depth + 1, &text, code)?;
        }
        Ok(())
    }

    fn lane_op(&self, op: &LaneOp) -> String {
        let operand = |operand: Operand| match operand {
            Operand::Column(column) => self.column(false, column),
            Operand::Constant(value) => value.to_string(),
            Operand::Uniform(index) => format!("uniform{index}"),
        };
        let guarded = |to: Destination, text: String| match to.guard {
            Some(guard) => (to.column, format!("{text} where {}", self.column(false, guard))),
            None => (to.column, text),
        };
        let (to, text) = match *op {
            LaneOp::Copy(to, a) => (to, format!("copy {}", operand(a))),
            LaneOp::Unary(to, operator, a) => (to, format!("{} {}", word(operator), operand(a))),
            LaneOp::Binary(to, operator, a, b) => (to, format!("{} {}, {}", word(operator), operand(a), operand(b))),
            LaneOp::Flag(to, flag) => (to, format!("flag {}", self.flag(flag))),
            LaneOp::Random(to, _) => (to, "random".into()),
            LaneOp::Normal(to, _) => (to, "normal".into()),
            LaneOp::Assign(to, value) => guarded(to, format!("assign {}", operand(value))),
            LaneOp::Drift(to, slopes, constant) => {
                let mut text = format!("drift {constant}");
                for Slope { column, offset, scale } in slopes.into_iter().filter(|slope| slope.scale != 0.0) {
                    let _ = write!(text, " + ({} + {offset}) * {scale}", self.column(false, column));
                }
                guarded(to, text)
            }
        };
        format!("{} <- {text}", self.column(false, to))
    }

    fn test(&self, test: Test, wanted: bool) -> String {
        let side = if wanted { "in" } else { "outside" };
        format!("test {} {side} {}..={}", self.column(test.of_world, test.column), test.low, test.high)
    }

    fn column(&self, of_world: bool, column: Column) -> String {
        // Within another scope, the column may be another kind's.
        let columns = &self.program.layout.kind(if of_world { KindId::WORLD } else { self.kind }).columns;
        columns.get(column.index()).map_or_else(|| format!("column{}", column.0), |info| self.meaning(info.meaning))
    }

    fn flag(&self, flag: Flag) -> String {
        self.meaning(self.program.layout.flags[flag.index()])
    }

    fn meaning(&self, meaning: Meaning) -> String {
        let model = &self.program.model;
        match meaning {
            Meaning::Id | Meaning::Year | Meaning::Month => word(meaning),
            Meaning::Series(series) => model.series[series.index()].name.clone(),
            Meaning::Variable(variable) => model.world.variable(variable).full_name(),
            Meaning::Modifier(modifier) => format!("{:?}", model.world.modifiers.name(modifier.index())),
            Meaning::History(history, event) => format!("{} of {}", word(history), model.event(event).id),
            Meaning::Exhausted(event) => format!("limit of {}", model.event(event).id),
            Meaning::TotalFirings(event) => format!("total of {}", model.event(event).id),
            Meaning::Shared(number) => format!("shared{number}"),
            Meaning::Temporary(number) => format!("temporary{number}"),
        }
    }
}

/// A variant's name, starting in lower case.
fn word(variant: impl fmt::Debug) -> String {
    let mut name = format!("{variant:?}");
    name[..1].make_ascii_lowercase();
    name
}
