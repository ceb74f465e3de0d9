//! The games' shorthand for the model, with this game's fields and provinces.

use super::fields::{Field, PROVINCE};
use crate::model::Expr;
pub use crate::paradox::shorthand::*;

impl IntoExpr for Field {
    fn expr(self) -> Expr {
        self.id().expr()
    }
}

pub trait InProvince: IntoExpr {
    fn in_province(self, province: impl IntoExpr) -> Expr {
        self.at(PROVINCE, province)
    }
}

impl<T: IntoExpr> InProvince for T {}
