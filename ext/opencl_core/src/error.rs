//! OpenCL status codes as errors.

use crate::generated as cl;

pub type Result<T> = std::result::Result<T, Error>;

/// No driver uses these codes.
const WOULD_BLOCK: i32 = i32::MIN;
const FROZEN: i32 = i32::MIN + 1;

/// A status other than success, from the driver or in its stead.
#[derive(Debug, Clone)]
pub struct Error(Box<Failure>);

#[derive(Debug, Clone)]
struct Failure {
    code: i32,
    call: Option<&'static str>,
    is_from_driver: bool,
    detail: String,
}

impl Error {
    /// A refusal made before the driver was asked.
    #[cold]
    pub fn new(code: i32, detail: impl Into<String>) -> Self {
        Self(Box::new(Failure {
            code,
            call: None,
            is_from_driver: false,
            detail: detail.into(),
        }))
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(cl::INVALID_VALUE, detail)
    }

    pub fn unsupported(detail: impl Into<String>) -> Self {
        Self::new(cl::INVALID_OPERATION, detail)
    }

    /// Says that a command would write to what the program has frozen.
    pub fn frozen(detail: impl Into<String>) -> Self {
        Self::new(FROZEN, detail)
    }

    pub fn is_frozen(&self) -> bool {
        self.code() == FROZEN
    }

    /// Says that the call was not made, because the driver might have kept the caller waiting.
    pub(crate) fn blocked() -> Self {
        Self::new(WOULD_BLOCK, "")
    }

    pub(crate) fn check(code: i32, call: &'static str) -> Result<()> {
        if code == cl::SUCCESS {
            Ok(())
        } else {
            Err(Self::from_driver(code, call))
        }
    }

    /// The failure of a call that the driver made.
    #[cold]
    pub(crate) fn from_driver(code: i32, call: &'static str) -> Self {
        let mut error = Self::new(code, "");
        error.0.call = Some(call);
        error.0.is_from_driver = true;
        error
    }

    /// Names the entry point that could not be called.
    pub(crate) fn instead_of(mut self, call: &'static str) -> Self {
        self.0.call = Some(call);
        self
    }

    /// Puts `text` in front of the detail.
    #[cold]
    pub fn about(mut self, text: &str) -> Self {
        self.0.detail = if self.0.detail.is_empty() {
            text.into()
        } else {
            format!("{text}: {}", self.0.detail)
        };
        self
    }

    pub fn code(&self) -> i32 {
        self.0.code
    }

    /// The entry point that failed, if one did.
    pub fn call(&self) -> Option<&'static str> {
        self.0.call
    }

    /// Whether the status is the driver's own, which comes with no explanation.
    pub fn is_from_driver(&self) -> bool {
        self.0.is_from_driver
    }

    pub fn detail(&self) -> &str {
        &self.0.detail
    }

    /// Whether the call was not made, and must be repeated on a thread that may wait.
    pub fn would_block(&self) -> bool {
        self.code() == WOULD_BLOCK
    }

    /// Whether the driver ran short of memory, so that freeing some might help.
    pub fn is_shortage(&self) -> bool {
        self.is_from_driver()
            && matches!(
                self.code(),
                cl::MEM_OBJECT_ALLOCATION_FAILURE | cl::OUT_OF_RESOURCES | cl::OUT_OF_HOST_MEMORY
            )
    }
}
