// Parses HTTP requests, with their query strings and cookies, and sums what they ask for.
use std::collections::HashMap;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

enum Method { Get, Post }
enum Error { RequestLine, Method, Header }
struct Request<'a> { method: Method, query: Vec<(&'a str, &'a str)>, headers: HashMap<String, &'a str> }

fn parse(text: &str) -> Result<Request<'_>, Error> {
    let mut lines = text.lines();
    let mut first = lines.next().ok_or(Error::RequestLine)?.split_ascii_whitespace();
    let method = match first.next() {
        Some("GET") => Method::Get,
        Some("POST") => Method::Post,
        _ => return Err(Error::Method),
    };
    let (_, query) = first.next().ok_or(Error::RequestLine)?.split_once('?').unwrap_or_default();
    let headers = lines
        .take_while(|line| !line.is_empty())
        .map(|line| line.split_once(':').map(|(k, v)| (k.to_ascii_lowercase(), v.trim())).ok_or(Error::Header))
        .collect::<Result<_, _>>()?;
    Ok(Request { method, query: query.split('&').filter_map(|p| p.split_once('=')).collect(), headers })
}

fn weight(request: &Request) -> Option<usize> {
    let cookies = request.headers.get("cookie")?;
    let user: usize = cookies.split("; ").find_map(|c| c.strip_prefix("user="))?.parse().ok()?;
    let amount = match request.method {
        Method::Get => request.query.iter().find(|(key, _)| *key == "page")?.1,
        Method::Post => request.headers.get("content-length")?,
    };
    Some(user + amount.parse::<usize>().ok()?)
}

fn main() {
    let (mut rng, mut total, mut refused) = (Rng(3), 0, 0);
    for id in 0..100_000 {
        let method = ["GET", "GET", "GET", "POST", "POST", "BREW"][rng.below(6)];
        let mut text = format!("{method} /items/{id}?sort=price&page={} HTTP/1.1\r\n", rng.below(50));
        text += "Host: shop.example\r\nAccept: text/html, application/json\r\nAccept-Encoding: gzip\r\n";
        text += &format!("Cookie: theme=dark; user={}\r\nContent-Length: {}\r\n", rng.below(9999), rng.below(800));
        text += if rng.below(30) == 0 { "broken line\r\n\r\n" } else { "\r\n" };
        match parse(&text) {
            Ok(request) => total += weight(&request).unwrap_or(0),
            Err(error) => refused += error as usize + 1,
        }
    }
    println!("{total} {refused}");
}
