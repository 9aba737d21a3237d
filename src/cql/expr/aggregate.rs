//! COUNT, MIN, MAX, SUM and AVG. Each has the type of its input, so an average of ints is an int.

use crate::cql::value::{Number, Value, compare};
use crate::model::{Result, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Count,
    Min,
    Max,
    Sum,
    Avg,
}

#[derive(Clone, Debug)]
pub struct Accumulator {
    aggregate: Aggregate,
    count: i64,
    extreme: Value,
    /// For the average of decimals, the average so far.
    total: Number,
    /// What rounding has lost from a total of floats (Kahan's summation).
    compensation: f64,
}

impl Accumulator {
    pub fn new(aggregate: Aggregate) -> Accumulator {
        Accumulator { aggregate, count: 0, extreme: None, total: Number::Integer(0), compensation: 0.0 }
    }

    /// The type in which a total is kept: an average must not overflow.
    fn working_type<'t>(&self, ty: &'t Type) -> &'t Type {
        match ty {
            Type::Float | Type::Double => &Type::Double,
            Type::Bigint | Type::Counter if self.aggregate == Aggregate::Avg => &Type::Varint,
            _ => ty,
        }
    }

    pub fn add(&mut self, ty: &Type, value: Value) -> Result<()> {
        let Some(bytes) = &value else { return Ok(()) };
        self.count += 1;
        match (self.aggregate, ty) {
            (Aggregate::Count, _) => {}
            (Aggregate::Min | Aggregate::Max, _) => {
                let order = compare(ty, &value, &self.extreme);
                if self.count == 1 || if self.aggregate == Aggregate::Min { order.is_lt() } else { order.is_gt() } {
                    self.extreme = value;
                }
            }
            (_, Type::Float | Type::Double) => {
                let (total, term) = (self.total.to_f64(), Number::read(ty, bytes).to_f64() - self.compensation);
                self.compensation = Some((total + term - total) - term).filter(|lost| lost.is_finite()).unwrap_or(0.0);
                self.total = Number::Double(total + term);
            }
            (Aggregate::Avg, Type::Decimal) => {
                let gap = Number::read(ty, bytes).combine(b'-', &self.total, ty)?.to_decimal()?;
                let step = gap.divided(&Number::Integer(self.count).to_decimal()?, gap.scale, true)?;
                self.total = self.total.combine(b'+', &Number::Big(step), ty)?;
            }
            _ => self.total = self.total.combine(b'+', &Number::read(ty, bytes), self.working_type(ty))?,
        }
        Ok(())
    }

    pub fn finish(&self, ty: &Type) -> Result<Value> {
        let count = Number::Integer(self.count);
        let total = match self.total {
            Number::Double(total) => Number::Double(total + self.compensation),
            _ => self.total.clone(),
        };
        let result = match (self.aggregate, ty) {
            (Aggregate::Count, _) => return count.write(&Type::Bigint).map(Some),
            (Aggregate::Min | Aggregate::Max, _) => return Ok(self.extreme.clone()),
            (Aggregate::Sum, _) | (_, Type::Decimal) => total,
            _ if self.count == 0 => total,
            _ => total.combine(b'/', &count, self.working_type(ty))?,
        };
        result.write(ty).map(Some)
    }
}
