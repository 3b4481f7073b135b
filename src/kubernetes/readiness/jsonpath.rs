//! kubectl's dialect of JSONPath, which RFC 9535 parsers refuse: it has braces, no `$`, and names
//! such as `app\.kubernetes\.io/name`.

use std::cmp::Ordering;
use std::fmt;

use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub struct JsonPath {
    text: String,
    steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq)]
enum Step {
    Field(String),
    Index(i64),
    Slice(Option<i64>, Option<i64>),
    Children,
    /// `..`: the value and everything below it.
    Descendants,
    /// `[?(@.path == value)]`. The orderings are those that the operator accepts.
    Filter(Vec<Step>, Option<(&'static [Ordering], String)>),
}

const OPERATORS: [(&str, &[Ordering]); 6] = [
    ("==", &[Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<", &[Ordering::Less]),
    (">", &[Ordering::Greater]),
];

/// Text without the quotes that cmd and Terraform's `query` leave on it.
pub fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('\'').or_else(|| inside('"')).unwrap_or(text)
}

/// Reads `{PATH}` or `{PATH}=VALUE`. The braces and the first dot are optional.
pub fn parse(text: &str) -> Result<(JsonPath, Option<String>), String> {
    let mut parser = Parser { rest: unquoted(text) };
    let quote = ["'", "\""].into_iter().find(|quote| parser.eat(quote));
    let braced = parser.eat("{");
    parser.skip_spaces();
    let start = parser.rest;
    parser.eat("$");
    let mut steps = Vec::new();
    if !parser.rest.starts_with(['.', '[']) {
        steps.push(parser.field()?);
    }
    steps.extend(parser.steps(true)?);
    let text = format!("{{{}}}", &start[..start.len() - parser.rest.len()]);
    for closer in braced.then_some("}").into_iter().chain(quote) {
        parser.expect(closer)?;
    }
    let path = JsonPath { text, steps };
    if parser.rest.is_empty() {
        return Ok((path, None));
    }
    parser.expect("=")?;
    match unquoted(parser.rest).trim() {
        "" => Err("the JSONPath needs a value after its `=`".to_owned()),
        value => Ok((path, Some(value.to_owned()))),
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start();
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn needs(&self, what: &str) -> String {
        match self.rest {
            "" => format!("the JSONPath needs {what} at its end"),
            rest => format!("the JSONPath needs {what} before `{rest}`"),
        }
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        self.skip_spaces();
        if self.eat(token) { Ok(()) } else { Err(self.needs(&format!("`{token}`"))) }
    }

    fn steps(&mut self, may_filter: bool) -> Result<Vec<Step>, String> {
        let mut steps = Vec::new();
        loop {
            if self.eat("..") {
                steps.extend([Step::Descendants, self.field()?]);
            } else if self.eat("[") || self.eat(".[") {
                let is_filter = may_filter && self.eat("?(");
                steps.push(if is_filter { self.filter()? } else { self.subscript()? });
                self.expect("]")?;
            } else if self.eat(".") {
                steps.push(self.field()?);
            } else {
                return Ok(steps);
            }
        }
    }

    fn field(&mut self) -> Result<Step, String> {
        if self.eat("*") {
            return Ok(Step::Children);
        }
        let is_plain = |c: char| !c.is_whitespace() && !".[]{}()=!<>'\",\\".contains(c);
        let mut name = self.take_while(is_plain).to_owned();
        while self.eat("\\.") {
            name = format!("{name}.{}", self.take_while(is_plain));
        }
        if name.is_empty() { Err(self.needs("a field name")) } else { Ok(Step::Field(name)) }
    }

    fn quoted(&mut self) -> Result<Option<&'a str>, String> {
        let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) else {
            return Ok(None);
        };
        let text = self.take_while(|c| !quote.contains(c));
        self.expect(quote).map(|()| Some(text))
    }

    fn subscript(&mut self) -> Result<Step, String> {
        if self.eat("*") {
            return Ok(Step::Children);
        }
        if let Some(name) = self.quoted()? {
            return Ok(Step::Field(name.replace("\\.", ".")));
        }
        let start = self.number()?;
        if self.eat(":") {
            return Ok(Step::Slice(start, self.number()?));
        }
        start.map(Step::Index).ok_or_else(|| self.needs("an index"))
    }

    fn number(&mut self) -> Result<Option<i64>, String> {
        match self.take_while(|c| c == '-' || c.is_ascii_digit()) {
            "" => Ok(None),
            digits => digits.parse().map(Some).map_err(|_| self.needs("a whole number")),
        }
    }

    fn filter(&mut self) -> Result<Step, String> {
        self.expect("@")?;
        let steps = self.steps(false)?;
        self.skip_spaces();
        let mut test = None;
        if let Some((_, accepted)) = OPERATORS.into_iter().find(|(token, _)| self.eat(token)) {
            self.skip_spaces();
            // PowerShell 5 and cmd strip double quotes, so a bare word is text too.
            let quoted = self.quoted()?;
            let value = quoted.unwrap_or_else(|| self.take_while(|c| c != ')' && c != ' '));
            test = Some((accepted, value.to_owned()));
        }
        self.expect(")")?;
        Ok(Step::Filter(steps, test))
    }
}

impl JsonPath {
    /// The values that the path leads to, other than `null`.
    pub fn find<'v>(&self, root: &'v Value) -> Vec<&'v Value> {
        follow(&self.steps, root)
    }

    pub fn may_enter(&self, top_field: &str) -> bool {
        !matches!(self.steps.first(), Some(Step::Field(first)) if first != top_field)
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

pub fn scalar(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| crate::kubernetes::yaml::text(value))
}

fn follow<'v>(steps: &[Step], root: &'v Value) -> Vec<&'v Value> {
    let mut values = vec![root];
    for step in steps {
        values = values.into_iter().flat_map(|value| step.take(value)).collect();
    }
    values.retain(|value| !value.is_null());
    values
}

impl Step {
    fn take<'v>(&self, value: &'v Value) -> Vec<&'v Value> {
        let items = crate::kubernetes::yaml::items(value);
        let length = items.len() as i64;
        let from_start = |index: i64| if index < 0 { index + length } else { index };
        let within = |start: i64, end: i64| {
            let range = from_start(start)..from_start(end);
            (0..).zip(items).filter(|(at, _)| range.contains(at)).map(|(_, item)| item).collect()
        };
        match self {
            Self::Field(name) => value.get(name).into_iter().collect(),
            Self::Index(index) => {
                let index = usize::try_from(from_start(*index)).ok();
                index.and_then(|index| items.get(index)).into_iter().collect()
            }
            Self::Slice(start, end) => within(start.unwrap_or(0), end.unwrap_or(length)),
            Self::Children => match value {
                Value::Object(fields) => fields.values().collect(),
                _ => items.iter().collect(),
            },
            Self::Descendants => {
                let below = Self::Children.take(value).into_iter().flat_map(|each| self.take(each));
                std::iter::once(value).chain(below).collect()
            }
            Self::Filter(steps, test) => {
                let passes = |found: &Value| match test {
                    Some((accepted, wanted)) => {
                        compare(found, wanted).is_some_and(|order| accepted.contains(&order))
                    }
                    None => true,
                };
                items.iter().filter(|item| follow(steps, item).into_iter().any(passes)).collect()
            }
        }
    }
}

fn compare(found: &Value, wanted: &str) -> Option<Ordering> {
    match found.as_f64() {
        Some(number) => number.partial_cmp(&wanted.parse().ok()?),
        None => Some(scalar(found)?.as_str().cmp(wanted)),
    }
}
