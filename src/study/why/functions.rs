//! The parts of a function are probed one by one, so each has to stand without the locals around it.

use crate::model::{Expr, ExprKind, Target, VariableId};
use crate::source::Span;

/// In nodes. A local that reads the one before it twice would otherwise double the size each time.
const LARGEST_VALUE: usize = 64;

/// `body` with the value in place of the local, if that means the same. `is_at_this` says that the entity in scope is
/// the one that has the event, which is the only one that another scope can turn back to.
pub fn without_local(local: VariableId, value: &Expr, body: &Expr, is_at_this: bool) -> Option<Expr> {
    let (mut size, mut is_possible) = (0, true);
    value.walk(&mut |part| {
        size += 1;
        is_possible &= size <= LARGEST_VALUE && !matches!(part.kind, ExprKind::Random(_) | ExprKind::Normal(_));
    });
    body.walk(&mut |part| is_possible &= !matches!(part.kind, ExprKind::Let(again, ..) if again == local));
    let mut body = is_possible.then(|| body.clone())?;
    body.for_each_use(local, false, &mut |read, is_elsewhere| {
        is_possible &= is_at_this || !is_elsewhere;
        read.kind = match is_elsewhere {
            true => ExprKind::Within(Target::This, Box::new(Expr { span: Span::default(), ..value.clone() })),
            false => value.kind.clone(),
        };
    });
    is_possible.then_some(body)
}
