//! Factions and subjects.

use super::land::one_of;
use super::{RoutineBuilder, procedure};
use crate::hoi4::fields::Field::*;
use crate::hoi4::fields::NATION;
use crate::paradox::shorthand::*;

impl RoutineBuilder<'_, '_> {
    pub(super) fn diplomacy(&mut self) {
        let [leader, heir] = self.locals();
        // Nobody inherits a faction from its overlord.
        let hand_over = [
            set(heir, one_of(FactionMembers, Overlord.equals(NOBODY))),
            each(NATION, FactionMembers, true, [set(FactionLeader, heir)]),
        ];
        let leave = [
            set(leader, FactionLeader),
            set(FactionLeader, NOBODY),
            when(ID.equals(leader), hand_over),
            self.raise("on_leave_faction", leader, NOBODY),
        ];
        self.done.leave_faction = procedure([], [when(FactionLeader.names_someone(), leave)]);

        let [member, leader] = self.locals();
        let join = || steps([self.done.leave_faction.call([]), set(FactionLeader, leader)]);
        let enlist = [
            within(NATION, member, [join(), each(NATION, Subjects, FactionLeader.differs(leader), [join()])]),
            within(NATION, leader, [self.raise("on_offer_join_faction", member, NOBODY)]),
        ];
        let is_new = leader.names_someone().and(FactionLeader.of(member).differs(leader));
        let found = [self.done.leave_faction.call([]), set(leader, ID), set(FactionLeader, ID)];
        let bring_subjects = each(NATION, Subjects, true, [join()]);
        self.done.enlist = procedure([member], [set(leader, FactionLeader), when(is_new, enlist)]);
        let formed = self.raise("on_faction_formed", ID, NOBODY);
        self.done.create_faction =
            procedure([], [when(FactionLeader.differs(ID), [steps(found), bring_subjects, formed])]);

        let heir = self.local();
        let follow = each(NATION, FactionMembers.of(FactionLeader), true, [set(FactionLeader, heir)]);
        self.done.lead_faction = procedure([], [set(heir, ID), follow]);

        let [subject, level, master] = self.locals();
        let freed = self.raise("on_subject_free", master, NOBODY);
        let free = when(Overlord.names_someone(), [set(master, Overlord), set(Overlord, NOBODY), freed]);
        let bind = [
            when(Overlord.equals(subject), [set(Overlord, NOBODY), set(Autonomy, NOBODY)]),
            when(Enemies.has(subject), [self.done.white_peace.call([subject.expr()])]),
            include(Subjects, subject),
            self.done.enlist.call([subject.expr()]),
        ];
        let change =
            when_else(level.names_someone(), [when(ID.differs(subject), bind)], [within(NATION, subject, [free])]);
        let record = within(NATION, subject, [set(Autonomy, either(Overlord.names_someone(), level, NOBODY))]);
        self.done.subject = procedure([subject, level], [when(subject.names_someone(), [change, record])]);
    }
}
