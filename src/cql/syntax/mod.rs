//! From text to a [`Statement`]: a hand-written lexer and recursive descent. Nothing here knows the schema.

mod ast;
mod ddl;
mod display;
mod dml;
mod expr;
mod lexer;
mod names;
mod parser;
mod role;

pub use ast::*;
pub use lexer::{HASH_NOTE, curly_length};
pub use names::{Quoted, StringLiteral, is_keyword};
pub use parser::{parse, parse_term};
pub use role::{Role, RoleVerb, conceal_passwords};
