//! `lanewright lsp` on text and messages that are broken, huge or deep. What it answers to sound ones is tested through
//! a real client, in `python/tests`.

use crate::support::{Outcome, Random, Scratch, contains, data, lanewright, named, scenarios};
use libtest_mimic::{Failed, Trial};
use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

const URI: &str = "untitled:kernel";
const AT_A_POSITION: [&str; 8] = [
    "hover",
    "completion",
    "signatureHelp",
    "definition",
    "references",
    "documentHighlight",
    "prepareRename",
    "rename",
];
/// A rename that is refused.
const REQUEST_FAILED: i32 = -32803;

pub fn trials() -> Vec<Trial> {
    let mut trials = scenarios(
        "lsp",
        named![
            bad_messages_get_errors,
            extreme_texts_get_answers,
            damaged_programs_get_answers,
            statements_being_typed_complete
        ],
    );
    let kernels =
        fs::read_dir(data().join("../benches/kernels")).expect("there are kernels").map(|entry| entry.unwrap().path());
    for path in kernels {
        let name = format!("lsp/every prefix of {}", path.file_name().unwrap().display());
        trials.push(Trial::test(name, move || every_prefix_gets_answers(&path)));
    }
    trials
}

struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    end: Value,
}

impl Client {
    fn start() -> Result<Client, Failed> {
        let mut server = lanewright().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut client = Client { output: BufReader::new(server.stdout.take().unwrap()), server, end: Value::Null };
        let flags = ["--target=avx2-i32x8".to_owned(), format!("-I{}", data().display())];
        client.request("initialize", json!({ "capabilities": {}, "initializationOptions": { "flags": flags } }))?;
        Ok(client)
    }

    fn send(&mut self, body: &str) -> Outcome {
        let message = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        Ok(self.server.stdin.as_mut().unwrap().write_all(message.as_bytes())?)
    }

    /// The whole response. A panic outside a request is only logged, and fails the test too.
    fn request(&mut self, method: &str, params: Value) -> Result<Value, Failed> {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string())?;
        loop {
            let mut header = String::new();
            self.output.read_line(&mut header)?;
            let length: usize =
                header.trim().strip_prefix("Content-Length: ").ok_or("the server has ended")?.parse()?;
            let mut body = vec![0; 2 + length];
            self.output.read_exact(&mut body)?;
            let message: Value = serde_json::from_slice(&body)?;
            if message["params"]["message"].as_str().is_some_and(|text| text.contains("internal error")) {
                return Err(message.into());
            }
            if message["id"] == 1 {
                return Ok(message);
            }
        }
    }

    fn open(&mut self, text: &str) -> Outcome {
        let last = text.rsplit('\n').next().unwrap_or_default();
        self.end = json!({ "line": text.matches('\n').count(), "character": last.encode_utf16().count() });
        let params = json!({ "textDocument": { "uri": URI, "version": 1, "text": text } });
        self.send(&json!({ "jsonrpc": "2.0", "method": "textDocument/didOpen", "params": params }).to_string())
    }

    fn ask(&mut self, method: &str, position: &Value) -> Result<Value, Failed> {
        let params = json!({ "textDocument": { "uri": URI }, "position": position, "newName": "renamed" });
        let mut response = self.request(&format!("textDocument/{method}"), params)?;
        match response.get("error") {
            Some(error) if error["code"] != REQUEST_FAILED => Err(format!("{method} at {position}: {error}").into()),
            _ => Ok(response["result"].take()),
        }
    }

    fn ask_everything(&mut self, position: &Value) -> Outcome {
        AT_A_POSITION.iter().chain(&["documentSymbol"]).try_for_each(|method| self.ask(method, position).map(drop))
    }

    fn stop(mut self) -> Outcome {
        self.request("shutdown", Value::Null)?;
        self.send(r#"{"jsonrpc": "2.0", "method": "exit"}"#)?;
        assert!(self.server.wait()?.success());
        Ok(())
    }
}

fn every_prefix_gets_answers(path: &Path) -> Outcome {
    let (text, mut client) = (fs::read_to_string(path)?, Client::start()?);
    let (mut types, mut names) = (0, 0);
    for (length, _) in text.char_indices() {
        client.open(&text[..length])?;
        let end = client.end.clone();
        types += usize::from(
            client.ask("hover", &end)?["contents"]["value"].as_str().is_some_and(|text| text.contains("```")),
        );
        names += usize::from(!client.ask("completion", &end)?["items"].as_array().ok_or("no list")?.is_empty());
    }
    assert!(
        types > text.len() / 20 && names > text.len() / 4,
        "{types} types and {names} lists for {} bytes",
        text.len()
    );
    client.stop()
}

