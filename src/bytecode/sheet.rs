//! The machine that works out one expression for a run of entities at once, as a spreadsheet fills a column.

use fearless_simd::{Level, Simd, dispatch, f64x8, mask64x8, prelude::*};

use super::dice::{Dice, Purpose};
use super::layout::{Column, Flag, Home, LANES};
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

/// The run of entities that a page is for.
#[derive(Clone, Copy)]
pub struct Inputs {
    /// The rows in a block.
    pub stride: usize,
    /// The entity in the first lane of the first block.
    pub first: u32,
    /// One past the last entity. Lanes from here on are padding.
    pub end: u32,
    /// The month's part in the address of a draw.
    pub occurrence: u32,
}

impl Inputs {
    /// `homes` is not empty, and starts at the start of a block.
    #[inline(always)]
    pub fn of(homes: &[Home], stride: usize, occurrence: u32) -> Self {
        Self { stride, first: homes[0].entity.0, end: homes[0].entity.0 + homes.len() as u32, occurrence }
    }

    #[inline(always)]
    pub fn blocks(&self) -> usize {
        ((self.end - self.first) as usize).div_ceil(LANES)
    }
}

/// What a sheet reads of one campaign.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// From the first block of the run on.
    pub rows: &'a [Lanes],
    pub uniforms: &'a [f64],
    pub flags: &'a Flags,
    /// By entity. Only rules draw.
    pub dice: &'a [Dice],
}

/// The memory that sheets reuse.
#[derive(Debug)]
pub struct Desk {
    level: Level,
    /// Two for operands that have to be gathered, and then one for each line.
    pages: Vec<[Lanes; PAGE]>,
}

impl Default for Desk {
    fn default() -> Self {
        Self { level: Level::new(), pages: Vec::new() }
    }
}

impl Desk {
    /// A sheet's values, by source and by block. That must come to a page at most.
    #[inline(never)]
    pub fn fill(&mut self, sheet: &Sheet, inputs: &Inputs, sources: &[Source]) -> &[Lanes] {
        let (span, count) = (inputs.blocks(), sheet.0.len());
        if self.pages.len() < count + 2 {
            self.pages.resize(count + 2, [Lanes::default(); PAGE]);
        }
        let [left, right, lines @ ..] = self.pages.as_mut_slice() else { return &[] };
        dispatch!(self.level, simd => {
            for (place, line) in sheet.0.iter().enumerate() {
                let (earlier, later) = lines.split_at_mut(place);
                Page { simd, inputs, span, sources, earlier }.work(line, [left, right], &mut later[0][..span * sources.len()]);
            }
        });
        &lines[count - 1][..span * sources.len()]
    }
}

type Spares<'s> = [&'s mut [Lanes; PAGE]; 2];

struct Page<'a, S> {
    simd: S,
    inputs: &'a Inputs,
    /// The blocks of one source.
    span: usize,
    sources: &'a [Source<'a>],
    earlier: &'a [[Lanes; PAGE]],
}

impl<S: Simd> Page<'_, S> {
    #[inline(always)]
    fn work(&self, line: &Line, spares: Spares, results: &mut [Lanes]) {
        // Each named operator gets a loop of its own, which the compiler turns into vector instructions.
        macro_rules! specialised {
            ($operator:expr, $kind:ident: $($name:ident)*, $a:expr, $b:expr, |$op:ident, $x:ident, $y:pat_param| $body:expr) => {
                match $operator {
                    $($kind::$name => self.zip(results, spares, $a, $b, |$x, $y| { let $op = $kind::$name; $body }),)*
                }
            };
        }
        match *line {
            Line::Copy(a) => self.zip(results, spares, a, a, |x, _| x),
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
                self.by_block(
                    results,
                    #[inline(always)]
                    |source, block| {
                        let bits = source.flags.of_block(Symbol(self.inputs.first + (block * LANES) as u32), flag);
                        Lanes(mask64x8::from_bitmask(self.simd, bits.into()).select(yes, no).to_array())
                    },
                );
            }
            Line::Random(site) => self.draw(results, |dice| dice.at(site).uniform()),
            Line::Normal(site) => self.draw(results, |dice| dice.at(site).normal()),
        }
    }

    /// An operand's values, and the distance from one block's to the next.
    #[inline(always)]
    fn read<'r>(&'r self, operand: Operand, spare: &'r mut [Lanes; PAGE]) -> (&'r [Lanes], usize) {
        let (stride, gathered) = (self.inputs.stride, &mut spare[..self.span * self.sources.len()]);
        match (operand, self.sources) {
            (Operand::Line(line), _) => return (&self.earlier[line as usize], 1),
            (Operand::Column(column), [only]) => return (&only.rows[column.index()..], stride),
            (Operand::Constant(value), _) => return splat(value, gathered),
            (Operand::Uniform(place), [only]) => return splat(only.uniforms[place as usize], gathered),
            (Operand::Column(column), _) => {
                self.by_block(gathered, |it, block| it.rows[block * stride + column.index()])
            }
            (Operand::Uniform(place), _) => {
                self.by_block(gathered, |it, _| Lanes([it.uniforms[place as usize]; LANES]))
            }
        }
        (gathered, 1)
    }

    #[inline(always)]
    fn zip(
        &self,
        results: &mut [Lanes],
        [left, right]: Spares,
        a: Operand,
        b: Operand,
        apply: impl Fn(f64, f64) -> f64,
    ) {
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
    fn by_block(&self, results: &mut [Lanes], value: impl Fn(&Source, usize) -> Lanes) {
        let mut results = results.iter_mut();
        for source in self.sources {
            (0..self.span).zip(&mut results).for_each(|(block, result)| *result = value(source, block));
        }
    }

    #[inline(always)]
    fn draw(&self, results: &mut [Lanes], value: impl Fn(Dice) -> f64) {
        let Inputs { first, end, occurrence, .. } = *self.inputs;
        self.by_block(
            results,
            #[inline(always)]
            |source, block| {
                let (mut values, dice) = (Lanes::default(), &source.dice[first as usize + block * LANES..end as usize]);
                values
                    .0
                    .iter_mut()
                    .zip(dice)
                    .for_each(|(it, dice)| *it = value(dice.occurrence(Purpose::Rules, occurrence)));
                values
            },
        );
    }
}

/// Stands for the same value in every block.
#[inline(always)]
fn splat(value: f64, spare: &mut [Lanes]) -> (&[Lanes], usize) {
    spare[0].0 = [value; LANES];
    (spare, 0)
}
