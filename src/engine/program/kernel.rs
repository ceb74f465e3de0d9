//! Vector instructions. A *kernel* evaluates one expression for many entities at once, one in each *lane*; monthly
//! rules are built from kernels. A *uniform* is a value that is the same in every lane, and so is computed once.

use super::{Code, Column, Flag};
use crate::model::{Binary, Site, Unary};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Column(Column),
    /// The result of an earlier instruction, by its index.
    Register(u32),
    Constant(f64),
    /// By its index in the list of uniforms that goes with the kernel.
    Uniform(u32),
}

/// An instruction gives either values or truths. A `u32` operand is the index of an earlier one that gave truths.
#[derive(Clone, Copy, Debug)]
pub enum KernelOp {
    Copy(Operand),
    Unary(Unary, Operand),
    /// A comparison gives truths.
    Binary(Binary, Operand, Operand),
    /// The first operand where some truths hold, and the second elsewhere.
    Select(u32, Operand, Operand),
    Random(Site),
    Normal(Site),
    /// 1 where it holds, and 0 elsewhere.
    Number(u32),
    Flag(Flag),
    Not(u32),
    And(u32, u32),
    Or(u32, u32),
}

/// An expression or a condition. Its result is that of its last instruction.
#[derive(Clone, Debug)]
pub struct Kernel(pub Vec<KernelOp>);

/// A kernel that runs over all the entities of a kind, with the code of its uniforms.
#[derive(Debug)]
pub struct Scan {
    pub kernel: Kernel,
    pub uniforms: Vec<Code>,
}

/// `(column + offset) * scale`
#[derive(Clone, Copy, Debug)]
pub struct Addend {
    pub column: Column,
    pub offset: f64,
    pub scale: f64,
}

/// The number of a mask of lanes, which an `if` in a rule computes for its branches.
pub type Guard = usize;

/// The variable that a vector rule assigns.
#[derive(Clone, Copy, Debug)]
pub struct Destination {
    pub column: Column,
    pub min: f64,
    pub max: f64,
    /// Only the lanes of this guard are assigned.
    pub guard: Option<Guard>,
    pub span: Span,
}

/// An instruction of the monthly rules. It runs for every entity of a kind.
#[derive(Clone, Debug)]
pub enum RuleOp {
    /// Copies a column to a temporary one.
    Copy {
        to: Column,
        from: Column,
    },
    /// Of the lanes of a guard, or of all, puts those where a condition holds in guard `to`, and the rest in the next.
    Split {
        among: Option<Guard>,
        condition: Kernel,
        to: Guard,
    },
    Assign(Destination, Kernel),
    Affine(Vec<AffineUpdate>),
}

/// Adds up to two addends and a constant to a variable. Growth, decay and the pull towards a resting value all take
/// this shape, so most rules are one of these.
#[derive(Clone, Copy, Debug)]
pub struct AffineUpdate {
    pub to: Destination,
    pub addends: [Option<Addend>; 2],
    pub constant: f64,
    /// It has no guard, and all that it reads is bounded, so the result need not be checked for being finite.
    pub is_unchecked: bool,
}
