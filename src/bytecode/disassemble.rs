//! The bytecode as text, with names in place of numbers.

use std::fmt::{self, Formatter, Write};

use super::circuit::{Circuit, Conjunction, Literal, Part};
use super::layout::{Column, Flag, Meaning};
use super::logic::Atom;
use super::op::{
    Block, Check, Code, Comparand, Destination, Drift, Guard, Instruction, Jump, LaneOp, Op, Selection, Slope, Step,
    Wait,
};
use super::program::{FactorCode, Program, Stage};
use super::sheet::{Line, Operand, Sheet, Survey};
use crate::model::{EventId, KindId, Symbol, TICKS_PER_MONTH, VariableId};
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
            self.uniforms(1, &rule.uniforms)?;
            for stage in &rule.stages {
                match stage {
                    Stage::Scalar(block) => self.block(1, "for each in turn", *block)?,
                    Stage::Lanes(ops) => ops.iter().try_for_each(|op| self.lane_op(op))?,
                }
            }
        }
        Ok(())
    }

    fn event(&mut self, id: EventId) -> fmt::Result {
        let (event, code) = (self.program.model.event(id), &self.program.events[id.index()]);
        self.kind = event.kind;
        self.line(0, &format!("{} {}", if event.is_decision() { "decision" } else { "event" }, event.id))?;
        for circuit in &self.program.circuits {
            circuit.clock_of(id).map_or(Ok(()), |clock| self.clock(circuit, clock as usize))?;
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

    fn clock(&mut self, circuit: &Circuit, clock: usize) -> fmt::Result {
        self.conjunction(1, "gate", circuit, &circuit.gates[clock])?;
        self.conjunction(1, "hurdles", circuit, &circuit.hurdles[clock])?;
        for factor in circuit.factors_of(clock as u32) {
            match circuit.factors[factor].live {
                Some(puzzle) => self.code(1, "factor", circuit.puzzles[puzzle as usize].code)?,
                None => self.line(1, &format!("factor {}", circuit.factors[factor].value))?,
            }
            match circuit.factors[factor].formula {
                Some(formula) => self.conjunction(2, "when", circuit, &circuit.formulas[formula as usize])?,
                None => self.line(2, &format!("when {}", self.literal(circuit, circuit.whens[factor])))?,
            }
        }
        Ok(())
    }

    fn conjunction(&mut self, depth: usize, heading: &str, circuit: &Circuit, all: &Conjunction) -> fmt::Result {
        let mut lines = Vec::new();
        for couple in all.others(&circuit.couples).iter().chain([&all.first]) {
            let literals = [0, 1].map(|which| couple.literal(which));
            match couple.flip {
                0 => lines.extend(
                    literals.iter().filter(|it| (it.atom, it.flip) != (0, 0)).map(|&it| self.literal(circuit, it)),
                ),
                _ => {
                    lines.push(literals.map(|it| self.literal(circuit, Literal { flip: !it.flip, ..it })).join(" or "))
                }
            }
        }
        if !(lines.is_empty() && all.is_plain()) {
            self.line(depth, heading)?;
        }
        lines.iter().try_for_each(|line| self.line(depth + 1, line))?;
        circuit.parts(all).iter().try_for_each(|part| match part {
            Part::Unless(inner) => self.conjunction(depth + 1, "not all of", circuit, inner),
            &Part::Puzzle { number, wanted, .. } => {
                self.code(depth + 1, if wanted { "run" } else { "not run" }, circuit.puzzles[number as usize].code)
            }
        })
    }

    fn literal(&self, circuit: &Circuit, Literal { atom, flip }: Literal) -> String {
        let (not, relation) = if flip == 0 { ("", ">=") } else { ("not ", "<") };
        match circuit.atoms[atom as usize] {
            Atom::Rung { of_world, column, height } => {
                format!("{} {relation} {}", self.column(of_world, column), f64::from_bits(height))
            }
            Atom::Flag(flag) => format!("{not}flag {}", self.flag(flag)),
            Atom::Always | Atom::Puzzle(_) => format!("{not}always"),
        }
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
        let mut furthest = 0;
        for (place, &Instruction { op, then }) in (0..).zip(&self.program.instructions[code.0 as usize..]) {
            let (text, body) = match op {
                Op::Constant(value) => (format!("constant {value}"), None),
                Op::Load(column) => (format!("load {}", self.column(false, column)), None),
                Op::LoadWorld(column) => (format!("load {}", self.column(true, column)), None),
                Op::Check(check) => self.check(check),
                Op::Unary(operator) => (word(operator), None),
                Op::Binary(operator) => (format!("{} popped", word(operator)), None),
                Op::WithConstant(operator, value) => (format!("{} {value}", word(operator)), None),
                Op::WithColumn(operator, column) => {
                    (format!("{} {}", word(operator), self.column(false, column)), None)
                }
                Op::WithWorld(operator, column) => (format!("{} {}", word(operator), self.column(true, column)), None),
                Op::In(column) => (format!("in {}", self.column(false, column)), None),
                Op::Rank(slot) => ("rank".into(), Some(self.program.rankings[slot as usize].direct)),
                Op::Count(_, survey) | Op::Total(_, survey) => {
                    let Survey { sheet, uniforms } = &self.program.surveys[survey as usize];
                    self.uniforms(depth + 1, uniforms)?;
                    (format!("add up {}", self.sheet(sheet)), None)
                }
                Op::Fetch(_, column) => (format!("fetch {}", self.column(false, column)), None),
                Op::Remembered(_, body) => ("remembered".into(), Some(body)),
                Op::Kept { body, .. } => ("kept".into(), Some(body)),
                Op::Push | Op::Has | Op::Size | Op::ThisId => (word(op), None),
                Op::Random(_) => ("random".into(), None),
                Op::Normal(_) => ("normal".into(), None),
                Op::This(body) => ("this".into(), Some(body)),
                Op::From(body) => ("from".into(), Some(body)),
                Op::Named(_, body) => ("named".into(), Some(body)),
                Op::Over(fold) => (format!("{} of the set", word(fold.how)), Some(fold.body)),
                Op::Element(first, _) => (format!("element from {}", self.column(false, first)), None),
                Op::Aggregate(fold, _) => (word(fold.how), Some(fold.body)),
            };
            self.headed(depth + 1, &(text + &ways_on(then)), body)?;
            furthest =
                then.iter().filter(|&&to| to < Jump::NO).fold(furthest, |furthest, to| furthest.max(place + to.0));
            if furthest == place {
                break;
            }
        }
        Ok(())
    }

    fn check(&self, check: Check) -> (String, Option<Code>) {
        let (column, relation, comparand) = match check {
            Check::Flag(flag) => return (format!("flag {}", self.flag(flag)), None),
            Check::Within { of_world, column, low, high, .. } => {
                return (format!("test {} in {low}..={high}", self.column(of_world, column)), None);
            }
            Check::Is(column, other, wanted) => (column, if wanted { "is" } else { "is not" }, other),
            Check::Holds(column, member) => (column, "holds", member),
        };
        let text = |other: &str| format!("test {} {relation}{other}", self.column(false, column));
        match comparand {
            Comparand::Constant(id) => {
                (text(&format!(" {:?}", self.program.model.world.text(Symbol::from_value(id)))), None)
            }
            Comparand::This => (text(" this"), None),
            Comparand::World(other) => (text(&format!(" {}", self.column(true, other))), None),
            Comparand::Computed(code) => (text(""), Some(code)),
        }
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
            Wait::Ticks(ticks) => (format!("{text}, {} months", ticks as f64 / f64::from(TICKS_PER_MONTH)), None),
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
                Step::AddModifier(flag, Some(rolls)) => (format!("set {}, {rolls} months", self.flag(flag)), None),
                Step::AddModifierFor(flag, code, unit) => {
                    waiting(format!("set {}", self.flag(flag)), Wait::Computed(code, unit))
                }
                Step::RemoveModifier(flag) => (format!("unset {}", self.flag(flag)), None),
                Step::Fire(event, wait) => waiting(format!("fire {}", model.event(event).id), wait),
                Step::TakeDecision(decision) => (format!("take {}", model.event(decision).id), None),
                Step::Each(selection, length) => {
                    let Selection { among, condition, one_of, .. } = self.program.selections[selection as usize];
                    among.map_or(Ok(()), |set| self.code(depth + 1, "among", set))?;
                    let who = if one_of.is_some() { "one" } else { "each" };
                    (format!("next {length} for {who} where"), condition)
                }
                Step::AssignElement(family, _, value) => (format!("assign from {}", name(family.first)), Some(value)),
                Step::SwapModifiers(_, other) => ("swap modifiers with".into(), Some(other)),
                Step::While(condition, length) => (format!("next {length} while"), Some(condition)),
                Step::Checkpoint(number) => (format!("checkpoint {number}"), None),
                Step::Call(Block { start, end }) => (format!("call steps {start}..{end}"), None),
                Step::Within { id, length, .. } => (format!("next {length} within"), Some(id)),
            };
            self.headed(depth + 1, &text, code)?;
        }
        Ok(())
    }

    fn uniforms(&mut self, depth: usize, codes: &[Code]) -> fmt::Result {
        codes.iter().enumerate().try_for_each(|(index, &code)| self.code(depth, &format!("uniform{index}"), code))
    }

    fn lane_op(&mut self, op: &LaneOp) -> fmt::Result {
        match op {
            &LaneOp::Note { to, from } => {
                self.line(1, &format!("{} <- {}", self.column(false, to), self.column(false, from)))
            }
            LaneOp::Split { among, condition, to } => self
                .line(1, &format!("guard{to}, else guard{} <- {}{}", to + 1, self.sheet(condition), guarded(*among))),
            LaneOp::Assign(to, sheet) => self.assignment(to, &self.sheet(sheet)),
            LaneOp::Drifts(drifts) => drifts.iter().try_for_each(|Drift { to, slopes, constant, .. }| {
                let mut text = format!("drift {constant}");
                for Slope { column, offset, scale } in slopes.iter().flatten() {
                    let _ = write!(text, " + ({} + {offset}) * {scale}", self.column(false, *column));
                }
                self.assignment(to, &text)
            }),
        }
    }

    fn assignment(&mut self, to: &Destination, value: &str) -> fmt::Result {
        self.line(1, &format!("{} <- {value}{}", self.column(false, to.column), guarded(to.guard)))
    }

    fn sheet(&self, sheet: &Sheet) -> String {
        let operand = |operand: Operand| match operand {
            Operand::Column(column) => self.column(false, column),
            Operand::Line(line) => format!("line{line}"),
            Operand::Constant(value) => value.to_string(),
            Operand::Uniform(index) => format!("uniform{index}"),
        };
        let line = |line: &Line| match *line {
            Line::Copy(a) => operand(a),
            Line::Unary(operator, a) => format!("{} {}", word(operator), operand(a)),
            Line::Binary(operator, a, b) => format!("{} {}, {}", word(operator), operand(a), operand(b)),
            Line::Flag(flag) => format!("flag {}", self.flag(flag)),
            Line::Number(of) => format!("number line{of}"),
            Line::Not(of) => format!("not line{of}"),
            Line::And(a, b) => format!("and line{a}, line{b}"),
            Line::Or(a, b) => format!("or line{a}, line{b}"),
            Line::Random(_) => "random".into(),
            Line::Normal(_) => "normal".into(),
        };
        sheet.0.iter().map(line).collect::<Vec<String>>().join("; ")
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
            Meaning::Existed => "existed".into(),
        }
    }
}

/// Says nothing of going on to the next instruction, or of ending with the value.
fn ways_on([no, yes]: [Jump; 2]) -> String {
    let way = |when: &str, to: Jump| match to {
        Jump(1) | Jump::RETURN => String::new(),
        Jump::NO | Jump::YES => format!(", {when} {}", to == Jump::YES),
        Jump(ahead) => format!(", {when} skip {}", ahead - 1),
    };
    if no == yes { way("then", no) } else { way("if so", yes) + &way("else", no) }
}

/// A variant's name, starting in lower case.
fn word(variant: impl fmt::Debug) -> String {
    let mut name = format!("{variant:?}");
    name[..1].make_ascii_lowercase();
    name
}

fn guarded(guard: Option<Guard>) -> String {
    guard.map(|guard| format!(" where guard{guard}")).unwrap_or_default()
}
