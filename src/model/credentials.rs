//! A login as it may be kept: a role's name, and a salted hash in place of its password.

use std::rc::Rc;

const ROUNDS: u32 = 2_000;
const SCHEME: &str = "$pbkdf2-sha256$";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Credentials {
    pub role: Rc<str>,
    pub salted_hash: Rc<str>,
}

impl Credentials {
    /// The superuser that a new cluster has, whose password is its name.
    pub const DEFAULT_SUPERUSER: &str = "cassandra";

    /// The salt is the run's seed and the role, so that a client can work out the hash and need not keep the password.
    /// A hash stands for its password, so that a recording can log in.
    pub fn new(role: &str, password: &str, seed: u64) -> Credentials {
        if password.starts_with(SCHEME) {
            return Credentials { role: role.into(), salted_hash: password.into() };
        }
        let salt = format!("ringside {seed} {role}");
        let hash = pbkdf2::pbkdf2_hmac_array::<sha2::Sha256, 16>(password.as_bytes(), salt.as_bytes(), ROUNDS);
        Credentials { role: role.into(), salted_hash: format!("{SCHEME}{:032x}", u128::from_be_bytes(hash)).into() }
    }
}
