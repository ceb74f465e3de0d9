//! The machine that works out one expression for a run of entities at once, as a spreadsheet fills a column.

use fearless_simd::{Level, Simd, dispatch, f64x8, mask64x8, prelude::*};

use super::dice::{Dice, Purpose};
use super::layout::{Column, Flag, LANES};
use super::op::Code;
use super::store::{Flags, Lanes};
use crate::model::{Binary, Site, Symbol, Unary};

/// The most blocks that are worked on at a time, so that the results stay in the nearest cache.
pub const PAGE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Column(Column),
    /// The result of an earlier line.
    Line(u32),
    Constant(f64),
    /// A value that is the same in every lane, by its place in a list of such.
    Uniform(u32),
}

#[derive(Clone, Copy, Debug)]
pub enum Line {
    Copy(Operand),
    Unary(Unary, Operand),
    Binary(Binary, Operand, Operand),
    Flag(Flag),
    Random(Site),
    Normal(Site),
}

/// An expression. Its value is the result of its last line.
#[derive(Clone, Debug)]
pub struct Sheet(pub Vec<Line>);

/// A sheet, with the code of its uniform values.
#[derive(Debug)]
pub struct Survey {
    pub sheet: Sheet,
    pub uniforms: Vec<Code>,
}

/// What a sheet reads besides the blocks.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// The rows in a block.
    pub stride: usize,
    /// The entity in the first lane of the first block.
    pub first: u32,
    /// One past the kind's last entity. Lanes from here on are padding.
    pub end: u32,
    pub uniforms: &'a [f64],
    pub flags: &'a Flags,
    /// By entity. Only rules draw.
    pub dice: &'a [Dice],
    /// The month's part in the address of a draw.
    pub occurrence: u32,
}

/// The memory that sheets reuse.
#[derive(Debug)]
pub struct Desk {
    level: Level,
    lines: Vec<[Lanes; PAGE]>,
}

impl Default for Desk {
    fn default() -> Self {
        Self { level: Level::new(), lines: Vec::new() }
    }
}

impl Desk {
    /// A sheet's values, by block. `rows` holds a page of blocks at most.
    #[inline(never)]
    pub fn fill(&mut self, sheet: &Sheet, inputs: &Inputs, rows: &[Lanes]) -> &[Lanes] {
        let (blocks, count) = (rows.len() / inputs.stride, sheet.0.len());
        if self.lines.len() < count {
            self.lines.resize(count, [Lanes::default(); PAGE]);
        }
        dispatch!(self.level, simd => {
            for (place, line) in sheet.0.iter().enumerate() {
                let (earlier, later) = self.lines.split_at_mut(place);
                Page { simd, inputs, rows, earlier }.work(line, &mut later[0][..blocks]);
            }
        });
        &self.lines[count - 1][..blocks]
    }
}

struct Page<'a, S> {
    simd: S,
    inputs: &'a Inputs<'a>,
    rows: &'a [Lanes],
    earlier: &'a [[Lanes; PAGE]],
}

impl<S: Simd> Page<'_, S> {
    #[inline(always)]
    fn work(&self, line: &Line, results: &mut [Lanes]) {
        // Each named operator gets a loop of its own, which the compiler turns into vector instructions.
        macro_rules! specialised {
            ($operator:expr, $kind:ident: $($name:ident)*, $a:expr, $b:expr, |$op:ident, $x:ident, $y:pat_param| $body:expr) => {
                match $operator {
                    $($kind::$name => self.zip(results, $a, $b, |$x, $y| { let $op = $kind::$name; $body }),)*
                }
            };
        }
        let Inputs { flags, dice, occurrence, first, .. } = *self.inputs;
        let dice = |entity: Symbol| dice[entity.index()].occurrence(Purpose::Rules, occurrence);
        match *line {
            Line::Copy(a) => self.zip(results, a, a, |x, _| x),
            Line::Unary(operator, a) => {
                specialised!(operator, Unary: Not Negate Abs Floor, a, a, |op, x, _| op.apply(x))
            }
            Line::Binary(operator, a, b) => specialised!(
                operator,
                Binary: Add Subtract Multiply Divide Remainder Min Max Equal NotEqual Less LessOrEqual Greater GreaterOrEqual,
                a, b, |op, x, y| op.apply(x, y)
            ),
            Line::Flag(flag) => {
                let [no, yes] = [0.0, 1.0].map(|truth| f64x8::splat(self.simd, truth));
                for (block, result) in results.iter_mut().enumerate() {
                    let bits = flags.of_block(Symbol(first + (block * LANES) as u32), flag);
                    mask64x8::from_bitmask(self.simd, bits.into()).select(yes, no).store_array(&mut result.0);
                }
            }
            Line::Random(site) => self.each(results, |entity| dice(entity).at(site).uniform()),
            Line::Normal(site) => self.each(results, |entity| dice(entity).at(site).normal()),
        }
    }

    /// An operand's values, and the distance from one block's to the next.
    #[inline(always)]
    fn read<'r>(&'r self, operand: Operand, spare: &'r mut [Lanes; 1]) -> (&'r [Lanes], usize) {
        spare[0].0 = match operand {
            Operand::Column(column) => return (&self.rows[column.index()..], self.inputs.stride),
            Operand::Line(line) => return (&self.earlier[line as usize], 1),
            Operand::Constant(value) => [value; LANES],
            Operand::Uniform(place) => [self.inputs.uniforms[place as usize]; LANES],
        };
        (spare, 0)
    }

    #[inline(always)]
    fn zip(&self, results: &mut [Lanes], a: Operand, b: Operand, apply: impl Fn(f64, f64) -> f64) {
        let [left, right] = &mut [[Lanes::default()]; 2];
        let ((a, a_step), (b, b_step)) = (self.read(a, left), self.read(b, right));
        // The commonest case keeps its constant in a register.
        if b_step == 0 {
            let constant = f64x8::load_array_ref(self.simd, &b[0].0);
            for (block, result) in results.iter_mut().enumerate() {
                self.combine(&a[block * a_step], constant, &apply).store_array(&mut result.0);
            }
        } else {
            for (block, result) in results.iter_mut().enumerate() {
                let b = f64x8::load_array_ref(self.simd, &b[block * b_step].0);
                self.combine(&a[block * a_step], b, &apply).store_array(&mut result.0);
            }
        }
    }

    #[inline(always)]
    fn combine(&self, a: &Lanes, b: f64x8<S>, apply: &impl Fn(f64, f64) -> f64) -> f64x8<S> {
        let a = f64x8::load_array_ref(self.simd, &a.0);
        f64x8::from_fn(
            self.simd,
            #[inline(always)]
            |lane| apply(a[lane], b[lane]),
        )
    }

    #[inline(always)]
    fn each(&self, results: &mut [Lanes], value: impl Fn(Symbol) -> f64) {
        for (block, first) in results.iter_mut().zip((self.inputs.first..).step_by(LANES)) {
            *block = Lanes::default();
            block.0.iter_mut().zip(first..self.inputs.end).for_each(|(result, entity)| *result = value(Symbol(entity)));
        }
    }
}
