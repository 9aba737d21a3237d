//! Everything that a statement or command can fail with.

use super::Consistency;

pub type Result<T> = std::result::Result<T, Error>;

/// One pointer wide, which keeps each of the many `?` small in wasm. It dereferences to its [`Failure`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Failure>);

/// `message` is the server's own text; the shell wraps it as cqlsh or nodetool would.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub kind: ErrorKind,
    pub message: String,
    /// Advice of our own, which a real server would not give.
    pub hint: Option<String>,
}

impl std::ops::Deref for Error {
    type Target = Failure;
    fn deref(&self) -> &Failure {
        &self.0
    }
}

impl std::ops::DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Failure {
        &mut self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Syntax,
    InvalidRequest,
    Configuration,
    AlreadyExists,
    Unauthorized,
    AuthenticationFailed,
    FunctionFailure,
    /// Too few replicas were believed alive, so nothing was sent.
    Unavailable(Shortfall),
    ReadTimeout(Shortfall),
    WriteTimeout(Shortfall, WriteType),
    /// Replicas answered with errors; the number says how many.
    ReadFailure(Shortfall, u16),
    WriteFailure(Shortfall, u16, WriteType),
    Truncate,
    /// The client could connect to no coordinator.
    NoHostAvailable,
    /// The client gave up waiting for its coordinator.
    OperationTimedOut,
    /// The connection closed while a request was under way.
    ConnectionShutdown,
    /// A node refused or abandoned an operator's command.
    Refused,
    NotSimulated,
    LimitExceeded,
    Usage,
    ExpectationFailed,
}

/// How far an operation fell short of its consistency level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    pub consistency: Consistency,
    pub required: u16,
    /// Replicas believed alive (Unavailable) or replies received (the others).
    pub got: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteType {
    Simple,
    Batch,
    UnloggedBatch,
    BatchLog,
    Counter,
    Cas,
}

impl WriteType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Simple => "SIMPLE",
            Self::Batch => "BATCH",
            Self::UnloggedBatch => "UNLOGGED_BATCH",
            Self::BatchLog => "BATCH_LOG",
            Self::Counter => "COUNTER",
            Self::Cas => "CAS",
        }
    }
}

impl ErrorKind {
    /// The name in `--json` records and in `expect error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "SyntaxException",
            Self::InvalidRequest => "InvalidRequest",
            Self::Configuration => "ConfigurationException",
            Self::AlreadyExists => "AlreadyExists",
            Self::Unauthorized => "Unauthorized",
            Self::AuthenticationFailed => "AuthenticationFailed",
            Self::FunctionFailure => "FunctionFailure",
            Self::Unavailable(_) => "Unavailable",
            Self::ReadTimeout(_) => "ReadTimeout",
            Self::WriteTimeout(..) => "WriteTimeout",
            Self::ReadFailure(..) => "ReadFailure",
            Self::WriteFailure(..) => "WriteFailure",
            Self::Truncate => "TruncateError",
            Self::NoHostAvailable => "NoHostAvailable",
            Self::OperationTimedOut => "OperationTimedOut",
            Self::ConnectionShutdown => "ConnectionShutdown",
            Self::Refused => "Refused",
            Self::NotSimulated => "NotSimulated",
            Self::LimitExceeded => "LimitExceeded",
            Self::Usage => "Usage",
            Self::ExpectationFailed => "ExpectationFailed",
        }
    }
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error::boxed(kind, message.into())
    }

    #[cold]
    #[inline(never)]
    fn boxed(kind: ErrorKind, message: String) -> Error {
        Error(Box::new(Failure { kind, message, hint: None }))
    }

    pub fn invalid(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::InvalidRequest, message)
    }

    pub fn refused(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Refused, message)
    }

    pub fn usage(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::Usage, message)
    }

    pub fn limit(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::LimitExceeded, message)
    }

    pub fn not_simulated(message: impl Into<String>) -> Error {
        Error::new(ErrorKind::NotSimulated, message)
    }
}
