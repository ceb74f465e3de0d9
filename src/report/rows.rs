//! A row for each campaign.

use std::io::{self, Write};

use super::csv::{BLANK, Cell, Sheet};
use crate::study::{NamedValue, Rows};

impl Rows {
    /// One table: `campaign`, and a column for each goal. A condition is 1 or 0. A cell is blank where the goal's `given`
    /// failed, or its number is not finite.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut sheet = Sheet::new(out, &["campaign"].into_iter().chain(self.names()).collect::<Vec<_>>())?;
        for (campaign, answers) in self.iter() {
            let cells = answers.map(|answer| match answer {
                Some(NamedValue::Number(number)) => Cell::Number(number),
                Some(NamedValue::Boolean(truth)) => Cell::Number(truth.into()),
                Some(NamedValue::Text(text)) => Cell::Text(text),
                _ => BLANK,
            });
            sheet.row([Cell::Number(campaign as f64)].into_iter().chain(cells))?;
        }
        sheet.finish()
    }
}