fn statements_being_typed_complete(_: &Scratch) -> Outcome {
    let head = "struct Ray { float near; Ray *next; };\nvoid f(Ray ray, uniform Ray rays[]) {\n  int count = 1;\n";
    let members =
        ["ray.", "float x = 1 + ray.ne", "if (rays[count].", "for (int i = 0; i < ray.next->", "sin(max(0, (ray)."];
    let more =
        ["foreach (i = 0 ... rays->", "assert(ray.", "float y = count > 0 ? ray.", "for (Ray *r = rays; r; r = r->"];
    let mut client = Client::start()?;
    for (statement, rest) in
        members.iter().chain(&more).flat_map(|one| ["", "\n  count++;\n}\n", "\n  float z;\n}"].map(|rest| (one, rest)))
    {
        client.open(&format!("{head}{statement}{rest}"))?;
        let items = client.ask("completion", &json!({ "line": 3, "character": statement.len() }))?["items"].take();
        assert_eq!(
            [&items[0]["label"], &items[1]["label"], &items[2]],
            [&json!("near"), &json!("next"), &Value::Null],
            "{statement}{rest}"
        );
    }
    client.stop()
}

fn bad_messages_get_errors(_: &Scratch) -> Outcome {
    let mut client = Client::start()?;
    for body in ["", "{", "[]", "{\"method\": 3}", r#"{"method": "textDocument/didChange", "params": 7}"#] {
        client.send(body)?;
    }
    contains(&client.request("no/such", Value::Null)?.to_string(), "not supported")?;
    contains(&client.request("textDocument/hover", json!([]))?.to_string(), "`uri` is missing")?;
    contains(
        &client.request("textDocument/hover", json!({ "textDocument": { "uri": URI } }))?.to_string(),
        "neither open",
    )?;
    client.open("float x = 1; // \u{1f600}")?;
    contains(
        &client.request("textDocument/hover", json!({ "textDocument": { "uri": URI } }))?.to_string(),
        "`position`",
    )?;
    for (line, character) in [(0, 17), (0, u64::MAX), (7, 0), (u64::MAX, u64::MAX)] {
        client.ask_everything(&json!({ "line": line, "character": character }))?;
    }
    contains(&client.ask("hover", &json!({ "line": 0, "character": 6 }))?.to_string(), "varying float x")?;
    client.stop()
}

fn extreme_texts_get_answers(_: &Scratch) -> Outcome {
    let mut client = Client::start()?;
    let openers =
        ["(", "{", "f(", "x[", "-", "x.", "if (x) ", "do {", "struct {", "for (;", "x ? ", "\"", "#if (", "é\r"];
    let deep = openers
        .iter()
        .flat_map(|opener| [1300, 30_000].map(|count| format!("void f(int x) {{\n{}x", opener.repeat(count))));
    let wide = (0..5000).map(|index| format!("int g{index}(int x) {{ return x + ; }} ")).collect();
    let others = [wide, "do { ".repeat(60) + &"} while (;".repeat(60), "\0 \0 \0".into(), "#define A A A\nA(".into()];
    for text in deep.chain(others.map(|text| format!("void f() {{ {text}"))).chain(["\0 \0 \0".into()]) {
        client.open(&text)?;
        let end = client.end.clone();
        client.ask_everything(&end).and_then(|()| client.ask("inlayHint", &end).map(drop))?;
    }
    client.stop()
}

/// Pieces of real programs are cut out, or copied to other places.
fn damaged_programs_get_answers(_: &Scratch) -> Outcome {
    let (mut client, mut random) = (Client::start()?, Random(21));
    let rounds = crate::support::requested_seeds().map_or(2, |seeds| seeds.count());
    for (name, path) in crate::support::files("language", "ispc") {
        let source: Vec<char> = String::from_utf8_lossy(&fs::read(path)?).chars().collect();
        for _ in 0..rounds {
            let (at, from) = (random.below(source.len()), random.below(source.len()));
            let (cut, copied) = (random.below(12), random.below(12));
            let text: String = source[..at]
                .iter()
                .chain(source[from..].iter().take(copied))
                .chain(source[at..].iter().skip(cut))
                .collect();
            let line = source[..at].iter().filter(|&&character| character == '\n').count();
            let position = json!({ "line": line, "character": random.below(40) });
            client
                .open(&text)
                .and_then(|()| client.ask_everything(&position))
                .map_err(|error| format!("{name}: {error:?}\n{text}"))?;
        }
    }
    client.stop()
}
