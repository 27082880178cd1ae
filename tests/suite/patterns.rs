//! Matches the patterns of a case, which are in the language of LLVM's FileCheck, against a text.

use std::collections::HashMap;
use std::ops::Range;

use regex_lite::{Regex, escape};
use spivot_testing::Failure;

pub struct Pattern<'c> {
    /// What follows the directive's name, such as `-NEXT` or `-COUNT-3`.
    pub suffix: &'c str,
    pub text: &'c str,
    pub line: usize,
}

struct Matcher<'t> {
    text: &'t str,
    variables: HashMap<String, &'t str>,
}

/// Any run of spaces and tabs counts as one space.
fn squeezed(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    for character in text.chars().map(|it| if it == '\t' { ' ' } else { it }) {
        if character != ' ' || !squeezed.ends_with(' ') {
            squeezed.push(character);
        }
    }
    squeezed
}

pub fn check(patterns: &[Pattern], text: &str) -> Result<(), Failure> {
    let text = squeezed(text);
    let mut matcher = Matcher { text: &text, variables: HashMap::new() };
    // The last match ends at `end`. Those of the present run of `-DAG` patterns lie after that.
    let (mut end, mut unordered, mut absent) = (0, Vec::<Range<usize>>::new(), Vec::new());
    for (index, pattern) in patterns.iter().enumerate() {
        let failure = |what: &str| format!("line {}: `{}` {what}", pattern.line, pattern.text);
        let found = match pattern.suffix {
            "-NOT" => {
                absent.push(pattern);
                continue;
            }
            "-DAG" => {
                let mut found = matcher.find(pattern, end..text.len())?;
                while let Some(taken) = unordered.iter().find(|it| it.start < found.end && found.start < it.end) {
                    found = matcher.find(pattern, taken.end..text.len())?;
                }
                unordered.push(found);
                if patterns.get(index + 1).is_some_and(|next| next.suffix == "-DAG") {
                    continue;
                }
                unordered
                    .drain(..)
                    .reduce(|all, one| all.start.min(one.start)..all.end.max(one.end))
                    .unwrap_or_default()
            }
            suffix => {
                let mut found = matcher.find(pattern, end..text.len())?;
                for _ in
                    1..suffix.strip_prefix("-COUNT-").map_or(Ok(1), str::parse).map_err(|_| failure("has no count"))?
                {
                    found.end = matcher.find(pattern, found.end..text.len())?.end;
                }
                found
            }
        };
        match (pattern.suffix, text[end..found.start].matches('\n').count()) {
            ("-NEXT", 0 | 2..) => return Err(failure("is not on the next line")),
            ("-SAME", 1..) => return Err(failure("is not on the same line")),
            _ => matcher.forbid(&std::mem::take(&mut absent), end..found.start)?,
        }
        end = found.end;
    }
    matcher.forbid(&absent, end..text.len())
}

impl Matcher<'_> {
    fn forbid(&mut self, patterns: &[&Pattern], within: Range<usize>) -> Result<(), Failure> {
        for pattern in patterns {
            if self.regex(pattern)?.is_match(&self.text[within.clone()]) {
                return Err(format!("line {}: `{}` must not be there", pattern.line, pattern.text));
            }
        }
        Ok(())
    }

    fn find(&mut self, pattern: &Pattern, within: Range<usize>) -> Result<Range<usize>, Failure> {
        let (regex, line) = (self.regex(pattern)?, self.text[..within.start].lines().count());
        let missing =
            || format!("line {}: `{}` is not found after line {line} of the text", pattern.line, pattern.text);
        let found = regex.captures(&self.text[within.clone()]).ok_or_else(missing)?;
        for name in regex.capture_names().flatten() {
            self.variables.insert(name.to_owned(), found.name(name).map_or("", |it| it.as_str()));
        }
        Ok(found.get(0).map_or(0..0, |whole| within.start + whole.start()..within.start + whole.end()))
    }

    fn regex(&self, pattern: &Pattern) -> Result<Regex, Failure> {
        let (text, mut source) = (squeezed(pattern.text), String::from("(?m)"));
        let fault = |what: &dyn std::fmt::Display| format!("line {}: {what}", pattern.line);
        let mut rest = &text[..];
        while let Some(start) = [rest.find("{{"), rest.find("[[")].into_iter().flatten().min() {
            let closing = if rest[start..].starts_with('{') { "}}" } else { "]]" };
            let mut end = start + rest[start..].find(closing).ok_or_else(|| fault(&"a bracket is not closed"))?;
            // An expression may itself end with such a bracket.
            let is_open = |part: &str| part.matches(&rest[start..=start]).count() > part.matches(&closing[1..]).count();
            while is_open(&rest[start + 2..end]) && rest[end + 1..].starts_with(closing) {
                end += 1;
            }
            source += &escape(&rest[..start]);
            source += &match &rest[start + 2..end] {
                expression if closing == "}}" => format!("(?:{expression})"),
                part if let Some((name, expression)) = part.split_once(':') => format!("(?<{name}>{expression})"),
                part if let Some(offset) = part.strip_prefix("@LINE+") => {
                    (pattern.line + offset.parse::<usize>().map_err(|error| fault(&error))?).to_string()
                }
                name => escape(self.variables.get(name).ok_or_else(|| fault(&format!("`{name}` is not defined")))?),
            };
            rest = &rest[end + 2..];
        }
        Regex::new(&(source + &escape(rest))).map_err(|error| fault(&error))
    }
}

/// The suite has a `main` of its own, so this is one of its trials.
pub fn test_itself() -> Result<(), Failure> {
    for (lines, holds) in [
        (":a|:c", true),
        (":c|:a", false),
        (":a|-NEXT:b 7", true),
        (":a|-NEXT:c", false),
        (":b|-SAME:7", true),
        (":a|-SAME:7", false),
        (":a|-NOT:b|:c", false),
        (":b|-NOT:a", true),
        ("-DAG:c|-DAG:a|:7", true),
        ("-DAG:c|-DAG:c", false),
        (":b [[N:[0-9]]]|:{{c+}} [[N]]", true),
        (":[[N:a]]|:[[N]]", false),
        ("-COUNT-2:7", true),
        ("-COUNT-3:7", false),
    ] {
        let parts = lines.split('|').filter_map(|line| line.split_once(':'));
        let patterns: Vec<_> = parts.map(|(suffix, text)| Pattern { suffix, text, line: 1 }).collect();
        if check(&patterns, "a\nb \t 7\nc 7\n").is_ok() != holds {
            return Err(format!("`{lines}` should give {holds}"));
        }
    }
    Ok(())
}
