//! Diagnostics as text: a line for editors to parse, then the source, the macro backtrace and the notes.

use crate::{Diagnostic, ExpansionId, Severity, SourceMap, Span};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

/// How many macro expansions a backtrace shows, from the innermost.
const BACKTRACE_LENGTH: usize = 4;
/// How many bytes of a long line are shown on each side of the place.
const CONTEXT_BYTES: usize = 200;

impl SourceMap {
    /// The whole message, ending in a newline. `colored` adds terminal escapes.
    pub fn render(&self, diagnostic: &Diagnostic, colored: bool) -> String {
        let (level, label, color) = match diagnostic.severity {
            Severity::Error => (Level::ERROR, "error", 91),
            Severity::Warning => (Level::WARNING, "warning", 33),
            Severity::Performance => (Level::WARNING, "performance warning", 33),
        };
        let origin = self.origin(diagnostic.span);
        let place = self.locate(origin).map(|at| format!("{}:{}:{}: ", at.name, at.line, at.column));
        let label = if colored { format!("\x1b[1;{color}m{label}\x1b[0m") } else { label.to_owned() };
        let mut text = format!("{}{label}: {}\n", place.unwrap_or_default(), diagnostic.message);

        let mut groups = Vec::new();
        groups.extend(self.snippet(origin, false).map(|snippet| Group::with_level(level).element(snippet)));
        let note = |span: Option<Span>, message: String| {
            Level::NOTE.secondary_title(message).elements(span.and_then(|span| self.snippet(span, true)))
        };
        let mut span = diagnostic.span;
        for _ in 0..BACKTRACE_LENGTH {
            let Some(expansion) = self.expansion(span.expansion) else { break };
            let name = String::from_utf8_lossy(self.spelling(expansion.definition));
            groups.push(note(Some(span), format!("expanded from macro `{name}`")));
            span = expansion.call;
        }
        for (span, message) in &diagnostic.notes {
            groups.push(note(span.map(|span| self.origin(span)), message.clone()));
        }
        groups.extend(diagnostic.help.iter().map(|help| Group::with_title(Level::HELP.secondary_title(help))));
        if !groups.is_empty() {
            text += &if colored { Renderer::styled() } else { Renderer::plain() }.render(&groups);
            text.push('\n');
        }
        text
    }

    /// The first line of `span` where it is spelled, with the span underlined.
    fn snippet(&self, span: Span, with_path: bool) -> Option<Snippet<'_, Annotation<'_>>> {
        let at = self.locate(Span { expansion: ExpansionId::default(), ..span })?;
        let lead = (at.column as usize - 1).min(CONTEXT_BYTES);
        let rest = self.text_from(span.start - lead as u32);
        let length =
            rest[lead..].iter().take(CONTEXT_BYTES).take_while(|&&byte| byte != b'\n' && byte != b'\r').count();
        let (before, rest) = rest[..lead + length].split_at(lead);
        let (marked, after) = rest.split_at(self.spelling(span).len().min(length));
        let [before, marked, after] = [before, marked, after].map(String::from_utf8_lossy);
        let snippet = Snippet::source(format!("{before}{marked}{after}"))
            .line_start(at.line as usize)
            .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
        Some(if with_path { snippet.path(at.name) } else { snippet })
    }
}
