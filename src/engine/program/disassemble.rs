//! The disassembler: a program as text, with names in place of numbers.

use std::fmt::{self, Formatter, Write};
use std::ops::Range;

use super::{
    Addend, AffineUpdate, Atom, Check, Code, Column, Comparand, Conjunction, Destination, Domain, EntityLoop,
    FactorCode, Flag, Guard, Instruction, Jump, Kernel, KernelOp, Literal, Meaning, Network, Op, Operand, Predicate,
    Program, RuleOp, RuleStage, Scan, Selection, Step, StepRange, TestKind, TimeSpan, negation_unless,
};
use crate::model::{EventId, KindId, Period, Symbol, VariableId};
use crate::source::printable;

impl fmt::Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let mut listing = Listing { program: self, kind: KindId::NATION, out };
        listing.rules()?;
        (0..self.events.len()).try_for_each(|event| listing.event(EventId::new(event)))?;
        for (action, &steps) in self.model.actions.iter().zip(&self.actions) {
            listing.steps(0, &format!("action of {}", action.date), steps)?;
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
        let adverb = |period: Period| if period == Period::Day { "daily" } else { "monthly" };
        for &(period, steps) in &program.world_rules {
            self.steps(0, &format!("{} world", adverb(period)), steps)?;
        }
        for rule in &program.rules {
            self.kind = rule.kind;
            self.line(0, adverb(rule.period))?;
            self.uniforms(1, &rule.uniforms)?;
            for stage in &rule.stages {
                match stage {
                    RuleStage::Scalar(steps) => self.steps(1, "for each in turn", *steps)?,
                    RuleStage::Vector(ops) => ops.iter().try_for_each(|op| self.rule_op(op))?,
                }
            }
        }
        for &(period, kind, steps) in &program.sequential_rules {
            self.kind = kind;
            self.steps(0, &format!("on {} for {}", word(period), program.model.world.kind(kind).noun), steps)?;
        }
        Ok(())
    }

    fn event(&mut self, id: EventId) -> fmt::Result {
        let (event, code) = (self.program.model.event(id), &self.program.events[id.index()]);
        self.kind = event.kind;
        self.line(0, &format!("{} {}", if event.is_decision() { "decision" } else { "event" }, event.id))?;
        for network in &self.program.networks {
            network.clock_of(id).map_or(Ok(()), |clock| self.clock(network, clock as usize))?;
        }
        code.allowed.map_or(Ok(()), |allowed| self.code(1, "allowed", allowed))?;
        self.steps(1, "immediate", code.immediate)?;
        self.steps(1, "secret", code.secret)?;
        for (number, option) in (1..).zip(&code.options) {
            self.line(1, &format!("option {number}"))?;
            option.when.map_or(Ok(()), |when| self.code(2, "when", when))?;
            option.weight.map_or(Ok(()), |weight| self.code(2, "weight", weight))?;
            self.factors(2, &option.factors)?;
            self.steps(2, "effect", option.effect)?;
            self.steps(2, "secret", option.secret)?;
        }
        Ok(())
    }

    fn clock(&mut self, network: &Network, clock: usize) -> fmt::Result {
        self.conjunction(1, "gate", network, &network.gates[clock])?;
        let conditions = (clock >= network.simple).then(|| network.conditions_of(clock as u32));
        match &conditions {
            Some((residual, _)) => self.tests(1, "residual", network, network.conditions[*residual].clone())?,
            None => self.conjunction(1, "residual", network, &network.residuals[clock])?,
        }
        for (nth, factor) in network.factors_of(clock as u32).enumerate() {
            match network.factors[factor].dynamic {
                Some(predicate) => self.code(1, "factor", network.predicates[predicate as usize].code)?,
                None => self.line(1, &format!("factor {}", network.factors[factor].value))?,
            }
            match &conditions {
                Some((_, whens)) => self.tests(2, "when", network, network.conditions[whens.start + nth].clone())?,
                None => self.line(2, &format!("when {}", self.literal(network, network.whens[factor])))?,
            }
        }
        Ok(())
    }

    fn tests(&mut self, depth: usize, heading: &str, network: &Network, mut tests: Range<u32>) -> fmt::Result {
        if !tests.is_empty() {
            self.line(depth, heading)?;
        }
        while let Some(test) = tests.next() {
            match network.tests[test as usize].kind {
                TestKind::Atom(atom, wanted) => {
                    self.line(depth + 1, &self.literal(network, Literal { atom, negation: negation_unless(wanted) }))?
                }
                TestKind::Predicate(number, wanted) => {
                    let Predicate { code, link, .. } = network.predicates[number as usize];
                    let link = link.map(|link| self.column(false, network.text_columns[link.0 as usize].column));
                    let whom = link.map_or_else(String::new, |link| format!(" for {link}"));
                    self.code(depth + 1, &format!("{}run{whom}", if wanted { "" } else { "not " }), code)?
                }
                TestKind::Value => self.line(depth + 1, "watch the value")?,
                TestKind::NotAll(end) => {
                    self.tests(depth + 1, "not all of", network, std::mem::replace(&mut tests.start, end)..end)?
                }
            }
        }
        Ok(())
    }

    fn conjunction(&mut self, depth: usize, heading: &str, network: &Network, all: &Conjunction) -> fmt::Result {
        let mut lines = Vec::new();
        for clause in all.others(&network.clauses).iter().chain([&all.first]) {
            let literals = [0, 1].map(|which| clause.literal(which));
            match clause.negation {
                0 => lines.extend(
                    literals.iter().filter(|it| (it.atom, it.negation) != (0, 0)).map(|&it| self.literal(network, it)),
                ),
                _ => lines.push(
                    literals.map(|it| self.literal(network, Literal { negation: !it.negation, ..it })).join(" or "),
                ),
            }
        }
        if !lines.is_empty() {
            self.line(depth, heading)?;
        }
        lines.iter().try_for_each(|line| self.line(depth + 1, line))
    }

    fn literal(&self, network: &Network, Literal { atom, negation }: Literal) -> String {
        let (not, relation) = if negation == 0 { ("", ">=") } else { ("not ", "<") };
        match network.atoms[atom as usize] {
            Atom::Threshold { of_world, column, cutoff } => {
                format!("{} {relation} {}", self.column(of_world, column), f64::from_bits(cutoff))
            }
            Atom::Flag(flag) => format!("{not}flag {}", self.flag(flag)),
            Atom::Equals(column, text) => {
                format!("{} is {not}{:?}", self.column(false, column), self.program.model.world.text(text))
            }
            Atom::Among(set) => format!("{not}among {}", self.constant_set(set)),
            Atom::Always | Atom::Predicate(_) => format!("{not}always"),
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
        for (position, &Instruction { op, then }) in (0..).zip(&self.program.instructions[code.0 as usize..]) {
            let (text, body) = match op {
                Op::Constant(value) => (format!("constant {value}"), None),
                Op::Load(column) => (format!("load {}", self.column(false, column)), None),
                Op::LoadWorld(column) => (format!("load {}", self.column(true, column)), None),
                Op::LoadLocal(slot) => (format!("load local{slot}"), None),
                Op::StoreLocal(slot) => (format!("store local{slot}"), None),
                Op::Check(check) => self.check(check),
                Op::Unary(operator) => (word(operator), None),
                Op::Binary(operator) => (format!("{} popped", word(operator)), None),
                Op::WithConstant(operator, value) => (format!("{} {value}", word(operator)), None),
                Op::WithColumn(operator, column) => {
                    (format!("{} {}", word(operator), self.column(false, column)), None)
                }
                Op::WithLocal(operator, slot) => (format!("{} local{slot}", word(operator)), None),
                Op::WithWorld(operator, column) => (format!("{} {}", word(operator), self.column(true, column)), None),
                Op::In(column) => (format!("in {}", self.column(false, column)), None),
                Op::Rank(slot) => ("rank".into(), Some(self.program.rankings[slot as usize].direct)),
                Op::Count(_, scan) | Op::Total(_, scan) => {
                    let Scan { kernel, uniforms } = &self.program.scans[scan as usize];
                    self.uniforms(depth + 1, uniforms)?;
                    (format!("add up {}", self.kernel(kernel)), None)
                }
                Op::LoadNamed(_, column) => (format!("load named {}", self.column(false, column)), None),
                Op::Uniform(_, body) => ("memo until any write".into(), Some(body)),
                Op::Memo(index) => ("memo until a read changes".into(), Some(self.program.memos[index as usize].body)),
                Op::Guard(index) => ("true unless a memo".into(), Some(self.program.memos[index as usize].body)),
                Op::Push | Op::Has | Op::Size | Op::ThisId | Op::Length | Op::Item => (word(op), None),
                Op::Repeat(fold, slot) => (format!("{} for each local{slot}", word(fold.how)), Some(fold.body)),
                Op::Random(_) => ("random".into(), None),
                Op::Normal(_) => ("normal".into(), None),
                Op::This(body) => ("this".into(), Some(body)),
                Op::From(body) => ("from".into(), Some(body)),
                Op::Named(_, body) => ("named".into(), Some(body)),
                Op::Over(fold, selection) => {
                    self.selection(depth + 1, selection)?;
                    (format!("{} of them", word(fold.how)), Some(fold.body))
                }
                Op::Element(it) => (format!("element of {}", self.column(it.of_world, it.first)), None),
                Op::Aggregate(fold, _) => (word(fold.how), Some(fold.body)),
            };
            self.headed(depth + 1, &(text + &describe_jumps(then)), body)?;
            furthest =
                then.iter().filter(|&&to| to < Jump::NO).fold(furthest, |furthest, to| furthest.max(position + to.0));
            if furthest == position {
                break;
            }
        }
        Ok(())
    }

    fn selection(&mut self, depth: usize, index: u32) -> fmt::Result {
        let Selection { domain, invariants, supersets } = &self.program.selections[index as usize];
        for (heading, &domain) in [("among", domain)].into_iter().chain(supersets.iter().map(|it| ("and among", it))) {
            let (set, code) = match domain {
                Domain::Constant(set) => (self.constant_set(set), None),
                Domain::Own(column) => (self.column(false, column), None),
                Domain::World(column) => (self.column(true, column), None),
                Domain::Named(_, id, column) => (format!("{} of", self.column(false, column)), Some(id)),
                Domain::Computed(set) => ("the set".into(), Some(set)),
                Domain::Single(id) => ("only".into(), Some(id)),
            };
            self.headed(depth, &format!("{heading} {set}"), code)?;
        }
        invariants.iter().try_for_each(|&(slot, code)| self.code(depth, &format!("with local{slot}"), code))
    }

    fn constant_set(&self, index: u32) -> String {
        const SHOWN: usize = 5;
        let members = &self.program.constant_sets[index as usize].members;
        let names: Vec<&str> = members.iter().take(SHOWN).map(|&it| self.program.model.world.text(it)).collect();
        if members.len() > SHOWN { format!("{} entities", members.len()) } else { format!("{names:?}") }
    }

    fn check(&self, check: Check) -> (String, Option<Code>) {
        let (column, relation, comparand) = match check {
            Check::Flag(flag) => return (format!("flag {}", self.flag(flag)), None),
            Check::InRange { of_world, column, low, high, .. } => {
                return (format!("test {} in {low}..={high}", self.column(of_world, column)), None);
            }
            Check::Among(set) => return (format!("test among {}", self.constant_set(set)), None),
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
            Comparand::Local(slot) => (text(&format!(" local{slot}")), None),
            Comparand::Computed(code) => (text(""), Some(code)),
        }
    }

    fn headed(&mut self, depth: usize, text: &str, code: Option<Code>) -> fmt::Result {
        match code {
            Some(code) => self.code(depth, text, code),
            None => self.line(depth, text),
        }
    }

    fn steps(&mut self, depth: usize, heading: &str, steps: StepRange) -> fmt::Result {
        if steps.is_empty() {
            return Ok(());
        }
        self.line(depth, heading)?;
        let model = &self.program.model;
        let name = |variable: VariableId| model.world.variable(variable).full_name();
        let waiting = |text: String, wait: TimeSpan| match wait {
            TimeSpan::None => (text, None),
            TimeSpan::Fixed(amount, unit) => (format!("{text}, {amount} {}", unit.name()), None),
            TimeSpan::Computed(code, unit) => (format!("{text}, {}", unit.name()), Some(code)),
        };
        for &step in &self.program.steps[steps.start as usize..steps.end as usize] {
            let (text, code) = match step {
                Step::AddConstant(variable, amount) => (format!("increase {} by {amount}", name(variable)), None),
                Step::Assign(variable, code) | Step::AssignLink(variable, code) | Step::CopySet(variable, code) => {
                    (format!("assign {}", name(variable)), Some(code))
                }
                Step::AssignLocal(slot, code) => (format!("assign local{slot}"), Some(code)),
                Step::Argument(parameter, code) => (format!("pass {}", name(parameter)), Some(code)),
                Step::Create(kind, length) => {
                    (format!("next {length} within a new {}", model.world.kind(kind).noun), None)
                }
                Step::Include { set, member, included } => {
                    (format!("{} {}", if included { "add to" } else { "remove from" }, name(set)), Some(member))
                }
                Step::Splice { list, at, remove, insert } => {
                    self.code(depth + 1, "at", at).and_then(|()| self.code(depth + 1, "remove", remove))?;
                    (format!("splice {}", name(list)), insert)
                }
                Step::UpdateCountdowns(_) => ("update countdowns".into(), None),
                Step::Clear(set) => (format!("clear {}", name(set)), None),
                Step::SkipUnless(code, count) => (format!("skip {count} unless"), Some(code)),
                Step::Skip(count) => (format!("skip {count}"), None),
                Step::AddModifier(flag, None) => (format!("set {}", self.flag(flag)), None),
                Step::AddModifier(flag, Some(rolls)) => (format!("set {}, {rolls} months", self.flag(flag)), None),
                Step::AddModifierFor(flag, code, unit) => {
                    waiting(format!("set {}", self.flag(flag)), TimeSpan::Computed(code, unit))
                }
                Step::RemoveModifier(flag) => (format!("unset {}", self.flag(flag)), None),
                Step::Fire(event, wait) => waiting(format!("fire {}", model.event(event).id), wait),
                Step::TakeDecision(decision) => (format!("take {}", model.event(decision).id), None),
                Step::Each(entity_loop, length) => {
                    let EntityLoop { selection, condition, one_of, weight, .. } =
                        self.program.loops[entity_loop as usize];
                    self.selection(depth + 1, selection)?;
                    weight.map_or(Ok(()), |weight| self.code(depth + 1, "weight", weight))?;
                    let who = if one_of.is_some() { "one" } else { "each" };
                    (format!("next {length} for {who} where"), condition)
                }
                Step::AssignElement(variable, key, value) => {
                    self.code(depth + 1, "key", key)?;
                    (format!("assign element of {}", name(variable)), Some(value))
                }
                Step::SwapModifiers(_, other) => ("swap modifiers with".into(), Some(other)),
                Step::While(condition, length) => (format!("next {length} while"), Some(condition)),
                Step::Checkpoint(number) => (format!("checkpoint {number}"), None),
                Step::Call(StepRange { start, end }) | Step::CallAt(StepRange { start, end }, _) => {
                    (format!("call steps {start}..{end}"), None)
                }
                Step::Within { id, length, .. } => (format!("next {length} within"), Some(id)),
            };
            self.headed(depth + 1, &text, code)?;
        }
        Ok(())
    }

    fn uniforms(&mut self, depth: usize, codes: &[Code]) -> fmt::Result {
        codes.iter().enumerate().try_for_each(|(index, &code)| self.code(depth, &format!("uniform{index}"), code))
    }

    fn rule_op(&mut self, op: &RuleOp) -> fmt::Result {
        match op {
            &RuleOp::Copy { to, from } => {
                self.line(1, &format!("{} <- {}", self.column(false, to), self.column(false, from)))
            }
            RuleOp::Split { among, condition, to } => self
                .line(1, &format!("guard{to}, else guard{} <- {}{}", to + 1, self.kernel(condition), guarded(*among))),
            RuleOp::Assign(to, kernel) => self.assignment(to, &self.kernel(kernel)),
            RuleOp::Affine(updates) => updates.iter().try_for_each(|AffineUpdate { to, addends, constant, .. }| {
                let mut text = format!("add {constant}");
                for Addend { column, offset, scale } in addends.iter().flatten() {
                    let _ = write!(text, " + ({} + {offset}) * {scale}", self.column(false, *column));
                }
                self.assignment(to, &text)
            }),
        }
    }

    fn assignment(&mut self, to: &Destination, value: &str) -> fmt::Result {
        self.line(1, &format!("{} <- {value}{}", self.column(false, to.column), guarded(to.guard)))
    }

    fn kernel(&self, kernel: &Kernel) -> String {
        let operand = |operand: Operand| match operand {
            Operand::Column(column) => self.column(false, column),
            Operand::Register(line) => format!("r{line}"),
            Operand::Constant(value) => value.to_string(),
            Operand::Uniform(index) => format!("uniform{index}"),
        };
        let line = |line: &KernelOp| match *line {
            KernelOp::Copy(a) => operand(a),
            KernelOp::Unary(operator, a) => format!("{} {}", word(operator), operand(a)),
            KernelOp::Binary(operator, a, b) => format!("{} {}, {}", word(operator), operand(a), operand(b)),
            KernelOp::Flag(flag) => format!("flag {}", self.flag(flag)),
            KernelOp::Select(of, a, b) => format!("select r{of}, {}, {}", operand(a), operand(b)),
            KernelOp::Number(of) => format!("number r{of}"),
            KernelOp::Not(of) => format!("not r{of}"),
            KernelOp::And(a, b) => format!("and r{a}, r{b}"),
            KernelOp::Or(a, b) => format!("or r{a}, r{b}"),
            KernelOp::Random(_) => "random".into(),
            KernelOp::Normal(_) => "normal".into(),
        };
        kernel.0.iter().map(line).collect::<Vec<String>>().join("; ")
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
            Meaning::Id | Meaning::Year | Meaning::Month | Meaning::Day => word(meaning),
            Meaning::Series(series) => model.series[series.index()].name.clone(),
            Meaning::Variable(variable) => model.world.variable(variable).full_name(),
            Meaning::Modifier(modifier) => format!("{:?}", model.world.modifiers.name(modifier.index())),
            Meaning::History(history, event) => format!("{} of {}", word(history), model.event(event).id),
            Meaning::Exhausted(event) => format!("limit of {}", model.event(event).id),
            Meaning::TotalFirings(event) => format!("total of {}", model.event(event).id),
            Meaning::Element(variable, key) => {
                format!("{}[{}]", model.world.variable(variable).full_name(), model.world.text(key))
            }
            Meaning::Existed => "existed".into(),
        }
    }
}

/// Describes an instruction's jumps, other than falling through or returning its value.
fn describe_jumps([no, yes]: [Jump; 2]) -> String {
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
