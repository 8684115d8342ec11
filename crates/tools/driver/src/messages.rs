//! The rendered diagnostics of a compilation, filtered as the options ask.

use crate::{Error, Warnings};
use lanewright_source::{Diagnostic, Severity, SourceMap};
use std::collections::HashSet;
use std::fmt;

/// Each message appears once, however many targets or template instances repeat it.
#[derive(Clone, Debug, Default)]
pub struct Messages {
    texts: Vec<String>,
    seen: HashSet<String>,
}

impl Messages {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(String::as_str)
    }

    pub(crate) fn push(&mut self, text: String) {
        if self.seen.insert(text.clone()) {
            self.texts.push(text);
        }
    }

    /// Fails if any of the diagnostics is an error, or counts as one.
    pub(crate) fn report(
        &mut self,
        diagnostics: Vec<Diagnostic>,
        sources: &SourceMap,
        warnings: &Warnings,
    ) -> Result<(), Error> {
        let mut errors = 0;
        for mut diagnostic in diagnostics {
            match diagnostic.severity {
                Severity::Warning | Severity::Performance if warnings.off => continue,
                Severity::Performance if warnings.no_performance => continue,
                _ if warnings.as_errors => diagnostic.severity = Severity::Error,
                _ => {}
            }
            errors += usize::from(diagnostic.severity == Severity::Error);
            if warnings.error_limit.is_some_and(|limit| errors > limit) {
                break;
            }
            self.push(sources.render(&diagnostic, warnings.colored));
        }
        if errors == 0 { Ok(()) } else { Err(Error::InSource) }
    }
}

impl fmt::Display for Messages {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter().try_for_each(|text| f.write_str(text))
    }
}
