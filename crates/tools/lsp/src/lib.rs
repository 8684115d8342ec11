//! The language server.
//!
//! There is no incremental state: after an edit the whole front end runs again, with the open documents in the place of
//! their files, and requests read that [`analysis::Analysis`]. Only inlay hints need the optimizer, and they have a
//! thread of their own.

mod analysis;
mod complete;
mod describe;
mod diagnostics;
mod flags;
mod hints;
mod hover;
mod library;
mod lines;
mod names;
mod navigate;
mod outline;
mod rename;
mod server;
mod signature;
mod uri;
mod walk;
mod workspace;

pub use flags::CommandLine;
pub use server::serve;

use lsp_server::{ErrorCode, ResponseError};

type Answer = Result<serde_json::Value, ResponseError>;

fn refusal(code: ErrorCode, message: impl Into<String>) -> ResponseError {
    ResponseError { code: code as i32, message: message.into(), data: None }
}
