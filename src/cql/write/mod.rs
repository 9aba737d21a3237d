//! INSERT, UPDATE, DELETE and batches: from statements to mutations.

mod batch;
mod conditional;
mod modification;
mod operation;

use super::expr::Context;
use super::syntax::Modify;
use super::{Env, Plan};
use crate::model::{Mutation, ReadCommand, ReadResponse, Result, Timestamp, WriteType};
pub use modification::Modification;

pub use batch::plan_batch;
pub use conditional::Conditional;

/// Writes without conditions.
#[derive(Clone, Debug)]
pub struct Write {
    pub kind: WriteType,
    modifications: Vec<Modification>,
    /// For the statements that name none.
    timestamp: Timestamp,
    context: Context,
}

pub fn plan_single(modify: &Modify, env: &mut Env) -> Result<Plan> {
    let mut context = Context::of(env);
    let modifications = vec![Modification::new(modify, env, &mut context)?];
    let only = &modifications[0];
    if only.guard.is_some() {
        return Conditional::plan(modifications, false, context);
    }
    let kind = match only.keys.len() {
        _ if only.table.is_counter() => WriteType::Counter,
        0 | 1 => WriteType::Simple,
        _ => WriteType::UnloggedBatch,
    };
    Ok(Plan::Write(Write { kind, modifications, timestamp: env.timestamp, context }))
}

impl Write {
    /// What must be read first: the lists that are changed by index or by value.
    pub fn reads(&self) -> Vec<ReadCommand> {
        let readers = self.modifications.iter().filter(|modification| modification.reads_first());
        readers.flat_map(|reader| reader.keys.iter().map(|key| reader.read(key, self.context.wall.second()))).collect()
    }

    /// One mutation for each partition of each table, given the answers to [`Write::reads`].
    pub fn mutations(mut self, responses: &[ReadResponse]) -> Result<Vec<Mutation>> {
        let mut responses = responses.iter();
        let mut mutations = Vec::with_capacity(1);
        for modification in &self.modifications {
            for key in &modification.keys {
                let current = if modification.reads_first() { responses.next() } else { None };
                let current = current.and_then(|response| response.partition(key));
                let update = modification.update(key, current, self.timestamp, &mut self.context)?;
                mutations.extend((!update.is_empty()).then_some(Mutation { table: modification.table.id, update }));
            }
        }
        Ok(batch::combined(mutations))
    }
}
