//! The machine that works out one expression for a run of entities at once, as a spreadsheet fills a column.

use fearless_simd::{Level, Simd, dispatch, f64x8, mask64x8, prelude::*, u8x32};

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
    /// The values of an earlier line.
    Line(u32),
    Constant(f64),
    /// A value that is the same in every lane, by its place in a list of such.
    Uniform(u32),
}

/// By block: a bit for each lane.
pub type Truths = [u8; PAGE];

/// A line gives either values or truths. One that takes truths names the earlier lines that gave them.
#[derive(Clone, Copy, Debug)]
pub enum Line {
    Copy(Operand),
    Unary(Unary, Operand),
    /// A comparison gives truths.
    Binary(Binary, Operand, Operand),
    Random(Site),
    Normal(Site),
    /// 1 where it holds, and 0 elsewhere.
    Number(u32),
    Flag(Flag),
    Not(u32),
    And(u32, u32),
    Or(u32, u32),
}

/// An expression or a condition. Its result is that of its last line.
#[derive(Clone, Debug)]
pub struct Sheet(pub Vec<Line>);

/// The result of a line, by source and by block. Only the part that the line gives means anything.
pub struct Entry<'d> {
    pub values: &'d [Lanes],
    /// Past the last block, these are all false.
    pub truths: &'d Truths,
}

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
    /// By line.
    truths: Vec<Truths>,
}

impl Default for Desk {
    fn default() -> Self {
        Self { level: Level::new(), pages: Vec::new(), truths: Vec::new() }
    }
}

impl Desk {
    /// The blocks of all the sources must come to a page at most.
    #[inline(never)]
    pub fn fill(&mut self, sheet: &Sheet, inputs: &Inputs, sources: &[Source]) -> Entry<'_> {
        let (span, count) = (inputs.blocks(), sheet.0.len());
        if self.truths.len() < count {
            self.pages.resize(count + 2, [Lanes::default(); PAGE]);
            self.truths.resize(count, Truths::default());
        }
        let ([left, right], pages) = self.pages.split_first_chunk_mut().expect("no sheet is empty");
        let (blocks, truths) = (span * sources.len(), self.truths.as_mut_slice());
        dispatch!(self.level, simd => {
            for (place, line) in sheet.0.iter().enumerate() {
                let (earlier, later) = pages.split_at_mut(place);
                let work = Work { simd, inputs, span, sources, earlier };
                work.line(line, [left, right], &mut later[0][..blocks], &mut truths[..=place]);
            }
            let (none, last) = (u8x32::splat(simd, 0), &mut truths[count - 1]);
            let is_used = u8x32::from_fn(simd, |block| block as u8).simd_lt(blocks as u8);
            is_used.select(u8x32::load_array_ref(simd, last), none).store_array(last);
        });
        Entry { values: &pages[count - 1][..blocks], truths: &truths[count - 1] }
    }
}

type Spares<'s> = [&'s mut [Lanes; PAGE]; 2];

struct Work<'a, S> {
    simd: S,
    inputs: &'a Inputs,
    /// The blocks of one source.
    span: usize,
    sources: &'a [Source<'a>],
    earlier: &'a [[Lanes; PAGE]],
}

impl<S: Simd> Work<'_, S> {
    /// Fills in `values`, or the last of the `truths`.
    #[inline(always)]
    fn line(&self, line: &Line, spares: Spares, values: &mut [Lanes], truths: &mut [Truths]) {
        let (simd, [earlier @ .., truths]) = (self.simd, truths) else { return };
        // Each operator gets a loop of its own, which the compiler turns into vector instructions.
        macro_rules! each_lane {
            ($a:expr, $b:expr, |$x:ident, $y:pat_param| $value:expr) => {
                self.zip(
                    values,
                    spares,
                    [$a, $b],
                    #[inline(always)]
                    |a, b| {
                        let lanes = f64x8::from_fn(
                            simd,
                            #[inline(always)]
                            |lane| {
                                let ($x, $y) = (a[lane], b[lane]);
                                $value
                            },
                        );
                        Lanes(lanes.to_array())
                    },
                )
            };
        }
        macro_rules! binary {
            ($operator:expr, $a:expr, $b:expr; $($name:ident)*; $($comparison:ident $method:ident)*) => {
                match $operator {
                    $(Binary::$name => each_lane!($a, $b, |x, y| Binary::$name.apply(x, y)),)*
                    $(Binary::$comparison => {
                        let truths = &mut truths[..values.len()];
                        self.zip(truths, spares, [$a, $b], #[inline(always)] |a, b| a.$method(b).to_bitmask() as u8)
                    })*
                }
            };
        }
        let bits = |line: u32| u8x32::load_array_ref(simd, &earlier[line as usize]);
        match *line {
            Line::Copy(a) => each_lane!(a, a, |x, _| x),
            Line::Unary(Unary::Not, _) => unreachable!("that is a line of truths"),
            Line::Unary(Unary::Negate, a) => each_lane!(a, a, |x, _| Unary::Negate.apply(x)),
            Line::Unary(Unary::Abs, a) => each_lane!(a, a, |x, _| Unary::Abs.apply(x)),
            Line::Unary(Unary::Floor, a) => each_lane!(a, a, |x, _| Unary::Floor.apply(x)),
            Line::Binary(operator, a, b) => binary!(
                operator, a, b; Add Subtract Multiply Divide Remainder Min Max;
                Equal simd_eq NotEqual simd_ne Less simd_lt LessOrEqual simd_le Greater simd_gt GreaterOrEqual simd_ge
            ),
            Line::Random(site) => self.draw(values, |dice| dice.at(site).uniform()),
            Line::Normal(site) => self.draw(values, |dice| dice.at(site).normal()),
            Line::Number(of) => {
                let [no, yes] = [0.0, 1.0].map(|truth| f64x8::splat(simd, truth));
                for (value, &bits) in values.iter_mut().zip(&earlier[of as usize]) {
                    mask64x8::from_bitmask(simd, bits.into()).select(yes, no).store_array(&mut value.0);
                }
            }
            Line::Flag(flag) => {
                let first = |block: usize| Symbol(self.inputs.first + (block * LANES) as u32);
                self.by_block(truths, |source, block| source.flags.of_block(first(block), flag));
            }
            Line::Not(of) => (!bits(of)).store_array(truths),
            Line::And(a, b) => (bits(a) & bits(b)).store_array(truths),
            Line::Or(a, b) => (bits(a) | bits(b)).store_array(truths),
        }
    }

    /// An operand's values, and the distance from one block's to the next.
    #[inline(always)]
    fn read<'r>(&'r self, operand: Operand, spare: &'r mut [Lanes; PAGE]) -> (&'r [Lanes], usize) {
        let stride = self.inputs.stride;
        match (operand, self.sources) {
            (Operand::Line(line), _) => return (&self.earlier[line as usize], 1),
            (Operand::Column(column), [only]) => return (&only.rows[column.index()..], stride),
            (Operand::Constant(value), _) => return splat(value, spare),
            (Operand::Uniform(place), [only]) => return splat(only.uniforms[place as usize], spare),
            (Operand::Column(column), _) => self.by_block(spare, |it, block| it.rows[block * stride + column.index()]),
            (Operand::Uniform(place), _) => self.by_block(spare, |it, _| Lanes([it.uniforms[place as usize]; LANES])),
        }
        (spare, 1)
    }

    #[inline(always)]
    fn zip<T>(
        &self,
        results: &mut [T],
        [left, right]: Spares,
        [a, b]: [Operand; 2],
        apply: impl Fn(f64x8<S>, f64x8<S>) -> T,
    ) {
        let ((a, a_step), (b, b_step)) = (self.read(a, left), self.read(b, right));
        // The commonest case keeps its constant in a register.
        if b_step == 0 {
            let constant = b[0].vector(self.simd);
            for (block, result) in results.iter_mut().enumerate() {
                *result = apply(a[block * a_step].vector(self.simd), constant);
            }
        } else {
            for (block, result) in results.iter_mut().enumerate() {
                *result = apply(a[block * a_step].vector(self.simd), b[block * b_step].vector(self.simd));
            }
        }
    }

    #[inline(always)]
    fn by_block<T>(&self, mut results: &mut [T], result: impl Fn(&Source, usize) -> T) {
        for source in self.sources {
            let results = results.split_off_mut(..self.span).unwrap_or_default();
            results.iter_mut().enumerate().for_each(|(block, place)| *place = result(source, block));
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
